"""From several people's votes on an item to one label, or to none where they decide nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.study.merging.participants import VotedLabel
from aaf_desktop.trees.gold.judgments import Verdict

MergeRule = Literal["majority", "dawid-skene"]

_SMOOTHING = 0.01  # votes added to each cell, so that no mistake counts as impossible
_ROUNDS = 200
_SETTLED = 1e-6
_MOST_LABELS = 50  # each worker has a square table of them


def majority(votes: Collection[VotedLabel]) -> VotedLabel | None:
    """The single most frequent label or else, of our classes, their clipped sum unless it is 0."""
    leaders = Counter(votes).most_common(2)
    if len(leaders) == 1 or (leaders and leaders[0][1] > leaders[1][1]):
        return leaders[0][0]
    total = max(-2, min(2, sum(vote for vote in votes if isinstance(vote, Verdict))))
    return Verdict(total) if total else None


def dawid_skene(items: Sequence[Mapping[str, VotedLabel]]) -> list[VotedLabel | None]:
    """Each item holds its votes by worker.

    As Dawid and Skene (1979), estimate in turn how each worker confuses the labels and which
    label each item really has, beginning with the shares of the votes. An item gets only a label
    that someone gave it, since with few votes the estimates can drift anywhere.
    """
    labels: dict[VotedLabel, int] = {}
    workers: dict[str, int] = {}
    rows = [
        (number, workers.setdefault(name, len(workers)), labels.setdefault(vote, len(labels)))
        for number, votes in enumerate(items)
        for name, vote in votes.items()
    ]
    if len(labels) > _MOST_LABELS:
        cause = f"Dawid-Skene takes up to {_MOST_LABELS} labels, and these are {len(labels):,}"
        raise AafError(cause, remedy="Merge by majority.")
    if len(labels) < 2:
        return [majority(votes.values()) for votes in items]
    item, worker, label = np.array(rows).T
    belief = np.zeros((len(items), len(labels)))
    np.add.at(belief, (item, label), 1)
    voted = belief.any(axis=1)
    never_given = (belief == 0) & belief.any(axis=1, keepdims=True)
    belief[voted] /= belief[voted].sum(axis=1, keepdims=True)
    for _ in range(_ROUNDS):
        confusion = np.full((len(workers), len(labels), len(labels)), _SMOOTHING)  # said, true
        np.add.at(confusion, (worker, label), belief[item])
        confusion /= confusion.sum(axis=1, keepdims=True)
        evidence = np.tile(np.log(belief[voted].sum(axis=0) + _SMOOTHING), (len(items), 1))
        np.add.at(evidence, item, np.log(confusion)[worker, label])
        evidence[never_given] = -np.inf
        before, belief = belief, np.exp(evidence - evidence.max(axis=1, keepdims=True))
        belief /= belief.sum(axis=1, keepdims=True)
        if np.abs(belief - before).max() < _SETTLED:
            break
    second, best = np.sort(belief, axis=1)[:, -2:].T
    decided, names = voted & (best - second > _SETTLED), list(labels)
    return [names[n] if sure else None for n, sure in zip(belief.argmax(1), decided, strict=True)]
