"""Where in its text the word of a row stands."""

from __future__ import annotations

import logging
import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted, normal
from aaf_desktop.trees.hypothesis_rows import Mention

_log = logging.getLogger(__name__)


def read_mentions(
    texts: Sequence[str],
    words: Sequence[str],
    starts: Sequence[float],
    ends: Sequence[float],
    place: Callable[[int], str],
) -> dict[int, Mention]:
    """The arguments have an item per row. Offsets that miss their word get a notice."""
    mentions, missed = {}, []
    for row, (text, word, start, end) in enumerate(zip(texts, words, starts, ends, strict=True)):
        span = None
        if not (math.isnan(start) and math.isnan(end)):
            if not (start.is_integer() and end.is_integer() and 0 <= start <= end):
                cause = "start and end must be character offsets from 0, the start first"
                raise AafError(cause, place=place(row))
            if end > len(text) and not word:
                cause = f"the text has {len(text)} characters, so the end cannot be {end:g}"
                raise AafError(cause, place=place(row))
            span = _covering(text, word, int(start), int(end))
            # Offsets beyond the text may be into a transcript; the word then finds its own place.
            if span is None and end <= len(text):
                span = int(start), int(end)
                missed.append(row)
        if word := word or (text[span[0] : span[1]] if span else ""):
            mentions[row] = Mention(word, span)
    if missed:
        _log.warning(
            'In %s, start and end do not cover the word, as for "%s" in %s.',
            counted(len(missed), "row"),
            words[missed[0]],
            place(missed[0]),
        )
    return mentions


def _covering(text: str, word: str, start: int, end: int) -> tuple[int, int] | None:
    if not word:
        return start, end
    spans = _readings(text, start, end)
    return next((s for s in spans if text[s[0] : s[1]].casefold() == word.casefold()), None)


def _readings(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The span in our characters, if its program counted those, decomposed accents, or the units
    of UTF-16 (Java, JavaScript) or of UTF-8."""
    if end <= len(text):
        yield start, end
    for form in (unicodedata.normalize("NFD", text), text):
        for encoding, size in (("utf-32-le", 4), ("utf-16-le", 2), ("utf-8", 1)):
            units = form.encode(encoding)
            first, last = (units[: n * size].decode(encoding, "ignore") for n in (start, end))
            yield len(normal(first)), len(normal(last))
