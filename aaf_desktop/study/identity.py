"""Which files belong to one study, and so share their stored answers and merge."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.study.material import StudyText
from aaf_desktop.study.results import TextReplies
from aaf_desktop.study.study_file import Study, load_study
from aaf_desktop.trees.text_ids import fingerprint

_COMPARED = 500  # characters of a text
_LEAST_ALIKE = 0.6


def study_id(parts: Sequence[Study]) -> str:
    """It covers all that participants judge by: words, media, questions and instructions."""
    first = parts[0]
    shown = first.title, first.instructions, sorted(first.prompts.items()), first.coverage
    return fingerprint(json_bytes([shown, [part.texts for part in parts]]).decode(), 12)


def parts_beside(path: Path) -> list[Study]:
    """This file of a study, and those of the same study in its folder."""
    given = load_study(path)
    parts = {}
    for file in sorted(path.parent.glob(f"*{path.suffix}")):
        with suppress(AafError):
            if (part := load_study(file)).id == given.id:
                parts[part.person, part.part] = part
    parts[given.person, given.part] = given
    return [parts[place] for place in sorted(parts)]


def words_by_id(texts: Iterable[StudyText | TextReplies]) -> dict[str, str]:
    return {text.id: text.text for text in texts if text.id and text.text.strip()}


def are_other_texts(before: Mapping[str, str], after: Mapping[str, str]) -> bool:
    """Ids such as 1, 2, 3 recur in other data. A correction leaves most texts recognisable."""
    pairs = [(before[key][:_COMPARED], after[key][:_COMPARED]) for key in before if key in after]
    unlike = sum(
        old != new and SequenceMatcher(None, old, new, autojunk=False).ratio() < _LEAST_ALIKE
        for old, new in pairs
    )
    return unlike > len(pairs) / 2
