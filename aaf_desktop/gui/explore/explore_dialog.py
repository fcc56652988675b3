"""The Explore dialog: texts, a pipeline and a plan, with the paths or the spending to expect."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QScrollArea, QTabWidget, QWidget

from aaf_desktop.agents.batch_request import BatchRequest
from aaf_desktop.agents.chat.endpoint import Endpoint
from aaf_desktop.agents.chat.forecast import Forecast, endpoints_in, estimate_unpaid
from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.plugins import plugin_names
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import counted, normal
from aaf_desktop.exploring.batches import tasks
from aaf_desktop.exploring.batches.worker import Worker
from aaf_desktop.exploring.explorer import rounded
from aaf_desktop.files.decoding import stem_of
from aaf_desktop.files.outputs import UNMARKED
from aaf_desktop.files.places import runs_folder
from aaf_desktop.files.writing import write_text
from aaf_desktop.gui.explore.chat_fields import ChatFields
from aaf_desktop.gui.explore.fields import Form, PresetField, StrategyField, named_box, number_box
from aaf_desktop.gui.jobs import Job, JobRunner
from aaf_desktop.gui.parts.dialogs import PathField, choose_target
from aaf_desktop.gui.parts.widgets import button, column, fit_to_screen, label, panel, row

_OWN_FILE = "Your own, from a YAML file"
_CHAT = "A language model on a chat server"
_BUILT_IN = {"Senses, topics and ontologies": "language", "Question answering": "qa"}
_PROMPTS: dict[str | None, str] = {
    "language": "Type any English sentence",
    "qa": "Ask about the corpus; of the sample, try: Who invented the paper coffee filter?",
}
_PAUSE_MILLISECONDS = 400
_HEIGHT, _HEIGHT_FOR_CHAT = 440, 640


class ExploreDialog(Form):
    """Only the built-in agents are called for the estimate unasked; the user's may cost money.

    A chat step is never called for it, and starts only once its forecast has been shown.
    """

    def __init__(
        self,
        parent: QWidget,
        jobs: JobRunner,
        start: Callable[[BatchRequest], object],
        texts: Path | None = None,
    ) -> None:
        super().__init__(parent, "Explore", "Explore", self._explore)
        self._jobs, self._start = jobs, start
        self._worker = Worker()
        self._job: Job | None = None
        self._outdated = False
        self._foreseen: tuple[BatchRequest, list[Endpoint]] | None = None
        self._wants_to_start = False
        self.layers: dict[str, StrategyField] = {}
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._estimate)
        self._ticker = QTimer(self, interval=200)
        self._ticker.timeout.connect(self._show_progress)
        tabs = QTabWidget()
        tabs.setAccessibleName("Settings")
        for title, form in (
            ("Text", self._text_form()),
            ("Per layer", self._layers_form()),
            ("Advanced", self._advanced_form()),
        ):
            form.setContentsMargins(4, 12, 4, 4)
            scroll = QScrollArea(widgetResizable=True)
            scroll.setFrameShape(QScrollArea.Shape.NoFrame)
            scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            scroll.setWidget(panel(form))
            tabs.addTab(scroll, title)
        self.tabs = tabs
        self.sent_to = label()
        self.sent_to.setAccessibleName("Where the texts will be sent")
        self.setLayout(column(tabs, self.sent_to, self.footer(), margin=14, grow=tabs))
        self.resize(720, _HEIGHT)
        self.file.set_path(texts)
        for field in (
            self.file,
            self.preset,
            self.own_file,
            self.ontologies,
            self.corpus,
            self.model,
            self.chat,
        ):
            field.changed.connect(self._changed)
        limited = (box.valueChanged for box in (self.limit, self.max_calls, self.max_tokens))
        for signal in (self.text.textChanged, self.spoken.toggled, *limited):
            signal.connect(self._changed)
        for signal in (self.pipeline.currentIndexChanged, self.own_file.changed):
            signal.connect(self._pipeline_changed)
        self.finished.connect(self._stop)
        self.text.setFocus()
        self._pipeline_changed()

    def go_on_from(self, last: BatchRequest) -> None:
        """Cached replies serve only the very same step, which nobody should have to type twice."""
        if last.chat:
            self.chat.fill_in(last.chat)
            self.pipeline.setCurrentText(_CHAT)
        elif last.pipeline.endswith((".yaml", ".yml")):
            self.own_file.set_path(last.pipeline)
            self.pipeline.setCurrentText(_OWN_FILE)
        else:
            return
        self.file.set_path(self.file.path() or last.file)
        self.cached.setChecked(last.is_cached)
        self.concurrency.setValue(last.concurrency)
        self.max_calls.setValue(last.max_calls or 0)
        self.max_tokens.setValue(last.max_tokens or 0)

    def _text_form(self) -> QFormLayout:
        self.text = QLineEdit()
        self.text.setAccessibleName("Text")
        self.text.setMaxLength(2 * limits.TEXT_CHARACTERS)
        self.file = PathField("File of texts", hint="One per line, CSV (id, text) or JSON")
        pipelines = [*_BUILT_IN, _CHAT, *plugin_names("pipelines"), _OWN_FILE]
        self.pipeline = named_box("Pipeline", pipelines)
        self.own_file = PathField("Pipeline file", hint="It runs the code that it names")
        self.ontologies = PathField("Ontologies", folder=True, hint="The built-in twelve")
        self.corpus = PathField(
            "Corpus", hint="The sample; or a SQuAD file, or type a folder of texts"
        )
        self.preset = PresetField(("automatic", "What the pipeline sets, or else beam."))
        self.preset.box.setCurrentText("beam")
        self.ask = button("Estimate the paths", self._estimate)
        self.save_chat = button("Save as a pipeline file…", self._save_chat)
        self._saving = panel(row(self.save_chat, None))
        self._form = form = QFormLayout()
        form.addRow("&Text", self.text)
        form.addRow("or a &file", self.file)
        form.addRow("&Pipeline", self.pipeline)
        form.addRow("Pipeline fi&le", self.own_file)
        form.addRow("&Ontologies", self.ontologies)
        form.addRow("&Corpus", self.corpus)
        self.chat = ChatFields(form)
        form.addRow("P&reset", self.preset)
        form.addRow("", self.ask)
        form.addRow("", self._saving)
        return form

    def _layers_form(self) -> QFormLayout:
        self._layer_rows = form = QFormLayout()
        self._layer_hint = label(role="muted")
        form.addRow(self._layer_hint)
        return form

    def _advanced_form(self) -> QFormLayout:
        self.folder = PathField("Folder for the runs", folder=True, hint=str(runs_folder()))
        self.model = PathField("Model folder", folder=True, hint="Downloaded on first use")
        self.workers = number_box("Workers", 1, 1, os.cpu_count() or 1)
        self.limit = number_box("Path limit", limits.PATHS, 1)
        self.spoken = QCheckBox("The texts are transcripts of speech")
        self.cached = QCheckBox("Keep the agents' answers on disk, for slow or paid agents")
        self.retries = number_box("Retries", 0, 0, 20)
        self.max_calls = number_box("Call limit", 0)
        self.max_tokens = number_box("Token limit", 0)
        self.concurrency = number_box("Calls at once", 1, 1, limits.CONCURRENCY)
        self.retries.setSpecialValueText("as the agent says")
        for box in (self.max_calls, self.max_tokens):
            box.setSpecialValueText("none")
        form = QFormLayout()
        form.addRow("&Save in", self.folder)
        form.addRow("&Model folder", self.model)
        form.addRow("&Workers", self.workers)
        form.addRow("Calls at &once", self.concurrency)
        form.addRow("Path &limit", self.limit)
        form.addRow("&Call limit", self.max_calls)
        form.addRow("To&ken limit", self.max_tokens)
        form.addRow("&Retries", self.retries)
        form.addRow("", self.cached)
        form.addRow("", self.spoken)
        return form

    @property
    def _built_in(self) -> str | None:
        return _BUILT_IN.get(self.pipeline.currentText())

    @property
    def _is_chat(self) -> bool:
        return self.pipeline.currentText() == _CHAT

    def _pipeline_changed(self) -> None:
        self.text.setPlaceholderText(_PROMPTS.get(self._built_in, "Type a text"))
        self._form.setRowVisible(self.own_file, self.pipeline.currentText() == _OWN_FILE)
        self._form.setRowVisible(self.ontologies, self._built_in == "language")
        self._form.setRowVisible(self.corpus, self._built_in == "qa")
        self._form.setRowVisible(self.ask, not (self._built_in or self._is_chat))
        self._form.setRowVisible(self._saving, self._is_chat)
        self.chat.show(self._is_chat)
        if self._is_chat and self.height() < _HEIGHT_FOR_CHAT:
            fit_to_screen(self, self.width(), _HEIGHT_FOR_CHAT)
        if self.preset.box.currentIndex() < 2:
            self.preset.box.setCurrentIndex(int(bool(self._built_in)))
        self._show_layers([])
        self._changed()

    def _show_layers(self, names: Sequence[str]) -> None:
        waiting = "The layers appear when the pipeline is loaded for the estimate."
        self._layer_hint.setText("Give a layer a strategy of its own." if names else waiting)
        if list(self.layers) != list(names):
            for field in self.layers.values():
                self._layer_rows.removeRow(field)
            self.layers = {name: StrategyField(name) for name in names}
            for name, field in self.layers.items():
                self._layer_rows.addRow(label(name, wrap=False), field)
                field.changed.connect(self._changed)

    def _changed(self) -> None:
        self.text.setEnabled(self.file.path() is None)
        self.say("")
        self._foreseen, self._wants_to_start = None, False
        self._show_endpoints(self._endpoints())
        if self._built_in or (self._is_chat and self.chat.is_filled_in):
            self._pause.start()
        else:
            self._pause.stop()

    def _endpoints(self) -> list[Endpoint]:
        """A mistake in them is told by the estimate or the batch, which meet it too."""
        with suppress(AafError):
            if self._is_chat:
                return [self.chat.endpoint()]
            if self.pipeline.currentText() == _OWN_FILE and (file := self.own_file.path()):
                return endpoints_in(file)
        return []

    def _show_endpoints(self, endpoints: Sequence[Endpoint]) -> None:
        places = "; and to ".join(dict.fromkeys(endpoint.described() for endpoint in endpoints))
        self.sent_to.setText(f"The texts will be sent to {places}." if places else "")
        self.sent_to.setVisible(bool(places))
        self.ask.setText("Estimate the spending" if places else "Estimate the paths")

    def _save_chat(self) -> None:
        try:
            content = self.chat.step().as_yaml()
        except AafError as error:
            self.say(error, error=True)
            return
        save = partial(write_text, text=content)
        choose_target(self, "Save the pipeline", "chat.yaml", save, "YAML (*.yaml)", kind=UNMARKED)

    def _request(self) -> BatchRequest:
        fields = {"language": {"ontologies": self.ontologies}, "qa": {"corpus": self.corpus}}
        name, options = self.pipeline.currentText(), {}
        if self._built_in:
            name, given = self._built_in, fields[self._built_in] | {"model": self.model}
            options = {key: _absolute(p) for key, field in given.items() if (p := field.path())}
        elif name == _OWN_FILE:
            if not (own_file := self.own_file.path()):
                raise AafError("choose the pipeline's file")
            name = _absolute(own_file)
        file = self.file.path()
        folder = self.folder.path() or (runs_folder() / stem_of(file) if file else runs_folder())
        return BatchRequest(
            folder=str(folder.absolute()),
            file=_absolute(file) if file else None,
            text=normal(self.text.text()).strip(),
            pipeline=name,
            options=options,
            chat=self.chat.step() if self._is_chat else None,
            preset=self.preset.preset,
            layers={
                n: asdict(own) for n, field in self.layers.items() if (own := field.strategy())
            },
            budget=self.preset.budget,
            lead=self.preset.lead,
            seed=self.preset.seed,
            limit=self.limit.value(),
            mode="spoken" if self.spoken.isChecked() else "written",
            is_cached=self.cached.isChecked(),
            retries=self.retries.value(),
            max_calls=self.max_calls.value() or None,
            max_tokens=self.max_tokens.value() or None,
            workers=self.workers.value(),
            concurrency=self.concurrency.value(),
        )

    def _estimate(self) -> None:
        """One estimate runs at a time, in a worker that keeps the pipeline loaded."""
        if self._job in self._jobs.running:
            self._outdated = True
            return
        try:
            request = self._request()
            texts, source = request.texts(), request.source()
            order = tasks.BatchSettings(source, request.plan(), 0)
        except AafError as error:
            self.say(error, error=True)
            return
        if self._built_in:
            order = replace(order, token=repr(source))
        estimate = tasks.estimate if self._built_in else estimate_unpaid
        self._outdated = False
        self._job = self._jobs.start(
            "Estimating",
            partial(self._worker.call, partial(estimate, order, texts)),
            partial(self._show_estimate, request, len(texts)),
            failed=self._show_failure,
        )
        self._ticker.start()

    def _show_progress(self) -> None:
        if self._job and self._job in self._jobs.running:
            message, done, total = self._job.state
            self.say(f"{message} ({done / total:.0%})…" if total else "Estimating…")

    def _show_failure(self, error: BaseException) -> None:
        self._ticker.stop()
        self.say(str(error).strip().rpartition("\n")[2], error=True)
        if self._outdated:
            self._estimate()

    def _show_estimate(
        self, request: BatchRequest, texts: int, estimate: tasks.PathEstimate | Forecast
    ) -> None:
        self._ticker.stop()
        self._show_layers(estimate.branching)
        if isinstance(estimate, Forecast):
            self._show_forecast(request, texts, estimate)
        else:
            self._show_paths(texts, estimate)
        if self._outdated:
            self._estimate()

    def _show_forecast(self, request: BatchRequest, texts: int, forecast: Forecast) -> None:
        self._foreseen = request, forecast.endpoints
        self._show_endpoints(forecast.endpoints)
        again = " Press Explore again to start." if self._wants_to_start else ""
        spending = forecast.sentence(request.max_calls, request.max_tokens)
        self.say(spending + again if texts else "")

    def _show_paths(self, texts: int, estimate: tasks.PathEstimate) -> None:
        too_many = estimate.largest > self.limit.value()
        paths = f"About {rounded(estimate.paths)} paths" if estimate.paths > 1 else "One path"
        among = f" in {counted(texts, 'text')}" if texts > 1 else ""
        advice = ", which is beyond the limit. Choose beam, top-x or random" if too_many else ""
        self.say(f"{paths}{among}{advice}." if texts else "", error=too_many)

    def _stop(self) -> None:
        self._pause.stop()
        self._ticker.stop()
        job, worker = self._job, self._worker

        def end_worker(progress: Progress) -> None:
            if job and job.thread:
                job.thread.join()
            worker.close()

        if job:
            job.cancel()
            self._jobs.start("Ending the estimate", end_worker)

    def _explore(self) -> None:
        request, endpoints = self._request(), self._endpoints()
        if endpoints and self._foreseen != (request, endpoints) and request.texts():
            self._wants_to_start = True
            self._pause.stop()
            self._estimate()
            return
        self._start(request)
        self.accept()


def _absolute(path: Path) -> str:
    """What is no file here, such as a model's name, stays as it was typed."""
    return str(path.absolute() if path.exists() else path)
