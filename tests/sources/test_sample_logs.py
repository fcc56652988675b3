"""The logs of evaluation tools and chat services, each with its own gold and no option."""

import json
import math
import sys
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import AafError, diagnose, open_dataset
from tests.mutations import damaged
from tests.sources.samples import choice, hypotheses, json_lines, read, scores

if sys.version_info < (3, 14):
    from backports.zstd import zipfile


def figures(data, **options):
    result = diagnose(open_dataset(data, **options)).data()
    return result["greedy"], result["chosen"], result["best"]


def grades(rows):
    return [rows.labels[row].verdict.label for row in range(len(rows.values))]


def epoch(text_id, number, completion, grade, **more):
    sample = {"id": text_id, "epoch": number, "input": f"ask {text_id}", "target": "7"}
    scored = {"scores": {"match": {"value": grade}}, "output": {"completion": completion}}
    return sample | scored | more


def inspect_log(path, samples, *, method=zipfile.ZIP_ZSTANDARD, header="header.json", **about):
    log = {"status": "success", "eval": {"task": "sums", "dataset": {"sample_ids": [2, 1]}}} | about
    if path.suffix == ".json":
        path.write_text(json.dumps(log | {"samples": samples}))
        return path
    with zipfile.ZipFile(path, "w", method) as archive:
        for sample in samples:
            name = f"samples/{sample['id']}_epoch_{sample['epoch']}.json"
            archive.writestr(name, json.dumps(sample))
        archive.writestr(header, json.dumps(log))
    return path


@pytest.mark.parametrize(
    ("name", "method"),
    [("a.eval", zipfile.ZIP_ZSTANDARD), ("a.eval", zipfile.ZIP_DEFLATED), ("a.json", None)],
)
def test_inspects_epochs_are_samples_in_their_order_however_the_log_is_packed(
    tmp_path, name, method
):
    samples = [epoch(1, 10, "c", "P"), epoch(1, 2, "b", "C"), epoch(2, 1, "a", "I")]
    rows = read(inspect_log(tmp_path / name, samples, method=method))
    assert (rows.ids, rows.words, rows.layers) == (
        ["2", "1"],
        ["ask 2", "ask 1"],
        {"sample": "sample"},
    )
    assert [cells[::2] for cells in hypotheses(rows)] == [("1", "b"), ("1", "c"), ("2", "a")]
    assert grades(rows) == ["correct", "rather correct", "wrong"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_in_a_killed_run_a_retry_counts_and_an_error_is_wrong(tmp_path, caplog):
    error = {"scores": None, "error": {"message": "sk-secret"}}
    samples = [
        epoch(1, 1, "", None, **error),
        epoch(1, 1, "7", "C"),
        epoch(1, 2, "", None, **error),
    ]
    samples.append(epoch(3, 1, "", None, **error))
    log = inspect_log(tmp_path / "a.eval", samples, header="_journal/start.json", status="started")
    rows = read(log)
    assert (rows.values, grades(rows)) == (["7", ""], ["correct", "wrong"])
    assert rows.failures == {"3": "the sample ended in an error"}
    assert "did not finish, and lacks 1 text: 2" in caplog.text


def test_another_scorer_is_named_as_the_notice_says(tmp_path, caplog):
    both = {"match": {"value": "I", "answer": "8"}, "judge": {"value": "C", "answer": "7"}}
    log = inspect_log(tmp_path / "a.eval", [epoch(1, 1, "7 or 8", None, scores=both)])
    assert grades(read(log)) == ["wrong"]
    assert "--column correct=scores.judge.value takes another" in caplog.text
    rows = read(log, columns={"correct": "scores.judge.value"})
    assert (grades(rows), rows.answers) == (["correct"], ["7"])


def test_marks_out_of_ten_are_not_all_taken_as_right(tmp_path):
    log = inspect_log(tmp_path / "a.eval", [epoch(1, 1, "a", 2), epoch(1, 2, "b", 9)])
    with pytest.raises(AafError, match='score "2" does not say whether the sample is right'):
        read(log)
    rows = read(log, columns={"correct": "scores.match.value >= `5`"})
    assert grades(rows) == ["wrong", "correct"]


def test_agents_that_end_with_the_same_words_keep_their_own_grades(tmp_path):
    samples = [epoch(1, 1, "Done.", "I"), epoch(1, 2, "Done.", "C"), epoch(1, 3, "Done.", "I")]
    assert figures(inspect_log(tmp_path / "a.eval", samples)) == (0, 0, 1)


@given(data=st.data())
def test_a_damaged_archive_ends_in_a_result_or_our_own_error(tmp_path, data):
    method = data.draw(st.sampled_from([zipfile.ZIP_ZSTANDARD, zipfile.ZIP_DEFLATED]))
    log = inspect_log(tmp_path / "a.eval", [epoch(1, 1, "7", "C")], method=method)
    log.write_bytes(data.draw(damaged(log.read_bytes())))
    with suppress(AafError):
        assert open_dataset(log).ids == ["1"]


def question(number, choices, logprobs, target, accuracy, contexts=None):
    pairs = zip(contexts or ["Q"] * len(choices), choices, strict=True)
    arguments = {f"gen_args_{n}": {"arg_0": a, "arg_1": f" {b}"} for n, (a, b) in enumerate(pairs)}
    responses = [[[str(logprob), "False"]] for logprob in logprobs]
    line = {"doc_id": number, "doc": {}, "target": target, "arguments": arguments}
    return line | {"resps": responses, "filter": "none", "acc": accuracy}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (question(0, "102", [-1, -2, -3], "1", 0), ["wrong", "correct", "wrong"]),
        (question(0, "102", [-1, -2, -3], "1", 1), ["correct", "wrong", "wrong"]),
        (question(0, "abc", [-1, -2, -3], "[1, 2]", 0), ["wrong", "correct", "correct"]),
        (question(0, "aa", [-1, -2], "a", 0, contexts="xy"), ["wrong", "correct"]),
        (question(0, "abab", [-1, -2, -9, 0], "0", 1, ["Q", "Q", "", ""]), ["correct", "wrong"]),
    ],
    ids=["a position", "the words", "several", "rival contexts", "mutual information"],
)
def test_the_right_choice_is_the_one_that_gives_the_files_accuracy(tmp_path, line, expected):
    rows = read(tmp_path / "samples_a.jsonl", json_lines(line))
    assert (grades(rows), rows.layers) == (expected, {"choice": "log-probability"})


