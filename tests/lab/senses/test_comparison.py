import pytest

from aaf_desktop.lab.senses.comparison import compare
from aaf_desktop.lab.senses.decisions import SenseDecision


def test_f1_counts_an_unanswered_noun_against_recall_only():
    key = dict.fromkeys("abcde", frozenset({"yes", "also"}))
    sentences = [
        [
            SenseDecision("a", "no", "no", "yes", ("no", "yes")),
            SenseDecision("b", "no", "no", "also", ("also",)),
        ],
        [
            SenseDecision("c", "yes", "yes", "no", ("yes", "no")),
            SenseDecision("d", "no", "no", "no", ("no",)),
        ],
        [SenseDecision("e"), SenseDecision("not in the key", "yes", "yes", "yes", ("yes",))],
    ]
    found = compare(sentences, key)
    assert (found.scored, found.answered, found.repaired, found.broken) == (5, 4, 2, 1)
    assert found.right == {"first_sense": 1, "greedy": 1, "explored": 2, "best_reachable": 3}
    precision, recall = 2 / 4, 2 / 5
    assert found.f1["explored"] == pytest.approx(200 * precision * recall / (precision + recall))
    assert found.gain == pytest.approx(found.f1["explored"] - found.f1["greedy"])
    assert found.interval[0] < found.gain < found.interval[1]


def test_the_nouns_of_one_sentence_count_as_one_observation():
    repairs = [SenseDecision(str(n), "no", "no", "yes", ("no", "yes")) for n in range(6)]
    key = {decision.id: frozenset({"yes"}) for decision in repairs}
    assert compare([repairs], key).p == 1
    assert compare([[decision] for decision in repairs], key).p == pytest.approx(2 / 2**6)
