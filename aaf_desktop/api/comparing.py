"""From two systems' files to their comparison."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from aaf_desktop.api.diagnosing import check_gold
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet, step
from aaf_desktop.basics.words import keyword
from aaf_desktop.importing.answers import with_references_answered
from aaf_desktop.importing.attaching_gold import GivenGold, GivenReferences, with_gold
from aaf_desktop.importing.opening import Data, open_dataset
from aaf_desktop.importing.two_systems import open_systems
from aaf_desktop.measuring.defaults import criterion_for
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.measure import measure
from aaf_desktop.measuring.outcomes import Outcomes
from aaf_desktop.measuring.statistics.grouping import Grouping, find_grouping, grouping_choices
from aaf_desktop.measuring.variants import one_run_per_text
from aaf_desktop.metrics.metric_catalog import GivenMetric
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.ratings.saved_ratings import GivenRating, as_rating, rating_list
from aaf_desktop.trees.dataset import Dataset, failed_block
from aaf_desktop.trees.gold.corrections import count_corrected
from aaf_desktop.trees.gold.judgments import combined
from aaf_desktop.trees.gold.references import References
from aaf_desktop.views.conclusion import cautions
from aaf_desktop.views.system_comparison import SystemComparison

_log = logging.getLogger(__name__)


def compare(
    a: Data,
    b: Data,
    references: GivenReferences | None = None,
    *,
    gold: GivenGold | None = None,
    answer: str | None = None,
    layer: str | int | None = None,
    metric: GivenMetric | None = None,
    ratings: GivenRating | tuple[GivenRating | None, GivenRating | None] | None = (None, None),
    group: str | None = None,
    shared_only: bool = False,
    normalise: bool = False,
    mapping: str = "strict",
    reference_columns: Mapping[str, str] | None = None,
    names: tuple[str, str] | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> SystemComparison:
    """Compare what two systems choose, text by text.

    Without `references` or `gold`, both are measured against the gold that either holds, A's first.

    Args:
        a: The first system: what `diagnose` takes as data, or a file of `id words` lines.
        b: The second system. The gain is from A to B.
        references: The right values, in place of the data's own gold: a file or several, a data
            frame, a series, rows, or a dict from id to one or several values.
        gold: Judgments in place of references: their file, a data frame, rows, or a data set whose
            gold is meant.
        answer: The part of a value that is compared and voted on: "boxed", "last-number", "letter",
            "math", "whole", "regex:PATTERN" or "module:function". By default, what the data shows.
        layer: The layer to judge, by its name or its number from 0. By default, each path's last
            node.
        metric: A name such as "accuracy", "wer", "bleu" or "ndcg@10", or a function of your own. By
            default, the usual one for such data.
        ratings: One rating for both, or a pair for A and B. By default, each chooses by its own.
        group: The column whose equal values belong together in intervals, tests and folds, or
            "none". By default, a column such as "speaker".
        shared_only: Leave out a text that only one has. By default, it counts as wrong for the
            other.
        normalise: Compare without case and punctuation.
        mapping: What "rather correct" and "rather wrong" count for: nothing ("strict"), as much as
            the sure classes ("lenient"), or "half".
        reference_columns: For a layer, the column that holds its references, as in {"speech":
            "said"}.
        names: What the conclusion calls the two. By default, their files' names.
        seed: For resampling and folds.
        progress: Called with a message, the steps done and their total.

    >>> comparison = aaf.compare(data, data, ratings=("JOINT", "LAST"))
    >>> comparison.a, comparison.b, round(comparison.gain.p, 2)
    (0.755, 0.78, 0.44)
    """
    if isinstance(references, Iterator):  # both systems need them
        references = list(references)
    if isinstance(gold, Iterator):
        gold = list(gold)
    names = names or system_names(a, b)
    pair = rating_list(ratings)
    if len(pair) not in (1, 2):
        raise AafError("give one rating for both systems, or two for A and B")
    open_one = partial(open_dataset, answer=answer, progress=progress)
    opened = open_systems(a, b, open_one, references=references, layer=layer)
    first, second = (
        one_run_per_text(with_gold(side, references, gold, layer=layer, columns=reference_columns))
        for side in opened
    )
    if first.positions.keys().isdisjoint(second.positions):
        raise AafError(
            f'the two share no text: their ids read "{first.ids[0]}" and "{second.ids[0]}"'
        )
    if selection := first.selection:
        second = second.select(first.ids, selection.title, is_biased=selection.is_biased)
    datasets = [_with_texts_of(second, first), _with_texts_of(first, _under_gold_of(first, second))]
    outcomes: list[Outcomes] = []
    for side, (dataset, rating) in enumerate(zip(datasets, (pair[0], pair[-1]), strict=True)):
        wanted = outcomes[0].criterion.metric if outcomes else metric
        criterion = criterion_for(dataset, layer, wanted, normalise=normalise, mapping=mapping)
        check_gold(dataset, criterion)
        chosen = (
            default_rating(dataset.typical_block) if rating is None else as_rating(rating, dataset)
        )
        report = step(progress, f"Measuring {names[side]}", side, 2)
        outcomes.append(measure(dataset, criterion, [chosen], progress=report))
    return _compared(names, outcomes, _groupings(datasets, group), shared_only, seed)


def system_names(a: object, b: object) -> tuple[str, str]:
    """As little of each path as tells the two apart."""
    if isinstance(a, str | os.PathLike) and isinstance(b, str | os.PathLike):
        first, second = Path(a).resolve().parts, Path(b).resolve().parts
        for length in range(1, min(len(first), len(second))):
            if first[-length:] != second[-length:]:
                return "/".join(first[-length:]), "/".join(second[-length:])
    return "A", "B"


def _under_gold_of(first: Dataset, second: Dataset) -> Dataset:
    """Where their gold differs, as after a correction, the first's holds for both.

    Each side spells its extracted answers in its own way, so those differ without meaning it.
    """
    has_answers = bool(second.typical_block.trees.answers)
    if not second.has_gold or (has_answers and not count_corrected(first.references, first.ids)):
        return second
    judged = [first.judgments] if len(first.layers) == len(second.layers) else []
    overruled = replace(
        second,
        judgments=combined([second.judgments, *judged]),
        references=second.references.updated(_references_for(second, first)),
    )
    return with_references_answered(overruled) if has_answers else overruled


def _references_for(dataset: Dataset, other: Dataset) -> References:
    """The other's, whose last layer stands for the data set's last."""
    layers = dict(other.references.layers)
    if other.layers[-1] in layers and dataset.layers[-1] not in other.layers:
        layers[dataset.layers[-1]] = layers[other.layers[-1]]
    return References(layers)


def _with_texts_of(other: Dataset, dataset: Dataset) -> Dataset:
    """With the other's gold where it has none, and a failure for each text that it lacks."""
    judged = [other.judgments] if len(other.layers) == len(dataset.layers) else []
    blocks = list(dataset.blocks)
    if lacking := [n for n, text_id in enumerate(other.ids) if text_id not in dataset]:
        texts = other.take(lacking)
        columns = {name: texts.column(name) for name in texts.column_names}
        blocks.append(
            replace(failed_block(texts.ids, texts.words, dataset.typical_block), columns=columns)
        )
    borrowing = replace(
        dataset,
        blocks=blocks,
        judgments=combined([*judged, dataset.judgments]),
        references=_references_for(dataset, other).updated(dataset.references),
    )
    # The other may spell equal answers differently.
    is_borrowed = other.references and not dataset.has_gold
    return with_references_answered(borrowing) if is_borrowed else borrowing


