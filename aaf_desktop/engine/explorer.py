"""The explorer: turns a text and a pipeline into a run.

Each layer is a lazy stage over the one before it, so without a budget only one path is held
as objects at a time. An entry goes into the columns when a path through it is complete, which
leaves no trace of the branches that a budget pruned.
"""

from __future__ import annotations

import heapq
import math
import os
import time
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from aaf_desktop.analysis.layer_ratings import Joint, promise
from aaf_desktop.analysis.rating_catalog import rating_spec
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.engine.agent import Agent, SelectedHypotheses
from aaf_desktop.engine.caller import Caller, CallResult
from aaf_desktop.engine.guiding import LearnedGuide
from aaf_desktop.engine.pipeline import Pipeline
from aaf_desktop.engine.plan import PRESETS, Plan
from aaf_desktop.engine.strategy import Selector
from aaf_desktop.learning.rating import LearnedRating
from aaf_desktop.model import limits
from aaf_desktop.model.builder import RunBuilder
from aaf_desktop.model.errors import AafError, described, wrong_type
from aaf_desktop.model.hypothesis import Selection
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.run import Entry, Provenance, Run
from aaf_desktop.model.version import __version__
from aaf_desktop.model.words import normal

_REPORT_EVERY = 0.1  # seconds
_UNASKED = CallResult()


class PendingEntry:
    """An entry in the making. `known` is the same entry in a run that is being extended."""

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


def explore(
    text: str,
    pipeline: Pipeline | Agent | Iterable[Agent],
    plan: Plan | str | None = None,
    *,
    text_id: str | None = None,
    progress: Progress = quiet,
) -> Run:
    """Explore one text with a pipeline, or with one or several agents.

    >>> explore("play jazz", [speech, intent], "full").path_count
    2

    The plan may be a preset's name; by default, see `Plan`.
    """
    if isinstance(pipeline, str | os.PathLike):
        raise wrong_type(pipeline, "a pipeline", f"load_pipeline({os.fspath(pipeline)!r})")
    if not isinstance(pipeline, Pipeline):
        pipeline = Pipeline(pipeline if isinstance(pipeline, Iterable) else [pipeline])
    plan = plan if isinstance(plan, Plan) else Plan(plan)
    return Explorer(text, pipeline, plan, progress).run(text_id)


