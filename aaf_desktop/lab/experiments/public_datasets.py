"""The file formats of UIUC, QA-CHAVE, WikiPassageQA and ANTIQUE."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from aaf_desktop.agents.qa.entries import (
    AnswerSource,
    Article,
    GoldAnswer,
    QaEntry,
    files_in,
    split_named,
)
from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.files.decoding import reading, stem_of, stream_lines, suffix_of
from aaf_desktop.files.json_files import read_json, typed
from aaf_desktop.files.tables.table_files import first_lines, stream_table
from aaf_desktop.files.tables.workbooks import WORKBOOK_SUFFIXES
from aaf_desktop.files.xml_files import read_xml

_TABLES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
_UIUC_TYPES = {
    "NUM": "MEASURE",
    "LOC": "LOCATION",
    "HUM": "PERSON",
    **dict.fromkeys(("ENTY", "DESC", "ABBR"), "OTHER"),
}
_RELEVANT_GRADE = 3


def split_files(path: Path, suffixes: Collection[str], wanted: str) -> list[tuple[str, Path]]:
    """A file, or a folder's files that are named after a split, each with that split."""
    if not path.is_dir():
        return [(_split_of(path), path)]
    files = [(split, file) for file in files_in(path, suffixes) if (split := _split_of(file))]
    if not files:
        raise AafError(f"this folder holds no {wanted}", file=path)
    return files


def _split_of(file: Path) -> str:
    name = stem_of(file)
    return split_named(name) or ("test" if name.lower().startswith("trec") else "")


def _lines(file: Path, pattern: str, form: str) -> Iterator[tuple[int, re.Match[str]]]:
    """The lines that are not blank, with their numbers. Each must match the pattern."""
    matches = re.compile(pattern).fullmatch
    for number, line in enumerate(stream_lines(file), 1):
        if not line.strip():
            continue
        if not (found := matches(line.strip())):
            raise AafError(f'the line does not read "{form}"', file=file, place=f"line {number}")
        yield number, found


def read_uiuc(path: Path) -> Iterator[QaEntry]:
    """The tables, or the native label files where there are no tables."""
    if not (files_in(path, _TABLES) if path.is_dir() else suffix_of(path) in _TABLES):
        yield from read_uiuc_labels(path)
        return
    for split, file in split_files(path, _TABLES, "train.csv or test.csv"):
        rows = stream_table(file, ["class", "question"], known=["sub_class"])
        with reading(file):
            for position, row in enumerate(rows):
                fine = row["sub_class"].lower()
                kind = _uiuc_type(row["class"], fine, row.place)
                yield QaEntry(row[""] or str(position), row["question"], kind, fine, (), split)


def read_uiuc_labels(path: Path) -> Iterator[QaEntry]:
    for split, file in split_files(path, (".label", ".txt"), "train.csv or train_5500.label"):
        lines = _lines(file, r"(\w+):(\w+)\s+(.*)", "COARSE:fine question")
        with reading(file):
            for position, (number, line) in enumerate(lines):
                kind = _uiuc_type(line[1], line[2].lower(), f"line {number}")
                yield QaEntry(str(position), line[3], kind, line[2].lower(), (), split)


def _uiuc_type(coarse: str, fine: str, place: str) -> str:
    if (kind := _UIUC_TYPES.get(coarse.upper())) is None:
        remedy = suggest(coarse, _UIUC_TYPES)
        raise AafError(f'there is no class "{coarse}"', place=place, remedy=remedy)
    return "TIME" if (kind, fine) == ("MEASURE", "date") else kind


def read_chave(path: Path) -> Iterator[QaEntry]:
    files = files_in(path, [".xml"]) if path.is_dir() else [path]
    if not files:
        raise AafError("this folder holds no questions.xml", file=path)
    for file in [f for f in files if stem_of(f).lower() == "questions"] or files:
        xml = read_xml(file)
        for asked in xml.root.iter("pergunta"):
            if (text := asked.find("texto")) is None:
                raise xml.error(asked, "<pergunta> has no <texto>")
            yield QaEntry(
                asked.get("id_org", "").strip(),
                _text(text),
                xml.attribute(asked, "tipo").upper(),
                answers=tuple(_chave_answer(answer, asked) for answer in asked.findall("resposta")),
            )


