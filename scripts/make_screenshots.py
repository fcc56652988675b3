"""Take the manual's screenshots of the samples. Without a display, run it under xvfb-run."""

from __future__ import annotations

import os
import shutil
import tempfile
import time
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from aaf_desktop.files.places import data_folder
from aaf_desktop.gui.application import prepare
from aaf_desktop.gui.main_window import MainWindow
from aaf_desktop.gui.parts.plot_view import PlotView
from aaf_desktop.gui.parts.theme import apply_theme
from aaf_desktop.gui.start_page import LANGUAGE, SPOKEN_COMMANDS
from aaf_desktop.gui.study.wizard import Wizard

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
_CALM_SECONDS = 0.8
_REPAIRED = "c114"


def _settle(window: MainWindow) -> None:
    busy = time.monotonic()
    while time.monotonic() - busy < _CALM_SECONDS:
        QApplication.processEvents()
        time.sleep(0.005)
        if window.jobs.running or any(view.drawing for view in window.findChildren(PlotView)):
            busy = time.monotonic()


def take(app: QApplication) -> None:
    window = MainWindow()
    window.show()
    window.resize(1366, 730)
    commands = window.commands

    def save(name: str, widget: QWidget = window) -> None:
        _settle(window)
        widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32).save(
            str(IMAGES / f"{name}.png")
        )

    commands.open_paths([SPOKEN_COMMANDS])
    save("overview")
    page = window.pages.show_runs()
    page.texts.filters.chips["Repaired"].click()
    assert window.workspace.dataset
    window.workspace.show_path(window.workspace.dataset.positions[_REPAIRED])
    save("tree")
    commands.open_paths([LANGUAGE])
    _settle(window)
    apply_theme(app, dark=True)
    commands.switch_tree_view()
    save("outline")
    apply_theme(app, dark=False)
    commands.close_all()
    unjudged = shutil.copy(min(LANGUAGE.glob("*.aaf")), data_folder())
    commands.open_paths([Path(unjudged)])
    _settle(window)
    commands.classify_run()
    _settle(window)
    (wizard,) = window.findChildren(Wizard)
    save("wizard", wizard)
    window.close()


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(AAF_HOME=home, AAF_THEME="light")
        app = QApplication([])
        prepare(app)
        take(app)


if __name__ == "__main__":
    main()
