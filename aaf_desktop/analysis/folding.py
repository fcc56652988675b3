"""The part of a tree that fits a picture, and how high each of its branches stands."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from aaf_desktop.analysis.branches import Branch
from aaf_desktop.analysis.rated_tree import RatedTree

_FULL = 0.75


@dataclass(frozen=True)
class Spacing:
    """The heights of a branch's box, of the gap after it, and of a line such as "6 more"."""

    box: Callable[[Branch], float]
    gap: float
    fold: float


@dataclass(frozen=True)
class PlacedBranch:
    """`children` stand in the rating's order; the `folded` others get a line at `fold_top`."""

    branch: Branch
    middle: float
    children: list[PlacedBranch]
    folded: int
    fold_top: float

    def walk(self) -> Iterator[PlacedBranch]:
        """Itself and all below it. Those of one layer come from the top down."""
        yield self
        for child in self.children:
            yield from child.walk()


class Folding:
    """The branches of some paths, with all others folded away."""

    def __init__(self, tree: RatedTree, spacing: Spacing, paths: Iterable[int]) -> None:
        self._tree, self._spacing = tree, spacing
        self._shown: defaultdict[Branch, dict[Branch, None]] = defaultdict(dict)
        self._heights: dict[Branch, float] = {}
        for path in paths:
            self.add(path)

    def add(self, path: int) -> None:
        above = self._tree.root
        for branch in self._tree.branches(path):
            self._shown[above][branch] = None
            self._heights.pop(above, None)
            above = branch

    @property
    def height(self) -> float:
        return self._height(self._tree.root)

    def _folded(self, branch: Branch) -> int:
        return branch.child_count - len(self._shown[branch])

    def _height_below(self, branch: Branch) -> float:
        fold = self._spacing.fold if self._folded(branch) else 0
        return sum(map(self._height, self._shown[branch])) + fold

    def _height(self, branch: Branch) -> float:
        if branch not in self._heights:
            own = 0 if branch.is_root else self._spacing.box(branch) + self._spacing.gap
            self._heights[branch] = max(own, self._height_below(branch))
        return self._heights[branch]

    def place(self, top: float = 0) -> PlacedBranch:
        return self._place(self._tree.root, top)

    def _place(self, branch: Branch, top: float) -> PlacedBranch:
        height, gap = self._height(branch), self._spacing.gap
        below = top + (height - self._height_below(branch)) / 2
        children = []
        for child in sorted(self._shown[branch], key=self._tree.rank):
            children.append(self._place(child, below))
            below += self._height(child)
        if not children:
            return PlacedBranch(branch, top + height / 2, [], 0, below)
        reach = 0 if branch.is_root else (self._spacing.box(branch) + gap) / 2
        middle = (children[0].middle + children[-1].middle) / 2
        middle = min(max(middle, top + reach), top + height - reach)
        fold_top = children[-1].middle + self._spacing.box(children[-1].branch) / 2
        return PlacedBranch(branch, middle, children, self._folded(branch), fold_top)


def filling_paths(tree: RatedTree, spacing: Spacing, pinned: list[int], room: float) -> list[int]:
    """The `pinned` paths, and after them as many of the best as fit into this height.

    Where those leave much of it empty, one more follows, for the reader to scroll to.
    """
    paths, folding = list(pinned), Folding(tree, spacing, pinned)
    for path in map(int, tree.rated.order):
        before = folding.height
        folding.add(path)
        if folding.height > max(room, before) and before >= _FULL * room:
            break
        paths.append(path)
    return paths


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
