"""How quick the window stays on very large runs, and on very many texts.

    window.py RUN ...                the longest stalls on these runs, and while exploring
    window.py --texts FEW MANY       two data set files against each other; it judges in copies
    window.py --chat                 the longest stall during 1,000 calls to a stand-in
    window.py --first-tree FILE      start, and end the process once a tree is painted

A timer asks for a turn every 2 ms; a stall is the time between two turns that it gets.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from aaf_desktop.gui.application import first_window, prepare
from aaf_desktop.gui.explore.explore_dialog import ExploreDialog
from aaf_desktop.gui.judgment_edits import undo_edit
from aaf_desktop.gui.main_window import MainWindow
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, subject
from aaf_desktop.views.text_cells import TextColumn
from benchmarks.live_calls import CALLS, CONCURRENCY, SECONDS
from benchmarks.measuring import LONG_TEXT, Line, in_turn, module, timed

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
        window.pages.show_runs().tree.outline.header().setSortIndicator(
            0, Qt.SortOrder.AscendingOrder
        )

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


def _until_tree(window: MainWindow) -> None:
    while not (window.workspace.rated and window.run_page):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    if window.run_page.tab_name != "Tree":
        window.commands.show_tab("Tree")
    QApplication.processEvents()
    window.repaint()


def _median_press(window: MainWindow, view: QWidget, keys: Sequence[Qt.Key]) -> float:
    """Milliseconds from a key to the painted tree. Each waits for the jobs of the one before."""
    times = []
    for key in keys:
        began = time.perf_counter()
        QTest.keyClick(view, key)
        _until_tree(window)
        times.append(1000 * (time.perf_counter() - began))
        while window.jobs.running:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    return median(times)


def _work_on(window: MainWindow, file: Path) -> tuple[dict[str, float], dict[str, float]]:
    """The times of stepping and judging, and the stalls."""
    page, workspace = window.pages.build_run_page(), window.workspace
    texts = page.texts

    def sort(column: int) -> None:
        texts.table.horizontalHeader().setSortIndicator(column, Qt.SortOrder.DescendingOrder)

    def press(view: QWidget, key: Qt.Key) -> Callable[[], None]:
        return partial(QTest.keyClick, view, key)

    def stalls_of(steps: dict[str, Callable[[], object]]) -> dict[str, float]:
        return {name: _stall(window, do) for name, do in steps.items()}

    stalls = stalls_of(
        {
            "open and measure": partial(window.commands.open_paths, [file]),
            "overview": partial(page.show_tab, "Overview"),
            "metric": partial(workspace.choose, metric="wer"),
            "bar": lambda: page.overview.lost.chart.buttons[0].click(),
            "all": lambda: texts.filters.chips["All"].click(),
            "tree": partial(page.show_tab, "Tree"),
        }
    )
    times = {
        "Stepping to the next text": _median_press(window, texts.table, [Qt.Key.Key_Down] * 41)
    }
    times["One judgment"] = _median_press(
        window, page.tree.diagram, [Qt.Key.Key_1, Qt.Key.Key_4] * 10
    )
    stalls |= stalls_of({f"sort by {own.name.lower()}": partial(sort, own) for own in TextColumn})
    _stall(window, partial(sort, TextColumn.CHOSEN))
    times["Stepping in a sorted list"] = _median_press(window, texts.table, [Qt.Key.Key_Down] * 41)
    stalls |= stalls_of(
        {
            "filter": lambda: texts.filters.chips["Missed"].click(),
            "page down": press(texts.table, Qt.Key.Key_PageDown),
            "judge": press(page.tree.diagram, Qt.Key.Key_1),
            "undo": partial(undo_edit, workspace),
            "search": partial(texts.search.setText, "the"),
            "end search": texts.search.clear,
            "close": window.commands.close_all,
        }
    )
    return times, stalls


def many_texts(window: MainWindow, few: Path, many: Path) -> list[Line]:
    large, small = in_turn([module("window", "--first-tree", file) for file in (many, few)], 5)
    lines = [timed("Start to the first tree of 100,000 texts", large, small, "1,000 texts", 3)]
    with tempfile.TemporaryDirectory() as folder:
        (base, _), (times, stalls) = (
            _work_on(window, Path(shutil.copy(file, Path(folder) / f"{number}.aafset")))
            for number, file in enumerate((few, many))
        )
    for work, ours in times.items():
        baseline = f"1,000 texts: {base[work]:.0f} ms"
        lines.append(Line(work, f"{ours:.0f} ms", baseline, ours / base[work], 2))
    return [*lines, _stall_line(window, "Longest stall, 100,000 texts", stalls)]


def _stall_line(window: MainWindow, work: str, stalls: dict[str, float]) -> Line:
    print(work, {name: round(stall) for name, stall in stalls.items()}, file=sys.stderr)
    worst, idle = max(stalls, key=stalls.__getitem__), _stall(window, lambda: None, 1)
    return Line(work, f"worst: {worst}", f"idle: {idle:.0f} ms", stalls[worst], 100, unit="ms")


def large_runs(window: MainWindow, paths: Sequence[Path]) -> list[Line]:
    lines = []

    def report(work: str, stalls: dict[str, float]) -> None:
        lines.append(_stall_line(window, work, stalls))

    report("Longest stall after the start", {"getting ready": _stall(window, lambda: None)})
    for path in paths:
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
    for path in paths:
        _stall(
            window,
            partial(window.commands.open_paths, [path]),
            1.5 if path.suffix == ".json" else 0.1,
        )
        cancels[f"open {path.suffix}"] = _cancel(window)
    each = ", ".join(f"{name} {seconds:.2f} s" for name, seconds in cancels.items())
    lines.append(Line("Cancel takes effect", each, "–", max(cancels.values()), 1, unit="s"))
    return lines


def chat_batch(window: MainWindow) -> list[Line]:
    """The stand-in runs in a process of its own, so that its threads stall nothing here."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.environ["AAF_HOME"] = folder
        command = [sys.executable, "-m", "tests.chat_server", str(SECONDS)]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(server.kill)
        assert server.stdout
        texts = Path(folder) / "questions.txt"
        texts.write_text("\n".join(f"Question {number}" for number in range(CALLS // 8)))
        _stall(window, partial(window.commands.explore, texts))
        dialog = window.findChild(ExploreDialog)
        assert dialog
        dialog.pipeline.setCurrentIndex(2)
        dialog.folder.set_path(Path(folder) / "runs")
        dialog.concurrency.setValue(CONCURRENCY)
        dialog.chat.samples.setValue(8)
        dialog.chat.address.setText(server.stdout.readline().strip())
        stalls = {"forecast": _stall(window, partial(dialog.chat.model.setText, "toy"))}
        stalls["calls"] = _stall(window, dialog.go.click)
        assert window.workspace.dataset
        assert sum(window.workspace.dataset.path_counts) == CALLS
    return [_stall_line(window, "Longest stall during 1,000 chat calls", stalls)]


def main() -> None:
    mode = sys.argv[1] if sys.argv[1].startswith("--") else ""
    paths = [Path(name) for name in sys.argv[1:] if name != mode]
    app = QApplication([])
    prepare(app)
    window = first_window(paths if mode == "--first-tree" else [])
    assert isinstance(window, MainWindow)
    if mode == "--first-tree":
        _until_tree(window)
        os._exit(0)
    window.repaint()
    if mode == "--chat":
        _stall(window, lambda: None)
        lines = chat_batch(window)
    else:
        lines = many_texts(window, *paths) if mode == "--texts" else large_runs(window, paths)
    window.jobs.shut_down()
    window.close()
    print(json.dumps([vars(line) for line in lines]))


if __name__ == "__main__":
    main()
