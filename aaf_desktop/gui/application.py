"""Starting and ending the window's process, and catching what nobody else caught."""

from __future__ import annotations

import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication, QWidget

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.own_files import own_kind
from aaf_desktop.files.places import RESOURCES, log_path
from aaf_desktop.gui.parts.dialogs import show_error
from aaf_desktop.gui.parts.theme import follow_system
from aaf_desktop.gui.warm_up import import_the_rest, make_qt_classes
from aaf_desktop.gui.workspace import Workspace

_SWITCH_SECONDS = 0.0005  # painting takes the interpreter hundreds of times; each waits this long
_WARM_UP_AFTER = 100  # milliseconds
_MANY_TEXTS = 20_000


class _Application(QApplication):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    def __init__(self) -> None:
        super().__init__(sys.argv[:1])
        self.window: QWidget | None = None
        if sys.platform == "darwin":
            self.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and hasattr(self.window, "commands"):
            self.window.commands.open_paths([Path(event.file())])  # type: ignore[union-attr]
        return False


def run_window(paths: Sequence[Path], *, demo: bool = False) -> int:
    qInstallMessageHandler(_explain_failed_start)
    app = _Application()
    qInstallMessageHandler(None)
    prepare(app)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    catch_faults()
    try:
        app.window = first_window(paths, demo=demo)
    except AafError as error:
        print(f"aaf: {error}", file=sys.stderr)
        show_error(None, error)
        app.exec()
        return 2
    return app.exec()


def prepare(app: QApplication) -> None:
    app.setApplicationName("AAF Desktop")
    app.setDesktopFileName("aaf-desktop")
    app.setWindowIcon(QIcon(str(RESOURCES / "icon.png")))
    follow_system(app)
    sys.setswitchinterval(_SWITCH_SECONDS)


def first_window(paths: Sequence[Path], *, demo: bool = False) -> QWidget:
    """A study file opens only the wizard."""
    if len(paths) == 1 and own_kind(paths[0]) == "study":
        from aaf_desktop.gui.study.join import join_study

        return join_study(paths[0])
    from aaf_desktop.gui.main_window import MainWindow

    window = MainWindow()
    window.show()
    window.workspace.diagnosis_changed.connect(partial(_set_many_texts_aside, window.workspace))
    warm_up = partial(
        window.jobs.start, "Getting ready", import_the_rest, lambda _: window.pages.build_in_turns()
    )
    QTimer.singleShot(_WARM_UP_AFTER, window, partial(make_qt_classes, window, warm_up))
    if demo:
        window.commands.open_demo()
    if paths:
        window.commands.open_paths(paths)
    if not demo and not paths:
        window.commands.memory.restore_last()
    window.commands.offer_to_resume()
    return window


def _set_many_texts_aside(workspace: Workspace) -> None:
    """A full garbage collection would look through all texts, and stall the window meanwhile.

    They form no cycles, so they are freed without it.
    """
    if workspace.diagnosis and len(workspace.diagnosis.dataset) > _MANY_TEXTS:
        gc.freeze()


def catch_faults() -> None:
    """Show any exception that escapes a slot, and log the unexpected ones."""
    with suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = logging.FileHandler(log_path(), encoding="utf-8", delay=True)
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger("aaf_faults").addHandler(handler)

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        show_error(QApplication.activeWindow(), error)

    sys.excepthook = show


def _explain_failed_start(kind: QtMsgType, context: object, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        print(
            f'aaf: no window can open on the display "{display}". See "aaf --help".',
            file=sys.stderr,
        )
        os._exit(2)
