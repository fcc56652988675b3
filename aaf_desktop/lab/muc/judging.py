"""Near misses as questions for the wizard, and recorded answers as judgments."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import shorten
from aaf_desktop.files.decoding import read_text, reading
from aaf_desktop.files.json_files import parse_json, typed
from aaf_desktop.files.places import data_folder
from aaf_desktop.files.writing import file_stem
from aaf_desktop.lab.muc.fills import parse_fill
from aaf_desktop.lab.muc.history import parse_history
from aaf_desktop.lab.muc.judgments import Credit, FillJudgment, FillJudgments, KeySlot, NearMiss
from aaf_desktop.lab.muc.schema import Schema
from aaf_desktop.lab.muc.slots import comparable
from aaf_desktop.lab.muc.stories import excerpt
from aaf_desktop.lab.muc.templates import TemplateFile
from aaf_desktop.lab.tool import ToolQuestions
from aaf_desktop.study.asking.journal import read_journal
from aaf_desktop.study.questions import AnswerChoice, CandidateQuestion, QuestionGroup
from aaf_desktop.trees.text_ids import fingerprint

_SCALE = (
    AnswerChoice(Credit.FULL.value, "full credit"),
    AnswerChoice(Credit.HALF.value, "half credit"),
    AnswerChoice(Credit.NONE.value, "no credit"),
)
_INSTRUCTIONS = """
# Judging near misses

Each screen names one fill of the answer key. Its lines are what the systems wrote in that slot
instead. You are not told which system wrote what, and each answer counts for all of them.

- **Full credit:** it says the same as the key, in other words.
- **Half credit:** it is partly right: too general, too narrow, or tied to the wrong string.
- **No credit:** it is about something else.

In `CIVILIAN: "DRIVER"`, the string after the colon says whom the value is about, and `/` separates
alternatives. When you close this window, the responses are scored again. Your answers can pair
other templates, and so bring a few more near misses to light.
"""


def load_judgments(paths: Iterable[Path], key: TemplateFile, schema: Schema) -> FillJudgments:
    """Merge history files and journals. Where two judge the same fills, the later one holds."""
    merged: dict[KeySlot, list[FillJudgment]] = {}
    for path in paths:
        with reading(path):
            text = read_text(path)
            if not text.strip():
                raise AafError("the file is empty")
            is_journal = text.lstrip().startswith("{")
            found = _from_journal(path, schema) if is_journal else parse_history(text, schema)
            if found and not any(place.message in key.messages for place in found):
                raise AafError(f"these judgments are for other messages than {key.path.name} has")
        for place, judgments in found.items():
            renewed = {(judgment.response, judgment.keys) for judgment in judgments}
            kept = [j for j in merged.get(place, ()) if (j.response, j.keys) not in renewed]
            merged[place] = [*kept, *judgments]
    return merged


def _from_journal(path: Path, schema: Schema) -> FillJudgments:
    judgments: dict[KeySlot, list[FillJudgment]] = {}
    for miss, credit in _answers(path, schema):
        judgments.setdefault(miss.place, []).append(
            FillJudgment(miss.response, credit, (miss.key,))
        )
    return judgments


def _question_id(miss: NearMiss) -> str:
    """The id says all that was judged, so that a journal can be used by itself."""
    return json.dumps([*miss.place, miss.response.text, miss.key.text], ensure_ascii=False)


def _answers(path: Path, schema: Schema) -> Iterator[tuple[NearMiss, Credit]]:
    for question, answer in read_journal(path).answers.items():
        if answer.value is None:
            continue
        try:
            message, template, name, *fills = typed(
                parse_json(question), tuple[str, str, str, str, str]
            )
            credit = Credit(answer.value)
        except (AafError, ValueError):
            cause = f'the answer to "{shorten(question, 40)}" is not a judgment of a near miss'
            raise AafError(cause, file=path) from None
        slot = schema.slot(name)
        if slot is None:
            raise AafError(f'{schema.name} has no slot "{name}"', file=path)
        response, key = (parse_fill(text, slot.kind) for text in fills)
        yield NearMiss(KeySlot(message, template, slot.name), response, key), credit


def distinct(near_misses: Iterable[NearMiss], schema: Schema) -> list[NearMiss]:
    """Each near miss once, however many responses have it and with whichever modifiers."""
    slots = {slot.name: slot for slot in schema.slots}
    seen: dict[object, NearMiss] = {}
    for miss in near_misses:
        fills = (comparable(f, slots[miss.place.slot], schema) for f in (miss.response, miss.key))
        seen.setdefault((miss.place, *fills), miss)
    return list(seen.values())


def _ready(near_misses: Sequence[NearMiss], schema: Schema) -> list[NearMiss]:
    """Hold back a fill while the string in its tag is in question, since that may settle it."""
    refers_to = {slot.name: slot.refers_to for slot in schema.slots}
    in_question = {
        (miss.place, schema.essence(value))
        for miss in near_misses
        for value in miss.response.values
    }
    ready = [
        miss
        for miss in near_misses
        if not any(
            (miss.place._replace(slot=name), schema.essence(tag)) in in_question
            for name in refers_to[miss.place.slot]
            for tag in miss.response.tags
        )
    ]
    return ready or list(near_misses)


def journal_for(key: TemplateFile, schema: Schema) -> Path:
    """One journal for each key, wherever the key lies and whichever responses are scored."""
    mark = fingerprint("\n".join([*(slot.name for slot in schema.slots), *key.messages]))
    return data_folder() / "journals" / f"muc-{file_stem(min(key.messages))}-{mark}.jsonl"


def inquiry_into(
    near_misses: Sequence[NearMiss], key: TemplateFile, schema: Schema, stories: Mapping[str, str]
) -> ToolQuestions | None:
    """The open questions, along with the answered ones, so that those can be changed."""
    journal = journal_for(key, schema)
    answered = []
    with suppress(AafError):  # scoring must not depend on a journal that it was not given
        answered = [miss for miss, _ in _answers(journal, schema)]
    by_key: dict[tuple[KeySlot, str], list[NearMiss]] = {}
    for miss in distinct([*answered, *_ready(near_misses, schema)], schema):
        by_key.setdefault((miss.place, miss.key.text), []).append(miss)
    numbers = {slot.name: number for number, slot in enumerate(schema.slots, 2)}
    groups = [
        _group(by_key[place, text], schema.labels[numbers[place.slot]], stories)
        for place, text in sorted(by_key, key=lambda at: (*at[0][:2], numbers[at[0].slot]))
    ]
    if not groups:
        return None
    return ToolQuestions("Judge near misses", _INSTRUCTIONS, groups, _SCALE, journal, "judgments")


def _group(misses: Sequence[NearMiss], label: str, stories: Mapping[str, str]) -> QuestionGroup:
    place, key = misses[0].place, misses[0].key
    where = f"{place.message}, template {place.template}"
    text, span = where, None
    if story := stories.get(place.message):
        text, span = excerpt(story, (*key.tags, *key.values))
    questions = sorted(
        (CandidateQuestion(_question_id(m), m.response.text) for m in misses), key=lambda q: q.title
    )
    prompt = f"The key has {key.text}"
    return QuestionGroup(
        text, prompt, tuple(questions), span, f"{label} · {where}" if story else label
    )
