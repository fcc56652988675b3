"""TREC runs. Several runs given together are several scores on the same documents."""

from __future__ import annotations

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Floats, Ints, offsets_of
from aaf_desktop.basics.words import counted
from aaf_desktop.files.decoding import reading, stem_of
from aaf_desktop.files.tables.word_columns import (
    NUMBER,
    UNUSED,
    WORD,
    data_lines,
    place_of_row,
    stream_fields,
)
from aaf_desktop.sources.source_format import Format, ReadOptions
from aaf_desktop.trees.builder import Interner
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, check_text_count

LAYER = "document"
_FIELDS = {
    "query": WORD,
    "Q0": UNUSED,
    "document": WORD,
    "rank": UNUSED,
    "score": NUMBER,
    "run": UNUSED,
}
_log = logging.getLogger(__name__)


class _Ranking(NamedTuple):
    query: Ints
    documents: list[str]
    score: Floats


def _recognise(path: Path, start: str) -> bool:
    first = next(iter(data_lines(start, 1)), [])
    if len(first) > len(_FIELDS) and first[1] not in ("Q0", "q0", "0"):
        return False
    return (
        len(first) >= len(_FIELDS)
        and bool(re.fullmatch(r"[Qq]?\d+", first[1]) and first[3].isdecimal())
        and bool(re.fullmatch(r"(?i)[-+]?([\d.]+(e[-+]?\d+)?|inf(inity)?)", first[4]))
    )


def _without_remarks(line: str) -> str:
    """trec_eval ignores what follows the run's name.

    A line is left to be refused if a space in an id has shifted it, or the next one is joined on.
    """
    fields = line.split()
    is_whole = len(fields) > len(_FIELDS) and fields[3].isdecimal() and fields[1] not in fields[6:]
    return " ".join(fields[: len(_FIELDS)]) if is_whole else line


def _read_run(path: Path, queries: Interner[str], progress: Progress) -> _Ranking:
    numbers, scores = [], []
    documents: list[str] = []
    with reading(path):
        for fields in stream_fields(path, _FIELDS, _without_remarks):
            progress(f"Reading {path.name}: {counted(len(documents), 'line')}")
            numbers.append(queries.numbers(fields["query"].tolist()))
            scores.append(fields["score"].copy())
            documents += fields["document"].tolist()
            check_text_count(len(queries))
        if not documents:
            raise AafError("the file is empty")
        ranking = _Ranking(np.concatenate(numbers), documents, np.concatenate(scores))
        _refuse_repeats(ranking, path, list(queries))
    return ranking


def _refuse_repeats(ranking: _Ranking, path: Path, queries: Sequence[str]) -> None:
    order = np.argsort(ranking.query, kind="stable")
    in_order = ranking.documents
    if (np.diff(ranking.query) < 0).any():
        in_order = [in_order[row] for row in order.tolist()]
    cuts = offsets_of(np.bincount(ranking.query)).tolist()
    for query, start, stop in zip(queries, cuts, cuts[1:], strict=False):
        if len(set(own := in_order[start:stop])) < len(own):
            first: dict[str, int] = {}
            again = next(n for n, document in enumerate(own) if first.setdefault(document, n) != n)
            place = place_of_row(path, order[start + again])
            raise AafError(f'"{own[again]}" is ranked twice for "{query}"', place=place)


def _score_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name, or as much of its path as tells it from the others."""
    for names in (
        [stem_of(p) for p in paths],
        [p.name for p in paths],
        [p.parent.name for p in paths],
    ):
        if len(set(names)) == len(paths):
            return names
    return [f"{stem_of(path)}-{number}" for number, path in enumerate(paths, 1)]


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    paths, queries = [path, *options.further_files], Interner[str]()
    first, *others = runs = [_read_run(own, queries, progress) for own in paths]
    scores = {}
    if others:
        pairs: Interner[tuple[int, str]] = Interner()
        places = [
            [pairs[pair] for pair in zip(x.query.tolist(), x.documents, strict=True)] for x in runs
        ]
        for name, run, rows in zip(_score_names(paths), runs, places, strict=True):
            scores[name] = np.full(len(pairs), np.nan)
            scores[name][rows] = run.score
        query = np.array([number for number, _ in pairs], np.int32)
        first = _Ranking(query, [document for _, document in pairs], next(iter(scores.values())))
        _log.warning(
            'Greedy is the order of "%s", and the default rating is "%s".',
            next(iter(scores)),
            [*scores][-1],
        )
    return HypothesisRows(
        ids=list(queries),
        words=[""] * len(queries),
        layers={LAYER: "score"},
        text=first.query,
        depth=np.zeros(len(first.query), np.int32),
        parent=np.full(len(first.query), -1, np.int32),
        values=first.documents,
        confidence=first.score,
        scores=scores,
        rating=[*scores][-1] if scores else "JOINT",
    )


FORMAT = Format("trec", "a TREC run", _recognise, _read, takes_further_files=True, can_be_cut=True)
