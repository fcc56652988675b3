"""Start our window, or with "bare" an empty one, and end the process once it is painted."""

import os
import sys

from PySide6.QtWidgets import QApplication, QMainWindow


def _until_painted(*_: object) -> int:
    """Stands in for the event loop of both."""
    (window,) = [w for w in QApplication.topLevelWidgets() if isinstance(w, QMainWindow)]
    while not window.windowHandle().isExposed():
        QApplication.processEvents()
    window.repaint()
    os._exit(0)


def main() -> None:
    QApplication.exec = _until_painted  # type: ignore[method-assign]
    if sys.argv[1:] == ["bare"]:
        app, window = QApplication([]), QMainWindow()
        window.show()
        app.exec()
    from aaf_desktop.__main__ import start

    start([])


if __name__ == "__main__":
    main()
