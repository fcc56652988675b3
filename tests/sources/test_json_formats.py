import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aaf_desktop import AafError, diagnose, open_dataset
from aaf_desktop.sources.format_catalog import recognised_format
from aaf_desktop.sources.nested_json.key_names import singular
from aaf_desktop.sources.path_kinds import path_kind
from tests.sources.samples import choice, hypotheses, json_lines, read, scores, write_source

OBJECTS = [{"text": "a", "score": 0.6}, {"text": "b", "score": 0.4}]
SHAPES = {
    "objects": {"hyps": OBJECTS},
    "parallel lists": {"hyps": ["a", "b"], "token_ids": [4, 5], "scores": [0.6, 0.4]},
    "ids beside words": {"ids": ["x", "y"], "hyps": ["a", "b"], "scores": [0.6, 0.4]},
    "pairs": {"hyps": [["a", 0.6], ["b", 0.4]]},
    "pairs, score first": {"hyps": [[0.6, "a"], [0.4, "b"]]},
    "value to score": {"hyps": {"a": 0.6, "b": 0.4}},
    "numbered keys": {"hyp_1": OBJECTS[0], "hyp_2": OBJECTS[1]},
    "beside the best one": {"prediction": "a", "hyps": OBJECTS},
    "with timed words": {
        "hyps": [own | {"steps": ["s"], "result": [{"word": "w", "conf": 1}]} for own in OBJECTS]
    },
    "within an object": {"asr": {"model": "m", "hyps": OBJECTS}},
    "scores as text": {"hyps": [{"text": "a", "score": "0.6"}, {"text": "b", "score": "0,4"}]},
    "beside other lists": {
        "tags": ["x"],
        "references": [{"text": "r", "score": 1}],
        "hyps": OBJECTS,
    },
    "with bookkeeping": {
        "hyps": [
            own | {"rank": 1, "id": 7, "start": 0, "words": [{"word": "w", "probability": 1}]}
            for own in OBJECTS
        ]
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_list_reads_alike(tmp_path, shape):
    rows = read(tmp_path / "l.jsonl", json_lines(*({"id": n} | SHAPES[shape] for n in "uv")))
    assert hypotheses(rows) == [(n, "hyp", v, p) for n in "uv" for v, p in (("a", 0.6), ("b", 0.4))]
    assert not rows.scores


RECORDS = [{"id": "u", "nbest": OBJECTS}, {"id": "v", "nbest": OBJECTS}]
FILES = {
    "a list": json.dumps(RECORDS, indent=1),
    "a list on one line": json.dumps(RECORDS),
    "JSON Lines": json_lines(*RECORDS),
    "as jq prints": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "wrapped": json.dumps({"model": "m", "data": RECORDS}),
    "wrapped as results": json.dumps({"model": "m", "results": RECORDS}),
    "wrapped under any name": json.dumps({"config": {"beam": 2}, "segments": RECORDS}),
    "id to list": json.dumps({"u": OBJECTS, "v": OBJECTS}),
    "id to record": json.dumps({"u": {"nbest": OBJECTS}, "v": {"nbest": OBJECTS}}),
    "id to value to score": json.dumps({n: {"a": 0.6, "b": 0.4} for n in "uv"}),
}


@pytest.mark.parametrize("layout", FILES)
def test_records_are_found_however_the_file_holds_them(tmp_path, layout):
    (tmp_path / "lists.json").write_text(FILES[layout])
    dataset = open_dataset(tmp_path / "lists.json")
    assert (dataset.ids, dataset.path_counts) == (["u", "v"], [2, 2])


def test_records_without_ids_are_numbered_and_never_merged(tmp_path):
    record = {"question": "why", "speaker": "anna", "answers": OBJECTS}
    rows = read(tmp_path / "l.jsonl", json_lines(record, record))
    assert (rows.ids, rows.words) == (["1", "2"], ["why", "why"])
    assert rows.columns == {"speaker": ["anna", "anna"]}
    assert read(tmp_path / "l.json", [OBJECTS, OBJECTS]).ids == ["1", "2"]


PASSAGE = {"docid": "d1", "text": "words", "bm25": 9, "cost": 2, "rerank": 3}
TRACE = {
    "qid": "q",
    "queries": [
        {"query": "x", "passages": [PASSAGE | {"llm": {"choices": [choice("yes", -1, -2)]}}]}
    ],
}


def test_nested_lists_are_layers_and_a_rerankers_score_is_the_confidence(tmp_path, caplog):
    rows = read(tmp_path / "t.jsonl", json_lines(TRACE))
    assert hypotheses(rows) == [
        ("q", "query", "x", None),
        ("q", "passage", "words", 3),
        ("q", "choice", "yes", -3),
    ]
    assert rows.parent.tolist() == [-1, 0, 1]
    assert rows.descriptions[1] == "d1"
    assert {name: own[1] for name, own in scores(rows).items()} == {
        "bm25": 9,
        "cost": -2,
        "rerank": 3,
    }
    assert '"passages" as passage (value text, confidence rerank)' in caplog.text


def test_corrections_change_the_layers_the_value_and_the_confidence(tmp_path):
    columns = {"layer": "queries,passage", "passage.value": "docid", "confidence": "bm25"}
    rows = read(tmp_path / "t.jsonl", json_lines(TRACE), columns=columns | {"text_id": ""})
    assert hypotheses(rows) == [("1", "query", "x", None), ("1", "passage", "d1", 9)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"value": "doci"}, 'no hypothesis has the key "doci". Did you mean "docid"'),
        ({"pasage.value": "docid"}, 'no layer "pasage". Did you mean "passage"'),
        ({"layer": "querys"}, 'no list "querys"'),
        ({"text": "words"}, 'no record has the key "words"'),
        ({"parent": "x"}, 'no field "parent"'),
    ],
)
def test_a_correction_that_fits_nothing_is_refused(tmp_path, columns, message):
    with pytest.raises(AafError, match=message):
        read(tmp_path / "t.jsonl", json_lines(TRACE), columns=columns)


