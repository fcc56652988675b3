"""Reading key and response files, which share one syntax."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.files.decoding import read_text, reading
from aaf_desktop.lab.muc.fills import EMPTY, Fill, parse_fill
from aaf_desktop.lab.muc.schema import BUILT_IN, Schema, Slot, load_schema

_SLOT_LINE = re.compile(r"\s*([0-9]{1,4})\.(?![0-9])\s*(.*)")
_GAP = re.compile(r"\t|\s{2}")
_NUMBER = re.compile(r"([^\s()]+)\s*(\(\s*OPTIONAL\s*\))?")
_OWN_SCHEMA = "For templates other than those of MUC-3 and MUC-4, give a schema."


@dataclass(frozen=True)
class Template:
    """`fills` has an entry for every slot of the schema."""

    message: str
    number: str
    optional: bool
    fills: Mapping[str, tuple[Fill, ...]]


@dataclass(frozen=True)
class TemplateFile:
    """An irrelevant message has no templates. `skipped` lists the lines of unindented fills."""

    path: Path
    messages: Mapping[str, Sequence[Template]]
    skipped: Sequence[int]


@dataclass
class _TemplateLines:
    """A template's text: for each slot number, its lines with their numbers."""

    slots: dict[int, list[tuple[int, str]]] = field(default_factory=dict)
    relabelled: bool = False

    @property
    def last(self) -> int:
        return next(reversed(self.slots))


def recognise(path: Path) -> Schema:
    """The built-in schema with most of the file's labels, or else with its number of slots."""
    lines = {
        (int(found[1]), found[2])
        for _, line in _lines(path)
        if (found := _SLOT_LINE.fullmatch(line))
    }
    highest = max((number for number, _ in lines), default=0)

    def likeness(schema: Schema) -> tuple[int, int]:
        labels = dict(enumerate(schema.labels))
        known = {n for n, text in lines if n in labels and _after(labels[n], text) is not None}
        return len(known), -abs(len(labels) - 1 - highest)

    return max(map(load_schema, BUILT_IN.values()), key=likeness)


def read_templates(path: Path, schema: Schema) -> TemplateFile:
    messages: dict[str, list[Template]] = {}
    skipped: list[int] = []
    with reading(path):
        drafts = _drafts(path, schema, skipped)
        for draft in drafts:
            _check_layout(draft, schema)
            template = _template(draft, schema)
            siblings = messages.setdefault(template.message, [])
            if template.number != "*":
                siblings.append(template)
        _check_complete(drafts, schema, path)
    return TemplateFile(path, messages, skipped)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip() and not line.lstrip().startswith(";"):
            yield number, line.rstrip()


def _error(line: int, cause: str, remedy: str | None = None) -> AafError:
    return AafError(cause, place=f"line {line}", remedy=remedy)


def _drafts(path: Path, schema: Schema, skipped: list[int]) -> list[_TemplateLines]:
    drafts: list[_TemplateLines] = []
    for line, text in _lines(path):
        found = _SLOT_LINE.fullmatch(text)
        if found and int(found[1]) == 0:
            drafts.append(_TemplateLines())
        if not drafts:
            cause = f'"{shorten(text, 30)}" stands before the first template'
            remedy = f'A template begins with "0. {schema.message_label}", and a comment with ";".'
            raise _error(line, cause, remedy)
        draft = drafts[-1]
        if found:
            number = int(found[1])
            if number >= len(schema.labels):
                raise _error(line, f"{schema.name} has no slot {number}", _OWN_SCHEMA)
            if number in draft.slots:
                remedy = "Begin each template with slot 0, and indent a slot's further fills."
                raise _error(line, f"this template already has a slot {number}", remedy)
            fill = _after(schema.labels[number], found[2])
            if fill is None:
                fill, draft.relabelled = _after_other_label(found[2], number, schema, line), True
            draft.slots[number] = [(line, fill)]
        elif draft.last < 2:
            raise _error(line, f"slot {draft.last} takes only one line")
        elif text[0].isspace() and skipped[-1:] != [line - 1]:
            draft.slots[draft.last].append((line, text.strip()))
        elif _looks_like_fill(text, schema.slots[draft.last - 2]):
            skipped.append(line)  # the official scorer ends the slot at such a line
        else:
            cause = f'"{shorten(text, 30)}" is neither a slot nor a fill'
            raise _error(line, cause, 'A slot begins like "2. LABEL"; further fills are indented.')
    if not drafts:
        raise AafError("the file holds no template")
    return drafts


