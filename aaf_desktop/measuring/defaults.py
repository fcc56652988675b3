"""The layer and the metric that suit a data set, for one who names none."""

from __future__ import annotations

from itertools import islice
from statistics import median

from aaf_desktop.measuring.gaps import limiting_coverage, recall_is_unknown
from aaf_desktop.metrics.answer_rules import WHOLE
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.metrics.metric_catalog import ACCURACY, F1, PRECISION, GivenMetric, find_metric
from aaf_desktop.metrics.ngram_metrics import tokeniser_for
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.run import ANSWER_RULE, FIELDS_METRIC

_BY_LAYER = {"speech": "wer", "translation": "bleu", "document": "ndcg@10"}
"""By the names that the formats give their one layer."""
_INSPECTED_BLOCKS, _INSPECTED_TEXTS = 20, 200
_WORDS_OF_A_SENTENCE = 4


def criterion_for(
    dataset: Dataset,
    layer: str | int | None = None,
    metric: GivenMetric | None = None,
    *,
    normalise: bool = False,
    mapping: str = "strict",
) -> Criterion:
    """The user's choices, with the defaults that suit the data set and its gold."""
    depth = _default_depth(dataset) if layer is None else dataset.depth_of(layer)
    return Criterion(metric_for(dataset, depth, metric), depth, normalise, mapping)


def metric_for(dataset: Dataset, depth: int | None, metric: GivenMetric | None) -> Metric:
    """BLEU, unless it was given a tokeniser, takes the one that the references' script needs.

    Of F1, only precision is left where the gold does not tell recall.
    """
    judged = len(dataset.layers) - 1 if depth is None else depth
    wanted = find_metric(metric or fields_metric(dataset) or _metric_of_classes(dataset, judged))
    if wanted.name == "bleu" and not isinstance(metric, Metric):
        return find_metric("bleu", tokeniser=tokeniser_for(_some_references(dataset, judged)))
    return PRECISION if wanted is F1 and recall_is_unknown(dataset) else wanted


def fields_metric(dataset: Dataset) -> str | None:
    """What the field reports, for a plain list in which hardly any value is exactly right."""
    if len(dataset.layers) != 1 or dataset.typical_block.trees.holds_several():
        return None
    lengths = [len(reference.split()) for reference in _some_references(dataset, 0)]
    rule = dataset.typical_block.provenance.parameters.get(ANSWER_RULE, WHOLE.name)
    if not lengths or rule != WHOLE.name or _are_graded_samples(dataset):
        return None
    if named := dataset.blocks[0].provenance.parameters.get(FIELDS_METRIC):
        return str(named)
    are_sentences = median(lengths) >= _WORDS_OF_A_SENTENCE
    return _BY_LAYER.get(dataset.layers[0], "wer" if are_sentences else None)


def _are_graded_samples(dataset: Dataset) -> bool:
    block = dataset.typical_block
    judgments = dataset.judgments.with_origins(block.keys[0]).values()
    return block.trees.is_unranked and any(x.made_by == "import" for x in judgments)


def _some_references(dataset: Dataset, depth: int) -> list[str]:
    texts = dataset.references.layers.get(dataset.layers[depth], {})
    return [
        value for right in islice(texts.values(), _INSPECTED_TEXTS) for value in islice(right, 1)
    ]


def _metric_of_classes(dataset: Dataset, depth: int) -> Metric:
    tables = (block.trees.side_table for block in dataset.blocks[:_INSPECTED_BLOCKS])
    layers = (table.layers[depth] for table in tables if table and depth < len(table.layers))
    if all(head.only_one for layer in layers for head in layer.offered.heads):
        return ACCURACY
    return F1


def judged_depths(dataset: Dataset) -> list[int]:
    """The layers that have any gold."""
    depths = {n for n, name in enumerate(dataset.layers) if dataset.references.layers.get(name)}
    everything = set(range(len(dataset.layers)))
    for block in dataset.blocks if dataset.judgments else ():
        if depths >= everything:
            break
        for key in block.keys:
            depths.update(about.layer for about in dataset.judgments.with_origins(key))
    return sorted(depths & everything)


def _default_depth(dataset: Dataset) -> int | None:
    """Each path's last node, unless all gold is about layers in which no path ends."""
    judged = judged_depths(dataset)
    if not judged or judged[-1] == len(dataset.layers) - 1:
        return None
    if limiting_coverage(dataset):  # a short study has no gold for a layer in which all paths agree
        return None
    for trees in (block.trees for block in dataset.blocks):
        if (trees.depth[trees.leaves[trees.choosable]] <= judged[-1]).any():
            return None
    return judged[-1]
