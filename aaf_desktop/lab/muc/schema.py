"""What a template consists of, and how its slots are scored."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from aaf_desktop.basics.words import keyword
from aaf_desktop.files.decoding import reading, stem_of
from aaf_desktop.files.json_files import check_envelope
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.files.yaml_files import Setting, read_yaml

FOLDER = RESOURCES / "muc"
BUILT_IN = {"muc3": FOLDER / "muc3.yaml", "muc4": FOLDER / "muc4.yaml"}
TEMPLATE_ROW = "template-id"

_VERSION = 1
_KINDS = ("string", "set", "date", "number", "location")
_OPTIONAL = (
    "name",
    "message_label",
    "template_label",
    "report",
    "align",
    "modifiers",
    "loose_modifiers",
)


@dataclass(frozen=True)
class Slot:
    """`broader` gives, for each value of a set, the values that earn half credit in its place.

    `size` is the number of values, and 0 where they are not all known.
    """

    name: str
    label: str
    kind: str
    group: str = ""
    refers_to: tuple[str, ...] = ()
    broader: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    size: int = 0


@dataclass(frozen=True)
class Schema:
    """`slots` are numbered from 2, after the message and the template number.

    Two templates can be aligned if they agree in all of `align_all` and in one of `align_any`.
    """

    name: str
    slots: tuple[Slot, ...]
    message_label: str
    template_label: str
    report: str
    modifiers: tuple[str, ...]
    loose_modifiers: bool
    align_all: tuple[str, ...]
    align_any: tuple[str, ...]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """By slot number."""
        return (self.message_label, self.template_label, *(slot.label for slot in self.slots))

    def slot(self, name: str) -> Slot | None:
        return next((slot for slot in self.slots if keyword(slot.name) == keyword(name)), None)

    def essence(self, text: str) -> str:
        """A string without its modifiers; loose ones also come off the end of a longer word."""
        return self._modifier.sub("", text) if self.modifiers else text

    @cached_property
    def _modifier(self) -> re.Pattern[str]:
        start = "" if self.loose_modifiers else r"(?<!\S)"
        return re.compile(f"{start}(?:{'|'.join(map(re.escape, self.modifiers))}) ")


def load_schema(path: Path) -> Schema:
    """Read a schema file; the names of the built-in ones serve as paths."""
    if not path.is_file():
        path = BUILT_IN.get(str(path).lower().replace("-", ""), path)
    document = read_yaml(path)[0]
    with reading(path):
        given = {keyword(key.to(str)): value for key, value in document.pairs()}
        header = {key: given[key].to(str) for key in ("format", "version") if key in given}
        check_envelope(header, "muc-schema", _VERSION)
    fields = document.fields(("format", "version", "slots"), _OPTIONAL)
    slots = _slots(fields["slots"])
    names = [slot.name for slot in slots]
    align = fields["align"].fields((), ("all", "any")) if "align" in fields else {}
    modifiers = fields["modifiers"].items() if "modifiers" in fields else []
    return Schema(
        name=_text(fields, "name", stem_of(path)),
        slots=slots,
        message_label=_text(fields, "message_label", "MESSAGE: ID").upper(),
        template_label=_text(fields, "template_label", "MESSAGE: TEMPLATE").upper(),
        report=fields["report"].choice(BUILT_IN, "report") if "report" in fields else "muc4",
        modifiers=tuple(map(_word, modifiers)),
        loose_modifiers="loose_modifiers" in fields and fields["loose_modifiers"].to(bool),
        align_all=_names(align.get("all"), names),
        align_any=_names(align.get("any"), names) if align else tuple(names),
    )


def _slots(setting: Setting) -> tuple[Slot, ...]:
    entries = [
        item.fields(("name", "label", "kind"), ("group", "refers_to", "values", "complete"))
        for item in setting.items()
    ]
    if not entries:
        raise setting.error("a schema needs at least one slot")
    names = [_word(entry["name"]).lower() for entry in entries]
    groups = {_text(entry, "group", "") for entry in entries} - {""}
    taken = {keyword(TEMPLATE_ROW), *map(keyword, groups)}
    slots = []
    for name, entry in zip(names, entries, strict=True):
        if keyword(name) in taken:
            raise entry["name"].error(f'the name "{name}" is taken', "Each row needs its own.")
        taken.add(keyword(name))
        kind = entry["kind"].choice(_KINDS, "kind of slot")
        broader: dict[str, tuple[str, ...]] = {}
        if "values" in entry:
            if kind != "set":
                raise entry["values"].error('only a slot of the kind "set" has values')
            _add_values(entry["values"], (), broader)
        complete = "complete" not in entry or entry["complete"].to(bool)
        slots.append(
            Slot(
                name=name,
                label=_word(entry["label"]),
                kind=kind,
                group=_text(entry, "group", ""),
                refers_to=_names(entry.get("refers_to"), names),
                broader=broader,
                size=len(broader) if complete else 0,
            )
        )
    return tuple(slots)


def _add_values(
    setting: Setting, above: tuple[str, ...], broader: dict[str, tuple[str, ...]]
) -> None:
    """An item is a value, or a value with the list of those that are narrower."""
    for item in setting.items():
        for name, narrower in item.pairs() if item.is_mapping else [(item, None)]:
            value = _word(name)
            if value in broader:
                raise name.error(f'the value "{value}" is given twice')
            broader[value] = above
            if narrower:
                _add_values(narrower, (*above, value), broader)


def _word(setting: Setting) -> str:
    word = " ".join(setting.to(str).upper().split())
    if not word:
        raise setting.error("this must not be empty")
    return word


def _text(fields: Mapping[str, Setting], key: str, default: str) -> str:
    return " ".join(fields[key].to(str).split()) if key in fields else default


def _names(setting: Setting | None, valid: Collection[str]) -> tuple[str, ...]:
    return tuple(item.choice(valid, "slot") for item in setting.items()) if setting else ()
