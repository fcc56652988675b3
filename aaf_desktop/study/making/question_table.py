"""A study's questions as a table for any labelling tool, and the way back from its items."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.result_table import Cell
from aaf_desktop.files.outputs import OutputKind
from aaf_desktop.files.places import data_folder
from aaf_desktop.files.tables.table_files import stream_table, write_table
from aaf_desktop.files.writing import file_stem
from aaf_desktop.study.material import groups_of
from aaf_desktop.study.questions import shuffled
from aaf_desktop.study.study_file import STUDY_SUFFIX, Study, load_study, save_study

_COLUMNS = (
    *("item", "text_id", "text", "word", "earlier_steps", "prompt", "candidate", "definition"),
    *("worker", "label"),
)


def _is_unanswered_table(path: Path) -> bool:
    """A table into which someone has typed labels is their work, and no longer our output."""
    return not any(row["label"] for row in stream_table(path, _COLUMNS))


QUESTION_TABLE = OutputKind("a table of questions without labels", _is_unanswered_table)


def _kept_folder() -> Path:
    return data_folder() / "studies" / "tables"


def save_question_table(parts: Sequence[Study], path: Path) -> None:
    """A copy of the study is kept, through which the items are found when labels come back."""
    rows: dict[str, list[Cell]] = {}
    for part in parts:
        for group in shuffled(groups_of(part.texts, part.prompts), part.id):
            word = group.text[slice(*group.span)] if group.span else ""
            about = [group.text_id, group.text, word, "\n".join(group.steps), group.prompt]
            rows |= {q.id: [q.id, *about, q.title, q.detail, "", ""] for q in group.questions}
        light = replace(part, texts=tuple(replace(text, media=()) for text in part.texts))
        save_study(light, _kept_folder() / f"{file_stem(part.id)}{part.ending}{STUDY_SUFFIX}")
    write_table(path, _COLUMNS, rows.values())


def studies_near(tables: Sequence[Path]) -> Iterator[Study]:
    """The studies that these tables might answer: those beside them, then the latest kept."""
    for folder in dict.fromkeys([*(table.parent for table in tables), _kept_folder()]):
        files: list[Path] = []
        with suppress(OSError):
            files = sorted(folder.glob(f"*{STUDY_SUFFIX}"), key=lambda f: -f.stat().st_mtime)
        for file in files:
            with suppress(AafError):
                yield load_study(file)
