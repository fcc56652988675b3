"""A run's branches in the order of a rating. Only what someone looks at is ever computed."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, TypeVar

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Floats, Ints, owners
from aaf_desktop.basics.words import shorten
from aaf_desktop.trees.gold.judgments import Verdict
from aaf_desktop.trees.hypothesis import UNRANKED
from aaf_desktop.trees.run import Entry
from aaf_desktop.trees.sets import Sets
from aaf_desktop.views.tree.branches import Branch, Offer, branches_of, offers_of
from aaf_desktop.views.tree.marking import MarkedText, ReferenceWords, joined
from aaf_desktop.views.tree.path_lists import greedy_child, rating_text
from aaf_desktop.views.tree.rated_run import RatedRun

K = TypeVar("K")
V = TypeVar("V")
_MOST_REMEMBERED = 2000


@dataclass(frozen=True, eq=False)
class OfferWithBranch:
    """An offer, and the best branch that takes it, if any does."""

    offer: Offer
    branch: Branch | None


@dataclass(frozen=True)
class _TakenRows:
    """A row per hypothesis that a child of one entry takes. `child` counts from its first."""

    sets: Sets
    child_count: int
    child: Ints
    set_number: Ints
    value: Ints
    confidence: Floats

    @cached_property
    def codes(self) -> Ints:
        """One number for each row's set and value."""
        return (self.set_number + np.int64(1)) * len(self.sets.values[0]) + self.value

    @property
    def firsts(self) -> Ints:
        """Each child's first row."""
        return np.flatnonzero(np.diff(self.child, prepend=-1))

    def codes_of(self, offers: list[Offer]) -> list[int]:
        """-1 for a value that is taken nowhere in the layer."""
        values = {value: number for number, value in enumerate(self.sets.values[0])}
        return [
            (set_number + 1) * len(values) + values[value] if value in values else -1
            for set_number, value in (offer.key for offer in offers)
        ]

    def means(self, numbers: Floats) -> Floats:
        """Per child, from a number per row."""
        with np.errstate(invalid="ignore"):
            sums = np.bincount(self.child, numbers, self.child_count)
            return sums / np.bincount(self.child, minlength=self.child_count)


def _rows_below(entry: Entry) -> _TakenRows:
    children = entry.child_range
    sets = Entry(entry.run, entry.depth + 1, children.start).layer.chosen
    first, last = sets.set_offsets[children.start], sets.set_offsets[children.stop]
    rows = slice(sets.row_offsets[first], sets.row_offsets[last])
    sources = np.array([head.source for head in sets.heads], np.int32)
    return _TakenRows(
        sets,
        len(children),
        owners(sets.entry_offsets[children.start : children.stop + 1]),
        np.repeat(sources[sets.head[first:last]], np.diff(sets.row_offsets[first : last + 1])),
        sets.values[1][sets.label[rows]],
        sets.confidence[rows],
    )


def remembered(method: Callable[[RatedTree, K], V]) -> Callable[[RatedTree, K], V]:
    """`functools.cache` would keep a run that is no longer open, which may be a gigabyte, alive."""

    @wraps(method)
    def remembering(tree: RatedTree, key: K) -> V:
        known: dict[K, V] = tree.memory[method.__name__]
        if key not in known:
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            known[key] = method(tree, key)
        return known[key]

    return remembering


