"""A pipeline that the user chose: built in, registered by a package, or described in a file."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.plugins import load_plugin, plugin_names
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.exploring.pipeline import Pipeline, is_agent
from aaf_desktop.trees.run import Run

BUILT_IN = {
    "language": "aaf_desktop.agents.language:pipeline",
    "qa": "aaf_desktop.agents.qa:pipeline",
}
"""Each is a function that takes `progress` and its options as keywords."""

_DATA_OPTIONS = ("ontologies", "corpus", "model")


@dataclass(frozen=True)
class PipelineChoice:
    """Small enough to send to a worker, which loads the pipeline itself."""

    name: str = "language"
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_built_in(self) -> bool:
        return self.name.lower() in BUILT_IN

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels with absolute paths, because a cluster's worker stands in another folder."""
        options = {key: _anchored(value) for key, value in self.options.items()}
        is_file = not self.is_built_in and Path(self.name).is_file()
        return PipelineChoice, (_anchored(self.name) if is_file else self.name, options)

    def load(self, progress: Progress = quiet) -> Pipeline:
        options = {key: value for key, value in self.options.items() if value is not None}
        if self.is_built_in:
            return self._made(resolve_name(BUILT_IN[self.name.lower()]), options, progress)
        if Path(self.name).suffix.lower() in (".yaml", ".yml", ".gz") or Path(self.name).is_file():
            from aaf_desktop.agents.pipeline_file import read_pipeline

            return self._made(lambda: read_pipeline(Path(self.name)), options, progress)
        found = load_plugin("pipelines", self.name)
        if found is None:
            remedy = suggest(self.name, [*BUILT_IN, *plugin_names("pipelines")])
            raise AafError(f'there is no pipeline "{self.name}"', remedy=remedy)
        if is_agent(found) and not inspect.isclass(found):
            found = Pipeline([found])
        return self._made(found if callable(found) else lambda: found, options, progress)

    def _made(
        self, make: Callable[..., Any], options: dict[str, Any], progress: Progress
    ) -> Pipeline:
        takes = inspect.signature(make).parameters
        for option in options:
            if option not in takes:
                raise AafError(f'the pipeline "{self.name}" has no use for the option "{option}"')
        given = options | ({"progress": progress} if "progress" in takes else {})
        try:
            inspect.signature(make).bind(**given)
        except TypeError as error:
            remedy = "Name a Pipeline, a function that returns one, or a pipeline file."
            raise AafError(f'"{self.name}" is not a pipeline: {error}', remedy=remedy) from None
        made = make(**given)
        if not isinstance(made, Pipeline):
            raise AafError(f'"{self.name}" is not a pipeline')
        return made


def _anchored(value: Any) -> Any:
    """A value that names a file or folder here, as an absolute path of the same type."""
    if (
        isinstance(value, str | Path)
        and str(value).lower() not in ("", "none")
        and Path(value).exists()
    ):
        return type(value)(Path(value).absolute())
    return value


def own_choice(run: Run) -> PipelineChoice | None:
    """The pipeline that made a run, if it is built in. Code that a file names is never loaded."""
    made = run.provenance
    if made.pipeline not in BUILT_IN:
        return None
    paths = {key: Path(str(made.options[key])) for key in _DATA_OPTIONS if made.options.get(key)}
    unrecorded = "none" if made.pipeline == "language" else None  # it records any reader it has
    no_reader = {"reader": "none"} if made.options.get("reader", unrecorded) == "none" else {}
    return PipelineChoice(made.pipeline, paths | no_reader)


def load_pipeline(name: str | os.PathLike[str] = "language", **options: Any) -> Pipeline:
    """A `Pipeline` by its name or from its file.

    Args:
        name: "language", "qa", a YAML file, a registered name, or "module:name".
        options: What that pipeline takes. The built-in ones take the folder of a `model`, and a
            `reader`. "language" also takes a folder of `ontologies`, and "qa" a `corpus`.

    >>> language = aaf.load_pipeline("language", reader="none")
    >>> aaf.explore("Close the case", language, "none").path_count
    1
    """
    return PipelineChoice(os.fspath(name), options).load()
