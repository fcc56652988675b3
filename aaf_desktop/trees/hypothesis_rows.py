"""Hypotheses as a source file gives them: what a format reads, and an import builds from."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.trees.gold.judgments import Judgment
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.hypothesis import CUT_OFF, TOKENS, Scale

_LEAST = "_min"


class Mention(NamedTuple):
    """The word that a hypothesis is about, and its character offsets in the text."""

    word: str
    span: tuple[int, int] | None


@dataclass(frozen=True, eq=False)
class HypothesisRows:
    """Columns with a row per hypothesis, in the order of the file.

    `ids`, `words` and `columns` have an item per text. `layers` maps each layer's name to its
    declared scale; without `layers_are_named`, the names only say the depth. `text`, `depth` and
    `parent` (-1 for none) are positions. `final` is 1 for yes, -1 for no and 0 if unsaid.
    `rank` is the file's own order among rivals, the least first.
    `place` says where a row stands in the file, and `origin` where the labels come from.
    `rating` is the runs' own: a built-in one, or one of the `scores`. `answers` are as in `Trees`.
    `metric` is the one that the format's field reports. `failures` has the texts without any row,
    by id, each with the reason.

    With `ids_are_numbered`, the source has no ids, and we counted its texts from 1. Without
    `order_is_reliable`, the texts' order says nothing, as in a batch's output.
    """

    ids: Sequence[str]
    words: Sequence[str]
    layers: Mapping[str, Scale | None]
    text: Ints
    depth: Ints
    parent: Ints
    values: Sequence[str]
    confidence: Floats
    rank: Floats | None = None
    final: Ints | None = None
    scores: Mapping[str, Floats] = field(default_factory=dict)
    refs: Sequence[str] | None = None
    descriptions: Sequence[str] | None = None
    answers: Sequence[str | None] | None = None
    mentions: Mapping[int, Mention] = field(default_factory=dict)
    labels: Mapping[int, Judgment] = field(default_factory=dict)
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    references: References = field(default_factory=References)
    layers_are_named: bool = True
    ids_are_numbered: bool = False
    order_is_reliable: bool = True
    origin: str = ""
    rating: str = "JOINT"
    metric: str | None = None
    failures: Mapping[str, str] = field(default_factory=dict)
    place: Callable[[int], str] = lambda row: f"hypothesis {row + 1}"


def with_texts_ordered(rows: HypothesisRows, order: Sequence[int]) -> HypothesisRows:
    """`order` lists the texts' present positions, as they are to follow each other.

    It may leave out those without rows.
    """
    moved = np.zeros(len(rows.ids), np.int32)
    moved[order] = np.arange(len(order))
    return replace(
        rows,
        ids=[rows.ids[text] for text in order],
        words=[rows.words[text] for text in order],
        columns={name: [cells[text] for text in order] for name, cells in rows.columns.items()},
        text=moved[rows.text],
        order_is_reliable=True,
    )


def depth_name(depth: int) -> str:
    """The name of a layer that has none."""
    return f"depth {depth + 1}"


def check_text_count(count: int) -> None:
    if count > limits.TEXTS:
        cause = f"there are more texts than the limit of {limits.TEXTS:,}"
        raise AafError(cause, remedy="Split the file, or take a sample of it.")


def check_score_count(count: int) -> None:
    if count > limits.NAMED_SCORES:
        raise AafError(f"there are more named scores than the limit of {limits.NAMED_SCORES}")


class RowCollector:
    """Gathers hypotheses one at a time, for the reader of a `Format`.

    >>> collector = aaf.RowCollector()
    >>> collector.describe("u1", "audio 1", {"speaker": "anna"})
    >>> speech = collector.add("u1", "speech", "play chess", -0.9)
    >>> intent = collector.add("u1", "intent", "start a game", 0.95, parent=speech)
    >>> collector.fail("u2", "silence")
    >>> collector.finish({"speech": "log-probability"}).ids
    ['u1', 'u2']
    """

    def __init__(self) -> None:
        self._texts: dict[str, int] = {}
        self._words: dict[str, str] = {}
        self._columns: dict[str, dict[str, str]] = {}
        self._layers: dict[str, int] = {}
        self._rows: list[tuple[int, int, int, int]] = []
        self._values: list[str] = []
        self._confidence: list[float] = []
        self._ranks: dict[int, float] = {}
        self._scores: dict[str, tuple[array[int], array[float]]] = {}
        self._descriptions: dict[int, str] = {}
        self._answers: dict[int, str] = {}
        self._scored_by_step: set[str] = set()
        self._labels: dict[int, Judgment] = {}
        self._failures: dict[str, str] = {}

    def describe(
        self, text_id: str, words: str = "", columns: Mapping[str, str] | None = None
    ) -> None:
        """Give a text its words and further columns.

        Args:
            text_id: The text's id.
            words: The text itself.
            columns: What else is known of it, such as its speaker.
        """
        if words:
            self._words[text_id] = words
        for name, cell in (columns or {}).items():
            self._columns.setdefault(name, {})[text_id] = cell

    def fail(self, text_id: str, reason: str = "") -> None:
        """Add a text for which the system gave nothing. It counts as a wrong result.

        If the text gets a hypothesis after all, it has not failed.

        Args:
            text_id: The text's id.
            reason: What the user is shown.
        """
        self._texts.setdefault(text_id, len(self._texts))
        check_text_count(len(self._texts))
        self._failures[text_id] = reason

    def add(
        self,
        text_id: str,
        layer: str | None,
        value: str,
        confidence: float = math.nan,
        *,
        parent: int = -1,
        rank: float | None = None,
        scores: Mapping[str, float] | None = None,
        step_scores: Mapping[str, Sequence[float]] | None = None,
        answer: str | None = None,
        tokens: float | None = None,
        cut_off: bool = False,
        description: str = "",
        final: bool | None = None,
        label: Judgment | None = None,
    ) -> int:
        """Add a hypothesis, and return the number that its children name as their `parent`.

        Args:
            text_id: The text's id.
            layer: Layers are in order of first appearance. Give None throughout a search tree.
            value: What the system proposes.
            confidence: Higher is better, and NaN is unknown.
            parent: The hypothesis that this one was made from.
            rank: Its place among its rivals, which counts before the confidence.
            scores: Further numbers by name. Each becomes a rating.
            step_scores: A number per step, by name. The last becomes the score NAME, and the least
                NAME_min.
            answer: The source's own extracted answer, and "" where it found none.
            tokens: What it spent.
            cut_off: Whether a limit ended it.
            description: What it means, for people.
            final: True if a path is complete here, and False if it was pruned.
            label: The source's own judgment of it.
        """
        row = len(self._values)
        if layer is None:
            depth = self._rows[parent][1] + 1 if parent >= 0 else 0
        else:
            depth = self._layers.setdefault(layer, len(self._layers))
        text = self._texts.setdefault(text_id, len(self._texts))
        check_text_count(len(self._texts))
        self._rows.append((text, depth, parent, 0 if final is None else 1 if final else -1))
        self._values.append(value.strip())
        self._confidence.append(confidence)
        for name, score in (scores or {}).items():
            self._add_score(name, row, score)
        for name, steps in (step_scores or {}).items():
            if steps:
                self._add_score(name, row, steps[-1])
                self._add_score(name + _LEAST, row, min(steps))
                self._scored_by_step.add(name)
        if tokens is not None:
            self._add_score(TOKENS, row, tokens)
        if cut_off:
            self._add_score(CUT_OFF, row, 1)
        if answer is not None:
            self._answers[row] = answer.strip()
        if rank is not None:
            self._ranks[row] = rank
        if description:
            self._descriptions[row] = description
        if label:
            self._labels[row] = label
        return row

    def _add_score(self, name: str, row: int, score: float) -> None:
        if name not in self._scores:
            check_score_count(len(self._scores) + 1)
            self._scores[name] = array("i"), array("d")
        rows, numbers = self._scores[name]
        rows.append(row)
        numbers.append(score)

    def finish(
        self, scales: Mapping[str, Scale | None] | None = None, references: References | None = None
    ) -> HypothesisRows:
        """All that was added, as a format's reader returns it.

        Args:
            scales: For a layer, what its confidences are, where the format knows that.
            references: The right values that the source holds.
        """
        if not self._rows:
            raise AafError("there are no hypotheses")
        count, described = len(self._rows), self._descriptions
        text, depth, parent, final = np.array(self._rows, np.int32).T
        names = list(self._layers) or [depth_name(n) for n in range(depth.max() + 1)]
        scores = {name: np.full(count, np.nan) for name in self._scores}
        for name, (rows, numbers) in self._scores.items():
            scores[name][np.asarray(rows)] = numbers
        for name in self._scored_by_step:
            if np.array_equal(scores[name], scores[name + _LEAST], equal_nan=True):
                del scores[name + _LEAST]
        if CUT_OFF in scores:
            scores[CUT_OFF] = np.nan_to_num(scores[CUT_OFF])
        has_rows = np.bincount(text, minlength=len(self._texts)) > 0
        rank = np.full(count, np.nan)
        rank[list(self._ranks)] = list(self._ranks.values())
        return HypothesisRows(
            ids=list(self._texts),
            words=[self._words.get(text_id, "") for text_id in self._texts],
            layers={name: (scales or {}).get(name) for name in names},
            text=text,
            depth=depth,
            parent=parent,
            values=self._values,
            confidence=np.array(self._confidence, np.float64),
            rank=rank if self._ranks else None,
            final=final,
            scores=scores,
            descriptions=[described.get(row, "") for row in range(count)] if described else None,
            answers=list(map(self._answers.get, range(count))) if self._answers else None,
            labels=self._labels,
            columns={
                name: [cells.get(text_id, "") for text_id in self._texts]
                for name, cells in self._columns.items()
            },
            references=references or References(),
            layers_are_named=bool(self._layers),
            failures={x: why for x, why in self._failures.items() if not has_rows[self._texts[x]]},
        )
