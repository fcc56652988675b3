"""An evaluation: every run of a data set against its gold, in each layer and under each rating."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.progress import Progress, quiet, step
from aaf_desktop.basics.ragged import Ints
from aaf_desktop.basics.words import counted, keyword, shorten
from aaf_desktop.measuring.evaluation.method import EvaluationMethod, JudgedLayer, judged_layers
from aaf_desktop.measuring.evaluation.strategy_runs import PipelineRuns, StrategyRuns, pipeline_name
from aaf_desktop.measuring.gaps import gaps_in, recall_is_unknown, require_coverage
from aaf_desktop.measuring.grading import grade_paths
from aaf_desktop.measuring.measure import measure
from aaf_desktop.measuring.statistics.grouping import Grouping, find_grouping
from aaf_desktop.measuring.variants import by_strategy, distinct_names, pipelines_in
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric_catalog import F1, PRECISION
from aaf_desktop.ratings.held_out import itself, seen_runs
from aaf_desktop.ratings.layer_ratings import with_over
from aaf_desktop.ratings.rating import Rating, TrainedRating
from aaf_desktop.ratings.rating_catalog import (
    compared_ratings,
)
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.coverage import GoldCoverage
from aaf_desktop.trees.gold.judgments import Subject
from aaf_desktop.trees.text_ids import TextId, words_of


class RunPlace(NamedTuple):
    """Where an evaluation keeps one run: `row` is its item in the columns of `runs`."""

    pipeline: PipelineRuns
    runs: StrategyRuns
    row: int

    @property
    def exploring_runs(self) -> StrategyRuns:
        """The run's strategy or, if that does not explore or has no gold, the widest."""
        return self.runs if self.runs in self.pipeline.explored else self.pipeline.widest


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`pipelines` are those of which something is judged, the one with most gold first.

    `texts` gives each run of the data set the number of its text. By that number, `judged` counts
    the classes that the gold gives, and `unjudged` the hypotheses of any run that have none.
    With `limits`, the gold is from a study of ranks, and only the ranks may be shown.
    `withheld` names the ratings that learnt from all judged texts of some runs, and have no folds.
    """

    dataset: Dataset
    method: EvaluationMethod
    pipelines: Sequence[PipelineRuns]
    texts: Ints
    judged: Ints
    unjudged: Ints
    grouping: Grouping
    limits: GoldCoverage | None = None
    withheld: Sequence[str] = ()

    @property
    def judged_sentence(self) -> str:
        """How much is judged, in a sentence."""
        judged, missing = np.count_nonzero(self.judged), int(self.unjudged.sum())
        left = counted(missing, "hypothesis", "hypotheses") if missing else "no hypothesis"
        return f"{judged:,} of {counted(len(self.judged), 'text')} judged; {left} unjudged."

    @cached_property
    def run_names(self) -> list[str]:
        """Each run's text id or, where it records none, its words."""
        names: list[str] = []
        for block in self.dataset.blocks:
            names += block.ids if block.has_ids else [shorten(words, 40) for words in block.words]
        return names

    def find_run(self, position: int) -> RunPlace | None:
        """None if nothing is judged of the run's pipeline."""
        for pipeline in self.pipelines:
            for runs in pipeline.strategies:
                if len(rows := np.flatnonzero(runs.positions == position)):
                    return RunPlace(pipeline, runs, int(rows[0]))
        return None

    def main_runs(self) -> tuple[PipelineRuns, StrategyRuns]:
        """The first strategy that the method names, or else the widest one."""
        pipeline = next(filter(self.compared, self.pipelines), self.pipelines[0])
        return pipeline, self.compared(pipeline)[0] if self.method.strategies else pipeline.widest

    def compared(self, pipeline: PipelineRuns) -> list[StrategyRuns]:
        """The chosen strategies among those of a pipeline."""
        wanted = set(map(keyword, self.method.strategies))
        return [runs for runs in pipeline.explored if not wanted or wanted & _names(runs)]

    def check(self) -> None:
        """Refuse choices that apply to no run."""
        if not self.pipelines:
            remedy = "Give the judgments made for this pipeline. Layers count from 0."
            raise AafError("the judgments are for other layers than the runs have", remedy=remedy)
        explored = [runs for pipeline in self.pipelines for runs in pipeline.explored]
        for name in self.method.strategies:
            if not any(keyword(name) in _names(runs) for runs in explored):
                remedy = suggest(name, (runs.name for runs in explored))
                raise AafError(f'no judged run explores with the strategy "{name}"', remedy=remedy)
        rated = {name for x in self.pipelines for runs in x.strategies for name in runs.ratings}
        for rating in self.method.ratings:
            if rating.name not in (*rated, *self.withheld):
                if isinstance(itself(rating), TrainedRating):
                    rating.rate(self.dataset.typical_block)  # its error names what the runs lack
                remedy = "Choose another rating."
                raise AafError(f'the rating "{rating.name}" fits none of the runs', remedy=remedy)


def _names(runs: StrategyRuns) -> set[str]:
    return {keyword(runs.name), keyword(runs.strategy or runs.name)}


