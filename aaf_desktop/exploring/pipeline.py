"""Agents in dependency order."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeGuard

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError, suggest, wrong_type
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.exploring.agent import (
    STEPS,
    TEXT,
    Agent,
    InputMode,
    as_names,
    is_live,
    is_plain,
    repeats_of,
    samples_of,
    scale_of,
)
from aaf_desktop.exploring.selector import Selector
from aaf_desktop.metrics.answer_rules import AnswerRule, as_answer_rule
from aaf_desktop.ratings.agreement_ratings import Vote
from aaf_desktop.ratings.layer_ratings import Aggregate, for_exploring
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.saved_ratings import GivenRating, as_rating
from aaf_desktop.ratings.step_ratings import Joint
from aaf_desktop.spending.branches import Stage
from aaf_desktop.trees.gold.judgments import Verdicts
from aaf_desktop.trees.hypothesis import SCALES
from aaf_desktop.trees.hypothesis_rows import depth_name
from aaf_desktop.trees.run import Run


class PipelineSource(Protocol):
    """Something small and picklable that yields a pipeline in whichever process needs it."""

    def load(self, progress: Progress = quiet) -> Pipeline: ...


class OwnPreset(NamedTuple):
    """A pipeline's own preset, with its settings as a `Plan` has them."""

    name: str
    budget: int | None = None
    lead: int | None = None


