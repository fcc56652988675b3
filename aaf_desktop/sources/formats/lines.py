"""Plain lines, the same number for each text, as Hugging Face's and OpenNMT's scripts write."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import counted
from aaf_desktop.files.decoding import stream_lines
from aaf_desktop.sources.source_format import Format, ReadOptions
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, RowCollector

HINT = "If each line is a hypothesis, say how many a text has: --lines-per-text N."


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    size = options.lines_per_text
    if not size or size < 1:
        raise AafError("plain lines do not show where a text ends", remedy=HINT)
    collector, count, blank = RowCollector(), 0, 0

    def add(words: str) -> None:
        nonlocal count
        collector.add(str(count // size + 1), "result", words)
        count += 1
        if count % 10_000 == 0:
            progress(f"Reading {path.name}: {counted(count, 'line')}")

    # A blank line is an empty hypothesis, unless it only follows the last text.
    for line in stream_lines(path):
        if line.isspace():
            blank += 1
            continue
        for words in [*[""] * blank, line]:
            add(words)
        blank = 0
    if -count % size > blank:
        cause = f"{counted(count + blank, 'line')} cannot be shared out with {size} to each text"
        raise AafError(cause, remedy="Is the file cut short, or the number another?")
    while count % size:
        add("")
    return replace(collector.finish(), ids_are_numbered=True)


FORMAT = Format("lines", "plain lines", lambda path, start: False, _read, has_subwords=True)
