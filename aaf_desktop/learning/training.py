"""Learning a rating from a data set, and measuring it on texts that it has not seen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Flags, Floats, Ints, count_groups
from aaf_desktop.basics.words import counted
from aaf_desktop.learning.examples import PathExamples, gather_examples, survey_layers
from aaf_desktop.learning.selection import SettingsChooser, selection_sample
from aaf_desktop.learning.softmax import FitSettings, FittedWeights, Fitter
from aaf_desktop.learning.what_was_learnt import what_was_learnt
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.grading import grade_paths
from aaf_desktop.measuring.measure import measure
from aaf_desktop.measuring.statistics.grouping import Grouping, assign_folds, find_grouping
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric_catalog import GRADE
from aaf_desktop.ratings.learned.learned_rating import LearnedRating, text_marks
from aaf_desktop.ratings.learned.node_features import CONFIDENCE, SCORE
from aaf_desktop.ratings.learned.scoring import LayerWeights
from aaf_desktop.ratings.ordering import chosen_paths
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.rating_catalog import default_rating, with_criterion
from aaf_desktop.ratings.step_ratings import Joint, NamedScore
from aaf_desktop.trees.dataset import Block, Dataset

FEWEST_TEXTS, FEWEST_GROUPS = 10, 3


class Training(NamedTuple):
    """`held_out` measures each text by the weights that were learnt without its fold.

    `settings` are those of the `rating`, and `fold_settings` those chosen without each fold; None
    stands for the plain rating. `folds` has each run's fold, or -1 if it was not learnt from.
    """

    rating: LearnedRating
    held_out: Diagnosis
    plain: str
    settings: FitSettings | None
    fold_settings: Sequence[FitSettings | None]
    folds: Ints


@dataclass(frozen=True, eq=False)
class _HeldOutRating(Rating):
    title: str
    by_block: Mapping[Block, Floats]

    description = "Rates each text by what was learnt without its fold."

    @property
    def name(self) -> str:
        return self.title

    def rate(self, block: Block) -> Floats:
        return self.by_block[block].copy()


class _JudgedPaths(NamedTuple):
    """`usable` flags the runs with gold and a choosable path, and `is_example` those paths among
    all. `counts` and `merit` are theirs, and `plain_counts` has a row for each usable run."""

    usable: Flags
    is_example: Flags
    counts: Floats
    merit: Floats
    plain_counts: Floats
    plain_ratings: Floats


def _judge_paths(
    dataset: Dataset, criterion: Criterion, plain: Rating, progress: Progress
) -> _JudgedPaths:
    parts = []
    for start, block in zip(dataset.starts, dataset.blocks, strict=False):
        progress("Measuring the paths", start, len(dataset))
        trees, own = block.trees, grade_paths(dataset, block, criterion)
        usable = own.judged & (count_groups(trees.path_offsets, trees.choosable) > 0)
        rows, rated = trees.choosable & usable[trees.path_tree], plain.rate(block)
        chosen = own.counts[chosen_paths(trees, rated)]
        parts.append((usable, rows, own.counts[rows], own.merit[rows], chosen[usable], rated))
    return _JudgedPaths(*map(np.concatenate, zip(*parts, strict=True)))


def _groups(grouping: Grouping, usable: Flags) -> Ints:
    if (texts := int(usable.sum())) < FEWEST_TEXTS:
        cause = f"learning needs gold for at least {FEWEST_TEXTS} texts, and there is gold for"
        raise AafError(f"{cause} {texts}", remedy="Give more references, or classify more texts.")
    if (count := grouping.count(usable)) < FEWEST_GROUPS:
        raise AafError(
            f'the column "{grouping.column}" has {counted(count, "value")}, and choosing, '
            f"fitting and testing on different groups needs {FEWEST_GROUPS}",
            remedy="Group by another column, or by none.",
        )
    return grouping.numbers[usable]


def train(
    dataset: Dataset,
    criterion: Criterion,
    name: str,
    group: str | None,
    seed: int,
    progress: Progress,
) -> Training:
    """The data set must have one run per text."""
    plain = with_criterion(default_rating(dataset.blocks[0]), criterion)
    # A ranking's metric says nothing of one path, so its paths are worth their grades.
    per_path = replace(criterion, metric=GRADE) if criterion.metric.rank else criterion
    judged = _judge_paths(dataset, per_path, plain, progress)
    grouping = find_grouping(dataset, group)
    groups = _groups(grouping, judged.usable)
    folds = assign_folds(groups, seed)
    layers = survey_layers(dataset)
    examples = gather_examples(dataset, layers, judged.usable, groups, progress)
    chooser = SettingsChooser(
        examples,
        per_path.metric,
        judged.counts,
        judged.merit,
        judged.plain_counts,
        folds,
        selection_sample(examples, seed),
        progress,
    )
    reported = [*np.unique(folds).tolist(), None]
    ratings, example_paths = judged.plain_ratings.copy(), np.flatnonzero(judged.is_example)
    final = None
    # The products are small: BLAS's threads would wait for each other, and double the time.
    with threadpool_limits(1, user_api="blas"):
        choices = list(map(chooser.choose, reported))
        for done, (fold, settings) in enumerate(zip(reported, choices, strict=True)):
            if settings is None:
                continue
            tick = partial(progress, "Learning", done, len(reported))
            fitter = Fitter(examples, judged.merit, np.flatnonzero(folds != fold))
            fitted = fitter.fit(settings, tick, start=chooser.start_for(settings, fold))
            if fold is None:
                final = fitted
            else:
                tested = np.flatnonzero(folds == fold)
                ratings[example_paths[examples.rows_of(tested)[1]]] = fitted.rate(examples, tested)
    cuts = np.cumsum([sum(block.path_counts) for block in dataset.blocks])[:-1]
    by_block = dict(zip(dataset.blocks, np.split(ratings, cuts), strict=True))
    outcomes = measure(
        dataset, criterion, [_HeldOutRating(name, by_block), plain], progress=progress
    )
    held_out = Diagnosis(outcomes, outcomes.judged, grouping, seed=seed)
    marks = compress(chain.from_iterable(map(text_marks, dataset.blocks)), judged.usable)
    texts = counted(len(examples), "text")
    titles = [layer["name"] for layer in layers]
    if len(layers) < len(dataset.layers):
        titles[-1] += " and below"
    rating = LearnedRating(
        name,
        _weighted_layers(layers, examples, final, plain),
        f"Learnt from {texts}, for {criterion.metric.title} in {held_out.layer}.",
        what_was_learnt(examples, titles, final, choices[-1], plain.name),
        "".join(marks) if final else "",
        plain=None if final or isinstance(plain, Joint | NamedScore) else plain,
    )
    run_folds = np.full(len(dataset), -1)
    run_folds[judged.usable] = folds
    return Training(rating, held_out, plain.name, choices[-1], choices[:-1], run_folds)


def _weighted_layers(
    blank: Sequence[LayerWeights],
    examples: PathExamples,
    fitted: FittedWeights | None,
    plain: Rating,
) -> list[LayerWeights]:
    """Without fitted weights, those of the plain rating, if it is JOINT or a named score."""
    layers = deepcopy(list(blank))
    if fitted is None:
        summed = SCORE + plain.name if isinstance(plain, NamedScore) else CONFIDENCE
        for layer in (own for own in layers if summed in own["lowest"]):
            layer["measures"][summed] = 1.0
    else:
        for (depth, name), weight in zip(examples.measure_keys, fitted.measures, strict=True):
            if weight:
                layers[depth]["measures"][name] = float(weight)
        for column, weight in zip(fitted.word_columns.tolist(), fitted.words, strict=True):
            depth, family, word, beside = examples.word_feature(column)
            by_word = layers[depth]["words"].setdefault(family, {})
            by_word.setdefault(word, {})[beside] = float(weight)
    for layer in layers:
        layer["needed"] = [name for name in layer["needed"] if SCORE + name in layer["measures"]]
    return layers
