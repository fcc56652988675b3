"""Scores: how each path's result compares with the gold standard."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.judgments import (
    Subject,
    Verdict,
    Verdicts,
    judged_subject,
    subject,
    subject_at,
)
from aaf_desktop.model.ragged import Floats, Ints, owners
from aaf_desktop.model.run import PathName, Run
from aaf_desktop.model.sets import Sets

MAPPINGS = {
    "strict": "the two RATHER classes count for nothing",
    "lenient": "the two RATHER classes count in full",
    "half": "the two RATHER classes count half",
}
RATHER_WORTH = {"strict": 0.0, "lenient": 1.0, "half": 0.5}
_BLOCK = 2**18  # rows handled at once, which bounds the memory and lets other threads run


class Score(NamedTuple):
    """One path's figures in one layer."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, eq=False)
class LayerScores:
    """One layer's figures, with a value per path. A quotient of 0 and 0 is NaN.

    `correct` is all that there is to find, offered or not; `found` what the paths find together.
    """

    hits: Floats
    wrong: Floats
    correct: float
    found: float
    _run: Run | None = field(default=None, repr=False)

    @cached_property
    def precision(self) -> Floats:
        return _quotient(self.hits, self.hits + self.wrong)

    @cached_property
    def recall(self) -> Floats:
        return _quotient(self.hits, self.correct)

    @cached_property
    def f1(self) -> Floats:
        # A single division, so that equal fractions give equal floats.
        return _quotient(2 * self.hits, self.hits + self.wrong + self.correct)

    def of(self, path: PathName) -> Score:
        """One path's figures. It is named as in `Run.path`."""
        if self._run is not None:
            path = self._run.path(path).number
        assert isinstance(path, int | np.integer)
        return Score(float(self.precision[path]), float(self.recall[path]), float(self.f1[path]))


def _quotient(above: Floats, below: Floats | float) -> Floats:
    with np.errstate(invalid="ignore"):
        return above / below


def check_mapping(mapping: str) -> None:
    if mapping not in MAPPINGS:
        raise AafError(f'there is no mapping "{mapping}"', remedy=suggest(mapping, MAPPINGS))


def score_layers(run: Run, verdicts: Verdicts, mapping: str = "strict") -> list[LayerScores]:
    """Every path's figures in every layer. Past its leaf, a short path finds nothing."""
    check_mapping(mapping)
    by_layer: list[dict[Subject, Verdict]] = [{} for _ in run.layers]
    for judged, verdict in verdicts.items():
        if 0 <= judged.layer < len(by_layer):
            by_layer[judged.layer][judged] = verdict
    rather = RATHER_WORTH[mapping]
    return [
        replace(_score_layer(run, depth, own, rather), _run=run)
        for depth, own in enumerate(by_layer)
    ]


def _score_layer(run: Run, depth: int, verdicts: Verdicts, rather: float) -> LayerScores:
    if not verdicts:
        return LayerScores(np.zeros(run.path_count), np.zeros(run.path_count), 0.0, 0.0)
    if any(judged.after for judged in verdicts):
        return _score_path_by_path(run, depth, verdicts, rather)
    classes = np.fromiter(verdicts.values(), np.int8, len(verdicts))
    worth = np.where(np.abs(classes) == Verdict.CORRECT, 1.0, rather)
    credit, blame = np.where(classes > 0, worth, 0.0), np.where(classes < 0, worth, 0.0)
    numbers = {judged: number for number, judged in enumerate(verdicts)}

    @cache
    def totals(sets: Sets) -> Floats:
        sums = np.zeros((2, len(sets)))
        for block, entries, judged in _judged_rows(sets, depth, numbers):
            for row, weights in enumerate((credit, blame)):
                sums[row, block] = np.bincount(entries, weights[judged], block.stop - block.start)
        return sums

    hits = run.per_path(depth, "result", lambda sets: totals(sets)[0])
    wrong = run.per_path(depth, "result", lambda sets: totals(sets)[1])
    found = np.zeros(len(numbers), bool)
    for sets in run.result_sets(depth):
        for _, _, judged in _judged_rows(sets, depth, numbers):
            found[judged] = True
    overruled = [numbers[judged] for judged in _overruled(run, depth, verdicts)]
    correct = float(credit.sum() - credit[overruled].sum())
    return LayerScores(
        np.nan_to_num(hits), np.nan_to_num(wrong), correct, float(credit[found].sum())
    )


def verdict_worth(verdict: Verdict | None, rather: float) -> float:
    """1 for correct and -1 for wrong; `rather` times that for the RATHER classes."""
    if verdict is None:
        return 0.0
    return math.copysign(1.0 if abs(verdict) == Verdict.CORRECT else rather, verdict)


