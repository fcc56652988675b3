"""Metrics. Each is a record: counts per path, and how counts become a figure over texts."""

from __future__ import annotations

import inspect
import math
import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from aaf_desktop.analysis import ranking_metrics
from aaf_desktop.model.errors import AafError, described, suggest
from aaf_desktop.model.plugins import load_plugin
from aaf_desktop.model.ragged import Floats, Ints
from aaf_desktop.model.words import keyword, shorten

Count = Callable[[Sequence[str], Sequence[Sequence[str]], Ints], Floats]
"""From values, each text's references, and the text of each value, to a row of counts per value."""


def ratio(counts: Floats) -> Floats:
    """The first count over the second. A mean over texts counts 1 for each in the second."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return counts[..., 0] / counts[..., 1]


@dataclass(frozen=True)
class Metric:
    """`figure` turns rows of counts, each summed over any number of texts, into figures.

    `count` compares values with references; it is None where the hypotheses' classes decide.
    `merit` orders one text's paths by their counts, best highest; by default it is the figure.
    A figure is shown times `shown_times`, with `unit` after it. `sentence_figure` is for a
    metric that scores one text otherwise than a corpus, and `rank` for one that scores a
    whole ranking, not one path.
    """

    name: str
    title: str
    count: Count | None = None
    figure: Callable[[Floats], Floats] = ratio
    merit: Callable[[Floats], Floats] | None = None
    higher_is_better: bool = True
    shown_times: float = 100.0
    unit: str = " %"
    digits: int = 1
    sentence_figure: Callable[[Floats], Floats] | None = None
    rank: Callable[[ranking_metrics.Hits], Floats] | None = None

    def merits(self, counts: Floats) -> Floats:
        if self.merit:
            return self.merit(counts)
        return self.text_figures(counts) if self.higher_is_better else -self.text_figures(counts)

    def text_figures(self, counts: Floats) -> Floats:
        """The figure of each text alone."""
        return (self.sentence_figure or self.figure)(counts)

    @property
    def compares_words(self) -> bool:
        """Whether a result can be partly right, by how near its words come to a reference."""
        return self.count is not None and self.name != "em"

    def text(self, figure: float) -> str:
        """As in "68.6 %"."""
        return "–" if math.isnan(figure) else f"{self.number(figure)}{self.unit}"

    def number(self, figure: float, *, signed: bool = False) -> str:
        if math.isnan(figure):
            return "–"
        rounded = round(figure * self.shown_times, self.digits) + 0.0
        return f"{rounded:{'+' if signed and rounded else ''}.{self.digits}f}".replace("-", "−")


def as_mean(figures: Any) -> Floats:
    """The counts of a metric that is a mean over texts."""
    return np.column_stack([figures, np.ones(len(figures))]).astype(np.float64)


def _count_edits(
    split: Callable[[str], Sequence[str]],
    values: Sequence[str],
    references: Sequence[Sequence[str]],
    text: Ints,
) -> Floats:
    """Edits, and the reference's length. Of several references, the nearest counts."""
    from rapidfuzz.distance.Levenshtein import distance

    firsts = [split(own[0]) for own in references]
    texts = text.tolist()
    counts = np.empty((len(values), 2))
    # Not with `map`: a loop that runs wholly in C would stall the window for a whole block.
    counts[:, 0] = [distance(split(v), firsts[n]) for v, n in zip(values, texts, strict=True)]
    counts[:, 1] = np.array(list(map(len, firsts)))[text]
    has_more = np.array([len(own) > 1 for own in references])
    for row in np.flatnonzero(has_more[text]).tolist():
        value, others = split(values[row]), map(split, references[texts[row]])
        nearest = min((distance(value, other), -len(other)) for other in others)
        counts[row] = nearest[0], -nearest[1]
    return counts


def _fewest_edits(counts: Floats) -> Floats:
    return -counts[..., 0]


def _error_rate(counts: Floats) -> Floats:
    """Against references that are all empty, it is the number of insertions, as in jiwer."""
    return counts[..., 0] / np.where(counts[..., 1] > 0, counts[..., 1], 1.0)


@cache
def _sacrebleu(name: str, *, for_sentences: bool = False) -> Any:
    from sacrebleu.metrics.bleu import BLEU
    from sacrebleu.metrics.chrf import CHRF

    return BLEU(effective_order=for_sentences) if name == "bleu" else CHRF()


def _count_sacrebleu(
    name: str, values: Sequence[str], references: Sequence[Sequence[str]], text: Ints
) -> Floats:
    """Sacrebleu publishes no statistics per sentence, and works with these itself."""
    metric = _sacrebleu(name)

    @cache
    def prepared(number: int) -> Any:
        return metric._cache_references([[reference] for reference in references[number]])[0]

    @cache
    def statistics(value: str, number: int) -> Any:
        return metric._compute_segment_statistics(
            metric._preprocess_segment(value), prepared(number)
        )

    return np.array(list(map(statistics, values, text.tolist())), np.float64)


