"""The n-best lists of Moses and Marian: `0 ||| a house ||| lm: -4.1 tm: -2 -3 ||| -1.7`."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from aaf_desktop.files.formats.record import Format, ReadOptions
from aaf_desktop.files.tables import parse_number
from aaf_desktop.files.text import numbered_lines
from aaf_desktop.model.errors import AafError, at_place
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.rows import HypothesisRows, RowCollector, check_score_count
from aaf_desktop.model.words import shorten

_LAYER = "translation"
_LINE = re.compile(r"^[ \t]*\d+[ \t]*\|\|\|", re.MULTILINE)
_SHARE = r"[01](\.\d+)?|\d(\.\d+)?e-\d+"  # of Marian's soft alignment, one for each source word
_ALIGNED = re.compile(rf"\d+(-\d+)?[-=]\d[\d,=-]*|({_SHARE})(,({_SHARE}))+")
_SPARSE = re.compile(r"=(?=[^\s=]+(\s|$))")  # as in `name=1`
_PHRASE_SPAN = re.compile(r" \|\d+-\d+\|")


def _recognise(path: Path, start: str) -> bool:
    return any(_LINE.match(line) for line in start.strip().split("\n", 3)[:3])


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    found, had_total = RowCollector(), False
    for number, line in numbered_lines(path, progress):
        if line.startswith("#") and "|||" not in line:
            continue
        with at_place(f"line {number}"):
            text_id, *fields = map(str.strip, line.split("|||"))
            if not fields or len(text_id.split()) != 1:
                raise AafError(f'"{shorten(line, 40)}" does not begin with an id and "|||"')
            total, scores = _scores(fields[1:])
            if had_total and len(fields) < 3 and math.isnan(total):
                raise AafError(f'"{shorten(line, 40)}" is cut short before its total')
            had_total = not math.isnan(total)
            found.add(text_id, _LAYER, _PHRASE_SPAN.sub("", fields[0]), total, scores=scores)
    return found.finish({_LAYER: "score"})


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
    check_score_count(labels.count(""))
    owners, name = [], "feature"
    for label in labels:
        name = label[:-1] or name
        if not label:
            owners.append(name)
    return [
        f"{name}_{owners[: position + 1].count(name)}" if owners.count(name) > 1 else name
        for position, name in enumerate(owners)
    ]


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
    has_subwords=True,
    can_be_cut=True,
)
