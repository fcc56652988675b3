"""SQuAD's `nbest_predictions.json`: from each question's id to its answers."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from aaf_desktop.basics.progress import Progress
from aaf_desktop.files.json_files import read_json
from aaf_desktop.files.json_items import first_document
from aaf_desktop.sources.nested_json.reader import nested_rows
from aaf_desktop.sources.source_format import Format, ReadOptions, UnknownFormat
from aaf_desktop.trees.hypothesis_rows import HypothesisRows

_KEYS = ReadOptions(columns={"value": "text", "confidence": "probability"})


def _recognise(path: Path, start: str) -> bool:
    document = first_document(start)
    if not isinstance(document, dict) or not all(isinstance(v, list) for v in document.values()):
        return False
    first = next((answers[0] for answers in document.values() if answers), None)
    return isinstance(first, dict) and {"text", "probability"} <= first.keys()


def _read(path: Path, options: ReadOptions, progress: Progress) -> HypothesisRows:
    document = read_json(path)
    if not isinstance(document, dict):
        raise UnknownFormat("the JSON must map each question's id to a list of answers")
    records = [(f'id "{key}"', {"id": key, "answers": spans}) for key, spans in document.items()]
    return replace(nested_rows(lambda: records, _KEYS, progress, says_choices=False), metric="em")


FORMAT = Format("squad", "SQuAD's nbest_predictions.json", _recognise, _read)
