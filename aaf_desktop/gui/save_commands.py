"""What the File menu saves and exports."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from aaf_desktop.basics.progress import Progress
from aaf_desktop.files.outputs import RUN, OutputKind
from aaf_desktop.gui.parts.dialogs import TABLE_FILTERS, choose_target
from aaf_desktop.gui.workspace import Workspace


class SaveCommands:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace

    def _save(
        self,
        title: str,
        name: str,
        filters: str,
        kind: OutputKind,
        work: Callable[..., object],
        *,
        process: bool = False,
    ) -> None:
        """Ask for a file, and write it in a job with `work(target, progress=...)`."""
        workspace = self._workspace

        def start(target: Path) -> None:
            workspace.jobs.start(
                f"Saving {target.name}",
                partial(work, target),
                lambda _: workspace.said.emit(f"Saved {target}"),
                process=process,
                is_costly=True,
            )

        inputs = workspace.data.files if workspace.data else []
        choose_target(self._window, title, name, start, filters, kind=kind, inputs=inputs)

    def save_run(self) -> None:
        from aaf_desktop.stores.runs.run_files import convert_run, run_file_name, save_run
        from aaf_desktop.stores.store import names_dataset_file

        run, file = self._workspace.run, self._workspace.file
        if run is None:
            return
        filters = "EAGLE's JSON (*.json);;Compact run (*.aaf)"
        save = partial(self._save, "Save run as", run_file_name(run), filters, RUN)
        if file and not names_dataset_file(file):  # it may be huge, and a worker can read it itself
            save(partial(convert_run, file), process=True)
        else:
            save(partial(save_run, run))

    def export_best_paths(self) -> None:
        from aaf_desktop.views.chosen_paths import BEST_PATHS, export_results

        workspace = self._workspace
        if (dataset := workspace.dataset) is None:
            return

        def work(target: Path, progress: Progress) -> None:
            export_results(dataset, target, lambda run: [workspace.bound_rating_of(run)])

        filters = f"{TABLE_FILTERS};;JSON Lines (*.jsonl)"
        self._save("Export the best paths", "best-paths.csv", filters, BEST_PATHS, work)

    def export_listed_texts(self) -> None:
        from aaf_desktop.views.text_rows import TEXT_ROWS, save_text_rows

        diagnosis, listed = self._workspace.annotated_diagnosis, self._workspace.listed
        if listed is None or not len(listed.rows):
            self._workspace.said.emit("No text is listed.")
        elif diagnosis is None or self._workspace.findings.is_pending:
            self._workspace.said.emit("The texts are not measured yet.")
        else:

            def work(target: Path, progress: Progress) -> None:
                save_text_rows(diagnosis, target, listed.rows.tolist())

            self._save("Export the listed texts", "texts.csv", TABLE_FILTERS, TEXT_ROWS, work)

    def export_ontologies(self) -> None:
        from aaf_desktop.agents.catalog import own_choice
        from aaf_desktop.agents.language.merging import MERGED_ONTOLOGIES, export_ontologies

        run, number = self._workspace.run, self._workspace.path
        if run and number is not None:
            choice = own_choice(run)
            folder = choice.options.get("ontologies") if choice else None
            work = partial(export_ontologies, run.path(number), ontologies=folder)
            filters = "Turtle (*.ttl);;RDF/XML (*.rdf)"
            self._save("Export the ontologies", "ontologies.ttl", filters, MERGED_ONTOLOGIES, work)
