"""Opens every window that a menu leads to, and prints their sizes. Run by test_whole_window.py."""

import json
import sys

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QPushButton, QWidget

from aaf_desktop.files.places import SAMPLES
from aaf_desktop.gui.application import prepare
from aaf_desktop.gui.main_window import MainWindow
from aaf_desktop.gui.start_page import LANGUAGE
from tests.gui.driving import settle


class Strays(QObject):
    """Notes each widget that is shown before it has a parent: it flashes up as a window."""

    def __init__(self):
        super().__init__()
        self.names = []

    def eventFilter(self, watched, event):
        is_shown = event.type() == QEvent.Type.Show and isinstance(watched, QWidget)
        if is_shown and watched.parent() is None and not isinstance(watched, MainWindow | QMenu):
            self.names.append(f"{type(watched).__name__} {watched.accessibleName()}")
        return False


def main():
    faults, sizes = [], {}
    sys.excepthook = lambda kind, error, trace: faults.append(repr(error))
    app = QApplication([])
    prepare(app)
    strays = Strays()
    app.installEventFilter(strays)
    window = MainWindow()
    window.show()

    def measure(name, do):
        do()
        settle(window)
        for shown in QApplication.topLevelWidgets():
            if shown.isVisible() and not isinstance(shown, QMenu):
                if not isinstance(shown, QFileDialog):  # the system's own takes its place
                    size = shown.size().expandedTo(shown.minimumSizeHint())
                    sizes[f"{name}: {type(shown).__name__}"] = size.toTuple()
                focused = shown.focusWidget()
                if isinstance(focused, QPushButton) and focused.text() == "Cancel":
                    faults.append(f"{name} opens with the focus on Cancel")
                if shown is not window:
                    shown.close()

    def opening(name):
        return lambda: window.commands.open_paths([SAMPLES / name])

    def compare():
        window.commands.compare_with()
        (form,) = [
            w for w in QApplication.topLevelWidgets() if hasattr(w, "other") and w.isVisible()
        ]
        form.other.set_path(LANGUAGE)
        form.go.click()

    measure("Start", lambda: None)
    for name in ("voice-assistant.csv", "sample.aafstudy", "language"):
        measure(name, opening(name))
    for action in window.menu_actions:
        if not action.name.startswith(("Quit", "Close")):
            measure(action.name, window.menu_actions[action].trigger)
    measure("A result", compare)
    screen = window.screen().size().toTuple()
    window.jobs.shut_down()
    window.close()
    print(json.dumps({"screen": screen, "sizes": sizes, "faults": [*faults, *strays.names]}))


if __name__ == "__main__":
    main()
