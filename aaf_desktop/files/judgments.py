"""Judgments on disk: our own file, EAGLE's `*.eval.json`, and a plain table."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from aaf_desktop.files.json_files import check_envelope, envelope, read_json, typed, write_json
from aaf_desktop.files.places import SAMPLES, data_folder
from aaf_desktop.files.tables import TABLE_SUFFIXES, Record, read_table, write_csv
from aaf_desktop.files.text import reading, stream_lines, suffix_of
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.judgments import (
    Judgments,
    Subject,
    Verdict,
    Verdicts,
    combined,
    likest_text,
    subject,
    text_key,
)
from aaf_desktop.model.run import Run
from aaf_desktop.model.table import Table
from aaf_desktop.model.words import counted, keyword, shorten

VERSION = 1
BESIDE_RUNS = "judgments.json"
"""The name of the judgments for all runs of a folder."""

_log = logging.getLogger(__name__)
_EAGLE_KEY = "classificationPerLayer"
_VERDICTS = {
    **{keyword(verdict.name): verdict for verdict in Verdict},
    **dict.fromkeys(["true", "yes", "y", "x", "1", "1.0", "2", "right", "wahr"], Verdict.CORRECT),
    **dict.fromkeys(["false", "no", "n", "0", "0.0", "incorrect", "falsch"], Verdict.WRONG),
}


def parse_verdict(text: str) -> Verdict:
    """One of the four classes by name, or yes and no as spreadsheets spell them."""
    if keyword(text) not in _VERDICTS:
        remedy = suggest(text, [verdict.label for verdict in Verdict])
        raise AafError(f'"{text}" is not a class', remedy=remedy)
    return _VERDICTS[keyword(text)]


@dataclass(frozen=True)
class _Text:
    text: str
    judgments: list[dict[str, Any]]


@dataclass(frozen=True)
class _Document:
    texts: list[_Text]
    origin: str = ""
    model_labelled: bool = False
    agreement: list[Table] = field(default_factory=list)


def save_judgments(judgments: Judgments, path: Path) -> None:
    texts = [
        _Text(text, [{**key._asdict(), "class": v.name} for key, v in verdicts.items()])
        for text, verdicts in judgments.texts.items()
    ]
    document = _Document(texts, judgments.origin, judgments.model_labelled, [*judgments.agreement])
    write_json(path, envelope("judgments", VERSION) | vars(document))


def _from_document(given: Any) -> Judgments:
    check_envelope(given, "judgments", VERSION)
    document = typed(given, _Document)
    texts: dict[str, dict[Subject, Verdict]] = {}
    for text in document.texts:
        verdicts = texts.setdefault(text_key(text.text), {})
        for row in text.judgments:
            key = typed([row.get(name) for name in Subject._fields], Subject)
            verdicts[subject(*key)] = parse_verdict(str(row.get("class")))
    return Judgments(texts, document.origin, document.model_labelled, tuple(document.agreement))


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
            if keyword(name) not in _VERDICTS and not isinstance(hypotheses, list):
                continue
            for hypothesis in typed(hypotheses or [], list[dict[str, Any]]):
                value = {key.lower(): item for key, item in hypothesis.items()}.get("value")
                if value is None:
                    raise AafError(
                        'a hypothesis has no "value"', place=f"layer {depth + 1}, {name}"
                    )
                verdicts[subject(depth, None, str(value))] = parse_verdict(name)
    return verdicts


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
    """CSV that `load_judgments` reads again. `layer_names` is keyed like the judgments' texts."""

    def layer(text: str, depth: int) -> str | int:
        names = (layer_names or {}).get(text, ())
        return names[depth] if depth < len(names) else depth

    rows = [
        (text, layer(text, key.layer), key.word, key.value, verdict.label)
        for text, verdicts in judgments.texts.items()
        for key, verdict in verdicts.items()
    ]
    write_csv(path, ["text", "layer", "word", "value", "class"], rows)


