"""1,000 calls of 100 ms at a concurrency of 32, against a bare asyncio loop."""

from __future__ import annotations

import asyncio
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from aaf_desktop import Hypothesis, agent, explore_many
from benchmarks.measuring import Line

CALLS, CONCURRENCY, SECONDS = 1000, 32, 0.1


async def awaiting(text: str) -> Hypothesis:
    await asyncio.sleep(SECONDS)
    return Hypothesis("18", tokens=30)


def blocking(text: str) -> Hypothesis:
    time.sleep(SECONDS)
    return Hypothesis("18", tokens=30)


async def _bare() -> None:
    slots = asyncio.Semaphore(CONCURRENCY)

    async def call(number: int) -> Hypothesis:
        async with slots:
            return await awaiting(str(number))

    await asyncio.gather(*map(call, range(CALLS)))


def _ours(function: Callable[[str], object], samples: int, is_stored: bool) -> None:
    texts = [f"Question {number}" for number in range(CALLS // samples)]
    solve = agent(function, samples=samples)
    with tempfile.TemporaryDirectory() as folder:
        cache, output = (Path(folder) / x if is_stored else None for x in ("cache", "runs.aafset"))
        data = explore_many(texts, solve, concurrency=CONCURRENCY, cache=cache, output=output)
    assert sum(data.path_counts) == CALLS


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def calls(folder: Path) -> Iterator[Line]:
    cases = {
        "125 texts × 8 samples, async": partial(_ours, awaiting, 8, False),
        "125 texts × 8 samples, plain": partial(_ours, blocking, 8, False),
        "125 texts × 8 samples, async, cached and saved": partial(_ours, awaiting, 8, True),
        "1 text × 1,000 samples, async": partial(_ours, awaiting, 1000, False),
        "1,000 texts × 1 call, async": partial(_ours, awaiting, 1, False),
        "1,000 texts × 1 call, async, cached and saved": partial(_ours, awaiting, 1, True),
    }
    for title, work in cases.items():
        rounds = [(_seconds(work), _seconds(lambda: asyncio.run(_bare()))) for _ in range(3)]
        ours, base = map(median, zip(*rounds, strict=True))
        yield Line(f"Explore {title}", f"{ours:.2f} s", f"{base:.2f} s, asyncio", ours / base, 1.2)
