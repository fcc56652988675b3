"""An evaluation: every run of a data set against its gold, in each layer and under each rating."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from aaf_desktop.analysis.criterion import Criterion
from aaf_desktop.analysis.diagnosis import compared_ratings
from aaf_desktop.analysis.evaluation_method import EvaluationMethod, distinct_names, judged_layers
from aaf_desktop.analysis.gains import require_coverage
from aaf_desktop.analysis.layer_ratings import Weighted, with_over
from aaf_desktop.analysis.measures import RunMeasures, is_import, joined_columns, measure_block
from aaf_desktop.analysis.metrics import F1
from aaf_desktop.analysis.path_figures import JudgedCounts, judged_counts_of
from aaf_desktop.analysis.rating_catalog import default_rating, fits, ratings_for, with_criterion
from aaf_desktop.analysis.ratings import Rating, TrainedRating
from aaf_desktop.analysis.run_groups import (
    PipelineRuns,
    StrategyRuns,
    blocks_by_strategy,
    pipeline_name,
)
from aaf_desktop.analysis.variants import pipelines_in
from aaf_desktop.model.coverage import GoldCoverage
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.judgments import Subject
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.ragged import Ints
from aaf_desktop.model.text_ids import TextId, words_of
from aaf_desktop.model.words import counted, keyword, shorten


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
    """

    dataset: Dataset
    method: EvaluationMethod
    pipelines: Sequence[PipelineRuns]
    texts: Ints
    judged: Ints
    unjudged: Ints
    limits: GoldCoverage | None = None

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
            has_ids = block.provenance.text_id or block.provenance.pipeline == "imported"
            names += block.ids if has_ids else [shorten(words, 40) for words in block.words]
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
        rated = {name for own in self.pipelines for runs in own.strategies for name in runs.ratings}
        for rating in self.method.ratings:
            if rating.name not in rated:
                if isinstance(rating, TrainedRating):
                    rating.rate(self.dataset[0])  # its own error names what the runs lack
                remedy = "Choose another rating."
                raise AafError(f'the rating "{rating.name}" fits none of the runs', remedy=remedy)


def _names(runs: StrategyRuns) -> set[str]:
    return {keyword(runs.name), keyword(runs.strategy or runs.name)}


class KeptMeasures(NamedTuple):
    """What was measured of a block, and the gold and criteria for which that holds."""

    basis: object
    judged_counts: JudgedCounts
    measures: RunMeasures


MeasuresCache = WeakKeyDictionary[Block, KeptMeasures]


def evaluate_dataset(
    dataset: Dataset,
    method: EvaluationMethod,
    *,
    cache: MeasuresCache | None = None,
    progress: Progress = quiet,
) -> Evaluation:
    """With the same `cache`, a later evaluation repeats no work that still holds."""
    if limits := require_coverage(dataset, "ranks"):
        # Only so does the order of paths not depend on the hypotheses that they all share.
        method = replace(method, mapping="lenient", metric=F1)
    measuring = _Measuring(dataset, method, MeasuresCache() if cache is None else cache, progress)
    parts = pipelines_in(dataset)
    pipelines = []
    for name, part in zip(distinct_names(map(pipeline_name, parts)), parts, strict=True):
        if layers := judged_layers(part, method):
            criteria = [layer.criterion for layer in layers]
            strategies = [
                measuring.strategy(strategy, part, blocks, criteria)
                for strategy, blocks in blocks_by_strategy(part).items()
            ]
            if any(runs.judged.any() for runs in strategies):
                pipelines.append(PipelineRuns(name, part, layers, strategies))
    return Evaluation(
        dataset, method, pipelines, measuring.texts, *measuring.judged_counts(), limits
    )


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


