"""OpenAI-style responses with several `choices`, as they are returned or as a batch's output."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError, at_place
from aaf_desktop.basics.progress import Progress
from aaf_desktop.files.decoding import start_of
from aaf_desktop.files.json_items import first_document, json_documents
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.nested_json.key_names import summed_logprobs, value_at
from aaf_desktop.sources.nested_json.reader import nested_rows
from aaf_desktop.sources.nested_json.records import PlacedRecord, json_records
from aaf_desktop.sources.source_format import ColumnChoices, Format, ReadOptions
from aaf_desktop.trees.hypothesis_rows import HypothesisRows

_BOOKKEEPING = {
    *("object", "created", "usage", "system_fingerprint", "service_tier", "error"),
    *("response", "choices"),
}


def _choices(record: Any) -> Any:
    places = (("choices",), ("response", "body", "choices"), ("response", "choices"))
    return next(filter(None, (value_at(record, place) for place in places)), None)


def _recognise(path: Path, start: str) -> bool:
    document = first_document(start)
    first = document[0] if isinstance(document, list) and document else document
    if not isinstance(first, dict):
        return False
    if {"custom_id", "response"} <= first.keys() and not isinstance(first["response"], str):
        return True
    choices = _choices(first)
    choice = choices[0] if isinstance(choices, list) else None
    marks = {"message", "finish_reason", "logprobs"}
    return isinstance(choice, dict) and not marks.isdisjoint(choice)


def _content(message: Any) -> str:
    content = value_at(message, ("content",))
    if isinstance(content, list):
        return "".join(cell_text(value_at(part, ("text",))) for part in content)
    return cell_text(content)


def _words(choice: Any) -> str:
    """A choice that refuses, or calls a tool, has no content."""
    message = value_at(choice, ("message",))
    content = _content(message) or value_at(choice, ("text",))
    calls = value_at(message, ("tool_calls",))
    if not content and isinstance(calls, list):
        parts = (("function", "name"), ("function", "arguments"))
        content = " ".join(cell_text(value_at(call, part)) for call in calls for part in parts)
    return cell_text(content or value_at(message, ("refusal",)))


def _plain_records(path: Path) -> Iterator[PlacedRecord]:
    """A request that failed has no choices, and is named among the texts without hypotheses."""
    has_choices = False
    for place, record in json_records(path):
        choices = _choices(record) or []
        has_choices = has_choices or bool(choices)
        if not isinstance(choices, list) or not all(isinstance(own, dict) for own in choices):
            raise AafError('"choices" must be a list of objects', place=place)
        unused = _BOOKKEEPING | {"id"} if "custom_id" in record else _BOOKKEEPING
        kept = {key: value for key, value in record.items() if key not in unused}
        with at_place(place):
            plain = [{"text": _words(own), "logprob": summed_logprobs(own)} for own in choices]
        yield place, kept | {"choices": plain}
    if not has_choices:
        cause = 'no response has "choices": all requests failed, or none asked for a completion'
        raise AafError(cause)


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    keys = ReadOptions(columns={**options.columns, "layer": "choices"})
    rows = nested_rows(lambda: _plain_records(path), keys, progress, says_choices=False)
    return replace(rows, order_is_reliable='"custom_id"' not in start_of(path))


def is_batch_input(start: str) -> bool:
    first = first_document(start)
    return isinstance(first, dict) and {"custom_id", "body"} <= first.keys()


def batch_prompts(path: Path) -> list[tuple[str, str, str]]:
    """The place and id of each request in a batch's input, and what the user last said in it."""
    prompts = []
    for place, request in json_documents(path):
        messages = value_at(request, ("body", "messages"))
        asked = [
            _content(message)
            for message in (messages if isinstance(messages, list) else ())
            if value_at(message, ("role",)) == "user"
        ]
        prompt = asked[-1] if asked else cell_text(value_at(request, ("body", "prompt")))
        prompts.append((place, cell_text(value_at(request, ("custom_id",))), prompt))
    return prompts


def _key_choices(path: Path, options: ReadOptions) -> ColumnChoices:
    first = next(json_records(path), ("", {}))[1]
    names = [key for key in first if key not in _BOOKKEEPING]
    return ColumnChoices(names, dict.fromkeys(["text_id", "text", "reference"]))


FORMAT = Format(
    "openai", "OpenAI's responses or batch output", _recognise, _read, _key_choices, can_be_cut=True
)
