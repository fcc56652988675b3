"""From fitted numbers to the weights that a learned rating holds."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy

from aaf_desktop.learning.examples import PathExamples
from aaf_desktop.learning.softmax import FittedWeights
from aaf_desktop.ratings.learned.node_features import CONFIDENCE, SCORE
from aaf_desktop.ratings.learned.scoring import LayerWeights
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.step_ratings import NamedScore


def weighted_layers(
    blank: Sequence[LayerWeights],
    examples: PathExamples,
    fitted: FittedWeights | None,
    plain: Rating | None = None,
) -> list[LayerWeights]:
    """Without fitted weights, those of the plain rating, if it is JOINT or a named score."""
    layers = deepcopy(list(blank))
    if fitted is None:
        summed = SCORE + plain.name if isinstance(plain, NamedScore) else CONFIDENCE
        for layer in (x for x in layers if summed in x["lowest"]):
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
