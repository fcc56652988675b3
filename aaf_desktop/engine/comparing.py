"""From two systems' files to their comparison."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from aaf_desktop.analysis.conclusion import learnt_caution
from aaf_desktop.analysis.criterion import criterion_for
from aaf_desktop.analysis.diagnosis import Diagnosis, diagnose_dataset
from aaf_desktop.analysis.metrics import Metric
from aaf_desktop.analysis.systems import SystemComparison
from aaf_desktop.analysis.usual_metric import suggest_metric
from aaf_desktop.analysis.variants import one_run_per_text
from aaf_desktop.engine.diagnosing import check_gold
from aaf_desktop.engine.gold import GivenGold, GivenReferences, with_gold
from aaf_desktop.engine.opening import Data, open_dataset
from aaf_desktop.engine.saved_ratings import GivenRating, as_rating, rating_list
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import combined
from aaf_desktop.model.progress import Progress, quiet, step
from aaf_desktop.model.references import References
from aaf_desktop.model.words import counted, listed

_log = logging.getLogger(__name__)


def compare(
    a: Data,
    b: Data,
    references: GivenReferences | None = None,
    *,
    gold: GivenGold | None = None,
    layer: str | int | None = None,
    metric: str | Metric | Callable[..., Any] | None = None,
    ratings: GivenRating | tuple[GivenRating | None, GivenRating | None] | None = (None, None),
    normalise: bool = False,
    mapping: str = "strict",
    reference_columns: Mapping[str, str] | None = None,
    names: tuple[str, str] | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> SystemComparison:
    """Compare what two systems choose, on the texts whose ids they share.

    >>> print(compare("bm25.run", "rerank.run", references="qrels.txt", metric="ndcg@10"))

    Each chooses by its own rating, unless `ratings` names one for both, or a pair for A and B.
    Without `references` or `gold`, both are measured against the gold that either holds.
    """
    names = names or system_names(a, b)
    pair = rating_list(ratings)
    if len(pair) not in (1, 2):
        raise AafError("give one rating for both systems, or two for A and B")
    opened = [open_dataset(own, progress=progress) for own in (a, b)]
    given = [
        with_gold(own, references, gold, layer=layer, columns=reference_columns) for own in opened
    ]
    if not references and gold is None:
        given = [_with_gold_of(given[1], given[0]), _with_gold_of(given[0], given[1])]
    datasets = [one_run_per_text(own) for own in given]
    if metric is None:
        suggest_metric(datasets[0])
    found: list[Diagnosis] = []
    for side, (dataset, rating) in enumerate(zip(datasets, (pair[0], pair[-1]), strict=True)):
        wanted = found[0].criterion.metric if found else metric
        criterion = criterion_for(dataset, layer, wanted, normalise=normalise, mapping=mapping)
        check_gold(dataset, criterion)
        chosen = None if rating is None else as_rating(rating, dataset[0])
        report = step(progress, f"Measuring {names[side]}", side, 2)
        found.append(diagnose_dataset(dataset, criterion, chosen, others=(), progress=report))
        if caution := learnt_caution(found[-1].chosen_rating, dataset, found[-1].counted):
            _log.warning("%s", caution)
    return SystemComparison(names, (found[0], found[1]), _shared(found[0], found[1], names), seed)


def system_names(a: object, b: object) -> tuple[str, str]:
    """As little of each path as tells the two apart."""
    if isinstance(a, str | os.PathLike) and isinstance(b, str | os.PathLike):
        first, second = Path(a).resolve().parts, Path(b).resolve().parts
        for length in range(1, min(len(first), len(second))):
            if first[-length:] != second[-length:]:
                return "/".join(first[-length:]), "/".join(second[-length:])
    return "A", "B"


def _with_gold_of(other: Dataset, dataset: Dataset) -> Dataset:
    """The data set's own gold goes first. The other's last layer stands for its last."""
    layers = dict(other.references.layers)
    if other.layers[-1] in layers:
        layers.setdefault(dataset.layers[-1], layers[other.layers[-1]])
    judged = [other.judgments] if len(other.layers) == len(dataset.layers) else []
    return replace(
        dataset,
        judgments=combined([*judged, dataset.judgments]),
        references=References(layers).updated(dataset.references),
    )


def _shared(a: Diagnosis, b: Diagnosis, names: tuple[str, str]) -> tuple[Any, Any]:
    first, second = a.dataset.positions, b.dataset.positions
    for name, own, other in ((names[0], first, second), (names[1], second, first)):
        if alone := [text_id for text_id in own if text_id not in other]:
            if len(alone) == len(own):
                ids = f'"{a.dataset.ids[0]}" and "{b.dataset.ids[0]}"'
                raise AafError(f"the two share no text: their ids read {ids}")
            _log.warning(
                "Left out %s that only %s has: %s.",
                counted(len(alone), "text"),
                name,
                listed(alone),
            )
    shared = [text_id for text_id in first if text_id in second]
    in_a, in_b = (np.array([own[text_id] for text_id in shared]) for own in (first, second))
    judged = a.counted[in_a] & b.counted[in_b]
    if not judged.any():
        raise AafError(
            "there is no gold for the texts that the two share", remedy="Give --references FILE."
        )
    if without := [
        text_id for text_id, own in zip(shared, judged.tolist(), strict=True) if not own
    ]:
        _log.warning(
            "Left out %s without gold: %s.", counted(len(without), "text"), listed(without)
        )
    if silent := int(((a.choices.unjudged[in_a] | b.choices.unjudged[in_b]) & judged).sum()):
        _log.warning(
            "In %s, a result may be unjudged, and then counts as wrong.", counted(silent, "text")
        )
    return in_a[judged], in_b[judged]
