"""How a text is known: by its id or, where it came without one, by its words."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, field

from aaf_desktop.basics.words import normal

_GENERATED = re.compile(r"(^|-)[0-9a-f]{4}$")


@dataclass(frozen=True, slots=True)
class TextId:
    """The id that the user gave a text. Its `words` are only carried along for people to read."""

    id: str
    words: str = field(default="", compare=False)


TextKey = TextId | str
"""What gold is keyed by. A string is a text's words, and stands for every text that has them."""


def text_key(text: str) -> str:
    """The form in which the words of texts are compared."""
    return " ".join(normal(text).split())


def key_for(text_id: str | None, words: str) -> TextKey:
    """An id that was generated from the words says no more than they do."""
    if text_id and not is_generated(text_id, words):
        return TextId(text_id, words)
    return text_key(words)


def words_of(key: TextKey) -> str:
    return key if isinstance(key, str) else text_key(key.words)


def fingerprint(text: str, length: int = 6) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:length]


def text_id_for(text: str) -> str:
    """An id for a text that came without one: its first words, and a mark of the whole."""
    words = "-".join(re.findall(r"\w+", text.casefold())[:5])[:40]
    return f"{words}-{fingerprint(text, 4)}".lstrip("-")


def is_generated(text_id: str, words: str) -> bool:
    return (
        text_id != words
        and bool(_GENERATED.search(text_id[-5:]))
        and text_id.endswith(fingerprint(words, 4))
        and text_id == text_id_for(words)
    )


def unused_text_id(text: str, taken: set[str]) -> str:
    """The text's generated id, which is added to `taken`.

    If another text has it already, a longer mark follows, so that a rerun gives the same id.
    """
    text_id = text_id_for(text)
    if text_id in taken:
        text_id = f"{text_id}-{fingerprint(text, 12)[4:]}"
    taken.add(text_id)
    return text_id
