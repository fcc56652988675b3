"""Which rule gives the answers, where the data makes that plain."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, islice
from statistics import median
from typing import NamedTuple

from aaf_desktop.metrics.answer_rules import (
    BOXED,
    LAST_NUMBER,
    LETTER,
    MATH,
    AnswerRule,
    by_value,
    is_number,
)
from aaf_desktop.metrics.mathematics import has_latex
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.judgments import Subject
from aaf_desktop.trees.leaf_answers import leaves_by_text

_TEXTS, _LEAVES_EACH, _PATHS = 500, 16, 40_000
_SENTENCE = 4  # words
_SHORT = 60  # characters
_MOST, _NEARLY_ALL, _HARDLY_ANY = 0.5, 0.98, 0.02
_ENDS_WITH_NUMBER = re.compile(r"[0-9]\W*(?:[^\W\d]+\W*){0,3}$")
_STATES_NUMBER = re.compile(r"(?:####|:|=|\bis)\s*\W{0,3}[0-9][0-9,./]*\W*$")


class _Example(NamedTuple):
    """`is_right` is the file's own grade."""

    value: str
    answer: str
    references: Sequence[str]
    is_right: bool | None


def _share(flags: Iterable[object]) -> float:
    listed = list(map(bool, flags))
    return sum(listed) / len(listed) if listed else 0.0


def reference_answer(rule: AnswerRule, reference: str) -> str:
    """A reference is a worked solution too, or the answer already."""
    is_formula = len(reference) <= _SHORT and has_latex(reference) and not BOXED.find(reference)
    is_formula &= not re.fullmatch(r"-?\\[dt]?frac\{\d+\}\{\d+\}", reference)
    is_one_word = len(reference.split(maxsplit=1)) == 1
    is_the_answer = is_formula if rule is LAST_NUMBER else is_one_word and rule.is_function
    return ("" if is_the_answer else rule.answer_of(reference)) or by_value(reference)


class AnswerEvidence:
    """What the first texts show of their values and their gold."""

    def __init__(self, dataset: Dataset) -> None:
        before = accumulate((sum(block.path_counts) for block in dataset.blocks), initial=0)
        texts = (
            text
            for block, paths in zip(dataset.blocks[:_TEXTS], before, strict=False)
            if paths < _PATHS
            for text in zip(block.ids, block.keys, leaves_by_text(block.trees), strict=True)
        )
        self._examples: list[_Example] = []
        for text_id, key, leaves in islice(texts, _TEXTS):
            graded = dataset.references.of(dataset.layers[-1], text_id) or {}
            references = [value for value, grade in graded.items() if grade > 0]
            judgments = dataset.judgments.with_origins(key)
            for depth, value, answer in leaves[:_LEAVES_EACH]:
                judgment = judgments.get(Subject(depth, None, value))
                is_right = judgment.verdict > 0 if judgment else None
                if value:
                    self._examples.append(_Example(value, answer, references, is_right))
        self._values = [example.value for example in self._examples]
        self._references = [value for x in self._examples for value in x.references]

    @cached_property
    def has_latex(self) -> bool:
        """Among the short answers and references. Beside the letters of choices, it has strayed."""
        answers = [*(example.answer for example in self._examples), *self._references]
        short = [x for x in answers if len(x) <= _SHORT and not (len(x) == 1 and x.isalpha())]
        return len(short) > _MOST * len(answers) and _share(map(has_latex, short)) > _HARDLY_ANY

    @cached_property
    def _are_worked(self) -> bool:
        """Whether the values are sentences, of which hardly any is a reference as it stands."""
        is_long = _share(
            len(value.split(maxsplit=_SENTENCE)) >= _SENTENCE for value in self._values
        )
        hits = _share(x.value in x.references for x in self._examples)
        return is_long > _MOST and hits <= _HARDLY_ANY

    @property
    def needs_rule(self) -> bool:
        """Whether whole values would all be wrong, only because they say more than the answer."""
        if not self._references or any(x.is_right is not None for x in self._examples):
            return False
        are_short = median(len(reference.split()) for reference in self._references) < _SENTENCE
        return are_short and self._are_worked

    def rule_for_solutions(self) -> AnswerRule | None:
        if _share(map(BOXED.find, self._values)) > _MOST:
            return BOXED
        if not self._references or not self._are_worked:
            return None
        graded = [x for x in self._examples if x.is_right is not None and x.references]
        if any(example.is_right for example in graded):
            return next((x for x in (LAST_NUMBER, LETTER) if _reproduces(x, graded)), None)
        if all(len(x) <= 3 and LETTER.find(x) for x in self._references):
            return LETTER if _share(map(LETTER.find, self._values)) > _MOST else None
        are_numbers = _share(is_number(x) or _STATES_NUMBER.search(x) for x in self._references)
        end_so = _share(_ENDS_WITH_NUMBER.search(value[-_SHORT:]) for value in self._values)
        return LAST_NUMBER if are_numbers >= _NEARLY_ALL and end_so > _MOST else None

    def rule_for_short_answers(self) -> AnswerRule | None:
        """Numbers that begin with 0 may be codes, which are not equal by value."""
        if self._are_worked:
            return None
        written = [*self._values, *self._references]
        are_codes = any(re.match(r"0[0-9]", value) for value in written)
        is_respelt = not are_codes and any(by_value(value) != value for value in written)
        are_numbers = is_respelt and _share(map(is_number, written)) > _MOST
        return MATH if self.has_latex or are_numbers else None


def _reproduces(rule: AnswerRule, graded: Sequence[_Example]) -> bool:
    """Of the right values and of the wrong ones alike, since either may be rare."""
    agrees: dict[bool | None, list[bool]] = {}
    for value, _, references, is_right in graded:
        is_hit = rule.answer_of(value) in (reference_answer(rule, x) for x in references)
        agrees.setdefault(is_right, []).append(is_hit == is_right)
    return all(_share(flags) >= _NEARLY_ALL for flags in agrees.values())
