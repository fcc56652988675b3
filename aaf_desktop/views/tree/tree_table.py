"""One text's tree as a table, with a row for each branch."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import counted, listed, shorten
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.judgments import verdict_of
from aaf_desktop.trees.hypothesis import TOKENS
from aaf_desktop.trees.run import Run
from aaf_desktop.views.tree.assessment import references_of
from aaf_desktop.views.tree.branch_order import RatedTree
from aaf_desktop.views.tree.branches import Branch
from aaf_desktop.views.tree.marking import one_line
from aaf_desktop.views.tree.rated_run import path_marks, rate_run
from aaf_desktop.views.tree.verdict_words import verdicts_text

MOST_ROWS = 500
_VALUE_WIDTH = 70


class _Row(NamedTuple):
    """`lines` are drawn before it. Without a `branch`, it stands for those that are `left_out`."""

    lines: str
    branch: Branch | None
    left_out: int = 0


class TreeTable:
    """Each entry shows its `top` branches, best first, and greedy's."""

    def __init__(self, dataset: Dataset, run: Run, rating: Rating, top: int) -> None:
        self._dataset, self._run, self._top = dataset, run, top
        self._tree = RatedTree(rate_run(run, rating))
        self._verdicts = dataset.verdicts(run)

    def _shown_below(self, parent: Branch) -> list[Branch]:
        tree = self._tree
        shown = [tree.child(parent, position) for position in tree.order(parent)[: self._top]]
        if parent.child_count > self._top and tree.rated.greedy in parent.paths:
            greedy = tree.branch_at(tree.rated.greedy, parent.entry)
            return list(dict.fromkeys([*shown, greedy]))
        return shown

    def _rows_below(self, parent: Branch, lines: str = "") -> Iterator[_Row]:
        shown = self._shown_below(parent)
        left_out = parent.child_count - len(shown)
        for branch in shown:
            is_last = branch is shown[-1] and not left_out
            yield _Row(lines + ("└─ " if is_last else "├─ "), branch)
            yield from self._rows_below(branch, lines + ("   " if is_last else "│  "))
        if left_out:
            yield _Row(lines + "└─ ", None, left_out)

    def _facts(self, branch: Branch) -> dict[str, Any]:
        offers, rated = branch.taken, self._tree.rated
        confidences = [x.confidence for x in offers if not math.isnan(x.confidence)]
        tokens = [offer.scores[TOKENS] for offer in offers if TOKENS in offer.scores]
        rating = self._tree.rating(branch)
        return {
            "layer": branch.source.layer.title,
            "values": [offer.hypothesis.value for offer in offers],
            "answers": [offer.answer for offer in offers],
            "confidence": sum(confidences) / len(confidences) if confidences else None,
            "tokens": round(sum(tokens)) if tokens else None,
            "rating": rating if math.isfinite(rating) else None,
            "gold": verdicts_text([verdict_of(self._verdicts, x.subject) for x in offers]) or None,
            "chosen": rated.best in branch.paths,
            "greedy": rated.greedy in branch.paths,
        }

    def _references(self) -> dict[str, list[str]]:
        layers = enumerate(self._run.layers)
        by_layer = {x.title: references_of(self._dataset, self._run, n) for n, x in layers}
        return {layer: values for layer, values in by_layer.items() if values}

    def data(self) -> dict[str, Any]:
        def below(parent: Branch) -> list[dict[str, Any]]:
            return [self._facts(x) | {"branches": below(x)} for x in self._shown_below(parent)]

        return {
            "id": self._run.provenance.text_id,
            "text": self._run.text,
            "references": self._references(),
            "branches": below(self._tree.root),
        }

    def _cells(self, row: _Row) -> dict[str, Cell]:
        if not (branch := row.branch):
            return {"Branch": f"{row.lines}{row.left_out:,} more"}
        facts, tree = self._facts(branch), self._tree
        label = ", ".join(label.text for label in tree.labels(branch)) or branch.placeholder
        return {
            "Branch": row.lines + shorten(label, _VALUE_WIDTH),
            "": " ".join(path_marks(tree.rated, branch.paths)),
            "Layer": facts["layer"] if len(self._run.layers) > 1 else None,
            "Confidence": facts["confidence"],
            "Tokens": facts["tokens"],
            tree.rated.title: tree.rating_text(branch),
            "Gold": facts["gold"],
        }

    def table(self) -> Table:
        rows = list(map(self._cells, islice(self._rows_below(self._tree.root), MOST_ROWS + 1)))
        columns = [name for name in rows[0] if any(row.get(name) is not None for row in rows)]
        notes = [f"{counted(self._run.path_count, 'path')}. ★ is the chosen one, and G greedy's."]
        if len(rows) > MOST_ROWS:
            notes.append(f"Only the first {MOST_ROWS} rows are shown.")
        for layer, values in self._references().items():
            quoted = [f'"{shorten(one_line(value), 300)}"' for value in values]
            notes.append(f"Reference for {layer}: {listed(quoted)}.")
        cells = [[_blank(row.get(name)) for name in columns] for row in rows[:MOST_ROWS]]
        title = one_line(self._run.text) or self._run.provenance.text_id or ""
        return Table("tree", title, columns, cells, "\n".join(notes))


def _blank(cell: Cell) -> Cell:
    return "" if cell is None else cell
