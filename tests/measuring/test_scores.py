import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.measuring import grading
from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.stores.runs.run_files import load_run
from aaf_desktop.trees.builder import RunBuilder
from aaf_desktop.trees.gold.judgments import Verdict, judged_subject, subject
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet
from tests.judged import offered_subjects, scores_against, unjudged
from tests.toy import toy_run


def one_path(**words):
    builder = RunBuilder(" ".join(words))
    sets = [HypothesisSet((Hypothesis(value, 1.0),), word, word) for word, value in words.items()]
    builder.add_layer("Senses").add(-1, sets)
    return builder.finish()


@pytest.mark.parametrize("name", ["test-explore", "test-explore-no-hyp", "edge"])
def test_counts_equal_those_of_eagle(reference, name):
    expected = json.loads((reference / "eagle" / f"{name}.expected.json").read_text())
    run = load_run(reference / "eagle" / expected["exploration"])
    verdicts = load_judgments(reference / "eagle" / expected["labels"], [run]).of(run.text)
    layers = scores_against(run, verdicts)
    assert run.path_count == len(expected["counts"])
    for path in range(run.path_count):
        counts = expected["counts"][run.path(path).leaf.id]
        assert [layer.hits[path] for layer in layers] == [*counts["hits"], 0, 0][:3]
        assert [layer.wrong[path] for layer in layers] == [*counts["bad"], 0, 0][:3]
    assert [layer.correct for layer in layers] == expected["good_total"]
    assert [layer.found for layer in layers] == expected["whole_tree"]["hits"]


@pytest.mark.parametrize(
    ("mapping", "hits", "wrong"), [("strict", 1, 1), ("lenient", 2, 2), ("half", 1.5, 1.5)]
)
def test_the_mapping_decides_what_the_rather_classes_count(mapping, hits, wrong):
    run = one_path(a="1", b="2", c="3", d="4")
    verdicts = {
        subject(0, w, v): verdict for w, v, verdict in zip("abcd", "1234", Verdict, strict=True)
    }
    (layer,) = scores_against(run, verdicts, mapping)
    assert (layer.hits[0], layer.wrong[0], layer.correct) == (hits, wrong, hits)
    assert layer.of(0) == pytest.approx((1 / 2, 1, 2 / 3))


def test_an_unknown_mapping_is_refused():
    with pytest.raises(AafError, match='Did you mean "lenient"'):
        scores_against(one_path(a="1"), {}, "lenent")


def test_a_correct_value_that_was_never_offered_counts_against_recall():
    verdicts = {subject(0, "a", value): Verdict.CORRECT for value in "12"}
    assert scores_against(one_path(a="1"), verdicts)[0].recall[0] == 0.5


def test_an_imported_label_holds_for_every_word_and_counts_once():
    (layer,) = scores_against(one_path(a="1", b="1"), {subject(0, None, "1"): Verdict.CORRECT})
    assert (layer.hits[0], layer.recall[0]) == (1, 1)


def test_one_value_can_be_right_for_one_word_and_wrong_for_another():
    verdicts = {subject(0, "a", "1"): Verdict.CORRECT, subject(0, "b", "1"): Verdict.WRONG}
    (layer,) = scores_against(one_path(A="1", b="1"), verdicts)
    assert (layer.hits[0], layer.wrong[0]) == (1, 1)


def test_judging_an_imported_label_again_does_not_double_it():
    verdicts = {subject(0, word, "1"): Verdict.CORRECT for word in (None, "a")}
    assert scores_against(one_path(a="1"), verdicts)[0].recall[0] == 1
    assert scores_against(one_path(a="1", b="1"), verdicts)[0].correct == 2


def test_nothing_out_of_nothing_is_undefined():
    (layer,) = scores_against(one_path(a="1"), {subject(0, "a", "2"): Verdict.CORRECT})
    assert np.isnan(layer.precision[0]) and layer.recall[0] == layer.f1[0] == 0
    assert np.isnan(scores_against(one_path(a="1"), {})[0].of(0)).all()


RUN = toy_run("bass on the table, Bass and bat")
SUBJECTS = sorted(offered_subjects(RUN), key=str)


@given(
    st.dictionaries(
        st.sampled_from(SUBJECTS + [key._replace(word=None) for key in SUBJECTS]),
        st.sampled_from(Verdict),
    ),
    st.sampled_from([1, 7, 2**18]),
)
def test_the_columns_agree_with_a_walk_along_each_path(monkeypatch, verdicts, block):
    monkeypatch.setattr(grading, "_NODES_AT_ONCE", block)
    layers = scores_against(RUN, verdicts)
    for path in range(RUN.path_count):
        for depth, sets in enumerate(RUN.path(path).result_sets):
            taken = {subject(depth, s.word, h.value) for s in sets for h in s.hypotheses}
            classes = [verdicts.get(key) for key in {judged_subject(verdicts, t) for t in taken}]
            assert layers[depth].hits[path] == classes.count(Verdict.CORRECT)
            assert layers[depth].wrong[path] == classes.count(Verdict.WRONG)


def test_unjudged_is_what_no_verdict_covers():
    run = one_path(a="1", b="1", c="2")
    assert unjudged(run, {subject(0, None, "1"): Verdict.WRONG}) == {subject(0, "c", "2")}
