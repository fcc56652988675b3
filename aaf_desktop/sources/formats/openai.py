"""OpenAI's chat completions and Responses, as they are returned or as a batch's output."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.json_items import first_record
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.chat_replies import Reply, reply_format
from aaf_desktop.sources.nested_json.key_names import summed_logprobs, value_at
from aaf_desktop.sources.sample_logs import Sample, content_text, count_of, objects_in


def _body(record: Any) -> Any:
    """The service's reply within a record. For a request that failed, it is empty."""
    bodies = (value_at(record, place) for place in ((), ("response", "body"), ("response",)))
    replies = (x for x in bodies if value_at(x, ("choices",)) or _is_response(x))
    return next(replies, {})


def _is_response(body: Any) -> bool:
    """A long prompt may push `object` out of the start that is seen, but the id comes first."""
    is_named = cell_text(value_at(body, ("id",))).startswith("resp_")
    return value_at(body, ("object",)) == "response" or (is_named and "created_at" in body)


def _recognise(path: Path, start: str) -> bool:
    first = first_record(start)
    if {"custom_id", "response"} <= first.keys() and not isinstance(first["response"], str):
        return True
    choice = next(iter(objects_in(_body(first).get("choices"))), {})
    return _is_response(_body(first)) or bool(
        choice.keys() & {"message", "finish_reason", "logprobs"}
    )


def _calls(calls: list[Any]) -> str:
    parts = (value_at(call, (key,)) for call in calls for key in ("name", "arguments", "input"))
    return " ".join(filter(None, map(cell_text, parts)))


def choice_words(choice: Any) -> str:
    """A choice that refuses, speaks or calls a tool has no content."""
    message = choice["message"] if isinstance(choice.get("message"), dict) else {}
    tools = [x.get("function") or x.get("custom") for x in objects_in(message.get("tool_calls"))]
    return (
        content_text(message.get("content"))
        or cell_text(choice.get("text"))
        or cell_text(value_at(message, ("audio", "transcript")))
        or _calls([message.get("function_call"), *tools])
        or cell_text(message.get("refusal"))
    )


def _sample(words: str, logprob: float, *, tokens: float | None, cut_off: bool) -> Sample:
    scores = {} if math.isnan(logprob) else {"logprob": logprob}
    return Sample(words, confidence=logprob, scores=scores, tokens=tokens, cut_off=cut_off)


def _completion(body: Any) -> list[Sample]:
    """The usage is that of all choices together, so each gets an equal share."""
    choices = body["choices"]
    if objects_in(choices) != choices:
        raise AafError('"choices" must be a list of objects')
    tokens = count_of(value_at(body, ("usage", "completion_tokens")))
    return [
        _sample(
            choice_words(choice),
            summed_logprobs(choice),
            tokens=None if tokens is None else tokens / len(choices),
            cut_off=choice.get("finish_reason") == "length",
        )
        for choice in choices
    ]


def _response(body: Any) -> list[Sample]:
    """Reasoning is no part of the reply, and neither is commentary before a final answer."""
    items = objects_in(body.get("output"))
    if not items and body.get("status") not in ("completed", "incomplete"):
        return []
    messages = [item for item in items if item.get("type") == "message"]
    messages = [item for item in messages if item.get("phase") == "final_answer"] or messages
    parts = [part for message in messages for part in objects_in(message.get("content"))]
    calls = [item for item in items if item.get("type") in ("function_call", "custom_tool_call")]
    refusal = " ".join(cell_text(part.get("refusal")) for part in parts)
    tokens = [token for part in parts for token in objects_in(part.get("logprobs"))]
    sample = _sample(
        content_text(parts) or _calls(calls) or refusal,
        summed_logprobs({"logprobs": tokens}),
        tokens=count_of(value_at(body, ("usage", "output_tokens"))),
        cut_off=value_at(body, ("incomplete_details", "reason")) == "max_output_tokens",
    )
    return [sample]


def _reply(record: Any) -> Reply:
    body = _body(record)
    if samples := _completion(body) if body.get("choices") else _response(body):
        return Reply(samples)
    errors = (record.get("error"), value_at(record, ("response", "body", "error")))
    codes = [value_at(error, ("code",)) for error in errors]
    codes.append(value_at(record, ("response", "status_code")))
    return Reply([], cell_text(next(filter(None, codes), None)))


FORMAT = reply_format("openai", "OpenAI's responses or batch output", _recognise, _reply)
