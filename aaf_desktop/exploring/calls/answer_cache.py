"""An agent's answers on disk: a folder for each of its fingerprints, and a file for each call."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from aaf_desktop.basics.words import listed
from aaf_desktop.exploring.agent import Agent, is_plain
from aaf_desktop.exploring.calls.messages import reply, result_of
from aaf_desktop.exploring.fingerprints.of_code import Fingerprint, changed_parts, digest_of
from aaf_desktop.files.writing import failing_to_write, file_stem, write_text

_FINGERPRINT = "fingerprint.json"
_log = logging.getLogger(__name__)


class Reply(NamedTuple):
    """`seconds` is how long the agent took for it."""

    result: Any
    seconds: float


class AnswerCache:
    """With `only_batch`, it gives no answer but those that were stored under that same mark."""

    def __init__(
        self, root: Path, agent: Agent, fingerprint: Fingerprint, only_batch: str | None = None
    ) -> None:
        self._agent, self._fingerprint, self._batch = agent, fingerprint, only_batch
        self._folder = root / file_stem(agent.name) / digest_of(fingerprint)

    def place_of(self, identity: Callable[[], Any]) -> Path | None:
        """None for an input that cannot be told from others."""
        try:
            key = json.dumps(identity(), default=_content)
        except (TypeError, ValueError, AttributeError, pickle.PicklingError):
            return None
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"

    def read(self, place: Path) -> Reply | None:
        """A damaged answer counts as none. Before the first miss, a notice says what changed."""
        with suppress(OSError, ValueError, TypeError, LookupError):
            stored = json.loads(place.read_bytes())
            if self._batch in (None, stored["batch"]):
                result = result_of(stored, plain=is_plain(self._agent))
                return Reply(result, float(stored["seconds"]))
        if not (self._folder / _FINGERPRINT).exists():
            self._say_what_changed()
            write_text(self._folder / _FINGERPRINT, json.dumps(self._fingerprint, indent=1))
        return None

    def write(self, place: Path, answer: Reply) -> None:
        """A plain result that JSON would change is not kept."""
        plain = is_plain(self._agent)
        message = {"result": answer.result} if plain else reply(answer.result)
        message |= {"seconds": answer.seconds, "batch": self._batch}
        try:
            text = json.dumps(message)
        except (TypeError, ValueError):
            return
        if not plain or json.loads(text) == message:
            # What is half written is no JSON, and so counts as missing. A draft would be slow.
            with failing_to_write(place), place.open("w", encoding="ascii") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())

    def _say_what_changed(self) -> None:
        with suppress(OSError, ValueError, TypeError):  # there is no earlier one that can be read
            earlier = self._folder.parent.glob(f"*/{_FINGERPRINT}")
            latest = json.loads(max(earlier, key=lambda file: file.stat().st_mtime).read_bytes())
            if changed := changed_parts(latest, self._fingerprint):
                notice = '"%s" is asked again: its cached answers are from before a change in %s.'
                _log.warning(notice, self._agent.name, listed(changed))


def _content(value: object) -> str:
    """Stands for a value that JSON cannot hold. Its `repr` would not do: arrays abbreviate it."""
    if isinstance(value, set | frozenset):  # their order depends on the process's hash seed
        return repr(sorted(json.dumps(member, default=_content) for member in value))
    return hashlib.sha256(pickle.dumps(value)).hexdigest()
