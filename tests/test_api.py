"""The public functions accept what the user holds."""

from pathlib import Path

import pytest

from aaf_desktop import (
    AafError,
    Format,
    RowCollector,
    add_score,
    compare,
    diagnose,
    explore,
    find_rating,
    import_hypotheses,
    learn,
    load_judgments,
    load_pipeline,
    load_run,
    numbered_lines,
    open_dataset,
    rated_paths,
    score_run,
    write_report,
)
from tests import toy
from tests.given import rows_of
from tests.lists import noisy_lists, open_lists

FROZEN = Path(__file__).parent / "frozen"
TABLE = "text_id,text,value,confidence,lm,correct\nu1,hi,high,0.6,-5,no\nu1,hi,hi,0.4,-1,yes"


def test_a_run_is_scored_against_judgments_references_or_a_data_set():
    imported = import_hypotheses(rows_of(TABLE))
    (run,) = imported.runs
    referenced = open_dataset(run, references={"u1": "hi"})
    for gold in (imported, imported.judgments, referenced, referenced.references):
        assert score_run(run, gold)[0].f1.tolist() == [0, 1]


@pytest.mark.parametrize(
    "run",
    [
        toy.toy_run(),
        import_hypotheses(rows_of(TABLE)).runs[0],
        load_run(FROZEN / "run-1.json"),
    ],
    ids=["explored", "imported", "stored"],
)
def test_a_rated_paths_leaf_names_its_path(run):
    for rated in rated_paths(run):
        assert (run.path(rated.leaf).result, run.path(rated.leaf).leaf.id) == (
            rated.result,
            rated.leaf,
        )
    with pytest.raises(AafError, match="path ends at"):
        run.path(run.root.id)


def test_paths_are_rated_by_a_function_a_named_score_or_a_file():
    (run,) = import_hypotheses(rows_of(TABLE)).runs
    for rating, best in (
        (lambda run: [0, 1], "hi"),
        ("lm", "hi"),
        (FROZEN / "rating-1.json", "high"),
    ):
        assert next(rated_paths(run, rating)).result == [[best]]


def test_a_list_of_agents_is_a_pipeline():
    agents = list(toy.PIPELINE.agents)
    assert toy.content(explore(toy.TEXT, agents)) == toy.content(explore(toy.TEXT, toy.PIPELINE))


def test_one_agent_is_a_pipeline_too():
    first = toy.PIPELINE.agents[0]
    assert toy.content(explore(toy.TEXT, first)) == toy.content(explore(toy.TEXT, [first]))


def test_an_agent_may_be_named_as_a_pipeline_and_another_function_may_not(tmp_path, monkeypatch):
    (tmp_path / "lone_agent.py").write_text(
        "from aaf_desktop import agent\n"
        "def plain(text): return {text: 1}\n"
        "speech = agent(name='speech')(lambda text: {text: 1})\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert load_pipeline("lone_agent:speech").layers == ["speech"]
    with pytest.raises(AafError, match="is not a pipeline: missing a required argument: 'text'"):
        load_pipeline("lone_agent:plain")


def test_an_import_or_its_rows_are_measured_with_their_gold(tmp_path):
    imported = import_hypotheses(rows_of(TABLE))
    for data in (imported, [imported], rows_of(TABLE)):
        assert (diagnose(data).greedy, diagnose(data).best) == (0, 1)
    for gold in (
        imported,
        open_dataset(imported, references={"u1": "hi"}).references,
    ):
        assert diagnose(imported.runs, gold=gold, rating="lm").chosen == 1
    assert compare(imported, imported, ratings="lm").data()["a"] == 1
    assert compare(imported, imported, ratings=("JOINT", "lm")).gain.change == 1
    assert "Chosen by lm" in write_report(imported, tmp_path, ratings="lm").read_text("utf-8")


def test_systems_without_names_are_called_by_their_letters_once():
    imported = import_hypotheses(rows_of(TABLE))
    figures = compare(imported, imported).tables()[0]
    assert [row[0] for row in figures.rows] == ["A", "B"]


def test_files_stand_for_a_run_and_its_judgments(tmp_path):
    imported = import_hypotheses(rows_of(TABLE))
    (file,) = imported.save(tmp_path)
    judgments = tmp_path / "judgments.json"
    assert score_run(str(file), str(judgments))[0].f1.tolist() == [0, 1]
    assert next(rated_paths(file, "lm")).result == [["hi"]]
    for runs in (imported, imported.runs[0]):
        assert len(load_judgments(judgments, runs)) == 2


def test_a_rated_path_names_itself_in_its_run_and_in_the_scores():
    imported = import_hypotheses(rows_of(TABLE))
    (run,) = imported.runs
    best, (scores,) = next(rated_paths(run, "lm")), score_run(run, imported)
    assert run.path(best) == run.paths[1]
    assert scores.of(best) == scores.of(best.leaf) == scores.of(1) == (1, 1, 1)


def test_what_learn_returns_is_a_rating_and_so_is_its_file(tmp_path):
    texts, right = noisy_lists(30)
    data = open_lists(tmp_path, texts)
    found = learn(data, right)
    assert diagnose(data, right, rating=found).chosen_rating == found.rating
    assert find_rating(found.save(tmp_path / "r.json")) == found.rating


def test_an_open_data_set_stands_for_its_file_when_a_score_is_added(tmp_path):
    imported = import_hypotheses(rows_of(TABLE))
    (file,) = imported.save(tmp_path / "d.aafset")
    add_score(open_dataset(file), lambda value: -len(value), name="brevity")
    assert diagnose(file, rating="brevity").chosen == 1
    with pytest.raises(AafError, match=r"Save the data as NAME\.aafset"):
        add_score(imported, len)


def test_a_format_is_given_as_an_object(tmp_path):
    def read(path, options, progress):
        found = RowCollector()
        for number, line in numbered_lines(str(path)):
            found.add(str(number), "line", line)
        return found.finish()

    (tmp_path / "a.txt").write_text("one\n\n three \n")
    data = open_dataset(tmp_path / "a.txt", format=Format("lines", "", lambda *_: False, read))
    assert [(run.provenance.text_id, run.path(0).result) for run in data] == [
        ("1", [["one"]]),
        ("3", [["three"]]),
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: diagnose(7), "Data is needed here, and not this int"),
        (lambda data: diagnose({"value": "hi"}), "not this dict. Give a file name"),
        (lambda data: diagnose(data, gold=[1]), "the judgments, row 1: a row must be an object"),
        (lambda data: diagnose(data, rating=7), "A rating is needed here"),
        (lambda data: rated_paths(data), r"Give one run, such as data\[text_id\]"),
        (lambda data: compare(data, data, ratings=["lm"] * 3), "one rating for both systems"),
        (lambda data: explore("hi", "language"), r"Give load_pipeline\('language'\)"),
        (lambda data: load_run(FROZEN / "dataset-1.aafset"), "a data set, and not one"),
    ],
)
def test_a_wrong_argument_is_refused_with_what_would_do(call, message):
    with pytest.raises(AafError, match=f"(?i){message}"):
        call(import_hypotheses(rows_of(TABLE)))


def test_eagles_judgments_ask_for_their_run(tmp_path):
    (tmp_path / "a.eval.json").write_text('{"classificationPerLayer": [{"hi": "CORRECT"}]}')
    with pytest.raises(AafError, match=r"name no text\. Give their run too"):
        load_judgments(tmp_path / "a.eval.json")