class Pipeline:
    """Agents, put in order and checked before anything runs.

    Args:
        agents: In any order: what each requires settles it.
        name: What the runs call their pipeline.
        strategies: For an agent's name, the strategy that holds where no preset is chosen.
        rating: The runs' default rating, in any form that `diagnose` takes.
        answer: The rule that finds a result's answer: a name that `diagnose` takes, or a function
            of the value.
        model: The model's name, which the runs record.
        options: Further settings, which the runs record.
        gold: Gives the verdicts for a finished run, where the pipeline's data knows the answers.
        preset: The preset that holds where none is chosen, by its name or with its settings.

    >>> @aaf.agent(scale="probability")
    ... def speech(text):
    ...     return {text: 0.6, text.replace("jazz", "chess"): 0.4}
    >>> @aaf.agent
    ... def intent(speech):
    ...     return {"game" if "chess" in speech.value else "music": 1.0}
    >>> aaf.explore("play jazz", aaf.Pipeline([intent, speech])).paths[1].result
    [['play chess'], ['game']]
    """

    def __init__(
        self,
        agents: Iterable[Agent],
        *,
        name: str = "custom",
        strategies: Mapping[str, Selector] | None = None,
        rating: GivenRating | None = None,
        answer: str | Callable[[str], object] | None = None,
        model: str | None = None,
        options: Mapping[str, Any] | None = None,
        gold: Callable[[Run], Verdicts] | None = None,
        preset: str | OwnPreset | None = None,
    ) -> None:
        self.agents = _in_order(list(agents))
        self.name = name
        self.strategies = dict(strategies or {})
        self.rating: Rating = for_exploring(as_rating(rating or _default_rating(self.agents)))
        self.answer: AnswerRule | None = as_answer_rule(answer) if answer else None
        self.model = model
        self.options = dict(options or {})
        self.gold = gold
        self.preset = OwnPreset(preset) if isinstance(preset, str) else preset
        self.check_layers(self.strategies)

    @property
    def agent_names(self) -> list[str]:
        return [agent.name for agent in self.agents]

    @property
    def by_depth(self) -> list[Agent]:
        """Each layer's agent. A repeated one has a layer for each step."""
        return [agent for agent in self.agents for _ in range(repeats_of(agent) or 1)]

    @property
    def layers(self) -> list[str]:
        """Steps are named as in an imported search."""
        if steps := repeats_of(self.agents[-1]):
            return [*self.agent_names[:-1], *map(depth_name, range(steps))]
        return self.agent_names

    @property
    def stages(self) -> list[Stage]:
        """An agent that returns all its samples at once makes one call, as one with a list does."""
        return [
            Stage(
                scale=None if scale_of(x) == "sample" and not samples_of(x) else scale_of(x),
                plain=is_plain(x),
                repeats=bool(repeats_of(x)),
            )
            for x in self.by_depth
        ]

    @property
    def is_live(self) -> bool:
        """Whether its calls are slow or paid for."""
        return any(map(is_live, self.agents))

    @property
    def questions(self) -> dict[str, str]:
        """What the agents want a study to ask, by "LAYER" or, for a kind of set, "LAYER/SET"."""
        questions = {}
        for agent in self.agents:
            asked = getattr(agent, "study_question", None) or {}
            for name, text in ({"": asked} if isinstance(asked, str) else asked).items():
                questions[f"{agent.name}/{name}" if name else agent.name] = str(text)
        return questions

    @property
    def labels(self) -> dict[str, str]:
        """How the agents want their values to read in a study."""
        mappings = (getattr(agent, "study_labels", None) or {} for agent in self.agents)
        return {str(value): str(text) for labels in mappings for value, text in labels.items()}

    @property
    def branching(self) -> list[str]:
        """The agents that branch before the last layer. Whether that does, only answers tell."""
        return list(dict.fromkeys(x.name for x in self.by_depth[:-1] if not is_plain(x)))

    def load(self, progress: Progress = quiet) -> Pipeline:
        return self

    def before_calls(self) -> None:
        for agent in self.agents:
            if prepare := getattr(agent, "before_calls", None):
                prepare()

    def check_layers(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.agent_names:
                remedy = suggest(name, self.agent_names)
                raise AafError(f'there is no layer "{name}"', remedy=remedy)

    def check_mode(self, mode: InputMode) -> None:
        for agent in self.agents:
            if (needed := getattr(agent, "mode", None)) not in (None, mode):
                raise AafError(
                    f'the agent "{agent.name}" needs {needed} input, but this input is {mode}',
                    remedy=f"Declare the input {needed}, or use another agent.",
                )


GivenPipeline = Pipeline | Agent | Iterable[Agent]


def as_pipeline(given: GivenPipeline) -> Pipeline:
    if isinstance(given, str | os.PathLike):
        raise wrong_type(given, "a pipeline", f"load_pipeline({os.fspath(given)!r})")
    if isinstance(given, Pipeline):
        return given
    return Pipeline(given if isinstance(given, Iterable) else [given])


def _default_rating(agents: Sequence[Agent]) -> Rating:
    if any(scale_of(agent) == "sample" for agent in agents):
        return Vote()
    return Joint() if all(scale_of(x) or is_plain(x) for x in agents) else Aggregate()


def _in_order(agents: Sequence[Agent]) -> tuple[Agent, ...]:
    import networkx

    if not 0 < len(agents) <= limits.LAYERS:
        raise AafError(f"a pipeline needs between 1 and {limits.LAYERS} agents")
    providers = _providers(agents)
    graph = networkx.DiGraph()
    graph.add_nodes_from(range(len(agents)))
    for position, agent in enumerate(agents):
        for needed in as_names(agent.requires):
            if needed == STEPS and repeats_of(agent):
                continue
            if needed in providers:
                graph.add_edge(providers[needed], position)
            elif needed != TEXT:
                raise AafError(
                    f'the agent "{agent.name}" requires "{needed}", which no agent provides',
                    remedy=suggest(needed, [TEXT, *providers]),
                )
    try:
        order = networkx.lexicographical_topological_sort(
            graph, lambda position: (bool(repeats_of(agents[position])), position)
        )
        ordered = tuple(agents[position] for position in order)
    except networkx.NetworkXUnfeasible:
        cycle = [agents[edge[0]].name for edge in networkx.find_cycle(graph)]
        raise AafError(
            f"the agents require each other in a cycle: {' → '.join([*cycle, cycle[0]])}"
        ) from None
    for agent in ordered[:-1]:
        if repeats_of(agent):
            remedy = "Its paths end at any depth. Do what follows within its final step."
            raise AafError(f'the repeated agent "{agent.name}" must be the last', remedy=remedy)
    if len(ordered) - 1 + (repeats_of(ordered[-1]) or 1) > limits.LAYERS:
        raise AafError(f"with its steps, the pipeline has more than {limits.LAYERS} layers")
    return ordered


def is_agent(given: object) -> TypeGuard[Agent]:
    return all(hasattr(given, key) for key in ("name", "requires", "provides", "__call__"))


def _providers(agents: Sequence[Agent]) -> dict[str, int]:
    providers: dict[str, int] = {}
    for position, agent in enumerate(agents):
        if not is_agent(agent):
            raise AafError(
                f'"{getattr(agent, "__name__", type(agent).__name__)}" is not an agent',
                remedy="Decorate it with @agent, or give it name, requires, provides and __call__.",
            )
        if agent.provides == TEXT:
            raise AafError(
                f'the agent "{agent.name}" provides "{TEXT}", which is the input\'s name'
            )
        if agent.provides in providers:
            other = agents[providers[agent.provides]].name
            raise AafError(f'both "{other}" and "{agent.name}" provide "{agent.provides}"')
        if any(agent.name == earlier.name for earlier in agents[:position]):
            raise AafError(f'two agents are named "{agent.name}"')
        if (scale := getattr(agent, "scale", None)) not in (None, *SCALES):
            raise AafError(f'there is no scale "{scale}"', remedy=suggest(scale, SCALES))
        _check_counts(agent)
        providers[agent.provides] = position
    return providers


def _check_counts(agent: Agent) -> None:
    counts = {"samples": samples_of(agent), "repeat": repeats_of(agent)}
    for name, count in counts.items():
        if count is not None and not 1 <= count <= limits.SAMPLES:
            raise AafError(f'"{name}" of "{agent.name}" must be from 1 to {limits.SAMPLES:,}')
        if count and is_plain(agent):
            raise AafError(f'"{agent.name}" is plain, and so cannot have "{name}"')
