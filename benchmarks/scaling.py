"""What ten times the paths, texts or judgments cost, with quick made-up agents.

Everything is timed inside one process, so that no fixed start-up cost flatters the ratio.
"""

from __future__ import annotations

import gc
import hashlib
import io
import json
import random
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

from aaf_desktop import Pipeline, Plan, agent, open_dataset
from aaf_desktop.api.reporting import write_report
from aaf_desktop.basics.progress import quiet
from aaf_desktop.exploring.batches.batch import explore_batch
from aaf_desktop.measuring.layer_scores import score_layers
from aaf_desktop.ratings.layer_ratings import STANDARD
from aaf_desktop.ratings.rating import rate_paths
from aaf_desktop.sources.texts_to_explore import Text
from aaf_desktop.stores.gold.judgment_forms import BESIDE_RUNS, load_judgments
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.stores.runs.compact import write_compact
from aaf_desktop.study.making.design import StudyDesign, collect_material, draft_study
from aaf_desktop.study.making.handout import Handout
from aaf_desktop.trees.dataset import dataset_of
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, subject
from benchmarks.measuring import Line


@dataclass(frozen=True)
class Size:
    """Paths and judgments are per text."""

    texts: int
    paths: int
    judgments: int


_SECONDS_EACH = 12
GROWTH = {
    "paths": (Size(1, 20_000, 200), Size(1, 200_000, 200)),
    "texts": (Size(30, 100, 40), Size(300, 100, 40)),
    "judgments": (Size(1, 20_000, 3_000), Size(1, 20_000, 30_000)),
}


def fingerprint_of_runs(folder: Path) -> list[bytes]:
    """Apart from their timing."""
    files = []
    for run in open_dataset(folder):
        buffer = io.BytesIO()
        write_compact(replace(run, provenance=replace(run.provenance, timing={})), buffer, quiet)
        files.append(hashlib.sha256(buffer.getvalue()).digest())
    return files


def _pipeline(size: Size) -> Pipeline:
    def offer(seed: str, count: int, values: int) -> dict[str, float]:
        draw = random.Random(seed)
        return {f"v{value}": draw.random() for value in draw.sample(range(values), count)}

    def first(text: str) -> dict[str, float]:
        return offer(text, size.paths // 50, size.paths // 50)

    def second(first: Any) -> dict[str, float]:
        return offer(first.value, 10, 50)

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
    save_judgments(Judgments(dict(gold.items())), runs / BESIDE_RUNS)

    def opened() -> list[Any]:
        return list(open_dataset(runs))

    def score() -> None:
        judgments = load_judgments(runs / BESIDE_RUNS)
        for run in opened():
            score_layers(run, dataset_of([run], judgments))

    return {
        "explore": lambda: explore_batch(texts, _pipeline(size), Plan("full"), runs, resume=False),
        "open": opened,
        "rate": lambda: [rate_paths(run, rating) for run in opened() for rating in STANDARD],
        "score": score,
        "report": lambda: write_report([runs], folder / "report"),
        "study": lambda: Handout(
            draft_study(collect_material(opened()), StudyDesign()), folder / "s.aafstudy"
        ).save(),
    }


def _seconds(job: Callable[[], object]) -> float:
    gc.collect()
    start = time.process_time()
    job()
    return time.process_time() - start


def _peak(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _growth(small: Callable[[], object], large: Callable[[], object]) -> tuple[float, float]:
    """In time and in memory. The two take turns, since a shared machine's speed drifts."""
    ratios: list[float] = []
    small()
    began = time.monotonic()
    while len(ratios) < 7 and time.monotonic() - began < _SECONDS_EACH:
        before, during, after = _seconds(small), _seconds(large), _seconds(small)
        ratios.append(2 * during / (before + after))
    return median(ratios), _peak(large) / _peak(small)


def main() -> None:
    lines = []
    for grown, sizes in GROWTH.items():
        with tempfile.TemporaryDirectory() as folder:
            small, large = (_jobs(size, Path(folder) / str(n)) for n, size in enumerate(sizes))
            growth = {name: _growth(small[name], large[name]) for name in small}
        for position, what in enumerate(("time", "memory")):
            ratios = {name: figures[position] for name, figures in growth.items()}
            each = ", ".join(f"{name} {ratio:.1f}" for name, ratio in ratios.items())
            base = f"{getattr(sizes[0], grown):,} {grown}"
            lines.append(
                Line(f"Ten times the {grown}: {what}", each, base, max(ratios.values()), 12)
            )
    print(json.dumps([vars(line) for line in lines]))


if __name__ == "__main__":
    main()