def test_two_likely_lists_are_named_and_not_guessed_between(tmp_path):
    record = {"id": "u", "hyps": ["a", "b"], "hyp_scores": [1, 2]}
    record |= {"intents": ["x", "y"], "intent_scores": [3, 4]}
    with pytest.raises(AafError, match=r'could be in "hyps" and "intents".*--column layer=hyps'):
        read(tmp_path / "l.jsonl", json_lines(record))
    assert read(tmp_path / "l.jsonl", columns={"layer": "hyps"}).confidence.tolist() == [1, 2]
    both = open_dataset(tmp_path / "l.jsonl", columns={"layer": "hyps,intents"})
    assert (both.layers, both.path_counts) == (("hyp", "intent"), [4])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"id": "v", "hyps": ["a", "b"], "scores": [1]}, '"hyps" has 2 items, but "scores" has 1'),
        ({"id": "v", "hyps": ["a"], "scores": ["high"]}, 'in "scores", "high" is not a number'),
        ({"id": "u", "hyps": ["a"], "scores": [1]}, 'the id "u" was given in line 1 already'),
        ({"hyps": ["a"], "scores": [1]}, 'the record has no "id"'),
    ],
)
def test_a_faulty_record_is_refused_with_its_line(tmp_path, second, message):
    with pytest.raises(AafError, match=f"line 2: {message}"):
        read(tmp_path / "l.jsonl", json_lines({"id": "u", "hyps": ["a"], "scores": [1]}, second))


def test_two_likely_values_are_named_and_not_guessed_between(tmp_path):
    with pytest.raises(AafError, match=r'found: "de" and "en".*--column hyp.value=de'):
        read(tmp_path / "l.jsonl", json_lines({"hyps": [{"de": "a", "en": "b", "score": 1}]}))


def test_children_make_a_tree_that_may_end_at_any_depth(tmp_path):
    leaf = {"state": "c", "value": 0.9, "correct": True}
    first = {
        "state": "a",
        "value": 0.4,
        "children": [{"state": "b", "value": 1, "children": [leaf]}],
    }
    pruned = {"state": "d", "value": 0.6, "final": False, "correct": False, "children": []}
    rows = read(
        tmp_path / "t.json", {"id": "p", "tree": {"puzzle": "1 2", "children": [first, pruned]}}
    )
    assert [own[1:] for own in hypotheses(rows)] == [
        ("depth 1", "a", 0.4),
        ("depth 2", "b", 1),
        ("depth 3", "c", 0.9),
        ("depth 1", "d", 0.6),
    ]
    figures = diagnose(tmp_path / "t.json").data()
    assert (rows.words, figures["greedy"], figures["chosen"]) == (["1 2"], 0, 1)


def test_a_tree_beyond_the_limit_of_layers_is_refused(tmp_path):
    node = {"text": "leaf"}
    for _ in range(201):
        node = {"text": "step", "children": [node]}
    with pytest.raises(AafError, match="deeper than the limit of 200 layers"):
        read(tmp_path / "t.jsonl", json_lines(node))


def test_parallel_lists_may_hold_numbers_as_values_and_say_which_are_right(tmp_path):
    record = {"candidates": [4, 5], "scores": [0.6, 0.4], "correct": [False, True]}
    rows = read(tmp_path / "l.jsonl", json_lines(record))
    assert hypotheses(rows) == [("1", "candidate", "4", 0.6), ("1", "candidate", "5", 0.4)]
    assert [label.verdict.label for label in rows.labels.values()] == ["wrong", "correct"]


def test_a_records_own_references_are_the_gold(tmp_path):
    (tmp_path / "l.jsonl").write_text(json_lines({"id": "u", "reference": "b", "hyps": OBJECTS}))
    figures = diagnose(tmp_path / "l.jsonl").data()
    assert (figures["greedy"], figures["best"]) == (0, 1)


