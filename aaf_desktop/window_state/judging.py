"""A person's judgments and annotations: each is stored at once, and can be undone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from aaf_desktop.stores.store import TextChanges, store_annotations, store_judgments
from aaf_desktop.trees.dataset import Block, Dataset
from aaf_desktop.trees.gold.judgments import Judgment, Judgments, Subject, Verdict, joined_origins
from aaf_desktop.trees.text_ids import TextKey
from aaf_desktop.views.annotating import Edit

ORIGIN = "Some classes were set one by one in the window."


@dataclass(frozen=True)
class JudgingStep:
    """A change to one text's judgments, in its store and in the gold in use.

    The two differ in an undo, if the gold in use came from elsewhere: the store must get back what
    it held itself, and nothing of that gold.
    """

    block: Block
    number: int
    stored: TextChanges
    in_use: Mapping[Subject, Verdict | Judgment | None]

    @property
    def key(self) -> TextKey:
        return self.block.keys[self.number]

    @property
    def text_id(self) -> str:
        return self.block.ids[self.number]

    def applied_to(self, gold: Judgments) -> Judgments:
        changed = gold.changed({self.key: self.in_use})
        return replace(changed, origin=joined_origins(gold.origin, ORIGIN))


@dataclass(frozen=True)
class AnnotatingStep:
    """`dataset` says where the edit's texts are stored."""

    dataset: Dataset
    edit: Edit


Step = JudgingStep | AnnotatingStep


class EditHistory:
    """Each method stores a step and returns it. If storing fails, the history stays as it was."""

    def __init__(self) -> None:
        self._undoing: list[Step] = []
        self._redoing: list[Step] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._undoing)

    @property
    def can_redo(self) -> bool:
        return bool(self._redoing)

    def judge(
        self, dataset: Dataset, position: int, subjects: Sequence[Subject], verdict: Verdict
    ) -> JudgingStep:
        given = dict.fromkeys(subjects, Judgment(verdict, "person"))
        step = JudgingStep(*dataset.locate(position), given, given)
        self._take(step, dataset.judgments)
        return step

    def annotate(self, dataset: Dataset, edit: Edit) -> AnnotatingStep:
        step = AnnotatingStep(dataset, edit)
        self._take(step, dataset.judgments)
        return step

    def _take(self, step: Step, gold: Judgments) -> None:
        self._undoing.append(_store(step, gold))
        self._redoing.clear()

    def undo(self, gold: Judgments) -> Step:
        self._redoing.append(_store(self._undoing[-1], gold))
        return self._undoing.pop()

    def redo(self, gold: Judgments) -> Step:
        self._undoing.append(_store(self._redoing[-1], gold))
        return self._redoing.pop()


def _store(step: Step, gold: Judgments) -> Step:
    """Returns the step that reverses this one."""
    if isinstance(step, AnnotatingStep):
        store_annotations(step.dataset, step.edit.change)
        return replace(step, edit=step.edit._replace(change=step.edit.change.undoing))
    held = store_judgments(Dataset([step.block]), {step.number: step.stored}, ORIGIN)
    in_use = gold.by_text.get(step.key, {})
    return replace(
        step, stored=held[step.number], in_use={about: in_use.get(about) for about in step.in_use}
    )
