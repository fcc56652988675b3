"""Giving a data set its gold: references matched to its layers, or judgments from a file."""

from __future__ import annotations

import logging
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import Any, TypeGuard

from aaf_desktop.basics.errors import AafError, suggest, wrong_type
from aaf_desktop.basics.words import counted, keyword, listed, shorten
from aaf_desktop.files.decoding import suffix_of
from aaf_desktop.files.parquet import plain_value
from aaf_desktop.files.tables.frames import Rows, as_file, is_frame
from aaf_desktop.files.tables.table_files import (
    TABLE_SUFFIXES,
    cell_text,
    leading_comment,
    names_a_model,
)
from aaf_desktop.importing.answers import with_references_answered
from aaf_desktop.importing.unranked import with_best_system_first
from aaf_desktop.sources.fields import OWN_REFERENCES
from aaf_desktop.sources.formats.trec import LAYER as DOCUMENTS
from aaf_desktop.sources.references.reference_readers import (
    QRELS,
    UNNAMED,
    ReferenceColumns,
    read_reference_columns,
)
from aaf_desktop.sources.speakers import SPEAKER, speakers_in, with_speakers_paired
from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.stores.runs.run_files import PathLike
from aaf_desktop.trees.dataset import NOT_RANKED, Dataset, failed_block
from aaf_desktop.trees.gold.judgments import Judgments, combined, joined_origins
from aaf_desktop.trees.gold.references import References, RightValues, normalised_value
from aaf_desktop.trees.text_ids import TextId, text_key, words_of

GivenReferences = PathLike | Sequence[PathLike] | Rows | Mapping[Any, Any] | References
"""One file, several files of alternatives, rows, or a mapping from id to one or several values."""

GivenGold = PathLike | Rows | Judgments | References | Dataset
"""A file or rows of judgments, gold itself, or data whose gold is meant."""

_USUAL_NAMES = (
    UNNAMED,
    QRELS,
    "references",
    "ref",
    "gold",
    "answer",
    "answers",
    "target",
    "label",
    "truth",
)
_ROWS = "the references"
_SAMPLED_TEXTS = 100
_RESEMBLANCE = 0.25  # the share of words that a column and a layer have in common, at least
_CLEARLY = 1.25  # times as alike
_log = logging.getLogger(__name__)


def are_given(references: GivenReferences | None) -> TypeGuard[GivenReferences]:
    """A frame has no truth value."""
    return is_frame(references) or hasattr(references, "__array__") or bool(references)


def with_gold(
    dataset: Dataset,
    references: GivenReferences | None = None,
    gold: GivenGold | None = None,
    *,
    layer: str | int | None = None,
    columns: Mapping[str, str] | None = None,
) -> Dataset:
    """The data set with this gold in place of its own; unchanged if none is given."""
    if are_given(references) and gold is not None:
        raise AafError("give either references or judgments as the gold, not both")
    if are_given(references):
        bare = replace(dataset, judgments=Judgments(), references=References())
        return with_references(bare, references, layer=layer, columns=columns)
    if gold is None:
        return dataset
    if isinstance(gold, References):
        return with_references(
            replace(dataset, judgments=Judgments(), references=References()), gold
        )
    if isinstance(gold, Dataset):
        borrowed = replace(dataset, judgments=Judgments(), references=gold.references)
        answered = with_references_answered(borrowed) if gold.references else borrowed
        return with_best_system_first(replace(answered, judgments=gold.judgments))
    file = gold if isinstance(gold, str | os.PathLike) else None
    is_rows = is_frame(gold) or (isinstance(gold, Iterable) and not isinstance(gold, Mapping))
    if not (isinstance(gold, Judgments) or file or is_rows):
        raise wrong_type(gold, "gold", "judgments, their file or rows, references, or a data set")
    judgments = gold if isinstance(gold, Judgments) else load_judgments(gold, dataset)
    judgments = _about_these_texts(judgments, dataset, file)
    return with_best_system_first(replace(dataset, judgments=judgments, references=References()))


