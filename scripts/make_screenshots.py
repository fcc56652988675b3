"""Take the manual's screenshots of the samples. Without a display, run it under xvfb-run."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from aaf_desktop.files.places import data_folder
from aaf_desktop.gui.application import prepare
from aaf_desktop.gui.explore.import_dialog import ImportDialog, import_paths
from aaf_desktop.gui.judgment_edits import annotate
from aaf_desktop.gui.main_window import MainWindow
from aaf_desktop.gui.parts.plot_view import PlotView
from aaf_desktop.gui.parts.theme import apply_theme
from aaf_desktop.gui.start_page import LANGUAGE, SPOKEN_COMMANDS
from aaf_desktop.gui.study.wizard import Wizard
from aaf_desktop.views.annotating import toggle_tag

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


def _import_dialog(window: MainWindow) -> ImportDialog:
    """With a log whose grades lie where only the user can know."""
    lines = []
    for a, b in ((17, 26), (48, 35), (59, 14)):
        sums = [a + b - 10, a + b, a + b]
        record = {
            "question": f"What is {a} + {b}?",
            "completions": [f"Add the tens, then the ones. The sum is {n}." for n in sums],
            "rewards": [0.31, 0.84, 0.77],
            "checks": [{"found": str(n), "ok": n == a + b} for n in sums],
        }
        lines.append(json.dumps(record) + "\n")
    Path("sums.jsonl").write_text("".join(lines), "utf-8")
    dialog = import_paths(window, window.workspace, [Path("sums.jsonl")])
    _settle(window)
    dialog.fields.assign("value", "completions")
    dialog.record.tree.setCurrentIndex(dialog.record.tree.model().index(2, 0))
    dialog.fields.assign("answer", "checks[].found")
    dialog.fields.assign("correct", "checks[].ok")
    _settle(window)
    return dialog


def _tag_some_errors(window: MainWindow) -> None:
    page, workspace = window.pages.show_runs(), window.workspace
    page.show_tab("Errors")
    page.texts.filters.chips["Errors"].click()
    for _ in range(6):
        _settle(window)
        assert workspace.text and workspace.diagnosis and workspace.row is not None
        heard = workspace.diagnosis.other_layers[0].chosen.right[workspace.row]
        name = "misunderstood" if heard else "misheard"
        annotate(workspace, toggle_tag(workspace.annotations, workspace.text, None, name))
        page.texts.step(1)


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
    _tag_some_errors(window)
    save("errors")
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
    for other in window.findChildren(Wizard):
        other.close()
    with chdir(data_folder()):
        save("import", _import_dialog(window))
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