class RatedTree:
    """The one model behind the diagram, the outline and the table of hypotheses."""

    def __init__(self, rated: RatedRun) -> None:
        self.rated, self.run = rated, rated.run
        self.root = Branch(self.run.root)
        self.memory: dict[str, dict[Any, Any]] = defaultdict(dict)
        self.reference_words: dict[int, ReferenceWords] = {}

    def mark_errors(self, reference_words: dict[int, ReferenceWords]) -> None:
        """From now on, the labels of the layers at these depths show their word errors."""
        if reference_words != self.reference_words:
            self.reference_words = reference_words
            self.memory["labels"].clear()
            self.memory["label"].clear()

    @remembered
    def branches(self, path: int) -> list[Branch]:
        return branches_of(self.run.path(path))

    def branch_at(self, path: int, source: Entry) -> Branch:
        """What the path takes from an entry on it, or else the branch that ends it."""
        branches = self.branches(path)
        return branches[min(source.depth, len(branches) - 1)]

    def rank(self, branch: Branch) -> int:
        """That of the best path through it, from 0."""
        paths = branch.paths
        return int(self.rated.ranks[paths.start : paths.stop].min())

    def best_path(self, branch: Branch) -> int:
        return int(self.rated.order[self.rank(branch)])

    def rating(self, branch: Branch) -> float:
        return float(self.rated.values[self.best_path(branch)])

    def rating_text(self, branch: Branch) -> str:
        """Its best path's rating, or why it has none."""
        if math.isfinite(rating := self.rating(branch)):
            return rating_text(rating)
        if branch.child_count:
            return "dead end"
        return shorten(branch.entry.note, 20) or "ends early"

    def _child_ranks(self, entry: Entry) -> Ints:
        children, paths = entry.child_range, entry.path_range
        first_paths = self.run.entries.path_spans[entry.depth + 1][0][
            children.start : children.stop
        ]
        ranks = self.rated.ranks[paths.start : paths.stop]
        return np.minimum.reduceat(ranks, first_paths - paths.start)

    @remembered
    def order(self, parent: Branch) -> Ints:
        """The positions of its children, best first. Those with its answer follow each."""
        if parent.child_count < 2:
            return np.arange(parent.child_count)
        order = np.argsort(self._child_ranks(parent.entry))
        if not self.answer_counts(parent.entry):
            return order
        firsts: dict[tuple[str, ...], int] = {}
        answers = (tuple(x.answer for x in self.child(parent, n).taken) for n in order.tolist())
        places = [firsts.setdefault(answer, len(firsts)) for answer in answers]
        return order[np.argsort(places, kind="stable")]

    @remembered
    def answer_counts(self, source: Entry) -> Counter[str]:
        """How often each answer is offered; nothing for a ranked list of whole values."""
        offered = source.layer.offered
        if source.layer.scale not in UNRANKED and offered.of_answers is offered:
            return Counter()
        return Counter(offer.answer for offer in offers_of(source))

    @remembered
    def label(self, offer: Offer) -> MarkedText:
        """Marked against greedy and the reference. A sample's begins with its answer's count."""
        return self._label(offer, brief=False)

    def _label(self, offer: Offer, *, brief: bool) -> MarkedText:
        source = offer.entry
        greedy, reference = self.greedy_at(source), self.reference_words.get(source.depth)
        count = self.answer_counts(source)[offer.answer]
        if offer.extracted_answer is not None:  # worked solutions differ nearly everywhere
            answer = shorten(offer.answer, 60) or "no answer"
            return joined([MarkedText(f"{count:,} × {answer}"), offer.label()], " · ")
        label = offer.label(greedy, reference, brief=brief)
        return joined([MarkedText(f"{count:,} × "), label]) if count > 1 else label

    def child(self, parent: Branch, position: int) -> Branch:
        entry = parent.entry
        if parent.ends_in_result:
            return Branch(entry, is_result=True)
        return Branch(Entry(self.run, entry.depth + 1, entry.child_range[position]))

    def position(self, branch: Branch) -> int:
        """The reverse of `child`."""
        return 0 if branch.is_result else branch.entry.index - branch.source.child_range.start

    @remembered
    def greedy_at(self, source: Entry) -> list[Offer]:
        """What a plain pipeline would take from this entry."""
        if source.child_range:
            return Branch(greedy_child(source)).taken
        return Branch(source, is_result=True).taken

    @remembered
    def labels(self, branch: Branch) -> list[MarkedText]:
        """One for each hypothesis that the branch takes. Equal ones name their sets."""
        labels = [self._label(offer, brief=True) for offer in branch.taken]
        counts = Counter(label.text for label in labels)
        return [
            joined([MarkedText(f"{offer.within.name}: "), label])
            if counts[label.text] > 1 and offer.within.name and not offer.within.word
            else label
            for offer, label in zip(branch.taken, labels, strict=True)
        ]

    @cached_property
    def words(self) -> dict[int, str]:
        """The words that the first layer chooses for, by set, if it is about several alone."""
        words = [within.word or "" for within in self.run.root.sets]
        return dict(enumerate(words)) if len(words) > 1 and all(words) else {}

    @remembered
    def offers_with_branches(self, source: Entry) -> list[OfferWithBranch]:
        """All that an entry offers, in its own order."""
        offers, parent = offers_of(source), Branch(source)
        if not parent.child_count:
            return []
        best = self.child(parent, int(self.order(parent)[0]))
        if best.is_result or not best.entry.layer.recorded[best.entry.index]:
            taken = {offer.key for offer in best.taken}
            return [
                OfferWithBranch(offer, best if offer.key in taken else None) for offer in offers
            ]
        positions = _takers(offers, self._taken_rows(source), self.order(parent))
        return [
            OfferWithBranch(offer, None if position is None else self.child(parent, position))
            for offer, position in zip(offers, positions, strict=True)
        ]

    @remembered
    def _taken_rows(self, entry: Entry) -> _TakenRows:
        return _rows_below(entry)

    def confidences(self, parent: Branch) -> Floats:
        """Each child's mean confidence, by position."""
        rows = self._taken_rows(parent.entry)
        return rows.means(rows.confidence)

    def alphabetical(self, parent: Branch, set_number: int | None) -> Floats:
        """Each child's place in the alphabet, by its first value from this set or from any."""
        rows = self._taken_rows(parent.entry)
        places = np.argsort(np.argsort([value.casefold() for value in rows.sets.values[0]]))
        wanted = (
            rows.firsts if set_number is None else np.flatnonzero(rows.set_number == set_number)
        )
        backwards = wanted[::-1]  # so that a child's first row is written last
        keys = np.full(parent.child_count, np.nan)
        keys[rows.child[backwards]] = places[rows.value[backwards]]
        return keys

    def child_ratings(self, parent: Branch) -> Floats:
        return self.rated.values[self.rated.order[self._child_ranks(parent.entry)]]

    def mean_verdicts(self, parent: Branch, verdict: Callable[[Offer], Verdict | None]) -> Floats:
        """Each child's mean class, in which an unjudged hypothesis counts 0."""
        rows, offers = self._taken_rows(parent.entry), offers_of(parent.entry)
        codes = rows.codes_of(offers)
        classes = np.zeros(max(rows.codes.max(initial=0), *codes, 0) + 2)  # the last is for -1
        classes[codes] = [verdict(offer) or 0 for offer in offers]
        return rows.means(classes[rows.codes])

    @property
    def has_unrated_paths(self) -> bool:
        return not np.isfinite(self.rated.values[self.rated.order[-1]])

    def path_counts(self, parent: Branch) -> Ints:
        children = parent.entry.child_range
        return self.run.entries.path_spans[parent.entry.depth + 1][1][
            children.start : children.stop
        ]


