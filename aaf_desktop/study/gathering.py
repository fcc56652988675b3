"""Reading the files that came back: results, EAGLE's labels, and the study's key."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from aaf_desktop.files.json_files import kind_of, read_json
from aaf_desktop.files.judgments import eagle_verdicts, is_eagle_judgments
from aaf_desktop.files.text import reading, suffix_of
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Verdicts, text_key
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.run import Run
from aaf_desktop.model.words import natural_key
from aaf_desktop.study.eagle_labels import EAGLE_SUFFIX, import_labels
from aaf_desktop.study.panel import Panel, Participant
from aaf_desktop.study.participation import participant_key
from aaf_desktop.study.results import StudyResults, results_from
from aaf_desktop.study.study_file import (
    KEY_SUFFIX,
    RESULTS_SUFFIX,
    AnswerKey,
    kept_key_path,
    key_from,
)


def gather(
    paths: Sequence[Path], runs: Iterable[Run] = (), *, progress: Progress = quiet
) -> tuple[Panel, list[AafError]]:
    """Read files and folders. A bad file costs only itself, and adds an error that names it.

    EAGLE's labels name no text. It is found among the results, the `runs`, and a run that lies
    beside the labels.
    """
    gathered, errors = _Gathered(), []
    files = list(_files(paths))
    for position, path in enumerate(files):
        progress(f"Reading {path.name}", position, len(files))
        try:
            with reading(path):
                gathered.read(path)
        except AafError as error:
            errors.append(error)
    return gathered.panel(runs, errors, progress), errors


def read_panel(
    paths: Sequence[Path], runs: Iterable[Run] = (), *, progress: Progress = quiet
) -> Panel:
    """Like `gather`, but any bad file is an error."""
    panel, errors = gather(paths, runs, progress=progress)
    if errors:
        raise errors[0]
    if not panel.participants:
        raise AafError("there are no results here", file=", ".join(map(str, paths)))
    return panel


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        inside = [
            file
            for file in (path.rglob("*") if path.is_dir() else ())
            if suffix_of(file) == RESULTS_SUFFIX or EAGLE_SUFFIX in file.name.lower()
            if not file.name.startswith(".")
        ]
        yield from sorted(inside, key=lambda file: natural_key(str(file))) or [path]


class _Gathered:
    def __init__(self) -> None:
        self.results: dict[tuple[str, int], tuple[Path, StudyResults]] = {}
        self.labels: dict[Path, tuple[Path, Verdicts]] = {}
        self.keys: list[tuple[Path, AnswerKey]] = []
        self.notices: list[str] = []

    @property
    def first(self) -> StudyResults | None:
        return next((results for _, results in self.results.values()), None)

    def read(self, path: Path) -> None:
        if path.is_dir():
            raise AafError(f"there are no *{RESULTS_SUFFIX} or *{EAGLE_SUFFIX} files here")
        document = read_json(path)
        if is_eagle_judgments(document):
            if path.resolve() in self.labels:
                raise AafError("this file is given twice", remedy="Give it once.")
            self.labels[path.resolve()] = path, eagle_verdicts(document)
        elif kind_of(document) == "key":
            self.keys.append((path, key_from(document)))
        else:
            self._add(path, results_from(document))

    def _add(self, path: Path, results: StudyResults) -> None:
        if self.first and self.first.study != results.study:
            raise AafError(
                f'these results are from another study ("{results.title}", {results.study}) than '
                f'the others ("{self.first.title}", {self.first.study})',
                remedy="Merge each study by itself.",
            )
        who = participant_key(results.participant), results.part
        if who in self.results:
            other, earlier = self.results[who]
            there, here = (sum(bool(r.verdict) for _, r in x.replies()) for x in (earlier, results))
            raise AafError(
                f'the participant "{results.participant}" is imported twice: with {there:,} '
                f"answers from {other}, and with {here:,} from this file",
                remedy="Keep one of the two.",
            )
        self.results[who] = path, results

    def panel(self, runs: Iterable[Run], errors: list[AafError], progress: Progress) -> Panel:
        people: dict[str, Participant] = {}
        layers: dict[str, Sequence[str]] = {}
        for (who, _), (path, results) in self.results.items():
            so_far = people.get(who) or Participant(results.participant, [], {})
            replies = {
                q: a or so_far.questionnaire.get(q, "") for q, a in results.questionnaire.items()
            }
            answers = {**so_far.replies, **dict(results.replies())}
            people[who] = Participant(so_far.name, [*so_far.files, path], answers, replies)
            layers |= {text_key(text.text): text.layers for text in results.texts}
        participants = list(people.values())
        if self.labels:
            imported = import_labels(self.labels.values(), participants, runs, progress)
            participants += imported.participants
            layers = {**imported.layers, **layers}
            errors += imported.errors
            self.notices += imported.notices
        first = self.first
        study, title = (first.study, first.title) if first else ("", "")
        key_files = [path for path, key in self.keys if study in ("", key.study)]
        return Panel(participants, study, title, layers, self._key(errors), self.notices, key_files)

    def _key(self, errors: list[AafError]) -> AnswerKey | None:
        study = self.first.study if self.first else ""
        errors += [
            AafError("this key belongs to another study", file=path)
            for path, key in self.keys
            if study and key.study != study
        ]
        keys = [key for _, key in self.keys]
        if not (self.first and self.first.keyed):
            return None
        folders = dict.fromkeys(path.parent for path, _ in self.results.values())
        nearby = [path for folder in folders for path in folder.glob(f"*{KEY_SUFFIX}")]
        for path in (*nearby, kept_key_path(study)):
            with suppress(AafError):
                keys.append(key_from(read_json(path)))
        found = next((key for key in keys if key.study == study), None)
        if found is None:
            self.notices.append(
                f"The study's key (*{KEY_SUFFIX}) was not found, so attention checks and "
                "pre-classified hypotheses are left out. Import it with the results."
            )
        return found
