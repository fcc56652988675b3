"""Inspect AI's logs, as `.eval` or JSON. A problem's epochs are its samples."""

from __future__ import annotations

import logging
import math
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError, at_place, suggest
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import counted, keyword, listed, natural_key
from aaf_desktop.files.decoding import check_file_size, decode, first_bytes, suffix_of
from aaf_desktop.files.json_files import parse_json, read_json
from aaf_desktop.files.json_items import first_document
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.fields import one_of
from aaf_desktop.sources.json_paths import path_to_key
from aaf_desktop.sources.nested_json.key_names import value_at
from aaf_desktop.sources.nested_json.records import PlacedRecord, selected
from aaf_desktop.sources.sample_logs import (
    Logged,
    Sample,
    content_text,
    count_of,
    last_question,
    log_choices,
    objects_in,
    references_in,
    sample_rows,
    short_columns,
)
from aaf_desktop.sources.source_format import ColumnChoices, Format, ReadOptions, UnknownFormat
from aaf_desktop.trees.gold.judgments import Judgment, Verdict
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, with_texts_ordered

_HEADERS = ("header.json", "_journal/start.json")  # a run that was killed has only the second
_GRADES = {"c": 1, "p": 0.5, "i": 0, "n": 0, "yes": 1, "true": 1, "no": 0, "false": 0}
_CUT_OFF = ("max_tokens", "model_length", "length")
_SCORER = re.compile(r'scores(\.([\w/-]+|"[^"]+"))+')
_ATTACHED = "attachment://"
_log = logging.getLogger(__name__)


def _recognise(path: Path, start: str) -> bool:
    if not start:
        return suffix_of(path) == ".eval" and _is_archive(path)
    header = first_document(start)
    return value_at(header, ("eval", "task")) is not None and "status" in header


def _is_archive(path: Path) -> bool:
    with suppress(AafError):
        return first_bytes(path, 2) == b"PK"
    return False


def _archived(path: Path) -> Iterator[PlacedRecord]:
    """The header, then the samples. Of two members with one name, the later is a retry."""
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.filename: member for member in archive.infolist()}
            header = next((name for name in _HEADERS if name in members), None)
            if header is None:
                raise UnknownFormat("this archive is no log of Inspect AI: it has no header.json")
            names = [n for n in members if n.startswith("samples/") and n.endswith(".json")]
            check_file_size(sum(members[name].file_size for name in names))
            for name in (header, *names):
                with at_place(name):
                    check_file_size(members[name].file_size, limits.TEXT_FILE_BYTES)
                    with archive.open(name) as member:
                        document = parse_json(decode(member.read(members[name].file_size)))
                yield name, document
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError, ValueError) as error:
        raise AafError(f"the log is damaged or cut short ({error})") from None


def _header_and_samples(path: Path) -> tuple[Any, Iterable[PlacedRecord]]:
    if _is_archive(path):
        members = _archived(path)
        return next(members)[1], members
    log = read_json(path)
    samples = enumerate(objects_in(value_at(log, ("samples",))), 1)
    return log, [(f"sample {number}", sample) for number, sample in samples]


class _Grades:
    """Those of the scorer that the user names, or of the first, as in Inspect's headline."""

    def __init__(self, header: Any, options: ReadOptions) -> None:
        scorers = objects_in(value_at(header, ("eval", "scorers")))
        self._preferred = scorers[0].get("name") if scorers else None
        named = options.column("correct")
        self._named = named if named and _SCORER.fullmatch(named) else None
        self._are_replaced = named is not None and not self._named
        self._chosen: tuple[str, ...] | None = None
        self.paths: list[str] = []

    def _choose(self, scores: dict[str, Any]) -> tuple[str, ...] | None:
        ways: list[tuple[str, ...]] = []
        for name in sorted(scores, key=lambda name: name != self._preferred):
            value = value_at(scores, (name, "value"))
            parts = [(part,) for part in value] if isinstance(value, dict) else [()]
            ways += [(name, "value", *part) for part in parts]
        for way in ways:
            self.paths.append("scores")
            for key in way:
                self.paths[-1] = path_to_key(self.paths[-1], key)
        if not self._named or not ways:
            return next(iter(ways), None)
        for way, path in zip(ways, self.paths, strict=True):
            if f"{path}.".replace('"', "").startswith(f"{self._named}.".replace('"', "")):
                return way
        raise AafError(
            f'there is no score "{self._named}"', remedy=suggest(self._named, self.paths)
        )

    def answer_and_label(self, scores: Any) -> tuple[str | None, Judgment | None]:
        if isinstance(scores, dict) and not (self._chosen or self._are_replaced):
            self._chosen = self._choose(scores)
        if not self._chosen:
            return None, None
        answer = value_at(scores, (self._chosen[0], "answer"))
        label = self._label(value_at(scores, self._chosen), "model_graded" in self._chosen[0])
        return None if answer is None else cell_text(answer), label

    def _label(self, value: Any, by_model: bool) -> Judgment | None:
        if not (cell := cell_text(value).lower()):
            return None
        grade = _GRADES.get(cell, math.nan)
        with suppress(ValueError):
            grade = float(cell)
        if not 0 <= grade <= 1:
            example = one_of("correct", [f"{self.paths[0]} >= `5`"])
            raise AafError(
                f'the score "{cell}" does not say whether the sample is right',
                remedy=f"Say which are, as in {example}.",
            )
        partly = Verdict.RATHER_CORRECT if grade >= 0.5 else Verdict.RATHER_WRONG
        verdict = {1.0: Verdict.CORRECT, 0.0: Verdict.WRONG}.get(grade, partly)
        return Judgment(verdict, "import", by_model, grade)


