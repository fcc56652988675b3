"""An evaluation: measured runs, their gold standard and the method, checked against each other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from aaf_desktop.analysis.cohorts import Cohort, Family, families_of
from aaf_desktop.analysis.measures import Measured, Method
from aaf_desktop.model.errors import AafError, suggest
from aaf_desktop.model.judgments import Judgments, Subject
from aaf_desktop.model.run import Run
from aaf_desktop.model.words import counted, keyword


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`load` gives the whole run again, for the few jobs that need every path."""

    runs: Sequence[Measured]
    judgments: Judgments
    method: Method
    load: Callable[[Measured], Run]

    @cached_property
    def families(self) -> list[Family]:
        """The pipelines of which something is judged."""
        return [family for family in families_of(self.runs, self.judgments) if family.layers]

    @cached_property
    def unjudged(self) -> dict[str, set[Subject]]:
        """For every text, what some run offers and no verdict covers."""
        subjects: dict[str, set[Subject]] = defaultdict(set)
        for run in self.runs:
            subjects[run.text] |= run.unjudged
        return dict(subjects)

    @property
    def coverage(self) -> str:
        """How much is judged, in a sentence."""
        judged = len({run.text for run in self.runs if run.reach})
        missing = sum(map(len, self.unjudged.values()))
        left = counted(missing, "hypothesis", "hypotheses") if missing else "no hypothesis"
        return f"{judged:,} of {counted(len(self.unjudged), 'text')} judged; {left} unjudged."

    def compared(self, family: Family) -> list[Cohort]:
        """The chosen strategies among those of a pipeline."""
        wanted = set(map(keyword, self.method.strategies))
        return [cohort for cohort in family.explored if not wanted or wanted & _names(cohort)]

    def check(self) -> None:
        """Refuse choices that apply to no run."""
        if not self.families:
            remedy = "Give the judgments made for this pipeline. Layers count from 0."
            raise AafError("the judgments are for other layers than the runs have", remedy=remedy)
        cohorts = [cohort for family in self.families for cohort in family.explored]
        for name in self.method.strategies:
            if not any(keyword(name) in _names(cohort) for cohort in cohorts):
                remedy = suggest(name, (cohort.name for cohort in cohorts))
                raise AafError(f'no judged run explores with the strategy "{name}"', remedy=remedy)
        for rating in self.method.ratings:
            if not any(rating.name in run.chosen for run in self.runs if run.reach):
                remedy = "Choose another rating."
                raise AafError(f'the rating "{rating.name}" fits none of the runs', remedy=remedy)


def _names(cohort: Cohort) -> set[str]:
    return {keyword(cohort.name), keyword(cohort.strategy or cohort.name)}
