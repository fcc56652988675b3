"""Plain lines about texts: with a key before or after each, or in the texts' order."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted
from aaf_desktop.files.decoding import read_lines, read_text

_ID = re.compile(r"\D\S*\d\S*|\S*\d[-_]\S*[-_]\S+")
_TRN = re.compile(r"(.*)\(([^\s()]+)\)")
_log = logging.getLogger(__name__)


def split_key(line: str) -> tuple[str, str]:
    key, *rest = line.split(None, 1) or [""]
    return key, "".join(rest).strip()


def read_keyed_lines(path: Path) -> dict[str, tuple[int, str]]:
    """For each key, the number of its line and the rest of it, which may be empty."""
    found: dict[str, tuple[int, str]] = {}
    for number, line in read_lines(path):
        key, rest = split_key(line)
        if key in found:
            cause = f'"{key}" was given in line {found[key][0]} already'
            raise AafError(cause, file=path, place=f"line {number}")
        found[key] = number, rest
    return found


def lines_by_id(
    path: Path, ids: Collection[str], noun: str, *, are_in_order: bool
) -> list[tuple[str, str]]:
    """Each line with the id of its text. The `ids` tell a file with ids from one without."""
    lines = read_text(path).removesuffix("\n").split("\n")
    pairs = [split_key(line) for line in lines if line.strip()]
    if not pairs:
        raise AafError("the file is empty")
    if ending := _ending_in_ids(lines, ids):
        return ending
    if _begin_with_ids(pairs, ids):
        return pairs
    if len(lines) > len(ids):
        lines = "\n".join(lines).rstrip().split("\n")
    ordered = ids_in_order(len(lines), ids, noun, are_in_order=are_in_order)
    _log.warning(
        '%s has no ids, so each line belongs to one text, the first to "%s".', path.name, ordered[0]
    )
    return list(zip(ordered, map(str.strip, lines), strict=True))


def _ending_in_ids(lines: Sequence[str], ids: Collection[str]) -> list[tuple[str, str]]:
    """sclite's `words (id)`, or nothing. Sentences may end in brackets too, but not all in ids."""
    pairs = []
    for line in filter(None, map(str.strip, lines)):
        if not (parts := _TRN.fullmatch(line)):
            return []
        pairs.append((_without_speaker(parts[2], ids), parts[1].strip()))
    keys = {key for key, _ in pairs}
    are_other_ids = len(keys) > 1 and all(map(_ID.fullmatch, keys))
    return pairs if are_other_ids or not keys.isdisjoint(ids) else []


def _without_speaker(key: str, ids: Collection[str]) -> str:
    """ESPnet writes `speaker-id` for sclite, and either part may hold hyphens."""
    endings = (key.split("-", count)[-1] for count in range(min(key.count("-"), 9) + 1))
    return next((ending for ending in endings if ending in ids), key)


def _begin_with_ids(pairs: Sequence[tuple[str, str]], ids: Collection[str]) -> bool:
    """Sentences and answers may begin with a number too, so numbers must mostly be ids."""
    keys = {key for key, _ in pairs}
    known = keys.intersection(ids)
    if not known:  # the ids of other texts are still no first words
        return len(pairs) > 1 and all(map(_ID.fullmatch, keys)) and any(rest for _, rest in pairs)
    if len(known) * 2 < min(len(pairs), len(ids)):
        return len(keys) == len(pairs) and not any(map(str.isdecimal, known))
    return sum(bool(rest) for _, rest in pairs) * 2 >= len(pairs)


def ids_in_order(count: int, known: Collection[str], noun: str, *, are_in_order: bool) -> list[str]:
    """The ids of `count` items without any. Moses and fairseq number sentences by line, from 0."""
    ids = list(known)
    if all(text_id.isdecimal() and len(text_id) < 10 for text_id in ids):
        if count == len(ids):
            return sorted(ids, key=int)
        if count > max(map(int, ids)) and (min(map(int, ids)) == 0 or count > len(ids) + 1):
            return list(map(str, range(count)))
    if count != len(ids):
        raise AafError(
            f"the file has {counted(count, noun)} without ids for {counted(len(ids), 'text')}",
            remedy=f'Give one per text, or begin each line with the id, such as "{ids[0]}".',
        )
    if not are_in_order and count > 1:
        raise AafError(
            f"the {noun}s have no ids, and the order of the texts is not known",
            remedy=f'Begin each line with the id, such as "{ids[0]}", or import the source again; '
            "a batch's output needs its input: --texts FILE.",
        )
    return ids