def _tokens(sample: Any, model: str) -> int | None:
    """`model_usage` has all turns of an agent, but also a grader's calls to the same model."""
    turns = sum(turn.get("role") == "assistant" for turn in objects_in(sample.get("messages")))
    of_all_turns = count_of(value_at(sample, ("model_usage", model, "output_tokens")))
    of_last_turn = count_of(value_at(sample, ("output", "usage", "output_tokens")))
    return of_all_turns or of_last_turn if turns > 1 else of_last_turn


def _logged(place: str, sample: Any, header: Any, grades: _Grades) -> Logged:
    def resolved(text: str) -> str:
        attached = value_at(sample, ("attachments", text.removeprefix(_ATTACHED)))
        return cell_text(attached or text) if text.startswith(_ATTACHED) else text

    choice = next(iter(objects_in(value_at(sample, ("output", "choices")))), {})
    completion = value_at(sample, ("output", "completion"))
    answer, label = grades.answer_and_label(sample.get("scores"))
    drawn = Sample(
        value=resolved(content_text(completion or value_at(choice, ("message", "content")))),
        answer=answer and resolved(answer),
        label=label,
        tokens=_tokens(sample, cell_text(value_at(header, ("eval", "model")))),
        cut_off=choice.get("stop_reason") in _CUT_OFF,
    )
    failure = "the sample ended in an error" if sample.get("error") else ""
    task = cell_text(value_at(header, ("eval", "task")))
    return Logged(
        place=place,
        source=sample,
        text_id=cell_text(sample.get("id")),
        samples=[] if failure and not label else [drawn],
        words=resolved(last_question(sample.get("input"))),
        references=references_in(sample.get("target")),
        columns=short_columns(sample.get("metadata")) | {"task": task},
        order=cell_text(sample.get("epoch")),
        failure=failure,
    )


def _records(
    header: Any, samples: Iterable[PlacedRecord], grades: _Grades, options: ReadOptions
) -> Iterator[Logged]:
    place = None
    for place, sample in selected(samples, options):
        with at_place(place):
            record = _logged(place, sample, header, grades)
        yield record
    if place is None:
        remedy = "Run Inspect without --no-log-samples."
        raise AafError("the log holds no samples", remedy=remedy)


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    header, samples = _header_and_samples(path)
    grades = _Grades(header, options)
    records = _records(header, samples, grades, options)
    named = options.column("correct")
    if named and _SCORER.fullmatch(named):  # its letters are Inspect's, and read here
        columns = {name: x for name, x in options.columns.items() if keyword(name) != "correct"}
        options = replace(options, columns=columns)
    rows = sample_rows(records, options, progress)
    if len(grades.paths) > 1 and not named:
        first, *others = grades.paths
        _log.warning("The grades are %s; %s takes another.", first, one_of("correct", others))
    planned = references_in(value_at(header, ("eval", "dataset", "sample_ids")))
    if value_at(header, ("status",)) != "success":
        absent = sorted(set(planned) - set(rows.ids), key=natural_key)
        lacks = f", and lacks {counted(len(absent), 'text')}: {listed(absent)}" * bool(absent)
        _log.warning("The evaluation did not finish%s.", lacks)
    # An archive holds the samples as they were finished.
    position = {text_id: number for number, text_id in enumerate(planned)}
    keys = [(position.get(text_id, math.inf), natural_key(text_id)) for text_id in rows.ids]
    return with_texts_ordered(rows, sorted(range(len(keys)), key=keys.__getitem__))


def _choices(path: Path, options: ReadOptions) -> ColumnChoices:
    header, samples = _header_and_samples(path)
    ungraded = _Grades(header, ReadOptions(columns={"correct": ""}))
    return log_choices(_records(header, samples, ungraded, ReadOptions()))


FORMAT = Format("inspect", "a log of Inspect AI", _recognise, _read, _choices)
