"""Exploring many texts: in parallel, resumably, and so that a failure costs only its text."""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted, listed, shorten
from aaf_desktop.exploring.batches import tasks
from aaf_desktop.exploring.batches.batch_output import BatchOutput, Destination, is_one_file
from aaf_desktop.exploring.batches.executors import BatchWork, Executor, open_executor
from aaf_desktop.exploring.batches.tasks import BatchSettings, FinishedText, PackedRun, SplitText
from aaf_desktop.exploring.calls.guards import GuardedSource, was_used_up
from aaf_desktop.exploring.fingerprints.of_pipelines import changes
from aaf_desktop.exploring.pipeline import PipelineSource
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.files.decoding import suffix_of
from aaf_desktop.files.tables.table_files import TABLE_SUFFIXES
from aaf_desktop.sources.texts_to_explore import Text
from aaf_desktop.stores.folder.dataset_folder import SizeAdviser
from aaf_desktop.stores.gold.gold_writer import GoldWriter
from aaf_desktop.trees.builder import join_parts
from aaf_desktop.trees.nodes import LayerScale, failed_trees
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import key_for

_FROM_DATA = "Labels come from the dataset's answers, not from people's judgments of the runs."
_WAIT = 0.05  # seconds
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FailedText:
    """`path` holds the run that stands for the text, if there is one."""

    text: Text
    error: AafError
    path: Path | None = None

    def data(self) -> dict[str, Any]:
        return self.text._asdict() | {"error": str(self.error)}


def log_failure(failure: FailedText) -> None:
    """A notice reaches the window from the batch's process, before that can be cancelled."""
    _log.warning("A text has failed and has no run. %s", failure.error)


def explore_batch(
    texts: Sequence[Text],
    source: PipelineSource,
    plan: Plan,
    target: Path | None,
    *,
    workers: int = 1,
    scheduler: str | None = None,
    isolated: bool = False,
    resume: bool = True,
    top: int = 5,
    on_failure: Callable[[FailedText], object] | None = None,
    progress: Progress = quiet,
) -> list[FinishedText | FailedText]:
    """Explore each text into a run in `target`: a folder, `*.aafset`, or one run's file.

    With `resume`, a run that lies there already and has the same settings and fingerprint is kept.
    A text that fails is stored as a failed run, which counts as wrong and is never kept.
    With `isolated`, agents never run in this process, so one that ends its own costs one text.
    `on_failure` hears at once of each of several texts that fails, also if the batch never ends.
    """
    order = BatchSettings(source, plan, top)
    if len(texts) > 1 and target and is_one_file(target):
        raise AafError("several texts need a folder or *.aafset, not one run's file", file=target)
    if target and not target.is_dir() and suffix_of(target) in (*TABLE_SUFFIXES, ".txt"):
        raise AafError(
            "a run's name must end in .json or .aaf", file=target, remedy="Or name a folder."
        )
    is_capped = isinstance(source, GuardedSource) and source.max_calls is not None
    if is_capped and (workers > 1 or scheduler):
        raise AafError("calls can be capped only with one worker", remedy="Leave out one of them.")
    try:
        executor = open_executor(workers, scheduler, isolated=isolated, restart=not is_capped)
        with closing(executor):
            return _Batch(order, texts, executor, progress, on_failure).run(target, resume)
    finally:
        tasks.release_pipeline()


