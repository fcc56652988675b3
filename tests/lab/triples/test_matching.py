import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.lab.triples.evaluation import evaluate
from aaf_desktop.lab.triples.matching import MODES, ROLES, MatchRule, score
from aaf_desktop.lab.triples.triple import Triple

PARTIAL, ANY_RELATION = (
    MatchRule(exact=False, relations=True),
    MatchRule(exact=False, relations=False),
)


def triple(first, relation, second, profile=""):
    return Triple(frozenset(first), relation, frozenset(second), profile=profile)


@pytest.mark.parametrize(
    ("system", "correct"),
    [
        (triple("a", "PATIENT", "cb"), [1, 1, 1, 1]),
        (triple("a", "done-by", "bc"), [0, 1, 0, 1]),
        (triple("ax", "patient", "c"), [0, 0, 1, 1]),
        (triple("a", "done-by", "c"), [0, 0, 0, 1]),
        (triple("a", "patient", "x"), [0, 0, 0, 0]),
        (triple("a", "patient", ""), [0, 0, 0, 0]),
        (triple("bc", "patient", "a"), [0, 0, 0, 0]),
    ],
)
def test_each_mode_asks_for_its_own_agreement(system, correct):
    gold = [triple("a", "patient", "bc")]
    assert [score(gold, [system], mode).correct for mode in MODES] == correct


def test_two_empty_lists_count_as_sharing():
    assert score([triple("ab", "r", "")], [triple("a", "r", "")], PARTIAL).correct == 1


def test_copies_in_gold_lower_recall_and_copies_in_the_system_cost_nothing():
    twice = [triple("a", "r", "b")] * 2
    scored = score(twice, twice, PARTIAL)
    assert (scored.precision, scored.recall, scored.f1) == (1, 0.5, 2 / 3)


def test_nothing_to_divide_by_is_undefined():
    scored = score([triple("a", "r", "b")], [], PARTIAL)
    assert math.isnan(scored.precision)
    assert scored.recall == 0


def test_a_role_repeats_an_earlier_participant_but_not_the_other_way_round():
    pair = [triple("a", "participant", "b"), triple("a", "patient", "b")]
    assert score([], pair, PARTIAL).system_unique == 1
    assert score([], pair[::-1], PARTIAL).system_unique == 2


@pytest.mark.parametrize(
    ("role", "second", "correct"), [("patient", "bc", 1), ("patient", "b", 0), ("TIME", "bc", 0)]
)
def test_a_participant_stands_for_a_role_only_with_exact_ids(role, second, correct):
    gold, system = [triple("a", role, "bc")], [triple("a", "participant", second)]
    assert score(gold, system, PARTIAL).correct == 0
    assert score(gold, system, PARTIAL, ignore_participants=True).correct == correct


def matches(vague, other, mode, participants):
    same_ids = (vague.first, vague.second) == (other.first, other.second)
    relation, other_relation = vague.relation.lower(), other.relation.lower()
    if participants and same_ids and relation == "participant" and other_relation in ROLES:
        return True
    sides = ((vague.first, other.first), (vague.second, other.second))
    ids = same_ids if mode.exact else all(a & b or not (a or b) for a, b in sides)
    return ids and (relation == other_relation or not mode.relations)


spans = st.frozensets(st.sampled_from("abc"), max_size=2)
relations = st.sampled_from(["patient", "Patient", "participant", "TIME"])
triples = st.lists(st.builds(triple, spans, relations, spans), min_size=5, max_size=25)


@given(triples, triples, st.booleans())
def test_the_index_agrees_with_comparing_all_pairs(gold, system, participants):
    for mode in MODES:
        kept = []
        for new in system:
            if not any(matches(old, new, mode, True) for old in kept):
                kept.append(new)
        taken = [
            next((n for n, g in enumerate(gold) if matches(s, g, mode, participants)), None)
            for s in system
        ]
        scored = score(gold, system, mode, ignore_participants=participants)
        assert (scored.system_unique, scored.taken) == (len(kept), taken)


def test_the_range_cuts_only_the_system_and_looks_only_at_events():
    both = [triple("a", "r", "b"), triple("b", "r", "a")]
    found = evaluate(both, both, token_range=frozenset("a"))
    assert (found.gold, found.system, found.out_of_range) == (both, both[:1], 1)


def test_only_time_and_location_in_capitals_are_skipped():
    both = [triple("a", name, "b") for name in ("TIME", "LOCATION", "generic-location", "time")]
    found = evaluate(both, both, skip_time_and_location=True)
    assert found.gold == found.system == both[2:]


def test_details_credit_gold_and_system_each_under_its_own_relation():
    gold = [triple("a", "patient", "b"), triple("a", "patient", "c")]
    found = evaluate(gold, [triple("a", "done-by", "b", "p"), triple("x", "done-by", "b", "p")])
    rows = [(r.relation, r.gold, r.found, r.system, r.correct) for r in found.relations(MODES[3])]
    assert rows == [("patient", 2, 1, 0, 0), ("done-by", 0, 0, 2, 1)]
    assert [(p.profile, p.precision) for p in found.profiles(ANY_RELATION)] == [("p", 0.5)]
    assert (found.missed(ANY_RELATION), found.missed(PARTIAL)) == (gold[1:], gold)
    assert found.confusion(exact=False) == {"patient": {"done-by": 1}}


def test_a_right_relation_is_no_confusion_even_if_gold_has_another_first():
    gold = [triple("a", "done-by", "b"), triple("a", "patient", "b")]
    found = evaluate(gold, [triple("a", "PATIENT", "b")])
    assert found.confusion(exact=True) == {"patient": {"patient": 1}}
