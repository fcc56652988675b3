"""Giving an explored run the answers that its pipeline's rule finds."""

from __future__ import annotations

import atexit
import threading
from collections.abc import Sequence
from dataclasses import replace

from aaf_desktop.metrics.answer_rules import WHOLE, AnswerRule
from aaf_desktop.metrics.equal_answers import are_mathematics, first_spellings
from aaf_desktop.metrics.mathematics import MathJudge
from aaf_desktop.trees.leaf_answers import leaves_by_text, with_leaf_answers
from aaf_desktop.trees.run import Run

_judge, _judging = MathJudge(), threading.Lock()  # its process takes seconds to start
atexit.register(_judge.stop)


def answers_of(values: Sequence[str], rule: AnswerRule | None) -> list[str]:
    """Of one text's results. Equal answers get the first one's spelling, and "" is none."""
    if rule in (None, WHOLE):
        return list(values)
    assert rule
    answers = list(map(rule.answer_of, values))
    if not are_mathematics(rule, answers):
        return answers
    with _judging:
        spellings = first_spellings(answers, _judge)
    return [spellings[answer] for answer in answers]


def with_answers_found(run: Run, rule: AnswerRule | None) -> Run:
    if rule is None:
        return run
    (leaves,) = leaves_by_text(run.tree)
    answers = answers_of([leaf.value for leaf in leaves], rule)
    return replace(run, tree=with_leaf_answers(run.tree, [dict(zip(leaves, answers, strict=True))]))
