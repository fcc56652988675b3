"""Labels from any other tool or crowd: a table of who gave which item which label."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted, keyword
from aaf_desktop.files.tables.table_files import read_table
from aaf_desktop.study.material import HypothesisKey, question_id
from aaf_desktop.study.merging.participants import BARE_ITEM, Participant
from aaf_desktop.study.results import Reply
from aaf_desktop.study.study_file import Study
from aaf_desktop.trees.gold.judgments import Verdict

_COLUMNS = {  # of several that are there, the first counts
    "worker": ("worker", "annotator", "rater", "participant"),
    "item": ("item", "question", "task"),
    "label": ("label", "answer", "class", "response"),
}
_SPELLINGS = {
    role: [*names, *(name + ending for name in names for ending in ("_id", "id"))]
    for role, names in _COLUMNS.items()
}
_CLASSES = {keyword(verdict.label): verdict for verdict in Verdict}
_SKIPPED = "skipped"
_MOST_LABELS = 1000  # more are free text, on which nobody agrees
_MOST_NAMED = 6
_IDLE_END = re.compile(r"\.0*$")


class LabelRow(NamedTuple):
    worker: str
    item: str
    label: str
    seconds: float | None
    bulk: bool


def read_label_table(path: Path) -> list[LabelRow]:
    """Rows without a label are left out."""
    table = read_table(path, known=[name for names in _SPELLINGS.values() for name in names])
    worker, item, label = (_column(role, table.columns) for role in _COLUMNS)
    rows = []
    for row in table.rows:
        if not row[label]:
            continue
        for column in (worker, item):
            if not row[column]:
                raise AafError(f'there is a label, but no "{column}"', place=row.place)
        seconds = row.number("seconds")
        known = seconds if math.isfinite(seconds) else None
        rows.append(LabelRow(row[worker], row[item], row[label], known, row["bulk"] == "yes"))
    if not rows:
        raise AafError(f'the column "{label}" holds no labels')
    if (labels := len({row.label for row in rows})) > _MOST_LABELS:
        cause = f'the column "{label}" holds {labels:,} different labels'
        raise AafError(cause, remedy=f"At most {_MOST_LABELS:,} can be compared.")
    return rows


def _column(role: str, columns: Sequence[str]) -> str:
    for name in _SPELLINGS[role]:
        if name in columns:
            return name
    raise AafError(
        f"a table of labels needs a column for the {role} (found: "
        f"{', '.join(filter(None, columns))})",
        remedy=f"Name it one of: {', '.join(_COLUMNS[role])}.",
    )


def asked_in(parts: Iterable[Study]) -> dict[str, tuple[HypothesisKey, str]]:
    """For each item of these parts' question table, its hypothesis and definition."""
    asked = {}
    for text in (text for part in parts for text in part.texts):
        candidates = (candidate for rivals in text.sets for candidate in rivals.candidates)
        for key, candidate in zip(text.asked(), candidates, strict=True):
            asked[question_id(key)] = key, candidate.description
    return asked


@dataclass(frozen=True)
class TableParticipants:
    participants: list[Participant]
    notices: list[str]


def workers_of(
    tables: Mapping[Path, Sequence[LabelRow]], asked: Mapping[str, tuple[HypothesisKey, str]]
) -> TableParticipants:
    """Without `asked`, the items stay bare. Labels are nominal unless all are our class names."""
    labels = {row.label for rows in tables.values() for row in rows}
    others = sorted(label for label in labels if keyword(label) not in (*_CLASSES, _SKIPPED))
    files: dict[str, dict[Path, None]] = {}
    given: dict[str, dict[str, LabelRow]] = {}
    changed = 0
    for path, rows in tables.items():
        for row in rows:
            files.setdefault(row.worker, {})[path] = None
            own = given.setdefault(row.worker, {})
            if row.item in own and own[row.item].label != row.label:
                changed += 1
            own[row.item] = row
    people = [
        _participant(worker, list(files[worker]), own.values(), asked, nominal=bool(others))
        for worker, own in given.items()
    ]
    items = {item for own in given.values() for item in own}
    notices = [*_near_spellings("workers", given), *_near_spellings("items", items)]
    if others:
        notices += _near_spellings("labels", labels)
        if len(_CLASSES.keys() & set(map(keyword, labels))) > 1:
            cause = f'"{others[0]}" is none of the four classes'
            notices.append(f"{cause}, so all labels count as nominal.")
    if changed:
        times = counted(changed, "time")
        notices.append(f"{times}, a worker gave one item two labels. The later one counts.")
    return TableParticipants(people, notices)


def _participant(
    name: str,
    files: Sequence[Path],
    rows: Iterable[LabelRow],
    asked: Mapping[str, tuple[HypothesisKey, str]],
    *,
    nominal: bool,
) -> Participant:
    replies, labels = {}, {}
    for row in rows:
        key, description = asked.get(row.item, ((row.item, BARE_ITEM), ""))
        verdict = None if nominal else _CLASSES.get(keyword(row.label))
        skipped = not nominal and verdict is None
        about = key[1].layer, key[1].word, key[1].value
        replies[key] = Reply(*about, description, verdict, skipped, row.bulk, row.seconds)
        if nominal:
            labels[key] = row.label
    return Participant(name, files, replies, nominal=labels)


def _near_spellings(what: str, names: Collection[str]) -> list[str]:
    """Such as "Ada" and "ada.", or 1 and the 1.0 that another program made of it."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for name in sorted(names):
        spellings[_IDLE_END.sub("", keyword(unicodedata.normalize("NFKC", name)))].append(name)
    alike = [name for same in spellings.values() if len(same) > 1 for name in same]
    listed = ", ".join(f'"{name}"' for name in alike[:_MOST_NAMED])
    notice = f"These are spelt nearly alike, but count as different {what}: {listed}."
    return [notice] if alike else []
