"""How much is worth spending: each setting's figures, and the one to recommend."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.measuring.outcomes import Replayed, only_rows, with_rows
from aaf_desktop.measuring.replay.replaying import Replays
from aaf_desktop.measuring.replay.settings import Setting
from aaf_desktop.measuring.statistics.comparison import Comparison, change_interval, compare_counts
from aaf_desktop.measuring.statistics.grouping import assign_folds
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.spending.adaptive import Adaptive, Stop

KEPT_ENOUGH = 0.95
DEFAULT = Setting(adaptive=Adaptive())


class Spent(NamedTuple):
    """A setting's means for a text, and its figure. What is unknown is NaN.

    `kept` is its share of the gain from the narrowest setting to all that was recorded. `best` is
    the best reachable within it, and `unrecorded` counts calls on branches that nobody tried.
    """

    setting: Setting
    calls: float
    tokens: float
    chosen: float
    kept: float
    best: float = math.nan
    unrecorded: float = 0.0


class Advice(NamedTuple):
    """`is_exact` says that the setting chooses as all that was recorded does.

    Where it was picked for its figure, that is also measured with each fold taking what the other
    folds recommend, and the worse of the two stands here.
    """

    spent: Spent
    is_exact: bool = False


@dataclass(frozen=True, eq=False)
class Spending:
    """Over the `counted` runs. `groups` has a number for each run."""

    replays: Replays
    metric: Metric
    counted: Flags
    groups: Ints
    seed: int

    @property
    def narrowest(self) -> Setting:
        return next(iter(self.replays.settings))

    @property
    def widest(self) -> Setting:
        return next(reversed(list(self.replays.settings)))

    @cached_property
    def settings(self) -> dict[Setting, Spent]:
        replays, counted = self.replays, self.counted
        return {
            setting: self._spent(setting, replayed, counted)._replace(
                best=self._figure(replays.best[setting]) if setting in replays.best else math.nan,
                unrecorded=float(replays.lost[setting][counted].mean()) if replays.lost else 0.0,
            )
            for setting, replayed in replays.settings.items()
        }

    @property
    def has_tokens(self) -> bool:
        return self.settings[self.widest].tokens > 0

    def _figure(self, counts: Floats, runs: Flags | None = None) -> float:
        return self.metric.figure_over(counts[self.counted if runs is None else runs])

    def _spent(self, setting: Setting, replayed: Replayed, runs: Flags) -> Spent:
        ends = (self.replays.settings[x].counts for x in (self.narrowest, self.widest))
        least, most, chosen = (self._figure(counts, runs) for counts in (*ends, replayed.counts))
        gains = (most - least) * (1 if self.metric.higher_is_better else -1) > 1e-12
        return Spent(
            setting=setting,
            calls=float(replayed.calls[runs].mean()),
            tokens=float(replayed.tokens[runs].mean()),
            chosen=chosen,
            kept=(chosen - least) / (most - least) if gains else math.nan,
        )

    @cached_property
    def gain(self) -> Comparison:
        """From the narrowest setting to the widest."""
        least, most = (self.replays.settings[x].counts for x in (self.narrowest, self.widest))
        counted = self.counted
        return compare_counts(
            self.metric, least[counted], most[counted], self.seed, self.groups[counted]
        )

    @cached_property
    def advice(self) -> Advice | None:
        """None where no setting was replayed but the recorded one.

        A gain that could be chance gives nothing to tune on, so `adaptive` is taken as it comes.
        """
        if DEFAULT not in self.settings:
            return None
        if math.isnan(self.settings[self.widest].kept):
            return Advice(self.settings[self.narrowest])
        if not self.gain.is_gain(self.metric):
            setting = min(DEFAULT, self.widest, key=lambda x: self.settings[x].calls)
            return Advice(self.settings[setting], is_exact=self._is_exact(setting))
        setting, folds = self._cheapest(self.counted), np.full(len(self.counted), -1)
        if self._is_exact(setting):
            return Advice(self.settings[setting], is_exact=True)
        folds[self.counted] = assign_folds(self.groups[self.counted], self.seed)
        held_out = self.replays.settings[setting]
        for fold in range(folds.max() + 1):
            replayed = self.replays.settings[self._cheapest(self.counted & (folds != fold))]
            held_out = with_rows(held_out, folds == fold, only_rows(replayed, folds == fold))
        own, tested = self.settings[setting], self._spent(setting, held_out, self.counted)
        lower = min(own, tested, key=lambda spent: spent.kept)
        return Advice(own._replace(chosen=lower.chosen, kept=lower.kept))

    def _is_exact(self, setting: Setting) -> bool:
        own, whole = (self.replays.settings[x].counts for x in (setting, self.widest))
        has_bound = setting.adaptive and self.replays.stop in (Stop.JOINT, Stop.VOTE)
        return bool(has_bound and np.allclose(own[self.counted], whole[self.counted]))

    def _cheapest(self, runs: Flags) -> Setting:
        """Of those that keep enough of the gain. The best of many would owe much to chance, so a
        setting must keep it clearly. Only `adaptive` as it comes has the benefit of the doubt."""
        settings = self.replays.settings
        least, most = (settings[x].counts[runs] for x in (self.narrowest, self.widest))
        enough = least + KEPT_ENOUGH * (most - least)
        prices = {
            x: (own.tokens if self.has_tokens else own.calls)[runs].mean()
            for x, own in settings.items()
        }
        for setting in sorted(prices, key=prices.__getitem__):
            counts = settings[setting].counts[runs]
            low, high = change_interval(self.metric, enough, counts, self.groups[runs])
            low, high = (low, high) if self.metric.higher_is_better else (-high, -low)
            if setting == self.widest or (not high < 0 if setting == DEFAULT else low > 0):
                break
        return setting
