"""The place in the tree that the diagram, the outline and the table share."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, Signal

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.jobs import MANY_PATHS, after_painting
from aaf_desktop.gui.judgment_edits import judge_current_text
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.trees.gold.judgments import Verdict, verdict_of
from aaf_desktop.trees.run import Entry
from aaf_desktop.views.text_cells import NOTE_MARK
from aaf_desktop.views.tree.assessment import (
    TextAssessment,
    assess_text,
    distance_metric,
    distances,
    references_of,
)
from aaf_desktop.views.tree.branch_order import OfferWithBranch, RatedTree, prepared_tree
from aaf_desktop.views.tree.branches import Branch, Offer
from aaf_desktop.views.tree.marking import MarkedText, ReferenceWords, joined

MOST_REFERENCES = 4  # that are quoted; a query may have hundreds of relevant documents
_PATHS_AT_ONCE = 50_000  # a larger tree is prepared in the background
_ASSESSED_AT_ONCE = 200


class TreeCursor(QObject):
    """`branch` is selected, and `offer` is the one hypothesis that is highlighted and judged.

    The offer is one that the branch takes, or else a rival of those that no branch takes.
    """

    tree_changed = Signal()
    moved = Signal()
    gold_changed = Signal()
    """Also when tags or notes have."""
    assessed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self.tree: RatedTree | None = None
        self.branch: Branch | None = None
        self.offer: Offer | None = None
        self.path = 0
        self.assessment: TextAssessment | None = None
        self._assessed_by: Criterion | None = None
        self._wanted: Offer | None = None
        self._verdicts = workspace.verdicts
        workspace.rated_changed.connect(self._take_tree)
        workspace.position_changed.connect(self._follow)
        workspace.judgments_changed.connect(self._take_gold)
        workspace.annotations_changed.connect(self._take_annotations)
        workspace.diagnosis_changed.connect(self._follow_criterion)
        self._take_tree()

    def _take_tree(self) -> None:
        rated, jobs = self._workspace.rated, self._workspace.jobs
        jobs.cancel("tree")
        if rated and rated.run.path_count > _PATHS_AT_ONCE:
            self._set_tree(None)
            jobs.start(
                "Sorting the branches", partial(prepared_tree, rated), self._set_tree, key="tree"
            )
        else:
            self._set_tree(RatedTree(rated) if rated else None)

    def _set_tree(self, tree: RatedTree | None) -> None:
        self.tree = tree
        self.branch = self.offer = None
        self._verdicts = self._workspace.verdicts
        self.assessment = None
        self._mark_errors()
        self._assess()
        self.tree_changed.emit()
        self._follow()

    def _take_gold(self) -> None:
        self._verdicts = self._workspace.verdicts
        self._mark_errors()
        self.gold_changed.emit()
        self._assess()

    def _mark_errors(self) -> None:
        """In the layers whose distance from the reference is counted in edits."""
        tree, criterion = self.tree, self._workspace.criterion or Criterion()
        if tree is None or tree.run is not self._workspace.run:
            return
        marked = {}
        for depth, layer in enumerate(tree.run.layers):
            references = self.references(depth)
            values = (label.answer for label in layer.offered.labels)
            metric = distance_metric(values, references, criterion)
            if (
                metric
                and metric.name in ("wer", "cer")
                and layer.offered.of_answers is layer.offered
            ):
                marked[depth] = ReferenceWords(tuple(references), criterion.normalise)
        tree.mark_errors(marked)

    def annotations(self, offer: Offer | None) -> tuple[list[str], list[str]]:
        """The tags and the notes on a hypothesis, or with None on the text."""
        return self._workspace.annotations_of(offer.subject if offer else None)

    @property
    def has_annotations(self) -> bool:
        text = self._workspace.text
        made = self._workspace.annotations.of(text.id) if text else None
        return bool(made and (made.tags or made.notes))

    def annotation_text(self, offer: Offer | None) -> str:
        """As in "#misheard ✎"."""
        tags, notes = self.annotations(offer)
        return " ".join([*(f"#{shorten(tag, 24)}" for tag in tags), *NOTE_MARK * bool(notes)])

    def annotated(self, offer: Offer, label: MarkedText) -> MarkedText:
        """The label begins with the hypothesis's tags, since its end may be cut off."""
        text = self.annotation_text(offer)
        return joined([MarkedText(f"[{text}]"), label], " ") if text else label

    def _take_annotations(self) -> None:
        if self.tree and self.tree.run is self._workspace.run:
            self.gold_changed.emit()

    def _follow_criterion(self) -> None:
        # When other data is opened, the diagnosis goes a moment before the old tree does.
        is_current = self.tree is None or self.tree.run is self._workspace.run
        if is_current and self._workspace.criterion != self._assessed_by:
            self._take_gold()

    def _assess(self) -> None:
        workspace = self._workspace
        workspace.jobs.cancel("assess")
        variant, criterion = workspace.variant, workspace.criterion
        self._assessed_by = criterion
        if not (self.tree and self._verdicts and variant and criterion):
            self._set_assessment(None)
            return
        work = partial(assess_text, variant.dataset, self.tree.rated, criterion)
        if self.tree.run.path_count > _ASSESSED_AT_ONCE:
            job = after_painting(work) if self.tree.run.path_count > MANY_PATHS else work
            workspace.jobs.start("Measuring the text", job, self._set_assessment, key="assess")
        else:
            self._set_assessment(work())

    def _set_assessment(self, assessment: TextAssessment | None) -> None:
        self.assessment = assessment
        self.assessed.emit()

    def references(self, depth: int) -> list[str]:
        dataset, run = self._workspace.dataset, self._workspace.run
        return references_of(dataset, run, depth) if dataset and run else []

    def distances(self, source: Entry) -> tuple[str, list[str]] | None:
        """How near each hypothesis of the entry comes to its layer's references."""
        rows = self.tree.offers_with_branches(source) if self.tree else []
        values = [row.offer.answer for row in rows]
        return distances(
            values, self.references(source.depth), self._workspace.criterion or Criterion()
        )

    def _follow(self) -> None:
        tree, path, entry = self.tree, self._workspace.path, self._workspace.entry
        if tree is None or entry is None or entry.run is not tree.run:
            self.branch = self.offer = None
            return
        self.path = tree.best_path(Branch(entry)) if path is None else path
        self.branch = tree.branch_at(self.path, entry)
        self.offer = self._wanted or self._nearest_offer(self.branch)
        self.moved.emit()

    def _nearest_offer(self, branch: Branch) -> Offer | None:
        """Going from branch to branch, the highlight stays with its word."""
        before = self.offer
        same_set = (
            offer
            for offer in branch.taken
            if before and before.entry == offer.entry and before.set_number == offer.set_number
        )
        return next(same_set, branch.taken[0] if branch.taken else None)

    def select(self, branch: Branch, offer: Offer | None = None) -> None:
        """The current path stays if it passes through the branch."""
        if self.tree:
            path = self.path if self.path in branch.paths else self.tree.best_path(branch)
            self._wanted = offer
            try:
                self._workspace.select_path(path, branch.source)
            finally:
                self._wanted = None

    def select_offer(self, row: OfferWithBranch) -> None:
        if self.branch:
            stays = row.branch is None or self.takes(row)
            self.select(self.branch if stays else row.branch or self.branch, row.offer)

    def takes(self, row: OfferWithBranch) -> bool:
        """Whether the selected branch takes this very row, and not just an equal value."""
        taken = self.branch.taken if self.branch else []
        if len(taken) == 1 and row.branch and len(row.branch.taken) == 1:
            return row.branch.entry == self.branch.entry if self.branch else False
        return any(offer.key == row.offer.key for offer in taken)

    @property
    def offer_position(self) -> int | None:
        """Which of the selected branch's hypotheses is highlighted, if any is."""
        keys = [offer.key for offer in self.branch.taken] if self.branch else []
        return keys.index(self.offer.key) if self.offer and self.offer.key in keys else None

    def next_offer(self) -> None:
        if self.branch and (taken := self.branch.taken):
            position = self.offer_position
            self.select(self.branch, taken[0 if position is None else (position + 1) % len(taken)])

    @property
    def has_gold(self) -> bool:
        return bool(self._verdicts)

    @property
    def judged_layers(self) -> set[int]:
        return {about.layer for about in self._verdicts}

    @property
    def best_reachable(self) -> int | None:
        """A path that is really better than the chosen one, if there is any."""
        found = self.assessment
        return found.best_path if found and found.can_do_better else None

    def verdict(self, offer: Offer) -> Verdict | None:
        return verdict_of(self._verdicts, offer.subject) if self._verdicts else None

    def verdicts(self, branch: Branch) -> list[Verdict | None]:
        return [self.verdict(offer) for offer in branch.taken]

    def judge(self, verdict: Verdict) -> None:
        if self.offer:
            judge_current_text(
                self._workspace, [self.offer.subject_to_judge(self._verdicts)], verdict
            )
