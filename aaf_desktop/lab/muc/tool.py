"""The MUC scorer as a Lab tool."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from aaf_desktop.lab.muc.judging import inquiry_into, load_judgments
from aaf_desktop.lab.muc.report import present
from aaf_desktop.lab.muc.schema import FOLDER, load_schema
from aaf_desktop.lab.muc.scorer import score
from aaf_desktop.lab.muc.stories import read_stories
from aaf_desktop.lab.muc.templates import read_templates, recognise
from aaf_desktop.lab.tool import Tool, ToolInput, ToolResult
from aaf_desktop.model.progress import Progress, quiet, step


def run_muc(
    *,
    key: Path,
    responses: Sequence[Path],
    judgments: Sequence[Path] = (),
    schema: Path | None = None,
    stories: Path | None = None,
    details: bool = False,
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
    return replace(present(cards, layout, details=details), inquiry=inquiry)


TOOLS = (
    Tool(
        name="muc",
        title="MUC templates",
        summary="Score systems' filled templates against an answer key, by the rules of MUC.",
        inputs=(
            ToolInput("key", "Answer key", "file", "The right templates.", required=True),
            ToolInput(
                "responses", "Responses", "files", "One file for each system.", required=True
            ),
            ToolInput(
                "judgments",
                "Judgments",
                "files",
                "Credit for near misses: an official history file, or your own answers.",
                (),
            ),
            ToolInput("stories", "Stories", "file", "The texts, to see while you judge."),
            ToolInput(
                "schema", "Slot schema", "file", "Only for templates other than MUC-3 or MUC-4."
            ),
            ToolInput("details", "List how the templates were paired", "flag", default=False),
        ),
        run=run_muc,
        sample={
            "key": FOLDER / "sample.key",
            "responses": [FOLDER / "careful.response", FOLDER / "eager.response"],
            "stories": FOLDER / "stories.txt",
        },
    ),
)
