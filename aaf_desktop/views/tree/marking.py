"""Marking the words in which a value differs from another, and shortening it around them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from aaf_desktop.basics.words import shorten

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, which differ by characters
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}()\[\]{{}}<>=,.;:!?&|/\"]+|\S")
_CONTROL = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_NO_BREAK_SPACE = "\u00a0"
_QUOTED = 56  # characters
_CONTEXTS = (60, 40, 25, 15, 10)  # characters kept on each side of a mark, from most to least


@dataclass(frozen=True)
class MarkedText:
    """One line of text. Each mark is a start and a stop in it."""

    text: str
    marks: tuple[tuple[int, int], ...] = ()


def joined(parts: Iterable[MarkedText], separator: str = "") -> MarkedText:
    texts: list[str] = []
    marks: list[tuple[int, int]] = []
    shift = 0
    for part in parts:
        texts.append(part.text)
        marks += [(start + shift, stop + shift) for start, stop in part.marks]
        shift += len(part.text) + len(separator)
    return MarkedText(separator.join(texts), tuple(marks))


def one_line(value: str) -> str:
    """Without control characters, which no font shows and no SVG file may hold."""
    return " ".join(_CONTROL.sub(" ", value).split())


def marked_against(value: str, other: str, *, always: bool = False) -> MarkedText:
    """Mark the words that `other` lacks, and a space where it has more.

    Values that have little in common get no marks, which would say nothing, unless `always`.
    """
    from rapidfuzz.distance import Indel

    text = one_line(value)
    tokens, theirs = list(_TOKEN.finditer(text)), _TOKEN.findall(other)
    mine = [token.group() for token in tokens]
    if mine == theirs or not mine:
        return MarkedText(text)
    blocks = Indel.opcodes(mine, theirs).as_matching_blocks()
    shared = _count_words(token for b in blocks for token in mine[b.a : b.a + b.size])
    if not shared or 2 * shared < min(_count_words(mine), _count_words(theirs)):
        return MarkedText(text, ((0, len(text)),) if always else ())
    parts = []
    my_next = their_next = written = 0
    for block in blocks:
        if block.a > my_next:
            start, stop = tokens[my_next].start(), tokens[block.a - 1].end()
            parts += [MarkedText(text[written:start]), _wholly_marked(text[start:stop])]
            written = stop
        elif block.b > their_next:
            gap = tokens[my_next - 1].end() if my_next else 0
            parts += [MarkedText(text[written:gap]), _wholly_marked(_NO_BREAK_SPACE)]
            written = gap + 1 if text[gap : gap + 1] == " " else gap
        my_next, their_next = block.a + block.size, block.b + block.size
    marked = joined([*parts, MarkedText(text[written:])])
    is_confetti = len(marked.marks) > max(2, _count_words(mine) / 3)
    return MarkedText(text) if is_confetti and not always else marked


def _count_words(tokens: Iterable[str]) -> int:
    return sum(any(map(str.isalnum, token)) for token in tokens)


def _wholly_marked(text: str) -> MarkedText:
    return MarkedText(text, ((0, len(text)),))


def condensed(marked: MarkedText, width: int) -> MarkedText:
    """At most `width` characters. What is far from any mark is left out first."""
    if len(marked.text) <= width:
        return marked
    if not marked.marks:
        return MarkedText(shorten(marked.text, width))
    shorter = marked
    if marked.marks[-1][1] >= width:
        for context in _CONTEXTS:
            shorter = _around_marks(marked, context)
            if shorter.marks[-1][1] < width:
                break
    if len(shorter.text) <= width:
        return shorter
    end = width - 1
    kept = tuple((start, min(stop, end)) for start, stop in shorter.marks if start < end)
    return MarkedText(shorter.text[:end] + "…", kept)


def quotable(marked: MarkedText) -> str:
    """Short enough for a sentence: of a long text, the marked words and their neighbours."""
    if len(marked.text) > _QUOTED and marked.marks:
        marked = _around_marks(marked, _CONTEXTS[-1])
        stop = marked.text.find(" ", marked.marks[-1][1] + 2)
        if stop > 0:
            marked = MarkedText(f"{marked.text[:stop]} …")
    return shorten(marked.text, _QUOTED)


def _around_marks(marked: MarkedText, context: int) -> MarkedText:
    """Keeps all that follows the last mark, for the caller to cut where the room ends."""
    parts, written = [], 0
    for start, stop in marked.marks:
        between = marked.text[written:start]
        if len(between) > (2 * context if written else context) + 3:
            head = between[:context].rsplit(" ", 1)[0] + " " if written else ""
            between = f"{head}… {between[-context:].split(' ', 1)[-1]}"
        parts += [MarkedText(between), _wholly_marked(marked.text[start:stop])]
        written = stop
    return joined([*parts, MarkedText(marked.text[written:])])
