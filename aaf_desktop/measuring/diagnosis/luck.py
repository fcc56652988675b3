"""Luck: forty samples of a four-way question hold the right answer, whatever it is."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from aaf_desktop.measuring.block_gold import BlockGold
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric_catalog import ACCURACY
from aaf_desktop.metrics.word_metrics import EXACT_MATCH, answer_tokens
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.references import normalised_value

_MOST_TEXTS = 2000


def best_by_luck(dataset: Dataset, criterion: Criterion) -> float:
    """The best reachable if each tree were judged by another text's references.

    It is NaN unless a result is either right or wrong. Of many texts, a sample is taken.
    """
    if criterion.metric not in (ACCURACY, EXACT_MATCH):
        return math.nan
    form = _compared_form(criterion)
    texts: list[tuple[set[str], frozenset[str]]] = []
    for block in dataset.blocks[:: math.ceil(len(dataset) / _MOST_TEXTS)]:
        gold = BlockGold(dataset, block, criterion)
        trees = gold.trees
        if trees.holds_several(gold.depth):
            return math.nan
        results = np.where(trees.choosable, trees.result_nodes(criterion.depth), -1)
        paths = pairwise(np.searchsorted(np.flatnonzero(results >= 0), trees.path_offsets).tolist())
        values = trees.answers_of(results[results >= 0])
        for (start, stop), references in zip(paths, gold.right_words(), strict=True):
            if references:
                texts.append((set(map(form, values[start:stop])), frozenset(map(form, references))))
    return _share_reached(texts) if len(texts) > 1 else math.nan


def _compared_form(criterion: Criterion) -> Callable[[str], str]:
    if criterion.metric is EXACT_MATCH:
        return lambda value: " ".join(answer_tokens(value))
    return normalised_value if criterion.normalise else str


def _share_reached(texts: list[tuple[set[str], frozenset[str]]]) -> float:
    """Of all pairs of one text's results and another's references, those that meet."""
    frequency = Counter(references for _, references in texts)
    with_value: dict[str, list[frozenset[str]]] = defaultdict(list)
    for references in frequency:
        for value in references:
            with_value[value].append(references)
    meetings = 0
    for results, references in texts:
        met = {other for value in results & with_value.keys() for other in with_value[value]}
        meetings += sum(frequency[other] for other in met) - (references in met)
    return meetings / (len(texts) * (len(texts) - 1))
