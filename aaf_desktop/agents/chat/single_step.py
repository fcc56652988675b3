"""A pipeline of one chat step, as the window sets it up."""

from __future__ import annotations

from dataclasses import asdict, dataclass

import yaml

from aaf_desktop.agents.chat.settings import ChatSettings
from aaf_desktop.agents.chat.step import ChatStep
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.exploring.pipeline import Pipeline

_NAME, _LAYER = "chat", "reply"


@dataclass(frozen=True)
class SingleStep:
    """`answer` names the rule that takes the answer out of a reply."""

    settings: ChatSettings
    answer: str | None = None

    def load(self, progress: Progress = quiet) -> Pipeline:
        return Pipeline([ChatStep(self.settings, _LAYER, _LAYER)], name=_NAME, answer=self.answer)

    def as_yaml(self) -> str:
        """The pipeline file that gives the same runs."""
        chat = {key: value for key, value in asdict(self.settings).items() if value or value == 0}
        answer = {"answer": self.answer} if self.answer else {}
        document = {"name": _NAME, **answer, "agents": [{"name": _LAYER, "chat": chat}]}
        return yaml.safe_dump(document, sort_keys=False, allow_unicode=True)
