"""Agents in dependency order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeGuard

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.exploring.agent import TEXT, Agent, InputMode, as_names, is_plain
from aaf_desktop.exploring.selector import Selector
from aaf_desktop.ratings.held_out import itself
from aaf_desktop.ratings.layer_ratings import Aggregate
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.saved_ratings import GivenRating, as_rating
from aaf_desktop.ratings.step_ratings import Joint
from aaf_desktop.trees.gold.judgments import Verdicts
from aaf_desktop.trees.hypothesis import SCALES
from aaf_desktop.trees.run import Run


class PipelineSource(Protocol):
    """Something small and picklable that yields a pipeline in whichever process needs it."""

    def load(self, progress: Progress = quiet) -> Pipeline: ...


class Pipeline:
    """Agents, put in order and checked before anything runs.

    `strategies` (by agent name) hold where the user chooses no preset. `rating` becomes the
    runs' default. `model` and `options` are recorded in the runs. `gold` gives the verdicts for
    a finished run, where the pipeline's data knows the answers.
    """

    def __init__(
        self,
        agents: Iterable[Agent],
        *,
        name: str = "custom",
        strategies: Mapping[str, Selector] | None = None,
        rating: GivenRating | None = None,
        model: str | None = None,
        options: Mapping[str, Any] | None = None,
        gold: Callable[[Run], Verdicts] | None = None,
    ) -> None:
        self.agents = _in_order(list(agents))
        self.name = name
        self.strategies = dict(strategies or {})
        declared = all(getattr(a, "scale", None) or is_plain(a) for a in self.agents)
        self.rating: Rating = itself(as_rating(rating or (Joint() if declared else Aggregate())))
        self.model = model
        self.options = dict(options or {})
        self.gold = gold
        self.check_layers(self.strategies)

    @property
    def layers(self) -> list[str]:
        return [agent.name for agent in self.agents]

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
        """The layers before the last that branch. Whether the last does, only its answers tell."""
        return [agent.name for agent in self.agents[:-1] if not is_plain(agent)]

    def load(self, progress: Progress = quiet) -> Pipeline:
        return self

    def check_layers(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.layers:
                raise AafError(f'there is no layer "{name}"', remedy=suggest(name, self.layers))

    def check_mode(self, mode: InputMode) -> None:
        for agent in self.agents:
            if (needed := getattr(agent, "mode", None)) not in (None, mode):
                raise AafError(
                    f'the agent "{agent.name}" needs {needed} input, but this input is {mode}',
                    remedy=f"Declare the input {needed}, or use another agent.",
                )


def _in_order(agents: Sequence[Agent]) -> tuple[Agent, ...]:
    import networkx

    if not 0 < len(agents) <= limits.LAYERS:
        raise AafError(f"a pipeline needs between 1 and {limits.LAYERS} agents")
    providers = _providers(agents)
    graph = networkx.DiGraph()
    graph.add_nodes_from(range(len(agents)))
    for position, agent in enumerate(agents):
        for needed in as_names(agent.requires):
            if needed in providers:
                graph.add_edge(providers[needed], position)
            elif needed != TEXT:
                raise AafError(
                    f'the agent "{agent.name}" requires "{needed}", which no agent provides',
                    remedy=suggest(needed, [TEXT, *providers]),
                )
    try:
        return tuple(agents[n] for n in networkx.lexicographical_topological_sort(graph))
    except networkx.NetworkXUnfeasible:
        cycle = [agents[edge[0]].name for edge in networkx.find_cycle(graph)]
        raise AafError(
            f"the agents require each other in a cycle: {' → '.join([*cycle, cycle[0]])}"
        ) from None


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
        providers[agent.provides] = position
    return providers
