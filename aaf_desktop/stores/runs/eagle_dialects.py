"""EAGLE's current run format as typed records, and the way to it from older spellings."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Literal

import orjson
from msgspec import Struct, field

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.json_files import typed
from aaf_desktop.files.tables.table_files import parse_number

OURS = "aaf"
"""The top-level key of our own additions, which EAGLE ignores."""

OF_SELECTION = "aafSelection"
"""Where a selection's unknown keys are kept, among those of its set."""

FILLER = "Not a result: it only gives the first path the length that EAGLE needs."
"""The note of entries that are written for EAGLE, and left out when read."""


class _EagleObject(Struct, gc=False, forbid_unknown_fields=True, omit_defaults=True):
    """Unknown keys fail, and come back in `extra` by way of `current_entry`."""


class EagleHypothesis(_EagleObject):
    value: str
    pretty: str | None = field(default=None, name="prettyInformation")
    confidence: float | Literal["NaN", "Infinity", "-Infinity"] | None = None
    description: str | None = None
    ontology: str | None = field(default=None, name="ontologyPath")
    ref: str = ""
    extra: str = field(default="", name="aafExtra")


class EagleSet(_EagleObject):
    hypotheses: list[EagleHypothesis] | None = None
    only_one: bool = field(default=False, name="onlyOneHypothesisValid")
    reach: Literal["ELEMENT", "INPUT"] | None = field(default=None, name="hypothesesRange")
    word: str | None = field(default=None, name="elementOfHypotheses")
    name: str | None = field(default=None, name="shortInfo")
    span: tuple[int, int] | None = None
    extra: str = field(default="", name="aafExtra")


class EagleSelection(_EagleObject):
    selected: list[EagleHypothesis] | None = field(default=None, name="selectedHypotheses")
    origin: EagleSet | None = field(default=None, name="allHypotheses")
    extra: str = field(default="", name="aafExtra")


class EagleEntry(_EagleObject):
    id: str | None = None
    agent: str | None = None
    sets: list[EagleSet] | None = field(default=None, name="hypotheses")
    selections: list[EagleSelection] | None = field(default=None, name="selectionsFromBefore")
    children: list[EagleEntry] | None = None
    note: str = ""
    extra: str = field(default="", name="aafExtra")


def _spellings(record: type[Struct], **older: str) -> dict[str, str]:
    current = {name: name for name in record.__struct_encode_fields__ if name != "aafExtra"}
    return {name.lower(): key for name, key in (current | older).items()}


_KEYS = {
    "run": {"id": "id", "inputtext": "id", "explorationroot": "explorationRoot", OURS: OURS},
    "entry": _spellings(EagleEntry, **{"hypotheses-sets": "hypotheses"}),
    "selection": _spellings(EagleSelection),
    "set": _spellings(
        EagleSet,
        only1HypothesisValid="onlyOneHypothesisValid",
        wordOfHypotheses="elementOfHypotheses",
    ),
    "hypothesis": _spellings(EagleHypothesis),
}
_NESTED = {
    "entry": {"hypotheses": "set", "selectionsFromBefore": "selection", "children": "entry"},
    "selection": {"selectedHypotheses": "hypothesis", "allHypotheses": "set"},
    "set": {"hypotheses": "hypothesis"},
    "hypothesis": {},
}
_ADDED_KEYS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(["description", "ontologyPath", "ref", "note"], lambda v: isinstance(v, str)),
    "span": lambda v: isinstance(v, list) and [*map(type, v)] == [int, int],
}
"""Keys that EAGLE does not define. With another kind of value they are someone else's."""
_RANGES = {"NODE": "ELEMENT", "SENTENCE": "INPUT", "SECTION": "INPUT"}
_TEXTS = {"id", "value", "prettyInformation", "shortInfo", "elementOfHypotheses"}


def current_key(key: str, kind: str) -> str:
    return _KEYS[kind].get(key.strip().lower(), key)


def extra_json(kept: dict[str, Any]) -> str:
    try:
        return orjson.dumps(kept).decode() if kept else ""
    except orjson.JSONEncodeError as error:
        raise AafError(f"an extra key cannot be kept ({error})") from None


def confidence_json(confidence: float) -> float | str:
    """Non-finite numbers are strings, as Jackson writes them."""
    if math.isfinite(confidence):
        return confidence
    return "NaN" if math.isnan(confidence) else "Infinity" if confidence > 0 else "-Infinity"


def current_entry(given: Any) -> EagleEntry:
    try:
        return typed(_current(given, "entry"), EagleEntry)
    except AafError as error:
        name = given.get("id") if isinstance(given, dict) else None
        error.place = ", ".join(filter(None, [name and f'entry "{name}"', error.place])) or None
        raise


def _current(given: Any, kind: str) -> Any:
    if isinstance(given, list):
        return [_current(item, kind) for item in given]
    if not isinstance(given, dict):
        return given
    fields, unknown = {}, {}
    for spelling, value in given.items():
        key = _KEYS[kind].get(spelling.strip().lower())
        if key is None or not _ADDED_KEYS.get(key, lambda _: True)(value):
            unknown[spelling] = value
        elif key in _NESTED[kind]:
            fields[key] = _current(value, _NESTED[kind][key])
        elif value is not None:
            fields[key] = _scalar(key, value)
    if unknown:
        fields["aafExtra"] = extra_json(unknown)
    return fields


def _scalar(key: str, value: Any) -> Any:
    if key == "confidence" and isinstance(value, str | float):
        return confidence_json(parse_number(value) if isinstance(value, str) else value)
    if key == "hypothesesRange" and isinstance(value, str):
        return _RANGES.get(value.strip().upper(), value.strip().upper())
    return str(value) if key in _TEXTS and isinstance(value, int | float) else value
