"""Frames, rows and Parquet give what the clean CSV gives."""

import datetime
import decimal
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import aaf_desktop as aaf_api
from aaf_desktop import AafError, compare, diagnose, import_hypotheses, open_dataset
from aaf_desktop.files import parquet
from aaf_desktop.files.tables.table_files import read_table, write_table
from aaf_desktop.lab.game.word_list import read_word_list
from aaf_desktop.sources.path_kinds import path_kind
from aaf_desktop.sources.texts_to_explore import read_texts

SAMPLES = Path(__file__).parents[2] / "sample_runs"
LISTS, REFERENCES = (SAMPLES / "spoken-commands" / x for x in ("lists.csv", "references.csv"))


@pytest.fixture(params=["frame", "parquet"])
def held(request, tmp_path):
    """A pandas frame as it is, or as the Parquet file that pandas makes of it."""

    def hold(frame):
        if request.param == "frame":
            return frame
        frame.to_parquet(path := tmp_path / f"{len(list(tmp_path.iterdir()))}.parquet")
        return path

    return hold


@pytest.fixture(scope="module")
def clean():
    return diagnose(LISTS, REFERENCES)


def same(diagnosis, other):
    return str(diagnosis) == str(other) and diagnosis.rows == other.rows


def lists():
    return pd.read_csv(LISTS)


def references():
    return pd.read_csv(REFERENCES, comment="#")


FORMS = {
    "plain": lambda frame: frame,
    "categories": lambda frame: frame.astype(dict.fromkeys(frame.columns[:2], "category")),
    "objects": lambda frame: frame.astype(object),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "single precision": lambda x: x.astype(dict.fromkeys(x.select_dtypes("float"), "float32")),
    "named index": lambda frame: frame.set_index("text_id"),
    "index and column": lambda frame: frame.set_index("text_id", drop=False),
    "two levels": lambda frame: frame.set_index(list(frame.columns[:2])),
    "unnamed index": lambda frame: frame.set_index("text_id").rename_axis(None),
    "filtered": lambda frame: frame.set_axis(np.arange(len(frame)) ** 2),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_pandas_frame_gives_the_figures_of_the_csv(form, held, clean):
    assert same(diagnose(held(form(lists())), held(form(references()))), clean)
    confidences = [
        open_dataset(data).blocks[0].trees.confidence for data in (held(form(lists())), LISTS)
    ]
    assert confidences[0].tolist() == confidences[1].tolist()


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame,
        pl.DataFrame.lazy,
        pl.DataFrame.to_arrow,
        pl.DataFrame.to_dicts,
        lambda frame: frame.iter_rows(named=True),
        lambda frame: frame.cast({"text_id": pl.Categorical}),
        lambda frame: frame.cast({"text_id": pl.Enum(frame["text_id"].unique())}),
        lambda frame: frame.to_pandas().convert_dtypes().to_dict("records"),
    ],
)
def test_polars_and_rows_give_the_figures_of_the_csv(form, clean):
    data, right = pl.read_csv(LISTS), pl.read_csv(REFERENCES, comment_prefix="#")
    assert same(diagnose(form(data), form(right)), clean)
    assert compare(form(data), LISTS, form(right)).b == clean.chosen


def test_every_verb_takes_frames(tmp_path, clean):
    assert import_hypotheses(lists()).ids == clean.dataset.ids
    assert same(diagnose(open_dataset(lists(), references=references())), clean)
    learnt = [aaf_api.learn(*given) for given in [(lists(), references()), (LISTS, REFERENCES)]]
    assert str(learnt[0]) == str(learnt[1])
    halves = [lists().query("text_id < 'c100'"), lists().query("text_id >= 'c100'")]
    assert same(diagnose(halves, references()), clean)


ROWS = [
    {"qid": 1, "guess": "a", "points": 0.2},
    {"qid": 1, "guess": "b", "points": 0.7},
    {"qid": 2, "guess": "c", "points": 0.9},
]
NAMES = {"value": "guess", "confidence": "points"}


@pytest.mark.parametrize("form", [list, pd.DataFrame])
def test_the_options_for_reading_hold_for_rows(form):
    words = form([{"id": 2, "text": "two"}, {"id": 1, "text": "one"}])
    data = open_dataset(form(ROWS), columns=NAMES, scales={"result": "cost"}, texts=words)
    assert data.words == ["one", "two"]
    assert [row["greedy_value"] for row in diagnose(data, {1: "a", 2: "c"}).rows] == ["a", "c"]


