"""How often the best path has the right ontologies, and what a warm agent call costs.

    python -m benchmarks.language_commands COMMANDS.csv [ONTOLOGIES]

The table has the columns text, actor and environment; a cell names every ontology that is right.
"""

from __future__ import annotations

import csv
import itertools
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from aaf_desktop.agents.language import pipeline
from aaf_desktop.agents.language.ontology_files import NONE
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.cli.console import print_tables
from aaf_desktop.exploring.agent import SelectedHypotheses
from aaf_desktop.exploring.builtin_strategies import full, sliding_window
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.files.decoding import read_text
from aaf_desktop.ratings.ordering import best_first
from aaf_desktop.ratings.rating import rate_paths
from aaf_desktop.trees.hypothesis import HypothesisSet

LONG = "put the bass the bat the plate the glass the key the ring and the board on the table"
CALLS = 20_000
OUTSIDE = (
    "The jury heard three witnesses before the verdict",
    "Miners dug a new shaft to reach the coal",
    "The nurse checked the pulse of the patient",
    "Voters queued outside the town hall on election day",
    "The compiler reported an error in the second module",
    "A storm delayed the ferry to the island",
    "The accountant found a mistake in the tax return",
    "Cyclists climbed the steepest hill of the race",
    "The museum bought a portrait by an unknown painter",
    "Workers poured concrete for the new bridge",
    "The pilot lowered the landing gear over the runway",
    "Farmers harvested the wheat before the frost",
    "The senator proposed a law on pensions",
    "Divers found the wreck of a ship on the reef",
    "The teacher returned the essays to the students",
    "A mechanic replaced the brakes of the lorry",
    "Soldiers guarded the border through the night",
    "The astronomer measured the distance to a galaxy",
    "The cashier counted the coins at the supermarket checkout",
    "Firefighters rescued a hiker from the ravine",
)
"""No environment fits these. They were written after the thresholds for "none" had been set."""


def best_sets(language: Pipeline, text: str) -> Sequence[HypothesisSet]:
    run = explore(text, language)
    return run.path(best_first(rate_paths(run, language.rating), 1)[0]).result_sets[-1]


def accuracy(language: Pipeline, commands: Path) -> Table:
    asked: Counter[tuple[str, str]] = Counter()
    right: Counter[tuple[str, str]] = Counter()
    for row in csv.DictReader(read_text(commands).splitlines()):
        for chosen in best_sets(language, row["text"]):
            kind = chosen.name.removesuffix("s")
            if wanted := row[kind].split():
                asked[kind, wanted[0]] += 1
                right[kind, wanted[0]] += chosen.hypotheses[0].value in wanted
    rows: list[list[Cell]] = [[*label, right[label], asked[label]] for label in sorted(asked)]
    unplaced = sum(best_sets(language, text)[-1].hypotheses[0].value == NONE for text in OUTSIDE)
    rows.append(["environment", "none (outside the home)", unplaced, len(OUTSIDE)])
    return Table("commands", "Ontologies of the best path", ["Kind", "Label", "Right", "Of"], rows)


def microseconds(
    call: Callable[[SelectedHypotheses], object], inputs: list[SelectedHypotheses]
) -> float:
    start = time.process_time()
    for given in inputs:
        call(given)
    return (time.process_time() - start) / len(inputs) * 1e6


def speed(language: Pipeline) -> Table:
    senses, topics, ontologies = language.agents
    offered = senses(LONG)
    selections = [SelectedHypotheses.of(offered, s) for s in itertools.islice(full(offered), CALLS)]
    windows = [
        SelectedHypotheses.of(sets, window)
        for sets in (topics(LONG, chosen) for chosen in selections)
        for window in sliding_window(sets)
    ]
    vectors = np.random.default_rng(0).random((len(offered), 2000), np.float32)
    baseline = microseconds(lambda _: vectors.sum(axis=0).argpartition(-10), selections)
    costs = {
        "Baseline: add up a vector per sense, find the ten largest": baseline,
        "Topics": microseconds(lambda chosen: topics(LONG, chosen), selections),
        "Ontologies": microseconds(lambda chosen: ontologies(LONG, chosen), windows),
    }
    rows: list[list[Cell]] = [[name, cost, cost / baseline] for name, cost in costs.items()]
    return Table("calls", "A warm call", ["Agent", "µs of CPU", "× baseline"], rows, digits=1)


if __name__ == "__main__":
    table, *folder = map(Path, sys.argv[1:] or sys.exit(__doc__))
    loaded = pipeline(ontologies=folder[0] if folder else None)
    print_tables([accuracy(loaded, table), speed(loaded)])
