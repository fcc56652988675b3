"""How widely to explore: presets, per-layer strategies, budget and limit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.exploring.agent import InputMode, samples_of
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.selector import ByKind, Selector, Strategy
from aaf_desktop.spending.adaptive import ADAPTIVE, BUDGET, LEAD, Adaptive, Stop, stop_for
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet
from aaf_desktop.trees.run import ANSWER_RULE

DEFAULT_BUDGET = 100
_ONLY_ADAPTIVE = 'only the preset "adaptive" has a lead'
PRESETS = {
    "beam": "The most promising combinations, within a budget of paths.",
    ADAPTIVE: (
        "The most promising call next, until more cannot change the choice or is unlikely to. "
        f"Where nothing tells that, it stops after {BUDGET} calls."
    ),
    "none": "Only each layer's best guess: greedy.",
    "top-x": "The best of every set, then the second best of every set, and so on.",
    "random": "A random fifth of all combinations, and at most 250.",
    "full": "Every combination. It grows fast with the length of the text.",
}


@lru_cache
def preset_selector(preset: str, seed: int = 0) -> ByKind:
    """The runs of Fuchß's thesis and `beam`, for any pipeline.

    Sets in which several may be right, such as topics, get a sliding window in every preset.
    """
    one = {
        "beam": Strategy("best-first", same_word=True),
        "none": Strategy("none"),
        "top-x": Strategy("top-x", {"x": 10, "keep_best": True}, same_word=True),
        "random": Strategy("random", {"count": 250, "ratio": 0.2, "seed": seed}, same_word=True),
        "full": Strategy("full", same_word=True),
    }[preset]
    steps = 1 if preset == "none" else 3
    return ByKind(one, Strategy("sliding-window", {"size": 3, "steps": steps}))


@dataclass(frozen=True)
class Plan:
    """Which of the agents' hypotheses become branches.

    Args:
        preset: "beam", "adaptive", "none", "top-x", "random" or "full". By default, the pipeline's
            own strategies and preset, and else "beam".
        layers: For an agent's name, a strategy in place of the preset's.
        budget: Keep only so many of the most promising branches in each layer. "beam" keeps 100 by
            default. For "adaptive", it is the most calls for a text.
        seed: For random strategies and for samples.
        limit: The most paths that a tree may have.
        mode: Whether the texts are "written" or "spoken".
        lead: "adaptive" draws samples until one answer leads by so many votes. By default, 4.

    >>> @aaf.agent(scale="probability")
    ... def speech(text):
    ...     return {text: 0.6, text.replace("jazz", "chess"): 0.4}
    >>> aaf.explore("play jazz", speech, aaf.Plan("beam", budget=1)).path_count
    1
    """

    preset: str | None = None
    layers: Mapping[str, Selector | str] = field(default_factory=dict)
    budget: int | None = None
    seed: int = 0
    limit: int = limits.PATHS
    mode: InputMode = "written"
    lead: int | None = None

    def __post_init__(self) -> None:
        if self.preset is not None:
            object.__setattr__(self, "preset", self.preset.strip().lower().replace("_", "-"))
            if self.preset not in PRESETS:
                remedy = suggest(self.preset, PRESETS)
                raise AafError(f'there is no preset "{self.preset}"', remedy=remedy)
        if self.budget is not None and self.budget < 1:
            raise AafError("the budget must be at least one path")
        if self.lead is not None and self.lead < 1:
            raise AafError("the lead must be at least one vote")
        if self.lead and self.preset not in (None, ADAPTIVE):
            raise AafError(_ONLY_ADAPTIVE)

    def _with_preset(self, pipeline: Pipeline) -> Plan:
        """With the pipeline's own preset and its settings, unless another is chosen."""
        if not pipeline.preset:
            return self
        own = Plan(pipeline.preset.name, budget=pipeline.preset.budget, lead=pipeline.preset.lead)
        if self.preset not in (None, own.preset):
            return self
        budget, lead = self.budget or own.budget, self.lead or own.lead
        return replace(self, preset=own.preset, budget=budget, lead=lead)

    def adaptive(self, pipeline: Pipeline) -> Adaptive | None:
        plan = self._with_preset(pipeline)
        if plan.lead and plan.preset != ADAPTIVE:
            raise AafError(_ONLY_ADAPTIVE)
        return Adaptive(plan.lead or LEAD, plan.budget) if plan.preset == ADAPTIVE else None

    def _per_layer(self, pipeline: Pipeline) -> dict[str, Selector]:
        pipeline.check_layers(self.layers)
        given = {**({} if self.preset else pipeline.strategies), **self.layers}
        named = {layer: Strategy(s) if isinstance(s, str) else s for layer, s in given.items()}
        return {n: s.seeded(self.seed) if isinstance(s, Strategy) else s for n, s in named.items()}

    def name(self, pipeline: Pipeline) -> str:
        preset = self._with_preset(pipeline).preset or "beam"
        return "custom" if self._per_layer(pipeline) and preset != ADAPTIVE else preset

    def selectors(self, pipeline: Pipeline) -> list[Selector]:
        name = self._with_preset(pipeline).preset or "beam"
        if name == ADAPTIVE:  # where it is exact, ties must fall as under full
            is_exact = stop_for(pipeline.rating, pipeline.stages) in (Stop.JOINT, Stop.VOTE)
            name = "full" if is_exact else "beam"
        chosen, preset = self._per_layer(pipeline), preset_selector(name, self.seed)
        return [chosen.get(agent.name, preset) for agent in pipeline.by_depth]

    def path_budget(self, pipeline: Pipeline) -> int | None:
        chosen, plan = self._per_layer(pipeline), self._with_preset(pipeline)
        if plan.preset == ADAPTIVE:
            return None
        # Branches of the last layer cost no calls, so alone they bring no budget on the others.
        deciding = pipeline.branching or pipeline.agent_names[-1:]
        beams = plan.preset in (None, "beam") and any(layer not in chosen for layer in deciding)
        return plan.budget or (DEFAULT_BUDGET if beams else None)

    def parameters(self, pipeline: Pipeline) -> dict[str, Any]:
        selectors = zip(pipeline.by_depth, self.selectors(pipeline), strict=True)
        layers = {agent.name: selector.spec() for agent, selector in selectors}
        rule = {ANSWER_RULE: pipeline.answer.name} if pipeline.answer else {}
        adaptive = self.adaptive(pipeline)
        limited = vars(adaptive) if adaptive else {"budget": self.path_budget(pipeline)}
        if adaptive and (samples := list(filter(None, self.draws(pipeline)))):
            limited = {**limited, "samples": samples}
        return {**limited, "mode": self.mode, "layers": layers, **rule}

    def draws(self, pipeline: Pipeline) -> list[int | None]:
        """By depth, how many samples an entry gets: none that its strategy would pass over."""
        pairs = zip(pipeline.by_depth, self.selectors(pipeline), strict=True)
        return [_draws(selector, samples_of(agent)) for agent, selector in pairs]


def as_plan(given: Plan | str | None) -> Plan:
    return given if isinstance(given, Plan) else Plan(given)


def _draws(selector: Selector, samples: int | None) -> int | None:
    strategy = selector.one if isinstance(selector, ByKind) else selector
    if not (samples and isinstance(strategy, Strategy) and strategy.goes_by_rank):
        return samples
    numbered = HypothesisSet(tuple(Hypothesis(str(number)) for number in range(samples)))
    taken = (int(h.value) for (chosen,) in strategy.select([numbered]) for h in chosen)
    return max(taken, default=samples - 1) + 1
