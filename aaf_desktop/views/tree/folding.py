"""The part of a tree that fits a picture, and how high each of its branches stands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from aaf_desktop.views.tree.branch_order import RatedTree
from aaf_desktop.views.tree.branches import Branch

_FULL = 0.75
_MOST_POSTPONED = 100


@dataclass(frozen=True)
class Spacing:
    """The heights of a branch's box, of the gap after it, and of a line such as "6 more"."""

    box: Callable[[Branch], float]
    gap: float
    fold: float


@dataclass(frozen=True)
class PlacedBranch:
    """`children` stand in the rating's order; the `folded` others get a line below them."""

    branch: Branch
    middle: float
    children: list[PlacedBranch]
    folded: int

    def walk(self) -> Iterator[PlacedBranch]:
        """Itself and all below it. Those of one layer come from the top down."""
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class _Extent:
    """How far a branch and all below it reach up and down from its middle.

    `children` pairs each of them with the distance from that middle down to its own.
    """

    up: float
    down: float
    children: list[tuple[Branch, float]]


class Folding:
    """The branches of some paths, with all others folded away."""

    def __init__(self, tree: RatedTree, spacing: Spacing, paths: Iterable[int]) -> None:
        self._tree, self._spacing = tree, spacing
        self._shown: defaultdict[Branch, dict[Branch, None]] = defaultdict(dict)
        self._extents: dict[Branch, _Extent] = {}
        for path in paths:
            self.add(path)

    def add(self, path: int) -> None:
        above = self._tree.root
        for branch in self._tree.branches(path):
            self._shown[above][branch] = None
            self._extents.pop(above, None)
            above = branch

    @property
    def height(self) -> float:
        extent = self._extent(self._tree.root)
        return extent.up + extent.down

    def _folded(self, branch: Branch) -> int:
        return branch.child_count - len(self._shown[branch])

    def _reach(self, branch: Branch) -> float:
        """That of its own box, up and down alike."""
        return 0 if branch.is_root else (self._spacing.box(branch) + self._spacing.gap) / 2

    def _extent(self, branch: Branch) -> _Extent:
        if branch not in self._extents:
            self._extents[branch] = self._measure(branch)
        return self._extents[branch]

    def _measure(self, branch: Branch) -> _Extent:
        children, reach = sorted(self._shown[branch], key=self._tree.rank), self._reach(branch)
        if not children:
            return _Extent(reach, reach, [])
        middles, bottom = [], 0.0
        for extent in map(self._extent, children):
            middles.append(bottom + extent.up)
            bottom += extent.up + extent.down
        if self._folded(branch):
            bottom = max(bottom, middles[-1] + self._reach(children[-1]) + self._spacing.fold)
        middle = (middles[0] + middles[-1]) / 2
        offsets = [(child, own - middle) for child, own in zip(children, middles, strict=True)]
        return _Extent(max(reach, middle), max(reach, bottom - middle), offsets)

    def place(self, top: float = 0) -> PlacedBranch:
        return self._place(self._tree.root, top + self._extent(self._tree.root).up)

    def _place(self, branch: Branch, middle: float) -> PlacedBranch:
        below = self._extent(branch).children
        children = [self._place(child, middle + offset) for child, offset in below]
        return PlacedBranch(branch, middle, children, self._folded(branch))


def filling_paths(tree: RatedTree, spacing: Spacing, pinned: list[int], room: float) -> list[int]:
    """The `pinned` paths, and after them as many of the best as fit into this height.

    Where those leave much of it empty, one more follows, for the reader to scroll to.
    """
    paths, folding = list(pinned), Folding(tree, spacing, pinned)
    for path in _repeats_last(tree):
        before = folding.height
        folding.add(path)
        if folding.height > max(room, before) and before >= _FULL * room:
            break
        paths.append(path)
    return paths


def _repeats_last(tree: RatedTree) -> Iterator[int]:
    """The paths, best first, except that one which reads just like a better one waits.

    Moses lists a sentence once for each derivation, and a screenful of these shows nothing.
    Samples with one answer are gathered: the best stands for all, and the others stay folded.
    """
    seen: set[tuple[frozenset[tuple[int, str]], ...]] = set()
    postponed: list[int] = []
    for path in map(int, tree.rated.order):
        branches = tree.branches(path)
        values = tuple(frozenset((o.set_number, o.answer) for o in x.taken) for x in branches)
        if values in seen and tree.answer_counts(branches[-1].source):
            continue
        if values in seen and len(postponed) < _MOST_POSTPONED:
            postponed.append(path)
        else:
            seen.add(values)
            yield path
    yield from postponed


def next_screenful(
    tree: RatedTree, spacing: Spacing, parent: PlacedBranch, room: float
) -> list[int]:
    """The best path of each of the next folded branches: as many as fit, and at least one."""
    shown = {child.branch for child in parent.children}
    paths: list[int] = []
    folding = Folding(tree, spacing, [])
    for position in map(int, tree.order(parent.branch)):
        if (child := tree.child(parent.branch, position)) not in shown:
            folding.add(tree.best_path(child))
            if paths and folding.height > room:
                break
            paths.append(tree.best_path(child))
    return paths
