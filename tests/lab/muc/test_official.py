"""The scorer against the published results of MUC-3 and MUC-4."""

import csv

import pytest

from aaf_desktop.lab.muc.counts import MucCounts
from aaf_desktop.lab.muc.templates import read_templates
from aaf_desktop.lab.muc.tool import run_muc

SITES = ("BBN", "GE", "MDC", "MITRE", "NYU", "UMASS", "USC")
COUNTS = ("pos", "act", "cor", "par", "inc", "icr", "ipa", "spu", "mis", "non")
MEASURES = {"recall": "REC", "precision": "PRE", "overgeneration": "OVG", "fallout": "FAL"}


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def figure(cell):
    return int(cell) if cell.isdigit() else None


@pytest.fixture(scope="module")
def folder(reference):
    return reference / "muc" / "muc4"


@pytest.fixture(scope="module")
def results(folder, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AAF_HOME", str(tmp_path_factory.mktemp("home")))
        outcome = run_muc(
            key=folder / "keys" / "key-tst3.v2",
            responses=[folder / "responses" / f"{site}.response.tst3" for site in SITES],
            judgments=[folder / "official" / "final-history-nrad.tst3"],
            details=True,
        )
    return dict(zip(SITES, outcome.data, strict=True))


@pytest.fixture(scope="module")
def totals(folder):
    return table(folder / "official" / "totals.csv")


def test_the_muc3_example(reference):
    stem = reference / "muc" / "muc3" / "tst1-0080"
    (result,) = run_muc(
        key=stem.with_suffix(".key"), responses=[stem.with_suffix(".response")]
    ).data
    row = result["rows"]["MATCHED/MISSING"]
    assert result["schema"] == "MUC-3"
    assert [row[name] for name in COUNTS] == [12, 10, 9, 1, 0, 0, 0, 0, 2, 7]
    assert [row[name] for name in MEASURES] == [79, 95, 0, None]


def test_every_percentage_of_the_umass_table_follows_from_its_counts(reference):
    rows = table(reference / "muc" / "muc3" / "umass-tst2-score-report.csv")
    assert len(rows) == 22
    for row in rows:
        counts = MucCounts(**{name: int(row[name.upper()]) for name in COUNTS[2:]})
        ours = (counts.pos, counts.act, counts.recall, counts.precision, counts.overgeneration)
        assert ours == tuple(int(row[name]) for name in ("POS", "ACT", "REC", "PRE", "OVG"))


def test_mdc_has_every_official_figure(results, totals):
    columns = {name: name.upper() for name in COUNTS} | MEASURES
    official = {
        row["row"]: {name: figure(row[column]) for name, column in columns.items()}
        for row in totals
        if row["system"] == "MDC"
    }
    assert results["MDC"]["rows"] == official
    assert list(results["MDC"]["f"].values()) == [24.0, 27.27, 21.43]


def test_mdc_has_every_official_pair(results, folder):
    rows = [r for r in table(folder / "official" / "MDC.pairs.csv") if r["status"] == "matched"]
    official = {(row["message"], row["key"].split()[0], row["response"]): row for row in rows}
    ours = {
        (pair["message"], pair["key"], pair["response"]): pair["slots"]
        for pair in results["MDC"]["templates"]
        if pair["status"] == "matched"
    }
    assert ours.keys() == official.keys()
    for pair, slots in ours.items():
        for slot, cell in slots.items():
            assert " ".join(str(cell[name]) for name in COUNTS) == official[pair][slot]


@pytest.mark.parametrize("site", SITES)
def test_each_site_is_within_two_points(results, totals, site):
    (official,) = (row for row in totals if (row["system"], row["row"]) == (site, "ALL TEMPLATES"))
    ours = results[site]["rows"]["ALL TEMPLATES"]
    assert abs(ours["recall"] - int(official["REC"])) <= 2
    assert abs(ours["precision"] - int(official["PRE"])) <= 2


def test_real_files_are_read_without_complaint(folder, muc4, caplog):
    files = {path.name: read_templates(path, muc4) for path in folder.glob("[kr]e[ys]*/*")}
    assert len(files) == 9
    for name, size in (("key-tst3.v2", (123, 21)), ("key-tst1.v7", (85, 6))):
        templates = [each for some in files[name].messages.values() for each in some]
        assert (len(templates), sum(each.optional for each in templates)) == size
    assert not caplog.text
