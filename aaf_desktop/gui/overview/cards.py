"""The Overview's cards. Each answers one question."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from aaf_desktop.basics.words import shorten
from aaf_desktop.gui.choosers.group_chooser import GroupChooser
from aaf_desktop.gui.overview.chart import ChartMark
from aaf_desktop.gui.overview.charts import BarChart, IntervalChart, RatingsChart
from aaf_desktop.gui.parts.widgets import Item, button, column, label, panel, row
from aaf_desktop.gui.workspace import Workspace
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.views import text_lists
from aaf_desktop.views.conclusion import in_layer
from aaf_desktop.views.diagnosis_tables import (
    FIRST_WRONG_TITLE,
    LOST_TITLE,
    estimate_number,
    lost_note,
    path_names,
    place_title,
)
from aaf_desktop.views.text_lists import TextList
from aaf_desktop.window_state.findings import Findings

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
        self.groups = GroupChooser(workspace)
        self._group_box = panel(row(self.groups))
        below = row(self._note, self._group_box)
        below.setStretch(0, 1)
        super().__init__(workspace, "Does exploring help?", self.chart, below)

    def show_findings(self, findings: Findings) -> None:
        diagnosis = findings.diagnosis
        metric, marks = diagnosis.criterion.metric, []
        has_intervals = not diagnosis.dataset.is_biased
        hints = ("greedy is not right", "the chosen path is not right", "a better path is there")
        for (key, own), name, colour, hint in zip(
            diagnosis.estimates.items(),
            path_names(diagnosis),
            ("muted", "accent", "good"),
            hints,
            strict=True,
        ):
            figure, low, high = (x * metric.shown_times for x in own[:3])
            interval = f"(95 % interval {metric.number(own.low)} to {metric.number(own.high)})"
            marks.append(
                ChartMark(
                    name,
                    figure,
                    estimate_number(metric, own),
                    self.lister(text_lists.behind_estimate, diagnosis, key),
                    f"Lists the texts in which {hint}.",
                    colour,
                    (low, high),
                    interval if has_intervals else "",
                )
            )
        self.chart.unit = metric.unit
        self.chart.show_marks(marks)
        name = metric.heading.removesuffix(", %")
        way = "" if metric.higher_is_better else " Lower is better."
        are_drawn = has_intervals and any(x.low < x.high for x in diagnosis.estimates.values())
        intervals = ", with 95 % intervals" if are_drawn else ""
        self._note.setText(f"{name} {in_layer(diagnosis)}{intervals}.{way}")
        self._group_box.setVisible(has_intervals)


class LostCard(Card):
    """Where earlier layers have gold it opens with the blame, and a link leads to the repairs."""

    def __init__(self, workspace: Workspace) -> None:
        self.chart = BarChart("Where the right answer is lost")
        self._note = label(role="muted")
        self.other = button("", self._toggle)
        self.other.setProperty("role", "link")
        self._shows_repairs = False
        super().__init__(workspace, LOST_TITLE, self.chart, self._note, row(self.other, None))

    def _toggle(self) -> None:
        self._shows_repairs = not self._shows_repairs
        if findings := self.workspace.findings.latest:
            self.show_findings(findings)

    def show_findings(self, findings: Findings) -> None:
        diagnosis = findings.diagnosis
        blames = bool(diagnosis.first_wrong) and not self._shows_repairs
        texts = diagnosis.first_wrong if blames else diagnosis.lost
        lister = text_lists.first_wrong_in if blames else text_lists.lost_at
        self.chart.show_marks(
            [
                ChartMark(
                    place_title(diagnosis, place),
                    count,
                    f"{count:,}",
                    self.lister(lister, diagnosis, place),
                    "Lists these texts.",
                    "accent" if diagnosis.places[place] >= 0 else "edge",
                )
                for place, count in texts.items()
                if count or diagnosis.places[place] < 0 or len(texts) <= _LAYERS_SHOWN
            ]
        )
        self.title.setText(FIRST_WRONG_TITLE if blames else LOST_TITLE)
        self.other.setText(f"{LOST_TITLE if blames else FIRST_WRONG_TITLE} ›")
        self.other.setVisible(bool(diagnosis.first_wrong))
        note = _on_right_input(diagnosis) if blames else lost_note(diagnosis.criterion.metric)
        self._note.setText(note or "Click a bar to list its texts.")


def _on_right_input(diagnosis: Diagnosis) -> str:
    stages = diagnosis.on_right_input.items()
    shares = [f"{name} {100 * x.right / x.texts:.1f} %" for name, x in stages if x.texts]
    return f"Right on right input: {', '.join(shares)}."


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
        diagnosis = findings.diagnosis
        metric = diagnosis.criterion.metric
        marks = [
            _rating_mark(diagnosis, name, figure, partial(self._use, findings, name))
            for name, figure in diagnosis.ratings.items()
        ]
        current = next(mark for mark in marks if mark.is_current)
        direction = 1 if metric.higher_is_better else -1
        marks.sort(key=lambda mark: -direction * round(mark.value, 12))
        foremost = sorted(marks, key=lambda mark: mark is not current)[:_RATINGS_SHOWN]
        few = [mark for mark in marks if mark in foremost]
        self.chart.titles = ("Rating", metric.heading, "Against greedy")
        self.chart.show_marks(marks if self._shows_all else few)
        self.more.setVisible(len(few) < len(marks))
        self.more.setText("Fewer" if self._shows_all else f"{len(marks) - len(few)} more ›")
        place = 1 + [round(mark.value, 12) for mark in marks].index(round(current.value, 12))
        standing = f" {shorten(diagnosis.rating, 20)} is no. {place}."
        self.title.setText(f"Which rating chooses best?{standing if place > 1 else ''}")

    def _use(self, findings: Findings, name: str) -> None:
        diagnosis = findings.diagnosis
        if name != diagnosis.rating:
            self.workspace.set_rating(
                next(own for own in diagnosis.outcomes.ratings if own.name == name)
            )
        changed = text_lists.changed_by(diagnosis, name, diagnosis.outcomes.rated[name].counts)
        self.workspace.texts_requested.emit(*changed)


def _rating_mark(
    diagnosis: Diagnosis, name: str, figure: float, pressed: Callable[[], object]
) -> ChartMark:
    metric = diagnosis.criterion.metric
    change = metric.number(figure - diagnosis.greedy, signed=True)
    is_better = (figure > diagnosis.greedy) == metric.higher_is_better
    return ChartMark(
        diagnosis.rating_title(name),
        figure,
        metric.number(figure),
        pressed,
        _USE,
        "muted" if change[0] == "0" else "good" if is_better else "bad",
        remark=change,
        is_current=name == diagnosis.rating,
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
