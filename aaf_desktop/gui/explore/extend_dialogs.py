"""What if and Widen: exploring on from a finished run."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from aaf_desktop.agents.catalog import PipelineChoice, own_choice
from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import shorten
from aaf_desktop.exploring.extending import child_with, extend_file, typed_hypothesis, what_follows
from aaf_desktop.exploring.plan import DEFAULT_BUDGET, Plan
from aaf_desktop.files.places import is_shipped, runs_folder
from aaf_desktop.gui.explore.fields import Form, PresetField, named_box
from aaf_desktop.gui.loading import open_runs
from aaf_desktop.gui.parts.dialogs import PathField, show_message
from aaf_desktop.gui.parts.widgets import button, check_box, column, label, panel, row, tooltip
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.stores.runs.run_files import load_run
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet, Selection
from aaf_desktop.trees.run import Entry
from aaf_desktop.views.tree.assessment import references_of
from aaf_desktop.window_state.open_data import may_be_joined

_NO_AGENTS = (
    "This run's agents are not available: it was imported, or made by a pipeline of your own. "
    "A run never loads code by itself. If you have its pipeline file, choose it here."
)


class _Extend(Form):
    def __init__(self, parent: QWidget, title: str, workspace: Workspace) -> None:
        super().__init__(parent, title, "Explore", self._explore)
        assert workspace.run
        self.workspace, self.run, self._file = workspace, workspace.run, workspace.file
        self._own = own_choice(self.run)
        self.pipeline_file = PathField("Pipeline file", filters="Pipelines (*.yaml *.yml)")
        self.agents = panel(column(label(_NO_AGENTS), self.pipeline_file, margin=8), "banner")
        if self._own is not None:
            self.agents.hide()

    def _explore(self) -> None:
        raise NotImplementedError

    def start(
        self,
        change: Plan | tuple[int, int, Selection],
        then: Callable[[], object] | None,
        instead: Callable[[Path], object] | None = None,
    ) -> None:
        """The result is a new run beside the old one, which stays as it is.

        It cannot join a data set's runs. Then `instead` gets its file, and the data set stays open.
        """
        file, path, workspace = self.pipeline_file.path(), self._file, self.workspace
        source = self._own or (PipelineChoice(str(file)) if file else None)
        if source is None:
            raise AafError("nothing can be explored without the agents")
        own_file = path if may_be_joined([path]) else None
        folder = own_file.parent if own_file and not is_shipped(own_file) else runs_folder()

        def show(saved: Path) -> None:
            open_runs(workspace, [saved], then)
            workspace.said.emit(f"Saved in {saved}")

        work = partial(extend_file, own_file or self.run, source, change, folder)
        done = instead if instead and not own_file else show
        workspace.jobs.start("Exploring on", work, done, process=True)
        self.accept()


class WidenDialog(_Extend):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Widen this run", workspace)
        self.preset = PresetField(
            budget=min(max(DEFAULT_BUDGET, 3 * self.run.path_count), limits.PATHS)
        )
        intro = label("Add the branches of another preset. What is there is not explored again.")
        self.setLayout(column(intro, self.preset, self.agents, None, self.footer(), margin=14))
        self.resize(560, self.sizeHint().height())

    def _explore(self) -> None:
        preset, made = self.preset, self.run.provenance
        mode = made.parameters.get("mode", "written")
        self.start(Plan(preset.preset, {}, preset.budget, preset.seed, mode=mode), None)


class WhatIfDialog(_Extend):
    """At a leaf there is nothing to explore on to, so it offers the choice that led there."""

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "What if", workspace)
        assert workspace.dataset and workspace.entry and workspace.path is not None
        entry = workspace.entry
        if entry.parent and not entry.sets:  # the end of a path offers nothing
            entry = entry.parent
        self._entry = (
            entry.parent if entry.parent and entry.depth + 1 == len(self.run.levels) else entry
        )
        below = self.run.path(workspace.path).entries[self._entry.depth + 1 :]
        sets = self._entry.sets
        now = below[0].selection if below else ((),) * len(sets)
        form = QFormLayout()
        self.fields: list[QComboBox | list[QCheckBox]] = []
        self.typed: list[QLineEdit] = []
        for offered, taken in zip(sets, now, strict=True):
            self._add_set(form, offered, {h.value for h in taken})
        references = references_of(workspace.dataset, self.run, self._entry.depth)
        self.use_reference = button(
            "Use the reference", lambda: self.typed[0].setText(references[0])
        )
        if references and len(sets) == 1:
            form.addRow("", row(self.use_reference, None))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setAccessibleName("Hypotheses")
        scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        scroll.setWidget(panel(form))
        intro = label(
            f"Pick or type another hypothesis in {self._entry.layer.title}, and see what follows."
        )
        self.setLayout(column(intro, scroll, self.agents, self.footer(), margin=14, grow=scroll))
        if self.fields and isinstance(first := self.fields[0], QComboBox):
            first.setFocus()
        self.resize(600, min(560, form.sizeHint().height() + (130 if self._own else 230)))

    def _add_set(self, form: QFormLayout, offered: HypothesisSet, taken: set[str]) -> None:
        name, values = offered.word or offered.name, [h.value for h in offered.hypotheses]
        typed = QLineEdit(placeholderText=f"or type {'one' if offered.only_one else 'one more'}")
        typed.setAccessibleName(f"A hypothesis of your own for {name or self._entry.layer.title}")
        self.typed.append(typed)
        if offered.only_one:
            box = named_box(name, [shorten(value, 70) for value in values])
            box.setCurrentIndex(next((n for n, value in enumerate(values) if value in taken), 0))
            self.fields.append(box)
            typed.textChanged.connect(lambda text: box.setEnabled(not text.strip()))
            form.addRow(label(name, wrap=False), column(box, typed))
            return
        boxes = [check_box(shorten(v, 70), v in taken) for v in values]
        for check, hypothesis in zip(boxes, offered.hypotheses, strict=True):
            check.setToolTip(tooltip(hypothesis.description))
        self.fields.append(boxes)
        form.addRow(label(name, wrap=False), column(*boxes, typed))

    def _taken(self, number: int) -> tuple[Hypothesis, ...]:
        offered, field, text = (
            self._entry.sets[number],
            self.fields[number],
            self.typed[number].text(),
        )
        typed = (typed_hypothesis(text, offered),) if text.strip() else ()
        if isinstance(field, QComboBox):
            return typed or offered.hypotheses[field.currentIndex() :][:1]
        picked = (h for h, box in zip(offered.hypotheses, field, strict=True) if box.isChecked())
        return tuple({h.value: h for h in (*picked, *typed)}.values())

    def _explore(self) -> None:
        entry, workspace = self._entry, self.workspace
        selection = tuple(map(self._taken, range(len(self.fields))))
        if not any(selection):
            raise AafError("pick at least one hypothesis")
        if known := child_with(entry, selection):
            workspace.select_entry(known)
            workspace.said.emit("The run has this branch already.")
            self.accept()
            return

        def go_there() -> None:
            assert workspace.run
            again = Entry(workspace.run, entry.depth, entry.index)
            workspace.select_entry(child_with(again, selection) or again)

        window = self.parentWidget()

        def tell(saved: Path) -> None:
            again = Entry(load_run(saved), entry.depth, entry.index)
            given = entry.layer.title, ", ".join(h.value for taken in selection for h in taken)
            steps = [given, *what_follows(child_with(again, selection) or again)]
            lines = (f"{layer}: {shorten(value, 300)}" for layer, value in steps)
            show_message(window, "\n".join([*lines, "", f"The run is saved in {saved}"]))

        self.start((entry.depth, entry.index, selection), go_there, tell)