def _score_sacrebleu(name: str, for_sentences: bool, counts: Floats) -> Floats:
    score = _sacrebleu(name, for_sentences=for_sentences)._compute_score_from_stats
    rows = counts.reshape(-1, counts.shape[-1]).tolist()
    return np.array([score(row).score for row in rows], np.float64).reshape(counts.shape[:-1])


def _sacrebleu_metric(name: str, title: str) -> Metric:
    figure, of_one = (partial(_score_sacrebleu, name, sentences) for sentences in (False, True))
    count = partial(_count_sacrebleu, name)
    return Metric(
        name, title, count, figure, shown_times=1, unit="", digits=2, sentence_figure=of_one
    )


_PUNCTUATION = str.maketrans("", "", string.punctuation)


def answer_tokens(text: str) -> list[str]:
    """SQuAD's normal form: lower case, without punctuation and articles."""
    return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_PUNCTUATION)).split()


def exact_match(value: str, references: Sequence[str]) -> float:
    return float(answer_tokens(value) in map(answer_tokens, references))


def token_f1(value: str, references: Sequence[str]) -> float:
    given = Counter(answer_tokens(value))

    def f1(wanted: Counter[str]) -> float:
        total = given.total() + wanted.total()
        return 2 * (given & wanted).total() / total if total else 1.0

    return max((f1(Counter(answer_tokens(own))) for own in references), default=0.0)


def _count_each(
    measure: Callable[[str, Sequence[str]], float],
    values: Sequence[str],
    references: Sequence[Sequence[str]],
    text: Ints,
) -> Floats:
    once = cache(lambda value, number: measure(value, references[number]))
    return as_mean(list(map(once, values, text.tolist())))


def _edit_rate(name: str, split: Callable[[str], Sequence[str]]) -> Metric:
    count = partial(_count_edits, split)
    return Metric(name, name.upper(), count, _error_rate, _fewest_edits, False, digits=2)


ACCURACY = Metric("accuracy", "accuracy")
F1 = Metric("f1", "F1")
GRADE = Metric("grade", "the mean grade", shown_times=1, unit="", digits=3)
METRICS = {
    metric.name: metric
    for metric in (
        ACCURACY,
        _edit_rate("wer", str.split),
        _edit_rate("cer", str.strip),
        _sacrebleu_metric("bleu", "BLEU"),
        _sacrebleu_metric("chrf", "chrF"),
        Metric("em", "exact match", partial(_count_each, exact_match)),
        Metric("token-f1", "token F1", partial(_count_each, token_f1)),
        F1,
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


def _ranking_metric(name: str) -> Metric | None:
    kind, at, cutoff = name.partition("@")
    if kind not in _RANKINGS:
        return None
    if (at or kind in ("p", "recall")) and not re.fullmatch(r"[1-9][0-9]{0,8}", cutoff):
        raise AafError(f'the metric "{name}" needs a cutoff above 0, as in {kind}@10')
    title, measure = _RANKINGS[kind]
    rank = partial(measure, int(cutoff) if at else math.inf)
    return Metric(name, f"{title}{at}{cutoff}", shown_times=1, unit="", digits=4, rank=rank)


def own_metric(name: str, function: Callable[..., Any]) -> Metric:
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
        except Exception as error:
            reason = described(error)
            cause = f'the metric "{name}" failed on "{shorten(value)}" ({reason})'
            raise AafError(cause) from error
        if not all(map(math.isfinite, figures)):
            raise AafError(f'the metric "{name}" gave no finite number for "{shorten(value)}"')
        return min(figures) if lower else max(figures)

    count = partial(_count_each, measure)
    return Metric(name, name, count, higher_is_better=not lower, shown_times=1, unit="", digits=3)


def find_metric(wanted: str | Metric | Callable[..., Any]) -> Metric:
    """A built-in metric by its name, or a function of your own, also as "module:function"."""
    if isinstance(wanted, Metric):
        return wanted
    if not isinstance(wanted, str):
        return own_metric(getattr(wanted, "__name__", "your metric"), wanted)
    name = keyword(wanted).replace("_", "-")
    if metric := METRICS.get(name) or _ranking_metric(name):
        return metric
    if ":" not in wanted:
        raise AafError(
            f'there is no metric "{wanted}"', remedy=suggest(wanted, [*METRICS, *RANKING_METRICS])
        )
    plugin = load_plugin("metrics", wanted)
    if not isinstance(plugin, Metric) and not callable(plugin):
        raise AafError(f'"{wanted}" is neither a function nor a Metric')
    return plugin if isinstance(plugin, Metric) else own_metric(wanted, plugin)
