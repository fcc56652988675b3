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
from aaf_desktop.exploring.batches.batch_progress import BatchProgress
from aaf_desktop.exploring.batches.executors import BatchWork, Executor, open_executor
from aaf_desktop.exploring.batches.tasks import BatchSettings, FinishedText, PackedRun, SplitText
from aaf_desktop.exploring.calls.call_settings import CallSettings
from aaf_desktop.exploring.calls.signals import StopBatch, UsedUp
from aaf_desktop.exploring.fingerprints.of_pipelines import changes
from aaf_desktop.exploring.pipeline import PipelineSource
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.files.decoding import suffix_of
from aaf_desktop.files.tables.table_files import TABLE_SUFFIXES
from aaf_desktop.sources.texts_to_explore import Text
from aaf_desktop.spending.adaptive import no_bound_notice
from aaf_desktop.stores.folder.dataset_folder import SizeAdviser
from aaf_desktop.stores.gold.gold_writer import GoldWriter
from aaf_desktop.trees.builder import join_parts
from aaf_desktop.trees.dataset import Dataset, dataset_of
from aaf_desktop.trees.gold.judgments import Judgment, Judgments
from aaf_desktop.trees.nodes import LayerScale, failed_trees
from aaf_desktop.trees.run import FAILED_CALLS, Run
from aaf_desktop.trees.text_ids import key_for

_FROM_DATA = "Labels come from the dataset's answers, not from people's judgments of the runs."
_WAIT = 0.05  # seconds
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FailedText:
    """`run` stands for the text, and `path` holds it. A text that is still to do has neither."""

    text: Text
    error: AafError
    path: Path | None = None
    run: Run | None = None

    @property
    def is_still_to_do(self) -> bool:
        """Whether a limit has stopped it."""
        return isinstance(self.error, UsedUp)

    def data(self) -> dict[str, Any]:
        return self.text._asdict() | {"error": str(self.error)}


def log_failure(failure: FailedText) -> None:
    """A notice reaches the window from the batch's process, before that can be cancelled."""
    _log.warning("A text has failed and has no run. %s", failure.error)


def shortfall(outcomes: Sequence[FinishedText | FailedText]) -> AafError | None:
    """What a batch has left undone, all of which a repeated one takes up."""
    failed = [outcome for outcome in outcomes if isinstance(outcome, FailedText)]
    if failed and len(outcomes) == 1:
        return failed[0].error
    stopped = [failure.error for failure in failed if failure.is_still_to_do]
    calls = [error for x in outcomes if isinstance(x, FinishedText) for error in x.failures]
    causes = []
    if count := len(failed) - len(stopped):
        causes.append(f"{count:,} of {len(outcomes):,} texts failed")
    if calls:
        causes.append(f"{counted(len(calls), 'call')} failed, and so did the branch of each")
    if stopped:
        left = counted(len(stopped), "text is", "texts are")
        causes.append(f"{stopped[0].cause}, and {left} still to do")
    remedies = [f"The first: {error}" for error in calls[:1]]
    remedies += [error.remedy or "" for error in stopped[:1]]
    return AafError("; ".join(causes), remedy=" ".join(remedies)) if causes else None


def as_dataset(outcomes: Sequence[FinishedText | FailedText]) -> Dataset:
    """Of a batch that `returns_runs`."""
    gold = {
        key_for(*done.text): {about: Judgment(x, "import") for about, x in done.gold.items()}
        for done in outcomes
        if isinstance(done, FinishedText) and done.gold
    }
    runs = (outcome.run for outcome in outcomes if outcome.run)
    return dataset_of(runs, Judgments(gold, _FROM_DATA) if gold else None)


