"""Kaldi's n-best lists: `text` with keys such as `utt-3`, and `ac_cost` and `lm_cost` beside it.

Its rescoring scripts call these `words_text`, `acwt` and `lmwt.withlm`.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from aaf_desktop.basics.errors import AafError, at_place
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.files.decoding import file_or_gzip, numbered_lines, reading, start_of
from aaf_desktop.files.tables.table_files import parse_number
from aaf_desktop.sources.references.keyed_lines import read_keyed_lines, split_key
from aaf_desktop.sources.source_format import Format, ReadOptions
from aaf_desktop.sources.speakers import SPEAKER, speakers_in
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, RowCollector

_LAYER = "speech"
_KEY = re.compile(r"(\S+)-([1-9]\d{0,5})")
_SPELT_OUT = "words_text"
_TEXTS = (_SPELT_OUT, "text", "words")
_ACOUSTIC, _LANGUAGE = ("ac_cost", "acwt"), ("lm_cost", "lmwt.withlm")
_FURTHER_COSTS = ("lmwt.nolm", "lmwt.lmonly", "lmwt.rnn")
_WEIGHTS = (1, 10, *range(2, 10), *range(11, 21))  # of the language model, the usual ones first
_ROUNDING = 1e-3  # of a total, from that of the written costs
_log = logging.getLogger(__name__)


def _first_file(folder: Path, names: Sequence[str]) -> Path | None:
    return next(filter(None, (file_or_gzip(folder / name) for name in names)), None)


def _recognise(path: Path, start: str) -> bool:
    """References may have keys such as `speaker-12` too, but theirs do not count up from 1."""
    if path.is_dir() and (text := _first_file(path, _TEXTS)):
        path, start = text, start_of(text)
    lines = list(filter(str.strip, start.splitlines()))
    whole = lines[:-1] if len(start) > 2**13 else lines  # a long start ends within a line
    keys = [_KEY.fullmatch(split_key(line)[0]) for line in whole]
    if not keys or not all(keys):
        return False
    if _first_file(path.parent, _ACOUSTIC + _LANGUAGE):
        return True
    firsts = {key[1] for key in keys if key and key[2] == "1"}
    return len(keys) > len(firsts) >= 0.8 * len({key[1] for key in keys if key})


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    text = _first_file(path, _TEXTS) or path / "text" if path.is_dir() else path
    with reading(text):
        rows, keys = _hypotheses(text)
        rows = replace(rows, values=_spelt_out(rows.values, text))
    acoustic, language = (_first_file(text.parent, names) for names in (_ACOUSTIC, _LANGUAGE))
    further = (file_or_gzip(text.with_name(name)) for name in _FURTHER_COSTS)
    costs = {}
    for file in filter(None, (acoustic, language, *further)):
        progress(f"Reading {file.name}")
        costs[file.name.removesuffix(".gz")] = _costs(file, keys)
    rows = replace(rows, scores={name: -cost for name, cost in costs.items()})
    if not (acoustic and language):
        _log.warning("Without ac_cost and lm_cost beside %s, the ranks give the order.", text.name)
        return rows
    acoustic_cost, language_cost, *_ = costs.items()
    total = _total(acoustic_cost, language_cost, rows.text)
    return rows if total is None else replace(rows, layers={_LAYER: "cost"}, confidence=total)


def _hypotheses(text: Path) -> tuple[HypothesisRows, list[str]]:
    """The rows in order of rank, and the key of each."""
    entries: dict[str, list[tuple[int, str, str]]] = {}
    for key, (line, words) in read_keyed_lines(text).items():
        parts = _KEY.fullmatch(key)
        if not parts:
            cause = f'"{key}" does not end in a rank, as "utterance-3" does'
            raise AafError(cause, place=f"line {line}")
        entries.setdefault(parts[1], []).append((int(parts[2]), key, words))
    collector, keys = RowCollector(), []
    for text_id, speaker in speakers_in([text.parent], list(entries)).items():
        collector.describe(text_id, columns={SPEAKER: speaker})
    for text_id, ranked in entries.items():
        for rank, key, words in sorted(ranked):  # Kaldi's sorted tables have 10 before 2
            collector.add(text_id, _LAYER, words, rank=rank)
            keys.append(key)
    return collector.finish(), keys


def _spelt_out(values: Sequence[str], text: Path) -> Sequence[str]:
    """`nbest-to-linear` writes each word as its number in `words.txt`."""
    are_numbers = all(word.isdecimal() for value in values for word in value.split())
    if not (are_numbers and any(values)) or text.name.startswith(_SPELT_OUT):
        return values
    table = file_or_gzip(text.with_name("words.txt"))
    if table is None:
        raise AafError(
            "the hypotheses hold the numbers of words, and not the words",
            remedy="Put the graph's words.txt beside this file. "
            f"If digits are what was said, name this file {_SPELT_OUT}.",
        )
    words = {number: word for word, number in (split_key(x) for _, x in numbered_lines(table))}
    try:
        return [" ".join([words[number] for number in value.split()]) for value in values]
    except KeyError as error:
        raise AafError(f"no word has the number {error.args[0]}", file=table) from None


def _costs(file: Path, keys: list[str]) -> Floats:
    lines, costs = read_keyed_lines(file), []
    with reading(file):
        for key in keys:
            if key not in lines:
                raise AafError(f'there is no line for "{key}"')
            with at_place(f"line {lines[key][0]}"):
                costs.append(parse_number(lines[key][1]))
    return np.array(costs)


def _total(acoustic: tuple[str, Floats], language: tuple[str, Floats], text: Ints) -> Floats | None:
    """The files do not say how the costs were weighed, but the order of the ranks may show it."""
    same_text = text[1:] == text[:-1]
    for weight in _WEIGHTS:
        with np.errstate(invalid="ignore", over="ignore"):
            total = acoustic[1] / weight + language[1]
            if (np.diff(total)[same_text] < -_ROUNDING).any():
                continue
        share = acoustic[0] if weight == 1 else f"{acoustic[0]} / {weight}"
        _log.warning("The cost is taken as %s + %s, which gives the ranks.", share, language[0])
        lists = np.split(total, np.flatnonzero(~same_text) + 1)
        return np.concatenate(list(map(np.maximum.accumulate, lists)))
    _log.warning("No usual weighing of the costs gives the ranks, so they alone give the order.")
    return None


FORMAT = Format("kaldi", "Kaldi's n-best text and costs", _recognise, _read, has_subwords=True)
