"""A data set may hold several runs of a text. A diagnosis takes one, all made the same way."""

from __future__ import annotations

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.ragged import Ints
from aaf_desktop.basics.words import counted, keyword, listed, natural_key
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.text_ids import TextKey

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
    for block in sorted(dataset.blocks, key=lambda block: -len(block.layers)):
        leader = next((other for other in members if _share_layers(block, other)), block)
        members.setdefault(leader, set()).add(block)
    if len(members) == 1:
        return [dataset]
    parts = [
        replace(dataset, blocks=[b for b in dataset.blocks if b in part])
        for part in members.values()
    ]
    return sorted(parts, key=lambda part: (-_judged_runs(part), -len(part)))


def _judged_runs(dataset: Dataset) -> int:
    referenced = [dataset.references.layers.get(name, {}) for name in dataset.layers]
    return sum(
        any(text_id in texts for texts in referenced) or bool(dataset.judgments.with_origins(key))
        for block in dataset.blocks
        for text_id, key in zip(block.ids, block.keys, strict=True)
    )


def distinct_names(names: Iterable[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def by_strategy(pipeline: Dataset) -> dict[str, Dataset]:
    """The runs without exploring come first. Budgets and custom strategies are told apart."""
    members: dict[tuple[str, str, str], list[Block]] = defaultdict(list)
    for block in pipeline.blocks:
        members[_strategy_key(block)].append(block)
    budgets = Counter(name for name, _ in {key[:2] for key in members})
    keys = sorted(members, key=lambda k: (not members[k][0].is_baseline, natural_key(" ".join(k))))
    names = distinct_names(
        f"{name} (budget {budget})" if budget and budgets[name] > 1 else name
        for name, budget, _ in keys
    )
    return {name: _part_of(pipeline, members[key]) for name, key in zip(names, keys, strict=True)}


def _strategy_key(block: Block) -> tuple[str, str, str]:
    """Name, budget and, since "custom" may be anything, the strategies of its layers."""
    name, parameters = strategy_name(block), block.provenance.parameters
    if block.is_baseline:
        return name, "", ""
    layers = parameters.get("layers") if name == "custom" else None
    return name, str(parameters.get("budget") or ""), json.dumps(layers, default=str)


def _part_of(pipeline: Dataset, blocks: Sequence[Block]) -> Dataset:
    """It remembers the pipeline's runs without exploring, which say what greedy gives."""
    if len(blocks) == len(pipeline.blocks):
        return pipeline
    unexplored = [block for block in pipeline.blocks if block.is_baseline] or pipeline.unexplored
    return replace(pipeline, blocks=blocks, unexplored=() if blocks[0].is_baseline else unexplored)


def with_strategies(dataset: Dataset, strategies: Sequence[str]) -> Dataset:
    """The runs of only these strategies, and those without exploring."""
    names = {keyword(name): name for name in map(strategy_name, dataset.blocks)}
    for strategy in strategies:
        if keyword(strategy) not in names:
            remedy = suggest(strategy, names.values())
            raise AafError(f'no run has the strategy "{strategy}"', remedy=remedy)
    wanted = {"none", *map(keyword, strategies or names)}
    return replace(
        dataset, blocks=[x for x in dataset.blocks if keyword(strategy_name(x)) in wanted]
    )


def one_run_per_text(dataset: Dataset, strategy: str | None = None) -> Dataset:
    """The runs of one pipeline and, where texts have several, of one strategy.

    By default that is the strategy with most to say: most texts that branch, then most paths.
    """
    pipelines = pipelines_in(with_strategies(dataset, [strategy]) if strategy else dataset)
    if strategy:
        taken = (
            [x for x in p.blocks if keyword(strategy_name(x)) == keyword(strategy)]
            for p in pipelines
        )
        pipelines = [
            _part_of(p, blocks) for p, blocks in zip(pipelines, taken, strict=True) if blocks
        ]
    dataset, *others = pipelines
    if others:
        left_out = counted(sum(map(len, others)), "run")
        _log.warning("Left out %s with other layers than %s.", left_out, listed(dataset.layers))
    if len(dataset.positions) == len(dataset):
        return dataset
    parts = by_strategy(dataset)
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
        for strategy, part in _variants_by_strategy(pipeline):
            layers = [" › ".join(pipeline.layers)] if len(pipelines) > 1 else []
            name = plain = ", ".join(filter(None, [strategy, *layers]))
            number = 1
            while any(variant.name == name for variant in variants):
                number += 1
                name = f"{plain} ({number})"
            positions = [starts[block] + np.arange(len(block)) for block in part.blocks]
            variants.append(Variant(name, part, np.concatenate(positions)))
    return variants


def _variants_by_strategy(pipeline: Dataset) -> list[tuple[str, Dataset]]:
    """The strategies are told apart only if some text has several runs."""
    if len(pipeline.positions) == len(pipeline):
        return [("", pipeline)]
    groups: list[tuple[str, set[str], set[Block]]] = []
    for block in sorted(pipeline.blocks, key=lambda block: -sum(block.path_counts)):
        strategy = strategy_name(block)
        fitting = (g for g in groups if g[0] == strategy and g[1].isdisjoint(block.ids))
        if (group := next(fitting, None)) is None:
            groups.append(group := (strategy, set(), set()))
        group[1].update(block.ids)
        group[2].add(block)
    parts = [
        (strategy, _part_of(pipeline, [b for b in pipeline.blocks if b in blocks]))
        for strategy, _, blocks in groups
    ]
    return sorted(parts, key=lambda part: _width(part[1]), reverse=True)
