"""The one table of actions, which feeds menus, toolbar, shortcuts and the shortcut help."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from PySide6.QtGui import QKeySequence

from aaf_desktop.basics.result_table import Table
from aaf_desktop.gui import help_pages
from aaf_desktop.gui.commands import Commands
from aaf_desktop.gui.judgment_edits import redo_edit, undo_edit
from aaf_desktop.gui.loading import open_own_gold
from aaf_desktop.gui.parts.dialogs import show_message
from aaf_desktop.gui.tab_names import TAB_NUMBERS, TABS

Prerequisite = Literal[
    "", "run", "other gold", "selection", "undo", "redo", "agents", "run and agents"
]


@dataclass(frozen=True)
class MenuAction:
    """`toolbar` is its label there, if it has a place. With `is_checked`, it is a switch."""

    menu: str
    text: str
    do: Callable[[], object]
    keys: str = ""
    needs: Prerequisite = ""
    icon: str = ""
    toolbar: str = ""
    starts_group: bool = False
    is_checked: Callable[[], bool] | None = None

    @property
    def name(self) -> str:
        return self.text.replace("&", "").rstrip("…")


def action_table(c: Commands) -> list[MenuAction]:
    file, explore, annotate, study, results, lab, view, help_ = (
        partial(MenuAction, menu)
        for menu in (
            "&File",
            "&Explore",
            "&Annotate",
            "&Study",
            "&Results",
            "&Lab",
            "&View",
            "&Help",
        )
    )
    return [
        file("&Open…", c.open, "Ctrl+O", "", "folder-open-outline", "Open"),
        file("Open a &folder…", c.open_folder, "Ctrl+Shift+O"),
        file("&Import n-best lists…", c.import_lists, "Ctrl+I"),
        file("&Save run as…", c.saving.save_run, "Ctrl+S", "run", starts_group=True),
        file("Export &best paths…", c.saving.export_best_paths, "", "run"),
        file("Export the &diagram…", c.export_diagram, "", "run"),
        file("Export this path's o&ntologies…", c.saving.export_ontologies, "", "run and agents"),
        file("&Close this file", c.workspace.close_run, "Ctrl+W", "run", starts_group=True),
        file("Close &all", c.close_all, "Ctrl+Shift+W", "run"),
        file("&Quit", c.window.close, "Ctrl+Q"),
        explore(
            "&Explore a sentence…", c.explore, "Ctrl+E", "agents", "file-tree-outline", "Explore"
        ),
        explore("What &if…", c.what_if, "Ctrl+T", "run and agents"),
        explore("&Widen this run…", c.widen, "Ctrl+Shift+T", "run and agents"),
        explore("Go to the &best path", c.best_path, "B", "run", starts_group=True),
        explore("Go to the &greedy path", c.greedy_path, "G", "run"),
        explore("&Find a value", c.find, "Ctrl+F", "run"),
        explore("&Next match", partial(c.next_match, 1), "F3", "run"),
        explore("&Previous match", partial(c.next_match, -1), "Shift+F3", "run"),
        annotate("&Undo", partial(undo_edit, c.workspace), "Ctrl+Z", "undo"),
        annotate("&Redo", partial(redo_edit, c.workspace), "Ctrl+Shift+Z", "redo"),
        annotate("&Tag the text…", c.annotating.tag, "T", "run", starts_group=True),
        annotate("&Note on the text…", c.annotating.note, "N", "run"),
        annotate(
            "Ta&g the hypothesis…", partial(c.annotating.tag, on_hypothesis=True), "Shift+T", "run"
        ),
        annotate(
            "N&ote on the hypothesis…",
            partial(c.annotating.note, on_hypothesis=True),
            "Shift+N",
            "run",
        ),
        annotate("&Edit the reference…", c.annotating.edit_reference, "E", "run"),
        annotate("&Measure the listed texts alone", c.listed.measure, "", "run", starts_group=True),
        annotate("Measure &all texts again", c.workspace.widen, "", "selection"),
        annotate("New &study of the listed texts…", c.listed.study, "", "run"),
        annotate("E&xport the listed texts…", c.listed.export, "", "run"),
        annotate("Re&port on the listed texts…", c.listed.report, "", "run and agents"),
        study("&Classify this run", c.classify_run, "Ctrl+K", "run", "check-all", "Classify"),
        study("Classify &all open runs", c.classify_all, "Ctrl+Shift+K", "run"),
        study("&New study…", c.new_study, "Ctrl+N", "run", starts_group=True),
        study("&Join a study…", c.join_study, "Ctrl+J"),
        study("&Merge results into gold…", c.gold_standard, "Ctrl+M"),
        results("Use re&ferences from a file…", c.choose_references, "Ctrl+Shift+G", "run"),
        results("Use jud&gments from a file…", c.choose_gold, "Ctrl+G", "run"),
        results("Use the data's &own gold", partial(open_own_gold, c.workspace), "", "other gold"),
        results(
            "&Ignore case and punctuation",
            c.toggle_normalising,
            needs="run",
            is_checked=lambda: c.workspace.choice.normalise,
        ),
        results("&Learn a rating…", c.learn_rating, "", "run and agents", starts_group=True),
        results("Add a &second opinion…", c.add_opinion, "", "run and agents"),
        results("&Compare with…", c.compare_with, "", "run and agents"),
        results("Adjust the &weights…", c.adjust_weights, "", "run and agents"),
        results("Export the &report…", c.export_report, "Ctrl+R", "run and agents"),
        lab("&Experiment", partial(c.lab, "experiment"), "", "agents"),
        lab("&MUC templates", partial(c.lab, "muc"), "", "agents"),
        lab("&Triples", partial(c.lab, "triples"), "", "agents"),
        lab("&Word game", partial(c.lab, "game"), "", "agents"),
        *(view(f"&{t}", partial(c.show_tab, t), f"Ctrl+{TAB_NUMBERS[t]}", "run") for t in TABS),
        view("Te&xts", c.show_texts, "Ctrl+L", "run", starts_group=True),
        view("&Columns of the list…", c.choose_columns, "Ctrl+Shift+L", "run"),
        view("&Next text", partial(c.next_text, 1), "Ctrl+Down", "run"),
        view("Pre&vious text", partial(c.next_text, -1), "Ctrl+Up", "run"),
        view("Dia&gram or outline", c.switch_tree_view, "Ctrl+D", "run", starts_group=True),
        view("Re&ader", c.show_reader, "R", "run"),
        view("&Start page", c.pages.show_start, "Ctrl+0", starts_group=True),
        help_("&Keyboard shortcuts", partial(_show_shortcuts, c), "F1"),
        help_("&Words used here", partial(help_pages.show_terms, c.window, help_pages.WORDS)),
        help_("&About", partial(show_message, c.window, help_pages.ABOUT)),
    ]


def _show_shortcuts(commands: Commands) -> None:
    help_pages.show_terms(commands.window, shortcut_table(action_table(commands)))


def shortcut_table(actions: list[MenuAction]) -> Table:
    native = QKeySequence.SequenceFormat.NativeText
    rows = [[QKeySequence(a.keys).toString(native), a.name] for a in actions if a.keys]
    rows += [
        ["1 to 4", "In the tree or the hypotheses: correct, rather correct, rather wrong, wrong"],
        ["5 to 9", "Set or take off one of your first five tags; with Alt, on the hypothesis"],
        ["Space", "In the tree: highlight the branch's next hypothesis"],
        ["Enter, Backspace", "In the diagram: open more branches, fold them again"],
        ["←, →", "In the Reader: another hypothesis; with Shift, another layer"],
        ["V, K", "In the Reader: put something else beside it, keep it beside the others"],
        ["D, M", "In the Reader: go to the next difference, show it as written"],
        ["P, Shift+P", "Play the text's recording, enlarge its picture"],
        ["+, −, 0", "In the diagram: zoom in, zoom out, fit"],
    ]
    return Table("shortcuts", "Keyboard shortcuts", ["Keys", "Action"], rows)
