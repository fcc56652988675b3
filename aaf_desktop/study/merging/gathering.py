"""Reading the files that came back: results, tables of labels, EAGLE's labels, and the key."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted, natural_key
from aaf_desktop.files.decoding import first_text, reading, suffix_of
from aaf_desktop.files.json_files import kind_of, read_json
from aaf_desktop.files.parquet import is_parquet
from aaf_desktop.files.tables.table_files import JSON_LINES
from aaf_desktop.stores.gold.judgment_forms import eagle_verdicts, is_eagle_judgments
from aaf_desktop.study.asking.participation import participant_key
from aaf_desktop.study.identity import are_other_texts, words_by_id
from aaf_desktop.study.making.question_table import studies_near
from aaf_desktop.study.material import key_from_file, question_id
from aaf_desktop.study.merging.eagle_labels import EAGLE_SUFFIX, import_labels
from aaf_desktop.study.merging.label_tables import LabelRow, asked_in, read_label_table, workers_of
from aaf_desktop.study.merging.participants import GatheredAnswers, Participant
from aaf_desktop.study.results import StudyResults, results_from
from aaf_desktop.study.study_file import (
    KEY_SUFFIX,
    RESULTS_SUFFIX,
    AnswerKey,
    Study,
    kept_key_path,
    key_from,
    study_from,
)
from aaf_desktop.trees.gold.judgments import Verdicts
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import TextKey

_ITEM_LENGTH = 16  # of the names in our tables of questions


def gather(
    paths: Sequence[Path], runs: Iterable[Run] = (), *, progress: Progress = quiet
) -> tuple[GatheredAnswers, list[AafError]]:
    """Read files and folders. A bad file costs only itself, and adds an error that names it.

    EAGLE's labels name no text. It is found among the results, the `runs`, and a run that lies
    beside the labels. A table's items are found in a study that is given, beside it, or kept.
    """
    collected, errors = _AnswerFiles(), []
    files = list(_files(paths))
    for position, path in enumerate(files):
        progress(f"Reading {path.name}", position, len(files))
        try:
            with reading(path):
                collected.read(path)
        except AafError as error:
            errors.append(error)
    return collected.answers(runs, errors, progress), errors


def read_answers(
    paths: Sequence[Path], runs: Iterable[Run] = (), *, progress: Progress = quiet
) -> GatheredAnswers:
    """Like `gather`, but any bad file is an error."""
    gathered, errors = gather(paths, runs, progress=progress)
    if errors:
        raise errors[0]
    if not gathered.participants:
        raise AafError("there are no results here", file=", ".join(map(str, paths)))
    return gathered


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        inside = [
            file
            for file in (path.rglob("*") if path.is_dir() else ())
            if suffix_of(file) == RESULTS_SUFFIX or EAGLE_SUFFIX in file.name.lower()
            if not file.name.startswith(".")
        ]
        yield from sorted(inside, key=lambda file: natural_key(str(file))) or [path]


def _is_table(path: Path) -> bool:
    """All our own files, and EAGLE's, are one JSON object."""
    if suffix_of(path) in (RESULTS_SUFFIX, KEY_SUFFIX) or EAGLE_SUFFIX in path.name.lower():
        return False
    is_object = first_text(path, 2**10).lstrip("\ufeff \t\r\n").startswith("{")
    return suffix_of(path) in JSON_LINES or is_parquet(path) or not is_object


