from pathlib import Path

import pytest

from aaf_desktop.agents.language.assembly import LanguageAgents
from aaf_desktop.agents.language.senses import WEIGHTS, SenseWeights
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.lab.senses import evaluation
from aaf_desktop.lab.senses.corpus import read_corpus
from aaf_desktop.lab.senses.decisions import decisions_of, nouns_of
from aaf_desktop.lab.senses.held_out import digest_of, held_out_weights
from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.stores.runs.run_files import load_run
from aaf_desktop.trees.gold.judgments import Verdict, subject
from benchmarks.language_tuning import fit_without_each, read_documents


@pytest.fixture
def evaluate(aaf):
    return lambda *arguments: aaf("evaluate", "senses", *arguments, "--model", "none")


def lines(path):
    return dict(line.split() for line in path.read_text().splitlines())


def test_the_figures_are_those_of_the_written_predictions(evaluate, corpus, key, tmp_path):
    found = evaluate(corpus, key, "--predictions", tmp_path / "out", "--budget", 20, "--json").json
    assert (found["nouns"], found["answered"], found["budget"]) == (6, 5, 20)
    assert found["right"]["first_sense"] == 4
    right = {name: senses for name, *senses in map(str.split, key.read_text().splitlines())}
    for method in ("greedy", "explored"):
        predicted = lines(tmp_path / "out" / f"{method}.key")
        assert list(predicted) == ["d0.s0.t0", "d0.s0.t2", "d0.s0.t3", "d0.s0.t4", "d0.s2.t0"]
        hits = sum(sense in right[name] for name, sense in predicted.items())
        assert found["f1"][method] == pytest.approx(200 * hits / 11)


def test_the_key_beside_the_corpus_is_found_and_the_budget_is_stated(evaluate, corpus, key):
    printed = evaluate(corpus).out
    for words in ("First sense", "Greedy", "Best reachable", "Repaired", "budget of 100"):
        assert words in printed


def test_predictions_do_not_depend_on_the_key(evaluate, corpus, key, tmp_path):
    evaluate(corpus, "--predictions", tmp_path / "with")
    key.unlink()
    assert "f1" not in evaluate(corpus, "--predictions", tmp_path / "without", "--json").json
    assert lines(tmp_path / "with/explored.key") == lines(tmp_path / "without/explored.key")


def test_a_corpus_without_key_or_output_is_refused(evaluate, corpus):
    outcome = evaluate(corpus)
    assert (outcome.code, "no key lies beside" in outcome.err) == (2, True)


def test_saved_runs_come_with_gold_that_ranks_can_use(evaluate, aaf, corpus, key, tmp_path):
    folder = tmp_path / "runs"
    evaluate(corpus, "--runs", folder)
    run = load_run(folder / "tiny.d0.s0.beam.json")
    gold = load_judgments(folder / "judgments.json")
    verdicts = gold.of(run.text)
    assert not gold.model_labelled
    assert verdicts[subject(0, "money", "money (medium of exchange)")] is Verdict.CORRECT
    assert verdicts[subject(0, "money", "money (wealth)")] is Verdict.WRONG
    assert verdicts[subject(0, "bank", "bank (slope)")] is Verdict.RATHER_CORRECT
    assert "COHERENCE" in aaf("ranks", folder).out


def test_greedy_is_what_the_preset_none_decides(corpus):
    sentence = read_corpus(corpus)[0]
    pipeline = LanguageAgents(model=Path("none")).pipeline(nouns_of(sentence))
    beam, none = (explore(sentence.text, pipeline, Plan(name)) for name in ("beam", "none"))
    greedy = [decision.greedy for decision in decisions_of(sentence, beam, pipeline.rating)]
    assert greedy == [s.hypotheses[0].ref for s in none.path(0).result_sets[0]]


@pytest.fixture
def semeval(reference):
    return [reference / f"language/senses/semeval{year}.data.xml" for year in (2007, 2015)]


@pytest.mark.parametrize(("reader", "least"), [(["--reader", "none"], 71), ([], 76)])
def test_greedy_is_far_above_the_first_sense_on_public_labels(aaf, semeval, reader, least):
    found = aaf("evaluate", "senses", semeval[0], *reader, "--json").json
    if not found["model" if reader else "reader"]:
        pytest.skip("the model cannot be had")
    f1 = found["f1"]
    assert f1["first_sense"] == pytest.approx(65.4, abs=0.05)
    assert min(f1["greedy"], f1["explored"]) > least
    assert f1["best_reachable"] > 97


def test_the_training_data_gets_the_manuals_held_out_figure(evaluate, semeval):
    found = [evaluate(corpus, "--json").json for corpus in semeval]
    assert all(x["held_out"] == x["sentences"] for x in found)
    right = {method: sum(x["right"][method] for x in found) for method in ("greedy", "explored")}
    assert right == {"greedy": 484, "explored": 483}  # 70.1 and 70.0 % of 690


def test_the_stored_weights_are_those_fitted_without_each_document(semeval):
    documents, key = read_documents(semeval)
    fitted = fit_without_each(documents, key, LanguageAgents(model=Path("none")))
    stored = held_out_weights("wordnet")
    for name, sentences in documents.items():
        for sentence in sentences:
            assert stored[digest_of(sentence.text)] == pytest.approx(fitted[name], abs=0.002)
    assert WEIGHTS["wordnet"] == pytest.approx(fitted[""], abs=0.006)


def test_a_known_sentence_is_decided_by_its_held_out_weights(evaluate, corpus, key, monkeypatch):
    usual = evaluate(corpus, "--json").json
    assert usual["held_out"] == 0
    rarest = {digest_of(read_corpus(corpus)[0].text.upper() + " !"): SenseWeights(-9, 0, 0)}
    monkeypatch.setattr(evaluation, "held_out_weights", lambda evidence: rarest)
    assert evaluate(corpus, "--json").json["right"]["greedy"] < usual["right"]["greedy"]
    assert "learned from 1 sentence" in " ".join(evaluate(corpus).out.split())
