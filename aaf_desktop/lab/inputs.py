"""A tool's options are declared once, on its function. The form and the command are made from them.

    def run_count(
        *,
        words: Annotated[Path, Described("Word list", "One word to a line.")],
        lower: Annotated[bool, Described("Lower case", "Ignore capitals.")] = False,
        progress: Progress = quiet,
    ) -> ToolResult: ...

This gives a form with a file field and a check box, and `aaf lab count WORDS [--lower]`.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args

InputKind = Literal[
    "file", "files", "folder", "integer", "number", "flag", "text", "choice", "choices"
]

_KINDS: dict[object, InputKind] = {
    Path: "file",
    Sequence[Path]: "files",
    int: "integer",
    float: "number",
    bool: "flag",
    str: "text",
    Sequence[str]: "choices",
}


@dataclass(frozen=True)
class Described:
    """What a parameter's name, type and default do not say.

    `flags` replace the one that is made from the name. `hint` says what happens without a value.
    """

    label: str
    help: str = ""
    choices: Sequence[str] = ()
    is_folder: bool = False
    flags: Sequence[str] = ()
    hint: str = ""


@dataclass(frozen=True)
class ToolInput:
    """One keyword argument of a tool's `run`. A command takes the required ones by position.

    A file or folder arrives as a `Path`, "files" and "choices" as lists, and a field that was
    left empty as `default`.
    """

    name: str
    label: str
    kind: InputKind
    help: str = ""
    default: Any = None
    required: bool = False
    choices: Sequence[str] = ()
    flags: Sequence[str] = ()
    hint: str = ""


def inputs_of(run: Callable[..., object]) -> list[ToolInput]:
    """The parameters that are `Described`, in their order."""
    inputs = []
    for parameter in inspect.signature(run, eval_str=True).parameters.values():
        match get_args(parameter.annotation):
            case (annotated, Described() as described):
                required = parameter.default is parameter.empty
                inputs.append(
                    ToolInput(
                        parameter.name,
                        described.label,
                        _kind(annotated, described),
                        described.help,
                        None if required else parameter.default,
                        required,
                        described.choices,
                        described.flags,
                        described.hint,
                    )
                )
    return inputs


def _kind(annotated: Any, described: Described) -> InputKind:
    plain = get_args(annotated)[0] if isinstance(annotated, UnionType) else annotated
    if described.is_folder:
        return "folder"
    return "choice" if plain is str and described.choices else _KINDS[plain]
