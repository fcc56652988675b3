"""Exploring on from a finished run, without calling an agent for what is there already."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import count_groups
from aaf_desktop.basics.words import normal
from aaf_desktop.exploring.calls.agent_calls import Calls
from aaf_desktop.exploring.calls.callers import CALL_FAILED
from aaf_desktop.exploring.calls.pool import CallPool
from aaf_desktop.exploring.explorer import NONE_SELECTED, Explorer, Frontier
from aaf_desktop.exploring.frontier import CallResult, PendingEntry
from aaf_desktop.exploring.pipeline import Pipeline, PipelineSource
from aaf_desktop.exploring.plan import PRESETS, Plan
from aaf_desktop.exploring.selector import Selector
from aaf_desktop.files.writing import unused_path
from aaf_desktop.spending.adaptive import ADAPTIVE
from aaf_desktop.stores.runs.run_files import load_run, run_file_name, save_run
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet, Selection
from aaf_desktop.trees.nodes import Ending
from aaf_desktop.trees.run import Entry, Run
from aaf_desktop.views.tree.branches import Branch
from aaf_desktop.views.tree.path_lists import greedy_child

WHAT_IF = "what-if"
TYPED = "Typed for a what-if; the agent did not offer it."


def widen(run: Run, pipeline: Pipeline, plan: Plan, *, progress: Progress = quiet) -> Run:
    """The run with the branches that `plan` would make added to it."""
    if plan.adaptive(pipeline):
        raise AafError("adaptive narrows a run, and cannot widen one", remedy="Use beam or full.")
    return _Extender(run, pipeline, plan, None, progress).extended(plan.name(pipeline))


def what_if(
    entry: Entry, selection: Selection, pipeline: Pipeline, *, progress: Progress = quiet
) -> Run:
    """The entry's run with one more branch there, explored on with the run's own preset."""
    made = entry.run.provenance
    if entry.depth + 1 >= max(len(pipeline.layers), len(entry.run.levels)):
        raise AafError("no agent follows the last layer, so another choice there changes nothing")
    preset = (made.strategy or "").partition("+")[0]
    mode: Any = made.parameters.get("mode", "written")
    plan = Plan(preset if preset in PRESETS else None, seed=made.seed or 0, mode=mode)
    if plan.adaptive(pipeline):  # one branch alone cannot tell when to stop
        plan = replace(plan, preset="beam")
    return _Extender(entry.run, pipeline, plan, (entry, selection), progress).extended(WHAT_IF)


def typed_hypothesis(value: str, among: HypothesisSet) -> Hypothesis:
    """The set's own if it has that value. A new one is as confident as its least confident, so
    that greedy stays what the agent would have given."""
    value = normal(value).strip()
    known = (h.confidence for h in among.hypotheses if not math.isnan(h.confidence))
    new = Hypothesis(value, min(known, default=math.nan), TYPED)
    return next((h for h in among.hypotheses if h.value == value), new)


def what_follows(entry: Entry) -> list[tuple[str, str]]:
    """Each layer from this entry's on, with what its agent is most confident of."""
    steps = []
    while entry.child_range or Branch(entry).ends_in_result:
        branch = Branch(greedy_child(entry)) if entry.child_range else Branch(entry, is_result=True)
        values = ", ".join(offer.hypothesis.value for offer in branch.taken)
        steps.append((entry.layer.title, values or branch.placeholder))
        if branch.is_result:
            break
        entry = branch.entry
    return steps


def extend_file(
    given: Path | Run,
    source: PipelineSource,
    change: Plan | tuple[int, int, Selection],
    folder: Path,
    *,
    progress: Progress = quiet,
) -> Path:
    """Widen a run by a plan, or branch at its entry (depth, index), into a new file."""
    run = given if isinstance(given, Run) else load_run(given, progress=progress)
    pipeline = source.load(progress)
    if isinstance(change, Plan):
        before, run = run.entry_count, widen(run, pipeline, change, progress=progress)
        if run.entry_count == before:
            remedy = "Choose a wider preset, or a larger budget."
            raise AafError("the run has all of these branches already", remedy=remedy)
    else:
        run = what_if(Entry(run, *change[:2]), change[2], pipeline, progress=progress)
    target = unused_path(folder / run_file_name(run))
    save_run(run, target, progress=progress)
    return target


