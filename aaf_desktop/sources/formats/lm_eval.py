"""lm-evaluation-harness's `samples_*.jsonl`: generations, or the choices of a question."""

from __future__ import annotations

import ast
import logging
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError, at_place
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import keyword, natural_key
from aaf_desktop.files.json_items import first_record
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.fields import one_of
from aaf_desktop.sources.nested_json.records import PlacedRecord, listed_records, selected
from aaf_desktop.sources.sample_logs import (
    Logged,
    Sample,
    label_of,
    log_choices,
    number_of,
    references_in,
    sample_rows,
    short_columns,
    usual_words,
)
from aaf_desktop.sources.source_format import ColumnChoices, Format, ReadOptions
from aaf_desktop.trees.hypothesis_rows import HypothesisRows

_TASK = re.compile(r"samples_(.+?)(_\d{4}-\d\d-\d\dT[\d.-]+)?\.json")
_GRADE = re.compile(r"exact_match|math_verify|em|pass@1|(.*_)?acc")
_YES_OR_NO = ("0", "1", "0.0", "1.0", "false", "true")
_NO_ANSWER = "[invalid]"
_log = logging.getLogger(__name__)


def _recognise(path: Path, start: str) -> bool:
    """A long document or prompt may fill all that is seen of the first line."""
    first = first_record(start)
    is_cut = "\n" not in start and path.name.startswith("samples_")
    return {"doc_id", "doc"} <= first.keys() and (
        "resps" in first or "arguments" in first or is_cut
    )


def _requests(line: Any) -> list[tuple[str, Any]]:
    """Each request's context and continuation. Releases before 0.4.3 wrote them as lists."""

    def items(given: Any) -> list[Any]:
        return (
            [given[key] for key in sorted(given, key=natural_key)]
            if isinstance(given, dict)
            else given
            if type(given) is list
            else []
        )

    pairs = map(items, items(line.get("arguments")))
    return [(cell_text(pair[0]), pair[1]) for pair in pairs if len(pair) > 1]


def _responses(line: Any) -> list[list[Any]]:
    """For each request, what its repeats gave."""
    given = line.get("resps")
    if not (given and isinstance(given, list) and all(type(x) is list and x for x in given)):
        raise AafError('"resps" must hold a list of responses for each request')
    return given


def _is_multiple_choice(line: Any) -> bool:
    return isinstance(_responses(line)[0][0], list)


def _literal(target: Any) -> Any:
    """Several targets are written as Python prints a list."""
    if isinstance(target, str) and target.startswith("["):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return ast.literal_eval(target)
    return target


def _generations(line: Any) -> tuple[list[Sample], list[str]]:
    """With repeats, the line's answer and grade are those of a filter over all, such as a vote."""
    values = list(map(cell_text, _responses(line)[0]))
    metrics = references_in(line.get("metrics")) or list(line)
    several = _literal(line.get("target"))
    is_several = isinstance(several, list) and all(isinstance(x, str) for x in several)
    references = references_in(several if is_several else cell_text(line.get("target")))
    if any(metric.startswith("pass@") for metric in metrics):
        references = []  # the target is a program of tests
    if len(values) > 1:
        return list(map(Sample, values)), references
    grades = (cell_text(line.get(name)).lower() for name in metrics if _GRADE.fullmatch(name))
    label = label_of(next((grade for grade in grades if grade in _YES_OR_NO), None))
    filtered = line.get("filtered_resps")
    answer = None
    if line.get("filter") != "none" and isinstance(filtered, list) and filtered:
        answer = filtered[0].replace(_NO_ANSWER, "") if isinstance(filtered[0], str) else None
    return [Sample(values[0], answer=answer, label=label)], references


def _choices_of(line: Any) -> list[Sample]:
    responses, requests = _responses(line), _requests(line)
    if len(responses) < 2 or len(responses) != len(requests):
        raise AafError("the task measures the likelihood of one text, and has no alternatives")
    half = len(requests) // 2
    if requests[0][0] and not any(context for context, _ in requests[half:]):
        requests = requests[:half]  # mutual information asks again, without the question
    contexts_differ = len({context for context, _ in requests}) > 1  # as in WinoGrande
    choices = []
    for (context, continuation), (response, *_) in zip(requests, responses, strict=False):
        words = context if contexts_differ else str(continuation).removeprefix(" ")
        logprob = number_of(response[0] if isinstance(response, list) and response else response)
        per_character = {"per_character": logprob / max(1, len(words))}
        choices.append(Sample(cell_text(words), confidence=logprob, scores=per_character))
    return choices