def evaluate_dataset(
    dataset: Dataset,
    method: EvaluationMethod,
    *,
    earlier: Evaluation | None = None,
    progress: Progress = quiet,
) -> Evaluation:
    """What still holds of an `earlier` evaluation is not measured again."""
    if limits := require_coverage(dataset, "ranks"):
        # Only so does the order of paths not depend on the hypotheses that they all share.
        method = replace(method, mapping="lenient", metric=F1)
    elif method.metric is F1 and recall_is_unknown(dataset):
        method = replace(method, metric=PRECISION)
    texts, grouping = _text_numbers(dataset), find_grouping(dataset, method.group)
    starts = dict(zip(dataset.blocks, dataset.starts, strict=False))
    kept = {
        (pipeline.name, runs.name, layer.depth): outcomes
        for pipeline in (earlier.pipelines if earlier else ())
        for runs in pipeline.strategies
        for layer, outcomes in zip(pipeline.layers, runs.outcomes, strict=True)
    }
    parts, pipelines, withheld = pipelines_in(dataset), [], dict[str, None]()
    for name, part in zip(distinct_names(map(pipeline_name, parts)), parts, strict=True):
        layers, strategies = judged_layers(part, method), []
        for strategy, runs in by_strategy(part).items() if layers else ():
            untestable = [x for x in method.ratings if _leaves_no_text(x, runs, layers)]
            withheld |= dict.fromkeys(rating.name for rating in untestable)
            testable = tuple(rating for rating in method.ratings if rating not in untestable)
            chosen, others = _ratings(runs, replace(method, ratings=testable), layers[-1].criterion)
            outcomes = [
                measure(
                    runs,
                    layer.criterion,
                    [*chosen, *others],
                    with_ranks=True,
                    earlier=kept.get((name, strategy, layer.depth)),
                    progress=step(progress, f"Scoring and ranking {strategy}", number, len(layers)),
                )
                for number, layer in enumerate(layers)
            ]
            positions = np.concatenate([starts[x] + np.arange(len(x)) for x in runs.blocks])
            strategies.append(
                StrategyRuns(
                    name=strategy,
                    dataset=runs,
                    method=method,
                    positions=positions,
                    texts=texts[positions],
                    groups=grouping.numbers[positions],
                    outcomes=outcomes,
                    chosen=[rating.name for rating in chosen],
                )
            )
        if any(runs.judged.any() for runs in strategies):
            pipelines.append(PipelineRuns(name, part, layers, strategies))
    judged, unjudged = _count_classes(dataset, parts, texts)
    return Evaluation(
        dataset, method, pipelines, texts, judged, unjudged, grouping, limits, [*withheld]
    )


def _leaves_no_text(rating: Rating, runs: Dataset, layers: Sequence[JudgedLayer]) -> bool:
    """Whether its figures are withheld on all runs with gold."""
    withheld = [seen_runs(rating, block).withheld for block in runs.blocks]
    return any(map(np.any, withheld)) and not any(
        (grade_paths(runs, block, layer.criterion).judged & ~is_withheld).any()
        for block, is_withheld in zip(runs.blocks, withheld, strict=True)
        for layer in layers
    )


def _ratings(
    runs: Dataset, method: EvaluationMethod, criterion: Criterion
) -> tuple[list[Rating], list[Rating]]:
    """The chosen ratings that fit the runs, and the built-in ones."""
    built_in = compared_ratings(runs, criterion)
    names, deepest = {x.name for x in built_in}, max(runs.blocks, key=lambda x: len(x.layers))
    chosen = [rating for rating in method.ratings if rating.name in names or rating.fits(deepest)]
    if not chosen or (method.with_own_rating and all(x.name != built_in[0].name for x in chosen)):
        chosen.append(built_in[0])
    return [with_over(x, method.over) for x in chosen], [
        with_over(x, method.over) for x in built_in
    ]


def _text_numbers(dataset: Dataset) -> Ints:
    """Texts are numbered in the order of their words, so that resampling and folds do not depend
    on how the runs are stored."""
    keys = [
        (words_of(key), key.id if isinstance(key, TextId) else "")
        for block in dataset.blocks
        for key in block.keys
    ]
    by_id = {text_id: (words, text_id) for words, text_id in keys if text_id}
    numbers = {key: n for n, key in enumerate(sorted({by_id.get(key[1], key) for key in keys}))}
    return np.array([numbers[by_id.get(key[1], key)] for key in keys], np.int64)


def _count_classes(
    dataset: Dataset, pipelines: Sequence[Dataset], texts: Ints
) -> tuple[Ints, Ints]:
    """By text, how many classes the gold gives, and how many hypotheses of any run have none."""
    starts = dict(zip(dataset.blocks, dataset.starts, strict=False))
    judged, unjudged = np.zeros((2, texts.max(initial=-1) + 1), np.int64)
    earlier: dict[int, set[Subject]] = {}
    has_several_runs = np.bincount(texts) > 1
    for pipeline in pipelines:
        for block in pipeline.blocks:
            gaps, of_block = gaps_in(pipeline, block), texts[starts[block] :][: len(block)]
            np.maximum.at(judged, of_block, gaps.judged)
            for number, subjects in gaps.unjudged.items():
                if has_several_runs[text := int(of_block[number])]:
                    subjects = earlier[text] = subjects | earlier.get(text, set())
                unjudged[text] = len(subjects)
    return judged, unjudged
