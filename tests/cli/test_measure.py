import json
import shutil

import pytest

from aaf_desktop.stores.gold.judgment_forms import save_eagle_judgments
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.stores.runs.run_files import run_file_name, save_run
from tests.judged import forked, judged, saved, spoken_lists, toy_runs

BRANCHES = [("wrong", 0.9, 0.1), ("right", 0.5, 0.2), ("other", 0.1, 0.15)]


@pytest.fixture
def folder(tmp_path):
    runs = toy_runs("none", "top-x", "full")
    return saved(tmp_path / "runs", runs, judged(runs))


@pytest.mark.parametrize("name", ["test-explore", "test-explore-no-hyp", "edge"])
def test_score_gives_eagles_counts(aaf, reference, name):
    eagle = reference / "eagle"
    expected = json.loads((eagle / f"{name}.expected.json").read_text())
    paths = aaf(
        "score", eagle / f"{name}.json", "--gold", eagle / expected["labels"], "--json"
    ).json
    assert {path["leaf"]: [layer["hits"] for layer in path["layers"]] for path in paths} == {
        leaf: [*counts["hits"], 0, 0][:3] for leaf, counts in expected["counts"].items()
    }


def test_ranks_follow_from_eagles_ratings_and_counts(aaf, reference):
    eagle = reference / "eagle"
    expected = json.loads((eagle / "test-explore.expected.json").read_text())
    rows = aaf(
        "ranks", eagle / "test-explore.json", eagle / "test-explore-no-hyp.json", "--json"
    ).json
    assert len(rows) == 30 and {row["strategy"] for row in rows} == {None}
    for row in rows:
        depth = row["layer"]
        rated = expected["ratings"][f"USE_SELECTION_FROM_BEFORE/{row['function']}"]
        values = [float(f"{value:.10g}") for value in rated.values()]
        counts = [
            [c[key][depth] for key in ("hits", "bad")] for c in map(expected["counts"].get, rated)
        ]
        f1 = [2 * hits / (hits + bad + expected["good_total"][depth]) for hits, bad in counts]
        best = max(value for value, own in zip(values, f1, strict=True) if own == max(f1))
        rank = sum(value > best for value in values) + (values.count(best) - 1) / 2
        assert row["mean_normalized_rank"] == pytest.approx(rank / len(values)), row


def test_score_prints_every_path_for_programs(aaf, tmp_path):
    run = forked("a", BRANCHES)
    saved(tmp_path, [run], judged([run], {"a": {"right"}}))
    file = tmp_path / run_file_name(run)
    first, second, _ = aaf("score", file, "--json").json
    assert second["leaf"] == "Second-1"
    assert second["layers"] == [
        {"hits": 1, "wrong": 0, "precision": 1, "recall": 1, "f1": 1},
        {"hits": 0, "wrong": 1, "precision": 0, "recall": None, "f1": 0},
    ]
    assert first["layers"][0]["f1"] == 0
    assert aaf("score", file, "--json", "--undefined", "SKIP").json[0]["layers"][0]["f1"] is None
    assert "The first 2 of 3 paths" in aaf("score", file, "--top", 2).out


def test_score_averages_a_folder(aaf, folder):
    tables = {table["name"]: table for table in aaf("score", folder, "--json").json}
    assert tables["greedy"]["rows"][2][:4] == ["Senses", "F1", 4, 0.375]
    assert "p (Holm)" in aaf("score", folder).out


def test_ranks_are_per_strategy_and_leave_out_one_path_runs(aaf, folder):
    outcome = aaf("ranks", folder, "--rating", "ADD-MIN", "--json")
    assert [(row["strategy"], row["layer"], row["texts"]) for row in outcome.json] == [
        (strategy, layer, 4) for strategy in ("full", "top-x") for layer in range(3)
    ]
    assert "4 texts with one path" in outcome.err
    shown = aaf("ranks", folder, "--strategy", "top-x", "--details").out
    assert "three best paths: top-x" in shown and "random order" in shown and "full" not in shown


@pytest.mark.parametrize("labels", ["one.json.eval.json", "kitchen.eval.json"])
def test_ranks_find_eagles_labels_beside_the_runs(aaf, tmp_path, labels):
    run = forked("a", BRANCHES)
    save_run(run, tmp_path / "kitchen" / "one.json")
    save_eagle_judgments(judged([run], {"a": {"right"}}).of("a"), tmp_path / "kitchen" / labels)
    means = {
        r["function"]: r["mean_normalized_rank"]
        for r in aaf("ranks", tmp_path, "--json").json
        if not r["layer"]
    }
    assert (means["ADD-MAX"], means["ADD-SIGMA"]) == (0, pytest.approx(1 / 3))


