"""Judgments on disk: our own file, EAGLE's `*.eval.json`, and a plain table."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError, at_place, suggest
from aaf_desktop.basics.result_table import Cell
from aaf_desktop.basics.words import counted, keyword, shorten
from aaf_desktop.files.decoding import read_text, reading, stream_lines, suffix_of
from aaf_desktop.files.json_files import json_bytes, parse_json, read_json, typed, write_json
from aaf_desktop.files.places import SAMPLES, data_folder
from aaf_desktop.files.tables.class_names import is_class, parse_label, parse_verdict
from aaf_desktop.files.tables.frames import GivenTable, as_file
from aaf_desktop.files.tables.table_files import (
    Record,
    has_rows,
    leading_comment,
    names_a_model,
    read_table,
    write_table,
)
from aaf_desktop.files.writing import write_text
from aaf_desktop.stores.gold.judgments_file import judgments_from
from aaf_desktop.trees.dataset import Dataset, dataset_of
from aaf_desktop.trees.gold.coverage import GoldCoverage, joined_coverage, text_mark
from aaf_desktop.trees.gold.judgments import (
    LOW_AGREEMENT,
    MODEL_LABELLED_CAUTION,
    Judgment,
    Judgments,
    Subject,
    Verdict,
    Verdicts,
    as_judgment,
    combined,
    joined_origins,
    likest_text,
    subject,
    verdicts_in,
)
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import TextId, TextKey, key_for, text_key, words_of

BESIDE_RUNS = "judgments.json"
"""The name of the judgments for all runs of a folder."""

_log = logging.getLogger(__name__)
_EAGLE_KEY = "classificationPerLayer"
_OPTIONAL_COLUMNS = ("text_id", "after", "labelled_by", "caution", "coverage")
_MODEL = "model"


def is_eagle_judgments(document: Any) -> bool:
    return isinstance(document, dict) and _EAGLE_KEY.lower() in map(str.lower, document)


def eagle_layers(document: Any) -> list[dict[str, Any] | None]:
    layers = next(value for key, value in document.items() if key.lower() == _EAGLE_KEY.lower())
    return typed(layers, list[dict[str, Any] | None])


def eagle_verdicts(document: Any) -> dict[Subject, Verdict]:
    """The labels of a parsed `*.eval.json`. They name neither their text nor a word."""
    verdicts = {}
    for depth, classes in enumerate(eagle_layers(document)):
        for name, hypotheses in (classes or {}).items():
            if not is_class(name) and not isinstance(hypotheses, list):
                continue
            for hypothesis in typed(hypotheses or [], list[dict[str, Any]]):
                value = {key.lower(): item for key, item in hypothesis.items()}.get("value")
                if value is None:
                    raise AafError(
                        'a hypothesis has no "value"', place=f"layer {depth + 1}, {name}"
                    )
                verdicts[subject(depth, None, str(value))] = parse_verdict(name)
    return verdicts


def _caution_file(labels: Path) -> Path:
    return labels.with_suffix(".caution.txt")


def cautions_beside(labels: Path) -> Judgments:
    """Judgments without any text, which have only the cautions."""
    file = _caution_file(labels)
    return _with_cautions(Judgments(), read_text(file).splitlines() if file.is_file() else ())


def _with_cautions(judgments: Judgments, sentences: Collection[str]) -> Judgments:
    return replace(
        judgments,
        model_labelled=judgments.model_labelled or MODEL_LABELLED_CAUTION in sentences,
        low_agreement=joined_origins(*(x for x in sentences if x.startswith(LOW_AGREEMENT))),
    )


def keep_cautions_beside(labels: Path, gold: Judgments) -> None:
    """For a file that has no room for them: EAGLE's Evaluator, for one, rejects unknown keys."""
    if gold.cautions:
        write_text(_caution_file(labels), "".join(f"{caution}\n" for caution in gold.cautions))
    elif cautions_beside(labels).cautions:
        _caution_file(labels).unlink()


