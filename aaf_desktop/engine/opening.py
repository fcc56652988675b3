"""Opening runs for a program that must stay responsive meanwhile."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from aaf_desktop.engine.worker import Worker
from aaf_desktop.files.eagle_reader import NotARun
from aaf_desktop.files.judgments import judgments_beside
from aaf_desktop.files.runs import NO_RUNS, convert_run, load_run, run_files
from aaf_desktop.files.text import suffix_of
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Judgments
from aaf_desktop.model.progress import Progress, quiet, step
from aaf_desktop.model.run import Run

_LARGE_JSON = 2**22  # bytes; parsing more would hold up every other thread noticeably


@dataclass(frozen=True, eq=False)
class OpenRun:
    path: Path
    run: Run


@dataclass(frozen=True)
class Opened:
    """One bad file costs only itself."""

    runs: list[OpenRun]
    judgments: Judgments
    errors: list[AafError]


def open_runs(paths: Sequence[Path], *, progress: Progress = quiet) -> Opened:
    """Load files and folders, with the judgments that lie beside them."""
    files, runs, errors = run_files(paths), [], []
    with Worker() as worker:
        for position, file in enumerate(files):
            report = step(progress, f"Reading {file.name}", position, len(files))
            try:
                runs.append(OpenRun(file.resolve(), _load(file, worker, report)))
            except AafError as error:
                if file in paths or not isinstance(error, NotARun):
                    errors.append(error)
    if not runs and not errors:
        errors.append(AafError(NO_RUNS, file=", ".join(map(str, paths))))
    try:
        judgments = judgments_beside((opened.path, opened.run.text) for opened in runs)
    except AafError as error:
        judgments = Judgments()
        errors.append(error)
    return Opened(runs, judgments, errors)


def _load(file: Path, worker: Worker, progress: Progress) -> Run:
    packed = file.suffix.lower() == ".gz"
    size = file.stat().st_size * (20 if packed else 1) if file.is_file() else 0
    if suffix_of(file) == ".aaf" or size < _LARGE_JSON:
        run = load_run(file, progress=progress)
    else:
        with tempfile.TemporaryDirectory() as folder:
            compact = Path(folder) / "run.aaf"
            worker.call(partial(convert_run, file, compact), progress)
            run = load_run(compact, progress=progress)
    run.prepare()
    return run
