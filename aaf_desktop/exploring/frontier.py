"""What a frontier holds: the entries of a run in the making, and their agents' answers."""

from __future__ import annotations

from typing import Any

from aaf_desktop.trees.hypothesis import HypothesisSet, Selection
from aaf_desktop.trees.run import Entry


class CallResult:
    """What a call gave: `sets` that hold a hypothesis, a plain agent's `result`, or neither.

    `stored` is where the run's builder keeps these sets, so that it takes them only once.
    """

    __slots__ = ("note", "result", "sets", "stored")

    def __init__(self, sets: tuple[HypothesisSet, ...] = (), note: str = "", result: Any = None):
        self.sets, self.note, self.result = sets, note, result
        self.stored: int | None = None


_UNASKED = CallResult()


class PendingEntry:
    """Its inputs are the text and one value per layer above.

    `known` is the same entry in a run that is being extended.
    """

    __slots__ = ("answer", "depth", "index", "inputs", "known", "parent", "promise", "selection")

    def __init__(
        self, parent: PendingEntry | None, selection: Selection, inputs: tuple[Any, ...], depth: int
    ) -> None:
        self.parent = parent
        self.selection = selection
        self.inputs = inputs
        self.depth = depth
        self.answer = _UNASKED
        self.index = -1
        self.promise = 0.0
        self.known: Entry | None = None

    @property
    def selections(self) -> list[Selection]:
        """What was chosen in each layer above."""
        return [*self.parent.selections, self.selection] if self.parent else []

    @property
    def empty_selection(self) -> Selection:
        return ((),) * len(self.answer.sets)
