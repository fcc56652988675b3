"""Gold standard: import results, see who agrees, decide the rest, and use or export it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu, QPushButton, QTabWidget, QWidget
from shiboken6 import isValid

from aaf_desktop.files.judgments import save_judgments
from aaf_desktop.files.writing import unused_path
from aaf_desktop.gui.dialogs import choose_files, choose_folder, choose_target, show_error
from aaf_desktop.gui.study.adjudication import AdjudicationPage
from aaf_desktop.gui.table_view import TableView
from aaf_desktop.gui.widgets import Hinted, button, column, label, panel, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Verdict
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.run import Run
from aaf_desktop.model.table import Table
from aaf_desktop.model.words import counted
from aaf_desktop.study import gold
from aaf_desktop.study.gathering import gather
from aaf_desktop.study.material import HypothesisKey
from aaf_desktop.study.panel import (
    UNNAMED,
    Panel,
    participants_table,
    questionnaire_table,
    save_answers,
)
from aaf_desktop.study.study_file import KEY_SUFFIX, RESULTS_SUFFIX

_FILTER = f"Results, EAGLE's labels and keys (*{RESULTS_SUFFIX} *.eval.json *{KEY_SUFFIX})"
_EMPTY = (
    "Import the results files that your participants sent back, or EAGLE's *.eval.json.\n"
    "You can also drop files and folders here."
)
_OTHER_TEXTS = "None of the open runs is about these texts. Open the study's runs first."
_NO_TEXT = "EAGLE's labels name no text. Open their run, and then import them into a new window."
_SHOWN_PROBLEMS = 3


@dataclass(frozen=True)
class _Loaded:
    merger: gold.Merger
    overrides: dict[HypothesisKey, Verdict]
    people: tuple[Table, Table]
    errors: list[AafError]


def _load(files: Sequence[Path], runs: Sequence[Run], *, progress: Progress) -> _Loaded:
    found, errors = gather(files, runs, progress=progress)
    people = participants_table(found), questionnaire_table(found)
    return _Loaded(gold.Merger.of(found), gold.kept_overrides(found), people, errors)


class _Titled(QWidget):
    """A table under its title, with its note."""

    def __init__(self, name: str, empty: str, *tools: QWidget) -> None:
        super().__init__()
        self.view, self._note, self._empty = TableView(name), label(role="muted"), empty
        self._hinted = Hinted(self.view)
        top = row(label(name, "heading", wrap=False), None, *tools)
        self.setLayout(column(top, self._hinted, self._note, grow=self._hinted))

    def show_table(self, table: Table) -> None:
        self.view.show_table(table)
        self.view.selectRow(0)
        self._note.setText(table.note)
        self._note.setVisible(bool(table.note))
        self._hinted.show_hint("" if table.rows else self._empty)


class GoldWindow(QWidget):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Gold standard")
        self.setAcceptDrops(True)
        self._workspace, self._job_key = workspace, f"gold-{id(self)}"
        self._files: list[Path] = []
        self._saved_gold: Path | None = None
        self.merger = gold.Merger.of(Panel())
        self.overrides: dict[HypothesisKey, Verdict] = {}

        self.people = _Titled("Participants", "", button("&Remove participant", self._remove))
        self.replies = _Titled("Questionnaire", "These files hold no questionnaire.")
        self.alpha = _Titled("Agreement per layer", "Nothing has been answered.")
        self.kappa = _Titled("Agreement per pair", "No two participants have a text in common.")
        self.disputes = AdjudicationPage(self._decide)
        self.tabs = QTabWidget()
        self.tabs.addTab(panel(column(self.people, self.replies, margin=8)), "&Participants")
        self.tabs.addTab(panel(column(self.alpha, self.kappa, margin=8)), "&Agreement")
        self.tabs.addTab(self.disputes, "&Disagreements")
        self.tabs.currentChanged.connect(lambda: self.tabs.currentWidget().setFocus())
        self._hinted = Hinted(self.tabs, button("Import results…", self._choose, primary=True))
        self._hinted.show_hint(_EMPTY)

        self.summary, self.message = label(), label()
        self._banner = panel(column(self.message, margin=8), "banner")
        self._banner.hide()
        self._export = self._export_button()
        self.use_button = button("&Use as gold", self.use, primary=True)
        tools = row(self.summary, self._export, self.use_button, grow=self.summary)
        tools.insertWidget(1, button("&Import…", self._choose, symbol="import"))
        self.setLayout(column(self._banner, self._hinted, tools, margin=12, grow=self._hinted))
        self.resize(1080, 640)
        self._summarise()

    def _export_button(self) -> QPushButton:
        export = QPushButton("&Export")
        menu = QMenu(export)
        kinds: list[tuple[str, gold.GoldFormat, str, str]] = [
            ("&Gold standard…", "aaf", "gold.json", "Judgments (*.json)"),
            ("Gold standard as &CSV…", "csv", "gold.csv", "CSV (*.csv)"),
            ("Gold standard for &EAGLE…", "eagle", "gold.eval.json", "EAGLE's labels (*.json)"),
        ]
        for text, to, name, filters in kinds:
            menu.addAction(text, partial(self._choose_target, to, name, filters))
        answers = partial(choose_target, self, "Export", "answers.csv", self._export_answers)
        menu.addAction("&All single answers as CSV…", partial(answers, "CSV (*.csv)"))
        export.setMenu(menu)
        return export

    def _choose(self) -> None:
        choose_files(self, "Import results", self.add, _FILTER)

    def add(self, files: Sequence[Path]) -> None:
        self._read([*self._files, *files])

    def _remove(self) -> None:
        if (number := self.people.view.current_row()) is not None:
            theirs = self.merger.panel.participants[number].files
            self._read([file for file in self._files if file not in theirs])

    def _read(self, files: list[Path]) -> None:
        self._files = files
        self.summary.setText("Reading…")
        runs = [opened.run for opened in self._workspace.runs]
        work = partial(_load, files, runs)
        self._workspace.jobs.start(
            "Reading results", work, self._show, failed=self._fail, key=self._job_key
        )

    def _fail(self, error: BaseException) -> None:
        self._files = list(self.merger.panel.files)
        self._summarise()
        show_error(self, error)

    def _show(self, loaded: _Loaded) -> None:
        self.merger, self.overrides = loaded.merger, loaded.overrides
        found = self.merger.panel
        self._files = list(found.files)
        problems = [f"Not imported: {error}" for error in loaded.errors[:_SHOWN_PROBLEMS]]
        if more := len(loaded.errors[_SHOWN_PROBLEMS:]):
            problems.append(f"{counted(more, 'other file')} could not be imported either.")
        self._tell("\n".join([*problems, *found.notices[:_SHOWN_PROBLEMS]]))
        views = (self.people, self.replies, self.alpha, self.kappa)
        for view, table in zip(views, (*loaded.people, *self.merger.agreement), strict=True):
            view.show_table(table)
        self.disputes.show_cases(self.merger, self.overrides)
        self._hinted.show_hint("" if found.participants else _EMPTY)
        self.setWindowTitle(" – ".join(filter(None, ["Gold standard", found.title])))
        self._summarise()
        if self._saved_gold and found.participants:
            self.use()

    def _tell(self, message: str) -> None:
        self.message.setText(message)
        self._banner.setVisible(bool(message))

    def _summarise(self) -> None:
        people, cases = self.merger.panel.participants, self.merger.cases
        facts = [
            counted(len(people), "participant"),
            counted(sum(bool(case.spread) for case in cases), "disagreement"),
            f"{len(self.merger.undecided(self.overrides)):,} undecided",
            f"{sum(case.key in self.overrides for case in cases):,} decided by you",
        ]
        self.summary.setText(" · ".join(facts) if people else "")
        self._export.setEnabled(bool(people))
        self.use_button.setEnabled(bool(people))

    def _decide(self, key: HypothesisKey, verdict: Verdict | None) -> bool:
        changed = {other: v for other, v in (self.overrides | {key: verdict}).items() if v}
        try:
            gold.keep_overrides(self.merger.panel, changed)
        except AafError as error:
            show_error(self, error)
            return False
        self.overrides = changed
        self._summarise()
        if self._saved_gold:
            self.use()
        return True

    def use(self) -> None:
        """From now on, the gold in use and its file follow every change made here."""
        merged = self.merger.gold(self.overrides)
        if not any(merged.of(opened.run.text) for opened in self._workspace.runs):
            self._tell(_NO_TEXT if UNNAMED in merged.texts else _OTHER_TEXTS)
            return
        self._workspace.set_judgments(merged)
        first = self._saved_gold is None
        self._saved_gold = self._saved_gold or unused_path(self._files[0].with_name("gold.json"))
        save_judgments(merged, self._saved_gold)
        if first:
            self._workspace.opened.emit([self._saved_gold])
        self._tell(
            f"The open runs are measured against these {len(merged):,} judgments. "
            f"Another day, open the runs and then {self._saved_gold}"
        )

    def _choose_target(self, to: gold.GoldFormat, name: str, filters: str) -> None:
        export = partial(self.export, to)
        if to == "eagle" and len(self.merger.gold(self.overrides).texts) > 1:
            choose_folder(self, "A folder for EAGLE's labels, one file per text", export)
        else:
            choose_target(self, "Export", name, export, filters)

    def export(self, to: gold.GoldFormat, path: Path) -> None:
        merger, overrides = self.merger, self.overrides
        self._write(path, lambda: gold.export_gold(merger.gold(overrides), merger.panel, path, to))

    def _export_answers(self, path: Path) -> None:
        self._write(path, partial(save_answers, self.merger.panel, path))

    def _write(self, path: Path, write: Callable[[], object]) -> None:
        def written(_: object) -> None:
            if isValid(self):  # an export goes on after its window is closed
                self._tell(f"Exported to {path}")

        self._workspace.jobs.start(f"Exporting {path.name}", lambda progress: write(), written)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.add([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self._workspace.jobs.cancel(self._job_key)
        super().closeEvent(event)
