"""Small facts about text that every part must agree on."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence


def normal(text: str) -> str:
    """Compose accents, and replace what no encoding can store."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.encode("utf-8", "replace").decode())


def keyword(text: str) -> str:
    """The form in which headers and keywords are compared: "Text ID" is "text_id"."""
    return re.sub(r"[\s_-]+", "_", normal(text).strip()).casefold()


def shorten(text: str, width: int = 60) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """As in "1 path" and "1,200 paths"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else names
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def natural_key(text: str) -> list[str | tuple[int, str]]:
    """Sort key under which 9 comes before 10."""
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if index % 2 else part
        for index, part in enumerate(re.split(r"([0-9]+)", text.casefold()))
    ]


def locate(text: str, word: str | None, span: tuple[int, int] | None) -> tuple[int, int] | None:
    """Where a word stands in the text: its span, or else its first occurrence."""
    if span or not word:
        return span
    found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE)
    found = found or re.search(re.escape(word), text, re.IGNORECASE)
    return found.span() if found else None


def excerpt(
    text: str, span: tuple[int, int] | None, width: int
) -> tuple[str, tuple[int, int] | None]:
    """About `width` characters of a long text, around the span, and the span within them."""
    start = max(0, min(span[0] - width // 2, len(text) - width)) if span else 0
    before, after = "…" if start else "", "…" if start + width < len(text) else ""
    shift = len(before) - start
    return before + text[start : start + width] + after, span and (span[0] + shift, span[1] + shift)


def isolated(text: str) -> str:
    """Keeps right-to-left words from turning round the arrows and values beside them."""
    if text.isascii() or not any(unicodedata.bidirectional(c) in ("R", "AL") for c in text):
        return text
    return f"\N{LEFT-TO-RIGHT MARK}\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}"


def with_arrows(steps: Sequence[str], arrow: str = "→") -> str:
    return f" {arrow} ".join(map(isolated, steps))
