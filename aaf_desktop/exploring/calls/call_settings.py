"""How agents are called: how many at once, how often, and within which limits."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.places import answers_folder


@dataclass(frozen=True)
class CallSettings:
    """None of these changes a run. The limits count retries, but no cached answers.

    `cache` is a folder, True for the default folder, or False for none. With None, only the agents
    that ask for it are cached. With `fresh`, no answer of an earlier batch is taken from there.
    Without `retries`, each agent has its own number.
    """

    concurrency: int = 1
    cache: str | os.PathLike[str] | bool | None = None
    retries: int | None = None
    max_calls: int | None = None
    max_tokens: int | None = None
    fresh: bool = False

    def __post_init__(self) -> None:
        if type(self.concurrency) is not int or not 1 <= self.concurrency <= limits.CONCURRENCY:
            raise AafError(f"the concurrency must be a whole number from 1 to {limits.CONCURRENCY}")
        for name in ("retries", "max_calls", "max_tokens"):
            if (number := getattr(self, name)) is not None and not number >= 0:
                raise AafError(f"{name} must not be negative")
        if isinstance(self.cache, str | os.PathLike):  # a worker may stand in another folder
            object.__setattr__(self, "cache", Path(self.cache).resolve())

    @property
    def are_plain(self) -> bool:
        """Whether a quick agent may simply be called."""
        is_limited = self.max_calls is not None or self.max_tokens is not None
        return self.concurrency == 1 and not (self.cache or self.retries or is_limited)

    def cache_for(self, agent: object) -> Path | None:
        if isinstance(self.cache, Path):
            return self.cache
        is_cached = getattr(agent, "caches", False) is True if self.cache is None else self.cache
        return answers_folder() if is_cached else None
