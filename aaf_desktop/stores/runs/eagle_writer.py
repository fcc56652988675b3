"""Writing a run as JSON in EAGLE's current dialect, one entry to a line."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, BinaryIO

import orjson

from aaf_desktop.basics.progress import Progress
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.stores.runs.eagle_dialects import FILLER, OF_SELECTION, OURS, confidence_json
from aaf_desktop.stores.runs.run_versions import run_envelope
from aaf_desktop.trees.entries import Layer
from aaf_desktop.trees.run import Entry, Run
from aaf_desktop.trees.sets import BareHypothesis, BareSet

Json = dict[str, Any]
_REPEATED = 10  # hypotheses


def write_json_run(run: Run, file: BinaryIO, progress: Progress) -> None:
    ours = run_envelope(run) | vars(run.provenance)
    ours["scales"] = [layer.scale for layer in run.layers]
    document = _with_extra({"id": run.text, OURS: ours}, run.entries.extra)
    file.write(json_bytes(document, indent=True)[:-2] + b',\n  "explorationRoot":\n')
    written, total = 0, run.entry_count

    def write(data: bytes) -> None:
        nonlocal written
        if written % 500 == 0:
            progress("Writing", written, total)
        written += 1
        file.write(data)

    _write_entry(run.root, [], file, write)
    file.write(b"\n}\n")


def _write_entry(
    entry: Entry, above: Sequence[Json], file: BinaryIO, write: Callable[[bytes], None]
) -> None:
    layer, index = entry.layer, entry.index
    offered = zip(layer.offered.heads_of(index), layer.offered.rows_of(index), strict=True)
    sets = [_set(head, rows) for head, rows in offered]
    is_brief = entry.depth == len(entry.run.layers) or entry.run.provenance.pipeline == "imported"
    selections = [
        _selection(head, rows, above, is_brief)
        for head, rows in zip(
            layer.chosen.heads_of(index), layer.chosen.rows_of(index), strict=True
        )
    ]
    note, extra = layer.remarks[int(layer.remark[index])]
    fields = {
        "id": entry.id,
        "agent": layer.name,
        **({"note": note} if note else {}),
        "hypotheses": sets,
        "selectionsFromBefore": selections if layer.recorded[index] else None,
    }
    write(b"  " * (entry.depth + 1) + orjson.dumps(_with_extra(fields, extra))[:-1])
    file.write(b',"children":[')
    for position, child in enumerate(entry.child_range):
        file.write(b",\n" if position else b"\n")
        _write_entry(Entry(entry.run, entry.depth + 1, child), sets, file, write)
    if index == 0 and not entry.child_range and entry.path_range[0] == 0:
        file.write(_fillers(entry.run.layers[entry.depth + 1 :]))
    file.write(b"]}")


def _fillers(layers: Sequence[Layer]) -> bytes:
    """EAGLE counts the layers along the first path, and crashes if another path has more."""
    below: list[Json] = []
    for layer in reversed(layers):
        filler = {"id": f"{layer.name}-filler", "agent": layer.name, "note": FILLER}
        below = [filler | {"hypotheses": [], "selectionsFromBefore": [], "children": below}]
    return orjson.dumps(below[0]) if below else b""


def _selection(
    head: BareSet,
    rows: Iterable[tuple[BareHypothesis, float]],
    above: Sequence[Json],
    is_brief: bool,
) -> Json:
    """EAGLE repeats the whole set in each selection from it, which would square a long list."""
    kept = _with_extra({}, head.extra)
    outer = kept.pop(OF_SELECTION, {})
    if 0 <= head.source < len(above) and "hypotheses" not in kept:
        origin = above[head.source]
        if is_brief and len(origin["hypotheses"]) > _REPEATED:
            origin = origin | {"hypotheses": None}
    else:
        origin = _set(head._replace(extra=""), []) | kept
    return {"selectedHypotheses": _hypotheses(rows), "allHypotheses": origin, **outer}


def _set(head: BareSet, rows: Iterable[tuple[BareHypothesis, float]]) -> Json:
    fields: Json = {
        "hypotheses": _hypotheses(rows),
        "onlyOneHypothesisValid": head.only_one,
        "hypothesesRange": "INPUT" if head.word is None else "ELEMENT",
        "elementOfHypotheses": head.word,
        "shortInfo": head.name,
    }
    if head.span:
        fields["span"] = head.span
    return _with_extra(fields, head.extra)


def _hypotheses(rows: Iterable[tuple[BareHypothesis, float]]) -> list[Json]:
    hypotheses = []
    for (value, description, ref, extra), confidence in rows:
        fields = {
            "value": value,
            "prettyInformation": value,
            "confidence": confidence_json(confidence),
        }
        if description:
            fields["description"] = description
        if ref:
            fields["ref"] = ref
        hypotheses.append(_with_extra(fields, extra))
    return hypotheses


def _with_extra(fields: Json, extra: str) -> Json:
    return fields | orjson.loads(extra) if extra else fields
