"""Which keys make samples, paths in `--column`, and several files as one source."""

import json

import pytest

from aaf_desktop import AafError, diagnose, open_dataset
from tests.sources.samples import hypotheses, json_lines, read, scores


def grades(rows):
    return {row: label.verdict.label for row, label in rows.labels.items()}


@pytest.mark.parametrize(
    ("lists", "scale"),
    [
        ({"completions": ["a", "b"], "scores": [1, 2]}, "sample"),
        ({"model_responses": ["a", "b"]}, "sample"),
        (
            {"generations": [{"text": "a", "am": 1, "lm": 2}, {"text": "b", "am": 2, "lm": 1}]},
            "sample",
        ),
        ({"outputs": [{"response": "a"}, {"response": "b"}]}, "sample"),
        ({"outputs": [{"text": "a", "score": 2}, {"text": "b", "score": 1}]}, None),
        ({"responses": [{"text": "a", "rank": 1}, {"text": "b", "rank": 2}]}, None),
    ],
)
def test_a_key_says_that_hypotheses_were_drawn_unless_they_have_ranks(tmp_path, lists, scale):
    rows = read(tmp_path / "l.jsonl", json_lines({"id": "u"} | lists))
    assert (rows.values, list(rows.layers.values())) == (["a", "b"], [scale])


def test_a_declared_scale_gives_completions_their_confidences_back(tmp_path):
    record = {"completions": ["a", "b"], "scores": [1, 2], "target": "b"}
    (tmp_path / "l.jsonl").write_text(json_lines(record))
    assert diagnose(tmp_path / "l.jsonl").greedy == 0
    assert diagnose(open_dataset(tmp_path / "l.jsonl", scales={"completion": "score"})).greedy == 1


def test_search_and_learns_lists_give_scores_tokens_and_the_reference(tmp_path):
    record = {"problem": "3 + 4", "solution": "So 7.", "answer": "7", "unique_id": "t/1.json"}
    record |= {"completions": ["7", "8"], "scores": [[0.2, 0.9], [0.5]], "agg_scores": [0.9, 0.5]}
    rows = read(
        tmp_path / "l.jsonl", json_lines(record | {"pred": "7", "completion_tokens": [4, 6]})
    )
    assert scores(rows) == {
        "agg_scores": [0.9, 0.5],
        "scores": [0.9, 0.5],
        "scores_min": [0.2, 0.5],
        "tokens": [4, 6],
    }
    assert rows.references.layers == {"completion": {"t/1.json": {"7": 1}}}


def test_a_step_may_be_unknown_or_in_quotes(tmp_path):
    record = {"completions": ["a", "b"], "scores": [[None, 0.2, 0.9], ["0.1", "0.5"]]}
    rows = read(tmp_path / "l.jsonl", json_lines(record))
    assert scores(rows) == {"scores": [0.9, 0.5], "scores_min": [0.2, 0.1]}


def test_answers_and_grades_beside_samples_are_neither_values_nor_scores(tmp_path):
    record = {"responses": ["so 7", "hm"], "preds": ["7", None], "labels": [1, 0]}
    rows = read(tmp_path / "l.jsonl", json_lines(record))
    assert (rows.values, rows.answers, rows.scores) == (["so 7", "hm"], ["7", ""], {})
    assert grades(rows) == {0: "correct", 1: "wrong"}


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])
def test_rows_with_a_repeated_id_are_samples(tmp_path, name):
    cells = [("p", "8", 0.9, "7"), ("q", "1", 0.5, "1"), ("p", "7", 0.1, "7"), ("p", "7", 0.2, "7")]
    keys = ("problem_id", "response", "score", "target")
    lines = json_lines(*(dict(zip(keys, row, strict=True)) for row in cells))
    table = "\n".join(",".join(map(str, row)) for row in [keys, *cells])
    (tmp_path / name).write_text(lines if name.endswith("l") else table)
    diagnosis = diagnose(tmp_path / name)
    assert (diagnosis.texts, diagnosis.greedy, diagnosis.chosen) == (2, 0.5, 1)


