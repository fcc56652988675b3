"""A time limit on the calls of an agent that is written in Python."""

from __future__ import annotations

import ctypes
import threading
from concurrent.futures import Future, wait
from inspect import isgenerator
from typing import Any

from aaf_desktop.basics.errors import AafError, Cancelled
from aaf_desktop.exploring.agent import Agent, AgentWrapper
from aaf_desktop.exploring.fingerprints.of_code import SETTINGS


class TimeLimited(AgentWrapper):
    """Each call runs in a thread of its own, which is given up after `seconds`.

    A thread cannot be killed. It is interrupted as soon as it next runs Python code.
    """

    def __init__(self, inner: Agent, seconds: float) -> None:
        super().__init__(inner)
        self.depends_on = {SETTINGS: inner}
        self._seconds = seconds

    def __call__(self, *inputs: Any) -> Any:
        future: Future[Any] = Future()

        def call() -> None:
            try:
                result = self.inner(*inputs)
                # A generator has done none of its work yet.
                future.set_result(list(result) if isgenerator(result) else result)
            except BaseException as error:
                if not future.done():
                    future.set_exception(error)

        thread = threading.Thread(target=call, daemon=True)
        thread.start()
        if wait([future], self._seconds).done:
            return future.result()
        interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
        interrupt(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Cancelled))
        raise AafError(f"it gave no answer within {self._seconds:g} s", remedy="Raise the timeout.")
