from pathlib import Path

import pytest

from aaf_desktop.basics.errors import AafError
from aaf_desktop.lab.muc.stories import excerpt
from aaf_desktop.lab.muc.tool import MUC, run_muc
from aaf_desktop.study.asking.interview import Interview
from aaf_desktop.study.asking.journal import GivenAnswer, Journal, JournalEvent

SAMPLE = MUC.sample
FROZEN = Path(__file__).parents[2] / "frozen"


def titles(outcome):
    return [question.title for group in outcome.inquiry.groups for question in group.questions]


def answer(inquiry, value_of):
    """Answer every open question by its title, and return how many there were."""
    interview = Interview(inquiry.groups, inquiry.scale, Journal(inquiry.journal))
    count = interview.left().questions
    for question in interview.questions:
        if not interview.answer_to(question):
            interview.go_to(question)
            interview.answer(value_of(question.title))
    interview.journal.close()
    return count


def test_a_near_miss_is_asked_once_and_counts_for_all_responses():
    outcome = run_muc(**SAMPLE)
    assert [title for title in titles(outcome) if "BANK" in title] == ['"SAVINGS BANK"']
    answer(outcome.inquiry, lambda title: 2 if "BANK" in title else 0)
    for result in run_muc(**SAMPLE, judgments=[outcome.inquiry.journal]).data:
        assert result["rows"]["phys-tgt-id"]["icr"] == 1
        assert result["rows"]["phys-tgt-type"]["inc"] == 0


def test_refusals_change_no_count_and_the_questions_come_to_an_end():
    first = outcome = run_muc(**SAMPLE)
    rounds = []
    while asked := answer(outcome.inquiry, lambda title: 0):
        rounds.append(asked)
        outcome = run_muc(**SAMPLE, judgments=[outcome.inquiry.journal])
    assert len(rounds) == 2, "tags are asked about after their strings"
    assert [result["rows"] for result in outcome.data] == [result["rows"] for result in first.data]
    assert [result["near_misses"] for result in outcome.data] == [0, 0]
    assert set(titles(first)) < set(titles(outcome)), "answers stay there to be changed"


def test_a_judgment_can_align_two_templates(saved, template):
    key = saved(template(perp_ind_id="-", hum_tgt_type='CIVILIAN: "NUNS"'))
    response = saved(template(perp_ind_id="-", hum_tgt_type='CIVILIAN: "SISTERS"'))
    outcome = run_muc(key=key, responses=[response])
    assert outcome.data[0]["rows"]["template-id"]["cor"] == 0
    answer(outcome.inquiry, lambda title: 1)
    (result,) = run_muc(key=key, responses=[response], judgments=[outcome.inquiry.journal]).data
    assert (result["rows"]["template-id"]["cor"], result["rows"]["hum-tgt-type"]["ipa"]) == (1, 1)


def test_a_skipped_question_stays_unjudged():
    outcome = run_muc(**SAMPLE)
    answer(outcome.inquiry, lambda title: None)
    assert run_muc(**SAMPLE, judgments=[outcome.inquiry.journal]).data == outcome.data


def test_a_version_1_journal_is_read_and_a_later_file_overrules_it():
    frozen, inquiry = FROZEN / "muc-journal-1.jsonl", run_muc(**SAMPLE).inquiry
    answer(inquiry, lambda title: 0)
    for files, granted in (([inquiry.journal, frozen], 1), ([frozen, inquiry.journal], 0)):
        assert run_muc(**SAMPLE, judgments=files).data[0]["rows"]["phys-tgt-id"]["icr"] == granted


def test_judgments_of_something_else_are_refused(tmp_path, saved):
    journal = Journal(tmp_path / "study.jsonl")
    journal.record(JournalEvent("answer", ("bass",), 1, GivenAnswer(1)))
    journal.close()
    with pytest.raises(AafError, match="not a judgment of a near miss"):
        run_muc(**SAMPLE, judgments=[journal.path])
    with pytest.raises(AafError, match="for other messages"):
        run_muc(**SAMPLE, judgments=[saved('(("X" ("1" (inc-date ("1 MAY" fail)))))')])


def test_questions_show_the_passage_of_the_story(saved):
    group = next(g for g in run_muc(**SAMPLE).inquiry.groups if "BANK" in g.prompt)
    assert group.text[slice(*group.span)] == "Harbour Savings Bank"
    text, span = excerpt("word " * 99 + "bus" + " word" * 99, ["VAN", "BUS"])
    assert (text[0], text[slice(*span)], text[-1]) == ("…", "bus", "…")
    with pytest.raises(AafError, match="no message of the key"):
        run_muc(**SAMPLE | {"stories": saved("Once upon a time")})
