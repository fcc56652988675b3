"""Kill programs that write to a data set at random moments, and check what they leave.

    python -m benchmarks.dataset_kills [--kills 50] [--seed 0]

A writer prints a line only after what it names is saved. After each kill the data set must open
and hold all that was printed, and the next writer must leave no draft behind.
"""

from __future__ import annotations

import argparse
import logging
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from aaf_desktop import add_score, import_hypotheses, open_dataset
from aaf_desktop.files.stores import store_judgments
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.judgments import Judgment, Verdict, subject

_LONGEST_LIFE = 0.4  # seconds after the writer has begun
_TEXTS = 20


def length(value: str) -> float:
    return len(value)


def _import(path: Path, name: str, texts: int = _TEXTS) -> None:
    rows = (
        {"text_id": f"{name}-{text}", "value": f"v{n}", "confidence": -n, "correct": n == 1}
        for text in range(texts)
        for n in range(10)
    )
    import_hypotheses(rows).save(path)


def _judge(path: Path, name: str) -> None:
    judgment = Judgment(Verdict.CORRECT, "person")
    store_judgments(open_dataset(path), {0: {subject(0, None, name): judgment}})


def _score(path: Path, name: str) -> None:
    add_score(path, length, name=name)


def _is_imported(dataset: Dataset, name: str) -> bool:
    ids = [f"{name}-{text}" for text in range(_TEXTS)]
    return all(text in dataset and len(dataset.verdicts(dataset[text])) >= 10 for text in ids)


def _is_judged(dataset: Dataset, name: str) -> bool:
    return subject(0, None, name) in dataset.verdicts(dataset[0])


def _is_scored(dataset: Dataset, name: str) -> bool:
    return all(name in block.trees.scores for block in dataset.blocks)


_Writer = Callable[[Path, str], None]
_WORK: dict[str, tuple[_Writer, Callable[[Dataset, str], bool]]] = {
    "import": (_import, _is_imported),
    "judge": (_judge, _is_judged),
    "add-score": (_score, _is_scored),
}


def write_for_ever(work: str, path: Path, life: str) -> None:
    print("ready", flush=True)
    for name in (f"{life}x{number}" for number in count()):
        _WORK[work][0](path, name)
        print(name, flush=True)


def saved_before_a_kill(work: str, path: Path, life: int, seconds: float) -> list[str]:
    command = [
        sys.executable,
        "-m",
        "benchmarks.dataset_kills",
        "--writer",
        work,
        str(path),
        f"n{life}",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        assert writer.stdout and writer.stdout.readline() == "ready\n"
        time.sleep(seconds)
        assert writer.poll() is None, "the writer failed by itself"
        writer.kill()
        return [line.strip() for line in writer.stdout if line.endswith("\n")]


def kill_writers(work: str, path: Path, kills: int, seed: int = 0) -> Iterator[int]:
    """For each kill, how many saves came before it."""
    draw, is_kept = random.Random(seed), _WORK[work][1]
    _import(path, "first")
    for life in range(kills):
        saved = saved_before_a_kill(work, path, life, draw.uniform(0, _LONGEST_LIFE))
        dataset = open_dataset(path)
        assert all(is_kept(dataset, name) for name in saved), f"{work} lost what it had saved"
        yield len(saved)
    time.sleep(_LONGEST_LIFE)
    _import(path, "last")
    left = [*path.parent.glob(f"{path.name}-*"), *path.glob(".*.part")]
    assert not left, left


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--writer", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    if options.writer:
        write_for_ever(options.writer[0], Path(options.writer[1]), options.writer[2])
    for work in _WORK:
        for store in ("data.aafset", "folder") if work != "add-score" else ("data.aafset",):
            with tempfile.TemporaryDirectory() as scratch:
                saves = sum(kill_writers(work, Path(scratch) / store, options.kills, options.seed))
            print(f"{work}, {store}: {options.kills} kills; all {saves:,} saves were kept")


if __name__ == "__main__":
    main()
