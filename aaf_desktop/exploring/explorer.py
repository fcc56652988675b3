"""The explorer: turns a text and a pipeline into a run.

Layer by layer, `Calls` answers the frontier, and a strategy expands it into the next one. Both
are lazy, so without a budget only one path is held as objects at a time. An entry goes into the
columns when a path through it has ended, which leaves no trace of what a budget pruned.
"""

from __future__ import annotations

import logging
import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.version import __version__
from aaf_desktop.basics.words import counted, normal
from aaf_desktop.exploring.agent import (
    SelectedHypotheses,
    is_plain,
    repeats_of,
    samples_of,
    scale_of,
)
from aaf_desktop.exploring.answering import with_answers_found
from aaf_desktop.exploring.beam import Beam
from aaf_desktop.exploring.calls.agent_calls import Calls
from aaf_desktop.exploring.calls.call_settings import CallSettings
from aaf_desktop.exploring.calls.pool import CallPool, pool_for
from aaf_desktop.exploring.fingerprints.of_code import fingerprint_of, ignore_own_changes
from aaf_desktop.exploring.frontier import CallResult, PendingEntry
from aaf_desktop.exploring.pipeline import GivenPipeline, Pipeline, as_pipeline
from aaf_desktop.exploring.plan import PRESETS, Plan, as_plan
from aaf_desktop.exploring.selector import Selector
from aaf_desktop.ratings.rating_catalog import rating_spec
from aaf_desktop.spending.adaptive import ADAPTIVE, NO_BOUND, no_bound_notice
from aaf_desktop.stores.runs.run_files import PathLike
from aaf_desktop.trees.builder import RunBuilder
from aaf_desktop.trees.entries import CLOSING
from aaf_desktop.trees.hypothesis import Selection
from aaf_desktop.trees.run import Provenance, Run

NONE_SELECTED = "The strategy selected none of these."
_TRIED = 10  # entries of a layer, among which the estimate looks for one that goes on
_log = logging.getLogger(__name__)

Frontier = Iterator[PendingEntry]
"""In tree order. A path that has ended stays in it, to keep its place."""


def explore(
    text: str,
    pipeline: GivenPipeline,
    plan: Plan | str | None = None,
    *,
    text_id: str | None = None,
    concurrency: int = 1,
    cache: PathLike | bool | None = None,
    retries: int | None = None,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    progress: Progress = quiet,
) -> Run:
    """Explore one text, and return its `Run`.

    Args:
        text: What the first agent is given.
        pipeline: A `Pipeline`, an agent, or a list of agents.
        plan: A `Plan`, or the name of its preset.
        text_id: The run's id. By default, one is made from the words.
        concurrency: How many calls of agents may be under way at once.
        cache: A folder in which the agents' answers are kept, True for the usual one, or False
            for none. By default, only chat steps and agents that ask for it are cached.
        retries: How often a call that fails is tried again. By default, as its agent says.
        max_calls: The most calls to make.
        max_tokens: The most tokens to spend.
        progress: Called with a message, the steps done and their total.

    >>> @aaf.agent(scale="probability")
    ... def speech(text):
    ...     return {text: 0.6, text.replace("jazz", "chess"): 0.4}
    >>> [path.result for path in aaf.explore("play jazz", [speech], "full").paths]
    [[['play jazz']], [['play chess']]]
    """
    from aaf_desktop.exploring.adaptive_explorer import explorer_for  # which builds on this module

    agents = as_pipeline(pipeline)
    calls = CallSettings(concurrency, cache, retries, max_calls, max_tokens)
    pool = pool_for(agents, calls)
    before = [(x, fingerprint_of(x)) for x in agents.agents if calls.cache_for(x)]
    try:
        explorer = explorer_for(text, agents, as_plan(plan), progress, pool)
        run = explorer.run(text_id)
    finally:
        if pool:
            pool.close()
        for agent, fingerprint in before:
            ignore_own_changes(agent, fingerprint)
    if failures := explorer.failures:
        notice = "%s failed, and so did the branch of each. The first: %s"
        _log.warning(notice, counted(len(failures), "call"), failures[0])
    if NO_BOUND in run.provenance.timing:
        _log.warning("%s", no_bound_notice(1, 1))
    return run


