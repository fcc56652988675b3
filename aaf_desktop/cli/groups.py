"""Groups of subcommands, with two things that typer does not do."""

from __future__ import annotations

import re
from functools import cached_property
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

_PLAIN_TYPES = {"int": "N", "float": "NUMBER", "path": "PATH", "str": "TEXT"}


class CommandGroup(TyperGroup):
    """Its help, and that of its commands, shows no "<bool>" or "<list[Path]>", as typer would."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_python_types(self, ctx)
        super().format_help(ctx, formatter)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if command := super().get_command(ctx, cmd_name):
            _hide_python_types(command, ctx)
            # Typer would keep a docstring's line ends, and wrap the lines again.
            command.help = re.sub(r"(?<=\S)\n(?=\S)", " ", command.help or "")
        return command


def _hide_python_types(command: Any, context: Any) -> None:
    for parameter in command.get_params(context):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
        elif not hasattr(parameter, "display_type_rich"):
            continue  # an older typer, which shows none
        elif parameter.param_type_name == "argument":
            parameter.display_type_rich = lambda ctx: None
        elif parameter.metavar is None:
            shown = parameter.display_type(context).strip("<>").removeprefix("list[").rstrip("]")
            parameter.metavar = _PLAIN_TYPES.get(shown.removesuffix(" range").lower())


class LabGroup(CommandGroup):
    """Its commands are made from the tools, which are too slow to import for every `aaf --help`."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        del self.commands

    @cached_property
    def commands(self) -> Any:  # type: ignore[override]
        lab = typer.Typer(add_completion=False)
        for name in ("experiment", "muc", "triples", "game"):
            lab.add_typer(import_module(f"aaf_desktop.cli.lab.{name}").app)
        return typer.main.get_group(lab).commands
