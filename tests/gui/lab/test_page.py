import logging
import time
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.result_table import Table
from aaf_desktop.gui.lab.page import LabWindow
from aaf_desktop.gui.start_page import LANGUAGE
from aaf_desktop.lab.inputs import ToolInput
from aaf_desktop.lab.tool import Tool, ToolResult
from aaf_desktop.lab.tools import TOOLS

Key = Qt.Key


def echo(*, progress, **values):
    if values["name"] == "wrong":
        raise AafError("<b>that</b> will not do")
    while values["name"] == "slow":
        progress("Dawdling", 1, 2)
        time.sleep(0.01)
    logging.getLogger("aaf_desktop.echo").warning("Mind the gap.")
    return ToolResult(
        [Table("first", "First", ["A"], [[1]]), Table("none", "None", ["B"], [])], values
    )


ECHO = Tool(
    "echo",
    "Echo",
    "Says what it was given.",
    [
        ToolInput("name", "Name", "text", required=True),
        ToolInput("count", "Count", "integer", default=3),
        ToolInput("share", "Share", "number"),
        ToolInput("loud", "Loud", "flag", default=True),
        ToolInput("file", "File", "file"),
        ToolInput("files", "Files", "files", default=()),
        ToolInput("mode", "Mode", "choice", default="b", choices="ab"),
        ToolInput("parts", "Parts", "choices", default=["y"], choices="xy"),
    ],
    echo,
    {"name": "sample", "files": [Path("one"), Path("two")]},
)


@pytest.fixture
def opened(qtbot, workspace):
    def open_tool(name, tools=TOOLS):
        window = LabWindow(workspace, tools=tools)
        qtbot.addWidget(window)
        window.resize(1280, 680)
        with qtbot.waitActive(window):
            window.show_tool(name)
        windows.append(window)
        return window.pages[name]

    windows = []
    return open_tool


@pytest.fixture
def page(opened, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3])
    return opened("echo", [ECHO])


@pytest.fixture
def press(qtbot):
    def keys(*pressed):
        for key in pressed:
            send = qtbot.keyClicks if isinstance(key, str) else qtbot.keyClick
            send(QApplication.focusWidget(), key)

    return keys


def test_the_form_is_filled_and_run_from_the_keyboard(page, press, settle, jobs):
    press("Ada", Key.Key_Tab, Key.Key_Tab, "0,5", Key.Key_Tab, Key.Key_Space, Key.Key_Tab, "a.txt")
    press(Key.Key_Return)
    settle(jobs)
    assert page.result.data == {
        "name": "Ada",
        "count": 3,
        "share": 0.5,
        "loud": False,
        "file": Path("a.txt"),
        "files": (),
        "mode": "b",
        "parts": ["y"],
    }
    assert page.message.text() == "Mind the gap."
    page.view.chooser.setFocus()
    press(Key.Key_Down)
    assert page.view.table.rows.table.name == "none"


def test_a_wrong_field_is_named_and_takes_the_focus(page, press, jobs):
    press(Key.Key_Tab, "2.5", Key.Key_Return)
    assert '"Name" is required' in page.message.text()
    press("Ada", Key.Key_Return)
    assert 'Count must be a whole number, not "2.5"' in page.message.text()
    assert page.form.fields["count"].widget.hasFocus()
    assert not jobs.running


def test_an_error_keeps_the_earlier_result(page, press, settle, jobs):
    for name in ("Ada", "wrong"):
        page.form.fill({"name": name})
        press(Key.Key_Return)
        settle(jobs)
    assert page.message.text() == "<b>that</b> will not do."
    assert page.result.data["name"] == "Ada"
    assert page.export_button.isEnabled()


@pytest.mark.parametrize("way", ["escape", "close", "list of jobs"])
def test_a_job_shows_progress_and_can_be_cancelled(page, press, qtbot, settle, jobs, way):
    press("slow", Key.Key_Return)
    qtbot.waitUntil(lambda: page.status.text() == "Dawdling…", timeout=60_000)
    if way == "escape":
        press(Key.Key_Escape)
    elif way == "close":
        page.window().close()
    else:
        jobs.running[0].cancel()
    settle(jobs)
    qtbot.waitUntil(lambda: page.status.text() == "Cancelled.")
    assert page.result is None


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # Qt 6.8 has only the deprecated form
def test_files_are_dropped_and_deleted(page, press, tmp_path):
    page.sample_button.click()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "é 3")])
    rest = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    for name in ("file", "files"):
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(page.form.fields[name].widget, kind(QPoint(2, 2), *rest))
    page.form.fields["files"].widget.setFocus()
    press(Key.Key_Home, Key.Key_Delete)
    values = page.form.values()
    assert (values["file"], values["files"]) == (tmp_path / "é 3", [Path("two"), tmp_path / "é 3"])


