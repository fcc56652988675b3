"""The `aaf` command: its subcommands, and how errors and notices reach the terminal."""

from __future__ import annotations

import errno
import io
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import typer

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.version import __version__
from aaf_desktop.cli import diagnose, get_runs, inspect_runs, learn, measure, study
from aaf_desktop.cli.console import CLASSIFY, LAB, MEASURE, say
from aaf_desktop.cli.groups import CommandGroup, LabGroup
from aaf_desktop.cli.interrupts import remembering_interrupts
from aaf_desktop.cli.lab import evaluate_answers, evaluate_senses
from aaf_desktop.cli.pipes import outlasting_readers
from aaf_desktop.files.system_errors import system_error

_INTERRUPTED = 130  # as a shell reports Ctrl+C


def _group(text: str, *parts: typer.Typer, kind: type[CommandGroup] = CommandGroup) -> typer.Typer:
    group = typer.Typer(
        cls=kind,
        help=text,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for part in parts:
        group.add_typer(part)
    return group


app = _group(
    "Explore, inspect, classify and measure the hypothesis trees of NLP pipelines.\n\n"
    'Without a command, "aaf PATH..." opens the window on runs, folders, tables or a study, '
    'and "aaf --demo" opens it on the samples.',
    get_runs.app,
    inspect_runs.app,
    diagnose.app,
    learn.app,
    measure.app,
)
app.add_typer(
    _group("Create a study, and turn its results into a gold standard.", study.app),
    name="study",
    rich_help_panel=CLASSIFY,
)
app.add_typer(
    _group(
        "Compare the greedy and the explored pipeline on public labels.",
        evaluate_senses.app,
        evaluate_answers.app,
    ),
    name="evaluate",
    rich_help_panel=MEASURE,
)
app.add_typer(
    _group("QA experiments, MUC templates, event triples and the word game.", kind=LabGroup),
    name="lab",
    rich_help_panel=LAB,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"AAF Desktop {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass


class _Notices(logging.Handler):
    """Says each thing once, however many workers report it."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            say(message)


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console may not know every script
    notices = _Notices()
    logging.getLogger("aaf_desktop").addHandler(notices)
    try:
        with outlasting_readers(), remembering_interrupts():
            code = _exit_code(arguments)
            sys.stdout.flush()  # a full disk must show now, and not while Python ends
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return 0
    except (AafError, OSError) as error:
        with suppress(OSError):  # standard error may be on that disk too
            say(f"aaf: {_explained(error)}")
        return 2
    finally:
        logging.getLogger("aaf_desktop").removeHandler(notices)
    return code


def _exit_code(arguments: Sequence[str]) -> int:
    try:
        app(list(arguments), prog_name="aaf")
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else 1
    return 0


def _explained(error: AafError | OSError) -> AafError:
    try:
        sys.stdout.flush()
    except OSError:
        _drop_output()
    if isinstance(error, AafError):
        return error
    if error.filename is None and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return AafError(f"the output cannot be written: {error.strerror}", remedy="Make room.")
    return system_error(error)


def _drop_output() -> None:
    """Python would try once more, as it ends, to write what is left."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
