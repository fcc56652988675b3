"""Which characters of a value are Markdown's signs, and what they make of the others.

The value is styled where it stands, and not rendered: a renderer would join its lines, and take
the backslashes and stars of its formulas for its own.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntFlag
from typing import Literal, NamedTuple


class Look(IntFlag):
    PLAIN = 0
    BOLD = 1
    ITALIC = 2
    CODE = 4
    HIDDEN = 8
    DIFFERS = 16
    SPELT_OUT = 32
    """A difference that is shown by signs, since it would be invisible."""
    WRONG = 64
    AFTER_MISSING_WORD = 128


LineKind = Literal["prose", "heading", "code", "row", "remark"]

_INDENTED_BLOCK = re.compile(r"[:{][ \t\r]*\n[ \t]+(?![-*•]\s|\d+[.)]\s)\S")
_BODY = ("    ", "\t")  # of a function, as HumanEval's completions begin
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})[^`]*")
_HEADING = re.compile(r"#{1,6} +")
_ROW = re.compile(r"\|.*\|\s*")
_RULE = re.compile(r"[-|: \t\r\n]+")
_INLINE = re.compile(
    r"`(?P<code>[^`\n]{1,500})`"
    r"|\$[^$\n]{1,500}\$|\\[(\[].{1,500}?\\[)\]]"  # formulas stay as they are
    r"|(?<![\w*)])\*\*(?P<bold>[^\s*][^*\n]{0,500})\*\*"
    r"|(?<![\w*)])\*(?P<italic>[^\W\d][^*\n]{0,500})(?<=\S)\*(?![\w*(])"
)
_INLINE_LOOKS = {"code": Look.CODE, "bold": Look.BOLD, "italic": Look.ITALIC}


class SourceLine(NamedTuple):
    """`stop` lies behind its line break. Each of the `looks` has a start and a stop."""

    kind: LineKind
    start: int
    stop: int
    looks: list[tuple[int, int, Look]]


def is_bare_code(text: str) -> bool:
    """Whether it is a program without fences around it."""
    return "```" not in text and _INDENTED_BLOCK.search(text) is not None


def source_lines(text: str, *, as_written: bool) -> Iterator[SourceLine]:
    is_all_code, fence = as_written or is_bare_code(text) or text.startswith(_BODY), ""
    for match in _LINE.finditer(text):
        line, (start, stop) = match.group(), match.span()
        hidden = [(start, stop, Look.HIDDEN)]
        if is_all_code:
            yield SourceLine("code", start, stop, [])
        elif (signs := _FENCE.fullmatch(line)) and signs[1].startswith(fence):
            fence = "" if fence else signs[1]
            yield SourceLine("code", start, stop, hidden)
        elif fence:
            yield SourceLine("code", start, stop, [])
        elif _ROW.fullmatch(line):
            is_rule = "-" in line and _RULE.fullmatch(line)
            yield SourceLine("row", start, stop, hidden if is_rule else _inline(line, start))
        elif signs := _HEADING.match(line):
            looks = [(start, start + signs.end(), Look.HIDDEN), (start, stop, Look.BOLD)]
            yield SourceLine("heading", start, stop, looks + _inline(line, start))
        else:
            yield SourceLine("prose", start, stop, _inline(line, start))


def _inline(line: str, shift: int) -> list[tuple[int, int, Look]]:
    looks = []
    for match in _INLINE.finditer(line):
        if name := match.lastgroup:
            start, stop = (shift + edge for edge in match.span(name))
            looks += [
                (shift + match.start(), start, Look.HIDDEN),
                (start, stop, _INLINE_LOOKS[name]),
                (stop, shift + match.end(), Look.HIDDEN),
            ]
    return looks
