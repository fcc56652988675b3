"""The event loop on which async agents run.

It has a thread of its own, so that a notebook's running loop is no obstacle. It is never closed,
since an agent's client is tied to the loop of its first call.
"""

from __future__ import annotations

import asyncio
import inspect
import os
import threading
from collections.abc import AsyncIterable, Awaitable
from concurrent.futures import Future
from functools import cache
from typing import Any

_starting = threading.Lock()


def is_pending(result: object) -> bool:
    """Whether an agent has returned work to await, and not yet its result."""
    return inspect.isawaitable(result) or inspect.isasyncgen(result)


async def resolved(pending: Awaitable[Any] | AsyncIterable[Any]) -> Any:
    if isinstance(pending, AsyncIterable):
        return [item async for item in pending]
    return await pending


def started(pending: Awaitable[Any] | AsyncIterable[Any]) -> Future[Any]:
    with _starting:
        loop = _loop_of(os.getpid())
    return asyncio.run_coroutine_threadsafe(_without_exit(pending), loop)


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    """A forked process inherits the loop, but not its thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="async agents", daemon=True).start()
    return loop


async def _without_exit(pending: Awaitable[Any] | AsyncIterable[Any]) -> Any:
    try:
        return await resolved(pending)
    except (SystemExit, KeyboardInterrupt) as error:  # these would end the loop for all
        raise RuntimeError(f"it raised {error!r}") from error
