"""Exploring many texts, from whatever the user holds them in."""

from __future__ import annotations

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError, wrong_type
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import normal
from aaf_desktop.exploring.batches.batch import (
    FailedText,
    as_dataset,
    explore_batch,
    log_failure,
    shortfall,
)
from aaf_desktop.exploring.batches.tasks import FinishedText
from aaf_desktop.exploring.calls.call_settings import CallSettings
from aaf_desktop.exploring.pipeline import GivenPipeline, as_pipeline
from aaf_desktop.exploring.plan import Plan, as_plan
from aaf_desktop.files.tables.frames import GivenTable, is_frame, is_series
from aaf_desktop.sources.texts_to_explore import Text, read_texts
from aaf_desktop.stores.runs.run_files import PathLike
from aaf_desktop.stores.store import checked_store, names_dataset_file
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.text_ids import text_id_for, unused_text_id

_log = logging.getLogger(__name__)


def explore_many(
    texts: Iterable[str] | Mapping[Any, str] | GivenTable,
    pipeline: GivenPipeline,
    plan: Plan | str | None = None,
    *,
    concurrency: int = 1,
    cache: PathLike | bool | None = None,
    output: PathLike | None = None,
    retries: int | None = None,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    fresh: bool = False,
    progress: Progress = quiet,
) -> Dataset:
    """Explore many texts into a `Dataset`, in their order.

    Args:
        texts: A list of strings, a dict from id to text, or a table of id and text: a file, a data
            frame, a series or rows.
        pipeline: A `Pipeline`, an agent, or a list of agents.
        plan: A `Plan`, or the name of its preset.
        concurrency: How many calls of agents may be under way at once.
        cache: A folder in which the agents' answers are kept, True for the usual one, or False
            for none. By default, only chat steps and agents that ask for it are cached.
        output: A folder or a `*.aafset` that gets each run as it ends. A second call goes on where
            the first stopped.
        retries: How often a call that fails is tried again. By default, as its agent says.
        max_calls: The most calls to make.
        max_tokens: The most tokens to spend.
        fresh: Explore the texts in `output` again, and ask the agents anew.
        progress: Called with a message, the steps done and their total.

    >>> @aaf.agent(scale="probability")
    ... def speech(text):
    ...     return {text: 0.6, text.replace("jazz", "chess"): 0.4}
    >>> explored = aaf.explore_many({"a": "play jazz", "b": "stop"}, speech)
    >>> [run.path_count for run in explored]
    [2, 1]
    """
    target = None if output is None else Path(output)
    if target and names_dataset_file(target):
        checked_store(target, [], force=False)
    outcomes = explore_batch(
        _as_texts(texts),
        as_pipeline(pipeline),
        as_plan(plan),
        target,
        calls=CallSettings(concurrency, cache, retries, max_calls, max_tokens, fresh),
        resume=not fresh,
        returns_runs=True,
        on_failure=log_failure,
        progress=progress,
    )
    finished = [outcome for outcome in outcomes if isinstance(outcome, FinishedText)]
    if not finished:
        raise next(outcome.error for outcome in outcomes if isinstance(outcome, FailedText))
    if undone := shortfall(outcomes):
        _log.warning("%s", undone)
    return as_dataset(outcomes)


def _as_texts(given: Any) -> list[Text]:
    """A list keeps a text that it has twice, so that the runs line up with it."""
    if isinstance(given, Mapping):
        texts = [Text(str(text_id), _words(text)) for text_id, text in given.items()]
        if len(dict(texts)) < len(texts):
            raise AafError("two of the ids read the same")
    elif isinstance(given, str | os.PathLike) or is_frame(given):
        texts = read_texts(given)
        if is_series(given) and all(text.id == text_id_for(text.text) for text in texts):
            return _as_texts(list(given))
    elif (given := list(given)) and isinstance(given[0], Mapping):
        texts = read_texts(given)
    else:
        texts, taken, seen = [], set[str](), Counter[str]()
        for words in map(_words, given):
            seen[words] += 1
            again = f"{text_id_for(words)}-{seen[words]}" if seen[words] > 1 else None
            texts.append(Text(again or unused_text_id(words, taken), words))
    if not texts:
        raise AafError("there are no texts")
    return texts


def _words(text: object) -> str:
    if not isinstance(text, str):
        raise wrong_type(text, "a text", "a list of strings, or a dict from id to string")
    if not text.strip():
        raise AafError("one of the texts is empty")
    return normal(text).strip()
