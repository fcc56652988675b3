"""What stands out on a screen: the word in question, where near-twins differ, and code."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, combinations, pairwise
from typing import NamedTuple

from aaf_desktop.views.reading.markup import is_bare_code

Pieces = list[str]
"""A text cut up so that every second piece, beginning with the second, is marked."""

MARKS_EXPLAINED = "Yellow marks only show where candidates differ."

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese: by character
# A closing mark stands alone, so that "please" and "please." do not differ as words.
# A word that begins a line takes its indentation along, on which code depends.
_WORD = re.compile(rf"(?m)(?:^[ \t]+)?(?:[^\s{_UNSPACED}]*[^\s{_UNSPACED}.,!?]|\S)")
_CODE = re.compile(r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)|^\|[^\n]*\|$|`[^`\n]+`")
_FEWEST_WORDS = 4  # in shorter candidates, the difference is plain at a glance
_LEAST_ALIKE = 0.6  # the share of words that near-twins have in common


class Stretch(NamedTuple):
    text: str
    is_marked: bool
    is_code: bool


def stretches_of(pieces: Pieces) -> list[Stretch]:
    """Cut the pieces further, where code begins and ends. No character is dropped or added."""
    text = "".join(pieces)
    spans = (
        [(0, len(text))] if is_bare_code(text) else [code.span() for code in _CODE.finditer(text)]
    )
    code_edges = [edge for span in spans for edge in span]
    mark_edges = list(accumulate(map(len, pieces)))
    return [
        Stretch(
            text[start:stop],
            is_marked=bisect_right(mark_edges, start) % 2 == 1,
            is_code=bisect_right(code_edges, start) % 2 == 1,
        )
        for start, stop in pairwise(sorted({0, *mark_edges, *code_edges}))
    ]


def pieces_around(text: str, span: tuple[int, int] | None) -> Pieces:
    return [text[: span[0]], text[span[0] : span[1]], text[span[1] :]] if span else [text]


def differing_words(titles: Sequence[str]) -> list[Pieces]:
    """Mark in each title the words that some nearly identical title lacks."""
    matches = [list(_WORD.finditer(title)) for title in titles]
    words = [[match.group() for match in title] for title in matches]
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
        _cut(title, [in_title[n].span() for n in sorted(differing)])
        for title, in_title, differing in zip(titles, matches, marked, strict=True)
    ]


def _cut(title: str, spans: Sequence[tuple[int, int]]) -> Pieces:
    pieces, done = [], 0
    for start, stop in spans:
        pieces += [title[done:start], title[start:stop]]
        done = stop
    return [*pieces, title[done:]]
