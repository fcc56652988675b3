"""Which texts are listed: those that pass all filters at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.ragged import Flags, Ints
from aaf_desktop.basics.words import shorten
from aaf_desktop.measuring.errors.confusions import Confusions
from aaf_desktop.measuring.errors.error_groups import ErrorGroups
from aaf_desktop.measuring.text_columns import REFERENCE, TAG, rows_by_tag
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.views.error_summary import NOTHING, confusion_name
from aaf_desktop.views.text_lists import TextList

ALL = "All"
CONFUSION = "confusion"


class TextFilter(NamedTuple):
    """Filters of one `facet` are alternatives. One `is_biased` if it goes by results or tags."""

    title: str
    rows: Ints
    facet: str = ""
    is_biased: bool = True


def texts_with_confusion(confusions: Confusions, number: int) -> TextFilter:
    title = confusion_name(confusions.pairs[number])
    return TextFilter(title, confusions.runs_with(number), facet=CONFUSION)


def texts_in_group(groups: ErrorGroups, number: int) -> TextFilter:
    """Number 0 is the group of all texts."""
    column, group = groups.column, [groups.whole, *groups.groups][number]
    if group is groups.whole:
        return TextFilter("With gold", group.rows, facet=column.name, is_biased=False)
    facet = TAG if column.is_biased else column.name
    title = f"{facet}: {shorten(group.value) or NOTHING}"
    return TextFilter(title, group.rows, facet=facet, is_biased=column.is_biased)


def tag_lists(dataset: Dataset) -> dict[str, TextFilter]:
    """By the tags' names."""
    return {
        name: TextFilter(f"{TAG}: {name}", np.array(rows, np.int64), facet=TAG)
        for name, rows in rows_by_tag(dataset).items()
    }


@dataclass(frozen=True, eq=False)
class TextFilters:
    """`outcome` is the title of a list by outcome, and `lists` has at most one of each facet."""

    outcome: str = ""
    lists: Sequence[TextFilter] = ()

    def with_list(self, texts: TextFilter) -> TextFilters:
        return replace(self, lists=[*(x for x in self.lists if x.facet != texts.facet), texts])

    def toggled(self, title: str) -> TextFilters:
        """What pressing the button with this title does."""
        if title == ALL:
            return TextFilters()
        if any(texts.title == title for texts in self.lists):
            return replace(self, lists=[texts for texts in self.lists if texts.title != title])
        return replace(self, outcome="" if title == self.outcome else title)

    def without_results(self) -> TextFilters:
        """A confusion or a reference no longer holds under another rating or criterion."""
        return replace(self, lists=[x for x in self.lists if x.facet not in (CONFUSION, REFERENCE)])

    @property
    def follows_tags(self) -> bool:
        return any(texts.facet == TAG for texts in self.lists)

    def with_tags_of(self, dataset: Dataset) -> TextFilters:
        now = {texts.title: texts for texts in tag_lists(dataset).values()}
        kept = (x for x in self.lists if x.facet != TAG or x.title in now)
        return replace(self, lists=[now[x.title] if x.facet == TAG else x for x in kept])

    def _passing(self, count: int) -> Flags:
        times = np.zeros(count, np.int8)
        for texts in self.lists:
            times[texts.rows] += 1
        passing: Flags = times == len(self.lists)
        return passing

    def outcomes_within(self, count: int, by_outcome: Sequence[TextList]) -> list[TextList]:
        """What each list by outcome would show, beside the other filters."""
        if not self.lists:
            return list(by_outcome)
        passing = self._passing(count)
        return [texts._replace(rows=texts.rows[passing[texts.rows]]) for texts in by_outcome]

    def passing(self, count: int, outcomes_within: Sequence[TextList]) -> TextFilter:
        """Of `count` texts. The title is empty if nothing is filtered."""
        outcome = [texts for texts in outcomes_within if texts.title == self.outcome]
        active = [*self.lists, *(TextFilter(*texts) for texts in outcome)]
        return TextFilter(
            title=" and ".join(texts.title for texts in active),
            rows=outcome[0].rows if outcome else np.flatnonzero(self._passing(count)),
            is_biased=any(texts.is_biased for texts in active),
        )
