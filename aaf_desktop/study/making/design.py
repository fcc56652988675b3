"""From pooled runs and the researcher's choices to the parts of a study, and its key."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted, keyword, shorten
from aaf_desktop.files.decoding import read_text
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.importing.attaching_gold import with_gold
from aaf_desktop.importing.opening import Data, open_dataset
from aaf_desktop.study.identity import are_other_texts, study_id, words_by_id
from aaf_desktop.study.making.pool import HypothesisPool, pool_runs
from aaf_desktop.study.making.scopes import PathDifferences
from aaf_desktop.study.making.sharing import parts_of, shares_of
from aaf_desktop.study.making.wording import step_wording
from aaf_desktop.study.material import HypothesisKey, StudyText, question_id, size_of
from aaf_desktop.study.questions import (
    CHARACTERS_PER_SECOND,
    SECONDS_PER_QUESTION,
    SECONDS_PER_SCREEN,
    SHORT,
    StudySize,
    duration,
)
from aaf_desktop.study.study_file import AnswerKey, QuestionnaireField, Study, read_questionnaire
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.coverage import ASKS, MEASURES, GoldCoverage, StudyScope, text_mark
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, joined_origins, verdict_of
from aaf_desktop.trees.text_ids import TextKey

DEFAULT_CHECKS = 4
COMFORTABLE_MINUTES = 30
ALL_LAYERS = "all"
ESTIMATE_NOTE = (
    f"The time assumes {SECONDS_PER_SCREEN:g} s a screen, {SECONDS_PER_QUESTION:g} s a question, "
    f"and 1 s for every {CHARACTERS_PER_SECOND} characters beyond {SHORT}; participants see an "
    "estimate from their own pace."
)


def default_text(name: str) -> str:
    return read_text(RESOURCES / "study" / name)


@dataclass(frozen=True)
class StudyDesign:
    """The researcher's choices.

    What `preclassified` judges is not asked. Each part gets up to `checks` attention checks from
    `known`, and takes at most `part_minutes` unless one text alone takes longer. Each text goes
    to `votes` of the `people`. Recordings and pictures are looked for in `media_folders`; without
    any, they are left out. `corrects` holds the parts of a running study, of which only the
    wording changes.
    """

    title: str = "Are these guesses right?"
    contact: str = ""
    consent: str = field(default_factory=partial(default_text, "consent.md"))
    instructions: str = field(default_factory=partial(default_text, "instructions.md"))
    prompts: Mapping[str, str] = field(default_factory=dict)
    questionnaire: Sequence[QuestionnaireField] = field(
        default_factory=partial(read_questionnaire, RESOURCES / "study" / "questionnaire.csv")
    )
    ask: StudyScope = "all"
    preclassified: Judgments | None = None
    known: Judgments | None = None
    checks: int = DEFAULT_CHECKS
    part_minutes: float | None = None
    people: int = 1
    votes: int = 1
    media_folders: Sequence[Path] = ()
    corrects: Sequence[Study] = ()

    def informed(self, preclassify: Path | None, known: Path | None, data: Dataset) -> StudyDesign:
        """A copy with `preclassified` and `known` read from files about these texts."""
        return replace(
            self,
            preclassified=with_gold(data, gold=preclassify).judgments if preclassify else None,
            known=with_gold(data, gold=known).judgments if known else None,
        )


@dataclass(frozen=True)
class StudyMaterial:
    """All that a study could ask. A decisive one compares `ratings` with greedy."""

    pool: HypothesisPool
    differences: PathDifferences
    ratings: Sequence[str]

    def of_layers(self, depths: Container[int]) -> StudyMaterial:
        texts = [text.narrowed(lambda key: key[1].layer in depths) for text in self.pool.texts]
        kinds = {text.kind_of(rivals) for text in texts for rivals in text.sets}
        prompts = {kind: prompt for kind, prompt in self.pool.prompts.items() if kind in kinds}
        return replace(self, pool=replace(self.pool, texts=texts, prompts=prompts))

    def texts_for(self, scope: StudyScope) -> list[StudyText]:
        if scope == "all":
            return list(self.pool.texts)
        wanted = self.differences.wanted(scope, self.ratings)
        return [text.narrowed(wanted) for text in self.pool.texts]

    def coverage(self, scope: StudyScope) -> GoldCoverage | None:
        if scope == "all":
            return None
        ratings = tuple(self.ratings) if scope == "decisive" else ()
        return GoldCoverage(scope, ratings, tuple(text_mark(text.key) for text in self.pool.texts))


def collect_material(
    data: Data, ratings: Sequence[str] = (), *, progress: Progress = quiet
) -> StudyMaterial:
    """`ratings` are names as `--rating` takes them."""
    differences = PathDifferences(ratings)
    pool = pool_runs(differences.watching(open_dataset(data)), progress=progress)
    return StudyMaterial(pool, differences, list(differences.compared))


def scope_sizes(material: StudyMaterial, design: StudyDesign) -> dict[StudyScope, StudySize]:
    """How much one person would have to answer under each scope, attention checks aside."""
    return {
        scope: size_of(_open_part(text, design) for text in material.texts_for(scope))
        for scope in ASKS
    }


def scopes_table(
    sizes: Mapping[StudyScope, StudySize], chosen: StudyScope, ratings: Sequence[str]
) -> Table:
    rows = [
        (f"{s} (chosen)" if s == chosen else s, size.questions, size.seconds / 60, MEASURES[s])
        for s, size in sizes.items()
    ]
    columns = ["--ask", "Questions", "Minutes", "Measures"]
    note = f"Decisive compares with greedy: {', '.join(ratings)}." if ratings else ""
    return Table("scopes", "What a study could ask", columns, rows, note, digits=1)


@dataclass(frozen=True)
class StudyDraft:
    parts: Sequence[Study]
    key: AnswerKey | None

    @property
    def size(self) -> StudySize:
        return size_of(text for part in self.parts for text in part.texts)

    @property
    def longest_seconds(self) -> float:
        return max(size_of(part.texts).seconds for part in self.parts)

    def summary(self) -> str:
        first, sentences = self.parts[0], [f"{self.size}."]
        longest = duration(self.longest_seconds)
        if first.people > 1:
            sentences = [f"{self.size} for {first.people} people together."]
            sentences.append(f"The longest of {len(self.parts)} files takes {longest}.")
        elif len(self.parts) > 1:
            sentences.append(f"The longest of {len(self.parts)} parts takes {longest}.")
        if self.key and self.key.preclassified:
            sentences.append(f"{len(self.key.preclassified):,} pre-classified.")
        if self.key and self.key.checks:
            sentences.append(f"{counted(len(self.key.checks), 'attention check')}.")
        if first.parts == 1 and self.longest_seconds > COMFORTABLE_MINUTES * 60:
            sentences.append("That is long: consider asking less, or sharing or splitting it.")
        return " ".join(sentences)

    def warning(self, getting_media: Container[TextKey] = ()) -> str:
        """Why participants cannot tell what is asked. Texts `getting_media` will yet have some."""
        texts = [text for part in self.parts for text in part.texts]
        blank = {text.key for text in texts if not text.text.strip() and not text.media}
        if count := sum(key not in getting_media for key in blank):
            return (
                f"Participants have nothing to judge by in {counted(count, 'text')}. Import the "
                'data with its words (--texts FILE), or with a column "audio" or "image".'
            )
        asks_for_solution = step_wording().question in self.parts[0].prompts.values()
        if asks_for_solution and not any(c.isalpha() for text in texts for c in text.text):
            return (
                f'A text such as "{shorten(texts[0].text, 30)}" does not tell participants the '
                f'goal. State it in the question (--question "{ALL_LAYERS}=Can this lead to …?").'
            )
        return ""

    def questions(self) -> dict[str, str]:
        """By kind of set, those that are really asked."""
        kinds = {t.kind_of(rivals) for part in self.parts for t in part.texts for rivals in t.sets}
        return {kind: prompt for kind, prompt in self.parts[0].prompts.items() if kind in kinds}

    def questions_table(self) -> Table:
        rows = list(self.questions().items())
        note = f'--question "LAYER=TEXT" words one otherwise, and "{ALL_LAYERS}=TEXT" all of them.'
        return Table("questions", "What participants are asked", ["Layer", "Question"], rows, note)


def draft_study(material: StudyMaterial, design: StudyDesign) -> StudyDraft:
    if design.corrects:
        return StudyDraft(_corrected_parts(material.pool, design), key=None)
    prompts = _prompts(material.pool.prompts, design.prompts)
    texts = [text for text in material.texts_for(design.ask) if text.sets]
    _check_something_is_asked(material, texts, design)
    if design.media_folders:
        texts = [material.pool.with_media(text, design.media_folders) for text in texts]
    open_texts = [_open_part(text, design) for text in texts]
    open_keys = {key for text in open_texts for key in text.asked()}
    if not open_keys:
        raise AafError("every hypothesis is pre-classified, so nothing is left to ask")

    checks: dict[HypothesisKey, Verdict] = {}
    handed: list[tuple[int, int, int, tuple[StudyText, ...]]] = []
    for person, parts in enumerate(_divided(open_texts, design), 1):
        for number, positions in enumerate(parts, 1):
            own_checks = _checks([texts[n] for n in positions], design)
            checks |= own_checks
            wanted = (open_keys | own_checks.keys()).__contains__
            asked = (texts[n].narrowed(wanted) for n in positions)
            handed.append((person, number, len(parts), tuple(t for t in asked if t.sets)))
    if design.known is not None and design.checks and not checks:
        raise AafError(
            "the known answers class none of the questions as plainly correct or wrong",
            remedy="Choose other judgments, or do without attention checks.",
        )

    title, coverage = design.title.strip() or StudyDesign.title, material.coverage(design.ask)
    before = design.preclassified or Judgments()
    preclassified = {
        (text.key, about): judgment
        for text in material.pool.texts
        for about, judgment in before.with_origins(text.key).items()
    }
    keyed = bool(checks or preclassified)
    common = Study(
        "",
        title,
        (),
        design.contact.strip(),
        design.consent,
        design.instructions,
        prompts,
        tuple({field.question: field for field in design.questionnaire}.values()),
        keyed=keyed,
        people=design.people,
        coverage=coverage,
    )
    studies = [
        replace(common, texts=share, person=person, part=number, parts=count)
        for person, number, count, share in handed
    ]
    name = study_id(studies)
    key = AnswerKey(
        name, checks, preclassified, joined_origins(before.origin, before.low_agreement)
    )
    return StudyDraft([replace(part, id=name) for part in studies], key if keyed else None)


def _corrected_parts(pool: HypothesisPool, design: StudyDesign) -> list[Study]:
    """The same questions for the same people. Wording that is left at its default stays."""
    usual, first = StudyDesign(), design.corrects[0]
    wording: dict[str, Any] = {
        name: getattr(design, name)
        for name in ("title", "contact", "consent", "instructions", "questionnaire")
        if getattr(design, name) not in ("", getattr(usual, name))
    }
    standing = {kind: first.prompts.get(kind, prompt) for kind, prompt in pool.prompts.items()}
    given = {name: text for name, text in design.prompts.items() if text != pool.prompts.get(name)}
    wording["prompts"] = _prompts(standing, given)
    by_key = {text.key: text for text in pool.texts}
    parts = []
    for part in design.corrects:
        asked = {key for text in part.texts for key in text.asked()}
        texts = [by_key[t.key].narrowed(asked.__contains__) for t in part.texts if t.key in by_key]
        is_complete = {key for text in texts for key in text.asked()} == asked
        if not is_complete or are_other_texts(words_by_id(part.texts), words_by_id(texts)):
            raise AafError(
                f'these runs have other texts or hypotheses than the study "{first.title}"',
                remedy="Make a new study. A text's words can be corrected only if it has an id.",
            )
        if design.media_folders:
            texts = [pool.with_media(text, design.media_folders) for text in texts]
        parts.append(replace(part, texts=tuple(texts), **wording))
    return parts


def _check_something_is_asked(
    material: StudyMaterial, texts: Sequence[StudyText], design: StudyDesign
) -> None:
    if not size_of(material.pool.texts):
        raise AafError("there are no hypotheses to ask about", remedy="Choose other runs.")
    if design.ask == "decisive" and not material.ratings:
        cause = "no explored run can be rated in this way, so there is nothing to compare"
        raise AafError(cause, remedy="Add explored runs, or compare another rating.")
    if not texts and design.ask == "decisive":
        cause = "the compared ratings choose what greedy does in every text, so their gain is 0"
        raise AafError(cause, remedy="Compare other ratings, or ask about more.")
    if not texts:
        raise AafError("all paths have the same result", remedy="Ask about more.")


def _open_part(text: StudyText, design: StudyDesign) -> StudyText:
    known = design.preclassified.of(text.key) if design.preclassified else {}
    return text.narrowed(lambda key: verdict_of(known, key[1]) is None) if known else text


def _prompts(supplied: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """A question for a layer holds for all its kinds of set, but for those that get their own."""
    prompts = dict(supplied)
    for name in sorted(given, key=lambda name: ("/" in name, name != ALL_LAYERS)):
        wanted = keyword(name.removesuffix("HypothesisSpec"))
        kinds = [k for k in supplied if wanted in (keyword(k), keyword(k.partition("/")[0]))]
        if not kinds and name == ALL_LAYERS:
            kinds = list(supplied)
        if not kinds:
            raise AafError(f'there is no layer "{name}"', remedy=suggest(name, supplied))
        if given[name].strip():
            prompts |= dict.fromkeys(kinds, given[name].strip())
    return prompts


def _divided(open_texts: Sequence[StudyText], design: StudyDesign) -> list[list[list[int]]]:
    """For each person and each of their parts, the positions of the texts."""
    seconds = [size_of([text]).seconds for text in open_texts]
    if not 1 <= design.votes <= design.people:
        cause = f"{counted(design.people, 'person', 'people')} cannot give {design.votes} votes"
        raise AafError(cause, remedy="Ask for fewer votes, or more people.")
    shares = shares_of(seconds, design.people, design.votes)
    if not all(any(seconds[position] for position in share) for share in shares):
        cause = f"there are too few texts for {design.people} people"
        raise AafError(cause, remedy="Ask for more votes, or fewer people.")
    extra = design.checks if design.known and design.preclassified else 0
    room = (design.part_minutes or math.inf) * 60 - StudySize(extra, extra).seconds
    return [parts_of(share, seconds, room) for share in shares]


def _checks(texts: Sequence[StudyText], design: StudyDesign) -> dict[HypothesisKey, Verdict]:
    """Correct and wrong ones in turn, so that marking everything wrong cannot pass."""
    if not design.known:
        return {}
    known = {text.key: design.known.of(text.key) for text in texts}
    asked = sorted((key for text in texts for key in text.asked()), key=question_id)
    plain = [
        [(key, verdict) for key in asked if verdict_of(known[key[0]], key[1]) == verdict]
        for verdict in (Verdict.CORRECT, Verdict.WRONG)
    ]
    return dict(list(filter(None, chain(*zip_longest(*plain))))[: design.checks])
