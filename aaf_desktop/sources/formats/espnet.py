"""ESPnet's decoding folders: `1best_recog`, `2best_recog` and so on, in any number of shards."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import natural_key
from aaf_desktop.files.decoding import file_or_gzip
from aaf_desktop.sources.references.keyed_lines import read_keyed_lines
from aaf_desktop.sources.source_format import Format, ReadOptions
from aaf_desktop.sources.speakers import SPEAKER, speakers_in
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, RowCollector

_LAYER = "speech"
_RANK = re.compile(r"(\d{1,6})best_recog")
_SPEAKER = re.compile(r"text(_spk\d+)(\.gz)?")
_TENSOR = re.compile(r"tensor\(\s*([^,)]*).*\)")


class _RankFile(NamedTuple):
    """The hypotheses of one rank. `speaker` is "", or as in `text_spk2` where speakers overlap."""

    shard: Path
    speaker: str
    rank: int
    text: Path


def _rank_files(folder: Path) -> list[_RankFile]:
    """From a shard, from `logdir`, or from the folder above that."""
    for pattern in ("*best_recog", "*/*best_recog", "logdir/*/*best_recog"):
        if files := [file for path in folder.glob(pattern) for file in _files_of_rank(path)]:
            return sorted(files, key=lambda file: (natural_key(file.shard.name), *file[1:3]))
    return []


def _files_of_rank(folder: Path) -> Iterator[_RankFile]:
    """`text` begins with tokens such as `<eng><asr>` where there is a `text_nospecial`."""
    if not (rank := _RANK.fullmatch(folder.name)):
        return
    if text := file_or_gzip(folder / "text_nospecial") or file_or_gzip(folder / "text"):
        yield _RankFile(folder.parent, "", int(rank[1]), text)
        return
    for text in folder.glob("text_spk*"):
        if speaker := _SPEAKER.fullmatch(text.name):
            yield _RankFile(folder.parent, speaker[1], int(rank[1]), text)


def _recognise(path: Path, start: str) -> bool:
    return path.is_dir() and bool(_rank_files(path))


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    files = _rank_files(path)
    if not files:
        raise AafError('there is no "1best_recog/text" in this folder or its shards')
    collector, ids = RowCollector(), set()
    shard_of: dict[str, Path] = {}
    for done, (shard, speaker, rank, text) in enumerate(files):
        progress(f"Reading {shard.name}", done, len(files))
        scores = _scores(text.with_name(f"score{speaker}"))
        for key, (line, words) in read_keyed_lines(text).items():
            place = f"line {line}"
            if shard_of.setdefault(key, shard) != shard:
                cause = f'"{key}" is in {shard_of[key].name} too'
                raise AafError(cause, file=text, place=place, remedy="Give one decoding's folder.")
            if scores is not None and key not in scores:
                cause = f'the file "score{speaker}" beside it lacks "{key}"'
                raise AafError(cause, file=text, place=place)
            score = math.nan if scores is None else scores[key]
            collector.add(key + speaker, _LAYER, words, score, rank=rank)
            ids.add(key + speaker)
    for text_id, name in speakers_in([path, path.resolve().parent], list(ids)).items():
        collector.describe(text_id, columns={SPEAKER: name})
    return collector.finish({_LAYER: "log-probability"})


def _scores(path: Path) -> dict[str, float] | None:
    """They read `-4.06`, `tensor(-4.06)` or `tensor(-4.06, device='cuda:0')`."""
    file = file_or_gzip(path)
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
