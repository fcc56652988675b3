"""The tree as people read it: branches, and the hypotheses that each one takes."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from aaf_desktop.basics.words import shorten
from aaf_desktop.measuring.diagnosis.differences import is_search_tree
from aaf_desktop.trees.gold.judgments import Subject, Verdicts, subject_at
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet
from aaf_desktop.trees.run import Entry, RunPath
from aaf_desktop.trees.sets import Sets
from aaf_desktop.views.tree.marking import (
    MarkedText,
    ReferenceWords,
    joined,
    label_line,
    marked_against,
    one_line,
)
from aaf_desktop.views.tree.path_lists import EMPTY_VALUE, names_its_word

_WEB_ADDRESS = re.compile(r"https?://\S{1,500}([/#][^\s/#]{3,}/?)")


@dataclass(frozen=True, eq=False)
class Offer:
    """A hypothesis where it stands: in a set of the `entry` that offers it."""

    entry: Entry
    set_number: int
    within: HypothesisSet
    hypothesis: Hypothesis
    scores: Mapping[str, float]
    extracted_answer: str | None = None

    @property
    def answer(self) -> str:
        return self.hypothesis.value if self.extracted_answer is None else self.extracted_answer

    @property
    def key(self) -> tuple[int, str]:
        """The same for an offer and for what a branch took of it."""
        return self.set_number, self.hypothesis.value

    @cached_property
    def subject(self) -> Subject:
        return subject_at(self.entry, self.within.word, self.answer)

    def subject_to_judge(self, verdicts: Verdicts) -> Subject:
        """A class holds for the value under any parent, unless the gold tells parents apart.

        In a search tree it always does: a step is right only after the right steps.
        """
        about = self.subject
        by_steps = any(judged.after for judged in verdicts if judged.layer == about.layer)
        return about if is_search_tree(self.entry.run) or by_steps else about.anywhere

    @property
    def confidence(self) -> float:
        """As the user gave it: a cost is not negated."""
        confidence = self.hypothesis.confidence
        return -confidence if self.entry.layer.scale == "cost" else confidence

    @property
    def strength(self) -> float | None:
        """The confidence from 0 to 1 within its layer, where alone confidences compare."""
        bounds, confidence = self.entry.layer.offered.bounds, self.hypothesis.confidence
        if bounds is None or math.isnan(confidence):
            return None
        low, high = bounds
        if low >= 0:
            low, high = 0.0, max(high, 1.0)
        return min(1.0, max(0.0, (confidence - low) / (high - low))) if high > low else 1.0

    @property
    def aside(self) -> str:
        """The start of its description, on one line."""
        return one_line(" – ".join(self.hypothesis.description[:400].splitlines()))

    @property
    def full_text(self) -> str:
        """The value and its description, as much of them as a tooltip holds."""
        parts = self.label().text, self.hypothesis.description
        return "\n".join(shorten(part, 1500) for part in parts if part)

    def label(
        self,
        greedy: Sequence[Offer] = (),
        reference: ReferenceWords | None = None,
        *,
        brief: bool = False,
    ) -> MarkedText:
        """The value, marked where it differs from what `greedy` takes from the same set.

        If `brief`, a web address, such as an ontology's, is cut to its last part.
        """
        spelt = _last_part if brief else str
        value, word = spelt(self.hypothesis.value), self.within.word
        rivals = [spelt(o.hypothesis.value) for o in greedy if o.set_number == self.set_number]
        if not value.strip():
            reason = self.aside if self.entry.layer.scale == "sample" else ""
            marked = MarkedText(f"({reason})" if reason else EMPTY_VALUE)
        elif not rivals or value in rivals:
            marked = MarkedText(label_line(value))
        else:
            # Among several choices, the marks must at least show which of them changed.
            rival = rivals[0] if len(rivals) == 1 else ""
            marked = marked_against(value, rival, always=len(greedy) > 1)
        if reference and value.strip():
            marked = reference.added_to(marked, value)
        if word and not names_its_word(word, value):
            return joined([MarkedText(f"{one_line(word)}: "), marked])
        return marked


def _last_part(value: str) -> str:
    address = _WEB_ADDRESS.fullmatch(value)
    return f"…{address[1]}" if address else value


def offers_of(entry: Entry) -> list[Offer]:
    return _offers(entry, entry.layer.offered, entry.index)


def _offers(entry: Entry, sets: Sets, index: int, *, is_selection: bool = False) -> list[Offer]:
    """The hypotheses of one entry of `sets`, all of which `entry` offers."""
    parts = zip(sets.heads_of(index), sets.of(index), sets.rows_of(index), strict=True)
    return [
        Offer(
            entry,
            head.source if is_selection else number,
            within,
            hypothesis,
            label.scores,
            label.extracted_answer,
        )
        for number, (head, within, rows) in enumerate(parts)
        for hypothesis, (label, _) in zip(within.hypotheses, rows, strict=True)
    ]


@dataclass(frozen=True)
class Branch:
    """One box of the diagram and one row of the outline: what was chosen to reach `entry`.

    A leaf that offers hypotheses of its own has one more branch below it, which `is_result`.
    """

    entry: Entry
    is_result: bool = False

    @property
    def is_root(self) -> bool:
        return self.entry.depth == 0 and not self.is_result

    @property
    def source(self) -> Entry:
        """The entry whose hypotheses it takes. The root has only itself."""
        return self.entry if self.is_result else self.entry.parent or self.entry

    @property
    def parent(self) -> Branch:
        return Branch(self.source)

    @property
    def paths(self) -> range:
        return self.entry.path_range

    @cached_property
    def ends_in_result(self) -> bool:
        """Whether its only child is the result of its own entry."""
        entry = self.entry
        if self.is_result or entry.child_range:
            return False
        return self.is_root or bool(entry.layer.offered.heads_of(entry.index))

    @property
    def child_count(self) -> int:
        return 1 if self.ends_in_result else len(self.entry.child_range)

    @cached_property
    def taken(self) -> list[Offer]:
        entry, source = self.entry, self.source
        if self.is_root:
            return []
        if self.is_result:
            return _offers(source, entry.run.entries.leaf_results(entry.layer), entry.index)
        if not entry.layer.recorded[entry.index]:
            return _offers(source, source.layer.baseline, source.index)
        taken = _offers(source, entry.layer.chosen, entry.index, is_selection=True)
        # EAGLE's files list a selection in any order; a box keeps that of the words.
        return sorted(taken, key=lambda offer: offer.set_number)

    @property
    def placeholder(self) -> str:
        """What stands for a branch that takes no hypothesis."""
        return one_line(self.source.note) or "no hypotheses"


def branches_of(path: RunPath) -> list[Branch]:
    """From the first layer to the path's end, so that a position is a layer's depth."""
    branches = [Branch(entry) for entry in path.entries]
    if branches[-1].ends_in_result:
        branches.append(Branch(branches[-1].entry, is_result=True))
    return branches[1:]