def _chave_answer(answer: Element, asked: Element) -> GoldAnswer:
    number, document = answer.get("n", "").strip(), answer.get("docid", "").strip()
    snippets = tuple(
        AnswerSource(snippet.get("n", "").strip(), text=_text(snippet))
        for snippet in asked.findall("extracto")
        if snippet.get("resposta_n", "").strip() == number
    )
    documents = (AnswerSource(document),) if document else ()
    return GoldAnswer(_text(answer), number, documents, sentences=snippets)


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def read_wiki_passages(path: Path) -> Iterator[QaEntry]:
    for split, file in split_files(path, _TABLES, "train.tsv, dev.tsv or test.tsv"):
        # As published, quote marks are text. A file that was saved again may quote its cells.
        start = first_lines(file).lower()
        quoting = '"question"' in start or "\t" not in start
        for row in stream_table(file, ["qid", "question"], quoting=quoting):
            cells = {name.replace("_", ""): cell for name, cell in row.cells.items()}
            numbers = cells.get("relevantpassages", "")
            if not (cells.get("documentid") and re.fullmatch(r'[\d\s,"]+', numbers)):
                cause = "the row needs a DocumentID, and numbers under RelevantPassages"
                raise AafError(cause, file=file, place=row.place)
            document = AnswerSource(cells["documentid"], cells.get("documentname", ""))
            passages = tuple(map(AnswerSource, re.findall(r"\d+", numbers)))
            yield QaEntry(
                row["qid"],
                row["question"],
                answers=(GoldAnswer(documents=(document,), passages=passages),),
                pre_evaluation_group=split,
                relevant=tuple(f"{document.id}_{passage.id}" for passage in passages),
            )


def wiki_articles(path: Path) -> Iterator[Article]:
    file = _beside(path, ".json", "document_passages")
    with reading(file):
        for document, passages in typed(read_json(file), dict[str, dict[str, str]]).items():
            yield from (Article(f"{document}_{n}", text) for n, text in passages.items())


def read_antique(path: Path) -> Iterator[QaEntry]:
    """Every judged answer is attached with its grade. Those graded 3 or 4 are relevant."""
    for split, file in split_files(path, [".txt"], "antique-test-queries.txt"):
        name = stem_of(file).lower()
        if file != path and not name.endswith("queries"):
            continue
        judged: dict[str, dict[str, GoldAnswer]] = {}
        grades = _beside(file, ".qrel", name.removesuffix("queries").rstrip("-_"))
        form = "question source answer grade"
        for _, line in _lines(grades, r"(\S+)\s+\S+\s+(\S+)\s+(\d)", form):
            judged.setdefault(line[1], {})[line[2]] = GoldAnswer(id=line[2], grade=int(line[3]))
        for _, line in _lines(file, r"(\d+)\s+(.*)", "id, tab, question"):
            answers = tuple(judged.get(line[1], {}).values())
            relevant = tuple(a.id for a in answers if (a.grade or 0) >= _RELEVANT_GRADE)
            yield QaEntry(line[1], line[2], "", "", answers, split, relevant=relevant)


def antique_articles(path: Path) -> Iterator[Article]:
    file = _beside(path, ".txt", "antique-collection")
    for _, line in _lines(file, r"(\d+_\d+)\s*(.*)", "answer id, tab, text"):
        yield Article(line[1], line[2])


def _beside(path: Path, suffix: str, stem: str) -> Path:
    folder = path if path.is_dir() else path.parent
    for file in files_in(folder, [suffix]):
        if stem_of(file).lower() == stem:
            return file
    remedy = "It comes with the dataset; put it there."
    raise AafError(f"this folder holds no {stem}{suffix}", file=folder, remedy=remedy)
