"""The settings that a replay tries, and the calls that each makes on recorded trees."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from aaf_desktop.basics.progress import give_way
from aaf_desktop.basics.ragged import Flags, Ints
from aaf_desktop.measuring.replay.recordings import Recording
from aaf_desktop.spending.adaptive import ADAPTIVE, LEAD, Adaptive
from aaf_desktop.spending.branches import Branches, Growth, Stage


@dataclass(frozen=True)
class Setting:
    """At most one field is set. Without any, it is all that was recorded, under the `title`.

    A `width` keeps so many hypotheses of each list that leads to a call. `samples` are drawn
    wherever an agent samples. `is_greedy` keeps a single path.
    """

    title: str = "full"
    is_greedy: bool = False
    width: int | None = None
    samples: int | None = None
    adaptive: Adaptive | None = None

    @property
    def name(self) -> str:
        if adaptive := self.adaptive:
            lead = f", lead {adaptive.lead}" if adaptive.lead != LEAD else ""
            return ADAPTIVE + lead + (f", budget {adaptive.budget}" if adaptive.budget else "")
        if self.samples:
            return f"samples {self.samples}"
        return "none" if self.is_greedy else f"width {self.width}" if self.width else self.title


def narrowed_layers(stages: Sequence[Stage]) -> list[int]:
    """Where a width applies. The last list costs nothing more, unless it is a search's."""
    lists = [n for n, stage in enumerate(stages) if not stage.plain]
    return lists if stages[-1].repeats else [n for n in lists if n < len(stages) - 1]


def replay(recording: Recording, setting: Setting) -> tuple[Ints, Flags]:
    """The calls of each entry, and the nodes that the run then has."""
    branches, trees = recording.branches, recording.branches.trees
    if adaptive := setting.adaptive:
        growth = grown(branches, lambda growth: adaptive.next_calls(growth, recording.rating))
        return growth.made, growth.known
    if setting.is_greedy or setting.samples:
        most = setting.samples or 1
        is_kept = trees.sibling_rank < np.where(
            branches.is_sample | setting.is_greedy, most, np.inf
        )
        capacity = np.minimum(branches.capacity, most)
    elif setting.width:
        is_narrowed = np.isin(trees.depth, narrowed_layers(branches.stages))
        is_kept, capacity = (trees.sibling_rank < setting.width) | ~is_narrowed, branches.capacity
    else:
        return branches.capacity * recording.was_called, np.ones(len(trees.parent), bool)
    for nodes in trees.by_depth[1:]:
        is_kept[nodes] &= is_kept[trees.parent[nodes]]
    made = capacity * np.append(is_kept, np.ones(len(trees), bool))
    is_offered = (branches.turn < made[trees.sibling_set]) & ~branches.is_final
    return made, is_kept | is_offered


def grown(branches: Branches, next_calls: Callable[[Growth], Ints]) -> Growth:
    """Round by round, as a live run does. A call costs the same whether it was recorded or not."""
    growth = Growth(branches, np.zeros_like(branches.capacity), np.zeros(len(branches), bool))
    while len(growth.open):
        give_way()
        calls = next_calls(growth)
        is_done = np.bincount(branches.text, calls) == 0
        growth = Growth(branches, growth.made + calls, is_done)
    return growth
