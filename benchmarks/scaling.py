"""What ten times the paths, texts or judgments cost, with quick made-up agents.

Everything is timed inside one process, so that no fixed start-up cost flatters the ratio.
"""

from __future__ import annotations

import gc
import io
import json
import random
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from aaf_desktop import Pipeline, Plan, agent
from aaf_desktop.analysis.ratings import STANDARD
from aaf_desktop.analysis.scores import score_run
from aaf_desktop.engine.batch import explore_batch
from aaf_desktop.files.compact import write_compact
from aaf_desktop.files.judgments import BESIDE_RUNS, load_judgments, save_judgments
from aaf_desktop.files.runs import iter_runs
from aaf_desktop.files.texts import Text
from aaf_desktop.model.judgments import Judgments, Verdict, subject
from aaf_desktop.model.progress import quiet
from aaf_desktop.report.writer import write_report
from aaf_desktop.study.design import create_study
from benchmarks.measuring import Line


@dataclass(frozen=True)
class Size:
    """Paths and judgments are per text."""

    texts: int
    paths: int
    judgments: int


GROWTH = {
    "paths": (Size(1, 20_000, 200), Size(1, 200_000, 200)),
    "texts": (Size(30, 100, 40), Size(300, 100, 40)),
    "judgments": (Size(1, 20_000, 3_000), Size(1, 20_000, 30_000)),
}


def without_timing(folder: Path) -> list[bytes]:
    files = []
    for _, run in iter_runs([folder]):
        buffer = io.BytesIO()
        write_compact(replace(run, provenance=replace(run.provenance, timing={})), buffer, quiet)
        files.append(buffer.getvalue())
    return files


def _pipeline(size: Size) -> Pipeline:
    def offer(seed: str, count: int, values: int) -> dict[str, float]:
        draw = random.Random(seed)
        return {f"v{value}": draw.random() for value in draw.sample(range(values), count)}

    def first(text: str) -> dict[str, float]:
        return offer(text, size.paths // 50, size.paths // 50)

    def second(first: Any) -> dict[str, float]:
        return offer(first.value, 50, 50)

    def third(first: Any, second: Any) -> dict[str, float]:
        return offer(first.value + second.value, 5, size.judgments)

    return Pipeline([agent(first), agent(second), agent(third)])


def _jobs(size: Size, folder: Path) -> dict[str, Callable[[], object]]:
    texts = [Text(f"t{n}", f"text {n}") for n in range(size.texts)]
    draw, runs = random.Random(0), folder / "runs"
    counts = (10, 25, size.judgments)
    subjects = [
        subject(depth, None, f"v{n}") for depth, count in enumerate(counts) for n in range(count)
    ]
    gold = {text.text: {key: draw.choice(list(Verdict)) for key in subjects} for text in texts}
    save_judgments(Judgments(gold), runs / BESIDE_RUNS)

    def opened() -> list[Any]:
        return [run for _, run in iter_runs([runs])]

    def score() -> None:
        judgments = load_judgments(runs / BESIDE_RUNS)
        for run in opened():
            score_run(run, judgments.of(run.text))

    return {
        "explore": lambda: explore_batch(texts, _pipeline(size), Plan("full"), runs, resume=False),
        "open": opened,
        "rate": lambda: [rating.rate(run) for run in opened() for rating in STANDARD],
        "score": score,
        "report": lambda: write_report([runs], folder / "report"),
        "study": lambda: create_study(opened(), folder / "s.aafstudy"),
    }


def _cost(job: Callable[[], object]) -> tuple[float, int]:
    """The least CPU time of up to five runs in three seconds, and the traced peak of another."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 3:
        gc.collect()
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak


def main() -> None:
    lines = []
    for grown, sizes in GROWTH.items():
        costs = []
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                costs.append({name: _cost(job) for name, job in _jobs(size, Path(folder)).items()})
        for position, what in enumerate(("time", "memory")):
            ratios = {
                name: costs[1][name][position] / costs[0][name][position] for name in costs[0]
            }
            each = ", ".join(f"{name} {ratio:.1f}" for name, ratio in ratios.items())
            base = f"{getattr(sizes[0], grown):,} {grown}"
            lines.append(
                Line(f"Ten times the {grown}: {what}", each, base, max(ratios.values()), 12)
            )
    print(json.dumps([vars(line) for line in lines]))


if __name__ == "__main__":
    main()
