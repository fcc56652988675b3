"""A retrieval run's values are the ids of documents, and an opinion is about their words."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.trees.dataset import Block

_LAYER = "document"


def words_by_id(block: Block, layer: str) -> Mapping[str, str] | None:
    """Empty for a document that the collection lacks. None if the values are words themselves."""
    if layer != _LAYER or layer not in block.layers:
        return None
    trees = block.trees
    nodes = np.flatnonzero(trees.depth == block.layers.index(layer)).tolist()
    if any(re.search(r"\s", trees.values[node]) for node in nodes):
        return None
    if not trees.descriptions:
        raise AafError(
            "the values are ids of documents, and a scorer needs their words",
            remedy="Import the run again with --collection. A function of your own gets the id "
            'if it names its parameter "document_id".',
        )
    return {trees.values[node]: trees.descriptions[node] for node in nodes}
