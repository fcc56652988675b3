"""The keys by which nested JSON shows samples of a language model, and what it says of each."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from aaf_desktop.sources.fields import SAMPLE_NAMES
from aaf_desktop.sources.nested_json.key_names import (
    KeyPath,
    is_named_as_score,
    is_number,
    key_name,
    singular,
)

VALUES = (*SAMPLE_NAMES, "solution", "text", "content", "output")
"""These go before `answer` and `label`, which say something about a sample."""
ANSWERS = ("extracted_answer", "final_answer", "extracted", "pred")
TOKENS = ("completion_token", "output_token", "num_token", "n_token", "token_count", "token")
ENDINGS = ("finish_reason", "stop_reason")
CUT_OFF = ("length", "max_tokens")
REFERENCES = ("gt", "gt_answer", "expected_answer", "answer")

_LISTS = (*SAMPLE_NAMES, "solution", "attempt", "ys")
_GRADES = ("label", "passed", "score", "grade", "correctness", "correct", "is_correct")
_DIGITS = re.compile(r"[-+−]?\.?\d")
_PER_TOKEN = re.compile(r"token|word|logprob|log_prob|logit")


def names_samples(key: str) -> bool:
    """As "completions" and "model_responses" do."""
    return singular(key).rpartition("_")[2] in _LISTS


def are_grades(key: str, values: Sequence[Any]) -> bool:
    """Yes and no under a grade's name. Only a score may be 0 and 1 without being a grade."""
    if singular(key) not in _GRADES:
        return False
    kinds = (bool,) if singular(key) == "score" else (bool, int)
    return all(type(value) in kinds and value in (0, 1) for value in values)


def are_step_scores(key: str, values: Sequence[Any]) -> bool:
    return (
        is_named_as_score(key)
        and not _PER_TOKEN.search(key_name(key))
        and all(isinstance(steps, list) for steps in values)
        and not any(isinstance(step, list | dict | bool) for steps in values for step in steps)
        and any(is_number(x) or _DIGITS.match(x or "") for steps in values for x in steps)
    )


def known_steps(scores: Sequence[float]) -> list[float]:
    """An unknown step has no say in the least score. If it is the last, the result is unknown."""
    return [score for score in scores[:-1] if not math.isnan(score)] + list(scores[-1:])


def step_score_keys(fields: Mapping[KeyPath, Sequence[Any]]) -> dict[str, KeyPath]:
    return {
        key_name(path[-1]): path
        for path, values in fields.items()
        if are_step_scores(path[-1], values)
    }


def first_key(keys: Sequence[KeyPath], names: Sequence[str]) -> KeyPath | None:
    """A list beside the samples has the name in the plural."""
    return next((path for name in names for path in keys if singular(path[-1]) == name), None)
