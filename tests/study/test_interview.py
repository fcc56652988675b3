from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.study.asking.interview import EarlierAnswer, Interview
from aaf_desktop.study.asking.journal import GivenAnswer, Journal
from aaf_desktop.study.material import CLASSES
from aaf_desktop.study.questions import (
    CandidateQuestion,
    QuestionGroup,
    StudySize,
    screens_of,
    shuffled,
)


def group(text, length):
    return QuestionGroup(
        text, "?", tuple(CandidateQuestion(f"{text}{n}", f"{text} {n}") for n in range(length))
    )


def answer_next(interview):
    if interview.question is None:
        interview.finish_screen()
    return interview.answer(2)


GROUPS = [group("a", 3), group("b", 12), group("c", 1)]


@pytest.fixture
def sit(tmp_path):
    journals = []

    def begin(name="journal", groups=GROUPS, **options):
        for journal in journals:
            journal.close()
        journals.append(Journal(tmp_path / name))
        return Interview(groups, CLASSES, journals[-1], **options)

    yield begin
    journals[-1].close()


@pytest.mark.parametrize(
    ("length", "screens"), [(0, []), (10, [10]), (11, [5, 6]), (21, [7, 7, 7])]
)
def test_long_groups_are_cut_evenly_into_screens_of_at_most_ten(sit, length, screens):
    assert [len(screen.questions) for screen in screens_of([group("a", length)])] == screens
    assert sit(groups=[group("a", length)]).left() == StudySize(len(screens), length)


def test_the_seed_decides_the_order_and_a_text_stays_together():
    groups = [group(text, length) for text in "abcdefgh" for length in (9, 5)]
    one, other = shuffled(groups, "p1"), shuffled(groups, "p2")
    assert one == shuffled(groups, "p1")
    assert [g.text for g in one] != [g.text for g in other]
    assert [len(g.questions) for g in one] == [9, 5] * 8
    assert all(first.text == second.text for first, second in zip(one[::2], one[1::2], strict=True))
    orders = [next(g.questions for g in order if g.text == "a") for order in (groups, one, other)]
    assert len(set(orders)) == 3 and len(set(map(frozenset, orders))) == 1


def test_the_rest_is_one_bulk_answer_that_shares_its_time(sit):
    interview = sit(clock=count(0, 4).__next__)
    interview.move(1)
    interview.answer(2)
    interview.finish_screen()
    bulk = GivenAnswer(-2, 2.0, bulk=True)
    assert interview.state.answers == {"a1": GivenAnswer(2, 4.0), "a0": bulk, "a2": bulk}
    assert interview.question.id == "b0"
    interview.undo()
    assert (interview.values(), interview.question.id) == ({"a1": 2}, "a0")


def test_a_screen_is_finished_before_the_next_begins(sit):
    interview = sit()
    interview.move(2)
    interview.answer(2)
    assert interview.question.id == "a0"


def test_answering_every_line_and_then_the_rest_key_leaves_the_next_screen_open(sit):
    interview = sit()
    for value in (2, 1, -1):
        interview.answer(value)
    assert (interview.screen.text, interview.question) == ("a", None)
    assert interview.answer(2) == "" and interview.finish_screen() == ""
    assert (interview.question.id, interview.values()) == ("b0", {"a0": 2, "a1": 1, "a2": -1})


def test_the_interview_ends_only_when_the_last_open_screen_is_finished(sit):
    interview = sit(groups=[group("a", 1), group("b", 1)])
    interview.turn(1)
    interview.finish_screen()
    assert (interview.question.id, interview.take_ending()) == ("a0", False)
    interview.answer(2)
    assert not interview.take_ending()
    interview.finish_screen()
    assert [interview.take_ending(), interview.take_ending()] == [True, False]


def test_correcting_goes_down_the_screen_and_undo_brings_the_earlier_class_back(sit):
    interview = sit(earlier={f"{text}{n}": EarlierAnswer(-2) for text in "ab" for n in range(12)})
    assert interview.question.id == "c0"
    interview.go_to(interview.questions[1])
    interview.answer(2)
    assert interview.question.id == "a2"
    interview.answer(1)
    assert interview.question is None
    interview.undo()
    assert (interview.values()["a1"], interview.values()["a2"]) == (2, -2)


def test_undo_restores_an_answer_that_was_overwritten_also_after_resuming(sit):
    interview = sit(clock=count(0, 3).__next__)
    interview.answer(2)
    interview.move(-1)
    interview.answer(-1)
    interview.undo()
    assert interview.state.answers == sit().state.answers == {"a0": GivenAnswer(2, 3.0)}


def test_a_models_label_is_shown_as_such_and_leaves_its_question_open(sit):
    interview = sit(earlier={"a0": EarlierAnswer(2, by_model=True), "a1": EarlierAnswer(1)})
    remarks = [interview.earlier_remark(question) for question in interview.screen.questions]
    assert remarks == ["model label: correct", "judged earlier", ""]
    assert (interview.question.id, interview.values()) == ("a0", {"a1": 1})


@given(st.lists(st.sampled_from([2, 1, -1, -2, None, "rest", "undo", "redo", "back"]), max_size=25))
def test_any_work_resumes_as_it_was_and_can_be_undone_to_the_start(sit, tmp_path, actions):
    name = f"journal-{len(list(tmp_path.iterdir()))}"
    interview = sit(name)
    named = {"rest": interview.finish_screen, "undo": interview.undo, "redo": interview.redo}
    named["back"] = lambda: interview.turn(-1)
    for action in actions:
        named[action]() if action in named else interview.answer(action)
    resumed, steps = sit(name), 0
    assert resumed.state.answers == interview.state.answers
    assert not resumed.left() or resumed.answer_to(resumed.question) is None
    while resumed.undo():
        steps += 1
    assert not resumed.state.answers
    for _ in range(steps):
        resumed.redo()
    assert resumed.state.answers == interview.state.answers


def test_a_break_is_suggested_every_twenty_minutes_of_work(sit):
    interview = sit(groups=[group("a", 50)], clock=count(0, 60).__next__)
    due = [n for n in range(1, 46) if answer_next(interview) and interview.take_break_reminder()]
    assert due == [20, 40]


def test_someone_who_takes_breaks_is_not_reminded(sit):
    interview = sit(groups=[group("a", 50)], clock=count(0, 600).__next__)
    assert not any(answer_next(interview) and interview.take_break_reminder() for _ in range(10))


def test_the_time_left_follows_the_pace(sit):
    def left_after(seconds):
        interview = sit(f"pace-{seconds}", [group("a", 200)], clock=count(0, seconds).__next__)
        for _ in range(100):
            answer_next(interview)
        return interview.seconds_left()

    assert left_after(10) == pytest.approx(1000, rel=0.25)
    assert left_after(1) == pytest.approx(100, rel=0.25)
