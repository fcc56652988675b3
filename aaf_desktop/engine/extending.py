"""Exploring on from a finished run, without calling an agent for what is there already."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from aaf_desktop.engine.caller import CallResult
from aaf_desktop.engine.explorer import Explorer, PendingEntry
from aaf_desktop.engine.pipeline import Pipeline, PipelineSource
from aaf_desktop.engine.plan import PRESETS, Plan
from aaf_desktop.engine.strategy import Selector
from aaf_desktop.files.runs import load_run, run_file_name, save_run
from aaf_desktop.files.writing import unused_path
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.hypothesis import Selection
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.ragged import count_groups
from aaf_desktop.model.run import Entry, Run

WHAT_IF = "what-if"


def widen(run: Run, pipeline: Pipeline, plan: Plan, *, progress: Progress = quiet) -> Run:
    """The run with the branches that `plan` would make added to it."""
    return _Extender(run, pipeline, plan, None, progress).extended(plan.name(pipeline))


def what_if(
    entry: Entry, selection: Selection, pipeline: Pipeline, *, progress: Progress = quiet
) -> Run:
    """The entry's run with one more branch there, explored on with the run's own preset."""
    made = entry.run.provenance
    if entry.depth + 1 >= len(pipeline.agents):
        raise AafError("no agent follows the last layer, so another choice there changes nothing")
    preset = (made.strategy or "").partition("+")[0]
    mode: Any = made.parameters.get("mode", "written")
    plan = Plan(preset if preset in PRESETS else None, seed=made.seed or 0, mode=mode)
    return _Extender(entry.run, pipeline, plan, (entry, selection), progress).extended(WHAT_IF)


def extend_file(
    path: Path,
    source: PipelineSource,
    change: Plan | tuple[int, int, Selection],
    folder: Path,
    *,
    progress: Progress = quiet,
) -> Path:
    """Widen a saved run by a plan, or branch at its entry (depth, index), into a new file."""
    run, pipeline = load_run(path, progress=progress), source.load(progress)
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
    return next((child for child in entries if _values(child.selection) == wanted), None)


def _values(selection: Selection) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(h.value for h in taken) for taken in selection)


@dataclass(frozen=True)
class _Unstored:
    """A plain agent's result, of which a run keeps only a note. It is computed if it is needed."""

    node: PendingEntry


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
        super().__init__(run.text, pipeline, plan, progress)
        self._known, self._forced = run, forced
        self._plain_results: dict[Entry | None, Any] = {}

    def extended(self, addition: str) -> Run:
        before = self._known.provenance
        run = self.run(before.text_id)
        steps = dict.fromkeys([*(before.strategy or "imported").split("+"), addition])
        timing = {key: v + before.timing.get(key, 0) for key, v in run.provenance.timing.items()}
        made = replace(run.provenance, strategy="+".join(steps), timing=timing)
        return replace(run, provenance=replace(made, rating=before.rating or made.rating))

    def check_limit(self) -> int:
        return max(0 if self._forced else super().check_limit(), self._known.path_count)

    def _root(self) -> PendingEntry:
        root = super()._root()
        root.known = self._known.root
        return root

    def _child(self, node: PendingEntry, selection: Selection) -> PendingEntry:
        """Only the estimate comes here for a known entry; `_children` looks up all at once."""
        child = super()._child(node, selection)
        child.known = child_with(node.known, selection) if node.known else None
        return child

    def _children(
        self, node: PendingEntry, selections: Iterable[Selection]
    ) -> Iterator[PendingEntry]:
        seen = set()
        for known in node.known.children if node.known else ():
            child = super()._child(node, known.selection)
            child.known = known
            seen.add(_values(child.selection))
            yield child
        for selection in selections:
            if _values(selection) not in seen:
                yield super()._child(node, selection)

    def _selections(self, node: PendingEntry, selector: Selector) -> Iterator[Selection]:
        if self._forced is None or node.known is None:
            return super()._selections(node, selector)
        return iter([self._forced[1]] if node.known == self._forced[0] else [])

    def _answer(self, node: PendingEntry, remember: bool) -> CallResult:
        if node.known:
            return CallResult(node.known.sets, node.known.note, _Unstored(node))
        self._resolve(node)
        return super()._answer(node, remember)

    def _resolve(self, node: PendingEntry) -> None:
        inputs = list(node.inputs)
        for slot in self._callers[node.depth].slots:
            if isinstance(given := inputs[slot], _Unstored):
                if given.node.known not in self._plain_results:
                    self._resolve(given.node)
                    answer = super()._answer(given.node, False)
                    self._plain_results[given.node.known] = answer.result
                inputs[slot] = self._plain_results[given.node.known]
        node.inputs = tuple(inputs)
