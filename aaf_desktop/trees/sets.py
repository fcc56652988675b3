"""The sets of all entries of a layer, as columns."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.progress import give_way
from aaf_desktop.basics.ragged import (
    Flags,
    Floats,
    Ints,
    count_groups,
    distinct,
    kept_offsets,
    reduce_groups,
    repeat_groups,
    sum_groups,
    take_groups,
)
from aaf_desktop.trees.hypothesis import TOKENS, FrozenScores, Hypothesis, HypothesisSet

STEP_SEPARATOR = "; "
"""Between the values of one step, where it chooses for several sets."""

_SCORES = "scores"
_ANSWER = "extracted_answer"
_FINAL = "final"
_SETS_AT_ONCE = 2**14  # which bounds the memory, and lets other threads run


class BareSet(NamedTuple):
    """A set without its hypotheses.

    In a selection, `source` is the position of the parent's set that it was taken from, or -1.
    `extra` keeps, as a JSON object, the keys of an imported file that mean nothing to us.
    """

    name: str = ""
    word: str | None = None
    span: tuple[int, int] | None = None
    only_one: bool = True
    source: int = -1
    extra: str = ""


class BareHypothesis(NamedTuple):
    """A hypothesis without its confidence."""

    value: str
    description: str = ""
    ref: str = ""
    extra: str = ""

    @classmethod
    def of(
        cls,
        value: str,
        description: str,
        ref: str,
        scores: Mapping[str, float] | None,
        tokens: int | None,
        final: bool,
    ) -> BareHypothesis:
        """From the other fields of a `Hypothesis`. Its tokens become a named score."""
        bare = cls(value, description, ref, f'{{"{_FINAL}":true}}' if final else "")
        if scores is None and tokens is None:
            return bare
        return bare.with_scores({**(scores or {}), **({} if tokens is None else {TOKENS: tokens})})

    def with_confidence(self, confidence: float) -> Hypothesis:
        plain = Hypothesis(self.value, confidence, self.description, self.ref)
        if _SCORES not in self.extra and _FINAL not in self.extra:
            return plain
        scores = self.scores
        tokens = int(scores.pop(TOKENS)) if scores.get(TOKENS, 0.5).is_integer() else None
        is_final = json.loads(self.extra).get(_FINAL) is True
        return plain._replace(scores=FrozenScores(scores) or None, tokens=tokens, final=is_final)

    @property
    def extracted_answer(self) -> str | None:
        """It is kept among the extra keys, and is "" where the value gives no answer."""
        given = json.loads(self.extra).get(_ANSWER) if _ANSWER in self.extra else None
        return given if isinstance(given, str) else None

    @property
    def answer(self) -> str:
        """What is compared and voted on."""
        return self.value if (extracted := self.extracted_answer) is None else extracted

    def with_answer(self, answer: str | None) -> BareHypothesis:
        """None stands for the whole value."""
        if answer == self.extracted_answer:
            return self
        extra = json.loads(self.extra or "{}") | {_ANSWER: answer}
        return self._replace(extra=json.dumps(extra, separators=(",", ":")))

    @property
    def scores(self) -> dict[str, float]:
        """Its named scores, which a run's file keeps among the extra keys."""
        given = json.loads(self.extra).get(_SCORES) if _SCORES in self.extra else None
        if not isinstance(given, dict):
            return {}
        return {name: float(x) for name, x in given.items() if isinstance(x, int | float)}

    def with_scores(self, scores: Mapping[str, float]) -> BareHypothesis:
        """NaN removes a score."""
        known = {name: x for name, x in {**self.scores, **scores}.items() if math.isfinite(x)}
        if known == self.scores:
            return self
        extra = json.loads(self.extra or "{}") | {_SCORES: known}
        return self._replace(extra=json.dumps(extra, separators=(",", ":")))


