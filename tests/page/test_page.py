import json
import re
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
from PySide6.QtGui import QImage

from aaf_desktop.study.merging.gathering import read_answers
from tests.page.visitor import DESKTOP, PHONE, Visitor, page_of, verdicts
from tests.study.cases import KNOWN, LONG_ANSWERS, recording, run_offering
from tests.toy import toy_run


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_view_is_accessible_and_fits_the_width(visit, browser_name, tmp_path, device, scheme):
    if browser_name == "firefox":
        pytest.skip("it cannot be made to let the checker past the page's policy")
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    looks = {"color_scheme": scheme, "bypass_csp": True}  # the checker injects a script and styles
    visitor = visit(page_of(tmp_path), device | looks)
    page = visitor.page

    def check():
        page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
        found = axe.run(page).response["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in found] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"]

    check()
    visitor.click("I agree")
    check()
    page.fill("#participant", "p1")
    visitor.click("Continue")
    page.wait_for_selector("#instructions")
    check()
    visitor.click("Start")
    visitor.click("Skip the practice")
    visitor.press(*"124")
    check()
    visitor.click("Review")
    check()
    visitor.finish()
    check()
    visitor.click("Remove my answers")
    check()
    visitor = visit(page_of(tmp_path, [run_offering(LONG_ANSWERS)]), device | looks).sign_up()
    page = visitor.page
    check()


def test_on_a_phone_taps_answer_and_no_line_out_of_view_gets_a_class(visit, tmp_path):
    run = run_offering(f"value {n}" for n in range(10))
    visitor = visit(page_of(tmp_path, [run]), PHONE).sign_up()
    visitor.tap("#lines button.good")
    assert "more lines" in visitor.text("#next")
    visitor.tap("#next")
    assert visitor.text("#progress").startswith("1 of 10 done")
    for _ in range(5):
        if visitor.page.is_visible("#next"):
            visitor.press("w")
    assert sorted(verdicts(visitor.finish())) == [-2] * 9 + [2]


def test_a_held_key_and_a_double_click_answer_once(visit, tmp_path, glance):
    visitor = visit(page_of(tmp_path)).sign_up()
    time.sleep(glance)
    for _ in range(3):
        visitor.page.keyboard.down("1")
    assert visitor.text("#progress").startswith("1 of 13")
    visitor.page.dblclick("#next")
    assert visitor.text("#place") == "Screen 2 of 4"


def test_a_reload_resumes_with_answers_place_and_undo(visit, tmp_path):
    visitor = visit(page_of(tmp_path)).sign_up("Ada")
    visitor.press(*"1w2")
    visitor.page.reload()
    visitor.resume("ada")
    assert visitor.text("#place") == "Screen 2 of 4"
    visitor.press("Backspace")
    assert sorted(verdicts(visitor.finish())) == [-2, -2, 2]


def test_a_killed_browser_resumes(playwright, browser_name, launch_options, tmp_path):
    path, profile = page_of(tmp_path), tmp_path / "profile"

    def start():
        launch = playwright[browser_name].launch_persistent_context
        return Visitor(launch(profile, **launch_options).new_page(), path)

    visitor = start().sign_up()
    visitor.press(*"1w2")
    # Transactions end in order, so after this one the answers are on the disk.
    visitor.page.evaluate(
        """new Promise((done) => {
            store.database.transaction("aaf-journals", "readwrite").oncomplete = () => done();
        })"""
    )
    ours = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # a browser's helpers also end by themselves
            if str(profile) in " ".join(child.cmdline()):
                ours.append(child)
    for process in ours:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(ours, timeout=5)
    again = start()
    assert ours and again.resume("p1").text("#progress").startswith("4 of 13")
    again.page.context.close()


def test_a_browser_that_cannot_store_says_so_at_the_start_and_still_finishes(visit, tmp_path):
    refuse = """for (const name of ["localStorage", "indexedDB"]) {
        Object.defineProperty(window, name, { get() { throw new DOMException("denied"); } });
    }"""
    visitor = visit(page_of(tmp_path), before=refuse)
    assert "cannot store your answers" in visitor.text("#message")
    visitor.sign_up().press("1")
    assert "Not stored" in visitor.text("#status")
    assert verdicts(visitor.finish()) == [2]


def test_declining_stores_nothing(visit, tmp_path):
    visitor = visit(page_of(tmp_path))
    visitor.click("I do not agree")
    assert "nothing has been recorded" in visitor.text("main")
    assert visitor.page.evaluate("localStorage.length") == 0


