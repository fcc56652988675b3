"""What is classified: texts and their rival hypotheses, without confidences or ranks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from aaf_desktop.files.writing import fingerprint
from aaf_desktop.model.judgments import Subject, Verdict, subject, text_key
from aaf_desktop.model.words import keyword, locate, shorten
from aaf_desktop.study.questions import AnswerChoice, CandidateQuestion, QuestionGroup, StudySize

CLASSES = tuple(AnswerChoice(verdict.value, verdict.label) for verdict in Verdict)

HypothesisKey = tuple[str, Subject]
"""A text in `text_key` form, and what is judged in it."""

_PROMPTS = {  # by a part of the layer's name
    "topic": "Is the text about this topic?",
    "ontolog": "Does this describe who is to act, or the place where it happens?",
    "answer": "Does this answer the question?",
    "passage": "Does this passage answer the question?",
}


@dataclass(frozen=True)
class OfferedValue:
    value: str
    description: str = ""


@dataclass(frozen=True)
class RivalValues:
    """The hypotheses of one layer about one word, or about the whole text."""

    layer: int
    candidates: tuple[OfferedValue, ...]
    name: str = ""
    word: str | None = None
    span: tuple[int, int] | None = None
    only_one: bool = True

    def subject_of(self, candidate: OfferedValue) -> Subject:
        return subject(self.layer, self.word, candidate.value)


@dataclass(frozen=True)
class StudyText:
    """`layers` holds the layers' titles."""

    text: str
    layers: tuple[str, ...]
    sets: tuple[RivalValues, ...]

    def asked(self) -> Iterator[HypothesisKey]:
        text = text_key(self.text)
        return ((text, s.subject_of(candidate)) for s in self.sets for candidate in s.candidates)

    def narrowed(self, wanted: Callable[[HypothesisKey], bool]) -> StudyText:
        text = text_key(self.text)
        sets = (
            replace(s, candidates=tuple(c for c in s.candidates if wanted((text, s.subject_of(c)))))
            for s in self.sets
        )
        return replace(self, sets=tuple(rivals for rivals in sets if rivals.candidates))


def size_of(texts: Iterable[StudyText]) -> StudySize:
    return StudySize.of(len(rivals.candidates) for text in texts for rivals in text.sets)


def question_id(key: HypothesisKey) -> str:
    text, (layer, word, value) = key
    return fingerprint("\0".join((text, str(layer), word or "", value)), 16)


def default_prompts(texts: Iterable[StudyText]) -> dict[str, str]:
    """A question in plain language for each layer; "{word}" stands for the highlighted word."""
    prompts: dict[str, str] = {}
    for text in texts:
        for rivals in text.sets:
            prompts.setdefault(text.layers[rivals.layer], _prompt(text, rivals))
    return prompts


def _prompt(text: StudyText, rivals: RivalValues) -> str:
    name = keyword(text.layers[rivals.layer])
    if rivals.word:
        about_senses = "sense" in name or "wsd" in name
        return "What does “{word}” mean here?" if about_senses else "Is this right for “{word}”?"
    known = (prompt for part, prompt in _PROMPTS.items() if part in name)
    return next(known, "Is this right for the text?")


def groups_of(texts: Iterable[StudyText], prompts: Mapping[str, str]) -> list[QuestionGroup]:
    return [_group(text, rivals, prompts) for text in texts for rivals in text.sets]


def _group(text: StudyText, rivals: RivalValues, prompts: Mapping[str, str]) -> QuestionGroup:
    prompt = prompts.get(text.layers[rivals.layer], "").strip() or _prompt(text, rivals)
    hint = "Usually only one is right" if rivals.only_one else "Several may be right"
    alike = (other.layer == rivals.layer and not other.word for other in text.sets)
    if rivals.name and not rivals.word and sum(alike) > 1:
        hint = f"{shorten(rivals.name, 40)} · {hint}"
    key = text_key(text.text)
    return QuestionGroup(
        text.text,
        prompt.replace("{word}", rivals.word or "the text"),
        tuple(
            CandidateQuestion(question_id((key, rivals.subject_of(c))), c.value, c.description)
            for c in rivals.candidates
        ),
        locate(text.text, rivals.word, rivals.span),
        hint,
    )
