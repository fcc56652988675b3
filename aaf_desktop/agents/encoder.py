"""The sentence encoder: MiniLM as an ONNX model, from a folder, the local cache or the hub."""

from __future__ import annotations

import hashlib
import logging
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aaf_desktop.agents.hub import ModelFiles, hub_file, reason_for
from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import normal, shorten

Vector = NDArray[np.float32]

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = "tokenizer.json"
_MODELS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256  # the longest input that MiniLM was made for

_log = logging.getLogger(__name__)


class TokenVectors(NamedTuple):
    """A text's tokens: a row of `vectors` and a row of character offsets for each."""

    vectors: Vector
    spans: NDArray[np.int64]

    def pooled(self, span: tuple[int, int] | None = None) -> Vector:
        """The unit vector of the whole text, or of the tokens that overlap `span`."""
        rows = self.vectors
        if span:
            rows = rows[(self.spans[:, 0] < span[1]) & (self.spans[:, 1] > span[0])]
        return unit(rows.sum(axis=0))


def unit(vector: Vector) -> Vector:
    """Scaled to length 1; a zero vector stays as it is."""
    return vector / np.float32(np.linalg.norm(vector) or 1)


class Encoder:
    """Encodes one text at a time, because a quantised model's vectors vary with the batch."""

    def __init__(self, name: str, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name = name
        self.depends_on = {"the model": ModelFiles((model, tokenizer))}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # workers use the cores
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(_MAX_TOKENS)
            self._session = onnxruntime.InferenceSession(
                str(model), options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [given.name for given in self._session.get_inputs()]
            probe = self.embed("probe")
        except Exception as error:  # both libraries raise plain exceptions
            cause = f"the model or its tokenizer cannot be used ({shorten(described(error), 200)})"
            remedy = "If either is damaged, download both again."
            raise AafError(cause, file=model, remedy=remedy) from error
        self.size = len(probe)
        self.fingerprint = hashlib.sha256(probe.tobytes()).hexdigest()[:12]
        """Differs between models, so that stored vectors are never mixed."""

    def tokens(self, text: str) -> TokenVectors:
        """The vectors of the text's first 256 tokens, each in its context."""
        encoded = self._tokenizer.encode(normal(text))
        columns = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        feed = {name: np.array([columns[name]], np.int64) for name in self._inputs}
        vectors = self._session.run(None, feed)[0][0]
        return TokenVectors(
            vectors.astype(np.float32, copy=False), np.array(encoded.offsets, np.int64)
        )

    def embed(self, text: str) -> Vector:
        """The text's unit vector."""
        return self.tokens(text).pooled()


def load_encoder(folder: Path | None = None, *, progress: Progress = quiet) -> Encoder | None:
    """The model in `folder` or in $AAF_MODEL, or else MiniLM, which is downloaded once.

    None, after a notice, if the folder is called "none" or MiniLM cannot be had. A folder that
    holds no usable model is an error.
    """
    named = str(folder or os.environ.get("AAF_MODEL", "")).strip()
    if named.lower() == "none":
        _log.warning("The sentence model is switched off, so results are less accurate.")
        return None
    if named:
        return _from_folder(Path(named).expanduser())
    try:
        tokenizer, model = (
            hub_file(REPOSITORY, name, progress, "Downloading the sentence model")
            for name in (_TOKENIZER, _MODELS[0])
        )
        return Encoder(REPOSITORY, model, tokenizer)
    except Exception as error:  # the hub's client has no common base for its errors
        reason = str(error).rstrip(".") if isinstance(error, AafError) else reason_for(error)
        _log.warning(
            f"The sentence model {REPOSITORY} is not available ({reason}), so results are less "
            "accurate. Go online once, or name a folder that holds it in AAF_MODEL."
        )
        return None


def _from_folder(folder: Path) -> Encoder:
    model = next((folder / name for name in _MODELS if (folder / name).is_file()), None)
    if model is None or not (folder / _TOKENIZER).is_file():
        raise AafError(
            "this folder holds no sentence model" if folder.is_dir() else "there is no such folder",
            file=folder,
            remedy=f"A model's folder needs {_TOKENIZER} and {_MODELS[0]} or {_MODELS[-1]}.",
        )
    return Encoder(folder.resolve().name, model, folder / _TOKENIZER)


def cosines_with(rows: Vector, vector: Vector) -> Vector:
    """`rows @ vector`, but the same for any number of threads, which BLAS is not."""
    cosines: Vector = np.einsum("ij,j->i", rows, vector)
    return cosines
