"""Where the product's own files lie, and where it keeps the user's."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent.parent
_APP = "aaf-desktop"


def _shipped(name: str) -> Path:
    """Inside the package when installed, and beside it in a checkout."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name


IS_BUNDLE = bool(getattr(sys, "frozen", False))
"""The standalone bundle has the window and the wizard, but no agents, plots or Lab."""

RESOURCES = _shipped("resources")
SAMPLES = _shipped("sample_runs")


def is_shipped(path: Path) -> bool:
    """Whether the file is part of the product, and so must never be changed."""
    return any(path.resolve().is_relative_to(folder) for folder in (RESOURCES, SAMPLES))


def data_folder() -> Path:
    """Runs made in the window, journals, saved ratings, settings and the log."""
    return Path(os.environ.get("AAF_HOME") or platformdirs.user_data_path(_APP, appauthor=False))


def cache_folder() -> Path:
    """What can be made again: prepared WordNet data and vectors."""
    return Path(os.environ.get("AAF_CACHE") or platformdirs.user_cache_path(_APP, appauthor=False))


def answers_folder() -> Path:
    """The agents' cached answers. They were paid for, so they are no matter for a cache cleaner."""
    return data_folder() / "answers"


def runs_folder() -> Path:
    """Where the window saves the runs that it makes."""
    return data_folder() / "runs"


def log_path() -> Path:
    return data_folder() / "faults.log"
