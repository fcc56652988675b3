"""From whatever the user holds to a diagnosis."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from aaf_desktop.analysis.comparison import figure_of
from aaf_desktop.analysis.conclusion import cautions
from aaf_desktop.analysis.criterion import Criterion, criterion_for, judged_depths, references_in
from aaf_desktop.analysis.diagnosis import Diagnosis, diagnose_dataset
from aaf_desktop.analysis.gains import require_coverage
from aaf_desktop.analysis.metrics import Metric, as_mean
from aaf_desktop.analysis.results import count_values
from aaf_desktop.analysis.usual_metric import suggest_metric
from aaf_desktop.analysis.variants import one_run_per_text
from aaf_desktop.engine.gold import GivenGold, GivenReferences, with_gold
from aaf_desktop.engine.opening import Data, open_dataset
from aaf_desktop.engine.saved_ratings import GivenRating, as_rating
from aaf_desktop.engine.short_studies import OnlyGains, covered_gains
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.references import normalised_value
from aaf_desktop.model.words import listed

_NOTABLE = 2.0  # points
_SAMPLED_TEXTS = 2000
_SQUAD_METRICS = ("em", "token-f1")  # they have a normal form of their own
_log = logging.getLogger(__name__)


def diagnose(
    data: Data,
    references: GivenReferences | None = None,
    *,
    gold: GivenGold | None = None,
    layer: str | int | None = None,
    metric: str | Metric | Callable[..., Any] | None = None,
    rating: GivenRating | None = None,
    by: str | None = None,
    normalise: bool = False,
    strategy: str | None = None,
    mapping: str = "strict",
    reference_columns: Mapping[str, str] | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> Diagnosis:
    """Say whether alternatives help, which layer loses the answer, and which rating to use.

    >>> print(diagnose("espnet/logdir", references="references.txt", metric="wer"))

    `data` is a data set, runs, or a path that `open_dataset` takes. Without `references` or `gold`,
    the data's own gold is used. The default `layer` is each path's last node, and the default
    `metric` accuracy, or F1 where several hypotheses may be right. Gold from a decisive or a ranks
    study raises an `AafError` whose `gains` hold what it can measure.
    """
    opened = open_dataset(data, progress=progress)
    judged = with_gold(opened, references, gold, layer=layer, columns=reference_columns)
    dataset = one_run_per_text(judged, strategy)
    chosen = None if rating is None or rating == "all" else as_rating(rating, dataset[0])
    if gains := covered_gains(dataset, [chosen] if chosen else [], seed=seed, progress=progress):
        raise OnlyGains(gains)
    criterion = criterion_for(dataset, layer, metric, normalise=normalise, mapping=mapping)
    check_gold(dataset, criterion)
    if metric is None:
        suggest_metric(dataset)
    found = diagnose_dataset(dataset, criterion, chosen, by=by, seed=seed, progress=progress)
    if not found.texts:
        raise AafError(
            f'no text has a right value in "{found.layer}" to compare with',
            remedy="Give --references FILE.",
        )
    for caution in filter(None, [*cautions(found), spelling_caution(found)]):
        _log.warning("%s", caution)
    return found


def check_gold(dataset: Dataset, criterion: Criterion) -> None:
    require_coverage(dataset, "all")
    depths = judged_depths(dataset)
    if not depths:
        remedy = (
            'Give --references FILE or --gold FILE, classify in the window ("aaf DATA"), '
            'or ask other people ("aaf study create").'
        )
        raise AafError("there is no gold for these texts", remedy=remedy)
    if criterion.depth is not None and criterion.depth not in depths:
        remedy = f"There is gold for {listed([dataset.layers[depth] for depth in depths])}."
        raise AafError(
            f'there is no gold for the layer "{dataset.layers[criterion.depth]}"', remedy=remedy
        )


def spelling_caution(found: Diagnosis, option: str = "--normalise") -> str:
    """A sentence if case and punctuation decide much of greedy's figure, and otherwise ""."""
    dataset, criterion, metric = found.dataset, found.criterion, found.criterion.metric
    texts = dataset.references.layers.get(
        dataset.layers[-1 if criterion.depth is None else criterion.depth]
    )
    is_literal = (metric.count or metric.name == "accuracy") and metric.name not in _SQUAD_METRICS
    if criterion.normalise or not texts or not is_literal:
        return ""
    judged = [n for n in np.flatnonzero(found.counted).tolist() if dataset.ids[n] in texts]
    sample = judged[:: len(judged) // _SAMPLED_TEXTS + 1]
    values = [found.choices.greedy.value[n] for n in sample]
    references = [references_in(dataset, dataset.ids[n], criterion.depth) for n in sample]
    if not sample:
        return ""
    if metric.count:
        counts = count_values(
            values, references, np.arange(len(sample)), replace(criterion, normalise=True)
        )
    else:
        pairs = zip(values, references, strict=True)
        counts = as_mean([normalised_value(v) in map(normalised_value, own) for v, own in pairs])
    now, then = figure_of(metric, found.choices.greedy.counts[sample]), figure_of(metric, counts)
    if abs(then - now) * metric.shown_times < _NOTABLE:
        return ""
    about = "about " if len(sample) < len(judged) else ""
    return (
        f"Case and punctuation matter here: without them ({option}), greedy's {metric.title} "
        f"is {about}{metric.text(then)}, not {metric.text(now)}."
    )
