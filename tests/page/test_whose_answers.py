"""On a shared device, or with several tabs, nobody's answers are shown, mixed up or lost."""

import pytest

from aaf_desktop.study.merging.gathering import read_answers
from tests.page.visitor import page_of, verdicts
from tests.study.cases import run_offering


def stored(visitor):
    """How many journals are in web storage, and how many in IndexedDB."""
    return visitor.page.evaluate(
        """new Promise((done) => {
            const copies = store.database.transaction("aaf-journals").objectStore("aaf-journals");
            copies.count().onsuccess = (event) => done([localStorage.length, event.target.result]);
        })"""
    )


def would_warn(visitor):
    leaving = "dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    return not visitor.page.evaluate(leaving)


def test_two_studies_with_the_same_ids_and_labels_share_nothing(visit, reference, tmp_path):
    faults = reference / "faults" / "studies"
    films = visit(page_of(tmp_path, faults / "films.csv")).sign_up("Anna")
    films.press(*"14w14w14w")
    assert len(verdicts(films.finish())) == 6
    # Under the same name, since Firefox keeps the storage of each local file apart.
    hotels = visit(page_of(tmp_path, faults / "hotels.csv"), beside=films).sign_up("Anna")
    assert hotels.text("#progress").startswith("0 of 6 done")


def test_the_next_person_sees_nothing_of_the_last_and_enter_joins_nobody(visit, tmp_path):
    anna = visit(path := page_of(tmp_path)).sign_up("Anna")
    anna.press("1")
    anna.write_note("private")
    anna.finish()
    ben = visit(path, beside=anna)
    assert "Anna" not in ben.page.content()
    ben.press("Enter")
    assert ben.page.input_value("#participant") == ""
    ben.page.keyboard.type("anna")
    ben.press("Enter")
    ben.page.wait_for_selector("#confirm")
    assert "Anna" not in ben.page.content() and "private" not in ben.text("body")
    ben.press("Enter")
    ben.page.fill("#participant", "ben")
    ben.press("Enter")
    ben.click("Start")
    ben.click("Skip the practice")
    assert ben.text("#progress").startswith("0 of 13")
    assert verdicts(visit(path, beside=anna).resume("Anna").finish()) == [2]


def test_answers_can_be_removed_after_finish_from_every_tab(visit, tmp_path):
    anna = visit(path := page_of(tmp_path)).sign_up("Anna")
    anna.press("1")
    forgotten_tab = visit(path, beside=anna).resume("Anna")
    anna.page.wait_for_selector("text=another tab")
    anna.finish()
    anna.click("Remove my answers")
    assert anna.page.evaluate("document.activeElement.textContent") == "Keep them"
    anna.click("Keep them")
    assert anna.page.is_visible("#finish") and stored(anna) == [1, 1]
    anna.click("Remove my answers")
    anna.click("Remove them")
    for tab in (anna, forgotten_tab):
        tab.page.wait_for_selector("text=have been removed")
        assert tab.page.is_visible("#welcome") and "Anna" not in tab.page.content()
    assert stored(anna) == [0, 0]


DEAF = "addEventListener('storage', (event) => event.stopImmediatePropagation(), true)"


@pytest.mark.parametrize("before", ["", DEAF], ids=["awake", "asleep"])
def test_an_old_tab_hands_in_what_a_newer_one_has_stored(visit, tmp_path, before):
    first = visit(path := page_of(tmp_path), before=before).sign_up()
    first.press("1", "Control+r")
    second = visit(path, beside=first).resume("p1")
    second.press(*"wwww")
    assert second.text("#progress") == "13 of 13 done"
    assert len(verdicts(first.finish())) == 13


def test_a_tab_that_missed_the_news_cannot_overwrite_them(visit, tmp_path):
    first = visit(path := page_of(tmp_path), before=DEAF).sign_up()
    first.press("1")
    visit(path, beside=first).resume("p1").press("2")
    first.page.wait_for_function("() => Object.values(localStorage)[0].includes('\"value\":1')")
    first.press("4")
    first.page.wait_for_selector("text=now has those answers too")
    assert sorted(verdicts(first.finish())) == [1, 2]


def test_leaving_warns_while_answers_are_not_downloaded(visit, tmp_path):
    visitor = visit(page_of(tmp_path)).sign_up()
    assert not would_warn(visitor)
    visitor.press("1")
    assert would_warn(visitor) and "Saved" not in visitor.text("#status")
    visitor.download("Save results")
    assert not would_warn(visitor)
    visitor.press("2")
    assert would_warn(visitor)


def test_a_note_goes_to_the_line_just_answered_until_one_moves_on(visit, tmp_path):
    visitor = visit(page_of(tmp_path, [run_offering("abc")])).sign_up()
    visitor.press("1")
    visitor.write_note("on the first")
    visitor.press("ArrowDown")
    visitor.write_note("on the third")
    visitor.press("2")
    replies = read_answers([visitor.finish()]).participants[0].replies.values()
    assert {r.verdict: r.note for r in replies} == {2: "on the first", None: "", 1: "on the third"}


def test_finish_without_any_answer_asks(visit, tmp_path):
    visitor = visit(page_of(tmp_path)).sign_up()
    for way_on in ("Back to the questions", None):
        visitor.click("Review")
        visitor.click("Finish")
        visitor.page.wait_for_selector("text=Finish without any answer?")
        if way_on:
            visitor.click(way_on)
    assert verdicts(visitor.download("Finish anyway")) == []