def save_eagle_judgments(verdicts: Verdicts, path: Path, *, layers: int = 0) -> None:
    """EAGLE knows no words, so a value judged under several gets the best of its classes."""
    best: dict[tuple[int, str], Verdict] = {}
    for key, verdict in verdicts.items():
        best[key.layer, key.value] = max(verdict, best.get((key.layer, key.value), verdict))
    count = max([layers, *(depth + 1 for depth, _ in best)])
    classes: list[dict[str, list[dict[str, str]]]] = [{} for _ in range(count)]
    for (depth, value), verdict in best.items():
        hypothesis = {"prettyInformation": value, "value": value, "confidence": "NaN"}
        classes[depth].setdefault(verdict.name, []).append(hypothesis)
    write_json(path, {_EAGLE_KEY: classes})


def save_judgments_table(
    judgments: Judgments, path: Path, layer_names: Mapping[str, Sequence[str]] | None = None
) -> None:
    """A table that `load_judgments` reads again. `layer_names` is keyed by the texts' words.

    The `_OPTIONAL_COLUMNS` are there where needed. What holds for all the gold stands in every
    row, so that it survives sorting and filtering. A short study's text without any judgment has a
    row with only its `coverage`.
    """
    coverage = judgments.coverage

    def covering(*marks: str) -> str | None:
        return json_bytes(replace(coverage, texts=marks)).decode() if coverage else None

    def layer(words: str, depth: int) -> str | int:
        names = (layer_names or {}).get(words, ())
        return names[depth] if depth < len(names) else depth

    rows: list[dict[str, Cell]] = [
        {
            "text": words_of(key),
            "layer": layer(words_of(key), about.layer),
            "word": about.word,
            "value": about.value,
            "class": (judgment := as_judgment(label, judgments.model_labelled)).verdict.label,
            "text_id": key.id if isinstance(key, TextId) else None,
            "after": json_bytes(about.after).decode() if about.after else None,
            "labelled_by": _MODEL if judgment.model_labelled else None,
            "caution": judgments.low_agreement,
            "coverage": covering(text_mark(key))
            if coverage and coverage.has_text(key)
            else covering(),
        }
        for key, given in judgments.by_text.items()
        for about, label in given.items()
    ]
    judged = {text_mark(key) for key, given in judgments.by_text.items() if given and coverage}
    rows += [
        {"coverage": covering(x)} for x in (coverage.texts if coverage else ()) if x not in judged
    ]
    optional = [name for name in _OPTIONAL_COLUMNS if any(row.get(name) for row in rows)]
    columns = ["text", "layer", "word", "value", "class", *optional]
    write_table(path, columns, ([row.get(name) for name in columns] for row in rows))


def _from_table(path: Path, dataset: Dataset) -> Judgments:
    """A row may name its text by id, and its layer by name or by its index from 0."""
    records = read_table(path, ["layer", "value"], known=["text", "text_id", "word", "class"])
    column = (
        "correct" if "correct" in records.columns and "class" not in records.columns else "class"
    )
    records.require([column, "text_id" if "text" not in records.columns and dataset else "text"])
    find_text = _text_finder(dataset, records.rows)
    run_at = lru_cache(maxsize=64)(dataset.__getitem__)
    texts: dict[TextKey, dict[Subject, Judgment]] = {}
    strays, all_by_model = [], names_a_model(leading_comment(path))
    for row, label in _labelled_rows(records.rows, column):
        key, position = find_text(row)
        if dataset and position is None:
            strays.append(row)
        if position is None and not row["layer"].isdecimal() and dataset:
            continue
        with at_place(row.place):
            run = None if position is None else run_at(position)
            depth = _depth(row, run)
            after = typed(parse_json(row["after"]), list[str]) if row["after"][:1] == "[" else ()
            about = subject(depth, row["word"], _as_offered(row["value"], run, depth), after)
            by_model = all_by_model or keyword(row["labelled_by"]) == _MODEL
            given = label._replace(made_by="unknown", model_labelled=by_model)
            first = texts.setdefault(key, {}).setdefault(about, given)
            if row[column] and first.verdict != label.verdict:
                raise AafError(f'"{about.value}" was given another class in an earlier row')
    if strays:
        _log.warning(
            '%s: %s about texts that no given run has, such as "%s" in %s.',
            path.name,
            counted(len(strays), "row is", "rows are"),
            shorten(strays[0]["text"] or strays[0]["text_id"]),
            strays[0].place,
        )
    judgments = Judgments(
        texts,
        f"Labels read from {path.name}.",
        model_labelled=any(x.model_labelled for text in texts.values() for x in text.values()),
        coverage=joined_coverage(map(_coverage, records.rows)),
    )
    return _with_cautions(judgments, dict.fromkeys(row["caution"] for row in records.rows))


