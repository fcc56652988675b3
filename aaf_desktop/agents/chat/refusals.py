"""What a server's refusal means: try again, stop the batch, or give up this one branch."""

from __future__ import annotations

import email.utils
import math
import re
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from aaf_desktop.agents.chat.endpoint import Endpoint
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import shorten
from aaf_desktop.exploring.calls.signals import StopBatch, TryAgain

_LONGEST_WAIT = 600  # seconds; a server that asks for more has a quota used up
_UNSUPPORTED = re.compile(
    r"unsupported|not support|n't support|not allowed|not permitted|not enabled|not available"
    r"|unknown (name|field|param)|unrecogni[sz]ed|extra_forbidden|deprecated",
    re.IGNORECASE,
)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such)[ _]model"
    r"|\bmodel\b.{0,100}(not found|not exist|not a valid)|not a valid model",
    re.IGNORECASE,
)
_SPELLINGS = {"logprobs": "log.?prob", "max_tokens": "max_tokens.*max_completion_tokens"}


@dataclass(frozen=True)
class Refusal:
    """`message` is the server's, and `body` all that it sent. Either may quote the key."""

    status: int
    message: str
    body: str
    headers: Mapping[str, str]

    def refused_among(self, parameters: Collection[str]) -> set[str]:
        """Those that the server names. A prompt that is too long also names `max_tokens`."""
        if self.status not in (400, 403, 422, 501):
            return set()
        named = {
            name
            for name in parameters
            if re.search(_SPELLINGS.get(name, rf"\b{re.escape(name)}\b"), self.body, re.IGNORECASE)
        }
        return named if _UNSUPPORTED.search(self.body) else named & {"logprobs"}

    def error(self, endpoint: Endpoint, model: str, settings: Collection[str]) -> AafError:
        said = shorten(endpoint.without_traces(self.message), 300).rstrip(".")
        why = f"({self.status}: {said})" if said else f"({self.status})"
        server, status = endpoint.server, self.status
        if status == 402 or "insufficient_quota" in self.body:
            return StopBatch(f"the account at {server} has no credit left {why}")
        if status in (408, 429) or status >= 500:
            wait = _retry_after(self.headers)
            if wait and wait > _LONGEST_WAIT:
                cause = f"{server} asks to wait for {wait / 60:,.0f} minutes {why}"
                return StopBatch(cause, remedy="Repeat the batch then.")
            return TryAgain(f"{server} could not answer {why}", after=wait)
        if status < 400:
            cause = f"{server} redirects the request ({status}), and texts are not sent on"
            return StopBatch(cause, remedy="Give the step the server's final address.")
        if status != 401 and _UNKNOWN_MODEL.search(self.body):
            return StopBatch(f'{server} has no model "{model}" {why}')
        if status in (404, 405):
            remedy = "Check its name, and the address, which usually ends in /v1."
            return StopBatch(f'{server} has no model "{model}" here {why}', remedy=remedy)
        is_about_text = re.search("moderation|flagged", self.body)
        if (status in (401, 403, 407) and not is_about_text) or re.search("API.key", said):
            if endpoint.key_variable:
                return StopBatch(f"{server} refused the key in {endpoint.key_variable} {why}")
            remedy = 'Name its environment variable with "key_variable".'
            return StopBatch(f"{server} wants a key {why}", remedy=remedy)
        if refused := self.refused_among(settings):
            cause = f'{server} does not take the setting "{min(refused)}" {why}'
            return StopBatch(cause, remedy="Change it, or leave it out.")
        return AafError(f"{server} refused the request {why}")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds. The header is a number or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) * unit):
                return max(seconds, 0)
    date = email.utils.parsedate_tz(headers.get("retry-after", ""))
    return max(email.utils.mktime_tz(date) - time.time(), 0) if date else None
