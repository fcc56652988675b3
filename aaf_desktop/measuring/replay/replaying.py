"""What each setting would have spent and chosen, without calling any agent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.measuring.draws import EVERY_SAMPLE, LEADS
from aaf_desktop.measuring.grading import grade_paths
from aaf_desktop.measuring.outcomes import Outcomes, Replayed
from aaf_desktop.measuring.replay.recordings import Recording, recordings, stages_of
from aaf_desktop.measuring.replay.settings import Setting, narrowed_layers, replay
from aaf_desktop.ratings.agreement_ratings import Vote
from aaf_desktop.ratings.held_out import itself
from aaf_desktop.ratings.layer_ratings import Weighted
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.rating_catalog import builtin_rating
from aaf_desktop.ratings.step_ratings import NamedScore
from aaf_desktop.spending.adaptive import ADAPTIVE, BUDGET, Adaptive, Stop, is_adaptive, stop_for
from aaf_desktop.spending.branches import Stage
from aaf_desktop.trees.dataset import failed_block

_WIDTHS = (1, 2, 3, 5, 10, 20, 50)
_BUDGETS = (5, 10, 20, 50)
_SAMPLES_REPLAYED, _MOST_ORDERS = 100_000, 20
_LEARNED_SLOWER = 5  # such a rating is worked out in Python, node by node


class Replays(NamedTuple):
    """The first setting is the narrowest, and the last is all that was recorded.

    `best` has the counts of the best path within each fixed setting. `lost` counts the calls on
    branches that were never recorded. Samples are replayed in so many `orders`.
    """

    stages: Sequence[Stage]
    stop: Stop
    settings: Mapping[Setting, Replayed]
    best: Mapping[Setting, Floats]
    lost: Mapping[Setting, Floats]
    orders: int
    meets_unjudged: bool


@dataclass(eq=False)
class Replayer:
    """Replays when it is first asked, for the parts of a diagnosis too."""

    outcomes: Outcomes
    seed: int
    orders: int
    _done: list[Replays | None] = field(default_factory=list)

    def replays(self, progress: Progress = quiet) -> Replays | None:
        """None where there are no calls to save, or the trees do not tell them."""
        if not self._done:
            self._done.append(self._replay(progress))
        return self._done[0]

    def _replay(self, progress: Progress) -> Replays | None:
        outcomes, dataset = self.outcomes, self.outcomes.dataset
        if not may_save_calls(outcomes) or not (stages := stages_of(dataset)):
            return None
        if not (narrowed_layers(stages) or any(stage.is_sampled for stage in stages)):
            return None
        rating = itself(outcomes.ratings[0])
        stop = stop_for(rating, stages)
        if isinstance(rating, LearnedRating):
            rating = rating.plain or rating
        is_vote = isinstance(rating, Vote) and rating.score is None
        if is_vote and outcomes.samples.by_lead:
            return self._of_votes(stages)
        return _Replaying(outcomes, stages, stop, self.seed).replays(progress)

    def _of_votes(self, stages: Sequence[Stage]) -> Replays:
        """One layer of samples is replayed with the other draws, which is far quicker."""
        samples, most = self.outcomes.samples, max(self.outcomes.samples.vote_at)
        whole, settings, best = samples.by_lead[EVERY_SAMPLE], {}, {}
        for k in (k for k in samples.vote_at if k.bit_count() == 1 and k < most):
            calls = np.minimum(whole.calls, k)
            tokens = whole.tokens * calls / whole.calls
            settings[Setting(samples=k)] = Replayed(calls, tokens, samples.vote_at[k])
            best[Setting(samples=k)] = samples.pass_at[k]
        settings |= {Setting(adaptive=Adaptive(lead)): samples.by_lead[lead] for lead in LEADS}
        settings[Setting()], best[Setting()] = whole, samples.pass_at[most]
        if not whole.tokens.any():
            settings = {x: own._replace(tokens=own.tokens * np.nan) for x, own in settings.items()}
        is_open = bool(samples.unjudged[self.outcomes.judged].any())
        return Replays(stages, Stop.LEAD, settings, best, {}, self.orders, is_open)


def may_save_calls(outcomes: Outcomes) -> bool:
    """One ranked list takes one call, however much of it is kept.

    A user's own rating is not replayed, since it may count on a whole run or on its text's id.
    """
    dataset, rating = outcomes.dataset, itself(outcomes.ratings[0])
    is_built_in = type(rating) is type(builtin_rating(rating.name))
    if not (is_built_in or isinstance(rating, LearnedRating | Weighted | NamedScore | Vote)):
        return False
    has_calls = len(dataset.layers) > 1 or dataset.typical_block.trees.layers[0].scale == "sample"
    return has_calls and not outcomes.criterion.metric.rank and max(dataset.path_counts) > 1


class _Replaying:
    def __init__(self, outcomes: Outcomes, stages: Sequence[Stage], stop: Stop, seed: int) -> None:
        self._outcomes, self._stages, self._stop, self._seed = outcomes, stages, stop, seed
        self._dataset = dataset = outcomes.dataset
        self._orders = 1
        if stop is Stop.LEAD and not is_adaptive(dataset):
            slower = (
                _LEARNED_SLOWER if isinstance(itself(outcomes.ratings[0]), LearnedRating) else 1
            )
            affordable = _SAMPLES_REPLAYED // slower // sum(dataset.path_counts)
            self._orders = min(max(affordable, 2), _MOST_ORDERS)

    def _grade(self, progress: Progress) -> None:
        """A row for each path of the data set, and then one for each run without a result."""
        dataset, criterion = self._dataset, self._outcomes.criterion
        nothing = failed_block(dataset.ids, dataset.words, dataset.typical_block)
        columns = []
        for start, block in zip(dataset.starts, (*dataset.blocks, nothing), strict=True):
            progress("Replaying", start, 4 * len(dataset))
            graded = grade_paths(dataset, block, criterion)
            is_open = graded.classes.unjudged > 0 if graded.classes else graded.right & False
            columns.append((graded.counts, graded.merit, is_open))
        self._counts, self._merit, self._is_open = map(np.concatenate, zip(*columns, strict=True))

    def _settings(self, parts: Sequence[Recording]) -> list[Setting]:
        if is_adaptive(self._dataset):
            return [Setting(is_greedy=True), Setting(ADAPTIVE)]
        is_whole = all((x.was_called | (x.branches.capacity == 0)).all() for x in parts)
        if self._stop is Stop.LEAD:
            most = max(int(part.branches.capacity.max()) for part in parts)
            fixed = [Setting(samples=2**n) for n in range(17) if 2**n < most]
            adaptive = [Adaptive(lead) for lead in LEADS]
        else:
            layers = narrowed_layers(self._stages)
            forest = [part.branches.trees for part in parts]
            most = max(x.sibling_rank[np.isin(x.depth, layers)].max(initial=0) + 1 for x in forest)
            fixed = [Setting(width=width) for width in _WIDTHS if width < most]
            calls = max(int(np.bincount(x.branches.text, x.was_called).max()) for x in parts)
            budgets = [x for x in _BUDGETS if x < min(calls, BUDGET) and self._stop is Stop.BUDGET]
            adaptive = [*(Adaptive(budget=budget) for budget in budgets), Adaptive()]
        greedy = [Setting(is_greedy=True)] if len(self._stages) > 1 else []
        whole = Setting() if is_whole else Setting("recorded")
        return [*greedy, *fixed, *(Setting(adaptive=x) for x in adaptive), whole]

    def replays(self, progress: Progress) -> Replays:
        dataset, outcomes = self._dataset, self._outcomes
        self._grade(progress)
        parts = list(recordings(dataset, self._stages, outcomes.ratings[0]))
        settings, runs = self._settings(parts), len(dataset)
        calls, tokens, lost = np.zeros((3, len(settings), runs))
        counts, best = np.zeros((2, len(settings), *outcomes.chosen.counts.shape))
        random, done, meets_unjudged = np.random.default_rng(self._seed), 0, False
        steps = runs * self._orders * len(settings)
        for part in parts:
            for _ in range(self._orders):
                drawn = part.shuffled(random) if self._orders > 1 else part
                for n, setting in enumerate(settings):
                    progress("Replaying", steps + 3 * done, 4 * steps)
                    done += len(part.runs)
                    made, known = replay(drawn, setting)
                    calls[n, part.runs] += np.bincount(drawn.branches.text, made)
                    lost[n, part.runs] += np.bincount(drawn.branches.text, made * ~drawn.was_called)
                    tokens[n, part.runs] += drawn.tokens(made)
                    if setting is not settings[-1] or self._orders > 1:
                        rows = self._rows(drawn, drawn.branches.chosen(known, drawn.rating))
                        meets_unjudged |= bool(
                            (self._is_open[rows] & outcomes.judged[part.runs]).any()
                        )
                        counts[n, part.runs] += self._counts[rows]
                        best[n, part.runs] += self._counts[self._best_rows(drawn, known)]
        calls, tokens, lost, counts, best = (
            x / self._orders for x in (calls, tokens, lost, counts, best)
        )
        if self._orders == 1:
            counts[-1], best[-1] = outcomes.chosen.counts, outcomes.best.counts
        if not np.isnan(tokens).all():
            tokens = np.nan_to_num(tokens)
        samples = outcomes.samples  # where a figure is known exactly, it must have that one value
        by_rating = samples.score_at.get(outcomes.ratings[0].name, {})
        for n, setting in enumerate(settings if samples.pass_at else ()):
            if not setting.adaptive:
                size = setting.samples or max(samples.pass_at)
                best[n] = samples.pass_at[size]
                counts[n] = best[n] if size == 1 else by_rating.get(size, counts[n])
        replayed = dict(zip(settings, map(Replayed, calls, tokens, counts), strict=True))
        if len(settings) > 2 and all(np.array_equal(x[0], x[1]) for x in (calls, counts)):
            del replayed[settings[0]]  # the narrowest width is greedy
        return Replays(
            stages=self._stages,
            stop=self._stop,
            settings=replayed,
            best={x: own for x, own in zip(settings, best, strict=True) if not x.adaptive},
            lost=dict(zip(settings, lost, strict=True)),
            orders=self._orders,
            meets_unjudged=meets_unjudged,
        )

    def _rows(self, recording: Recording, nodes: Ints) -> Ints:
        without_result = len(self._counts) - len(self._dataset) + recording.runs
        return np.where(nodes >= 0, recording.path[nodes], without_result)

    def _best_rows(self, recording: Recording, known: Flags) -> Ints:
        branches = recording.branches
        nodes, best = np.flatnonzero(known & branches.is_final), np.full(len(branches), -1)
        nodes = nodes[np.argsort(self._merit[recording.path[nodes]])]
        best[branches.text[nodes]] = nodes  # the last of a text stays
        return self._rows(recording, best)
