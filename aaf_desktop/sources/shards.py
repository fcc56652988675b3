"""Several files as one source, so that its scale and its answers are settled once for all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import listed, shorten
from aaf_desktop.trees.gold.references import References, RightValues
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, check_text_count
from aaf_desktop.trees.text_ids import text_key

_TASK = "task"


def shared_text(name: str, files: Sequence[Path]) -> AafError:
    return AafError(
        f'the text "{shorten(name)}" is in two of these files: {_names(files)}',
        remedy="If they are samples of one model, --pool puts them together. "
        'Otherwise give them one at a time; "aaf compare" compares two systems.',
    )


def _names(files: Sequence[Path]) -> str:
    names = [file.name for file in files]
    return listed(names if len(set(names)) == len(names) else list(map(str, files)))


def joined_rows(shards: Mapping[Path, HypothesisRows], *, pool: bool) -> HypothesisRows:
    """Files that share a text may be two models, or a corrected copy. So only `pool` joins them."""
    files, parts = list(shards), list(shards.values())
    if len(parts) == 1:
        return parts[0]
    for file, part in shards.items():
        if list(part.layers.items()) != list(parts[0].layers.items()):
            cause = f"the files {_names([files[0], file])} differ in their layers or scales"
            raise AafError(cause, remedy="Give them one at a time.")
    ids = _ids_among_all(shards)
    _check_shared_texts(shards, ids, pool=pool)
    position = {text_id: n for n, text_id in enumerate(dict.fromkeys(chain.from_iterable(ids)))}
    check_text_count(len(position))
    moved = [np.array([position[text_id] for text_id in names], np.int32) for names in ids]
    starts = np.cumsum([0, *(len(part.values) for part in parts)]).tolist()

    def of_rows(column: Callable[[HypothesisRows], Any], absent: Any) -> Any:
        given = list(map(column, parts))
        if all(cells is None for cells in given):
            return None
        pairs = zip(given, parts, strict=True)
        filled = [[absent] * len(part.values) if cells is None else cells for cells, part in pairs]
        is_array = any(isinstance(cells, np.ndarray) for cells in given)
        return np.concatenate(filled) if is_array else list(chain.from_iterable(filled))

    def of_texts(column: Callable[[HypothesisRows], Sequence[str]]) -> list[str]:
        joined = [""] * len(position)
        for part, texts in zip(parts, moved, strict=True):
            for text, cell in zip(texts.tolist(), column(part), strict=False):
                joined[text] = joined[text] or cell
        return joined

    def place(row: int) -> str:
        shard = int(np.searchsorted(starts, row, "right")) - 1
        return f"{parts[shard].place(row - starts[shard])} of {files[shard].name}"

    placed = list(zip(parts, starts, strict=False))
    text = np.concatenate([texts[part.text] for part, texts in zip(parts, moved, strict=True)])
    has_rows = np.bincount(text, minlength=len(position)) > 0
    renamed = [dict(zip(x.ids, names, strict=True)) for x, names in zip(parts, ids, strict=True)]
    return replace(
        parts[0],
        ids=list(position),
        words=of_texts(lambda part: part.words),
        columns={
            name: of_texts(lambda part, name=name: part.columns.get(name, ()))  # type: ignore[misc]
            for name in dict.fromkeys(name for part in parts for name in part.columns)
        },
        text=text,
        depth=of_rows(lambda part: part.depth, 0),
        parent=np.concatenate([np.where(x.parent < 0, -1, x.parent + at) for x, at in placed]),
        values=of_rows(lambda part: part.values, ""),
        confidence=of_rows(lambda part: part.confidence, np.nan),
        rank=of_rows(lambda part: part.rank, np.nan),
        final=of_rows(lambda part: part.final, 0),
        scores={
            name: of_rows(lambda part, name=name: part.scores.get(name), np.nan)  # type: ignore[misc]
            for name in dict.fromkeys(name for part in parts for name in part.scores)
        },
        refs=None if pool else of_rows(lambda part: part.refs, ""),
        descriptions=of_rows(lambda part: part.descriptions, ""),
        answers=of_rows(lambda part: part.answers, None),
        mentions={row + at: x for part, at in placed for row, x in part.mentions.items()},
        labels={row + at: x for part, at in placed for row, x in part.labels.items()},
        references=_joined_references(parts, renamed),
        failures={
            names[text_id]: reason
            for part, names in zip(parts, renamed, strict=True)
            for text_id, reason in part.failures.items()
            if not has_rows[position[names[text_id]]]
        },
        order_is_reliable=all(part.order_is_reliable for part in parts),
        origin=max((part.origin for part in parts), key=len),
        place=place,
    )


def _ids_among_all(shards: Mapping[Path, HypothesisRows]) -> list[Sequence[str]]:
    """Each task of an evaluation counts its texts anew, and so did we where there are no ids."""
    parts = list(shards.values())
    if any(part.ids_are_numbered for part in parts):
        numbers: dict[tuple[str, int], str] = {}
        return [_numbered_on(file, part, numbers) for file, part in shards.items()]
    tasks = [set(part.columns.get(_TASK, ())) for part in parts]
    ids = [part.ids for part in parts]
    is_shared = len(set(chain.from_iterable(ids))) < sum(map(len, ids))
    if is_shared and all(len(names) == 1 for names in tasks) and len(set.union(*tasks)) > 1:
        return [[f"{x.columns[_TASK][0]}/{text_id}" for text_id in x.ids] for x in parts]
    return ids


def _numbered_on(
    file: Path, part: HypothesisRows, numbers: dict[tuple[str, int], str]
) -> list[str]:
    """A text is known by its words. Texts with equal words meet in their order."""
    if not part.ids_are_numbered:
        cause = "this file's records have ids, and those of another have none"
        raise AafError(cause, file=file, remedy="--column text_id= numbers them all.")
    ids, seen = [], Counter[str]()
    for wording in map(text_key, part.words):
        if not wording:
            raise AafError(
                "the records have neither ids nor words, so they cannot be told from other texts",
                file=file,
                remedy="Name their ids with --column text_id=KEY or their words with "
                "--column text=KEY.",
            )
        seen[wording] += 1
        ids.append(numbers.setdefault((wording, seen[wording]), str(len(numbers) + 1)))
    return ids


def _check_shared_texts(
    shards: Mapping[Path, HypothesisRows], ids: Sequence[Sequence[str]], *, pool: bool
) -> None:
    """A text that failed in one file may have been tried again in another."""
    known: dict[str, tuple[Path, str]] = {}
    for (file, part), names in zip(shards.items(), ids, strict=True):
        for text_id, name, words in zip(part.ids, names, part.words, strict=True):
            if text_id in part.failures:
                continue
            first, first_words = known.setdefault(name, (file, words))
            if words and first_words and text_key(words) != text_key(first_words):
                raise AafError(
                    f'the id "{name}" is in two of these files, with different words: '
                    f"{_names([first, file])}",
                    remedy="If these are different texts, --column text_id= numbers them.",
                )
            if first != file and not pool:
                raise shared_text(words if part.ids_are_numbered else name, [first, file])


def _joined_references(
    parts: Sequence[HypothesisRows], renamed: Sequence[Mapping[str, str]]
) -> References:
    layers: dict[str, dict[str, RightValues]] = {}
    for part, names in zip(parts, renamed, strict=True):
        for layer, texts in part.references.layers.items():
            joined = layers.setdefault(layer, {})
            for text_id in filter(names.__contains__, texts):
                joined[names[text_id]] = {**joined.get(names[text_id], {}), **texts[text_id]}
    return References(layers)