def test_whole_numbers_stored_as_floats_are_ids(held):
    tree = pd.DataFrame(
        {
            "text_id": [7.0, 7.0, 7.0],
            "id": [1, 2, 3],
            "parent": [None, 1, 1],
            "layer": ["a", "b", "b"],
            "value": [10, 16, 17],
            "confidence": [1, 0.4, 0.6],
        }
    )
    right = pd.DataFrame({"b": [[16.0]]}, index=pd.Index([7.0], name="text_id"))
    diagnosis = diagnose(held(tree), held(right))
    assert (diagnosis.dataset.ids, diagnosis.greedy, diagnosis.best) == (["7"], 0, 1)
    assert diagnose(held(tree), {7.0: np.float32(16), 8: float("nan")}).best == 1


@pytest.mark.parametrize(("kind", "first"), [("float32", 2**24), ("float64", 2**53)])
def test_ids_that_floats_have_rounded_are_refused(held, kind, first):
    frame = pd.DataFrame({"text_id": [first, first + 1], "value": ["a", "b"]})
    with pytest.raises(AafError, match="too long to have stayed exact"):
        open_dataset(held(frame.astype({"text_id": kind})))


def test_a_named_range_holds_ids_and_an_unnamed_one_does_not(held):
    data = open_dataset(ROWS, columns=NAMES)
    right = pd.DataFrame({"reference": ["b", "c"]}, index=pd.RangeIndex(1, 3, name="qid"))
    assert diagnose(data, held(right)).greedy == 1
    for index in (pd.RangeIndex(2), pd.Index([2, 1])):
        with pytest.raises(AafError, match=r"no column holds the texts' ids.*index"):
            diagnose(data, held(right.set_axis(index)))


def test_the_ids_of_a_named_range_count_on_through_a_long_file(tmp_path):
    ids = pd.RangeIndex(5, 7505, 3, name="qid")
    pd.DataFrame({"reference": list(ids)}, index=ids).to_parquet(tmp_path / "long.parquet")
    rows = parquet.parquet_rows(tmp_path / "long.parquet")
    assert list(rows) == [{"qid": n, "reference": n} for n in ids]


def test_row_numbers_that_pandas_left_in_a_file_are_no_score(clean):
    frame = pl.read_csv(LISTS).with_row_index("__index_level_0__")
    assert diagnose(frame, REFERENCES).ratings == clean.ratings


def test_a_series_holds_references_or_texts(clean):
    intents = references().set_index("text_id")["intent"]
    assert diagnose(LISTS, intents, layer="intent").chosen == clean.chosen
    assert read_texts(pd.Series({"a": "one", "b": "two"})) == [("a", "one"), ("b", "two")]
    assert [text.text for text in read_texts(pl.Series(["one", "two"]))] == ["one", "two"]


def test_texts_come_from_a_frame(held):
    frame = pd.DataFrame({"question": ["Why?", "How?"], "idx": 0}, index=["q1", "q2"])
    assert read_texts(held(frame)) == [("q1", "Why?"), ("q2", "How?")]


def test_many_texts_are_explored_from_a_frame():
    echo = aaf_api.agent(lambda text: {text: 1}, name="echo", provides="echo")
    frame = pd.DataFrame({"id": [7.0, 8.0, 9.0], "text": ["one", "two", "one"]})
    tables = frame, frame.to_dict("records"), frame.set_index("id").text, pl.from_pandas(frame)
    for given in tables:
        explored = aaf_api.explore_many(given, echo)
        assert (explored.ids, explored.words) == (["7", "8", "9"], ["one", "two", "one"])
    assert aaf_api.explore_many(frame.text, echo).words == ["one", "two", "one"]


def test_judgments_come_from_a_frame(held):
    data = open_dataset(ROWS, columns=NAMES)
    classes = pd.DataFrame(
        {"text_id": [1, 1, 2], "layer": 0, "value": ["a", "b", "c"], "correct": [True, False, True]}
    )
    for gold in (held(classes), aaf_api.load_judgments(held(classes), data)):
        diagnosis = diagnose(data, gold=gold)
        assert (diagnosis.greedy, diagnosis.best) == (0.5, 1)


CANDIDATES = [[("a", 0.7), ("b", 0.3)], [("c", 0.6), ("d", 0.1), ("e", 0.3)], []]
RIGHT = [["b"], ["c", "x"], ["y"]]
NESTED = {
    "lists of objects": {
        "nbest": [[{"text": v, "score": s} for v, s in own] for own in CANDIDATES],
        "references": RIGHT,
    },
    "parallel lists": {
        "hypotheses": [[v for v, _ in own] or None for own in CANDIDATES],
        "scores": [np.float32([s for _, s in own]) for own in CANDIDATES],
        "references": list(map(np.array, RIGHT)),
    },
    "an object of lists": {
        "nbest": [{"text": [v for v, _ in x], "score": [s for _, s in x]} for x in CANDIDATES],
        "references": [{"text": own, "answer_start": [0] * len(own)} for own in RIGHT],
    },
}


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
@pytest.mark.parametrize("columns", NESTED.values(), ids=NESTED)
def test_nested_columns_hold_hypotheses(columns, order, held):
    frame = pd.DataFrame({"id": ["t1", "t2", "t3"], **columns}).iloc[order]
    diagnosis = diagnose(held(frame))
    assert (diagnosis.greedy, diagnosis.best) == (1 / 3, 2 / 3)
    assert diagnosis.dataset["t2"].tree.confidence.tolist() == [0.6, 0.1, 0.3]
    assert diagnose(diagnosis.dataset, held(frame[["id", "references"]])).best == 2 / 3


