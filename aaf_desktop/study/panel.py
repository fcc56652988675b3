"""The participants whose answers are compared and merged."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from aaf_desktop.files.tables import write_csv
from aaf_desktop.model.judgments import Verdict
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.study.material import HypothesisKey
from aaf_desktop.study.results import Reply
from aaf_desktop.study.study_file import AnswerKey

UNNAMED = ""
"""Stands for the text of EAGLE's labels where no run tells which it is."""


@dataclass(frozen=True)
class Participant:
    """One person, with the replies to all questions of the parts that they sent back."""

    name: str
    files: Sequence[Path]
    replies: Mapping[HypothesisKey, Reply]
    questionnaire: Mapping[str, str] = field(default_factory=dict)

    @property
    def verdicts(self) -> dict[HypothesisKey, Verdict]:
        return {key: reply.verdict for key, reply in self.replies.items() if reply.verdict}


@dataclass(frozen=True)
class Panel:
    """`study` is the study's id, or empty for EAGLE's labels alone. `layers` go by text."""

    participants: Sequence[Participant] = ()
    study: str = ""
    title: str = ""
    layers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    key: AnswerKey | None = None
    notices: Sequence[str] = ()
    key_files: Sequence[Path] = ()

    @property
    def files(self) -> list[Path]:
        """Those of the given files that were taken in."""
        return [*(file for person in self.participants for file in person.files), *self.key_files]

    def layer_name(self, key: HypothesisKey) -> str:
        names, depth = self.layers.get(key[0], ()), key[1].layer
        return names[depth] if depth < len(names) else f"Layer {depth + 1}"


@dataclass(frozen=True)
class ParticipantRecord:
    """How one participant went about it.

    The median leaves out bulk answers. An attention check is passed by an answer on the right
    side of the scale, and counts only where it was answered.
    """

    participant: str
    questions: int
    answered: int
    skipped: int
    bulk: int
    completion: float | None
    median_seconds: float | None
    checks_passed: int
    checks_answered: int
    questionnaire: Mapping[str, str]


def record_of(participant: Participant, key: AnswerKey | None) -> ParticipantRecord:
    replies, verdicts = participant.replies.values(), participant.verdicts
    times = [r.seconds for r in replies if r.verdict and r.seconds is not None and not r.bulk]
    checks = key.checks if key else {}
    passed = [verdicts[name] * right > 0 for name, right in checks.items() if name in verdicts]
    return ParticipantRecord(
        participant.name,
        len(replies),
        len(verdicts),
        sum(reply.skipped for reply in replies),
        sum(reply.bulk for reply in replies),
        len(verdicts) / len(replies) if replies else None,
        median(times) if times else None,
        sum(passed),
        len(passed),
        participant.questionnaire,
    )


def participants_table(panel: Panel) -> Table:
    rows: list[list[Cell]] = []
    for participant in panel.participants:
        c = record_of(participant, panel.key)
        share = None if c.completion is None else 100 * c.completion
        checks = f"{c.checks_passed} of {c.checks_answered}" if c.checks_answered else None
        counts = [c.questions, c.answered, share, c.skipped, c.bulk]
        rows.append([c.participant, *counts, c.median_seconds, checks])
    columns = ["Participant", "Questions", "Answered", "Complete (%)", "Skipped", "In bulk"]
    columns += ["Median time (s)", "Checks passed"]
    note = (
        "The median time is per answer, without bulk answers. An attention check is passed on the "
        "right side of the scale. A dash means that there is nothing to measure."
    )
    return Table("participants", "Participants", columns, rows, note, digits=1)


def questionnaire_table(panel: Panel) -> Table:
    rows = [
        (participant.name, question, reply or None)
        for participant in panel.participants
        for question, reply in participant.questionnaire.items()
    ]
    return Table("questionnaire", "Questionnaire", ["Participant", "Question", "Reply"], rows)


def save_answers(panel: Panel, path: Path) -> None:
    """Every participant's every answer, as CSV."""
    columns = ["participant", "text", "layer", "word", "value", "class", "bulk", "seconds", "note"]
    rows = (
        (
            *(participant.name, key[0], panel.layer_name(key), reply.word, reply.value),
            reply.verdict.label if reply.verdict else "skipped" if reply.skipped else None,
            *("yes" if reply.bulk else "no", reply.seconds, reply.note),
        )
        for participant in panel.participants
        for key, reply in participant.replies.items()
    )
    write_csv(path, columns, rows)
