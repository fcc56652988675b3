"""A strategy with its parameters and decorators, ready to be applied to an entry."""

from __future__ import annotations

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Protocol

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.plugins import load_plugin, plugin_names
from aaf_desktop.exploring.builtin_strategies import COUNTS, STRATEGIES, Select
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet, Selection, ranked

_SIGNATURES = {id(select): inspect.signature(select) for select in STRATEGIES.values()}
_COUNTED_AT_MOST = 100_000


class Selector(Protocol):
    """What the explorer needs to branch at an entry."""

    def select(self, sets: Sequence[HypothesisSet]) -> Iterator[Selection]: ...

    def count(self, sets: Sequence[HypothesisSet]) -> int: ...

    def spec(self) -> dict[str, Any]:
        """The settings as JSON data, for the run's record."""


@dataclass(frozen=True)
class Strategy:
    """A built-in or plugged-in strategy by name, or a function of your own.

    `same_word` makes one decision for all occurrences of a word; `min_confidence` hides the
    hypotheses below it. Empty sets are passed over.
    """

    function: str | Select
    parameters: Mapping[str, Any] = field(default_factory=dict)
    same_word: bool = False
    min_confidence: float | None = None

    def __post_init__(self) -> None:
        valid = strategy_parameters(self._select)
        for name, value in self.parameters.items():
            if name not in valid:
                cause = f'the strategy "{self.name}" has no parameter "{name}"'
                raise AafError(cause, remedy=suggest(name, valid))
            if self._select in STRATEGIES.values():
                _check_builtin_parameter(name, value, valid[name])

    @property
    def name(self) -> str:
        return self.function if isinstance(self.function, str) else self.function.__name__

    @property
    def goes_by_rank(self) -> bool:
        """Whether what it selects can be told without the values."""
        return any(self._select is x for name, x in STRATEGIES.items() if name != "random")

    @cached_property
    def _select(self) -> Select:
        if not isinstance(self.function, str):
            return self.function
        name = self.function
        found: Select | None = STRATEGIES.get(name.lower().replace("_", "-"))
        if found := found or load_plugin("strategies", name):
            return found
        remedy = suggest(name, [*STRATEGIES, *plugin_names("strategies")])
        raise AafError(f'there is no strategy "{name}"', remedy=remedy)

    def _prepared(self, sets: Sequence[HypothesisSet]) -> tuple[list[HypothesisSet], list[int]]:
        """The sets to decide on, and for each given set the position of its decision, or -1."""
        deciding: list[HypothesisSet] = []
        positions = []
        words: dict[str, int] = {}
        for given in sets:
            hypotheses = given.hypotheses
            if self.min_confidence is not None:
                hypotheses = tuple(h for h in hypotheses if h.confidence >= self.min_confidence)
            position = len(deciding) if hypotheses else -1
            if hypotheses and self.same_word and given.word:
                earlier = words.setdefault(given.word.casefold(), position)
                if earlier < position and _share_a_value(deciding[earlier].hypotheses, hypotheses):
                    position = earlier
            if position == len(deciding):
                deciding.append(HypothesisSet(ranked(hypotheses), *given[1:]))
            elif hypotheses:
                pooled = _pooled(deciding[position].hypotheses + hypotheses)
                deciding[position] = deciding[position]._replace(hypotheses=pooled)
            positions.append(position)
        return deciding, positions

    def select(self, sets: Sequence[HypothesisSet]) -> Iterator[Selection]:
        deciding, positions = self._prepared(sets)
        selections = self._select(deciding, **self.parameters)
        if self._select not in COUNTS:
            selections = (self._checked(selection, deciding) for selection in selections)
        if len(deciding) == len(sets):
            return selections
        return (tuple(picks[n] if n >= 0 else () for n in positions) for picks in selections)

    def _checked(self, selection: Any, sets: Sequence[HypothesisSet]) -> Selection:
        picks = tuple((p,) if isinstance(p, Hypothesis) else tuple(p) for p in selection)
        if len(picks) != len(sets) or not all(isinstance(h, Hypothesis) for p in picks for h in p):
            raise AafError(f'the strategy "{self.name}" must yield hypotheses for each set')
        return picks

    def count(self, sets: Sequence[HypothesisSet]) -> int:
        if count := COUNTS.get(self._select):
            return count(self._prepared(sets)[0], **self._all_parameters())
        return sum(1 for _ in islice(self.select(sets), _COUNTED_AT_MOST))

    def seeded(self, seed: int) -> Strategy:
        """With this seed, if it takes one and has none of its own."""
        if "seed" not in strategy_parameters(self._select):
            return self
        return replace(self, parameters={"seed": seed, **self.parameters})

    def _all_parameters(self) -> dict[str, Any]:
        return strategy_parameters(self._select) | dict(self.parameters)

    def spec(self) -> dict[str, Any]:
        decorators = {"same_word": self.same_word, "min_confidence": self.min_confidence}
        return {"name": self.name, **self._all_parameters(), **decorators}


def strategy_parameters(select: Select) -> dict[str, Any]:
    """The names that a strategy takes after the sets, with their defaults."""
    parameters = list(
        (_SIGNATURES.get(id(select)) or inspect.signature(select)).parameters.values()
    )[1:]
    return {p.name: None if p.default is p.empty else p.default for p in parameters}


def _check_builtin_parameter(name: str, value: Any, default: Any) -> None:
    if isinstance(default, bool):
        valid, expected = isinstance(value, bool), "true or false"
    elif name == "ratio":
        valid = value is None or (isinstance(value, int | float) and 0 < value <= 1)
        expected = "above 0 and at most 1"
    elif name == "seed":
        valid, expected = isinstance(value, int), "a whole number"
    else:
        valid = (value is None and name == "count") or (isinstance(value, int) and value > 0)
        expected = "a whole number above 0"
    if not valid:
        raise AafError(f'"{name}" must be {expected}, not {value!r}')


def _share_a_value(first: Sequence[Hypothesis], second: Sequence[Hypothesis]) -> bool:
    """If not, two sets ask different things about their word, such as its sense and its tense."""
    return not {h.value for h in first}.isdisjoint(h.value for h in second)


def _pooled(hypotheses: tuple[Hypothesis, ...]) -> tuple[Hypothesis, ...]:
    """Each value once, at its highest confidence."""
    best: dict[str, Hypothesis] = {}
    for hypothesis in ranked(hypotheses):
        best.setdefault(hypothesis.value, hypothesis)
    return tuple(best.values())


@dataclass(frozen=True)
class ByKind:
    """One strategy for the sets in which only one hypothesis is right, and one for the others."""

    one: Strategy
    several: Strategy

    def select(self, sets: Sequence[HypothesisSet]) -> Iterator[Selection]:
        kinds = {s.only_one for s in sets if s.hypotheses}
        if len(kinds) < 2:
            return (self.several if False in kinds else self.one).select(sets)
        return (
            tuple(a or b for a, b in zip(first, second, strict=True))
            for first in self.one.select(_of_kind(sets, True))
            for second in self.several.select(_of_kind(sets, False))
        )

    def count(self, sets: Sequence[HypothesisSet]) -> int:
        ones, others = (
            self.one.count(_of_kind(sets, True)),
            self.several.count(_of_kind(sets, False)),
        )
        return max(ones, 1) * max(others, 1)

    def spec(self) -> dict[str, Any]:
        return {"one": self.one.spec(), "several": self.several.spec()}


def _of_kind(sets: Sequence[HypothesisSet], only_one: bool) -> list[HypothesisSet]:
    return [s if s.only_one == only_one else s._replace(hypotheses=()) for s in sets]
