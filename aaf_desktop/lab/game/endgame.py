"""The best play among a few candidates, found by searching to the end of the game."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from aaf_desktop.lab.game.candidates import CandidateWords
from aaf_desktop.lab.game.rules import Guess, Letter, Question


def best_ending(candidates: CandidateWords) -> Question:
    """The question with the fewest expected turns; on a tie, a guess before a letter.

    A group of candidates is an integer with a bit for each member.
    """
    if len(candidates) <= 3:  # three take six turns in all, even if a letter tells them apart
        return Guess(candidates.word(0))
    splits: dict[frozenset[int], str] = {}
    for letter, counts in zip(
        candidates.word_list.letters, candidates.counts.T.tolist(), strict=True
    ):
        parts: dict[int, int] = {}
        for position, count in enumerate(counts):
            parts[count] = parts.get(count, 0) | 1 << position
        if len(parts) > 1:
            splits.setdefault(frozenset(parts.values()), letter)

    def options(group: int) -> Iterator[tuple[int, int | str]]:
        """The turns still needed afterwards, for each guess (by position) and each letter."""
        for position in range(len(candidates)):
            if group >> position & 1:
                yield turns(group ^ 1 << position), position
        for split, letter in splits.items():
            if all(part & group != group for part in split):
                yield sum(turns(part & group) for part in split), letter

    @cache
    def turns(group: int) -> int:
        """Added up over all members as the secret."""
        size = group.bit_count()
        return size * (size + 1) // 2 if size <= 3 else size + min(n for n, _ in options(group))

    _, best = min(options((1 << len(candidates)) - 1), key=lambda option: option[0])
    return Letter(best) if isinstance(best, str) else Guess(candidates.word(best))
