"""A data set may hold several runs of a text. A diagnosis takes one, all made the same way."""

from __future__ import annotations

import logging
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.ragged import Ints
from aaf_desktop.model.text_ids import TextKey
from aaf_desktop.model.words import counted, keyword, listed

_log = logging.getLogger(__name__)


def strategy_name(block: Block) -> str:
    return "none" if block.is_baseline else block.provenance.strategy or "unnamed"


def _share_layers(one: Block, other: Block) -> bool:
    """A tree that ended early belongs with the full ones. EAGLE's agents were renamed over time,
    so its files go together if they are equally deep."""
    are_eagles = not (one.provenance.product_version or other.provenance.product_version)
    is_start = one.layers == other.layers[: len(one.layers)]
    return is_start or (are_eagles and len(one.layers) == len(other.layers))


def pipelines_in(dataset: Dataset) -> list[Dataset]:
    """The runs that share their layers, the pipeline with most of them first."""
    members: dict[Block, set[Block]] = {}
    for block in sorted(dataset.blocks, key=lambda own: -len(own.layers)):
        leader = next((other for other in members if _share_layers(block, other)), block)
        members.setdefault(leader, set()).add(block)
    if len(members) == 1:
        return [dataset]
    parts = [
        replace(dataset, blocks=[b for b in dataset.blocks if b in own]) for own in members.values()
    ]
    return sorted(parts, key=lambda part: (-_judged_runs(part), -len(part)))


def _judged_runs(dataset: Dataset) -> int:
    referenced = [dataset.references.layers.get(name, {}) for name in dataset.layers]
    return sum(
        any(text_id in texts for texts in referenced) or bool(dataset.judgments.with_origins(key))
        for block in dataset.blocks
        for text_id, key in zip(block.ids, block.keys, strict=True)
    )


def one_run_per_text(dataset: Dataset, strategy: str | None = None) -> Dataset:
    """The runs of one pipeline and, where texts have several, of one strategy.

    By default that is the strategy with most to say: most texts that branch, then most paths.
    """
    if strategy:
        names = {keyword(name): name for name in map(strategy_name, dataset.blocks)}
        if keyword(strategy) not in names:
            raise AafError(
                f'no run has the strategy "{strategy}"', remedy=suggest(strategy, names.values())
            )
        wanted = [b for b in dataset.blocks if strategy_name(b) == names[keyword(strategy)]]
        dataset = replace(dataset, blocks=wanted)
    dataset, *others = pipelines_in(dataset)
    if others:
        left_out = counted(sum(map(len, others)), "run")
        _log.warning("Left out %s with other layers than %s.", left_out, listed(dataset.layers))
    if len(dataset.positions) == len(dataset):
        return dataset
    by_strategy: dict[str, list[Block]] = defaultdict(list)
    for block in dataset.blocks:
        by_strategy[strategy_name(block)].append(block)
    parts = {name: replace(dataset, blocks=blocks) for name, blocks in by_strategy.items()}
    widest = max(parts, key=lambda name: _width(parts[name]))
    if len(parts) > 1:
        _log.warning(
            'Of the strategies %s, this is "%s"; --strategy takes another.',
            listed(list(parts)),
            widest,
        )
    return _widest_runs(parts[widest])


def _width(dataset: Dataset) -> tuple[int, int, int]:
    branching = {n for n, paths in zip(dataset.ids, dataset.path_counts, strict=True) if paths > 1}
    return bool(_judged_runs(dataset)), len(branching), sum(dataset.path_counts)


def _widest_runs(dataset: Dataset) -> Dataset:
    widest: dict[TextKey, int] = {}
    for position, key in enumerate(key for block in dataset.blocks for key in block.keys):
        if dataset.path_counts[widest.setdefault(key, position)] < dataset.path_counts[position]:
            widest[key] = position
    if len(widest) == len(dataset):
        return dataset
    _log.warning("Of several runs of one text, the one with most paths is taken.")
    return dataset.take(widest.values())


@dataclass(frozen=True, eq=False)
class Variant:
    """Runs that were made the same way, at most one for each text.

    `positions` says where each of them stands in the whole data set, in rising order.
    """

    name: str
    dataset: Dataset
    positions: Ints

    def row_of(self, position: int) -> int | None:
        """Where the run at this position of the whole stands in the variant, if it is in it."""
        row = int(np.searchsorted(self.positions, position))
        return row if row < len(self.positions) and self.positions[row] == position else None


def variants_of(dataset: Dataset) -> list[Variant]:
    """Every run is in exactly one. The first is the one that `one_run_per_text` prefers."""
    starts = dict(zip(dataset.blocks, dataset.starts, strict=False))
    pipelines, variants = pipelines_in(dataset), list[Variant]()
    for pipeline in pipelines:
        for strategy, part in _by_strategy(pipeline):
            layers = [" › ".join(pipeline.layers)] if len(pipelines) > 1 else []
            name = plain = ", ".join(filter(None, [strategy, *layers]))
            number = 1
            while any(variant.name == name for variant in variants):
                number += 1
                name = f"{plain} ({number})"
            positions = [starts[block] + np.arange(len(block)) for block in part.blocks]
            variants.append(Variant(name, part, np.concatenate(positions)))
    return variants


def _by_strategy(pipeline: Dataset) -> list[tuple[str, Dataset]]:
    """The strategies are told apart only if some text has several runs."""
    if len(pipeline.positions) == len(pipeline):
        return [("", pipeline)]
    groups: list[tuple[str, set[str], set[Block]]] = []
    for block in sorted(pipeline.blocks, key=lambda own: -sum(own.path_counts)):
        strategy = strategy_name(block)
        fitting = (g for g in groups if g[0] == strategy and g[1].isdisjoint(block.ids))
        if (group := next(fitting, None)) is None:
            groups.append(group := (strategy, set(), set()))
        group[1].update(block.ids)
        group[2].add(block)
    parts = [
        (strategy, replace(pipeline, blocks=[b for b in pipeline.blocks if b in blocks]))
        for strategy, _, blocks in groups
    ]
    return sorted(parts, key=lambda part: _width(part[1]), reverse=True)
