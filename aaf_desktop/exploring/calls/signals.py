"""Errors that say what is to become of a call, or of its batch. Any other fails one branch."""

from __future__ import annotations

from aaf_desktop.basics.errors import AafError


class TryAgain(AafError):
    """The cause may pass. `after` is how many seconds the service asks us to wait."""

    def __init__(self, cause: str, after: float | None = None, *, remedy: str | None = None):
        super().__init__(cause, remedy=remedy)
        self.after = after


class ReplyLost(TryAgain):
    """The service may have done the work, so the call counts for the most that it can spend."""


class StopBatch(AafError):
    """Every further call would fail alike, as after a refused key."""


class UsedUp(AafError):
    """The limit on calls or tokens allows no more. The text has not failed, but is still to do."""
