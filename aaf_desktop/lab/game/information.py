"""How much the answer to each letter would tell."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.basics.ragged import Floats


def answer_weights(
    counts: NDArray[np.uint8], weights: Floats | None = None, width: int = 0
) -> Floats:
    """Per letter and count, the weight of the words that have it; at least `width` counts."""
    letters, width = counts.shape[1], max(width, int(counts.max()) + 1)
    cells = (counts + np.arange(letters) * width).ravel()
    repeated = None if weights is None else np.repeat(weights, letters)
    return np.bincount(cells, repeated, letters * width).reshape(letters, width).astype(np.float64)


def entropy(shares: Floats) -> Floats:
    """Bits per row, rounded so that the order of adding cannot break a tie."""
    bits: Floats = -(shares * np.log2(np.maximum(shares, 1e-300))).sum(axis=-1)
    return bits.round(10)