def test_choices_keep_their_responses_when_the_keys_were_sorted(tmp_path):
    line = question(0, "abcdefghijkl", range(-1, -13, -1), "10", "0.0")
    rows = read(tmp_path / "s.jsonl", json.dumps(line, sort_keys=True))
    assert ("".join(rows.values), grades(rows).index("correct")) == ("abcdefghijkl", 10)


def test_targets_that_contradict_the_files_accuracy_are_no_gold(tmp_path, caplog):
    rows = read(tmp_path / "s.jsonl", json_lines(question(0, "abc", [-1, -2, -3], "0", 0.4)))
    assert not rows.labels and not rows.references
    assert "not taken as gold" in caplog.text


def generation(name, answer, grade):
    line = {"doc_id": 0, "doc": {"question": "3 + 4"}, "target": "7", "resps": [["I get 7"]]}
    return line | {"filtered_resps": [answer], "filter": name, "exact_match": grade}


def test_the_first_filter_counts_and_another_is_named_as_the_notice_says(aaf, tmp_path):
    path = tmp_path / "samples_sums.jsonl"
    rows = read(path, json_lines(generation("strict", "[invalid]", 0), generation("loose", "7", 1)))
    assert (rows.values, rows.answers, grades(rows)) == (["I get 7"], [""], ["wrong"])
    other = 'records=[?filter==`"loose"`]'
    assert other in aaf("diagnose", path).err
    assert json.loads(aaf("diagnose", path, "--column", other, "--json").out)["greedy"] == 1


def test_the_tasks_in_a_folder_keep_their_documents_apart(tmp_path):
    for task in ("algebra", "logic"):
        line = question(0, "ab", [-1, -2], "0", 1)
        (tmp_path / f"samples_{task}_2026-01-02T03-04-05.6.jsonl").write_text(json_lines(line))
    (tmp_path / "results_2026.json").write_text('{"results": {"logic": {"acc": 1}}}')
    assert open_dataset(tmp_path).ids == ["algebra/0", "logic/0"]


def test_evalplus_without_its_second_suite_goes_by_the_first(tmp_path):
    results = [{"solution": x, "base_status": x, "plus_status": None} for x in ("timeout", "pass")]
    assert grades(read(tmp_path / "r.json", {"eval": {"T/0": results}})) == ["wrong", "correct"]


def test_a_system_that_a_record_lacks_is_wrong_there(tmp_path):
    right = {"solution": "7", "is_correct": True}
    lines = json_lines({"question": "a", "x": right, "y": right}, {"question": "b", "y": right})
    rows = read(tmp_path / "s.jsonl", lines)
    assert (rows.layers, rows.descriptions) == ({"solution": "system"}, ["x", "y", "x", "y"])
    assert grades(rows) == ["correct", "correct", "wrong", "correct"]


def result(request, words, **more):
    content = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": words}]
    message = {"type": "message", "content": content, "usage": {"output_tokens": 5}} | more
    return {"custom_id": request, "result": {"type": "succeeded", "message": message}}


def test_anthropics_requests_become_samples_in_the_order_of_their_ids(tmp_path):
    expired = [{"custom_id": name, "result": {"type": "expired"}} for name in ("a-3", "b-1")]
    lines = json_lines(*expired, result("a-10", "8", stop_reason="max_tokens"), result("a-2", "7"))
    rows = read(tmp_path / "r.jsonl", lines, columns={"text_id": "match(custom_id, '(.+)-')"})
    assert (rows.values, scores(rows)["cut_off"]) == (["7", "", "8"], [0, 0, 1])
    assert rows.failures == {"b": "the request failed (expired)"}
    assert scores(rows)["tokens"][0] == 5


