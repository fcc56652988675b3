"""Arithmetic on ragged arrays: flat values, cut into groups by an array of offsets."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.basics.progress import give_way

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_BLOCK = 2**18  # values reduced at once: small enough for the cache, and to let other threads run


def offsets_of(lengths: Ints) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(offsets: Ints) -> Ints:
    """For each value, the number of its group."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def repeat_groups(offsets: Ints, values: Floats) -> Floats:
    """Each group's value, once for each of its members.

    In blocks, because `np.repeat` holds up all other threads.
    """
    repeated = np.empty(offsets[-1])
    for start in range(0, len(values), _BLOCK // 16):
        cuts = offsets[start : start + _BLOCK // 16 + 1]
        repeated[cuts[0] : cuts[-1]] = np.repeat(values[start:][: len(cuts) - 1], np.diff(cuts))
    return repeated


def take_groups(offsets: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """The offsets of these groups laid end to end, and the positions of their values."""
    lengths = np.diff(offsets)[groups]
    taken = offsets_of(lengths)
    positions = np.repeat((offsets[groups] - taken[:-1]).astype(np.int32), lengths)
    positions += np.arange(len(positions), dtype=np.int32)
    return taken, positions


def rounded_to_bits(values: Floats, bits: int) -> Floats:
    """With so many binary digits, however large or small the values are."""
    mantissa, exponent = np.frexp(values)
    return np.ldexp(np.round(mantissa * 2.0**bits) / 2.0**bits, exponent)


def kept_offsets(offsets: Ints, keep: Flags) -> Ints:
    """The offsets after dropping the values where `keep` is false."""
    return offsets_of(count_groups(offsets, keep))


def count_groups(offsets: Ints, flags: Flags) -> Ints:
    """How many flags of each group are set."""
    return np.diff(np.searchsorted(np.flatnonzero(flags), offsets))


def reduce_groups(offsets: Ints, values: NDArray[Any], reduce: Callable[[Any], Floats]) -> Floats:
    """One number per group, NaN for an empty one.

    Groups of equal length are stacked, and `reduce` turns each row of that matrix into a number.
    """
    lengths = np.diff(offsets)
    result = np.full(len(lengths), np.nan)
    for length in np.flatnonzero(np.bincount(lengths)[1:]) + 1:
        groups = np.flatnonzero(lengths == length)
        step = max(1, _BLOCK // int(length))
        for start in range(0, len(groups), step):
            give_way()
            block = groups[start : start + step]
            # Transposed, because NumPy reduces short rows far faster across memory than along it.
            result[block] = reduce(values[offsets[block] + np.arange(length)[:, None]].T)
    return result


def sum_groups(offsets: Ints, values: Floats) -> Floats:
    """The sum of each group, 0 for an empty one."""
    sums, is_filled = np.zeros(len(offsets) - 1), np.diff(offsets) > 0
    with np.errstate(invalid="ignore", over="ignore"):
        sums[is_filled] = np.add.reduceat(values, offsets[:-1][is_filled])
    return sums


def distinct(keys: Ints) -> Ints:
    """In rising order. Sorting is several times as quick as the hashing of `np.unique`."""
    keys = np.sort(keys)
    return np.compress(np.diff(keys, prepend=keys[:1] - 1) != 0, keys)
