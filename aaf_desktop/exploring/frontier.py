"""What a frontier holds: the entries of a run in the making, and their agents' answers."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from aaf_desktop.trees.hypothesis import HypothesisSet, Selection
from aaf_desktop.trees.run import Entry, Spent


class CallResult:
    """What a call gave: `sets` that hold a hypothesis, a plain agent's `result`, or neither.

    `samples` are the single calls of a sampled agent. Entries that share an answer pay once, after
    which it `is_counted`. `stored` is where the run's builder keeps the sets.
    """

    samples: Sequence[CallResult] = ()
    tokens = 0
    has_failed = is_counted = False
    stored: int | None = None

    def __init__(
        self,
        sets: tuple[HypothesisSet, ...] = (),
        note: str = "",
        result: Any = None,
        *,
        is_call: bool = True,
    ) -> None:
        self.sets, self.note, self.result, self.is_call = sets, note, result, is_call

    @property
    def has_ended(self) -> bool:
        """Whether its path cannot go on, not even with nothing."""
        return self.has_failed or not self.is_call

    def without_tokens(self) -> CallResult:
        if not self.tokens:
            return self
        return CallResult(tuple(map(_for_nothing, self.sets)))


def _for_nothing(offered: HypothesisSet) -> HypothesisSet:
    shared = (h._replace(tokens=h.tokens and 0) for h in offered.hypotheses)
    return offered._replace(hypotheses=tuple(shared))


_UNASKED = CallResult()


class PendingEntry:
    """Its inputs are the text and one value per layer above.

    `known` is the same entry in a run that is being extended. `draws` is how many samples it is to
    get, if not the layer's number.
    """

    answer = _UNASKED
    index = -1
    promise = 0.0
    branch = ""
    known: Entry | None = None
    spent: Spent | None = None
    draws: int | None = None
    _twins: Counter[str] | None = None

    def __init__(
        self, parent: PendingEntry | None, selection: Selection, inputs: tuple[Any, ...], depth: int
    ) -> None:
        self.parent = parent
        self.selection = selection
        self.inputs = inputs
        self.depth = depth

    def find_branch(self) -> None:
        """Name its place by the values on the way there. Equal siblings are counted apart."""
        if (parent := self.parent) and not self.branch:
            values = json.dumps([[h.value for h in taken] for taken in self.selection])
            twins = parent._twins = parent._twins or Counter()
            twins[values] += 1
            place = f"{parent.branch} {values} {twins[values]}"
            self.branch = hashlib.blake2b(place.encode(), digest_size=12).hexdigest()

    @property
    def selections(self) -> list[Selection]:
        """What was chosen in each layer above."""
        return [*self.parent.selections, self.selection] if self.parent else []

    @property
    def empty_selection(self) -> Selection:
        return ((),) * len(self.answer.sets)
