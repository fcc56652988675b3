import base64
import csv
import re
import shutil
import subprocess

import pytest

from aaf_desktop.model.errors import AafError
from aaf_desktop.model.table import Table
from aaf_desktop.model.version import __version__
from aaf_desktop.report.latex import latex_document, latex_table
from aaf_desktop.report.table_files import save_table
from aaf_desktop.report.writer import write_report
from tests.judged import judged, toy_runs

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
    assert len(pictures) == 7 and all(b"<svg" in base64.b64decode(data) for data in pictures)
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
    assert len(names("tables/*.csv")) == (folder / "report.html").read_text("utf-8").count(
        "<table>"
    )
    assert names("plots/*.png") == names("plots/*.svg") == names("plots/*.pdf")
    assert "ranks-box.full" in names("plots/*.png")


def test_a_csv_table_names_its_rule_and_its_texts(folder):
    with (folder / "tables" / "baseline.csv").open(encoding="utf-8-sig") as file:
        rows = {(row["Layer"], row["Measure"]): row for row in csv.DictReader(file)}
    senses = rows["Senses", "F1"]  # the first sense is right for 1 of 2, 0 of 1, 1 of 2, 1 of 2
    assert (senses["Undefined"], senses["Texts"], senses["Mean"]) == ("zero", "4", "0.375")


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