def _greedy(choices: Sequence[Sample]) -> int:
    return max(range(len(choices)), key=lambda number: choices[number].confidence)


_RightChoices = Callable[[Sequence[Sample], Any, Any], list[int]]
"""Given the choices, the line's `target` and its `acc`."""


def _by_position(choices: Sequence[Sample], target: Any, accuracy: Any) -> list[int]:
    named = references_in(_literal(target))
    return [number for number in range(len(choices)) if str(number) in named]


def _by_words(choices: Sequence[Sample], target: Any, accuracy: Any) -> list[int]:
    return [number for number, choice in enumerate(choices) if choice.value == cell_text(target)]


def _by_accuracy(choices: Sequence[Sample], target: Any, accuracy: Any) -> list[int]:
    if len(choices) != 2 or accuracy not in (0, 1):
        return []
    return [_greedy(choices) if accuracy else 1 - _greedy(choices)]


def _accuracy(record: Logged) -> float | None:
    with at_place(record.place):
        accuracy = number_of(record.source.get("acc"))
    return None if math.isnan(accuracy) else accuracy


def _graded(records: Sequence[Logged]) -> Iterator[Logged]:
    """The target "1" may be a position or a choice's words. The file's own `acc` tells which."""

    def right_in(record: Logged, reading: _RightChoices) -> list[int]:
        return reading(record.samples, record.source.get("target"), _accuracy(record))

    def fits(reading: _RightChoices) -> bool:
        rights = [right_in(record, reading) for record in records]
        return sum(map(bool, rights)) * 2 > len(records) and all(
            _accuracy(record) in (None, _greedy(record.samples) in right)
            for record, right in zip(records, rights, strict=True)
        )

    reading = next(filter(fits, (_by_position, _by_words, _by_accuracy)), None)
    if reading is None:
        _log.warning(
            'The targets do not give the file\'s own "acc", so they are not taken as gold.'
        )
        yield from records
        return
    for record in records:
        right = right_in(record, reading)
        choices = enumerate(record.samples)
        yield replace(record, samples=[replace(x, label=label_of(n in right)) for n, x in choices])


def _of_first_filter(lines: Iterable[PlacedRecord]) -> Iterator[PlacedRecord]:
    """The file repeats every document for each of the task's filters."""
    filters: dict[str, None] = {}
    answers_differ = False
    for place, line in lines:
        filters[name := cell_text(line.get("filter"))] = None
        if name == next(iter(filters)):
            yield place, line
        elif not answers_differ:
            with at_place(place):
                answers_differ = len(_responses(line)[0]) == 1
    if answers_differ:
        first, *others = filters
        option = one_of("records", (f'[?filter==`"{name}"`]' for name in others))
        _log.warning('The answers are those of the filter "%s"; %s takes another.', first, option)


def _records(path: Path, options: ReadOptions) -> Iterator[Logged]:
    task = _TASK.match(path.name)
    seen: dict[str, str] = {}
    for place, line in _of_first_filter(selected(listed_records(path), options)):
        text_id = cell_text(line.get("doc_id"))
        with at_place(place):
            if seen.setdefault(text_id, place) != place:
                raise AafError(f'the document "{text_id}" was given in {seen[text_id]} already')
            is_choice = _is_multiple_choice(line)
            samples, references = (_choices_of(line), []) if is_choice else _generations(line)
        document = line["doc"] if isinstance(line.get("doc"), dict) else {}
        columns = short_columns(document, without=("answer", "label", "solution", "answer_key"))
        yield Logged(
            place=place,
            source=line,
            text_id=text_id,
            samples=samples,
            words=usual_words(document) or next((context for context, _ in _requests(line)), ""),
            references=references,
            columns=columns | ({"task": keyword(task[1])} if task else {}),
        )


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    later = _records(path, options)
    first = next(later, None)
    if first is None:
        raise AafError("there are no hypotheses")
    records = chain([first], later)
    if not _is_multiple_choice(first.source):
        return sample_rows(records, options, progress)
    graded = _graded(list(records))
    return sample_rows(graded, options, progress, layer="choice", scale="log-probability")


def _choices(path: Path, options: ReadOptions) -> ColumnChoices:
    return log_choices(_records(path, ReadOptions()))


FORMAT = Format(
    "lm-eval", "lm-evaluation-harness's samples", _recognise, _read, _choices, can_be_cut=True
)
