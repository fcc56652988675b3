"""Metrics that compare a value's words with a reference: edit rates, SQuAD's, and the user's."""

from __future__ import annotations

import inspect
import math
import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.basics.words import shorten
from aaf_desktop.metrics.metric import Metric, as_mean
from aaf_desktop.metrics.ngram_metrics import shared_ngrams

Split = Callable[[str], Sequence[str]]

_PUNCTUATION = str.maketrans("", "", string.punctuation)


def _count_edits(
    split: Split, values: Sequence[str], references: Sequence[Sequence[str]], text: Ints
) -> Floats:
    """Edits, and the reference's length. Of several references, the nearest counts."""
    from rapidfuzz.distance.Levenshtein import distance

    firsts = [split(alternatives[0]) for alternatives in references]
    texts = text.tolist()
    counts = np.empty((len(values), 2))
    # Not with `map`: a loop that runs wholly in C would stall the window for a whole block.
    counts[:, 0] = [distance(split(v), firsts[n]) for v, n in zip(values, texts, strict=True)]
    counts[:, 1] = np.array(list(map(len, firsts)))[text]
    has_more = np.array([len(alternatives) > 1 for alternatives in references])
    for row in np.flatnonzero(has_more[text]).tolist():
        value, others = split(values[row]), map(split, references[texts[row]])
        nearest = min((distance(value, other), -len(other)) for other in others)
        counts[row] = nearest[0], -nearest[1]
    return counts


def _edits_of_pairs(split: Split, values: Sequence[str], references: int) -> Floats:
    from rapidfuzz.distance.Levenshtein import distance
    from rapidfuzz.process import cdist

    sequences = list(map(split, values))
    return -cdist(sequences, sequences[:references], scorer=distance).astype(np.float64)


def _fewest_edits(counts: Floats) -> Floats:
    return -counts[..., 0]


def _error_rate(counts: Floats) -> Floats:
    """Against references that are all empty, it is the number of insertions, as in jiwer."""
    return counts[..., 0] / np.where(counts[..., 1] > 0, counts[..., 1], 1.0)


def _edit_rate(name: str, split: Split) -> Metric:
    return Metric(
        name=name,
        title=name.upper(),
        count_words=partial(_count_edits, split),
        figure=_error_rate,
        merit=_fewest_edits,
        perfect_merit=0,
        compare_pairs=partial(_edits_of_pairs, split),
        higher_is_better=False,
        limits=(0, math.inf),
        digits=2,
    )


def answer_tokens(text: str) -> list[str]:
    """SQuAD's normal form: lower case, without punctuation and articles."""
    return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_PUNCTUATION)).split()


def _gold_tokens(references: Sequence[str]) -> list[list[str]]:
    """As in SQuAD's script, a reference such as "." counts only where there is no other."""
    tokens = list(map(answer_tokens, references))
    return list(filter(None, tokens)) or tokens[:1]


def exact_match(value: str, references: Sequence[str]) -> float:
    return float(answer_tokens(value) in _gold_tokens(references))


def token_f1(value: str, references: Sequence[str]) -> float:
    given = Counter(answer_tokens(value))

    def f1(wanted: Counter[str]) -> float:
        total = given.total() + wanted.total()
        return 2 * (given & wanted).total() / total if total else 1.0

    return max(map(f1, map(Counter, _gold_tokens(references))), default=0.0)


def _count_each(
    measure: Callable[[str, Sequence[str]], float],
    values: Sequence[str],
    references: Sequence[Sequence[str]],
    text: Ints,
) -> Floats:
    once = cache(lambda value, number: measure(value, references[number]))
    return as_mean(list(map(once, values, text.tolist())))


def _exact_pairs(values: Sequence[str], references: int) -> Floats:
    forms = np.array([" ".join(answer_tokens(value)) for value in values], object)
    return np.array(forms[:, None] == forms[:references], np.float64)


def _token_f1_of_pairs(values: Sequence[str], references: int) -> Floats:
    (shared,), (sizes,) = shared_ngrams(list(map(answer_tokens, values)), references, orders=1)
    total = sizes[:, None] + sizes[:references]
    return np.where(total > 0, 2 * shared / np.maximum(total, 1), 1.0)


WER, CER = _edit_rate("wer", str.split), _edit_rate("cer", str.strip)
EXACT_MATCH = Metric(
    name="em",
    title="exact match",
    count_words=partial(_count_each, exact_match),
    perfect_merit=1,
    compare_pairs=_exact_pairs,
    is_all_or_nothing=True,
)
TOKEN_F1 = Metric(
    name="token-f1",
    title="token F1",
    count_words=partial(_count_each, token_f1),
    perfect_merit=1,
    compare_pairs=_token_f1_of_pairs,
)


def users_metric(name: str, function: Callable[..., Any]) -> Metric:
    """The mean of `function(value, reference)` over texts; of several references, the best.

    A second parameter called `references` gets them all. Higher is better, unless the function has
    the attribute `lower_is_better = True`.
    """
    lower = bool(getattr(function, "lower_is_better", False))
    try:
        takes_all = list(inspect.signature(function).parameters)[1:2] in (["references"], ["refs"])
    except (TypeError, ValueError):
        takes_all = False

    def measure(value: str, references: Sequence[str]) -> float:
        try:
            given = [list(references)] if takes_all else references
            figures = [float(function(value, reference)) for reference in given]
        except Exception as error:  # the user's code may raise anything
            cause = f'the metric "{name}" failed on "{shorten(value)}" ({described(error)})'
            raise AafError(cause) from error
        if not all(map(math.isfinite, figures)):
            raise AafError(f'the metric "{name}" gave no finite number for "{shorten(value)}"')
        return min(figures) if lower else max(figures)

    return Metric(
        name=name,
        title=name,
        count_words=partial(_count_each, measure),
        higher_is_better=not lower,
        limits=(-math.inf, math.inf),
        shown_times=1,
        unit="",
        digits=3,
    )
