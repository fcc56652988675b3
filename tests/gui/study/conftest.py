import pytest
from PySide6.QtWidgets import QApplication

from aaf_desktop.gui.study.wizard import Wizard
from aaf_desktop.study.asking.interview import Interview
from aaf_desktop.study.asking.journal import UnsavedJournal
from aaf_desktop.study.material import CLASSES
from tests.gui.study.participant import focus


@pytest.fixture
def begin(qtbot):
    def begun(*screens, practice=(), height=700):
        qtbot.addWidget(wizard := Wizard("Test"))
        wizard.resize(1000, height)
        focus(wizard)
        wizard.begin(Interview(screens, CLASSES, UnsavedJournal()), practice)
        QApplication.processEvents()
        return wizard

    return begun
