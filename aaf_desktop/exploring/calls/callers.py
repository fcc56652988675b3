"""Calling one layer's agent for the entries of one text, and sharing what may be shared."""

from __future__ import annotations

import hashlib
import json
import math
import reprlib
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from functools import partial
from operator import attrgetter
from types import CoroutineType
from typing import Any

from aaf_desktop.basics.errors import AafError, Cancelled, described
from aaf_desktop.basics.words import shorten
from aaf_desktop.exploring.agent import (
    STEPS,
    TEXT,
    Agent,
    NoHypotheses,
    SelectedHypotheses,
    as_names,
    draw_keywords,
    is_async,
    is_plain,
    repeats_of,
    samples_of,
    scale_of,
)
from aaf_desktop.exploring.calls import event_loop
from aaf_desktop.exploring.calls.answer_cache import Reply
from aaf_desktop.exploring.calls.messages import request
from aaf_desktop.exploring.calls.pool import CallPool, Request
from aaf_desktop.exploring.calls.results import NO_REASON, as_sets, tokens_of
from aaf_desktop.exploring.calls.signals import StopBatch, UsedUp
from aaf_desktop.exploring.frontier import CallResult, PendingEntry
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet

CALL_FAILED = "The call failed"
REMEMBERED = 4096
_QUICK = 2.0  # seconds for that many calls
_HYPOTHESES = attrgetter("hypotheses")
_ENDS_THE_TEXT = (KeyboardInterrupt, Cancelled, StopBatch, UsedUp)


class Caller:
    """`slots` are the positions, among an entry's inputs, of what its agent requires.

    `failures` has an error for each call that failed.
    """

    def __init__(self, agent: Agent, above: Sequence[Caller]) -> None:
        self.agent = agent
        self.plain, self.scale = is_plain(agent), scale_of(agent)
        self.failures: list[AafError] = []
        names = [TEXT, *(caller.agent.provides for caller in above)]
        self._required = as_names(agent.requires)
        self._takes_steps = bool(repeats_of(agent)) and STEPS in self._required
        self._steps = [n for n, caller in enumerate(above, 1) if caller.agent is agent]
        self.slots = [
            names.index(name)
            for name in self._required
            if not (self._takes_steps and name == STEPS)
        ]
        # The slots of the selections that its inputs stem from, also through plain agents.
        self._sources = set(self._steps)
        for slot in filter(None, self.slots):
            self._sources |= above[slot - 1]._sources if above[slot - 1].plain else {slot}
        # An agent that sees every selection is seldom given the same inputs twice.
        self._shares = len(self._sources) < sum(not caller.plain for caller in above)

    def start(self, entry: PendingEntry) -> None:
        """Begin what `answer` will need, if that can go on beside other calls."""

    def answer(self, entry: PendingEntry, keep: bool) -> CallResult:
        raise NotImplementedError

    def _given(self, inputs: Sequence[Any]) -> list[Any]:
        given = [inputs[slot] for slot in self.slots]
        if self._takes_steps:
            steps = [value for slot in self._steps for value in inputs[slot].values]
            given.insert(self._required.index(STEPS), steps)
        return given

    def _key(self, inputs: Sequence[Any]) -> Hashable:
        return tuple([inputs[slot].key for slot in self._sources])

    def _as_answer(self, result: Any) -> CallResult:
        if self.plain:
            return CallResult((), shorten(str(result), 200), result)
        if type(result) is NoHypotheses:
            return CallResult((), result.reason or NO_REASON)
        sets = as_sets(result, self.agent.name, self.scale)
        if not any(map(_HYPOTHESES, sets)):
            return CallResult((), NO_REASON)
        answer = CallResult(tuple(map(_negated, sets)) if self.scale == "cost" else sets)
        if sets is not result:
            answer.tokens = tokens_of(sets) or 0
        return answer

    def _failed(self, inputs: Sequence[Any], error: BaseException) -> CallResult:
        """The run does not get the agent's own message, which may hold an address with its key."""
        if isinstance(error, _ENDS_THE_TEXT):
            raise error
        given = [f'"{shorten(inputs[0])}"']
        for name, value in zip(self._required, self._given(inputs), strict=True):
            if name != TEXT:
                is_chosen = isinstance(value, SelectedHypotheses)
                shown = ", ".join(value.values) if is_chosen else reprlib.repr(value)
                given.append(f"{name} = {shorten(shown, 120)}")
        is_ours = isinstance(error, AafError)
        cause = str(error) if is_ours else described(error)
        failure = AafError(
            f'the agent "{self.agent.name}" failed on {" with ".join(given)}: {cause}'
        )
        failure.__cause__ = error
        self.failures.append(failure)
        kind = "" if is_ours else f" ({type(error).__name__})"
        answer = CallResult((), f"{CALL_FAILED}{kind}.")
        answer.has_failed = True
        return answer


