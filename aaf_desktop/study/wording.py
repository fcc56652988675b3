"""What participants are asked about each kind of set, and how its values read.

An agent's own `study_question` comes first. Those of the built-in pipelines and of EAGLE
stand in resources/study/questions.json, where they also serve runs that were stored without any.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from aaf_desktop.files.json_files import read_json, typed
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.model.words import locate
from aaf_desktop.study.questions import CandidateQuestion, QuestionGroup

EAGLE = "EAGLE"
"""Stands for the pipeline of a run that names none."""


@dataclass(frozen=True)
class Wording:
    """`identifiers` says that the values are names for programs, such as `living_room`.

    An identifier is known by its end: what follows the last slash or hash of an IRI, and `prefix`.
    A row of `practice` holds a candidate, its definition, the class that we would give, and why.
    """

    question: str
    labels: Mapping[str, str] = field(default_factory=dict)
    identifiers: bool = False
    prefix: str = ""
    example: str = ""
    word: str | None = None
    steps: tuple[str, ...] = ()
    practice: tuple[tuple[str, str, int, str], ...] = ()

    def label_of(self, value: str) -> str:
        """How the value reads, or "" where it is shown as it is."""
        if value in self.labels or not self.identifiers:
            return self.labels.get(value, "")
        name = re.split(r"[/#]", value.rstrip("/#"))[-1].removeprefix(self.prefix)
        label = self.labels.get(name, name.replace("_", " "))
        return "" if label == value else label

    def practice_screen(self) -> QuestionGroup:
        questions = (
            CandidateQuestion(f"{self.question} {number}", *line)
            for number, line in enumerate(self.practice)
        )
        prompt, span = filled(self.question, self.word), locate(self.example, self.word, None)
        return QuestionGroup(self.example, prompt, tuple(questions), span, steps=self.steps)


@dataclass(frozen=True)
class _KnownWordings:
    pipelines: dict[str, dict[str, str]]
    kinds: dict[str, Wording]


@cache
def _known() -> _KnownWordings:
    return typed(read_json(RESOURCES / "study" / "questions.json"), _KnownWordings)


def filled(question: str, word: str | None) -> str:
    return question.replace("{word}", word or "the text")


def supplied_wording(
    pipeline: str | None, questions: Mapping[str, str], layer: str, set_name: str
) -> tuple[str, Wording] | None:
    """The kind of a set, as "LAYER/SET" or "LAYER", and what its pipeline asks about it."""
    kinds = (f"{layer}/{set_name}", layer)
    for kind in kinds:
        if kind in questions:
            return kind, Wording(questions[kind])
    built_in = _known().pipelines.get(pipeline or EAGLE, {})
    found = ((kind, _known().kinds[built_in[kind]]) for kind in kinds if kind in built_in)
    return next(found, None)


def step_wording() -> Wording:
    return _known().kinds["step"]


def general_wording(layer: str, *, about_word: bool, shown: str = "text") -> Wording:
    """For a set whose pipeline supplies no question. `shown` is what participants judge by."""
    about = "“{word}”" if about_word else f"the {shown}"
    return Wording(f"{layer}: is this right for {about}?")


def example_for(question: str) -> QuestionGroup | None:
    """The practice screen that was written for this question, if it is one of ours."""
    found = (known for known in _known().kinds.values() if known.question == question)
    return next((known.practice_screen() for known in found), None)
