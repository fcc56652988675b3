"""Which words stand out on a screen: the word in question, and where near-twins differ."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations

Pieces = list[str]
"""A text cut up so that every second piece, beginning with the second, is marked."""

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese: by character
# A closing mark stands alone, so that "please" and "please." do not differ as words.
_WORD = re.compile(rf"[^\s{_UNSPACED}]*[^\s{_UNSPACED}.,!?]|\S")
_FEWEST_WORDS = 4  # in shorter candidates, the difference is plain at a glance
_LEAST_ALIKE = 0.6  # the share of words that near-twins have in common


def pieces_around(text: str, span: tuple[int, int] | None) -> Pieces:
    return [text[: span[0]], text[span[0] : span[1]], text[span[1] :]] if span else [text]


def differing_words(titles: Sequence[str]) -> list[Pieces]:
    """Mark in each title the words that some nearly identical title lacks."""
    matches = [list(_WORD.finditer(title)) for title in titles]
    words = [[match.group() for match in found] for found in matches]
    marked: list[set[int]] = [set() for _ in titles]
    for a, b in combinations(range(len(titles)), 2):
        if max(len(words[a]), len(words[b])) < _FEWEST_WORDS:
            continue
        matcher = SequenceMatcher(None, words[a], words[b], autojunk=False)
        if matcher.quick_ratio() >= _LEAST_ALIKE and matcher.ratio() >= _LEAST_ALIKE:
            for operation, a_start, a_stop, b_start, b_stop in matcher.get_opcodes():
                if operation != "equal":
                    marked[a].update(range(a_start, a_stop))
                    marked[b].update(range(b_start, b_stop))
    return [
        _cut(title, [found[n].span() for n in sorted(own)])
        for title, found, own in zip(titles, matches, marked, strict=True)
    ]


def _cut(title: str, spans: Sequence[tuple[int, int]]) -> Pieces:
    pieces, done = [], 0
    for start, stop in spans:
        pieces += [title[done:start], title[start:stop]]
        done = stop
    return [*pieces, title[done:]]
