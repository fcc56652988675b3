"""Groups of subcommands, with two things that typer does not do."""

from __future__ import annotations

from functools import cached_property
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup


class CommandGroup(TyperGroup):
    """Its help, and that of its commands, gives a flag no type: typer would print "<bool>"."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _untype_flags(self, ctx)
        super().format_help(ctx, formatter)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if command := super().get_command(ctx, cmd_name):
            _untype_flags(command, ctx)
        return command


def _untype_flags(command: Any, context: Any) -> None:
    for parameter in command.get_params(context):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""


class LabGroup(CommandGroup):
    """Its commands are made from the tools, which are too slow to import for every `aaf --help`."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        del self.commands

    @cached_property
    def commands(self) -> Any:  # type: ignore[override]
        lab = typer.Typer(add_completion=False)
        for name in ("experiment", "muc", "triples", "game"):
            lab.add_typer(import_module(f"aaf_desktop.cli.lab_{name}").app)
        return typer.main.get_group(lab).commands
