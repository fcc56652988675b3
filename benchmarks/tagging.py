"""How quick tagging and stepping stay in the Errors tab, on many texts against few.

    tagging.py FEW.aafset MANY.aafset     it works in copies

In both, a thousand texts have a tag before the first key is pressed.
"""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from aaf_desktop import open_dataset
from aaf_desktop.gui.application import first_window, prepare
from aaf_desktop.gui.errors.tab import ErrorsTab
from aaf_desktop.gui.judgment_edits import annotate, undo_edit
from aaf_desktop.gui.main_window import MainWindow
from aaf_desktop.stores.store import store_annotations
from aaf_desktop.trees.annotations import AnnotationChange, Tag
from aaf_desktop.trees.text_ids import TextId
from aaf_desktop.views.annotating import correct_reference, rename_tag
from benchmarks.measuring import Line
from benchmarks.window import _stall, _stall_line

_TAGGED_BEFORE = 1000
_ROUNDS = 25


def _tagged_copy(file: Path, copy: Path) -> int:
    """Returns the number of its texts."""
    dataset = open_dataset(shutil.copy(file, copy))
    added = {TextId(text_id): [Tag("earlier")] for text_id in dataset.ids[:_TAGGED_BEFORE]}
    store_annotations(dataset, AnnotationChange(added=added, names_after=("new", "earlier")))
    return len(dataset)


def _tag_and_step(window: MainWindow) -> dict[str, float]:
    """Milliseconds from a key to the painted window. Each waits for the jobs of the one before."""
    table, workspace = window.pages.show_runs().texts.table, window.workspace
    times: dict[str, list[float]] = {"One tag": [], "Stepping to the next error": []}
    for _ in range(_ROUNDS):
        for taken, key in zip(times.values(), (Qt.Key.Key_5, Qt.Key.Key_Down), strict=True):
            began = time.perf_counter()
            QTest.keyClick(table, key)
            QApplication.processEvents()
            window.repaint()
            taken.append(1000 * (time.perf_counter() - began))
            while window.jobs.running:
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    assert len(workspace.annotations.tagged["new"]) == _ROUNDS
    return {work: median(taken) for work, taken in times.items()}


def _work_on(window: MainWindow, file: Path) -> tuple[dict[str, float], dict[str, float]]:
    """The times of tagging and stepping, and the stalls."""
    page, workspace = window.pages.build_run_page(), window.workspace

    def stalls_of(steps: dict[str, Callable[[], object]]) -> dict[str, float]:
        return {name: _stall(window, do) for name, do in steps.items()}

    def tab() -> ErrorsTab:
        (errors,) = page.findChildren(ErrorsTab)
        return errors

    def group_by(name: str) -> None:
        tab().groups.by.setCurrentIndex(number := tab().groups.by.findData(name))
        tab().groups.by.activated.emit(number)

    def correct() -> None:
        dataset, text = workspace.dataset, workspace.text
        assert dataset and text
        annotate(workspace, correct_reference(dataset, text, dataset.layers[-1], {"other": 1}, ""))

    _stall(window, partial(window.commands.open_paths, [file]))
    _stall(window, partial(workspace.choose, metric="wer"))
    stalls = stalls_of(
        {
            "count the errors": partial(page.show_tab, "Errors"),
            "list the errors": lambda: page.texts.filters.chips["Errors"].click(),
        }
    )
    times = _tag_and_step(window)
    stalls |= stalls_of(
        {
            "tag": partial(QTest.keyClick, page.texts.table, Qt.Key.Key_5),
            "step": partial(QTest.keyClick, page.texts.table, Qt.Key.Key_Down),
            "undo": partial(undo_edit, workspace),
            "group by reference": partial(group_by, "reference"),
            "group by tag": partial(group_by, "tag"),
            "list a tag": lambda: tab().tags.table.row_activated.emit(1),
            "tag in that list": partial(QTest.keyClick, page.texts.table, Qt.Key.Key_5),
            "rename": lambda: annotate(
                workspace, rename_tag(workspace.annotations, "earlier", "x")
            ),
            "list a confusion": lambda: tab().confusions.table.row_activated.emit(0),
            "correct": correct,
            "measure alone": window.commands.listed.measure,
            "measure all": workspace.widen,
            "close": window.commands.close_all,
        }
    )
    return times, stalls


def main() -> None:
    app = QApplication([])
    prepare(app)
    window = first_window([])
    assert isinstance(window, MainWindow)
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(folder) / f"{name}.aafset" for name in ("few", "many")]
        few, many = map(_tagged_copy, map(Path, sys.argv[1:]), copies)
        (base, _), (times, stalls) = (_work_on(window, copy) for copy in copies)
    lines = [
        Line(
            f"{work}, {many:,} texts",
            f"{taken:.0f} ms",
            f"{few:,} texts: {base[work]:.0f} ms",
            taken / base[work],
            2,
        )
        for work, taken in times.items()
    ]
    lines.append(_stall_line(window, f"Longest stall in the Errors tab, {many:,} texts", stalls))
    window.jobs.shut_down()
    window.close()
    print(json.dumps([vars(line) for line in lines]))


if __name__ == "__main__":
    main()