@pytest.mark.parametrize("right", [["b", "c"], {"text": ["b", "c"]}])
def test_a_list_beside_the_hypotheses_holds_several_references(right, held):
    long = {"text_id": "t", "value": ["a", "b"], "score": [2, 1], "reference": [right] * 2}
    wide = {"id": "t", "hyp1": "a", "hyp2": "b", "references": [right]}
    for columns in (long, wide):
        (references,) = open_dataset(held(pd.DataFrame(columns))).references.layers.values()
        assert references == {"t": {"b": 1, "c": 1}}


def test_a_map_keeps_its_own_keys(tmp_path):
    scores = list(map(dict, CANDIDATES[:2]))
    column = pa.array(scores, pa.map_(pa.string(), pa.float32()))
    pq.write_table(pa.table({"id": ["t1", "t2"], "hypotheses": column}), tmp_path / "m.parquet")
    for given in (tmp_path / "m.parquet", pd.DataFrame({"id": ["t1", "t2"], "hypotheses": scores})):
        trees = open_dataset(given).blocks[0].trees
        assert (
            list(zip(trees.values, trees.confidence, strict=True)) == CANDIDATES[0] + CANDIDATES[1]
        )


def test_a_wide_frame_is_read(held):
    frame = pd.DataFrame(
        {"hyp1": ["a", "c"], "score1": [0.6, 1], "hyp2": ["b", None], "score2": [0.4, None]},
        index=["t1", "t2"],
    )
    data = open_dataset(held(frame))
    assert (data.ids, data.path_counts) == (["t1", "t2"], [2, 1])


def test_mixed_cells_and_endless_scores_are_kept():
    frame = pd.DataFrame({"text_id": "t", "value": [16, "1/2", 2.5], "score": [-1, -np.inf, pd.NA]})
    tree = open_dataset(frame)[0].tree
    assert list(tree.values) == ["16", "1/2", "2.5"]
    assert str(tree.confidence.tolist()) == "[-1.0, -inf, nan]"


def test_every_type_of_parquet_becomes_a_cell(tmp_path):
    table = {
        "day": [datetime.date(2020, 1, 2)],
        "price": [decimal.Decimal("1.50")],
        "long": [decimal.Decimal(10**20 + 1)],
        "name": ["é".encode()],
        "blob": [b"\xff"],
        "audio": [{"bytes": b"RIFF", "path": "a.wav"}],
        "nothing": [None],
        "large": pa.array([2**64 - 1], pa.uint64()),
    }
    pq.write_table(pa.table(table), tmp_path / "no-ending")
    assert list(read_table(tmp_path / "no-ending").rows[0].cells.values()) == [
        *("2020-01-02", "1.5", str(10**20 + 1), "é", "", "a.wav", "", str(2**64 - 1))
    ]


def test_types_that_arrow_lacks_are_read():
    frame = pl.DataFrame({"text_id": pl.Series([2**100], dtype=pl.Int128), "value": "a"})
    assert open_dataset(frame).ids == [str(2**100)]


def test_a_rankings_documents_get_their_words_from_a_frame(held):
    ranking = pd.DataFrame({"qid": "q", "docid": [1, 2], "score": [2, 1]})
    words = held(pd.DataFrame({"id": [2.0, 1.0], "text": ["two", "one"]}))
    assert open_dataset(ranking, collection=words)[0].tree.descriptions == ["one", "two"]


def test_votes_and_word_lists_may_be_parquet(aaf, tmp_path):
    votes = pd.DataFrame({"item": [1.0] * 3, "worker": list("abc"), "label": list("xyy")})
    votes.to_parquet(tmp_path / "votes.parquet")
    for _ in range(2):
        merged = aaf("study", "merge", tmp_path / "votes.parquet", "-o", tmp_path / "gold.parquet")
        assert merged.code == 0, merged.err
    assert pq.read_table(tmp_path / "gold.parquet").to_pylist() == [{"item": "1", "label": "y"}]
    pd.DataFrame({"count": [3, 1], "word": ["ant", "bee"]}).to_parquet(tmp_path / "words.parquet")
    assert list(read_word_list(tmp_path / "words.parquet").words) == ["ant", "bee"]


