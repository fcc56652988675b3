"""The trees as they would be had the earlier layers kept no alternatives."""

from __future__ import annotations

from dataclasses import replace
from functools import cache, partial

import numpy as np

from aaf_desktop.basics.ragged import Flags
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.nodes import Ending, Trees


def cut_to_greedy(dataset: Dataset, depth: int) -> Dataset | None:
    """Only paths that follow greedy down to the layer at `depth` may be chosen.

    None if there are no others, or if the layers are a search's steps, which are no stages.
    """
    if depth == 0 or dataset.is_search:
        return None
    if not any(_strays(block.trees, depth).any() for block in dataset.blocks):
        return None
    blocks = [replace(x, load=cache(partial(_cut_trees, x, depth))) for x in dataset.blocks]
    return replace(dataset, blocks=blocks)


def _strays(trees: Trees, depth: int) -> Flags:
    """The choosable paths that leave greedy's above this depth."""
    strays = np.zeros(len(trees.leaves), bool)
    for earlier in range(min(depth, len(trees.layers))):
        nodes = trees.path_nodes(earlier)
        strays |= nodes != nodes[trees.greedy][trees.path_tree]
    return strays & trees.choosable


def _cut_trees(block: Block, depth: int) -> Trees:
    """No feature sees a pruned path, so it has no vote and lends no words either."""
    trees = block.trees
    ending = trees.ending.copy()
    ending[trees.leaves[_strays(trees, depth)]] = Ending.PRUNED
    return replace(trees, ending=ending)
