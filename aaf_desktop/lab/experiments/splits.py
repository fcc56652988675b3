"""How a dataset's entries are divided into folds of train, dev and test."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from aaf_desktop.agents.qa.entries import SPLITS, QaEntry
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted

Fold = Mapping[str, Sequence[int]]
"""For each split, the positions of its entries."""

SplitKind = Literal["shuffle-split", "k-fold", "fixed-split", "none"]


@dataclass(frozen=True)
class Splitter:
    kind: SplitKind = "none"
    folds: int = 10
    test_size: float = 0.3
    random_state: int = 0

    def split(self, entries: Sequence[QaEntry]) -> list[Fold]:
        if self.kind == "none":
            return [{"train": [], "dev": [], "test": range(len(entries))}]
        if self.kind == "fixed-split":
            groups = [entry.pre_evaluation_group or "test" for entry in entries]
            return [{s: [n for n, group in enumerate(groups) if group == s] for s in SPLITS}]
        return self._cross_validation(len(entries))

    def _cross_validation(self, count: int) -> list[Fold]:
        from sklearn.model_selection import KFold, ShuffleSplit

        try:
            splitter = (
                KFold(self.folds)
                if self.kind == "k-fold"
                else ShuffleSplit(
                    self.folds, test_size=self.test_size, random_state=self.random_state
                )
            )
            pairs = list(splitter.split(range(count)))
        except ValueError:
            entries = counted(count, "entry", "entries")
            cause = f"{entries} cannot be divided into {counted(self.folds, 'fold')} this way"
            raise AafError(cause, remedy="Change the folds or the test size.") from None
        return [
            {"train": train.tolist(), "dev": [], "test": test.tolist()} for train, test in pairs
        ]
