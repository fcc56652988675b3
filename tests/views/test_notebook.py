"""Results as frames, figures and a notebook's output."""

import base64
import io
import os
import re
import sys
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import pandas as pd
import polars as pl
import pytest
from matplotlib.image import imread
from nbclient import NotebookClient

import aaf_desktop as aaf
from aaf_desktop.files.tables import frames
from aaf_desktop.views.conclusion import conclusion

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "sample_runs"
MARKUP = '<script>x</script><img src=x onerror="y"> $\\frac{$ & $'


@pytest.fixture(scope="module")
def data():
    folder = SAMPLES / "spoken-commands"
    return aaf.open_dataset(folder / "lists.csv", references=folder / "references.csv")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text


def test_a_diagnosis_has_a_row_per_text(data):
    diagnosis = aaf.diagnose(data)
    assert diagnosis.to_frame("polars").to_dicts() == diagnosis.rows
    frame = diagnosis.to_frame()
    assert isinstance(frame, pd.DataFrame)
    assert frame[["greedy", "chosen", "best"]].mean().tolist() == [0.715, 0.755, 0.97]


def test_a_comparison_has_a_row_per_text(data):
    comparison = aaf.compare(data, data, ratings=("JOINT", "LAST"))
    frame = comparison.to_frame("polars")
    assert (frame["a"].mean(), frame["b"].mean()) == (comparison.a, comparison.b)
    assert (frame["winner"] == "B").sum() == comparison.gain.better > 0


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_data_set_comes_back_from_its_frame(data, library):
    for given in (data, aaf.open_dataset(SAMPLES / "word-problems.csv")):
        before, frame = aaf.diagnose(given), given.to_frame(library)
        columns = {"answer": "answer"} if "answer" in frame.columns else {}
        after = aaf.diagnose(aaf.open_dataset(frame, columns=columns))
        assert (after.greedy, after.chosen, after.best) == (
            before.greedy,
            before.chosen,
            before.best,
        )
        assert after.dataset.path_counts == given.path_counts


def test_a_data_sets_frame_has_the_numbers_that_were_given():
    rows = pl.DataFrame(
        {
            "text_id": "t",
            "layer": ["a", "a", "a", "b"],
            "id": [0, 1, 2, 3],
            "parent": [None, None, None, 2],
            "value": list("wxyz"),
            "confidence": [1.5, 2.5, 3.5, 0.5],
            "scale": ["cost", "cost", "cost", "probability"],
            "final": [True, False, None, None],
            "correct": [True, False, None, True],
            "loss": [3.0, 4.0, None, 5.0],
            "speaker": "=anna",
        }
    )
    assert aaf.open_dataset(rows).to_frame("polars").drop("text").to_dicts() == rows.to_dicts()


def test_runs_of_several_strategies_are_told_apart_in_the_frame():
    data = aaf.open_dataset(SAMPLES / "language")
    frame = data.to_frame()
    assert len(frame.groupby(["text_id", "strategy"])) == len(data)
    assert len(frame) == sum(len(run.tree.parent) for run in data)
    assert set(frame.correct.dropna()) == {True, False}


def test_either_library_is_enough(data, monkeypatch):
    monkeypatch.setattr(frames, "find_spec", lambda name: name == "polars")
    assert isinstance(data.to_frame(), pl.DataFrame)
    with pytest.raises(aaf.AafError, match="pip install pandas"):
        data.to_frame("pandas")
    with pytest.raises(aaf.AafError, match='Did you mean "polars"'):
        data.to_frame("polar")


def test_a_diagnosis_shows_its_conclusion_its_cautions_and_its_tables(data):
    diagnosis = aaf.diagnose(data)
    text = Page(diagnosis._repr_html_()).text
    for part in (*conclusion(diagnosis), "model", "Which rating chooses best?", "97.0"):
        assert part in text


def test_users_text_stays_text():
    rows = [
        {"text_id": f"{MARKUP}{n}", "text": MARKUP, "layer": MARKUP, "value": value, "kind": MARKUP}
        | {"confidence": confidence, "reference": MARKUP, "b": -confidence}
        for n in range(3)
        for value, confidence in [("a", 0.6), (MARKUP, 0.4)]
    ]
    data = aaf.open_dataset(rows)
    diagnosis = aaf.diagnose(data, by="kind")
    comparison = aaf.compare(data, data, ratings=(None, "b"), names=(MARKUP, "B"))
    for shown in (diagnosis, comparison, data[0]):
        page = Page(shown._repr_html_())
        assert MARKUP in page.text
        assert not any(tag == "script" or "onerror" in own for tag, own in page.tags)
        assert "mathjax_ignore" in page.tags[1][1]["class"]


def test_dollars_in_a_plot_are_no_formula():
    rows = [{"text": "t", "layer": "$\\no$", "value": "a", "confidence": 1, "correct": True}]
    figure = aaf.diagnose(rows).plot()
    figure.savefig(io.BytesIO())
    assert figure.axes[1].get_yticklabels()[0].get_text() == "$\\no$"


def test_a_run_shows_the_windows_diagram(data):
    (picture,) = (own for tag, own in Page(data["c114"]._repr_html_()).tags if tag == "img")
    pixels = imread(io.BytesIO(base64.b64decode(picture["src"].partition(",")[2])))
    assert pixels.shape[1] // 2 == int(picture["width"])
    accent = [0x0B, 0x69, 0xB7]
    assert ((pixels[..., :3] * 255).round() == accent).all(axis=-1).sum() > 1000


def test_without_qt_a_run_is_shown_in_words(data, tmp_path, monkeypatch, caplog):
    (tmp_path / "PySide6.py").write_text("raise ImportError('libEGL.so.1: cannot open it')")
    monkeypatch.syspath_prepend(tmp_path)
    assert data[0]._repr_html_() is None
    assert "sudo apt install libegl1" in caplog.text


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
def test_the_example_notebook_runs(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), *sys.path]))
    notebook = nbformat.read(ROOT / "docs" / "example.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": ROOT / "docs"}}).execute()
    outputs = [x for cell in notebook.cells for x in cell.get("outputs", ())]
    shown = [output.data for output in outputs if "data" in output]
    html = "".join(data.get("text/html", "") for data in shown)
    assert "from 71.5 % to 75.5 %" in re.sub(r"\s", " ", html)
    assert 'alt="The tree of' in html
    assert sum("image/png" in data for data in shown) == 1
    assert "Traceback" not in str(outputs)
