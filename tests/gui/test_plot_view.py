import threading

import pytest
from PySide6.QtCore import QPoint, Qt

from aaf_desktop.gui.parts.plot_view import PlotView
from aaf_desktop.gui.parts.theme import apply_theme, is_dark
from aaf_desktop.views.plots.points import PlotPoint, scatter
from aaf_desktop.views.plots.style import DARK, LIGHT


@pytest.fixture
def threads():
    return []


@pytest.fixture
def view(qtbot, threads):
    def plot(figure, palette):
        threads.append(threading.current_thread())
        spots = [PlotPoint("low", "first"), PlotPoint("high", "second")]
        scatter(figure.add_subplot(), [0, 1], [0, 1], spots, color="#ff0000", s=80)

    view = PlotView("A plot")
    qtbot.addWidget(view)
    view.show_plot(plot)
    view.show()
    qtbot.waitUntil(lambda: not view.drawing, timeout=60_000)
    return view


def test_a_plot_is_drawn_off_the_event_loop(view, threads):
    assert threads and threading.main_thread() not in threads


def test_a_click_on_a_point_opens_it_and_one_beside_it_does_not(qtbot, view):
    place = view.place_of(1).toPoint()
    assert view.grab().toImage().pixelColor(place * view.devicePixelRatio()).name() == "#ff0000"
    with qtbot.assertNotEmitted(view.activated):
        qtbot.mouseClick(view, Qt.LeftButton, pos=place + QPoint(-40, 40))
    with qtbot.waitSignal(view.activated) as signal:
        qtbot.mouseClick(view, Qt.LeftButton, pos=place)
    assert signal.args == ["second"]


def test_the_keyboard_walks_through_the_points(qtbot, view):
    qtbot.keyClick(view, Qt.Key_Right)
    qtbot.keyClick(view, Qt.Key_Right)
    assert view.accessibleDescription() == "high"
    with qtbot.waitSignal(view.activated) as signal:
        qtbot.keyClick(view, Qt.Key_Return)
    assert signal.args == ["second"]


def test_the_plot_follows_theme_and_size(qtbot, qapp, view):
    was_dark = is_dark()
    try:
        apply_theme(qapp, dark=not was_dark)
        view.resize(500, 300)
        qtbot.waitUntil(lambda: not view.drawing, timeout=60_000)
        assert f"#{view.picture.rgba[:3].hex()}" == (LIGHT if was_dark else DARK).background
        assert view.picture.width == 500 * view.devicePixelRatio()
    finally:
        apply_theme(qapp, dark=was_dark)
