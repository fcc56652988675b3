"""What learning gains on the reference lists, and how long it takes.

python -m benchmarks.learned_ratings [--language-model FILE.aafset]

The features and the loss were chosen on the dialogue's odd calls, Moses' odd sentences and every
sixth ESPnet utterance from the fourth on. The last columns leave those texts out. Boosted
trees did no better than the weighted sum.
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
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.gold.references import References
from aaf_desktop.views.learning_result import LearningResult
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


def _without_spelling(value: str) -> str:
    """The references have no apostrophes, and mostly "good bye" for the recogniser's "goodbye"."""
    return value.replace("'", "").replace("goodbye", "good bye")


def _spelt_alike(dataset: Dataset) -> Dataset:
    def respelt(block: Block) -> Block:
        trees = replace(block.trees, values=list(map(_without_spelling, block.trees.values)))
        return replace(block, load=lambda: trees)

    speech = {
        text_id: {_without_spelling(value): grade for value, grade in right.items()}
        for text_id, right in dataset.references.layers["speech"].items()
    }
    blocks = list(map(respelt, dataset.blocks))
    return replace(dataset, blocks=blocks, references=References({"speech": speech}))


def _print_one_transcript(learnt: LearningResult) -> None:
    figure, share = learnt.without_earlier_layers, learnt.share_from_earlier_layers
    assert figure is not None and share is not None
    print(
        f"On greedy's transcript alone, its accuracy reaches {100 * figure:.1f}, so "
        f"{1 - share:.0%} of the gain needs no second transcript."
    )


def _print_row(title: str, learnt: LearningResult, is_unseen: Callable[[int, str], bool]) -> None:
    ids = learnt.diagnosis.dataset.ids
    flags = np.array([is_unseen(n, text_id) for n, text_id in enumerate(ids)])
    unseen = replace(learnt.diagnosis, counted=learnt.diagnosis.counted & flags)
    figures = learnt.greedy, learnt.held_out, learnt.best, learnt.gain.low, learnt.gain.high
    numbers = map(unseen.criterion.metric.number, (*figures, unseen.greedy, unseen.chosen))
    print(f"| {title} | {' | '.join(numbers)} | {learnt.summary[0]} |", flush=True)


def _is_even_call(_: int, text_id: str) -> bool:
    return int(text_id[1:4]) % 2 == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language-model", type=Path, help="where to keep its scores")
    scored = parser.parse_args().language_model
    print("| Data | Greedy | Held out | Best | Change from | to | Unseen: greedy | held out | |")
    dialogue, espnet = _opened(DIALOGUE), _opened(ESPNET)
    meaning = learn(dialogue, layer="meaning", metric="accuracy")
    _print_row("dialogue, meaning, accuracy", meaning, _is_even_call)
    speech = learn(dialogue, layer="speech", metric="wer")
    _print_row("dialogue, speech, wer", speech, _is_even_call)
    respelt = learn(_spelt_alike(dialogue), layer="speech", metric="wer")
    _print_row("the same, spelt alike", respelt, _is_even_call)
    _print_row("moses, bleu", learn(_opened(MOSES), metric="bleu"), lambda n, _: n % 2 == 0)
    _print_row("espnet, wer", learn(espnet, metric="wer"), lambda n, _: n % 6 != 3)
    if scored:
        if not scored.exists():
            DatasetFile(scored).add(espnet.take(range(0, len(espnet), 6)))
        add_score(scored, "language-model")
        _print_row("every sixth, language model", learn(scored, metric="wer"), lambda *_: True)
    spelling = 1 - respelt.gain.change / speech.gain.change
    print(f"Of the dialogue's gain in WER, {spelling:.0%} is spelling.")
    _print_one_transcript(meaning)


if __name__ == "__main__":
    main()
