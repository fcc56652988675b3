"""Loading, saving, naming and finding runs, whatever their format."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import natural_key
from aaf_desktop.files.decoding import check_file_size, read_bytes, reading, suffix_of
from aaf_desktop.files.own_files import own_kind
from aaf_desktop.files.writing import file_stem, writing
from aaf_desktop.stores.runs.compact import MAGIC, read_compact, write_compact
from aaf_desktop.stores.runs.eagle_reader import read_json_run
from aaf_desktop.stores.runs.eagle_writer import write_json_run
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import text_id_for

RUN_SUFFIXES = (".json", ".aaf")
JSON_PATHS = 2000
"""Where the product names the file, a run of up to this many paths is JSON."""

NO_RUNS = "there are no runs here; their names end in .json or .aaf"

PathLike = str | os.PathLike[str]


def load_run(path: PathLike, *, progress: Progress = quiet) -> Run:
    """Read one run.

    Args:
        path: JSON in any of EAGLE's dialects, or `*.aaf`.
        progress: Called with a message, the steps done and their total.

    >>> aaf.load_run("sample_runs/language/01-court.top-x.json").text
    'The judge read the sentence and closed the case'
    """
    path = Path(path)
    with reading(path):
        if path.suffix.lower() == ".aafset":
            raise AafError("this is a data set, and not one run")
        check_file_size(path.stat().st_size)
        with path.open("rb") as file:
            if file.read(len(MAGIC)) == MAGIC:
                return read_compact(file, progress)
        if path.name.lower().endswith(".aaf.gz"):
            return read_compact(io.BytesIO(read_bytes(path)), progress)
    return read_json_run(path, progress)


def check_run_name(path: Path) -> None:
    if path.suffix.lower() not in RUN_SUFFIXES:
        raise AafError("a run's name must end in .json or .aaf", file=path)


def write_run(run: Run, file: BinaryIO, suffix: str, progress: Progress = quiet) -> None:
    (write_compact if suffix.lower() == ".aaf" else write_json_run)(run, file, progress)


def save_run(run: Run, path: PathLike, *, progress: Progress = quiet) -> None:
    """Write one run.

    Args:
        run: The run.
        path: `*.json` for EAGLE's JSON, or `*.aaf` for the compact format.
        progress: Called with a message, the steps done and their total.

    >>> aaf.save_run(data["c011"], "c011.json")
    >>> aaf.load_run("c011.json").path_count
    15
    """
    path = Path(path)
    check_run_name(path)
    with writing(path) as file:
        write_run(run, file, path.suffix, progress)


def convert_run(source: Path, target: Path, *, progress: Progress = quiet) -> None:
    check_run_name(target)
    save_run(load_run(source, progress=progress), target, progress=progress)


def run_stem(text_id: str, strategy: str | None) -> str:
    return f"{file_stem(text_id)}.{file_stem((strategy or 'imported').replace('+', '_'))}"


def run_suffix(run: Run) -> str:
    return ".json" if run.path_count <= JSON_PATHS else ".aaf"


def run_file_name(run: Run) -> str:
    stem = run_stem(run.provenance.text_id or text_id_for(run.text), run.provenance.strategy)
    return stem + run_suffix(run)


def find_runs(folder: Path) -> list[Path]:
    """The files below a folder that may be runs, in natural order."""
    found = [
        path
        for path in folder.rglob("*")
        if suffix_of(path) in RUN_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and ".eval.json" not in path.name.lower()
        and path.is_file()
    ]
    return sorted(found, key=lambda path: natural_key(str(path)))


def runs_saved_since(folder: Path, moment: float) -> list[Path]:
    """The runs in the folder itself that were written after a `time.time()`, in natural order."""
    found = []
    for path in (path for suffix in RUN_SUFFIXES for path in folder.glob(f"[!.]*{suffix}")):
        with suppress(OSError):  # a batch may just be replacing it
            if path.stat().st_mtime >= moment and own_kind(path) == "run":
                found.append(path)
    return sorted(found, key=lambda path: natural_key(path.name))


def run_files(paths: Iterable[Path]) -> list[Path]:
    """The given files and those in the given folders, each once."""
    found = (file for path in paths for file in (find_runs(path) if path.is_dir() else [path]))
    return list({file.resolve(): file for file in found}.values())
