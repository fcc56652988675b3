"""Nothing gets a class that has not been in view in the wizard, and all of it can be read."""

import time

import pytest
from miniaudio import Backend
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest

from aaf_desktop.gui.study import player
from aaf_desktop.gui.study.join import join_study
from aaf_desktop.study.asking import sight
from aaf_desktop.study.media import Medium
from tests.gui.study.participant import Key, Modifier, press, screen, sign_up, type_text
from tests.study.cases import LONG_ANSWERS, recording, saved_study

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def glance(instant_reader, monkeypatch):
    """Longer than the real one, so that a busy machine's two presses still fall into it."""
    monkeypatch.setattr(sight, "GLANCE", 1)
    return 1


def bar_of(wizard):
    return wizard.questions.lines.verticalScrollBar()


def place_of(widget, wizard):
    return widget.mapTo(wizard, widget.rect().center())


@pytest.mark.parametrize("key", "w4")
def test_a_key_shows_every_pixel_of_long_answers_first(begin, key):
    wizard = begin(screen("a", LONG_ANSWERS), height=520)
    titles = [row.title for row in wizard.questions.rows[:2]]
    unseen = {(title, y) for title in titles for y in range(6, title.height() - 6)}
    for _ in range(50):
        unseen = {(t, y) for t, y in unseen if not t.visibleRegion().contains(QPoint(5, y))}
        press(wizard, key)
        if len(wizard.interview.values()) == 2:
            break
    assert len(wizard.interview.values()) == 2 and not unseen
    assert titles[0].height() > wizard.questions.lines.height()


def test_the_references_long_answers_survive_w_and_its_code_shows_the_indentation(
    qtbot, reference, tmp_path
):
    for name in ("long", "code"):
        saved_study(reference / "faults" / "studies" / f"{name}-answers.jsonl", tmp_path / name)
        qtbot.addWidget(wizard := join_study(tmp_path / name))
        sign_up(wizard, "p1")
        type_text(wizard, "www")
        assert not wizard.interview.values()
    for _ in range(3):
        if wizard.interview.screen.text_id != "q1":
            press(wizard, Key.Key_Right)
    titles = [row.title.text() for row in wizard.questions.rows[:4]]
    assert any(">        return</u>" in title for title in titles)


@pytest.mark.parametrize(
    ("down", "up"), [(Key.Key_Down, Key.Key_Up), (Key.Key_PageDown, Key.Key_PageUp)]
)
def test_arrows_and_page_keys_scroll_through_long_answers(begin, down, up):
    wizard = begin(screen("a", LONG_ANSWERS), screen("b", "x"), height=520)
    press(wizard, down)
    assert 0 < bar_of(wizard).value() < wizard.questions.lines.height()
    press(wizard, up)
    assert bar_of(wizard).value() == 0
    for _ in range(30):
        press(wizard, down)
    assert not wizard.interview.values() and "The rest is wrong" in wizard.questions.finish.text()


def test_jumping_to_the_end_of_a_long_answer_is_not_reading_it(begin):
    wizard = begin(screen("a", LONG_ANSWERS), height=520)
    bar_of(wizard).setValue(bar_of(wizard).maximum())
    QTest.mouseClick(correct := wizard.questions.rows[1].buttons[0], LEFT)
    assert not wizard.interview.values() and not correct.isChecked()
    assert "Not answered yet" in wizard.questions.advice.text()


@pytest.mark.parametrize("key", "1s")
def test_a_line_that_is_scrolled_out_of_view_is_shown_and_not_answered(begin, key):
    wizard = begin(screen("a", "0123456789", "one\ntwo\nthree"), height=480)
    bar_of(wizard).setValue(bar_of(wizard).maximum())
    for answers in (0, 1):
        press(wizard, key)
        assert (len(wizard.interview.state.answers), bar_of(wizard).value()) == (answers, 0)


def test_the_review_shows_a_long_answer_whole_and_sends_one_to_read_it(begin):
    wizard = begin(screen("a", LONG_ANSWERS))
    press(wizard, Key.Key_R, Modifier.ControlModifier)
    assert wizard.review.context.toPlainText().endswith(LONG_ANSWERS[0])
    press(wizard, "1")
    assert not wizard.interview.values() and wizard.questions.isVisible()


