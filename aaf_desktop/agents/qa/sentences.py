"""Sentences in a passage, and how much of a question they repeat."""

from __future__ import annotations

import re

from aaf_desktop.agents.stop_words import stop_words

_BOUNDARY = re.compile(r"""[.!?]["'”’)\]]*\s+(?=\S)|[\u3002\uff01\uff1f]\s*(?=\S)""")
_ABBREVIATION = re.compile(
    r"(?<![\w°])([A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Gen|Col|Lt|Rev|Jr|Sr|No|vs?|ca?|e\.g|i\.e)\.\Z"
)
_STEM = 5  # letters


def sentence_spans(text: str) -> list[tuple[int, int]]:
    spans, start = [], 0
    for found in _BOUNDARY.finditer(text):
        end = found.start() + len(found[0].rstrip())
        if not text[found.end()].islower() and not _ABBREVIATION.search(text, max(end - 6, 0), end):
            spans.append((start, end))
            start = found.end()
    return [*spans, (start, len(text))] if text[start:].strip() else spans


def sentence_around(text: str, start: int, end: int) -> str:
    """The whole sentences that a stretch of the text touches."""
    touched = [span for span in sentence_spans(text) if span[0] < end and span[1] > start]
    return text[touched[0][0] : touched[-1][1]] if touched else text[start:end]


def coverage(question: str, text: str) -> float:
    """The share of the question's content words that the text repeats, in any ending."""
    asked = _stems(question)
    return len(asked & _stems(text)) / len(asked) if asked else 0.0


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[^\W_]+", text.lower())) - stop_words("english")
    return {word.removesuffix("s")[:_STEM] for word in words}
