"""The preset `adaptive`: the most promising calls next, until more cannot change the choice.

It decides for many texts at once, round by round. What a round holds never depends on how many
calls may overlap, so a run is the same at any concurrency.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.ratings.agreement_ratings import Vote
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.step_ratings import Joint
from aaf_desktop.spending.branches import Branches, Growth, Stage
from aaf_desktop.spending.guiding import guided_calls
from aaf_desktop.trees.dataset import Dataset

ADAPTIVE = "adaptive"
LEAD = 4
BUDGET = 100
"""Calls for a text, where nothing else says when to stop."""

NO_BOUND = "no_bound"
"""The key in a run's timing which says that only its budget could stop it."""

_SLACK = 1e-4  # for confidences that were rounded, and so pass 1 by a little
_TIE = 1e-9
_CALLS_PER_EXTRA = 16  # a round grows by one for so many calls made, so large trees need few


class Stop(Enum):
    """What ends a text. JOINT and VOTE end it only when nothing can change the choice."""

    JOINT = auto()
    VOTE = auto()
    LEAD = auto()
    LEARNED = auto()
    BUDGET = auto()


def stop_for(rating: Rating, stages: Sequence[Stage]) -> Stop:
    if any(stage.is_sampled for stage in stages):
        return Stop.LEAD
    if isinstance(rating, LearnedRating):
        if rating.guide:
            return Stop.LEARNED
        rating = rating.built_in or rating
    first, *later = stages
    is_search = any(stage.repeats for stage in stages)
    if not (first.plain or first.scale) or not all(stage.only_lowers for stage in later):
        return Stop.BUDGET
    if isinstance(rating, Vote) and rating.score is None and not is_search:
        return Stop.VOTE
    return Stop.JOINT if isinstance(rating, Joint) else Stop.BUDGET


def is_adaptive(dataset: Dataset) -> bool:
    """Whether `adaptive` made the trees, which then hold only what it needed."""
    return any(block.provenance.is_narrow for block in dataset.blocks)


def no_bound_notice(texts: int, of: int) -> str:
    where = f" in {texts:,} of {of:,} texts" if texts < of else ""
    return (
        f"Nothing bounds what further calls could change{where}, so adaptive stops by its budget, "
        "and may choose otherwise than full. It is exact under JOINT or VOTE with probabilities."
    )


def samples_wanted(margin: Floats, left: Floats | float, lead: Ints | int) -> Ints:
    """The fewest further samples that could settle a vote, which one answer leads by `margin`.

    It is settled when the margin reaches the `lead`, or is more than the samples that are `left`.
    """
    to_lead, to_be_safe = np.ceil(lead - margin - _TIE), np.floor((left - margin) / 2 + _TIE) + 1
    wanted: Ints = np.clip(np.minimum(to_lead, to_be_safe), 0, np.ceil(left)).astype(np.int64)
    return wanted


class _Round(NamedTuple):
    """Each call that could be made, as its entry and promise, and how many each text wants."""

    entries: Ints
    promise: Floats
    wanted: Floats | Ints | Flags


@dataclass(frozen=True)
class Adaptive:
    """`budget` is the most calls for a text. Greedy's path is finished whatever it says."""

    lead: int = LEAD
    budget: int | None = None

    def next_calls(self, growth: Growth, rating: Rating) -> Ints:
        """How many calls each entry gets now. A text that gets none is done."""
        branches, stop = growth.branches, stop_for(rating, growth.branches.stages)
        is_unbounded = has_no_bound(growth, stop)
        if stop is Stop.LEAD:
            offer = _until_an_answer_leads(growth, self.lead)
        elif stop is Stop.LEARNED:
            assert isinstance(rating, LearnedRating)
            is_early = branches.layer[growth.open] < len(branches.stages) - 1
            offer = _calls_first(
                growth, is_early, _Round(growth.open, *guided_calls(growth, rating))
            )
        elif stop is Stop.BUDGET:
            offer = _nearest_to_greedy(growth)
        else:
            offer = _until_no_path_can_win(growth) if stop is Stop.JOINT else _until_safe(growth)
            if is_unbounded.any():
                other = _nearest_to_greedy(growth)
                promise = np.where(
                    is_unbounded[branches.text[growth.open]], other.promise, offer.promise
                )
                offer = _Round(
                    growth.open, promise, np.where(is_unbounded, other.wanted, offer.wanted)
                )
        is_endless = stop is Stop.LEAD and any(stage.repeats for stage in branches.stages)
        budget = self.budget or np.where(is_unbounded | is_endless, BUDGET, np.inf)
        wanted = np.minimum(offer.wanted, budget - growth.calls)
        return _foremost(growth, offer._replace(wanted=wanted))


