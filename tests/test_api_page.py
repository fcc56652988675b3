"""Everything public is explained, in `help` and on the Python page, with an example that holds."""

import dataclasses
import doctest
import inspect
import re
import shutil
from pathlib import Path

import pytest

import aaf_desktop
from aaf_desktop.sources.source_format import ReadOptions
from scripts.make_api_page import MARK, PAGE, PUBLIC, explained, page, parameters_of, public_object

ROOT = Path(__file__).parents[1]
SPOKEN = ROOT / "sample_runs" / "spoken-commands"
OPTIONS = {field.name for field in dataclasses.fields(ReadOptions)} - {"further_files"}


def section(name, heading):
    paragraphs = (inspect.getdoc(public_object(name)) or "").split("\n\n")
    return explained(next((x for x in paragraphs if x.startswith(heading)), ""))


@pytest.fixture
def run_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_runs", tmp_path / "sample_runs")
    monkeypatch.chdir(tmp_path)

    def run(text, **names):
        examples = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
        report = []
        doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples, out=report.append)
        assert not report, "".join(report)
        return [example.want for example in examples.examples]

    return run


def test_the_page_has_every_export():
    assert set(aaf_desktop.__all__) - set(PUBLIC) == {"__version__"}


def test_the_page_says_what_the_docstrings_say():
    assert PAGE.read_text("utf-8") == page(), "Run: python scripts/make_api_page.py"


@pytest.mark.parametrize("name", PUBLIC)
def test_every_argument_is_explained_and_nothing_else(name):
    arguments = {parameter.name for parameter in parameters_of(name)}
    if name == "open_dataset":
        arguments = arguments - {"options"} | OPTIONS
    assert set(section(name, "Args:")) == arguments


@pytest.mark.parametrize("name", PUBLIC)
def test_the_listed_attributes_exist(name):
    kind = public_object(name)
    assert set(section(name, "Attributes:")) <= {*dir(kind), *getattr(kind, "__annotations__", ())}


@pytest.mark.parametrize(
    "name", [x for x in PUBLIC if "." not in x or ">>>" in public_object(x).__doc__]
)
def test_an_example_shows_its_result(name, run_examples):
    data = aaf_desktop.open_dataset(SPOKEN / "lists.csv", references=SPOKEN / "references.csv")
    assert any(run_examples(inspect.getdoc(public_object(name)), aaf=aaf_desktop, data=data))


def test_the_examples_above_the_reference_hold(run_examples):
    blocks = re.findall(r"(?s)```pycon\n(.*?)```", PAGE.read_text("utf-8").partition(MARK)[0])
    assert any(run_examples("\n".join(blocks)))
