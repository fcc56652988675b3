"""Reading datasets.yaml."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from aaf_desktop.files.yaml_files import Setting
from aaf_desktop.lab.experiments.design import ExperimentDataset
from aaf_desktop.lab.experiments.readers import READERS, DatasetReader
from aaf_desktop.lab.experiments.settings import (
    documents,
    existing_path,
    field_named,
    given,
    number,
    registered,
)
from aaf_desktop.lab.experiments.splits import Splitter

MOST_FOLDS = 10_000


class DatasetsFile:
    """Every dataset is checked, but only one that a task uses needs to be on this computer."""

    def __init__(self, path: Path, data: Path | None) -> None:
        self._data = data
        self._declared: dict[str, tuple[ExperimentDataset, Setting]] = {}
        self.used: dict[str, ExperimentDataset] = {}
        for document in documents(path, "dataset"):
            fields = document.fields(["name", "reader_type", "path"], ["dataset_setup", "filter"])
            name = fields["name"].to(str).strip()
            if not name:
                raise fields["name"].error("the name is empty")
            if name in self._declared:
                raise fields["name"].error(f'two datasets are named "{name}"')
            _, reader = registered(
                fields["reader_type"], READERS, "readers", DatasetReader, "reader type"
            )
            filters = fields["filter"].pairs() if "filter" in fields else []
            dataset = ExperimentDataset(
                name,
                reader,
                Path(),
                _splitter(fields["dataset_setup"]) if "dataset_setup" in fields else Splitter(),
                {field_named(key): _values(values) for key, values in filters},
                fields["path"].error,
            )
            self._declared[name] = dataset, fields["path"]

    def use(self, named: Setting) -> str:
        """The name of the dataset that a task refers to."""
        name = named.to(str)
        name = name if name in self._declared else named.choice(self._declared, "dataset")
        dataset, path = self._declared[name]
        self.used[name] = replace(dataset, path=existing_path(path, self._data))
        return name


def _values(setting: Setting) -> list[str]:
    if isinstance(setting.value(), list):
        return [item.to(str) for item in setting.items()]
    return ["" if setting.is_null else setting.to(str)]


def _splitter(setup: Setting) -> Splitter:
    keys = ["type", "folds_splitter", "folds", "test_size", "random_state"]
    fields = given(setup.fields(optional=keys))
    types = ["cross-validation", "fixed-split", "none"]
    kind = fields["type"].choice(types, "type of setup") if "type" in fields else "none"
    if kind != "cross-validation":
        return Splitter("fixed-split" if kind == "fixed-split" else "none")
    named, names = fields.get("folds_splitter"), ["shuffle-split", "k-fold", "kfold"]
    shuffles = named and named.choice(names, "splitter") == "shuffle-split"
    splitter = Splitter("shuffle-split" if shuffles else "k-fold")
    if folds := fields.get("folds"):
        fewest = 2 if splitter.kind == "k-fold" else 1
        splitter = replace(splitter, folds=number(folds, int, fewest - 1, MOST_FOLDS + 1))
    if size := fields.get("test_size"):
        splitter = replace(splitter, test_size=number(size, float, 0, 1))
    if seed := fields.get("random_state"):
        splitter = replace(splitter, random_state=number(seed, int, -1, 2**32))
    return splitter
