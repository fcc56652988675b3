"""One text's chosen path against its gold, layer by layer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.errors.mistakes import is_error, results_and_gold
from aaf_desktop.measuring.outcomes import Outcomes, only_rows
from aaf_desktop.measuring.word_errors import AlignedWord, align_words

_MOST_CHARACTERS = 4000  # aligning more would keep the window from stepping on


class LayerResult(NamedTuple):
    """`is_right` is None where the gold leaves it open."""

    layer: str
    is_right: bool | None
    aligned: Sequence[AlignedWord]
    result: str


class TextErrors(NamedTuple):
    title: str
    layers: Sequence[LayerResult]
    hope: str
    """Whether another path would have done better."""


def text_errors(diagnosis: Diagnosis, row: int) -> TextErrors:
    dataset, judged = diagnosis.dataset, diagnosis.criterion.depth_in(diagnosis.dataset)
    by_depth = dict(sorted({**diagnosis.other_layers, judged: diagnosis.outcomes}.items()))
    layers = {
        depth: _layer_result(outcomes, row)
        for depth, outcomes in by_depth.items()
        if outcomes.judged[row] and diagnosis.has_figures
    }
    if judged not in layers or layers[judged].is_right is None:
        return TextErrors(
            "The gold does not tell whether this result is right", [*layers.values()], ""
        )
    if layers[judged].is_right:
        return TextErrors("This text's result is right", [*layers.values()], "")
    first = next(result for result in layers.values() if result.is_right is False)
    title = f"This text first goes wrong in {first.layer}"
    return TextErrors(
        title=title if len(layers) > 1 else "This text's result is not right",
        layers=[*layers.values()],
        hope=_hope(diagnosis.outcomes, row) if dataset.path_counts[row] > 1 else "",
    )


def _layer_result(outcomes: Outcomes, row: int) -> LayerResult:
    (compared,) = results_and_gold(outcomes, np.array([row]))
    aligned = compared.hypotheses
    if aligned is None and compared.references:
        references = [reference[:_MOST_CHARACTERS] for reference in compared.references]
        result = compared.result[:_MOST_CHARACTERS]
        aligned = align_words(result, references, normalise=outcomes.criterion.normalise)
    alone = only_rows(outcomes, slice(row, row + 1))
    is_right = None if alone.chosen.is_open[0] else not is_error(alone)[0]
    return LayerResult(
        outcomes.criterion.layer_name(outcomes.dataset), is_right, aligned or (), compared.result
    )


def _hope(outcomes: Outcomes, row: int) -> str:
    alone, metric = only_rows(outcomes, slice(row, row + 1)), outcomes.criterion.metric
    if alone.gain(alone.chosen.counts, alone.best.counts)[0] <= 0:
        return "No path is known to be better."
    if metric.is_all_or_nothing:
        return "Another path is right."
    chosen, best = (metric.text_figures(picks.counts)[0] for picks in (alone.chosen, alone.best))
    return f"Its {metric.title} is {metric.text(chosen)}, and another path has {metric.text(best)}."
