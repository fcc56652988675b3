"""Finding and ordering the texts of a data set, in steps short enough to run beside a window."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Flags, Ints
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.views.tree.value_search import matcher

_SORTED_CHARACTERS = 64
_NUMBER = re.compile("[0-9]+")


def texts_matching(dataset: Dataset, query: str, progress: Progress = quiet) -> Flags:
    """For each run, whether its id, words, columns, references or any hypothesis hold the query."""
    matches = matcher(query)
    is_match = np.zeros(len(dataset), bool)
    for start, block in zip(dataset.starts, dataset.blocks, strict=False):
        progress("Searching", start, len(dataset))
        in_block = is_match[start : start + len(block)]
        for cells in (block.ids, block.words, *block.columns.values()):
            in_block |= list(map(matches, cells))
        for texts in dataset.references.layers.values():
            in_block |= [any(map(matches, texts.get(text_id, ()))) for text_id in block.ids]
        offered = block.trees.offered(whole=True)
        in_block[offered.tree[np.array(list(map(matches, offered.values)), bool)]] = True
    return is_match


def texts_annotated_with(dataset: Dataset, query: str) -> Flags:
    """For each run, whether a tag or a note holds the query."""
    matches, is_match = matcher(query), np.zeros(len(dataset), bool)
    for text_id, annotated in dataset.annotations.by_text.items():
        said = (*annotated.tag_names, *map(str, annotated.notes))
        if text_id in dataset and any(map(matches, said)):
            is_match[dataset.positions[text_id]] = True
    return is_match


def alphabetical_places(cells: Sequence[str]) -> Ints:
    """For each cell a number to sort by: in any case, and 9 before 10.

    Python's in_block sort would keep the interpreter, and so the window, for a second.
    """
    starts = (cell[:_SORTED_CHARACTERS].casefold() for cell in cells)
    keys = np.array([_NUMBER.sub(_with_length, start)[:_SORTED_CHARACTERS] for start in starts])
    places = np.empty(len(cells), np.int64)
    places[np.argsort(keys, kind="stable")] = np.arange(len(cells))
    return places


def _with_length(number: re.Match[str]) -> str:
    digits = number[0].lstrip("0")
    return f"{len(digits):02}{digits}"