def worth_to_find(verdicts: Verdicts, rather: float) -> float:
    """All that is correct. A value counts once, under however many parents it is."""
    best: dict[Subject, float] = {}
    for judged, verdict in verdicts.items():
        best[judged.anywhere] = max(best.get(judged.anywhere, 0.0), verdict_worth(verdict, rather))
    return sum(best.values())


def _score_path_by_path(run: Run, depth: int, verdicts: Verdicts, rather: float) -> LayerScores:
    """For classes that depend on the steps before."""
    hits, wrong = np.zeros((2, run.path_count))
    found = {}
    for number in np.flatnonzero(run.path_entries[:, depth] >= 0).tolist():
        path = run.path(number)
        entry, sets = path.entries[depth], path.result_sets[depth]
        wanted = {subject_at(entry, s.word, h.value) for s in sets for h in s.hypotheses}
        for judged in filter(None, {judged_subject(verdicts, own) for own in wanted}):
            worth = verdict_worth(verdicts[judged], rather)
            (hits if worth > 0 else wrong)[number] += abs(worth)
            found[judged] = verdicts[judged]
    return LayerScores(hits, wrong, worth_to_find(verdicts, rather), worth_to_find(found, rather))


def _overruled(run: Run, depth: int, verdicts: Verdicts) -> set[Subject]:
    """Imported labels whose value has since been judged under every word that it is offered for."""
    general = {key._replace(word=None) for key in verdicts if key.word} & verdicts.keys()
    if general:
        offered = subjects_in(run.layers[depth].offered, depth)
        general -= {judged_subject(verdicts, wanted) for wanted in offered}
    return general


def _blocks(sets: Sets) -> Iterator[tuple[slice, Ints, Ints, Ints]]:
    """A stretch of entries, and for each of their rows: entry in the stretch, head and label."""
    offsets = sets.entry_offsets
    cuts = np.searchsorted(offsets[:-1], np.arange(0, offsets[-1], _BLOCK)).tolist()
    for start, stop in pairwise(dict.fromkeys([*cuts, len(sets)])):
        first, last = sets.set_offsets[start], sets.set_offsets[stop]
        yield (
            slice(start, stop),
            owners(offsets[start : stop + 1]),
            np.repeat(sets.head[first:last], np.diff(sets.row_offsets[first : last + 1])),
            sets.label[offsets[start] : offsets[stop]],
        )


def _distinct(keys: Ints) -> Ints:
    keys = np.sort(keys)
    return np.compress(np.diff(keys, prepend=-1) != 0, keys)


def _judged_rows(
    sets: Sets, depth: int, numbers: Mapping[Subject, int]
) -> Iterator[tuple[slice, Ints, Ints]]:
    """Per stretch of entries, the distinct pairs of an entry and a judged subject's number."""
    words = {word: n for n, word in enumerate({key.word for key in numbers if key.word}, 1)}
    values = {value: n for n, value in enumerate({key.value for key in numbers}, 1)}
    width = len(values) + 1
    word_of = np.array(
        [words.get(subject(depth, head.word, "").word or "", 0) for head in sets.heads], np.int64
    )
    value_of = np.array([values.get(label.value, 0) for label in sets.labels], np.int64)
    codes = np.array([words.get(key.word or "", 0) * width + values[key.value] for key in numbers])
    order = np.argsort(codes)
    under_any_word = np.full(width, -1)
    under_any_word[codes[codes < width]] = np.flatnonzero(codes < width)
    codes = codes[order]
    for block, entries, heads, labels in _blocks(sets):
        value = value_of[labels]
        judged = under_any_word[value]
        if words:
            wanted = word_of[heads] * width + value
            nearest = np.searchsorted(codes[:-1], wanted)
            judged = np.where(codes[nearest] == wanted, order[nearest], judged)
        pairs = (entries.astype(np.int64) * len(numbers) + judged)[judged >= 0]
        yield block, *np.divmod(_distinct(pairs), len(numbers))


def subjects_in(sets: Sets, depth: int) -> set[Subject]:
    """Everything in these columns that can be judged."""
    width = len(sets.labels)
    pairs: set[int] = set()
    for _, _, heads, labels in _blocks(sets):
        pairs.update(_distinct(heads.astype(np.int64) * width + labels).tolist())
    return {
        subject(depth, sets.heads[pair // width].word, sets.labels[pair % width].value)
        for pair in pairs
    }


def unjudged(run: Run, verdicts: Verdicts) -> set[Subject]:
    """What the run offers, and no verdict covers."""
    by_steps = {judged.anywhere for judged in verdicts if judged.after}
    return {
        wanted
        for depth, layer in enumerate(run.layers)
        for wanted in subjects_in(layer.offered, depth)
        if judged_subject(verdicts, wanted) is None and wanted not in by_steps
    }
