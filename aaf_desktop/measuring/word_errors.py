"""A result aligned with its reference: the words that are substituted, deleted and inserted."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from aaf_desktop.trees.gold.references import normalised_value

WordFate = Literal["right", "substituted", "deleted", "inserted"]
_FATES: dict[str, WordFate] = {
    "equal": "right",
    "replace": "substituted",
    "delete": "deleted",
    "insert": "inserted",
}


class AlignedWord(NamedTuple):
    """A deleted word has no `result`, and an inserted one no `reference`."""

    fate: WordFate
    reference: str
    result: str


def align_words(
    result: str, references: Sequence[str], *, normalise: bool = False
) -> list[AlignedWord]:
    """As WER counts: against the nearest of the references, and among equal ways as jiwer does.

    >>> [word.fate for word in align_words("i do", ["i dont care"])]
    ['right', 'substituted', 'deleted']
    """
    from rapidfuzz.distance import Levenshtein

    spelt = normalised_value if normalise else str
    given = spelt(result).split()
    wanted = min(
        (spelt(reference).split() for reference in references or [""]),
        key=lambda words: (Levenshtein.distance(words, given), -len(words)),
    )
    steps = Levenshtein.opcodes(wanted, given).as_list()
    return [
        AlignedWord(_FATES[tag], *pair)
        for tag, start, stop, given_start, given_stop in steps
        for pair in zip_longest(wanted[start:stop], given[given_start:given_stop], fillvalue="")
    ]
