"""Evaluates what is open in the window, and repeats no work that still holds."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from aaf_desktop.analysis.evaluation import Evaluation
from aaf_desktop.analysis.measures import Measured, Method, measure_run
from aaf_desktop.analysis.ratings import default_rating
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.dataset import Block
from aaf_desktop.model.judgments import Judgments, Verdicts
from aaf_desktop.model.progress import Progress, step

_known: WeakKeyDictionary[Block, tuple[Verdicts, str, Measured]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Request:
    """The workspace at one moment, which a job may read while the user works on."""

    runs: tuple[Block, ...]
    judgments: Judgments
    method: Method

    def evaluate(self, *, progress: Progress) -> Evaluation:
        runs = {}
        for position, opened in enumerate(self.runs):
            progress("Scoring and ranking", position, len(self.runs))
            report = step(progress, "Scoring and ranking", position, len(self.runs))
            runs[self._measure(opened, report)] = opened.run(0)
        evaluation = Evaluation(list(runs), self.judgments, self.method, runs.__getitem__)
        evaluation.families, evaluation.unjudged  # noqa: B018 (so that no window waits for them)
        return evaluation

    def _measure(self, opened: Block, progress: Progress) -> Measured:
        basis = self.judgments.of(opened.words[0]), self.method.mapping
        known = _known.get(opened)
        measured = measure_run(
            opened.run(0),
            basis[0],
            self.method,
            source=opened.file,
            earlier=known[2] if known and known[:2] == basis else None,
            progress=progress,
        )
        _known[opened] = (*basis, measured)
        return measured


def request_of(workspace: Workspace, undefined: str = "zero") -> Request:
    """While the current run has its own rating, so has every other run."""
    rating, current = workspace.rating, workspace.run
    if current is None or rating == default_rating(current):
        method = Method(workspace.choice.mapping, undefined)
    else:
        method = Method(
            workspace.choice.mapping, undefined, (rating,), over=getattr(rating, "over", None)
        )
    return Request(
        tuple(workspace.dataset.blocks if workspace.dataset else ()), workspace.judgments, method
    )
