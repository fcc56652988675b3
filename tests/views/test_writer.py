import base64
import csv
import re
import shutil
import subprocess

import pytest

from aaf_desktop import diagnose, open_dataset
from aaf_desktop.api.reporting import write_report
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.version import __version__
from aaf_desktop.stores.store import store_annotations
from aaf_desktop.trees.annotations import AnnotationChange, Correction, Note, Tag
from aaf_desktop.trees.text_ids import TextId
from aaf_desktop.views.conclusion import conclusion
from aaf_desktop.views.report import writer
from aaf_desktop.views.report.latex import latex_document, latex_table
from aaf_desktop.views.report.saved_tables import save_table
from tests.judged import forked, judged, spoken_lists, toy_runs

AWKWARD = r"[a] 50% & $x^2_{i}$ \end{table} ~ <b> #1 -- café α"  # noqa: RUF001


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    runs = toy_runs("none", "full")
    agreement = Table("../out", "Agreement <of three>", ["Layer", "Alpha"], [["Senses", 0.625]])
    gold = judged(runs, origin="Merged by vote.", model_labelled=True, agreement=(agreement,))
    return write_report(runs, tmp_path_factory.mktemp("report"), gold=gold, seed=77).parent


def test_the_page_needs_no_other_file(folder):
    page = (folder / "report.html").read_text("utf-8")
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    pictures = [link.split(",")[1] for link in links if link.startswith("data:image/svg")]
    assert len(pictures) == 8 and all(b"<svg" in base64.b64decode(data) for data in pictures)
    assert all(link.startswith(("data:", "#")) for link in links)


def test_the_page_says_how_it_was_made(folder):
    page = (folder / "report.html").read_text("utf-8")
    for fact in (__version__, "seed 77", "Merged by vote.", "model-labelled", "&lt;of three&gt;"):
        assert fact in page
    assert "&lt;b&gt;more" in page and "<b>" not in page


def test_every_table_and_plot_is_there_in_every_format(folder):
    def names(pattern):
        return {path.stem for path in folder.glob(pattern)}

    assert names("tables/*.csv") == names("tables/*.tex") >= {"comparison", "agreement-1"}
    assert len(names("tables/*.csv")) == (folder / "report.html").read_text("utf-8").count("<table")
    assert names("plots/*.png") == names("plots/*.svg") == names("plots/*.pdf")
    assert "ranks-box.full" in names("plots/*.png")


def test_the_report_holds_the_error_analysis_but_no_notes(tmp_path):
    file = tmp_path / "commands.aafset"
    rows = [
        {"text_id": name, "layer": "intent", "value": value, "confidence": confidence}
        for name in "abcd"
        for value, confidence in (("lamp", 0.7), ("news", 0.3))
    ]
    right = [{"text_id": name, "intent": "news"} for name in "abcd"]
    open_dataset(rows, references=right).save(file)
    added = {
        TextId("a"): [Tag("<b>odd"), Note("a private remark")],
        TextId("b"): [Tag("<b>odd"), Correction("intent", {"lamp": 1}, {"news": 1})],
    }
    store_annotations(open_dataset(file), AnnotationChange(added=added))
    page = write_report(file, tmp_path / "report").read_text("utf-8")

    def table(name):
        return [list(row.values()) for row in rows_of(tmp_path / f"report/tables/{name}.csv")]

    assert table("confusions") == [["news", "lamp", "3"]]
    assert table("tags") == [["<b>odd", "2", "1"]]
    assert table("corrections") == [["b", "intent", "news", "lamp"]]
    assert table("groups")[0][:4] == ["All", "4", "3", "25.0"]
    assert "Without a tag: 2 texts with errors." in page
    assert "<b>" not in page and "private" not in page


def test_a_csv_table_names_its_rule_and_its_texts(folder):
    rows = {(row["Layer"], row["Measure"]): row for row in rows_of(folder / "tables/greedy.csv")}
    senses = rows["Senses", "F1, %"]  # the first sense is right for 1 of 2, 0 of 1, 1 of 2, 1 of 2
    assert (senses["Undefined"], senses["Texts"], senses["Mean"]) == ("zero", "4", "37.5")


