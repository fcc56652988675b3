"""Colours, icons and the style sheet. Light and dark follow the system."""

from __future__ import annotations

import os
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Colours:
    window: str
    base: str
    stripe: str
    text: str
    muted: str
    line: str
    edge: str
    accent: str
    on_accent: str
    selection: str
    mark: str
    good: str
    bad: str


LIGHT = Colours(
    window="#f3f5f8",
    base="#ffffff",
    stripe="#f7f9fb",
    text="#1d2430",
    muted="#5c6675",
    line="#d3d9e2",
    edge="#b4bcc9",
    accent="#0b69b7",
    on_accent="#ffffff",
    selection="#d6e8f9",
    mark="#ffe9a3",
    good="#0a7350",
    bad="#b3400b",
)
DARK = Colours(
    window="#242932",
    base="#1b1f26",
    stripe="#20252d",
    text="#e6e9ee",
    muted="#a0a9b8",
    line="#3d4552",
    edge="#566070",
    accent="#62b4f0",
    on_accent="#0f1820",
    selection="#27476a",
    mark="#665312",
    good="#56cfa1",
    bad="#ff9a66",
)

_STYLE = """
QLabel[role="title"] {{ font-size: {title}pt; font-weight: 600; }}
QLabel[role="heading"] {{ font-size: {heading}pt; font-weight: 600; }}
QLabel[role="sentence"] {{ font-size: {sentence}pt; padding: 2px; }}
QLabel[role="headline"] {{ font-size: {headline}pt; font-weight: 600; }}
QLabel[role="detail"] {{ font-size: {detail}pt; color: {c.muted}; }}
QLabel[role="caution"] {{ color: {c.bad}; }}
QLabel[role="strong"] {{ font-weight: 600; }}
QTreeView::item {{ padding: 3px 10px 3px 2px; }}
QLabel[role="muted"] {{ color: {c.muted}; }}
QLabel[role="error"] {{ color: {c.bad}; }}
QPushButton {{ padding: 5px 14px; border: 1px solid {c.line}; border-radius: 5px;
    background: {c.base}; }}
QPushButton:hover, QPushButton:checked {{ background: {c.selection}; }}
QPushButton:focus {{ border: 2px solid {c.accent}; padding: 4px 13px; outline: none; }}
QPushButton[primary="true"] {{ background: {c.accent}; color: {c.on_accent};
    border-color: {c.accent}; font-weight: 600; }}
QPushButton[primary="true"]:focus {{ border-color: {c.text}; }}
QPushButton:disabled {{ background: {c.window}; color: {c.muted}; border-color: {c.line}; }}
QFrame[role="card"] {{ background: {c.base}; border: 1px solid {c.line}; border-radius: 8px; }}
QFrame[role="banner"] {{ background: {c.mark}; border-radius: 5px; }}
QPushButton[role="chip"] {{ padding: 2px 7px; border: 1px solid transparent; border-radius: 10px;
    min-height: 16px; background: {c.window}; }}
QPushButton[role="chip"]:hover {{ background: {c.selection}; }}
QPushButton[role="chip"]:checked {{ background: {c.accent}; color: {c.on_accent}; }}
QPushButton[role="chip"]:focus {{ border-color: {c.text}; }}
QPushButton[role="link"] {{ padding: 5px 6px; border-color: transparent; color: {c.accent}; }}
QPushButton[role="link"]:focus {{ padding: 4px 5px; border-color: {c.accent}; }}
QMenuBar {{ border: none; }}
QStatusBar::item {{ border: none; }}
QToolBar {{ border: none; padding: 2px 8px; spacing: 6px; }}
QToolBar > QToolButton {{ padding: 3px 0 3px 8px; border: 1px solid {c.line}; border-radius: 5px;
    background: {c.base}; }}
QToolBar > QToolButton:hover {{ background: {c.selection}; }}
QToolBar > QToolButton:disabled {{ background: {c.window}; }}
QToolBar QComboBox {{ min-height: 22px; }}
QComboBox:focus {{ background: {c.selection}; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {c.line}; }}
QTabBar::tab {{ padding: 6px 14px; border: none; border-bottom: 2px solid transparent;
    color: {c.muted}; }}
QTabBar::tab:selected {{ color: {c.text}; border-bottom-color: {c.accent}; }}
QTabBar::tab:focus {{ background: {c.selection}; }}
QHeaderView::section {{ background: {c.window}; color: {c.muted}; border: none;
    border-bottom: 1px solid {c.line}; padding: 4px 13px 4px 6px; }}
QTableView::item {{ padding: 0 10px 0 3px; }}
QTreeView, QTableView, QListView {{ border: 1px solid {c.line}; }}
QTreeView:focus, QTableView:focus, QListView:focus {{ border-color: {c.accent}; }}
QAbstractItemView[role="bare"]:!focus {{ border-color: transparent; }}
QAbstractItemView[role="bare"] QHeaderView, QAbstractItemView[role="bare"] QHeaderView::section
    {{ background: {c.base}; }}
QLineEdit, QPlainTextEdit {{ border: 1px solid {c.edge}; border-radius: 3px; padding: 3px; }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {c.accent}; }}
QLineEdit:disabled {{ background: {c.window}; }}
QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{ width: 12px; height: 12px;
    border: 1px solid {c.muted}; border-radius: 2px; background: {c.base}; }}
QRadioButton::indicator:unchecked {{ width: 12px; height: 12px;
    border: 1px solid {c.muted}; border-radius: 7px; background: {c.base}; }}
QScrollBar {{ background: transparent; border: none; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: {c.edge}; border-radius: 3px; margin: 3px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::handle:hover {{ background: {c.muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QProgressBar {{ border: none; border-radius: 3px; background: {c.line}; max-height: 6px; }}
QProgressBar::chunk {{ border-radius: 3px; background: {c.accent}; }}
"""


def is_dark() -> bool:
    return QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128


def colours() -> Colours:
    """The colours in force. A widget that keeps some must renew them on `PaletteChange`."""
    return DARK if is_dark() else LIGHT


def follow_system(app: QApplication) -> None:
    """`AAF_THEME=light` or `dark` overrides a system that does not say."""

    def apply(scheme: Qt.ColorScheme) -> None:
        wanted = os.environ.get("AAF_THEME", "").lower() or scheme.name.lower()
        apply_theme(app, dark=wanted == "dark")

    app.setStyle("Fusion")
    app.styleHints().colorSchemeChanged.connect(apply)
    apply(app.styleHints().colorScheme())


def apply_theme(app: QApplication, *, dark: bool) -> None:
    c, role = DARK if dark else LIGHT, QPalette.ColorRole
    palette = QPalette(QColor(c.window))
    for colour, roles in (
        (c.window, [role.Window, role.Button]),
        (c.base, [role.Base, role.ToolTipBase]),
        (c.stripe, [role.AlternateBase]),
        (c.text, [role.Text, role.WindowText, role.ButtonText, role.ToolTipText]),
        (c.text, [role.HighlightedText]),
        (c.muted, [role.PlaceholderText]),
        (c.line, [role.Mid]),
        (c.selection, [role.Highlight]),
        (c.accent, [role.Link, role.Accent]),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.muted))
    app.setPalette(palette)
    size = app.font().pointSizeF()
    sizes = {"title": 1.9, "heading": 1.2, "sentence": 1.45, "headline": 1.5, "detail": 1.05}
    app.setStyleSheet(_STYLE.format(c=c, **{role: round(size * by) for role, by in sizes.items()}))