class _Measuring:
    def __init__(
        self, dataset: Dataset, method: EvaluationMethod, cache: MeasuresCache, progress: Progress
    ) -> None:
        self._dataset, self._method, self._cache, self._progress = dataset, method, cache, progress
        self._starts = dict(zip(dataset.blocks, dataset.starts, strict=False))
        self._judged_counts: dict[Block, JudgedCounts] = {}
        self._done = 0
        self.texts = _text_numbers(dataset)

    def _positions(self, block: Block) -> Ints:
        return self._starts[block] + np.arange(len(block))

    def strategy(
        self, name: str, pipeline: Dataset, blocks: Sequence[Block], criteria: Sequence[Criterion]
    ) -> StrategyRuns:
        own = replace(pipeline, blocks=blocks)
        of_imports = compared_ratings(own, criteria[-1]) if is_import(blocks[0]) else None
        votes: Counter[tuple[str, ...]] = Counter()
        parts = []
        for block in blocks:
            ratings, chosen = self._ratings(block, of_imports, criteria[-1])
            parts.append(self._measure(pipeline, block, criteria, ratings))
            votes[chosen] += int(parts[-1].gold.judged.any(axis=1).sum())
        sizes = list(map(len, blocks))
        used = {name: rating for part in parts for name, rating in part.ratings.items()}
        positions = np.concatenate([self._positions(block) for block in blocks])
        return StrategyRuns(
            name=name,
            dataset=own,
            method=self._method,
            positions=positions,
            texts=self.texts[positions],
            gold=joined_columns([part.gold for part in parts], sizes),
            greedy=joined_columns([part.greedy for part in parts], sizes),
            ratings=used,
            measures={n: joined_columns([p.measures.get(n) for p in parts], sizes) for n in used},
            chosen=votes.most_common(1)[0][0],
        )

    def _ratings(
        self, block: Block, of_imports: Sequence[Rating] | None, criterion: Criterion
    ) -> tuple[dict[str, Rating], tuple[str, ...]]:
        """All ratings of a block, and the names of the chosen ones."""
        method, run = self._method, block.run(0)
        built_in = of_imports if of_imports is not None and is_import(block) else ratings_for(run)

        def suits(rating: Rating) -> bool:
            if isinstance(rating, Weighted):  # the block's first tree may end early
                return len(rating.terms) >= len(block.layers)
            return rating in built_in or fits(rating, run)

        chosen = list(filter(suits, method.ratings))
        own = default_rating(run)
        if not chosen or (method.with_own_rating and all(x.name != own.name for x in chosen)):
            chosen.append(own)
        ratings = {
            rating.name: with_criterion(with_over(rating, method.over), criterion)
            for rating in (*built_in, *chosen)
        }
        return ratings, tuple(rating.name for rating in chosen)

    def _measure(
        self,
        pipeline: Dataset,
        block: Block,
        criteria: Sequence[Criterion],
        ratings: Mapping[str, Rating],
    ) -> RunMeasures:
        def report(message: str, done: int = 0, total: int = 0) -> None:
            within = len(block) * 100 * done // total if total else 0
            everything = len(self._dataset) * 100
            self._progress("Scoring and ranking", self._done * 100 + within, everything)

        report("")
        keys = block.keys if pipeline.judgments else ()
        judgments = [pipeline.judgments.with_origins(key) for key in keys]
        basis = criteria, pipeline.layers, pipeline.references, judgments if any(judgments) else []
        kept = self._cache.get(block)
        if kept and kept.basis != basis:
            kept = None
        measures = measure_block(
            pipeline, block, criteria, ratings, earlier=kept and kept.measures, progress=report
        )
        self._judged_counts[block] = (
            kept.judged_counts if kept else judged_counts_of(pipeline, block)
        )
        self._cache[block] = KeptMeasures(basis, self._judged_counts[block], measures)
        self._done += len(block)
        return measures

    def judged_counts(self) -> tuple[Ints, Ints]:
        judged, unjudged = np.zeros((2, self.texts.max(initial=-1) + 1), np.int64)
        subjects: dict[int, set[Subject]] = defaultdict(set)
        for block in self._dataset.blocks:
            own = self._judged_counts.get(block) or judged_counts_of(self._dataset, block)
            texts = self.texts[self._positions(block)]
            np.maximum.at(judged, texts, own.judged)
            np.maximum.at(unjudged, texts, own.unjudged)
            subjects[int(texts[0])] |= own.unjudged_subjects or set()
        for text, missing in subjects.items():
            unjudged[text] = max(unjudged[text], len(missing))
        return judged, unjudged