def test_every_tool_fits_is_named_and_takes_its_sample(opened):
    window = opened("muc").window()
    for tool in TOOLS:
        window.show_tool(tool.name)
    assert {"experiment", "muc", "triples", "game"} <= window.pages.keys()
    assert window.minimumSizeHint().width() <= 1280
    assert window.minimumSizeHint().height() <= 680
    for page in window.pages.values():
        page.sample_button.click()
        values = page.form.values()
        for name, value in page.tool.sample.items():
            assert values[name] == (list(value) if isinstance(value, tuple) else value)
        for widget in page.form.findChildren(QWidget):
            takes_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
            if takes_focus and widget.window() is window:
                assert widget.accessibleName() or (
                    isinstance(widget, QAbstractButton) and widget.text()
                )


def test_near_misses_are_judged_in_the_wizard_then_scored_and_exported(
    opened, press, qtbot, settle, jobs, tmp_path, aaf
):
    page = opened("muc")
    page.sample_button.click()
    press(Key.Key_Return)
    settle(jobs)
    page.ask_button.setFocus()
    press(Key.Key_Return)
    qtbot.waitUntil(page.wizard.isActiveWindow)
    while page.wizard.interview.left():
        press("1" if page.wizard.interview.question else "w")
    page.wizard.close()
    settle(jobs)
    assert page.result.data[0]["rows"]["ALL TEMPLATES"]["icr"] == 1

    values = page.form.values()
    files = (values["key"], *values["responses"], "--judgments", *values["judgments"])
    assert aaf("lab", "muc", *files, "--json").json == page.result.data

    (tmp_path / "muc-results").mkdir()
    page.export(tmp_path)
    settle(jobs)
    written = {path.name for path in (tmp_path / "muc-results-2").iterdir()}
    assert {"responses.csv", "1-careful-scores.csv", "outcome.json", "plot.png"} <= written


def test_tools_are_reached_with_ctrl_tab_and_entered_with_tab(opened, qtbot, press):
    window = opened("muc").window()
    qtbot.keyClick(QApplication.focusWidget(), Key.Key_Tab, Qt.KeyboardModifier.ControlModifier)
    window.tabs.setFocus()
    press(Key.Key_Tab, "gold.trp")
    assert window.pages["triples"].form.fields["gold"].read() == Path("gold.trp")


def test_a_game_is_saved_once_and_opened_in_the_tree(opened, press, settle, workspace, home):
    page = opened("game")
    page.form.fill({**page.tool.sample, "rounds": 2})
    press(Key.Key_Return)
    for _ in range(2):
        settle(workspace.jobs)
        page.tree_button.click()
    settle(workspace.jobs)
    assert [block.file for block in workspace.dataset.blocks] == list((home / "runs").iterdir())
    assert len(workspace.dataset) == 1


def test_a_game_opens_on_the_tree_whatever_tab_was_in_front(window, settle, press):
    window.commands.open_paths([LANGUAGE])
    settle(window.workspace.jobs)
    window.commands.show_tab("Paths")
    window.commands.lab("game")
    settle(window.workspace.jobs)
    page = window.findChild(LabWindow).pages["game"]
    page.form.fill({**page.tool.sample, "rounds": 2})
    for action in (page.run_button, page.tree_button):
        action.click()
        settle(window.workspace.jobs)
    assert window.pages.tab_name == "Tree"


@pytest.mark.parametrize("maker", ["kybot", "baseline"])
def test_made_triples_are_scored_with_one_more_key(opened, press, settle, jobs, maker):
    page = opened(maker)
    page.sample_button.click()
    press(Key.Key_Return)
    settle(jobs)
    page.next_button.setFocus()
    press(Key.Key_Return)
    settle(jobs)
    scorer = page.window().pages["triples"]
    assert scorer.isVisible()
    assert scorer.form.values()["system"] == Path(page.result.data["output"])
    assert scorer.result.tables[0].rows
