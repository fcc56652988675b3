"""The pieces of a batch that run in a worker, and what they hand back."""

from __future__ import annotations

import copy
import io
import threading
import uuid
from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.result_table import Table
from aaf_desktop.exploring.adaptive_explorer import explorer_for
from aaf_desktop.exploring.batches.batch_output import Destination
from aaf_desktop.exploring.calls.call_settings import CallSettings
from aaf_desktop.exploring.calls.ledger import Ledger
from aaf_desktop.exploring.calls.pool import pool_for
from aaf_desktop.exploring.explorer import Explorer
from aaf_desktop.exploring.fingerprints.of_code import fingerprint_of, ignore_own_changes
from aaf_desktop.exploring.fingerprints.of_pipelines import FINGERPRINT, pipeline_fingerprint
from aaf_desktop.exploring.pipeline import Pipeline, PipelineSource
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.ratings.rating_catalog import default_rating, rating_from_spec
from aaf_desktop.sources.texts_to_explore import Text
from aaf_desktop.spending.adaptive import NO_BOUND
from aaf_desktop.stores.runs.compact import read_compact, write_compact
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.gold.judgments import Verdicts
from aaf_desktop.trees.run import Provenance, Run
from aaf_desktop.views.tree.path_lists import RatedPath, paths_best_first, paths_table

SPLIT_FROM = 20_000  # paths; below, sharing a text's branches costs more than it saves
_SPLIT_ANYWAY = 500_000  # a text that would keep the batch waiting, though all workers have work
_SAMPLED_TEXTS = 20


@dataclass(frozen=True)
class BatchSettings:
    """What all tasks of a batch share. `calls` has one worker's share of the concurrency.

    With `has_lanes`, a worker's threads share one pipeline. With `returns_runs`, a finished text
    brings its run along.
    """

    source: PipelineSource
    plan: Plan
    top: int
    calls: CallSettings = field(default_factory=CallSettings)
    ledger: Ledger | None = None
    has_lanes: bool = False
    returns_runs: bool = False
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def _holder(self) -> Hashable:
        return self.token if self.has_lanes else threading.get_ident()

    @property
    def held(self) -> _Loaded | None:
        loaded = _held.get(self._holder)
        return loaded if loaded and loaded.token == self.token else None

    def loaded(self, progress: Progress) -> _Loaded:
        """Once per worker and batch."""
        with _loading:
            if not (loaded := self.held):
                self.release()
                loaded = _held[self._holder] = _Loaded(self, progress)
        return loaded

    def release(self) -> None:
        if loaded := _held.pop(self._holder, None):
            loaded.close()


class _Loaded:
    """A pipeline, fingerprinted before its first call."""

    def __init__(self, order: BatchSettings, progress: Progress) -> None:
        self.token, self._plan = order.token, order.plan
        self.pipeline = pipeline = copy.copy(order.source.load(progress))
        self._pool = pool_for(pipeline, order.calls, order.ledger, order.token)
        self._before = {agent.name: fingerprint_of(agent) for agent in pipeline.agents}
        fingerprint = pipeline_fingerprint(pipeline, order.plan, self._before)
        pipeline.options = pipeline.options | {FINGERPRINT: fingerprint}

    def explorer(self, text: str, progress: Progress = quiet) -> Explorer:
        return explorer_for(text, self.pipeline, self._plan, progress, self._pool)

    def turn(self, progress: Progress) -> AbstractContextManager[None]:
        return self._pool.turn(partial(progress, "Exploring")) if self._pool else nullcontext()

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        for agent in self.pipeline.agents:
            ignore_own_changes(agent, self._before[agent.name])


_held: dict[Hashable, _Loaded] = {}  # a cluster's worker may run several threads
_loading = threading.RLock()


@dataclass(frozen=True)
class FinishedText:
    """A text's run. `kept` says that it was there already, from an earlier batch.

    `failures` are the calls that cost it a branch. `calls` and `tokens` count cached ones too.
    """

    text: Text
    path: Path | None
    paths: int
    best: list[RatedPath]
    table: Table
    gold: Verdicts
    kept: bool = False
    failures: Sequence[AafError] = ()
    run: Run | None = None
    has_no_bound: bool = False
    calls: int = 0
    tokens: int = 0

    def data(self) -> dict[str, Any]:
        failed = {"failed_calls": list(map(str, self.failures))} if self.failures else {}
        made = {"file": self.path, "paths": self.paths, "best": self.best}
        return self.text._asdict() | made | failed


@dataclass(frozen=True)
class PackedRun:
    """A run, or part of one, as the bytes of a compact file."""

    data: bytes
    gold: Verdicts
    failures: Sequence[AafError] = ()

    def run(self) -> Run:
        return read_compact(io.BytesIO(self.data), quiet)


