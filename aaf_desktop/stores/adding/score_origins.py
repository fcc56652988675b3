"""The named scores that a scorer added later, and what becomes of them when runs are replaced."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from aaf_desktop.trees.dataset import Block, Dataset, ScoreOrigin
from aaf_desktop.trees.named_scores import ScoreBatch, Scored, scores_by_text, with_scores

_SEVERAL_SCORERS = {"scorer": "several"}  # equal to no scorer's fingerprint

_TextScores = dict[Scored, float]


def origins_of(dataset: Dataset) -> list[ScoreOrigin]:
    """Where nothing records which scores were added, any of them may have been."""
    if dataset.score_origins is not None:
        return list(dataset.score_origins)
    named: dict[tuple[str, str], None] = {}
    for block in dataset.blocks:
        trees = block.trees
        for name, score in trees.scores.items():
            depths = np.unique(trees.depth[~np.isnan(score)]).tolist()
            named |= dict.fromkeys((block.layers[depth], name) for depth in depths)
    return [ScoreOrigin(layer, name, fingerprint={}) for layer, name in named]


def joined_score_origins(origins: Sequence[ScoreOrigin]) -> list[ScoreOrigin]:
    """One for each score."""
    joined: dict[tuple[str, str], ScoreOrigin] = {}
    for origin in origins:
        if joined.setdefault((origin.layer, origin.name), origin) != origin:
            joined[origin.layer, origin.name] = origin._replace(
                fingerprint=_SEVERAL_SCORERS, reads_text=True
            )
    return list(joined.values())


def with_kept_scores(
    new: Dataset, stored: Dataset, successors: Mapping[int, int], origin: ScoreOrigin
) -> list[Block]:
    """The new blocks with the stored score, wherever its scorer would be given the same again.

    `successors` maps the position of a stored run to that of the new one which replaces it.
    """
    earlier: dict[int, tuple[str, _TextScores]] = {}
    for start, block in zip(stored.starts, stored.blocks, strict=False):
        if any(start + number in successors for number in range(len(block))):
            for number, scores in enumerate(scores_by_text(block, origin.layer, origin.name)):
                if start + number in successors:
                    earlier[successors[start + number]] = block.words[number], scores
    blocks = []
    for start, block in zip(new.starts, new.blocks, strict=False):
        kept = {}
        for number, scores in enumerate(scores_by_text(block, origin.layer, origin.name)):
            words, before = earlier.get(start + number, ("", {}))
            is_same_text = words == block.words[number] or not origin.reads_text
            if is_same_text and (unchanged := _unchanged(before, scores)):
                kept[block.ids[number], block.words[number]] = unchanged
        batch = ScoreBatch(origin.name, origin.layer, kept)
        blocks.append(with_scores(block, batch) if kept else block)
    return blocks


def _unchanged(before: _TextScores, now: _TextScores) -> _TextScores:
    """A score that the source brings itself goes first."""
    if _is_in_capitals(before) != _is_in_capitals(now):  # scorers are told that, too
        return {}
    return {
        hypothesis: before[hypothesis]
        for hypothesis, score in now.items()
        if math.isnan(score) and not math.isnan(before.get(hypothesis, math.nan))
    }


def _is_in_capitals(scores: _TextScores) -> bool:
    return "".join(hypothesis.value for hypothesis in scores).isupper()


def without_score(block: Block, layer: str, name: str) -> Block:
    texts = zip(block.ids, block.words, scores_by_text(block, layer, name), strict=True)
    unknown = {
        (text_id, words): dict.fromkeys(values, math.nan) for text_id, words, values in texts
    }
    return with_scores(block, ScoreBatch(name, layer, unknown))
