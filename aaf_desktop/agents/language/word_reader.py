"""A masked language model, whose vectors tell a word's uses apart. It needs the `reader` extra."""

from __future__ import annotations

import logging

import numpy as np

from aaf_desktop.agents.encoder import TokenVectors
from aaf_desktop.agents.pretrained import files_of, has_extra, load_model, model_folder
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress

DEFAULT_READER = "distilbert/distilbert-base-uncased"

_ROLE = "reader"
_MAX_TOKENS = 512

_log = logging.getLogger(__name__)


class WordReader:
    """Reads one text at a time and in one thread, so that its vectors are always the same."""

    def __init__(self, name: str, progress: Progress) -> None:
        folder, self.name = model_folder(name, _ROLE, progress)
        self.depends_on = {"the model": files_of(folder)}
        self._tokenizer, self._model = load_model(name, _ROLE, "AutoModel", progress)
        if self._model.config.model_type != "distilbert":
            raise AafError(
                f'the reader "{name}" is not a DistilBERT, for which the senses were weighted',
                remedy=f'Name a folder that holds {DEFAULT_READER}, or "none".',
            )

    def tokens(self, text: str) -> TokenVectors:
        """The vectors of the text's first 512 tokens, each in its context."""
        import torch

        encoded = self._tokenizer(
            text, truncation=True, max_length=_MAX_TOKENS, return_offsets_mapping=True
        )
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            with torch.inference_mode():
                vectors = self._model(torch.tensor([encoded["input_ids"]])).last_hidden_state[0]
        finally:
            torch.set_num_threads(threads)
        return TokenVectors(vectors.numpy(), np.array(encoded["offset_mapping"], np.int64))


def load_word_reader(name: str | None, progress: Progress) -> WordReader | None:
    """The model of that name or in that folder, or None for "none".

    Without a name it is the default model, or None if the extra or the model cannot be had.
    """
    if name := (name or "").strip():
        return None if name.lower() == "none" else WordReader(name, progress)
    try:
        return WordReader(DEFAULT_READER, progress) if has_extra() else None
    except AafError as error:
        _log.warning(f"{error} Until then, senses are less accurate.")
        return None
