"""Marking a value's differences and its word errors, and shortening it around them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from aaf_desktop.basics.words import shorten
from aaf_desktop.measuring.word_errors import align_words
from aaf_desktop.trees.gold.references import normalised_value
from aaf_desktop.views.reading.differing import UNSPACED, Span

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}()\[\]{{}}<>=,.;:!?&|/\"]+|\S")
_LETTER = re.compile(r"[^\W_]")
_CONTROL = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_NO_BREAK_SPACE = "\u00a0"
_COMPARED = 6000  # characters; a label shows far fewer, and the Reader compares all
_QUOTED = 56  # characters
_CONTEXTS = (60, 40, 25, 15, 10)  # characters kept on each side of a mark, from most to least


@dataclass(frozen=True)
class MarkedText:
    """`marks` say where it differs from another value, and `errors` where from the reference.

    An error without length is the place of a missing word.
    """

    text: str
    marks: tuple[Span, ...] = ()
    errors: tuple[Span, ...] = ()

    def part(self, start: int, stop: int) -> MarkedText:
        def within(spans: tuple[Span, ...]) -> tuple[Span, ...]:
            return tuple(
                (max(a, start) - start, min(b, stop) - start)
                for a, b in spans
                if (a < stop and b > start) or start < a == b == stop or a == b == start == 0
            )

        return MarkedText(self.text[start:stop], within(self.marks), within(self.errors))


class ReferenceWords(NamedTuple):
    """What a layer's word errors are measured against."""

    references: tuple[str, ...]
    normalise: bool

    def errors_in(self, value: str) -> list[Span]:
        """Each wrong word, and each place where words are missing."""
        if max(map(len, (value, *self.references))) > _COMPARED:
            return []
        spelt = normalised_value if self.normalise else str
        places = (
            word.span() for word in re.finditer(r"\S+", value) for _ in spelt(word[0]).split()
        )
        errors, span = [], (0, 0)
        for word in align_words(value, self.references, normalise=self.normalise):
            span = (span[1], span[1]) if word.fate == "deleted" else next(places)
            if word.fate != "right":
                errors.append(span)
        return list(dict.fromkeys(errors))

    def added_to(self, marked: MarkedText, value: str) -> MarkedText:
        """`marked` shows the value, with other white space."""
        line = one_line(value[: _COMPARED + 1])
        if len(value) > _COMPARED or not (errors := self.errors_in(line)):
            return marked
        shown = [n for n, character in enumerate(marked.text) if not character.isspace()]

        def moved(start: int, stop: int) -> Span:
            first, last = (edge - line.count(" ", 0, edge) for edge in (start, stop))
            end = shown[last - 1] + 1 if last else 0
            return shown[first] if start < stop else end, end

        return replace(marked, errors=tuple(moved(*span) for span in errors))


def joined(parts: Iterable[MarkedText], separator: str = "") -> MarkedText:
    texts: list[str] = []
    marks: list[Span] = []
    errors: list[Span] = []
    shift = 0
    for part in parts:
        texts.append(part.text)
        marks += [(start + shift, stop + shift) for start, stop in part.marks]
        errors += [(start + shift, stop + shift) for start, stop in part.errors]
        shift += len(part.text) + len(separator)
    return MarkedText(separator.join(texts), tuple(marks), tuple(errors))


def one_line(value: str) -> str:
    """Without control characters, which no font shows and no SVG file may hold."""
    return " ".join(_CONTROL.sub(" ", value).split())


def marked_against(value: str, other: str, *, always: bool = False) -> MarkedText:
    """Mark the words that `other` lacks, and a space where it has more.

    Values that have little in common get no marks, which would say nothing, unless `always`.
    """
    from rapidfuzz.distance import Indel, Prefix

    if max(len(value), len(other)) > _COMPARED:
        start = max(min(Prefix.similarity(value, other), len(value)) - _COMPARED // 2, 0)
        value, other = (
            ("… " if start else "") + whole[start : start + _COMPARED] for whole in (value, other)
        )
    text = one_line(value)
    tokens, theirs = list(_TOKEN.finditer(text)), _TOKEN.findall(other)
    mine = [token.group() for token in tokens]
    if mine == theirs and value != other and "\n" in value and "\n" in other:
        # On one line, a wrong indentation would not show.
        return joined([_wholly_marked("other white space:"), MarkedText(text)], " ")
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


def label_line(value: str) -> str:
    """As much of a value as any label can show, on one line."""
    return one_line(value[:_COMPARED])


def _count_words(tokens: Iterable[str]) -> int:
    return len(list(filter(_LETTER.search, tokens)))


def _wholly_marked(text: str) -> MarkedText:
    return MarkedText(text, ((0, len(text)),))


def condensed(marked: MarkedText, width: int) -> MarkedText:
    """At most `width` characters. What is far from any mark is left out first."""
    if len(marked.text) <= width:
        return marked
    if not (marked.marks or marked.errors):
        return MarkedText(shorten(marked.text, width))
    shorter = marked
    for context in _CONTEXTS:
        if (shorter.marks or shorter.errors or [(0, 0)])[-1][1] < width:
            break
        shorter = _around_marks(marked, context)
    if len(shorter.text) <= width:
        return shorter
    return joined([shorter.part(0, width - 1), MarkedText("…")])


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
    kept_from = 0
    for start, stop in marked.marks or marked.errors:
        between = marked.text[written:start]
        if len(between) > (2 * context if written else context) + 3:
            head = between[:context].rsplit(" ", 1)[0] if written else ""
            gap = MarkedText(" … " if written else "… ")
            parts += [marked.part(kept_from, written + len(head)), gap]
            kept_from = start - len(between[-context:].split(" ", 1)[-1])
        written = stop
    return joined([*parts, marked.part(kept_from, len(marked.text))])
