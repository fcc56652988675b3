"""What is said beside the figures of a rating, on texts that it learnt from."""

from __future__ import annotations

from collections.abc import Iterator

from aaf_desktop.basics.words import counted
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.evaluation.pipelines import Evaluation
from aaf_desktop.ratings.held_out import held_out_title, seen_runs
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.run import Run

LEARN_AGAIN = "Learn it again to measure it there."


def title_for_run(rating: Rating, run: Run) -> str:
    return held_out_title(rating.name, seen_runs(rating, block_of(run)).held_out.any())


def _held_out(name: str, texts: int) -> str:
    return (
        f'The rating "{name}" is held out on the {counted(texts, "text")} that it learnt from: '
        "each is rated by the fold that did not see it."
    )


def _left_out(texts: int) -> str:
    return (
        f"Left out {counted(texts, 'text')} that the rating learnt from, since its older file "
        f"has no held-out weights. {LEARN_AGAIN}"
    )


def all_withheld(name: str) -> str:
    return f'The figure of "{name}" is withheld, since it learnt from all these texts.'


def diagnosis_notes(diagnosis: Diagnosis) -> Iterator[str]:
    if diagnosis.held_out:
        yield _held_out(diagnosis.rating, diagnosis.held_out)
    if diagnosis.withheld:
        yield _left_out(diagnosis.withheld)


def withheld_sentences(evaluation: Evaluation) -> Iterator[str]:
    for name in evaluation.withheld:
        yield f"{all_withheld(name)} {LEARN_AGAIN}"
    texts = {
        text
        for pipeline in evaluation.pipelines
        for runs in pipeline.strategies
        for outcomes in runs.outcomes
        for text in runs.texts[outcomes.withheld].tolist()
    }
    if texts:
        yield _left_out(len(texts))


def evaluation_notes(evaluation: Evaluation) -> Iterator[str]:
    texts: dict[str, set[int]] = {}
    for runs in (runs for pipeline in evaluation.pipelines for runs in pipeline.strategies):
        for name in runs.chosen:
            held_out = runs.texts[runs.outcomes[-1].held_out[name] & runs.judged]
            texts.setdefault(name, set()).update(held_out.tolist())
    yield from (_held_out(name, len(seen)) for name, seen in texts.items() if seen)
    yield from withheld_sentences(evaluation)
