"""Whether two answers are the same mathematics, as math-verify judges it.

Its own time limits work only in the main thread, and a power such as 9^{9^{9^9}} holds up every
thread. So this file also runs as a process of its own, which ends itself when time is up.
"""

from __future__ import annotations

import faulthandler
import json
import logging
import re
import subprocess
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any

from aaf_desktop.basics.errors import AafError

SECONDS = 5.0
"""For one comparison."""

_LONGEST = 500  # characters; anything longer is no short answer
_LATEX = re.compile(
    r"\\(?:[dt]?frac|sqrt|pi|text|cdot|left|circ|infty|times|begin|pm)(?![a-z])|\^\{"
)
_DECIMAL, _WORDS = re.compile(r"-?[0-9]+(\.[0-9]{1,5})?"), re.compile(r"[^\W\d]+([ '-][^\W\d]+)*")
_SERVER = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve()"


def has_latex(answer: str) -> bool:
    return bool(_LATEX.search(answer))


class MathJudge:
    """Starts its process at the first hard question, and again after one that took too long.

    >>> with MathJudge() as judge:
    ...     judge.are_equal(r"\\frac{1}{2}", "0.5")
    True

    `too_hard` has the answers that took too long. Each is equal only to itself.
    """

    def __init__(self, seconds: float = SECONDS) -> None:
        self.too_hard: set[str] = set()
        self._seconds = seconds
        self._process: subprocess.Popen[str] | None = None
        self._verdicts: dict[tuple[str, str], bool] = {}

    def __enter__(self) -> MathJudge:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def are_equal(self, reference: str, answer: str) -> bool:
        """Numbers must be spelt by value. The order matters: "x = 2" answers the reference 2."""
        pair = reference, answer
        if reference == answer or not all(0 < len(side) <= _LONGEST for side in pair):
            return reference == answer
        # As products of their letters, "east" and "seat" would be equal.
        if all(map(_DECIMAL.fullmatch, pair)) or all(map(_WORDS.fullmatch, pair)):
            return False
        if pair not in self._verdicts:
            self._verdicts[pair] = self.too_hard.isdisjoint(pair) and self._ask(reference, answer)
        return self._verdicts[pair]

    def _ask(self, reference: str, answer: str) -> bool:
        verdict = self._verdict(reference, answer)
        if verdict is None:  # whichever side is slow even beside 0 is not asked about again
            is_slow = self._verdict(reference, "0") is None
            self.too_hard.add(reference if is_slow else answer)
        return bool(verdict)

    def _verdict(self, reference: str, answer: str) -> bool | None:
        process = self._process or self._start()
        assert process.stdin and process.stdout
        print(json.dumps([reference, answer]), file=process.stdin, flush=True)
        if reply := process.stdout.readline():
            return bool(json.loads(reply))
        self.stop()
        return None

    def _start(self) -> subprocess.Popen[str]:
        if getattr(sys, "frozen", False):
            remedy = "Install AAF Desktop with pip, or choose the answer rule whole."
            raise AafError("this edition cannot compare mathematics", remedy=remedy)
        self._process = process = subprocess.Popen(
            [sys.executable, "-c", _SERVER, str(self._seconds), *filter(None, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        if not (process.stdout and process.stdout.readline()):
            raise AafError("math-verify cannot be started", remedy="Install AAF Desktop again.")
        return process

    def stop(self) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
            self._process = None


def serve() -> None:
    """Reply to each line of the input, a pair in JSON, with true or false."""
    from math_verify import LatexExtractionConfig, parse, verify

    @lru_cache(maxsize=4096)
    def parsed(answer: str) -> Any:
        # Only as LaTeX, which a grammar reads. Plain expressions would go through `eval`.
        boxed = f"\\boxed{{{answer.strip('$')}}}"
        return parse(boxed, [LatexExtractionConfig()], parsing_timeout=0)

    logging.disable()
    replies, sys.stdout = sys.stdout, sys.stderr
    verify(parsed("x + x"), parsed(r"\frac{4x}{2}"), timeout_seconds=0)  # loads all that it needs
    print("ready", file=replies, flush=True)
    for line in sys.stdin:
        faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
        reference, answer = map(parsed, json.loads(line))
        are_equal = verify(reference, answer, timeout_seconds=0)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(bool(are_equal)), file=replies, flush=True)
