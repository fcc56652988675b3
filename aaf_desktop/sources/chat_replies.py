"""Files of a chat service's replies, one after another or as a batch's output."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from aaf_desktop.basics.errors import AafError, at_place
from aaf_desktop.basics.progress import Progress
from aaf_desktop.files.decoding import reading, start_of
from aaf_desktop.files.json_items import first_document, json_documents
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.fields import REFERENCE_NAMES
from aaf_desktop.sources.nested_json.key_names import TEXT_IDS, value_at
from aaf_desktop.sources.nested_json.records import OWN_KEY, listed_records, selected
from aaf_desktop.sources.sample_logs import (
    Logged,
    Sample,
    last_question,
    log_format,
    references_in,
    short_columns,
    usual_value,
    usual_words,
)
from aaf_desktop.sources.source_format import Format, ReadOptions
from aaf_desktop.trees.hypothesis_rows import HypothesisRows

_BOOKKEEPING = (
    *("object", "created", "created_at", "completed_at", "system_fingerprint", "service_tier"),
    *("type", "role", "status", "error", "stop_reason", "stop_sequence", "output_text"),
    *("parallel_tool_calls", "tool_choice", "store", "truncation", "background", *TEXT_IDS),
)
_PROMPTS = (("body", "messages"), ("body", "input"), ("body", "prompt"), ("params", "messages"))


class Reply(NamedTuple):
    """`error` is a failure's code. Its message is left out, since it may quote a key."""

    samples: Sequence[Sample]
    error: str = ""


def reply_format(
    name: str, title: str, recognise: Callable[[Path, str], bool], reply_in: Callable[[Any], Reply]
) -> Format:
    def records(path: Path, options: ReadOptions) -> Iterator[Logged]:
        files = [path, *options.further_files]
        logged = (record for file in files for record in _records(file, options, reply_in))
        return _with_retries_settled(logged, pool=options.pool)

    plain = log_format(name, title, recognise, records, layer="choice")

    def read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
        rows = plain.read(path, options, progress)
        return replace(rows, order_is_reliable='"custom_id"' not in start_of(path))

    return replace(plain, read=read, takes_further_files=True)


def _records(
    file: Path, options: ReadOptions, reply_in: Callable[[Any], Reply]
) -> Iterator[Logged]:
    with reading(file):
        for place, record in selected(listed_records(file), options):
            with at_place(place):
                samples, error = reply_in(record)
            yield Logged(
                place=place,
                source=record,
                text_id=cell_text(usual_value(record, [OWN_KEY, *TEXT_IDS])),
                samples=samples,
                words=usual_words(record),
                references=references_in(usual_value(record, REFERENCE_NAMES)),
                columns=short_columns(record, without=(*_BOOKKEEPING, OWN_KEY)),
                order=cell_text(record.get("custom_id")),
                failure="" if samples else "the request failed" + f" ({error})" * bool(error),
                file=file,
            )


def _with_retries_settled(records: Iterable[Logged], *, pool: bool) -> Iterator[Logged]:
    """A batch's failures come in a file of their own, and a retry's answers in a third.

    `order` is the request's id, which a batch has once.
    """
    answered: dict[str, Logged] = {}
    failed: dict[str, Logged] = {}
    has_samples = False
    for record in records:
        if record.order and not record.samples:
            failed[record.order] = record
            continue
        if (earlier := answered.get(record.order)) and earlier.file == record.file and not pool:
            raise AafError(
                f'the id "{record.order}" was given in {earlier.place} already',
                file=record.file,
                place=record.place,
                remedy="If both are samples of one model, --pool puts them together.",
            )
        if record.order:
            answered[record.order] = replace(record, source=None, samples=())
        has_samples = has_samples or bool(record.samples)
        yield record
    if not has_samples:
        raise AafError("all requests failed, or none asked for a completion")
    yield from (record for request, record in failed.items() if request not in answered)


def is_batch_input(start: str) -> bool:
    first = first_document(start)
    return (
        isinstance(first, dict) and "custom_id" in first and ("body" in first or "params" in first)
    )


def batch_prompts(path: Path) -> list[tuple[str, str, str]]:
    """The place and id of each request in a batch's input, and what the user last said in it."""
    prompts = []
    for place, request in json_documents(path):
        asked = next(filter(None, (value_at(request, keys) for keys in _PROMPTS)), None)
        prompts.append((place, cell_text(value_at(request, ("custom_id",))), last_question(asked)))
    return prompts
