"""Exploring under `adaptive`: the tree grows where the policy says, and not layer by layer."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Ints
from aaf_desktop.exploring.answering import answers_of
from aaf_desktop.exploring.calls.pool import CallPool
from aaf_desktop.exploring.explorer import Explorer, Frontier, ended
from aaf_desktop.exploring.frontier import CallResult, PendingEntry
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.spending.adaptive import BUDGET, NO_BOUND, Adaptive, Stop, has_no_bound, stop_for
from aaf_desktop.spending.branches import Branches, Growth
from aaf_desktop.trees.hypothesis import TOKENS, Hypothesis, HypothesisSet, Selection, ranked
from aaf_desktop.trees.nodes import LEAST_PROBABILITY, Ending, LayerScale, Trees
from aaf_desktop.trees.run import Provenance
from aaf_desktop.trees.sets import STEP_SEPARATOR


def explorer_for(
    text: str,
    pipeline: Pipeline,
    plan: Plan,
    progress: Progress = quiet,
    pool: CallPool | None = None,
) -> Explorer:
    kind = AdaptiveExplorer if plan.adaptive(pipeline) else Explorer
    return kind(text, pipeline, plan, progress, pool)


@dataclass(eq=False)
class _Node:
    """A choice, with the `entry` below it. The result of a last layer that stays whole has none.

    `step` is what it adds to its path. `made` counts the entry's calls, out of its `capacity`.
    """

    entry: PendingEntry | None
    number: int = -1
    parent: int = -1
    depth: int = -1
    value: str = ""
    step: float = math.nan
    scores: Mapping[str, float] = field(default_factory=dict)
    is_final: bool = False
    capacity: int = 0
    made: int = 0
    children: list[_Node] = field(default_factory=list)


class AdaptiveExplorer(Explorer):
    def __init__(
        self, text: str, pipeline: Pipeline, plan: Plan, progress: Progress, pool: CallPool | None
    ) -> None:
        super().__init__(text, pipeline, plan, progress, pool)
        self._policy = plan.adaptive(pipeline) or Adaptive()
        self._stages, self._draws = pipeline.stages, plan.draws(pipeline)
        self._stop = stop_for(pipeline.rating, self._stages)
        self._top = _Node(self._root(), capacity=self._draws[0] or 1)
        self._nodes: list[_Node] = []
        self._has_no_bound = False
        self._calls.is_itemised = True

    def estimate(self, plan: Plan | None = None) -> int:
        """At most. Where it will stop, only the calls tell."""
        most = self._policy.budget or (BUDGET if self._stop is Stop.BUDGET else math.inf)
        return int(min(super().estimate(plan), most, self.plan.limit))

    def check_limit(self) -> int:
        return 0

    def fork(self, least: int) -> None:
        return None

    def provenance(self, text_id: str | None) -> Provenance:
        made = super().provenance(text_id)
        return replace(made, timing={**made.timing, NO_BOUND: 1}) if self._has_no_bound else made

    def _leaves(self, part: tuple[int, range] | None) -> Frontier:
        while True:
            growth, entries = self._growth(), [*self._nodes, self._top]
            calls = self._policy.next_calls(growth, self.pipeline.rating)
            self._has_no_bound = bool(has_no_bound(growth, self._stop)[0])
            if calls.any():
                self._call({entries[n]: int(calls[n]) for n in np.flatnonzero(calls).tolist()})
            elif not self._go_on_with_nothing():
                return self._leaves_below(self._top)

    def _growth(self) -> Growth:
        nodes, entries = self._nodes, [*self._nodes, self._top]
        if len(nodes) > self.plan.limit:
            cause = f"the exploration has passed the limit of {self.plan.limit:,} paths"
            raise AafError(cause, remedy="Give a budget, or raise the limit.")

        def column(numbers: Iterable[int]) -> Ints:
            return np.fromiter(numbers, np.int64)

        names = dict.fromkeys(name for node in nodes for name in node.scores)
        scales = ("log-probability" if x.scale == "probability" else x.scale for x in self._stages)
        trees = Trees(
            layers=list(map(LayerScale, self.pipeline.layers, scales)),
            offsets=np.array([0, len(nodes)]),
            parent=column(node.parent for node in nodes),
            depth=column(node.depth for node in nodes),
            values=[node.value for node in nodes],
            confidence=np.array([node.step for node in nodes], np.float64),
            ending=column(Ending.COMPLETE if x.is_final else Ending.NOT_EXPANDED for x in nodes),
            scores={name: np.array([x.scores.get(name, np.nan) for x in nodes]) for name in names},
            answers=self._answers(),
        )
        branches = Branches(trees, [self.text], self._stages, column(x.capacity for x in entries))
        return Growth(branches, column(x.made for x in entries), np.zeros(1, bool))

    def _answers(self) -> list[str | None] | None:
        if self.pipeline.answer is None:
            return None
        values = [node.value for node in self._nodes if node.is_final]
        answers = iter(answers_of(values, self.pipeline.answer))
        return [next(answers) if node.is_final else None for node in self._nodes]

    def _call(self, calls: Mapping[_Node, int]) -> None:
        entries = []
        for node, count in calls.items():
            assert node.entry
            node.made += count
            node.entry.draws = node.made
            entries.append(node.entry)
        for node, entry in zip(calls, self._calls.answered(entries), strict=True):
            self._add_children(node, entry)

    def _add_children(self, node: _Node, entry: PendingEntry) -> None:
        depth, sets = entry.depth, entry.answer.sets
        if entry.answer.has_ended:
            return
        if depth == self._last and self._last_branches is None and sets:
            self._last_branches = not self._stays_whole(entry)
        if depth == self._last and not self._last_branches:
            if sets or self._plain[depth]:
                self._add(node, None, sets, tuple(map(_best, sets))).is_final = True
        elif self._stages[depth].is_sampled and sets:
            self._branch(node, [((x,),) for x in sets[0].hypotheses[len(node.children) :]])
        else:
            # Several sets may have more combinations than anyone could call for.
            is_cut = len(sets) > 1 and self._stop not in (Stop.JOINT, Stop.VOTE)
            most = max(self._policy.budget or 0, BUDGET) if is_cut else self.plan.limit + 1
            self._branch(node, islice(self._selections(entry, self._selectors[depth]), most))

    def _branch(self, node: _Node, selections: Iterable[Selection]) -> None:
        assert node.entry
        for entry in self._children(node.entry, selections):
            entry.find_branch()
            child = self._add(node, entry, node.entry.answer.sets, entry.selection)
            if ending := self._calls.ending(entry):
                entry.answer, child.is_final = ending, not ending.note
            else:
                child.capacity = self._draws[entry.depth] or 1

    def _add(
        self,
        parent: _Node,
        entry: PendingEntry | None,
        sets: tuple[HypothesisSet, ...],
        selection: Selection,
    ) -> _Node:
        taken = [hypothesis for chosen in selection for hypothesis in chosen]
        is_probability = self._stages[parent.depth + 1].scale == "probability"
        scores: dict[str, float] = {}
        for hypothesis in taken:
            tokens = {} if hypothesis.tokens is None else {TOKENS: hypothesis.tokens}
            for name, score in {**(hypothesis.scores or {}), **tokens}.items():
                scores[name] = scores.get(name, 0.0) + score
        steps = [
            _step(hypothesis.confidence, is_probability) / (len(chosen) if own.only_one else 1)
            for own, chosen in zip(sets, selection, strict=True)
            for hypothesis in chosen
        ]
        node = _Node(
            entry=entry,
            number=len(self._nodes),
            parent=parent.number,
            depth=parent.depth + 1,
            value=STEP_SEPARATOR.join(hypothesis.value for hypothesis in taken),
            step=sum(steps) if steps else math.nan,
            scores=scores,
        )
        self._nodes.append(node)
        parent.children.append(node)
        return node

    def _go_on_with_nothing(self) -> bool:
        """As under any preset, where no entry of a layer has anything. Says whether that is so."""
        called = [node for node in (self._top, *self._nodes) if node.made]
        depth = max(node.depth for node in called) + 1
        deepest = [node for node in called if node.depth + 1 == depth]
        if depth == self._last or depth in self._going_on or any(x.children for x in deepest):
            return False
        for node in deepest:
            if node.entry and not node.entry.answer.has_ended:
                self._branch(node, [node.entry.empty_selection])
        return any(node.children for node in deepest)

    def _leaves_below(self, node: _Node) -> Iterator[PendingEntry]:
        """A list's branches that got no call stay as pruned ones. So a rating that goes by a
        hypothesis's rank sees what it saw in learning."""
        entry = node.entry
        assert entry
        keeps_pruned = self._last_branches and len(entry.answer.sets) == 1
        children = [
            x for x in node.children if x.entry and (keeps_pruned or x.made or not x.capacity)
        ]
        for child in children:
            yield from self._leaves_below(child)
        if node.capacity and not node.made:
            entry.answer = CallResult((), Ending.PRUNED.note, is_call=False)
        if not children:
            yield entry if entry.depth == self._last and not self._last_branches else ended(entry)


def _best(offered: HypothesisSet) -> tuple[Hypothesis, ...]:
    best = ranked(offered.hypotheses)
    ties = (other for other in best[1:] if other.confidence == best[0].confidence)
    return best[:1] if offered.only_one else (*best[:1], *ties)


def _step(confidence: float, is_probability: bool) -> float:
    if not is_probability:
        return confidence
    return math.log(LEAST_PROBABILITY if confidence <= 0 else confidence)
