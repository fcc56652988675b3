"""The longest stall of the window's event loop while it works on very large runs.

A timer asks for a turn every 2 ms; a stall is the time between two turns that it gets.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from aaf_desktop.gui.application import first_window, prepare
from aaf_desktop.gui.explore.explore_dialog import ExploreDialog
from aaf_desktop.gui.main_window import MainWindow
from aaf_desktop.model.judgments import Judgments, Verdict, subject
from benchmarks.measuring import LONG_TEXT, Line

_QUIET_SECONDS = 0.6  # longer than any pause after which the window starts a job by itself


def _stall(window: MainWindow, action: Callable[[], object], seconds: float | None = None) -> float:
    """Milliseconds, from the action until no job has run for a while, or for so many `seconds`."""
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    began = last = busy = time.perf_counter()
    longest = 0.0

    def turn() -> None:
        nonlocal last, busy, longest
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
        busy = now if window.jobs.running else busy
        if (now - began > seconds) if seconds else (now - busy > _QUIET_SECONDS):
            loop.quit()

    timer.timeout.connect(turn)
    timer.start()
    QTimer.singleShot(0, action)
    loop.exec()
    timer.stop()
    return 1000 * longest


def _cancel(window: MainWindow) -> float:
    began = time.perf_counter()
    assert window.jobs.running
    for job in window.jobs.running:
        job.cancel()
    while window.jobs.running:
        QApplication.processEvents()
        time.sleep(0.001)
    return time.perf_counter() - began


def _steps(window: MainWindow, path: Path) -> dict[str, Callable[[], object]]:
    commands, workspace = window.commands, window.workspace

    def press(*keys: Qt.Key) -> None:
        for key in keys:
            QTest.keyClick(window.pages.show_runs().tree.diagram, key)

    def sort_outline() -> None:
        window.pages.show_runs().tree.outline.header().setSortIndicator(0, Qt.SortOrder.AscendingOrder)

    def sort(column: int) -> None:
        header = window.pages.show_runs().paths.table.horizontalHeader()
        header.setSortIndicator(column, Qt.SortOrder.DescendingOrder)

    def judge() -> None:
        assert workspace.run
        run = workspace.run
        verdicts = {
            subject(depth, None, value): Verdict.WRONG if n % 3 else Verdict.CORRECT
            for depth, layer in enumerate(run.layers)
            for n, value in enumerate(layer.offered.values[0])
        }
        workspace.set_judgments(Judgments({run.text: verdicts}))

    return {
        "open": partial(commands.open_paths, [path]),
        "unfold": partial(press, Qt.Key.Key_Return),
        "next layer": partial(press, Qt.Key.Key_Right),
        "zoom out": partial(press, Qt.Key.Key_Minus),
        "greedy path": commands.greedy_path,
        "outline": commands.switch_tree_view,
        "sort outline": sort_outline,
        "diagram": commands.switch_tree_view,
        "best path": commands.best_path,
        "paths": partial(commands.show_tab, "Paths"),
        "sort numbers": partial(sort, 3),
        "sort text": partial(sort, 4),
        "search": lambda: window.pages.show_runs().search.edit.setText("e"),
        "end search": lambda: window.pages.show_runs().search.edit.clear(),
        "score": judge,
        "results": partial(commands.show_tab, "Ranks"),
        "tree": partial(commands.show_tab, "Tree"),
        "close": commands.close_all,
    }


def main() -> None:
    app = QApplication([])
    prepare(app)
    window = first_window([])
    assert isinstance(window, MainWindow)
    window.repaint()
    warming = _stall(window, lambda: None)
    idle = f"idle: {_stall(window, lambda: None, 2):.0f} ms"
    lines = []

    def report(work: str, stalls: dict[str, float]) -> None:
        print(work, {name: round(stall) for name, stall in stalls.items()}, file=sys.stderr)
        worst = max(stalls, key=stalls.__getitem__)
        lines.append(Line(work, f"worst: {worst}", idle, stalls[worst], 100, unit="ms"))

    report("Longest stall after the start", {"getting ready": warming})
    for path in map(Path, sys.argv[1:]):
        steps = _steps(window, path)
        report(f"Longest stall, `{path.name}`", {n: _stall(window, do) for n, do in steps.items()})

    def fill() -> None:
        dialog = window.findChild(ExploreDialog)
        assert dialog
        dialog.text.setText(LONG_TEXT)
        dialog.preset.box.setCurrentText("full")

    def explore() -> None:
        dialog = window.findChild(ExploreDialog)
        assert dialog
        dialog.go.click()

    stalls = {"dialog": _stall(window, window.commands.explore), "estimate": _stall(window, fill)}
    report("Longest stall while exploring", stalls | {"explore": _stall(window, explore, 15)})
    cancels = {"explore": _cancel(window)}
    for path in map(Path, sys.argv[1:]):
        _stall(
            window,
            partial(window.commands.open_paths, [path]),
            1.5 if path.suffix == ".json" else 0.1,
        )
        cancels[f"open {path.suffix}"] = _cancel(window)
    each = ", ".join(f"{name} {seconds:.2f} s" for name, seconds in cancels.items())
    lines.append(Line("Cancel takes effect", each, "–", max(cancels.values()), 1, unit="s"))
    window.close()
    print(json.dumps([vars(line) for line in lines]))


if __name__ == "__main__":
    main()
