"""The model that a server says it runs, under which a step's answers are cached.

The name in a step does not settle it: llama.cpp answers to any name, and a service moves a name
on to a newer model. The first shows in the server's list of models, the second only in a reply.
"""

from __future__ import annotations

import json
import logging
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from aaf_desktop.agents.chat.connection import get_models
from aaf_desktop.agents.chat.endpoint import Endpoint
from aaf_desktop.agents.chat.refusals import Refusal
from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.calls.signals import StopBatch, TryAgain
from aaf_desktop.files.json_files import read_json, typed, write_json
from aaf_desktop.files.places import data_folder
from aaf_desktop.sources.nested_json.key_names import value_at
from aaf_desktop.sources.sample_logs import objects_in
from aaf_desktop.trees.text_ids import fingerprint

START_IT = "Start the server, or check the address."

_WEIGHTS = (("root",), ("meta", "n_params"), ("meta", "size"))  # behind vLLM's and llama's aliases
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Said:
    """What the list said of the model, and the model that the first and the latest reply named."""

    listed: str
    first: str = ""
    latest: str = ""


class ServedModel:
    """Making one asks the server. Where that cannot say now, what it said last time holds.

    `away_since` is the time from which it could not be reached, and infinite while it can.
    """

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint, self._model = endpoint, model
        name = fingerprint(f"{endpoint.address} {model}", 16)
        self._file = data_folder() / "served-models" / f"{name}.json"
        before, listing = self._remembered(), get_models(endpoint)
        self.away_since = -math.inf if isinstance(listing, TryAgain) else math.inf
        listed = self._listed(listing)
        if before and listed in (None, before.listed):
            self._said = before
            return
        # A guess now would file the answers where no later batch looks for them.
        if isinstance(listing, TryAgain):
            raise StopBatch(listing.cause, remedy=START_IT)
        if isinstance(listing, Refusal) and listing.status in (429, 502, 503, 504):
            raise StopBatch(listing.error(endpoint, model, ()).cause, remedy="Try again later.")
        self._keep(_Said(listed or ""))

    @property
    def identity(self) -> list[str]:
        """The first reply's model is not part of it, since it is known only after the call."""
        said = self._said
        return [said.listed, said.latest if said.latest != said.first else ""]

    def check_reply(self, named: str) -> None:
        said = self._said
        if named and not said.first:
            self._keep(replace(said, first=named, latest=named))
        elif named and named != said.latest:
            write_json(self._file, replace(said, latest=named))
            raise StopBatch(
                f'{self._endpoint.server} now answers with "{named}", and did with "{said.latest}"',
                remedy="Repeat the batch to get all answers from the new model.",
            )

    def _keep(self, said: _Said) -> None:
        self._said = said
        write_json(self._file, said)

    def _remembered(self) -> _Said | None:
        with suppress(AafError):
            return typed(read_json(self._file), _Said)
        return None

    def _listed(self, listing: Any) -> str | None:
        """The named model, or else the server's only one. None if there is no list."""
        models = objects_in(value_at(listing, ("data",)))
        if not models:
            return None
        named = [model for model in models if model.get("id") == self._model]
        if not named and len(models) == 1:
            named = models
            only = self._endpoint.without_key(str(models[0].get("id")))
            _log.warning('%s runs "%s", and not "%s".', self._endpoint.server, only, self._model)
        facts = [[value_at(model, path) for path in (("id",), *_WEIGHTS)] for model in named]
        return self._endpoint.without_key(json.dumps(facts))