def _about_these_texts(judgments: Judgments, dataset: Dataset, file: PathLike | None) -> Judgments:
    """Ids such as 1, 2, 3 recur in other data, so the words must not contradict them."""
    words = dict(zip(dataset.ids, dataset.words, strict=True))
    by_text = dict(judgments.by_text)
    for key in judgments.by_text:
        own = words.get(key.id) if isinstance(key, TextId) and key.words else None
        if own and words_of(key) != text_key(own):
            del by_text[key]
    kept = replace(judgments, by_text=by_text)
    if any(kept.with_origins(key) for block in dataset.blocks for key in block.keys):
        return kept
    wanted = f'"{shorten(dataset.words[0])}"' if len(dataset) == 1 else "these runs"
    other = next((name for key in judgments.by_text if (name := words_of(key))), None)
    raise AafError(
        f'these judgments are for other texts, such as "{shorten(other)}", and not for {wanted}'
        if other
        else f"there are no judgments for {wanted} in it",
        file=file,
        remedy='Give the judgments made for this text, or classify it in the window ("aaf RUNS").',
    )


def with_references(
    dataset: Dataset,
    given: GivenReferences,
    *,
    layer: str | int | None = None,
    columns: Mapping[str, str] | None = None,
) -> Dataset:
    """The data set with these references added. A table's other columns describe the texts.

    `columns` maps a layer to the column that holds its references. References without a name
    go to `layer`, and otherwise to the layer that they resemble, or the last.
    """
    if isinstance(given, References):
        ranked = _with_judged_queries(dataset, given.layers.get(DOCUMENTS, {}))
        updated = replace(ranked, references=dataset.references.updated(given))
        return with_references_answered(updated)
    if isinstance(given, Iterator):
        given = list(given)
    found, file = _read(given, dataset)
    try:
        _check_ids(found, dataset)
        if file:
            found = _without_hypotheses(found, dataset, columns or {})
        sources = _match_layers(found, dataset, layer, columns or {})
    except AafError as error:
        error.file = error.file or file
        raise
    layers = {name: _united([found[column] for column in own]) for name, own in sources.items()}
    used = {column for own in sources.values() for column in own}
    describing = {name: texts for name, texts in found.items() if name not in used}
    if QRELS in used or dataset.layers == (DOCUMENTS,):
        dataset = _with_judged_queries(dataset, chain.from_iterable(layers.values()))
    if SPEAKER not in (*describing, *dataset.column_names):
        folders = (path.parent for path in _paths_in(given))
        if speakers := speakers_in(folders, dataset.ids):
            describing[SPEAKER] = {text_id: {name: 1.0} for text_id, name in speakers.items()}
    blocks = [
        replace(block, columns={**block.columns, **_cells(describing, block.ids)})
        for block in dataset.blocks
    ]
    paired = {x: with_speakers_paired(layers[x], dataset) for x in layers if x == "speech"}
    references = dataset.references.updated(References({**layers, **paired}))
    judgments = _with_origin(dataset.judgments, _paths_in(given))
    updated = replace(dataset, blocks=blocks, references=references, judgments=judgments)
    return with_references_answered(updated)


def _with_judged_queries(dataset: Dataset, queries: Iterable[str]) -> Dataset:
    """A judged query that the run lacks counts against it, as in `trec_eval -c`."""
    lacking = [query for query in dict.fromkeys(queries) if query not in dataset]
    if not lacking:
        return dataset
    count = len(lacking)
    failed = failed_block(
        lacking, [""] * count, dataset.typical_block, reasons=[NOT_RANKED] * count
    )
    return replace(dataset, blocks=[*dataset.blocks, failed])


def _paths_in(given: GivenReferences) -> list[Path]:
    """None where the references are no files."""
    several: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    are_files = all(isinstance(own, str | os.PathLike) for own in several)
    return list(map(Path, several)) if are_files else []


def _with_origin(judgments: Judgments, files: Sequence[Path]) -> Judgments:
    """The judgments say how all the gold was made, so they take the references' comments."""
    tables = [file for file in files if suffix_of(file) in TABLE_SUFFIXES]
    origin = joined_origins(*map(leading_comment, tables))
    if not origin:
        return judgments
    return combined([judgments, Judgments(origin=origin, model_labelled=names_a_model(origin))])


