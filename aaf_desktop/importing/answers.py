"""Giving a data set its answers, and gold that is about them.

Equal answers get one spelling in their text, and its references get that spelling too. So all that
comes later compares strings, and a stored data set needs neither the rule nor math-verify.
"""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted, listed, shorten
from aaf_desktop.importing.plain_rules import AnswerEvidence, reference_answer
from aaf_desktop.importing.unranked import as_samples_if_repeated, with_best_system_first
from aaf_desktop.metrics.answer_rules import (
    BOXED,
    LAST_NUMBER,
    LETTER,
    MATH,
    WHOLE,
    AnswerRule,
    answer_rule,
    recorded_rule,
)
from aaf_desktop.metrics.equal_answers import are_mathematics, first_spellings
from aaf_desktop.metrics.mathematics import MathJudge
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.gold.judgments import Judgment, Subject, TextJudgments, as_judgment, subject
from aaf_desktop.trees.gold.references import References, RightValues
from aaf_desktop.trees.leaf_answers import Leaf, leaves_by_text, with_leaf_answers
from aaf_desktop.trees.run import ANSWER_RULE, IMPORTED
from aaf_desktop.trees.text_ids import TextKey

_OF_THE_FILE = AnswerRule("given", str)
"""Stands for a source's own extraction, and for a stored function that may not be run."""

_MEANINGS = {
    BOXED: "An answer is what the last \\boxed{} of its value holds",
    LAST_NUMBER: "An answer is the last number of its value",
    LETTER: "An answer is the last letter of a choice in its value",
    MATH: "The values are compared as mathematics",
}
_log = logging.getLogger(__name__)


class AnswerRuleNeeded(AafError):
    """The values are worked solutions, and nothing shows where their answers stand."""


def with_answers(dataset: Dataset, rule: str | None = None, progress: Progress = quiet) -> Dataset:
    """By the rule that is named, and otherwise by the source's own answers or a plain rule.

    A named rule is judged by the references, if there are any, and not by the source's grades.
    """
    if rule:
        named = answer_rule(rule)
        if dataset.typical_block.trees.holds_several():
            raise AafError("these results are several hypotheses each, and so have no one answer")
        dataset = _answered(_without_grades(dataset), named, progress)
    elif any(block.trees.has_answers for block in dataset.blocks):
        dataset = _answered(dataset, _OF_THE_FILE, progress)
    elif plain := _plain_rule(dataset):
        dataset = _answered(dataset, plain, progress)
    return with_best_system_first(dataset)


def with_references_answered(dataset: Dataset, progress: Progress = quiet) -> Dataset:
    """After references were added. They take the place of a source's own answers and grades."""
    recorded = dataset.typical_block.provenance.parameters.get(ANSWER_RULE)
    if recorded is None:
        if plain := _plain_rule(bare := _without_grades(dataset)):
            dataset = _answered(bare, plain, progress)
        elif dataset.typical_block.trees.is_unranked:
            dataset = bare
    elif recorded == _OF_THE_FILE.name and (
        plain := AnswerEvidence(_without_grades(dataset)).rule_for_solutions()
    ):
        dataset = _answered(_without_grades(dataset), _announced(plain), progress)
    else:
        rule = recorded_rule(str(recorded)) or _OF_THE_FILE
        dataset = _answered(_without_grades(dataset), rule, progress, keeps_answers=True)
    return with_best_system_first(dataset)


def _plain_rule(dataset: Dataset) -> AnswerRule | None:
    """Only imported lists and samples are looked at. A ranked list is never refused."""
    block = dataset.typical_block
    trees, is_imported = block.trees, block.provenance.pipeline == IMPORTED
    is_list = is_imported and len(dataset.layers) == 1 and not trees.holds_several()
    if not (trees.is_unranked or is_list):
        return None
    evidence = AnswerEvidence(dataset)
    rule = evidence.rule_for_solutions()
    if not trees.is_unranked:
        return _announced(rule) if rule and (rule is BOXED or evidence.needs_rule) else None
    if rule := rule or evidence.rule_for_short_answers():
        return _announced(rule)
    if evidence.needs_rule:
        raise AnswerRuleNeeded(
            "the values are worked solutions, and the references only answers, so none would match",
            remedy="Say where the answer stands: --answer boxed, last-number, letter, "
            "regex:PATTERN or module:function. To compare whole values, give --answer whole.",
        )
    return None


def _announced(rule: AnswerRule) -> AnswerRule:
    _log.warning("%s; --answer changes that.", _MEANINGS[rule])
    return rule


