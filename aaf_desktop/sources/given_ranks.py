"""The order that a file gives its hypotheses, which counts for more than any guess of ours."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.ragged import Flags, Floats, Ints
from aaf_desktop.basics.words import listed
from aaf_desktop.sources.fields import one_of
from aaf_desktop.sources.nested_json.key_names import is_named_as_score, singular
from aaf_desktop.trees.builder import Interner
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, Mention
from aaf_desktop.trees.nodes import JOINT_STEP, Cell, LayerScale, logarithms

_OVERALL = ("confidence", "score", "total")
_KEPT_AS = "confidence"
_log = logging.getLogger(__name__)


def in_rank_order(
    rows: HypothesisRows, layers: Sequence[LayerScale]
) -> tuple[HypothesisRows, list[str]]:
    """The rows with rivals in order of rank, and the layers whose confidences contradict that.

    Greedy takes the highest confidence and, of equal ones, the first. So such a layer's
    confidences become a named score, and its order alone decides. Among several layers, JOINT
    still adds them up. Without ranks, only the rows that lack a confidence move: to the end.
    Higher confidences must be the better ones.
    """
    unknown = np.isnan(rows.confidence)
    if rows.rank is None and (unknown.all() or not unknown.any()):
        return rows, []
    sets = _rival_sets(rows)
    keys = [unknown] if rows.rank is None else [-rows.confidence, rows.rank]
    order = np.lexsort([*keys, sets])
    rising = order[1:][_rises(rows.confidence[order], sets[order])]
    overruled = [] if rows.rank is None else np.unique(rows.depth[rising]).tolist()
    for depth in overruled:
        given = rows.confidence
        rows, name = with_confidence_as_score(rows, depth)
        if len(layers) > 1:
            steps = logarithms(given) if layers[depth].scale == "probability" else given
            steps = np.where(rows.depth == depth, steps, rows.scores.get(JOINT_STEP, np.nan))
            rows, name = replace(rows, scores={**rows.scores, JOINT_STEP: steps}), "JOINT"
        _log.warning(
            'The ranks in %s do not follow the scores. Greedy is rank 1, and the rating "%s" '
            "chooses by the scores.",
            list(rows.layers)[depth],
            name,
        )
    moved = np.empty_like(order)
    moved[np.argsort(sets, kind="stable")] = order
    if (np.diff(moved) != 1).any():
        rows = _rearranged(rows, moved)
    return rows, [list(rows.layers)[depth] for depth in overruled]


def _rival_sets(rows: HypothesisRows) -> Ints:
    """For each row, a number that it shares with its rivals alone."""
    above = np.where(rows.parent < 0, len(rows.parent) + rows.text, rows.parent)
    sets = above.astype(np.int64) * len(rows.layers) + rows.depth
    if not rows.mentions:
        return sets
    numbers: Interner[tuple[int, Mention | None]] = Interner()
    return np.array([numbers[key, rows.mentions.get(row)] for row, key in enumerate(sets.tolist())])


def _rises(scores: Floats, sets: Ints) -> Flags:
    """For each row but the first, whether it scores higher than a rival just before it."""
    unknown = np.isnan(scores)
    is_higher = (scores[1:] > scores[:-1]) | (unknown[:-1] & ~unknown[1:])
    rises: Flags = is_higher & (sets[1:] == sets[:-1])
    return rises


def with_confidence_as_score(rows: HypothesisRows, depth: int) -> tuple[HypothesisRows, str]:
    """The rows without confidences in that layer, and the name of the score that keeps them."""
    in_layer, scores = rows.depth == depth, dict(rows.scores)
    kept = (
        name
        for name, score in scores.items()
        if np.array_equal(score[in_layer], rows.confidence[in_layer], equal_nan=True)
    )
    if (name := next(kept, None)) is None:
        name = _KEPT_AS
        while name in scores and not np.isnan(scores[name][in_layer]).all():
            name = f"given_{name}"
        scores[name] = np.where(in_layer, rows.confidence, scores.get(name, np.nan))
    confidence = np.where(in_layer, np.nan, rows.confidence)
    return replace(rows, scores=scores, confidence=confidence), name


def _rearranged(rows: HypothesisRows, order: Ints) -> HypothesisRows:
    """Rivals change places, so each place keeps its text and its depth."""
    position, sources = np.append(np.argsort(order), -1), order.tolist()

    def taken(column: Sequence[Cell]) -> list[Cell]:
        return list(map(column.__getitem__, sources))

    return replace(
        rows,
        parent=position[rows.parent].astype(np.int32),
        values=taken(rows.values),
        confidence=rows.confidence[order],
        rank=None,
        final=None if rows.final is None else rows.final[order],
        scores={name: score[order] for name, score in rows.scores.items()},
        refs=rows.refs and taken(rows.refs),
        descriptions=rows.descriptions and taken(rows.descriptions),
        answers=rows.answers and taken(rows.answers),
        labels={int(position[row]): label for row, label in rows.labels.items()},
        place=lambda row: rows.place(sources[row]),
    )


def overall_score(names: Sequence[str]) -> str | None:
    """The score whose name says that it is the confidence, or a reranker's, which comes last."""
    overall = (name for usual in _OVERALL for name in names if singular(name) == usual)
    return next(chain(overall, (name for name in names if "rerank" in name)), None)


def settled_confidence(
    rows: HypothesisRows, in_layer: Flags, scores: Mapping[str, Floats], field: str
) -> str | None:
    """Which of a layer's several scores is its confidence, where no name says so.

    It is the one that the lists are sorted by. Where nothing in the file settles it and greedy
    depends on it, the user must, with `--column FIELD=`. None leaves the order to the ranks.
    """
    chosen = np.flatnonzero(in_layer)
    sets = _rival_sets(rows)[chosen]
    has_ranks = rows.rank is not None and not np.isnan(rows.rank[chosen]).all()
    order = np.lexsort([sets] if rows.rank is None else [rows.rank[chosen], sets])
    chosen, sets = chosen[order], sets[order]
    telling = [name for name, score in scores.items() if _varies(score[chosen], sets)]
    sorted_by = [name for name in telling if not _rises(scores[name][chosen], sets).any()]
    named = list(filter(is_named_as_score, telling))
    for candidates in ([name for name in sorted_by if name in named], sorted_by):
        if candidates:
            return candidates[-1]
    if has_ranks:
        return None
    starts = np.flatnonzero(np.diff(sets, prepend=-1))
    leaders = {np.lexsort((-scores[name][chosen], sets))[starts].tobytes() for name in telling}
    if len(named) == 1 or len(leaders) < 2:
        return (named or telling or list(scores))[-1]
    quoted = listed([f'"{name}"' for name in telling])
    raise AafError(
        f"the scores {quoted} prefer different hypotheses, and the lists are sorted by none",
        remedy=f"Say which your system chooses by: {one_of(field, telling)}. "
        f"If it takes the first, give --column {field}= and nothing more.",
    )


def _varies(scores: Floats, sets: Ints) -> bool:
    return bool((_rises(scores, sets) | _rises(scores[::-1], sets[::-1])[::-1]).any())