class _Batch:
    """A task is known by its text's position, and by its part's if the text was split."""

    def __init__(
        self,
        order: BatchSettings,
        texts: Sequence[Text],
        executor: Executor,
        progress: Progress,
        on_failure: Callable[[FailedText], object] | None,
    ):
        self._on_failure = on_failure
        self._order, self._texts, self._executor, self._progress = order, texts, executor, progress
        self._thread = threading.current_thread()
        self._outcomes: dict[int, FinishedText | FailedText] = {}
        self._waiting: deque[tuple[int, int | None, BatchWork]] = deque()
        self._splits: dict[int, tuple[SplitText, dict[int, PackedRun]]] = {}
        self._shares: dict[tuple[int, int | None], float] = {}
        self._latest: tuple[str, int, int] = ("Starting", 0, 0)
        self._destinations: dict[int, Destination] = {}
        self._up_to_date: set[int] = set()
        self._gold: GoldWriter | None = None
        self._adviser: SizeAdviser | None = None

    def run(self, target: Path | None, resume: bool) -> list[FinishedText | FailedText]:
        facts = self._describe()
        if target is None:
            return self._explore_the_rest()
        output = BatchOutput(target, facts.made.strategy)
        self._adviser = None if is_one_file(target) else SizeAdviser(target)
        with GoldWriter(output.store, _FROM_DATA) as self._gold:
            outdated: list[list[str]] = []
            for position, text in enumerate(self._texts):
                self._destinations[position], earlier = output.destination_of(text)
                for path, run in earlier.items():
                    if run.tree.failed[0]:
                        continue
                    if changed := changes(run.provenance, facts.made):
                        outdated.append(changed)
                    elif run.text == text.text:
                        self._up_to_date.add(position)
                        if resume:
                            lacks_gold = facts.knows_gold and not output.has_gold(text)
                            self._outcomes[position] = self._keep(text, run, path, lacks_gold)
                self._report()
            if outdated and resume:
                parts = listed(list(dict.fromkeys(chain.from_iterable(outdated))))
                runs = counted(len(outdated), "run")
                _log.warning("Redoing %s from before a change in %s.", runs, parts)
            outcomes = self._explore_the_rest()
        # Where all fail, the pipeline is broken, and must not cost the earlier runs.
        if any(isinstance(outcome, FinishedText) for outcome in outcomes):
            outcomes = [
                self._stored(outcome, position, facts)
                if isinstance(outcome, FailedText)
                else outcome
                for position, outcome in enumerate(outcomes)
            ]
        output.put_in_order((outcome.text, outcome.path) for outcome in outcomes)
        return outcomes

    def _stored(self, failure: FailedText, position: int, facts: tasks.PipelineFacts) -> FailedText:
        """A text that the cap on calls has stopped has not failed, but is still to do."""
        if position in self._up_to_date or was_used_up(failure.error):
            return failure
        # What follows is the agent's own message, which may hold an address with its key.
        reason = failure.error.cause.partition(": ")[0].partition(' on "')[0].partition(" (")[0]
        tree = failed_trees([LayerScale(facts.first_layer)], [reason])
        run = Run(failure.text.text, tree, replace(facts.made, text_id=failure.text.id))
        with suppress(AafError):  # it may have failed for want of a place to save it
            return replace(failure, path=self._destinations[position].save(run, quiet))
        return failure

    def _explore_the_rest(self) -> list[FinishedText | FailedText]:
        executor = self._executor
        undone = [(n, text) for n, text in enumerate(self._texts) if n not in self._outcomes]
        leftover = len(undone) % executor.workers
        for number, (position, text) in enumerate(undone):
            where = executor.workers, number >= len(undone) - leftover, executor.shares_disk
            work: BatchWork = partial(
                tasks.explore_text, self._order, text, self._destinations.get(position), *where
            )
            self._waiting.append((position, None, work))
        running: dict[Future[Any], tuple[int, int | None]] = {}
        while self._waiting or running:
            while self._waiting and len(running) < executor.workers:
                position, part, work = self._waiting.popleft()
                if position not in self._outcomes:
                    running[executor.submit(work, partial(self._hear, position, part))] = (
                        position,
                        part,
                    )
            for future in wait(running, _WAIT, FIRST_COMPLETED).done:
                self._collect(future, *running.pop(future))
            self._report()
        return [self._outcomes[position] for position in range(len(self._texts))]

    def _describe(self) -> tasks.PipelineFacts:
        """Every worker loads the pipeline now, so that a broken one is refused at once."""

        def hear(message: str, done: int = 0, total: int = 0) -> None:
            self._latest = (message, done, total)
            if threading.current_thread() is self._thread:
                self._progress(*self._latest)

        work = partial(tasks.describe, self._order)
        futures = [self._executor.submit(work, hear) for _ in range(self._executor.workers)]
        while wait(futures, _WAIT).not_done:
            self._progress(*self._latest)
        facts: tasks.PipelineFacts = _result(futures[0])
        return facts

    def _keep(self, text: Text, run: Run, path: Path, lacks_gold: bool) -> FinishedText:
        """A batch that was killed may have saved a run, but not yet its gold."""
        if lacks_gold or tasks.is_rated_by_code(run):  # only workers hold the pipeline
            work = partial(tasks.summary_with_gold, self._order, text, tasks.packed(run, {}), path)
            finished: FinishedText = _result(self._executor.submit(work, quiet))
        else:
            finished = tasks.summary(self._order, text, run, path, {})
        self._save_gold(finished)
        return replace(finished, kept=True)

    def _hear(
        self, position: int, part: int | None, message: str, done: int = 0, total: int = 0
    ) -> None:
        self._latest = (message, done, total)
        if total and message == "Exploring":
            self._shares[position, part] = done / total
        if threading.current_thread() is self._thread:
            self._report()

    def _report(self) -> None:
        count, done = len(self._texts), len(self._outcomes)
        if count == 1 and not self._splits:
            self._progress(*self._latest)
            return
        shares = sum(share for (n, _), share in [*self._shares.items()] if n not in self._outcomes)
        message = f"Exploring: {done:,} of {count:,} texts done" if count > 1 else "Exploring"
        self._progress(message, min(round((done + shares) * 1000), count * 1000), count * 1000)

    def _collect(self, future: Future[Any], position: int, part: int | None) -> None:
        text = self._texts[position]
        if part is None:
            self._shares.pop((position, part), None)
        if position in self._outcomes:
            return
        try:
            if finished := self._advance(_result(future), position, part):
                self._save_gold(finished)
                self._outcomes[position] = finished
                if self._adviser and finished.path:
                    self._adviser.count(finished.path)
        except AafError as error:
            if len(self._texts) > 1:
                error.place = error.place or f'text "{shorten(text.id, 40)}"'
            self._splits.pop(position, None)
            self._outcomes[position] = failure = FailedText(text, error)
            if self._on_failure and len(self._texts) > 1:
                self._on_failure(failure)

    def _advance(self, result: Any, position: int, part: int | None) -> FinishedText | None:
        order, text = self._order, self._texts[position]
        destination = self._destinations.get(position)
        if isinstance(result, FinishedText):
            return result
        if isinstance(result, SplitText):
            self._splits[position] = (result, {})
            self._waiting.extendleft(
                (position, n, partial(tasks.explore_part, order, text, result.depth, branches))
                for n, branches in reversed(list(enumerate(result.parts)))
            )
            return None
        if part is None:
            return tasks.finish(order, text, destination, result.run(), result.gold, self._progress)
        split, parts = self._splits[position]
        parts[part] = result
        if len(parts) < len(split.parts):
            return None
        del self._splits[position]
        gold = {key: verdict for packed in parts.values() for key, verdict in packed.gold.items()}
        run = join_parts([parts.pop(n).run() for n in sorted(parts)], split.depth)
        return tasks.finish(order, text, destination, run, gold, self._progress)

    def _save_gold(self, finished: FinishedText) -> None:
        if self._gold:
            self._gold.add(key_for(*finished.text), finished.gold)


def _result(future: Future[Any]) -> Any:
    try:
        return future.result()
    except AafError:
        raise
    except Exception as error:  # a cluster's lost worker, or a pipeline that cannot be sent
        last_line = str(error).strip().rpartition("\n")[2]
        raise AafError(f"the worker failed ({type(error).__name__}: {last_line})") from error