def test_latex_keeps_a_users_text_as_text():
    written = latex_table(Table("t", "T", ["Text", "Change"], [[AWKWARD, -0.5]]))
    assert (
        r"{[}a{]} 50\% \& \$x\textasciicircum{}2\_\{i\}\$ \textbackslash{}end\{table\}" in written
    )
    assert "$-$0.500" in written


def test_latex_sets_symbols_as_mathematics():
    written = latex_table(Table("t", "T", ["Text"], [["5 μm ≥ x ≈ 3′"]]))  # noqa: RUF001
    assert r"5 $\mu$m $\geq$ x $\approx$ 3${}'$" in written


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(folder, tmp_path):
    awkward = [Table("t", AWKWARD, [AWKWARD], [[AWKWARD]] * rows) for rows in (2, 90)]
    blocks = [range(0x80, 0x500), range(0x1E00, 0x2300), map(ord, "字🙂")]
    marks = "".join(chr(code) for block in blocks for code in block)
    awkward.append(Table("u", "Scripts", ["Mark"], [[f"a{mark}b"] for mark in marks] + [["λόγος"]]))
    (tmp_path / "awkward.tex").write_text(latex_document(awkward), "utf-8")
    for source in (folder / "tables.tex", tmp_path / "awkward.tex"):
        command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", source]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout[-800:]


def test_wrong_targets_are_refused(folder):
    with pytest.raises(AafError, match="a folder is needed"):
        write_report([], folder / "report.html")
    with pytest.raises(AafError, match="must end in"):
        save_table(Table("t", "T", [], []), folder / "table.xlsx")


def rows_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def without_plots(monkeypatch):
    """Drawing takes most of a small report's time."""
    monkeypatch.setattr(writer, "plot_files", lambda plot, size: {"svg": b"<svg/>"})


def test_the_page_opens_with_the_conclusion_of_the_diagnosis(tmp_path, without_plots):
    lists, references = spoken_lists(tmp_path)
    references.write_text(references.read_text().replace("u3,stop,stop\n", ""))
    choices = {"references": references, "layer": "speech", "metric": "wer"}
    page = write_report(lists, tmp_path / "out", **choices).read_text("utf-8")
    found = diagnose(lists, **choices)
    lead = page[: page.index("<nav>")]
    assert all(sentence in lead for sentence in conclusion(found))
    assert "Left out 1 text without gold: u3." in lead
    tables = tmp_path / "out" / "tables"
    summary = [float(row["WER, %"]) for row in rows_of(tables / "diagnosis.csv")]
    assert summary == pytest.approx([300 / 7, 200 / 7, 100 / 7, -100 / 7])
    assert [row["Rating"] for row in rows_of(tables / "ratings.csv")] == list(found.ratings)
    assert "the lowest WER" in page


@pytest.mark.parametrize("ratings", [["all"], ["ADD-MIN"]])
def test_the_runs_own_rating_is_always_tested(tmp_path, without_plots, ratings):
    own = {"name": "OWN", "layers": [{"weight": 1}, {"weight": 2}]}
    runs = [forked("a", [("x", 0.9, 0.1), ("y", 0.1, 0.5)], rating=own)]
    write_report(runs, tmp_path, gold=judged(runs, {"a": {"y"}}), ratings=ratings)
    assert {"OWN", "ADD-MIN"} <= {row["Rating"] for row in rows_of(tmp_path / "tables/chosen.csv")}


def test_a_ranking_metric_is_diagnosed_and_paths_count_by_their_grade(tmp_path, without_plots):
    lists, references = spoken_lists(tmp_path)
    page = write_report(lists, tmp_path / "out", references=references, metric="mrr")
    assert "MRR" in rows_of(tmp_path / "out" / "tables" / "diagnosis.csv")[0]
    assert "the best grade" in page.read_text("utf-8")


def test_a_long_table_is_cut_on_the_page_and_whole_in_its_csv(tmp_path, without_plots, monkeypatch):
    monkeypatch.setattr(writer, "_MOST_ROWS", 4)
    lists, references = spoken_lists(tmp_path)
    page = write_report(lists, tmp_path / "out", references=references).read_text("utf-8")
    assert "The first 4 of 6 rows; tables/texts.csv has all." in page
    assert len(rows_of(tmp_path / "out" / "tables" / "texts.csv")) == 6
