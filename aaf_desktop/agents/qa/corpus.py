"""The articles that questions are answered from: a SQuAD file, or the user's text files."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from aaf_desktop.agents.qa.entries import Article, QaEntry, files_in
from aaf_desktop.agents.qa.sentences import sentence_spans
from aaf_desktop.agents.qa.squad import read_squad
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import natural_key, normal
from aaf_desktop.files.decoding import read_text, stem_of, suffix_of
from aaf_desktop.files.places import RESOURCES

SAMPLE_CORPUS = RESOURCES / "qa" / "corpus.json"

_TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown", ".rst")
_PASSAGE = 1200  # characters; about what a reader model takes in at once
_HEADING = re.compile(r"#{1,6} +(.*)")


@dataclass(frozen=True)
class Corpus:
    """`entries` are the questions that came with the articles, if any did."""

    articles: Sequence[Article]
    entries: Sequence[QaEntry] = ()


def read_corpus(path: Path, progress: Progress = quiet) -> Corpus:
    progress(f"Reading {path.name}")
    if not path.exists():
        raise AafError("there is no such file or folder", file=path, remedy="Check the path.")
    files = _text_files(path)
    if suffix_of(path) == ".json" or (not files and files_in(path, [".json"])):
        return read_squad_corpus(path)
    articles: list[Article] = []
    for done, file in enumerate(files):
        progress(f"Reading {path.name}", done, len(files))
        articles += _articles(
            file, file.name if file == path else file.relative_to(path).as_posix()
        )
    if not articles:
        remedy = "A corpus is a SQuAD file (.json), a text file, or a folder of .txt or .md files."
        raise AafError("there is no text here", file=path, remedy=remedy)
    return Corpus(articles)


def read_squad_corpus(path: Path) -> Corpus:
    paragraphs = list(read_squad(path))
    entries = [entry for _, asked in paragraphs for entry in asked]
    return Corpus([article for article, _ in paragraphs], entries)


def _text_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in path.rglob("*")
        if suffix_of(file) in _TEXT_SUFFIXES
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and file.is_file()
    ]
    return sorted(found, key=lambda file: natural_key(str(file)))


def _articles(file: Path, name: str) -> Iterator[Article]:
    """A file's paragraphs. Its name and the heading above are searched along with each."""
    topic = title = normal(stem_of(file)).replace("_", " ")
    count = 0
    for block in re.split(r"\n\s*\n|^(#{1,6} .*)", read_text(file), flags=re.MULTILINE):
        text = " ".join((block or "").split())
        if heading := _HEADING.fullmatch(text):
            title = f"{topic} {heading[1]}"
            continue
        for passage in _passages(text):
            count += 1
            yield Article(f"{normal(name)}, passage {count}", passage, title)


def _passages(paragraph: str) -> Iterator[str]:
    """A long paragraph is cut between sentences, and an endless sentence between words."""
    passage = ""
    for start, end in sentence_spans(paragraph):
        for piece in textwrap.wrap(paragraph[start:end], _PASSAGE):
            if passage and len(passage) + len(piece) > _PASSAGE:
                yield passage
                passage = ""
            passage = f"{passage} {piece}".lstrip()
    if passage:
        yield passage
