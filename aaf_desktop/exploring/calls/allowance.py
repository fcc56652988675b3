"""Holding calls to the limits on calls and tokens, while several are under way."""

from __future__ import annotations

import threading
import time
from dataclasses import replace

from aaf_desktop.basics.words import counted
from aaf_desktop.exploring.calls.call_settings import CallSettings
from aaf_desktop.exploring.calls.ledger import Ledger, Totals
from aaf_desktop.exploring.calls.signals import UsedUp

_REMEDY = "Raise it, and repeat the command. Finished texts and cached answers are kept."
_LOOK_EVERY = 0.1  # seconds
_PATIENCE = 60.0


class Allowance:
    """A call sets aside what it may spend, and gives back the rest when it has ended.

    An agent that names no bound is taken to spend as much as its dearest call so far, so its first
    call goes alone.
    """

    def __init__(self, settings: CallSettings, ledger: Ledger) -> None:
        self._settings, self._ledger = settings, ledger
        self._changed = threading.Condition()
        self._dearest: dict[str, int] = {}
        self._under_way: list[str] = []
        self._seen, self._seen_since = Totals(), 0.0

    def begin(self, agent: str, bound: int | None) -> int:
        """Count a call, and return the tokens that are set aside for it."""
        with self._changed:
            while (set_aside := self._granted(agent, bound)) is None:
                self._changed.wait(None if self._under_way else _LOOK_EVERY)
            self._under_way.append(agent)
            return set_aside

    def _granted(self, agent: str, bound: int | None) -> int | None:
        """None says to wait for a call that is under way."""
        max_calls, max_tokens = self._settings.max_calls, self._settings.max_tokens
        needed = self._dearest.get(agent) if bound is None else bound
        if max_tokens is None:
            needed = 0
        elif needed is None:
            if agent in self._under_way:
                return None
            needed = 1
        with self._ledger.totals() as totals:
            if max_calls is not None and totals.calls >= max_calls:
                raise _used_up(counted(max_calls, "call"))
            if needed and totals.tokens + totals.set_aside + needed > (max_tokens or 0):
                fits_later = totals.tokens + needed <= (max_tokens or 0)
                if self._under_way or (fits_later and self._others_go_on(totals)):
                    return None
                raise _used_up(counted(max_tokens or 0, "token"))
            totals.calls += 1
            totals.set_aside += needed
        return needed

    def _others_go_on(self, totals: Totals) -> bool:
        """A worker that has died never gives back what it has set aside."""
        if totals != self._seen:
            self._seen, self._seen_since = replace(totals), time.monotonic()
        return time.monotonic() - self._seen_since < _PATIENCE

    def end(self, agent: str, set_aside: int, tokens: int | None) -> None:
        """`tokens` is None for a call that failed and cost nothing."""
        with self._changed:
            self._under_way.remove(agent)
            self._changed.notify_all()
            if tokens is not None:
                self._dearest[agent] = max(self._dearest.get(agent, 0), tokens)
            if tokens or set_aside:
                with self._ledger.totals() as totals:
                    totals.tokens += tokens or 0
                    totals.set_aside -= set_aside


def _used_up(limit: str) -> UsedUp:
    return UsedUp(f"the limit of {limit} is used up", remedy=_REMEDY)
