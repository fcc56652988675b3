"""The participants whose answers are compared and merged."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.result_table import Table
from aaf_desktop.files.outputs import table_kind
from aaf_desktop.files.tables.table_files import write_table
from aaf_desktop.study.asking.participation import participant_key
from aaf_desktop.study.material import HypothesisKey, id_of, question_id
from aaf_desktop.study.results import Reply
from aaf_desktop.study.study_file import AnswerKey
from aaf_desktop.trees.gold.coverage import GoldCoverage
from aaf_desktop.trees.gold.judgments import Subject, Verdict
from aaf_desktop.trees.text_ids import TextKey, words_of

UNNAMED = ""
"""Stands for the text of EAGLE's labels where no run tells which it is."""

BARE_ITEM = Subject(0, None, "")
"""An item that no study knows is keyed by its name, in the place of a text, and by this."""

VotedLabel = Verdict | str
"""One of our four classes or, as it was spelt, a nominal label."""

_ANSWER_COLUMNS = (
    *("participant", "text", "layer", "word", "value", "class", "bulk", "seconds", "note"),
    *("text_id", "earlier_steps", "item"),
)
ANSWERS_TABLE = table_kind("a table of single answers", _ANSWER_COLUMNS[:9])


def vote_text(vote: VotedLabel) -> str:
    return vote.label if isinstance(vote, Verdict) else vote


def item_name(key: HypothesisKey) -> str:
    """What a table of labels calls this hypothesis or item."""
    text, about = key
    return text if about is BARE_ITEM and isinstance(text, str) else question_id(key)


@dataclass(frozen=True)
class Participant:
    """One person, with the replies to all questions of the parts that they sent back.

    Where labels are `nominal`, the replies have no verdicts.
    """

    name: str
    files: Sequence[Path]
    replies: Mapping[HypothesisKey, Reply]
    questionnaire: Mapping[str, str] = field(default_factory=dict)
    nominal: Mapping[HypothesisKey, str] = field(default_factory=dict)

    @cached_property
    def verdicts(self) -> dict[HypothesisKey, Verdict]:
        return {key: reply.verdict for key, reply in self.replies.items() if reply.verdict}

    @property
    def votes(self) -> Mapping[HypothesisKey, VotedLabel]:
        return self.nominal or self.verdicts


@dataclass(frozen=True)
class GatheredAnswers:
    """`study` is the study's id, or empty for labels from elsewhere. `layers` go by text.

    With `bare_items`, the labels are about items that belong to no known hypothesis.
    `other_files` are the keys and studies that were given, and `left_out` names participants.
    """

    participants: Sequence[Participant] = ()
    study: str = ""
    title: str = ""
    layers: Mapping[TextKey, Sequence[str]] = field(default_factory=dict)
    key: AnswerKey | None = None
    notices: Sequence[str] = ()
    other_files: Sequence[Path] = ()
    coverage: GoldCoverage | None = None
    bare_items: bool = False
    left_out: Sequence[str] = ()

    @property
    def files(self) -> list[Path]:
        """Those of the given files that were taken in."""
        answers = (file for person in self.participants for file in person.files)
        return list(dict.fromkeys([*answers, *self.other_files]))

    @cached_property
    def is_nominal(self) -> bool:
        return any(person.nominal for person in self.participants)

    @property
    def gives_judgments(self) -> bool:
        """Whether the merged answers are classes of hypotheses, and not just labels of items."""
        return not (self.bare_items or self.is_nominal)

    def layer_name(self, key: HypothesisKey) -> str:
        if self.bare_items:
            return "All items"
        names, depth = self.layers.get(key[0], ()), key[1].layer
        return names[depth] if depth < len(names) else f"Layer {depth + 1}"

    def without(self, names: Collection[str]) -> GatheredAnswers:
        known = [person.name for person in self.participants]
        gone: set[str] = set()
        for name in names:
            alike = [other for other in known if participant_key(other) == participant_key(name)]
            if not alike:
                raise AafError(f'there is no participant "{name}"', remedy=suggest(name, known))
            gone.update([name] if name in known else alike)
        if known and len(gone) == len(known):
            raise AafError("that would leave out every participant")
        kept = [person for person in self.participants if person.name not in gone]
        left_out = [*self.left_out, *(name for name in known if name in gone)]
        return replace(self, participants=kept, other_files=self.files, left_out=left_out)


def questionnaire_table(gathered: GatheredAnswers) -> Table:
    rows = [
        (participant.name, question, reply)
        for participant in gathered.participants
        for question, reply in participant.questionnaire.items()
        if reply
    ]
    return Table("questionnaire", "Questionnaire", ["Participant", "Question", "Reply"], rows)


def save_answers(gathered: GatheredAnswers, path: Path) -> None:
    """Every participant's every answer, as CSV."""

    def class_of(participant: Participant, key: HypothesisKey) -> str | None:
        if key in participant.votes:
            return vote_text(participant.votes[key])
        return "skipped" if participant.replies[key].skipped else None

    rows = (
        (
            *(
                participant.name,
                words_of(key[0]),
                gathered.layer_name(key),
                reply.word,
                reply.value,
            ),
            *(class_of(participant, key), "yes" if reply.bulk else "no", reply.seconds, reply.note),
            *(id_of(key[0]), "\n".join(key[1].after), item_name(key)),
        )
        for participant in gathered.participants
        for key, reply in participant.replies.items()
    )
    write_table(path, _ANSWER_COLUMNS, rows)
