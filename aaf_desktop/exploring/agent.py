"""What an agent is, what it is given, and what it may return."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, Protocol, TypeVar

from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet, Selection

InputMode = Literal["written", "spoken"]
MODES: tuple[InputMode, ...] = ("written", "spoken")
TEXT = "text"
"""What every pipeline starts with; an agent requires it to be given the input."""

Function = TypeVar("Function", bound=Callable[..., Any])


class Agent(Protocol):
    """A pure function of what it requires, which it is given in that order.

    It returns sets, hypotheses, a mapping from value to confidence, or `NoHypotheses`. These
    attributes are optional:

    - `plain = True`: the result is handed on as it is, and does not branch.
    - `mode`: "written" or "spoken", if it works on only one kind of input.
    - `scale`: "probability", "log-probability" or "cost", if the confidences are one of these.
    - `study_question`: what a study asks about its hypotheses, with "{word}" for a set's word; or
      a mapping from the names of its sets to a question each.
    - `study_labels`: a mapping from values to the words that participants see instead.
    """

    @property
    def name(self) -> str: ...

    @property
    def requires(self) -> Sequence[str]: ...

    @property
    def provides(self) -> str: ...

    @property
    def __call__(self) -> Callable[..., Any]: ...


@dataclass(frozen=True)
class NoHypotheses:
    """An empty result, with the reason that the user is shown."""

    reason: str


class SelectedHypotheses(tuple[Hypothesis, ...]):
    """What a branch selected from an earlier agent: the hypotheses of all its sets, in order."""

    _offered: Sequence[HypothesisSet]
    _selection: Selection

    @classmethod
    def of(cls, offered: Sequence[HypothesisSet], selection: Selection) -> SelectedHypotheses:
        chosen = cls(chain.from_iterable(selection))
        chosen._offered, chosen._selection = offered, selection
        return chosen

    @property
    def key(self) -> Hashable:
        """Equal for two choices that an agent cannot tell apart."""
        return self._selection, tuple([offered[1:] for offered in self._offered])

    @property
    def value(self) -> str:
        """The first hypothesis's value, for the common case of one choice; "" without any."""
        return self[0].value if self else ""

    @property
    def values(self) -> list[str]:
        return [hypothesis.value for hypothesis in self]

    @property
    def sets(self) -> list[HypothesisSet]:
        """The same hypotheses within their sets, which know word and span."""
        pairs = zip(self._offered, self._selection, strict=False)
        return [offered._replace(hypotheses=taken) for offered, taken in pairs if taken]


def agent(
    function: Callable[..., Any] | None = None,
    /,
    *,
    provides: str | None = None,
    requires: Sequence[str] | None = None,
    name: str | None = None,
    plain: bool = False,
    mode: InputMode | None = None,
    scale: str | None = None,
    study_question: str | Mapping[str, str] | None = None,
    study_labels: Mapping[str, str] | None = None,
) -> Any:
    """Make a function an agent; use it as `@agent` or `@agent(...)`.

    By default it provides its own name, and requires its positional parameters that have no
    default. Its other parameters can be set in a pipeline file.
    """

    def declare(function: Function) -> Function:
        parameters = inspect.signature(function).parameters.values()
        needed = [
            parameter.name
            for parameter in parameters
            if parameter.default is parameter.empty
            and parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        ]
        vars(function).update(
            name=name or function.__name__,
            requires=tuple(needed) if requires is None else as_names(requires),
            provides=provides or function.__name__,
            plain=plain,
            mode=mode,
            scale=scale,
            study_question=study_question,
            study_labels=study_labels,
        )
        return function

    return declare if function is None else declare(function)


def is_plain(agent: Agent) -> bool:
    return bool(getattr(agent, "plain", False))


def as_names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


class AgentWrapper:
    """Passes for the agent that it wraps; subclasses change the call."""

    def __init__(self, inner: Agent) -> None:
        self.inner = inner
        self.name, self.provides = inner.name, inner.provides
        self.requires = as_names(inner.requires)
        self.plain = is_plain(inner)
        self.mode = getattr(inner, "mode", None)
        self.scale = getattr(inner, "scale", None)
        self.study_question = getattr(inner, "study_question", None)
        self.study_labels = getattr(inner, "study_labels", None)

    def __call__(self, *inputs: Any) -> Any:
        return self.inner(*inputs)


def as_sets(result: Any, name: str) -> tuple[HypothesisSet, ...]:
    """An agent's result in its one proper form. Raises TypeError or ValueError if it has none."""
    if type(result) is tuple and all(map(_is_proper, result)):
        return result
    if result is None:
        return ()
    if isinstance(result, HypothesisSet | Hypothesis | str):
        result = [result]
    items = _items(result)
    if all(isinstance(item, HypothesisSet) for item in items):
        return tuple(item if _is_proper(item) else _proper_set(item) for item in items)
    return (HypothesisSet(tuple(map(_proper_hypothesis, items)), name),)


def _is_proper(item: Any) -> bool:
    if type(item) is not HypothesisSet or type(item.hypotheses) is not tuple:
        return False
    for h in item.hypotheses:
        if type(h) is not Hypothesis or type(h[0]) is not str or type(h[1]) is not float:
            return False
        if type(h[2]) is not str or type(h[3]) is not str:
            return False
    _, name, word, span, only_one = item
    proper_span = span is None or (type(span) is tuple and [*map(type, span)] == [int, int])
    return (
        proper_span
        and type(name) is str
        and type(only_one) is bool
        and (word is None or type(word) is str)
    )


def _items(result: Any) -> list[Any]:
    if not isinstance(result, Iterable):
        raise TypeError(f"it returned {result!r}, which holds no hypotheses")
    return list(result.items() if isinstance(result, Mapping) else result)


def _proper_set(given: HypothesisSet) -> HypothesisSet:
    return HypothesisSet(
        tuple(map(_proper_hypothesis, _items(given.hypotheses))),
        str(given.name or ""),
        None if given.word is None else str(given.word),
        None if given.span is None else (int(given.span[0]), int(given.span[1])),
        bool(given.only_one),
    )


def _proper_hypothesis(item: Any) -> Hypothesis:
    if isinstance(item, HypothesisSet) or not isinstance(item, str | tuple | list | Mapping):
        raise TypeError(f"it returned {item!r} in place of a hypothesis")
    if isinstance(item, Mapping):
        if "confidence" not in item and item.keys() - set(Hypothesis._fields):
            raise TypeError(
                f'a hypothesis has the keys {", ".join(map(str, item))}, but no "confidence"'
            )
        given = Hypothesis(**{key: item[key] for key in Hypothesis._fields if key in item})
    else:
        given = Hypothesis(item) if isinstance(item, str) else Hypothesis(*item)
    confidence = math.nan if given.confidence is None else float(given.confidence)
    return Hypothesis(
        str(given.value), confidence, str(given.description or ""), str(given.ref or "")
    )