def test_a_fitted_rating_is_used_by_its_name_or_its_file(aaf, folder, tmp_path):
    found = aaf(
        "fit", folder, "--layer", "senses", "--save", "mine", "-o", tmp_path / "r.json", "--json"
    ).json
    assert (found["strategy"], found["goal"]) == ("full", ["Senses"])
    assert found["held_out"]["greedy"]["before"] == 0.375
    by_name = aaf("ranks", folder, "--rating", "mine", "--json").json
    assert {row["function"] for row in by_name} == {"mine"}
    assert aaf("ranks", folder, "--rating", tmp_path / "r.json", "--json").json == by_name


def test_report_writes_a_page_even_for_the_baseline_alone(aaf, tmp_path):
    runs = toy_runs("none")
    folder = saved(tmp_path / "runs", runs, judged(runs))
    assert aaf("report", folder, "-o", tmp_path / "out", "--undefined", "skip").code == 0
    assert "values are skipped" in (tmp_path / "out" / "report.html").read_text("utf-8")


@pytest.mark.parametrize("command", ["score", "ranks", "fit"])
def test_missing_gold_and_gold_for_another_text_say_what_to_do(aaf, tmp_path, command):
    save_run(forked("a", BRANCHES), tmp_path / "a.json")
    outcome = aaf(command, tmp_path / "a.json")
    assert outcome.code == 2 and "--gold" in outcome.err
    save_judgments(judged(toy_runs("none")), tmp_path / "gold.json")
    outcome = aaf(command, tmp_path / "a.json", "--gold", tmp_path / "gold.json")
    assert outcome.code == 2 and "other texts" in outcome.err and "classify" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ranks", "--strategy", "ful"], 'Did you mean "full"'),
        (["ranks", "--rating", "JOINT"], "fits none of the runs"),
        (["fit", "--layer", "sense"], 'Did you mean "Senses"'),
    ],
)
def test_a_choice_that_applies_to_no_run_is_refused(aaf, folder, arguments, message):
    outcome = aaf(*arguments, folder)
    assert outcome.code == 2 and message in outcome.err


def test_other_files_in_a_folder_are_not_taken_for_runs(aaf, folder):
    before = aaf("ranks", folder, "--json").json
    shutil.copy(folder / "judgments.json", folder / "gold copy.json")
    assert aaf("ranks", folder, "--json").json == before


def test_ranks_take_a_source_file_a_layer_and_a_metric(aaf, tmp_path):
    lists, references = spoken_lists(tmp_path)
    command = ("ranks", lists, "--references", references, "--layer", "speech", "--metric", "wer")
    records = {record["function"]: record for record in aaf(*command, "--json").json}
    assert {(own["layer_name"], own["metric"]) for own in records.values()} == {("speech", "wer")}
    assert (records["JOINT"]["texts"], records["JOINT"]["mean_rank"]) == (3, pytest.approx(1 / 3))
    assert "score_lm puts the path with the lowest WER highest" in aaf(*command).out


def test_a_data_set_file_is_scored_against_its_own_greedy_paths(aaf, tmp_path):
    lists, references = spoken_lists(tmp_path)
    aaf("import", lists, "--references", references, "-o", tmp_path / "spoken.aafset")
    tables = {
        table["name"]: table for table in aaf("score", tmp_path / "spoken.aafset", "--json").json
    }
    _, _, layer, texts, baseline, chosen, *_ = tables["comparison"]["rows"][-1]
    assert (layer, texts, baseline, chosen) == ("intent", 3, 1 / 3, 2 / 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--metric", "ndcg@10"], "--metric grade"),
        (["--metric", "were"], 'Did you mean "wer"'),
        (["--layer", "speach"], 'Did you mean "speech"'),
    ],
)
def test_ranks_refuse_what_they_cannot_rank_by(aaf, tmp_path, arguments, message):
    lists, references = spoken_lists(tmp_path)
    outcome = aaf("ranks", lists, "--references", references, *arguments)
    assert outcome.code == 2 and message in outcome.err
