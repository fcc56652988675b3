"""For slow or paid agents: a disk cache, retries, and a cap on the number of calls."""

from __future__ import annotations

import copy
import re
import time
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError, Cancelled
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted
from aaf_desktop.exploring.agent import Agent, AgentWrapper, NoHypotheses
from aaf_desktop.exploring.calls.answer_cache import AnswerCache, CachedAnswer
from aaf_desktop.exploring.calls.results import as_sets
from aaf_desktop.exploring.fingerprints.of_code import SETTINGS
from aaf_desktop.exploring.fingerprints.of_pipelines import agent_fingerprint
from aaf_desktop.exploring.pipeline import Pipeline, PipelineSource

_FIRST_PAUSE = 0.25  # seconds before the first retry; doubled each time
_LONGEST_PAUSE = 30.0


@dataclass(frozen=True)
class GuardedSource:
    """A pipeline whose calls are guarded. `max_calls` counts retries, but no cached answers.

    `fresh_batch` marks a batch that takes only its own answers from the cache.
    """

    source: PipelineSource
    cache: Path | None = None
    retries: int = 0
    max_calls: int | None = None
    fresh_batch: str | None = None

    def load(self, progress: Progress = quiet) -> Pipeline:
        pipeline = copy.copy(self.source.load(progress))
        counter = _CallCounter(self.max_calls)
        pipeline.agents = tuple(
            _GuardedAgent(agent, self._cache_of(agent, pipeline), self.retries, counter)
            for agent in pipeline.agents
        )
        return pipeline

    def _cache_of(self, agent: Agent, pipeline: Pipeline) -> AnswerCache | None:
        """Under a fingerprint of its own, so that a changed agent spares the others."""
        if self.cache is None:
            return None
        return AnswerCache(self.cache, agent, agent_fingerprint(agent, pipeline), self.fresh_batch)


def guarded(
    source: PipelineSource,
    cache: Path | None,
    retries: int,
    max_calls: int | None,
    *,
    fresh: bool = False,
) -> PipelineSource:
    """The source itself where nothing is asked, since guarding slows quick agents down."""
    if cache or retries or max_calls is not None:
        fresh_batch = uuid.uuid4().hex if fresh else None
        return GuardedSource(source, cache and cache.resolve(), retries, max_calls, fresh_batch)
    return source


def was_used_up(error: AafError) -> bool:
    """Whether a text ended at the cap on calls. Only the message comes back from a worker."""
    return bool(re.search(r"limit of [\d,]+ calls? is used up", error.cause))


class _UsedUp(AafError):
    """Trying again would not help."""


@dataclass
class _CallCounter:
    limit: int | None
    calls: int = 0

    def take(self) -> None:
        if self.limit is not None and self.calls >= self.limit:
            remedy = "Raise it. With a cache, the calls made so far are not made again."
            raise _UsedUp(f"the limit of {counted(self.limit, 'call')} is used up", remedy=remedy)
        self.calls += 1


class _GuardedAgent(AgentWrapper):
    """`saved_seconds` is how much longer the calls so far would have taken without the cache."""

    def __init__(
        self, inner: Agent, cache: AnswerCache | None, retries: int, counter: _CallCounter
    ) -> None:
        import tenacity

        super().__init__(inner)
        self.depends_on = {SETTINGS: inner}
        self.saved_seconds = 0.0
        self._cache, self._counter = cache, counter
        self._retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass),
            stop=tenacity.stop_after_attempt(1 + retries),
            wait=tenacity.wait_exponential(_FIRST_PAUSE, max=_LONGEST_PAUSE),
            reraise=True,
        )

    def __call__(self, *inputs: Any) -> Any:
        started = time.perf_counter()
        if not self._cache or not (place := self._cache.place_of(inputs)):
            return self._retrying(self._ask, inputs).result
        if answer := self._cache.read(place):
            self.saved_seconds += answer.seconds - (time.perf_counter() - started)
            return answer.result
        fresh = self._retrying(self._ask, inputs)
        self._cache.write(place, fresh)
        return fresh.result

    def _ask(self, inputs: tuple[Any, ...]) -> CachedAnswer:
        self._counter.take()
        started = time.perf_counter()
        result = self.inner(*inputs)
        if not self.plain and not isinstance(result, NoHypotheses):
            result = as_sets(result, self.name)  # a generator does its work only now
        return CachedAnswer(result, time.perf_counter() - started)


def _may_pass(error: BaseException) -> bool:
    return not isinstance(error, KeyboardInterrupt | Cancelled | _UsedUp)