class Explorer:
    """One text under one plan. Estimating and running share their agent calls.

    Slow or paid agents are called through the `pool`, or else through one with default settings.
    """

    def __init__(
        self,
        text: str,
        pipeline: Pipeline,
        plan: Plan,
        progress: Progress = quiet,
        pool: CallPool | None = None,
    ) -> None:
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
        self._beam = Beam(self.text, pipeline)
        self._agents = pipeline.by_depth
        self._pool = pool or pool_for(pipeline, CallSettings())
        self._calls = Calls(self._agents, self._report, self._pool, plan.draws(pipeline), plan.seed)
        self._plain = [is_plain(agent) for agent in self._agents]
        self._last = len(self._agents) - 1
        self._paths = self._expected = 0
        # Two facts about the whole tree, found by looking ahead unless they are known before:
        # the layers in which some entry goes on, and whether the last layer branches.
        self._is_search = bool(repeats_of(self._agents[-1]))
        self._going_on = {n for n, x in enumerate(self._agents) if is_plain(x) or repeats_of(x)}
        self._last_branches = False if self._plain[-1] else self._is_search or None

    @property
    def failures(self) -> list[AafError]:
        """An error for each call that failed, and so cost a branch or a sample."""
        return self._calls.failures

    def _first_counts(self, plan: Plan) -> list[int]:
        """Per layer, the branches of its first entry that has any; 0 where it does not branch.

        The list stops where the first few entries say too little about their layer.
        """
        frontier, counts = [self._root()], list[int]()
        for depth, selector in enumerate(plan.selectors(self.pipeline)):
            if depth == self._last and self._last_branches is False:
                return [*counts, 0]
            answered = self._calls.answered(frontier, depth, keep=True)
            first = next((entry for entry in answered if self._goes_on(entry, selector)), None)
            if first is None and len(frontier) < math.prod(filter(None, counts)):
                break
            if first is None and any(entry.answer.has_failed for entry in frontier):
                raise self.failures[0]
            if first is None and (self._is_search or not frontier[0].answer.is_call):
                break
            if first is None or self._plain[depth] or self._stays_whole(first):
                counts.append(0)
                above = first or frontier[0]
                children = self._children(above, [above.empty_selection])
            else:
                counts.append(selector.count(first.answer.sets))
                children = self._children(first, self._selections(first, selector))
            frontier = list(islice(children, min(_TRIED, self._budget or _TRIED)))
        return counts

    def estimate(self, plan: Plan | None = None) -> int:
        """The number of paths, if every entry of a layer branches like the first."""
        plan = plan or self.plan
        paths = math.prod(filter(None, self._first_counts(plan)))
        return min(paths, plan.path_budget(self.pipeline) or paths)

    def branching(self) -> list[str]:
        """The layers that a strategy applies to."""
        counts = self._first_counts(self.plan)
        last = self.pipeline.agent_names[-1:] if any(counts[self._last :]) else []
        return list(dict.fromkeys([*self.pipeline.branching, *last]))

    def check_limit(self) -> int:
        """The estimate, if it is within the plan's limit."""
        if self._calls.is_itemised and self._budget and self._budget <= self.plan.limit:
            return self._budget  # an estimate would wait for slow calls one by one
        paths, limit = self.estimate(), self.plan.limit
        if paths <= limit:
            return paths
        others = {name: self.estimate(Plan(name)) for name in PRESETS if name != ADAPTIVE}
        fitting = ", ".join(f"{name} ({n:,})" for name, n in others.items() if n <= limit)
        raise AafError(
            f"this would make about {rounded(paths)} paths, and the limit is {limit:,}",
            remedy=f"These presets fit: {fitting}. Or raise the limit.",
        )

    def fork(self, least: int) -> tuple[int, int] | None:
        """Where a tree of at least so many paths can be cut into parts: a depth, and its branches.

        A part cannot see the others, so the first path must tell which layers go on.
        """
        if self._budget or self.pipeline.answer:
            return None
        if self.check_limit() < least or self._calls.is_itemised:
            return None
        counts = self._first_counts(self.plan)
        forks = ((depth, count) for depth, count in enumerate(counts) if count > 1)
        return next(forks, None) if len(counts) > self._last else None

    def run(self, text_id: str | None = None, *, part: tuple[int, range] | None = None) -> Run:
        """Call this once. `part` restricts the layer of that depth to a range of its branches."""
        try:
            self._expected = self.check_limit()
            return self.recorded(self._leaves(part), text_id)
        except AafError:
            self._calls.settle()
            raise

    def _leaves(self, part: tuple[int, range] | None) -> Frontier:
        if part:
            counts = self._first_counts(self.plan)
            self._going_on |= {depth for depth, count in enumerate(counts) if count}
            self._last_branches = counts[-1] > 0
        frontier = iter([self._root()])
        for depth in range(len(self._agents)):
            frontier = self._calls.answered(frontier, depth)
            if self._calls.is_itemised:  # layer by layer, so that the order is always the same
                frontier = iter(list(self._within_limit(frontier)))
            branches = part[1] if part and part[0] == depth else None
            frontier = self._expanded(frontier, depth, branches)
        if self._last_branches:
            return self._calls.answered(frontier, self._last + 1)
        return frontier

    def recorded(self, leaves: Frontier, text_id: str | None) -> Run:
        """The run with these answered leaves, in tree order. It fails if calls left none whole."""
        builder = RunBuilder(self.text)
        for name, agent in zip(self.pipeline.layers, self._agents, strict=True):
            builder.add_layer(name, scale_of(agent))
        if self._last_branches:
            builder.add_layer(CLOSING)
        has_result = False
        for self._paths, leaf in enumerate(self._within_limit(leaves), 1):  # noqa: B020
            self._record(leaf, builder)
            has_result = has_result or self._is_result(leaf)
        if self.failures and not has_result:
            raise self.failures[0]
        run = builder.finish(self.provenance(text_id), closes=bool(self._last_branches))
        return with_answers_found(run, self.pipeline.answer)

    def _is_result(self, leaf: PendingEntry) -> bool:
        if self._last_branches:
            return not leaf.answer.note
        return leaf.depth == self._last and not leaf.answer.has_failed

    def provenance(self, text_id: str | None) -> Provenance:
        return Provenance(
            text_id=text_id,
            pipeline=self.pipeline.name,
            options=self.pipeline.options,
            strategy=self.plan.name(self.pipeline),
            parameters=self.plan.parameters(self.pipeline),
            seed=self.plan.seed,
            model=self.pipeline.model,
            timing=self._calls.spending(),
            rating=rating_spec(self.pipeline.rating),
            product_version=__version__,
            questions=self.pipeline.questions,
            labels=self.pipeline.labels,
        )

    def _report(self) -> None:
        self._progress("Exploring", self._paths, max(self._expected, self._paths))

    def _within_limit(self, frontier: Frontier) -> Frontier:
        yield from islice(frontier, self.plan.limit)
        if next(frontier, None):
            cause = f"the exploration has passed the limit of {self.plan.limit:,} paths"
            raise AafError(cause, remedy="Use beam, or raise the limit.")

    def _root(self) -> PendingEntry:
        return PendingEntry(None, (), (self.text,), 0)

    def _expanded(self, frontier: Frontier, depth: int, part: range | None) -> Frontier:
        """The next frontier, from one whose entries at this depth have their answers."""
        if self._last_branches is None if depth == self._last else depth not in self._going_on:
            frontier = self._looked_ahead(frontier, depth)
        if depth == self._last and not self._last_branches:
            return frontier
        # The last layer's samples are paid for, and each has its vote.
        if self._budget and not (depth == self._last and samples_of(self._agents[depth])):
            return self._pruned(list(frontier), depth, self._budget)
        return self._branched(frontier, depth, part)

    def _looked_ahead(self, frontier: Frontier, depth: int) -> Frontier:
        """The same frontier, after reading it up to the first entry that goes on."""
        seen = []
        for entry in self._within_limit(frontier):
            seen.append(entry)
            if entry.depth == depth and self._goes_on(entry, self._selectors[depth]):
                self._going_on.add(depth)
                if depth == self._last:
                    self._last_branches = not self._stays_whole(entry)
                break
        return chain(seen, frontier)

    def _stays_whole(self, entry: PendingEntry) -> bool:
        """The last layer branches only if it is one set about the whole text, with one right."""
        kinds = [(offered.word, offered.only_one) for offered in entry.answer.sets]
        return entry.depth == self._last and bool(kinds) and kinds != [(None, True)]

    def _goes_on(self, entry: PendingEntry, selector: Selector) -> bool:
        return self._stays_whole(entry) or next(self._selections(entry, selector), None) is not None

    def _selections(self, entry: PendingEntry, selector: Selector) -> Iterator[Selection]:
        """A selection of nothing is no branch: its layer would be free under every rating."""
        if self._plain[entry.depth] and not entry.answer.has_ended:
            yield ()
        elif entry.answer.sets:
            try:
                yield from filter(any, selector.select(entry.answer.sets))
            except AafError:
                raise
            except Exception as error:
                layer = self._agents[entry.depth].name
                raise AafError(f'the strategy of "{layer}" failed ({described(error)})') from error

    def _branches(self, entry: PendingEntry, depth: int) -> Iterator[Selection]:
        """Where no entry of a layer has anything, all go on with nothing."""
        if entry.depth < depth or entry.answer.has_ended:
            return iter(())
        if depth in self._going_on:
            return self._selections(entry, self._selectors[depth])
        return iter([entry.empty_selection])

    def _children(self, entry: PendingEntry, selections: Iterable[Selection]) -> Frontier:
        answer, plain, depth = entry.answer, self._plain[entry.depth], entry.depth + 1
        for selection in selections:
            given = answer.result if plain else SelectedHypotheses.of(answer.sets, selection)
            yield PendingEntry(entry, selection, (*entry.inputs, given), depth)

    def _branched(self, frontier: Frontier, depth: int, part: range | None) -> Frontier:
        for entry in frontier:
            child = None
            if entry.depth == depth:
                selections = self._branches(entry, depth)
                if part:
                    selections = islice(selections, part.start, part.stop)
                for child in self._children(entry, selections):
                    yield child
            if child is None:
                yield ended(entry)

    def _pruned(self, frontier: list[PendingEntry], depth: int, budget: int) -> Frontier:
        offers = [self._branches(entry, depth) for entry in frontier]
        kept = self._beam.kept(frontier, offers, depth, budget)
        for entry, branches in zip(frontier, kept, strict=True):
            promises = dict(branches or ())
            selections = [selection for selection, _ in branches or ()]
            children = list(self._children(entry, selections)) if entry.depth == depth else []
            for child in children:
                child.promise = promises.get(child.selection, -math.inf)
            yield from children or ([ended(entry)] if branches is None or entry.known else [])

    def _record(self, entry: PendingEntry, builder: RunBuilder) -> None:
        parent = entry.parent
        if parent and parent.index < 0:
            self._record(parent, builder)
        layer, answer = builder.layers[entry.depth], entry.answer
        if answer.stored is None:
            answer.stored = layer.offer(answer.sets)
        entry.index = layer.add(
            parent.index if parent else -1,
            answer.stored,
            parent.answer.sets if parent else (),
            entry.selection,
            answer.note,
            entry.known.id if entry.known else None,
            entry.spent.as_extra if entry.spent else "",
        )


def ended(entry: PendingEntry) -> PendingEntry:
    """A leaf's note keeps its path from being chosen. One without sets has its note already."""
    if entry.answer.sets:
        entry.answer = CallResult(entry.answer.sets, NONE_SELECTED)
    return entry


def rounded(paths: int) -> str:
    """A count as people read it, in powers of ten beyond a trillion."""
    if paths < 10**12:
        return f"{paths:,}"
    return f"10^{round(math.log10(paths))}"
