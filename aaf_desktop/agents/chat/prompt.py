"""A prompt, with places for the text and for the values of earlier layers."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.agent import SelectedHypotheses
from aaf_desktop.files.tables.table_files import cell_text

_NAME = r"[^\W\d][\w-]*"
_PLACE = re.compile(
    rf"\{{(?P<literal>\{{{_NAME}(?:\.\w+)?\}})\}}|\{{(?P<name>{_NAME})(?:\.(?P<part>\w+))?\}}"
)
_PARTS = (None, "value", "description")


@dataclass(frozen=True)
class Prompt:
    """`{name}` and `{name.description}` are places, and `{{name}}` is written as `{name}`.

    All other braces stay, so that JSON and `\\boxed{}` need no escapes.
    """

    template: str

    def __post_init__(self) -> None:
        for place in _PLACE.finditer(self.template):
            if place["part"] not in _PARTS:
                remedy = f"Write {{{place['name']}}} or {{{place['name']}.description}}."
                raise AafError(f"the prompt cannot take {place[0]}", remedy=remedy)

    @property
    def places(self) -> list[str]:
        """The name at each place, as often as it occurs."""
        return [place["name"] for place in _PLACE.finditer(self.template) if place["name"]]

    def filled(self, values: Mapping[str, object]) -> str:
        """In one pass, so that braces within a value are only text."""
        return _PLACE.sub(
            lambda place: place["literal"] or _as_text(values[place["name"]], place["part"]),
            self.template,
        )


def _as_text(value: object, part: str | None) -> str:
    if isinstance(value, SelectedHypotheses):
        return "\n".join(getattr(hypothesis, part or "value") for hypothesis in value)
    if part == "description":
        raise AafError("only a hypothesis has a description, and no text or plain result")
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return value if isinstance(value, str) else cell_text(value)
