import csv
import json

import ir_measures
import jiwer
import pytest

from aaf_desktop import open_dataset, rated_paths
from aaf_desktop.files.places import SAMPLES

SPOKEN = SAMPLES / "spoken-commands"
WITH_GOLD = (SPOKEN / "lists.csv", "--references", SPOKEN / "references.csv")


@pytest.fixture
def nbest(reference):
    return reference / "nbest"


def test_espnets_lists_give_the_published_errors(aaf, nbest):
    given = nbest / "espnet/logdir", "--references", nbest / "espnet/references.txt"
    found = aaf("diagnose", *given, "--metric", "wer", "--json").json
    errors = [
        round(x * 52_343)
        for x in (
            found["greedy"],
            found["chosen"],
            found["best_at"]["2"],
            found["best_at"]["5"],
            found["best"],
        )
    ]
    assert errors == [8917, 8917, 8205, 7407, 6913]
    assert sum(found["lost"].values()) == 2939 - 545


def test_the_dialogues_give_the_counted_figures(aaf, nbest, tmp_path):
    given = nbest / "dialogue/turns.csv.gz", "--references", nbest / "dialogue/references.csv"
    assert aaf("import", *given, "-o", tmp_path / "d.aafset").code == 0
    found = aaf("diagnose", tmp_path / "d.aafset", "--json").json
    assert [round(found[name] * 1911) for name in ("greedy", "chosen", "best")] == [
        1310,
        1328,
        1617,
    ]
    assert (found["gain"]["better"], found["gain"]["worse"]) == (24, 6)
    assert found["lost"] == {"speech": 121, "meaning": 186, "never offered": 294}
    found = aaf(
        "diagnose", tmp_path / "d.aafset", "--layer", "speech", "--metric", "wer", "--json"
    ).json
    assert [round(found[name] * 7519) for name in ("greedy", "chosen", "best")] == [
        2506,
        2509,
        1709,
    ]


def test_the_search_trees_give_the_published_figures(aaf, nbest):
    found = aaf("diagnose", nbest / "search/game24.csv", "--json").json
    assert [found[name] for name in ("greedy", "chosen", "best")] == [0.4, 0.64, 0.69]
    assert list(found["lost"].values()) == [26, 3, 0, 0, 31]
    assert sum(open_dataset(nbest / "search/game24.csv").path_counts) == 6898


@pytest.mark.parametrize(
    ("run", "qrels", "expected"),
    [
        ("trec/results.test", "trec/qrels.test", [0.17855, 0.40643, 0.30158, 0.33333]),
        ("retrieval/bm25.run", "retrieval/qrels.txt", [0.85333, 0.85333, 0.87047, 0.8]),
        ("retrieval/rerank.run", "retrieval/qrels.txt", [0.86333, 0.86333, 0.87723, 0.84]),
    ],
)
def test_real_rankings_give_trec_evals_figures(aaf, nbest, run, qrels, expected):
    given = "diagnose", nbest / run, "--references", nbest / qrels, "--json", "--metric"
    figures = [aaf(*given, metric).json["greedy"] for metric in ("map", "mrr", "ndcg@10", "p@1")]
    assert figures == pytest.approx(expected, abs=1e-5)


def test_the_screen_opens_with_the_conclusion_and_the_json_has_its_figures(aaf):
    done, found = aaf("diagnose", *WITH_GOLD), aaf("diagnose", *WITH_GOLD, "--json").json
    assert done.out.startswith(
        f"Keeping alternatives raises accuracy in intent from {100 * found['greedy']:.1f} %"
    )
    assert done.out.count("\n") <= 42
    assert set(found["gain"]) == {"change", "low", "high", "p", "better", "worse"}
    assert (
        found["gain"]["low"]
        < found["gain"]["change"]
        == pytest.approx(found["chosen"] - found["greedy"])
    )


def test_the_rows_per_text_add_up_to_the_figure_and_replace_only_their_own_kind(aaf, tmp_path):
    target = tmp_path / "rows.csv"
    aaf("diagnose", *WITH_GOLD, "-o", target)
    found = aaf("diagnose", *WITH_GOLD, "-o", target, "--json").json
    rows = list(csv.DictReader(target.read_text("utf-8-sig").splitlines()))
    assert sum(float(row["chosen"]) for row in rows) / len(rows) == found["chosen"]
    target.write_text("my,own\n")
    assert (aaf("diagnose", *WITH_GOLD, "-o", target).code, target.read_text()) == (2, "my,own\n")