def prepared_tree(rated: RatedRun, *, progress: Progress = quiet) -> RatedTree:
    """With the work done that a root with a great many branches would cost at first sight."""
    tree = RatedTree(rated)
    for step in (tree.greedy_at, tree.offers_with_branches):
        progress("Sorting the branches")
        step(tree.run.root)
    return tree


def _takers(offers: list[Offer], rows: _TakenRows, order: Ints) -> list[int | None]:
    """For each offer, the position of the first child in `order` that takes it."""
    wanted, codes = rows.codes_of(offers), rows.codes
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    first_place = np.full(max(codes.max(initial=0), *wanted, 0) + 1, len(order), np.int32)
    np.minimum.at(first_place, codes, places[rows.child])
    takers = [
        int(order[first_place[code]]) if code >= 0 and first_place[code] < len(order) else None
        for code in wanted
    ]
    # A list may hold one value several times, and then each has a branch of its own.
    equals: defaultdict[int, list[int]] = defaultdict(list)
    for number, code in enumerate(wanted):
        equals[code].append(number)
    for code, numbers in equals.items():
        if len(numbers) > 1 and len(found := np.flatnonzero(codes == code)) == len(numbers):
            offered = np.array([offers[number].hypothesis.confidence for number in numbers])
            by_confidence = found[np.argsort(rows.confidence[found], kind="stable")]
            for n, row in zip(np.argsort(offered, kind="stable"), by_confidence, strict=True):
                takers[numbers[n]] = int(rows.child[row])
    return takers
