"""Calibrating a rating for the narrow trees of `adaptive`, by replaying the recorded ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Flags, Ints
from aaf_desktop.learning.calibrating import EvidenceTable
from aaf_desktop.learning.probability_models import fit_model
from aaf_desktop.measuring.diagnosis.answering import Answered
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.draws import LEADS
from aaf_desktop.measuring.replay.recordings import Recording, recordings, stages_of
from aaf_desktop.measuring.replay.replaying import may_save_calls
from aaf_desktop.measuring.replay.settings import Setting, grown
from aaf_desktop.ratings.calibration import AdaptiveSetting, Calibration, rivals_of
from aaf_desktop.ratings.held_out import HeldOutRating
from aaf_desktop.ratings.learned.deciding import Decider, is_answered, probability_by
from aaf_desktop.ratings.learned.learned_rating import Guide, LearnedRating
from aaf_desktop.ratings.ordering import chosen_paths
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.spending.adaptive import LEAD, Adaptive, is_adaptive
from aaf_desktop.spending.branches import Stage


class UnseenRatings(NamedTuple):
    """What one decider learns from: each run's fold, or -1 to leave it out, and for each of these
    folds a rating that saw neither it nor the texts to be decided on."""

    folds: Ints
    ratings: Mapping[int, Rating]


class _Choice(NamedTuple):
    run: int
    evidence: Mapping[str, float]
    is_right: bool


class _Unrecorded(Exception):
    """A live run would have made a call whose answer the trees do not hold."""


def _sampled(stages: Sequence[Stage]) -> list[int]:
    return [depth for depth, stage in enumerate(stages) if stage.is_sampled]


def _most_samples(parts: Sequence[Recording], depth: int) -> int:
    return max(int(x.branches.capacity[x.branches.layer == depth].max(initial=1)) for x in parts)


class _Replay:
    """`right` has a flag for each path of the data set."""

    def __init__(
        self,
        rating: HeldOutRating[LearnedRating],
        parts: Sequence[Recording],
        right: Flags,
        setting: AdaptiveSetting,
    ) -> None:
        assert rating.calibration
        self._layers, self._depth = rating.whole.layers, rating.calibration.depth
        self._parts, self._right, self._setting = parts, right, setting

    def choices(self, unseen: UnseenRatings) -> Iterator[_Choice]:
        for part in self._parts:
            folds = unseen.folds[part.runs]
            for fold in np.unique(folds[folds >= 0]).tolist():
                yield from self._choices_in(part, folds == fold, unseen.ratings[fold])

    def _choices_in(self, part: Recording, texts: Flags, rating: Rating) -> Iterator[_Choice]:
        branches, recorded = part.branches, part.branches.capacity
        if samples := self._setting.samples:  # a live run would not know that a text has fewer
            most = np.ones(len(branches.stages) + 1, np.int64)
            most[_sampled(branches.stages)] = samples
            branches = replace(branches, capacity=most[branches.layer] * (recorded > 0))
        growth = grown(branches, partial(Adaptive(self._setting.lead).next_calls, rating=rating))
        if (growth.made > recorded * part.was_called)[texts[branches.text]].any():
            raise _Unrecorded
        nodes, block = branches.block_of(
            growth.known & texts[branches.trees.tree], branches.is_final
        )
        if not len(nodes):
            return
        ratings, ends = rating.rate(block), nodes[block.trees.leaves]
        chosen = chosen_paths(block.trees, ratings)
        for text, paths, _, rivals in rivals_of(self._layers, block.trees, self._depth):
            place, end = int(np.searchsorted(paths, chosen[text])), ends[chosen[text]]
            evidence = rivals.evidence(ratings[paths].tolist(), place)
            yield _Choice(part.runs[branches.text[end]], evidence, self._right[part.path[end]])


def _guide_of(rating: Rating | None) -> Guide | None:
    return rating.guide if isinstance(rating, LearnedRating) else None


def _guided(
    unseen: UnseenRatings, rating: HeldOutRating[LearnedRating], decider: int | None
) -> UnseenRatings:
    """A fold's decider goes by that fold's guide. The whole one replays each text under the guide
    that did not see it."""

    def guided(fold: int, own: Rating) -> Rating:
        if decider is None:
            whole = rating.whole.guide
            guide = whole and (_guide_of(rating.folds[fold].rating) or whole)
        else:
            guide = _guide_of(rating.folds[decider].rating)
        return replace(own, guide=guide) if isinstance(own, LearnedRating) else own

    return unseen._replace(ratings={n: guided(n, own) for n, own in unseen.ratings.items()})


def _calibrated(
    replay: _Replay, full: Calibration, unseen: Sequence[UnseenRatings], groups: Ints
) -> Calibration:
    """Greedy's path is the same in any tree, and so keeps its model."""
    deciders: list[Decider] = []
    for own, of_full in zip(unseen, (full.whole, *full.folds), strict=True):
        table = EvidenceTable(len(groups))
        for choice in replay.choices(own):
            table.add(*choice)
        wanted = None if deciders and deciders[0]["threshold"] is None else full.accuracy
        chosen, threshold = fit_model(table.evidence(groups, own.folds), wanted)
        deciders.append(
            Decider(chosen=chosen, greedy=of_full["greedy"], threshold=threshold, fewest_paths=1)
        )
    return replace(full, whole=deciders[0], folds=tuple(deciders[1:]))


