import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import AafError, diagnose, open_dataset
from aaf_desktop.basics import limits
from aaf_desktop.files.tables.table_files import read_table, stream_table
from aaf_desktop.sources.texts_to_explore import read_texts
from tests.mutations import damaged
from tests.sources.samples import hypotheses, read
from tests.workbooks import PARTS, write_workbook, zipped

LISTS = [
    ["Text ID", "layer", "value", "confidence"],
    [1, "speech", "café", 0.75],
    [1, "speech", 24, 0.25],
]
READ = [("1", "speech", "café", 0.75), ("1", "speech", "24", 0.25)]
either = pytest.mark.parametrize("suffix", PARTS)


@either
def test_a_table_is_found_below_a_title_and_on_a_later_sheet(tmp_path, suffix, caplog):
    sheets = {"Notes": [["made in May"]], "Lists": [["Results"], [], *LISTS], "Empty": []}
    assert hypotheses(read(write_workbook(tmp_path / f"b{suffix}", sheets))) == READ
    assert f'The sheet "Lists" of b{suffix} is read, and not "Notes"' in caplog.text


@either
def test_an_option_names_the_sheet(tmp_path, suffix):
    path = write_workbook(tmp_path / f"b{suffix}", {"Old": LISTS[:2], "New": LISTS})
    assert hypotheses(read(path, sheet="new")) == READ
    with pytest.raises(AafError, match=r'no sheet "Nev". Did you mean "New"'):
        read(path, sheet="Nev")


@either
def test_a_fault_names_the_sheet_and_the_row(tmp_path, suffix):
    path = write_workbook(tmp_path / f"b{suffix}", [*LISTS, [], [2, "speech", "x", "high"]])
    with pytest.raises(AafError, match='sheet "Sheet1", row 5, column "confidence": "high"'):
        read(path)


@either
def test_workbooks_serve_as_references_gold_texts_and_wide_tables(tmp_path, suffix):
    def book(name, rows):
        return write_workbook(tmp_path / f"{name}{suffix}", rows)

    lists = book("lists", LISTS)
    by_references = diagnose(
        lists, references=book("r", [["id", "speech"], [1, 24]]), metric="accuracy"
    ).data()
    gold = book("g", [["text_id", "layer", "value", "correct"], [1, "speech", 24, True]])
    by_gold = diagnose(lists, gold=gold).data()
    assert [(own["greedy"], own["best"]) for own in (by_references, by_gold)] == [(0, 1), (0, 1)]
    assert read_texts(book("t", [["id", "text"], [7, "hello"]])) == [("7", "hello")]
    assert read(book("w", [["id", "hyp1", "hyp2"], [1, "a", "b"]])).values == ["a", "b"]
    assert [row["value"] for row in stream_table(lists, ["value"])] == ["café", "24"]


@either
def test_the_lab_reads_questions_and_words_from_workbooks(tmp_path, suffix):
    from aaf_desktop.lab.experiments.choices import recognised_reader
    from aaf_desktop.lab.game.word_list import read_word_list

    assert (
        recognised_reader(write_workbook(tmp_path / f"q{suffix}", [["question"], ["why"]])) == "CSV"
    )
    words = write_workbook(tmp_path / f"w{suffix}", [["word", "count"], ["crane", 3], ["slate", 1]])
    assert list(read_word_list(words).words) == ["crane", "slate"]


def test_a_cell_with_an_error_is_blank_with_a_notice(tmp_path, caplog):
    cells = (
        '<c r="A4"><v>1</v></c><c r="B4" t="str"><v>speech</v></c><c r="C4" t="e"><v>#NAME?</v></c>'
    )
    path = write_workbook(tmp_path / "b.xlsx", LISTS, further_rows=f'<row r="4">{cells}</row>')
    assert hypotheses(read(path)) == [*READ, ("1", "speech", "", None)]
    assert "1 cell holds an error" in caplog.text


