"""The metric that a field reports, for lists in which hardly any value is exactly right."""

from __future__ import annotations

import logging
from itertools import islice
from statistics import median

from aaf_desktop.model.dataset import Dataset

_BY_LAYER = {"speech": "wer", "translation": "bleu", "document": "ndcg@10"}
"""By the names that the formats give their one layer."""
_SAMPLED_TEXTS = 50
_WORDS_OF_A_SENTENCE = 4
_log = logging.getLogger(__name__)


def usual_metric(dataset: Dataset) -> str | None:
    """For imported lists of one layer with references. None where the default suits as well."""
    if len(dataset.layers) != 1 or dataset[0].closing is None:
        return None
    (layer,) = dataset.layers
    texts = islice(dataset.references.layers.get(layer, {}).values(), _SAMPLED_TEXTS)
    lengths = [len(value.split()) for right in texts for value in islice(right, 1)]
    if not lengths:
        return None
    return _BY_LAYER.get(layer, "wer" if median(lengths) >= _WORDS_OF_A_SENTENCE else None)


def suggest_metric(dataset: Dataset) -> None:
    """For one who named no metric. The default is the same for all data, since programs read it."""
    if usual := usual_metric(dataset):
        _log.warning(
            "By default, a result is either exactly right or wrong. "
            "Such lists are usually measured with --metric %s.",
            usual,
        )
