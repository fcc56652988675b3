"""A Lab tool's inputs as the options of a command."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

import typer

from aaf_desktop.cli.console import progress_bar
from aaf_desktop.lab.inputs import InputKind, ToolInput
from aaf_desktop.lab.tool import Tool, ToolResult

ToolValues = dict[str, Any]

_TYPES: dict[InputKind, tuple[Any, str | None]] = {
    "file": (Path, "FILE"),
    "files": (list[Path], "FILE"),
    "folder": (Path, "DIR"),
    "integer": (int, "N"),
    "number": (float, "X"),
    "flag": (bool, None),
    "text": (str, "TEXT"),
    "choice": (str, "NAME"),
    "choices": (str, "NAME,..."),
}


def with_inputs_of(
    tool: Tool, *, without: Collection[str] = ()
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the tool's inputs as options, and their values as its first argument.

    The command declares only what a terminal adds, such as `--json`. Its help is the tool's
    summary, followed by its own docstring.
    """
    inputs = [spec for spec in tool.inputs if spec.name not in without]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        def call(**given: Any) -> None:
            values = {spec.name: _value(spec, given.pop(spec.name)) for spec in inputs}
            command(values, **given)

        _, *own = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [*map(_parameter, inputs), *(p.replace(kind=p.KEYWORD_ONLY) for p in own)]
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        call.__name__ = command.__name__
        call.__doc__ = f"{tool.summary}\n\n{inspect.getdoc(command) or ''}"
        return call

    return decorate


def _parameter(spec: ToolInput) -> inspect.Parameter:
    kind, metavar = _TYPES[spec.kind]
    default = spec.default if spec.kind not in ("files", "choices") else None
    if spec.required:
        name = spec.name.upper()
        declared, default = typer.Argument(metavar=name, help=spec.help), inspect.Parameter.empty
    else:
        flags = spec.flags or [f"--{spec.name.replace('_', '-')}"]
        text = f"{spec.help} May be given more than once." if spec.kind == "files" else spec.help
        declared = typer.Option(*flags, metavar=metavar, help=text, show_default=spec.hint or True)
    annotation = Annotated[kind | None if default is None else kind, declared]  # type: ignore[valid-type]
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(spec.name, keyword, default=default, annotation=annotation)


def _value(spec: ToolInput, given: Any) -> Any:
    if given is None:
        return spec.default
    return given.replace(",", " ").split() if spec.kind == "choices" else given


def files_among(tool: Tool, values: ToolValues) -> list[Path | None]:
    """The files that the tool will read."""
    single = [values.get(spec.name) for spec in tool.inputs if spec.kind == "file"]
    lists = [values.get(spec.name) or () for spec in tool.inputs if spec.kind == "files"]
    return [*single, *(path for paths in lists for path in paths)]


def run_tool(tool: Tool, values: ToolValues) -> ToolResult:
    with progress_bar() as progress:
        return tool.run(**values, progress=progress)