def _labelled_rows(rows: Sequence[Record], column: str) -> list[tuple[Record, Judgment]]:
    """A table that only ever says yes means no by its blanks, in the layers with a yes."""
    labelled = []
    for row in (row for row in rows if row[column]):
        with at_place(row.place):
            labelled.append((row, parse_label(row[column])))
    if any(label.verdict < 0 for _, label in labelled):
        return labelled
    layers = {keyword(row["layer"]) for row, _ in labelled}
    blanks = (row for row in rows if not row[column] and keyword(row["layer"]) in layers)
    return [*labelled, *((row, Judgment(Verdict.WRONG)) for row in blanks)]


def _coverage(row: Record) -> GoldCoverage | None:
    if not row["coverage"].startswith("{"):
        return None
    with at_place(f'{row.place}, column "coverage"'):
        return typed(parse_json(row["coverage"]), GoldCoverage)


def _text_finder(
    dataset: Dataset, rows: Sequence[Record]
) -> Callable[[Record], tuple[TextKey, int | None]]:
    """For a row, the key of its text and the position of a run of it, if there is one.

    A row goes by its id, unless its words contradict that, or no id of the table is known.
    """
    words_at = [text_key(words) for words in dataset.words]
    by_words = {words_at[n]: n for n in dataset.positions.values() if words_at[n]}
    has_known_ids = any(row["text_id"] in dataset for row in rows)

    def find(row: Record) -> tuple[TextKey, int | None]:
        words, position = text_key(row["text"]), dataset.positions.get(row["text_id"])
        if position is not None and words and words_at[position] not in ("", words):
            return words, by_words.get(words)
        if position is None and words in by_words and not (row["text_id"] and has_known_ids):
            return words, by_words[words]
        if position is None and not row["text_id"]:
            position = dataset.positions.get(words)  # the column "text" may hold the id
        if position is None:
            return key_for(row["text_id"], row["text"]), None
        return key_for(dataset.ids[position], dataset.words[position]), position

    return find


def _as_offered(value: str, run: Run | None, depth: int) -> str:
    """Spreadsheets capitalise what is typed, so a value is spelled as the run's only match is."""
    spellings = run.layers[depth].offered.spellings.get(value.casefold(), []) if run else []
    return spellings[0] if len(spellings) == 1 else value


def _depth(row: Record, run: Run | None) -> int:
    names = [layer.title for layer in run.layers] if run else []
    for depth, name in enumerate(names):
        if keyword(row["layer"].removesuffix("HypothesisSpec")) == keyword(name):
            return depth
    if row["layer"].isdecimal() and (not run or int(row["layer"]) < len(names)):
        return int(row["layer"])
    remedy = suggest(row["layer"], names) or "Give the runs too, or number the layers from 0."
    raise AafError(f'there is no layer "{row["layer"]}"', remedy=remedy)


