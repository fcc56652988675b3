from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.study.journal import Answer, Journal
from aaf_desktop.study.material import CLASSES
from aaf_desktop.study.questions import Group, Question, Size, screens_of, shuffled
from aaf_desktop.study.sitting import Sitting


def group(text, length):
    return Group(text, "?", tuple(Question(f"{text}{n}", f"{text} {n}") for n in range(length)))


GROUPS = [group("a", 3), group("b", 12), group("c", 1)]


@pytest.fixture
def sit(tmp_path):
    journals = []

    def begin(name="journal", groups=GROUPS, **options):
        for journal in journals:
            journal.close()
        journals.append(Journal(tmp_path / name))
        return Sitting(groups, CLASSES, journals[-1], **options)

    yield begin
    journals[-1].close()


@pytest.mark.parametrize(
    ("length", "screens"), [(0, []), (10, [10]), (11, [5, 6]), (21, [7, 7, 7])]
)
def test_long_groups_are_cut_evenly_into_screens_of_at_most_ten(sit, length, screens):
    assert [len(screen.questions) for screen in screens_of([group("a", length)])] == screens
    assert sit(groups=[group("a", length)]).left() == Size(len(screens), length)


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
    sitting = sit(clock=count(0, 4).__next__)
    sitting.move(1)
    sitting.answer(2)
    sitting.answer_rest()
    bulk = Answer(-2, 2.0, bulk=True)
    assert sitting.sheet.answers == {"a1": Answer(2, 4.0), "a0": bulk, "a2": bulk}
    assert sitting.question.id == "b0"
    sitting.undo()
    assert (sitting.values(), sitting.question.id) == ({"a1": 2}, "a0")


def test_a_screen_is_finished_before_the_next_begins(sit):
    sitting = sit()
    sitting.move(2)
    sitting.answer(2)
    assert sitting.question.id == "a0"


def test_correcting_goes_down_the_screen_and_then_to_what_is_open(sit):
    sitting = sit(given={f"{text}{n}": -2 for text in "ab" for n in range(12)})
    assert sitting.question.id == "c0"
    sitting.go_to(sitting.questions[1])
    sitting.answer(2)
    assert sitting.question.id == "a2"
    sitting.answer(1)
    assert sitting.question.id == "c0"
    sitting.undo()
    assert (sitting.values()["a1"], sitting.values()["a2"]) == (2, -2)


@given(st.lists(st.sampled_from([2, 1, -1, -2, None, "rest", "undo", "redo", "back"]), max_size=25))
def test_any_work_resumes_as_it_was_and_can_be_undone_to_the_start(sit, tmp_path, actions):
    name = f"journal-{len(list(tmp_path.iterdir()))}"
    sitting = sit(name)
    named = {"rest": sitting.answer_rest, "undo": sitting.undo, "redo": sitting.redo}
    named["back"] = lambda: sitting.turn(-1)
    for action in actions:
        named[action]() if action in named else sitting.answer(action)
    resumed, steps = sit(name), 0
    assert resumed.sheet.answers == sitting.sheet.answers
    assert not resumed.left() or resumed.answer_to(resumed.question) is None
    while resumed.undo():
        steps += 1
    assert not resumed.sheet.answers
    for _ in range(steps):
        resumed.redo()
    assert resumed.sheet.answers == sitting.sheet.answers


def test_a_break_is_suggested_every_twenty_minutes_of_work(sit):
    sitting = sit(groups=[group("a", 50)], clock=count(0, 60).__next__)
    due = [n for n in range(1, 46) if sitting.answer(2) and sitting.take_break_reminder()]
    assert due == [20, 40]


def test_someone_who_takes_breaks_is_not_reminded(sit):
    sitting = sit(groups=[group("a", 50)], clock=count(0, 600).__next__)
    assert not any(sitting.answer(2) and sitting.take_break_reminder() for _ in range(10))


def test_the_time_left_follows_the_pace(sit):
    def left_after(seconds):
        sitting = sit(f"pace-{seconds}", [group("a", 200)], clock=count(0, seconds).__next__)
        for _ in range(100):
            sitting.answer(2)
        return sitting.seconds_left()

    assert left_after(10) == pytest.approx(1000, rel=0.25)
    assert left_after(1) == pytest.approx(100, rel=0.25)
