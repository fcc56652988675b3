"""The trees in our table: each row's parent, and its layer."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Ints
from aaf_desktop.basics.words import keyword, shorten
from aaf_desktop.trees.builder import Interner
from aaf_desktop.trees.hypothesis_rows import depth_name

_ONLY_LAYER = "result"
_log = logging.getLogger(__name__)


def numbered_cells(cells: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct cells in order of first appearance, and each row's position among them."""
    if cells[0] == cells[-1] and cells.count(cells[0]) == len(cells):
        return [cells[0]], np.zeros(len(cells), np.int32)
    numbers: Interner[str] = Interner()
    column = np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells))
    return list(numbers), column


def parents_of_rows(
    cells: Mapping[str, Sequence[str]], text: Ints, place: Callable[[int], str]
) -> Ints:
    parent = np.full(len(text), -1, np.int32)
    if not any(cells.get("parent", ())):
        return parent
    texts = text.tolist()
    rows: dict[tuple[int, str], int] = {}
    for row, key in enumerate(zip(texts, cells.get("id", ()), strict=False)):
        if key[1] and rows.setdefault(key, row) != row:
            cause = f'the id "{key[1]}" is a duplicate of that in {place(rows[key])}'
            raise AafError(cause, place=place(row))
    for row, (own, name) in enumerate(zip(texts, cells["parent"], strict=True)):
        if name:
            found = rows.get((own, name))
            if found is None:
                found = next((rows[own, n] for n in _respelt(name) if (own, n) in rows), None)
            if found is None:
                cause = f'the parent "{name}" is not the id of any row of this text'
                raise AafError(cause, place=place(row))
            parent[row] = found
    return parent


def _respelt(row_id: str) -> list[str]:
    """Data frames write a column of whole numbers with gaps as 1.0, 2.0."""
    whole = re.fullmatch(r"(\d+)([.,]0)?", row_id)
    return [whole[1], f"{whole[1]}.0", f"{whole[1]},0"] if whole else []


def layers_of_rows(
    cells: Mapping[str, Sequence[str]], parent: Ints, place: Callable[[int], str]
) -> tuple[list[str], Ints]:
    steps = _steps_from_root(cells, parent, place)
    if "layer" not in cells:
        return [depth_name(n) for n in range(steps.max() + 1)] if steps.any() else [
            _ONLY_LAYER
        ], steps
    spellings, spelling = numbered_cells(cells["layer"])
    if "" in spellings:
        raise AafError("the layer is empty", place=place(cells["layer"].index("")))
    keywords, depth_of = numbered_cells([keyword(name) for name in spellings])
    if len(keywords) > limits.LAYERS:
        raise AafError(f"there are more layers than the limit of {limits.LAYERS}")
    names = [spellings[depth_of.tolist().index(n)] for n in range(len(keywords))]
    depth = depth_of[spelling]
    _check_spelling(names, lambda name: place(cells["layer"].index(name)))
    for row in np.flatnonzero((parent >= 0) & (depth[parent] >= depth))[:1].tolist():
        raise AafError(
            f'the parent "{cells["parent"][row]}" is in the layer "{names[depth[parent[row]]]}", '
            f'which does not come before "{names[depth[row]]}"',
            place=place(row),
            remedy="Layers are in order of first appearance: put the parents' rows first.",
        )
    return names, depth


def _steps_from_root(
    cells: Mapping[str, Sequence[str]], parent: Ints, place: Callable[[int], str]
) -> Ints:
    steps, rows = np.zeros(len(parent), np.int32), np.flatnonzero(parent >= 0)
    above = parent[rows]
    for _ in range(limits.LAYERS):
        if not len(rows):
            return steps
        steps[rows] += 1
        goes_on = parent[above] >= 0
        rows, above = rows[goes_on], parent[above[goes_on]]
    row = first = int(rows[0]) if len(rows) else int(steps.argmax())
    chain: dict[int, None] = {}
    while row >= 0 and row not in chain:
        chain[row] = None
        row = int(parent[row])
    if row < 0:
        cause = f"the tree is deeper than the limit of {limits.LAYERS} layers"
    else:
        names = (cells["id"][n] or cells["value"][n] for n in (*chain, row))
        cause = f"the parents form a cycle: {shorten(' → '.join(names), 120)}"
    raise AafError(cause, place=place(first))


def _check_spelling(names: Sequence[str], place_of: Callable[[str], str]) -> None:
    """A slip in one row's layer would silently become a further stage of the pipeline."""
    from rapidfuzz.distance import OSA

    for first, later in combinations(names, 2):
        one, other = (keyword(name).strip(".,;:_'\"") for name in (first, later))
        if one == other:
            cause = f'the layer "{later}" differs from "{first}" only by a mark'
            raise AafError(cause, place=place_of(later), remedy="Spell them alike.")
        is_series = re.sub(r"\d+|_\w$", "", one) == re.sub(r"\d+|_\w$", "", other)
        if len(one) > 4 and not is_series and OSA.distance(one, other) == 1:
            _log.warning(
                'The layer "%s" in %s may be a slip for "%s". It is read as a layer of its own.',
                later,
                place_of(later),
                first,
            )