@pytest.mark.parametrize(("ids", "texts"), [("aab", ["a", "b"]), ("xyz", None)])
def test_an_id_that_repeats_is_the_texts(tmp_path, ids, texts):
    asked = zip(ids, ["one", "one", "two"], strict=True)
    lines = json_lines(*({"id": name, "prompt": words, "response": "7"} for name, words in asked))
    rows = read(tmp_path / "rows.jsonl", lines)
    assert (rows.words, rows.text.tolist()) == (["one", "two"], [0, 0, 1])
    assert rows.ids == texts or rows.refs == list(ids)
    assert (rows.refs is None) == bool(texts)


TRIES = [
    {"reply": {"parts": ["so 8"]}, "got": "8", "mark": 2, "steps": [{"p": 0.1}, {"p": 0.7}]},
    {"reply": {"parts": ["so 7"]}, "got": "7", "mark": 9, "steps": [{"p": 0.6}]},
]
RUN = {"meta": {"key": "a/1"}, "truths": [{"text": "7"}], "my tries": TRIES}


@pytest.mark.parametrize("start", ['"my tries"[].', '"my tries"[*].'])
def test_every_field_takes_a_path_from_the_record(tmp_path, start):
    within = {"value": "reply.parts[0]", "answer": "got", "confidence": "steps[].p"}
    columns = {name: start + path for name, path in within.items()}
    columns |= {"records": "log.runs", "text_id": "meta.key", "reference": "truths[].text"}
    rows = read(tmp_path / "l.json", {"log": {"runs": [RUN]}}, columns=columns)
    assert hypotheses(rows) == [("a/1", "my_try", "so 8", 0.7), ("a/1", "my_try", "so 7", 0.6)]
    assert (rows.answers, scores(rows)["steps_p_min"]) == (["8", "7"], [0.1, 0.6])
    assert rows.references.layers == {"my_try": {"a/1": {"7": 1}}}


def test_a_path_may_begin_at_a_hypothesis_and_its_gold_is_no_score(tmp_path):
    columns = {"layer": "my tries", "value": "got", "correct": "mark > `5`"}
    rows = read(tmp_path / "l.jsonl", json_lines(RUN | {"id": 1}), columns=columns)
    assert (grades(rows), "mark" in rows.scores) == ({0: "wrong", 1: "correct"}, False)


def test_a_missing_grade_does_not_shift_the_others(tmp_path):
    record = {"ys": ["a", "b", "c"], "infos": [{"r": 0}, {}, {"r": 1}]}
    rows = read(tmp_path / "l.jsonl", json_lines(record), columns={"correct": "infos[].r"})
    assert (grades(rows), rows.scores) == ({0: "wrong", 2: "correct"}, {})


def test_a_path_may_pick_some_of_a_list(tmp_path):
    rows = read(tmp_path / "l.jsonl", json_lines({"hyps": [*"abc"]}), columns={"layer": "hyps[:2]"})
    assert rows.values == ["a", "b"]


def test_paths_lead_into_records_that_are_one_hypothesis_each(tmp_path):
    records = [{"meta": {"key": "a"}} | attempt for attempt in TRIES]
    columns = {"records": "all", "text_id": "meta.key", "value": "reply.parts[0]", "answer": "got"}
    columns |= {"confidence": "min(steps[].p)", "correct": "mark > `5`"}
    rows = read(tmp_path / "l.json", {"all": records}, columns=columns)
    assert hypotheses(rows) == [("a", "result", "so 8", 0.1), ("a", "result", "so 7", 0.6)]
    assert (rows.answers, grades(rows), rows.scores) == (["8", "7"], {0: "wrong", 1: "correct"}, {})


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"records": "nowhere"}, 'no records at "nowhere"'),
        ({"correct": "infos[].x"}, r'"infos\[\].x"'),
        ({"correct": "infos[.r"}, "no valid path"),
        ({"correct": "nonsense(ys)"}, "cannot be followed"),
        ({"correct": "infos[:1].r"}, r'"ys" has 2 items, but "infos\[:1\].r" has 1'),
    ],
)
def test_a_path_that_fits_nothing_is_refused(tmp_path, columns, message):
    record = {"ys": ["a", "b"], "infos": [{"r": 0}, {"r": 1}]}
    with pytest.raises(AafError, match=message):
        read(tmp_path / "l.jsonl", json_lines(record), columns=columns)


