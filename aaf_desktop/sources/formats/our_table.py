"""Our own table: a row per hypothesis, as CSV, TSV, JSON Lines, a JSON list or dicts."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, count
from operator import ne
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.basics.words import keyword, shorten
from aaf_desktop.files.decoding import start_of, suffix_of
from aaf_desktop.files.json_items import begins_as_json
from aaf_desktop.files.tables.class_names import parse_label, parse_yes_or_no
from aaf_desktop.files.tables.columns import Columns, read_columns
from aaf_desktop.files.tables.headers import first_columns
from aaf_desktop.files.tables.table_files import (
    JSON_LINES,
    TABLE_SUFFIXES,
    has_decimal_comma,
    leading_comment,
    names_a_model,
)
from aaf_desktop.files.tables.workbooks import is_workbook
from aaf_desktop.sources.fields import (
    KNOWN_COLUMNS,
    REFERENCE_NAMES,
    SAMPLE_NAMES,
    SUMS,
    columns_of_samples,
    is_cost,
    matched_columns,
    parse_scale,
    proposed_columns,
)
from aaf_desktop.sources.formats.mentions import read_mentions
from aaf_desktop.sources.formats.table_trees import layers_of_rows, numbered_cells, parents_of_rows
from aaf_desktop.sources.formats.wide import numbered_columns
from aaf_desktop.sources.nested_json.flat_rows import flat_table, names_paths
from aaf_desktop.sources.nested_json.key_names import references_in
from aaf_desktop.sources.nested_json.records import json_records
from aaf_desktop.sources.source_format import ColumnChoices, Format, ReadOptions
from aaf_desktop.stores.gold.judgments_file import FROM_COLUMN
from aaf_desktop.trees.builder import Interner
from aaf_desktop.trees.gold.judgments import Judgment
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.hypothesis import CUT_OFF, TOKENS, Scale
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, Mention, check_text_count
from aaf_desktop.trees.text_ids import unused_text_id

T = TypeVar("T")

_ROW_NUMBERS = {"", "index", "rank", "position", "n", "unnamed:_0"}  # no scores, though numbers
_log = logging.getLogger(__name__)


def _recognise(path: Path, start: str) -> bool:
    """By the names in its header or, so that they can be corrected, by its own name."""
    if is_workbook(path):
        return True
    if start.strip() and suffix_of(path) in JSON_LINES:
        return True
    if begins_as_json(start):
        return bool(first_columns(path, ()))
    if not start.strip() or start.lstrip().startswith(("<?xml", "<!", "<html")):
        return False
    names = first_columns(path, KNOWN_COLUMNS).keys()
    return len(names & set(KNOWN_COLUMNS)) >= 2 or (
        suffix_of(path) in TABLE_SUFFIXES and len(names) > 1
    )


def fits_corrections(path: Path, options: ReadOptions) -> bool:
    """Whether the user has named plain columns for the value and the layer, as our table has."""
    named = {keyword(name): keyword(column) for name, column in options.columns.items()}
    if not named:
        return False
    columns = first_columns(path, [*KNOWN_COLUMNS, *named.values()], options.sheet)
    plain = {n for n, cells in columns.items() if not any(c[:1] in ("[", "{") for c in cells)}
    needed = {named.get(name, name) for name in ("value", "layer")}
    if named.get("value") in numbered_columns(columns):
        return False
    return needed <= plain or (named.get("value") in plain and plain == columns.keys())


def corrections_mean_lists(path: Path, options: ReadOptions) -> bool:
    """Whether the user's columns leave only a list in each JSON record to be its hypotheses."""
    named = {keyword(name): keyword(column) for name, column in options.columns.items()}
    if not named or not begins_as_json(start_of(path)):
        return False
    columns = first_columns(path, ())
    lists = {name for name, cells in columns.items() if any(c[:1] == "[" for c in cells)}
    if named.get("layer", "layer") in columns.keys() - lists:
        return False
    value = named.get("value") or proposed_columns(columns.keys() - set(named.values()))["value"]
    return bool(lists) and (not value or value in lists or named.get("layer") in lists)


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    if names_paths(path, options):
        return table_rows(*flat_table(path, options))
    named = {keyword(name): keyword(column) for name, column in options.columns.items()}
    seen: set[str] = set()

    def refuse_early(cells: Mapping[str, Sequence[str]]) -> None:
        if not (columns_of_samples(cells, named).get("value") or proposed_columns(cells)["value"]):
            matched_columns(cells, options.columns)
        seen.update(cells.get(named.get("text_id", "text_id"), ()))
        check_text_count(len(seen))

    known = [*KNOWN_COLUMNS, *filter(None, named.values())]
    table = read_columns(path, known, sheet=options.sheet, check=refuse_early, progress=progress)
    return table_rows(table, options, leading_comment(path))


