"""Merging the participants' answers into a gold standard."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path

from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted
from aaf_desktop.files.places import data_folder
from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.study.material import HypothesisKey, id_of
from aaf_desktop.study.merging.agreement import agreement_of, agreement_tables
from aaf_desktop.study.merging.merge_rules import MergeRule, dawid_skene, majority
from aaf_desktop.study.merging.participants import GatheredAnswers, VotedLabel, item_name
from aaf_desktop.study.merging.quality import Doubt, ParticipantRecord, doubts_about, records_of
from aaf_desktop.trees.annotations import Note
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.judgments import (
    Judgment,
    Judgments,
    Subject,
    Verdict,
    joined_origins,
    judged_subject,
    low_agreement_in,
)
from aaf_desktop.trees.text_ids import TextId, TextKey, fingerprint, words_of
from aaf_desktop.views.annotating import notes_on_texts

Overrides = Mapping[HypothesisKey, Verdict]
"""The researcher's decisions, which overrule the merge."""


@dataclass(frozen=True)
class VotedHypothesis:
    """One hypothesis or item, with the votes and notes by participant."""

    key: HypothesisKey
    description: str
    votes: dict[str, VotedLabel]
    notes: dict[str, str]
    merged: VotedLabel | None = None

    @cached_property
    def spread(self) -> float:
        """The mean distance between two participants' values; nominal labels are 1 apart."""
        distances = [
            abs(a - b) if isinstance(a, Verdict) and isinstance(b, Verdict) else float(a != b)
            for a, b in combinations(self.votes.values(), 2)
        ]
        return sum(distances) / len(distances) if distances else 0.0


@dataclass(frozen=True)
class Merger:
    """All that does not depend on the overrides, so that changing one is quick."""

    gathered: GatheredAnswers
    rule: MergeRule
    cases: Sequence[VotedHypothesis]
    agreement: tuple[Table, Table]
    records: Sequence[ParticipantRecord]
    doubts: Sequence[Doubt]

    @classmethod
    def of(cls, gathered: GatheredAnswers, rule: MergeRule = "majority") -> Merger:
        cases = _voted(gathered)
        if rule == "dawid-skene":
            merged = dawid_skene([case.votes for case in cases])
        else:
            merged = [majority(case.votes.values()) for case in cases]
        cases = [replace(case, merged=vote) for case, vote in zip(cases, merged, strict=True)]
        layers, records = agreement_of(gathered), records_of(gathered)
        tables = agreement_tables(gathered, layers)
        return cls(gathered, rule, cases, tables, records, doubts_about(records, layers))

    def disputes(self, overrides: Overrides) -> list[VotedHypothesis]:
        """The disagreements, worst first; then what has a note or an override."""
        found = (case for case in self.cases if case.spread or case.notes or case.key in overrides)
        return sorted(found, key=lambda case: (-case.spread, case.merged is not None))

    def notes_on(self, dataset: Dataset) -> list[tuple[TextId, Note]]:
        """The participants' notes on its hypotheses."""
        notes: dict[TextKey, list[Note]] = {}
        for case in self.cases:
            text, about = case.key
            for name, note in case.notes.items():
                notes.setdefault(text, []).append(Note(note, about.anywhere, author=name))
        return notes_on_texts(dataset, notes)

    def undecided(self, overrides: Overrides) -> list[VotedHypothesis]:
        return [c for c in self.cases if c.votes and not c.merged and c.key not in overrides]

    def _decided(self, overrides: Overrides) -> dict[HypothesisKey, VotedLabel]:
        votes = ((case.key, overrides.get(case.key, case.merged)) for case in self.cases)
        return {key: vote for key, vote in votes if vote}

    def labels(self, overrides: Overrides) -> dict[str, VotedLabel]:
        """The merged label of each decided item."""
        return {item_name(key): vote for key, vote in self._decided(overrides).items()}

    def gold(self, overrides: Overrides, *, by_model: bool = False) -> Judgments:
        """`by_model` says that the participants were models."""
        judgments = {
            key: Judgment(vote, "person") if key in overrides else Judgment(vote, "study", by_model)
            for key, vote in self._decided(overrides).items()
            if isinstance(vote, Verdict)
        }
        judgments |= self.gathered.key.preclassified if self.gathered.key else {}
        reworded = _reworded(self.gathered)
        inherited = self.gathered.key.low_agreement if self.gathered.key else ""
        return Judgments(
            {reworded.get(text, text): given for text, given in _by_text(judgments).items()},
            self.origin(overrides, by_model=by_model),
            any(judgment.model_labelled for judgment in judgments.values()),
            tuple(table for table in self.agreement if table.rows),
            coverage=self.gathered.coverage,
            low_agreement=joined_origins(low_agreement_in(self.agreement), inherited),
        )

    def origin(self, overrides: Overrides, *, by_model: bool = False) -> str:
        gathered = self.gathered
        source = "a table of labels" if gathered.bare_items else "EAGLE's label files"
        if gathered.study:
            source = f'the study "{gathered.title}"'
        rule = "the single most frequent class wins, or else the sum of the values"
        if self.rule == "dawid-skene":
            rule = "Dawid-Skene weighs each vote by its participant's reliability"
        elif gathered.is_nominal:
            rule = "the single most frequent label wins"
        people = counted(len(gathered.participants), "participant")
        origin = [f"Merged from the answers of {people} in {source}: {rule}."]
        if by_model:
            origin.append("The answers are model-labelled.")
        if gathered.left_out:
            origin.append(
                f"The researcher left out {counted(len(gathered.left_out), 'participant')}."
            )
        if overridden := sum(case.key in overrides for case in self.cases):
            origin.append(f"The researcher decided {self._counted(overridden)}.")
        if undecided := len(self.undecided(overrides)):
            origin.append(f"Left out as undecided: {self._counted(undecided)}.")
        if gathered.key and (settled := len(gathered.key.preclassified)):
            origin.append(f"Pre-classified: {self._counted(settled)}. {gathered.key.origin}")
        return " ".join(origin).strip()

    def _counted(self, number: int) -> str:
        if self.gathered.bare_items:
            return counted(number, "item")
        return counted(number, "hypothesis", "hypotheses")