@dataclass(frozen=True)
class SplitText:
    """The text is large: explore these ranges of the branches of layer `depth` apart."""

    depth: int
    parts: list[range]


@dataclass(frozen=True)
class PipelineFacts:
    """`made` says how the pipeline's runs will be made."""

    made: Provenance
    knows_gold: bool
    first_layer: str


def describe(order: BatchSettings, *, progress: Progress) -> PipelineFacts:
    """Load and check the pipeline."""
    loaded = order.loaded(progress)
    made, pipeline = loaded.explorer("-").provenance(None), loaded.pipeline
    return PipelineFacts(made, pipeline.gold is not None, pipeline.layers[0])


@dataclass(frozen=True)
class PathEstimate:
    """`branching` names the layers that a strategy applies to."""

    branching: list[str]
    paths: int
    largest: int


def estimate(order: BatchSettings, texts: Sequence[Text], *, progress: Progress) -> PathEstimate:
    """The paths of all texts together, judged from an even sample of them."""
    loaded = order.loaded(progress)
    sample = texts[:: max(1, len(texts) // _SAMPLED_TEXTS)]
    explorers = [loaded.explorer(text.text, progress) for text in sample]
    counts = [explorer.estimate() for explorer in explorers]
    branching = max((e.branching() for e in explorers), key=len, default=loaded.pipeline.branching)
    return PathEstimate(
        branching, sum(counts) * len(texts) // max(1, len(sample)), max(counts, default=0)
    )


def explore_text(
    order: BatchSettings,
    text: Text,
    destination: Destination | None,
    workers: int,
    is_last: bool,
    shares_disk: bool,
    *,
    progress: Progress,
) -> FinishedText | PackedRun | SplitText:
    """`is_last` says that too few texts are left to give every worker one."""
    loaded = order.loaded(progress)
    with loaded.turn(progress):
        explorer = loaded.explorer(text.text, progress)
        least = SPLIT_FROM if is_last else _SPLIT_ANYWAY
        if workers > 1 and (fork := explorer.fork(least)):
            depth, count = fork
            parts = min(count, workers)
            cuts = [count * n // parts for n in range(parts + 1)]
            return SplitText(depth, [range(start, stop) for start, stop in pairwise(cuts)])
        run = explorer.run(text.id)
        gold = _gold(loaded.pipeline, run)
        if not shares_disk:
            return packed(run, gold, explorer.failures)
        finished = finish(order, text, destination, run, gold, progress)
        return replace(finished, failures=explorer.failures)


def explore_part(
    order: BatchSettings, text: Text, depth: int, part: range, *, progress: Progress
) -> PackedRun:
    loaded = order.loaded(progress)
    with loaded.turn(progress):
        explorer = loaded.explorer(text.text, progress)
        run = explorer.run(text.id, part=(depth, part))
        return packed(run, _gold(loaded.pipeline, run), explorer.failures)


def _gold(pipeline: Pipeline, run: Run) -> Verdicts:
    return dict(pipeline.gold(run)) if pipeline.gold else {}


def packed(run: Run, gold: Verdicts, failures: Sequence[AafError] = ()) -> PackedRun:
    buffer = io.BytesIO()
    write_compact(run, buffer, quiet)
    return PackedRun(buffer.getvalue(), gold, failures)


def finish(
    order: BatchSettings,
    text: Text,
    destination: Destination | None,
    run: Run,
    gold: Verdicts,
    progress: Progress,
) -> FinishedText:
    path = destination.save(run, progress) if destination else None
    finished = summary(order, text, run, path, dict(gold))
    return replace(finished, has_no_bound=NO_BOUND in run.provenance.timing)


def is_rated_by_code(run: Run) -> bool:
    try:
        rating_from_spec(run.provenance.rating)
    except AafError:
        return True
    return False


def summary_with_gold(
    order: BatchSettings, text: Text, stored: PackedRun, path: Path, *, progress: Progress
) -> FinishedText:
    run = stored.run()
    return summary(order, text, run, path, _gold(order.loaded(progress).pipeline, run))


def summary(
    order: BatchSettings, text: Text, run: Run, path: Path | None, gold: Verdicts
) -> FinishedText:
    if order.returns_runs:
        return FinishedText(text, path, run.path_count, [], Table("", "", [], []), gold, run=run)
    rating = order.held.pipeline.rating if order.held else default_rating(block_of(run))
    best, table = (
        list(paths_best_first(run, rating, order.top)),
        paths_table(run, rating, order.top),
    )
    calls, tokens = (int(run.provenance.timing.get(name, 0)) for name in ("calls", "tokens"))
    return FinishedText(text, path, run.path_count, best, table, gold, calls=calls, tokens=tokens)
