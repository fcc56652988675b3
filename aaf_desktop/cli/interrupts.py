"""Ctrl+C that always stops the command.

Python drops a KeyboardInterrupt that strikes in a finaliser, of which matplotlib runs thousands,
and C libraries turn it into other errors. So the key press itself is remembered.
"""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_pressed = threading.Event()


def stop_if_interrupted() -> None:
    if _pressed.is_set():
        raise KeyboardInterrupt


@contextmanager
def remembering_interrupts() -> Iterator[None]:
    """After Ctrl+C, whatever error leaves the block leaves it as KeyboardInterrupt."""
    is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_ours or threading.current_thread() is not threading.main_thread():
        yield
        return
    report = sys.unraisablehook

    def interrupt(*_: object) -> None:
        _pressed.set()
        raise KeyboardInterrupt

    def report_others(dropped: Any) -> None:
        if dropped.exc_type is not KeyboardInterrupt:
            report(dropped)

    signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = report_others
    try:
        yield
    except Exception:
        stop_if_interrupted()
        raise
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.unraisablehook = report
        _pressed.clear()
