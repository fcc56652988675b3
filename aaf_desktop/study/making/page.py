"""A study as one HTML file, which needs no server, no network and no installation.

The screens, their marked words and a blank results file are all worked out here, so that the
script in resources/study/page/ has only to show them and to note the answers.
"""

from __future__ import annotations

import base64
import hashlib
import html
import re
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

from aaf_desktop.files.decoding import read_text
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.files.outputs import marked_kind
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.files.writing import write_text
from aaf_desktop.study.asking import interview, sight
from aaf_desktop.study.asking.highlights import (
    MARKS_EXPLAINED,
    Pieces,
    differing_words,
    stretches_of,
)
from aaf_desktop.study.asking.journal import JournalState
from aaf_desktop.study.asking.participation import (
    journal_name,
    results_of,
    results_stem,
    study_facts,
    study_screens,
)
from aaf_desktop.study.material import CLASSES, practice_for, question_id
from aaf_desktop.study.questions import (
    SECONDS_PER_QUESTION,
    SECONDS_PER_SCREEN,
    CandidateQuestion,
    QuestionGroup,
    choice_mark,
    contradicts,
    practice_remark,
    reading_by_question,
)
from aaf_desktop.study.results import results_document
from aaf_desktop.study.study_file import Study

PAGE_SUFFIX = ".html"
_MARK = rb"""<meta name="aaf-page" content="version \d+, ending '([\w-]*)'">"""
PAGE = marked_kind("a study's page", rb"(?s)\A.{,100}" + _MARK)

_FOLDER = RESOURCES / "study" / "page"
_SCRIPTS = ("elements", "journal", "interview", "sight", "lines", "screen", "review", "page")


def save_page(study: Study, path: Path) -> None:
    write_text(path, page_of(study))


def page_ending(path: Path) -> str | None:
    """The `Study.ending` of the part that this page holds; None if it is no page of ours."""
    with path.open("rb") as file:
        found = re.search(_MARK, file.read(300))
    return found[1].decode() if found else None


def page_of(study: Study) -> str:
    script, style = _script(), read_text(_FOLDER / "page.css")
    # The browser itself then refuses any request, and any script but ours.
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        "img-src data:; media-src data:; base-uri 'none'; form-action 'none'"
    )
    return Template(read_text(_FOLDER / "page.html")).substitute(
        ending=study.ending,
        policy=policy,
        title=html.escape(study.full_title),
        facts=html.escape(study_facts(study)),
        recipient=html.escape(study.recipient),
        consent=_markdown(study.consent),
        instructions=_markdown(study.instructions),
        keys=_markdown(interview.table_of_keys()),
        marks=MARKS_EXPLAINED,
        data=json_bytes(_data(study)).decode().replace("<", "\\u003c"),
        style=style,
        script=script,
    )


def _script() -> str:
    """The modules as one script, because a local file may not import others."""
    modules = "\n".join(read_text(_FOLDER / f"{name}.js") for name in _SCRIPTS)
    return '"use strict";\n' + re.sub(r"(?m)^(import .*\n|export )", "", modules)


def _hash(source: str) -> str:
    digest = hashlib.sha256(source.replace("\r\n", "\n").encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def _markdown(source: str) -> str:
    """As the window shows it: no HTML, no pictures, and no link that opens."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.add_render_rule("link_open", lambda *_: "")
    parser.add_render_rule("link_close", lambda *_: "")
    parser.add_render_rule(
        "image", lambda _, tokens, n, *rest: f"[{html.escape(tokens[n].content or 'picture')}]"
    )
    # The page's policy forbids the inline style with which a table's columns are aligned.
    return re.sub(r'(<t[hd]) style="[^"]*"', r"\1", parser.render(source))


def _data(study: Study) -> dict[str, Any]:
    screens, practice = study_screens(study), practice_for(study.texts, study.prompts)
    texts = {screen.about: screen for screen in (*practice, *screens)}
    numbers = {about: number for number, about in enumerate(texts)}
    reading = reading_by_question(screens)
    blank = results_of(study, JournalState())
    marks = [choice_mark(CLASSES, position) for position in range(len(CLASSES))]
    return {
        "storageKey": journal_name(study),
        "questionnaire": study.questionnaire,
        "scale": [
            {"value": choice.value, "label": choice.label, "mark": mark, "tone": tone}
            for choice, (mark, tone) in zip(CLASSES, marks, strict=True)
        ],
        "pace": {
            "perScreen": SECONDS_PER_SCREEN,
            "perQuestion": SECONDS_PER_QUESTION,
            "away": interview.AWAY,
            "prior": interview.PRIOR,
            "breakAfter": interview.BREAK_AFTER,
        },
        "sight": {"glance": sight.GLANCE, "clipped": sight.CLIPPED, "slices": sight.SLICES},
        "breakReminder": interview.BREAK_REMINDER,
        "practiceOver": interview.PRACTICE_OVER,
        "texts": [
            {"about": s.about, "words": _stretches([s.text]), "media": s.media}
            for s in texts.values()
        ],
        "practice": [_screen(screen, numbers[screen.about], {}) for screen in practice],
        "screens": [_screen(screen, numbers[screen.about], reading) for screen in screens],
        "blankResults": results_document(blank),
        "replyIds": [question_id(key) for key, _ in blank.replies()],
        "resultsStem": results_stem(blank),
    }


def _stretches(pieces: Pieces) -> list[list[str | bool]]:
    return [list(stretch) for stretch in stretches_of(pieces)]


def _screen(screen: QuestionGroup, text: int, reading: Mapping[str, float]) -> dict[str, Any]:
    titles = differing_words([question.title for question in screen.questions])
    # JavaScript counts in UTF-16 units.
    span = screen.span and [len(screen.text[:n].encode("utf-16-le")) // 2 for n in screen.span]
    return {
        "text": text,
        "span": span,
        "steps": screen.steps,
        "prompt": screen.prompt,
        "hint": screen.hint,
        "excerpt": screen.excerpt,
        "topic": screen.topic,
        "lines": [
            {
                "id": question.id,
                "title": _stretches(title),
                "detail": question.detail,
                "isLong": question.is_long,
                "reading": reading.get(question.id, 0),
            }
            | _practice(question)
            for question, title in zip(screen.questions, titles, strict=True)
        ],
    }


def _practice(question: CandidateQuestion) -> dict[str, Any]:
    if question.expected is None:
        return {}
    values = [*(choice.value for choice in CLASSES), None]
    return {
        "remarks": {value: practice_remark(question, CLASSES, value) for value in values},
        "holdsScreen": contradicts(question, CLASSES[-1].value),
    }
