"""Importing in the background what the first click would otherwise wait for."""

from __future__ import annotations

import gc
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from PySide6 import QtCore, QtGui, QtWidgets

from aaf_desktop.basics.plugins import plugin_names
from aaf_desktop.basics.progress import Progress

_LATER = (
    "inspect.run_page",
    "explore.explore_dialog",
    "results.ranks_tab",
    "study.actions",
)
_CLASSES_PER_TURN = 40


def make_qt_classes(owner: QtCore.QObject, then: Callable[[], object]) -> None:
    """PySide makes a class when it is first used, and crashes if two threads do so at once.

    So the window's thread makes them all, a few in each turn, before another may import them.
    """
    waiting = [(module, name) for module in (QtCore, QtGui, QtWidgets) for name in dir(module)]

    def make_some() -> None:
        for module, name in waiting[-_CLASSES_PER_TURN:]:
            getattr(module, name)
        del waiting[-_CLASSES_PER_TURN:]
        QtCore.QTimer.singleShot(0, owner, make_some if waiting else then)

    make_some()


def import_the_rest(progress: Progress) -> None:
    """Only after `make_qt_classes`."""
    for name in _LATER:
        progress("Loading")
        with suppress(ImportError):  # the bundle leaves some out
            import_module(f"aaf_desktop.gui.{name}")
    # The first tree needs these on the window's thread.
    import_module("rapidfuzz.distance")
    plugin_names("ratings")
    import_module("scipy.special")  # beside the first measuring, it would stall the painting
    # The modules stay for good. Each full collection would look through them all, and stall.
    gc.freeze()
