"""Dividing a study's texts among people, and one person's texts into parts."""

from __future__ import annotations

from collections.abc import Sequence

from aaf_desktop.study.questions import lot


def shares_of(seconds: Sequence[float], people: int, votes: int) -> list[list[int]]:
    """For each person, the positions of their texts. Each text goes to `votes` different people.

    The longest text is given first, to those who have least so far. A little chance in that
    choice keeps the same few from always sharing their texts, which would hide their bias.
    """
    shares: list[list[int]] = [[] for _ in range(people)]
    loads = [0.0] * people
    for position in sorted(range(len(seconds)), key=lambda n: -seconds[n]):
        chance = [lot(str(position), str(person)) / 2**32 for person in range(people)]
        weighed = [
            load + luck * seconds[position] for load, luck in zip(loads, chance, strict=True)
        ]
        for person in sorted(range(people), key=weighed.__getitem__)[:votes]:
            shares[person].append(position)
            loads[person] += seconds[position]
    return [sorted(share) for share in shares]


def parts_of(share: Sequence[int], seconds: Sequence[float], room: float) -> list[list[int]]:
    """Fill each part in turn, up to `room` seconds. A text is never divided."""
    parts: list[list[int]] = [[]]
    used = 0.0
    for position in share:
        if used and seconds[position] and used + seconds[position] > room:
            parts.append([])
            used = 0.0
        parts[-1].append(position)
        used += seconds[position]
    return parts
