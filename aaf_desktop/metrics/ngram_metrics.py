"""BLEU and chrF, equal to sacrebleu's.

Sacrebleu counts for BLEU. It does not publish its counts for chrF, and it would need half a minute
for all pairs in a hundred 100-best lists, so those are counted here.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, groupby
from typing import TYPE_CHECKING

import numpy as np

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.metrics.metric import Metric

if TYPE_CHECKING:
    from sacrebleu.metrics.bleu import BLEU

TOKENISERS = ("13a", "zh", "char", "intl", "none", "ja-mecab", "ko-mecab")

_BLEU_ORDERS, _CHRF_ORDERS, _CHRF_BETA = 4, 6, 2
_PERFECT = 100 - 1e-9
_HAN = re.compile("[\u3400-\u9fff]")
_UNSPACED = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff]")
"""Thai, Lao, Tibetan, Burmese, Khmer and Japanese kana."""
_LEAST_SHARE = 0.1  # of the letters; a sentence may quote a name in another script


def tokeniser_for(references: Iterable[str]) -> str:
    """Scripts without spaces between words are scored by characters."""
    letters = "".join(filter(str.isalpha, "".join(references)))
    for script, tokeniser in ((_UNSPACED, "char"), (_HAN, "zh")):
        if len(script.findall(letters)) > _LEAST_SHARE * len(letters):
            return tokeniser
    return "13a"


def shared_ngrams(
    sequences: Sequence[Sequence[Hashable]], references: int, *, orders: int
) -> tuple[Floats, Floats]:
    """Per order, the n-grams that each sequence shares with each of the first `references`, and
    how many each sequence has."""
    numbers: dict[Hashable, int] = {}
    tokens = np.array([numbers.setdefault(x, len(numbers)) for x in chain(*sequences)], np.int64)
    lengths = np.array(list(map(len, sequences)))
    owner = np.repeat(np.arange(len(sequences)), lengths)
    shared = np.zeros((orders, len(sequences), references))
    starts, grams = np.arange(len(tokens)), np.zeros_like(tokens)
    for order in range(orders):
        fits = owner[np.minimum(starts + order, len(owner) - 1)] == owner[starts]
        fits &= starts + order < len(tokens)
        starts = starts[fits]
        grams = np.unique(grams[fits] * len(numbers) + tokens[starts + order], return_inverse=True)[
            1
        ]
        shared[order] = _shared(grams, owner[starts], len(sequences), references)
    sizes = np.maximum(lengths - np.arange(orders)[:, None], 0).astype(np.float64)
    shared[:, range(references), range(references)] = sizes[:, :references]
    return shared, sizes


def _shared(grams: Ints, owner: Ints, sequences: int, references: int) -> Floats:
    """Each repeat of an n-gram is a column, so that a product counts the lesser of two counts."""
    keys = np.sort(grams * sequences + owner)
    repeat = np.arange(len(keys)) - np.searchsorted(keys, keys)
    columns = keys // sequences * (repeat.max(initial=0) + 1) + repeat
    _, column, holders = np.unique(columns, return_inverse=True, return_counts=True)
    is_shared = holders > 1
    present = np.zeros((sequences, int(is_shared.sum())), np.float32)
    counted = is_shared[column]
    present[keys[counted] % sequences, (np.cumsum(is_shared) - 1)[column[counted]]] = 1
    return (present @ present[:references].T).astype(np.float64)


def _by_text(values: Sequence[str], text: Ints) -> Iterator[tuple[int, list[str]]]:
    for number, pairs in groupby(zip(text.tolist(), values, strict=True), lambda pair: pair[0]):
        yield number, [value for _, value in pairs]


def _sacrebleu(tokeniser: str, references: Iterable[str] = ()) -> BLEU:
    from sacrebleu.metrics.bleu import BLEU

    try:
        return BLEU(force=True, tokenize=tokeniser, references=[[x] for x in references] or None)
    except RuntimeError as error:  # MeCab is not installed
        raise AafError(" ".join(str(error).split())) from None


def _count_bleu(
    tokeniser: str, values: Sequence[str], references: Sequence[Sequence[str]], text: Ints
) -> Floats:
    """The lengths of value and reference, the shared n-grams per order, and the value's."""
    rows = []
    for number, of_text in _by_text(values, text):
        scorer = _sacrebleu(tokeniser, references[number])
        scores = {value: scorer.corpus_score([value], None) for value in dict.fromkeys(of_text)}
        for score in map(scores.__getitem__, of_text):
            rows.append([score.sys_len, score.ref_len, *score.counts, *score.totals])
    return np.array(rows, np.float64).reshape(-1, 2 + 2 * _BLEU_ORDERS)


