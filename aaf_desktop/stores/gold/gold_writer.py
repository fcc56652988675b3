"""Saving the gold of a long job as it arrives, in time that grows only with the job."""

from __future__ import annotations

import time
from types import TracebackType

from aaf_desktop.stores.adding.gold_merging import AddedJudgments
from aaf_desktop.stores.store import Store
from aaf_desktop.trees.gold.judgments import Judgment, Judgments, Subject, Verdicts
from aaf_desktop.trees.text_ids import TextKey

_WORK_PER_SAVE = 20  # times as long as the last save took


class GoldWriter:
    """A folder's judgments are one file, so saving after every text would be quadratic.

    What waits is saved when the `with` block ends, however it ends.
    """

    def __init__(self, store: Store, origin: str) -> None:
        self._store, self._origin = store, origin
        self._waiting: dict[TextKey, dict[Subject, Judgment]] = {}
        self._next_save = 0.0

    def add(self, text: TextKey, verdicts: Verdicts) -> None:
        if verdicts:
            labels = {about: Judgment(verdict, "import") for about, verdict in verdicts.items()}
            self._waiting.setdefault(text, {}).update(labels)
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        if self._waiting:
            began = time.monotonic()
            added = AddedJudgments(Judgments(self._waiting, self._origin))
            self._store.update_judgments(added.texts, added)
            self._waiting = {}
            self._next_save = time.monotonic() + _WORK_PER_SAVE * (time.monotonic() - began)

    def __enter__(self) -> GoldWriter:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.save()
