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
from aaf_desktop.sources.texts_to_explore import Text, read_texts
from aaf_desktop.stores.runs.run_files import PathLike
from aaf_desktop.stores.store import checked_store, names_dataset_file
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.text_ids import text_id_for, unused_text_id

_log = logging.getLogger(__name__)


def explore_many(
    texts: Iterable[str] | Mapping[Any, str] | PathLike,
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
    """Explore many texts into a data set, in their order."""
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
    elif isinstance(given, str | os.PathLike):
        texts = read_texts(Path(given))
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
