"""How an evaluation is made: the user's choices, and the layers that follow from them."""

from __future__ import annotations

from dataclasses import dataclass, replace

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.measuring.defaults import criterion_for, fields_metric, judged_depths, metric_for
from aaf_desktop.measuring.statistics.averages import UNDEFINED
from aaf_desktop.measuring.variants import distinct_names
from aaf_desktop.metrics.criterion import Criterion, check_mapping
from aaf_desktop.metrics.metric import Metric
from aaf_desktop.metrics.metric_catalog import F1, GRADE, PRECISION, RECALL, GivenMetric
from aaf_desktop.ratings.layer_ratings import RatedOver
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Dataset


@dataclass(frozen=True)
class EvaluationMethod:
    """`ratings` and `strategies` are the chosen ones, which are tested against greedy.

    By default that is each run's own rating, under every strategy; `with_own_rating` keeps it
    beside the given ones. Without a `layer`, every layer that has gold is judged or, unless
    `every_layer`, the one that a diagnosis would take. `seed` is that of the resampling. Shares
    are shown in per cent, unless programs want them `as_fractions`.
    """

    mapping: str = "strict"
    undefined: str = "zero"
    ratings: tuple[Rating, ...] = ()
    strategies: tuple[str, ...] = ()
    over: RatedOver | None = None
    seed: int = 0
    metric: Metric = F1
    layer: str | int | None = None
    every_layer: bool = True
    normalise: bool = False
    with_own_rating: bool = False
    group: str | None = None
    as_fractions: bool = False

    def __post_init__(self) -> None:
        check_mapping(self.mapping)
        if self.undefined not in UNDEFINED:
            cause = f'there is no rule "{self.undefined}" for undefined values'
            raise AafError(cause, remedy=suggest(self.undefined, UNDEFINED))
        if self.metric.rank:
            raise AafError(
                f"{self.metric.title} scores a whole ranking, so no path is the best by it",
                remedy='With --metric grade, this ranks the most relevant result. "aaf diagnose" '
                f"compares the ratings by {self.metric.title}.",
            )

    @property
    def measures(self) -> list[Metric]:
        """The figures that are shown of a path. The last says which path is best."""
        return [PRECISION, RECALL, F1] if self.metric is F1 else [self.metric]

    @property
    def may_be_undefined(self) -> bool:
        return self.metric in (F1, PRECISION)

    @property
    def shown_times(self) -> float:
        return 1.0 if self.as_fractions else self.metric.shown_times

    def heading(self, measure: Metric | None = None) -> str:
        heading = (measure or self.metric).heading
        return heading.removesuffix(", %") if self.as_fractions else heading

    @property
    def best_figure(self) -> str:
        """As in "the best F1" and "the lowest WER"."""
        title = self.metric.title.removeprefix("the mean ")
        return f"the {'best' if self.metric.higher_is_better else 'lowest'} {title}"


def path_metric(metric: Metric) -> Metric:
    """Under a metric that scores a whole ranking, one path is worth its grade."""
    return GRADE if metric.rank else metric


def evaluated_metric(
    dataset: Dataset, layer: str | int | None, metric: GivenMetric | None
) -> Metric:
    """Without a `metric`, the field's or else F1."""
    depth = None if layer is None else dataset.depth_of(layer)
    resolved = metric_for(dataset, depth, metric or fields_metric(dataset) or F1)
    return resolved if metric else path_metric(resolved)


@dataclass(frozen=True)
class JudgedLayer:
    """Where the criterion takes each path's last node, `depth` is that of the last layer."""

    depth: int
    name: str
    criterion: Criterion


def judged_layers(dataset: Dataset, method: EvaluationMethod) -> list[JudgedLayer]:
    """The layers to measure in the runs of one pipeline; none if it has no gold for them."""
    depths, last = judged_depths(dataset), len(dataset.layers) - 1
    if not depths:
        return []
    try:
        default = criterion_for(
            dataset, method.layer, method.metric, normalise=method.normalise, mapping=method.mapping
        )
    except AafError:  # the layer is another pipeline's
        return []
    names = distinct_names(_layer_title(dataset, depth) for depth in range(last + 1))
    # The depths of a search tree are no stages: its result is wherever a path ends.
    if method.layer is None and method.every_layer and not dataset.is_search:
        criteria = {
            depth: replace(default, depth=None if depth == last else depth) for depth in depths
        }
        return [
            JudgedLayer(depth, names[depth], criterion) for depth, criterion in criteria.items()
        ]
    if default.depth is None:
        return [JudgedLayer(last, default.layer_name(dataset), default)]
    if default.depth not in depths:
        return []
    return [JudgedLayer(default.depth, names[default.depth], default)]


def _layer_title(dataset: Dataset, depth: int) -> str:
    """EAGLE's agents were renamed over time, so one layer may have several names."""
    names = (block.layers[depth] for block in dataset.blocks if depth < len(block.layers))
    return " / ".join(dict.fromkeys(names))
