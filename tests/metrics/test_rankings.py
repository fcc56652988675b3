import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import AafError, diagnose, open_dataset
from tests.given import imported
from tests.mutations import damaged

MEASURES = {
    "map": "AP",
    "mrr": "RR",
    "ndcg@3": "nDCG@3",
    "ndcg": "nDCG",
    "p@2": "P@2",
    "recall@2": "R@2",
}
documents = st.sampled_from(["d1", "d2", "d10", "D3", "e", "f", "g"])
scores = st.sampled_from([-1.5, 0.0, 0.25, 0.25 + 1e-6, 3.0, 7.0])
runs = st.lists(st.dictionaries(documents, scores, min_size=1), min_size=2, max_size=2)
qrels = st.lists(st.dictionaries(documents, st.integers(0, 3), min_size=1), min_size=2, max_size=2)
RUN = "q1 Q0 d1 1 2.0 x\nq1 Q0 d2 2 1.0 x\nq2 Q0 d1 1 0.5 x\n"


def write_run(path, run):
    path.write_text(
        "".join(f"q{q} Q0 {d} 0 {s!r} x\n" for q, own in enumerate(run) for d, s in own.items())
    )
    return path


def write_qrels(path, judged):
    path.write_text(
        "".join(f"q{q} 0 {d} {g}\n" for q, own in enumerate(judged) for d, g in own.items())
    )
    return path


def trec_eval(metric, judged, run):
    measure = ir_measures.parse_measure(MEASURES[metric])
    given = ir_measures.read_trec_qrels(str(judged)), ir_measures.read_trec_run(str(run))
    return ir_measures.pytrec_eval.calc_aggregate([measure], *given)[measure]


@given(first=runs, second=runs, judged=qrels, metric=st.sampled_from(list(MEASURES)))
def test_each_of_several_runs_gets_the_figure_of_trec_eval(tmp_path, first, second, judged, metric):
    files = [write_run(tmp_path / "first.run", first), write_run(tmp_path / "second.run", second)]
    gold = write_qrels(tmp_path / "qrels", judged)
    found = diagnose(files, gold, metric=metric)
    pooled = [
        {d: own.get(d, 0) for d in {*a, *b}}
        for a, b, own in zip(first, second, judged, strict=True)
    ]
    files.append(write_run(tmp_path / "ideal.run", pooled))
    expected = [trec_eval(metric, gold, file) for file in files]
    assert [found.greedy, found.chosen, found.best] == pytest.approx(expected)
    assert found.best_at[1] == pytest.approx(found.chosen)
    assert found.ratings["first"] == found.ratings["JOINT"] == found.greedy


def test_the_best_order_of_the_first_k_leaves_the_rest_in_place(tmp_path):
    run = write_run(tmp_path / "a.run", [{"a": 4, "b": 3, "c": 2, "d": 1}])
    found = diagnose(run, write_qrels(tmp_path / "qrels", [{"b": 1, "d": 1}]), metric="map")
    assert found.best_at == {1: (1 / 2 + 2 / 4) / 2, 2: (1 + 2 / 4) / 2, 3: (1 + 2 / 4) / 2, 4: 1}


def test_grades_in_a_table_are_kept_for_ndcg_and_as_rewards():
    data = imported("text_id,value,confidence,correct\nq,a,0.2,3\nq,b,0.5,1\nq,c,0.3,0")
    assert diagnose(data, metric="ndcg@3").greedy == pytest.approx(
        (1 + 3 / 2) / (3 + 1 / 1.5849625)
    )
    found = diagnose(data, metric="grade")
    assert (found.greedy, found.best) == (1, 3)


def test_a_document_under_two_parents_is_ranked_once():
    table = (
        "text_id,id,parent,value,confidence\nq,1,,x,0.6\nq,2,,y,0.4\nq,,1,d,0.9\n"
        "q,,2,d,0.9\nq,,2,e,0.1"
    )
    assert diagnose(imported(table), {"q": "e"}, metric="mrr").chosen == 1 / 2


def test_topics_and_a_collection_give_the_words(tmp_path):
    (tmp_path / "a.run").write_text(RUN)
    (tmp_path / "topics.tsv").write_text("q1\twhy\nq2\thow\n")
    (tmp_path / "docs.jsonl").write_text(
        '{"_id": "d1", "text": "one"}\n{"_id": "d9", "text": "nine"}'
    )
    run = open_dataset(
        tmp_path / "a.run", texts=tmp_path / "topics.tsv", collection=tmp_path / "docs.jsonl"
    )["q1"]
    assert (run.text, [h.description for h in run.root.sets[0].hypotheses]) == ("why", ["one", ""])


def test_qrels_may_be_a_table(tmp_path):
    (tmp_path / "a.run").write_text(RUN)
    (tmp_path / "test.tsv").write_text("query-id\tcorpus-id\tscore\nq1\td1\t0\nq1\td2\t2\n")
    assert diagnose(tmp_path / "a.run", tmp_path / "test.tsv", metric="mrr").greedy == 1 / 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("d2 2", "d1 2", 'line 2: "d1" is ranked twice for "q1"'),
        ("0.5 x", "0.5", "line 3: there are 5 fields, not 6"),
        ("1.0 x\nq2 Q0", "1.0\nq2 x Q0", "line 2: there are 5 fields, not 6"),
        ("0.5", "high", 'line 3: "high" is not a number'),
    ],
)
def test_a_mistake_in_a_run_is_reported_with_its_line(tmp_path, old, new, message):
    (tmp_path / "a.run").write_text(RUN.replace(old, new))
    with pytest.raises(AafError, match=rf"a\.run, {message}"):
        open_dataset(tmp_path / "a.run")


@given(run=damaged(RUN.encode()), judged=damaged(b"q1 0 d1 1\nq1 0 d2 0\nq2 0 d1 2\n"))
def test_damaged_files_give_a_figure_or_our_error(tmp_path, run, judged):
    (tmp_path / "a.run").write_bytes(run)
    (tmp_path / "qrels").write_bytes(judged)
    try:
        assert 0 <= diagnose(tmp_path / "a.run", tmp_path / "qrels", metric="ndcg@10").greedy <= 1
    except AafError as error:
        assert error.cause
