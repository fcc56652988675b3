"""Second opinions from transformers models. They need the `reader` extra."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from aaf_desktop.agents.pretrained import find_model, hushed, missing_extra
from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import shorten

_MOST_TOKENS = 1024
_TOKENS_AT_ONCE = 512  # each has a logit for every word of the vocabulary


def model_folder(name: str, role: str, progress: Progress) -> Path:
    if not (find_spec("torch") and find_spec("transformers")):
        raise missing_extra(f"a {role}")
    return find_model(name, role, progress)[0]


def _load(name: str, role: str, auto_class: str, progress: Progress) -> tuple[Any, Any]:
    folder = model_folder(name, role, progress)
    progress(f"Loading the {role}")
    import transformers

    try:
        with hushed():
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model, report = getattr(transformers, auto_class).from_pretrained(
                folder, trust_remote_code=False, output_loading_info=True, dtype="float32"
            )
    except Exception as error:  # transformers has no common base for its errors
        raise _unusable(name, role, described(error)) from error
    if report["missing_keys"]:
        raise _unusable(name, role, "it was trained for something else")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise _unusable(name, role, "its tokenizer is missing")
    return tokenizer, model.eval()


def _unusable(name: str, role: str, reason: str) -> AafError:
    cause = f'the {role} "{name}" cannot be used ({shorten(reason, 200)})'
    return AafError(cause, remedy=f"Name a {role} of the Hugging Face hub, or its folder.")


def _window(tokenizer: Any, model: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", None) or _MOST_TOKENS
    return int(min(positions, tokenizer.model_max_length, _MOST_TOKENS))


def _groups_of_like_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """So that little is padded."""
    group: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[position] > _TOKENS_AT_ONCE:
            yield group
            group = []
        group.append(position)
    if group:
        yield group


def load_language_model(name: str, progress: Progress) -> Callable[[Sequence[str]], list[float]]:
    """A function from sentences to their log-probabilities under a causal model."""
    tokenizer, model = _load(name, "language model", "AutoModelForCausalLM", progress)
    if _looks_ahead(model):
        raise _unusable(name, "language model", "it is not causal: it sees the words to predict")
    if tokenizer.eos_token_id is None:
        raise _unusable(name, "language model", "it has no token for the end of a text")
    return partial(_log_probabilities, tokenizer, model)


def _looks_ahead(model: Any) -> bool:
    """Encoders such as RoBERTa load as causal models too, so only a trial tells."""
    import torch

    last = model.get_input_embeddings().num_embeddings - 1
    tokens = torch.tensor([[last // 2, last // 3, ending] for ending in (last // 2, last // 3)])
    with torch.inference_mode(), hushed():
        one, other = model(input_ids=tokens, use_cache=False).logits[:, :2]
    return not torch.allclose(one, other, atol=1e-3)


def _log_probabilities(tokenizer: Any, model: Any, sentences: Sequence[str]) -> list[float]:
    import torch

    end, window = tokenizer.eos_token_id, _window(tokenizer, model)
    start = end if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    with hushed():
        encoded = tokenizer(list(sentences), add_special_tokens=False)["input_ids"]
    pieces, owners = [], []
    for number, tokens in enumerate(encoded):
        tokens = [start, *(tokens or [end])]  # an empty value must not count as certain
        for first in range(0, len(tokens) - 1, window - 1):
            pieces.append(torch.tensor(tokens[first : first + window]))
            owners.append(number)
    totals = [0.0] * len(sentences)
    for group in _groups_of_like_length(list(map(len, pieces))):
        # Padding on the right needs no mask: a causal model never looks ahead.
        padded = torch.nn.utils.rnn.pad_sequence([pieces[n] for n in group], batch_first=True)
        with torch.inference_mode(), hushed():
            logits = model(input_ids=padded[:, :-1], use_cache=False).logits
            per_token = logits.gather(2, padded[:, 1:, None])[..., 0] - logits.logsumexp(2)
        for row, n in zip(per_token, group, strict=True):
            totals[owners[n]] += float(row[: len(pieces[n]) - 1].sum())
    return totals


def load_cross_encoder(
    name: str, progress: Progress
) -> Callable[[Sequence[str], Sequence[str]], list[float]]:
    """A function from texts and values to the log-odds that each value suits its text."""
    role = "cross-encoder"
    tokenizer, model = _load(name, role, "AutoModelForSequenceClassification", progress)
    if model.config.num_labels > 2:
        raise _unusable(name, role, f"it gives {model.config.num_labels} classes, not one score")
    return partial(_relevance, tokenizer, model)


def _relevance(
    tokenizer: Any, model: Any, texts: Sequence[str], values: Sequence[str]
) -> list[float]:
    import torch

    limit = _window(tokenizer, model)
    with hushed():
        encoded = tokenizer(list(texts), list(values), truncation=True, max_length=limit)
    scores = [0.0] * len(values)
    # Without a padding token, or with one that the model does not know, each pair goes alone.
    can_pad = tokenizer.pad_token_id is not None and (
        tokenizer.pad_token_id == getattr(model.config, "pad_token_id", None)
    )
    lengths = list(map(len, encoded["input_ids"]))
    for group in _groups_of_like_length(lengths) if can_pad else ([n] for n in range(len(values))):
        columns = {name: [column[n] for n in group] for name, column in encoded.items()}
        with torch.inference_mode(), hushed():
            logits = model(**tokenizer.pad(columns, padding=can_pad, return_tensors="pt")).logits
        odds = logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]
        for n, score in zip(group, odds.tolist(), strict=True):
            scores[n] = score
    return scores
