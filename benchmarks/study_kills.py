"""Kill a real wizard at random moments, and check what it resumes with.

    python benchmarks/study_kills.py [--kills 50] [--seed 0]

The wizard runs in a process of its own and is sent key events as fast as it takes them. This
process keeps its own account of what those keys mean, and never reads the journal.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aaf_desktop.study.asking import sight
from aaf_desktop.study.asking.participation import has_begun
from aaf_desktop.study.material import OfferedValue, RivalValues, StudyText
from aaf_desktop.study.study_file import Study, load_study, save_study

_VALUES = {"1": 2, "2": 1, "3": -1, "4": -2, "s": None}
_KEYS = [*"1122334444sw", "undo", "undo"]
_LONGEST_LIFE = 0.8  # seconds after the wizard has resumed


def _report(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def be_wizard(study: Path, seed: int) -> None:
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from aaf_desktop.gui.study.join import StudyWizard, join_study

    sight.GLANCE = 0  # no person answers this fast
    app = QApplication([])
    wizard = join_study(study)
    assert isinstance(wizard, StudyWizard)
    wizard.activateWindow()
    QTest.qWaitForWindowActive(wizard)

    def press(key: str) -> None:
        named = {"undo": Qt.Key.Key_Backspace, "enter": Qt.Key.Key_Return}
        named |= {"escape": Qt.Key.Key_Escape, "tab": Qt.Key.Key_Tab}
        QTest.keyClick(wizard.windowHandle(), named.get(key) or Qt.Key(ord(key.upper())))
        app.processEvents()

    is_back = has_begun(load_study(study), "p")
    for key in ("enter", "p", "enter"):  # the consent and the id
        press(key)
    if is_back:
        press("tab")
        press("enter")  # "That was me"
    if wizard.interview is None:
        press("enter")  # past the instructions
        press("escape")  # and the practice
    assert wizard.interview
    interview, chance = wizard.interview, random.Random(seed)
    _report(
        screens=[[question.id for question in screen.questions] for screen in interview.screens],
        answers={name: answer.value for name, answer in interview.state.answers.items()},
        current=interview.noted.id,
    )
    while interview.left():
        if not interview.open_on(interview.screen):
            press("w")  # only turns the screen
        key = chance.choice(_KEYS)
        _report(pressing=key)
        wizard.status.clear()
        press(key)
        _report(shown=wizard.status.text())
    app.exec()


Answers = dict[str, int | None]


@dataclass
class Account:
    """What must be on disk. `states` is the undo history, and `unsure` a key that was cut off."""

    screens: list[list[str]] = field(default_factory=list)
    states: list[Answers] = field(default_factory=lambda: [{}])
    unsure: str | None = None
    saved: int = 0
    cut_off: int = 0
    cut_off_but_kept: int = 0
    resumed: int = 0
    faults: list[str] = field(default_factory=list)

    def open_questions(self) -> list[str]:
        """Those of the first screen that has any."""
        unanswered = ([q for q in screen if q not in self.states[-1]] for screen in self.screens)
        return next(filter(None, unanswered))

    def take(self, key: str) -> None:
        if key == "undo":
            del self.states[max(len(self.states) - 1, 1) :]
        elif key == "w":
            self.states.append(self.states[-1] | dict.fromkeys(self.open_questions(), -2))
        else:
            self.states.append(self.states[-1] | {self.open_questions()[0]: _VALUES[key]})

    def hear(self, message: dict[str, Any]) -> None:
        if "pressing" in message:
            self.unsure = message["pressing"]
        elif "shown" in message:
            if self.unsure and "Saved" in message["shown"]:
                self.take(self.unsure)
                self.saved += 1
            self.unsure = None
        else:
            self._check(message)

    def _check(self, resumed: dict[str, Any]) -> None:
        self.screens = self.screens or resumed["screens"]
        self.resumed += 1
        self.cut_off += self.unsure is not None
        if self.unsure and resumed["answers"] != self.states[-1]:
            self.take(self.unsure)
            self.cut_off_but_kept += 1
        self.unsure = None
        if resumed["answers"] != self.states[-1]:
            self.faults.append(
                f"start {self.resumed}: the answers differ from those shown as saved"
            )
        elif resumed["screens"] != self.screens or resumed["current"] != self.open_questions()[0]:
            self.faults.append(f"start {self.resumed}: resumed at the wrong question")


def kill_repeatedly(folder: Path, kills: int, seed: int) -> Account:
    candidates = tuple(OfferedValue(f"candidate {n}", "a definition") for n in range(15))
    texts = (
        StudyText(f"text {n}", ("Topics",), (RivalValues(0, candidates),))
        for n in range(200 + 8 * kills)
    )
    study = folder / "kills.aafstudy"
    save_study(Study("kills", "Kills", tuple(texts)), study)
    environment = os.environ | {"AAF_HOME": str(folder), "QT_QPA_PLATFORM": "offscreen"}
    environment["QT_LOGGING_RULES"] = "default.warning=false"  # the offscreen platform's remarks
    account, chance = Account(), random.Random(seed)
    for life in range(kills + 1):  # the last start checks the last kill
        command = [sys.executable, __file__, "--wizard", str(study), "--seed", str(seed + life)]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as wizard:
            assert wizard.stdout
            account.hear(json.loads(wizard.stdout.readline()))
            killer = threading.Timer(chance.uniform(0, _LONGEST_LIFE), wizard.kill)
            killer.start()
            lines = wizard.stdout.readlines()
            killer.join()
        for line in lines if life < kills else []:
            if line.endswith(b"\n"):
                account.hear(json.loads(line))
    return account


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--wizard", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.wizard:
        be_wizard(options.wizard, options.seed)
        return
    with tempfile.TemporaryDirectory() as folder:
        account = kill_repeatedly(Path(folder), options.kills, options.seed)
    print(f"kills: {options.kills}")
    print(f"actions shown as saved: {account.saved:,}")
    print(
        f"kills during an action: {account.cut_off} (already on disk: {account.cut_off_but_kept})"
    )
    print(f"wrong answers or wrong place on resuming: {len(account.faults)}")
    sys.exit("\n".join(account.faults) or 0)


if __name__ == "__main__":
    main()