def _foremost(growth: Growth, offer: _Round) -> Ints:
    """Greedy's next call comes first. Of equal promises the deeper wins, and then the earlier."""
    branches, entries = growth.branches, offer.entries
    is_first_call = (growth.made[entries] == 0) & (np.diff(entries, prepend=-1) != 0)
    is_greedy = is_first_call & (branches.worst_rank[entries] == 0)
    wanted = np.maximum(offer.wanted, growth.total(entries, is_greedy))
    order, before = _in_order(
        branches, entries, np.where(is_greedy, np.inf, offer.promise), is_greedy
    )
    taken = entries[order][before < wanted[branches.text[entries[order]]]]
    return np.bincount(taken, minlength=len(growth.made))


def _in_order(
    branches: Branches, entries: Ints, promise: Floats, is_greedy: Flags
) -> tuple[Ints, Ints]:
    """Positions among the entries, text by text, and how many of its text come before each."""
    text = branches.text[entries]
    keys = branches.place[entries], -branches.layer[entries], -promise, ~is_greedy, text
    order = np.lexsort(keys)
    return order, np.arange(len(order)) - np.searchsorted(text[order], text[order])


def has_no_bound(growth: Growth, stop: Stop) -> Flags:
    """A text loses its bound by a confidence which is unknown, or is no probability after all."""
    if stop not in (Stop.JOINT, Stop.VOTE):
        return np.full(len(growth.branches), stop is Stop.BUDGET)
    branches, trees = growth.branches, growth.branches.trees
    nodes = np.flatnonzero(growth.known)
    is_plain = np.array([stage.plain for stage in branches.stages])[trees.depth[nodes]]
    is_unknown = np.isnan(trees.confidence[nodes]) & ~is_plain
    is_void = (branches.capacity[nodes] == 0) & ~branches.is_final[nodes]
    first = 0 if branches.stages[0].repeats else 1  # the first list is known whole after one call
    rises = (branches.steps[nodes] > _SLACK / 10) & (trees.depth[nodes] >= first)
    breaks = growth.total(nodes, (is_unknown | rises) & ~is_void) > 0
    if stop is Stop.VOTE:  # one call may name an answer twice
        nodes = nodes[(branches.answer[nodes] >= 0) & (trees.depth[nodes] > 0)]
        keys = (
            trees.sibling_set[nodes].astype(np.int64) * len(trees.parent) + branches.answer[nodes]
        )
        same = np.unique(keys, return_inverse=True)[1]
        given = np.bincount(same, np.exp(np.minimum(branches.steps[nodes], 1)))[same]
        breaks |= growth.total(nodes, given > 1 + _SLACK) > 0
    return breaks


def _nearest_to_greedy(growth: Growth) -> _Round:
    """A node's best child promises as much as the node, so paths are finished one by one."""
    wanted = 1 + growth.calls // _CALLS_PER_EXTRA
    return _Round(growth.open, -growth.branches.regret[growth.open], wanted)


