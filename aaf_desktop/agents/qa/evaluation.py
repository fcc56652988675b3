"""The greedy and the explored pipeline, compared on a dataset's answerable questions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from aaf_desktop.agents.qa.agents import ANSWER, Extractor
from aaf_desktop.agents.qa.assembly import assemble
from aaf_desktop.agents.qa.corpus import Corpus
from aaf_desktop.agents.qa.entries import QaEntry
from aaf_desktop.agents.qa.squad import holds_answer
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.files.json_files import read_json, write_json
from aaf_desktop.files.outputs import FOLDER, Output, OutputKind
from aaf_desktop.measuring.statistics.comparison import compare_means
from aaf_desktop.metrics.word_metrics import exact_match, token_f1
from aaf_desktop.ratings.ordering import best_first
from aaf_desktop.ratings.rating import rate_paths
from aaf_desktop.stores.folder.dataset_folder import DatasetFolder
from aaf_desktop.stores.gold.gold_writer import GoldWriter
from aaf_desktop.stores.runs.run_files import run_file_name, save_run
from aaf_desktop.trees.gold.judgments import key_of
from aaf_desktop.trees.run import Run

PLANS = {"greedy": Plan("none"), "explored": Plan("beam")}
MEASURES = {
    "exact_match": ("Exact match", exact_match),
    "f1": ("F1", token_f1),
    "holds_answer": ("Holds an answer", holds_answer),
}
_GOLD_ORIGIN = "Labels are derived from the answers in the SQuAD file."


@dataclass(frozen=True)
class AnswerComparison:
    """`predictions` holds, for each of `PLANS`, the answer to each question by its id."""

    questions: Sequence[QaEntry]
    predictions: Mapping[str, Mapping[str, str]]
    paragraphs: int
    extractor: Extractor

    def figures(self) -> dict[str, Any]:
        """Percentages, as SQuAD reports them. The interval and p are those of the gain."""
        figures: dict[str, Any] = {key: {} for key in (*PLANS, "gain", "interval", "p")}
        for name in MEASURES:
            greedy, explored = (np.fromiter(self._scores(plan, name), float) for plan in PLANS)
            found = compare_means(greedy, explored)
            figures["greedy"][name] = 100 * found.before
            figures["explored"][name] = 100 * found.after
            figures["gain"][name] = 100 * found.change
            figures["interval"][name] = 100 * found.low, 100 * found.high
            figures["p"][name] = found.p
        return {
            "questions": len(self.questions),
            "paragraphs": self.paragraphs,
            "answers": "sentences" if self.extractor.whole_sentences else "spans",
            "model": self.extractor.model,
            **figures,
        }

    def _scores(self, plan: str, measure: str) -> Iterator[float]:
        for question in self.questions:
            answers = [answer.text for answer in question.answers]
            yield MEASURES[measure][1](self.predictions[plan][question.id], answers)

    def table(self) -> Table:
        figures = self.figures()
        rows = [
            [
                title,
                *(figures[key][name] for key in (*PLANS, "gain")),
                *figures["interval"][name],
                f"{figures['p'][name]:.4f}",
            ]
            for name, (title, _) in MEASURES.items()
        ]
        note = (
            f"Answers are {figures['answers']}, ranked by {figures['model'] or 'shared words'}. "
            "Low and High bound the gain's 95 % interval; p is from a paired permutation test."
        )
        if self.extractor.whole_sentences:
            note += " A sentence rarely equals a short answer, so the last row tells most."
        title = (
            f"{counted(len(self.questions), 'question')}, {counted(self.paragraphs, 'paragraph')}"
        )
        columns = ["Measure (%)", "Greedy", "Explored", "Gain", "Low", "High", "p"]
        return Table("answers", title, columns, rows, note, digits=1)

    def save_predictions(self, folder: Path) -> None:
        for plan, answers in self.predictions.items():
            write_json(folder / f"{plan}.json", answers)


def prediction_outputs(folder: Path | None) -> list[Output]:
    """What `save_predictions` would write."""
    kind = OutputKind("a file of predicted answers", _holds_predictions)
    files = [(folder / f"{plan}.json", kind) for plan in PLANS] if folder else []
    return [(folder, FOLDER), *files]


def _holds_predictions(path: Path) -> bool:
    found = read_json(path)
    return isinstance(found, dict) and all(isinstance(answer, str) for answer in found.values())


def answerable(corpus: Corpus) -> list[QaEntry]:
    questions = [entry for entry in corpus.entries if entry.answers and entry.question]
    if not questions:
        raise AafError("there is no question with an answer")
    repeated, count = Counter(question.id for question in questions).most_common(1)[0]
    if count > 1:
        remedy = "Give each question an id of its own."
        raise AafError(f'{count} questions have the id "{repeated}"', remedy=remedy)
    return questions


def compare_answers(
    corpus: Corpus,
    questions: Sequence[QaEntry],
    extractor: Extractor,
    *,
    runs: Path | None = None,
    progress: Progress = quiet,
) -> AnswerComparison:
    """Search the whole corpus for each question. The folder `runs` gets the trees and gold."""
    pipeline = assemble(corpus, extractor, progress)
    predictions: dict[str, dict[str, str]] = {plan: {} for plan in PLANS}
    with GoldWriter(DatasetFolder(runs), _GOLD_ORIGIN) if runs else nullcontext() as gold:
        for done, question in enumerate(questions):
            progress("Answering", done, len(questions))
            for name, plan in PLANS.items():
                run = explore(question.question, pipeline, plan, text_id=question.id)
                predictions[name][question.id] = best_answer(run, pipeline)
                if runs and gold and pipeline.gold:
                    save_run(run, runs / run_file_name(run))
                    gold.add(key_of(run), pipeline.gold(run))
    return AnswerComparison(questions, predictions, len(corpus.articles), extractor)


def best_answer(run: Run, pipeline: Pipeline) -> str:
    """The answer on the best-rated path; "" where nothing was found."""
    best = best_first(rate_paths(run, pipeline.rating), 1)[0]
    return next(iter(run.path(best).result[ANSWER]), "")
