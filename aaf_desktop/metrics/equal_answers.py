"""Giving the equal answers of one text one spelling, so that later steps compare strings."""

from __future__ import annotations

from collections.abc import Iterable

from aaf_desktop.metrics.answer_rules import BOXED, LETTER, MATH, WHOLE, AnswerRule
from aaf_desktop.metrics.mathematics import MathJudge, has_latex


def are_mathematics(rule: AnswerRule, answers: Iterable[str]) -> bool:
    if rule in (WHOLE, LETTER):
        return False
    return rule in (BOXED, MATH) or any(map(has_latex, answers))


def first_spellings(answers: Iterable[str], judge: MathJudge) -> dict[str, str]:
    """The gold has no say in this, or a vote would know the truth."""
    spellings: dict[str, str] = {}
    firsts: list[str] = []
    for answer in dict.fromkeys(answers):
        equal = (first for first in firsts if judge.are_equal(first, answer))
        spellings[answer] = next(equal, answer)
        if spellings[answer] == answer:
            firsts.append(answer)
    return spellings
