"""How an evaluation is made: the user's choices, and the layers that follow from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from aaf_desktop.analysis.averages import UNDEFINED
from aaf_desktop.analysis.conclusion import metric_heading
from aaf_desktop.analysis.criterion import Criterion, criterion_for, judged_depths
from aaf_desktop.analysis.layer_ratings import RatedOver
from aaf_desktop.analysis.metrics import F1, GRADE, Metric
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.analysis.scores import check_mapping
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.errors import AafError, suggest


@dataclass(frozen=True)
class EvaluationMethod:
    """`ratings` and `strategies` are the chosen ones, which are tested against the baseline.

    By default that is each run's own rating, under every strategy; `with_own_rating` keeps it
    beside the given ones. Without a `layer`, every layer that has gold is judged or, unless
    `every_layer`, the one that a diagnosis would take. `seed` is that of the resampling.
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
    def measures(self) -> list[str]:
        """The figures of a path, by their headings. The last one says which path is best."""
        return ["Precision", "Recall", "F1"] if self.metric is F1 else [metric_heading(self.metric)]

    @property
    def shown_times(self) -> float:
        """F1 stands as a fraction beside precision and recall; others as in a diagnosis."""
        return 1.0 if self.metric is F1 else self.metric.shown_times

    @property
    def best_figure(self) -> str:
        """As in "the best F1" and "the lowest WER"."""
        title = self.metric.title.removeprefix("the mean ")
        return f"the {'best' if self.metric.higher_is_better else 'lowest'} {title}"


def path_metric(metric: Metric) -> Metric:
    """Under a metric that scores a whole ranking, one path is worth its grade."""
    return GRADE if metric.rank else metric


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
            dataset,
            # Every layer is judged anyway, so it need not be said which one is the default.
            last if method.layer is None and _takes_all(dataset, method) else method.layer,
            method.metric,
            normalise=method.normalise,
            mapping=method.mapping,
        )
    except AafError:  # the layer is another pipeline's
        return []
    names = distinct_names(_layer_title(dataset, depth) for depth in range(last + 1))
    if method.layer is None and _takes_all(dataset, method):
        criteria = {d: replace(default, depth=None if d == last else d) for d in depths}
        return [JudgedLayer(depth, names[depth], own) for depth, own in criteria.items()]
    if default.depth is None:
        return [JudgedLayer(last, default.layer_name(dataset), default)]
    if default.depth not in depths:
        return []
    return [JudgedLayer(default.depth, names[default.depth], default)]


def _takes_all(dataset: Dataset, method: EvaluationMethod) -> bool:
    """The depths of a search tree are no stages: its result is wherever a path ends."""
    return method.every_layer and Criterion().layer_name(dataset) == dataset.layers[-1]


def _layer_title(dataset: Dataset, depth: int) -> str:
    """EAGLE's agents were renamed over time, so one layer may have several names."""
    names = (block.layers[depth] for block in dataset.blocks if depth < len(block.layers))
    return " / ".join(dict.fromkeys(names))


def distinct_names(names: Iterable[str]) -> Sequence[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