def _bleu(length: Floats, wanted: Floats, shared: Floats, sizes: Floats, orders: Floats) -> Floats:
    """With exponential smoothing. `shared` and `sizes` go by order first."""
    smoothed = np.where(shared > 0, shared, 0.5 ** np.cumsum(shared == 0, axis=0))
    precisions = np.where(sizes > 0, np.log(smoothed / np.maximum(sizes, 1)), 0.0)
    brevity = np.minimum(1 - wanted / np.maximum(length, 1), 0)
    score = 100 * np.exp(precisions.sum(axis=0) / np.maximum(orders, 1) + brevity)
    return np.where((shared[0] > 0) & ((sizes > 0).sum(axis=0) == orders), score, 0.0)


def _bleu_of_counts(counts: Floats, *, of_sentence: bool) -> Floats:
    """A sentence is scored in only the orders that it has."""
    columns = np.moveaxis(counts, -1, 0)
    shared, sizes = columns[2 : 2 + _BLEU_ORDERS], columns[2 + _BLEU_ORDERS :]
    orders = (sizes > 0).sum(axis=0) if of_sentence else np.array(_BLEU_ORDERS)
    return _bleu(columns[0], columns[1], shared, sizes, orders)


def _bleu_of_pairs(tokeniser: str, values: Sequence[str], references: int) -> Floats:
    tokenize = _sacrebleu(tokeniser).tokenizer
    words = [tokenize(value.rstrip()).split() for value in values]
    shared, sizes = shared_ngrams(words, references, orders=_BLEU_ORDERS)
    of_value = sizes[:, :, None]
    return _bleu(of_value[0], sizes[0, :references], shared, of_value, (of_value > 0).sum(axis=0))


def _bleu_signature(tokeniser: str, references: int) -> str:
    from sacrebleu.metrics.bleu import BLEU

    scorer = BLEU(tokenize=tokeniser)
    scorer.num_refs = references
    return str(scorer.get_signature())


@cache
def bleu(tokeniser: str) -> Metric:
    if tokeniser not in TOKENISERS:
        raise AafError(
            f'there is no tokeniser "{tokeniser}"', remedy=suggest(tokeniser, TOKENISERS)
        )
    return Metric(
        name="bleu",
        title="BLEU",
        count_words=partial(_count_bleu, tokeniser),
        figure=partial(_bleu_of_counts, of_sentence=False),
        sentence_figure=partial(_bleu_of_counts, of_sentence=True),
        perfect_merit=_PERFECT,
        compare_pairs=partial(_bleu_of_pairs, tokeniser),
        limits=(0, 100),
        shown_times=1,
        unit="",
        digits=2,
        signature=partial(_bleu_signature, tokeniser),
    )


def _chrf_counts_of_pairs(values: Sequence[str], references: int) -> Floats:
    """By value and reference: per order the value's n-grams, the reference's, and the shared."""
    characters = ["".join(value.split()) for value in values]
    shared, sizes = shared_ngrams(characters, references, orders=_CHRF_ORDERS)
    wanted = np.broadcast_to(sizes[:, None, :references], shared.shape)
    given = np.where(wanted > 0, sizes[:, :, None], 0.0)
    return np.moveaxis(np.concatenate([given, wanted, shared]), 0, -1)


def _count_chrf(values: Sequence[str], references: Sequence[Sequence[str]], text: Ints) -> Floats:
    """Of several references, the one with the best score counts."""
    rows = [np.zeros((0, 3 * _CHRF_ORDERS))]
    for number, of_text in _by_text(values, text):
        count = len(references[number])
        pairs = _chrf_counts_of_pairs([*references[number], *of_text], count)[count:]
        rows.append(pairs[np.arange(len(pairs)), _chrf(pairs).argmax(axis=1)])
    return np.concatenate(rows)


def _chrf(counts: Floats) -> Floats:
    given, wanted, shared = np.split(np.moveaxis(counts, -1, 0), 3)
    orders = np.maximum(((given > 0) & (wanted > 0)).sum(axis=0), 1)
    precision = (shared / np.maximum(given, 1)).sum(axis=0) / orders
    recall = (shared / np.maximum(wanted, 1)).sum(axis=0) / orders
    weighted = _CHRF_BETA**2 * precision + recall
    score: Floats = (1 + _CHRF_BETA**2) * precision * recall / np.where(weighted > 0, weighted, 1)
    return 100 * score


def _chrf_of_pairs(values: Sequence[str], references: int) -> Floats:
    return _chrf(_chrf_counts_of_pairs(values, references))


def _chrf_signature(references: int) -> str:
    from sacrebleu.metrics.chrf import CHRF

    scorer = CHRF()
    scorer.num_refs = references
    return str(scorer.get_signature())


CHRF = Metric(
    name="chrf",
    title="chrF",
    count_words=_count_chrf,
    figure=_chrf,
    perfect_merit=_PERFECT,
    compare_pairs=_chrf_of_pairs,
    limits=(0, 100),
    shown_times=1,
    unit="",
    digits=2,
    signature=_chrf_signature,
)
