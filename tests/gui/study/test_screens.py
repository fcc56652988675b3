"""The wizard records no answer that nobody gave, and shows what a question needs."""

from aaf_desktop.study.making.wording import example_for
from tests.gui.study.participant import Key, Modifier, press, screen, type_text


def test_one_two_w_on_two_candidates_leaves_the_next_screen_unanswered(begin):
    wizard = begin(screen("a", "xy"), screen("b", "xyz"))
    type_text(wizard, "12")
    assert wizard.questions.place.text() == "Screen 1 of 2"
    assert wizard.questions.finish.text() == "Next screen (W)"
    type_text(wizard, "3w")
    assert wizard.interview.values() == {"ax": 2, "ay": 1}
    assert wizard.questions.place.text() == "Screen 2 of 2 · new text"
    assert wizard.questions.place.property("fresh")


def test_the_rest_key_shows_the_lines_below_the_fold_before_it_marks_any(begin):
    wizard = begin(screen("a", "0123456789", "one\ntwo\nthree"), screen("b", "x"), height=480)
    page, whole = wizard.questions, set()
    assert "more lines" in page.finish.text()
    for _ in range(10):
        whole |= {row for row in page.rows if row.visibleRegion().boundingRect() == row.rect()}
        press(wizard, "w")
        if wizard.interview.values():
            break
    assert len(whole) == len(wizard.interview.values()) == 10


def test_scrolling_down_counts_as_seeing(begin):
    wizard = begin(screen("a", "012345", "one\ntwo\nthree"), screen("b", "x"), height=480)
    bar = wizard.questions.lines.verticalScrollBar()
    assert bar.maximum() > 0
    for value in range(0, bar.maximum() + 20, 20):
        bar.setValue(value)
    press(wizard, "w")
    assert len(wizard.interview.values()) == 6


def test_a_long_text_scrolls_to_its_word(begin):
    before = "Words 😀 that go on and on. " * 300
    span = len(before), len(before) + 4
    wizard = begin(screen("a", "x"), screen(f"{before}bass{before}", "x", span=span))
    press(wizard, "w")
    text = wizard.questions.about.text
    assert text.verticalScrollBar().value() > 0
    assert text.viewport().rect().contains(text.cursorRect(text.document().find("bass")))


def test_no_two_classes_have_the_same_sign_or_look(begin):
    wizard = begin(screen("a", "wxyz"))
    type_text(wizard, "1234")
    chosen = [row.buttons[n] for n, row in enumerate(wizard.questions.rows[:4])]
    assert [button.text().split()[0] for button in chosen] == ["✓", "(✓)", "(✗)", "✗"]
    images = [button.grab().toImage() for button in chosen]
    looks = {tuple(image.pixel(image.width() // 2, y) for y in (1, 4)) for image in images}
    assert len(looks) == 4


def test_steps_and_differing_words_are_shown(begin):
    titles = ["turn on the <light>", "turn off the <light>"]
    wizard = begin(screen("4 5 6", titles, steps=("4 + 5 = 9", "9 + 6 = 15")))
    about = wizard.questions.about
    assert about.text.toPlainText() == "4 5 6"
    assert about.steps.toPlainText() == "Step 1:  4 + 5 = 9\nStep 2:  9 + 6 = 15"
    assert ">off</u> the &lt;light&gt;" in wizard.questions.rows[1].title.text()


def test_the_review_names_a_text_once_and_the_selected_one_in_full(begin):
    text = "a sentence that is far too long for its narrow column in the table of the review"
    wizard = begin(screen(text, "xy"), screen(text, "z"), screen("b", "x"))
    press(wizard, Key.Key_R, Modifier.ControlModifier)
    press(wizard, Key.Key_Down)
    model = wizard.review.answers
    assert [model.index(row, 0).data() for row in range(4)] == [text, "", "", "b"]
    assert wizard.review.context.toPlainText().splitlines() == [text, "Is it?", "y"]


def test_the_review_changes_only_an_answer_that_is_in_view(begin):
    wizard = begin(*(screen(f"text {n}", "xyz") for n in range(30)))
    type_text(wizard, "w" * 25)
    press(wizard, Key.Key_R, Modifier.ControlModifier)
    table = wizard.review.table
    assert table.viewport().rect().contains(table.visualRect(table.currentIndex()))
    table.scrollToTop()
    press(wizard, "1")
    assert "text 25x" not in wizard.interview.values()
    press(wizard, "1")
    assert wizard.interview.values()["text 25x"] == 2


def test_practice_explains_a_mistake_and_records_nothing(begin):
    wizard = begin(screen("a", "xy"), practice=[example_for("What does “{word}” mean here?")])
    press(wizard, "w")
    assert "We would say “correct”" in wizard.practice.rows[1].detail.text()
    press(wizard, "w")
    assert wizard.questions.isVisible() and "practice is over" in wizard.message.text()
    assert not wizard.interview.state.answers
