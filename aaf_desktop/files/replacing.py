"""What both stores do when new runs take the place of earlier ones."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aaf_desktop.model.text_ids import TextId, text_key
from aaf_desktop.model.words import counted, listed, shorten

_log = logging.getLogger(__name__)


class Replacement(NamedTuple):
    text_id: str
    old_words: str
    new_words: str


def displaced_texts(replacements: Sequence[Replacement]) -> list[TextId]:
    """The texts whose id has passed to other words."""
    return [
        TextId(text_id, old)
        for text_id, old, new in replacements
        if old and new and text_key(old) != text_key(new)
    ]


def say_replaced(store: Path, replacements: Sequence[Replacement]) -> None:
    if replacements:
        names = listed([own.text_id for own in replacements])
        others = [
            f'{key.id} was "{shorten(key.words, 40)}"' for key in displaced_texts(replacements)
        ]
        changed = f" The words differ: {listed(others)}." if others else ""
        earlier = counted(len(replacements), "earlier run")
        _log.warning("Replaced %s in %s: %s.%s", earlier, store.name, names, changed)
