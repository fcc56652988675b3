"""How long a study of some texts is.

    python benchmarks/study_size.py COMMANDS.csv

The table needs a column "text". Its texts are explored with the language pipeline.
"""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

from aaf_desktop.agents.catalog import PipelineChoice
from aaf_desktop.cli.console import print_tables
from aaf_desktop.engine.explorer import explore
from aaf_desktop.engine.plan import Plan
from aaf_desktop.files.tables import read_table
from aaf_desktop.model.table import Cell, Table
from aaf_desktop.study.design import COMFORTABLE_MINUTES, ESTIMATE_NOTE, StudyDesign, draft_study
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
                pool, StudyDesign(only_results=only_results, part_minutes=COMFORTABLE_MINUTES)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    texts = [row["text"] for row in read_table(parser.parse_args().commands, ["text"]).rows]
    print_tables([sizes(texts)])


if __name__ == "__main__":
    main()