def shard(path, *records):
    path.write_text(json_lines(*records))
    return path


def test_a_folder_is_read_in_natural_order_without_its_references_and_settings(tmp_path):
    shard(tmp_path / "part10.jsonl", {"id": "b", "hyps": ["x", "y"], "scores": [-1, -2]})
    shard(tmp_path / "part9.jsonl", {"id": "a", "hyps": ["x", "y"], "scores": [0.6, 0.4]})
    (tmp_path / "references.csv").write_text("id,reference\na,x\nb,y\n")
    (tmp_path / "config.json").write_text(json.dumps({"model": "m", "stop": ["</s>", "Q:"]}))
    dataset = open_dataset(tmp_path, references=tmp_path / "references.csv")
    assert (dataset.ids, diagnose(dataset).greedy) == (["a", "b"], 0.5)
    assert [run.layers[0].scale for run in dataset] == ["score", "score"]


def test_a_damaged_shard_in_a_folder_is_not_passed_over(tmp_path):
    shard(tmp_path / "part1.jsonl", {"id": "a", "hyps": ["x", "y"]})
    (tmp_path / "part2.jsonl").write_text('{"id": "b", "hy')
    with pytest.raises(AafError, match=r"part2\.jsonl"):
        open_dataset(tmp_path)


def test_pooled_records_without_ids_meet_by_their_words(tmp_path):
    def asked(question, value):
        return {"question": question, "completions": [value], "target": "7"}

    first = shard(tmp_path / "a.jsonl", asked("3 + 4", "8"), asked("5 + 2", "7"))
    second = shard(tmp_path / "b.jsonl", asked("6 + 1", "9"), asked("3 + 4", "7"))
    dataset = open_dataset([first, second], pool=True)
    assert (dataset.words, dataset.path_counts) == (["3 + 4", "5 + 2", "6 + 1"], [2, 1, 1])
    assert (diagnose(dataset).greedy, diagnose(dataset).best) == pytest.approx((1 / 3, 2 / 3))


def test_lists_with_one_id_in_one_file_are_pooled_only_on_request(tmp_path):
    path = shard(tmp_path / "a.jsonl", *({"id": "u", "completions": [x]} for x in "78"))
    with pytest.raises(AafError, match="--pool"):
        read(path)
    assert (read(path, pool=True).ids, read(path, pool=True).values) == (["u"], ["7", "8"])


def test_different_texts_under_one_id_are_never_pooled(tmp_path):
    files = [
        shard(tmp_path / f"{words}.jsonl", {"idx": 0, "question": words, "completions": ["7"]})
        for words in ("one", "two")
    ]
    with pytest.raises(AafError, match="with different words"):
        open_dataset(files, pool=True)
    assert len(open_dataset(files, columns={"text_id": ""})) == 2


def test_shards_that_share_ids_are_refused_with_the_option_that_pools_them(aaf, reference):
    files = [reference / f"faults/samples/shard_{name}.jsonl" for name in ("wrong", "right")]
    refusal = aaf("diagnose", *files)
    assert (refusal.code, "--pool" in refusal.err) == (2, True)
    pooled = json.loads(aaf("diagnose", *files, "--pool", "--json").out)
    assert (pooled["greedy"], pooled["best"]) == (0, 1)
