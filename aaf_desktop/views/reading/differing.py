"""Where two long values differ, down to their white space."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from aaf_desktop.basics.progress import Progress, quiet

Span = tuple[int, int]

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, which differ by characters
_LETTERS = rf"[^\W{UNSPACED}]+"
_TOKEN = re.compile(rf"{_LETTERS}(?:['’]{_LETTERS})?|[ \t]+|.", re.DOTALL)
_AT_ONCE = 3000  # items of each side; aligning more in one call would stall other threads
_BRIDGED = 3  # shared characters, such as ", ", that do not part two differences


def differing_spans(
    value: str, other: str, progress: Progress = quiet
) -> tuple[list[Span], list[Span]]:
    """What each has that the other lacks. They are equal if both lists are empty.

    >>> differing_spans("if a:\\n    b", "if a:\\n  b")
    ([(6, 10)], [(6, 8)])
    """
    mine: list[Span] = []
    theirs: list[Span] = []
    lines = (text.splitlines(keepends=True) for text in (value, other))
    for (start, stop), (other_start, other_stop) in _unshared(*lines):
        tokens = _tokens(value[start:stop]), _tokens(other[other_start:other_stop])
        for here, there in _unshared(*tokens):
            progress("Comparing")
            _add(mine, value, start + here[0], start + here[1])
            _add(theirs, other, other_start + there[0], other_start + there[1])
    return mine, theirs


def _tokens(text: str) -> list[str]:
    return [token.group() for token in _TOKEN.finditer(text)]


def _add(spans: list[Span], text: str, start: int, stop: int) -> None:
    if start == stop:
        return
    if spans and start - spans[-1][1] <= _BRIDGED and not text[spans[-1][1] : start].strip(" ,.\n"):
        start = spans.pop()[0]
    spans.append((start, stop))


def _unshared(mine: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[Span, Span]]:
    """The stretches of characters, one of each side, that lie between the shared items."""
    my_ends, their_ends = ([0, *accumulate(map(len, items))] for items in (mine, theirs))
    done = their_done = 0
    for start, their_start, size in [*_shared(mine, theirs), (len(mine), len(theirs), 0)]:
        if (done, their_done) != (start, their_start):
            yield (my_ends[done], my_ends[start]), (their_ends[their_done], their_ends[their_start])
        done, their_done = start + size, their_start + size


def _shared(mine: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Where equal items begin on both sides, and how many they are; found window by window."""
    from rapidfuzz.distance import Indel

    at = their_at = 0
    while at < len(mine) and their_at < len(theirs):
        steps = Indel.opcodes(mine[at : at + _AT_ONCE], theirs[their_at : their_at + _AT_ONCE])
        blocks = steps.as_matching_blocks()[:-1]
        if max(len(mine) - at, len(theirs) - their_at) > _AT_ONCE:
            # Near a window's end, an item may have its partner in the next one.
            blocks = [x for x in blocks if min(x.a, x.b) < _AT_ONCE // 2] or blocks
        yield from ((at + block.a, their_at + block.b, block.size) for block in blocks)
        last = blocks[-1] if blocks else None
        at += last.a + last.size if last else _AT_ONCE
        their_at += last.b + last.size if last else _AT_ONCE
