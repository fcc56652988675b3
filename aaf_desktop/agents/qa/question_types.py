"""The kind of answer that an English question asks for, and whether a text looks like one."""

from __future__ import annotations

import re

TYPES = {
    "PERSON": "a person or a group of people",
    "LOCATION": "a place",
    "TIME": "a date or a period",
    "MEASURE": "a number or an amount",
    "OTHER": "a thing, a reason or a description",
}

_NOUNS = {
    "TIME": "year|date|day|month|century|centuries|decade|era|period|time",
    "MEASURE": "number|amount|percent|percentage|population|age|size|height|length|weight|speed"
    "|distance|depth|temperature|price|cost|fraction|proportion|rate",
    "LOCATION": "country|countries|city|cities|town|capital|state|continent|region|place|island"
    "|river|lake|sea|ocean|mountain|nation|province|county|street|location",
    "PERSON": "person|people|man|woman|king|queen|emperor|president|leader|author|writer|poet"
    "|painter|composer|scientist|inventor|actor|player|team|company|group|organi[sz]ation",
}
_CUES: tuple[tuple[str, dict[str, float]], ...] = (
    (r"how (many|much|old|far|tall|high|big|large|deep|wide|fast|heavy|often)", {"MEASURE": 0.95}),
    (r"how long", {"MEASURE": 0.7, "TIME": 0.2}),
    (r"who|whom|whose", {"PERSON": 0.9}),
    (r"where", {"LOCATION": 0.75}),
    (r"when(?=\W*$| (is|are|was|were|do|does|did|has|have|had|will|would|can))", {"TIME": 0.9}),
    (r"why|how", {}),
)
_ASKS = re.compile(r"\b(?:what|which|name)\b(?: (?:is|are|was|were) the)?((?: [\w'-]+){0,2})")
_UNSPECIFIC = {"PERSON": 0.1, "LOCATION": 0.1}

_NUMBER = (
    r"\d|\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty"
    r"|thirty|forty|fifty|sixty|seventy|eighty|ninety|half|twice|third|quarter"
    r"|(dozen|hundred|thousand|million|billion)s?)\b"
)
_DATE = (
    r"\b(\d{3,4}s?|\d+(st|nd|rd|th)|\d+:\d\d|AD|BCE?|January|February|March|April|May|June|July"
    r"|August|September|October|November|December|\w+day|[Cc]entur(y|ies)|ago)\b"
)
_NAME = r"^(?!(The|An?|In|It|He|She|They|This)\b)[A-ZÀ-Þ]|\s[A-ZÀ-Þ]"
_SHAPES = {
    "MEASURE": re.compile(_NUMBER, re.IGNORECASE),
    "TIME": re.compile(_DATE),
    "PERSON": re.compile(_NAME),
    "LOCATION": re.compile(_NAME),
}


def question_types(question: str) -> dict[str, float]:
    """The likely types, best first. The earliest cue decides, and OTHER gets what it leaves."""
    lowered = " ".join(question.lower().split())
    cues = [
        (found.start(), types)
        for pattern, types in _CUES
        if (found := re.search(rf"\b({pattern})\b", lowered))
    ]
    if asked := _ASKS.search(lowered):
        named = (kind for kind, nouns in _NOUNS.items() if re.search(rf" ({nouns})s?\b", asked[1]))
        kind = next(named, None)
        cues.append((asked.start(), {kind: 0.85} if kind else _UNSPECIFIC))
    types = min(cues, key=lambda cue: cue[0], default=(0, _UNSPECIFIC))[1]
    types = {**types, "OTHER": round(1 - sum(types.values()), 2)}
    return dict(sorted(types.items(), key=lambda pair: -pair[1]))


def misfits(kind: str, text: str) -> bool:
    """Whether the text lacks the date, number or name that an answer of this type has."""
    return kind in _SHAPES and not _SHAPES[kind].search(text)
