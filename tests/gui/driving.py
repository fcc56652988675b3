"""Driving the main window as a user does: keys go to whichever widget has the focus."""

import time
import warnings

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox


def wait_until(condition, seconds=300):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "it never happened"
        QApplication.processEvents()
        time.sleep(0.002)  # lets the jobs' threads run


def settle(window):
    QApplication.processEvents()
    wait_until(lambda: not window.jobs.running)
    QApplication.processEvents()


def front(widget):
    widget.activateWindow()
    assert QTest.qWaitForWindowActive(widget)
    return widget


def dialog():
    wait_until(QApplication.activeModalWidget)
    return front(QApplication.activeModalWidget())


def press(window, *keys):
    for key in keys:
        front(QApplication.activeModalWidget() or window)
        combination = QKeySequence(key)[0]
        target = QApplication.focusWidget() or window
        QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
        QApplication.processEvents()


def type_text(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def click(widget, position=None):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=position or widget.rect().center())
    QApplication.processEvents()


def click_item(view, index):
    view.scrollTo(index)
    click(view.viewport(), view.visualRect(index).center())


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    with warnings.catch_warnings(action="ignore"):  # Qt 6.8 takes only what later ones deprecate
        entering = QDragEnterEvent(QPoint(9, 9), *how)
    QApplication.sendEvent(widget, entering)
    QApplication.sendEvent(widget, QDropEvent(QPointF(9, 9), *how))


def choose(*paths):
    """Type into the open file chooser, and confirm."""
    chooser = dialog()
    field = chooser.findChild(QLineEdit, "fileNameEdit")
    field.setText(" ".join(f'"{path}"' for path in paths) if len(paths) > 1 else str(paths[0]))
    QTest.keyClick(field, Qt.Key.Key_Return)
    QApplication.processEvents()


def dismiss_message():
    box = dialog()
    assert isinstance(box, QMessageBox)
    text = box.text()
    click(box.button(QMessageBox.StandardButton.Ok))
    return text


def cells(view, column):
    model = view.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]
