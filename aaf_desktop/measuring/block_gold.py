"""The one place where hypotheses meet their text's gold."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Floats
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.gold.judgments import Judgment, Subject, Verdict, judged_subject, subject
from aaf_desktop.trees.gold.references import RightValues, normalised_value
from aaf_desktop.trees.nodes import Ending, Hypotheses

_NO_VALUES: RightValues = {}
_NO_JUDGMENTS: Mapping[Subject, Judgment] = {}


class Grades(NamedTuple):
    """Columns with a row per hypothesis.

    `worth` is 1 if it is right and -1 if it is wrong, less for the RATHER classes, and 0 unless it
    is `known`. `judged_as` has, by row, the subject of the judgment that decided.
    """

    worth: Floats
    grade: Floats
    known: Flags
    judged_as: Mapping[int, Subject]

    def subjects(self, hypotheses: Hypotheses) -> list[Subject]:
        """What counts once in a result. A reference holds for every word."""
        rows = zip(hypotheses.depth.tolist(), hypotheses.words, hypotheses.values, strict=True)
        return [
            self.judged_as.get(row) or subject(depth, None if self.known[row] else word, value)
            for row, (depth, word, value) in enumerate(rows)
        ]


class BlockGold:
    """The gold of a block's texts. A judgment overrules the references."""

    def __init__(self, dataset: Dataset, block: Block, criterion: Criterion) -> None:
        self._dataset, self._block, self._criterion = dataset, block, criterion
        self.trees, self.depth = block.trees, criterion.depth_in(dataset)
        self._references = [
            list(map(dataset.references.layers.get(name, {}).get, block.ids))
            for name in dataset.layers
        ]
        self._has_references = np.array(
            [[right is not None for right in texts] for texts in self._references]
        )
        self.judgments: Sequence[Mapping[Subject, Judgment]] = [_NO_JUDGMENTS] * len(block)
        if dataset.judgments:
            self.judgments = list(map(dataset.judgments.with_origins, block.keys))

    @property
    def references(self) -> Sequence[RightValues | None]:
        """Each text's, in the judged layer."""
        return self._references[self.depth]

    @cached_property
    def _result_layers(self) -> Flags:
        """By layer and text, whether a result may stand there."""
        trees, layers = self.trees, np.zeros_like(self._has_references)
        layers[self.depth] = True
        if self._criterion.depth is None:
            ends = trees.leaves[trees.choosable]
            layers[trees.depth[ends], trees.tree[ends]] = True
            layers |= self._dataset.is_search
        return layers

    @cached_property
    def result_judgments(self) -> Sequence[Mapping[Subject, Judgment]]:
        """Each text's judgments in the layers in which a result may stand."""
        layers = self._result_layers
        return [
            judgments
            and {
                about: judgment
                for about, judgment in judgments.items()
                if about.layer < len(layers) and layers[about.layer, text]
            }
            for text, judgments in enumerate(self.judgments)
        ]

    @property
    def is_judged(self) -> Flags:
        """The texts with gold for their results.

        A text that was classified, but whose tree offers nothing in the layer, has failed there.
        """
        judged: Flags = (self._has_references & self._result_layers).any(axis=0)
        if self._dataset.judgments:
            offered = self.trees.offered()
            offers = np.bincount(offered.tree[offered.depth == self.depth], minlength=len(judged))
            judged |= list(map(bool, self.result_judgments))
            judged |= np.array(list(map(bool, self.judgments))) & (offers == 0)
        return judged

    def right_words(self) -> list[list[str]]:
        """What a metric such as WER compares with: the references, or what was judged correct."""
        return [
            _correct_values(self.result_judgments[text])
            if right is None
            else [value for value, grade in right.items() if grade > 0]
            for text, right in enumerate(self.references)
        ]

    def worth_of(self, verdict: Verdict) -> float:
        is_sure = abs(verdict) == Verdict.CORRECT
        return math.copysign(1.0 if is_sure else self._criterion.rather_worth, verdict)

    def grade(self, hypotheses: Hypotheses) -> Grades:
        grade, known = self._by_references(hypotheses)
        worth = np.where(known, np.where(grade > 0, 1.0, -1.0), 0.0)
        judged_as = self._judged_subjects(hypotheses) if self._dataset.judgments else {}
        for row, about in judged_as.items():
            judgment = self.judgments[hypotheses.tree[row]][about]
            worth[row], known[row] = self.worth_of(judgment.verdict), True
            grade[row] = max(worth[row], 0) if judgment.grade is None else judgment.grade
        if not known.all() and "" in hypotheses.values:  # nobody need be asked about no answer
            unanswered = ~known & self.trees.takes_answers[hypotheses.depth]
            unanswered &= [not answer for answer in hypotheses.values]
            worth[unanswered], known[unanswered] = -1.0, True
        return Grades(worth, grade, known, judged_as)

    def _by_references(self, hypotheses: Hypotheses) -> tuple[Floats, Flags]:
        """An answer that comes early, in a layer without references, meets those of the last."""
        tree, depth, node = hypotheses.tree, hypotheses.depth, hypotheses.node
        ends = (node >= 0) & self.trees.is_leaf[node] & (self.trees.ending[node] == Ending.COMPLETE)
        depth = np.where(
            ends & ~self._has_references[depth, tree], len(self._references) - 1, depth
        )
        known = self._has_references[depth, tree]
        if not known.any():
            return np.zeros(len(known)), known
        values = hypotheses.values
        if self._criterion.normalise:
            values = list(map(normalised_value, values))
        places = (depth.astype(np.int64) * len(self._block) + tree).tolist()
        graded = self._graded_values
        grades = [
            graded[place].get(value, 0.0) for place, value in zip(places, values, strict=True)
        ]
        return np.array(grades, np.float64), known

    @cached_property
    def _graded_values(self) -> list[RightValues]:
        """Layer by layer and text by text, as they are compared."""
        graded = [right or _NO_VALUES for texts in self._references for right in texts]
        if not self._criterion.normalise:
            return graded
        return [{normalised_value(value): g for value, g in right.items()} for right in graded]

    @cached_property
    def texts_judged_by_steps(self) -> set[int]:
        """The texts in which a class holds only after certain earlier steps."""
        texts = enumerate(self.judgments if self._dataset.judgments else ())
        return {text for text, judgments in texts if any(about.after for about in judgments)}

    def _judged_subjects(self, hypotheses: Hypotheses) -> dict[int, Subject]:
        judged_as, by_steps = {}, self.texts_judged_by_steps
        places = hypotheses.tree.tolist(), hypotheses.depth.tolist(), hypotheses.node.tolist()
        rows = zip(*places, hypotheses.words, hypotheses.values, strict=True)
        for row, (text, depth, node, word, value) in enumerate(rows):
            if not (judgments := self.judgments[text]):
                continue
            steps = self.trees.values_above(node) if text in by_steps and node >= 0 else ()
            wanted = (
                subject(depth, word, value, steps) if word or steps else Subject(depth, None, value)
            )
            about = judged_subject(judgments, wanted)
            if about is None and node >= 0 and self.trees.has_answers:
                about = judged_subject(judgments, subject(depth, word, self.trees.values[node]))
            if about is None and text in by_steps and node < 0:  # under whichever steps
                about = next((about for about in judgments if about.anywhere == wanted), None)
            if about is not None:
                judged_as[row] = about
        return judged_as

    @cached_property
    def offered(self) -> tuple[Hypotheses, Grades]:
        """All that is offered in the judged layer."""
        offered = self.trees.offered()
        rows = np.flatnonzero(offered.depth == self.depth)
        words = [offered.words[row] for row in rows.tolist()]
        values = [offered.values[row] for row in rows.tolist()]
        in_layer = Hypotheses(
            offered.tree[rows], offered.depth[rows], offered.node[rows], words, values
        )
        return in_layer, self.grade(in_layer)

    @cached_property
    def to_find(self) -> Floats:
        """For each text, the worth of all that is correct in the judged layer, offered or not."""
        if self.trees.holds_several(self.depth):
            return np.array([self._several_to_find()])
        # References are alternatives, so there is one thing to find, however many are offered.
        to_find = np.ones(len(self._block))
        for text in np.flatnonzero(~self._has_references[self.depth]).tolist():
            to_find[text] = self._worth_of_all(self.result_judgments[text])
        return to_find

    def _worth_of_all(self, judgments: Mapping[Subject, Judgment]) -> float:
        """A value counts once, after however many steps it is correct."""
        best: dict[Subject, float] = {}
        for about, judgment in judgments.items():
            if judgment.verdict > 0:
                worth = self.worth_of(judgment.verdict)
                best[about.anywhere] = max(best.get(about.anywhere, 0.0), worth)
        return sum(best.values())

    def _several_to_find(self) -> float:
        (offered, grades), judgments = self.offered, self.result_judgments[0]
        # An imported label has no word. It is overruled once its value is judged under each word.
        with_words = {Subject(about.layer, None, about.value) for about in judgments if about.word}
        overruled = with_words - set(grades.judged_as.values())
        to_find = self._worth_of_all({x: judgments[x] for x in judgments if x not in overruled})
        if self.references[0] is None:
            return to_find
        rows = set(np.flatnonzero(grades.worth > 0).tolist()) - grades.judged_as.keys()
        return max(to_find + len({offered.values[row] for row in rows}), 1.0)


def _correct_values(judgments: Mapping[Subject, Judgment]) -> list[str]:
    correct = [
        about for about, judgment in judgments.items() if judgment.verdict == Verdict.CORRECT
    ]
    deepest = max((about.layer for about in correct), default=0)
    return [about.value for about in correct if about.layer == deepest]
