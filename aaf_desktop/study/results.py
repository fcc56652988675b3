"""The file that a participant sends back. It can be read without the study file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.json_files import check_envelope, envelope, typed, write_json
from aaf_desktop.files.outputs import json_kind
from aaf_desktop.study.material import HypothesisKey, key_from_file
from aaf_desktop.trees.gold.coverage import GoldCoverage
from aaf_desktop.trees.gold.judgments import Verdict, subject

VERSION = 2
RESULTS_FILE = json_kind("a results file", "results")


@dataclass(frozen=True)
class Reply:
    """One question. Without a `verdict` it was skipped, or else not reached."""

    layer: int
    word: str | None
    value: str
    description: str = ""
    verdict: Verdict | None = None
    skipped: bool = False
    bulk: bool = False
    seconds: float | None = None
    note: str = ""
    after: tuple[str, ...] = ()


@dataclass(frozen=True)
class TextReplies:
    text: str
    layers: tuple[str, ...]
    replies: tuple[Reply, ...]
    id: str = ""


@dataclass(frozen=True)
class StudyResults:
    """`study` is the study's id, and `questionnaire` holds the replies by question."""

    study: str
    title: str
    participant: str
    texts: tuple[TextReplies, ...]
    questionnaire: dict[str, str] = field(default_factory=dict)
    part: int = 1
    parts: int = 1
    keyed: bool = False
    person: int = 1
    coverage: GoldCoverage | None = None

    def replies(self) -> Iterator[tuple[HypothesisKey, Reply]]:
        for text in self.texts:
            key = key_from_file(text.id, text.text)
            for reply in text.replies:
                yield (key, subject(reply.layer, reply.word, reply.value, reply.after)), reply


def results_document(results: StudyResults) -> dict[str, Any]:
    return envelope("results", VERSION) | vars(results)


def save_results(results: StudyResults, path: Path) -> None:
    write_json(path, results_document(results))


def results_from(document: Any) -> StudyResults:
    check_envelope(document, "results", VERSION)
    results = typed(document, StudyResults)
    remedy = "Ask for the results file again."
    if not results.participant.strip():
        raise AafError("it names no participant", remedy=remedy)
    for number, text in enumerate(results.texts, 1):
        if not all(0 <= reply.layer < len(text.layers) for reply in text.replies):
            cause = "an answer is about a layer that the text does not have"
            raise AafError(cause, place=f"text {number}", remedy=remedy)
    keys = [key for key, _ in results.replies()]
    if len(set(keys)) < len(keys):
        raise AafError("it answers one question twice", remedy=remedy)
    return results
