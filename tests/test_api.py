"""The public functions accept what the user holds, and what they return can be named."""

import inspect
import re

import pytest

import aaf_desktop
from aaf_desktop import (
    AafError,
    explore,
    import_hypotheses,
    load_run,
    open_dataset,
    rated_paths,
    score_run,
)
from tests import toy
from tests.given import rows_of
from tests.test_interface import FILES

TABLE = "text_id,text,value,confidence,lm,correct\nu1,hi,high,0.6,-5,no\nu1,hi,hi,0.4,-1,yes"


def test_a_run_is_scored_against_judgments_verdicts_or_a_data_set():
    imported = import_hypotheses(rows_of(TABLE))
    (run,) = imported.runs
    referenced = open_dataset(run, references={"u1": "hi"})
    for gold in (imported.gold, imported.gold.of(run.text), imported.gold.texts["hi"], referenced):
        assert score_run(run, gold)[0].f1.tolist() == [0, 1]


@pytest.mark.parametrize(
    "run",
    [
        toy.toy_run(),
        import_hypotheses(rows_of(TABLE)).runs[0],
        load_run(FILES[0].with_name("run-1.json")),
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
        (FILES[0].with_name("rating-1.json"), "high"),
    ):
        assert next(rated_paths(run, rating)).result == [[best]]


def test_a_list_of_agents_is_a_pipeline():
    agents = list(toy.PIPELINE.agents)
    assert toy.content(explore(toy.TEXT, agents)) == toy.content(explore(toy.TEXT, toy.PIPELINE))


def test_the_types_that_public_functions_return_are_exported():
    functions = [
        f for name in aaf_desktop.__all__ if inspect.isfunction(f := getattr(aaf_desktop, name))
    ]
    named = {
        name for f in functions for name in re.findall(r"[A-Z]\w+", f.__annotations__["return"])
    }
    assert named - {"Any", "Iterator", "None", "Path"} <= set(aaf_desktop.__all__)
