"""A learned or fitted rating that never rates a text by weights which saw its gold."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.ratings.calibration import Calibration
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Block, Dataset

_MARK_BYTES = 6
_MARK_LENGTH = 8  # in base 64
_UNSEEN = -1

Whole = TypeVar("Whole", bound=Rating, covariant=True)


class Fold(NamedTuple):
    """`texts` holds the marks of some texts, and `rating` was learnt without them.

    A file of version 2 has the marks alone, so no figure can be given for its texts.
    """

    texts: str
    rating: Rating | None


@dataclass(frozen=True, repr=False)
class HeldOutRating(Rating, Generic[Whole]):
    """Rates each text that it learnt from by its fold, and any other by the `whole` rating.

    So whatever measures or shows it is held out. What chooses in earnest asks for `itself`.
    The `calibration` of a learned one tells how probable its choices are.
    """

    whole: Whole
    folds: tuple[Fold, ...] = ()
    calibration: Calibration | None = field(default=None, hash=False, kw_only=True)

    def __repr__(self) -> str:
        return f"<Rating {self.name!r}: {self.whole.description}>"

    @property
    def name(self) -> str:
        return self.whole.name

    @property
    def description(self) -> str:
        if not any(fold.rating for fold in self.folds):
            return self.whole.description
        return (
            f"{self.whole.description} The texts that it learnt from are held out: each is rated "
            "by the fold that did not see it."
        )

    def rate(self, block: Block) -> Floats:
        ratings = np.empty(sum(block.path_counts))
        for rating, runs, part in self._parts(block):
            ratings[np.repeat(runs, block.path_counts)] = rating.rate(part)
        return ratings

    def shares(self, block: Block) -> Sequence[Floats]:
        """Of a block with one text."""
        ((rating, _, _),) = self._parts(block)
        return rating.shares(block)

    def fits(self, block: Block) -> bool:
        return all(rating.fits(part) for rating, _, part in self._parts(block))

    def _parts(self, block: Block) -> Iterator[tuple[Rating, Flags, Block]]:
        folds = self.folds_of(block)
        for fold in np.unique(folds).tolist():
            rating = None if fold == _UNSEEN else self.folds[fold].rating
            runs = folds == fold
            yield rating or self.whole, runs, block.take(np.flatnonzero(runs).tolist())

    @cached_property
    def _fold_by_mark(self) -> dict[str, int]:
        return {
            fold.texts[start : start + _MARK_LENGTH]: number
            for number, fold in enumerate(self.folds)
            for start in range(0, len(fold.texts), _MARK_LENGTH)
        }

    def folds_of(self, block: Block) -> Ints:
        """For each run, its text's fold, or -1.

        A text stays the same when another system or strategy puts another hypothesis first.
        """
        folds, known = np.full(len(block), _UNSEEN), self._fold_by_mark
        if not known:
            return folds
        trees = block.trees
        nodes = trees.by_depth[0]
        values, cuts = trees.values_of(nodes), np.searchsorted(nodes, trees.offsets).tolist()
        for run, (text_id, words) in enumerate(zip(block.ids, block.words, strict=True)):
            witnesses = [""] * bool(words) + values[cuts[run] : cuts[run + 1]]
            marks = (_mark(text_id, words, value) for value in witnesses)
            folds[run] = next((known[mark] for mark in marks if mark in known), _UNSEEN)
        return folds


def _mark(text_id: str, words: str, value: str) -> str:
    text = f"{text_id}\0{words}\0{value}".encode()
    return base64.b64encode(hashlib.blake2b(text, digest_size=_MARK_BYTES).digest()).decode()


def marks_by_fold(dataset: Dataset, folds: Ints) -> list[str]:
    """`folds` has each run's fold, or -1.

    Ids alone would not do, since other data has the ids 1, 2, 3 too. So a text is also known by
    its words or, without any, by greedy's first hypothesis.
    """
    marks: list[dict[str, None]] = [{} for _ in range(folds.max() + 1)]
    for start, block in zip(dataset.starts, dataset.blocks, strict=False):
        trees = block.trees
        firsts = trees.values_of(trees.path_nodes(0)[trees.greedy])
        of_block = folds[start : start + len(block)].tolist()
        for fold, text_id, words, first in zip(
            of_block, block.ids, block.words, firsts, strict=True
        ):
            if fold != _UNSEEN:
                marks[fold][_mark(text_id, words, "" if words else first)] = None
    return list(map("".join, marks))


class SeenRuns(NamedTuple):
    """The runs whose texts a rating learnt from: with a fold to rate them, and without."""

    held_out: Flags
    withheld: Flags


def seen_runs(rating: Rating, block: Block) -> SeenRuns:
    if not isinstance(rating, HeldOutRating):
        return SeenRuns(*np.zeros((2, len(block)), bool))
    folds = rating.folds_of(block)
    held_out = np.isin(folds, [n for n, fold in enumerate(rating.folds) if fold.rating])
    return SeenRuns(held_out=held_out, withheld=(folds != _UNSEEN) & ~held_out)


def held_out_title(name: str, is_held_out: bool | np.bool_) -> str:
    return f"{name} (held out)" if is_held_out else name


def itself(rating: Rating) -> Rating:
    """As it was learnt from all texts: for exporting and exploring, where nothing is measured."""
    return rating.whole if isinstance(rating, HeldOutRating) else rating


def changed_throughout(rating: Rating, change: Callable[[Rating], Rating]) -> Rating:
    """With the same change to the rating and to each of its folds."""
    if not isinstance(rating, HeldOutRating):
        return change(rating)
    folds = (Fold(texts, of_fold and change(of_fold)) for texts, of_fold in rating.folds)
    changed = replace(rating, whole=change(rating.whole), folds=tuple(folds))
    return rating if changed == rating else changed
