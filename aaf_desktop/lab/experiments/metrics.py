"""How outputs are measured. A new metric is one more line in `METRICS`, which orders the report."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Literal

from aaf_desktop.agents.qa.entries import Article, QaEntry

AverageKind = Literal["micro", "macro", "weighted"]


@dataclass(frozen=True)
class LabelMetric:
    """`measure` takes the gold labels, the predicted ones and the kind of average."""

    measure: Callable[[Sequence[str], Sequence[str], str], float]


class Relevance:
    """Which of a dataset's articles count as right for a question."""

    def __init__(self, articles: Sequence[Article]) -> None:
        self._articles = articles
        self._lowered: Mapping[str, str] = {}
        self._holding: dict[str, Collection[str]] = {}

    def holding(self, answer: str, among: Collection[str] | None = None) -> Collection[str]:
        """The articles in whose text the answer stands, whatever the capitals."""
        texts = self._lowered = self._lowered or {
            a.name: a.searched.lower() for a in self._articles
        }
        answer = answer.lower()
        if among is not None:
            return [name for name in among if answer in texts[name]]
        if answer not in self._holding:
            self._holding[answer] = {name for name, text in texts.items() if answer in text}
        return self._holding[answer]


FindRelevant = Callable[[QaEntry, Sequence[str], Relevance], Collection[str] | None]
"""The right articles, given what was retrieved; None leaves the question out."""


@dataclass(frozen=True)
class RankingMetric:
    """The mean of `measure` over the questions. It takes a ranking and the right articles.

    `needs` is what a dataset must give: the text of answers, or the names of relevant articles.
    """

    measure: Callable[[Sequence[str], Collection[str]], float]
    relevant: FindRelevant
    needs: Literal["answer", "relevant"]


def _averaged(function: str, gold: Sequence[str], predicted: Sequence[str], average: str) -> float:
    from sklearn import metrics

    return float(getattr(metrics, function)(gold, predicted, average=average, zero_division=0))


def _accuracy(gold: Sequence[str], predicted: Sequence[str], average: str) -> float:
    return fmean(a == b for a, b in zip(gold, predicted, strict=True))


def _recall(ranking: Sequence[str], right: Collection[str]) -> float:
    return sum(name in right for name in ranking) / len(right)


def _average_precision(ranking: Sequence[str], right: Collection[str]) -> float:
    ranks = [rank for rank, name in enumerate(ranking, 1) if name in right]
    return sum(hits / rank for hits, rank in enumerate(ranks, 1)) / len(right)


def _retrieved(entry: QaEntry, ranking: Sequence[str], relevance: Relevance) -> Collection[str]:
    """The original's: only what was retrieved can be right, and "" stands in every text."""
    return relevance.holding(entry.answer, ranking)


def _answerable(
    entry: QaEntry, ranking: Sequence[str], relevance: Relevance
) -> Collection[str] | None:
    return relevance.holding(entry.answer, ranking) if entry.answer else None


def _gold(entry: QaEntry, ranking: Sequence[str], relevance: Relevance) -> Collection[str] | None:
    return set(entry.relevant) or None


def _containing(
    entry: QaEntry, ranking: Sequence[str], relevance: Relevance
) -> Collection[str] | None:
    return relevance.holding(entry.answer) if entry.answer else None


VALUES, RANKING = "ValueComparison", "DocumentRanking"

METRICS: dict[str, dict[str, LabelMetric | RankingMetric]] = {
    VALUES: {
        "f1_score": LabelMetric(partial(_averaged, "f1_score")),
        "precision": LabelMetric(partial(_averaged, "precision_score")),
        "accuracy": LabelMetric(_accuracy),
        "recall": LabelMetric(partial(_averaged, "recall_score")),
    },
    RANKING: {
        "recall": RankingMetric(_recall, _retrieved, "answer"),
        "mean_average_precision": RankingMetric(_average_precision, _retrieved, "answer"),
        "recall_answerable": RankingMetric(_recall, _answerable, "answer"),
        "map_answerable": RankingMetric(_average_precision, _answerable, "answer"),
        "recall_gold": RankingMetric(_recall, _gold, "relevant"),
        "map_gold": RankingMetric(_average_precision, _gold, "relevant"),
        "recall_containing": RankingMetric(_recall, _containing, "answer"),
        "map_containing": RankingMetric(_average_precision, _containing, "answer"),
    },
}
