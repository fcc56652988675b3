"""What an agent is, what it is given, and what it may return."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Literal, Protocol, TypeVar

from aaf_desktop.basics.errors import AafError
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet, Scale, Selection

InputMode = Literal["written", "spoken"]
MODES: tuple[InputMode, ...] = ("written", "spoken")
TEXT = "text"
"""What every pipeline starts with; an agent requires it to be given the input."""
STEPS = "steps"
"""What a repeated agent requires to be given the values that it chose on the way."""
_OF_A_DRAW = ("sample", "seed")
_PASSED_ON = (
    *("mode", "scale", "study_question", "study_labels", "samples", "repeat"),
    *("call_key", "most_tokens", "retries", "caches", "before_calls"),
)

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
    - `samples`: how often it is called on a branch, for one hypothesis each.
    - `repeat`: how many steps a path may take. It is called until a hypothesis is `final`.
    - `call_key(*inputs)`: a string that is equal for calls that need to be made only once.
    - `most_tokens(*inputs)`: what a call may spend, which a limit on tokens sets aside for it.
    - `retries`: how often it is tried again. Then only `TryAgain` is worth another try.
    - `caches = True`: its answers are kept on disk without being asked for.
    - `before_calls()`: called before its fingerprint is taken, as to ask a server for its model.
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
    """What an agent returns when it has nothing to offer.

    Args:
        reason: What the user is shown.

    >>> @aaf.agent
    ... def intent(text):
    ...     return aaf.NoHypotheses("too short")
    >>> aaf.explore("a", intent).paths[0].entries[0].note
    'too short'
    """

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
    samples: int | None = None,
    repeat: int | None = None,
    study_question: str | Mapping[str, str] | None = None,
    study_labels: Mapping[str, str] | None = None,
) -> Any:
    """Make a function an agent; use it as `@agent` or `@agent(...)`.

    It may be `async`. It returns a dict from value to confidence, hypotheses, sets of them, or
    `NoHypotheses`. Its parameters with a default can be set in a pipeline file.

    Args:
        function: What is decorated.
        provides: The name by which later agents ask for its result. By default, the function's.
        requires: What it is given, in this order: "text", or what other agents provide. By default,
            its positional parameters that have no default.
        name: Its layer's name. By default, the function's.
        plain: Hand the result on as it is, without branching.
        mode: "written" or "spoken", if it works on only one kind of input.
        scale: What its confidences are: "probability", "log-probability" or "cost".
        samples: Call it so often on each branch, for one hypothesis each. It gets `sample` and
            `seed` if it has such parameters.
        repeat: Call it again on each branch until a hypothesis is `final`, for at most so many
            steps. It can require `steps`, the values so far.
        study_question: What a study asks about its hypotheses, with "{word}" for a set's word, or a
            question for each name of its sets.
        study_labels: For a value, the words that participants see instead.

    >>> @aaf.agent(samples=3)
    ... def guess(text, sample):
    ...     return "yes" if sample else "no"
    >>> next(aaf.rated_paths(aaf.explore("Is it?", guess))).result
    [['yes']]
    """

    for key, count in (("samples", samples), ("repeat", repeat)):
        if count is not None and type(count) is not int:
            raise AafError(f'"{key}" must be a whole number, and not {count!r}')

    def declare(function: Function) -> Function:
        parameters = inspect.signature(function).parameters.values()
        needed = [
            parameter.name
            for parameter in parameters
            if parameter.default is parameter.empty
            and parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
            and not (samples and parameter.name in _OF_A_DRAW)
        ]
        vars(function).update(
            name=name or function.__name__,
            requires=tuple(needed) if requires is None else as_names(requires),
            provides=provides or function.__name__,
            plain=plain,
            mode=mode,
            scale=scale,
            samples=samples,
            repeat=repeat,
            study_question=study_question,
            study_labels=study_labels,
        )
        return function

    return declare if function is None else declare(function)


def is_plain(agent: Agent) -> bool:
    return bool(getattr(agent, "plain", False))


def samples_of(agent: Agent) -> int | None:
    """A class may mean something else by the name, such as its examples."""
    return number if type(number := getattr(agent, "samples", None)) is int else None


def repeats_of(agent: Agent) -> int | None:
    return number if type(number := getattr(agent, "repeat", None)) is int else None


def scale_of(agent: Agent) -> Scale | None:
    return "sample" if samples_of(agent) else getattr(agent, "scale", None)


def is_live(agent: Agent) -> bool:
    """Whether it is of a kind whose calls are slow or paid for."""
    if samples_of(agent) or repeats_of(agent) or hasattr(agent, "call_key"):
        return True
    return is_async(agent) or getattr(agent, "caches", False) is True


def is_async(agent: Agent) -> bool:
    function = _function_of(agent)
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)


def draw_keywords(agent: Agent) -> list[str]:
    """Which of `sample` and `seed` it takes."""
    parameters = inspect.signature(_function_of(agent)).parameters
    return [x for x in _OF_A_DRAW if x in parameters and x not in as_names(agent.requires)]


def _function_of(agent: Agent) -> Callable[..., Any]:
    while isinstance(agent, AgentWrapper):
        agent = agent.inner
    function: Any = agent
    return function if inspect.isroutine(agent) or type(function) is partial else agent.__call__


def as_names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


class AgentWrapper:
    """Passes for the agent that it wraps; subclasses change the call."""

    def __init__(self, inner: Agent) -> None:
        self.inner = inner
        self.name, self.provides = inner.name, inner.provides
        self.requires = as_names(inner.requires)
        self.plain = is_plain(inner)
        vars(self).update({key: getattr(inner, key) for key in _PASSED_ON if hasattr(inner, key)})

    def __call__(self, *inputs: Any, **keywords: Any) -> Any:
        return self.inner(*inputs, **keywords)
