"""Rating the paths of a whole block at once, and ordering each tree's paths by that."""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from aaf_desktop.analysis.agreement_ratings import Consensus, Vote
from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.layer_ratings import FLAT_LAYER, Aggregate, Term, Weighted, normalised
from aaf_desktop.analysis.metrics import METRICS
from aaf_desktop.analysis.ranks import lowest_equal
from aaf_desktop.analysis.rating_catalog import ratings_for, with_criterion
from aaf_desktop.analysis.ratings import BlockRating, Rating, TreesRating
from aaf_desktop.analysis.step_ratings import NamedScore
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.ragged import Floats, Ints, owners
from aaf_desktop.model.run import Run
from aaf_desktop.model.trees import Trees

_CONSENSUS_TEXTS, _CONSENSUS_PATHS = 10_000, 500_000


def rate_block(block: Block, rating: Rating) -> Floats:
    """One number for each path of each run; minus infinity for a path that may not be chosen."""
    if isinstance(rating, BlockRating):
        return rating.rate_block(block)
    content = block.load()
    if isinstance(rating, NamedScore) and rating.name not in block.trees.scores:
        return np.where(block.trees.choosable, 0.0, -np.inf)
    if isinstance(content, Run) and _is_wholly_in(block.trees, content):
        content = block.trees
    if isinstance(content, Run):
        ratings, choosable = rating.rate(content), content.choosable
    elif isinstance(rating, TreesRating):
        return rating.rate_trees(content)
    elif isinstance(rating, Aggregate) and rating.over == "selected":
        terms = [Term(1.0, rating.function)] * len(content.layers)
        ratings, choosable = _scaled(content, terms, rating.combine == "MUL"), content.choosable
    elif (
        isinstance(rating, Weighted)
        and rating.over == "selected"
        and len(rating.terms) >= len(content.layers)
    ):
        ratings, choosable = _scaled(content, rating.terms, False), content.choosable
    else:
        per_run = [rating.rate(block.run(number)) for number in range(len(block))]
        ratings, choosable = np.concatenate(per_run), content.choosable
    return np.where(choosable & ~np.isnan(ratings), ratings, -np.inf)


def _is_wholly_in(trees: Trees, run: Run) -> bool:
    """Whether each hypothesis of the run is a node, so that the quicker columns rate alike."""
    offered = sum(len(layer.offered.label) for layer in run.layers)
    return trees.selection_steps is None and offered == len(trees.parent)


_scaled_confidences: WeakKeyDictionary[Trees, tuple[Floats, Floats]] = WeakKeyDictionary()


def _scaled(trees: Trees, terms: Sequence[Term], multiplies: bool) -> Floats:
    """What `Aggregate` and `Weighted` give where every step is one hypothesis.

    Of one confidence, every function is that confidence, and the spread is 0.
    """
    if trees not in _scaled_confidences:
        low, high = trees.layer_bounds(trees.confidence)
        with np.errstate(invalid="ignore", divide="ignore"):
            own = normalised(trees.confidence, low, high)
        flat = low == high
        _scaled_confidences[trees] = (
            np.where(flat, FLAT_LAYER, own),
            np.where(flat, FLAT_LAYER, own * 0),
        )
    confidences, spreads = _scaled_confidences[trees]
    is_spread = np.array([term.function == "SIGMA" for term in terms])[trees.depth]
    shares = np.where(is_spread, spreads, confidences)
    shares = shares * np.array([term.weight for term in terms])[trees.depth]
    neutral, combine = (1.0, np.multiply) if multiplies else (0.0, np.add)
    return trees.along_paths(np.where(np.isnan(shares), neutral, shares), combine)


def dataset_ratings(dataset: Dataset, criterion: Criterion | None = None) -> list[Rating]:
    """The first run's own rating, then the other built-in ones and the named scores that fit.

    CONSENSUS compares all pairs of a text's results. So it must be asked for by name on a large
    data set, and under a user's own metric, which may be slow.
    """
    closed = (block for block in dataset.blocks[1:20] if block.provenance.pipeline == "imported")
    further = (NamedScore(name) for block in closed for name in block.trees.scores)
    own, *others = dict.fromkeys([*ratings_for(dataset[0]), Vote(), Consensus(), *further])
    is_large = len(dataset) > _CONSENSUS_TEXTS or sum(dataset.path_counts) > _CONSENSUS_PATHS
    if is_large or (criterion and criterion.metric not in METRICS.values()):
        others = [rating for rating in others if not isinstance(rating, Consensus)]
    return [with_criterion(rating, criterion) if criterion else rating for rating in (own, *others)]


def first_best(offsets: Ints, values: Floats) -> Ints:
    """For each group, the position of its greatest value; of equal ones, the first."""
    best = lowest_equal(np.maximum.reduceat(values, offsets[:-1]))
    leaders = np.flatnonzero(values >= np.repeat(best, np.diff(offsets)))
    return leaders[np.searchsorted(leaders, offsets[:-1])]


def places(offsets: Ints, values: Floats) -> Ints:
    """For each value, how many of its group come before it, best first. Ties keep their order."""
    group = owners(offsets)
    not_first = np.ones(len(values), bool)
    not_first[first_best(offsets, values)] = False
    found = np.empty(len(values), np.int64)
    found[np.lexsort((-values, not_first, group))] = np.arange(len(values)) - offsets[group]
    return found
