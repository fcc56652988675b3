import math
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import normal
from aaf_desktop.files.decoding import read_text, stream_lines
from aaf_desktop.files.tables.table_files import parse_number, read_table, write_table
from aaf_desktop.files.xml_files import read_xml
from aaf_desktop.files.yaml_files import read_yaml
from aaf_desktop.sources.texts_to_explore import read_texts
from tests.mutations import SAVED_AS, damaged

CLEAN = 'id,text\na,"café, please"\nb,open the door\n'
TEXTS = [("a", "café, please"), ("b", "open the door")]


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_is_read_in_any_encoding(tmp_path, way):
    (tmp_path / "T é.CSV").write_bytes(SAVED_AS[way](CLEAN))
    assert read_texts(tmp_path / "T é.CSV") == TEXTS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "sep=;\nID;Text\na;café, please\n\n;\nb;open the door"),
        (
            "t.csv",
            "My sentences, 2026\n\nnote\t Text \tid\nx\tcafé, please\ta\n\topen the door\tb\n",
        ),
        ("t.csv", 'a,"café, please"\nb,open the door'),
        ("t.json", '{"a": "café, please", "b": "open the door"}'),
        ("t.jsonl", '{"id": "a", "text": "café, please"}\n\n{"ID": "b", "text": "open the door"}'),
    ],
)
def test_a_table_is_read_in_any_layout(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    assert read_texts(tmp_path / name) == TEXTS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "id,text\na,one, two\n", "line 2: the row has 3 cells"),
        ("t.csv", 'id,text\na,"one\nb,two\n', "line 2: a quote mark is never closed"),
        ("t.csv", "id,text\na,one\na,two\n", 'line 3: the id "a" is given twice'),
        ("t.csv", "id,words\na,one\n", 'no column "text"'),
        ("t.json", '{"a": "one", "a": "two"}', 'the id "a" is given twice'),
        ("t.txt", "\n\n", "there are no texts"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(AafError, match=message):
        read_texts(tmp_path / name)


def test_damaged_utf8_is_not_taken_for_windows_text(tmp_path):
    (tmp_path / "t.txt").write_bytes("café ".encode() + b"\xe9")
    with pytest.raises(AafError, match="byte 6: the text is not valid UTF-8"):
        read_text(tmp_path / "t.txt")


@pytest.mark.parametrize(
    ("text", "number"),
    [("0,5", 0.5), ("50 %", 0.5), ("−3e2", -300), ("1,234.5", 1234.5), ("1.234,5", 1234.5)],
)
def test_numbers_are_read_as_people_write_them(text, number):
    assert parse_number(text) == number


def test_an_ambiguous_number_is_refused_and_a_blank_is_unknown():
    with pytest.raises(AafError, match="fraction or thousands"):
        parse_number("1,234")
    assert parse_number("1,234", decimal_comma=True) == 1.234
    assert math.isnan(parse_number(" "))


def test_formulas_are_disarmed(tmp_path):
    write_table(tmp_path / "t.csv", ["a", "b"], [["=1+1", -1]])
    assert (tmp_path / "t.csv").read_text().splitlines()[1] == "'=1+1,-1"


cells = (
    st.text(st.sampled_from("aé='+-\",;\t\n字"), min_size=1).map(normal).map(str.strip).filter(bool)
)


@given(rows=st.lists(st.tuples(cells, cells), max_size=4))
def test_what_is_written_is_read_back(tmp_path, rows):
    write_table(tmp_path / "t.csv", ["one", "two"], rows)
    assert [
        (r["one"], r["two"]) for r in read_table(tmp_path / "t.csv", ["one", "two"]).rows
    ] == rows


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("t.csv", CLEAN, read_texts),
        ("t.json", '{"a": "one", "b": "two"}', read_texts),
        ("t.xml", '<?xml version="1.0" encoding="latin2"?><a b="c"><d/>é</a>', read_xml),
        ("t.yaml", "a: [1, &x 2, *x]\nb: 2001-01-01", lambda path: read_yaml(path)[0].value()),
    ],
)
@given(data=st.data())
def test_a_damaged_file_gives_a_result_or_our_error(tmp_path, name, text, read, data):
    (tmp_path / name).write_bytes(data.draw(damaged(text.encode())))
    with suppress(AafError):
        assert read(tmp_path / name) is not None


@pytest.mark.parametrize("entity", ['SYSTEM "other.xml"', '"&amp;&b;&b;"'])
def test_an_xml_entity_is_neither_fetched_nor_multiplied(tmp_path, entity):
    (tmp_path / "t.xml").write_text(f'<!DOCTYPE a [<!ENTITY b "x"><!ENTITY c {entity}>]><a>&c;</a>')
    with pytest.raises(AafError, match='entity "c"'):
        read_xml(tmp_path / "t.xml")


@pytest.mark.parametrize("name", ["t.tsv", "t.txt"])
def test_quote_marks_that_quote_no_cell_are_text(tmp_path, name):
    (tmp_path / name).write_text('utt_id\tUtterance\n1\t"Stop," he said\n2\t"a ""b""" \n')
    assert read_texts(tmp_path / name) == [("1", '"Stop," he said'), ("2", '"a ""b"""')]


def test_yaml_reads_an_exponent_as_a_number(tmp_path):
    (tmp_path / "t.yaml").write_text("rate: 1e-3")
    assert read_yaml(tmp_path / "t.yaml")[0].value() == {"rate": 0.001}


@given(
    text=st.text(st.sampled_from("aé€\n\r"), max_size=12),
    padding=st.integers(4090, 4096),
    chunk=st.integers(1, 5),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]),
)
def test_a_streamed_file_reads_as_the_whole_one_wherever_its_blocks_end(
    tmp_path, monkeypatch, text, padding, chunk, encoding
):
    monkeypatch.setattr("aaf_desktop.files.decoding._CHUNK", chunk)
    whole = "x" * padding + text + "."
    (tmp_path / "t.txt").write_bytes(whole.encode(encoding))
    lines = whole.replace("\r\n", "\n").replace("\r", "\n")
    assert "".join(stream_lines(tmp_path / "t.txt")) == read_text(tmp_path / "t.txt") == lines