def _groupings(datasets: Sequence[Dataset], group: str | None) -> list[Grouping]:
    """The same groups for both, by a column that either has."""
    first, second = datasets
    if group is None:
        leader = first if find_grouping(first).column else second
    else:
        leader = first if keyword(group) in map(keyword, grouping_choices(first)) else second
    grouping = find_grouping(leader, group)
    return [
        replace(grouping, numbers=grouping.numbers[[leader.positions[x] for x in dataset.ids]])
        for dataset in datasets
    ]


def _compared(
    names: tuple[str, str],
    outcomes: Sequence[Outcomes],
    groupings: Sequence[Grouping],
    shared_only: bool,
    seed: int,
) -> SystemComparison:
    a, b = outcomes
    in_b = np.array([b.dataset.positions[text_id] for text_id in a.dataset.ids])
    failed = a.failed, b.failed[in_b]
    compared = a.judged & b.judged[in_b]
    if shared_only:
        compared &= ~(failed[0] | failed[1])
    if not (compared.any() or a.withheld.any() or b.withheld.any()):
        raise AafError("there is no gold for the texts of both", remedy="Give --references FILE.")
    positions = np.flatnonzero(compared), in_b[compared]
    first, second = (
        Diagnosis(side, np.isin(np.arange(len(compared)), rows), grouping, seed=seed)
        for side, rows, grouping in zip(outcomes, positions, groupings, strict=True)
    )
    for caution in dict.fromkeys([*cautions(first), *cautions(second)]):
        _log.warning("%s", caution)
    unanswered = int((failed[0] & compared).sum()), int((failed[1] & compared).sum())
    return SystemComparison(names, (first, second), positions, unanswered)
