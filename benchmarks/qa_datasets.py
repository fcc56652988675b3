"""Large datasets, on made-up files in ANTIQUE's format.

Prints the memory that streaming a collection takes against reading it whole, and the time of a
retrieval experiment against bm25s alone on texts that are already in memory.
"""

from __future__ import annotations

import argparse
import random
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import bm25s

from aaf_desktop.files.decoding import read_lines
from aaf_desktop.lab.experiments.public_datasets import antique_articles
from aaf_desktop.lab.experiments.tool import from_choices

WORDS, QUESTIONS = 50_000, 200


def write_dataset(folder: Path, count: int) -> tuple[list[str], list[str]]:
    draw, words = random.Random(0), [f"w{n}" for n in range(WORDS)]
    zipf = list(accumulate(1 / rank for rank in range(1, WORDS + 1)))
    texts = [" ".join(draw.choices(words, cum_weights=zipf, k=45)) for _ in range(count)]
    questions = [text[:50] for text in texts[:QUESTIONS]]
    files = {
        "antique-collection.txt": (f"{n}_0\t{text}" for n, text in enumerate(texts)),
        "antique-test-queries.txt": (f"{n}\t{text}" for n, text in enumerate(questions)),
        "antique-test.qrel": (f"{n} U0 {n}_0 4" for n in range(len(questions))),
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines))
    return texts, questions


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def bare_search(texts: list[str], questions: list[str]) -> None:
    index = bm25s.BM25()
    index.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    index.retrieve(bm25s.tokenize(questions, show_progress=False), k=10, show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=100_000)
    count = parser.parse_args().articles
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        texts, questions = write_dataset(folder, count)
        streamed = peak_bytes(lambda: sum(1 for _ in antique_articles(folder)))
        whole = peak_bytes(lambda: read_lines(folder / "antique-collection.txt"))
        ours = seconds(lambda: from_choices(folder=folder, tasks=["Retrieve with BM25"]))
        bare = seconds(lambda: bare_search(texts, questions))
    print(f"{count:,} articles")
    print(f"memory, streamed / whole: {streamed / whole:.4f} ({streamed / 2**20:.1f} MiB)")
    print(f"time, experiment / bm25s alone: {ours / bare:.2f} ({ours:.1f} s)")


if __name__ == "__main__":
    main()
