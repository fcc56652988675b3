"""The n-best lists of Moses and Marian: `0 ||| a house ||| lm: -4.1 tm: -2 -3 ||| -1.7`."""

from __future__ import annotations

import logging
import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from pathlib import Path

import numpy as np

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError, at_place
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Floats
from aaf_desktop.basics.words import counted, keyword, listed, shorten
from aaf_desktop.files.decoding import numbered_lines
from aaf_desktop.files.tables.table_files import parse_number
from aaf_desktop.sources.fields import one_of
from aaf_desktop.sources.source_format import ColumnChoices, Format, ReadOptions
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, RowCollector, check_score_count

_LAYER = "translation"
_NUMBER = "number"
_LINE = re.compile(r"^[ \t]*\d+[ \t]*\|\|\|", re.MULTILINE)
_SHARE = r"[01](\.\d+)?|\d(\.\d+)?e-\d+"  # of Marian's soft alignment, one for each source word
_ALIGNED = re.compile(rf"\d+(-\d+)?[-=]\d[\d,=-]*|({_SHARE})(,({_SHARE}))+")
_SPARSE = re.compile(r"=(?=[^\s=]+(\s|$))")  # as in `name=1`
_PHRASE_SPAN = re.compile(r" \|\d+-\d+\|")
_log = logging.getLogger(__name__)


def _recognise(path: Path, start: str) -> bool:
    return any(_LINE.match(line) for line in start.strip().split("\n", 3)[:3])


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    collector, ids, features = RowCollector(), _SentenceIds(options), _Features()
    had_total = False
    for number, line in numbered_lines(path, progress):
        if line.startswith("#") and "|||" not in line:
            continue
        with at_place(f"line {number}"):
            sentence, *fields = map(str.strip, line.split("|||"))
            if not fields or len(sentence.split()) != 1:
                raise AafError(f'"{shorten(line, 40)}" does not begin with an id and "|||"')
            total, scores = _scores(fields[1:])
            if had_total and len(fields) < 3 and math.isnan(total):
                raise AafError(f'"{shorten(line, 40)}" is cut short before its total')
            had_total = not math.isnan(total)
            words = _PHRASE_SPAN.sub("", fields[0])
            features.add(collector.add(ids.of(sentence), _LAYER, words, total), scores)
    rows = collector.finish({_LAYER: "score"})
    return replace(rows, scores=features.columns(len(rows.values)))


class _SentenceIds:
    """A number that comes again is a further shard's sentence, or a further list for the same."""

    def __init__(self, options: ReadOptions) -> None:
        given = {keyword(name): keyword(column) for name, column in options.columns.items()}
        self._column = given.pop("text_id", None)
        if given or self._column not in (None, "", _NUMBER):
            raise AafError(f"these lists take only {one_of('text_id', [_NUMBER, ''])}")
        self._seen: set[str] = set()
        self._last, self._position = "", -1

    def of(self, sentence: str) -> str:
        if sentence != self._last:
            if sentence in self._seen and self._column is None:
                raise AafError(
                    f"the number {sentence} comes again, after {self._last}",
                    remedy="If these are shards joined end to end, --column text_id= numbers the "
                    f"lists anew. If it is one sentence, --column text_id={_NUMBER} pools them.",
                )
            self._seen.add(sentence)
            self._last, self._position = sentence, self._position + 1
        return str(self._position) if self._column == "" else sentence


class _Features:
    """Sparse features may be millions, so each holds only the rows that have it."""

    def __init__(self) -> None:
        self._given: dict[str, tuple[array[int], array[float]]] = {}

    def add(self, row: int, scores: dict[str, float]) -> None:
        for name, score in scores.items():
            rows, numbers = self._given.get(name) or self._given.setdefault(
                name, (array("i"), array("d"))
            )
            rows.append(row)
            numbers.append(score)

    def columns(self, lines: int) -> dict[str, Floats]:
        names = list(self._given)
        if len(names) > limits.NAMED_SCORES:
            sparse = [name for name in names if len(self._given[name][0]) < lines]
            names = [name for name in names if len(self._given[name][0]) == lines]
            check_score_count(len(names))
            _log.warning(
                "%s left out, since only some lines have them: %s. The totals include them.",
                counted(len(sparse), "sparse feature is", "sparse features are"),
                listed(sparse, 3),
            )
        columns = {name: np.full(lines, np.nan) for name in names}
        for name, column in columns.items():
            rows, numbers = self._given[name]
            column[np.asarray(rows)] = numbers
        return columns


def _scores(fields: Sequence[str]) -> tuple[float, dict[str, float]]:
    """The total and the features. Alignments may stand before, between or after them."""
    scored = [
        field
        for field in fields
        if field and not field.startswith("WordScores=") and not _is_alignment(field)
    ]
    has_total = bool(scored) and len(scored[-1].split()) == 1 and not _is_named(scored[-1])
    total = _number(scored.pop()) if has_total else math.nan
    return total, _features(" ".join(scored))


def _is_alignment(field: str) -> bool:
    return field[0].isdigit() and all(_ALIGNED.fullmatch(pair) for pair in field.split())


def _is_named(word: str) -> bool:
    return "=" in word or word.endswith(":")


def _features(field: str) -> dict[str, float]:
    words = _SPARSE.sub("= ", field).split()
    labels = tuple([word if word[-1] in ":=" else "" for word in words])
    numbers = [word for word, label in zip(words, labels, strict=True) if not label]
    return dict(zip(_feature_names(labels), map(_number, numbers), strict=True))


@lru_cache(maxsize=64)
def _feature_names(labels: tuple[str, ...]) -> list[str]:
    """A name for each "", which stands for a number. Several after `tm:` are `tm_1`, `tm_2`."""
    owners, name = [], "feature"
    for label in labels:
        name = label[:-1] or name
        if not label:
            owners.append(name)
    sizes, numbers = Counter(owners), defaultdict[str, Iterator[int]](partial(count, 1))
    return [f"{name}_{next(numbers[name])}" if sizes[name] > 1 else name for name in owners]


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return parse_number(word)


FORMAT = Format(
    "moses",
    "n-best lists of Moses or Marian",
    _recognise,
    _read,
    lambda path, options: ColumnChoices([_NUMBER], {"text_id": _NUMBER}),
    has_subwords=True,
    can_be_cut=True,
)
