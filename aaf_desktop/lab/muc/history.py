"""Reading the official scorer's history file: human judgments as nested Lisp lists."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.lab.muc.fills import Fill, parse_fill
from aaf_desktop.lab.muc.judgments import Credit, FillJudgment, FillJudgments, KeySlot
from aaf_desktop.lab.muc.schema import Schema, Slot

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|;.*|[()"\n]|[^\s()";]+')
_CREDITS = {"match": Credit.FULL, "partial": Credit.HALF, "fail": Credit.NONE}
_DEEPEST = 20


@dataclass(frozen=True)
class _HistoryItem:
    """An atom with its `text`, or a list with its `items`."""

    line: int
    text: str | None = None
    items: list[_HistoryItem] = field(default_factory=list)

    def error(self, cause: str, remedy: str | None = None) -> AafError:
        return AafError(cause, place=f"line {self.line}", remedy=remedy)

    def headed(self, what: str) -> tuple[str, list[_HistoryItem]]:
        if not self.items or self.items[0].text is None:
            raise self.error(f"a list that begins with {what} is expected here")
        return self.items[0].text, self.items[1:]


def parse_history(text: str, schema: Schema) -> FillJudgments:
    judgments: dict[KeySlot, list[FillJudgment]] = {}
    for message_node in (node for whole in _parse(text) for node in whole.items):
        message, templates = message_node.headed("a message id")
        for template_node in templates:
            template, slots = template_node.headed("a template number")
            for slot_node in slots:
                name, entries = slot_node.headed("a slot name")
                slot = schema.slot(name)
                if slot is None:
                    remedy = suggest(name, (slot.name for slot in schema.slots))
                    raise slot_node.error(f'{schema.name} has no slot "{name}"', remedy)
                place = KeySlot(message.upper(), template.upper(), slot.name)
                judgments.setdefault(place, []).extend(_judgment(e, slot) for e in entries)
    return judgments


def _parse(text: str) -> list[_HistoryItem]:
    line = 1
    stack = [_HistoryItem(line)]
    for token in _TOKEN.findall(text):
        here = _HistoryItem(line)
        line += token.count("\n")
        if token == "\n" or token.startswith(";"):
            continue
        if token == '"':
            raise here.error("a quote is not closed")
        if token == "(":
            if len(stack) > _DEEPEST:
                raise here.error("the lists are nested too deeply")
            stack[-1].items.append(here)
            stack.append(here)
        elif len(stack) == 1:
            raise here.error(f'"{token[:30]}" stands outside the list of judgments')
        elif token == ")":
            stack.pop()
        else:
            atom = re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] == '"' else token
            stack[-1].items.append(_HistoryItem(here.line, atom))
    if len(stack) > 1:
        raise stack[-1].error("this list is not closed", "The file may be cut short.")
    return stack[0].items


def _judgment(node: _HistoryItem, slot: Slot) -> FillJudgment:
    verdict = (node.items[1].text or "").lower() if len(node.items) > 1 else ""
    if verdict not in _CREDITS or len(node.items) != (2 if verdict == "fail" else 3):
        shapes = "(RESPONSE fail), (RESPONSE partial KEY) or (RESPONSE match KEY)"
        raise node.error(f"a judgment has the form {shapes}")
    response, _, *keys = node.items
    if keys and keys[0].items and keys[0].headed("an operator")[0].lower() == "all-of":
        keys = keys[0].items[1:]
    return FillJudgment(
        _fill(response, slot), _CREDITS[verdict], tuple(_fill(k, slot) for k in keys)
    )


def _fill(node: _HistoryItem, slot: Slot) -> Fill:
    text = _written(node)
    try:
        return parse_fill(text, slot.kind)
    except AafError as error:
        raise node.error(error.cause) from None


def _written(node: _HistoryItem) -> str:
    """A value as a template would have it."""
    if node.text is not None:
        if len(node.text) > 1 and node.text[0] == node.text[-1] == '"':
            return '"' + re.sub(r'(?<!\\)"', r'\\"', node.text[1:-1]) + '"'
        return "" if node.text.lower() == "nil" else node.text
    operator, operands = node.headed("an operator")
    match operator.lower(), [_written(operand) for operand in operands]:
        case "or", [_, *_] as options:
            return " / ".join(f"({option})" for option in options)
        case ("xref" | "location", [_, *_] as parts):
            return ": ".join(parts)
        case ("range" | "between", [start, end]):
            return f"{start} - {end}"
        case "qualified", [name, kind]:
            return f"{name} ({kind.replace('(', '').replace(')', '')})"
        case "optional", [value]:
            return f"? {value}"
    raise node.error(f'"{operator}" with {len(operands)} operands is not a known form of value')