@pytest.mark.parametrize("second", "w1")
def test_a_double_press_does_not_reach_the_next_screen(begin, glance, second):
    wizard = begin(screen("a", "xy"), screen("b", "xy"), practice=[screen("p", "xy")])
    for answers in (0, 2, 4):  # out of the practice, to the next screen, and into the review
        time.sleep(glance)
        press(wizard, "w")
        time.sleep(0.06)
        press(wizard, second)
        assert list(wizard.interview.values().values()) == [-2] * answers
    assert wizard.review.isVisible()


def test_a_double_click_marks_one_candidate_and_does_not_finish(begin, glance, qtbot):
    wizard = begin(screen("a", "xyz"))
    page = wizard.questions
    with qtbot.assertNotEmitted(wizard.finished):
        for answers, button in enumerate((page.rows[0].buttons[0], page.skip, page.finish), 1):
            time.sleep(glance)
            QTest.mouseDClick(wizard.windowHandle(), LEFT, pos=place_of(button, wizard))
            assert len(wizard.interview.state.answers) == answers
        QTest.mouseClick(wizard.review.finish, LEFT)


def test_a_click_never_moves_the_list(begin):
    wizard = begin(screen("a", "0123456789", "one\ntwo\nthree"), height=480)
    wizard.tell("A message")
    qt_settles = 50
    QTest.qWait(qt_settles)
    bar_of(wizard).setValue(bar_of(wizard).maximum())
    place = place_of(last := wizard.questions.rows[9].buttons[0], wizard)
    QTest.mouseClick(wizard.windowHandle(), LEFT, pos=place)
    QTest.qWait(qt_settles)
    assert wizard.interview.values() == {"a9": 2} and place_of(last, wizard) == place


def test_a_note_goes_to_the_line_just_answered_until_one_moves_on(begin):
    wizard = begin(screen("a", "xyz"))
    press(wizard, "1")
    assert (wizard.interview.noted.title, wizard.interview.question.title) == ("x", "y")
    press(wizard, Key.Key_Down)
    assert wizard.interview.noted.title == "z"


def test_long_answers_keep_their_lines_and_width_and_stay_text(begin):
    wizard = begin(screen("a", LONG_ANSWERS), screen("b", "xy"))
    page = wizard.questions
    title, document = page.rows[0].title, QTextDocument()
    document.setHtml(title.text())
    assert document.toPlainText() == LONG_ANSWERS[0]
    assert title.width() > 0.9 * page.lines.viewport().width() and title.font().weight() == 400
    code, prose = (document.find(word).charFormat().font() for word in ("total", "Here"))
    assert code.family() != prose.family() and page.legend.isVisible()
    press(wizard, Key.Key_Right)
    assert title.font().weight() > 400 and not page.legend.isVisible()


def test_a_long_word_is_broken_and_not_cut_off(begin):
    wizard = begin(screen("a", ["x" * 600, "y"]))
    title = wizard.questions.rows[0].title
    assert title.height() > 3 * title.fontMetrics().height()


def test_the_problem_and_the_last_step_stay_in_view(begin):
    steps = tuple(f"climb {n}" for n in range(30))
    about = begin(screen("Reach the top", "x", steps=steps)).questions.about
    for box, words in ((about.text, "Reach"), (about.steps, "climb 29")):
        assert box.viewport().rect().contains(box.cursorRect(box.document().find(words)))


@pytest.mark.parametrize("keys", [(Key.Key_Right,), (Key.Key_R, Modifier.ControlModifier), ("p",)])
def test_the_recording_stops_when_its_screen_is_left(begin, monkeypatch, keys):
    monkeypatch.setattr(player, "_backends", lambda: [Backend.NULL])
    media = (recording(),)
    wizard = begin(screen("a", "x", media=media), screen("a", "y", media=media))
    press(wizard, "p")
    assert wizard.questions.about.player.is_playing
    press(wizard, *keys)
    assert not wizard.questions.about.player.is_playing


@pytest.mark.parametrize("medium", [recording(), Medium("audio/wav", "UklGRg==")])
def test_a_recording_that_cannot_be_played_says_so(begin, monkeypatch, medium):
    monkeypatch.setattr(player, "_backends", lambda: [Backend.WEBAUDIO])  # not there
    wizard = begin(screen("a", "x", media=(medium,)), screen("b", "x"))
    press(wizard, "p")
    trouble = wizard.questions.about.trouble
    assert trouble.isVisible() and "cannot be played" in trouble.text()
    press(wizard, Key.Key_Right)
    assert not trouble.isVisible()