class _AnswerFiles:
    def __init__(self) -> None:
        self.results: dict[tuple[str, int, int], tuple[Path, StudyResults]] = {}
        self.labels: dict[Path, tuple[Path, Verdicts]] = {}
        self.keys: list[tuple[Path, AnswerKey]] = []
        self.tables: dict[Path, list[LabelRow]] = {}
        self.studies: dict[Path, Study] = {}
        self.notices: list[str] = []
        self.words: dict[str, str] = {}

    @property
    def first(self) -> StudyResults | None:
        return next((results for _, results in self.results.values()), None)

    def read(self, path: Path) -> None:
        if path.is_dir():
            raise AafError(f"there are no *{RESULTS_SUFFIX} or *{EAGLE_SUFFIX} files here")
        if _is_table(path):
            self.tables[path] = read_label_table(path)
            return
        document = read_json(path)
        if is_eagle_judgments(document):
            if path.resolve() in self.labels:
                raise AafError("this file is given twice", remedy="Give it once.")
            self.labels[path.resolve()] = path, eagle_verdicts(document)
        elif kind_of(document) == "key":
            self.keys.append((path, key_from(document)))
        elif kind_of(document) == "study":
            self.studies[path] = study_from(document)
        else:
            self._add(path, results_from(document))

    def _add(self, path: Path, results: StudyResults) -> None:
        if self.first and self.first.study != results.study:
            raise AafError(
                f'these results are from another study ("{results.title}", {results.study}) than '
                f'the others ("{self.first.title}", {self.first.study})',
                remedy="Merge each study by itself.",
            )
        # Stored studies may share an id although only their texts' ids and hypotheses are alike.
        if are_other_texts(self.words, words_by_id(results.texts)):
            cause = "these results are about other texts than the others, under the same ids"
            raise AafError(cause, remedy="Merge each study by itself.")
        who = participant_key(results.participant), results.person, results.part
        if who in self.results:
            other, earlier = self.results[who]
            there, here = (sum(bool(r.verdict) for _, r in x.replies()) for x in (earlier, results))
            raise AafError(
                f'the participant "{results.participant}" is imported twice: with {there:,} '
                f"answers from {other}, and with {here:,} from this file",
                remedy="Keep one of the two.",
            )
        self.results[who] = path, results
        self.words |= words_by_id(results.texts)

    def answers(
        self, runs: Iterable[Run], errors: list[AafError], progress: Progress
    ) -> GatheredAnswers:
        people: dict[str, Participant] = {}
        layers: dict[TextKey, Sequence[str]] = {}
        for (who, *_), (path, results) in self.results.items():
            so_far = people.get(who) or Participant(results.participant, [], {})
            replies = {
                q: a or so_far.questionnaire.get(q, "") for q, a in results.questionnaire.items()
            }
            answers = {**so_far.replies, **dict(results.replies())}
            people[who] = Participant(so_far.name, [*so_far.files, path], answers, replies)
            layers |= {key_from_file(text.id, text.text): text.layers for text in results.texts}
        participants = list(people.values())
        if self.labels:
            imported = import_labels(self.labels.values(), participants, runs, progress)
            participants += imported.participants
            layers = {**imported.layers, **layers}
            errors += imported.errors
            self.notices += imported.notices
        parts = self._study_of_tables() if self.tables else []
        layers |= {text.key: text.layers for part in parts for text in part.texts}
        bare_items = bool(self.tables) and not parts and not participants
        if self.tables:
            participants += self._workers(parts, participants, errors)
        study, title, keyed, coverage = "", "", False, None
        if source := self.first or next(iter(parts), None):
            study = source.id if isinstance(source, Study) else source.study
            title, keyed, coverage = source.title, source.keyed, source.coverage
        errors += [
            AafError("this key belongs to another study", file=path)
            for path, key in self.keys
            if study and key.study != study
        ]
        key = self._key(study) if keyed else None
        files = [*(path for path, key in self.keys if study in ("", key.study)), *self.studies]
        return GatheredAnswers(
            participants, study, title, layers, key, self.notices, files, coverage, bare_items
        )

    def _study_of_tables(self) -> list[Study]:
        """The parts of the first study that knows most of the tables' items."""
        items = {row.item for rows in self.tables.values() for row in rows}
        could_be_ours = any(len(item) == _ITEM_LENGTH for item in items)
        near = studies_near(list(self.tables)) if could_be_ours else ()
        studies: dict[str, list[Study]] = {}
        for part in chain(self.studies.values(), near):
            if self.first is None or part.id == self.first.study:
                studies.setdefault(part.id, []).append(part)
        asked = {name: asked_in(parts).keys() for name, parts in studies.items()}
        # Of a small and a large study that both know them, the small one is what was answered.
        best = max(asked, key=lambda n: (len(asked[n] & items), -len(asked[n])), default=None)
        return studies[best] if best is not None and asked[best] & items else []

    def _workers(
        self, parts: Sequence[Study], others: Sequence[Participant], errors: list[AafError]
    ) -> list[Participant]:
        asked = {question_id(k): (k, r.description) for p in others for k, r in p.replies.items()}
        asked |= asked_in(parts)
        tables = {}
        for path, rows in self.tables.items():
            unknown = list({row.item: None for row in rows if asked and row.item not in asked})
            if unknown:
                cause = f"the study does not ask {counted(len(unknown), 'item')} of this table"
                remedy = (
                    "Merge each study's tables apart. Keep the column of items as it was written, "
                    "and format it as text."
                )
                errors.append(
                    AafError(f'{cause}, such as "{unknown[0]}"', file=path, remedy=remedy)
                )
            else:
                tables[path] = rows
        found = workers_of(tables, asked)
        taken = {participant_key(person.name) for person in others}
        for worker in found.participants if others else ():
            cause = "labels that are not our four classes cannot be merged with results"
            if participant_key(worker.name) in taken:
                cause = f'the participant "{worker.name}" is imported twice'
            elif not worker.nominal:
                continue
            errors.append(AafError(cause, file=worker.files[0]))
            return []
        self.notices += found.notices
        return found.participants

    def _key(self, study: str) -> AnswerKey | None:
        keys = [key for _, key in self.keys]
        files = [*(path for path, _ in self.results.values()), *self.tables, *self.studies]
        folders = dict.fromkeys(path.parent for path in files)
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