def test_exported_lines_give_jiwer_our_figure(aaf, tmp_path):
    assert (
        aaf("export", SPOKEN / "lists.csv", "--layer", "speech", "-o", tmp_path / "hyp.txt").code
        == 0
    )
    lines = dict(
        line.partition(" ")[::2] for line in (tmp_path / "hyp.txt").read_text().splitlines()
    )
    rows = csv.DictReader(
        x for x in (SPOKEN / "references.csv").read_text().splitlines() if x[0] != "#"
    )
    truth = {row["text_id"]: row["speech"] for row in rows}
    ours = aaf("diagnose", *WITH_GOLD, "--layer", "speech", "--metric", "wer", "--json").json
    assert jiwer.wer([truth[key] for key in lines], list(lines.values())) == pytest.approx(
        ours["chosen"]
    )
    assert aaf("export", SPOKEN / "lists.csv", "-o", tmp_path / "hyp.txt").code == 2


@pytest.mark.parametrize("rating", ["JOINT", "MUL-MIN", "LAST"])
def test_an_exported_trec_run_gives_ir_measures_our_figure(aaf, tmp_path, rating):
    aaf("export", SPOKEN / "lists.csv", "--rating", rating, "-o", tmp_path / "a.run")
    data = open_dataset(SPOKEN / "lists.csv", references=SPOKEN / "references.csv")
    qrels = {key: dict.fromkeys(own, 1) for key, own in data.references.layers["intent"].items()}
    theirs = ir_measures.calc_aggregate(
        [ir_measures.AP], qrels, ir_measures.read_trec_run(str(tmp_path / "a.run"))
    )
    ours = aaf("diagnose", *WITH_GOLD, "--metric", "map", "--rating", rating, "--json").json
    assert theirs[ir_measures.AP] == pytest.approx(ours["chosen"])


def test_an_exported_table_holds_what_rating_each_run_gives(aaf, tmp_path):
    table = (
        "text_id,id,parent,value,confidence\nq,1,,a,1\nq,2,,b,3\nq,3,2,c,1\nq,4,1,d,1\n"
        "q,,4,e,9\nr,,,f,1\nr,,,g,2"
    )
    (tmp_path / "a.csv").write_text(table)
    aaf("export", tmp_path / "a.csv", "--top", 2, "-o", tmp_path / "best.jsonl")
    rows = list(map(json.loads, (tmp_path / "best.jsonl").read_text().splitlines()))
    paths = [path for run in open_dataset(tmp_path / "a.csv") for path in rated_paths(run, top=2)]
    assert [(row["leaf"], row["rank"], row["rating"]) for row in rows] == [
        (p.leaf, p.rank, p.rating) for p in paths
    ]
    assert [list(filter(None, row["result"])) for row in rows] == [
        list(filter(None, p.result)) for p in paths
    ]


def test_two_systems_are_compared_on_the_texts_that_they_share(aaf, tmp_path):
    (tmp_path / "a.csv").write_text("text_id,value\n1,a b\n2,c x\n3,e\n4,x x\n5,only")
    (tmp_path / "b.csv").write_text("text_id,value\n4,g h\n3,x\n2,c d\n1,a b")
    (tmp_path / "r.txt").write_text("1 a b\n2 c d\n3 e\n4 g h\n5 only")
    given = (
        "compare",
        tmp_path / "a.csv",
        tmp_path / "b.csv",
        "--references",
        tmp_path / "r.txt",
        "--metric",
        "wer",
    )
    given += ("--shared-only",)
    found = aaf(*given, "--json").json
    assert (found["texts"], found["a"], found["b"], found["ties"]) == (4, 3 / 7, 1 / 7, 1)
    assert [found["gain"][name] for name in ("change", "better", "worse")] == [
        pytest.approx(-2 / 7),
        2,
        1,
    ]
    assert found["most_different"][0]["text_id"] == "4"
    done = aaf(*given)
    assert done.out.startswith(
        "Neither is clearly better: WER in result is 42.86 % for a.csv and 14.29 % for b.csv."
    )


def test_two_ratings_of_one_system_can_be_compared_against_its_own_gold(aaf, tmp_path):
    aaf("import", *WITH_GOLD, "-o", tmp_path / "a.aafset")
    found = aaf(
        "compare",
        tmp_path / "a.aafset",
        SPOKEN / "lists.csv",
        "--rating",
        "LAST",
        "--rating",
        "JOINT",
        "--json",
    ).json
    ratings = aaf("diagnose", tmp_path / "a.aafset", "--json").json["ratings"]
    assert (found["a"], found["b"]) == (ratings["LAST"], ratings["JOINT"])


def test_info_and_rate_take_a_data_set_or_one_of_its_texts(aaf, tmp_path):
    aaf("import", *WITH_GOLD, "-o", tmp_path / "a.aafset")
    facts = aaf("info", tmp_path / "a.aafset", "--json").json
    assert (facts["texts"], facts["references"]) == (200, {"speech": 200, "intent": 200})
    assert aaf("info", tmp_path / "a.aafset", "--text", "c011", "--json").json["text_id"] == "c011"
    assert len(aaf("rate", tmp_path / "a.aafset", "--top", 1, "--json").json) == 200
    assert 'no text with the id "x"' in aaf("rate", tmp_path / "a.aafset", "--text", "x").err
