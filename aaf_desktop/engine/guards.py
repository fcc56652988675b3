"""For slow or paid agents: a disk cache, retries, and a cap on the number of calls."""

from __future__ import annotations

import copy
import hashlib
import inspect
import json
import pickle
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aaf_desktop.engine.agent import Agent, AgentWrapper, NoHypotheses, as_sets
from aaf_desktop.engine.messages import reply, request, result_of
from aaf_desktop.engine.pipeline import Pipeline, PipelineSource
from aaf_desktop.files.writing import file_stem, write_text
from aaf_desktop.model.errors import AafError, Cancelled
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.text_ids import fingerprint
from aaf_desktop.model.words import counted

_FIRST_PAUSE = 0.25  # seconds before the first retry; doubled each time
_LONGEST_PAUSE = 30.0


@dataclass(frozen=True)
class GuardedSource:
    """A pipeline whose calls are guarded. `max_calls` counts retries, but no cached answers."""

    source: PipelineSource
    cache: Path | None = None
    retries: int = 0
    max_calls: int | None = None

    def load(self, progress: Progress = quiet) -> Pipeline:
        pipeline = copy.copy(self.source.load(progress))
        meter = _CallCounter(self.max_calls)
        # Without the fingerprint of the whole pipeline: one changed agent spares the others.
        context = [pipeline.model, {**pipeline.options, "fingerprint": None}]
        pipeline.agents = tuple(_GuardedAgent(a, self, meter, context) for a in pipeline.agents)
        return pipeline


def guarded(
    source: PipelineSource, cache: Path | None, retries: int, max_calls: int | None
) -> PipelineSource:
    """The source itself where nothing is asked, since guarding slows quick agents down."""
    if cache or retries or max_calls is not None:
        return GuardedSource(source, cache and cache.resolve(), retries, max_calls)
    return source


@dataclass
class _CallCounter:
    limit: int | None
    calls: int = 0

    def take(self) -> None:
        if self.limit is not None and self.calls >= self.limit:
            remedy = "Raise it. With a cache, the calls made so far are not made again."
            raise AafError(f"the limit of {counted(self.limit, 'call')} is used up", remedy=remedy)
        self.calls += 1


class _GuardedAgent(AgentWrapper):
    def __init__(
        self, inner: Agent, guards: GuardedSource, meter: _CallCounter, context: object
    ) -> None:
        super().__init__(inner)
        self._guards, self._meter = guards, meter
        self._identity = [_identity(inner), context] if guards.cache else None

    def __call__(self, *inputs: Any) -> Any:
        path = self._cache_path(inputs)
        if path:
            with suppress(OSError, ValueError, TypeError):
                return result_of(json.loads(path.read_bytes()), plain=self.plain)
        result = self._tried(inputs)
        if path and (
            text := _lossless({"result": result} if self.plain else reply(result), self.plain)
        ):
            write_text(path, text)
        return result

    def _cache_path(self, inputs: tuple[Any, ...]) -> Path | None:
        if self._guards.cache is None:
            return None
        try:
            key = json.dumps([self._identity, request(self.requires, inputs)], default=_content)
        except (TypeError, ValueError, AttributeError, pickle.PicklingError):
            return None  # an input that cannot be told from others is not cached
        return self._guards.cache / file_stem(self.name) / f"{fingerprint(key, 32)}.json"

    def _tried(self, inputs: tuple[Any, ...]) -> Any:
        attempt = 0
        while True:
            self._meter.take()
            try:
                result = self.inner(*inputs)
                whole = self.plain or isinstance(result, NoHypotheses)
                return result if whole else as_sets(result, self.name)
            except (KeyboardInterrupt, Cancelled):
                raise
            except BaseException:
                if attempt >= self._guards.retries:
                    raise
            time.sleep(min(_FIRST_PAUSE * 2**attempt, _LONGEST_PAUSE))
            attempt += 1


def _content(value: object) -> str:
    """Stands for a value that JSON cannot hold. Its `repr` would not do: arrays abbreviate it."""
    return hashlib.sha256(pickle.dumps(value)).hexdigest()


def _lossless(message: dict[str, Any], plain: bool) -> str | None:
    """The message as JSON, unless it is a plain result that JSON would change."""
    with suppress(TypeError, ValueError):
        text = json.dumps(message)
        if not plain or json.loads(text) == message:
            return text
    return None


def _identity(agent: object) -> object:
    """An agent's code and settings: when they change, its cached answers no longer hold."""
    settings = {
        key: _identity(value) if key == "inner" else value
        for key, value in getattr(agent, "__dict__", {}).items()
        if key == "inner" or (not key.startswith("_") and _is_setting(value))
    }
    kind: Any = agent if inspect.isroutine(agent) else type(agent)
    with suppress(OSError, TypeError):
        return [inspect.getsource(kind), settings]
    return [kind.__qualname__, settings]


def _is_setting(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _is_setting(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_setting, value))
    return isinstance(value, str | int | float | Path | None)
