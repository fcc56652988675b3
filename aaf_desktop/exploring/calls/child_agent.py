"""An agent in any language: a child process that answers each JSON line with one of its own."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import shorten
from aaf_desktop.exploring.agent import TEXT, InputMode
from aaf_desktop.exploring.calls.messages import request, result_of
from aaf_desktop.files.json_files import json_bytes, parse_json

_LINE_BYTES = 2**26
_GRACE = 0.5  # seconds


@dataclass
class ChildAgent:
    """A process starts when a call finds none idle, and serves later calls too.

    `timeout` is seconds per call. `depends_on` is what its fingerprint holds.
    """

    command: Sequence[str]
    name: str
    provides: str
    requires: Sequence[str] = (TEXT,)
    timeout: float = 60.0
    folder: Path | None = None
    plain: bool = False
    mode: InputMode | None = None
    scale: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    depends_on: Mapping[str, object] | None = None
    study_question: str | dict[str, str] | None = None
    study_labels: dict[str, str] | None = None
    samples: int | None = None
    repeat: int | None = None
    _idle: list[_Child] = field(default_factory=list, init=False, repr=False)

    def __call__(self, *inputs: Any, sample: int | None = None, seed: int | None = None) -> Any:
        message = request(self.requires, inputs)
        if sample is not None:
            message |= {"sample": sample, "seed": seed}
        if self.parameters:
            message["parameters"] = self.parameters
        try:
            child = self._idle.pop()
        except IndexError:
            child = _Child(self.command, self.folder)
        try:
            line = child.exchange(_ascii_line(message), self.timeout)
            answer = _parsed(line)
        except BaseException:
            child.end()  # its next line could be the answer to this call
            raise
        self._idle.append(child)
        try:
            return result_of(answer, plain=self.plain)
        except ValueError as error:
            raise AafError(str(error)) from None


def _ascii_line(message: dict[str, Any]) -> bytes:
    """Escaped, because a program on Windows reads its input in the local code page."""
    line = json_bytes(message)
    if not line.isascii():
        line = json.dumps(json.loads(line), separators=(",", ":")).encode()
    return line + b"\n"


def _parsed(line: bytes) -> Any:
    try:
        text = line.decode("utf-8-sig")
    except UnicodeDecodeError:
        remedy = "Print UTF-8, or escape everything beyond ASCII as JSON allows."
        raise AafError("its reply is not valid UTF-8", remedy=remedy) from None
    try:
        return parse_json(text)
    except AafError:
        remedy = "Print one JSON object per line, and everything else to standard error."
        raise AafError(f'it printed "{shorten(text)}", which is not JSON', remedy=remedy) from None


class _Child:
    """Threads do the talking, because pipes have no time limit on every system."""

    def __init__(self, command: Sequence[str], folder: Path | None) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the process)
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                cwd=folder,
                start_new_session=True,
            )
        except OSError as error:
            self._errors.close()
            raise AafError(f'"{command[0]}" cannot be started: {error.strerror}') from None
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(
            target=_feed, args=(self._requests, self._process.stdin), daemon=True
        ).start()
        threading.Thread(
            target=_drain, args=(self._process.stdout, self._lines), daemon=True
        ).start()
        self.end = weakref.finalize(self, _end, self._process, self._requests, self._errors)

    def exchange(self, line: bytes, timeout: float) -> bytes:
        asked = self._lines.empty()
        self._requests.put(line)
        try:
            answer = self._lines.get(timeout=timeout)
        except Empty:
            remedy = "Flush standard output after each line, or raise the timeout."
            raise AafError(f"it gave no answer within {timeout:g} s", remedy=remedy) from None
        if not answer:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            self._errors.seek(max(0, self._errors.seek(0, 2) - 300))
            said = " ".join(self._errors.read().decode(errors="replace").split())
            cause = f"it ended without an answer (code {self._process.returncode})"
            raise AafError(f"{cause}: {said}" if said else cause)
        if not asked:
            raise AafError("it printed a line unasked", remedy="Print exactly one line per call.")
        return answer


def _feed(requests: SimpleQueue[bytes], stdin: IO[bytes]) -> None:
    with suppress(OSError), stdin:
        while line := requests.get():
            stdin.write(line)
            stdin.flush()


def _drain(stdout: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with stdout:
        while line := stdout.readline(_LINE_BYTES):
            if not line.isspace():
                lines.put(line)
    lines.put(b"")


def _end(process: subprocess.Popen[bytes], requests: SimpleQueue[bytes], errors: IO[bytes]) -> None:
    """The end of its input asks it to stop. Then it is killed, with what it has started."""
    requests.put(b"")
    with suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE)
    if process.poll() is None:
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
    errors.close()
