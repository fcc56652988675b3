"""The most that a pipeline's chat steps may spend, worked out without a call."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aaf_desktop.agents.chat.endpoint import Endpoint
from aaf_desktop.agents.chat.settings import read_chat_settings
from aaf_desktop.agents.chat.step import ChatStep
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import counted, keyword, listed
from aaf_desktop.exploring.agent import (
    TEXT,
    Agent,
    SelectedHypotheses,
    is_plain,
    samples_of,
)
from aaf_desktop.exploring.batches import tasks
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.exploring.selector import ByKind, Selector, Strategy
from aaf_desktop.files.yaml_files import Setting, read_yaml
from aaf_desktop.sources.texts_to_explore import Text

_WIDTH_PARAMETERS = {
    "top-x": "x",
    "sliding-window": "steps",
    "best-first": "count",
    "random": "count",
}


@dataclass(frozen=True)
class Forecast:
    """Bounds for all texts, with an empty cache and no retries.

    `unmeasured` names the values in prompts whose length only their own agents know. Calls and
    tokens are infinite after a layer that is `endless`: nothing bounds its branches.
    """

    endpoints: list[Endpoint]
    branching: list[str]
    calls: float
    tokens: float
    unmeasured: list[str]
    endless: str | None

    def sentence(self, max_calls: int | None, max_tokens: int | None) -> str:
        calls = min(self.calls, max_calls or math.inf)
        tokens = min(self.tokens, max_tokens or math.inf)
        besides = [] if calls in (max_calls, math.inf) else ["retries"]
        if self.unmeasured and max_tokens:
            tokens = max_tokens
        elif self.unmeasured and tokens < math.inf:
            names = listed([f"{{{name}}}" for name in self.unmeasured])
            besides.append(f"the tokens of {names} in the prompts")
        bounds = {"chat call": calls, "token": tokens}
        if most := [counted(int(n), noun) for noun, n in bounds.items() if n < math.inf]:
            return f"At most {listed(most)}{', besides ' if besides else ''}{listed(besides)}."
        return (
            f'The calls depend on how much "{self.endless}" offers. '
            "To bound them, choose beam or set a limit."
        )


def endpoints_in(pipeline_file: Path) -> list[Endpoint]:
    """Read without loading the pipeline, which would run the code that it names."""
    document = read_yaml(pipeline_file)[0]
    steps = [step for agents in _under(document, "agents") for step in agents.items()]
    return [read_chat_settings(chat).endpoint for step in steps for chat in _under(step, "chat")]


def _under(mapping: Setting, key: str) -> list[Setting]:
    pairs = mapping.pairs() if mapping.is_mapping else []
    return [value for name, value in pairs if keyword(name.to(str)) == key]


def estimate_unpaid(
    order: tasks.BatchSettings, texts: Sequence[Text], *, progress: Progress
) -> Forecast | tasks.PathEstimate:
    """Estimating the paths calls the agents, so a pipeline with a chat step gets a forecast."""
    pipeline = order.source.load(progress)
    if any(isinstance(agent, ChatStep) for agent in pipeline.agents):
        return forecast(pipeline, order.plan, [text.text for text in texts])
    return tasks.estimate(replace(order, source=pipeline), texts, progress=progress)


def forecast(pipeline: Pipeline, plan: Plan, texts: Sequence[str]) -> Forecast:
    steps = {agent.provides: agent for agent in pipeline.agents if isinstance(agent, ChatStep)}
    most_entries = plan.path_budget(pipeline) or math.inf
    adaptive = plan.adaptive(pipeline)
    most_calls = (adaptive.budget if adaptive else None) or math.inf
    entries, calls, tokens, endless = 1.0, 0.0, 0.0, None
    nothing = SelectedHypotheses.of((), ())
    layers = zip(pipeline.by_depth, plan.selectors(pipeline), plan.draws(pipeline), strict=True)
    for agent, selector, draws in layers:
        if isinstance(agent, ChatStep):
            is_shared = agent.requires == (TEXT,) and not agent.samples
            per_text = 1 if is_shared else min(entries * (draws or 1), most_calls)
            quoted = [steps[name] for name in agent.settings.places if name in steps]
            replies = sum(step.settings.max_tokens for step in quoted)
            calls += per_text * len(texts) if texts else 0
            for text in texts:
                inputs = [text if name == TEXT else nothing for name in agent.requires]
                tokens += per_text * (agent.most_tokens(*inputs) + replies)
        entries = min(entries * _most_branches(agent, selector), most_entries)
        if entries == math.inf:
            endless = endless or agent.name
    required = dict.fromkeys(name for step in steps.values() for name in step.requires)
    return Forecast(
        endpoints=[step.endpoint for step in steps.values()],
        branching=pipeline.branching,
        calls=calls,
        tokens=tokens,
        unmeasured=[name for name in required if name != TEXT and name not in steps],
        endless=endless,
    )


def _most_branches(agent: Agent, selector: Selector) -> float:
    """Of one entry. An agent that is not sampled may offer any number, of either kind."""
    if is_plain(agent):
        return 1
    if isinstance(agent, ChatStep) or samples_of(agent):
        strategy = selector.one if isinstance(selector, ByKind) else selector
        return min(samples_of(agent) or 1, _most_selections(strategy))
    return _most_selections(selector)


def _most_selections(selector: Selector) -> float:
    if isinstance(selector, ByKind):
        return _most_selections(selector.one) * _most_selections(selector.several)
    if not isinstance(selector, Strategy) or not isinstance(selector.function, str):
        return math.inf
    if selector.name == "none":
        return 1
    return selector.spec().get(_WIDTH_PARAMETERS.get(selector.name, "")) or math.inf