def _answered(replay: _Replay, calibration: Calibration, by_fold: UnseenRatings) -> Answered:
    right = []
    for run, evidence, is_right in replay.choices(by_fold):
        decider = calibration.folds[by_fold.folds[run]]
        if is_answered(decider, probability_by(decider["chosen"], evidence)):
            right.append(is_right)
    share = len(right) / int((by_fold.folds >= 0).sum())
    return Answered(share, float(np.mean(right)) if right else np.nan)


def with_adaptive_calibrations(
    rating: HeldOutRating[LearnedRating],
    held_out: Diagnosis,
    right: Flags,
    unseen: Sequence[UnseenRatings],
    progress: Progress,
) -> tuple[HeldOutRating[LearnedRating], dict[str, Answered]]:
    """And what it answers under each setting, held out, by the setting's name.

    `unseen` has the ratings for the whole decider, and then those for each fold's. Samples are
    calibrated for each lead that a diagnosis may recommend.
    """
    dataset, full = held_out.dataset, rating.calibration
    stages = stages_of(dataset) if may_save_calls(held_out.outcomes) else None
    if not full or not stages or is_adaptive(dataset):
        return rating, {}
    parts = list(recordings(dataset, stages, rating))
    if samples := tuple(_most_samples(parts, depth) for depth in _sampled(stages)):
        random = np.random.default_rng(held_out.seed)  # a file's samples may have been sorted
        parts = [part.shuffled(random) for part in parts]
    unseen = [_guided(x, rating, n - 1 if n else None) for n, x in enumerate(unseen)]
    of_folds = {n: fold.rating or rating.whole for n, fold in enumerate(rating.folds)}
    by_fold = UnseenRatings(unseen[0].folds, of_folds)
    leads, replayed, answered = LEADS if samples else (LEAD,), [], {}
    for number, lead in enumerate(leads):
        progress("Calibrating for adaptive", number, len(leads))
        setting = AdaptiveSetting(lead=lead, samples=samples)
        replay = _Replay(rating, parts, right, setting)
        try:
            calibration = _calibrated(replay, full, unseen, held_out.grouping.numbers)
            name = Setting(adaptive=Adaptive(lead)).name
            answered[name] = _answered(replay, calibration, by_fold)
        except _Unrecorded:
            continue
        replayed.append(replace(calibration, setting=setting))
    return replace(rating, calibration=replace(full, replayed=tuple(replayed))), answered
