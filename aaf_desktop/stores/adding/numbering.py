"""Texts that came without ids are known by their words, and numbered on from the others."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import shorten
from aaf_desktop.trees.dataset import Block, Dataset, block_of, joined_datasets
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.text_ids import TextId, text_key

_LONGEST_NUMBER = 18  # digits; a longer id is a code, from which nobody counts on


def numbered_after(known: Mapping[str, str], new: Dataset) -> Dataset:
    """`known` maps the ids that are taken to their words.

    Where "1" is "yes" and "2" is "no", a source with "no" and "maybe" gets "2" and "3".
    Texts with equal words meet in their order.
    """
    if not known or not new.numbered_ids:
        return new
    given = set(new.ids) - new.numbered_ids
    waiting: dict[str, deque[str]] = {}
    for text_id, words in known.items():
        if text_id not in given:
            waiting.setdefault(text_key(words), deque()).append(text_id)
    taken = (n for n in (*known, *given) if n.isdecimal() and len(n) <= _LONGEST_NUMBER)
    free = map(str, count(max(map(int, taken), default=0) + 1))
    ids = {}
    for text_id, words in _words_by_id(new).items():
        if text_id not in new.numbered_ids:
            continue
        if not (wording := text_key(words)):
            raise AafError(
                "the records have neither ids nor words, so they cannot be told from other texts",
                remedy="Name their ids with --column text_id=KEY or their words with "
                "--column text=KEY, or import them into a data set of their own.",
            )
        ids[text_id] = waiting[wording].popleft() if waiting.get(wording) else next(free)
    return _with_ids(new, ids)


def joined_shards(shards: Sequence[Dataset]) -> Dataset:
    """Sources that were given together. A text in two may be two systems, so it is refused."""
    if len(shards) == 1:
        return shards[0]
    known: dict[str, str] = {}
    parts = []
    for shard in shards:
        parts.append(part := numbered_after(known, shard))
        if twice := next((text_id for text_id in part.ids if text_id in known), None):
            name = shorten(known[twice]) if twice in part.numbered_ids else twice
            remedy = 'Give them one at a time; "aaf compare" compares two systems.'
            raise AafError(f'the text "{name}" is in two of these files', remedy=remedy)
        known |= _words_by_id(part)
    return joined_datasets(parts)


def _words_by_id(dataset: Dataset) -> dict[str, str]:
    return dict(zip(dataset.ids, dataset.words, strict=True))


def _with_ids(dataset: Dataset, ids: Mapping[str, str]) -> Dataset:
    """References for texts that the source lacks are left out: their numbers mean nothing now."""
    judged = {
        replace(key, id=ids.get(key.id, key.id)) if isinstance(key, TextId) else key: judgments
        for key, judgments in dataset.judgments.by_text.items()
    }
    references = {
        layer: {ids.get(n, n): right for n, right in texts.items() if n in dataset}
        for layer, texts in dataset.references.layers.items()
    }
    return replace(
        dataset,
        blocks=[_block_with_ids(block, ids) for block in dataset.blocks],
        judgments=replace(dataset.judgments, by_text=judged),
        references=References(references),
        numbered_ids=frozenset(ids.values()),
    )


def _block_with_ids(block: Block, ids: Mapping[str, str]) -> Block:
    renamed = [ids.get(text_id, text_id) for text_id in block.ids]
    if block.provenance.text_id is None:
        return replace(block, ids=renamed)
    run = block.run(0)
    return block_of(replace(run, provenance=replace(run.provenance, text_id=renamed[0])))
