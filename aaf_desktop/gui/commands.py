"""What each action does. Dialogs and other windows are imported when they are first needed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QWidget

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.files.places import IS_BUNDLE
from aaf_desktop.gui.annotate_commands import AnnotateCommands
from aaf_desktop.gui.loading import open_gold
from aaf_desktop.gui.pages import Pages
from aaf_desktop.gui.parts import dialogs
from aaf_desktop.gui.parts.dialogs import JUDGMENT_FILTERS
from aaf_desktop.gui.parts.notices import NoticeBanner
from aaf_desktop.gui.save_commands import SaveCommands
from aaf_desktop.gui.selection_commands import SelectionCommands
from aaf_desktop.gui.settings import Settings
from aaf_desktop.gui.start_page import LANGUAGE, SPOKEN_COMMANDS, StartPage
from aaf_desktop.gui.work_memory import WorkMemory
from aaf_desktop.gui.workspace import Workspace

if TYPE_CHECKING:
    from aaf_desktop.agents.batch_request import BatchRequest

_BATCH = "batch"  # its name in the settings


class Commands:
    """It makes the pages, since their buttons call it as the menus do."""

    def __init__(self, window: QWidget, workspace: Workspace, settings: Settings) -> None:
        self.window, self.workspace, self._settings = window, workspace, settings
        self.pages = Pages(workspace, StartPage(self, workspace.jobs), self, settings)
        self.memory = WorkMemory(workspace, self.pages, settings)
        self.saving = SaveCommands(window, workspace)
        self.annotating = AnnotateCommands(window, workspace, self.pages)
        self.listed = SelectionCommands(window, workspace, self.saving)
        self.banner = NoticeBanner()
        self._lab: Any = None
        self._batches_running = 0
        self._last_batch: BatchRequest | None = None

    def open(self) -> None:
        dialogs.choose_files(self.window, "Open", self.open_paths)

    def open_folder(self) -> None:
        dialogs.choose_folder(self.window, "Open a folder", lambda path: self.open_paths([path]))

    def open_demo(self) -> None:
        other = partial(self.open_paths, [LANGUAGE])
        self.open_paths([SPOKEN_COMMANDS])
        self.banner.offer(
            "This sample has 200 spoken commands, heard by Whisper and given an intent. "
            "Another has twelve sentences, with word senses, topics and ontologies.",
            "Open the sentences",
            other,
        )

        def withdraw() -> None:
            if self.workspace.data:  # else it is the sample itself that arrives
                self.banner.withdraw(other)

        self.workspace.leaving.connect(withdraw)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Each file goes where its kind belongs. Gold waits for the runs opened with it."""
        if [path.resolve() for path in paths] == [SPOKEN_COMMANDS.resolve()]:
            self.workspace.jobs.start("Opening the sample", _spoken_sample, self.open_paths)
            return
        from aaf_desktop.sources.path_kinds import path_kind

        kinds = {path: path_kind(path) for path in paths}

        def of(*wanted: str) -> list[Path]:
            return [path for path in paths if kinds[path] in wanted]

        # Plain lines are texts to explore, unless they come with the data that they are about.
        references = of("references", "texts") if of("runs") else of("references")

        def use_the_rest() -> None:
            for path in of("judgments") if of("source") else [*of("judgments"), *references]:
                open_gold(self.workspace, path, is_references=path in references)
            for path in of("rating"):
                from aaf_desktop.ratings.saved_ratings import read_rating

                self.workspace.set_rating(read_rating(path))
            if of("results"):
                self.gold_standard(of("results"))

        for path in of("study"):
            self._join(path)
        if of("source"):
            self._import(of("source", "texts", "references"))
        elif not of("runs"):
            for path in of("texts"):
                self.explore(path)
        if of("runs"):
            self.banner.forget_notices()
            self.memory.open(of("runs"), use_the_rest)
        else:
            use_the_rest()

    def import_lists(self) -> None:
        dialogs.choose_files(self.window, "Import n-best lists", self._import)

    def _import(self, paths: Sequence[Path]) -> None:
        from aaf_desktop.gui.explore.import_dialog import import_paths

        self.banner.forget_notices()
        import_paths(self.window, self.workspace, paths).noticed.connect(self.banner.note_as_said)

    def export_diagram(self) -> None:
        self.pages.show_tab("Tree").export()

    def switch_tree_view(self) -> None:
        self.pages.show_tab("Tree").switch_view()

    def show_reader(self) -> None:
        tree = self.pages.show_tab("Tree")
        tree.show_view(tree.reader)

    def close_all(self) -> None:
        self.banner.forget_notices()
        self.workspace.show_data(None)

    def explore(self, texts: Path | None = None) -> None:
        if IS_BUNDLE:
            raise AafError("this edition has no agents", remedy="Install AAF Desktop with pip.")
        from aaf_desktop.gui.explore.explore_dialog import ExploreDialog

        dialog = ExploreDialog(self.window, self.workspace.jobs, self._run_batch, texts)
        if self._last_batch:
            dialog.go_on_from(self._last_batch)
        dialog.open()

    def _run_batch(self, request: BatchRequest) -> None:
        from aaf_desktop.gui.explore.running_batch import RunningBatch

        self._last_batch = request
        batch = RunningBatch(self.workspace, request)
        if request.file:
            self._settings.keep_record(_BATCH, request)
            self._batches_running += 1
            batch.ended.connect(partial(self._end_batch, request))

    def _end_batch(self, request: BatchRequest, is_complete: bool) -> None:
        self._batches_running -= 1
        if not (is_complete and self._batches_running):
            self._settings.keep_record(_BATCH, None if is_complete else request)
            self.offer_to_resume()

    def offer_to_resume(self) -> None:
        """A batch may call paid agents, so it never goes on by itself."""
        batch = self._settings.record(_BATCH, dict)
        if batch and not IS_BUNDLE:
            self.banner.offer(
                f"Exploring {Path(str(batch.get('file'))).name} is not finished. Its runs so far "
                "are kept.",
                "Resume",
                self._resume,
                partial(self._settings.keep_record, _BATCH, None),
            )

    def _resume(self) -> None:
        from aaf_desktop.agents.batch_request import BatchRequest

        if request := self._settings.record(_BATCH, BatchRequest):
            self._run_batch(request)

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
            self.pages.show_runs().go_to(rated.best)

    def greedy_path(self) -> None:
        if rated := self.workspace.rated:
            self.pages.show_runs().go_to(rated.greedy)

    def find(self) -> None:
        self.pages.show_runs().begin_search()

    def next_match(self, step: int) -> None:
        self.pages.show_runs().search.step(step)

    def show_texts(self) -> None:
        self.pages.show_runs().show_texts()

    def choose_columns(self) -> None:
        self.show_texts()
        self.pages.show_runs().texts.choose_columns()

    def next_text(self, step: int) -> None:
        page = self.pages.show_runs()
        page.texts.step(step)
        page.show_current_text()

    def classify(self, positions: Sequence[int], *, only_unjudged: bool = False) -> None:
        from aaf_desktop.gui.study.actions import classify

        runs = self.workspace.dataset.take(positions) if self.workspace.dataset else None
        classify(self.window, self.workspace, runs, only_unjudged=only_unjudged)

    def classify_run(self) -> None:
        self.classify([] if self.workspace.position is None else [self.workspace.position])

    def classify_all(self) -> None:
        from aaf_desktop.gui.study.actions import classify

        classify(self.window, self.workspace, self.workspace.dataset)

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
        filters = JUDGMENT_FILTERS
        dialogs.choose_file(
            self.window, "Use judgments", partial(open_gold, self.workspace), filters
        )

    def choose_references(self) -> None:
        use = partial(open_gold, self.workspace, is_references=True)
        dialogs.choose_file(self.window, "Use references", use)

    def toggle_normalising(self) -> None:
        self.workspace.choose(normalise=not self.workspace.choice.normalise)

    def learn_rating(self) -> None:
        def show(_: object) -> None:
            from aaf_desktop.gui.next_steps.learning import LearnDialog

            if self.workspace.data:
                LearnDialog(self.window, self.workspace).show()

        self._load("Getting ready to learn", "aaf_desktop.api.learning", show)

    def add_opinion(self) -> None:
        from aaf_desktop.gui.next_steps.opinion import OpinionDialog

        OpinionDialog(self.window, self.workspace, lambda file: self.open_paths([file])).show()

    def compare_with(self) -> None:
        from aaf_desktop.gui.next_steps.comparing import CompareDialog

        CompareDialog(self.window, self.workspace, self.pages.show_runs()).show()

    def adjust_weights(self) -> None:
        from aaf_desktop.gui.results.weights import show_weights

        show_weights(self.window, self.workspace)

    def export_report(self) -> None:
        from aaf_desktop.gui.results.report_export import export_report

        export_report(self.window, self.workspace)

    def lab(self, tool: str) -> None:
        def show(_: object) -> None:
            from aaf_desktop.gui.lab.page import LabWindow

            if self._lab is None:
                self._lab = LabWindow(self.workspace, self.window)
                self._lab.run_opened.connect(lambda: self.show_tab("Tree"))
            self._lab.show_tool(tool)
            self._lab.show()
            self._lab.raise_()

        self._load("Opening the Lab", "aaf_desktop.lab.tools", show)

    def _load(self, title: str, module: str, then: Callable[[object], object]) -> None:
        """For modules that take so long to import that the window would stand still."""
        self.workspace.jobs.start(title, lambda progress: import_module(module), then, key=module)

    def show_tab(self, name: str) -> None:
        self.pages.show_tab(name)


def _spoken_sample(progress: Progress) -> list[Path]:
    from aaf_desktop.window_state.spoken_sample import spoken_sample_file

    return [spoken_sample_file(progress)]
