"""A list of words with their letter counts, and how it is read."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import keyword, normal, shorten
from aaf_desktop.files.decoding import read_lines, reading, suffix_of
from aaf_desktop.files.parquet import is_parquet
from aaf_desktop.files.tables.table_files import read_table
from aaf_desktop.files.tables.workbooks import WORKBOOK_SUFFIXES, is_workbook, sheet_lines

LONGEST_WORD = 255
COUNT_CELLS = 100_000_000
"""The limit for words times different letters."""

_HEADERS = ("word", "words")
_COMMENT = re.compile(r"#(!|\s|$)|```")
_BETWEEN_CELLS = re.compile(r"[\t,;]|\s+(?=[\d.]+$)|(?<=\d)[.)]?\s+")
_NUMBER = re.compile(r"[\d.\s]+([eE][+-]?\d+)?%?")


class WordList:
    """Distinct words in their given order. A letter is any character that occurs in them.

    `counts` has a row for each of `words` and a column for each of `letters`, which are in
    code-point order. `most` is the highest count of each letter.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self.words = tuple(dict.fromkeys(words))
        if not self.words:
            raise AafError("there are no words")
        text = "".join(self.words)
        self.letters = "".join(sorted(set(text)))
        if len(self.words) * len(self.letters) > COUNT_CELLS:
            raise AafError(
                f"{len(self.words):,} words over {len(self.letters):,} letters are too many",
                remedy="Shorten the list.",
            )
        self.rows = {word: row for row, word in enumerate(self.words)}
        self.columns = {letter: column for column, letter in enumerate(self.letters)}
        self.counts: NDArray[np.uint8] = np.zeros(
            (len(self.words), len(self.letters)), np.uint8, order="F"
        )
        rows = np.repeat(np.arange(len(self.words)), list(map(len, self.words)))
        columns = np.array([self.columns[letter] for letter in text])
        np.add.at(self.counts, (rows, columns), 1)
        self.most: dict[str, int] = dict(
            zip(self.letters, self.counts.max(axis=0).tolist(), strict=True)
        )

    def __len__(self) -> int:
        return len(self.words)


def read_word_list(path: Path, *, lower: bool = False) -> WordList:
    """One word to a line, with or without figures beside it, or a table with a word column."""
    with reading(path):
        words = []
        for place, word in _entries(path):
            if len(word) > LONGEST_WORD:
                cause = f'"{shorten(word, 30)}" is longer than {LONGEST_WORD} characters'
                raise AafError(cause, place=place, remedy="List one word to a line.")
            words.append(normal(word.lower()) if lower else word)
        return WordList(filter(None, words))


def _entries(path: Path) -> list[tuple[str, str]]:
    if is_parquet(path):
        table = read_table(path)
        only = table.columns[0] if len(table.columns) == 1 else "word"
        table.require([column := next((x for x in _HEADERS if x in table.columns), only)])
        return [(row.place, row[column]) for row in table.rows]
    numbered = sheet_lines(path) if is_workbook(path) else read_lines(path)
    lines = [(f"line {n}", line) for n, line in numbered if not _COMMENT.match(line)]
    if lines and lines[0][1].startswith(("<", "[", "{")):
        cause = "this is XML or JSON, not a list of words"
        raise AafError(cause, place=lines[0][0], remedy="List one word to a line.")
    divided = sum(bool(_BETWEEN_CELLS.search(line)) for _, line in lines)
    if divided * 2 <= len(lines) and suffix_of(path) not in (".csv", ".tsv", *WORKBOOK_SUFFIXES):
        return lines
    rows = [(place, cells) for place, line in lines if (cells := _cells(line))]
    for _, cells in rows[:10]:
        header = next((name for name in _HEADERS if name in map(keyword, cells)), None)
        if header and len(cells) > 1 and not any(map(_NUMBER.fullmatch, cells)):
            table = read_table(path, [header])
            return [(r.place, r[header]) for r in table.rows if not _COMMENT.match(r[header])]
    if rows and len(rows[0][1]) == 1 and keyword(rows[0][1][0]) in _HEADERS:
        del rows[0]
    elif rows[1:] and all(_NUMBER.fullmatch(cell) for _, cells in rows[1:] for cell in cells):
        remedy = 'Head the column of words "word".'
        raise AafError("there are only figures from here on", place=rows[1][0], remedy=remedy)
    return [(place, _only_word(place, cells)) for place, cells in rows]


def _cells(line: str) -> list[str]:
    return [cell for part in _BETWEEN_CELLS.split(line) if (cell := part.strip().strip('"'))]


def _only_word(place: str, cells: list[str]) -> str:
    words = [cell for cell in cells if not _NUMBER.fullmatch(cell)] or cells[:1]
    if len(words) > 1:
        raise AafError(
            f'both "{shorten(words[0], 30)}" and "{shorten(words[1], 30)}" could be the word',
            place=place,
            remedy='List one word to a line, or head the right column "word".',
        )
    return words[0]
