"""Reading n-best lists: a table with one row per hypothesis, checked and grouped by text."""

from __future__ import annotations

import logging
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from aaf_desktop.files.judgments import parse_verdict
from aaf_desktop.files.runs import text_id_for
from aaf_desktop.files.tables import Record, Records
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.judgments import Verdict
from aaf_desktop.model.run import SCALES, Scale, check_scale
from aaf_desktop.model.words import keyword, shorten

REQUIRED = ("text", "layer", "value", "confidence")
OPTIONAL = ("text_id", "id", "parent", "word", "start", "end", "description", "correct", "scale")
FIELDS = REQUIRED + OPTIONAL

OTHER_NAMES = {
    "text": ("sentence", "utterance", "input", "question", "query"),
    "layer": ("stage", "step", "agent", "component"),
    "value": ("hypothesis", "hyp", "candidate", "prediction", "output"),
    "confidence": ("score", "probability", "prob", "logprob", "conf", "cost"),
    "text_id": ("utterance_id", "utt_id", "sentence_id"),
    "parent": ("parent_id",),
    "word": ("token", "mention"),
    "correct": ("is_correct", "gold"),
}
"""What such columns are often called. These are only ever proposed, never assumed."""

_log = logging.getLogger(__name__)
_SCALE_NAMES: dict[str, Scale] = {
    **{keyword(scale): scale for scale in SCALES},
    **dict.fromkeys(["logprob", "log_prob", "logprobability"], "log-probability"),
    "prob": "probability",
}


@dataclass(frozen=True)
class Row:
    """`depth` is the position of the row's layer."""

    place: str
    depth: int
    value: str
    confidence: float
    id: str
    parent: str
    word: str | None
    span: tuple[int, int] | None
    description: str
    correct: Verdict | None


@dataclass(frozen=True)
class TextRows:
    id: str
    text: str
    rows: list[Row] = field(default_factory=list)


@dataclass(frozen=True)
class NBest:
    """`layers` maps the layers' names, in order, to what their confidences are."""

    layers: dict[str, Scale | None]
    texts: list[TextRows]


def proposed_columns(records: Records) -> dict[str, str]:
    """For each field, the column that probably holds it, or ""."""
    return {
        name: next((n for n in (name, *OTHER_NAMES.get(name, ())) if n in records.columns), "")
        for name in FIELDS
    }


def parse_scale(name: str) -> Scale:
    if keyword(name) not in _SCALE_NAMES:
        raise AafError(f'there is no scale "{name}"', remedy=suggest(name, SCALES))
    return _SCALE_NAMES[keyword(name)]


def parse_nbest(
    records: Records,
    columns: Mapping[str, str] | None = None,
    scales: Mapping[str, str | None] | None = None,
) -> NBest:
    """`columns` maps a field to the column that holds it, or to "" if none does."""
    rows = _renamed(records, {keyword(name): keyword(c) for name, c in (columns or {}).items()})
    layers = _layers(rows, scales or {})
    depths = {keyword(name): depth for depth, name in enumerate(layers)}
    scale_at = list(layers.values())
    texts: dict[str, TextRows] = {}
    for record in rows:
        try:
            text = _text_of(record, texts)
            depth = depths[keyword(record["layer"])]
            text.rows.append(_row(record, text.text, depth, scale_at[depth]))
        except AafError as error:
            error.place = error.place or record.place
            raise
    for text in texts.values():
        _check_parents(text.rows, list(layers))
    return NBest(layers, list(texts.values()))


def _renamed(records: Records, columns: Mapping[str, str]) -> list[Record]:
    for name in columns:
        if name not in FIELDS:
            raise AafError(f'there is no field "{name}"', remedy=suggest(name, FIELDS))
    source = {name: columns.get(name, name) for name in FIELDS}
    try:
        records.require([*filter(None, columns.values())])
        records.require([source[n] or n for n in REQUIRED if source[n] or n != "confidence"])
    except AafError as error:
        error.remedy = "Rename the column, or say which one holds it (--column FIELD=COLUMN)."
        raise
    for name, column in proposed_columns(records).items():
        if column and name not in columns and column not in source.values():
            _log.warning(
                'The column "%s" was not used; --column %s=%s uses it.', column, name, column
            )
    if not records.rows:
        raise AafError("there are no rows below the header")
    return [
        Record(row.place, {name: row[c] for name, c in source.items() if c}, row.decimal_comma)
        for row in records.rows
    ]


