"""What participants are asked about each kind of set, and how its values read.

An agent's own `study_question` comes first. Those of the built-in pipelines and of EAGLE
stand in resources/study/questions.json, where they also serve runs that were stored without any.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from aaf_desktop.basics.words import locate
from aaf_desktop.files.json_files import read_json, typed
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.study.questions import CandidateQuestion, QuestionGroup

_ANY_ANSWER = re.compile(
    r"(answer|candidate|choice|completion|generation|output|prediction|response|result|sample)s?"
    r"|hypothes[ie]s|(n?best|beam|item|text|value|layer|option|alternative|resp)s?"
)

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
    """For a set whose pipeline supplies no question. `shown` is what participants judge by.

    The layer's name is used only if it is a word that says something, as "sentiment" does and a
    key such as "choice" or "n_best" does not.
    """
    about, name = "“{word}”" if about_word else f"the {shown}", layer.lower()
    if not name.isalpha() or layer[1:] != name[1:] or _ANY_ANSWER.fullmatch(name):
        return Wording(f"Is this a right answer for {about}?")
    if name.endswith("s") and not name.endswith(("ss", "is", "us")):
        return Wording(f"Is this among the right {name} for {about}?")
    return Wording(f"Is this the right {name} for {about}?")


def example_for(question: str) -> QuestionGroup | None:
    """The practice screen that was written for this question, if it is one of ours."""
    found = (known for known in _known().kinds.values() if known.question == question)
    return next((known.practice_screen() for known in found), None)
