"""The Map tab: a zoomable picture of the tree, in step with the other tabs."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
    QShowEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsView, QWidget

from aaf_desktop.analysis.folding import fold, unfolded
from aaf_desktop.analysis.rated import Rated
from aaf_desktop.gui import theme
from aaf_desktop.gui.dialogs import choose_target
from aaf_desktop.gui.inspect.map_scene import MapScene, Spot
from aaf_desktop.gui.widgets import button, column, label, row
from aaf_desktop.gui.workspace import Workspace

_ZOOM_STEP, _LEAST_ZOOM, _MOST_ZOOM = 1.2, 0.1, 4.0
_READABLE_ZOOM = 0.7
_CLICK_PIXELS = 5


class MapView(QGraphicsView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._rated: Rated | None = None
        self._pinned: set[int] = set()
        self._pressed = QPoint()
        self._fitted: float | None = None  # the least zoom, for as long as the user sets none
        self.picture: MapScene | None = None
        self.setAccessibleName("Map of the tree")
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        workspace.rated_changed.connect(self.redraw)
        workspace.position_changed.connect(self.redraw)

    def scene_in(self, colours: theme.Colours) -> MapScene | None:
        rated, path = self._workspace.rated, self._workspace.path
        if rated is None:
            return None
        if rated is not self._rated:
            self._rated, self._pinned = rated, set()
        pinned = {rated.greedy, *self._pinned, *([] if path is None else [path])}
        return MapScene(fold(rated.run, rated.order, pinned), rated, path, colours)

    def redraw(self) -> None:
        if not self.isVisible():
            return
        is_new = self._rated is not self._workspace.rated
        picture = self.scene_in(theme.colours())
        self.setScene(picture)
        self.picture = picture
        if picture and is_new:
            self.fit(least=_READABLE_ZOOM)
        for spot in picture.spots if picture and not is_new else ():
            if spot.entry == self._workspace.entry and not spot.folded:
                self.ensureVisible(spot.rect, 10, 10)

    def zoom(self, factor: float) -> None:
        scale = min(max(self.transform().m11() * factor, _LEAST_ZOOM), _MOST_ZOOM)
        self._fitted = None
        self.setTransform(QTransform.fromScale(scale, scale))

    def fit(self, least: float = _LEAST_ZOOM) -> None:
        area, room = self.sceneRect(), self.maximumViewportSize()
        scale = min((room.width() - 20) / area.width(), (room.height() - 4) / area.height(), 1.2)
        self.zoom(max(scale, least) / self.transform().m11())
        self._fitted = least
        self.ensureVisible(area.left(), area.top(), 1, 1, 0, 0)

    def _use(self, spot: Spot) -> None:
        if not spot.folded:
            self._workspace.select_entry(spot.entry)
        elif self._rated and self.picture:
            shown = [s.entry for s in self.picture.spots if s.entry.parent == spot.entry]
            self._pinned.update(unfolded(spot.entry, shown, self._rated.values))
            self.redraw()

    def _step(self, by: int) -> None:
        spots = self.picture.spots if self.picture else []
        leaves = list(dict.fromkeys(s.entry for s in spots if not s.entry.child_range))
        paths = [leaf.path_range[0] for leaf in leaves]
        if self._workspace.path in paths:
            self._pinned.add(self._workspace.path)
            position = paths.index(self._workspace.path) + by
            self._workspace.select_entry(leaves[min(max(position, 0), len(paths) - 1)])

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        QTimer.singleShot(0, self, self.redraw)  # when the view has its size

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fitted and self.picture:
            self.fit(self._fitted)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.redraw()
        super().changeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(_ZOOM_STEP ** (event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Plus | Qt.Key.Key_Equal:
                self.zoom(_ZOOM_STEP)
            case Qt.Key.Key_Minus:
                self.zoom(1 / _ZOOM_STEP)
            case Qt.Key.Key_0:
                self.fit()
            case Qt.Key.Key_Up | Qt.Key.Key_Down:
                self._step(1 if event.key() == Qt.Key.Key_Down else -1)
            case _:
                super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        if self.picture and (point - self._pressed).manhattanLength() < _CLICK_PIXELS:
            for spot in self.picture.spots:
                if spot.rect.contains(self.mapToScene(point)):
                    self._use(spot)
                    return


class MapTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.view = view = MapView(workspace)
        hint = label("Click a box to go there, or a dotted one to unfold it.", "muted")
        tools = row(
            hint,
            button("Zoom out", lambda: view.zoom(1 / _ZOOM_STEP)),
            button("Zoom in", lambda: view.zoom(_ZOOM_STEP)),
            button("Fit", view.fit),
            button("Export…", self.export),
            grow=hint,
        )
        self.setLayout(column(view, tools, grow=view))
        self.setFocusProxy(view)

    def export(self) -> None:
        filters = "SVG drawing (*.svg);;PNG picture (*.png)"
        choose_target(self, "Export the map", "map.svg", self.save, filters)

    def save(self, path: Path) -> None:
        if scene := self.view.scene_in(theme.LIGHT):
            scene.save(path)
            self._workspace.said.emit(f"Saved {path}")
