import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aaf_desktop import AafError
from aaf_desktop.files.decoding import read_text
from aaf_desktop.files.tables import delimited
from aaf_desktop.files.tables.columns import read_columns
from aaf_desktop.files.tables.table_files import read_table

NAMES = ["text", "value"]
cells = st.sampled_from(
    [
        "a",
        " b ",
        "",
        "é",
        "e\u0301",
        "'=1",
        "it's",
        '"q"',
        '"x,y"',
        '"two\nlines"',
        '"a" b',
        'a "b',
        '"a ""b"""',
        "text",
        "Value",
        ' "p" ',
    ]
)
rows = st.lists(st.lists(cells, min_size=2, max_size=2) | st.lists(cells, max_size=3), max_size=8)


def outcome(read):
    try:
        return read()
    except AafError as error:
        return str(error)


@settings(max_examples=400)
@given(
    rows=rows,
    mark=st.sampled_from(",;\t"),
    title=st.sampled_from(["", "Results\n\n", "x" * 4090 + "\r\n"]),
    chunk=st.sampled_from([1, 12, 2**19]),
    end=st.sampled_from(["", "\n", "\r\n"]),
)
def test_the_fast_path_reads_exactly_what_the_slow_one_does(
    tmp_path, monkeypatch, rows, mark, title, chunk, end
):
    monkeypatch.setattr("aaf_desktop.files.decoding._CHUNK", chunk)
    path = tmp_path / "t.csv"
    path.write_bytes((title + "\n".join(map(mark.join, [NAMES, *rows])) + end).encode())

    def slow():
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "stream_text", lambda path: iter([read_text(path)]))
            patch.setattr(delimited, "_split_at_once", lambda text, layout: None)
            return [(row.place, dict(row.cells)) for row in read_table(path, known=NAMES).rows]

    def fast():
        table = read_columns(path, NAMES)
        return [
            (table.place(n), {name: own[n] for name, own in table.cells.items()})
            for n in range(table.count)
        ]

    assert outcome(fast) == outcome(slow)


@pytest.mark.parametrize("cell", ["1_000", "0x10", "1,234"])
def test_what_only_python_takes_for_a_number_is_refused_with_its_place(tmp_path, cell):
    (tmp_path / "t.tsv").write_text(f"text\tvalue\na\t1\nb\t{cell}\n")
    with pytest.raises(AafError, match='line 3, column "value"'):
        read_columns(tmp_path / "t.tsv", NAMES).numbers("value")
