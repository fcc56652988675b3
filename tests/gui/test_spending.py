"""The card that says what to set, and `adaptive` in the Explore dialog."""

import threading

from PySide6.QtWidgets import QApplication

from aaf_desktop.measuring.replay.replaying import Replayer
from tests.gui.commands_data import INTENTS, open_commands
from tests.gui.driving import click, press, settle, wait_until
from tests.gui.explore.test_dialogs import explore_dialog


def test_the_card_recommends_a_setting_and_its_line_is_copied_by_key(window, tmp_path):
    card = open_commands(window, tmp_path, intents=INTENTS | {"spoilt": "lamp"}).overview.spending
    assert card.title.text() == "How much is worth spending?"
    assert "too small to tell the settings apart" in card.sentence.text()
    assert [mark.name for mark in card.chart.marks if mark.is_current] == ["adaptive"]
    assert card.chart.buttons[0].accessibleName() == "width 1: 20.0 with 2.0 calls"
    card.copy.setFocus()
    press(window, "Space")
    assert QApplication.clipboard().text() == "strategy: adaptive"


def test_the_replay_is_a_job_that_can_be_cancelled(window, tmp_path, monkeypatch):
    overview, may_end = open_commands(window, tmp_path).overview, threading.Event()
    monkeypatch.setattr(Replayer, "_replay", lambda *_: may_end.wait(60) and None)
    window.workspace.set_rating(window.workspace.diagnosis.outcomes.ratings[-1])
    wait_until(lambda: overview.spending.sentence.text() == "Replaying the trees…")
    assert overview.help.isVisible()
    assert not overview.spending.chart.isVisible()
    window.jobs.cancel("replay")
    may_end.set()
    settle(window)
    assert overview.spending.sentence.text() == "The trees were not replayed."


def test_the_dialog_explores_with_adaptive_and_its_lead(window, tmp_path):
    (tmp_path / "own.py").write_text("def solve(text):\n    return '7'")
    (tmp_path / "own.yaml").write_text("agents: [{agent: 'own.py:solve', samples: 12}]")
    form = explore_dialog(window, tmp_path / "own.yaml", "sum")
    form.preset.box.setCurrentText("adaptive")
    form.preset.box.setFocus()
    press(window, "Tab", "Down")
    click(form.go)
    settle(window)
    run = window.workspace.run
    assert (run.provenance.strategy, run.path_count) == ("adaptive", 3)
