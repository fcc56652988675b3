"""Timing whole processes, and the lines of the report."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

SHARED = Path(__file__).resolve().parents[2] / "shared"
LONG_TEXT = "put the bass the bat the plate the glass the key the ring and the board on the table"
MIB = 2**20

Command = Sequence[str | Path]
AAF: Command = (sys.executable, "-m", "aaf_desktop")


@dataclass(frozen=True)
class Line:
    work: str
    measured: str
    baseline: str
    figure: float
    target: float
    at_least: bool = False
    unit: str = "×"

    @property
    def holds(self) -> bool:
        return self.figure >= self.target if self.at_least else self.figure <= self.target

    def __str__(self) -> str:
        bound = f"{'≥' if self.at_least else '≤'} {self.target:g} {self.unit}"
        figure = f"{self.figure:.3g} {self.unit}{'' if self.holds else ' (missed)'}"
        return f"| {self.work} | {self.measured} | {self.baseline} | {figure} | {bound} |"


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: int
    output: str
    cpu_seconds: float


def run(command: Command) -> Cost:
    """Wall time and peak resident memory of one process. Needs Linux or macOS."""
    start = time.perf_counter()
    with subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, text=True
    ) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, memory, output, usage.ru_utime + usage.ru_stime)


def in_turn(
    commands: Sequence[Command], rounds: int = 3, before_round: Callable[[], object] = lambda: None
) -> list[Cost]:
    """The median time and the highest peak of each command. They alternate, to share any noise."""
    costs = []
    for _ in range(rounds):
        before_round()
        costs.append([run(command) for command in commands])
    return [
        Cost(
            seconds=median(c.seconds for c in own),
            memory=max(c.memory for c in own),
            output=own[-1].output,
            cpu_seconds=median(c.cpu_seconds for c in own),
        )
        for own in zip(*costs, strict=True)
    ]


def module(name: str, *arguments: str | Path) -> Command:
    return (sys.executable, "-m", f"benchmarks.{name}", *arguments)


def timed(work: str, ours: Cost, baseline: Cost, name: str, target: float) -> Line:
    measured, base = f"{ours.seconds:.2f} s", f"{name}: {baseline.seconds:.2f} s"
    return Line(work, measured, base, ours.seconds / baseline.seconds, target)


def faster(work: str, ours: Cost, baseline: Cost, name: str, target: float) -> Line:
    measured, base = f"{ours.seconds:.2f} s", f"{name}: {baseline.seconds:.2f} s"
    return Line(work, measured, base, baseline.seconds / ours.seconds, target, at_least=True)
