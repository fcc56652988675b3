"""The sample of spoken commands as a data set file of the user's, in which they may judge."""

from __future__ import annotations

from pathlib import Path

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.files.places import SAMPLES, data_folder
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.stores.aafset.database import is_dataset_file
from aaf_desktop.stores.aafset.dataset_file import DatasetFile

SPOKEN_SAMPLE = SAMPLES / "spoken-commands"


def spoken_sample_file(progress: Progress = quiet) -> Path:
    """It is imported the first time."""
    file = data_folder() / "samples" / "spoken-commands.aafset"
    if not is_dataset_file(file):
        lists, references = SPOKEN_SAMPLE / "lists.csv", SPOKEN_SAMPLE / "references.csv"
        dataset = open_dataset(lists, references=references, progress=progress)
        DatasetFile(file).add(dataset, progress)
    return file
