"""ESPnet's decoding folders: `1best_recog`, `2best_recog` and so on, in any number of shards."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from pathlib import Path

from aaf_desktop.files.formats.record import Format, ReadOptions
from aaf_desktop.files.keyed_lines import read_keyed_lines
from aaf_desktop.files.text import file_or_gzip
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.rows import HypothesisRows, RowCollector
from aaf_desktop.model.words import natural_key

_LAYER = "speech"
_RANK = re.compile(r"(\d{1,6})best_recog")
_TENSOR = re.compile(r"tensor\(\s*([^,)]*).*\)")


def _ranks(folder: Path) -> Iterator[tuple[int, Path]]:
    """The folders of the ranks, from a shard, from `logdir`, or from the folder above that."""
    for pattern in ("*best_recog", "*/*best_recog", "logdir/*/*best_recog"):
        found = [(_RANK.fullmatch(path.name), path) for path in folder.glob(pattern)]
        if ranked := [
            (int(rank[1]), path) for rank, path in found if rank and file_or_gzip(path / "text")
        ]:
            yield from sorted(ranked, key=lambda own: (natural_key(own[1].parent.name), own[0]))
            return


def _recognise(path: Path, start: str) -> bool:
    return path.is_dir() and any(_ranks(path))


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    ranks = list(_ranks(path))
    if not ranks:
        raise AafError('there is no "1best_recog/text" in this folder or its shards')
    found = RowCollector()
    shard_of: dict[str, Path] = {}
    for done, (_, folder) in enumerate(ranks):
        progress(f"Reading {folder.parent.name}", done, len(ranks))
        scores, text = _scores(folder), file_or_gzip(folder / "text") or folder
        for text_id, (line, words) in read_keyed_lines(text).items():
            place = f"line {line}"
            if shard_of.setdefault(text_id, folder.parent) != folder.parent:
                cause = f'"{text_id}" is in {shard_of[text_id].name} too'
                raise AafError(cause, file=text, place=place, remedy="Give one decoding's folder.")
            if scores is not None and text_id not in scores:
                raise AafError(
                    f'the file "score" beside it lacks "{text_id}"', file=text, place=place
                )
            found.add(text_id, _LAYER, words, math.nan if scores is None else scores[text_id])
    return found.finish({_LAYER: "log-probability"})


def _scores(folder: Path) -> dict[str, float] | None:
    """They read `-4.06`, `tensor(-4.06)` or `tensor(-4.06, device='cuda:0')`."""
    file = file_or_gzip(folder / "score")
    if file is None:
        return None
    scores = {}
    for text_id, (line, written) in read_keyed_lines(file).items():
        tensor = _TENSOR.fullmatch(written)
        try:
            scores[text_id] = float(tensor[1] if tensor else written)
        except ValueError:
            raise AafError(
                f'"{written}" is not a number', file=file, place=f"line {line}"
            ) from None
    return scores


FORMAT = Format("espnet", "ESPnet's decoding folder", _recognise, _read)