def _until_no_path_can_win(growth: Growth) -> _Round:
    """No path is more probable than its beginning."""
    branches, entries = growth.branches, growth.open
    best = growth.highest(growth.finished, branches.joint[growth.finished])
    margin = _SLACK * len(branches.stages) + _TIE * np.abs(np.nan_to_num(best))
    can_win = branches.joint[entries] >= (best - margin)[branches.text[entries]]
    wanted = np.minimum(growth.total(entries, can_win), 1 + growth.calls // _CALLS_PER_EXTRA)
    return _Round(entries, branches.joint[entries], wanted)


def _weights(growth: Growth, entries: Ints) -> tuple[Floats, Floats]:
    """The probabilities of some entries and of the finished paths, of which the highest is 1."""
    both = np.concatenate([entries, growth.finished])
    joint = growth.branches.joint[both]
    weights = np.exp(joint - growth.highest(both, joint)[growth.branches.text[both]])
    return weights[: len(entries)], weights[len(entries) :]


def _calls_first(growth: Growth, is_early: Flags, offer: _Round) -> _Round:
    """A text with early calls makes them all, and only then heeds the offer."""
    early = growth.total(offer.entries, is_early)
    promise = np.where(is_early, growth.branches.joint[offer.entries], offer.promise)
    waits = ~is_early & (early > 0)[growth.branches.text[offer.entries]]
    is_greedy = growth.branches.worst_rank[offer.entries] == 0
    kept = ~waits | (is_greedy & (growth.made[offer.entries] == 0))
    wanted = np.where(early > 0, growth.total(offer.entries, kept), offer.wanted)
    return _Round(offer.entries[kept], promise[kept], wanted)


def _until_safe(growth: Growth) -> _Round:
    """Until the leading answer is further ahead than the open branches are probable.

    A list's confidences may add up to any number. So the bound holds only for the last list on a
    path, which gives no one answer more than its branch has. Earlier calls are all made.
    """
    branches, entries = growth.branches, growth.open
    weights, votes = _weights(growth, entries)
    order, before = _in_order(branches, entries, branches.joint[entries], entries < 0)
    text, sums = branches.text[entries[order]], np.cumsum(weights[order]) - weights[order]
    ahead = sums - sums[np.arange(len(order)) - before]
    rest = (growth.total(entries, weights)[text] - ahead) * (1 + _SLACK) + _TIE
    # A call is needed if the vote would be open even had all before it gone to the leader.
    wanted = growth.total(entries[order], growth.lead(votes)[text] + ahead <= rest)
    last = max((n for n, stage in enumerate(branches.stages) if not stage.plain), default=0)
    is_early = branches.layer[entries] != last
    return _calls_first(growth, is_early, _Round(entries, branches.joint[entries], wanted))


def _until_an_answer_leads(growth: Growth, lead: int) -> _Round:
    """Branches get samples in proportion to their probability.

    A vote counts as 1 if it is as heavy as the heaviest that is still to be had.
    """
    branches, stages = growth.branches, growth.branches.stages
    may_rise = [not all(x.only_lowers for x in stages[n:]) for n in range(len(stages))]
    is_search = any(stage.repeats for stage in stages)
    entries, left = growth.open, (branches.capacity - growth.made)[growth.open]
    # Above the samples, a list of scores gives its branches a weight that nothing foretells.
    last = max(n for n, stage in enumerate(stages) if stage.is_sampled)
    layer = branches.layer[entries]
    is_early = np.array(may_rise)[layer] & (layer < last) & (not is_search)
    weights, votes = _weights(growth, entries)
    unit = np.maximum(growth.highest(entries, weights), 1e-300)
    to_come = growth.total(entries, np.where(layer == len(stages) - 1, weights * left, np.inf))
    wanted = samples_wanted(growth.lead(votes) / unit, to_come / unit, lead)
    offered = np.where(is_early, left, np.minimum(left, lead))
    calls = np.repeat(np.arange(len(entries)), offered)
    turn = growth.made[entries[calls]] + np.arange(len(calls)) - np.searchsorted(calls, calls)
    promise = branches.joint[entries[calls]] - np.log1p(turn)
    return _calls_first(growth, is_early[calls], _Round(entries[calls], promise, wanted))
