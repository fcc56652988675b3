"""What is classified: texts and their rival hypotheses, without confidences or ranks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from aaf_desktop.basics.words import locate, shorten
from aaf_desktop.study.making.wording import example_for, filled, general_wording
from aaf_desktop.study.media import Medium
from aaf_desktop.study.questions import (
    AnswerChoice,
    CandidateQuestion,
    QuestionGroup,
    StudySize,
    reading_seconds,
)
from aaf_desktop.trees.gold.judgments import Subject, Verdict, subject
from aaf_desktop.trees.text_ids import TextId, TextKey, fingerprint, text_key

CLASSES = tuple(AnswerChoice(verdict.value, verdict.label) for verdict in Verdict)

HypothesisKey = tuple[TextKey, Subject]
"""A text, and what is judged in it."""

_EMPTY_VALUE = "(nothing)"
_PRACTICE_LINES = 3


@dataclass(frozen=True)
class OfferedValue:
    """A `label` is shown in place of the value."""

    value: str
    description: str = ""
    label: str = ""


@dataclass(frozen=True)
class RivalValues:
    """The hypotheses of one layer about one word, or about the whole text.

    In a search tree, they follow the steps in `after`. `kind` names their question in the study's
    `prompts`; without one, the layer does.
    """

    layer: int
    candidates: tuple[OfferedValue, ...]
    name: str = ""
    word: str | None = None
    span: tuple[int, int] | None = None
    only_one: bool = True
    after: tuple[str, ...] = ()
    kind: str = ""

    def subject_of(self, candidate: OfferedValue) -> Subject:
        return subject(self.layer, self.word, candidate.value, self.after)


def key_from_file(text_id: str, words: str) -> TextKey:
    """Our files hold an id only for a text that is known by it."""
    return TextId(text_id, words) if text_id else text_key(words)


def id_of(text: TextKey) -> str:
    return text.id if isinstance(text, TextId) else ""


def shown_words(text: TextKey) -> str:
    if isinstance(text, TextId):
        return text.words if text.words.strip() else f"(text {text.id})"
    return text


@dataclass(frozen=True)
class StudyText:
    """`layers` holds the layers' titles."""

    text: str
    layers: tuple[str, ...]
    sets: tuple[RivalValues, ...]
    id: str = ""
    media: tuple[Medium, ...] = ()

    @property
    def key(self) -> TextKey:
        return key_from_file(self.id, self.text)

    @property
    def heading(self) -> str:
        """What stands above the questions: the words, or else the name of what there is."""
        if self.media and not self.text.strip():
            return f"{self.media[0].noun.capitalize()} {self.id}".strip()
        return shown_words(self.key) if self.id else self.text

    def kind_of(self, rivals: RivalValues) -> str:
        return rivals.kind or self.layers[rivals.layer]

    def asked(self) -> Iterator[HypothesisKey]:
        text = self.key
        return ((text, s.subject_of(candidate)) for s in self.sets for candidate in s.candidates)

    def narrowed(self, wanted: Callable[[HypothesisKey], bool]) -> StudyText:
        text = self.key
        sets = (
            replace(s, candidates=tuple(c for c in s.candidates if wanted((text, s.subject_of(c)))))
            for s in self.sets
        )
        return replace(self, sets=tuple(rivals for rivals in sets if rivals.candidates))


def size_of(texts: Iterable[StudyText]) -> StudySize:
    lengths, reading = [], 0.0
    for text in texts:
        reading += reading_seconds(text.text) if text.sets else 0
        for rivals in text.sets:
            lengths.append(len(rivals.candidates))
            reading += reading_seconds(*rivals.after)
            reading += sum(
                reading_seconds(c.label or c.value, c.description) for c in rivals.candidates
            )
    return StudySize.of(lengths, reading)


def question_id(key: HypothesisKey) -> str:
    text, about = key
    name = f"\0{text.id}" if isinstance(text, TextId) else text
    parts = name, str(about.layer), about.word or "", about.value, *about.after
    return fingerprint("\0".join(parts), 16)


def groups_of(texts: Iterable[StudyText], prompts: Mapping[str, str]) -> list[QuestionGroup]:
    return [_group(text, rivals, prompts) for text in texts for rivals in text.sets]


def practice_for(texts: Iterable[StudyText], prompts: Mapping[str, str]) -> list[QuestionGroup]:
    """One screen for each question that is asked: our example or, without one, a real screen."""
    screens: dict[str, QuestionGroup] = {}
    for text in texts:
        for rivals in text.sets:
            question = _question(text, rivals, prompts)
            if question not in screens:
                few = replace(rivals, candidates=rivals.candidates[:_PRACTICE_LINES])
                screens[question] = example_for(question) or _group(text, few, prompts)
    return list(screens.values())


def _question(text: StudyText, rivals: RivalValues, prompts: Mapping[str, str]) -> str:
    given = prompts.get(text.kind_of(rivals), "").strip()
    return (
        given or general_wording(text.layers[rivals.layer], about_word=bool(rivals.word)).question
    )


def _group(text: StudyText, rivals: RivalValues, prompts: Mapping[str, str]) -> QuestionGroup:
    # A short study may not ask about the right one, so the hint must not promise that it is there.
    hint = "Usually one is right, or none" if rivals.only_one else "Several may be right, or none"
    names = {
        s.name for s in text.sets if (s.layer, s.kind, s.word) == (rivals.layer, rivals.kind, None)
    }
    if rivals.name and not rivals.word and len(names) > 1:
        hint = f"{shorten(rivals.name, 40)} · {hint}"
    key = text.key
    return QuestionGroup(
        text.heading,
        filled(_question(text, rivals, prompts), rivals.word),
        tuple(
            CandidateQuestion(
                question_id((key, rivals.subject_of(c))),
                c.label or (c.value if c.value.strip() else _EMPTY_VALUE),
                c.description,
            )
            for c in rivals.candidates
        ),
        locate(text.text, rivals.word, rivals.span),
        hint,
        text.id,
        rivals.after,
        text.media,
    )
