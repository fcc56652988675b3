"""Making slow or paid calls: several at once, cached on disk, retried, and within the limits."""

from __future__ import annotations

import threading
import time
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from aaf_desktop.basics.errors import AafError, Cancelled
from aaf_desktop.exploring.agent import (
    Agent,
    NoHypotheses,
    is_plain,
    samples_of,
    scale_of,
)
from aaf_desktop.exploring.calls import event_loop
from aaf_desktop.exploring.calls.allowance import Allowance
from aaf_desktop.exploring.calls.answer_cache import AnswerCache, Reply
from aaf_desktop.exploring.calls.call_settings import CallSettings
from aaf_desktop.exploring.calls.ledger import Ledger, MemoryLedger
from aaf_desktop.exploring.calls.results import as_sample, as_sets, tokens_of
from aaf_desktop.exploring.calls.signals import ReplyLost, StopBatch, TryAgain, UsedUp
from aaf_desktop.exploring.fingerprints.of_pipelines import agent_fingerprint
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.trees.hypothesis import HypothesisSet

_FIRST_PAUSE = 0.25  # seconds before the first retry; doubled each time
_LONGEST_PAUSE = 30.0
_LONGEST_ASKED_PAUSE = 600.0
_REPORT_EVERY = 0.1


class Request(NamedTuple):
    """`identity` is JSON data that is equal for calls with the same answer."""

    agent: Agent
    inputs: list[Any]
    keywords: Mapping[str, int]
    identity: Callable[[], Any]


