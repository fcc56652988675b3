"""Answer spans from an extractive Hugging Face model. It needs the `reader` extra."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from aaf_desktop.agents.pretrained import files_of, find_model, hushed, missing_extra
from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import shorten

DEFAULT_READER = "distilbert/distilbert-base-cased-distilled-squad"

_WINDOW, _OVERLAP, _QUESTION, _ANSWER = 384, 128, 64, 30  # tokens
_SPANS = 10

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
    depends_on: Mapping[str, object]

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
        raise missing_extra("a reader model")
    try:
        return _loaded(name or DEFAULT_READER, progress)
    except AafError as error:
        if name:
            raise
        _log.warning(f"{error} Until then, answers are whole sentences.")
        return None


def _loaded(name: str, progress: Progress) -> ReaderModel:
    folder, title = find_model(name, "reader", progress)
    progress("Loading the reader model")
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    try:
        with hushed():
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model, report = AutoModelForQuestionAnswering.from_pretrained(
                folder, trust_remote_code=False, output_loading_info=True
            )
        if report["missing_keys"]:
            raise ValueError("it was not trained to extract answers")
        reader = ReaderModel(title, tokenizer, model.eval(), {"the model": files_of(folder)})
        if len(tokenizer) <= len(tokenizer.all_special_ids) or not reader.spans("Who?", "Ada."):
            raise ValueError("its tokenizer is missing")
    except Exception as error:  # transformers has no common base for its errors
        cause = f'the reader "{name}" cannot be used ({shorten(described(error), 200)})'
        raise AafError(cause, remedy="Name an extractive question-answering model.") from error
    return reader
