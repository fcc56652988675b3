import logging
import shutil
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QWidget,
)

from aaf_desktop import load_run, save_run
from aaf_desktop.files.places import log_path
from aaf_desktop.gui.application import catch_faults
from aaf_desktop.gui.main_window import MainWindow
from aaf_desktop.gui.parts.system import missing_library
from aaf_desktop.gui.settings import Settings
from aaf_desktop.gui.start_page import LANGUAGE
from aaf_desktop.gui.tab_names import TABS
from aaf_desktop.importing import opening
from aaf_desktop.views.text_cells import TextColumn
from tests.gui.driving import (
    choose,
    click_item,
    dialog,
    dismiss_message,
    drop,
    press,
    settle,
    wait_until,
)
from tests.toy import TEXT, content, toy_run

FROZEN = Path(__file__).parents[1] / "frozen"


@pytest.fixture
def run_file(tmp_path):
    save_run(toy_run(), tmp_path / "runs" / "a.json")
    return tmp_path / "runs" / "a.json"


def open_file(window, path):
    press(window, "Ctrl+O")
    choose(path)
    settle(window)


def test_a_bad_file_is_explained_and_what_was_open_stays_open(window, run_file):
    open_file(window, run_file)
    cut = run_file.with_name("cut.json")
    cut.write_bytes(run_file.read_bytes()[:3000])
    open_file(window, cut)
    assert "cut.json, line " in dismiss_message()
    assert window.workspace.run.text == TEXT
    assert window.run_page.isVisible()


def test_a_large_json_file_is_opened_through_a_worker(window, run_file, monkeypatch):
    monkeypatch.setattr(opening, "_LARGE_JSON", 0)
    open_file(window, run_file)
    assert content(window.workspace.run) == content(toy_run())


def test_a_dropped_folder_opens_and_the_list_switches_between_its_runs(window, run_file):
    save_run(toy_run("a bat"), run_file.with_name("b.aaf"))
    drop(window, run_file.parent)
    settle(window)
    texts = window.run_page.texts.table
    click_item(texts, texts.model().index(1, TextColumn.WORDS))
    assert window.workspace.run.text == "a bat"
    press(window, "Ctrl+W", "Ctrl+W")
    assert window.start_page.isVisible()


def test_a_run_is_saved_in_another_format_and_the_best_paths_are_exported(
    window, run_file, tmp_path
):
    open_file(window, run_file)
    press(window, "Ctrl+S")
    choose(tmp_path / "copy.aaf")
    window.commands.saving.export_best_paths()
    choose(tmp_path / "best.csv")
    settle(window)
    assert content(load_run(tmp_path / "copy.aaf")) == content(toy_run())
    assert "bass (fish); table (furniture)" in (tmp_path / "best.csv").read_text()


def test_recent_files_persist(window, run_file, qtbot):
    open_file(window, run_file)
    window.close()
    again = MainWindow()
    qtbot.addWidget(again)
    again.show()
    recent = again.start_page.recent
    click_item(recent, recent.model().index(0, 0))
    settle(again)
    assert again.workspace.run.text == TEXT


def test_settings_of_version_1_are_read(home):
    shutil.copy(FROZEN / "settings-1.ini", home / "settings.ini")
    assert Settings().recent() == [Path()]
    assert bytes(Settings().state("splitter").data()) == b"abc"


def test_closing_the_window_cancels_and_joins_its_jobs(window):
    def endless(progress):
        while True:
            progress("working")

    job = window.jobs.start("Endless", endless)
    window.close()
    assert not job.thread.is_alive()


def test_a_notice_is_shown_once(window):
    logging.getLogger("aaf_desktop.agents").warning("No <b>model</b>.")
    assert (window.banner.isVisible(), window.banner.text.text()) == (True, "No <b>model</b>.")
    window.banner.hide()
    logging.getLogger("aaf_desktop.agents").warning("No <b>model</b>.")
    assert not window.banner.isVisible()


def test_notices_gather_without_advice_about_options_until_other_data_is_opened(window):
    for notice in ("Words are joined; --keep-subwords leaves them.", "Two ids are unknown."):
        logging.getLogger("aaf_desktop.files").warning(notice)
    assert window.banner.text.text() == "Words are joined.\nTwo ids are unknown."
    window.commands.open_paths([LANGUAGE])
    settle(window)
    assert not window.banner.isVisible()


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_exception_is_shown_and_logged_and_loses_nothing(
    window, run_file, monkeypatch
):
    open_file(window, run_file)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    faults = logging.getLogger("aaf_faults")
    monkeypatch.setattr(faults, "handlers", [])
    catch_faults()
    monkeypatch.setattr(window.run_page, "go_to", lambda path: 1 / 0)
    press(window, "B")
    assert "ZeroDivisionError" in dialog().detailedText()
    dismiss_message()
    faults.handlers[0].close()
    assert "ZeroDivisionError" in log_path().read_text()
    assert window.workspace.run.text == TEXT


def test_no_two_actions_share_a_shortcut_or_a_menu_letter(window):
    actions = list(window.menu_actions)
    keys = [action.keys for action in actions if action.keys]
    letters = [(action.menu, action.text.partition("&")[2][0].lower()) for action in actions]
    assert (len(set(keys)), len(set(letters))) == (len(keys), len(letters))


def test_every_field_and_view_has_an_accessible_name(window, run_file):
    open_file(window, run_file)
    for tab in TABS:
        window.commands.show_tab(tab)
    window.commands.explore()
    wait_until(QApplication.activeModalWidget)
    kinds = (QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit)

    def is_part(widget):
        above = widget.parentWidget()
        return above is not None and (isinstance(above, kinds) or is_part(above))

    unnamed = [
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, kinds) and not isinstance(widget, QHeaderView)
        if not widget.accessibleName() and not is_part(widget)
    ]
    assert not unnamed


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libEGL.so.1", "libegl1"),
        ("libxcb-cursor.so.0", "libxcb-cursor0"),
        ("libdbus-1.so.3", "libdbus-1-3"),
    ],
)
def test_a_missing_system_library_names_its_package(library, package):
    hint = str(missing_library(f"{library}: cannot open shared object file: No such file"))
    assert hint.endswith(f"sudo apt install {package}")