def explore_batch(
    texts: Sequence[Text],
    source: PipelineSource,
    plan: Plan,
    target: Path | None,
    *,
    calls: CallSettings | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    isolated: bool = False,
    resume: bool = True,
    top: int = 5,
    returns_runs: bool = False,
    on_failure: Callable[[FailedText], object] | None = None,
    progress: Progress = quiet,
) -> list[FinishedText | FailedText]:
    """Explore each text into a run in `target`: a folder, `*.aafset`, or one run's file.

    With `resume`, a run that lies there already and has the same settings and fingerprint is kept.
    A text that fails is stored as a failed run, which counts as wrong and is never kept;
    nor is a run in which a call failed. The workers share the concurrency and the limits.
    With `isolated`, agents never run in this process, so a crash costs only the texts in hand.
    `on_failure` hears at once of each of several texts that fails, also if the batch never ends.
    """
    calls = calls or CallSettings()
    if len(texts) > 1 and target and is_one_file(target):
        raise AafError("several texts need a folder or *.aafset, not one run's file", file=target)
    if target and not target.is_dir() and suffix_of(target) in (*TABLE_SUFFIXES, ".txt"):
        raise AafError(
            "a run's name must end in .json or .aaf", file=target, remedy="Or name a folder."
        )
    executor = open_executor(workers, scheduler, isolated=isolated, concurrency=calls.concurrency)
    order = BatchSettings(
        source=source,
        plan=plan,
        top=top,
        calls=replace(calls, concurrency=max(1, calls.concurrency // executor.workers)),
        ledger=executor.ledger,
        has_lanes=executor.lanes > 1,
        returns_runs=returns_runs,
    )
    try:
        with closing(executor):
            outcomes = _Batch(order, texts, executor, progress, on_failure).run(target, resume)
    finally:
        order.release()
    if unbounded := sum(isinstance(x, FinishedText) and x.has_no_bound for x in outcomes):
        _log.warning("%s", no_bound_notice(unbounded, len(outcomes)))
    return outcomes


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
        self._meter = BatchProgress(len(texts), executor.ledger, progress)
        self._stop: StopBatch | None = None
        self._destinations: dict[int, Destination] = {}
        self._up_to_date: set[int] = set()
        self._gold: GoldWriter | None = None
        self._adviser: SizeAdviser | None = None

    def run(self, target: Path | None, resume: bool) -> list[FinishedText | FailedText]:
        facts = self._describe()
        if target is None:
            return self._with_failed_runs(self._explore_the_rest(), facts)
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
                        if resume and not run.provenance.timing.get(FAILED_CALLS):
                            lacks_gold = facts.knows_gold and (
                                self._order.returns_runs or not output.has_gold(text)
                            )
                            self._outcomes[position] = self._keep(text, run, path, lacks_gold)
                self._report()
            if outdated and resume:
                parts = listed(list(dict.fromkeys(chain.from_iterable(outdated))))
                runs = counted(len(outdated), "run")
                _log.warning("Redoing %s from before a change in %s.", runs, parts)
            outcomes = self._explore_the_rest()
        outcomes = self._with_failed_runs(outcomes, facts)
        output.put_in_order((outcome.text, outcome.path) for outcome in outcomes)
        return outcomes

    def _with_failed_runs(
        self, outcomes: list[FinishedText | FailedText], facts: tasks.PipelineFacts
    ) -> list[FinishedText | FailedText]:
        """Where all fail, the pipeline is broken, and must not cost the earlier runs."""
        if not any(isinstance(outcome, FinishedText) for outcome in outcomes):
            return outcomes
        return [
            self._stored(outcome, position, facts) if isinstance(outcome, FailedText) else outcome
            for position, outcome in enumerate(outcomes)
        ]

    def _stored(self, failure: FailedText, position: int, facts: tasks.PipelineFacts) -> FailedText:
        if failure.is_still_to_do:
            return failure
        # What follows is the agent's own message, which may hold an address with its key.
        reason = failure.error.cause.partition(": ")[0].partition(' on "')[0].partition(" (")[0]
        tree = failed_trees([LayerScale(facts.first_layer)], [reason])
        run = Run(failure.text.text, tree, replace(facts.made, text_id=failure.text.id))
        if position in self._destinations and position not in self._up_to_date:
            with suppress(AafError):  # it may have failed for want of a place to save it
                failure = replace(failure, path=self._destinations[position].save(run, quiet))
        return replace(failure, run=run)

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
        self._meter.begin(len(self._outcomes))
        running: dict[Future[Any], tuple[int, int | None]] = {}
        while self._waiting or running:
            while self._waiting and len(running) < executor.workers * executor.lanes:
                position, part, work = self._waiting.popleft()
                if position not in self._outcomes and not self._stop:
                    hear = partial(self._hear, position, part)
                    running[executor.submit(work, hear, aside=executor.lanes > 1)] = position, part
            for future in wait(running, _WAIT, FIRST_COMPLETED).done:
                self._collect(future, *running.pop(future))
            self._report()
        if self._stop:
            raise self._stop
        return [self._outcomes[position] for position in range(len(self._texts))]

    def _describe(self) -> tasks.PipelineFacts:
        """Every worker loads the pipeline now, so that a broken one is refused at once."""

        def hear(message: str, done: int = 0, total: int = 0) -> None:
            self._meter.latest = (message, done, total)
            if threading.current_thread() is self._thread:
                self._progress(message, done, total)

        work = partial(tasks.describe, self._order)
        futures = [self._executor.submit(work, hear) for _ in range(self._executor.workers)]
        while wait(futures, _WAIT).not_done:
            self._progress(*self._meter.latest)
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
        self._meter.hear(position, part, message, done, total)
        if threading.current_thread() is self._thread:
            self._report()

    def _report(self) -> None:
        self._meter.report(len(self._outcomes))

    def _collect(self, future: Future[Any], position: int, part: int | None) -> None:
        text = self._texts[position]
        if position in self._outcomes:
            self._meter.forget(position)
            return
        try:
            if finished := self._advance(_result(future), position, part):
                self._save_gold(finished)
                self._outcomes[position] = finished
                if self._adviser and finished.path:
                    self._adviser.count(finished.path)
        except StopBatch as error:
            self._stop = self._stop or error
        except AafError as error:
            if len(self._texts) > 1 and not isinstance(error, UsedUp):
                error.place = error.place or f'text "{shorten(text.id, 40)}"'
            self._splits.pop(position, None)
            self._outcomes[position] = failure = FailedText(text, error)
            if self._on_failure and len(self._texts) > 1 and not failure.is_still_to_do:
                self._on_failure(failure)
        if position in self._outcomes:
            self._meter.forget(position)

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
            done = tasks.finish(order, text, destination, result.run(), result.gold, self._progress)
            return replace(done, failures=result.failures)
        split, parts = self._splits[position]
        parts[part] = result
        if len(parts) < len(split.parts):
            return None
        del self._splits[position]
        gold = {key: verdict for packed in parts.values() for key, verdict in packed.gold.items()}
        failures = [failure for n in sorted(parts) for failure in parts[n].failures]
        run = join_parts([parts.pop(n).run() for n in sorted(parts)], split.depth)
        done = tasks.finish(order, text, destination, run, gold, self._progress)
        return replace(done, failures=failures)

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
