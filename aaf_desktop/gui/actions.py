"""The one table of actions, which feeds menus, toolbar, shortcuts and the shortcut help."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from PySide6.QtGui import QKeySequence

from aaf_desktop.model.table import Table

if TYPE_CHECKING:
    from aaf_desktop.gui.commands import Commands

Need = Literal["", "run", "undo", "redo", "agents", "run and agents"]
TABS = ("Tree", "Paths", "Ranks", "Details")


@dataclass(frozen=True)
class Action:
    """`toolbar` is its label there, if it has a place; `group` starts a new part of the menu."""

    menu: str
    text: str
    do: Callable[[], object]
    keys: str = ""
    needs: Need = ""
    icon: str = ""
    toolbar: str = ""
    group: bool = False

    @property
    def name(self) -> str:
        return self.text.replace("&", "").rstrip("…")


def action_table(c: Commands) -> list[Action]:
    file, explore, study, results, lab, view, help_ = (
        partial(Action, menu)
        for menu in ("&File", "&Explore", "&Study", "&Results", "&Lab", "&View", "&Help")
    )
    return [
        file("&Open…", c.open, "Ctrl+O", "", "folder-open-outline", "Open"),
        file("Open a &folder…", c.open_folder, "Ctrl+Shift+O"),
        file("&Import n-best lists…", c.import_table, "Ctrl+I"),
        file("&Save run as…", c.save_run, "Ctrl+S", "run", group=True),
        file("Export &best paths…", c.export_best_paths, "", "run"),
        file("Export the &diagram…", c.export_diagram, "", "run"),
        file("Export this path's o&ntologies…", c.export_ontologies, "", "run and agents"),
        file("&Close run", c.close_run, "Ctrl+W", "run", group=True),
        file("Close &all", c.close_all, "Ctrl+Shift+W", "run"),
        file("&Quit", c.quit, "Ctrl+Q"),
        explore(
            "&Explore a sentence…", c.explore, "Ctrl+E", "agents", "file-tree-outline", "Explore"
        ),
        explore("What &if…", c.what_if, "Ctrl+T", "run and agents"),
        explore("&Widen this run…", c.widen, "Ctrl+Shift+T", "run and agents"),
        explore("Go to the &best path", c.best_path, "B", "run", "star-outline", "Best path", True),
        explore("Go to the &greedy path", c.greedy_path, "G", "run"),
        explore("&Find a value", c.find, "Ctrl+F", "run"),
        explore("&Next match", partial(c.next_match, 1), "F3", "run"),
        explore("&Previous match", partial(c.next_match, -1), "Shift+F3", "run"),
        study("&Classify this run", c.classify_run, "Ctrl+K", "run", "check-all", "Classify"),
        study("Classify &all open runs", c.classify_all, "Ctrl+Shift+K", "run"),
        study("&Undo a judgment", c.workspace.undo, "Ctrl+Z", "undo"),
        study("&Redo a judgment", c.workspace.redo, "Ctrl+Shift+Z", "redo"),
        study("&New study…", c.new_study, "Ctrl+N", "run", group=True),
        study("&Join a study…", c.join_study, "Ctrl+J"),
        study("&Merge results into gold…", c.gold_standard, "Ctrl+M"),
        results("Use &gold from a file…", c.choose_gold, "Ctrl+G", "run"),
        results("Adjust the &weights…", c.adjust_weights, "", "run and agents"),
        results("Export the &report…", c.export_report, "Ctrl+R", "run and agents"),
        lab("&Experiment", partial(c.lab, "experiment"), "", "agents"),
        lab("&MUC templates", partial(c.lab, "muc"), "", "agents"),
        lab("&Triples", partial(c.lab, "triples"), "", "agents"),
        lab("&Word game", partial(c.lab, "game"), "", "agents"),
        *(view(f"&{t}", partial(c.show_tab, t), f"Ctrl+{n}", "run") for n, t in enumerate(TABS, 1)),
        view("&Diagram or outline", c.switch_tree_view, "Ctrl+D", "run", group=True),
        view("&Start page", c.show_start, "Ctrl+0", group=True),
        help_("&Keyboard shortcuts", c.show_shortcuts, "F1"),
        help_("&Words used here", c.show_words),
        help_("&About", c.show_about),
    ]


def shortcut_table(actions: list[Action]) -> Table:
    native = QKeySequence.SequenceFormat.NativeText
    rows = [[QKeySequence(a.keys).toString(native), a.name] for a in actions if a.keys]
    rows += [
        ["1 to 4", "In the tree or the hypotheses: correct, rather correct, rather wrong, wrong"],
        ["Space", "In the tree: highlight the branch's next hypothesis"],
        ["Enter, Backspace", "In the diagram: open more branches, fold them again"],
        ["+, −, 0", "In the diagram: zoom in, zoom out, fit"],
    ]
    return Table("shortcuts", "Keyboard shortcuts", ["Keys", "Action"], rows)
