"""How good each of a text's results would be if another were the reference, for all pairs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from aaf_desktop.analysis.metrics import METRICS, Metric
from aaf_desktop.model.ragged import Floats

_BLEU_ORDERS, _CHRF_ORDERS, _CHRF_BETA = 4, 6, 2


def pair_merits(metric: Metric, values: Sequence[str], references: int) -> Floats:
    """A row for each value, and a column for each of the first `references` values.

    It is the metric's own merit. The built-in metrics that compare words do all pairs at once,
    because sacrebleu would need half a minute for a hundred 100-best lists.
    """
    if metric is METRICS["wer"]:
        return -_edits([value.split() for value in values], references)
    if metric is METRICS["cer"]:
        return -_edits([value.strip() for value in values], references)
    if metric is METRICS["bleu"]:
        return _bleu(values, references)
    if metric is METRICS["chrf"]:
        return _chrf(values, references)
    assert metric.count
    repeated = [value for value in values for _ in range(references)]
    against = np.tile(np.arange(references), len(values))
    counts = metric.count(repeated, [[value] for value in values[:references]], against)
    return metric.merits(counts).reshape(len(values), references)


def _edits(sequences: Sequence[Sequence[str]], references: int) -> Floats:
    from rapidfuzz.distance.Levenshtein import distance
    from rapidfuzz.process import cdist

    return cdist(sequences, sequences[:references], scorer=distance).astype(np.float64)


def _matches(
    sequences: Sequence[Sequence[str]], order: int, references: int
) -> tuple[Floats, Floats]:
    """The n-grams that each pair shares, and how many each sequence has, as a column."""
    numbers: dict[tuple[Sequence[str], int], int] = {}
    rows = []
    for own in sequences:
        grams = Counter(own[start : start + order] for start in range(len(own) - order + 1))
        # Each repeat is a column of its own, so that a product counts the lesser of two counts.
        repeats = ((gram, n) for gram, count in grams.items() for n in range(count))
        rows.append([numbers.setdefault(repeat, len(numbers)) for repeat in repeats])
    present = np.zeros((len(rows), len(numbers)), np.float32)
    for row, columns in zip(present, rows, strict=True):
        row[columns] = 1
    shared = (present @ present[:references].T).astype(np.float64)
    return shared, np.array([[len(row)] for row in rows], np.float64)


def _bleu(values: Sequence[str], references: int) -> Floats:
    """Sacrebleu's sentence BLEU: exponential smoothing, and only the orders that a value has."""
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

    tokenize = Tokenizer13a()  # type: ignore[no-untyped-call]
    words = [tuple(tokenize(value.rstrip()).split()) for value in values]
    by_order = [_matches(words, order + 1, references) for order in range(_BLEU_ORDERS)]
    shared, totals = (np.array(own) for own in zip(*by_order, strict=True))
    smoothed = np.where(shared > 0, shared, 0.5 ** np.cumsum(shared == 0, axis=0))
    precisions = np.where(totals > 0, np.log(smoothed / np.maximum(totals, 1)), 0.0)
    mean = precisions.sum(axis=0) / np.maximum((totals > 0).sum(axis=0), 1)
    brevity = np.minimum(1 - totals[0, :references].T / np.maximum(totals[0], 1), 0)
    return np.where(shared[0] > 0, 100 * np.exp(mean + brevity), 0.0)


def _chrf(values: Sequence[str], references: int) -> Floats:
    characters = ["".join(value.split()) for value in values]
    by_order = [_matches(characters, order + 1, references) for order in range(_CHRF_ORDERS)]
    shared, totals = (np.array(own) for own in zip(*by_order, strict=True))
    wanted = totals[:, :references].transpose(0, 2, 1)
    orders = np.maximum(((totals > 0) & (wanted > 0)).sum(axis=0), 1)
    precision = (shared / np.maximum(totals, 1)).sum(axis=0) / orders
    recall = (shared / np.maximum(wanted, 1)).sum(axis=0) / orders
    weighted = _CHRF_BETA**2 * precision + recall
    score: Floats = (1 + _CHRF_BETA**2) * precision * recall / np.where(weighted > 0, weighted, 1)
    return 100 * score
