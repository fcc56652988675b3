"""An agent in any language: a child process that answers each JSON line with one of its own."""

from __future__ import annotations

import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from aaf_desktop.engine.agent import TEXT, Mode
from aaf_desktop.engine.messages import request, result_of
from aaf_desktop.files.json_files import json_bytes, parse_json
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.words import shorten

_LINE_BYTES = 2**26


@dataclass
class ChildAgent:
    """The process starts at the first call and serves them all. `timeout` is seconds per call."""

    command: Sequence[str]
    name: str
    provides: str
    requires: Sequence[str] = (TEXT,)
    timeout: float = 60.0
    folder: Path | None = None
    plain: bool = False
    mode: Mode | None = None
    scale: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    _child: _Child | None = field(default=None, init=False, repr=False)

    def __call__(self, *inputs: Any) -> Any:
        message = request(self.requires, inputs)
        if self.parameters:
            message["parameters"] = self.parameters
        child, self._child = self._child or _Child(self.command, self.folder), None
        try:
            line = child.exchange(json_bytes(message) + b"\n", self.timeout)
            answer = _parsed(line)
        except BaseException:
            child.end()  # its next line could be the answer to this call
            raise
        self._child = child
        try:
            return result_of(answer, plain=self.plain)
        except ValueError as error:
            raise AafError(str(error)) from None


def _parsed(line: bytes) -> Any:
    text = line.decode("utf-8-sig", "replace")
    try:
        return parse_json(text)
    except AafError:
        remedy = "Print one JSON object per line, and everything else to standard error."
        raise AafError(f'it printed "{shorten(text)}", which is not JSON', remedy=remedy) from None


class _Child:
    def __init__(self, command: Sequence[str], folder: Path | None) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the process)
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                cwd=folder,
            )
        except OSError as error:
            self._errors.close()
            raise AafError(f'"{command[0]}" cannot be started: {error.strerror}') from None
        self.end = weakref.finalize(self, _end, self._process, self._errors)

    def exchange(self, line: bytes, timeout: float) -> bytes:
        """Talks from a thread, because pipes have no time limit on every system."""
        stdin, stdout, answers = self._process.stdin, self._process.stdout, []
        assert stdin and stdout

        def talk() -> None:
            with suppress(OSError, ValueError):
                stdin.write(line)
                stdin.flush()
                while (answer := stdout.readline(_LINE_BYTES)).isspace():
                    pass
                answers.append(answer)

        thread = threading.Thread(target=talk, daemon=True)
        thread.start()
        thread.join(timeout)
        if thread.is_alive():
            remedy = "Flush standard output after each line, or raise the timeout."
            raise AafError(f"it gave no answer within {timeout:g} seconds", remedy=remedy)
        if not any(answers):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            self._errors.seek(max(0, self._errors.seek(0, 2) - 300))
            said = " ".join(self._errors.read().decode(errors="replace").split())
            cause = f"it ended without an answer (code {self._process.returncode})"
            raise AafError(f"{cause}: {said}" if said else cause)
        return answers[0]


def _end(process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
    process.kill()
    process.wait()
    for stream in (process.stdin, process.stdout):
        with suppress(OSError):
            # The raw file, since a grandchild may keep a thread reading, and so hold the buffer.
            stream.raw.close()  # type: ignore[union-attr]
    errors.close()
