"""Judgments: the class that a person, or a merged gold standard, gives to each hypothesis."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import normal
from aaf_desktop.trees.gold.coverage import GoldCoverage, joined_coverage
from aaf_desktop.trees.text_ids import TextId, TextKey, key_for, text_key, words_of

if TYPE_CHECKING:
    from aaf_desktop.trees.run import Entry, Run

MODEL_LABELLED_CAUTION = "Some or all of the gold is model-labelled."
LOW_AGREEMENT = "Agreement is too low"
USABLE_ALPHA = 0.667  # Krippendorff's bound for tentative conclusions


class Verdict(IntEnum):
    """The four classes, with the values that merging adds up."""

    CORRECT = 2
    RATHER_CORRECT = 1
    RATHER_WRONG = -1
    WRONG = -2

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()


Maker = Literal["person", "import", "study", "unknown"]


class Judgment(NamedTuple):
    """A class with its origin. `grade` is a relevance grade or a reward, where one was given."""

    verdict: Verdict
    made_by: Maker = "unknown"
    model_labelled: bool = False
    grade: float | None = None


class Subject(NamedTuple):
    """What is judged within a text. `layer` counts from 0.

    A subject without a word is about the whole text, or an imported label: it then holds for
    every word and counts once. With `after`, its class holds only after these earlier steps.
    Make subjects with `subject`, which settles the spelling.
    """

    layer: int
    word: str | None
    value: str
    after: tuple[str, ...] = ()

    @property
    def anywhere(self) -> Subject:
        return Subject(self.layer, self.word, self.value)


def subject(layer: int, word: str | None, value: str, after: Sequence[str] = ()) -> Subject:
    word = normal(word).casefold() if word else None
    return Subject(layer, word, normal(value), tuple(after))


def subject_at(entry: Entry, word: str | None, value: str) -> Subject:
    """The subject of a hypothesis that this entry offers, with the steps that lead there."""
    return subject(entry.depth, word, value, entry.steps_before)


Verdicts = Mapping[Subject, Verdict]
TextJudgments = Mapping[Subject, Verdict | Judgment]
"""A bare verdict is one whose origin is not recorded."""
JudgmentChanges = Mapping[TextKey, Mapping[Subject, Verdict | Judgment | None]]
"""What to set, per text; None removes a judgment."""


def judged_subject(verdicts: Mapping[Subject, object], wanted: Subject) -> Subject | None:
    """The subject whose class holds for `wanted`: itself, or else its value in general."""
    if wanted in verdicts:
        return wanted
    wider = (wanted.anywhere, Subject(wanted.layer, None, wanted.value))
    return next((general for general in wider if general in verdicts), None)


def verdict_of(verdicts: Verdicts, wanted: Subject) -> Verdict | None:
    found = judged_subject(verdicts, wanted)
    return None if found is None else verdicts[found]


def likest_text(verdicts: Verdicts, offered: Iterable[tuple[str, Subject]]) -> str | None:
    """The text whose first judged layer offers most of what was judged there, if any does.

    Later layers, such as the ontologies, offer the same values for every text.
    """
    depth = min((about.layer for about in verdicts), default=0)
    judged = {about.value for about in verdicts if about.layer == depth}
    values: dict[str, set[str]] = {}
    for text, about in offered:
        if about.layer == depth:
            values.setdefault(text, set()).add(about.value)
    best = max(values, key=lambda t: (len(values[t] & judged), -len(values[t])), default=None)
    return best if best is not None and values[best] & judged else None


def key_of(run: Run) -> TextKey:
    return key_for(run.provenance.text_id, run.text)


def as_judgment(given: Verdict | Judgment, model_labelled: bool = False) -> Judgment:
    return given if isinstance(given, Judgment) else Judgment(given, "unknown", model_labelled)


def verdicts_in(judgments: TextJudgments) -> dict[Subject, Verdict]:
    return {about: as_judgment(given).verdict for about, given in judgments.items()}


@dataclass(frozen=True)
class Judgments:
    """The judgments of many texts.

    `origin` says in a sentence how they were made, and `agreement` how well the participants
    agreed; reports quote both. `model_labelled` says that a model made at least some. With
    `coverage`, they come from a study that asked about only some hypotheses. `low_agreement` is a
    sentence if its participants agreed too little.
    """

    by_text: Mapping[TextKey, TextJudgments] = field(default_factory=dict)
    origin: str = ""
    model_labelled: bool = False
    agreement: tuple[Table, ...] = ()
    coverage: GoldCoverage | None = None
    low_agreement: str = ""

    @property
    def cautions(self) -> list[str]:
        """The sentences that belong beside every figure measured against this gold."""
        by_model = MODEL_LABELLED_CAUTION if self.model_labelled else ""
        return [sentence for sentence in (self.low_agreement, by_model) if sentence]

    def __len__(self) -> int:
        return sum(map(len, self.by_text.values()))

    def __bool__(self) -> bool:
        return any(self.by_text.values())

    def of(self, text: TextKey) -> Verdicts:
        """The verdicts on the text with this id, or with these words."""
        return verdicts_in(self.with_origins(text))

    def of_run(self, run: Run) -> Verdicts:
        return self.of(key_of(run))

    def with_origins(self, text: TextKey) -> dict[Subject, Judgment]:
        """Judgments by id overrule those that name only the words."""
        words = words_of(text)
        ids = [text] if isinstance(text, TextId) else self._ids_by_words.get(words, [])
        keys: Sequence[TextKey] = [words, *ids] if words or not ids else ids
        return {
            about: as_judgment(given, self.model_labelled)
            for key in keys
            for about, given in self.by_text.get(key, {}).items()
        }

    @cached_property
    def _ids_by_words(self) -> dict[str, list[TextId]]:
        found: dict[str, list[TextId]] = {}
        for key in self.by_text:
            if isinstance(key, TextId):
                found.setdefault(words_of(key), []).append(key)
        return found

    def changed(self, changes: JudgmentChanges) -> Judgments:
        texts = dict(self.by_text)
        for text, judgments in changes.items():
            key = text_key(text) if isinstance(text, str) else text
            merged = {**texts.get(key, {}), **judgments}
            texts[key] = {about: kept for about, kept in merged.items() if kept}
            if not texts[key]:
                del texts[key]
        return replace(self, by_text=texts)


def low_agreement_in(agreement: Iterable[Table]) -> str:
    """The caution that a study's table of alphas calls for, or ""."""
    low = [
        f"alpha {alpha:.2f} in {row[0]}"
        for table in agreement
        for row in table.rows
        if isinstance(alpha := dict(zip(table.columns, row, strict=False)).get("Alpha"), float)
        and alpha < USABLE_ALPHA
    ]
    if not low:
        return ""
    return (
        f"{LOW_AGREEMENT} among those who gave this gold ({', '.join(low)}; {USABLE_ALPHA} is the "
        "usual minimum), so other people may arrive at other figures."
    )


def joined_origins(*origins: str) -> str:
    joined = ""
    for origin in origins:
        if origin not in joined:
            joined = f"{joined} {origin}".strip()
    return joined


def combined(parts: Sequence[Judgments]) -> Judgments:
    """All together. Where they differ, the later part wins."""
    by_model = any(part.model_labelled for part in parts)
    texts: dict[TextKey, TextJudgments] = {}
    agreement: list[Table] = []
    for part in parts:
        for text, given in part.by_text.items():
            if by_model and not part.model_labelled:  # or they would pass for the model's
                given = {about: as_judgment(judgment) for about, judgment in given.items()}
            texts[text] = {**texts[text], **given} if text in texts else given
        agreement += [table for table in part.agreement if table not in agreement]
    origin = joined_origins(*(part.origin for part in parts))
    coverage = joined_coverage([part.coverage for part in parts])
    low_agreement = joined_origins(*(part.low_agreement for part in parts))
    return Judgments(texts, origin, by_model, tuple(agreement), coverage, low_agreement)
