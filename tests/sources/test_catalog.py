import bz2
import gzip
import json
import lzma
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import AafError, open_dataset
from aaf_desktop.basics import limits
from aaf_desktop.sources.format_catalog import formats, recognised_format
from aaf_desktop.sources.path_kinds import path_kind
from tests.mutations import SAVED_AS, damaged
from tests.sources.samples import SOURCES, json_lines, read, write_source
from tests.workbooks import write_workbook, zipped

FROZEN = Path(__file__).parents[1] / "frozen"


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("saved", SAVED_AS)
def test_each_format_is_recognised_however_it_was_saved(tmp_path, name, saved):
    path = write_source(tmp_path, name, SAVED_AS[saved])
    assert recognised_format(path).name == name
    assert list(read(path).values) == ["café", "cave"]
    assert path_kind(path) == "source"


@pytest.mark.parametrize("name", sorted(SOURCES.keys() - {"espnet"}))
@pytest.mark.parametrize("file", ["data", "data.txt", "data.json", "data.csv"])
def test_the_content_decides_and_not_the_name(tmp_path, name, file):
    path = write_source(tmp_path, name).rename(tmp_path / file)
    if (name, file) in (("table", "data.json"), ("wide", "data.json")):
        with pytest.raises(AafError, match="not valid JSON"):
            open_dataset(path)
    else:
        assert list(read(path).values) == ["café", "cave"]


@pytest.mark.parametrize("name", SOURCES)
@given(data=st.data())
def test_damage_ends_in_a_result_or_our_own_error(tmp_path, name, data):
    path = write_source(tmp_path, name)
    file = tmp_path / data.draw(st.sampled_from(list(SOURCES[name])))
    file.write_bytes(data.draw(damaged(file.read_bytes())))
    path_kind(path)
    for options in ({}, {"format": name}):
        with suppress(AafError):
            assert all(run.path_count for run in open_dataset(path, **options))


BESIDE = {
    "ref.trn": "café (a-u)\n",
    "lines": "u café\n",
    "topics": "<top><num> Number: u <title> café\n<desc> x</top>",
    "table.csv": "id,text,reference\nu,hi,café\n",
    "map.json": '{"u": "café"}',
    "batch.jsonl": '{"custom_id": "u", "body": {"messages": [{"role": "user", "content": "a"}]}}',
    "dev.json": '{"data": [{"paragraphs": [{"context": "a", "qas": '
    '[{"id": "u", "question": "a", "answers": [{"text": "café"}]}]}]}]}',
}


@pytest.mark.parametrize("name", BESIDE)
@given(data=st.data())
def test_damaged_references_and_texts_end_in_a_result_or_our_own_error(tmp_path, name, data):
    source, file = write_source(tmp_path, "json"), tmp_path / name
    file.write_bytes(data.draw(damaged(BESIDE[name].encode())))
    for option in ("references", "texts"):
        with suppress(AafError):
            assert list(open_dataset(source, **{option: file}).ids) == ["u", "v"]


