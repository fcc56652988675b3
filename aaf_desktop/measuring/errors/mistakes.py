"""Which chosen results are errors, and how each differs from what is right."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Flags, Ints
from aaf_desktop.measuring.block_gold import BlockGold
from aaf_desktop.measuring.outcomes import Outcomes
from aaf_desktop.measuring.word_errors import AlignedWord, WordFate
from aaf_desktop.metrics.metric_catalog import F1, PRECISION
from aaf_desktop.trees.dataset import Block


class ResultAndGold(NamedTuple):
    """The chosen result of the run in a `row`, and its text's right values.

    A result of several hypotheses has them paired with the right ones in `hypotheses`.
    """

    row: int
    result: str
    references: Sequence[str]
    hypotheses: Sequence[AlignedWord] | None = None


def is_error(outcomes: Outcomes) -> Flags:
    """For each run, whether its chosen result is known to be wrong.

    Under precision that takes a wrong hypothesis, and under F1 a wrong or a missing one. Those that
    count for nothing make no error there.
    """
    chosen, metric = outcomes.chosen, outcomes.criterion.metric
    is_wrong = ~chosen.right
    if (classes := chosen.classes) and metric in (F1, PRECISION):
        is_wrong = (classes.wrong > 0) | outcomes.failed
        is_wrong |= (classes.hits < classes.to_find) & (metric is F1)
    errors: Flags = outcomes.judged & ~chosen.is_open & is_wrong
    return errors


def results_and_gold(
    outcomes: Outcomes, rows: Ints, progress: Progress = quiet
) -> Iterator[ResultAndGold]:
    """`rows` must rise. A block's trees are loaded only where references do not say it all."""
    dataset, criterion = outcomes.dataset, outcomes.criterion
    depth, values = criterion.depth_in(dataset), outcomes.chosen.value
    numbers, firsts = np.unique(np.searchsorted(dataset.starts, rows, "right"), return_index=True)
    for number, within in zip(numbers.tolist(), np.split(rows, firsts[1:]), strict=False):
        block, start = dataset.blocks[number - 1], dataset.starts[number - 1]
        progress("Reading the errors", start, len(dataset))
        if len(block) == 1 and block.trees.holds_several(depth):
            pairs = _paired_hypotheses(outcomes, block, start)
            right = [pair.reference for pair in pairs if pair.reference]
            yield ResultAndGold(start, values[start], right, pairs)
            continue
        judged_right = None
        for row in within.tolist():
            if not (references := criterion.references_of(dataset, dataset.ids[row])):
                judged_right = judged_right or BlockGold(dataset, block, criterion).right_words()
                references = judged_right[row - start]
            yield ResultAndGold(row, values[row], references)


def _paired_hypotheses(outcomes: Outcomes, block: Block, row: int) -> list[AlignedWord]:
    """A wrong hypothesis stands for a missing one if both are about one word, or if they are the
    only two. Those that the gold leaves open, or counts for nothing, pass as right."""
    criterion = outcomes.criterion
    gold = BlockGold(outcomes.dataset, block, criterion)
    nodes = gold.trees.result_nodes(criterion.depth)[outcomes.chosen.path[[row]]]
    held = gold.trees.held_by(
        nodes[nodes >= 0], "result" if criterion.metric.takes_ties else "first result"
    ).hypotheses
    grades, offered = gold.grade(held), gold.trees.offered()
    worths = dict(zip(grades.subjects(held), grades.worth.tolist(), strict=True))
    words = {v: w and w.casefold() for w, v in zip(offered.words, offered.values, strict=True)}
    wrong: dict[str | None, list[str]] = defaultdict(list)
    missing: dict[str | None, list[str]] = defaultdict(list)
    for about, worth in worths.items():
        if worth < 0:
            wrong[about.word or words.get(about.value)].append(about.value)
    taken = {about.value for about in worths}
    for about, judgment in gold.result_judgments[0].items():
        is_taken = about in worths or (about.word is None and about.value in taken)
        if gold.worth_of(judgment.verdict) > 0 and not is_taken:
            missing[about.word or words.get(about.value)].append(about.value)
    pairs = []
    for word in dict.fromkeys([*wrong, *missing]):
        wanted, given = missing[word], wrong[word]
        if word is None and len(wanted) * len(given) > 1:
            given = [""] * len(wanted) + given
        for reference, result in zip_longest(wanted, given, fillvalue=""):
            pairs.append(AlignedWord(fate_of(reference, result), reference, result))
    return pairs + [AlignedWord("right", x.value, x.value) for x in worths if worths[x] >= 0]


def fate_of(reference: str, result: str) -> WordFate:
    """Of two that differ, where "" stands for none."""
    return "inserted" if not reference else "substituted" if result else "deleted"
