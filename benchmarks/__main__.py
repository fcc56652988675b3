"""Measure every line of docs/performance.md, or the named parts.

python -m benchmarks [PART ...] [--keep DIR]
"""

from __future__ import annotations

import argparse
import compileall
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import learned_ratings, live_calls, many_samples, many_texts, oversized
from benchmarks.measuring import (
    AAF,
    LONG_TEXT,
    MIB,
    SHARED,
    Line,
    faster,
    in_turn,
    module,
    run,
    timed,
)

COMMANDS = SHARED / "reference" / "language" / "commands.csv"
EXPLORE = [*AAF, "explore", "--reader", "none"]  # loading it would hide the explorer's own time


def _eagle_file(folder: Path) -> Path:
    path = folder / "eagle.json"
    if not path.exists():
        run(
            [
                sys.executable,
                SHARED / "tools" / "make_eagle_run.py",
                "--words",
                "6",
                "--output",
                path,
            ]
        )
    return path


def eagle(folder: Path) -> Iterator[Line]:
    large, compact = _eagle_file(folder), folder / "eagle.aaf"
    run([*AAF, "convert", large, compact])
    bare = "import orjson, sys; orjson.loads(open(sys.argv[1], 'rb').read())"
    options = ("--rating", "all", "--top", "10")
    ours, small, base = in_turn(
        [
            [*AAF, "rate", large, *options],
            [*AAF, "rate", compact, *options],
            [sys.executable, "-c", bare, large],
        ]
    )
    assert ours.output == small.output
    size, packed = large.stat().st_size, compact.stat().st_size
    file = f"the JSON file: {size / MIB:.0f} MiB"
    yield timed("Open and rate the EAGLE file", ours, base, "`orjson.loads`", 1)
    yield Line("Its peak memory", f"{ours.memory / MIB:.0f} MiB", file, ours.memory / size, 1.5)
    yield Line("Its size as `*.aaf`", f"{packed / MIB:.1f} MiB", file, packed / size, 0.1)
    yield faster("Open and rate the `*.aaf`", small, ours, "the JSON file", 3)


def _explore_million(folder: Path) -> list[str | Path]:
    return [
        *EXPLORE,
        LONG_TEXT,
        "--strategy",
        "full",
        "--json",
        "-o",
        folder / "million.aaf",
    ]


def million(folder: Path) -> Iterator[Line]:
    run([*EXPLORE, LONG_TEXT])
    ours, base = in_turn([_explore_million(folder), module("bare_loop", LONG_TEXT)], rounds=1)
    paths = json.loads(ours.output)[0]["paths"]
    assert paths == int(base.output)
    yield timed(f"Explore and save {paths:,} paths", ours, base, "bare loop", 1.5)
    yield Line(
        "Its peak memory", f"{ours.memory / MIB:.0f} MiB", "–", ours.memory / 1e9, 2, unit="GB"
    )


def workers(folder: Path) -> Iterator[Line]:
    from benchmarks.scaling import fingerprint_of_runs

    nouns = ["bass", "bat", "plate", "glass", "key", "ring", "board", "table"]
    texts = ["put the " + " the ".join((nouns * 2)[n : n + 7]) + " away" for n in range(4)]
    (folder / "texts.txt").write_text("\n".join(texts))
    run([*EXPLORE, "--input", folder / "texts.txt"])
    loop = module("bare_loop", LONG_TEXT.replace(" the ring", ""))
    alone, pair = in_turn([loop, module("twice", *loop)])
    gain = 2 * alone.seconds / pair.seconds
    times = f"two at once: {pair.seconds:.2f} s", f"one: {alone.seconds:.2f} s"
    yield Line("The machine's own gain from its second core", *times, gain, 1.6, at_least=True)
    for work, given in (
        ("Four texts of 234,375 paths", ["--input", str(folder / "texts.txt")]),
        ("The 1,171,875 paths of one text", [LONG_TEXT]),
    ):
        targets = [folder / f"{work} on {count}" for count in (1, 2)]
        command = [*EXPLORE, *given, "--strategy", "full", "--fresh"]
        one, two = in_turn(
            [[*command, "--workers", str(n), "-o", target] for n, target in enumerate(targets, 1)],
            2,
        )
        with ProcessPoolExecutor(1) as apart:  # later children would inherit our peak memory
            first, second = apart.map(fingerprint_of_runs, targets)
        assert first == second
        yield faster(f"{work} on two workers", two, one, "one worker", 1.6)


def _reported(name: str, *arguments: str | Path) -> Iterator[Line]:
    return (Line(**fields) for fields in json.loads(run(module(name, *arguments)).output))


def window(folder: Path) -> Iterator[Line]:
    if not (folder / "million.aaf").exists():
        run(_explore_million(folder))
    return _reported("window", _eagle_file(folder), folder / "million.aaf")


def _few_and_many_texts(folder: Path) -> list[Path]:
    files = [folder / f"window-{texts}.aafset" for texts in (1000, 100_000)]
    for texts, file in zip((1000, 100_000), files, strict=True):
        if not file.exists():
            lists, references = many_texts.lists_of(folder, texts)
            run([*AAF, "import", lists, "--references", references, "-o", file])
    return files


def start(folder: Path) -> Iterator[Line]:
    ours, base = in_turn([module("start"), module("start", "bare")], rounds=9)
    yield timed("Start to the painted window", ours, base, "bare `QMainWindow`", 3)


PARTS: dict[str, Callable[[Path], Iterator[Line]]] = {
    "start": start,
    "eagle": eagle,
    "million": million,
    "workers": workers,
    "scaling": lambda folder: _reported("scaling"),
    "lists": many_texts.lists,
    "rankings": many_texts.rankings,
    "growth": many_texts.growth,
    "learn": learned_ratings.speed,
    "samples": many_samples.samples,
    "calls": live_calls.calls,
    "chat": lambda folder: _reported("window", "--chat"),
    "limit": many_texts.limit,
    "oversized": oversized.refusals,
    "questions": many_texts.questions,
    "judging": many_texts.judging,
    "window": window,
    "texts": lambda folder: _reported("window", "--texts", *_few_and_many_texts(folder)),
    "tagging": lambda folder: _reported("tagging", *_few_and_many_texts(folder)),
    "beam": lambda folder: _reported("beam", COMMANDS),
}
_ONLY_BY_NAME = ("limit", "oversized")  # they take 3 GB of disk and 5 GB of memory
_SELF_CONTAINED = (
    "start",
    "million",
    "workers",
    "scaling",
    "rankings",
    "judging",
    "oversized",
    "samples",
    "calls",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--keep", type=Path, help="keep the large files here, for the next time")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    # An installed package has its bytecode, as the baselines' libraries do.
    compileall.compile_dir(Path(__file__).parents[1] / "aaf_desktop", quiet=1)
    print("| Work | Measured | Baseline | Figure | Target |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AAF_HOME"] = scratch
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.parts or [name for name in PARTS if name not in _ONLY_BY_NAME]:
            if name not in _SELF_CONTAINED and not SHARED.is_dir():
                print(f"Skipping {name}: it needs ../shared", file=sys.stderr)
                continue
            for line in PARTS[name](folder):
                print(line, flush=True)


if __name__ == "__main__":
    main()