@dataclass(frozen=True, eq=False)
class Sets:
    """Entries hold sets, and sets hold rows: one row per hypothesis.

    `head` (per set) and `label` (per row) are positions in the tables `heads` and `labels`.
    """

    set_offsets: Ints
    head: Ints
    row_offsets: Ints
    label: Ints
    confidence: Floats
    heads: Sequence[BareSet]
    labels: Sequence[BareHypothesis]

    def __len__(self) -> int:
        return len(self.set_offsets) - 1

    @cached_property
    def entry_offsets(self) -> Ints:
        """Where each entry's rows start."""
        return self.row_offsets[self.set_offsets]

    @property
    def entry_sizes(self) -> Ints:
        return np.diff(self.entry_offsets)

    @cached_property
    def bounds(self) -> tuple[float, float] | None:
        """The least and the greatest finite confidence, if there is any."""
        finite = np.isfinite(self.confidence)
        known = self.confidence if finite.all() else self.confidence[finite]
        return (float(known.min()), float(known.max())) if len(known) else None

    @cached_property
    def values(self) -> tuple[list[str], Ints]:
        """The distinct values, and for each label the position of its value among them."""
        positions: dict[str, int] = {}
        found = [positions.setdefault(label.value, len(positions)) for label in self.labels]
        return list(positions), np.array(found, np.int32)

    @cached_property
    def has_answers(self) -> bool:
        return any(_ANSWER in label.extra for label in self.labels)

    @cached_property
    def of_answers(self) -> Sets:
        """The same sets, with each hypothesis's answer as its value."""
        if not self.has_answers:
            return self
        return replace(self, labels=[label._replace(value=label.answer) for label in self.labels])

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The values by their case-folded form."""
        found: dict[str, list[str]] = {}
        for value in self.values[0]:
            found.setdefault(value.casefold(), []).append(value)
        return found

    @property
    def only_one(self) -> Flags:
        """For each set, whether at most one of its hypotheses can be right."""
        return np.array([head.only_one for head in self.heads], bool)[self.head]

    @cached_property
    def are_single_choices(self) -> bool:
        """Whether an entry has one set at most, about the whole text, of which one is right."""
        is_plain = all(head.only_one and head.word is None for head in self.heads)
        return is_plain and bool((np.diff(self.set_offsets) <= 1).all())

    @property
    def with_confidences(self) -> Sets:
        """Without the hypotheses whose confidence is unknown."""
        is_unknown = np.isnan(self.confidence)
        return self.keep(~is_unknown) if is_unknown.any() else self

    def kinds(self, sets: slice = slice(None)) -> Ints:
        """For each row of these sets, one number for its head and its label."""
        start, stop, _ = sets.indices(len(self.head))
        cuts = self.row_offsets[start : stop + 1]
        heads = np.repeat(self.head[sets].astype(np.int64), np.diff(cuts))
        return heads * len(self.labels) + self.label[cuts[0] : cuts[-1]]

    def words_and_values(self, kinds: Ints) -> list[tuple[str | None, str]]:
        pairs = (divmod(kind, len(self.labels)) for kind in kinds.tolist())
        return [(self.heads[head].word, self.labels[label].value) for head, label in pairs]

    @cached_property
    def distinct_hypotheses(self) -> list[tuple[str | None, str]]:
        """Every word and value that stand together in some set."""
        starts = range(0, len(self.head), _SETS_AT_ONCE)
        parts = [distinct(self.kinds(slice(start, start + _SETS_AT_ONCE))) for start in starts]
        kinds = distinct(np.concatenate(parts)) if parts else np.zeros(0, np.int64)
        return list(dict.fromkeys(self.words_and_values(kinds)))

    def known_sums(self, per_row: Floats) -> tuple[Floats, Ints]:
        """For each entry, the sum of its rows' known numbers, and how many those are."""
        is_unknown = np.isnan(per_row)
        if not is_unknown.any():
            return sum_groups(self.entry_offsets, per_row), self.entry_sizes
        sums = sum_groups(self.entry_offsets, np.where(is_unknown, 0.0, per_row))
        return sums, count_groups(self.entry_offsets, ~is_unknown)

    def score_sums(self) -> dict[str, Floats]:
        """For each named score, each entry's sum; NaN where none of its rows has the score."""
        if not any(_SCORES in label.extra for label in self.labels):
            return {}
        scores, summed = [label.scores for label in self.labels], {}
        for name in dict.fromkeys(name for of_label in scores for name in of_label):
            per_label = np.array([of_label.get(name, np.nan) for of_label in scores])
            sums, counts = self.known_sums(per_label[self.label])
            summed[name] = np.where(counts > 0, sums, np.nan)
        return summed

    def joined_values(self, entries: Ints) -> list[str]:
        """Each entry's values in one string.

        Equal entries are found by a hash and joined once, since a large run repeats few very often.
        """
        marks = np.random.default_rng(0).integers(2**63, size=len(self.labels), dtype=np.uint64)
        joined: dict[int, str] = {}
        values: list[str] = []
        for start in range(0, len(entries), _SETS_AT_ONCE):
            give_way()
            offsets, rows = take_groups(self.entry_offsets, entries[start : start + _SETS_AT_ONCE])
            labels = self.label[rows]
            place = np.arange(len(rows)) - np.repeat(offsets[:-1], np.diff(offsets))
            running = np.zeros(len(rows) + 1, np.uint64)
            np.cumsum(marks[labels] * (2 * place + 1).astype(np.uint64), out=running[1:])
            hashes = np.diff(running[offsets]).tolist()
            for mark, (first, stop) in zip(hashes, pairwise(offsets.tolist()), strict=True):
                if mark not in joined:
                    parts = [self.labels[label].value for label in labels[first:stop].tolist()]
                    joined[mark] = STEP_SEPARATOR.join(parts)
            values += map(joined.__getitem__, hashes)
        return values

    def rows_with(self, test: Callable[[str], bool]) -> Flags:
        """The rows whose value passes the test."""
        values, value_of_label = self.values
        return np.fromiter(map(test, values), bool, len(values))[value_of_label][self.label]

    def heads_of(self, entry: int) -> list[BareSet]:
        start, stop = self.set_offsets[entry : entry + 2]
        return [self.heads[head] for head in self.head[start:stop].tolist()]

    def rows_of(self, entry: int) -> list[list[tuple[BareHypothesis, float]]]:
        """Label and confidence of each hypothesis, set by set."""
        first, last = self.set_offsets[entry : entry + 2].tolist()
        cuts = self.row_offsets[first : last + 1].tolist()
        start, stop = cuts[0], cuts[-1]
        labels = map(self.labels.__getitem__, self.label[start:stop].tolist())
        rows = list(zip(labels, self.confidence[start:stop].tolist(), strict=True))
        return [rows[cuts[n] - start : cuts[n + 1] - start] for n in range(last - first)]

    def of(self, entry: int) -> tuple[HypothesisSet, ...]:
        return tuple(
            HypothesisSet(
                tuple(label.with_confidence(confidence) for label, confidence in rows),
                head.name,
                head.word,
                head.span,
                head.only_one,
            )
            for head, rows in zip(self.heads_of(entry), self.rows_of(entry), strict=True)
        )

    def take(self, entries: Ints) -> Sets:
        """The sets of these entries, which may repeat."""
        set_offsets, sets = take_groups(self.set_offsets, entries)
        row_offsets, rows = take_groups(self.row_offsets, sets)
        columns = self.head[sets], row_offsets, self.label[rows], self.confidence[rows]
        return Sets(set_offsets, *columns, self.heads, self.labels)

    def keep(self, rows: Flags) -> Sets:
        """The same entries and sets, with only these rows."""
        return replace(
            self,
            row_offsets=kept_offsets(self.row_offsets, rows),
            label=self.label[rows],
            confidence=self.confidence[rows],
        )

    def best(self, several: int = 1) -> Sets:
        """Each set's best hypothesis, or best `several` where several may be right, with ties.

        Unknown confidences come last and tie with each other.
        """
        values = np.where(np.isnan(self.confidence), -np.inf, self.confidence)
        least = reduce_groups(self.row_offsets, values, lambda rows: rows.max(axis=1))
        if several > 1:
            wider = reduce_groups(self.row_offsets, values, partial(_nth_best, several))
            least = np.where(self.only_one, least, wider)
        return self.keep(values >= repeat_groups(self.row_offsets, least))

    @cached_property
    def first_of_ties(self) -> Sets:
        """With only the first hypothesis of each set in which only one can be right."""
        sizes = np.diff(self.row_offsets)
        if not (self.only_one & (sizes > 1)).any():
            return self
        keep = np.repeat(~self.only_one, sizes)
        keep[self.row_offsets[:-1][sizes > 0]] = True
        return self.keep(keep)


def _nth_best(n: int, rows: Floats) -> Floats:
    return np.sort(rows, axis=1)[:, -min(n, rows.shape[1])]