class _RecentResults(OrderedDict[Hashable, CallResult]):
    """The latest answers. It gives up where quick calls fill it without one hit."""

    def __init__(self, is_on: bool = True) -> None:
        super().__init__()
        self.is_on, self.has_hit = is_on, False
        self._began = time.monotonic()

    def keep(self, key: Hashable, answer: CallResult) -> None:
        self[key] = answer
        if len(self) > REMEMBERED:
            self.popitem(last=False)
            if not self.has_hit and time.monotonic() - self._began < _QUICK:
                self.is_on = False
                self.clear()


class DirectCaller(Caller):
    """For agents that may be called a million times."""

    def __init__(self, agent: Agent, above: Sequence[Caller]) -> None:
        super().__init__(agent, above)
        self._kept: dict[Hashable, CallResult] = {}
        self._by_input, self._by_result = _RecentResults(self._shares), _RecentResults()

    def answer(self, entry: PendingEntry, keep: bool) -> CallResult:
        inputs = entry.inputs
        if not (self._by_input.is_on or keep or self._kept):
            return self._call(inputs)
        key = self._key(inputs)
        if answer := self._kept.get(key):
            return answer if keep or self._shares else self._kept.pop(key)
        if answer := self._by_input.get(key):
            self._by_input.has_hit = True
            return answer
        answer = self._call(inputs)
        if keep:
            self._kept[key] = answer
        elif self._by_input.is_on:
            self._by_input.keep(key, answer)
        else:  # the kept ones were the layer's first
            self._kept.clear()
        return answer

    def _call(self, inputs: Sequence[Any]) -> CallResult:
        try:
            result = self.agent(*[inputs[slot] for slot in self.slots])
            # An agent with a cache of its own returns the very same tuple, which is checked once.
            if answer := self._by_result.get(id(result)):
                self._by_result.has_hit = True
                answer.is_counted = False
                return answer
            if type(result) is CoroutineType:  # behind a decorator that hides it
                result = event_loop.started(result).result()
            answer = self._as_answer(result)
        except BaseException as error:  # SystemExit and asyncio.CancelledError too
            return self._failed(inputs, error)
        if self._by_result.is_on and answer.sets and answer.sets is result:
            self._by_result.keep(id(result), answer)
        return answer


class _Asked:
    """The calls for one entry, or for all that share them, and what was made of them."""

    def __init__(self) -> None:
        self.calls: list[Future[Reply]] = []
        self.answers: list[CallResult] = []


