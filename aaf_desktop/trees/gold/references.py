"""References: each layer's right values, so that nobody has to label row by row."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache

RightValues = Mapping[str, float]
"""A text's references in one layer, which are alternatives, each with its grade.

The grade is 1 unless the file gave one. A grade of 0 or less, and any other value, is wrong.
"""


@dataclass(frozen=True)
class References:
    """`layers` maps a layer's name to the right values of each text, by id."""

    layers: Mapping[str, Mapping[str, RightValues]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return any(self.layers.values())

    def of(self, layer: str, text_id: str) -> RightValues | None:
        return self.layers.get(layer, {}).get(text_id)

    def without(self, text_ids: Collection[str]) -> References:
        return References(
            {
                name: {text_id: own for text_id, own in texts.items() if text_id not in text_ids}
                for name, texts in self.layers.items()
            }
        )

    def updated(self, later: References) -> References:
        if not self or not later:
            return self or later
        names = {**self.layers, **later.layers}
        return References(
            {name: {**self.layers.get(name, {}), **later.layers.get(name, {})} for name in names}
        )


class _Marks(dict[int, str]):
    """For `str.translate`: letters, their accents, digits and apostrophes stay."""

    def __missing__(self, code: int) -> str:
        character = "'" if chr(code) == "’" else chr(code)
        stays = character == "'" or unicodedata.category(character)[0] in "LMN"
        self[code] = replacement = character if stays else " "
        return replacement


@cache
def _marks() -> _Marks:
    return _Marks()


_DIGIT = re.compile(r"\d")
_SAME_SIGNS = str.maketrans("−–×÷", "--*/")
_ARITHMETIC = re.compile(
    r"""(
        (?<=[\d)]) \s? [-+*/^=<>] \s? (?=[-(.]?\d)      # an operator between numbers
      | (?<=\w) \s? [+^=<>] \s? (?=-?\d) | (?<=\d) \s? [+^=<>] \s? (?=\w)  # or beside one
    ) | (
        (?<=\d) [.,:] (?=\d) | (?<![\w.]) \. (?=\d)     # a decimal mark
      | (?<![\w-]) - (?=[$€£.]?\d)                      # a sign, and not a hyphen
    )""",
    re.VERBOSE,
)


def normalised_value(value: str) -> str:
    """Lower case, with every mark but the apostrophe turned into a space.

    Numbers keep their signs, decimal marks and operators: "−5" is "-5", and "3/4" is "3 / 4".
    """
    value = value.lower()
    if not _DIGIT.search(value):
        return " ".join(value.translate(_marks()).split())
    parts = _ARITHMETIC.split(value.translate(_SAME_SIGNS))
    parts[::3] = [words.translate(_marks()) for words in parts[::3]]
    parts[1::3] = [operator and f" {operator} " for operator in parts[1::3]]
    return " ".join("".join(filter(None, parts)).split())
