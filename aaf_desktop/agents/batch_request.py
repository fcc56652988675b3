"""A batch as the window asks for it. It is plain data, so that it can be resumed another day."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aaf_desktop.agents.catalog import PipelineChoice
from aaf_desktop.agents.chat.single_step import SingleStep
from aaf_desktop.basics import limits
from aaf_desktop.exploring.agent import InputMode
from aaf_desktop.exploring.calls.call_settings import CallSettings
from aaf_desktop.exploring.pipeline import PipelineSource
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.exploring.selector import Strategy
from aaf_desktop.sources.texts_to_explore import Text, read_texts, text_of


@dataclass(frozen=True)
class BatchRequest:
    """The texts are those in `file`, or else the one `text`. Paths are absolute.

    `layers` has the arguments of each layer's own `Strategy`. `chat` takes the pipeline's place.
    """

    folder: str
    file: str | None = None
    text: str = ""
    pipeline: str = "language"
    options: Mapping[str, str] = field(default_factory=dict)
    preset: str | None = None
    layers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    budget: int | None = None
    seed: int = 0
    limit: int = limits.PATHS
    mode: InputMode = "written"
    is_cached: bool = False
    retries: int = 0
    max_calls: int | None = None
    workers: int = 1
    concurrency: int = 1
    max_tokens: int | None = None
    lead: int | None = None
    chat: SingleStep | None = None

    def texts(self) -> list[Text]:
        if self.file:
            return read_texts(Path(self.file))
        return [text_of(self.text)] if self.text else []

    def source(self) -> PipelineSource:
        if self.chat:
            return self.chat
        return PipelineChoice(self.pipeline, {key: Path(x) for key, x in self.options.items()})

    def calls(self) -> CallSettings:
        return CallSettings(
            concurrency=self.concurrency,
            cache=self.is_cached or None,
            retries=self.retries or None,
            max_calls=self.max_calls,
            max_tokens=self.max_tokens,
        )

    def plan(self) -> Plan:
        layers = {name: Strategy(**arguments) for name, arguments in self.layers.items()}
        return Plan(self.preset, layers, self.budget, self.seed, self.limit, self.mode, self.lead)
