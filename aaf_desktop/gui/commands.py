"""What each action does. Dialogs and other windows are imported when they are first needed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aaf_desktop.files.outputs import RUN, OutputKind
from aaf_desktop.files.places import IS_BUNDLE, SAMPLES
from aaf_desktop.gui import dialogs, help_pages
from aaf_desktop.gui.actions import shortcut_table
from aaf_desktop.model.errors import AafError

if TYPE_CHECKING:
    from aaf_desktop.gui.main_window import MainWindow

_RUNS = "EAGLE's JSON (*.json);;Compact run (*.aaf)"
_TABLES = "*.csv *.tsv *.jsonl"


class Commands:
    def __init__(self, window: MainWindow) -> None:
        self.window, self.workspace = window, window.workspace
        self._lab: Any = None

    def open(self) -> None:
        kinds = f"Runs, tables and studies (*.json *.aaf *.gz {_TABLES} *.aafstudy *.aafresults)"
        dialogs.choose_files(self.window, "Open", self.open_paths, kinds)

    def open_folder(self) -> None:
        dialogs.choose_folder(self.window, "Open a folder of runs", lambda p: self.open_paths([p]))

    def open_samples(self) -> None:
        self.open_paths([SAMPLES / "language"])

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Each file goes where its kind belongs. Judgments wait for the runs opened with them."""
        from aaf_desktop.files.formats.path_kinds import path_kind

        kinds = {path: path_kind(path) for path in paths}

        def of(kind: str) -> list[Path]:
            return [path for path in paths if kinds[path] == kind]

        def use_the_rest() -> None:
            for path in of("judgments"):
                self.workspace.use_gold(path)
            for path in of("rating"):
                from aaf_desktop.engine.saved_ratings import read_rating

                self.workspace.set_rating(read_rating(path))
            if of("results"):
                self.gold_standard(of("results"))

        for kind, use in (
            ("study", self._join),
            ("source", self._import),
            ("texts", self.explore),
        ):
            for path in of(kind):
                use(path)
        if of("runs"):
            self.workspace.open(of("runs"), use_the_rest)
        else:
            use_the_rest()

    def import_table(self) -> None:
        dialogs.choose_file(self.window, "Import n-best lists", self._import, f"Tables ({_TABLES})")

    def _import(self, path: Path) -> None:
        from aaf_desktop.gui.explore.import_dialog import import_paths

        import_paths(self.window, self.workspace, [path])

    def _save(
        self, title: str, name: str, filters: str, kind: OutputKind, work: Any, *, process: bool
    ) -> None:
        """Ask for a file, and write it in a job with `work(target, progress=...)`."""

        def start(target: Path) -> None:
            self.workspace.jobs.start(
                f"Saving {target.name}",
                partial(work, target),
                lambda _: self.workspace.said.emit(f"Saved {target}"),
                process=process,
            )

        inputs = (
            [block.file for block in self.workspace.dataset.blocks]
            if self.workspace.dataset
            else []
        )
        dialogs.choose_target(self.window, title, name, start, filters, kind=kind, inputs=inputs)

    def save_run(self) -> None:
        from aaf_desktop.files.runs import convert_run, run_file_name

        if (run := self.workspace.run) and self.workspace.file:
            work = partial(convert_run, self.workspace.file)
            self._save("Save run as", run_file_name(run), _RUNS, RUN, work, process=True)

    def export_best_paths(self) -> None:
        from aaf_desktop.report.export import BEST_PATHS, export_results

        dataset = self.workspace.dataset

        def work(target: Path, progress: Any) -> None:
            assert dataset
            export_results(dataset, target, lambda run: [self.workspace.rating_of(run)])

        filters = "CSV (*.csv);;JSON Lines (*.jsonl)"
        self._save(
            "Export the best paths", "best-paths.csv", filters, BEST_PATHS, work, process=False
        )

    def export_diagram(self) -> None:
        self.window.show_runs().show_tab("Tree").export()

    def switch_tree_view(self) -> None:
        self.window.show_runs().show_tab("Tree").switch_view()

    def export_ontologies(self) -> None:
        from aaf_desktop.agents.catalog import own_choice
        from aaf_desktop.agents.language.merging import MERGED_ONTOLOGIES, export_ontologies

        current, number = self.workspace.run, self.workspace.path
        if current and number is not None:
            choice = own_choice(current)
            folder = choice.options.get("ontologies") if choice else None
            work = partial(export_ontologies, current.path(number), ontologies=folder)
            filters = "Turtle (*.ttl);;RDF/XML (*.rdf)"
            self._save(
                "Export the ontologies",
                "ontologies.ttl",
                filters,
                MERGED_ONTOLOGIES,
                work,
                process=False,
            )

    def close_run(self) -> None:
        self.workspace.close_run()

    def close_all(self) -> None:
        self.workspace.show_data(None)

    def quit(self) -> None:
        self.window.close()

    def explore(self, texts: Path | None = None) -> None:
        if IS_BUNDLE:
            raise AafError("this edition has no agents", remedy="Install AAF Desktop with pip.")
        from aaf_desktop.gui.explore.explore_dialog import ExploreDialog

        ExploreDialog(self.window, self.workspace, texts).open()

    def what_if(self) -> None:
        from aaf_desktop.gui.explore.extend_dialogs import WhatIfDialog

        if self.workspace.run and self.workspace.path is not None:
            WhatIfDialog(self.window, self.workspace).open()

    def widen(self) -> None:
        from aaf_desktop.gui.explore.extend_dialogs import WidenDialog

        if self.workspace.run:
            WidenDialog(self.window, self.workspace).open()

    def best_path(self) -> None:
        if rated := self.workspace.rated:
            self.window.show_runs().go_to(rated.best)

    def greedy_path(self) -> None:
        if rated := self.workspace.rated:
            self.window.show_runs().go_to(rated.greedy)

    def find(self) -> None:
        self.window.show_runs().search.begin()

    def next_match(self, step: int) -> None:
        self.window.show_runs().search.step(step)

    def classify(self, positions: Sequence[int], *, only_unjudged: bool = False) -> None:
        from aaf_desktop.gui.study.actions import classify

        runs = self.workspace.dataset.take(positions) if self.workspace.dataset else None
        classify(self.window, self.workspace, runs, only_unjudged=only_unjudged)

    def classify_run(self) -> None:
        self.classify([] if self.workspace.position is None else [self.workspace.position])

    def classify_all(self) -> None:
        self.classify(range(len(self.workspace.dataset or ())))

    def new_study(self) -> None:
        from aaf_desktop.gui.study.actions import new_study

        new_study(self.window, self.workspace)

    def join_study(self) -> None:
        dialogs.choose_file(self.window, "Join a study", self._join, "Studies (*.aafstudy)")

    def _join(self, path: Path) -> None:
        from aaf_desktop.gui.study.join import join_study

        join_study(path, self.window)
        self.workspace.opened.emit([path])

    def gold_standard(self, files: Sequence[Path] = ()) -> None:
        from aaf_desktop.gui.study.actions import gold_standard

        gold_standard(self.window, self.workspace, files)

    def choose_gold(self) -> None:
        filters = f"Judgments (*.json {_TABLES})"
        dialogs.choose_file(self.window, "Use gold from a file", self.workspace.use_gold, filters)

    def adjust_weights(self) -> None:
        from aaf_desktop.gui.results.weights import show_weights

        show_weights(self.window, self.workspace)

    def export_report(self) -> None:
        self.window.show_runs().show_tab("Details").export_report()

    def lab(self, tool: str) -> None:
        def show(_: object) -> None:
            from aaf_desktop.gui.lab.page import LabWindow

            if self._lab is None:
                self._lab = LabWindow(self.workspace, self.window)
                self._lab.run_opened.connect(lambda: self.show_tab("Tree"))
            self._lab.show_tool(tool)
            self._lab.show()
            self._lab.raise_()

        self.workspace.jobs.start(
            "Opening the Lab",
            lambda progress: import_module("aaf_desktop.lab.tools"),
            show,
            key="lab",
        )

    def show_tab(self, name: str) -> None:
        self.window.show_runs().show_tab(name)

    def show_start(self) -> None:
        self.window.show_start()

    def show_shortcuts(self) -> None:
        help_pages.show_terms(self.window, shortcut_table(list(self.window.menu_actions)))

    def show_words(self) -> None:
        help_pages.show_terms(self.window, help_pages.WORDS)

    def show_about(self) -> None:
        dialogs.show_message(self.window, help_pages.ABOUT)
