"""Works a wizard as a participant does, by key events sent to its window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from aaf_desktop.study.questions import CandidateQuestion, QuestionGroup

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def screen(text, titles, detail="", **more):
    questions = (CandidateQuestion(f"{text[:9]}{title}", title, detail) for title in titles)
    return QuestionGroup(text, "Is it?", tuple(questions), **more)


def focus(window):
    window.show()
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)


def press(window, key, modifier=Modifier.NoModifier):
    """The key goes to whichever widget has the focus."""
    QTest.keyClick(window.windowHandle(), key, modifier)
    QApplication.processEvents()


def type_text(window, text):
    for character in text:
        press(window, character)


def give_id(wizard, participant):
    focus(wizard)
    press(wizard, Key.Key_A, Modifier.AltModifier)
    wait_for(lambda: wizard.details.participant.hasFocus())
    type_text(wizard, participant)
    press(wizard, Key.Key_C, Modifier.AltModifier)
    wait_for(lambda: not wizard.details.page.isVisible())


def resume(wizard, participant):
    give_id(wizard, participant)
    press(wizard, Key.Key_Tab)
    press(wizard, Key.Key_Return)


def sign_up(wizard, participant, practise=False):
    """From the welcome page to the first question."""
    give_id(wizard, participant)
    if wizard.interview is None:
        press(wizard, Key.Key_Return)
    if wizard.practice and not practise:
        press(wizard, Key.Key_Escape)


def wait_for(condition):
    """A button pressed by its Alt key takes a moment to click."""
    for _ in range(1000):
        if condition():
            return
        QTest.qWait(10)
    raise AssertionError("the wizard did not go on")


def answer_all(wizard, choose):
    """`choose(screen, question)` gives a key from 1 to 4. Returns the keys pressed per screen."""
    interview, pressed = wizard.interview, {}
    for _ in range(3 * len(interview.questions)):
        if not wizard.questions.isVisible():
            break
        screen = interview.screen
        rest_is_wrong = all(choose(screen, question) == 4 for question in interview.open_on(screen))
        key = "w" if rest_is_wrong else str(choose(screen, interview.question))
        pressed.setdefault(screen, []).append(key)
        press(wizard, key)
    assert not interview.left()
    return pressed


def finish(wizard):
    """From the review to the finish page. Returns the results file."""
    press(wizard, Key.Key_F, Modifier.AltModifier)
    wait_for(lambda: not wizard.review.isVisible())
    return wizard.results_path


def first_is_correct(screen, question):
    return 1 if question.title == min(other.title for other in screen.questions) else 4


def take_part(wizard, participant, choose=first_is_correct):
    """Complete the window that `join_study` returned, close it, and return the results file."""
    sign_up(wizard, participant)
    answer_all(wizard, choose)
    results = finish(wizard)
    press(wizard, Key.Key_Return)
    return results