@pytest.mark.parametrize(
    "row",
    [
        {"text": "t", "layer": "l", "value": ["a"], "nbest": OBJECTS},
        {"utt": "u", "hyp": "a", "score": 1, "tags": ["x"]},
        {"utt": "u", "guess": "a", "score": 1, "about": {"speaker": "anna"}},
    ],
)
def test_a_row_per_hypothesis_stays_our_table(tmp_path, row):
    (tmp_path / "t.jsonl").write_text(json_lines(row, row))
    assert recognised_format(tmp_path / "t.jsonl").name == "table"


def test_a_layer_is_named_in_the_singular():
    keys = [
        "hypotheses",
        "entities",
        "matches",
        "classes",
        "nbest",
        "topLogprobs",
        "responses",
        "news",
        "status",
    ]
    assert " ".join(map(singular, keys)) == (
        "hypothesis entity match class nbest top_logprob response news status"
    )


def test_a_batch_names_its_failed_requests_and_sums_logprobs(tmp_path):
    failed = {"custom_id": "q0", "response": None, "error": {"code": "expired"}}
    text = json_lines(failed) + write_source(tmp_path, "openai").read_text()
    rows = read(tmp_path / "batch.jsonl", text)
    assert hypotheses(rows) == [("q", "choice", "café", -1.5), ("q", "choice", "cave", -2)]
    assert rows.layers == {"choice": "sample"}
    assert list(rows.failures) == ["q0"]


def test_a_batchs_input_gives_the_texts_their_words(tmp_path):
    messages = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Where?"}]
    requests = tmp_path / "in.jsonl"
    requests.write_text(json_lines({"custom_id": "q", "body": {"messages": messages}}))
    assert read(write_source(tmp_path, "openai"), texts=requests).words == ["Where?"]


def test_logprobs_count_where_they_are_written_as_text(tmp_path):
    rows = read(tmp_path / "r.json", {"id": "c", "choices": [choice("a", "-1.5", -1)]})
    assert hypotheses(rows) == [("c", "choice", "a", -2.5)]


def test_a_batch_without_any_choice_is_refused_with_the_cause(tmp_path):
    with pytest.raises(AafError, match="all requests failed"):
        read(tmp_path / "b.jsonl", json_lines({"custom_id": "q", "response": None}))


def test_responses_need_no_logprobs_and_may_be_plain_completions(tmp_path):
    refusal = {"message": {"content": None, "refusal": "no"}}
    response = {"id": "c1", "object": "chat.completion", "choices": [choice("a"), refusal]}
    rows = read(tmp_path / "r.json", response)
    assert hypotheses(rows) == [("c1", "choice", "a", None), ("c1", "choice", "no", None)]
    plain = {"text": " a", "logprobs": {"tokens": ["x", "y"], "token_logprobs": [None, -0.5]}}
    rows = read(tmp_path / "r.json", [{"id": "c2", "choices": [plain]}])
    assert hypotheses(rows) == [("c2", "choice", "a", -0.5)]


def test_squad_answers_are_rated_by_probability_against_a_squad_file(tmp_path):
    path = write_source(tmp_path, "squad")
    asked = {"id": "q", "question": "Where?", "answers": [{"text": "a cave", "answer_start": 0}]}
    data = tmp_path / "dev.json"
    data.write_text(json.dumps({"data": [{"paragraphs": [{"context": "a cave", "qas": [asked]}]}]}))
    rows = read(path, texts=data)
    assert hypotheses(rows) == [("q", "answer", "café", 0.7), ("q", "answer", "cave", 0.3)]
    assert (rows.words, scores(rows)["start_logit"]) == (["Where?"], [1.5, 1.5])
    (tmp_path / "hub.jsonl").write_text(json_lines(asked | {"answers": {"text": ["a cave"]}}))
    for references in (data, tmp_path / "hub.jsonl"):
        figures = diagnose(path, references=references, metric="em").data()
        assert (figures["greedy"], figures["best"]) == (0, 1)
    assert path_kind(data) == "references"


_KEYS = st.sampled_from(
    [
        "id",
        "text",
        "nbest",
        "score",
        "scores",
        "children",
        "choices",
        "message",
        "logprobs",
        "value",
        "data",
        "correct",
        "answers",
        "reference",
        "custom_id",
        "response",
        "probability",
        "paragraphs",
        "x",
    ]
)
_ANY_JSON = st.recursive(
    st.sampled_from([None, True, 0, -1.5, 10**30, "", "a", "0.5"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=250)
@given(
    st.lists(_ANY_JSON, min_size=1, max_size=2), st.sampled_from([None, "json", "openai", "squad"])
)
def test_any_json_ends_in_a_result_or_our_own_error(tmp_path, documents, name):
    path = tmp_path / "any.json"
    path.write_text(json_lines(*documents))
    path_kind(path)
    with suppress(AafError):
        assert all(run.path_count for run in open_dataset(path, format=name))
    with suppress(AafError):
        assert open_dataset(write_source(tmp_path, "squad"), references=path).references
