"""Second opinions from transformers models. They need the `reader` extra."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from aaf_desktop.agents.pretrained import hushed, load_model, unusable
from aaf_desktop.basics.progress import Progress

_MOST_TOKENS = 1024
_TOKENS_AT_ONCE = 512  # each has a logit for every word of the vocabulary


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
    tokenizer, model = load_model(name, "language model", "AutoModelForCausalLM", progress)
    if _looks_ahead(model):
        raise unusable(name, "language model", "it is not causal: it sees the words to predict")
    if tokenizer.eos_token_id is None:
        raise unusable(name, "language model", "it has no token for the end of a text")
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
    tokenizer, model = load_model(name, role, "AutoModelForSequenceClassification", progress)
    if model.config.num_labels > 2:
        raise unusable(name, role, f"it gives {model.config.num_labels} classes, not one score")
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
