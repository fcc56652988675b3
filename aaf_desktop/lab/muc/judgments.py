"""The credit that people gave to near misses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from aaf_desktop.lab.muc.fills import Fill


class Credit(IntEnum):
    NONE = 0
    HALF = 1
    FULL = 2


class KeySlot(NamedTuple):
    """A slot of a key template."""

    message: str
    template: str
    slot: str


@dataclass(frozen=True)
class NearMiss:
    """A response fill that no rule gives credit for the key fill, though a person might."""

    place: KeySlot
    response: Fill
    key: Fill


@dataclass(frozen=True)
class FillJudgment:
    """The credit of a response fill for all of the `keys`; a refusal that names none is general."""

    response: Fill
    credit: Credit
    keys: tuple[Fill, ...]


FillJudgments = Mapping[KeySlot, Sequence[FillJudgment]]
