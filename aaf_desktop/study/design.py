"""From pooled runs and the researcher's choices to the files of a study."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from aaf_desktop.files.judgments import load_judgments
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.files.text import read_text
from aaf_desktop.files.writing import fingerprint
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.judgments import Judgments, Verdict, text_key, verdict_of
from aaf_desktop.model.run import Run
from aaf_desktop.model.table import Table
from aaf_desktop.model.words import counted, keyword
from aaf_desktop.study.material import (
    HypothesisKey,
    StudyText,
    default_prompts,
    question_id,
    size_of,
)
from aaf_desktop.study.pool import HypothesisPool, pool_runs
from aaf_desktop.study.questions import (
    SECONDS_PER_QUESTION,
    SECONDS_PER_SCREEN,
    StudySize,
    duration,
)
from aaf_desktop.study.study_file import (
    KEY_SUFFIX,
    AnswerKey,
    QuestionnaireField,
    Study,
    kept_key_path,
    read_questionnaire,
    save_key,
    save_study,
)

DEFAULT_CHECKS = 4
COMFORTABLE_MINUTES = 30
ESTIMATE_NOTE = (
    f"The time assumes {SECONDS_PER_SCREEN:g} s a screen and {SECONDS_PER_QUESTION:g} s a "
    "question; participants see an estimate from their own pace."
)


def default_text(name: str) -> str:
    return read_text(RESOURCES / "study" / name)


@dataclass(frozen=True)
class StudyDesign:
    """The researcher's choices.

    What `preclassified` judges is not asked. Each part gets up to `checks` attention checks from
    `known`, and takes at most `part_minutes` unless one text alone takes longer.
    """

    title: str = "What do these texts mean?"
    contact: str = ""
    consent: str = field(default_factory=partial(default_text, "consent.md"))
    instructions: str = field(default_factory=partial(default_text, "instructions.md"))
    prompts: Mapping[str, str] = field(default_factory=dict)
    questionnaire: Sequence[QuestionnaireField] = field(
        default_factory=partial(read_questionnaire, RESOURCES / "study" / "questionnaire.csv")
    )
    only_results: bool = False
    preclassified: Judgments | None = None
    known: Judgments | None = None
    checks: int = DEFAULT_CHECKS
    part_minutes: float | None = None

    def informed(
        self, preclassify: Path | None, known: Path | None, runs: Sequence[Run]
    ) -> StudyDesign:
        """A copy with `preclassified` and `known` read from files about these runs."""
        return replace(
            self,
            preclassified=_judgments_for(preclassify, runs) if preclassify else None,
            known=_judgments_for(known, runs) if known else None,
        )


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

    def files(self, path: Path) -> list[Path]:
        """Where `save` puts the parts."""
        if len(self.parts) == 1:
            return [path]
        return [path.with_stem(f"{path.stem}-part{part.part}") for part in self.parts]

    def key_file(self, path: Path) -> Path | None:
        return path.with_name(path.stem + KEY_SUFFIX) if self.key else None

    def save(self, path: Path) -> None:
        if not path.name or path.is_dir() or path.suffix.lower() == KEY_SUFFIX:
            raise AafError("a study cannot have this name", file=path, remedy="Try NAME.aafstudy.")
        if self.key and (key_file := self.key_file(path)):
            save_key(self.key, key_file)
            save_key(self.key, kept_key_path(self.key.study))
        for part, file in zip(self.parts, self.files(path), strict=True):
            save_study(part, file)

    def table(self, path: Path) -> Table:
        sizes = [size_of(part.texts) for part in self.parts]
        rows = [
            (str(file), len(part.texts), size.screens, size.questions, size.seconds / 60)
            for file, part, size in zip(self.files(path), self.parts, sizes, strict=True)
        ]
        columns = ["File", "Texts", "Screens", "Questions", "Minutes"]
        return Table("study", self.parts[0].title, columns, rows, ESTIMATE_NOTE, digits=1)

    def invitation(self, path: Path) -> str:
        """One e-mail serves all parts."""
        first = self.parts[0]
        return default_text("invitation.txt").format(
            title=first.title,
            duration=duration(self.longest_seconds),
            file=path.name if first.parts == 1 else f"{path.stem}-part…{path.suffix}",
            contact=first.contact or "me",
        )

    def summary(self) -> str:
        sentences = [f"{self.size}."]
        if len(self.parts) > 1:
            longest = duration(self.longest_seconds)
            sentences.append(f"The longest of {len(self.parts)} parts takes {longest}.")
        if self.key and self.key.preclassified:
            sentences.append(f"{len(self.key.preclassified):,} pre-classified.")
        if self.key and self.key.checks:
            sentences.append(f"{counted(len(self.key.checks), 'attention check')}.")
        if len(self.parts) == 1 and self.longest_seconds > COMFORTABLE_MINUTES * 60:
            sentences.append("That is long for one sitting: consider splitting it into parts.")
        return " ".join(sentences)


def _judgments_for(path: Path, runs: Sequence[Run]) -> Judgments:
    judgments = load_judgments(path, runs)
    if not any(judgments.of(run.text) for run in runs):
        remedy = "Give judgments that were made for these runs."
        raise AafError("these judgments are for other texts", file=path, remedy=remedy)
    return judgments


def create_study(runs: Iterable[Run], path: Path, design: StudyDesign | None = None) -> StudyDraft:
    """Write a study of these runs: one file for each part, and a key if it needs one."""
    draft = draft_study(pool_runs(runs), design or StudyDesign())
    draft.save(path)
    return draft


def draft_study(pool: HypothesisPool, design: StudyDesign) -> StudyDraft:
    texts = list(pool.texts)
    prompts = _prompts(texts, design.prompts)
    if design.only_results:
        texts = [text.narrowed(pool.in_results.__contains__) for text in texts]
    if not size_of(texts):
        raise AafError("there are no hypotheses to ask about", remedy="Choose other runs.")
    before = design.preclassified or Judgments()
    open_keys = {key for text in texts for key in text.asked() if _verdict(before, key) is None}
    if not open_keys:
        raise AafError("every hypothesis is pre-classified, so nothing is left to ask")

    checks: dict[HypothesisKey, Verdict] = {}
    parts = []
    for part in _split(texts, open_keys, design):
        checks.update(_checks(part, design))
        asked = (text.narrowed(lambda key: key in open_keys or key in checks) for text in part)
        parts.append(tuple(text for text in asked if text.sets))
    if design.known is not None and design.checks and not checks:
        raise AafError(
            "the known answers class none of the questions as plainly correct or wrong",
            remedy="Choose other judgments, or do without attention checks.",
        )

    title = design.title.strip() or StudyDesign.title
    questions = [sorted(question_id(key) for t in part for key in t.asked()) for part in parts]
    study_id = fingerprint(repr((title, questions)), 12)
    preclassified = {
        (text_key(text.text), about): verdict
        for text in texts
        for about, verdict in before.of(text.text).items()
    }
    key = AnswerKey(study_id, checks, preclassified, before.origin, before.model_labelled)
    keyed = bool(checks or preclassified)
    common = Study(
        study_id,
        title,
        (),
        design.contact.strip(),
        design.consent,
        design.instructions,
        prompts,
        tuple({field.question: field for field in design.questionnaire}.values()),
        parts=len(parts),
        keyed=keyed,
    )
    studies = [replace(common, texts=part, part=n) for n, part in enumerate(parts, 1)]
    return StudyDraft(studies, key if keyed else None)


def _verdict(judgments: Judgments, key: HypothesisKey) -> Verdict | None:
    return verdict_of(judgments.texts.get(key[0], {}), key[1])


def _prompts(texts: Sequence[StudyText], given: Mapping[str, str]) -> dict[str, str]:
    prompts = default_prompts(texts)
    layers = {keyword(layer): layer for layer in prompts}
    for name, prompt in given.items():
        layer = name if name in prompts else layers.get(keyword(name))
        if layer is None:
            raise AafError(f'there is no layer "{name}"', remedy=suggest(name, prompts))
        prompts[layer] = prompt.strip() or prompts[layer]
    return prompts


def _split(
    texts: Sequence[StudyText], open_keys: set[HypothesisKey], design: StudyDesign
) -> list[list[StudyText]]:
    """Fill each part in turn. A text is never divided, and room is left for the checks."""
    if not design.part_minutes:
        return [list(texts)]
    extra = design.checks if design.known and design.preclassified else 0
    room = design.part_minutes * 60 - StudySize(extra, extra).seconds
    parts: list[list[StudyText]] = [[]]
    used = 0.0
    for text in texts:
        seconds = size_of([text.narrowed(open_keys.__contains__)]).seconds
        if used and seconds and used + seconds > room:
            parts.append([])
            used = 0.0
        parts[-1].append(text)
        used += seconds
    return parts


def _checks(texts: Sequence[StudyText], design: StudyDesign) -> dict[HypothesisKey, Verdict]:
    """Correct and wrong ones in turn, so that marking everything wrong cannot pass."""
    if not design.known:
        return {}
    asked = sorted((key for text in texts for key in text.asked()), key=question_id)
    plain = [
        [(key, verdict) for key in asked if _verdict(design.known, key) == verdict]
        for verdict in (Verdict.CORRECT, Verdict.WRONG)
    ]
    return dict(list(filter(None, chain(*zip_longest(*plain))))[: design.checks])
