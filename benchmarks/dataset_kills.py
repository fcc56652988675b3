"""Kill programs that write to a data set, flip its bits, and check what is left.

    python -m benchmarks.dataset_kills [--kills 50] [--flips 400] [--seed 0]

A writer prints a line only after what it names is saved. After each kill the data set must open
and hold all that was printed, and the next writer must leave no draft behind. An import that
changes every run and label must leave all of them old, or all new. After a flipped bit, a data
set file must give the same runs and gold, or be refused.
"""

from __future__ import annotations

import argparse
import logging
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from aaf_desktop import AafError, add_score, import_hypotheses, open_dataset
from aaf_desktop.stores.store import store_judgments
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.judgments import Judgment, Verdict, subject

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


def _import_again(path: Path, name: str) -> None:
    rows = [
        {"text_id": f"first-{text}", "value": value, "correct": value == name}
        for text in range(_TEXTS)
        for value in (name, "other")
    ]
    references = {f"first-{text}": name for text in range(_TEXTS)}
    open_dataset(rows, references=references).save(path)


def _judge(path: Path, name: str) -> None:
    judgment = Judgment(Verdict.CORRECT, "person")
    store_judgments(open_dataset(path), {0: {subject(0, None, name): judgment}})


def _score(path: Path, name: str) -> None:
    add_score(path, length, name=name)


def _is_imported(dataset: Dataset, name: str) -> bool:
    ids = [f"{name}-{text}" for text in range(_TEXTS)]
    return all(text in dataset and len(dataset.verdicts(dataset[text])) >= 10 for text in ids)


def _is_one_import(dataset: Dataset) -> bool:
    """Whether all runs, labels and references come from the same import."""
    values = {run.root.sets[0].hypotheses[0].value for run in dataset}
    labelled = {about.value for labels in dataset.judgments.by_text.values() for about in labels}
    right = {value for n in dataset.ids for value in dataset.right_values(n, "result") or ()}
    return len(dataset) == _TEXTS and len(values) == 1 and values == right == labelled - {"other"}


def _is_at_least_as_new(dataset: Dataset, name: str) -> bool:
    life, number = name.split("x")
    stored_life, stored_number = dataset[0].root.sets[0].hypotheses[0].value.split("x")
    return stored_life == life and int(stored_number) >= int(number)


def _is_judged(dataset: Dataset, name: str) -> bool:
    return subject(0, None, name) in dataset.verdicts(dataset[0])


def _is_scored(dataset: Dataset, name: str) -> bool:
    return all(name in block.trees.scores for block in dataset.blocks)


_Writer = Callable[[Path, str], None]
_WORK: dict[str, tuple[_Writer, Callable[[Dataset, str], bool]]] = {
    "import": (_import, _is_imported),
    "import again": (_import_again, _is_at_least_as_new),
    "judge": (_judge, _is_judged),
    "add-score": (_score, _is_scored),
}


def write_for_ever(work: str, path: Path, life: str) -> None:
    for name in (f"{life}x{number}" for number in count()):
        _WORK[work][0](path, name)
        print(name, flush=True)


def saved_before_a_kill(work: str, path: Path, life: int, share: float) -> list[str]:
    """The kill comes after two saves, and this share of the time that the second took."""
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
        assert writer.stdout
        saved, began = [writer.stdout.readline()], time.monotonic()
        saved.append(writer.stdout.readline())
        end = time.monotonic() + share * (time.monotonic() - began)
        # A folder's files move in a moment, which chance would hardly ever meet.
        while time.monotonic() < end and not (path / ".change").exists():
            time.sleep(0)
        assert writer.poll() is None, "the writer failed by itself"
        writer.kill()
        return [line.strip() for line in (*saved, *writer.stdout) if line.endswith("\n")]


def kill_writers(work: str, path: Path, kills: int, seed: int = 0) -> Iterator[tuple[int, bool]]:
    """For each kill, how many saves came before it, and whether a folder's files were moving."""
    draw, is_kept = random.Random(seed), _WORK[work][1]
    (_import_again if work == "import again" else _import)(path, "first")
    for life in range(kills):
        saved = saved_before_a_kill(work, path, life, draw.uniform(0, 1.5))
        was_moving = (path / ".change").exists()
        dataset = open_dataset(path)
        assert all(is_kept(dataset, name) for name in saved), f"{work} lost what it had saved"
        assert work != "import again" or _is_one_import(dataset), "old and new are mixed"
        yield len(saved), was_moving
    _import(path, "last")
    left = [*path.parent.glob(f"{path.name}-*"), *path.glob(".*.*"), *path.glob(".change")]
    assert not left, left


def flipped(data: bytes, bit: int) -> bytes:
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


def flip_bits(path: Path, flips: int, seed: int = 0) -> Counter[str]:
    """How many flips were refused, harmless and unnoticed."""

    def content() -> object:
        dataset = open_dataset(path)
        trees = [(list(b.trees.values), b.trees.confidence.tobytes()) for b in dataset.blocks]
        return dataset.ids, trees, dataset.judgments, dataset.references

    ids = [f"u{text}" for text in range(200)]
    rows = [{"text_id": n, "value": f"v{k}", "correct": k == 1} for n in ids for k in range(3)]
    open_dataset(rows, references={n: f"what was really said in {n}" for n in ids}).save(path)
    whole, before, outcomes = path.read_bytes(), content(), Counter[str]()
    for bit in random.Random(seed).sample(range(len(whole) * 8), flips):
        path.write_bytes(flipped(whole, bit))
        try:
            outcomes["harmless" if content() == before else "unnoticed"] += 1
        except AafError:
            outcomes["refused"] += 1
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--flips", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--writer", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    if options.writer:
        write_for_ever(options.writer[0], Path(options.writer[1]), options.writer[2])
    for work in _WORK:
        for store in ("data.aafset", "folder") if work != "add-score" else ("data.aafset",):
            with tempfile.TemporaryDirectory() as scratch:
                kills = kill_writers(work, Path(scratch) / store, options.kills, options.seed)
                saves, moving = map(sum, zip(*kills, strict=True))
            print(
                f"{work}, {store}: {options.kills} kills, {moving} of them while files moved; "
                f"all {saves:,} saves were kept"
            )
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = flip_bits(Path(scratch) / "data.aafset", options.flips, options.seed)
    print(f"{options.flips} flipped bits: {dict(outcomes)}")
    assert not outcomes["unnoticed"]


if __name__ == "__main__":
    main()
