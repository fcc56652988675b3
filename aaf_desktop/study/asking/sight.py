"""What of a screen's lines has been in view, so that nothing unseen gets a class.

resources/study/page/sight.js does the same in the browser.
"""

from __future__ import annotations

import math
import time
from typing import NamedTuple

GLANCE = 0.4
"""Seconds before what has just appeared can be answered. A double press or tap is shorter."""
CLIPPED = 6
"""Pixels of a line that may be out of view."""
SLICES = 500
"""A line is followed in so many slices of its height, which hold at any size of the text."""


class Extent(NamedTuple):
    """From the top to the bottom of something in a scrolling list, in pixels."""

    top: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_in(self, view: Extent) -> bool:
        """Whether it is whole in view or, if it is long, takes up most of the view."""
        visible = min(self.bottom, view.bottom) - max(self.top, view.top)
        return visible >= self.height - CLIPPED or visible > view.height / 2


class Glance:
    """The moment after something has appeared, in which no key can be meant for it."""

    def __init__(self) -> None:
        self._began = -math.inf

    def begin(self) -> None:
        self._began = time.monotonic()

    @property
    def is_over(self) -> bool:
        return time.monotonic() - self._began >= GLANCE


class LineSight:
    def __init__(self) -> None:
        self._unseen = list(range(SLICES))
        self.glance = Glance()

    def note(self, words: Extent, view: Extent) -> None:
        top, bottom = view.top - CLIPPED, view.bottom + CLIPPED
        unseen = [n for n in self._unseen if not top <= _middle(n, words) <= bottom]
        if len(unseen) < len(self._unseen):
            self._unseen = unseen
            self.glance.begin()

    @property
    def is_whole(self) -> bool:
        return not self._unseen

    def first_unseen(self, words: Extent) -> float:
        return _middle(self._unseen[0], words)


def _middle(number: int, words: Extent) -> float:
    return words.top + (number + 0.5) * words.height / SLICES
