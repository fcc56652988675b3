"""What `chat:` takes in a pipeline file."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, field, fields
from typing import Any, get_args, get_type_hints

from aaf_desktop.agents.chat.endpoint import Endpoint
from aaf_desktop.agents.chat.prompt import Prompt
from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.yaml_files import Setting

_SAMPLING = (
    "temperature",
    "top_p",
    "top_k",
    "min_p",
    "presence_penalty",
    "frequency_penalty",
    "reasoning_effort",
    "stop",
)
_NOT_EXTRA = ("messages", "n", "stream", "max_completion_tokens", "api_key")


@dataclass(frozen=True)
class ChatSettings:
    """A sampling setting of None is left to the server. `extra` is sent as it is."""

    model: str
    prompt: str
    address: str | None = None
    key_variable: str | None = None
    system: str | None = None
    samples: int | None = None
    max_tokens: int = 1024
    logprobs: bool = True
    seed: int = 0
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    min_p: float | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    reasoning_effort: str | None = None
    stop: list[str] | None = None
    extra: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise AafError("the model needs a name")
        if not self.places:
            raise AafError("the prompt is the same for every text", remedy="Put {text} into it.")
        ranges = {
            "samples": (1, 10_000),
            "max_tokens": (1, math.inf),
            "temperature": (0, math.inf),
            "top_p": (0, 1),
            "min_p": (0, 1),
        }
        for name, (least, most) in ranges.items():
            if (number := getattr(self, name)) is not None and not least <= number <= most:
                upper = f" and at most {most:,}" if most < math.inf else ""
                raise AafError(f'"{name}" must be at least {least}{upper}')
        for name in self.extra:
            if name in _NOT_EXTRA or name in vars(self):
                raise AafError(f'"extra" cannot set "{name}"')
        try:
            json.dumps(self.sampling, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise AafError(f"the settings cannot be sent as JSON ({error})") from None

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint.of(self.address, self.key_variable)

    @property
    def prompts(self) -> dict[str, Prompt]:
        """By their role in the chat."""
        system = {"system": Prompt(self.system)} if self.system else {}
        return system | {"user": Prompt(self.prompt)}

    @property
    def places(self) -> list[str]:
        return [name for prompt in self.prompts.values() for name in prompt.places]

    @property
    def sampling(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in _SAMPLING}
        return {name: value for name, value in given.items() if value is not None} | self.extra


def read_chat_settings(chat: Setting) -> ChatSettings:
    kinds = get_type_hints(ChatSettings)
    keys = [key.name for key in fields(ChatSettings)]
    values: dict[str, Any] = {}
    for name, setting in chat.fields(keys[:2], keys[2:]).items():
        kind = kinds[name] if name == "extra" else (get_args(kinds[name]) or [kinds[name]])[0]
        if setting.is_null:
            raise setting.error(f'"{name}" is empty', "Give it a value, or leave it out.")
        if kind is str and setting.is_mapping:
            raise setting.error(f'"{name}" must be text', 'Put it in quotes, as in "{text}".')
        is_one_stop = name == "stop" and not isinstance(setting.value(), list)
        values[name] = [setting.to(str)] if is_one_stop else setting.to(kind)
    return ChatSettings(**values)