def _read(given: GivenReferences, dataset: Dataset) -> tuple[ReferenceColumns, str | None]:
    if isinstance(given, Mapping):
        texts = {cell_text(plain_value(key)): _right_values(own) for key, own in given.items()}
        return {UNNAMED: {key: values for key, values in texts.items() if values}}, None
    if not (paths := _paths_in(given)):
        with as_file(given, _ROWS, series=UNNAMED) as path:  # type: ignore[arg-type]
            return read_reference_columns(path, dataset), _ROWS
    files = [read_reference_columns(path, dataset) for path in paths]
    names = dict.fromkeys(name for file in files for name in file)
    united = {name: _united([file[name] for file in files if name in file]) for name in names}
    return united, ", ".join(map(str, paths))


def _right_values(given: Any) -> dict[str, float]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    values = map(plain_value, given if is_several else [given])
    return {cell_text(value): 1.0 for value in values if value is not None}


def _united(columns: Sequence[dict[str, dict[str, float]]]) -> dict[str, dict[str, float]]:
    if len(columns) == 1:
        return columns[0]
    ids = dict.fromkeys(text_id for column in columns for text_id in column)
    return {n: {v: g for own in columns for v, g in own.get(n, {}).items()} for n in ids}


def _cells(columns: ReferenceColumns, ids: Sequence[str]) -> dict[str, list[str]]:
    return {name: [", ".join(texts.get(n, ())) for n in ids] for name, texts in columns.items()}


def _check_ids(found: ReferenceColumns, dataset: Dataset) -> None:
    ids = dict.fromkeys(text_id for texts in found.values() for text_id in texts)
    strays = [text_id for text_id in ids if text_id not in dataset.positions]
    if not ids:
        raise AafError("there are no references")
    if len(strays) == len(ids):
        raise AafError(
            f'these references are for other texts: their ids read "{shorten(strays[0])}", '
            f'and the texts\' "{dataset.ids[0]}"',
        )
    if strays and QRELS not in found and dataset.layers != (DOCUMENTS,):
        _log.warning(
            "%s no text: %s.",
            counted(len(strays), "reference has", "references have"),
            listed(strays),
        )


def _without_hypotheses(
    columns: ReferenceColumns, dataset: Dataset, named: Mapping[str, str]
) -> ReferenceColumns:
    """A source may be given as its own references, but then only a name can show which they are."""
    series: dict[str, list[str]] = {}
    for column in columns:
        series.setdefault(_without_number(column), []).append(column)
    copies = [
        column
        for names in series.values()
        if _are_the_hypotheses([columns[name] for name in names], dataset)
        for column in names
    ]
    if not copies:
        return columns
    rest = {name: texts for name, texts in columns.items() if name not in copies}
    wanted = set(map(keyword, named.values()))
    usual = {*_USUAL_NAMES, *map(keyword, dataset.layers)}
    if wanted.isdisjoint(copies) and (wanted or not usual.isdisjoint(map(_without_number, rest))):
        return rest
    options = [shlex.quote(f"{dataset.layers[-1]}={name}") for name in rest]
    choice = " or ".join(f"--reference-column {option}" for option in options[:6])
    raise AafError(
        OWN_REFERENCES.format(copies[0]),
        remedy=f"If another column holds the right values, say which: {choice}." if rest else None,
    )


def _without_number(column: str) -> str:
    return re.sub(r"_?\d+$", "", column)


def _are_the_hypotheses(columns: Sequence[Mapping[str, RightValues]], dataset: Dataset) -> bool:
    """Whether the columns together call all of a layer's rivals right, in text after text."""
    layers, with_rivals, compared = set(dataset.layers), 0, 0
    for text_id in islice(filter(dataset.positions.__contains__, columns[0]), _SAMPLED_TEXTS):
        right = {v: grade for texts in columns for v, grade in texts.get(text_id, {}).items()}
        if len(right) > 1:
            offered = {x.title: x.offered.values[0] for x in dataset[text_id].layers}
            layers = {x for x in layers if right == dict.fromkeys(offered.get(x, ()), 1.0)}
            if not layers:
                return False
            with_rivals += 1
        compared += 1
    return with_rivals * 2 > compared


