"""What a file says about its ranks, its confidence and its gold counts before any guess."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aaf_desktop import AafError, diagnose, import_hypotheses, open_dataset
from tests.sources.samples import hypotheses, json_lines, read

AGAINST_THE_SCORES = {
    "table": "text_id,rank,value,confidence\nu,2,b,0.9\nu,1,a,0.1\nv,1,a,0.6\nv,2,b,0.4\n",
    "objects": json_lines(
        {
            "id": "u",
            "hyps": [{"text": "b", "rank": 1, "p": 0.9}, {"text": "a", "rank": 0, "p": 0.1}],
        },
        {
            "id": "v",
            "hyps": [{"text": "a", "rank": 0, "p": 0.6}, {"text": "b", "rank": 1, "p": 0.4}],
        },
    ),
    "parallel lists": json_lines(
        {"id": "u", "hyps": ["b", "a"], "scores": [0.9, 0.1], "ranks": [2, 1]},
        {"id": "v", "hyps": ["a", "b"], "scores": [0.6, 0.4], "ranks": [1, 2]},
    ),
}


def figures(data, **options):
    result = diagnose(data, **options).data()
    return result["greedy"], result["chosen"]


@pytest.mark.parametrize("store", ["set.aafset", "folder"])
@pytest.mark.parametrize("layout", AGAINST_THE_SCORES)
def test_greedy_is_rank_1_and_the_scores_are_kept_in_either_store(tmp_path, layout, store):
    (tmp_path / "lists").write_text(AGAINST_THE_SCORES[layout])
    imported = open_dataset(tmp_path / "lists", references={"u": "a", "v": "a"})
    imported.save(tmp_path / store)
    for dataset in (imported, open_dataset(tmp_path / store)):
        assert figures(dataset) == (1, 1)
        assert figures(dataset, rating="confidence") == (1, 0.5)
        kept = [score for block in dataset.blocks for score in block.trees.scores["confidence"]]
        assert kept == [0.1, 0.9, 0.6, 0.4]


@pytest.mark.parametrize(("scale", "kept"), [("cost", [-1, -2]), ("score", [])])
def test_confidences_stay_where_they_agree_with_the_ranks(scale, kept):
    rows = [{"text": "t", "value": v, "rank": n, "confidence": n} for v, n in (("b", 2), ("a", 1))]
    trees = import_hypotheses(rows, scales={"result": scale}).blocks[0].trees
    assert (trees.values, [x for x in trees.confidence if x == x]) == (["a", "b"], kept)


@settings(max_examples=40)
@given(
    order=st.permutations(range(6)),
    scores=st.lists(st.sampled_from([None, 0.2, 0.8]), min_size=6, max_size=6),
    has_parents=st.booleans(),
    preset=st.sampled_from([None, "none"]),
)
def test_greedy_takes_rank_1_in_each_layer_and_labels_follow(order, scores, has_parents, preset):
    nodes = [("a", 1, ""), ("b", 2, ""), ("c", 1, "a"), ("d", 2, "a"), ("e", 3, "b"), ("f", 4, "b")]
    rows = [
        {"text": "t", "layer": "second" if parent else "first", "id": value, "value": value}
        | {"rank": rank, "confidence": score, "parent": parent if has_parents else ""}
        | {"correct": value in "ac"}
        for (value, rank, parent), score in zip([nodes[n] for n in order], scores, strict=True)
    ]
    dataset = import_hypotheses(sorted(rows, key=lambda row: row["layer"]), preset=preset)
    trees = dataset.blocks[0].trees
    (leaf,) = trees.leaves[trees.greedy]
    assert (trees.values_above(leaf), trees.values[leaf]) == (("a",), "c")
    assert figures(dataset)[0] == 1


def test_a_trec_run_is_ordered_by_score_whatever_its_ranks_say(tmp_path):
    (tmp_path / "run").write_text("q Q0 a 1 0.5 s\nq Q0 b 2 2.5 s\n")
    assert figures(tmp_path / "run", references={"q": "b"}) == (1, 1)


@pytest.mark.parametrize("line", ["q Q0 my doc 2 1.5 s", "q Q0 b 2 1.5 sq Q0 c 3 1.0 s"])
def test_further_fields_that_shift_a_trec_line_are_refused(tmp_path, line):
    with pytest.raises(AafError, match=r"line 2: there are \d+ fields"):
        read(tmp_path / "run", f"q Q0 a 1 2.5 my run\n{line}\n")


@pytest.mark.parametrize("name", ["confidence", "score", "total"])
def test_a_key_named_as_the_confidence_comes_before_any_other(tmp_path, name):
    hyps = [{"text": "a", name: 1, "lm_score": 4}, {"text": "b", name: 2, "lm_score": 3}]
    assert read(tmp_path / "l", json_lines({"hyps": hyps})).confidence.tolist() == [1, 2]
    wide = f"id,hyp1,{name}1,lm_score1,hyp2,{name}2,lm_score2\nu,a,1,4,b,2,3\n"
    assert read(tmp_path / "w", wide).confidence.tolist() == [1, 2]


def test_the_confidence_is_the_score_that_the_lists_are_sorted_by(tmp_path):
    hyps = [{"text": "a", "bm25": 9, "lm": 1}, {"text": "b", "bm25": 8, "lm": 2}]
    assert read(tmp_path / "l", json_lines({"hyps": hyps})).confidence.tolist() == [9, 8]


def test_keys_that_first_appear_late_are_read(tmp_path):
    early = {"reference": None, "hyps": [{"text": "a", "scores": {"am": -1}, "intents": []}]}
    late = {"text": "b", "scores": {"am": -2, "lm": -3}, "intents": []}
    records = [*[early] * 3500, {"reference": "b", "truly": "c", "hyps": [late]}, early]
    rows = read(tmp_path / "l", json_lines(*records))
    assert rows.references.layers == {"hyp": {"3501": {"b": 1}}}
    assert (len(rows.ids), rows.scores["lm"][3500]) == (3502, -3)
    named = read(tmp_path / "l", columns={"reference": "truly"})
    assert named.references.layers == {"hyp": {"3501": {"c": 1}}}


@pytest.mark.parametrize(
    ("text", "setting"),
    [
        (json_lines({"hyps": ["a", "b"], "outputs": ["b", "c"]}), {"reference": "outputs"}),
        (json_lines({"gens": ["a", "b"], "output": "b"}), {"reference": "output"}),
        (json_lines({"hyps": ["a", "b"], "answers": [{"text": "b"}]}), {"reference": "answers"}),
        (json_lines({"hyps": ["a", "b"], "passed": [False, True]}), {"correct": "passed"}),
        (json_lines({"hyps": ["a", "b"], "results": ["no", "yes"]}), {"correct": "results"}),
        (json_lines({"hyps": [{"text": "a", "ok": 0}, {"text": "b", "ok": 1}]}), {"correct": "ok"}),
        (
            json_lines({"choices": [{"text": v, "logprobs": None} for v in "ab"], "y": "b"}),
            {"reference": "y"},
        ),
        ("text_id,value,solution\nu,a,b\nu,b,\n", {"reference": "solution"}),
        ("text_id,value,reference\nu,a,b\nu,b,b\n", {}),
        ("id,hyp1,hyp2,solution\nu,a,b,b\n", {"reference": "solution"}),
        ("id,hyp1,ok1,hyp2,ok2\nu,a,0,b,1\n", {"correct": "ok"}),
        ("id,hyp1,correct1,hyp2,correct2\nu,a,0,b,1\n", {}),
    ],
)
def test_a_records_own_gold_is_gold_and_never_a_score(tmp_path, text, setting):
    (tmp_path / "lists").write_text(text)
    dataset = open_dataset(tmp_path / "lists", columns=setting)
    result = diagnose(dataset).data()
    assert (result["greedy"], result["chosen"], result["best"]) == (0, 0, 1)
    assert not dataset.blocks[0].trees.scores


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (json_lines({"hyps": ["a", "b"]}), "hyps"),
        ("text_id,value\nu,a\n", "value"),
        ("id,hyp1,hyp2\nu,a,b\n", "hyp1"),
    ],
)
def test_hypotheses_cannot_be_named_as_their_own_references(tmp_path, text, column):
    with pytest.raises(AafError, match="cannot be their own references"):
        read(tmp_path / "lists", text, columns={"reference": column})


def test_a_source_given_as_its_references_yields_only_the_column_so_named(tmp_path):
    (tmp_path / "w.csv").write_text("id,hyp1,hyp2,gold\nu,a,b,b\n")
    assert figures(tmp_path / "w.csv", references=tmp_path / "w.csv") == (0, 0)


def test_numbers_under_one_key_are_references_and_not_grades(tmp_path):
    (tmp_path / "lists").write_text("text_id,value\nu,42\nu,7\nv,1\n")
    (tmp_path / "r.json").write_text('{"u": {"solution": 42}, "v": {"solution": 1}}')
    assert figures(tmp_path / "lists", references=tmp_path / "r.json") == (1, 1)


def test_a_blank_line_is_an_empty_hypothesis_unless_it_follows_the_last_text(tmp_path):
    rows = read(tmp_path / "out", "\na\nb\n\n\n", lines_per_text=2)
    assert [row[::2] for row in hypotheses(rows)] == [("1", ""), ("1", "a"), ("2", "b"), ("2", "")]
    with pytest.raises(AafError, match="3 lines cannot be shared out with 2 to each text"):
        read(tmp_path / "out", "a\nb\nc\n", lines_per_text=2)
