"""The chat step: one request gives one hypothesis."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Collection
from typing import Any

from aaf_desktop.agents.chat.connection import NoConnection, check_installed, post_chat
from aaf_desktop.agents.chat.refusals import Refusal
from aaf_desktop.agents.chat.served_model import START_IT, ServedModel
from aaf_desktop.agents.chat.settings import ChatSettings
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import shorten
from aaf_desktop.exploring.calls.signals import StopBatch, TryAgain
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.formats.openai import choice_words
from aaf_desktop.sources.nested_json.key_names import summed_logprobs, value_at
from aaf_desktop.sources.sample_logs import count_of, objects_in
from aaf_desktop.trees.hypothesis import CUT_OFF, Hypothesis

TIMEOUT = 300.0
RETRIES = 4

_TEMPLATE_TOKENS = 128  # for the roles, and the system prompt that a model's template may add
_LONGEST_ABSENCE = 10.0  # seconds
_SEEDS = 2**31


class ChatStep:
    """Making one connects to nothing."""

    caches = True
    retries = RETRIES

    def __init__(
        self, settings: ChatSettings, name: str, provides: str, timeout: float = TIMEOUT
    ) -> None:
        check_installed()
        self.settings, self.endpoint = settings, settings.endpoint
        self.name, self.provides = name, provides
        self.requires = tuple(dict.fromkeys(settings.places))
        self.samples = settings.samples
        self.scale = "sample" if settings.samples else "log-probability"
        self._prompts, self._timeout = settings.prompts, timeout
        self._refused: set[str] = set()
        self._known: ServedModel | None = None

    def before_calls(self) -> ServedModel:
        """Once a batch, since the server may run another model by now."""
        self.endpoint.key()
        self._known = ServedModel(self.endpoint, self.settings.model)
        return self._known

    @property
    def _served(self) -> ServedModel:
        return self._known or self.before_calls()

    @property
    def depends_on(self) -> dict[str, object]:
        """Not on the number of samples, so that more of them add to those that are paid for."""
        settings = self.settings
        return {
            f'the prompt of "{self.name}"': [settings.system, settings.prompt],
            f'the model of "{self.name}"': [settings.model, *self._served.identity],
            f'the address of "{self.name}"': self.endpoint.address,
            f'the sampling of "{self.name}"': [self.scale, self._offered(0, ()), settings.sampling],
        }

    def call_key(self, *inputs: object) -> str:
        return json.dumps(self._messages(inputs))

    def most_tokens(self, *inputs: object) -> int:
        """No token is shorter than a byte."""
        prompt = "".join(message["content"] for message in self._messages(inputs))
        return len(prompt.encode(errors="replace")) + _TEMPLATE_TOKENS + self.settings.max_tokens

    async def __call__(self, *inputs: object, seed: int = 0) -> Hypothesis:
        """What we add to a request unasked is taken back where the server does not know it."""
        body = {"model": self.settings.model, "messages": self._messages(inputs)}
        refused = set(self._refused)
        while True:
            offered = self._offered(seed, refused)
            reply = await self._posted(body | offered | self.settings.sampling)
            if not isinstance(reply, Refusal):
                self._refused |= refused
                return self._hypothesis(reply)
            if not (unknown := reply.refused_among(offered.keys() - {"max_completion_tokens"})):
                raise reply.error(self.endpoint, self.settings.model, self.settings.sampling)
            refused |= unknown

    async def _posted(self, body: dict[str, Any]) -> Any | Refusal:
        """A server that stays away stops the batch, or else it would fail every text in turn."""
        served = self._served
        try:
            reply = await post_chat(self.endpoint, body, self._timeout)
        except NoConnection as error:
            served.away_since = min(served.away_since, time.monotonic())
            if time.monotonic() - served.away_since > _LONGEST_ABSENCE:
                raise StopBatch(error.cause, remedy=START_IT) from None
            raise TryAgain(error.cause, after=_LONGEST_ABSENCE / (RETRIES - 1)) from None
        served.away_since = math.inf
        return reply

    def _messages(self, inputs: tuple[object, ...]) -> list[dict[str, str]]:
        values = dict(zip(self.requires, inputs, strict=True))
        return [
            {"role": role, "content": prompt.filled(values)}
            for role, prompt in self._prompts.items()
        ]

    def _offered(self, seed: int, refused: Collection[str]) -> dict[str, Any]:
        """Most servers know only `max_tokens`, and would ignore its successor without a word."""
        settings = self.settings
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        offered: dict[str, Any] = {limit: settings.max_tokens}
        offered["seed"] = ((seed if self.samples else 0) + settings.seed) % _SEEDS
        if settings.logprobs:
            offered["logprobs"] = True
        if not self.samples and settings.temperature is None:
            offered["temperature"] = 0
        return {name: value for name, value in offered.items() if name not in refused}

    def _hypothesis(self, reply: Any) -> Hypothesis:
        choice = next(iter(objects_in(value_at(reply, ("choices",)))), None)
        if choice is None or choice.get("finish_reason") == "error":
            raise self._no_reply(value_at(choice or reply, ("error",)) or reply)
        model = self.endpoint.without_key(cell_text(reply.get("model")))
        self._served.check_reply(model)
        logprob = summed_logprobs(choice)
        scores = {CUT_OFF: float(choice.get("finish_reason") in ("length", "content_filter"))}
        if math.isfinite(logprob):
            scores["logprob"] = logprob
            if tokens := objects_in(value_at(choice, ("logprobs", "content"))):
                scores["mean_logprob"] = logprob / len(tokens)
        return Hypothesis(
            self.endpoint.without_key(choice_words(choice)),
            math.nan if self.samples else scores.get("logprob", math.nan),
            ref=model,
            scores=scores,
            tokens=_spent(reply.get("usage")),
        )

    def _no_reply(self, said: Any) -> AafError:
        """A gateway that has begun to answer with 200 puts the real status into the body."""
        message = cell_text(value_at(said, ("message",)) or said)
        if status := count_of(value_at(said, ("code",))):
            refusal = Refusal(status, message, message, {})
            return refusal.error(self.endpoint, self.settings.model, ())
        shown = shorten(self.endpoint.without_traces(message), 200)
        return AafError(f"{self.endpoint.server} sent no chat reply ({shown})")


def _spent(usage: Any) -> int | None:
    """Some servers count a model's reasoning only in the total."""
    prompt, reply, total = (
        count_of(value_at(usage, (f"{part}_tokens",))) for part in ("prompt", "completion", "total")
    )
    return max(total or 0, (prompt or 0) + (reply or 0)) or None
