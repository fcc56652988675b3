"""A time limit on the calls of an agent that is written in Python."""

from __future__ import annotations

import asyncio
import ctypes
import threading
from concurrent.futures import Future, wait
from inspect import isgenerator
from typing import Any

from aaf_desktop.basics.errors import AafError, Cancelled
from aaf_desktop.exploring.agent import Agent, AgentWrapper, is_async
from aaf_desktop.exploring.calls.event_loop import resolved
from aaf_desktop.exploring.fingerprints.of_code import SETTINGS


class TimeLimited(AgentWrapper):
    """Each call runs in a thread of its own, which is given up after `seconds`.

    A thread cannot be killed. It is interrupted as soon as it next runs Python code.
    An async agent is cancelled instead.
    """

    def __init__(self, inner: Agent, seconds: float) -> None:
        super().__init__(inner)
        self.depends_on = {SETTINGS: inner}
        self._seconds = seconds

    def __call__(self, *inputs: Any, **keywords: Any) -> Any:
        if is_async(self.inner):
            return self._in_time(self.inner(*inputs, **keywords))
        future: Future[Any] = Future()

        def call() -> None:
            try:
                result = self.inner(*inputs, **keywords)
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
        raise self._too_late()

    async def _in_time(self, pending: Any) -> Any:
        try:
            async with asyncio.timeout(self._seconds) as limit:
                return await resolved(pending)
        except TimeoutError:
            if limit.expired():
                raise self._too_late() from None
            raise

    def _too_late(self) -> AafError:
        return AafError(
            f"it gave no answer within {self._seconds:g} s", remedy="Raise the timeout."
        )