def test_a_message_is_recognised_behind_long_thinking(tmp_path):
    content = [{"thinking": "hm " * 30_000, "type": "thinking"}, {"text": "7", "type": "text"}]
    message = {"id": "msg_1", "content": content, "type": "message"}
    assert read(tmp_path / "m.jsonl", json_lines(message)).values == ["7"]


def test_anthropics_requests_give_the_texts_their_words(tmp_path):
    asked = {"custom_id": "a", "params": {"messages": [{"role": "user", "content": "3 + 4"}]}}
    (tmp_path / "in.jsonl").write_text(json_lines(asked))
    rows = read(tmp_path / "r.jsonl", json_lines(result("a", "7")), texts=tmp_path / "in.jsonl")
    assert rows.words == ["3 + 4"]


def test_two_batches_with_the_same_ids_are_pooled_only_on_request(tmp_path):
    files = [tmp_path / "one.jsonl", tmp_path / "two.jsonl"]
    for file, words in zip(files, "78", strict=True):
        file.write_text(json_lines(result("a", words)))
    with pytest.raises(AafError, match=r"one\.jsonl and two\.jsonl.*--pool"):
        open_dataset(files)
    assert open_dataset(files, pool=True).path_counts == [2]


def test_a_completions_tokens_are_shared_among_its_choices(tmp_path):
    body = {"id": "c", "choices": [choice("a"), choice("b")], "usage": {"completion_tokens": 7}}
    assert sum(scores(read(tmp_path / "c.json", body))["tokens"]) == 7


@pytest.mark.parametrize(
    "name",
    [
        "worked_answers.jsonl",
        "parallel_lists.jsonl",
        "step_scores.jsonl",
        "label_as_value.jsonl",
        "pass_at_k.jsonl",
        "inspect_epochs.eval",
        "lmeval_repeats.jsonl",
    ],
)
def test_the_sums_give_the_same_figures_in_every_format(reference, name):
    path = reference / "faults/samples" / name
    pass_at = diagnose(path).data()["pass_at"]
    assert figures(path) == (0.25, 0.75, 1)
    assert list(pass_at.values())[:2] == pytest.approx([7 / 12, 11 / 12])


@pytest.mark.parametrize(
    ("name", "score"),
    [
        ("parallel_lists.jsonl", "pred_score"),
        ("step_scores.jsonl", "scores"),
        ("label_as_value.jsonl", "vscores"),
    ],
)
def test_the_last_steps_score_is_a_rating(reference, name, score):
    assert diagnose(reference / "faults/samples" / name, rating=score).chosen == 0.75


@pytest.mark.parametrize(
    ("name", "columns", "greedy"),
    [
        ("wrapped_by_id.json", {}, 0),
        ("lmeval_choices.jsonl", {}, 0.5),
        ("named_systems.jsonl", {}, 0.75),
        ("grades_beside.json", {"correct": "infos[].r"}, 0.25),
    ],
)
def test_each_made_up_file_has_a_right_hypothesis_in_every_text(reference, name, columns, greedy):
    assert figures(reference / "faults/samples" / name, columns=columns)[::2] == (greedy, 1)


@pytest.mark.parametrize("name", ["weighted_vote.jsonl", "null_votes.jsonl"])
def test_neither_a_likely_choice_nor_empty_ones_outvote_the_rest(reference, name):
    folder = reference / "faults/samples"
    assert figures(folder / name, references=folder / "votes.ref.csv")[1] == 1


def test_calls_and_transcripts_are_values_and_no_logprob_is_made_up(reference):
    rows = read(reference / "faults/samples/calls.jsonl")
    assert rows.values == ["f {}", "sql select 1", "hello", "g {}", "Paris", "Pa", ""]
    assert scores(rows)["cut_off"] == [0, 0, 0, 0, 0, 1, 1]
    assert math.isnan(scores(rows)["logprob"][4]) and scores(rows)["logprob"][5] == -0.2
    assert list(rows.failures) == ["c"]


@pytest.mark.parametrize("name", ["responses.jsonl", "responses-batch.jsonl"])
def test_responses_give_their_messages(reference, name):
    assert read(reference / "faults/samples" / name).values == ["Paris", "Rome", "Madrid"]


@pytest.mark.parametrize(
    ("name", "columns", "texts", "right"),
    [
        ("qwen/math_cot_100.jsonl.gz", {}, 100, (90, 93, 96)),
        ("gsm8k/example_model_solutions.jsonl.gz", {}, 1319, (742, 743, 887)),
        ("thoughts/game24_samples.json.gz", {"correct": "infos[].r"}, 100, (5, 9, 49)),
        ("inspect/epochs.eval", {}, 2, (1, 1, 2)),
        ("inspect/arc.json", {}, 3, (1, 1, 1)),
        ("lm-eval/samples_math.jsonl", {}, 10, (0, 0, 0)),
    ],
)
def test_real_logs_give_the_figures_that_were_counted_apart(reference, name, columns, texts, right):
    shares = figures(reference / "samples" / name, columns=columns)
    assert shares == pytest.approx([count / texts for count in right])
