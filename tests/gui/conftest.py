import sys
import threading

import pytest

from aaf_desktop.gui.jobs import JobRunner
from aaf_desktop.gui.main_window import MainWindow
from aaf_desktop.gui.parts.theme import follow_system
from aaf_desktop.gui.workspace import Workspace
from tests.gui.driving import front


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    follow_system(qapp)


@pytest.fixture(autouse=True)
def no_leaked_thread():
    before = set(threading.enumerate())
    yield
    assert not [t for t in set(threading.enumerate()) - before if not t.daemon]


@pytest.fixture(autouse=True)
def instant_reader(monkeypatch):
    """Tests answer a study's questions faster than people could read them."""
    monkeypatch.setattr("aaf_desktop.study.asking.sight.GLANCE", 0)


@pytest.fixture
def jobs(qtbot):
    runner = JobRunner()
    yield runner
    runner.shut_down()


@pytest.fixture
def workspace(jobs):
    return Workspace(jobs)


@pytest.fixture
def settle(qtbot):
    """Waits until a job runner has nothing left to do."""
    return lambda runner: qtbot.waitUntil(lambda: not runner.running, timeout=120_000)


@pytest.fixture
def window(qtbot, monkeypatch):
    """The main window, shown and active."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    made = MainWindow()
    qtbot.addWidget(made, before_close_func=lambda window: window.jobs.shut_down())
    made.show()
    return front(made)
