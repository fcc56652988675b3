"""The pieces of a batch that run in a worker, and what they hand back."""

from __future__ import annotations

import copy
import io
import threading
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.result_table import Table
from aaf_desktop.exploring.batches.batch_output import Destination
from aaf_desktop.exploring.explorer import Explorer
from aaf_desktop.exploring.fingerprints.of_code import fingerprint_of, ignore_own_changes
from aaf_desktop.exploring.fingerprints.of_pipelines import FINGERPRINT, pipeline_fingerprint
from aaf_desktop.exploring.pipeline import Pipeline, PipelineSource
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.ratings.rating_catalog import default_rating, rating_from_spec
from aaf_desktop.sources.texts_to_explore import Text
from aaf_desktop.stores.runs.compact import read_compact, write_compact
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.gold.judgments import Verdicts
from aaf_desktop.trees.run import Provenance, Run
from aaf_desktop.views.tree.path_lists import RatedPath, paths_best_first, paths_table

SPLIT_FROM = 20_000  # paths; below, sharing a text's branches costs more than it saves
_SPLIT_ANYWAY = 500_000  # a text that would keep the batch waiting, though all workers have work
_SAMPLED_TEXTS = 20

_held = threading.local()  # a cluster's worker may run several threads


@dataclass(frozen=True)
class BatchSettings:
    """What all tasks of a batch share."""

    source: PipelineSource
    plan: Plan
    top: int
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    def pipeline(self, progress: Progress) -> Pipeline:
        """Loaded once per worker and batch, and fingerprinted before its first call."""
        if getattr(_held, "token", None) != self.token:
            loaded = copy.copy(self.source.load(progress))
            _held.before = {agent.name: fingerprint_of(agent) for agent in loaded.agents}
            fingerprint = pipeline_fingerprint(loaded, self.plan, _held.before)
            loaded.options = loaded.options | {FINGERPRINT: fingerprint}
            _held.pipeline, _held.token = loaded, self.token
        pipeline: Pipeline = _held.pipeline
        return pipeline


def release_pipeline() -> None:
    for agent in _held.pipeline.agents if hasattr(_held, "pipeline") else ():
        ignore_own_changes(agent, _held.before[agent.name])
    vars(_held).clear()


@dataclass(frozen=True)
class FinishedText:
    """A text's run. `kept` says that it was there already, from an earlier batch."""

    text: Text
    path: Path | None
    paths: int
    best: list[RatedPath]
    table: Table
    gold: Verdicts
    kept: bool = False

    def data(self) -> dict[str, Any]:
        return self.text._asdict() | {"file": self.path, "paths": self.paths, "best": self.best}


@dataclass(frozen=True)
class PackedRun:
    """A run, or part of one, as the bytes of a compact file."""

    data: bytes
    gold: Verdicts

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
    pipeline = order.pipeline(progress)
    made = Explorer("-", pipeline, order.plan).provenance(None)
    return PipelineFacts(made, pipeline.gold is not None, pipeline.agents[0].name)


@dataclass(frozen=True)
class PathEstimate:
    """`branching` names the layers that a strategy applies to."""

    branching: list[str]
    paths: int
    largest: int


def estimate(order: BatchSettings, texts: Sequence[Text], *, progress: Progress) -> PathEstimate:
    """The paths of all texts together, judged from an even sample of them."""
    pipeline = order.pipeline(progress)
    sample = texts[:: max(1, len(texts) // _SAMPLED_TEXTS)]
    explorers = [Explorer(text.text, pipeline, order.plan, progress) for text in sample]
    counts = [explorer.estimate() for explorer in explorers]
    branching = max((e.branching() for e in explorers), key=len, default=pipeline.branching)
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
    pipeline = order.pipeline(progress)
    explorer = Explorer(text.text, pipeline, order.plan, progress)
    least = SPLIT_FROM if is_last else _SPLIT_ANYWAY
    if workers > 1 and (fork := explorer.fork(least)):
        depth, count = fork
        parts = min(count, workers)
        cuts = [count * n // parts for n in range(parts + 1)]
        return SplitText(depth, [range(start, stop) for start, stop in pairwise(cuts)])
    run = explorer.run(text.id)
    gold = pipeline.gold(run) if pipeline.gold else {}
    return (
        finish(order, text, destination, run, gold, progress) if shares_disk else packed(run, gold)
    )


def explore_part(
    order: BatchSettings, text: Text, depth: int, part: range, *, progress: Progress
) -> PackedRun:
    pipeline = order.pipeline(progress)
    run = Explorer(text.text, pipeline, order.plan, progress).run(text.id, part=(depth, part))
    return packed(run, pipeline.gold(run) if pipeline.gold else {})


def packed(run: Run, gold: Verdicts) -> PackedRun:
    buffer = io.BytesIO()
    write_compact(run, buffer, quiet)
    return PackedRun(buffer.getvalue(), dict(gold))


def finish(
    order: BatchSettings,
    text: Text,
    destination: Destination | None,
    run: Run,
    gold: Verdicts,
    progress: Progress,
) -> FinishedText:
    path = destination.save(run, progress) if destination else None
    return summary(order, text, run, path, dict(gold))


def is_rated_by_code(run: Run) -> bool:
    try:
        rating_from_spec(run.provenance.rating)
    except AafError:
        return True
    return False


def summary_with_gold(
    order: BatchSettings, text: Text, stored: PackedRun, path: Path, *, progress: Progress
) -> FinishedText:
    pipeline, run = order.pipeline(progress), stored.run()
    return summary(order, text, run, path, dict(pipeline.gold(run)) if pipeline.gold else {})


def summary(
    order: BatchSettings, text: Text, run: Run, path: Path | None, gold: Verdicts
) -> FinishedText:
    own = getattr(_held, "pipeline", None) if getattr(_held, "token", None) == order.token else None
    rating = own.rating if own else default_rating(block_of(run))
    best, table = (
        list(paths_best_first(run, rating, order.top)),
        paths_table(run, rating, order.top),
    )
    return FinishedText(text, path, run.path_count, best, table, gold)