def _layers(rows: list[Record], declared: Mapping[str, str | None]) -> dict[str, Scale | None]:
    names: dict[str, str] = {}
    scales: dict[str, Scale | None] = {}
    for row in rows:
        try:
            if not row["layer"]:
                raise AafError("the layer is empty")
            name = names.setdefault(keyword(row["layer"]), row["layer"])
            scale = parse_scale(row["scale"]) if row["scale"] else scales.get(name)
            if scales.get(name) not in (None, scale):
                raise AafError(f'the layer "{name}" was declared a {scales[name]} before')
        except AafError as error:
            error.place = row.place
            raise
        scales[name] = scale
    for layer, given in declared.items():
        if keyword(layer) not in names:
            raise AafError(f'there is no layer "{layer}"', remedy=suggest(layer, scales))
        scales[names[keyword(layer)]] = parse_scale(given) if given else None
    return scales


def _text_of(record: Record, texts: dict[str, TextRows]) -> TextRows:
    text_id, content = record["text_id"], record["text"]
    key = text_id.casefold() or f"\n{content}"
    if key not in texts:
        if not content:
            raise AafError("the text is empty")
        texts[key] = TextRows(text_id or text_id_for(content), content)
    if content not in ("", texts[key].text):
        raise AafError(f'the text id "{text_id}" belongs to "{shorten(texts[key].text)}" already')
    return texts[key]


def _row(record: Record, text: str, depth: int, scale: Scale | None) -> Row:
    if not record["value"]:
        raise AafError("the value is empty")
    confidence = record.number("confidence")
    check_scale(scale, confidence)
    start, end = record.number("start"), record.number("end")
    span = None
    if not (math.isnan(start) and math.isnan(end)):
        if not (start.is_integer() and end.is_integer() and 0 <= start <= end):
            raise AafError("start and end must be character offsets from 0, the start first")
        if end > len(text) and not record["word"]:
            raise AafError(f"the text has {len(text)} characters, so the end cannot be {end:g}")
        # Offsets beyond the text may be into a transcript; the word then finds its own place.
        span = (int(start), int(end)) if end <= len(text) else None
    return Row(
        place=record.place,
        depth=depth,
        value=record["value"],
        confidence=confidence,
        id=_id(record["id"]),
        parent=_id(record["parent"]),
        word=record["word"] or (span and text[span[0] : span[1]]) or None,
        span=span,
        description=record["description"],
        correct=parse_verdict(record["correct"]) if record["correct"] else None,
    )


def _id(cell: str) -> str:
    """Data frames write a column of whole numbers with gaps as 1.0, 2.0."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", cell)


def _check_parents(rows: list[Row], layers: list[str]) -> None:
    by_id: dict[str, Row] = {}
    for row in rows:
        if row.id and by_id.setdefault(row.id, row) is not row:
            cause = f'the id "{row.id}" is a duplicate of that in {by_id[row.id].place}'
            raise AafError(cause, place=row.place)
    for row in rows:
        if row.parent and row.parent not in by_id:
            cause = f'the parent "{row.parent}" is not the id of any row of this text'
            raise AafError(cause, place=row.place)
    for row in rows:
        if row.parent and by_id[row.parent].depth >= row.depth:
            chain, seen = [row.id or row.value], {row.id}
            above: Row | None = by_id[row.parent]
            while above and above.id not in seen:
                chain.append(above.id)
                seen.add(above.id)
                above = by_id.get(above.parent)
            if above:
                cycle = shorten(" → ".join([*chain, above.id]), 120)
                raise AafError(f"the parents form a cycle: {cycle}", place=row.place)
            raise AafError(
                f'the parent "{row.parent}" is in the layer "{layers[by_id[row.parent].depth]}", '
                f'which does not come before "{layers[row.depth]}"',
                place=row.place,
                remedy="Layers are in order of first appearance: put the parents' rows first.",
            )
