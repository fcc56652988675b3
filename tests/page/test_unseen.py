"""Nothing gets a class that the participant has not had in view, and all of it can be read."""

import time

import pytest

from tests.page.visitor import DESKTOP, LANDSCAPE, PHONE, page_of, verdicts
from tests.study.cases import LONG_ANSWERS, run_offering

DEVICES = pytest.mark.parametrize(
    "device", [DESKTOP, PHONE, LANDSCAPE], ids=["desktop", "phone", "landscape"]
)
TEN = [f"value {n}" for n in range(10)]
# The numbers of the characters that lie whole within the list, for each line.
IN_VIEW = """() => [...document.querySelectorAll("#lines .title")].flatMap((title, line) => {
    const list = document.getElementById("lines").getBoundingClientRect();
    const nodes = document.createTreeWalker(title, NodeFilter.SHOW_TEXT);
    const shown = [];
    for (let number = 0; nodes.nextNode(); ) {
        for (const { index } of nodes.currentNode.data.matchAll(/\\S/g)) {
            const range = new Range();
            range.setStart(nodes.currentNode, index);
            range.setEnd(nodes.currentNode, index + 1);
            const { top, bottom } = range.getBoundingClientRect();
            const isShown = top >= list.top - 4 && bottom <= Math.min(list.bottom, innerHeight) + 4;
            shown.push([`${line}/${number++}`, isShown]);
        }
    }
    return shown;
})"""


def done(visitor):
    return int(visitor.text("#progress").split()[0])


def scrolled(visitor):
    return visitor.page.evaluate("document.getElementById('lines').scrollTop")


def scroll_to_end(visitor):
    visitor.page.evaluate("document.getElementById('lines').scrollTop = 1e6")


def unseen_when_answered(visitor, key, answers):
    unseen = {place for place, _ in visitor.page.evaluate(IN_VIEW)}
    for _ in range(100):
        unseen -= {place for place, is_shown in visitor.page.evaluate(IN_VIEW) if is_shown}
        visitor.press(key)
        if done(visitor) == answers:
            return unseen
    raise AssertionError("the key never answered")


@DEVICES
@pytest.mark.parametrize("key", "w4")
def test_a_key_shows_every_character_of_long_answers_first(visit, tmp_path, device, key):
    visitor = visit(page_of(tmp_path, [run_offering(LONG_ANSWERS)]), device).sign_up()
    assert unseen_when_answered(visitor, key, answers=2) == set()


def test_three_times_w_marks_none_of_the_references_long_answers(visit, reference, tmp_path):
    path = page_of(tmp_path, reference / "faults" / "studies" / "long-answers.jsonl")
    visitor = visit(path).sign_up()
    assert "about 5 minutes" in visitor.text("#progress")
    visitor.press(*"www")
    assert done(visitor) == 0


@pytest.mark.parametrize(("down", "up"), [("ArrowDown", "ArrowUp"), ("PageDown", "PageUp")])
def test_arrows_and_page_keys_scroll_through_long_answers(visit, tmp_path, down, up):
    visitor = visit(page_of(tmp_path, [run_offering(LONG_ANSWERS)])).sign_up()
    visitor.press(down)
    assert 0 < scrolled(visitor) < visitor.page.locator("#lines").bounding_box()["height"]
    visitor.press(up)
    assert scrolled(visitor) == 0
    visitor.press(*[down] * 25)
    assert done(visitor) == 0 and "The rest is wrong" in visitor.text("#next")


def test_jumping_to_the_end_of_a_long_answer_is_not_reading_it(visit, tmp_path):
    visitor = visit(page_of(tmp_path, [run_offering(LONG_ANSWERS)])).sign_up()
    scroll_to_end(visitor)
    visitor.page.locator("#lines button.good").last.click()
    assert done(visitor) == 0 and "Not answered yet" in visitor.text("#status")


@pytest.mark.parametrize("key", ["1", "s", "Skip"])
def test_a_line_that_is_scrolled_out_of_view_is_shown_and_not_answered(visit, tmp_path, key):
    visitor = visit(page_of(tmp_path, [run_offering(TEN)]), PHONE).sign_up()
    scroll_to_end(visitor)
    for answers in (0, 1):
        visitor.tap("#skip") if key == "Skip" else visitor.press(key)
        assert (done(visitor), scrolled(visitor)) == (answers, 0)


def test_the_review_sends_one_to_the_screen_of_an_unread_long_answer(visit, tmp_path):
    visitor = visit(page_of(tmp_path, [run_offering(LONG_ANSWERS)])).sign_up()
    visitor.press("Control+r", "1")
    assert done(visitor) == 0 and visitor.page.is_visible("#questions")


@DEVICES
def test_the_review_keeps_the_class_of_a_long_answer_in_view(visit, tmp_path, device):
    visitor = visit(page_of(tmp_path, [run_offering(LONG_ANSWERS)]), device).sign_up()
    visitor.press("Control+r")
    visitor.page.evaluate("""() => {
        const list = document.getElementById("answers");
        list.scrollTop += list.querySelector("span").getBoundingClientRect().top + 60
            - list.getBoundingClientRect().top;
    }""")
    top = visitor.page.locator("#answers").bounding_box()["y"]
    assert visitor.page.locator("#answers span").first.bounding_box()["y"] < top
    label = visitor.page.locator("#answers em").first
    assert label.bounding_box()["y"] == pytest.approx(top, abs=1)