def table_rows(table: Columns, options: ReadOptions, comment: str = "") -> HypothesisRows:
    """`comment` stands above the header, and says where the labels come from."""
    given = columns_of_samples(table.cells, options.columns)
    if given.get("value") in SAMPLE_NAMES:
        given = _id_of_samples(table.cells, given) | given
    source = matched_columns(table.cells, given)
    if not table.count:
        raise AafError("there are no rows below the header")
    table = _without_footer(table, source)
    cells = {name: table.cells[column] for name, column in source.items()}
    ids, words, text = _texts(cells, table.place)
    parent = parents_of_rows(cells, text, table.place)
    names, depth = layers_of_rows(cells, parent, table.place)
    scales = _scales(cells, names, depth, table.place)
    if is_cost(source.get("confidence", "")) and not all(scales.values()):
        _log.warning('"%s" is read as a cost: lower is better.', source["confidence"])
        scales = {name: scale or "cost" for name, scale in scales.items()}
    if source["value"].partition("_(")[0] in SAMPLE_NAMES and "rank" not in source:
        scales[names[-1]] = scales[names[-1]] or "sample"
    unknown = np.full(table.count, np.nan)
    numbers = {
        n: table.numbers(source[n]) if n in source else unknown
        for n in ("confidence", "start", "end")
    }
    mentions: dict[int, Mention] = {}
    if cells.keys() & {"word", "start", "end"}:
        texts, about = [words[n] for n in text.tolist()], cells.get("word") or [""] * table.count
        starts, ends = numbers["start"].tolist(), numbers["end"].tolist()
        mentions = read_mentions(texts, about, starts, ends, table.place)
    final = _parsed(cells.get("final", ()), parse_yes_or_no, table.place, "final")
    # Which of several layers a column "reference" belongs to is for the user to say.
    if "reference" not in given and (len(names) > 1 or "correct" in source):
        source.pop("reference", None)
    right = _references(ids, text, table, source["reference"]) if "reference" in source else {}
    others = [name for name in table.cells if name not in source.values()]
    columns, scores = _further_columns(table, others, text)
    if "tokens" in source:
        scores[TOKENS] = table.numbers(source["tokens"])
    return HypothesisRows(
        ids=ids,
        words=words,
        layers=scales,
        text=text,
        depth=depth,
        parent=parent,
        values=cells["value"],
        confidence=numbers["confidence"],
        rank=_ranks(table, source["rank"]) if "rank" in source else None,
        final=np.array([final.get(cell, 0) for cell in cells["final"]], np.int8) if final else None,
        scores=scores,
        refs=cells.get("id"),
        descriptions=cells.get("description"),
        answers=cells.get("answer"),
        mentions=mentions,
        labels=_labels(cells.get("correct", ()), table, names_a_model(comment)),
        columns=columns,
        references=References({names[-1]: right} if right else {}),
        layers_are_named="layer" in cells,
        origin=f"{FROM_COLUMN} {comment}".strip(),
        place=table.place,
    )


def _id_of_samples(cells: Mapping[str, Sequence[str]], given: Mapping[str, str]) -> dict[str, str]:
    """Beside the texts' words, `id` is a row's own, unless it repeats or each text has one row."""
    proposed = {**proposed_columns(cells), **given}
    column = next((name for name in ("id", "idx") if name in cells), "")
    is_settled = "text_id" in given or proposed["text_id"] not in ("", "id") or proposed["parent"]
    if not column or column in given.values() or is_settled:
        return {}
    ids, words = cells[column], cells.get(proposed["text"], cells[column])
    texts = len(set(ids))
    is_of_texts = texts < len(ids) or texts == len(set(words))
    has_one_wording = len(set(zip(ids, words, strict=True))) == texts
    return {"text_id": column} if is_of_texts and has_one_wording else {}


def _without_footer(table: Columns, source: Mapping[str, str]) -> Columns:
    """A row of sums, or the fence below a table that was pasted from Markdown, is no text."""
    name = table.cells[source.get("text_id") or source["text"]][-1]
    if table.count < 2 or table.cells[source["value"]][-1] or keyword(name) not in (*SUMS, "```"):
        return table
    _log.warning('The last row, "%s", has no value and is left out.', name)
    cells = {column: cells[:-1] for column, cells in table.cells.items()}
    return replace(table, cells=cells, count=table.count - 1)


def _ranks(table: Columns, column: str) -> Floats:
    try:
        return table.numbers(column)
    except AafError as error:
        error.remedy = "If it is not the hypotheses' rank, give --column rank= and nothing more."
        raise


def _references(
    ids: Sequence[str], text: Ints, table: Columns, column: str
) -> dict[str, dict[str, float]]:
    """A text's reference may stand in all of its rows or in one. Different ones are all right."""
    references: dict[str, dict[str, float]] = {}
    for number, cell in dict.fromkeys(zip(text.tolist(), table.cells[column], strict=True)):
        for value in references_in(cell, is_nested=column in table.nested):
            references.setdefault(ids[number], {})[value] = 1.0
    return references


def _parsed(
    cells: Sequence[str], parse: Callable[[str], T], place: Callable[[int], str], column: str = ""
) -> dict[str, T]:
    """What each distinct cell that is not empty means."""
    meanings = {}
    for cell in filter(None, dict.fromkeys(cells)):
        try:
            meanings[cell] = parse(cell)
        except AafError as error:
            row = place(cells.index(cell))
            error.place = f'{row}, column "{column}"' if column else row
            raise
    return meanings


