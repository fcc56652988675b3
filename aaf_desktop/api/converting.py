"""Converting a run between its two formats, and a data set between its two stores."""

from __future__ import annotations

from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted
from aaf_desktop.files.outputs import RUN, check_outputs
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.stores.runs.run_files import RUN_SUFFIXES, check_run_name, convert_run, save_run
from aaf_desktop.stores.store import checked_store, names_dataset_file


def convert_data(
    source: Path,
    target: Path,
    *,
    force: bool = False,
    drop_missing: bool = False,
    progress: Progress = quiet,
) -> None:
    """The target's name chooses the format."""
    is_one_run = not source.is_dir() and not names_dataset_file(source)
    if is_one_run and not names_dataset_file(target):
        check_run_name(target)
        check_outputs([(target, RUN)], [source], force=force)
        convert_run(source, target, progress=progress)
        return
    if source.resolve() == target.resolve():
        raise AafError("this is the input too", file=target, remedy="Choose another name.")
    if target.suffix.lower() not in RUN_SUFFIXES:
        store = checked_store(target, [source], force=force)
        store.add(open_dataset(source, progress=progress), progress, drop_missing=drop_missing)
        return
    check_outputs([(target, RUN)], [source], force=force)
    dataset = open_dataset(source, progress=progress)
    if len(dataset) > 1:
        cause = f"{counted(len(dataset), 'run')} do not fit into one run's file"
        raise AafError(cause, file=target, remedy="Name a folder, or a file that ends in .aafset.")
    save_run(dataset[0], target, progress=progress)
