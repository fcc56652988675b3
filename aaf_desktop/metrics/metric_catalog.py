"""The built-in metrics, and finding one by its name."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.plugins import load_plugin
from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.basics.words import keyword
from aaf_desktop.metrics import ranking_metrics
from aaf_desktop.metrics.metric import Classes, Metric, ratio
from aaf_desktop.metrics.ngram_metrics import CHRF, bleu
from aaf_desktop.metrics.ranking_metrics import Hits
from aaf_desktop.metrics.word_metrics import CER, EXACT_MATCH, TOKEN_F1, WER, users_metric

GivenMetric = str | Metric | Callable[..., Any]
"""A name, "module:function", or a function of a value and a reference."""


def _quotient(above: Floats | Ints, below: Floats | Ints) -> Floats:
    return ratio(np.stack([above, below], axis=-1).astype(np.float64))


def _accuracy(classes: Classes) -> Floats:
    return np.where(classes.right == classes.size, _quotient(classes.hits, classes.size), 0.0)


def _precision(classes: Classes) -> Floats:
    return _quotient(classes.hits, classes.hits + classes.wrong)


def _recall(classes: Classes) -> Floats:
    return _quotient(classes.hits, classes.to_find)


def _f1(classes: Classes) -> Floats:
    # A single division, so that equal fractions give equal floats.
    return _quotient(2 * classes.hits, classes.hits + classes.wrong + classes.to_find)


def _share_right(classes: Classes) -> Floats:
    return _quotient(classes.right, classes.size)


def _grade(classes: Classes) -> Floats:
    return classes.grade


ACCURACY = Metric(name="accuracy", title="accuracy", of_classes=_accuracy, is_all_or_nothing=True)
PRECISION = Metric(name="precision", title="precision", of_classes=_precision, takes_ties=True)
RECALL = Metric(name="recall", title="recall", of_classes=_recall, takes_ties=True)
F1 = Metric(name="f1", title="F1", of_classes=_f1, takes_ties=True)
SURE_PRECISION = Metric(
    name="precision", title="precision", of_classes=_share_right, takes_ties=True
)
"""Precision if all that is unjudged were wrong. A short study gives its differences exactly."""
GRADE = Metric(
    name="grade",
    title="the mean grade",
    of_classes=_grade,
    limits=(-math.inf, math.inf),
    shown_times=1,
    unit="",
    digits=3,
)
METRICS = {
    metric.name: metric
    for metric in (
        ACCURACY,
        WER,
        CER,
        bleu("13a"),
        CHRF,
        EXACT_MATCH,
        TOKEN_F1,
        F1,
        PRECISION,
        GRADE,
    )
}
RANKING_METRICS = ("map", "mrr", "ndcg@10", "p@10", "recall@100")
"""Each takes any cutoff after the @."""
_RANKINGS = {
    "map": ("MAP", ranking_metrics.average_precision),
    "mrr": ("MRR", ranking_metrics.reciprocal_rank),
    "ndcg": ("nDCG", ranking_metrics.ndcg),
    "p": ("P", ranking_metrics.precision),
    "recall": ("recall", ranking_metrics.recall),
}


@cache
def _ranking_metric(name: str, level: float) -> Metric | None:
    kind, at, cutoff = name.partition("@")
    if kind not in _RANKINGS:
        return None
    if (at or kind in ("p", "recall")) and not re.fullmatch(r"[1-9][0-9]{0,8}", cutoff):
        raise AafError(f'the metric "{name}" needs a cutoff above 0, as in {kind}@10')
    title, measure = _RANKINGS[kind]
    if level and kind == "ndcg":
        raise AafError("nDCG weighs every grade, so it takes no relevance level")
    return Metric(
        name=name,
        title=f"{title}{at}{cutoff}" + (f" (from grade {level:g})" if level else ""),
        rank=partial(_measure_ranking, measure, int(cutoff) if at else math.inf, level),
        relevance_level=level,
        shown_times=1,
        unit="",
        digits=4,
    )


def _measure_ranking(
    measure: Callable[[float, Hits], Floats], cutoff: float, level: float, hits: Hits
) -> Floats:
    return measure(cutoff, hits.from_grade(level))


def find_metric(
    wanted: GivenMetric, *, tokeniser: str | None = None, relevance_level: float | None = None
) -> Metric:
    """A built-in metric by its name, or a function of your own, also as "module:function"."""
    metric = _named(wanted) if isinstance(wanted, str) else wanted
    if not isinstance(metric, Metric):
        metric = users_metric(getattr(metric, "__name__", "your metric"), metric)
    if tokeniser:
        if metric.name != "bleu":
            raise AafError(f"only BLEU takes a tokeniser, and the metric is {metric.title}")
        return bleu(tokeniser)
    if relevance_level:
        if not (at_level := _ranking_metric(metric.name, relevance_level)):
            cause = f"only a ranking metric takes a relevance level, and this is {metric.title}"
            raise AafError(cause, remedy="Add --metric map, or another of them.")
        return at_level
    return metric


def _named(wanted: str) -> Metric:
    name = keyword(wanted).replace("_", "-")
    if metric := METRICS.get(name) or _ranking_metric(name, 0):
        return metric
    if ":" not in wanted:
        remedy = suggest(wanted, [*METRICS, *RANKING_METRICS])
        raise AafError(f'there is no metric "{wanted}"', remedy=remedy)
    plugin = load_plugin("metrics", wanted)
    if not callable(plugin):
        raise AafError(f'"{wanted}" is no function')
    return users_metric(wanted, plugin)
