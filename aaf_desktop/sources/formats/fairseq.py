"""What fairseq-generate prints: `S-` the source, `T-` the reference, `H-` and `D-` hypotheses."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

from aaf_desktop.basics.errors import AafError, at_place
from aaf_desktop.basics.progress import Progress
from aaf_desktop.files.decoding import numbered_lines
from aaf_desktop.files.tables.table_files import parse_number
from aaf_desktop.sources.references.keyed_lines import split_key
from aaf_desktop.sources.source_format import Format, ReadOptions
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, RowCollector, check_text_count

_LAYER = "translation"
_HYPOTHESIS = re.compile(r"^ *[HD]-\d+[ \t]+[-−]?(\d|inf)", re.MULTILINE)
_SOURCE = re.compile(r"^ *[ST]-\d+[ \t]", re.MULTILINE)
_LINE = re.compile(r"([STHD])-(\d{1,12})(?:\s+(.*))?")


@dataclass
class _SentenceLines:
    """`detokenised` are the `D-` lines. They are spelt as the references are, so they win."""

    line: int
    source: str | None = None
    references: dict[str, float] = field(default_factory=dict)
    hypotheses: list[tuple[float, str]] = field(default_factory=list)
    detokenised: list[tuple[float, str]] = field(default_factory=list)


def _recognise(path: Path, start: str) -> bool:
    """A table may have ids such as H-1 too, but not from its first line, and no sources."""
    if _HYPOTHESIS.match(start.lstrip()):
        return True
    return bool(_HYPOTHESIS.search(start) and _SOURCE.search(start))


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    sentences: dict[int, _SentenceLines] = {}
    for number, line in numbered_lines(path, progress):
        if parts := _LINE.fullmatch(line):  # the rest is the log, and scores of single tokens
            with at_place(f"line {number}"):
                sentence = sentences.setdefault(int(parts[2]), _SentenceLines(number))
                _take_line(sentence, parts[1], parts[3] or "")
                check_text_count(len(sentences))
    found = RowCollector()
    references = {}
    for position, sentence in sorted(sentences.items()):  # fairseq prints them by length
        text_id = str(position)
        is_whole = len(sentence.detokenised) >= len(sentence.hypotheses)
        hypotheses = sentence.detokenised if is_whole else sentence.hypotheses
        if not hypotheses:
            cause = f'the sentence {text_id} has no "H-" line'
            raise AafError(cause, place=f"line {sentence.line}", remedy="Is the file cut short?")
        found.describe(text_id, sentence.source or "")
        for score, words in hypotheses:
            found.add(text_id, _LAYER, words, score)
        if sentence.references:
            references[text_id] = sentence.references
    return found.finish(
        {_LAYER: "log-probability"}, References({_LAYER: references}) if references else None
    )


def _take_line(sentence: _SentenceLines, kind: str, rest: str) -> None:
    if kind == "S":
        if sentence.source is not None:
            cause = f"a sentence with this number began in line {sentence.line} already"
            raise AafError(cause, remedy="Give the output of one run.")
        sentence.source = rest
    elif kind == "T":
        sentence.references[rest] = 1.0
    else:
        score, words = split_key(rest)
        lines = sentence.hypotheses if kind == "H" else sentence.detokenised
        lines.append((parse_number(score) * math.log(2), words))  # it prints logarithms to base 2


FORMAT = Format(
    "fairseq", "fairseq-generate's output", _recognise, _read, has_subwords=True, can_be_cut=True
)
