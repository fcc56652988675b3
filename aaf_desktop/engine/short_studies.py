"""Measuring with gold from a study that asked about only some hypotheses."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aaf_desktop.analysis.gains import Gains, limiting_coverage, measure_gains
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.engine.saved_ratings import find_rating
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.words import keyword

_log = logging.getLogger(__name__)


def covered_gains(
    dataset: Dataset,
    ratings: Sequence[Rating] = (),
    *,
    baselines: Sequence[Block] = (),
    seed: int = 0,
    progress: Progress = quiet,
) -> Gains | None:
    """All that the gold can measure, if it is limited; None if it can measure everything.

    By default, the gains are those of the ratings that the study compared.
    """
    recorded = dataset.judgments.coverage
    if recorded and recorded.asked == "results":
        _log.warning("%s", recorded.sentence)
    coverage = limiting_coverage(dataset)
    if coverage is None:
        return None
    compared = []
    for name in coverage.ratings:
        for block in {block.provenance.pipeline: block for block in dataset.blocks}.values():
            with suppress(AafError):  # a rating from a file has to be given again
                compared.append(find_rating(name, block.run(0)))
                break
    return measure_gains(
        dataset, coverage, ratings or compared, baselines=baselines, seed=seed, progress=progress
    )


class OnlyGains(AafError):
    """No diagnosis can be made, but `gains` holds what the gold does measure."""

    def __init__(self, gains: Gains) -> None:
        super().__init__(gains.withheld, remedy=gains.conclusion)
        self.gains = gains

    def in_layer(self, layer: str | None) -> Gains:
        """The gains in one layer, or without a name all."""
        gains = self.gains.gains
        if not (gains and layer):
            return self.gains
        named = [gain for gain in gains if keyword(gain.layer) == keyword(layer)]
        if not named:
            remedy = suggest(layer, dict.fromkeys(gain.layer for gain in gains))
            raise AafError(f'there is no layer "{layer}"', remedy=remedy)
        return replace(self.gains, gains=named)

    def diagnosis_data(self, layer: str | None) -> dict[str, Any]:
        """The keys of a diagnosis, with null for all that is withheld."""
        gains = self.in_layer(layer).gains
        first = [gain for gain in gains if gain.rating == gains[0].rating]
        shown = first[-1].data() if first else {}
        known = {name: shown.get(name) for name in ("texts", "layer", "rating", "gain")}
        withheld = dict.fromkeys(("greedy", "chosen", "best", "lost", "best_at"))
        return known | withheld | self.gains.data()
