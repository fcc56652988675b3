"""Messages and file choosers. None of them blocks: the answer arrives in a callback."""

from __future__ import annotations

import logging
import os
import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox, QWidget

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.outputs import Output, OutputKind, WouldOverwrite, check_outputs
from aaf_desktop.files.places import IS_BUNDLE, log_path
from aaf_desktop.files.system_errors import system_error
from aaf_desktop.gui.parts.widgets import button, row

TABLE_FILTERS = "CSV table (*.csv)" + ("" if IS_BUNDLE else ";;Parquet table (*.parquet)")
"""What a table can be saved as."""
JUDGMENT_FILTERS = "Judgments (*.json *.csv *.tsv *.jsonl *.parquet)"

_faults = logging.getLogger("aaf_faults")


def _message(parent: QWidget | None, kind: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(kind, "AAF Desktop", "", QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def show_message(parent: QWidget | None, text: str) -> None:
    _message(parent, QMessageBox.Icon.Information, text).open()


def show_error(parent: QWidget | None, error: BaseException) -> None:
    """The user's mistake as it stands; a fault of ours with details to copy, and in the log."""
    if isinstance(error, OSError) and error.filename:
        error = system_error(error)
    if isinstance(error, AafError):
        _message(parent, QMessageBox.Icon.Warning, str(error)).open()
        return
    details = "".join(traceback.format_exception(error))
    _faults.error("%s", details)
    box = _message(
        parent,
        QMessageBox.Icon.Critical,
        "Something went wrong inside AAF Desktop. Your runs and answers are safe, and you can go "
        f"on working.\n\nThe details are also in {log_path()}",
    )
    box.setDetailedText(details)
    copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    box.open()


def _chooser(parent: QWidget, title: str, filters: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, filter=f"{filters};;All files (*)" if filters else "")
    dialog.setFileMode(mode)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog


def choose_files(
    parent: QWidget, title: str, chosen: Callable[[list[Path]], object], filters: str = ""
) -> None:
    dialog = _chooser(parent, title, filters, QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda names: chosen([Path(name) for name in names]))
    dialog.open()


def choose_file(
    parent: QWidget, title: str, chosen: Callable[[Path], object], filters: str = ""
) -> None:
    _ask(_chooser(parent, title, filters, QFileDialog.FileMode.ExistingFile), chosen)


def choose_folder(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    dialog = _chooser(parent, title, "", QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _ask(dialog, chosen)


def choose_target(
    parent: QWidget,
    title: str,
    name: str | Path,
    chosen: Callable[[Path], object],
    filters: str = "",
    *,
    kind: OutputKind | None = None,
    inputs: Iterable[Path | None] = (),
) -> None:
    """Ask where to save. A name typed without an extension gets that of the chosen filter.

    Without `kind`, `chosen` must call `confirm_outputs` itself.
    """
    dialog = _chooser(parent, title, filters, QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(str(name))
    dialog.filterSelected.connect(
        lambda pattern: dialog.setDefaultSuffix(
            pattern.rpartition(".")[2].rstrip(")") if "." in pattern else ""
        )
    )
    read = list(inputs)

    def check(path: Path) -> None:
        confirm_outputs(parent, [(path, kind)] if kind else [], read, lambda: chosen(path))

    _ask(dialog, check)


def confirm_outputs(
    parent: QWidget,
    outputs: Iterable[Output],
    inputs: Iterable[Path | None],
    write: Callable[[], object],
) -> None:
    """Call `write` if `check_outputs` allows it, or if the user overrules the refusal."""
    try:
        check_outputs(outputs, inputs)
    except WouldOverwrite as refusal:
        offer_to_overwrite(parent, refusal, write)
    except AafError as error:
        show_error(parent, error)
    else:
        write()


def offer_to_overwrite(
    parent: QWidget, refusal: WouldOverwrite, write: Callable[[], object]
) -> None:
    """The window's `--force`. Enter and Escape both keep the file."""
    text = f"{refusal.file}: {refusal.cause}.\n\nIf you replace it, what it holds is lost."
    box = _message(parent, QMessageBox.Icon.Warning, text)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    replace = box.addButton("&Replace anyway", QMessageBox.ButtonRole.DestructiveRole)
    replace.clicked.connect(lambda: write())
    box.open()


def ask_to_stop(parent: QWidget, jobs: Sequence[str], stop: Callable[[], object]) -> None:
    """Enter and Escape both let the jobs go on."""
    running = "\n".join(f"{title}…" for title in jobs)
    text = f"This is not finished:\n\n{running}\n\nWhat is saved stays, and a batch can be resumed."
    box = _message(parent, QMessageBox.Icon.Question, text)
    box.setStandardButtons(QMessageBox.StandardButton.NoButton)
    box.setDefaultButton(box.addButton("&Keep working", QMessageBox.ButtonRole.RejectRole))
    quitting = box.addButton("&Stop and quit", QMessageBox.ButtonRole.DestructiveRole)
    box.finished.connect(lambda _: box.clickedButton() is quitting and stop())
    box.open()


def _ask(dialog: QFileDialog, chosen: Callable[[Path], object]) -> None:
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    dialog.open()


class PathField(QWidget):
    """A path that can be typed or browsed for."""

    changed = Signal()

    def __init__(self, name: str, *, folder: bool = False, hint: str = "", filters: str = ""):
        super().__init__()
        self._name, self._folder, self._filters = name, folder, filters
        self.edit = QLineEdit(placeholderText=hint)
        self.edit.setAccessibleName(name)
        self.edit.textChanged.connect(self.changed)
        browse = button("Browse…", self._browse)
        browse.setAccessibleName(f"Browse for {name}")
        self.setLayout(row(self.edit, browse))
        self.setFocusProxy(self.edit)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # or its label's Alt key does nothing

    def path(self) -> Path | None:
        text = self.edit.text().strip().strip('"')
        return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111 (never raises)

    def set_path(self, path: Path | str | None) -> None:
        self.edit.setText(str(path or ""))

    def _browse(self) -> None:
        if self._folder:
            choose_folder(self, self._name, self.set_path)
        else:
            choose_file(self, self._name, self.set_path, self._filters)
