"""The file that is sent to participants, and the key that stays with the researcher."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import reading
from aaf_desktop.files.json_files import (
    check_envelope,
    envelope,
    read_json,
    typed,
    write_json,
)
from aaf_desktop.files.outputs import json_kind
from aaf_desktop.files.places import data_folder
from aaf_desktop.files.tables.table_files import read_table
from aaf_desktop.files.writing import file_stem
from aaf_desktop.study.material import HypothesisKey, StudyText, id_of, key_from_file
from aaf_desktop.trees.gold.coverage import GoldCoverage
from aaf_desktop.trees.gold.judgments import LOW_AGREEMENT, Judgment, Maker, Verdict, subject
from aaf_desktop.trees.text_ids import words_of

VERSION = 2
STUDY_SUFFIX, RESULTS_SUFFIX, KEY_SUFFIX = ".aafstudy", ".aafresults", ".aafkey"
STUDY_FILTER = f"Studies (*{STUDY_SUFFIX})"
STUDY_FILE, KEY_FILE = json_kind("a study", "study"), json_kind("a study's key", "key")


@dataclass(frozen=True)
class QuestionnaireField:
    """A line of the questionnaire: single choice, or free text where there are no choices."""

    question: str
    choices: tuple[str, ...] = ()


def parse_field(question: str, choices: str) -> QuestionnaireField:
    options = (choice.strip() for choice in re.split(r"[;|]", choices))
    return QuestionnaireField(question.strip(), tuple(dict.fromkeys(filter(None, options))))


def read_questionnaire(path: Path) -> tuple[QuestionnaireField, ...]:
    rows = read_table(path, ["question"], known=["choices"]).rows
    return tuple(parse_field(row["question"], row["choices"]) for row in rows if row["question"])


@dataclass(frozen=True)
class Study:
    """One file of a study: a `part` of the share of one `person`. All files have the same `id`.

    `keyed` says that a key belongs to it. With `coverage`, it asks about only some hypotheses.
    """

    id: str
    title: str
    texts: tuple[StudyText, ...]
    contact: str = ""
    consent: str = ""
    instructions: str = ""
    prompts: dict[str, str] = field(default_factory=dict)
    questionnaire: tuple[QuestionnaireField, ...] = ()
    part: int = 1
    parts: int = 1
    keyed: bool = False
    person: int = 1
    people: int = 1
    coverage: GoldCoverage | None = None

    @property
    def ending(self) -> str:
        """What sets this file's name apart from the study's others."""
        person = f"-person{self.person}" if self.people > 1 else ""
        return f"{person}-part{self.part}" if self.parts > 1 else person

    @property
    def full_title(self) -> str:
        return f"{self.title} (part {self.part} of {self.parts})" if self.parts > 1 else self.title

    @property
    def recipient(self) -> str:
        return self.contact or "the person who invited you"


def save_study(study: Study, path: Path) -> None:
    write_json(path, envelope("study", VERSION) | vars(study))


def load_study(path: Path) -> Study:
    try:
        with reading(path):
            return study_from(read_json(path))
    except AafError as error:
        error.remedy = error.remedy or f"Ask whoever invited you for the *{STUDY_SUFFIX} file."
        raise


def study_from(document: Any) -> Study:
    check_envelope(document, "study", VERSION)
    study = typed(document, Study)
    _check(study)
    return study


def _check(study: Study) -> None:
    asked: list[HypothesisKey] = []
    for number, text in enumerate(study.texts, 1):
        for rivals in text.sets:
            start, stop = rivals.span or (0, 0)
            if not (0 <= rivals.layer < len(text.layers) and 0 <= start <= stop <= len(text.text)):
                cause = "a set's layer or word lies outside its text"
                raise AafError(cause, place=f"text {number}")
        for medium in text.media:
            _ = medium.suffix, medium.content()
        asked += text.asked()
    if not asked:
        raise AafError("the study has no questions")
    if len(set(asked)) < len(asked):
        raise AafError("the study asks about one hypothesis twice")


@dataclass(frozen=True)
class AnswerKey:
    """What participants must not see: the attention checks, and the pre-classified hypotheses."""

    study: str
    checks: Mapping[HypothesisKey, Verdict] = field(default_factory=dict)
    preclassified: Mapping[HypothesisKey, Judgment] = field(default_factory=dict)
    origin: str = ""

    @property
    def low_agreement(self) -> str:
        """The caution about the pre-classified hypotheses, with which their `origin` ends."""
        return "".join(self.origin.partition(LOW_AGREEMENT)[1:])


@dataclass(frozen=True)
class _KeyRow:
    text: str
    layer: int
    word: str | None
    value: str
    verdict: Verdict
    id: str = ""
    after: tuple[str, ...] = ()
    made_by: Maker = "unknown"
    model_labelled: bool = False
    grade: float | None = None

    @classmethod
    def of(cls, key: HypothesisKey, judgment: Judgment) -> _KeyRow:
        text, about = key
        place = words_of(text), about.layer, about.word, about.value
        return cls(*place, id=id_of(text), after=about.after, **judgment._asdict())

    @property
    def key(self) -> HypothesisKey:
        about = subject(self.layer, self.word, self.value, self.after)
        return key_from_file(self.id, self.text), about


@dataclass(frozen=True)
class _KeyDocument:
    study: str
    checks: list[_KeyRow]
    preclassified: list[_KeyRow]
    origin: str = ""


@dataclass(frozen=True)
class _FirstKeyDocument:
    """Version 1, whose rows are lists."""

    study: str
    checks: list[tuple[str, int, str | None, str, Verdict]]
    preclassified: list[tuple[str, int, str | None, str, Verdict]]
    origin: str = ""
    model_labelled: bool = False

    def updated(self) -> _KeyDocument:
        known = [_KeyRow(*row, model_labelled=self.model_labelled) for row in self.preclassified]
        return _KeyDocument(self.study, [_KeyRow(*row) for row in self.checks], known, self.origin)


def kept_key_path(study_id: str) -> Path:
    """The copy through which the key is found wherever the results are put."""
    return data_folder() / "studies" / (file_stem(study_id) + KEY_SUFFIX)


def save_key(key: AnswerKey, path: Path) -> None:
    checks = [_KeyRow.of(about, Judgment(verdict)) for about, verdict in key.checks.items()]
    known = [_KeyRow.of(about, judgment) for about, judgment in key.preclassified.items()]
    document = _KeyDocument(key.study, checks, known, key.origin)
    write_json(path, envelope("key", VERSION) | vars(document))


def key_from(document: Any) -> AnswerKey:
    if check_envelope(document, "key", VERSION) == 1:
        read = typed(document, _FirstKeyDocument).updated()
    else:
        read = typed(document, _KeyDocument)
    known = {
        row.key: Judgment(row.verdict, row.made_by, row.model_labelled, row.grade)
        for row in read.preclassified
    }
    return AnswerKey(read.study, {row.key: row.verdict for row in read.checks}, known, read.origin)