def _match_layers(
    found: ReferenceColumns, dataset: Dataset, layer: str | int | None, named: Mapping[str, str]
) -> dict[str, list[str]]:
    """Each layer's columns. Numbered ones, as `ref1` and `ref2`, are alternatives."""
    layers = dataset.layers
    sources = {name: [keyword(name)] for name in layers if keyword(name) in found}
    for name, column in named.items():
        if keyword(column) not in found:
            raise AafError(f'there is no column "{column}"', remedy=suggest(column, found))
        sources = {own: columns for own, columns in sources.items() if columns != [keyword(column)]}
        sources[layers[dataset.depth_of(name)]] = [keyword(column)]
    groups: dict[str, list[str]] = {}
    for column in found:
        if [column] not in sources.values() and (column != "text" or len(found) == 1):
            stem = _without_number(column)
            is_series = stem in _USUAL_NAMES or stem in map(keyword, layers)
            groups.setdefault(stem if is_series else column, []).append(column)
    sources |= {
        n: groups.pop(keyword(n)) for n in layers if keyword(n) in groups and n not in sources
    }
    usual = [name for name in groups if name in _USUAL_NAMES]
    plain = (
        next(iter(usual or groups))
        if len(usual) == 1 or (len(groups) == 1 and not sources)
        else None
    )
    if plain and layer is not None and layers[dataset.depth_of(layer)] not in sources:
        sources[layers[dataset.depth_of(layer)]] = groups.pop(plain)
    remaining = [name for name in layers if name not in sources]
    if plain in groups and not sources and (len(layers) == 1 or dataset.is_search):
        return {layers[-1]: groups[plain]}
    candidates = {name: _united([found[column] for column in own]) for name, own in groups.items()}
    matches = _by_resemblance(candidates, remaining, dataset)
    if plain in groups and plain not in matches.values() and layers[-1] not in sources | matches:
        matches[layers[-1]] = plain
    for name, column in matches.items():
        sources[name] = groups[column]
        is_unnamed = column in (UNNAMED, QRELS)
        what = "The references are" if is_unnamed else f'The column "{column}" is'
        option = "--layer" if is_unnamed else "--reference-column LAYER=COLUMN"
        _log.warning('%s taken as the gold of the layer "%s"; %s changes that.', what, name, option)
    if not sources:
        raise AafError(
            f"no column is named like a layer ({', '.join(layers)}) or resembles one "
            f"(found: {', '.join(found)})",
            remedy="Say which holds the references: --reference-column LAYER=COLUMN.",
        )
    return sources


def _by_resemblance(
    columns: Mapping[str, Mapping[str, RightValues]], layers: Sequence[str], dataset: Dataset
) -> dict[str, str]:
    """The pairs of a layer and a column that resemble each other clearly more than any other."""
    if not columns or not layers:
        return {}
    shares: dict[tuple[str, str], list[float]] = {(x, c): [] for x in layers for c in columns}
    judged = (n for n in dataset.positions if any(n in texts for texts in columns.values()))
    for text_id in islice(judged, _SAMPLED_TEXTS):
        offered = {x.title: x.offered.values[0][:200] for x in dataset[text_id].layers}
        for (layer, column), own in shares.items():
            if layer in offered and text_id in columns[column]:
                own.append(_likeness(columns[column][text_id], offered[layer]))
    likeness = {pair: fmean(own) for pair, own in shares.items() if own}
    for column in columns:  # a draft resembles its final version, whose references these are
        if (last := likeness.get((dataset.layers[-1], column), 0)) >= _RESEMBLANCE:
            likeness = {
                (x, c): v
                for (x, c), v in likeness.items()
                if c != column or x == dataset.layers[-1] or v >= _CLEARLY * last
            }
    matches: dict[str, str] = {}
    while likeness:
        (layer, column), best = max(likeness.items(), key=lambda item: item[1])
        rivals = [v for (x, c), v in likeness.items() if x == layer and c != column]
        if best >= _RESEMBLANCE and best >= _CLEARLY * max(rivals, default=0):
            matches[layer] = column
            likeness = {pair: v for pair, v in likeness.items() if pair[1] != column}
        likeness = {pair: v for pair, v in likeness.items() if pair[0] != layer}
    return matches


def _likeness(references: Iterable[str], values: Iterable[str]) -> float:
    wanted, offered = (
        [set(normalised_value(v).split()) for v in own] for own in (references, values)
    )
    return max((len(a & b) / len(a | b) for a in wanted for b in offered if a or b), default=0.0)
