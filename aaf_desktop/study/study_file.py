"""The file that is sent to participants, and the key that stays with the researcher."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aaf_desktop.files.json_files import (
    check_envelope,
    envelope,
    read_json,
    typed,
    write_json,
)
from aaf_desktop.files.places import data_folder
from aaf_desktop.files.tables import read_table
from aaf_desktop.files.text import reading
from aaf_desktop.files.writing import file_stem
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Verdict, subject, text_key
from aaf_desktop.study.material import HypothesisKey, StudyText

VERSION = 1
STUDY_SUFFIX, RESULTS_SUFFIX, KEY_SUFFIX = ".aafstudy", ".aafresults", ".aafkey"
STUDY_FILTER = f"Studies (*{STUDY_SUFFIX})"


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
    """One part of a study. All parts share the `id`; `keyed` says that a key belongs to it."""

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
            document = read_json(path)
            check_envelope(document, "study", VERSION)
            study = typed(document, Study)
            _check(study)
    except AafError as error:
        error.remedy = error.remedy or f"Ask whoever invited you for the *{STUDY_SUFFIX} file."
        raise
    return study


def _check(study: Study) -> None:
    asked: list[HypothesisKey] = []
    for number, text in enumerate(study.texts, 1):
        for rivals in text.sets:
            start, stop = rivals.span or (0, 0)
            if not (0 <= rivals.layer < len(text.layers) and 0 <= start <= stop <= len(text.text)):
                cause = "a set's layer or word lies outside its text"
                raise AafError(cause, place=f"text {number}")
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
    preclassified: Mapping[HypothesisKey, Verdict] = field(default_factory=dict)
    origin: str = ""
    model_labelled: bool = False


_Rows = list[tuple[str, int, str | None, str, Verdict]]


@dataclass(frozen=True)
class _KeyDocument:
    study: str
    checks: _Rows
    preclassified: _Rows
    origin: str = ""
    model_labelled: bool = False


def kept_key_path(study_id: str) -> Path:
    """The copy through which the key is found wherever the results are put."""
    return data_folder() / "studies" / (file_stem(study_id) + KEY_SUFFIX)


def save_key(key: AnswerKey, path: Path) -> None:
    def rows(verdicts: Mapping[HypothesisKey, Verdict]) -> _Rows:
        return [(text, *about, verdict) for (text, about), verdict in verdicts.items()]

    lists = {"checks": rows(key.checks), "preclassified": rows(key.preclassified)}
    write_json(path, envelope("key", VERSION) | vars(key) | lists)


def key_from(document: Any) -> AnswerKey:
    def verdicts(rows: _Rows) -> dict[HypothesisKey, Verdict]:
        return {(text_key(row[0]), subject(*row[1:4])): row[4] for row in rows}

    check_envelope(document, "key", VERSION)
    read = typed(document, _KeyDocument)
    checks, preclassified = verdicts(read.checks), verdicts(read.preclassified)
    return AnswerKey(read.study, checks, preclassified, read.origin, read.model_labelled)
