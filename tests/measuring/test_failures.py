"""A failure is a wrong result, and not an absent one."""

import json

import pytest

from aaf_desktop import diagnose, learn, open_dataset
from aaf_desktop.trees.gold.references import normalised_value
from tests.given import imported
from tests.lists import noisy_lists


@pytest.fixture
def verdicts(reference, monkeypatch):
    monkeypatch.chdir(reference / "faults" / "verdicts")


def lines_of(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_a_text_without_hypotheses_is_all_errors(aaf, verdicts):
    printed = aaf("diagnose", "no-hypothesis.jsonl", "--metric", "wer", "--json").json
    assert (printed["greedy"], printed["chosen"], printed["best"]) == (0.6, 0.6, 0.6)
    assert printed["failed"] == 1 and "In 1 text the system gave nothing" in printed["conclusion"]


def test_a_judged_query_that_the_run_lacks_scores_nothing(aaf, verdicts):
    options = "--references", "two-queries.qrels", "--metric", "map", "--json"
    assert aaf("diagnose", "one-query.run", *options).json["greedy"] == 0.5
    compared = aaf("compare", "two-queries.run", "one-query.run", *options).json
    assert (compared["a"], compared["b"]) == (0.75, 0.5)


def test_signs_and_fractions_are_not_spelling(aaf, verdicts):
    printed = aaf("diagnose", "signs.csv", "--references", "signs.ref.csv", "--normalise", "--json")
    assert printed.json["greedy"] == 0


@pytest.mark.parametrize(
    "pair",
    [
        "-5|5",
        "3/4|3.4",
        "2+3|2-3",
        "1,5|1.5",
        ".5|5",
        "x = -2|x = 2",
        "2^3|2*3",
        "x<3|x>3",
        "3.5|3 5",
    ],
)
def test_normalising_keeps_numbers_apart(pair):
    assert len(set(map(normalised_value, pair.split("|")))) == 2


@pytest.mark.parametrize(
    "pair", ["−5|-5.", "2 + 3|2+3", "COVID-19|covid 19", "**42**|42", "In 1990, he|in 1990 he"]
)
def test_normalising_ignores_how_numbers_are_set(pair):
    assert len(set(map(normalised_value, pair.split("|")))) == 1


@pytest.mark.parametrize("failing", [0, 1, 2])
@pytest.mark.parametrize("stores", [("set.aafset", "folder"), ("folder", "set.aafset")])
def test_a_failure_keeps_its_place_through_both_stores(aaf, tmp_path, failing, stores):
    hyps = [{"text": "no", "score": 0.6, "lm": -2}, {"text": "yes", "score": 0.4, "lm": -1}]
    records = [
        {"id": f"u{n}", "speaker": f"s{n}", "hyps": hyps * (n != failing), "reference": "yes"}
        for n in range(3)
    ]
    source, (first, second) = lines_of(tmp_path / "a.jsonl", *records), stores
    assert aaf("import", source, "-o", tmp_path / first).code == 0
    assert aaf("convert", tmp_path / first, tmp_path / second).code == 0
    for path in (source, tmp_path / first, tmp_path / second):
        data = open_dataset(path)
        assert (data.ids, data.column("speaker")) == (["u0", "u1", "u2"], ["s0", "s1", "s2"])
        assert list(data.failures) == [failing]
        diagnosis = diagnose(data)
        assert (diagnosis.rating, diagnosis.ratings["lm"]) == ("JOINT", 2 / 3)
        for command in (["score"], ["ranks"], ["export", "-o", tmp_path / "paths.csv"]):
            assert aaf(*command, path).code == 0


@pytest.mark.parametrize("store", ["set.aafset", "folder"])
def test_learning_counts_failures_and_learns_from_the_rest(tmp_path, store):
    texts, right = noisy_lists(40, sign="score")
    records = [
        {
            "id": name,
            "hyps": [
                {"text": value, "score": score, **lm}
                | {"intents": [{"label": label, "score": p} for label, p in below]}
                for value, score, lm, below in (hypotheses if number % 4 else ())
            ],
        }
        for number, (name, hypotheses) in enumerate(texts.items())
    ]
    open_dataset(lines_of(tmp_path / "a.jsonl", *records), references=right).save(tmp_path / store)
    rating = learn(tmp_path / store).rating
    diagnosis = diagnose(tmp_path / store, rating=rating)
    assert (diagnosis.texts, diagnosis.best) == (40, 0.75) and diagnosis.chosen > 0.6


def test_a_failure_needs_no_label_where_the_other_texts_have_theirs(tmp_path):
    def hyps(mark):
        return [{"text": "x", "score": 1, "correct": mark}]

    failed = {"id": "failed", "hyps": []}
    whole = lines_of(tmp_path / "a.jsonl", {"id": "a", "hyps": hyps(True)}, failed)
    assert diagnose(whole).greedy == diagnose(whole, metric="f1").greedy == 0.5
    unjudged = {"id": "b", "hyps": hyps(None)}
    sample = lines_of(tmp_path / "b.jsonl", {"id": "a", "hyps": hyps(False)}, unjudged, failed)
    assert diagnose(sample).texts == 1


def test_a_blank_row_of_a_wide_table_has_failed(tmp_path):
    (tmp_path / "a.csv").write_text("id,hyp1,hyp2,reference\na,x,y,x\nb,,,x\n")
    assert diagnose(tmp_path / "a.csv").greedy == 0.5


def test_squads_lists_get_exact_match_in_which_a_failure_is_no_abstention(aaf, tmp_path):
    answers = {"a": [{"text": "The Cat", "probability": 1}], "b": []}
    (tmp_path / "nbest.json").write_text(json.dumps(answers))
    aaf("import", tmp_path / "nbest.json", "-o", tmp_path / "folder")
    for path in ("nbest.json", "folder"):
        diagnosis = diagnose(tmp_path / path, {"a": "cat", "b": ""})
        assert (diagnosis.metric, diagnosis.greedy) == ("em", 0.5)


@pytest.mark.parametrize("store", ["set.aafset", "folder"])
def test_a_second_shard_of_a_run_does_not_fail_the_first(aaf, tmp_path, store):
    (tmp_path / "qrels").write_text("q1 0 d 1\nq2 0 d 1\n")
    for query, figure in (("q1", 0.5), ("q2", 1)):
        (tmp_path / "a.run").write_text(f"{query} Q0 d 1 2.0 r\n")
        options = "--references", tmp_path / "qrels", "-o", tmp_path / store, "--json"
        assert aaf("import", tmp_path / "a.run", *options).code == 0
        assert diagnose(tmp_path / store).greedy == figure


@pytest.mark.parametrize("store", ["set.aafset", "folder"])
def test_other_references_without_a_text_stay_outside_and_are_counted(tmp_path, store):
    data = open_dataset(imported("text_id,value\na,x"), references=dict.fromkeys("abc", "x"))
    data.save(tmp_path / store)
    printed = diagnose(tmp_path / store).data()
    assert (printed["texts"], printed["greedy"], printed["references_without_text"]) == (1, 1, 2)
    assert "2 references have no text" in printed["conclusion"]


def test_a_table_that_only_says_yes_means_no_by_its_blanks(tmp_path):
    table = (
        "text_id,layer,value,confidence,correct\na,x,p,0.6,\na,x,q,0.4,yes\nb,x,p,1,\nc,x,p,1,yes"
    )
    (tmp_path / "gold.csv").write_text(table)
    for gold in (None, tmp_path / "gold.csv"):
        diagnosis = diagnose(imported(table), gold=gold)
        assert (diagnosis.greedy, diagnosis.best) == (1 / 3, 2 / 3)
        assert diagnosis.unjudged == {"greedy": 0, "chosen": 0}


def test_blanks_say_nothing_of_a_layer_or_of_steps_without_any_yes():
    steps = "text_id,id,parent,value,correct\na,1,,p,\na,2,1,q,yes\na,3,,r,"
    layers = "text_id,layer,id,parent,value,correct\na,x,1,,p,\na,y,2,1,q,yes\na,y,3,1,r,"
    for data in map(imported, (steps, layers)):
        classes = data.judgments.of_run(data["a"])
        assert {x.value: verdict.label for x, verdict in classes.items()} == {
            "q": "correct",
            "r": "wrong",
        }


AGENTS = """
from pathlib import Path

def guess(text):
    if text == "no" and Path(__file__).with_name("down").exists():
        raise OSError("https://host/v1?key=secret")
    return [(text, 0.6), ("other", 0.4)]
"""


@pytest.fixture
def explore(aaf, tmp_path):
    (tmp_path / "flaky.py").write_text(AGENTS)
    (tmp_path / "p.yaml").write_text("agents:\n  - agent: flaky:guess\n")
    (tmp_path / "texts.csv").write_text("id,text\na,no\nb,yes\n")
    given = "explore", "-i", tmp_path / "texts.csv", "--pipeline", tmp_path / "p.yaml"
    return lambda *options: aaf(*given, *options)


@pytest.mark.parametrize("store", ["set.aafset", "folder"])
def test_a_failed_exploration_is_wrong_until_a_repeated_batch_succeeds(explore, tmp_path, store):
    target, right = tmp_path / store, {"a": "no", "b": "yes"}
    (tmp_path / "down").touch()
    assert explore("-o", target).code
    assert open_dataset(target).failures == {0: 'the agent "guess" failed'}
    assert diagnose(target, right).chosen == 0.5
    (tmp_path / "down").unlink()
    assert explore("-o", target).code == 0
    assert diagnose(target, right).chosen == 1
    (tmp_path / "down").touch()
    assert explore("-o", target, "--fresh").code
    assert diagnose(target, right).chosen == 1


def test_a_text_beyond_the_cap_on_calls_has_not_failed(explore, tmp_path):
    assert explore("-o", tmp_path / "folder", "--max-calls", "1").code
    assert open_dataset(tmp_path / "folder").ids == ["a"]