def _texts(
    cells: Mapping[str, Sequence[str]], place: Callable[[int], str]
) -> tuple[list[str], list[str], Ints]:
    """A row without an id belongs to the text with its words."""
    blank = [""] * len(cells["value"])
    given, words = cells.get("text_id", blank), cells.get("text", blank)
    keys = given
    if "" in given:
        keys = [text_id or f"\n{own}" for text_id, own in zip(given, words, strict=True)]
        if "\n" in keys:
            raise AafError(
                "the row has neither a text nor a text_id", place=place(keys.index("\n"))
            )
    numbers: Interner[str] = Interner()
    text, distinct = numbers.numbers(keys), list(numbers)
    check_text_count(len(distinct))
    first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(text), prepend=-1))
    text_words = [words[row] for row in first_rows.tolist()]
    expected = np.array(text_words, object)[text].tolist()
    for row in compress(count(), () if expected == words else map(ne, words, expected)):
        text_words[text[row]] = known = text_words[text[row]] or words[row]
        if words[row] not in ("", known):
            cause = f'the text id "{keys[row]}" belongs to "{shorten(known)}" already'
            raise AafError(cause, place=place(row))
    taken = set(distinct)
    ids = [unused_text_id(key[1:], taken) if key[0] == "\n" else key for key in distinct]
    return ids, text_words, text


def _scales(
    cells: Mapping[str, Sequence[str]], names: list[str], depth: Ints, place: Callable[[int], str]
) -> dict[str, Scale | None]:
    scales: dict[str, Scale | None] = dict.fromkeys(names)
    meanings = _parsed(cells.get("scale", ()), parse_scale, place)
    if meanings:
        spellings, spelling = numbered_cells(cells["scale"])
        firsts = np.unique(spelling * len(names) + depth, return_index=True)[1]
        for row in sorted(firsts.tolist()):
            name, scale = names[depth[row]], meanings.get(spellings[spelling[row]])
            if scale and scales[name] not in (None, scale):
                cause = f'the layer "{name}" was declared a {scales[name]} before'
                raise AafError(cause, place=place(row))
            scales[name] = scale or scales[name]
    return scales


def _labels(cells: Sequence[str], table: Columns, by_model: bool) -> dict[int, Judgment]:
    comma = table.decimal_comma or has_decimal_comma(set(cells))
    meanings = _parsed(cells, lambda cell: parse_label(cell, by_model, comma), table.place)
    return {row: meanings[cell] for row, cell in enumerate(cells) if cell}


def _further_columns(
    table: Columns, names: Sequence[str], text: Ints
) -> tuple[dict[str, list[str]], dict[str, Floats]]:
    """A column that is the same in all rows of a text describes it. Other numbers are scores."""
    columns, scores = {}, {}
    for name in names:
        spellings, spelling = numbered_cells(table.cells[name])
        blank = spellings.index("") if "" in spellings else -1
        filled = np.flatnonzero(spelling != blank)
        of_text = np.full(text.max() + 1, blank)
        of_text[text[filled]] = spelling[filled]
        numbers = _numbers_or_none(table, name)
        is_constant = (of_text[text[filled]] == spelling[filled]).all()
        if name in _ROW_NUMBERS or not len(filled):
            continue
        if (name in REFERENCE_NAMES and name != "reference") or (name == "answer" and is_constant):
            field = "reference" if is_constant else "correct"
            _log.warning(
                'The column "%s" is not taken as gold; --column %s=%s does.', name, field, name
            )
        if name in (TOKENS, CUT_OFF) and numbers is not None:
            scores[name] = numbers
        elif is_constant:
            columns[name] = [spellings[n] for n in of_text.tolist()]
        elif name in REFERENCE_NAMES:  # as a score, it would let a rating know the truth
            continue
        elif numbers is not None:
            scores[name] = -numbers if is_cost(name) else numbers
        elif name not in KNOWN_COLUMNS:  # those were pointed out when the columns were matched
            _log.warning(
                'The column "%s" was not used: it is neither about whole texts nor all numbers.',
                name,
            )
    return columns, scores


def _numbers_or_none(table: Columns, name: str) -> Floats | None:
    try:
        return table.numbers(name)
    except AafError:
        return None


def _choices(path: Path, options: ReadOptions) -> ColumnChoices:
    columns = first_columns(path, KNOWN_COLUMNS, options.sheet)
    record: Any = {name: cells[0] for name, cells in columns.items() if cells}
    names, fields = list(columns), {"answer": "", "tokens": TOKENS * (TOKENS in columns)}
    if begins_as_json(start_of(path)):
        record = next(json_records(path, options), ("", {}))[1]
        names, fields = list(map(keyword, record)), fields | {"records": ""}
    proposed = proposed_columns(names) | columns_of_samples(names, {})
    return ColumnChoices(names, fields | proposed, record)


FORMAT = Format(
    "table", "a table with a row per hypothesis", _recognise, _read, _choices, can_be_cut=True
)
