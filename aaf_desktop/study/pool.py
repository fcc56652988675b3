"""Collecting the hypotheses of all runs of a text, each once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from aaf_desktop.model.judgments import Subject, subject, text_key
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.run import Run
from aaf_desktop.model.sets import Head, Label, Sets
from aaf_desktop.model.words import locate
from aaf_desktop.study.material import HypothesisKey, OfferedValue, RivalValues, StudyText

_EVIDENCE = re.compile("^Evidence:", re.MULTILINE)
_BLOCK = 2**18  # sets looked at in one go, which bounds the memory needed


@dataclass(frozen=True)
class HypothesisPool:
    """`in_results` holds the hypotheses that are in some path's result."""

    texts: Sequence[StudyText]
    in_results: frozenset[HypothesisKey]


def pool_runs(runs: Iterable[Run], *, progress: Progress = quiet) -> HypothesisPool:
    """Take the runs one at a time, so that they need not all be in memory."""
    texts: dict[str, _Collected] = {}
    in_results: set[HypothesisKey] = set()
    for run in runs:
        key = text_key(run.text)
        collected = texts.setdefault(key, _Collected(run.text))
        collected.layers += [layer.title for layer in run.layers[len(collected.layers) :]]
        for depth, layer in enumerate(run.layers):
            progress("Collecting the hypotheses")
            for head, label in _distinct(layer.offered):
                collected.add(depth, head, label, run.text)
            for sets in run.result_sets(depth):
                for head, label in _distinct(sets):
                    in_results.add((key, collected.add(depth, head, label, run.text)))
    return HypothesisPool(
        [collected.finish() for collected in texts.values()], frozenset(in_results)
    )


def _distinct(sets: Sets) -> Iterator[tuple[Head, Label]]:
    """Each pair of head and label that occurs in the columns."""
    width, found = len(sets.labels), [np.empty(0, np.int64)]
    for first in range(0, len(sets.head), _BLOCK):
        offsets = sets.row_offsets[first : first + _BLOCK + 1]
        heads = sets.head[first : first + _BLOCK].astype(np.int64)
        pairs = np.repeat(heads * width, np.diff(offsets)) + sets.label[offsets[0] : offsets[-1]]
        few = len(sets.heads) * width <= len(pairs)  # counting is then quicker than sorting
        found.append(np.flatnonzero(np.bincount(pairs)) if few else np.unique(pairs))
    for pair in np.unique(np.concatenate(found)).tolist():
        yield sets.heads[pair // width], sets.labels[pair % width]


def _definition(label: Label) -> str:
    """The description without the agent's reasons, which would tell its ranking."""
    definition = _EVIDENCE.split(label.description, maxsplit=1)[0].strip()
    return "" if definition == label.value else definition


_SetPlace = tuple[int, str | None, str]  # layer, word, and the set's name where there is no word


@dataclass
class _Collected:
    text: str
    layers: list[str] = field(default_factory=list)
    sets: dict[_SetPlace, RivalValues] = field(default_factory=dict)
    candidates: dict[Subject, tuple[_SetPlace, OfferedValue]] = field(default_factory=dict)

    def add(self, depth: int, head: Head, label: Label, text: str) -> Subject:
        found = subject(depth, head.word, label.value)
        place, known = self.candidates.get(found, (None, None))
        if place is None:
            place = (depth, found.word, "" if found.word else head.name)
        if place not in self.sets:
            span = locate(self.text, head.word, head.span if text == self.text else None)
            self.sets[place] = RivalValues(
                depth, (), place[2], head.word or None, span, head.only_one
            )
        if known is None or not known.description:
            self.candidates[found] = place, OfferedValue(found.value, _definition(label))
        return found

    def finish(self) -> StudyText:
        """Candidates go in alphabetical order, since the order of a run tells their ranks."""
        members: dict[_SetPlace, list[OfferedValue]] = {place: [] for place in self.sets}
        for place, candidate in self.candidates.values():
            members[place].append(candidate)
        sets = [
            replace(rivals, candidates=tuple(sorted(members[place], key=lambda c: c.value)))
            for place, rivals in self.sets.items()
        ]
        sets.sort(key=lambda s: (s.layer, s.span or (0, 0), s.word or "", s.name))
        return StudyText(self.text, tuple(self.layers), tuple(sets))
