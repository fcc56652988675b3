"""A branch's gold in marks and words."""

from __future__ import annotations

from collections.abc import Sequence

from aaf_desktop.trees.gold.judgments import Verdict

MARKS = dict(zip(Verdict, ("✓", "(✓)", "(✗)", "✗"), strict=True))


def verdicts_text(verdicts: Sequence[Verdict | None]) -> str:
    """The gold of a branch in words. It is called correct only if all that it takes is."""
    judged = [verdict for verdict in verdicts if verdict]
    if not judged:
        return ""
    wrong = sum(verdict < 0 for verdict in judged)
    if 0 < wrong < len(verdicts):
        return f"{wrong} of {len(verdicts)} wrong"
    if len(judged) < len(verdicts):
        return f"{len(judged)} of {len(verdicts)} judged"
    weakest = min(judged, key=abs)
    return f"{MARKS[weakest]} {weakest.label}"
