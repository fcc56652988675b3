"""Letting a command finish its work when nobody reads its output any more."""

from __future__ import annotations

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO


class _PipeEnd(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def _outlasting(stream: TextIO) -> TextIO:
    try:
        if not stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
            return stream
    except (AttributeError, OSError):  # it is no file
        return stream
    stream.flush()
    pipe = io.BufferedWriter(_PipeEnd(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=True)


@contextmanager
def outlasting_readers() -> Iterator[None]:
    """`aaf learn DATA -o rating.json | head -1` must still save the rating."""
    with redirect_stdout(_outlasting(sys.stdout)), redirect_stderr(_outlasting(sys.stderr)):
        yield