class Explorer:
    """One text under one plan. Estimating and running share their agent calls."""

    def __init__(self, text: str, pipeline: Pipeline, plan: Plan, progress: Progress = quiet):
        self.text = normal(text)
        if not self.text.strip():
            raise AafError("the text is empty")
        if len(self.text) > limits.TEXT_CHARACTERS:
            raise AafError(
                f"the text has {len(self.text):,} characters; the limit is "
                f"{limits.TEXT_CHARACTERS:,}",
                remedy="Split it into sentences or paragraphs.",
            )
        pipeline.check_mode(plan.mode)
        self.pipeline, self.plan = pipeline, plan
        self._progress = progress
        self._selectors = plan.selectors(pipeline)
        self._budget = plan.path_budget(pipeline)
        self._callers = [Caller(pipeline.agents, depth) for depth in range(len(pipeline.agents))]
        self._sources = self._find_sources()
        self._promising: Rating = pipeline.rating
        self._guide: LearnedGuide | None = None
        if isinstance(pipeline.rating, LearnedRating):
            self._promising = pipeline.rating.plain or Joint()
            if not pipeline.rating.plain:
                scales = [caller.scale for caller in self._callers]
                self._guide = LearnedGuide(pipeline.rating, pipeline.layers, scales)
        self._started = time.perf_counter()
        self._next_report = 0.0
        self._paths = self._expected = 0
        self._first_answers: dict[Hashable, CallResult] = {}

    def _find_sources(self) -> list[list[int] | None]:
        """Per agent, the branching layers that its inputs stem from.

        None where that is all of them: no two of its entries have the same inputs then.
        """
        sources: list[set[int]] = []
        for caller in self._callers:
            above = [slot - 1 for slot in caller.slots if slot]
            sources.append(
                {
                    n
                    for depth in above
                    for n in (sources[depth] if self._callers[depth].plain else [depth])
                }
            )
        return [
            None if len(found) == sum(not c.plain for c in self._callers[:depth]) else sorted(found)
            for depth, found in enumerate(sources)
        ]

    def first_path(
        self, selectors: Sequence[Selector] | None = None
    ) -> list[tuple[PendingEntry, int]]:
        """The entries along the first branches, each with its number of children."""
        node, path = self._root(), []
        for selector in (selectors or self._selectors)[:-1]:
            self._visit(node, remember=True)
            first = next(self._selections(node, selector), None)
            if first is None:
                break
            sets = node.answer.sets
            path.append((node, selector.count(sets) if any(first) else 1))
            node = self._child(node, first)
        return path

    def estimate(self, plan: Plan | None = None) -> int:
        """The number of paths, if every entry of a layer branches like the first."""
        plan = plan or self.plan
        paths = math.prod(count for _, count in self.first_path(plan.selectors(self.pipeline)))
        return min(paths, plan.path_budget(self.pipeline) or paths)

    def check_limit(self) -> int:
        """The estimate, if it is within the plan's limit."""
        paths, limit = self.estimate(), self.plan.limit
        if paths <= limit:
            return paths
        others = {name: self.estimate(Plan(name)) for name in PRESETS}
        fitting = ", ".join(f"{name} ({n:,})" for name, n in others.items() if n <= limit)
        raise AafError(
            f"this would make about {rounded(paths)} paths, and the limit is {limit:,}",
            remedy=f"These presets fit: {fitting}. Or raise the limit.",
        )

    def run(self, text_id: str | None = None, *, part: tuple[int, range] | None = None) -> Run:
        """Call this once. `part` restricts the layer of that depth to a range of its branches."""
        self._expected = self.check_limit()
        builder = RunBuilder(self.text)
        for caller in self._callers:
            builder.add_layer(caller.agent.name, caller.scale)
        nodes: Iterable[PendingEntry] = [self._root()]
        for depth in range(len(self._callers) - 1):
            nodes = self._visited(nodes, depth)
            if self._budget:
                nodes = self._pruned(nodes, depth)
            else:
                nodes = self._branched(nodes, depth, part[1] if part and part[0] == depth else None)
        for leaf in self._visited(nodes, len(self._callers) - 1):
            self._record(leaf, builder)
            self._paths += 1
            self._first_answers.clear()
            if self._paths > self.plan.limit:
                cause = f"the exploration has passed the limit of {self.plan.limit:,} paths"
                raise AafError(cause, remedy="Use beam, or raise the limit.")
        run = builder.finish()
        return replace(run, provenance=self.provenance(text_id))

    def provenance(self, text_id: str | None) -> Provenance:
        calls = sum(caller.calls for caller in self._callers)
        return Provenance(
            text_id=text_id,
            pipeline=self.pipeline.name,
            options=self.pipeline.options,
            strategy=self.plan.name(self.pipeline),
            parameters=self.plan.parameters(self.pipeline),
            seed=self.plan.seed,
            model=self.pipeline.model,
            timing={"seconds": round(time.perf_counter() - self._started, 4), "calls": calls},
            rating=rating_spec(self.pipeline.rating),
            product_version=__version__,
            questions=self.pipeline.questions,
            labels=self.pipeline.labels,
        )

    def _root(self) -> PendingEntry:
        return PendingEntry(None, (), (self.text,), 0)

    def _child(self, node: PendingEntry, selection: Selection) -> PendingEntry:
        answer = node.answer
        plain = self._callers[node.depth].plain
        given = answer.result if plain else SelectedHypotheses.of(answer.sets, selection)
        return PendingEntry(node, selection, (*node.inputs, given), node.depth + 1)

    def _visited(self, nodes: Iterable[PendingEntry], depth: int) -> Iterator[PendingEntry]:
        """Paths that ended above `depth` pass through every stage, to keep their place."""
        for node in nodes:
            if node.depth == depth:
                self._visit(node)
            yield node

    def _visit(self, node: PendingEntry, *, remember: bool = False) -> None:
        if (now := time.monotonic()) > self._next_report:
            self._next_report = now + _REPORT_EVERY
            self._progress("Exploring", self._paths, max(self._expected, self._paths))
        node.answer = self._answer(node, remember)

    def _answer(self, node: PendingEntry, remember: bool) -> CallResult:
        """The calls along the first path are remembered, since the estimate has made them."""
        sources, caller = self._sources[node.depth], self._callers[node.depth]
        if sources is not None and caller.by_input.is_on:
            return caller.cached(node.inputs, tuple([node.inputs[n + 1].key for n in sources]))
        if remember or self._first_answers:
            key = (
                node.depth,
                *(given.key for given in node.inputs if type(given) is SelectedHypotheses),
            )
            if remember and key not in self._first_answers:
                self._first_answers[key] = caller.call(node.inputs)
            if key in self._first_answers:
                return self._first_answers[key] if remember else self._first_answers.pop(key)
        return caller.call(node.inputs)

    def _selections(self, node: PendingEntry, selector: Selector) -> Iterator[Selection]:
        """An entry without hypotheses has nothing to decide, and goes on in one branch."""
        sets = node.answer.sets
        if not any(s.hypotheses for s in sets):
            yield ((),) * len(sets)
            return
        try:
            yield from selector.select(sets)
        except AafError:
            raise
        except Exception as error:
            layer = self.pipeline.layers[node.depth]
            cause = f'the strategy of "{layer}" failed ({described(error)})'
            raise AafError(cause) from error

    def _children(
        self, node: PendingEntry, selections: Iterable[Selection]
    ) -> Iterable[PendingEntry]:
        return (self._child(node, selection) for selection in selections)

    def _branched(
        self, nodes: Iterable[PendingEntry], depth: int, part: range | None
    ) -> Iterator[PendingEntry]:
        for node in nodes:
            last = node
            if node.depth == depth:
                selections = self._selections(node, self._selectors[depth])
                if part:
                    selections = islice(selections, part.start, part.stop)
                for last in self._children(node, selections):
                    yield last
            if last is node:
                yield node

    def _pruned(self, stream: Iterable[PendingEntry], depth: int) -> Iterator[PendingEntry]:
        """Keep the most promising branches of the whole layer, and always the first.

        Strategies yield their best first, so each entry needs only its next branch in the heap.
        """
        nodes = list(stream)
        offers = [
            self._selections(node, self._selectors[depth]) if node.depth == depth else iter(())
            for node in nodes
        ]
        offered = [h.confidence for node in nodes for s in node.answer.sets for h in s.hypotheses]
        finite = [confidence for confidence in offered if math.isfinite(confidence)] or [0.0]
        bounds, scale = (min(finite), max(finite)), self._callers[depth].scale
        heap: list[tuple[bool, float, int, Selection]] = []

        def offer(position: int, *, first: bool = False) -> bool:
            selection = next(offers[position], None)
            if selection is not None:
                confidences = [h.confidence for taken in selection for h in taken]
                gain = promise(self._promising, depth, confidences, bounds, scale)
                hope = nodes[position].promise + gain
                heapq.heappush(heap, (not first, -hope, position, selection))
            return selection is not None

        ended = [not offer(position, first=position == 0) for position in range(len(nodes))]
        finished = sum(end and not node.known for end, node in zip(ended, nodes, strict=True))
        room = max((self._budget or 0) - finished, 0)
        seen = self._guide.branches_seen(room) if self._guide and room else room
        branches: list[tuple[int, Selection, float]] = []
        while heap and len(branches) < seen:
            _, hope, position, selection = heapq.heappop(heap)
            branches.append((position, selection, -hope))
            offer(position)
        if self._guide and len(branches) > room:
            paths = [[*nodes[n].selections, selection] for n, selection, _ in branches]
            ratings = self._guide.rate(self.text, paths)
            others = sorted(range(1, len(branches)), key=lambda n: -ratings[n])
            branches = [branches[n] for n in sorted([0, *others[: room - 1]])]
        kept: list[dict[Selection, float]] = [{} for _ in nodes]
        for position, selection, hope in branches:
            kept[position][selection] = hope
        for node, promises, has_ended in zip(nodes, kept, ended, strict=True):
            children = list(self._children(node, promises)) if node.depth == depth else []
            for child in children:
                child.promise = promises.get(child.selection, -math.inf)
            yield from children or ([node] if has_ended or node.known else [])

    def _record(self, node: PendingEntry, builder: RunBuilder) -> None:
        parent = node.parent
        if parent and parent.index < 0:
            self._record(parent, builder)
        layer, answer = builder.layers[node.depth], node.answer
        if answer.stored is None:
            answer.stored = layer.offer(answer.sets)
        node.index = layer.add(
            parent.index if parent else -1,
            answer.stored,
            parent.answer.sets if parent else (),
            node.selection,
            answer.note,
            node.known.id if node.known else None,
        )


def rounded(paths: int) -> str:
    """A count as people read it, in powers of ten beyond a trillion."""
    if paths < 10**12:
        return f"{paths:,}"
    return f"10^{round(math.log10(paths))}"