class CallPool:
    """Serves all the texts that one process explores with one pipeline.

    Each of several texts has a thread, but only one of them runs at a time, until it waits for a
    call. So strategies, ratings and stores need not be safe for threads.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        settings: CallSettings,
        ledger: Ledger,
        batch: str,
    ) -> None:
        self.settings = settings
        self._allowance = Allowance(settings, ledger)
        # Each has a fingerprint of its own, so that a changed agent spares the others.
        self._caches = {
            agent.name: AnswerCache(
                folder, agent, agent_fingerprint(agent, pipeline), batch if settings.fresh else None
            )
            for agent in pipeline.agents
            if (folder := settings.cache_for(agent))
        }
        self._threads = ThreadPoolExecutor(settings.concurrency, "call")
        self._changed = threading.Condition()
        self._unfinished = 0
        self._by_place: dict[Path, Future[Reply]] = {}
        self._awaited: set[Future[Any]] = set()
        self._stop: BaseException | None = None
        self._stopped = threading.Event()
        self._door, self._turn = threading.Lock(), threading.Lock()
        self._has_turn = threading.local()

    @contextmanager
    def turn(self, report: Callable[[], None]) -> Iterator[None]:
        """A text begins only when calls run short, so that a limit leaves few half done."""
        with self._door:
            self._check()
            while not self._runs_short():
                report()
            self._turn.acquire()
        self._has_turn.now = True
        try:
            yield
        except Cancelled:
            self.close()
            raise
        finally:
            self._has_turn.now = False
            self._turn.release()

    def _runs_short(self) -> bool:
        enough = 2 * self.settings.concurrency
        with self._changed:
            return self._changed.wait_for(lambda: self._unfinished < enough, _REPORT_EVERY)

    def wait_for(self, calls: Collection[Future[Reply]], report: Callable[[], None]) -> None:
        """The other texts go on meanwhile."""
        if all(call.done() for call in calls):
            return
        if has_turn := getattr(self._has_turn, "now", False):
            self._turn.release()
        try:
            while wait(calls, _REPORT_EVERY).not_done:
                report()
        finally:
            if has_turn:
                self._turn.acquire()

    def submit(self, request: Request, *, here: bool) -> Future[Reply]:
        """With `here`, the call is made at once in this thread, to which an agent may be tied."""
        cache = self._caches.get(request.agent.name)
        place = cache.place_of(request.identity) if cache else None
        if place and (under_way := self._by_place.get(place)):
            return under_way
        call: Future[Reply] = Future()
        if cache and place and (reply := cache.read(place)):
            call.set_result(reply)
            return call
        self._check()
        with self._changed:
            self._unfinished += 1
        if place:
            self._by_place[place] = call
        if here:
            self._make(call, request, place)
        else:
            self._threads.submit(self._make, call, request, place)
        return call

    def close(self) -> None:
        """Give up the calls that have not ended."""
        self._halt(Cancelled())
        for awaited in [*self._awaited]:
            awaited.cancel()
        self._threads.shutdown(wait=False)

    def _halt(self, reason: BaseException) -> None:
        self._stop = reason
        self._stopped.set()

    def _check(self) -> None:
        if self._stop:
            raise self._stop.with_traceback(None)

    def _check_open(self) -> None:
        if isinstance(self._stop, Cancelled):
            raise Cancelled

    def _make(self, call: Future[Reply], request: Request, place: Path | None) -> None:
        try:
            reply = self._retried(request)
            if place:
                self._keep(request.agent, place, reply)
            call.set_result(reply)
        except BaseException as error:  # whoever asked decides what becomes of it
            if isinstance(error, StopBatch) and not self._stop:
                self._halt(error)
            call.set_exception(error)
        if place:
            del self._by_place[place]
        with self._changed:
            self._unfinished -= 1
            self._changed.notify()

    def _keep(self, agent: Agent, place: Path, reply: Reply) -> None:
        try:
            self._caches[agent.name].write(place, reply)
        except AafError as error:  # every further answer would be lost too
            raise StopBatch(error.cause, file=error.file, remedy=error.remedy) from error

    def _retried(self, request: Request) -> Reply:
        own = getattr(request.agent, "retries", None)
        has_own = type(own) is int
        retries = self.settings.retries
        retries = (own if own and has_own else 0) if retries is None else retries
        if not retries:
            return self._asked(request)
        import tenacity

        doubling = tenacity.wait_exponential(_FIRST_PAUSE, _LONGEST_PAUSE) + tenacity.wait_random(
            0, 0.1
        )

        def pause(state: tenacity.RetryCallState) -> float:
            asked = getattr(state.outcome and state.outcome.exception(), "after", None)
            return max(doubling(state), asked if isinstance(asked, int | float) else 0)

        never = (KeyboardInterrupt, Cancelled, UsedUp, StopBatch)
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TryAgain)
            if has_own
            else tenacity.retry_if_not_exception_type(never),
            stop=tenacity.stop_after_attempt(1 + retries),
            wait=pause,
            sleep=self._pause,
            reraise=True,
        )(self._asked, request)

    def _pause(self, seconds: float) -> None:
        if seconds > _LONGEST_ASKED_PAUSE:
            cause = f"the service asks for a pause of {seconds / 60:,.0f} minutes"
            raise StopBatch(cause, remedy="Repeat the command then.")
        self._stopped.wait(seconds)

    def _asked(self, request: Request) -> Reply:
        self._check()
        agent, bound = request.agent, None
        if self.settings.max_tokens is not None and hasattr(agent, "most_tokens"):
            bound = agent.most_tokens(*request.inputs)
        set_aside, tokens = self._allowance.begin(agent.name, bound), None
        try:
            self._check()
            started = time.perf_counter()
            result = _proper(agent, self._result(agent(*request.inputs, **request.keywords)))
            said = tokens_of(result) if type(result) is tuple and not is_plain(agent) else None
            tokens = (bound or 0) if said is None else said
            return Reply(result, time.perf_counter() - started)
        except ReplyLost:
            tokens = bound
            raise
        finally:
            self._allowance.end(agent.name, set_aside, tokens)

    def _result(self, returned: Any) -> Any:
        if not event_loop.is_pending(returned):
            return returned
        self._awaited.add(awaited := event_loop.started(returned))
        try:
            self._check_open()
            return awaited.result()
        except CancelledError:
            self._check_open()  # or it would pass for a failed branch, and its run be saved
            raise
        finally:
            self._awaited.discard(awaited)
            awaited.cancel()


def pool_for(
    pipeline: Pipeline, settings: CallSettings, ledger: Ledger | None = None, batch: str = ""
) -> CallPool | None:
    """None where nothing asks for one, since a pool slows quick agents down."""
    pipeline.before_calls()
    if settings.are_plain and not pipeline.is_live:
        return None
    return CallPool(pipeline, settings, ledger or MemoryLedger(), batch or uuid.uuid4().hex)


def _proper(agent: Agent, result: Any) -> Any:
    """A generator does its work only now."""
    if samples_of(agent):
        return (HypothesisSet((as_sample(result),), agent.name),)
    if is_plain(agent) or isinstance(result, NoHypotheses):
        return result
    return as_sets(result, agent.name, scale_of(agent))