def test_users_text_stays_text(visit, tmp_path):
    odd = "</script><img src=x onerror=alert(1)> $title <!-- &amp;"
    markdown = f"{odd}\n\n![alt](picture.png) [link](other.html)\n\n|a|\n|-:|\n|b|"
    choices = {"title": odd, "contact": odd, "consent": markdown, "prompts": {"Guess": odd}}
    visitor = visit(page_of(tmp_path, [run_offering([odd], odd)], **choices))
    assert visitor.page.title() == odd and "[alt] link" in visitor.text("#welcome")
    visitor.sign_up(odd)
    assert [visitor.text(part) for part in ("#words", "#prompt", "#lines .title")] == [odd] * 3
    visitor.press("1", "w")
    assert visitor.page.locator("img, a").count() == 0
    assert read_answers([visitor.finish()]).participants[0].name == odd


def test_a_long_text_scrolls_to_its_word_and_differing_words_are_marked(visit, tmp_path):
    filler = "Words 😀 that go on. " * 300
    visitor = visit(page_of(tmp_path, [toy_run(f"{filler}bass {filler}")])).sign_up()
    word, text = (visitor.page.locator(s).bounding_box() for s in ("#words mark", "#text"))
    assert visitor.text("#words mark") == "bass"
    assert text["y"] <= word["y"] <= text["y"] + text["height"] - word["height"]
    twins = run_offering(["turn on the light", "turn off the light"])
    visitor = visit(page_of(tmp_path, [twins])).sign_up()
    assert sorted(visitor.page.locator("#lines mark").all_inner_texts()) == ["off", "on"]


def test_the_page_holds_and_plays_a_recording_and_shows_a_picture(visit, tmp_path):
    (tmp_path / "a.wav").write_bytes(recording().content())
    QImage(40, 30, QImage.Format.Format_RGB32).save(str(tmp_path / "a.png"))
    run = replace(run_offering("xy"), columns={"audio": "a.wav", "image": "a.png"})
    path = page_of(tmp_path, [run], media_folders=[tmp_path])
    for name in ("a.wav", "a.png"):
        (tmp_path / name).unlink()
    visitor = visit(path).sign_up()
    visitor.press("p")
    visitor.page.wait_for_function("() => document.querySelector('audio').currentTime > 0")
    assert visitor.page.evaluate("document.querySelector('audio').duration") == 4
    assert visitor.page.evaluate("document.querySelector('img').naturalWidth") == 40


@pytest.mark.parametrize("key", ["ArrowRight", "Control+r"])
def test_the_recording_stops_when_its_screen_is_left(visit, tmp_path, key):
    (tmp_path / "a.wav").write_bytes(recording().content())
    run = replace(toy_run(), columns={"audio": "a.wav"})
    visitor = visit(page_of(tmp_path, [run], media_folders=[tmp_path])).sign_up()
    for pressed, is_paused in (("p", False), (key, True)):
        visitor.press(pressed)
        assert visitor.page.evaluate("document.querySelector('audio').paused") == is_paused


def test_a_recording_that_cannot_be_played_says_so(visit, tmp_path):
    (tmp_path / "a.wav").write_bytes(b"RIFF")
    run = replace(toy_run(), columns={"audio": "a.wav"})
    visitor = visit(page_of(tmp_path, [run], media_folders=[tmp_path])).sign_up()
    assert "cannot play the recording" in visitor.text("#media strong")


def test_the_page_tells_no_confidence_rank_or_known_answer(tmp_path):
    def data(runs=None, **choices):
        page = page_of(tmp_path, runs, **choices).read_text("utf-8")
        return json.loads(re.search('application/json">(.*?)</script>', page)[1])

    with_checks = data(known=KNOWN)
    with_checks["blankResults"]["keyed"] = False
    assert with_checks == data()
    ranked = [
        run_offering(zip("abc", order, strict=True)) for order in ((1, 2, 3), (0.9, 0.1, 0.5))
    ]
    assert data(ranked[:1]) == data(ranked[1:])


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_review_changes_only_an_answer_that_is_in_view(visit, tmp_path, device):
    runs = [run_offering("ab", f"text {n}") for n in range(12)]
    visitor = visit(page_of(tmp_path, runs), device).sign_up()
    visitor.press("Control+r")
    visitor.page.locator("#answers button").last.scroll_into_view_if_needed()
    visitor.press("1")
    assert visitor.text("#counts").startswith("0 answered")
    visitor.press("1")
    assert visitor.text("#counts").startswith("1 answered")
