"""The errors of a diagnosis as tables, for the Errors tab and the report."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Flags
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import counted
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.errors.confusions import Confusions, find_confusions
from aaf_desktop.measuring.errors.error_groups import ErrorGroups, group_errors, telling_column
from aaf_desktop.measuring.text_columns import LENGTH, column_choices, rows_by_tag
from aaf_desktop.trees.gold.corrections import corrections_in
from aaf_desktop.views.conclusion import about_the_texts
from aaf_desktop.views.diagnosis_tables import figure_cell
from aaf_desktop.views.error_summary import CONFUSIONS_TITLE, NOTHING

GROUPS_TITLE = "Where do they gather?"


@dataclass(frozen=True, eq=False)
class ErrorAnalysis:
    """`choices` are the columns to group by, and `remarks` belong beside every figure."""

    diagnosis: Diagnosis
    confusions: Confusions
    confusions_table: Table
    groups: ErrorGroups
    choices: list[str]
    remarks: list[str]

    @cached_property
    def is_wrong(self) -> Flags:
        flags = np.zeros(len(self.diagnosis.dataset), bool)
        flags[self.confusions.errors] = True
        return flags

    @cached_property
    def groups_table(self) -> Table:
        """Its first row is that of all texts."""
        metric, groups = self.diagnosis.criterion.metric, self.groups
        rows: list[list[Cell]] = [
            [
                value or NOTHING,
                len(runs),
                errors,
                figure_cell(metric, estimate),
                None
                if math.isnan(estimate.low)
                else f"{metric.number(estimate.low)} to {metric.number(estimate.high)}",
            ]
            for value, runs, errors, estimate in (groups.whole, *groups.groups)
        ]
        notes = [f"{counted(groups.left_out, 'group')} with fewer errors are not shown."]
        notes = notes if groups.left_out else []
        if groups.column.is_biased:
            notes.append("Tags go by the results, so their groups get no interval.")
        if groups.column.name == LENGTH:
            notes.append("Of the text in words or, where it has none, of its reference.")
        capitalised = groups.column.name[:1].upper() + groups.column.name[1:]
        columns = [capitalised, "Texts", "Errors", metric.heading, "95 % interval"]
        return Table("groups", GROUPS_TITLE, columns, rows, " ".join(notes), metric.digits)

    def tags_table(self) -> Table:
        rows: list[list[Cell]] = []
        untagged = self.is_wrong.copy()
        for name, runs in rows_by_tag(self.diagnosis.dataset).items():
            rows.append([name, len(runs), int(self.is_wrong[runs].sum())])
            untagged[runs] = False
        left = f"{counted(int(untagged.sum()), 'text')} with errors"
        note = f"A text may have several tags. Without a tag: {left}."
        return Table("tags", "Tags", ["Tag", "Texts", "With errors"], rows, note)

    def corrections_table(self) -> Table:
        dataset = self.diagnosis.dataset
        rows = [
            [text_id, layer, " | ".join(right.original or ()) or NOTHING, " | ".join(right)]
            for layer, text_id, right in corrections_in(dataset.references, dataset.ids)
        ]
        columns = ["Text", "Layer", "Original", "Corrected"]
        return Table("corrections", "Corrected references", columns, rows)


def analyse_errors(
    diagnosis: Diagnosis,
    column: str | None,
    earlier: ErrorAnalysis | None = None,
    progress: Progress = quiet,
) -> ErrorAnalysis:
    """A `column` that the texts lack gives way to the most telling one."""
    if earlier and earlier.diagnosis.outcomes.chosen is diagnosis.outcomes.chosen:
        confusions, table = earlier.confusions, earlier.confusions_table
    else:
        confusions = find_confusions(diagnosis, progress)
        rows = [(right or NOTHING, chosen or NOTHING, n) for right, chosen, n in confusions.pairs]
        times = "Texts" if confusions.unit == "value" else "Times"
        table = Table("confusions", CONFUSIONS_TITLE, ["Reference", "Chosen", times], rows)
    choices = column_choices(diagnosis.dataset)
    by = column if column and column in choices else telling_column(diagnosis)
    return ErrorAnalysis(
        diagnosis=diagnosis,
        confusions=confusions,
        confusions_table=table,
        groups=group_errors(diagnosis, confusions, by, progress),
        choices=choices,
        remarks=[*about_the_texts(diagnosis.dataset), *diagnosis.dataset.judgments.cautions],
    )
