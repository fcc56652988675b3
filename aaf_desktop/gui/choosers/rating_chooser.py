"""The toolbar's choice of rating, which says in plain words what each one does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from aaf_desktop.basics.plugins import plugin_names
from aaf_desktop.gui.parts.delegates import add_described, described_box
from aaf_desktop.gui.parts.widgets import label, row, tooltip
from aaf_desktop.gui.workspace import Workspace

if TYPE_CHECKING:
    from aaf_desktop.ratings.layer_ratings import RatedOver
    from aaf_desktop.ratings.rating import Rating

_OVER: dict[RatedOver, str] = {
    "selected": "Count only the hypotheses that a path selects.",
    "offered": "Count all the hypotheses that a path's entries offer.",
}


class RatingChooser(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._ratings: list[Rating | str] = []
        self._plugins: list[str] | None = None
        self.rating = described_box("Rating", 13, 680)
        self.over = described_box("Hypotheses that count", 11, 380)
        for over, meaning in _OVER.items():
            add_described(self.over, f"over {over}", meaning, over)
        self.setLayout(row(label(" Rating", "muted", wrap=False), self.rating, self.over))
        self.rating.activated.connect(self._choose)
        self.over.activated.connect(self._choose)
        workspace.rating_changed.connect(self._fill)

    def _fill(self) -> None:
        """A plug-in is listed by name, and loaded only when it is chosen."""
        from aaf_desktop.ratings.agreement_ratings import Consensus, Vote
        from aaf_desktop.ratings.held_out import itself
        from aaf_desktop.ratings.rating_catalog import ratings_for
        from aaf_desktop.ratings.saved_ratings import saved_ratings

        current, in_force = self._workspace.run, self._workspace.rating
        if current is None:
            return
        if self._plugins is None:
            self._plugins = plugin_names("ratings")
        from aaf_desktop.trees.dataset import block_of

        block = block_of(current)
        saved = [rating for rating in saved_ratings() if rating.fits(block)]
        by_name: dict[str, Rating | str] = {
            r.name: r for r in (*ratings_for(block), Vote(), Consensus(), *saved)
        }
        by_name |= {name: name for name in self._plugins} | {in_force.name: in_force}
        self._ratings = list(by_name.values())
        self.rating.clear()
        for name, rating in by_name.items():
            add_described(
                self.rating, name, "A plug-in." if isinstance(rating, str) else rating.description
            )
        self.rating.setCurrentText(in_force.name)
        self.rating.setToolTip(tooltip(in_force.description))
        self.over.setVisible(hasattr(whole := itself(in_force), "over"))
        self.over.setCurrentIndex(self.over.findData(getattr(whole, "over", "selected")))

    def _choose(self) -> None:
        from aaf_desktop.ratings.layer_ratings import with_over
        from aaf_desktop.ratings.saved_ratings import find_rating

        chosen = self._ratings[self.rating.currentIndex()]
        rating = find_rating(chosen) if isinstance(chosen, str) else chosen
        self._workspace.set_rating(with_over(rating, self.over.currentData()))
