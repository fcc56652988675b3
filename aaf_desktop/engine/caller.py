"""Calling one agent: its inputs, a bounded cache, and errors that name both."""

from __future__ import annotations

import reprlib
import time
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import Any

from aaf_desktop.engine.agent import (
    TEXT,
    Agent,
    NoHypotheses,
    SelectedHypotheses,
    as_names,
    as_sets,
    is_plain,
)
from aaf_desktop.model.errors import AafError, Cancelled, described
from aaf_desktop.model.hypothesis import HypothesisSet
from aaf_desktop.model.run import check_scale
from aaf_desktop.model.words import shorten

_REMEMBERED = 4096
_QUICK = 2.0  # seconds for that many calls


class CallResult:
    """What a call gave. Only a plain agent has a `result`.

    `stored` is where the run's builder keeps these sets, so that it takes them only once.
    """

    __slots__ = ("note", "result", "sets", "stored")

    def __init__(self, sets: tuple[HypothesisSet, ...] = (), note: str = "", result: Any = None):
        self.sets, self.note, self.result = sets, note, result
        self.stored: int | None = None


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


class Caller:
    """Calls the agent at `depth`. A branch's inputs are its text and one value per layer above."""

    def __init__(self, agents: Sequence[Agent], depth: int) -> None:
        self.agent = agent = agents[depth]
        self.plain = is_plain(agent)
        self.scale = getattr(agent, "scale", None)
        names = [TEXT, *(above.provides for above in agents[:depth])]
        self.slots = [names.index(name) for name in as_names(agent.requires)]
        self.calls = 0
        self.by_input, self._by_result = _RecentResults(), _RecentResults()

    def cached(self, inputs: Sequence[Any], key: Hashable) -> CallResult:
        """`key` stands for the required inputs."""
        if answer := self.by_input.get(key):
            self.by_input.has_hit = True
            return answer
        answer = self.call(inputs)
        self.by_input.keep(key, answer)
        return answer

    def call(self, inputs: Sequence[Any]) -> CallResult:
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
                return CallResult((), result.reason)
            sets = as_sets(result, self.agent.name)
            if self.scale:
                for found in sets:
                    for hypothesis in found.hypotheses:
                        check_scale(self.scale, hypothesis.confidence)
        except (KeyboardInterrupt, Cancelled):
            raise
        except BaseException as error:  # SystemExit and asyncio.CancelledError too
            raise self._failure(inputs, error) from error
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
