"""The one layer through which agents are called: caches, spending, and errors."""

from __future__ import annotations

import reprlib
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from aaf_desktop.basics.errors import AafError, Cancelled, described
from aaf_desktop.basics.words import shorten
from aaf_desktop.exploring.agent import (
    TEXT,
    Agent,
    NoHypotheses,
    SelectedHypotheses,
    as_names,
    is_plain,
)
from aaf_desktop.exploring.calls.results import as_sets
from aaf_desktop.exploring.frontier import CallResult, PendingEntry
from aaf_desktop.trees.hypothesis import HypothesisSet, check_scale

_REMEMBERED = 4096
_QUICK = 2.0  # seconds for that many calls
_REPORT_EVERY = 0.1  # seconds
_HYPOTHESES = attrgetter("hypotheses")
_NO_REASON = "The agent gave no hypotheses."


class Calls:
    """Answers the entries of one text. `report` is called now and then, and may cancel."""

    def __init__(self, agents: Sequence[Agent], report: Callable[[], None]) -> None:
        self._callers: list[_Caller] = []
        for agent in agents:
            self._callers.append(_Caller(agent, self._callers))
        self._report, self._next_report = report, 0.0
        self._end = CallResult()
        self._started = self._clock()

    def answered(
        self, frontier: Iterable[PendingEntry], depth: int, *, keep: bool = False
    ) -> Iterator[PendingEntry]:
        """The frontier in its order, with an answer for each entry at this depth.

        With `keep`, the answers are held until they are asked for again, as after an estimate.
        """
        for entry in frontier:
            if entry.depth == depth:
                if (now := time.monotonic()) > self._next_report:
                    self._next_report = now + _REPORT_EVERY
                    self._report()
                entry.answer = self._answer(entry, keep)
            yield entry

    def _answer(self, entry: PendingEntry, keep: bool) -> CallResult:
        if entry.depth == len(self._callers):
            return self._end
        return self._callers[entry.depth].answer(entry.inputs, keep)

    def spending(self) -> dict[str, float]:
        calls = sum(caller.calls for caller in self._callers)
        return {"seconds": round(self._clock() - self._started, 4), "calls": calls}

    def _clock(self) -> float:
        """An answer from the disk cache counts for as long as its call took."""
        saved: float = sum(getattr(caller.agent, "saved_seconds", 0.0) for caller in self._callers)
        return time.perf_counter() + saved


class _RecentResults(OrderedDict[Hashable, CallResult]):
    """The latest answers. It gives up where quick calls fill it without one hit."""

    def __init__(self) -> None:
        super().__init__()
        self.is_on, self.has_hit = True, False
        self._began = time.monotonic()

    def keep(self, key: Hashable, answer: CallResult) -> None:
        self[key] = answer
        if len(self) > _REMEMBERED:
            self.popitem(last=False)
            if not self.has_hit and time.monotonic() - self._began < _QUICK:
                self.is_on = False
                self.clear()


class _Caller:
    """Calls one agent. `slots` are the positions of what it requires among an entry's inputs."""

    def __init__(self, agent: Agent, above: Sequence[_Caller]) -> None:
        self.agent = agent
        self.plain = is_plain(agent)
        self.scale = getattr(agent, "scale", None)
        names = [TEXT, *(caller.agent.provides for caller in above)]
        self.slots = [names.index(name) for name in as_names(agent.requires)]
        self.calls = 0
        # The slots of the selections that its inputs stem from, also through plain agents.
        self._sources: set[int] = set()
        for slot in filter(None, self.slots):
            self._sources |= above[slot - 1]._sources if above[slot - 1].plain else {slot}
        self._kept: dict[Hashable, CallResult] = {}
        self._by_input, self._by_result = _RecentResults(), _RecentResults()
        # An agent that sees every selection is seldom given the same inputs twice.
        self._by_input.is_on = len(self._sources) < sum(not caller.plain for caller in above)

    def answer(self, inputs: Sequence[Any], keep: bool) -> CallResult:
        if not (self._by_input.is_on or keep or self._kept):
            return self._call(inputs)
        key = tuple([inputs[slot].key for slot in self._sources])
        if answer := self._kept.get(key):
            return answer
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
        self.calls += 1
        try:
            result = self.agent(*[inputs[slot] for slot in self.slots])
            # An agent with a cache of its own returns the very same tuple, which is checked once.
            if answer := self._by_result.get(id(result)):
                self._by_result.has_hit = True
                return answer
            if self.plain:
                return CallResult((), shorten(str(result), 200), result)
            if type(result) is NoHypotheses:
                return CallResult((), result.reason or _NO_REASON)
            sets = as_sets(result, self.agent.name)
            if self.scale:
                for offered in sets:
                    for hypothesis in offered.hypotheses:
                        check_scale(self.scale, hypothesis.confidence)
        except (KeyboardInterrupt, Cancelled):
            raise
        except BaseException as error:  # SystemExit and asyncio.CancelledError too
            raise self._failure(inputs, error) from error
        if not any(map(_HYPOTHESES, sets)):
            return CallResult((), _NO_REASON)
        answer = CallResult(tuple(map(_negated, sets)) if self.scale == "cost" else sets)
        if self._by_result.is_on and answer.sets is result:
            self._by_result.keep(id(result), answer)
        return answer

    def _failure(self, inputs: Sequence[Any], error: BaseException) -> AafError:
        given = [f'"{shorten(inputs[0])}"']
        for name, slot in zip(as_names(self.agent.requires), self.slots, strict=True):
            value = inputs[slot]
            if slot:
                shown = (
                    ", ".join(value.values)
                    if isinstance(value, SelectedHypotheses)
                    else reprlib.repr(value)
                )
                given.append(f"{name} = {shorten(shown, 120)}")
        cause = str(error) if isinstance(error, AafError) else described(error)
        return AafError(f'the agent "{self.agent.name}" failed on {" with ".join(given)}: {cause}')


def _negated(costs: HypothesisSet) -> HypothesisSet:
    return costs._replace(
        hypotheses=tuple(h._replace(confidence=-h.confidence) for h in costs.hypotheses)
    )
