"""Anthropic's messages, as they are returned or as a batch's results. Each is one sample."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from aaf_desktop.files.json_items import first_record
from aaf_desktop.files.tables.table_files import cell_text
from aaf_desktop.sources.chat_replies import Reply, reply_format
from aaf_desktop.sources.nested_json.key_names import value_at
from aaf_desktop.sources.sample_logs import Sample, content_text, count_of, objects_in

_PLACES = ((), ("result", "message"), ("response",), ("message",))
_CUT_OFF = ("max_tokens", "model_context_window_exceeded")
_RESULTS = ("succeeded", "errored", "canceled", "expired")


def _message(record: Any) -> Any:
    messages = (value_at(record, place) for place in _PLACES)
    return next(filter(_is_message, messages), {})


def _is_message(node: Any) -> bool:
    """Long thinking may push `type` out of the start that is seen, but the id comes first."""
    is_named = cell_text(value_at(node, ("id",))).startswith("msg_")
    return (is_named or value_at(node, ("type",)) == "message") and "content" in node


def _recognise(path: Path, start: str) -> bool:
    first = first_record(start)
    is_result = "custom_id" in first and value_at(first, ("result", "type")) in _RESULTS
    return is_result or bool(_message(first).keys() & {"id", "model", "stop_reason"})


def _words(content: Any) -> str:
    """Thinking is no part of the reply. A message that only calls tools has no text."""
    calls = [block for block in objects_in(content) if block.get("type") == "tool_use"]
    parts = [cell_text(call.get(key)) for call in calls for key in ("name", "input")]
    return content_text(content) or " ".join(parts)


def _reply(record: Any) -> Reply:
    if not (message := _message(record)):
        places = (("result", "error", "error"), ("result",), ("error",))
        codes = (value_at(record, (*place, "type")) for place in places)
        return Reply([], cell_text(next(filter(None, codes), None)))
    sample = Sample(
        value=_words(message["content"]),
        tokens=count_of(value_at(message, ("usage", "output_tokens"))),
        cut_off=message.get("stop_reason") in _CUT_OFF,
    )
    return Reply([sample])


FORMAT = reply_format("anthropic", "Anthropic's messages or batch results", _recognise, _reply)
