"""Calling one agent: its inputs, a bounded cache, and errors that name both."""

from __future__ import annotations

import reprlib
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from aaf_desktop.engine.agent import TEXT, Agent, Chosen, NoHypotheses, as_names, as_sets
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.hypothesis import HypothesisSet
from aaf_desktop.model.words import shorten

_CACHED_CALLS = 4096


class Answer(NamedTuple):
    """What a call gave. Only a plain agent has a `result`."""

    sets: tuple[HypothesisSet, ...] = ()
    note: str = ""
    result: Any = None


class Caller:
    """Calls the agent at `depth`. A branch's inputs are its text and one value per layer above."""

    def __init__(self, agents: Sequence[Agent], depth: int) -> None:
        self.agent = agent = agents[depth]
        self.plain = bool(getattr(agent, "plain", False))
        self.scale = getattr(agent, "scale", None)
        names = [TEXT, *(above.provides for above in agents[:depth])]
        self.slots = [names.index(name) for name in as_names(agent.requires)]
        self.calls = 0
        self._cache: OrderedDict[Hashable, Answer] = OrderedDict()

    def answer(self, inputs: Sequence[Any], key: Hashable) -> Answer:
        """`key` stands for the required inputs; None says that they cannot occur again."""
        if key is None:
            return self._call(inputs)
        answer = self._cache.get(key)
        if answer is None:
            answer = self._cache[key] = self._call(inputs)
            if len(self._cache) > _CACHED_CALLS:
                self._cache.popitem(last=False)
        return answer

    def _call(self, inputs: Sequence[Any]) -> Answer:
        self.calls += 1
        try:
            result = self.agent(*[inputs[slot] for slot in self.slots])
            if self.plain:
                return Answer((), shorten(str(result), 200), result)
            if type(result) is NoHypotheses:
                return Answer((), result.reason)
            sets = as_sets(result, self.agent.name)
        except Exception as error:
            raise self._failure(inputs, error) from error
        return Answer(tuple(map(_negated, sets)) if self.scale == "cost" else sets)

    def _failure(self, inputs: Sequence[Any], error: Exception) -> AafError:
        given = [f'"{shorten(inputs[0])}"']
        for name, slot in zip(as_names(self.agent.requires), self.slots, strict=True):
            value = inputs[slot]
            if slot:
                shown = (
                    ", ".join(value.values) if isinstance(value, Chosen) else reprlib.repr(value)
                )
                given.append(f"{name} = {shorten(shown, 120)}")
        cause = str(error) if isinstance(error, AafError) else f"{type(error).__name__}: {error}"
        return AafError(f'the agent "{self.agent.name}" failed on {" with ".join(given)}: {cause}')


def _negated(costs: HypothesisSet) -> HypothesisSet:
    return costs._replace(
        hypotheses=tuple(h._replace(confidence=-h.confidence) for h in costs.hypotheses)
    )
