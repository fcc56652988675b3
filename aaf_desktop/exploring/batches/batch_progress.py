"""What a batch says while it runs: texts done, calls and tokens spent, and the time left."""

from __future__ import annotations

import time
from collections.abc import Hashable

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import counted
from aaf_desktop.exploring.calls.ledger import Ledger

_LEDGER_EVERY = 0.25  # seconds
_FIRST_GUESS = 3.0
_STEPS = 1000  # of the bar, for each text


class BatchProgress:
    """`hear` may be called from any thread. Texts that were kept say nothing of the pace."""

    def __init__(self, texts: int, ledger: Ledger, progress: Progress) -> None:
        self._texts, self._ledger, self._progress = texts, ledger, progress
        self.latest: tuple[str, int, int] = ("Starting", 0, 0)
        self._shares: dict[int, dict[Hashable, float]] = {}
        self._spent: list[str] = []
        self._next_look = 0.0
        self.begin(0)

    def begin(self, kept: int) -> None:
        self._kept, self._began = kept, time.monotonic()

    def hear(self, text: int, part: int | None, message: str, done: int, total: int) -> None:
        self.latest = (message, done, total)
        if total and message == "Exploring":
            self._shares.setdefault(text, {})[part] = done / total

    def forget(self, text: int) -> None:
        self._shares.pop(text, None)

    def report(self, done: int) -> None:
        message, step, steps = self.latest
        shares = ([*parts.values()] for parts in [*self._shares.values()])
        ahead = done + sum(sum(parts) / len(parts) for parts in shares if parts)
        if self._texts > 1 or message == "Exploring":
            message = "Exploring"
            step, steps = round(min(ahead, self._texts) * _STEPS), self._texts * _STEPS
        texts = [f"{done:,} of {self._texts:,} texts done"] if self._texts > 1 else []
        facts = ", ".join([*texts, *self._spending(), *self._time_left(ahead)])
        self._progress(f"{message}: {facts}" if facts else message, step, steps)

    def _spending(self) -> list[str]:
        if time.monotonic() > self._next_look:
            with self._ledger.totals() as totals:
                counts = {"call": totals.calls, "token": totals.tokens}
            self._spent = [counted(count, unit) for unit, count in counts.items() if count]
            self._next_look = time.monotonic() + _LEDGER_EVERY
        return self._spent

    def _time_left(self, ahead: float) -> list[str]:
        taken = time.monotonic() - self._began
        if taken < _FIRST_GUESS or not self._kept < ahead < self._texts:
            return []
        seconds = taken * (self._texts - ahead) / (ahead - self._kept)
        if seconds < 90:
            return [f"about {max(5, round(seconds / 5) * 5)} s left"]
        minutes = seconds / 60
        return [
            f"about {minutes:.0f} min left" if minutes < 90 else f"about {minutes / 60:.1f} h left"
        ]
