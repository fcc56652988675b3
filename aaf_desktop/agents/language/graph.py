"""WordNet as a graph, and short random walks on it that say which meanings belong together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import numpy as np
from scipy import sparse

from aaf_desktop.agents.encoder import Vector
from aaf_desktop.agents.language.links import links_of
from aaf_desktop.agents.language.prepared import Arrays, prepared
from aaf_desktop.agents.language.wordnet import WordNet
from aaf_desktop.basics.progress import Progress

_STEPS = 4
_CHANCE_VISITS = 1e-6  # per link: about what a walk that has lost its way pays to any synset


class SynsetGraph:
    """Links synsets by WordNet's relations, and by the words in their definitions."""

    def __init__(self, wordnet: WordNet, progress: Progress) -> None:
        arrays = prepared("graph", partial(_prepare, wordnet, progress), progress)
        self.size = len(wordnet)
        self.degree: Vector = arrays["degree"]
        self._moves = sparse.csr_array(
            (arrays["chance"], arrays["target"], arrays["offsets"]), shape=(self.size, self.size)
        )
        self._visits = lru_cache(2**7)(self._walk)

    def closeness_to(self, targets: Sequence[int]) -> Callable[[int], Vector]:
        """A measure of how close each target is to a synset: 0 out of reach, about 8 next door.

        It counts the visits of a short walk from there per link of the target, so that a hub is
        not close to everything. The last step, by far the widest, is only taken to the targets.
        """
        numbers = np.array(targets, np.int32)
        last_step, degree = self._moves[numbers], self.degree[numbers]

        def closeness(start: int) -> Vector:
            visits = last_step @ self._visits(start) + (numbers == start) / degree
            found: Vector = np.log1p(visits / np.float32(_CHANCE_VISITS))
            return found

        return closeness

    def _walk(self, start: int) -> Vector:
        """Visits per link, before the last step."""
        here = np.zeros(self.size, np.float32)
        here[start] = 1
        visits = here.copy()
        for _ in range(_STEPS - 1):
            reached = np.flatnonzero(here != 0)
            here = here[reached] @ self._moves[reached]
            visits += here
        return visits / self.degree


def _prepare(wordnet: WordNet, progress: Progress) -> Arrays:
    links = links_of(wordnet, progress)
    degree = links.sum(axis=1)
    return {
        "chance": (links.data / np.repeat(degree, np.diff(links.indptr))).astype(np.float32),
        "target": links.indices.astype(np.int32),
        "offsets": links.indptr.astype(np.int32),
        "degree": np.maximum(degree, 1).astype(np.float32),
    }
