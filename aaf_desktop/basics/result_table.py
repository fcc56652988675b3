"""A table of results, the same for the terminal, the window, CSV, LaTeX and HTML."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

Cell = str | int | float | None


class Precise(float):
    """A figure that is shown with four decimals in any table, as a p must be."""


@dataclass(frozen=True)
class Table:
    """`name` serves as a file name; `note` says how to read the figures."""

    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    digits: int = 3

    def text(self, cell: Cell) -> str:
        """A cell as people read it; a dash stands for an undefined figure."""
        if cell is None or (isinstance(cell, float) and math.isnan(cell)):
            return "–"
        if isinstance(cell, float):
            return f"{cell:z,.{4 if isinstance(cell, Precise) else self.digits}f}"
        return f"{cell:,}" if isinstance(cell, int) else cell

    def __str__(self) -> str:
        """Plain text in aligned columns."""
        lines = [list(self.columns), *([self.text(cell) for cell in row] for row in self.rows)]
        for column in range(len(self.columns)):
            width = max(len(line[column]) for line in lines)
            align = str.rjust if self.is_numeric(column) else str.ljust
            for line in lines:
                line[column] = align(line[column], width)
        body = (f"  {'  '.join(line)}".rstrip() for line in lines if any(map(str.strip, line)))
        return "\n".join(filter(None, [self.title, *body, self.note]))

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], int | float) for row in self.rows)