def load_judgments(path: GivenTable, runs: Run | Iterable[Run] = ()) -> Judgments:
    """Read judgments, to give as `gold`.

    Args:
        path: Our own file, EAGLE's, or a table of text, layer, value and class: a file, a data
            frame or rows.
        runs: The runs or the data set that they are about. EAGLE's file and a table need them,
            since one names no text, and the other names its layers.

    >>> rows = [{"text_id": "c001", "layer": "intent", "value": "calendar", "class": "correct"}]
    >>> len(aaf.load_judgments(rows, data))
    1
    """
    runs = [runs] if isinstance(runs, Run) else runs
    runs = runs if isinstance(runs, Dataset) else dataset_of(runs)
    with as_file(path, "the judgments") as path, reading(path):
        if has_rows(path) or not (suffix_of(path) == ".json" or _is_object(path)):
            return _from_table(path, runs)
        document = read_json(path)
        if isinstance(document, list):
            return _from_table(path, runs)
        if not is_eagle_judgments(document):
            return _named(judgments_from(document), runs)
        if not runs:
            raise AafError("EAGLE's judgments name no text", remedy="Give their run too.")
        verdicts = eagle_verdicts(document)
        origin = f"Labels imported from EAGLE ({path.name})."
        return _imported(path, text_judged(verdicts, runs), verdicts, origin)


def _is_object(path: Path) -> bool:
    return next(filter(None, map(str.strip, stream_lines(path))), "").startswith("{")


def _named(judgments: Judgments, runs: Dataset) -> Judgments:
    """Gold that was merged from EAGLE's files alone has the text "", until runs tell which."""
    if not runs or "" not in judgments.by_text or "" in runs.words:
        return judgments
    texts = dict(judgments.by_text)
    given = texts.pop("")
    words = text_key(text_judged(verdicts_in(given), runs))
    return replace(judgments, by_text={words: given, **texts})


def _imported(path: Path, text: str, verdicts: Verdicts, origin: str) -> Judgments:
    return replace(cautions_beside(path), by_text={text_key(text): verdicts}, origin=origin)


def text_judged(verdicts: Verdicts, runs: Sequence[Run] | Dataset) -> str:
    """The text of the run that labels without a text are about."""
    offered = (
        (run.text, Subject(depth, None, label.value))
        for run in runs
        for depth, layer in enumerate(run.layers)
        for label in layer.offered.labels
    )
    best = likest_text(verdicts, offered)
    if best is None:
        text = f'"{shorten(runs[0].text)}"' if len(runs) == 1 else "these runs"
        remedy = "Give the judgments made for this text, or classify it."
        raise AafError(f"these judgments are for another text than {text}", remedy=remedy)
    return best


def judgments_path(run_path: Path) -> Path:
    """Where new judgments for a run are kept: beside it, or with the user's data for a sample."""
    if run_path.resolve().is_relative_to(SAMPLES):
        return (
            data_folder() / "samples" / run_path.resolve().parent.relative_to(SAMPLES) / BESIDE_RUNS
        )
    return run_path.parent / BESIDE_RUNS


def judgments_beside(runs: Iterable[tuple[Path, str]]) -> Judgments:
    """What lies beside these runs (path and text), in EAGLE's two layouts or ours. Ours wins."""
    parts: list[Judgments] = []
    ours: dict[Path, None] = {}
    for path, text in runs:
        folder = path.resolve().parent
        for eagle in (folder / f"{folder.name}.eval.json", folder / f"{path.name}.eval.json"):
            if eagle.is_file():
                with reading(eagle):
                    document = read_json(eagle)
                    if not is_eagle_judgments(document):
                        raise AafError(f'it has no "{_EAGLE_KEY}"')
                    verdicts = eagle_verdicts(document)
                parts.append(_imported(eagle, text, verdicts, "Labels imported from EAGLE."))
        ours |= dict.fromkeys([folder / BESIDE_RUNS, judgments_path(path).resolve()])
    return combined(parts + [load_judgments(path) for path in ours if path.is_file()])
