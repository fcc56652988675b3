"""How long a study of some texts is, and how the time to create one grows with the runs.

    python benchmarks/study_size.py COMMANDS.csv

The table needs a column "text". Its texts are explored with the language pipeline.
"""

from __future__ import annotations

import argparse
import time
import timeit
from collections import Counter
from pathlib import Path

from aaf_desktop.agents.catalog import PipelineChoice
from aaf_desktop.cli.console import print_tables
from aaf_desktop.engine.agent import agent
from aaf_desktop.engine.explorer import explore
from aaf_desktop.engine.pipeline import Pipeline
from aaf_desktop.engine.plan import Plan
from aaf_desktop.files.tables import read_table
from aaf_desktop.model.hypothesis import Hypothesis, HypothesisSet
from aaf_desktop.model.run import Run
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.study.design import COMFORTABLE_MINUTES, ESTIMATE_NOTE, Design, draft_study
from aaf_desktop.study.pool import pool_runs


def sizes(texts: list[str]) -> Table:
    pipeline = PipelineChoice().load()
    runs = {
        preset: [explore(text, pipeline, Plan(preset)) for text in texts]
        for preset in ("none", "top-x", "beam")
    }
    rows: list[list[Cell]] = []
    for presets in (["none"], ["none", "top-x"], ["none", "beam"], list(runs)):
        pool = pool_runs(run for preset in presets for run in runs[preset])
        for only_results in (False, True):
            draft = draft_study(
                pool, Design(only_results=only_results, part_minutes=COMFORTABLE_MINUTES)
            )
            asked = [key for part in draft.parts for text in part.texts for key in text.asked()]
            layers = Counter(about.layer for _, about in asked)
            size = draft.size
            rows.append(
                [
                    *(", ".join(presets), "in a result" if only_results else "all"),
                    *(size.screens, size.questions, " + ".join(map(str, layers.values()))),
                    *(size.seconds / 60, len(draft.parts)),
                ]
            )
    columns = ["Runs", "Asked", "Screens", "Hypotheses", "By layer", "Minutes", "Parts"]
    note = f"{ESTIMATE_NOTE} A part takes at most {COMFORTABLE_MINUTES} minutes."
    return Table("size", f"A study of {len(texts)} texts", columns, rows, note, digits=0)


def senses(text: str) -> list[HypothesisSet]:
    rivals = tuple(Hypothesis(f"sense {n}", 1 / (n + 1)) for n in range(5))
    return [HypothesisSet(rivals, word, word) for word in text.split()]


def topics(senses: list[Hypothesis]) -> dict[str, float]:
    first = sum(int(sense.value[-1]) for sense in senses)
    return {f"topic {first + n}": 1 / (n + 1) for n in range(10)}


def growth() -> Table:
    def measure(runs: list[Run]) -> float:
        timer = timeit.Timer(
            lambda: draft_study(pool_runs(runs), Design()), timer=time.process_time
        )
        return min(timer.repeat(5, 1))

    def run_of(words: int, number: int = 0) -> Run:
        text = " ".join(f"w{number}x{n}" for n in range(words))
        return explore(text, Pipeline([agent(senses), agent(topics)]), Plan("full"))

    rows: list[list[Cell]] = []
    for what, small, large in (
        ("paths", [run_of(7)], [run_of(8)]),
        ("texts", [run_of(2, n) for n in range(100)], [run_of(2, n) for n in range(1000)]),
    ):
        few, many = (len(x) if what == "texts" else x[0].path_count for x in (small, large))
        rows.append([what, few, many, many / few, measure(large) / measure(small)])
    columns = ["More", "From", "To", "Size ratio", "Time ratio"]
    return Table("growth", "Creating a study", columns, rows, digits=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    texts = [row["text"] for row in read_table(parser.parse_args().commands, ["text"]).rows]
    print_tables([sizes(texts), growth()])


if __name__ == "__main__":
    main()
