"""The entry point: a command runs in the terminal, and anything else opens the window."""

from __future__ import annotations

import gc
import multiprocessing
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.places import IS_BUNDLE

COMMANDS = (
    *("explore", "import", "convert", "info", "rate", "export", "study"),
    *("diagnose", "compare", "score", "ranks", "report", "fit", "evaluate", "lab"),
    *("learn", "add-score", "show"),
)
"""Known here, so that the window need not wait for the command line's libraries."""

DEMO = "--demo"
_DEMO_TEXT = "The judge read the sentence and closed the case"
_OBJECTS_PER_COLLECTION = 50_000  # Python's 700 spends a twentieth of a large command on collecting


def main() -> None:
    multiprocessing.freeze_support()
    sys.exit(start(sys.argv[1:]))


def start(arguments: Sequence[str]) -> int:
    if arguments and arguments[0] != DEMO and not IS_BUNDLE and not _is_path(arguments[0]):
        return _command(arguments)
    from aaf_desktop.gui.parts.system import NoDisplay, check_system

    try:
        paths = _paths(arguments)
        check_system()
    except AafError as error:
        if DEMO in arguments and isinstance(error, NoDisplay):
            print("There is no display, so here is a sample in the terminal.", file=sys.stderr)
            return _command(["explore", _DEMO_TEXT])
        print(f"aaf: {error}", file=sys.stderr)
        return 2
    from aaf_desktop.gui.application import run_window

    return run_window(paths, demo=DEMO in arguments)


def _is_path(argument: str) -> bool:
    if argument in COMMANDS or argument.startswith("-"):
        return False
    path = Path(argument)
    return bool(path.suffix) or len(path.parts) > 1 or os.path.exists(path)  # noqa: PTH110 (never raises)


def _paths(arguments: Sequence[str]) -> list[Path]:
    from aaf_desktop.files.decoding import reading

    paths = [Path(argument) for argument in arguments if argument != DEMO]
    for path in paths:
        with reading(path):
            path.stat()
    return paths


def _command(arguments: Sequence[str]) -> int:
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    from aaf_desktop.cli.app import run

    return run(arguments)


if __name__ == "__main__":
    main()
