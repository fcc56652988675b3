"""1,000 problems with 64 worked solutions of 2 kB each, against a script that extracts and counts.

As a module, it is that script: python -m benchmarks.many_samples FILE
"""

from __future__ import annotations

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.measuring import AAF, MIB, Line, in_turn, module, timed

PROBLEMS, SAMPLES, SOLUTION_BYTES = 1000, 64, 2000
_STEPS = (
    "Next we add the {a} items of the second kind to the {b} that we had, which makes {c}.",
    "Before going on, it is worth checking that nothing in the question was overlooked.",
    "Each of the {a} groups holds the same amount, so we carry {c} over to the next step.",
    "Let us think about what the question asks, and about what is still unknown.",
)


def _solutions_file(folder: Path) -> Path:
    path, draw = folder / "solutions.jsonl", random.Random(0)
    if path.exists():
        return path
    numbers = ((draw.randrange(500), draw.randrange(500)) for _ in range(5000))
    steps = [draw.choice(_STEPS).format(a=a, b=b, c=a + b) for a, b in numbers]
    count = round(SOLUTION_BYTES * len(steps) / len(" ".join(steps)))
    with path.open("w", encoding="utf-8") as file:
        for number in range(PROBLEMS):
            right, skill = draw.randrange(10, 10_000), draw.random()
            answers = (right + (draw.random() > skill) * draw.randint(1, 5) for _ in range(SAMPLES))
            solutions = [
                f"{' '.join(draw.choices(steps, k=count))} The answer is {answer:,}."
                for answer in answers
            ]
            record = {"question": f"Problem {number}", "target": str(right)}
            print(json.dumps(record | {"completions": solutions}), file=file)
    return path


def bare_figures(path: Path) -> dict[str, float]:
    number = re.compile(r"-?\d[\d,]*(?:\.\d+)?")
    right: Counter[str] = Counter()
    with path.open(encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            answers = [number.findall(x)[-1].replace(",", "") for x in record["completions"]]
            right["greedy"] += answers[0] == record["target"]
            right["chosen"] += Counter(answers).most_common(1)[0][0] == record["target"]
            right["best"] += record["target"] in answers
    return {name: count / PROBLEMS for name, count in right.items()}


def samples(folder: Path) -> Iterator[Line]:
    path = _solutions_file(folder)
    ours, base = in_turn(
        [
            [*AAF, "diagnose", path, "--answer", "last-number", "--json"],
            module("many_samples", path),
        ]
    )
    assert json.loads(base.output).items() <= json.loads(ours.output).items()
    work = f"Diagnose {PROBLEMS:,} × {SAMPLES} solutions, in CPU time"
    ours_by_cpu, base_by_cpu = (replace(x, seconds=x.cpu_seconds) for x in (ours, base))
    yield timed(work, ours_by_cpu, base_by_cpu, "extracting and counting", 2)
    file = f"the file: {path.stat().st_size / MIB:.0f} MiB"
    yield Line(
        "Its peak memory", f"{ours.memory / MIB:.0f} MiB", file, ours.memory / 1e9, 1, unit="GB"
    )


if __name__ == "__main__":
    print(json.dumps(bare_figures(Path(sys.argv[1]))))
