"""Small tables of hypotheses, written out or drawn at random."""

import csv
import io
import math

from hypothesis import strategies as st

from aaf_desktop import import_hypotheses


def rows_of(table):
    return list(csv.DictReader(io.StringIO(table.strip())))


def imported(table, **options):
    """A data set from CSV text, or from dicts."""
    return import_hypotheses(rows_of(table) if isinstance(table, str) else table, **options)


@st.composite
def tree_rows(
    draw, *, named=None, values=("a", "b", "c", "a b", ""), finals=("", "", "", "yes", "no")
):
    """A few texts with a tree each, of up to three layers, with ties and unknown confidences."""
    named = draw(st.booleans()) if named is None else named
    rows = []
    for text in range(draw(st.integers(1, 4))):
        own = []
        for number in range(draw(st.integers(1, 9))):
            parent = draw(st.sampled_from([None, *(row for row in own if row["depth"] < 2)]))
            own.append(
                {
                    "text_id": f"t{text}",
                    "id": f"n{number}",
                    "parent": parent["id"] if parent else "",
                    "depth": parent["depth"] + 1 if parent else 0,
                    "value": draw(st.sampled_from(values)),
                    "confidence": draw(st.sampled_from([0, 0.125, 0.25, 0.5, 0.5, 1, math.nan])),
                    "final": draw(st.sampled_from(finals)),
                }
            )
        rows += own
    layers = {True: lambda row: {"layer": f"l{row['depth']}"}, False: lambda row: {}}[named]
    return [{k: v for k, v in row.items() if k != "depth"} | layers(row) for row in rows]