def test_a_folder_of_shards_is_one_source(tmp_path, clean):
    for number, (_, shard) in enumerate(lists().groupby(lists().text_id > "c100")):
        shard.to_parquet(tmp_path / f"test-0000{number}-of-00002.parquet")
    assert same(diagnose(tmp_path, REFERENCES), clean)


def test_the_window_tells_what_a_parquet_file_holds(tmp_path):
    texts = pd.read_csv(SAMPLES / "sentences.csv")
    for kind, frame in {"source": lists(), "references": references(), "texts": texts}.items():
        frame.to_parquet(tmp_path / "file.parquet")
        assert path_kind(tmp_path / "file.parquet") == kind


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (lambda: diagnose(lists()[:0]), "^the rows: there are no rows"),
        (lambda: diagnose(LISTS, references()[:0]), "^the references: there are no rows"),
        (lambda: diagnose(LISTS, [{"id": "x", "intent": "y"}]), "^the references: .* other texts"),
        (lambda: diagnose(LISTS, [("c001", "a")]), "^the references, row 1: a row must be"),
        (lambda: diagnose(LISTS, 3), "a table is needed here, and not this int"),
        (lambda: diagnose(lists().assign(confidence="x")), '^the rows, row 1, column "confidence"'),
        (lambda: diagnose(lists()[["value", "value"]]), '"value" is there twice'),
        (lambda: diagnose(lists().assign(Value="a")), '"value" is there twice'),
        (lambda: diagnose([{"text": "\ud800", "value": "a"}]), "surrogate"),
        (lambda: open_dataset(LISTS, colums={}), 'Did you mean "columns"'),
    ],
)
def test_bad_rows_are_refused_with_their_place(given, message):
    with pytest.raises(AafError, match=message):
        given()


def test_damage_anywhere_in_a_parquet_file_is_an_error_of_ours(tmp_path):
    lists().head(40).to_parquet(path := tmp_path / "lists.parquet")
    whole, refused = path.read_bytes(), 0
    for place in range(5, len(whole), 97):
        for damaged in (whole[:place], whole[:place] + b"\xff" * 3 + whole[place + 3 :]):
            path.write_bytes(damaged)
            try:
                open_dataset(path)
            except AafError as error:
                refused += error.file == str(path)
    assert refused > len(whole) // 97


def test_the_commands_read_and_write_parquet(aaf, tmp_path):
    lists().to_parquet(data := tmp_path / "lists.parquet")
    references().to_parquet(right := tmp_path / "references.parquet")
    for command in (["diagnose", data], ["compare", data, LISTS], ["export", data]):
        gold = [] if command[0] == "export" else ["--references", right]
        csv, written = (tmp_path / f"{command[0]}.{ending}" for ending in ("csv", "parquet"))
        for target in (csv, written, written):
            assert aaf(*command, *gold, "-o", target).code == 0
        cells = [[row.cells for row in read_table(x).rows] for x in (csv, written)]
        numbers = [
            [{k: v.removesuffix(".0") for k, v in row.items()} for row in rows] for rows in cells
        ]
        assert numbers[0] == numbers[1]
        before = right.read_bytes()
        assert "--force" in aaf(*command, *gold, "-o", right).err
        assert right.read_bytes() == before


def test_parquet_keeps_texts_and_numbers_as_they_are(tmp_path):
    rows = [["=1+1", 1, 0.5, 2], ["007", None, float("nan"), "2 to 3"]]
    write_table(tmp_path / "t.parquet", ["a", "b", "c", "a"], rows)
    assert pq.read_table(tmp_path / "t.parquet").to_pydict() == {
        "a": ["=1+1", "007"],
        "b": [1, None],
        "c": [0.5, None],
        "a (4)": ["2", "2 to 3"],
    }


def test_the_standalone_program_says_that_it_has_no_parquet(tmp_path, monkeypatch):
    lists().to_parquet(tmp_path / "lists.parquet")
    monkeypatch.setattr(parquet, "IS_BUNDLE", True)
    with pytest.raises(AafError, match="standalone program reads and writes no Parquet"):
        open_dataset(tmp_path / "lists.parquet")


def test_files_need_no_library_of_frames():
    code = (
        "import json, sys, aaf_desktop as aaf; aaf.diagnose(*sys.argv[1:]);"
        "print(json.dumps(list(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", code, LISTS, REFERENCES], capture_output=True)
    assert {"narwhals", "pandas", "polars", "pyarrow"}.isdisjoint(json.loads(done.stdout))
