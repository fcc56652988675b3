"""A value cut into lines and stretches of one look, ready to be shown as plain text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.views.reading.differing import Span
from aaf_desktop.views.reading.markup import LineKind, Look, SourceLine, source_lines

MISSING_WORD = "‸"
_LONGEST_LINE = 2000  # characters; a longer paragraph takes too long to lay out in one piece
_MOST_CELLS = 12
_SIGNS = {" ": "·", "\t": "→\t", "\n": "↵", "\r": "␍"}
_CONTROLS = dict.fromkeys((*range(9), *range(11, 32), 8233, 64976, 64977), "�")
_NOT_SHOWN = str.maketrans(_CONTROLS | {ord("\n"): "", ord("\r"): ""})


class StyledWords(NamedTuple):
    text: str
    look: Look


class StyledLine(NamedTuple):
    """Only a table's row has several cells."""

    kind: LineKind
    cells: list[list[StyledWords]]


def typeset(
    text: str,
    differences: Sequence[Span] = (),
    errors: Sequence[Span] = (),
    *,
    as_written: bool = False,
    progress: Progress = quiet,
) -> list[StyledLine]:
    """No difference is hidden, be it white space or a sign of Markdown.

    An error without length is the place of a missing word.
    """
    lines = list(source_lines(text, as_written=as_written))
    looks = np.zeros(len(text) + 1, np.uint8)
    for start, stop, look in (each for line in lines for each in line.looks):
        looks[start:stop] |= look.value
    for start, stop in differences:
        looks[start:stop] |= Look.DIFFERS.value
        shown = zip(text[start:stop], looks[start:stop] & Look.HIDDEN.value, strict=True)
        if not any(_is_visible(character) and not is_hidden for character, is_hidden in shown):
            looks[start:stop] = looks[start:stop] & (~Look.HIDDEN).value | Look.SPELT_OUT.value
    _add_errors(looks, errors)
    styled: list[StyledLine] = []
    for line in lines:
        progress("Setting the text")
        styled += _styled_lines(text, looks, line)
    if looks[-1]:
        styled = styled or [StyledLine("prose", [[]])]
        styled[-1].cells[-1].append(StyledWords(MISSING_WORD, Look.WRONG))
    return styled


def marked_line(text: str, differences: Sequence[Span], errors: Sequence[Span]) -> StyledLine:
    """A label, in which no sign is Markdown's."""
    looks = np.zeros(len(text) + 1, np.uint8)
    for start, stop in differences:
        looks[start:stop] = Look.DIFFERS.value
    _add_errors(looks, errors)
    return StyledLine("prose", [_words(text, looks, 0, len(text) + bool(looks[-1]))])


def _add_errors(looks: NDArray[np.uint8], errors: Sequence[Span]) -> None:
    for start, stop in errors:
        looks[start:stop] |= Look.WRONG.value
        looks[start] |= 0 if start < stop else Look.AFTER_MISSING_WORD.value


def _is_visible(character: str) -> bool:
    return character.isprintable() and character != " "


def _styled_lines(text: str, looks: NDArray[np.uint8], line: SourceLine) -> Iterator[StyledLine]:
    kind, start, stop, _ = line
    own_looks = looks[start:stop]
    if (own_looks & Look.HIDDEN.value).all():
        return
    if kind == "row" and stop - start <= _LONGEST_LINE:
        bars = [n for n in range(start, stop) if text[n] == "|" and not looks[n] & Look.CODE.value]
        if 2 < len(bars) <= _MOST_CELLS and not (own_looks & Look.SPELT_OUT.value).any():
            yield StyledLine(kind, [_words(text, looks, a + 1, b) for a, b in pairwise(bars)])
            return
    while start < stop:
        end = start + _LONGEST_LINE
        end = stop if end >= stop else text.rfind(" ", start, end) + 1 or end
        yield StyledLine("prose" if kind == "row" else kind, [_words(text, looks, start, end)])
        start = end


def _words(text: str, looks: NDArray[np.uint8], start: int, stop: int) -> list[StyledWords]:
    changes = np.flatnonzero(np.diff(looks[start:stop])) + start + 1
    words = []
    for begin, end in pairwise([start, *changes.tolist(), stop]):
        look, shown = Look(int(looks[begin])), text[begin:end]
        if Look.AFTER_MISSING_WORD in look:
            words.append(StyledWords(MISSING_WORD, Look.WRONG))
        if Look.SPELT_OUT in look:
            shown = "".join(
                c if _is_visible(c) else _SIGNS.get(c, f"<U+{ord(c):04X}>") for c in shown
            )
        if Look.HIDDEN not in look and (shown := shown.translate(_NOT_SHOWN)):
            words.append(StyledWords(shown, look))
    return words
