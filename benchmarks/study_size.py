"""How long a study of some texts is, by what it asks.

    python benchmarks/study_size.py COMMANDS.csv

The table needs a column "text". Its texts are explored with the language pipeline.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from aaf_desktop.agents.catalog import PipelineChoice
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.cli.console import print_tables
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.files.tables.table_files import read_table
from aaf_desktop.study.making.design import (
    ESTIMATE_NOTE,
    StudyDesign,
    collect_material,
    scope_sizes,
)
from aaf_desktop.trees.gold.coverage import ASKS

_CASES = [
    (("none", "top-x", "beam"), ["all"]),
    (("none", "top-x", "beam"), []),
    (("none", "beam"), []),
    (("beam",), []),
]


def sizes(texts: list[str]) -> Table:
    pipeline = PipelineChoice(options={"reader": "none"}).load()
    runs = {
        preset: [explore(text, pipeline, Plan(preset)) for text in texts]
        for preset in ("none", "top-x", "beam")
    }
    rows: list[list[Cell]] = []
    for presets, ratings in _CASES:
        material = collect_material((run for preset in presets for run in runs[preset]), ratings)
        minutes = [size.seconds / 60 for size in scope_sizes(material, StudyDesign()).values()]
        rows.append([", ".join(presets), len(material.ratings), *minutes])
    title = f"Minutes for a study of {len(texts)} texts"
    return Table("size", title, ["Runs", "Compared ratings", *ASKS], rows, ESTIMATE_NOTE, digits=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    texts = [row["text"] for row in read_table(parser.parse_args().commands, ["text"]).rows]
    print_tables([sizes(texts)])


if __name__ == "__main__":
    main()
