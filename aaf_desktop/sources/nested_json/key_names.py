"""What the keys in other programs' JSON usually mean."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.json_files import parse_json
from aaf_desktop.files.tables.table_files import cell_text, parse_number
from aaf_desktop.sources.fields import OTHER_NAMES, is_cost

KeyPath = tuple[str, ...]
"""The way to a value through objects, as ("message", "content")."""

TEXT_IDS = ("custom_id", "text_id", *OTHER_NAMES["text_id"], "id", "uid", "key", "guid", "idx")
TEXT_WORDS = ("text", *OTHER_NAMES["text"], "prompt", "source", "src", "problem", "puzzle")
VALUES = (
    *("text", "value", "hypothesis", "hyp", "candidate", "prediction", "output"),
    *("transcript", "transcription", "translation"),
    *("generated_text", "translation_text", "summary_text", "sequence", "answer", "label"),
    *("content", "contents", "response", "completion", "sentence", "thought", "step", "state"),
)
LISTS = (
    *("nbest", "n_best", "hypothesis", "hyp", "candidate", "alternative", "prediction", "choice"),
    *("output", "sequence", "result", "beam", "sample", "generation", "completion", "hit"),
)
CHILDREN = ("children", "branches", "nodes")
LABELS = ("correct", "is_correct")
FINALS = ("final", "is_final")
RANKS = ("rank", "ranks")

_NEVER_LISTS = re.compile(
    r"(^|_)(token|logprob|word|timestamp|message|embedding|reference|ref|gold|target|usage|logit)"
    r"(_ids?)?$|^(segment|chunk|tool_call|ground_truth|meta|metadata|metadatum|metric|score)$"
)
_SCORES = re.compile(r"score|prob|conf|logit|likelihood|reward|similarity|^p$|^logp$")
_NEVER_SCORES = re.compile(
    r"(^|_)(index|idx|ranks?|wer|cer|position|pos|start|end|begin|offset|depth|level|length|len|count|seed"
    r"|tokens?|time|ms|seconds|duration|latency|created|timestamp|step|page|year|parent|visits)$"
    r"|^n$|^num_"
)
_IRREGULAR = {
    "children": "child",
    "indices": "index",
    "series": "series",
    "news": "news",
    "analyses": "analysis",
    "diagnoses": "diagnosis",
    "hypotheses": "hypothesis",
}
_UNKNOWN_LOGPROB = -9999  # OpenAI's mark for a token outside the 20 likeliest
_OBJECT_DEPTH = 6  # of objects within objects, with no list between them


@lru_cache(maxsize=4096)
def key_name(key: str) -> str:
    """ "topLogprobs" is "top_logprobs", and "NBest" is "nbest"."""
    return keyword(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key))


def singular(key: str) -> str:
    start, _, word = key_name(key).rpartition("_")
    if word in _IRREGULAR:
        word = _IRREGULAR[word]
    elif re.search(r"[^aeiou]ies$", word):
        word = word[:-3] + "y"
    elif word.endswith(("sses", "ches", "shes", "xes")):
        word = word[:-2]
    elif len(word) > 2 and not word.endswith(("ss", "us", "is")):
        word = word.removesuffix("s")
    return f"{start}_{word}" if start else word


def is_id(key: str) -> bool:
    return bool(re.search(r"(^|_|^doc|^[pqu]|^utt)id$|^docno$", singular(key)))


def may_hold_hypotheses(path: KeyPath) -> bool:
    """Tokens, chat messages and references come in lists too."""
    return not any(_NEVER_LISTS.search(singular(key)) for key in path)


def is_named_as_score(key: str) -> bool:
    name = key_name(key)
    return bool(_SCORES.search(name)) or (is_cost(name) and not _NEVER_SCORES.search(name))


def may_be_score(path: KeyPath) -> bool:
    if "usage" in path or is_id(path[-1]):
        return False
    return not _NEVER_SCORES.search(key_name(path[-1]))


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def key_paths(node: Mapping[str, Any], above: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Every value in an object and in the objects within it, these objects included."""
    for key, value in node.items():
        yield (*above, key), value
        if isinstance(value, dict) and len(above) < _OBJECT_DEPTH:
            yield from key_paths(value, (*above, key))


def value_at(node: Any, path: KeyPath | None) -> Any:
    """None where the path leads nowhere."""
    if path is None:
        return None
    for key in path:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def answer_texts(value: Any) -> Any:
    """SQuAD's answers read [{"text": "a"}] or, from Hugging Face, {"text": ["a"]}."""
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        return value["text"] or [""]
    if isinstance(value, list) and all(isinstance(x, dict) and "text" in x for x in value):
        return [answer["text"] for answer in value]
    return value


def references_in(cell: str, *, is_nested: bool) -> list[str]:
    """A table's cell holds one reference or, where it was a list, several."""
    if is_nested and cell[:1] in ("[", "{"):
        with suppress(AafError):
            several = answer_texts(parse_json(cell))
            if isinstance(several, list) and not any(isinstance(x, dict | list) for x in several):
                return [cell_text(value) for value in several if value is not None]
    return [cell] if cell else []


def summed_logprobs(node: Mapping[str, Any]) -> float:
    """Of a generated text's tokens, as OpenAI's chat and completion interfaces list them."""
    given = node.get("logprobs") or node.get("token_logprobs")
    if isinstance(given, dict):
        given = given.get("content") or given.get("token_logprobs") or given.get("refusal")
    if not isinstance(given, list):
        return math.nan
    numbers = [token.get("logprob") if isinstance(token, dict) else token for token in given]
    known = [  # a prompt's first token has none
        number if isinstance(number, float) else parse_number(cell_text(number))
        for number in numbers
        if number is not None and not isinstance(number, dict | list)
    ]
    return sum(known) if known and _UNKNOWN_LOGPROB not in known else math.nan
