"""The texts that templates were filled from, as a help to whoever judges near misses."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import locate, shorten
from aaf_desktop.files.decoding import read_lines

_AROUND = 130  # characters


def read_stories(path: Path, messages: Collection[str]) -> dict[str, str]:
    """Each story begins with a line that starts with its message id."""
    stories: dict[str, list[str]] = {}
    words: list[str] = []
    for _, line in read_lines(path):
        first = line.split()[0].upper()
        if first in messages:
            words = stories[first] = []
        else:
            words += line.split()
    if not stories:
        remedy = "Begin each story with a line that holds its message id."
        raise AafError("no message of the key is in this file", file=path, remedy=remedy)
    return {message: " ".join(words) for message, words in stories.items()}


def excerpt(story: str, strings: Iterable[str]) -> tuple[str, tuple[int, int] | None]:
    """The passage around the first of the strings that the story has, or else its beginning."""
    span = next(filter(None, (locate(story, string, None) for string in strings)), None)
    if span is None:
        return shorten(story, 2 * _AROUND), None
    start = story.rfind(" ", 0, max(0, span[0] - _AROUND)) + 1
    stop = story.find(" ", span[1] + _AROUND)
    before = ("… " if start else "") + story[start : span[0]]
    after = story[span[1] :] if stop < 0 else f"{story[span[1] : stop]} …"
    marked = story[span[0] : span[1]]
    return before + marked + after, (len(before), len(before + marked))
