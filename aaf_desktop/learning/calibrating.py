"""Calibrating a rating and each of its folds, on choices that were made without the texts' gold."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.learning.probability_models import Evidence, fit_model
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.ratings.calibration import AdaptiveSetting, Calibration, rivals_of, setting_of
from aaf_desktop.ratings.learned.deciding import Decider
from aaf_desktop.ratings.learned.scoring import LayerWeights
from aaf_desktop.ratings.ordering import first_best
from aaf_desktop.trees.dataset import Dataset

# A tree is of another kind below such a share of the narrowest one's paths. Lists differ in length
# by themselves. Fewer samples are another setting, but a call or two may fail.
_LEAST_OF_LISTS, _LEAST_OF_SAMPLES = 0.5, 0.9


class JudgedTexts(NamedTuple):
    """The runs that are `usable`. The choosable paths of text `t` are `offsets[t]:offsets[t + 1]`,
    and `right` has a flag for each."""

    dataset: Dataset
    usable: Flags
    groups: Ints
    offsets: Ints
    right: Flags


class HeldOutChoices(NamedTuple):
    """What one decider learns from: `ratings` for the paths of the judged texts, each by weights
    that saw neither its fold, nor the texts to be decided on. Those have the fold -1."""

    folds: Ints
    ratings: Floats


class EvidenceTable:
    def __init__(self, texts: int) -> None:
        self._columns: dict[str, Floats] = {}
        self._right, self._has_result = np.zeros((2, texts), bool)

    def add(self, text: int, evidence: Mapping[str, float], is_right: bool) -> None:
        self._right[text], self._has_result[text] = is_right, True
        for name, number in evidence.items():
            if name not in self._columns:
                self._columns[name] = np.full(len(self._right), np.nan)
            self._columns[name][text] = number

    def evidence(self, groups: Ints, folds: Ints) -> Evidence:
        table = np.array([*self._columns.values()]).reshape(len(self._columns), len(folds)).T
        evidence = Evidence(list(self._columns), table, self._right, groups, folds)
        return evidence.of(self._has_result & (folds >= 0))


def _gather_evidence(
    texts: JudgedTexts,
    layers: Sequence[LayerWeights],
    depth: int | None,
    choices: Sequence[HeldOutChoices],
    progress: Progress,
) -> tuple[EvidenceTable, list[EvidenceTable]]:
    """Of greedy's results, and of the chosen ones under each of the `choices`."""
    dataset, offsets, text_of_run = texts.dataset, texts.offsets, np.cumsum(texts.usable) - 1
    of_greedy, *tables = (EvidenceTable(len(texts.groups)) for _ in range(len(choices) + 1))
    chosen = [first_best(offsets, own.ratings) for own in choices]
    for start, block in zip(dataset.starts, dataset.blocks, strict=False):
        for run, _, greedy, rivals in rivals_of(layers, block.trees, depth):
            progress("Calibrating", start + run, len(dataset))
            if not texts.usable[start + run]:
                continue
            text = text_of_run[start + run]
            first, stop = offsets[text : text + 2]
            if greedy is not None:
                of_greedy.add(text, rivals.own_evidence(greedy), texts.right[first + greedy])
            for own, paths, table in zip(choices, chosen, tables, strict=True):
                if own.folds[text] >= 0:
                    ratings, place = own.ratings[first:stop].tolist(), int(paths[text] - first)
                    table.add(text, rivals.evidence(ratings, place), texts.right[paths[text]])
    return of_greedy, tables


def _needs_answers(dataset: Dataset) -> bool:
    trees = dataset.typical_block.trees
    pairs = zip(trees.values_of(trees.leaves), trees.answers_of(trees.leaves), strict=True)
    return bool(np.mean([value != answer for value, answer in pairs]) > 0.5)


def settings_in(dataset: Dataset) -> set[AdaptiveSetting | None]:
    return {setting_of(block.provenance) for block in dataset.blocks}


def calibrate(
    texts: JudgedTexts,
    layers: Sequence[LayerWeights],
    criterion: Criterion,
    choices: Sequence[HeldOutChoices],
    accuracy: float | None,
    progress: Progress,
) -> Calibration:
    """`choices` has those for the whole rating, and then those for each fold."""
    of_greedy, tables = _gather_evidence(texts, layers, criterion.depth, choices, progress)
    is_sampled = all(layer["scale"] == "sample" for layer in layers)
    least = _LEAST_OF_SAMPLES if is_sampled else _LEAST_OF_LISTS
    fewest_paths = math.ceil(int(np.diff(texts.offsets).min()) * least)
    deciders: list[Decider] = []
    for own, table in zip(choices, tables, strict=True):
        # Where the rating itself answers nothing, its folds must not show a share.
        wanted = None if deciders and deciders[0]["threshold"] is None else accuracy
        chosen, threshold = fit_model(table.evidence(texts.groups, own.folds), wanted)
        greedy, _ = fit_model(of_greedy.evidence(texts.groups, own.folds), None)
        deciders.append(
            Decider(chosen=chosen, greedy=greedy, threshold=threshold, fewest_paths=fewest_paths)
        )
    settings = settings_in(texts.dataset)
    return Calibration(
        depth=criterion.depth,
        normalise=criterion.normalise,
        needs_answers=_needs_answers(texts.dataset),
        accuracy=accuracy,
        whole=deciders[0],
        folds=tuple(deciders[1:]),
        setting=settings.pop() if len(settings) == 1 else None,
    )