def _without_grades(dataset: Dataset) -> Dataset:
    """Without the imported labels of results, in the texts that have references."""
    referenced, last = dataset.references.layers.get(dataset.layers[-1]), len(dataset.layers) - 1
    if not referenced or not dataset.judgments:
        return dataset
    removed = {
        key: {
            about: None
            for about, judgment in dataset.judgments.by_text.get(key, {}).items()
            if about.layer == last and as_judgment(judgment).made_by == "import"
        }
        for block in dataset.blocks
        for text_id, key in zip(block.ids, block.keys, strict=True)
        if text_id in referenced
    }
    return dataset.with_judgments(dataset.judgments.changed(removed))


def _answered(
    dataset: Dataset, rule: AnswerRule, progress: Progress, *, keeps_answers: bool = False
) -> Dataset:
    with MathJudge() as judge:
        answering = _Answering(dataset, rule, judge, keeps_answers, progress)
        blocks = list(map(answering.block, dataset.blocks))
    if not keeps_answers and not answering.has_any and rule is not _OF_THE_FILE:
        raise AnswerRuleNeeded(
            f'the rule "{rule.name}" finds no answer in any value',
            remedy="Choose another --answer.",
        )
    if judge.too_hard:
        _log.warning(
            "%s too long to compare as mathematics, and so %s compared as written: %s.",
            counted(len(judge.too_hard), "answer took", "answers took"),
            "is" if len(judge.too_hard) == 1 else "are",
            listed(sorted(map(shorten, judge.too_hard))),
        )
    layer = {dataset.layers[-1]: answering.references} if answering.references else {}
    answered = replace(
        dataset,
        blocks=blocks,
        references=dataset.references.updated(References(layer)),
        judgments=replace(
            dataset.judgments, by_text={**dataset.judgments.by_text, **answering.judgments}
        ),
    )
    return as_samples_if_repeated(answered)


@dataclass
class _Answering:
    """Goes through the blocks, and collects the gold of their texts as it must now read.

    With `keeps_answers`, the hypotheses have theirs already, and only the references need any.
    """

    dataset: Dataset
    rule: AnswerRule
    judge: MathJudge
    keeps_answers: bool
    progress: Progress
    references: dict[str, RightValues] = field(default_factory=dict)
    judgments: dict[TextKey, TextJudgments] = field(default_factory=dict)
    has_any: bool = False
    _done: int = 0

    def block(self, block: Block) -> Block:
        texts = zip(block.ids, block.keys, leaves_by_text(block.trees), strict=True)
        answers = [self._text(*text) for text in texts]
        if self.keeps_answers:
            return block
        trees, made = with_leaf_answers(block.trees, answers), block.provenance
        made = replace(made, parameters={**made.parameters, ANSWER_RULE: self.rule.name})
        return replace(block, load=lambda: trees, provenance=made)

    def _text(self, text_id: str, key: TextKey, leaves: Sequence[Leaf]) -> dict[Leaf, str]:
        self.progress("Comparing answers", self._done, len(self.dataset))
        self._done += 1
        answers = {leaf: self._answer_of(leaf) for leaf in leaves}
        self.has_any = self.has_any or any(answers.values())
        given = self.dataset.references.of(self.dataset.layers[-1], text_id) or {}
        right = {self._reference(value): grade for value, grade in given.items()}
        if are_mathematics(self.rule, [*answers.values(), *right]):
            if not self.keeps_answers:
                spelling = first_spellings(answers.values(), self.judge)
                answers = {leaf: spelling[answer] for leaf, answer in answers.items()}
            right |= {
                answer: grade
                for reference, grade in right.items()
                for answer in dict.fromkeys(answers.values())
                if answer not in right and self.judge.are_equal(reference, answer)
            }
        if right:
            self.references[text_id] = right
        if key in self.dataset.judgments.by_text and not self.keeps_answers:
            self.judgments[key] = _about_answers(self.dataset.judgments.by_text[key], answers)
        return answers

    def _answer_of(self, leaf: Leaf) -> str:
        if self.keeps_answers:
            return leaf.answer
        if self.rule is WHOLE:
            return leaf.value
        return self.rule.answer_of(leaf.answer if self.rule is _OF_THE_FILE else leaf.value)

    def _reference(self, value: str) -> str:
        if self.rule is WHOLE:
            return value
        return reference_answer(BOXED if self.rule is _OF_THE_FILE else self.rule, value)


def _about_answers(judgments: TextJudgments, answers: Mapping[Leaf, str]) -> TextJudgments:
    """An imported label moves to its answer, unless values with that answer are graded apart."""
    kept = dict(judgments)
    by_answer: dict[Subject, dict[Subject, Judgment]] = {}
    for (depth, value, old), new in answers.items():
        whole = subject(depth, None, value)
        about = whole if whole in judgments else subject(depth, None, old)
        if about in judgments and (label := as_judgment(judgments[about])).made_by == "import":
            by_answer.setdefault(subject(depth, None, new), {})[whole] = label
            kept.pop(about, None)
    for about, labels in by_answer.items():
        label, *others = set(labels.values())
        kept = (labels if others else {about: label}) | kept
    return kept
