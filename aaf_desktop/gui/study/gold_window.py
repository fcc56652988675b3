"""Gold standard: import results, see who agrees, decide the rest, and use or export it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QTabWidget, QWidget
from shiboken6 import isValid

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.files.outputs import Output
from aaf_desktop.files.writing import unused_path
from aaf_desktop.gui.judgment_edits import annotate
from aaf_desktop.gui.loading import open_gold
from aaf_desktop.gui.parts.dialogs import (
    TABLE_FILTERS,
    choose_files,
    choose_folder,
    choose_target,
    confirm_outputs,
    show_error,
)
from aaf_desktop.gui.parts.table_view import TableView
from aaf_desktop.gui.parts.widgets import Hinted, button, column, fit_to_screen, label, panel, row
from aaf_desktop.gui.settings import Settings
from aaf_desktop.gui.study.adjudication import AdjudicationPage
from aaf_desktop.gui.study.doubts import DoubtsPanel
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.study.material import HypothesisKey
from aaf_desktop.study.merging import gold_export, merged_gold
from aaf_desktop.study.merging.agreement import MOST_LISTED
from aaf_desktop.study.merging.gathering import gather
from aaf_desktop.study.merging.merge_rules import MergeRule
from aaf_desktop.study.merging.participants import (
    ANSWERS_TABLE,
    UNNAMED,
    GatheredAnswers,
    questionnaire_table,
    save_answers,
)
from aaf_desktop.study.merging.quality import participants_table
from aaf_desktop.study.study_file import KEY_SUFFIX, RESULTS_SUFFIX, STUDY_SUFFIX
from aaf_desktop.trees.gold.judgments import Verdict
from aaf_desktop.trees.run import Run
from aaf_desktop.views.annotating import write_notes

_FILTER = (
    "Results, labels, keys and studies "
    f"(*{RESULTS_SUFFIX} *.csv *.tsv *.xlsx *.jsonl *.parquet "
    f"*.eval.json *{KEY_SUFFIX} *{STUDY_SUFFIX})"
)
_EMPTY = (
    "Import the results files that your participants sent back,\n"
    "a table of worker, item and label from another tool, or EAGLE's *.eval.json.\n"
    "You can also drop files and folders here."
)
_OTHER_TEXTS = "None of the open runs is about these texts. Open the study's runs first."
_NO_TEXT = "EAGLE's labels name no text. Open their run, and then import them into a new window."
_NO_PAIRS = f"No two participants have a text in common, or they are more than {MOST_LISTED}."
_SHOWN_PROBLEMS = 3


@dataclass(frozen=True)
class _LastMerge:
    files: list[str]
    left_out: list[str]
    rule: MergeRule


@dataclass(frozen=True)
class _Loaded:
    merger: merged_gold.Merger
    overrides: dict[HypothesisKey, Verdict]
    people: tuple[Table, Table]
    errors: list[AafError]


def _load(
    files: Sequence[Path],
    runs: Iterable[Run],
    left_out: Sequence[str],
    rule: MergeRule,
    *,
    progress: Progress,
) -> _Loaded:
    found, errors = gather(files, runs, progress=progress)
    found = found.without([p.name for p in found.participants if p.name in left_out])
    merger = merged_gold.Merger.of(found, rule)
    people = participants_table(merger.records), questionnaire_table(found)
    return _Loaded(merger, merged_gold.kept_overrides(found), people, errors)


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
        self.merger = merged_gold.Merger.of(GatheredAnswers())
        self.overrides: dict[HypothesisKey, Verdict] = {}

        self._left_out: list[str] = []
        self.doubts = DoubtsPanel(self.leave_out)
        self.take_back = button("Take everyone &back", self._take_back)
        leaving = button("&Leave out", self._leave_out_selected), self.take_back
        self.people = _Titled("Participants", "", *leaving, button("&Remove file", self._remove))
        self.rule = QComboBox()
        self.rule.setAccessibleName("How votes are merged")
        self.rule.addItem("Merge by majority", "majority")
        self.rule.addItem("Merge by Dawid-Skene", "dawid-skene")
        self.rule.currentIndexChanged.connect(lambda: self._read(self._files))
        self.replies = _Titled("Questionnaire", "")
        self.alpha = _Titled("Agreement per layer", "Nothing has been answered.")
        self.kappa = _Titled("Agreement per pair", _NO_PAIRS)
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
        tools = row(self.summary, self.rule, self._export, self.use_button, grow=self.summary)
        self._clear = button("&Start over", self._start_over)
        tools.insertWidget(1, button("&Import…", self._choose, symbol="import"))
        tools.insertWidget(2, self._clear)
        items = self._banner, self.doubts, self._hinted, tools
        self.setLayout(column(*items, margin=12, grow=self._hinted))
        fit_to_screen(self, 1080, 680)
        self._summarise()

    def _export_button(self) -> QPushButton:
        export = QPushButton("&Export")
        menu = QMenu(export)
        kinds: list[tuple[str, gold_export.GoldFormat, str, str]] = [
            ("&Gold standard…", "aaf", "gold.json", "Judgments (*.json)"),
            ("Gold standard as &CSV…", "csv", "gold.csv", TABLE_FILTERS),
            (
                "Gold standard for &EAGLE…",
                "eagle",
                "gold.eval.json",
                "EAGLE's labels (*.json)",
            ),
        ]
        for text, to, name, filters in kinds:
            menu.addAction(text, partial(self._choose_target, to, name, filters))
        answers = partial(choose_target, self, "Export", "answers.csv", self._export_answers)
        menu.addAction("&All single answers as CSV…", partial(answers, TABLE_FILTERS))
        export.setMenu(menu)
        return export

    def _choose(self) -> None:
        choose_files(self, "Import results", self.add, _FILTER)

    def begin(self, files: Sequence[Path]) -> None:
        """Without files, or with the same ones, go on where the last window was closed."""
        last = Settings().record("merge", _LastMerge)
        given = {str(file.absolute()) for file in files}
        if last and last.files and given in (set(), set(last.files)):
            files, self._left_out = list(map(Path, last.files)), last.left_out
            with QSignalBlocker(self.rule):
                self.rule.setCurrentIndex(self.rule.findData(last.rule))
        if files:
            self.add(files)

    def _start_over(self) -> None:
        self._left_out, self._saved_gold = [], None
        self._read([])

    def add(self, files: Sequence[Path]) -> None:
        self._read([*self._files, *files])

    def leave_out(self, name: str) -> None:
        self._left_out.append(name)
        self._read(self._files)

    def _leave_out_selected(self) -> None:
        if (number := self.people.view.current_row()) is not None:
            self.leave_out(self.merger.gathered.participants[number].name)

    def _take_back(self) -> None:
        self._left_out.clear()
        self._read(self._files)

    def _remove(self) -> None:
        if (number := self.people.view.current_row()) is not None:
            theirs = self.merger.gathered.participants[number].files
            self._read([file for file in self._files if file not in theirs])

    def _read(self, files: list[Path]) -> None:
        self._files = files
        self.summary.setText("Reading…")
        runs = self._workspace.dataset or ()
        work = partial(_load, files, runs, tuple(self._left_out), self.rule.currentData())
        self._workspace.jobs.start(
            "Reading results", work, self._show, failed=self._fail, key=self._job_key
        )

    def _fail(self, error: BaseException) -> None:
        self._files = list(self.merger.gathered.files)
        self._left_out = list(self.merger.gathered.left_out)
        with QSignalBlocker(self.rule):
            self.rule.setCurrentIndex(self.rule.findData(self.merger.rule))
        self._summarise()
        show_error(self, error)

    def _show(self, loaded: _Loaded) -> None:
        self.merger, self.overrides = loaded.merger, loaded.overrides
        found = self.merger.gathered
        self._files = list(found.files)
        names = [str(file.absolute()) for file in self._files]
        Settings().keep_record("merge", _LastMerge(names, list(found.left_out), self.merger.rule))
        problems = [f"Not imported: {error}" for error in loaded.errors[:_SHOWN_PROBLEMS]]
        if more := len(loaded.errors[_SHOWN_PROBLEMS:]):
            problems.append(f"{counted(more, 'other file')} could not be imported either.")
        self._tell("\n".join([*problems, *found.notices[:_SHOWN_PROBLEMS]]))
        views = (self.people, self.replies, self.alpha, self.kappa)
        for view, table in zip(views, (*loaded.people, *self.merger.agreement), strict=True):
            view.show_table(table)
        self.doubts.show_doubts(self.merger.doubts)
        self.replies.setVisible(bool(loaded.people[1].rows))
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
        people, cases = self.merger.gathered.participants, self.merger.cases
        facts = [
            counted(len(people), "participant"),
            counted(sum(bool(case.spread) for case in cases), "disagreement"),
            f"{len(self.merger.undecided(self.overrides)):,} undecided",
            f"{sum(case.key in self.overrides for case in cases):,} decided by you",
        ]
        if left_out := self.merger.gathered.left_out:
            facts.append(f"left out: {shorten(', '.join(left_out), 40)}")
        self.take_back.setVisible(bool(left_out))
        self.summary.setText(" · ".join(facts) if people else "")
        self._export.setEnabled(bool(people))
        self._clear.setEnabled(bool(self._files))
        self.use_button.setEnabled(bool(people) and self.merger.gathered.gives_judgments)

    def _decide(self, key: HypothesisKey, verdict: Verdict | None) -> bool:
        changed = {other: v for other, v in (self.overrides | {key: verdict}).items() if v}
        try:
            merged_gold.keep_overrides(self.merger.gathered, changed)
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
        blocks = self._workspace.dataset.blocks if self._workspace.dataset else ()
        if not any(merged.with_origins(text) for block in blocks for text in block.keys):
            self._tell(_NO_TEXT if UNNAMED in merged.by_text else _OTHER_TEXTS)
            return
        first = self._saved_gold is None
        self._saved_gold = self._saved_gold or unused_path(self._files[0].with_name("gold.json"))
        save_judgments(merged, self._saved_gold)
        self._keep_notes()
        open_gold(self._workspace, self._saved_gold)
        if first:
            self._workspace.opened.emit([self._saved_gold])
        self._tell(
            f"The open runs are measured against these {len(merged):,} judgments. "
            f"They are saved in {self._saved_gold}"
        )

    def _keep_notes(self) -> None:
        """The participants' notes go to the open texts. The gold is of use even if they cannot."""
        workspace = self._workspace
        notes = self.merger.notes_on(workspace.data.widened().dataset) if workspace.data else []
        try:
            annotate(workspace, write_notes(workspace.annotations, notes))
        except AafError as error:
            workspace.said.emit(f"The participants' notes are not saved with the texts: {error}")

    def _choose_target(self, to: gold_export.GoldFormat, name: str, filters: str) -> None:
        export = partial(self.export, to)
        if to == "eagle" and len(self.merger.gold(self.overrides).by_text) > 1:
            choose_folder(self, "A folder for EAGLE's labels, one file per text", export)
        else:
            choose_target(self, "Export", name, export, filters)

    def export(self, to: gold_export.GoldFormat, path: Path) -> None:
        merged, found = self.merger.gold(self.overrides), self.merger.gathered
        try:
            outputs = gold_export.gold_outputs(merged, found, path, to)
        except AafError as error:
            show_error(self, error)
            return
        write: Callable[[], object] = partial(gold_export.export_gold, merged, found, path, to)
        if not found.gives_judgments:
            labels = self.merger.labels(self.overrides)
            write = partial(gold_export.export_labels, labels, path, merged)
        self._confirm(outputs, path, write, gold_export.export_notice(merged))

    def _export_answers(self, path: Path) -> None:
        self._confirm(
            [(path, ANSWERS_TABLE)], path, partial(save_answers, self.merger.gathered, path)
        )

    def _confirm(
        self, outputs: list[Output], path: Path, write: Callable[[], object], notice: str = ""
    ) -> None:
        confirm_outputs(self, outputs, self._files, partial(self._write, path, write, notice))

    def _write(self, path: Path, write: Callable[[], object], notice: str) -> None:
        def written(_: object) -> None:
            if isValid(self):  # an export goes on after its window is closed
                self._tell(f"Exported to {path}\n{notice}".strip())

        self._workspace.jobs.start(f"Exporting {path.name}", lambda progress: write(), written)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.add([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self._workspace.jobs.cancel(self._job_key)
        super().closeEvent(event)
