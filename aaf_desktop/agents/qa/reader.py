"""Answer spans from an extractive Hugging Face model. It needs the `reader` extra."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from aaf_desktop.agents import hub
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.words import shorten

DEFAULT_READER = "distilbert/distilbert-base-cased-distilled-squad"

_WINDOW, _OVERLAP, _QUESTION, _ANSWER = 384, 128, 64, 30  # tokens
_SPANS = 10
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_VOCABULARIES = ({"tokenizer.json"}, {"vocab.txt"}, {"vocab.json", "merges.txt"})
_TOKENIZER_FILES = (
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
    *("vocab.txt", "vocab.json", "merges.txt"),
)

_log = logging.getLogger(__name__)


class AnswerSpan(NamedTuple):
    """Character offsets in a passage, and how well that stretch answers the question."""

    start: int
    end: int
    score: float


@dataclass(frozen=True)
class ReaderModel:
    name: str
    tokenizer: Any
    model: Any

    def spans(self, question: str, passage: str) -> list[AnswerSpan]:
        """The best spans. A score is the sum of two logits, and is comparable across passages."""
        best: dict[tuple[int, int], AnswerSpan] = {}
        for span in sorted(self._of_windows(question, passage), key=lambda span: -span.score):
            best.setdefault((span.start, span.end), span)
        return list(best.values())[:_SPANS]

    def _of_windows(self, question: str, passage: str) -> Iterator[AnswerSpan]:
        import torch

        asked = self.tokenizer(question, add_special_tokens=False, return_offsets_mapping=True)
        if len(asked["offset_mapping"]) > _QUESTION:
            question = question[: asked["offset_mapping"][_QUESTION][0]]
        windows = self.tokenizer(
            question,
            passage,
            truncation="only_second",
            max_length=_WINDOW,
            stride=_OVERLAP,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        names = [name for name in self.tokenizer.model_input_names if name in windows]
        for n, offsets in enumerate(windows["offset_mapping"]):
            with torch.inference_mode():
                output = self.model(**{name: torch.tensor([windows[name][n]]) for name in names})
            parts = zip(windows.sequence_ids(n), windows.word_ids(n), strict=True)
            words = np.array([word if part == 1 else -1 for part, word in parts])
            starts, ends = output.start_logits[0].numpy(), output.end_logits[0].numpy()
            for first, last, score in _best_pairs(starts, ends, words):
                yield AnswerSpan(offsets[first][0], offsets[last][1], score)


def _best_pairs(starts: Any, ends: Any, words: Any) -> Iterator[tuple[int, int, float]]:
    """Token pairs that hold whole words. `words` numbers the passage's, and is -1 elsewhere."""
    opens = (words >= 0) & (words != np.append(-1, words[:-1]))
    closes = (words >= 0) & (words != np.append(words[1:], -1))
    first, last = np.nonzero(np.triu(np.tril(np.outer(opens, closes), _ANSWER - 1)))
    scores = starts[first] + ends[last]
    for n in np.argsort(-scores, kind="stable")[:_SPANS]:
        yield int(first[n]), int(last[n]), float(scores[n])


def load_reader(name: str | None = None, progress: Progress = quiet) -> ReaderModel | None:
    """The model of that name or in that folder, or None for "none".

    Without a name it is the default model, or None if the extra or the model cannot be had.
    """
    name = (name or "").strip()
    installed = find_spec("torch") and find_spec("transformers")
    if name.lower() == "none" or not (name or installed):
        return None
    if not installed:
        remedy = 'Install it with: python -m pip install torch "transformers>=5"'
        raise AafError("a reader model needs the reader extra", remedy=remedy)
    try:
        return _loaded(name or DEFAULT_READER, progress)
    except AafError as error:
        if name:
            raise
        _log.warning(f"{error} Until then, answers are whole sentences.")
        return None


def _loaded(name: str, progress: Progress) -> ReaderModel:
    local = Path(name).expanduser() if name.startswith("~/") else Path(name)
    folder = local if local.is_dir() else _downloaded(name, progress)
    progress("Loading the reader model")
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    try:
        with _hushed():
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model, report = AutoModelForQuestionAnswering.from_pretrained(
                folder, trust_remote_code=False, output_loading_info=True
            )
        if report["missing_keys"]:
            raise ValueError("it was not trained to extract answers")
        reader = ReaderModel(
            local.resolve().name if local.is_dir() else name, tokenizer, model.eval()
        )
        if len(tokenizer) <= len(tokenizer.all_special_ids) or not reader.spans("Who?", "Ada."):
            raise ValueError("its tokenizer is missing")
    except Exception as error:  # transformers has no common base for its errors
        cause = f'the reader "{name}" cannot be used ({shorten(str(error), 120)})'
        raise AafError(cause, remedy="Name an extractive question-answering model.") from None
    return reader


@contextmanager
def _hushed() -> Iterator[None]:
    """Keep transformers' own bars and reports off the terminal."""
    from transformers.utils import logging as theirs

    verbosity, bars = theirs.get_verbosity(), theirs.is_progress_bar_enabled()
    theirs.set_verbosity_error()
    theirs.disable_progress_bar()
    try:
        yield
    finally:
        theirs.set_verbosity(verbosity)
        if bars:
            theirs.enable_progress_bar()


def _downloaded(name: str, progress: Progress) -> Path:
    """The model's folder in the hub's cache, to which other programs may have fetched a part."""
    if not _HUB_NAME.fullmatch(name):
        raise AafError("there is no such folder", file=name, remedy="Check the reader's path.")
    cached = _cached_folder(name)
    if cached and (cached / "tokenizer_config.json").is_file():
        return cached
    try:
        folders = _fetch_files(name, progress)
        if len(set(folders)) > 1:  # the model has a newer revision than the part that was cached
            folders = _fetch_files(name, progress)
        if folders:
            return folders[-1]
    except Exception:  # the hub's client has no common base for its errors
        _log.debug("no reader model", exc_info=True)
    if cached:  # not every model has a tokenizer_config.json
        return cached
    raise AafError(
        f'the reader "{name}" could not be downloaded',
        remedy="Go online once, or check the name.",
    )


def _cached_folder(name: str) -> Path | None:
    """Only if it holds the configuration, the weights and a vocabulary."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # a name that the hub would not accept
        if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            folder = Path(config).parent
            files = {file.name for file in folder.iterdir() if file.is_file()}
            if files.intersection(_WEIGHTS) and any(needed <= files for needed in _VOCABULARIES):
                return folder
    return None


def _fetch_files(name: str, progress: Progress) -> list[Path]:
    """The folder that each of the model's files is in; none if the hub has no such model."""
    from huggingface_hub.errors import HfHubHTTPError

    def fetch(file: str) -> Path | None:
        try:
            return hub.hub_file(name, file, progress, "Downloading the reader model").parent
        except HfHubHTTPError as error:
            if error.response.status_code == HTTPStatus.NOT_FOUND:
                return None
            raise

    if not (config := fetch("config.json")):
        return []
    tokenizer = [folder for folder in map(fetch, _TOKENIZER_FILES) if folder]
    weights = next(filter(None, map(fetch, _WEIGHTS)), None)
    return [config, *tokenizer, weights] if weights else []
