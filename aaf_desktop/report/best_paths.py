"""The best paths of many runs, as one file for other programs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from aaf_desktop.analysis.paths import rated_paths
from aaf_desktop.analysis.ratings import Rating
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.files.outputs import any_kind, marked_kind, table_kind
from aaf_desktop.files.tables import JSON_LINES, write_csv
from aaf_desktop.files.writing import write_bytes
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.run import Run

_COLUMNS = ("text_id", "text", "strategy", "function", "rank", "rating", "leaf", "file")

BEST_PATHS = any_kind(
    "an export of best paths",
    table_kind("CSV", _COLUMNS),
    marked_kind("JSON Lines", rb'\A\{"file":.*,"text_id":.*,"strategy":.*,"layers":'),
)


def export_best_paths(
    runs: Iterable[tuple[Path, Run]],
    target: Path,
    ratings_for: Callable[[Run], Iterable[Rating]],
    top: int = 1,
) -> int:
    """Write CSV with a column per layer, or JSON Lines. Returns the number of rows."""
    if target.suffix.lower() not in (".csv", *JSON_LINES):
        raise AafError("the name must end in .csv or .jsonl", file=target)
    rows: list[dict[str, Any]] = [
        {
            "file": file.name,
            "text_id": run.provenance.text_id,
            "text": run.text,
            "strategy": run.provenance.strategy,
            "layers": [layer.title for layer in run.layers],
            **vars(path),
        }
        for file, run in runs
        for rating in ratings_for(run)
        for path in rated_paths(run, rating, top)
    ]
    if target.suffix.lower() in JSON_LINES:
        write_bytes(target, b"".join(json_bytes(row) + b"\n" for row in rows))
        return len(rows)
    results = [dict(zip(_headers(row["layers"]), row["result"], strict=True)) for row in rows]
    layers = list(dict.fromkeys(name for result in results for name in result))
    cells = (
        [*(row[key] for key in _COLUMNS), *("; ".join(result.get(name, ())) for name in layers)]
        for row, result in zip(rows, results, strict=True)
    )
    write_csv(target, [*_COLUMNS, *layers], cells)
    return len(rows)


def _headers(layers: list[str]) -> list[str]:
    """A layer whose name is taken gets its number too."""
    return [
        f"{name} (layer {depth + 1})" if name in (*_COLUMNS, *layers[:depth]) else name
        for depth, name in enumerate(layers)
    ]
