"""The Overview's four cards for data with gold. Each answers one question."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from aaf_desktop.analysis import text_lists
from aaf_desktop.analysis.conclusion import (
    figures_table,
    lost_table,
    metric_heading,
)
from aaf_desktop.analysis.diagnosis import NEVER, Diagnosis
from aaf_desktop.analysis.text_lists import TextList
from aaf_desktop.engine.findings import Findings
from aaf_desktop.gui.overview.chart import ChartMark
from aaf_desktop.gui.overview.charts import BarChart, CurveChart, IntervalChart, RatingsChart
from aaf_desktop.gui.widgets import Item, button, column, label, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.model.words import shorten

_RATINGS_SHOWN = 5
_LAYERS_SHOWN = 8
_USE = "Uses this rating, and lists the texts that it changes."


class Card(QFrame):
    def __init__(self, workspace: Workspace, title: str, content: QWidget, *below: Item) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.workspace = workspace
        self.title = label(title, "strong")
        self.setLayout(column(self.title, content, *below, margin=12, grow=content))

    def lister(self, texts: Callable[..., TextList], *arguments: object) -> Callable[[], None]:
        """What a mark does: it works its texts out only when it is pressed."""
        return lambda: self.workspace.texts_requested.emit(*texts(*arguments))


class HelpCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        self.chart = IntervalChart("Greedy, chosen and best reachable")
        self._note = label(role="muted")
        super().__init__(workspace, "Does exploring help?", self.chart, self._note)

    def show_findings(self, findings: Findings) -> None:
        found = findings.diagnosis
        metric, marks = found.criterion.metric, []
        hints = ("greedy is not right", "the chosen path is not right", "a better path is there")
        for (key, own), cells, colour, hint in zip(
            found.estimates.items(),
            figures_table(found).rows,
            ("muted", "accent", "good"),
            hints,
            strict=True,
        ):
            figure, low, high = (x * metric.shown_times for x in own)
            marks.append(
                ChartMark(
                    str(cells[0]),
                    figure,
                    metric.number(own.figure),
                    self.lister(text_lists.behind_estimate, found, key),
                    f"Lists the texts in which {hint}.",
                    colour,
                    (low, high),
                    f"(95 % interval {metric.number(own.low)} to {metric.number(own.high)})",
                )
            )
        self.chart.unit = metric.unit
        self.chart.show_marks(marks)
        name = metric_heading(metric).removesuffix(", %")
        way = "" if metric.higher_is_better else " Lower is better."
        self._note.setText(f"{name} in {found.layer}, with 95 % intervals.{way}")


class LostCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        self.chart = BarChart("Where the right answer is lost")
        self._note = label(role="muted")
        title = "Where does greedy lose the right answer?"
        super().__init__(workspace, title, self.chart, self._note)

    def show_findings(self, findings: Findings) -> None:
        found = findings.diagnosis
        self.chart.show_marks(
            [
                ChartMark(
                    place.capitalize() if place == NEVER else f"Lost in {place}",
                    count,
                    f"{count:,}",
                    self.lister(text_lists.lost_at, found, place),
                    "Lists these texts.",
                    "edge" if place == NEVER else "accent",
                )
                for place, count in found.lost.items()
                if count or place == NEVER or len(found.lost) <= _LAYERS_SHOWN
            ]
        )
        self._note.setText(f"Click a bar to list its texts. {lost_table(found).note}".strip())


class WidthCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        self.chart = CurveChart("The best among the first paths")
        super().__init__(workspace, "How many paths are worth keeping?", self.chart)

    def show_findings(self, findings: Findings) -> None:
        found = findings.diagnosis
        self.chart.axis_title = f"paths kept, in the order of {found.rating}"
        self.chart.show_marks(
            [
                ChartMark(
                    f"{width:,}",
                    figure,
                    found.criterion.metric.number(figure),
                    self.lister(text_lists.gained_at, found, width),
                    "Lists the texts that gain from keeping this many paths.",
                )
                for width, figure in found.best_at.items()
            ]
        )


class RatingsCard(Card):
    def __init__(self, workspace: Workspace, *buttons: QWidget) -> None:
        self.chart = RatingsChart("The ratings, best first")
        self.more = button("", self._toggle)
        self.more.setProperty("role", "link")
        self._shows_all = False
        super().__init__(
            workspace, "Which rating chooses best?", self.chart, row(self.more, None, *buttons)
        )

    def _toggle(self) -> None:
        self._shows_all = not self._shows_all
        if findings := self.workspace.findings.latest:
            self.show_findings(findings)

    def show_findings(self, findings: Findings) -> None:
        found = findings.diagnosis
        metric = found.criterion.metric
        marks = [
            _rating_mark(found, name, figure, partial(self._use, findings, name), _USE)
            for name, figure in found.ratings.items()
        ]
        current = next(mark for mark in marks if mark.is_current)
        always_shown = [current]
        if learned := self.workspace.findings.held_out:
            name, own = learned
            listing = self.lister(text_lists.changed_by, own, name, own.choices.chosen.counts)
            hint = "Lists the texts that it changed when they were held out."
            marks.append(_rating_mark(found, f"{name} (held out)", own.chosen, listing, hint))
            always_shown.append(marks[-1])
        direction = 1 if metric.higher_is_better else -1
        marks.sort(key=lambda mark: -direction * round(mark.value, 12))
        foremost = sorted(marks, key=lambda mark: mark not in always_shown)[:_RATINGS_SHOWN]
        few = [mark for mark in marks if mark in foremost]
        self.chart.titles = ("Rating", metric_heading(metric), "Against greedy")
        self.chart.show_marks(marks if self._shows_all else few)
        self.more.setVisible(len(few) < len(marks))
        self.more.setText("Fewer" if self._shows_all else f"{len(marks) - len(few)} more ›")
        place = 1 + [mark.text for mark in marks].index(current.text)
        standing = f" {shorten(found.rating, 20)} is no. {place}."
        self.title.setText(f"Which rating chooses best?{standing if place > 1 else ''}")

    def _use(self, findings: Findings, name: str) -> None:
        found = findings.diagnosis
        if name != found.rating:
            self.workspace.set_rating(next(own for own in findings.ratings if own.name == name))
        changed = text_lists.changed_by(found, name, found.choices.by_rating[name])
        self.workspace.texts_requested.emit(*changed)


def _rating_mark(
    found: Diagnosis, name: str, figure: float, pressed: Callable[[], object], hint: str
) -> ChartMark:
    metric = found.criterion.metric
    change = metric.number(figure - found.greedy, signed=True)
    is_better = (figure > found.greedy) == metric.higher_is_better
    return ChartMark(
        name,
        figure,
        metric.number(figure),
        pressed,
        hint,
        "muted" if change[0] == "0" else "good" if is_better else "bad",
        remark=change,
        is_current=name == found.rating,
    )


class OverruledCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        self.chart = BarChart("How often the rating overrules greedy")
        note = label("Click a bar to list its texts.", "muted")
        super().__init__(workspace, "How often does the rating overrule greedy?", self.chart, note)

    def show_findings(self, findings: Findings) -> None:
        self.chart.show_marks(
            [
                ChartMark(
                    own.title,
                    len(own.rows),
                    f"{len(own.rows):,}",
                    self.lister(TextList, *own),
                    "Lists these texts.",
                    colour,
                )
                for own, colour in zip(
                    text_lists.overruling(findings.diagnosis), ("accent", "edge"), strict=True
                )
            ]
        )