@pytest.mark.parametrize("stored", ["<v/>", "<v></v>", ""])
def test_a_formula_without_a_result_is_refused_with_its_cell(tmp_path, stored):
    row = f'<row r="4"><c r="A4"><v>1</v></c><c r="D4"><f>EXP(-1)</f>{stored}</c></row>'
    with pytest.raises(AafError, match='sheet "Sheet1", cell D4: the cell holds a formula'):
        read(write_workbook(tmp_path / "b.xlsx", LISTS, further_rows=row))


def test_a_formula_that_a_spreadsheet_computed_is_its_result(tmp_path):
    cells = (
        '<c r="A4"><v>1</v></c><c r="B4" t="str"><f>B3</f><v>speech</v></c>'
        '<c r="C4" t="str"><f>""</f><v></v></c><c r="D4"><f t="shared" si="0"/><v>0</v></c>'
    )
    path = write_workbook(tmp_path / "b.xlsx", LISTS, further_rows=f'<row r="4">{cells}</row>')
    assert hypotheses(read(path)) == [*READ, ("1", "speech", "", 0)]


def test_an_unreadable_workbook_is_refused_with_the_real_cause(tmp_path):
    path = write_workbook(tmp_path / "b.xlsx", LISTS)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(AafError, match=r"cannot be read \(BadZipFile: File is not a zip file"):
        read(path)


def test_a_merged_id_holds_for_all_its_rows(tmp_path):
    rows = [*LISTS[:2], ["", *LISTS[2][1:]]]
    assert hypotheses(read(write_workbook(tmp_path / "b.xlsx", rows, merged="A2:A3"))) == READ


def test_the_content_tells_a_workbook_from_text(tmp_path):
    data = write_workbook(tmp_path / "b.xlsx", LISTS).read_bytes()
    for name, content in {"b.csv": data, "b": data, "b.xlsx.gz": gzip.compress(data)}.items():
        (tmp_path / name).write_bytes(content)
        assert open_dataset(tmp_path / name).path_counts == [2]
    assert read(tmp_path / "text.xls", "id\tvalue\nu\ta\n").values == ["a"]


FAR_CELL = {
    ".xlsx": '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
    ".ods": '<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
    'table:number-columns-repeated="1000" office:value-type="float" office:value="1"/>'
    "</table:table-row>",
}
FAR_FORMATTING = {
    ".xlsx": '<row r="1048576"><c r="XFD1048576" s="1"/></row>',
    ".ods": '<table:table-row table:number-rows-repeated="1048000"><table:table-cell '
    'table:number-columns-repeated="1024"/></table:table-row>',
}


@either
def test_a_far_cell_is_refused_but_far_formatting_is_not(tmp_path, suffix):
    path = write_workbook(tmp_path / f"b{suffix}", LISTS, further_rows=FAR_CELL[suffix])
    with pytest.raises(AafError, match="beyond the limit of 50,000,000 cells"):
        read(path)
    assert (
        hypotheses(read(write_workbook(path, LISTS, further_rows=FAR_FORMATTING[suffix]))) == READ
    )


def test_the_unpacked_size_has_a_limit(tmp_path, monkeypatch):
    path = tmp_path / "b.xlsx"
    parts = PARTS[".xlsx"]({"S": LISTS}) | {"xl/padding.xml": " " * 2**21}
    path.write_bytes(zipped(parts))
    monkeypatch.setattr(limits, "TEXT_FILE_BYTES", 2**20)
    with pytest.raises(AafError, match="unpacked, the workbook is larger than the limit of 1 MiB"):
        read_table(path)


@either
@given(data=st.data())
def test_a_damaged_workbook_ends_in_a_result_or_our_own_error(tmp_path, suffix, data):
    parts = PARTS[suffix]({"S": LISTS})
    if name := data.draw(st.sampled_from([None, *parts])):
        content = zipped(parts | {name: data.draw(damaged(parts[name].encode()))})
    else:
        content = data.draw(damaged(zipped(parts)))
    (tmp_path / f"b{suffix}").write_bytes(content)
    with suppress(AafError):
        assert open_dataset(tmp_path / f"b{suffix}").ids