UNKNOWN = {
    "lattice.slf": b"VERSION=1.0\nN=2 L=1\nI=0 t=0.0\nJ=0 S=0 E=1 W=hello, you\n",
    "words.ctm": b"u1 1 0.10 0.20 hello 0.9\nu1 1 0.30 0.20 you 0.8\n",
    "references.txt": b"103-1240-0000 ONE\n103-1240-0001 TWO\n",
    "lists.xml": b'<?xml version="1.0"?>\n<hyp id="text" name="score">a, b</hyp>\n',
    "paper.pdf": b"%PDF-1.7",
    "letter.docx": zipped({"word/document.xml": "<w/>"}),
    "settings.json": b'{"beam": 5, "model": {"name": "x"}}',
    "numbers.json": b"[1, 2, 3]",
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_another_format_is_refused_with_the_list_of_ours(aaf, tmp_path, name):
    (tmp_path / name).write_bytes(UNKNOWN[name])
    for command in (["diagnose"], ["import", "-o", tmp_path / "new.aafset"]):
        result = aaf(*command, tmp_path / name)
        assert result.code == 2
        assert all(known.title in " ".join(result.err.split()) for known in formats())
        assert not any(advice in result.err for advice in ("CSV", "comma", "quote", "header"))


@pytest.mark.parametrize(
    ("file", "named", "kind"),
    [
        ("study-1.aafstudy", "a study", "study"),
        ("rating-1.json", "a saved rating", "rating"),
        ("judgments-1.json", "a file of judgments", "judgments"),
        ("results-1.aafresults", "a participant's answers", "results"),
        ("key-1.aafkey", "the key of a study", "runs"),
        ("journal-1.jsonl", "a journal file", "runs"),
    ],
)
def test_our_other_files_are_named_as_what_they_are(file, named, kind):
    with pytest.raises(AafError, match=f"this is {named}"):
        open_dataset(FROZEN / file)
    assert path_kind(FROZEN / file) == kind


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("t.txt", "open the door\n", "texts"),
        ("t.csv", "id,text\na,open the door\n", "texts"),
        ("r.tsv", "utt\ttranscript\tintent\na\thi\tgreet\nb\tbye\tleave\n", "references"),
        ("r.json", '{"a": ["hi"], "b": "bye"}', "references"),
        ("qrels", "q1 0 d1 1\n", "references"),
        ("g.csv", "text,layer,value,class\nhi,0,a,correct\n", "judgments"),
        ("h.csv", "utt,guess,p\na,hi,0.5\na,high,0.4\n", "source"),
        ("h.run", "q1 Q0 d1 1 2.5 bm25\n", "source"),
    ],
)
def test_a_dropped_file_is_told_by_what_it_holds(tmp_path, name, text, kind):
    (tmp_path / name).write_text(text)
    assert path_kind(tmp_path / name) == kind


def test_a_dropped_workbook_is_told_by_its_header(tmp_path):
    assert (
        path_kind(write_workbook(tmp_path / "r.xlsx", [["id", "intent"], [1, "a"]])) == "references"
    )
    assert path_kind(write_workbook(tmp_path / "h.ods", [["id", "hyp"], [1, "a"]])) == "source"


@pytest.mark.parametrize(
    ("pack", "named"),
    [(lzma.compress, "an xz archive"), (bz2.compress, "a bzip2"), (b"\0%b".__mod__, "NUL bytes")],
)
def test_a_source_that_is_no_text_is_refused_as_what_it_is(tmp_path, pack, named):
    (tmp_path / "nbest").write_bytes(pack(b"0 ||| a small house ||| ||| 1\n"))
    with pytest.raises(AafError, match=named):
        read(tmp_path / "nbest")


def test_a_table_without_a_header_is_asked_for_one(tmp_path):
    with pytest.raises(AafError, match="Add a first row that names the columns"):
        read(tmp_path / "run.tsv", "1048585\t7187158\t1\n1048585\t7187157\t2\n")


def test_an_empty_file_and_a_damaged_archive_are_called_so(tmp_path):
    with pytest.raises(AafError, match="the file is empty"):
        read(tmp_path / "nbest", "\n")
    (tmp_path / "nbest.gz").write_bytes(gzip.compress(b"0 ||| a ||| ||| 1\n" * 9)[:-12])
    with pytest.raises(AafError, match="gzip archive is damaged"):
        read(tmp_path / "nbest.gz")


@pytest.mark.parametrize(
    "text",
    [
        "text,stage,hyp1,hyp2,p\nhi,asr,a,b,1\n",
        json_lines({"text": "hi", "stage": "asr", "hyp1": "a", "p": 1, "tags": ["x"]}),
    ],
)
def test_naming_a_rows_columns_makes_it_our_table_whatever_else_it_holds(tmp_path, text):
    columns = {"layer": "stage", "value": "hyp1", "confidence": "p"}
    rows = read(tmp_path / "table", text, columns=columns)
    assert (list(rows.layers), list(rows.values)) == (["asr"], ["a"])


def test_ids_like_fairseqs_leave_a_table_a_table(tmp_path):
    assert list(read(tmp_path / "t.tsv", "id\tscore\tvalue\nH-1\t0.5\ta\n").values) == ["a"]


def test_a_misspelt_format_gets_a_suggestion(tmp_path):
    with pytest.raises(AafError, match='Did you mean "moses"'):
        read(write_source(tmp_path, "moses"), format="mosse")


