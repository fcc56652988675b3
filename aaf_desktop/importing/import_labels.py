"""The labels on imported rows, as judgments."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from aaf_desktop.basics.words import counted
from aaf_desktop.trees.gold.judgments import Judgment, Judgments, Subject, Verdict, subject
from aaf_desktop.trees.hypothesis_rows import HypothesisRows
from aaf_desktop.trees.nodes import are_leaves
from aaf_desktop.trees.text_ids import TextKey

StepsBeforeRow = Callable[[int], Iterable[tuple[str, ...]]]
"""For a row, the steps before it on each way that leads there."""

_log = logging.getLogger(__name__)


def imported_judgments(
    rows: HypothesisRows, keys: Sequence[TextKey], steps_before: StepsBeforeRow
) -> Judgments:
    """A value has one class in its text, layer and word, unless it differs by the steps before."""
    if not rows.labels:
        return Judgments()
    by_model = any(label.model_labelled for label in rows.labels.values())
    text, depth = rows.text.tolist(), rows.depth.tolist()
    texts: list[dict[Subject, Judgment]] = [{} for _ in keys]
    subjects, disputed = [], set()
    for row, label in rows.labels.items():
        mention = rows.mentions.get(row)
        subjects.append(about := subject(depth[row], mention and mention.word, rows.values[row]))
        if _merit(texts[text[row]].setdefault(about, label)) != _merit(label):
            disputed.add((text[row], about))
    for row in _blanks_that_mean_no(rows):
        mention = rows.mentions.get(row)
        about = subject(depth[row], mention and mention.word, rows.values[row])
        texts[text[row]].setdefault(about, Judgment(Verdict.WRONG, "import", by_model))
    by_way: dict[tuple[int, Subject], list[Judgment]] = defaultdict(list)
    for (row, label), about in zip(rows.labels.items(), subjects, strict=True):
        if disputed and (text[row], about) in disputed:
            texts[text[row]].pop(about, None)
            for steps in steps_before(row):
                by_way[text[row], about._replace(after=tuple(steps))].append(label)
    for (number, about), labels in by_way.items():
        texts[number][about] = max(labels, key=_merit)
    if conflicts := sum(len(set(map(_merit, labels))) > 1 for labels in by_way.values()):
        _log.warning(
            "%s marked differently in rows with the same steps before them, "
            "so the best class was taken.",
            counted(conflicts, "value is", "values are"),
        )
    judged = {key: own for key, own in zip(keys, texts, strict=True) if own}
    return Judgments(judged, rows.origin, by_model)


def _blanks_that_mean_no(rows: HypothesisRows) -> list[int]:
    """One who only ticks the right hypotheses means no by the others, in the layers with a tick.

    In a search tree, that holds for all ends of paths, and for earlier steps if some have a tick.
    """
    if any(label.verdict < 0 for label in rows.labels.values()):
        return []
    ticked = list(rows.labels)
    kind = rows.depth if rows.layers_are_named else are_leaves(rows.parent)
    is_blank = np.isin(kind, kind[ticked])
    is_blank[ticked] = False
    blanks: list[int] = np.flatnonzero(is_blank).tolist()
    return blanks


def _merit(label: Judgment) -> tuple[int, float]:
    return label.verdict, float(label.verdict > 0) if label.grade is None else label.grade