def _voted(gathered: GatheredAnswers) -> list[VotedHypothesis]:
    """In the study's order, without the attention checks that are pre-classified."""
    settled = _by_text(gathered.key.preclassified if gathered.key else {})
    cases: dict[HypothesisKey, VotedHypothesis] = {}
    for person in gathered.participants:
        votes = person.votes
        for key, reply in person.replies.items():
            if key[0] in settled and judged_subject(settled[key[0]], key[1]):
                continue
            case = cases.setdefault(key, VotedHypothesis(key, reply.description, {}, {}))
            if key in votes:
                case.votes[person.name] = votes[key]
            if reply.note:
                case.notes[person.name] = reply.note
    return list(cases.values())


def _reworded(gathered: GatheredAnswers) -> dict[TextKey, TextId]:
    """Texts that were corrected while the study ran go by their id alone, to fit either wording."""
    wordings: dict[str, set[str]] = {}
    for text, _ in (key for person in gathered.participants for key in person.replies):
        if isinstance(text, TextId):
            wordings.setdefault(text.id, set()).add(text.words)
    return {TextId(name): TextId(name) for name, words in wordings.items() if len(words) > 1}


def _by_text(judgments: Mapping[HypothesisKey, Judgment]) -> dict[TextKey, dict[Subject, Judgment]]:
    def order(key: HypothesisKey) -> tuple[str, str, int, str, str]:
        text, about = key
        return id_of(text), words_of(text), about.layer, about.word or "", about.value

    texts: dict[TextKey, dict[Subject, Judgment]] = {}
    for key in sorted(judgments, key=order):
        texts.setdefault(key[0], {})[key[1]] = judgments[key]
    return texts


def overrides_path(gathered: GatheredAnswers) -> Path:
    """Where the researcher's decisions are kept: by study, or by text for labels from elsewhere."""
    texts = {words_of(text) for person in gathered.participants for text, _ in person.replies}
    name = gathered.study or "\n".join(sorted(texts))
    if gathered.participants and (not name or gathered.bare_items):
        first = gathered.participants[0].files[0].resolve()
        name = str(first if gathered.bare_items else first.parent)
    return data_folder() / "studies" / f"{fingerprint(name, 12)}-overrides.json"


def load_overrides(path: Path, gathered: GatheredAnswers) -> dict[HypothesisKey, Verdict]:
    """The file may name the study's texts by their words alone."""
    judgments = load_judgments(path)
    texts = [*judgments.by_text, *(text for p in gathered.participants for text, _ in p.replies)]
    return {
        (text, about): verdict
        for text in dict.fromkeys(texts)
        for about, verdict in judgments.of(text).items()
    }


def kept_overrides(gathered: GatheredAnswers) -> dict[HypothesisKey, Verdict]:
    path = overrides_path(gathered)
    return load_overrides(path, gathered) if gathered.gives_judgments and path.is_file() else {}


def keep_overrides(gathered: GatheredAnswers, overrides: Overrides) -> None:
    decisions = {key: Judgment(verdict, "person") for key, verdict in overrides.items()}
    origin = "The researcher's decisions on disagreements."
    save_judgments(Judgments(_by_text(decisions), origin), overrides_path(gathered))
