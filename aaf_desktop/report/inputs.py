"""From files to an evaluation, with few runs in memory at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.measures import Measured, Method, measure_run
from aaf_desktop.analysis.ratings import Rating, default_rating
from aaf_desktop.engine.saved_ratings import chosen_ratings
from aaf_desktop.files.judgments import judgments_beside, load_judgments
from aaf_desktop.files.runs import PathLike, iter_runs, load_run
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Judgments
from aaf_desktop.model.progress import Progress, quiet, step
from aaf_desktop.model.run import Run
from aaf_desktop.model.sets import Sets
from aaf_desktop.model.words import shorten

Runs = Run | PathLike | Iterable[Run | PathLike]
Gold = Judgments | PathLike | None

_KEPT_ROWS = 5_000_000  # hypotheses that stay in memory until the gold is read; about 100 MB


@dataclass(frozen=True)
class _Input:
    """Unless it is `whole`, the run is an outline: text, layers and values, but no entries."""

    source: Path | None
    run: Run
    whole: bool


def gold_for(runs: Sequence[tuple[Path | None, Run]], gold: Gold) -> Judgments:
    """The given judgments, or else those beside the runs. They must concern at least one run."""
    if gold is None:
        judgments = judgments_beside((path, run.text) for path, run in runs if path)
    elif isinstance(gold, Judgments):
        judgments = gold
    else:
        judgments = load_judgments(Path(gold), [run for _, run in runs])
    if any(judgments.of(run.text) for _, run in runs):
        return judgments
    wanted = f'"{shorten(runs[0][1].text)}"' if len(runs) == 1 else "these runs"
    remedy = 'Name a gold standard with --gold, or classify in the window ("aaf RUNS").'
    if gold is None:
        raise AafError(f"there are no judgments for {wanted}", remedy=remedy)
    other = next((text for text in judgments.texts if text), None)
    raise AafError(
        f'these judgments are for other texts, such as "{shorten(other)}", and not for {wanted}'
        if other
        else f"there are no judgments for {wanted} in it",
        file=None if isinstance(gold, Judgments) else gold,
        remedy='Give the judgments made for this text, or classify it in the window ("aaf RUNS").',
    )


def evaluate(
    runs: Runs,
    gold: Gold,
    method: Method,
    ratings: Sequence[str | Rating] = (),
    *,
    progress: Progress = quiet,
) -> Evaluation:
    """Measure runs, files and folders. `ratings` become the method's; a name is looked up."""
    inputs = _read(runs, step(progress, "Reading the runs", 0, 2))
    judgments = gold_for([(given.source, given.run) for given in inputs], gold)
    method = replace(method, ratings=_looked_up(ratings, [given.run for given in inputs]))
    measured: list[Measured] = []
    without_file: dict[Measured, Run] = {}
    measuring, count = step(progress, "Scoring and ranking", 1, 2), len(inputs)
    inputs.reverse()
    while inputs:  # each run is let go, with all that was computed for it
        given, report = inputs.pop(), step(measuring, "", len(measured), count)
        run = load_run(given.source) if given.source and not given.whole else given.run
        verdicts = judgments.of(run.text)
        measured.append(measure_run(run, verdicts, method, source=given.source, progress=report))
        if given.source is None:
            without_file[measured[-1]] = run
    evaluation = Evaluation(
        measured, judgments, method, lambda m: load_run(m.source) if m.source else without_file[m]
    )
    evaluation.check()
    return evaluation


def _read(runs: Runs, progress: Progress) -> list[_Input]:
    """EAGLE's labels and tables can only be read with all their runs at hand."""
    given = list(runs) if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    if not given:
        raise AafError("no runs were given")
    inputs = [_Input(None, run, True) for run in given if isinstance(run, Run)]
    paths = [path for path in given if not isinstance(path, Run)]
    kept = 0
    for path, run in iter_runs(paths, progress=progress) if paths else ():
        rows = sum(len(layer.offered.label) + len(layer.chosen.label) for layer in run.layers)
        whole = not kept or kept + rows <= _KEPT_ROWS
        kept += rows * whole
        inputs.append(_Input(path, run if whole else _outline(run), whole))
    return inputs


def _outline(run: Run) -> Run:
    start, none = np.zeros(1, np.int32), np.zeros(0, np.int32)

    def emptied(sets: Sets) -> Sets:
        return Sets(start, none, start, none, np.zeros(0), sets.heads, sets.labels)

    layers = [
        replace(
            layer,
            offered=emptied(layer.offered),
            chosen=emptied(layer.chosen),
            parent=none,
            recorded=np.zeros(0, bool),
            remark=none,
            ids=None,
        )
        for layer in run.layers
    ]
    return replace(run, layers=layers)


def _looked_up(ratings: Sequence[str | Rating], runs: Sequence[Run]) -> tuple[Rating, ...]:
    owners = {default_rating(run).name.casefold(): run for run in runs}
    found: list[Rating] = []
    for rating in ratings:
        if isinstance(rating, str):
            found += chosen_ratings(rating, owners.get(rating.casefold(), runs[0]))
        else:
            found.append(rating)
    return tuple({rating.name: rating for rating in found}.values())