@pytest.mark.parametrize(
    ("limit", "value", "text", "message"),
    [
        ("FILE_BYTES", 10, "0 ||| a ||| ||| 1\n", "larger than the limit"),
        ("LINE_CHARACTERS", 100, f"0 ||| {'a' * 2**20} ||| ||| 1\n", "line is longer than"),
        ("NAMED_SCORES", 2, "0 ||| a ||| x= 1 2 3 ||| 1\n", "more named scores"),
        ("TEXTS", 1, "0 ||| a ||| ||| 1\n1 ||| a ||| ||| 1\n", "more texts than the limit"),
        ("JSON_DEPTH", 1024, '{"a":' * 5000 + "1" + "}" * 5000, "1,024 levels"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_source_beyond_a_limit_is_refused(tmp_path, monkeypatch, limit, value, text, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(AafError, match=message):
        read(tmp_path / "source", text)


@pytest.mark.parametrize("word", ["cave", "café"])
def test_an_archive_is_held_to_the_limit_by_what_it_unpacks_to(tmp_path, monkeypatch, word):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**16)
    (tmp_path / "n.gz").write_bytes(gzip.compress(f"0 ||| {word} ||| ||| 1\n".encode() * 2**13))
    with pytest.raises(AafError, match="larger than the limit"):
        read(tmp_path / "n.gz")


def test_an_endless_line_is_refused_before_the_archive_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 2**17)
    (tmp_path / "n.gz").write_bytes(gzip.compress(b"0 ||| " + b"a" * 2**23)[:-9])
    with pytest.raises(AafError, match="line is longer than"):
        read(tmp_path / "n.gz")


def test_a_recording_is_found_again_from_another_folder(aaf, tmp_path, monkeypatch):
    (tmp_path / "wav").mkdir()
    (tmp_path / "wav" / "u.wav").touch()
    record = {"id": "u", "audio": "wav/u.wav", "image": "https://example.org/u.png", "hyps": ["a"]}
    (tmp_path / "l.jsonl").write_text(json_lines(record))
    (tmp_path / "t.csv").write_text("text_id,value,audio\nu,a,wav\\u.wav\n")
    (tmp_path / "plain.csv").write_text("text_id,value\nu,a\n")
    (tmp_path / "r.csv").write_text("id,reference,audio\nu,a,wav/u.wav\n")
    monkeypatch.chdir(tmp_path / "wav")
    for source in (["../l.jsonl"], ["../t.csv"], ["../plain.csv", "--references", "../r.csv"]):
        assert aaf("import", *source, "-o", "d.aafset").code == 0
        assert open_dataset("d.aafset").column("audio") == [str(tmp_path / "wav" / "u.wav")]
    assert open_dataset("../l.jsonl").column("image") == [record["image"]]


PLUGIN = """
from aaf_desktop import Format, RowCollector, numbered_lines

def read(path, options, progress):
    found = RowCollector()
    for _, line in numbered_lines(path, progress):
        text_id, *guesses = line.split(" >> ")
        for guess in guesses:
            found.add(text_id, "guess", guess)
    return found.finish()

FORMAT = Format("arrows", "lines with arrows", lambda path, start: " >> " in start, read)
FAILING = Format("failing", "nothing", lambda path, start: 1 / 0, read)
"""


def test_a_package_adds_a_format_and_its_faults_stop_no_other(aaf, tmp_path, monkeypatch):
    (tmp_path / "arrows.py").write_text(PLUGIN)
    about = tmp_path / "arrows-1.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Name: arrows\nVersion: 1\n")
    points = "[aaf.formats]\narrows = arrows:FORMAT\nabsent = nowhere:X\nfailing = arrows:FAILING\n"
    (about / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "arrows", raising=False)
    (tmp_path / "lists").write_text("u1 >> a >> b\n")
    (tmp_path / "r.json").write_text(json.dumps({"u1": "b"}))
    result = aaf("diagnose", tmp_path / "lists", "--references", tmp_path / "r.json", "--json")
    assert (result.json["greedy"], result.json["best"]) == (0, 1)
    assert '"absent" cannot be loaded' in result.err
    assert list(read(tmp_path / "lists", format="arrows:FORMAT").values) == ["a", "b"]
    assert list(read(write_source(tmp_path, "moses")).values) == ["café", "cave"]
