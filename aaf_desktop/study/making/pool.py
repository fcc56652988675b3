"""Collecting the hypotheses of all runs of a text, each once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import locate
from aaf_desktop.measuring.diagnosis.differences import is_search_tree
from aaf_desktop.study.making.wording import (
    Wording,
    general_wording,
    step_wording,
    supplied_wording,
)
from aaf_desktop.study.material import OfferedValue, RivalValues, StudyText, id_of
from aaf_desktop.study.media import MEDIA_NOUNS, find_medium
from aaf_desktop.trees.gold.judgments import Subject, key_of, subject
from aaf_desktop.trees.run import Entry, Run
from aaf_desktop.trees.sets import BareHypothesis, BareSet, Sets
from aaf_desktop.trees.text_ids import TextKey

_EVIDENCE = re.compile("^Evidence:", re.MULTILINE)
_BLOCK = 2**18  # sets looked at in one go, which bounds the memory needed


@dataclass(frozen=True)
class HypothesisPool:
    """`prompts` holds the question for each kind of set, and `media` the files that texts name."""

    texts: Sequence[StudyText]
    prompts: Mapping[str, str]
    media: Mapping[TextKey, Sequence[str]]

    def with_media(self, text: StudyText, folders: Sequence[Path]) -> StudyText:
        found = (find_medium(name, folders) for name in self.media.get(text.key, ()))
        return replace(text, media=tuple(found))

    def with_found_media(self, text: StudyText, folders: Sequence[Path]) -> StudyText:
        """For one's own judging, which a missing file need not stop."""
        try:
            return self.with_media(text, folders)
        except AafError:
            return text


def pool_runs(runs: Iterable[Run], *, progress: Progress = quiet) -> HypothesisPool:
    """Take the runs one at a time, so that they need not all be in memory."""
    texts: dict[TextKey, _PooledText] = {}
    prompts: dict[str, str] = {}
    media: dict[TextKey, list[str]] = {}
    for run in runs:
        progress("Collecting the hypotheses")
        key = key_of(run)
        texts.setdefault(key, _PooledText(run.text, id_of(key), prompts)).add_run(run)
        if files := [run.columns[name] for name in MEDIA_NOUNS if run.columns.get(name)]:
            media[key] = files
    return HypothesisPool([pooled.finish() for pooled in texts.values()], prompts, media)


def _hypotheses(run: Run, depth: int) -> Iterator[tuple[BareSet, BareHypothesis, tuple[str, ...]]]:
    """All that a layer offers or selects, in a search tree with the steps before it."""
    layer = run.layers[depth]
    if is_search_tree(run):
        for index in np.flatnonzero(layer.offered.entry_sizes).tolist():
            after, sets = Entry(run, depth, index).steps_before, layer.offered
            for head, rows in zip(sets.heads_of(index), sets.rows_of(index), strict=True):
                yield from ((head, label, after) for label, _ in rows)
    else:
        for sets in (layer.offered, *run.result_sets(depth)):
            yield from ((head, label, ()) for head, label in _distinct(sets))


def _distinct(sets: Sets) -> Iterator[tuple[BareSet, BareHypothesis]]:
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


def _definition(label: BareHypothesis) -> str:
    """The description without the agent's reasons, which would tell its ranking."""
    definition = _EVIDENCE.split(label.description, maxsplit=1)[0].strip()
    return "" if definition == label.value else definition


def _wording(run: Run, depth: int, head: BareSet) -> tuple[str, Wording]:
    made, layer = run.provenance, run.layers[depth].title
    if supplied := supplied_wording(made.pipeline, made.questions, layer, head.name):
        return supplied
    if is_search_tree(run):
        return layer, step_wording()
    media = (noun for column, noun in MEDIA_NOUNS.items() if run.columns.get(column))
    shown = "text" if run.text.strip() else next(media, "text")
    return layer, general_wording(layer, about_word=bool(head.word), shown=shown)


class _SetPlace(NamedTuple):
    """`name` tells apart only the sets that are about no word."""

    layer: int
    word: str | None
    name: str
    after: tuple[str, ...]


@dataclass
class _PooledText:
    text: str
    id: str
    prompts: dict[str, str]
    layers: list[str] = field(default_factory=list)
    sets: dict[_SetPlace, tuple[RivalValues, Wording]] = field(default_factory=dict)
    candidates: dict[Subject, tuple[_SetPlace, OfferedValue]] = field(default_factory=dict)

    def add_run(self, run: Run) -> None:
        self.layers += [layer.title for layer in run.layers[len(self.layers) :]]
        for depth in range(0 if run.tree.failed[0] else len(run.layers)):
            for head, label, after in _hypotheses(run, depth):
                if label.answer or not run.tree.takes_answers[depth]:
                    self._add(run, subject(depth, head.word, label.answer, after), head, label)

    def _add(self, run: Run, found: Subject, head: BareSet, label: BareHypothesis) -> None:
        place, known = self.candidates.get(found, (None, None))
        if place is None:
            place = _SetPlace(found.layer, found.word, "" if found.word else head.name, found.after)
        if place not in self.sets:
            kind, wording = _wording(run, found.layer, head)
            self.prompts.setdefault(kind, wording.question)
            rivals = RivalValues(
                found.layer,
                (),
                place.name,
                head.word or None,
                locate(self.text, head.word, head.span if run.text == self.text else None),
                head.only_one and not is_search_tree(run),
                found.after,
                kind,
            )
            self.sets[place] = rivals, wording
        if known is None or not known.description:
            wording = self.sets[place][1]
            written = run.provenance.labels.get(found.value) or wording.labels.get(found.value)
            if written:  # it says all that there is to say
                candidate = OfferedValue(found.value, "", written)
            else:
                is_system = run.layers[found.layer].scale == "system"  # whose name would sway
                definition = "" if is_system else _definition(label)
                candidate = OfferedValue(found.value, definition, wording.label_of(found.value))
            self.candidates[found] = place, candidate

    def finish(self) -> StudyText:
        """Candidates go in alphabetical order, since the order of a run tells their ranks."""
        members: dict[_SetPlace, list[OfferedValue]] = {place: [] for place in self.sets}
        for place, candidate in self.candidates.values():
            members[place].append(candidate)
        sets = [
            replace(rivals, candidates=tuple(sorted(members[place], key=lambda c: c.value)))
            for place, (rivals, _) in self.sets.items()
        ]
        sets.sort(key=lambda s: (s.after, s.layer, s.span or (0, 0), s.word or "", s.name))
        return StudyText(self.text, tuple(self.layers), tuple(sets), self.id)