def child_with(entry: Entry, selection: Selection) -> Entry | None:
    """The branch that selects these values, if the entry has it."""
    if not (children := entry.child_range):
        return None
    chosen = entry.run.levels[entry.depth + 1].chosen
    offsets = chosen.entry_offsets[children.start : children.stop + 1]
    wanted, values = _values(selection), {h.value for taken in selection for h in taken}
    foreign = count_groups(offsets, ~chosen.rows_with(values.__contains__))
    candidates = (children[n] for n in np.flatnonzero(foreign == 0).tolist())
    entries = (Entry(entry.run, entry.depth + 1, index) for index in candidates)
    explored = (child for child in entries if not _was_passed_over(child))
    return next((child for child in explored if _values(child.selection) == wanted), None)


def _was_passed_over(entry: Entry) -> bool:
    """`adaptive` keeps the branches that it did not call, which are still there to be explored."""
    return entry.note == Ending.PRUNED.note and entry.run.provenance.strategy == ADAPTIVE


def _values(selection: Selection) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(h.value for h in taken) for taken in selection)


def _identity(selection: Selection) -> Hashable:
    """One set may offer a value twice. Across sets, `same_word` changes the confidences."""
    if len(selection) > 1:
        return _values(selection)
    return frozenset((h.value, repr(h.confidence)) for taken in selection for h in taken)


def _with_typed(offered: HypothesisSet, taken: Sequence[Hypothesis]) -> HypothesisSet:
    values = {hypothesis.value for hypothesis in offered.hypotheses}
    typed = (hypothesis for hypothesis in taken if hypothesis.value not in values)
    return offered._replace(hypotheses=(*offered.hypotheses, *typed))


@dataclass(frozen=True)
class _Unstored:
    """A plain agent's result, of which a run keeps only a note. It is computed if it is needed."""

    entry: PendingEntry


class _RecordedCalls(Calls):
    """An entry that the run has is answered from there."""

    def __init__(
        self,
        pipeline: Pipeline,
        plan: Plan,
        report: Callable[[], None],
        pool: CallPool | None,
        run: Run,
        forced: tuple[Entry, Selection] | None,
    ) -> None:
        self._draws = plan.draws(pipeline)
        super().__init__(pipeline.by_depth, report, pool, self._draws, plan.seed)
        self._forced, self._expansions = forced, run.entry_count
        self._plain_results: dict[Entry | None, Any] = {}

    def _start(self, entry: PendingEntry) -> None:
        """The calls are made one by one, when they are known to be needed."""

    def _answer(self, entry: PendingEntry, keep: bool) -> CallResult:
        if (known := entry.known) and not self._lacks_samples(known):
            note = "" if known.note == NONE_SELECTED else known.note
            sets = known.sets
            if self._forced and known == self._forced[0]:
                sets = tuple(map(_with_typed, sets, self._forced[1]))
            answer = CallResult(sets, note, _Unstored(entry), is_call=not self.ending(entry))
            answer.is_counted, answer.has_failed = True, note.startswith(CALL_FAILED)
            entry.spent = known.spent
            return answer
        if entry.depth < len(self._callers):
            self._resolve(entry)
        if known:
            entry.spent = known.spent
            self._pooled[entry.depth].recall(entry, known.sets[0].hypotheses)
        return super()._answer(entry, keep)

    def _lacks_samples(self, known: Entry) -> bool:
        wanted = self._draws[known.depth] if known.depth < len(self._draws) else None
        if self._forced or not wanted or not known.sets:
            return False
        return len(known.sets[0].hypotheses) < wanted

    def _resolve(self, entry: PendingEntry) -> None:
        inputs = list(entry.inputs)
        for slot in self._callers[entry.depth].slots:
            if isinstance(given := inputs[slot], _Unstored):
                if given.entry.known not in self._plain_results:
                    self._resolve(given.entry)
                    answer = super()._answer(given.entry, False)
                    self._plain_results[given.entry.known] = answer.result
                inputs[slot] = self._plain_results[given.entry.known]
        entry.inputs = tuple(inputs)


