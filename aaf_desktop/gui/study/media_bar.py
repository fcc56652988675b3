"""The current text's recording and picture in the main window."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QHideEvent, QImage, QKeySequence, QPixmap, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QLabel, QToolButton, QWidget

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.gui.parts.icons import icon
from aaf_desktop.gui.parts.widgets import button, column, row
from aaf_desktop.gui.study.player import Player
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.study.media import Medium, find_medium, folders_near

Made = TypeVar("Made")
_THUMBNAIL = QSize(7, 3)  # in lines of text


class MediaBar(QWidget):
    """It takes no room where the text has neither."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.player = workspace, Player()
        self._image = QImage()
        self.play_button = button("Play", self.play, symbol="play")
        self.play_button.setToolTip("Play or stop the text's recording (P)")
        self.picture = QToolButton(autoRaise=True)
        self.picture.setAccessibleName("The text's picture")
        self.picture.setToolTip("Enlarge the picture (Shift+P)")
        self.picture.clicked.connect(self.enlarge)
        self.setLayout(row(self.picture, self.play_button))
        self.picture.hide()
        self.play_button.hide()
        QShortcut(QKeySequence("P"), self.play_button, self.play)
        QShortcut(QKeySequence("Shift+P"), self.picture, self.enlarge)
        self._watch = QTimer(self, interval=200)
        self._watch.timeout.connect(self._name_the_button)
        workspace.run_changed.connect(self._follow)

    def _follow(self) -> None:
        self._stop()
        columns = self._workspace.run.columns if self._workspace.run else {}
        self.play_button.setVisible(bool(columns.get("audio")))
        self._workspace.jobs.cancel(f"image {id(self)}")
        self._image = QImage()
        self.picture.setIcon(icon("image-outline", "muted"))
        self.picture.setIconSize(_THUMBNAIL * self.fontMetrics().height())
        self.picture.setVisible(bool(columns.get("image")))
        if columns.get("image") and self.isVisible():
            room = self.screen().availableSize() * 0.8 * self.devicePixelRatioF()
            self._load("image", partial(_decoded, room), self._show_picture)

    def _load(
        self, name: str, prepare: Callable[[Medium], Made], done: Callable[[Made], object]
    ) -> None:
        workspace = self._workspace
        assert workspace.run and workspace.data
        file, sources = workspace.run.columns[name], workspace.data.sources

        def load(progress: Progress) -> Made:
            return prepare(find_medium(file, folders_near(sources)))

        workspace.jobs.start("Loading", load, done, failed=self._fail, key=f"{name} {id(self)}")

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, AafError):  # its remedy is about studies
            self._workspace.said.emit(str(AafError(error.cause, file=error.file)))
        else:
            self._workspace.jobs.failed.emit(error)

    def _show_picture(self, image: QImage) -> None:
        self._image = image
        self.picture.setIcon(QPixmap.fromImage(image))

    def enlarge(self) -> None:
        if self._image.isNull():
            return
        dialog, picture, pixmap = QDialog(self), QLabel(), QPixmap.fromImage(self._image)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("The text's picture")
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        picture.setPixmap(pixmap)
        picture.setAccessibleName(dialog.windowTitle())
        dialog.setLayout(column(picture))
        dialog.open()

    def play(self) -> None:
        if self.player.is_playing:
            self._stop()
        else:
            self._load("audio", _with_player_loaded, self._start)

    def _start(self, recording: Medium) -> None:
        if trouble := self.player.play(recording):
            self._workspace.said.emit(trouble)
        self._watch.start()
        self._name_the_button()

    def _stop(self) -> None:
        self._workspace.jobs.cancel(f"audio {id(self)}")
        self.player.stop()
        self._name_the_button()

    def _name_the_button(self) -> None:
        self.play_button.setText("Stop" if self.player.is_playing else "Play")
        if not self.player.is_playing:
            self._watch.stop()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stop()


def _with_player_loaded(recording: Medium) -> Medium:
    import_module("miniaudio")
    return recording


def _decoded(room: QSize, picture: Medium) -> QImage:
    image = QImage.fromData(picture.content())
    if image.isNull():
        raise AafError("the text's picture is damaged")
    if image.size().boundedTo(room) == image.size():
        return image
    smooth = Qt.TransformationMode.SmoothTransformation
    return image.scaled(room, Qt.AspectRatioMode.KeepAspectRatio, smooth)