@pytest.mark.parametrize("second", "w1")
def test_a_double_press_does_not_reach_the_next_screen(visit, tmp_path, glance, second):
    runs = [run_offering("ab", text) for text in ("one", "two")]
    visitor = visit(page_of(tmp_path, runs)).sign_up(practise=True)
    for answers in (0, 2, 4):  # out of the practice, to the next screen, and into the review
        time.sleep(glance)
        visitor.press("w")
        time.sleep(0.06)
        visitor.press(second)
        assert done(visitor) == answers
    assert visitor.page.locator("#answers em.bad").count() == 4


def test_a_double_tap_marks_one_candidate_and_does_not_finish(visit, tmp_path, glance):
    visitor = visit(page_of(tmp_path, [run_offering("abc")]), PHONE).sign_up()
    for button, answers in (("#lines button.good", 1), ("#skip", 2), ("#next", 3)):
        time.sleep(glance)
        visitor.tap(button, times=2)
        assert done(visitor) == answers
    assert visitor.page.is_visible("#review")


@pytest.mark.parametrize("device", [PHONE, LANDSCAPE], ids=["phone", "landscape"])
def test_a_tap_never_moves_the_list(visit, tmp_path, device):
    visitor = visit(page_of(tmp_path, [run_offering(TEN)]), device).sign_up()
    for answers, line in enumerate((1, 9), 1):
        button = visitor.page.locator("#lines button.good").nth(line)
        button.evaluate("(button) => button.closest('li').scrollIntoView({ block: 'end' })")
        place = button.bounding_box()
        visitor.tap(f"#lines button.good >> nth={line}")
        assert (done(visitor), button.bounding_box()) == (answers, place)


@DEVICES
def test_the_button_is_within_reach_on_every_screen(visit, tmp_path, device):
    visitor = visit(page_of(tmp_path, [run_offering(LONG_ANSWERS, "words\n" * 40)]), device)
    box = visitor.sign_up().page.locator("#next").bounding_box()
    assert box["y"] + box["height"] <= device["viewport"]["height"]
    assert visitor.page.locator("#lines").bounding_box()["height"] > 150
    assert visitor.page.is_visible("#more-words")


def test_only_a_device_with_keys_is_shown_their_table(visit, tmp_path, browser_name):
    if browser_name == "firefox":
        pytest.skip("it cannot be made to say whether it has a mouse")
    for device, is_shown in ((DESKTOP, True), (LANDSCAPE, False)):
        visitor = visit(page_of(tmp_path), device).sign_up()
        visitor.click("Instructions")
        assert ("Backspace" in visitor.text("#help-text")) == is_shown


def test_long_answers_keep_their_lines_and_width_and_stay_text(visit, tmp_path):
    visitor = visit(page_of(tmp_path, [run_offering(LONG_ANSWERS)])).sign_up()
    assert "Yellow marks" in visitor.text("#legend") and visitor.page.is_visible("#legend")
    look = "(shown) => ['fontWeight', 'fontFamily'].map((name) => getComputedStyle(shown)[name])"
    for view, titles in (("#lines", "#lines .title"), ("#answers", "#answers span")):
        shown = visitor.page.locator(titles)
        assert sorted(shown.all_inner_texts()) == sorted(LONG_ANSWERS)
        width = visitor.page.locator(view).bounding_box()["width"]
        assert shown.first.bounding_box()["width"] > 0.9 * width
        weight, family = shown.first.evaluate(look)
        assert weight == "400" and "monospace" not in family
        assert "monospace" in shown.first.locator("code").first.evaluate(look)[1]
        marks = visitor.page.locator(f"{view} mark").all_text_contents()
        assert sorted(marks) == ["        return", "    return"]
        assert visitor.page.locator(f"{view} b").count() == 0
        visitor.press("Control+r")


@DEVICES
def test_the_problem_and_the_last_step_stay_in_view(visit, tmp_path, device):
    rows = [f"p,Reach the top,{n},{n - 1 if n else ''},{'climb on ' * 4}{n},1" for n in range(12)]
    (tmp_path / "t.csv").write_text("\n".join(["text_id,text,id,parent,value,confidence", *rows]))
    visitor = visit(page_of(tmp_path, tmp_path / "t.csv"), device).sign_up()
    visitor.press(*["ArrowRight"] * 11)
    is_on_top = """(shown) => {
        const { left, top, bottom } = shown.getBoundingClientRect();
        return [top + 6, bottom - 6].every((y) => document.elementFromPoint(left + 9, y) === shown);
    }"""
    assert visitor.page.locator("#steps li").count() == 11
    assert visitor.page.locator("#words").evaluate(is_on_top)
    assert visitor.page.locator("#steps li").last.evaluate(is_on_top)


def test_reading_a_screen_and_answering_in_a_burst_is_not_too_fast(visit, aaf, tmp_path):
    runs = [run_offering(TEN[:5], f"text {n}") for n in range(3)]
    clock = "const now = performance.now.bind(performance); window.read = 0;"
    clock += "performance.now = () => now() + window.read;"
    for name, seconds in (("reader", 9), ("racer", 0)):
        visitor = visit(page_of(tmp_path, runs), before=clock).sign_up(name)
        for _ in runs:
            visitor.page.evaluate(f"window.read += {1000 * seconds}")
            visitor.press(*"441w")
        assert len(verdicts(visitor.finish())) == 15
    doubts = aaf("study", "agreement", tmp_path / "downloads", "--json").json["doubts"]
    assert [d["participant"] for d in doubts if "too fast" in d["sentence"]] == ["racer"]
