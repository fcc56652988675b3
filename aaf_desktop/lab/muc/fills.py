"""One line of a slot: its alternatives, its cross reference and whether it is optional."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import normal

EMPTY = ("", "-", "*")
"""Left blank, no information, and not applicable."""

_DEEPEST = 8
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_TOKEN = re.compile(rf'{_STRING.pattern}|[():/"]|[^():/"]+')
_CURLY_STRING = re.compile("[“„]([^“”]*)[”“]")
_DASH = re.compile(r"\s*[-–]\s*")


@dataclass(frozen=True)
class Fill:
    """Any of the `values` is right, with any of the `tags`, which repeat another slot's string."""

    values: tuple[str, ...]
    tags: tuple[str, ...] = ()
    optional: bool = False
    text: str = field(default="", compare=False)


def parse_fill(text: str, kind: str) -> Fill:
    """Read a fill of a slot of that kind, in capitals and with single spaces."""
    text = " ".join(text.split())
    body = normal(text.removeprefix("?").strip().upper())
    if '"' not in body:  # a word processor has curled the quotes
        body = _CURLY_STRING.sub(r'"\1"', body)
    tokens = _tokens(body)
    tags: list[str] = []
    if kind == "location":
        values = [place for option in _alternatives(tokens) for place in _places(option)]
    else:
        head, *rest = _split(tokens, ":")
        if any(not part[0].startswith(('"', "(", "-")) for part in rest[1:] if part):
            raise AafError('a fill has at most one ":" outside quotes')
        values, tags = _strings(head)
        for part in filter(None, rest):
            tags += [name for names in _strings(part) for name in names]
        if kind in ("date", "number"):
            values = [_DASH.sub(" - ", value).strip() for value in values]
    return Fill(tuple(values), tuple(tags), text.startswith("?"), text)


def _tokens(text: str) -> list[str]:
    tokens = [token for found in _TOKEN.finditer(text) if (token := found[0].strip())]
    if '"' in tokens:
        remedy = 'Keep a fill on one line, and write \\" for a quote within a string.'
        raise AafError("a quote is not closed", remedy=remedy)
    depth = 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if depth < 0:
            raise AafError('a ")" has no "(" before it')
        if depth > _DEEPEST:
            raise AafError("the parentheses are nested too deeply")
    if depth:
        raise AafError("a parenthesis is not closed")
    return tokens


def _split(tokens: list[str], separator: str) -> list[list[str]]:
    """Split outside parentheses."""
    parts: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token == separator and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _alternatives(tokens: list[str]) -> list[list[str]]:
    options = []
    for option in _split(tokens, "/"):
        if not option:
            raise AafError('a value is missing beside a "/" or ":"')
        is_group = option[0] == "(" and len(_split(option, ")")[0]) == len(option) - 1
        options += _alternatives(option[1:-1]) if is_group else [option]
    return options


def _strings(tokens: list[str]) -> tuple[list[str], list[str]]:
    """The alternatives, and the descriptions that MUC-3 puts after a name: "NAME" ("TITLE")."""
    values, descriptions = [], []
    for first, *rest in _alternatives(tokens):
        quoted = _STRING.fullmatch(first)
        if quoted and rest[:1] == ["("] and rest[-1] == ")":
            descriptions += _strings(rest)[0]
        elif rest and any(token.startswith('"') for token in (first, *rest)):
            remedy = 'Put "/" between alternatives, and each further fill on an indented line.'
            raise AafError("there is text beside a quoted string", remedy=remedy)
        value = re.sub(r"\\(.)", r"\1", quoted[1]) if quoted else " ".join([first, *rest])
        values.append(value.strip())
    return values, descriptions


def _places(tokens: list[str]) -> list[str]:
    """Spell out the alternatives within a location, as in "URABA (REGION / CITY)"."""
    places = [""]
    for position, piece in enumerate(re.split(r"\( ([^()]*) \)", " ".join(tokens).strip(" :"))):
        endings = [f"({kind})" for kind in piece.split(" / ")] if position % 2 else [piece]
        places = [place + ending for place in places for ending in endings]
        if len(places) > 1000:
            raise AafError("this location has too many alternatives")
    return [place.replace(" :", ":") for place in places]


def country(place: str) -> str:
    return place.partition(":")[0]