class _Extender(Explorer):
    def __init__(
        self,
        run: Run,
        pipeline: Pipeline,
        plan: Plan,
        forced: tuple[Entry, Selection] | None,
        progress: Progress,
    ) -> None:
        names = [layer.name for layer in run.layers]
        if names != pipeline.layers[: len(names)]:
            raise AafError(
                f"the run has the layers {', '.join(names)}, but the pipeline has "
                f"{', '.join(pipeline.layers)}",
                remedy="Choose the pipeline that made the run.",
            )
        if run.provenance.pipeline and run.provenance.model != pipeline.model:
            raise AafError(
                f"the run was made with the model {run.provenance.model or 'none'}, but the agents "
                f"now use {pipeline.model or 'none'}, so their confidences would not compare",
                remedy="Explore the text anew.",
            )
        # Imported speech has no words, and its later agents need none.
        super().__init__(run.text or run.provenance.text_id or "", pipeline, plan, progress)
        self._known, self._forced = run, forced
        self._calls = _RecordedCalls(pipeline, plan, self._report, self._pool, run, forced)
        self._going_on |= {depth for depth, x in enumerate(run.layers) if len(x.offered.label)}
        if self._last in self._going_on and not self._is_search:  # a stored run keeps its paths
            self._last_branches = len(run.levels) > len(pipeline.layers)

    def extended(self, addition: str) -> Run:
        before = self._known.provenance
        run = self.run(before.text_id)
        steps = dict.fromkeys([*(before.strategy or "imported").split("+"), addition])
        now = run.provenance.timing
        timing = {
            key: now.get(key, 0) + before.timing.get(key, 0) for key in {**before.timing, **now}
        }
        made = replace(run.provenance, strategy="+".join(steps), timing=timing)
        return replace(run, provenance=replace(made, rating=before.rating or made.rating))

    def check_limit(self) -> int:
        return max(0 if self._forced else super().check_limit(), self._known.path_count)

    def _root(self) -> PendingEntry:
        root = super()._root()
        root.known = self._known.root
        return root

    def _children(self, entry: PendingEntry, selections: Iterable[Selection]) -> Frontier:
        """The known ones, and then those that are new."""
        known = [] if not entry.known or self._is_dead_end(entry) else entry.known.children
        known = [child for child in known if not _was_passed_over(child)]
        children = super()._children(entry, (child.selection for child in known))
        # A leaf that closed the run holds no answer of an agent that was added since.
        is_answered = entry.depth + 1 < len(self._known.layers) or entry.depth == self._last
        present: Counter[Hashable] = Counter()
        for child, known_child in zip(children, known, strict=True):
            child.known = known_child if is_answered else None
            present[_identity(child.selection)] += 1
            yield child
        for child in super()._children(entry, selections):
            present[identity := _identity(child.selection)] -= 1
            if present[identity] < 0:
                yield child

    def _is_dead_end(self, entry: PendingEntry) -> bool:
        """It may have gone on with nothing, but no longer does once another entry has anything."""
        is_empty = bool(entry.answer.note) and not self._plain[entry.depth]
        return is_empty and not entry.answer.sets and entry.depth in self._going_on

    def _selections(self, entry: PendingEntry, selector: Selector) -> Iterator[Selection]:
        if self._forced is None or entry.known is None:
            return super()._selections(entry, selector)
        return iter([self._forced[1]] if entry.known == self._forced[0] else [])
