"""What gold covers, where a study asked about only some of the hypotheses."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from aaf_desktop.trees.text_ids import TextId, TextKey, fingerprint

PartialScope = Literal["results", "ranks", "decisive"]
StudyScope = Literal["all", "results", "ranks", "decisive"]

ASKS: dict[StudyScope, str] = {
    "all": "every hypothesis",
    "results": "the hypotheses in some path's result",
    "ranks": "the hypotheses that differ between any two paths",
    "decisive": "the hypotheses on which greedy and the compared ratings differ",
}
MEASURES: dict[StudyScope, str] = {
    "all": "everything",
    "results": "precision and ranks, but neither recall nor F1",
    "ranks": "any rating's gain in precision, and its ranks",
    "decisive": "the compared ratings' gain in precision",
}


def text_mark(text: TextKey) -> str:
    return fingerprint(f"id\n{text.id}" if isinstance(text, TextId) else f"words\n{text}", 10)


@dataclass(frozen=True)
class GoldCoverage:
    """`ratings` names those that a decisive study compared.

    `texts` holds the `text_mark` of each text of the study. A text on which all paths agree has
    no judgment, yet counts, with a gain of 0.
    """

    asked: PartialScope
    ratings: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()

    @cached_property
    def _marks(self) -> frozenset[str]:
        return frozenset(self.texts)

    def has_text(self, text: TextKey) -> bool:
        return text_mark(text) in self._marks

    def has_rating(self, name: str) -> bool:
        return self.asked != "decisive" or name in self.ratings

    @property
    def sentence(self) -> str:
        """Says what cannot be measured, and why."""
        opening = f"This gold judges only {ASKS[self.asked]}, so"
        if self.asked == "results":
            return f"{opening} recall and F1 are withheld as long as any hypothesis is unjudged."
        ranks = ", ranks, other ratings" if self.asked == "decisive" else ""
        return (
            f"{opening} it measures {MEASURES[self.asked]}. Recall, F1, absolute figures{ranks} "
            "and best reachable are withheld as long as any hypothesis is unjudged."
        )


def joined_coverage(parts: Iterable[GoldCoverage | None]) -> GoldCoverage | None:
    """What several studies cover together: all their texts, but only as far as the narrowest."""
    known = [part for part in parts if part]
    if not known:
        return None
    asked = max((part.asked for part in known), key=list(ASKS).index)
    ratings = dict.fromkeys(name for part in known for name in part.ratings)
    texts = dict.fromkeys(mark for part in known for mark in part.texts)
    return GoldCoverage(asked, tuple(ratings), tuple(texts))
