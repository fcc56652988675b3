"""The MUC scorer as a Lab tool."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from aaf_desktop.basics.progress import Progress, quiet, step
from aaf_desktop.basics.result_table import Table
from aaf_desktop.lab.inputs import Described, inputs_of
from aaf_desktop.lab.muc.judging import distinct, inquiry_into, load_judgments
from aaf_desktop.lab.muc.judgments import NearMiss
from aaf_desktop.lab.muc.report import present
from aaf_desktop.lab.muc.schema import FOLDER, load_schema
from aaf_desktop.lab.muc.scorer import score
from aaf_desktop.lab.muc.stories import excerpt, read_stories
from aaf_desktop.lab.muc.templates import read_templates, recognise
from aaf_desktop.lab.tool import Tool, ToolResult

_JUDGMENTS = Described(
    "Judgments", "Credit for near misses: an official history file, or a journal of your answers."
)
_STORIES = Described(
    "Stories", "The texts: shown while you judge, and with the details beside each near miss."
)
_SCHEMA = Described("Slot schema", "Your own schema's file, or muc3 or muc4.", hint="as the key is")


def run_muc(
    *,
    key: Annotated[Path, Described("Answer key", "The right templates.")],
    responses: Annotated[Sequence[Path], Described("Responses", "One file for each system.")],
    judgments: Annotated[Sequence[Path], _JUDGMENTS] = (),
    stories: Annotated[Path | None, _STORIES] = None,
    schema: Annotated[Path | None, _SCHEMA] = None,
    details: Annotated[
        bool, Described("Details", "Also list how the templates were paired.")
    ] = False,
    progress: Progress = quiet,
) -> ToolResult:
    progress(f"Reading {key.name}")
    layout = load_schema(schema) if schema else recognise(key)
    answers = read_templates(key, layout)
    if answers.skipped:
        message = "%s, line %d: a fill that is not indented is left out of the key."
        logging.getLogger(__name__).warning(message, key, answers.skipped[0])
    credits = load_judgments(judgments, answers, layout)
    texts = read_stories(stories, answers.messages) if stories else {}
    cards = []
    for position, path in enumerate(responses):
        report = step(progress, f"Scoring {path.name}", position, len(responses))
        cards.append(score(answers, read_templates(path, layout), layout, credits, report))
    near_misses = [miss for card in cards for miss in card.near_misses]
    inquiry = inquiry_into(near_misses, answers, layout, texts)
    result = replace(present(cards, layout, details=details), inquiry=inquiry)
    if details and texts:
        listed = _in_their_stories(distinct(near_misses, layout), texts)
        result = replace(result, tables=[*result.tables, listed])
    return result


def _in_their_stories(near_misses: Sequence[NearMiss], stories: Mapping[str, str]) -> Table:
    rows = []
    for miss in near_misses:
        story = stories.get(miss.place.message, "")
        passage, _ = excerpt(story, (*miss.key.tags, *miss.key.values))
        rows.append((*miss.place, miss.key.text, miss.response.text, passage))
    columns = ("Message", "Template", "Slot", "Key", "Response", "Story")
    return Table("near-misses", "Near misses that nobody has judged", columns, rows)


MUC = Tool(
    name="muc",
    title="MUC templates",
    summary="Score filled templates against an answer key, by the rules of MUC-3 and MUC-4.",
    inputs=inputs_of(run_muc),
    run=run_muc,
    sample={
        "key": FOLDER / "sample.key",
        "responses": [FOLDER / "careful.response", FOLDER / "eager.response"],
        "stories": FOLDER / "stories.txt",
    },
)
