"""What a window remembers of the work on one data set. It is plain data, and names no code."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from aaf_desktop.trees.gold.judgments import Verdict
from aaf_desktop.window_state.criterion_choice import CriterionChoice


@dataclass(frozen=True)
class GoldCorrection:
    """A person's judgment that overrules gold from a file, which itself stays as it is.

    The text is known by its `text_id` or, without one, by its `words`.
    """

    text_id: str | None
    words: str
    layer: int
    word: str | None
    value: str
    after: tuple[str, ...]
    verdict: Verdict


@dataclass(frozen=True)
class RememberedWork:
    """`rating` is a name, or a weighted rating's data. `text_id` and `variant` name the run."""

    sources: tuple[str, ...]
    gold_file: str | None = None
    gold_is_references: bool = False
    corrections: tuple[GoldCorrection, ...] = ()
    choice: CriterionChoice = field(default_factory=CriterionChoice)
    rating: Any = None
    counts_offered: bool = False
    text_id: str = ""
    variant: str = ""
    tab: str = ""
