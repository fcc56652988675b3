"""Kaldi's n-best lists: `text` with keys such as `utt-3`, and `ac_cost` and `lm_cost` beside it."""

from __future__ import annotations

import logging
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from aaf_desktop.files.formats.record import Format, ReadOptions
from aaf_desktop.files.keyed_lines import read_keyed_lines, split_key
from aaf_desktop.files.tables import parse_number
from aaf_desktop.files.text import file_or_gzip, reading, start_of
from aaf_desktop.model.errors import AafError, at_place
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.ragged import Floats, Ints
from aaf_desktop.model.rows import HypothesisRows, RowCollector

_LAYER = "speech"
_KEY = re.compile(r"(\S+)-([1-9]\d{0,5})")
_COSTS = ("ac_cost", "lm_cost")
_WEIGHTS = (1, 10, *range(2, 10), *range(11, 21))  # of the language model, the usual ones first
_log = logging.getLogger(__name__)


def _recognise(path: Path, start: str) -> bool:
    """References may have keys such as `speaker-12` too, but theirs do not count up from 1."""
    if path.is_dir() and (text := file_or_gzip(path / "text")):
        path, start = text, start_of(text)
    lines = list(filter(str.strip, start.splitlines()))
    whole = lines[:-1] if len(start) > 2**13 else lines  # a long start ends within a line
    keys = [_KEY.fullmatch(split_key(line)[0]) for line in whole]
    if not keys or not all(keys):
        return False
    if any(file_or_gzip(path.with_name(name)) for name in _COSTS):
        return True
    firsts = {key[1] for key in keys if key and key[2] == "1"}
    return len(keys) > len(firsts) >= 0.8 * len({key[1] for key in keys if key})


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    text = file_or_gzip(path / "text") or path / "text" if path.is_dir() else path
    entries: dict[str, list[tuple[int, str, str]]] = {}
    with reading(text):
        for key, (line, words) in read_keyed_lines(text).items():
            parts = _KEY.fullmatch(key)
            if not parts:
                cause = f'"{key}" does not end in a rank, as "utterance-3" does'
                raise AafError(cause, place=f"line {line}")
            entries.setdefault(parts[1], []).append((int(parts[2]), key, words))
    found, keys = RowCollector(), []
    for text_id, own in entries.items():
        for _, key, words in sorted(own):  # Kaldi's sorted tables have 10 before 2
            found.add(text_id, _LAYER, words)
            keys.append(key)
    rows, costs = found.finish(), {}
    for name in _COSTS:
        progress(f"Reading {name}")
        if file := file_or_gzip(text.with_name(name)):
            costs[name] = _costs(file, keys)
    scores = {name: -cost for name, cost in costs.items()}
    if len(costs) < len(_COSTS):
        lacking = " and ".join(name for name in _COSTS if name not in costs)
        _log.warning("Without %s beside %s, the ranks give the order.", lacking, text.name)
        return replace(rows, scores=scores)
    total = _total(costs["ac_cost"], costs["lm_cost"], rows.text)
    return replace(rows, layers={_LAYER: "cost"}, confidence=total, scores=scores)


def _costs(file: Path, keys: list[str]) -> Floats:
    lines, costs = read_keyed_lines(file), []
    with reading(file):
        for key in keys:
            if key not in lines:
                raise AafError(f'there is no line for "{key}"')
            with at_place(f"line {lines[key][0]}"):
                costs.append(parse_number(lines[key][1]))
    return np.array(costs)


def _total(acoustic: Floats, language: Floats, text: Ints) -> Floats:
    """The files do not say how the costs were weighed, but the order of the ranks shows it."""
    same_text = text[1:] == text[:-1]

    def out_of_order(weight: int) -> int:
        return int((np.diff(acoustic / weight + language)[same_text] < -1e-3).sum())

    with np.errstate(invalid="ignore", over="ignore"):
        weight = min(_WEIGHTS, key=out_of_order)
        _log.warning(
            "The cost is taken as %s + lm_cost, which fits the order of the ranks best.",
            "ac_cost" if weight == 1 else f"ac_cost / {weight}",
        )
        return acoustic / weight + language


FORMAT = Format("kaldi", "Kaldi's n-best text and costs", _recognise, _read, has_subwords=True)
