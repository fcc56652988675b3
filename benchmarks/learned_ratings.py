"""What learning gains on the reference lists, and how long it takes.

python -m benchmarks.learned_ratings [--language-model FILE.aafset]

The features and the loss were chosen on the dialogue's odd calls, Moses' odd sentences and every
sixth ESPnet utterance from the fourth on. The last columns leave those texts out.
"""

from __future__ import annotations

import argparse
import csv
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from aaf_desktop import add_score, learn, open_dataset
from aaf_desktop.stores.aafset.dataset_file import DatasetFile
from aaf_desktop.trees.dataset import Dataset
from benchmarks.measuring import AAF, SHARED, Line, in_turn, timed

NBEST = SHARED / "reference" / "nbest"
DIALOGUE = NBEST / "dialogue/turns.csv.gz", NBEST / "dialogue/references.csv"
MOSES = NBEST / "moses/nbest.out.gz", NBEST / "moses/reference.txt"
ESPNET = NBEST / "espnet/logdir", NBEST / "espnet/references.txt"


def speed(folder: Path) -> Iterator[Line]:
    given = DIALOGUE[0], "--references", DIALOGUE[1], "--layer", "meaning"
    ours, base = in_turn(
        [[*AAF, "learn", *given, "--group", "call"], [*AAF, "diagnose", *given]], 1
    )
    yield timed("`learn` on the 1,911 dialogue turns", ours, base, "`diagnose`", 6)
    deep, shallow = (_seconds_to_learn(search_trees(folder, depth)) for depth in (200, 20))
    times = f"{deep:.2f} s", f"depth 20: {shallow:.2f} s"
    yield Line("`learn` on 20 search trees of depth 200", *times, deep / shallow, 10)


def search_trees(folder: Path, depth: int) -> Dataset:
    """At each depth there are three steps, of which one goes on. Its word says so."""
    random, path = Random(0), folder / f"search-{depth}.csv"
    rows: list[Sequence[object]] = [("text_id", "id", "parent", "value", "confidence", "correct")]
    for text in range(20):
        parent = ""
        for step in range(depth):
            onward = random.randrange(3)
            for n in range(3):
                value = f"{'add' if n == onward else 'drop'} {random.randrange(50)}"
                is_right = n == onward and step == depth - 1
                rows.append((text, f"{step}.{n}", parent, value, random.random(), int(is_right)))
            parent = f"{step}.{onward}"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return open_dataset(path)


def _seconds_to_learn(dataset: Dataset) -> float:
    """Without the start of Python, which would flatter the ratio."""
    return min(timeit.repeat(lambda: learn(dataset), timer=time.process_time, number=1, repeat=2))


def _opened(files: tuple[Path, Path]) -> Dataset:
    return open_dataset(files[0], references=files[1])


def _with_speakers(dataset: Dataset) -> Dataset:
    blocks = [
        replace(own, columns={"speaker": [text_id.partition("-")[0] for text_id in own.ids]})
        for own in dataset.blocks
    ]
    return replace(dataset, blocks=blocks)


def _print_row(
    title: str,
    dataset: Dataset,
    layer: str | None,
    metric: str,
    group: str | None,
    is_unseen: Callable[[int, str], bool],
) -> None:
    found = learn(dataset, layer=layer, metric=metric, group=group)
    flags = np.array([is_unseen(n, text_id) for n, text_id in enumerate(dataset.ids)])
    unseen = replace(found.diagnosis, counted=found.diagnosis.counted & flags)
    figures = found.greedy, found.held_out, found.best, found.gain.low, found.gain.high
    numbers = map(unseen.criterion.metric.number, (*figures, unseen.greedy, unseen.chosen))
    print(f"| {title} | {' | '.join(numbers)} | {found.rating.summary[0]} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language-model", type=Path, help="where to keep its scores")
    scored = parser.parse_args().language_model
    print("| Data | Greedy | Held out | Best | Change from | to | Unseen: greedy | held out | |")
    dialogue, espnet = _opened(DIALOGUE), _opened(ESPNET)
    for layer, metric in (("meaning", "accuracy"), ("speech", "wer")):
        title = f"dialogue, {layer}, {metric}"
        _print_row(title, dialogue, layer, metric, "call", lambda _, own: int(own[1:4]) % 2 == 0)
    _print_row("moses, bleu", _opened(MOSES), None, "bleu", None, lambda n, _: n % 2 == 0)
    _print_row(
        "espnet, wer", _with_speakers(espnet), None, "wer", "speaker", lambda n, _: n % 6 != 3
    )
    if scored:
        if not scored.exists():
            DatasetFile(scored).add(espnet.take(range(0, len(espnet), 6)))
        add_score(scored, "language-model")
        sixth = _with_speakers(open_dataset(scored))
        _print_row("every sixth, language model", sixth, None, "wer", "speaker", lambda *_: True)


if __name__ == "__main__":
    main()
