"""`measure`: from trees, gold and ratings to the table of outcomes, one block at a time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.measuring.draws import NO_DRAWS, Drawing, measure_samples
from aaf_desktop.measuring.outcomes import Outcomes, Picks, Ranks, joined_rows, only_rows, with_rows
from aaf_desktop.measuring.picking import PathPicker
from aaf_desktop.measuring.whole_rankings import RankingPicker
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.ratings.decisions import calibration_of, decisions
from aaf_desktop.ratings.held_out import seen_runs
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.rating_catalog import with_criterion
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.text_ids import TextKey, words_of

_NEARLY_ALL = 0.9


def measure(
    dataset: Dataset,
    criterion: Criterion,
    ratings: Iterable[Rating],
    *,
    widths: Sequence[int] = (),
    drawing: Drawing = NO_DRAWS,
    with_ranks: bool = False,
    with_decisions: bool = False,
    earlier: Outcomes | None = None,
    progress: Progress = quiet,
) -> Outcomes:
    """Measure the runs of one pipeline. The first rating is the chosen one.

    `widths` are the k of `best_at`, and `drawing` has those of pass@k.
    It takes a rating that was calibrated for this layer to measure `with_decisions`.
    What still holds of `earlier` outcomes is not measured again,
    so a new judgment costs only its text.
    """
    by_name: dict[str, Rating] = {}
    for rating in ratings:
        by_name.setdefault(rating.name, with_criterion(rating, criterion))
    bound = tuple(by_name.values())
    decides = with_decisions and _is_calibrated_for(bound[0], dataset, criterion)
    measuring = _Measuring(
        dataset, criterion, bound, widths, drawing, with_ranks, decides, progress
    )
    kept = _KeptOutcomes(earlier, dataset) if earlier and measuring.may_reuse(earlier) else None
    parts = [measuring.again(x, kept) if kept else measuring.anew(x) for x in dataset.blocks]
    return _with_failures_judged(joined_rows(parts)._replace(dataset=dataset))


def _is_calibrated_for(rating: Rating, dataset: Dataset, criterion: Criterion) -> bool:
    if (calibration := calibration_of(rating)) is None or criterion.metric.rank:
        return False
    return Criterion(depth=calibration.depth).depth_in(dataset) == criterion.depth_in(dataset)


def _with_failures_judged(outcomes: Outcomes) -> Outcomes:
    """A failure has nothing to give a class, and is wrong without one.

    Where only a sample of the other texts is judged, all failures together would outweigh it.
    """
    dataset, failed = outcomes.dataset, outcomes.failed
    by_classes = dataset.judgments and not dataset.references
    if not by_classes or outcomes.criterion.metric.count_words or not 0 < failed.mean() < 1:
        return outcomes
    judged = outcomes.judged.copy()
    is_whole = judged[~failed].mean() >= _NEARLY_ALL
    for position in np.flatnonzero(failed).tolist():
        block, number = dataset.locate(position)
        judged[position] = is_whole or bool(dataset.judgments.with_origins(block.keys[number]))
    return outcomes._replace(judged=judged)


@dataclass(frozen=True)
class _KeptOutcomes:
    """`dataset` has the gold of today."""

    outcomes: Outcomes
    dataset: Dataset

    @cached_property
    def _starts(self) -> dict[Block, int]:
        earlier = self.outcomes.dataset
        return dict(zip(earlier.blocks, earlier.starts, strict=False))

    def of(self, block: Block) -> Outcomes | None:
        if (start := self._starts.get(block)) is None:
            return None
        return only_rows(self.outcomes, slice(start, start + len(block)))

    @cached_property
    def _changed(self) -> set[TextKey]:
        old, new = self.outcomes.dataset.judgments.by_text, self.dataset.judgments.by_text
        if old is new:
            return set()
        keys = {key for key, judgments in new.items() if old.get(key) != judgments}
        return keys | (old.keys() - new.keys())

    def judged_anew(self, block: Block) -> list[int]:
        """A judgment that names only words holds for every text that has them."""
        changed = self._changed
        if not changed:
            return []
        if any(isinstance(key, str) for key in changed):
            words = set(map(words_of, changed))
            return [
                n for n, key in enumerate(block.keys) if key in changed or words_of(key) in words
            ]
        changed = changed | set(map(words_of, changed))
        return [n for n, key in enumerate(block.keys) if key in changed]


@dataclass
class _Measuring:
    dataset: Dataset
    criterion: Criterion
    ratings: tuple[Rating, ...]
    widths: Sequence[int]
    drawing: Drawing
    with_ranks: bool
    with_decisions: bool
    progress: Progress
    _done: int = 0

    def may_reuse(self, earlier: Outcomes) -> bool:
        old, new = earlier.dataset, self.dataset
        return (
            (earlier.criterion, old.layers, old.references, list(old.unexplored))
            == (self.criterion, new.layers, new.references, list(new.unexplored))
            and list(earlier.best_at) == list(self.widths)
            and list(earlier.samples.pass_at) == list(self.drawing.sizes)
            and (earlier.sought is not None) == self.with_ranks
            and (earlier.ratings != self.ratings or bool(earlier.decisions) == self.with_decisions)
        )

    def again(self, block: Block, kept: _KeptOutcomes) -> Outcomes:
        known, changed = kept.of(block), kept.judged_anew(block)
        if known is None or known.ratings != self.ratings:
            return self.anew(block, None if changed else known)
        self._done += len(block)
        return with_rows(known, changed, self.anew(block.take(changed))) if changed else known

    def anew(self, block: Block, known: Outcomes | None = None) -> Outcomes:
        """`known` was measured against the same gold, but by other ratings."""
        self._report(block, 0)
        picker = self._picker(block)
        graded, trees = picker.graded, picker.graded.gold.trees
        rated, ranks, best_at, decided = {}, dict[str, Ranks](), {}, None
        for number, rating in enumerate(self.ratings):
            self._report(block, number + 1)
            name, needs_widths = rating.name, number == 0 and bool(self.widths)
            decides = number == 0 and self.with_decisions
            if known and rating in known.ratings and not (needs_widths or decides):
                rated[name] = known.rated[name]
                ranks |= {name: known.ranks[name]} if self.with_ranks else {}
                continue
            ratings = picker.rate(rating)
            rated[name] = picker.chosen(ratings)
            if self.with_ranks:
                ranks[name] = picker.ranks(rating, ratings)
            if needs_widths:
                best_at = picker.best_at(ratings, self.widths)
            if decides:
                decided = decisions(rating, block, ratings, held_out=True)
        greedy, best = self._as_without_exploring(block, picker.greedy()), picker.best()
        self._done += len(block)
        seen = {rating.name: seen_runs(rating, block) for rating in self.ratings}
        withheld = graded.judged & np.any([runs.withheld for runs in seen.values()], axis=0)
        with np.errstate(invalid="ignore"):
            recall = graded.found / (best.classes.to_find if best.classes else 1)
        return Outcomes(
            dataset=self.dataset,
            criterion=self.criterion,
            ratings=self.ratings,
            judged=graded.judged & ~withheld,
            failed=trees.failed,
            candidates=picker.candidate_counts,
            recall=recall,
            greedy=greedy,
            best=best,
            lost_in=picker.lost_in(greedy, best),
            rated=rated,
            best_at=best_at,
            samples=measure_samples(block, graded, self.criterion, self.ratings, self.drawing),
            sought=picker.sought if self.with_ranks else None,
            ranks=ranks,
            held_out={name: runs.held_out for name, runs in seen.items()},
            withheld=withheld,
            decisions=decided,
        )

    def _report(self, block: Block, step: int) -> None:
        steps = len(self.ratings) + 1
        done = min(self._done * steps + len(block) * step, len(self.dataset) * steps)
        self.progress("Measuring", done, len(self.dataset) * steps)

    def _picker(self, block: Block) -> PathPicker:
        picker = RankingPicker if self.criterion.metric.rank else PathPicker
        return picker(self.dataset, block, self.criterion)

    @cached_property
    def _unexplored(self) -> dict[TextKey, tuple[Block, int]]:
        blocks = self.dataset.unexplored
        return {key: (block, number) for block in blocks for number, key in enumerate(block.keys)}

    def _as_without_exploring(self, block: Block, greedy: Picks) -> Picks:
        """A strategy may leave greedy's path out, so a run without exploring has the last word."""
        for number, key in enumerate(block.keys if self._unexplored else ()):
            if key in self._unexplored:
                plain, position = self._unexplored[key]
                picks = self._picker(plain.take([position])).greedy()
                greedy = with_rows(greedy, [number], picks._replace(path=greedy.path[[number]]))
        return greedy