def _looks_like_fill(text: str, slot: Slot) -> bool:
    try:
        fill = parse_fill(text, slot.kind)
    except AafError:
        return False
    return text.endswith('"') or all(v in slot.broader or v.isdigit() for v in fill.values)


def _after(label: str, text: str) -> str | None:
    """What follows the label, if the text begins with it."""
    words = r"\s*".join(map(re.escape, label.split()))
    found = re.match(rf"{words}:?(?:\s+|$|(?=[\"*?-]))", text, re.IGNORECASE)
    return text[found.end() :] if found else None


def _after_other_label(text: str, number: int, schema: Schema, line: int) -> str:
    """Labels vary between sites, so another one will do if a gap sets it off from the fill."""
    expected = schema.labels[number]
    label, *fill = _GAP.split(text, maxsplit=1)
    if fill and label.upper() not in schema.labels:
        return fill[0].strip()
    cause = f'slot {number} of {schema.name} is "{expected}", not "{shorten(label, 40)}"'
    raise _error(line, cause, _OWN_SCHEMA)


def _check_layout(draft: _TemplateLines, schema: Schema) -> None:
    """With labels of its own, only its length shows that a template is of the schema's kind."""
    if draft.relabelled and len(draft.slots) < len(schema.labels):
        cause = f"this template has other labels and fewer slots than one of {schema.name}"
        remedy = f"Key and responses must be of one kind. {_OWN_SCHEMA}"
        raise _error(draft.slots[0][0][0], cause, remedy)


def _template(draft: _TemplateLines, schema: Schema) -> Template:
    line, message = draft.slots[0][0]
    if message in EMPTY:
        raise _error(line, "the message id is missing")
    if 1 not in draft.slots:
        raise _error(line, f'this template has no slot 1 ("{schema.template_label}")')
    line, text = draft.slots[1][0]
    number = _NUMBER.fullmatch(text.upper())
    if not number:
        remedy = 'Write it like "1" or "2 (OPTIONAL)", or "*" for an irrelevant message.'
        raise _error(line, f'"{shorten(text, 30)}" is not a template number', remedy)
    fills = {
        slot.name: tuple(_fills(draft.slots.get(position, []), slot))
        for position, slot in enumerate(schema.slots, 2)
    }
    if number[1] == "*" and any(fills.values()):
        remedy = "Give it a number, or empty its slots."
        raise _error(line, 'this template has fills, but "*" marks an irrelevant message', remedy)
    return Template(message.upper(), number[1], bool(number[2]), fills)


def _fills(lines: Sequence[tuple[int, str]], slot: Slot) -> Iterator[Fill]:
    for line, text in lines:
        if text.removeprefix("?").strip() not in EMPTY:
            try:
                yield parse_fill(text, slot.kind)
            except AafError as error:
                raise _error(line, error.cause, error.remedy) from None


def _check_complete(drafts: Sequence[_TemplateLines], schema: Schema, path: Path) -> None:
    """Slots may be left out, but a last template that alone stops early is a cut file."""
    size, last = len(schema.labels), drafts[-1]
    short = [d for d in drafts if len(d.slots) < size and d.slots[1][0][1] != "*"]
    if len(drafts) > 1 and len(short) == 1 and short[0] is last and last.last < size - 1:
        cause = f"the file ends after slot {last.last}, in the middle of a template"
        raise _error(last.slots[last.last][-1][0], cause, "Copy the file again.")
    if short:
        logging.getLogger(__name__).warning(
            "%s, line %d: slots of %s are left out in %s; they count as empty.",
            *(path, short[0].slots[0][0][0], schema.name, counted(len(short), "template")),
        )