class PooledCaller(Caller):
    """For slow or paid agents. `draws` is how many samples an entry gets, unless it says so.

    `seconds` is what its calls took, less the time that it has waited for them. A cached answer
    counts for as long as its call once took.
    """

    def __init__(
        self,
        agent: Agent,
        above: Sequence[Caller],
        pool: CallPool,
        report: Callable[[], None],
        draws: int | None,
        seed: int,
    ) -> None:
        super().__init__(agent, above)
        self.seconds = 0.0
        self._pool, self._report, self._seed = pool, report, seed
        self._draws = draws or samples_of(agent)
        self._keywords = draw_keywords(agent) if self._draws else []
        self._is_here = pool.settings.concurrency == 1 and not is_async(agent)
        self._asked: OrderedDict[Hashable, _Asked] = OrderedDict()

    @property
    def under_way(self) -> list[Future[Reply]]:
        return [call for asked in self._asked.values() for call in asked.calls if not call.done()]

    def recall(self, entry: PendingEntry, samples: Sequence[Hypothesis]) -> None:
        """The entry's first samples were drawn and paid for before."""
        asked = self._asked.setdefault(entry.branch, _Asked())
        for sample in samples[len(asked.calls) :]:
            asked.calls.append(Future())
            asked.calls[-1].set_result(Reply(None, 0.0))
            asked.answers.append(CallResult((HypothesisSet((sample,)),)))
            asked.answers[-1].is_counted = True

    def start(self, entry: PendingEntry) -> None:
        if not self._is_here:
            self._ask(entry)

    def answer(self, entry: PendingEntry, keep: bool) -> CallResult:
        started = time.perf_counter()
        asked = self._ask(entry)
        calls = asked.calls[: self._count(entry)]
        self._pool.wait_for(calls, self._report)
        self.seconds -= time.perf_counter() - started
        asked.answers += [self._answer_from(call, entry) for call in calls[len(asked.answers) :]]
        if not self._draws:
            return asked.answers[0]
        return _gathered(asked.answers[: len(calls)], self.agent.name)

    def _count(self, entry: PendingEntry) -> int:
        return (entry.draws or self._draws) if self._draws else 1

    def _ask(self, entry: PendingEntry) -> _Asked:
        given, shared = self._given(entry.inputs), self._shared_key(entry)
        asked = self._asked.setdefault(shared, _Asked())
        self._asked.move_to_end(shared)
        if len(self._asked) > REMEMBERED:
            self._asked.popitem(last=False)
        for number in range(len(asked.calls), self._count(entry)):
            draw = [entry.inputs[0], entry.branch, number] if self._draws else []
            offered = {"sample": number, "seed": _seed_of([self._seed, draw]) if draw else 0}
            keywords = {name: offered[name] for name in self._keywords}
            identity = partial(self._identity, given, draw, keywords)
            call = Request(self.agent, given, keywords, identity)
            asked.calls.append(self._pool.submit(call, here=self._is_here))
            if self._is_here:
                self._report()
                if isinstance(error := asked.calls[-1].exception(), _ENDS_THE_TEXT):
                    raise error
        return asked

    def _shared_key(self, entry: PendingEntry) -> Hashable:
        """Draws are never shared between branches, or they would vote twice."""
        if self._draws:
            return entry.branch
        if call_key := getattr(self.agent, "call_key", None):
            return str(call_key(*self._given(entry.inputs)))
        return self._key(entry.inputs) if self._shares else entry.branch

    def _identity(self, given: Sequence[Any], draw: list[Any], keywords: dict[str, int]) -> Any:
        call_key = getattr(self.agent, "call_key", None)
        asked = str(call_key(*given)) if call_key else request(self._required, given)
        return [asked, draw, keywords] if draw else asked

    def _answer_from(self, call: Future[Reply], entry: PendingEntry) -> CallResult:
        try:
            result, seconds = call.result()
            self.seconds += seconds
            answer = self._as_answer(result)
        except BaseException as error:
            return self._failed(entry.inputs, error)
        return answer


def _gathered(draws: Sequence[CallResult], name: str) -> CallResult:
    """A draw that failed is a sample without a value, unless all did."""
    if all(draw.has_failed for draw in draws):
        answer = CallResult((), draws[0].note)
        answer.has_failed = True
    else:
        samples = (
            draw.sets[0].hypotheses[0] if draw.sets else Hypothesis("", math.nan, draw.note)
            for draw in draws
        )
        answer = CallResult((HypothesisSet(tuple(samples), name),))
    answer.samples = draws
    return answer


def _seed_of(data: Any) -> int:
    """Within what every server's seed can hold."""
    return int.from_bytes(hashlib.sha256(json.dumps(data).encode()).digest()[:4]) >> 1


def _negated(costs: HypothesisSet) -> HypothesisSet:
    return costs._replace(
        hypotheses=tuple(h._replace(confidence=-h.confidence) for h in costs.hypotheses)
    )