def _from_table(path: Path, runs: Sequence[Run]) -> Judgments:
    """A row may name its text by id, and its layer by name or by its index from 0."""
    records = read_table(path, ["layer", "value"], known=["text", "text_id", "word", "class"])
    column = (
        "correct" if "correct" in records.columns and "class" not in records.columns else "class"
    )
    records.require([column, "text_id" if "text" not in records.columns and runs else "text"])
    by_name = {run.provenance.text_id: run for run in runs} | {text_key(r.text): r for r in runs}
    texts: dict[str, dict[Subject, Verdict]] = {}
    strays = []
    for row in records.rows:
        run = by_name.get(text_key(row["text"])) or by_name.get(row["text_id"])
        if row[column] and runs and run is None:
            strays.append(row)
        if not row[column] or (run is None and not row["layer"].isdecimal() and runs):
            continue
        try:
            depth = _depth(row, run)
            key = subject(depth, row["word"], _as_offered(row["value"], run, depth))
            verdict = parse_verdict(row[column])
            verdicts = texts.setdefault(text_key(run.text if run else row["text"]), {})
            if verdicts.setdefault(key, verdict) != verdict:
                raise AafError(f'"{key.value}" was given another class in an earlier row')
        except AafError as error:
            error.place = row.place
            raise
    if strays:
        _log.warning(
            '%s: %s about texts that no given run has, such as "%s" in %s.',
            path.name,
            counted(len(strays), "row is", "rows are"),
            shorten(strays[0]["text"] or strays[0]["text_id"]),
            strays[0].place,
        )
    return Judgments(texts, f"Labels read from {path.name}.")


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


def load_judgments(path: str | Path, runs: Sequence[Run] = ()) -> Judgments:
    """Read our own file, EAGLE's, or a table of text, layer, value and class.

    The last two need the `runs` that they are about: EAGLE's names no text, and a table names
    its layers.
    """
    path = Path(path)
    with reading(path):
        if suffix_of(path) in TABLE_SUFFIXES or not (
            suffix_of(path) == ".json" or _is_object(path)
        ):
            return _from_table(path, runs)
        document = read_json(path)
        if isinstance(document, list):
            return _from_table(path, runs)
        if not is_eagle_judgments(document):
            return _named(_from_document(document), runs)
        verdicts = eagle_verdicts(document)
        return _imported(path, text_judged(verdicts, runs), verdicts)


def _is_object(path: Path) -> bool:
    return next(filter(None, map(str.strip, stream_lines(path))), "").startswith("{")


def _named(judgments: Judgments, runs: Sequence[Run]) -> Judgments:
    """Gold that was merged from EAGLE's files alone has the text "", until runs tell which."""
    if not runs or "" not in judgments.texts:
        return judgments
    texts = dict(judgments.texts)
    verdicts = texts.pop("")
    return replace(judgments, by_text={text_key(text_judged(verdicts, runs)): verdicts, **texts})


def _imported(path: Path, text: str, verdicts: Verdicts) -> Judgments:
    return Judgments({text_key(text): verdicts}, f"Labels imported from EAGLE ({path.name}).")


def text_judged(verdicts: Verdicts, runs: Sequence[Run]) -> str:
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
                parts.append(Judgments({text_key(text): verdicts}, "Labels imported from EAGLE."))
        ours |= dict.fromkeys([folder / BESIDE_RUNS, judgments_path(path).resolve()])
    return combined(parts + [load_judgments(path) for path in ours if path.is_file()])


def update_judgments(
    run_path: Path,
    changes: Mapping[str, Mapping[Subject, Verdict | None]],
    origin: str,
    *,
    model_labelled: bool = False,
) -> None:
    """Set or remove verdicts, per text, in the judgments kept for a run's folder."""
    path = judgments_path(run_path)
    before = load_judgments(path) if path.is_file() else Judgments()
    save_judgments(combined([before.changed(changes), Judgments({}, origin, model_labelled)]), path)
