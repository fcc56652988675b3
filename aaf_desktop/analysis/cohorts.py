"""Sorts measured runs into those that may be averaged together: same layers, same strategy."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from aaf_desktop.analysis.measures import Measured
from aaf_desktop.model.judgments import Judgments
from aaf_desktop.model.words import natural_key


@dataclass(frozen=True, eq=False)
class Cohort:
    """The runs of one pipeline under one strategy. `strategy` is None where they name none."""

    name: str
    strategy: str | None
    runs: Sequence[Measured]

    @property
    def is_baseline(self) -> bool:
        return self.runs[0].is_baseline

    @cached_property
    def judged(self) -> list[Measured]:
        return [run for run in self.runs if run.reach]

    @cached_property
    def ratings(self) -> list[str]:
        return list(dict.fromkeys(name for run in self.judged for name in run.outcomes))

    @cached_property
    def chosen(self) -> Sequence[str]:
        """The chosen ratings; where the runs differ in them, those of most runs."""
        choices = Counter(tuple(run.chosen) for run in self.judged or self.runs)
        return choices.most_common(1)[0][0]


@dataclass(frozen=True, eq=False)
class Family:
    """The cohorts of one pipeline, the baseline first. `layers` has the judged ones, by depth."""

    name: str
    layers: Mapping[int, str]
    cohorts: Sequence[Cohort]

    @property
    def runs(self) -> list[Measured]:
        return [run for cohort in self.cohorts for run in cohort.runs]

    @property
    def baseline(self) -> Cohort | None:
        return next((c for c in self.cohorts if c.is_baseline and c.judged), None)

    @property
    def explored(self) -> list[Cohort]:
        return [cohort for cohort in self.cohorts if cohort.judged and not cohort.is_baseline]

    @property
    def widest(self) -> Cohort:
        """The cohort with most to say: most texts that branch, then most paths."""
        return max(
            self.cohorts,
            key=lambda cohort: (
                len({run.text for run in cohort.judged if run.paths > 1}),
                sum(run.paths for run in cohort.judged),
            ),
        )


def families_of(runs: Sequence[Measured], judgments: Judgments) -> list[Family]:
    """The one with most judged runs comes first."""
    members: dict[tuple[str, ...], list[Measured]] = defaultdict(list)
    layouts = _layouts(runs)
    for run in runs:
        members[layouts[run.layers]].append(run)
    ordered = sorted(members.values(), key=lambda own: -sum(bool(run.reach) for run in own))
    names = _distinct_names([_pipeline_name(own) for own in ordered])
    return [
        Family(name, _judged_layers(own, judgments), _cohorts(own))
        for name, own in zip(names, ordered, strict=True)
    ]


def _layouts(runs: Sequence[Measured]) -> dict[tuple[str, ...], tuple[str, ...]]:
    """For each list of layers, the one that stands for its pipeline.

    A tree that ended early belongs with the full ones. EAGLE's files name no pipeline, and its
    agents were renamed over time, so those go together if they are equally deep.
    """
    ours = {run.layers for run in runs if run.provenance.product_version}
    leaders: dict[tuple[str, ...], tuple[str, ...]] = {}
    for layers in sorted({run.layers for run in runs}, key=lambda own: (-len(own), own)):
        alike = (
            leader
            for other, leader in leaders.items()
            if other[: len(layers)] == layers
            or (len(other) == len(layers) and not ours & {other, layers})
        )
        leaders[layers] = next(alike, layers)
    return leaders


def _pipeline_name(runs: Sequence[Measured]) -> str:
    named = (run.provenance.pipeline for run in runs if run.provenance.pipeline)
    deepest = max(runs, key=lambda run: len(run.layers))
    return next(named, ", ".join(deepest.layers))


def _judged_layers(runs: Sequence[Measured], judgments: Judgments) -> dict[int, str]:
    depths = {key.layer for text in {run.text for run in runs} for key in judgments.of(text)}
    titles: dict[int, dict[str, None]] = defaultdict(dict)
    for layers in dict.fromkeys(run.layers for run in runs):
        for depth, title in enumerate(layers):
            titles[depth][title] = None
    judged = sorted(depths & titles.keys())
    names = _distinct_names([" / ".join(titles[depth]) for depth in judged])
    return dict(zip(judged, names, strict=True))


def _cohorts(runs: Iterable[Measured]) -> list[Cohort]:
    members: dict[tuple[str, str, str], list[Measured]] = defaultdict(list)
    for run in runs:
        members[_strategy_key(run)].append(run)
    budgets = Counter(name for name, _ in {key[:2] for key in members})
    keys = sorted(members, key=lambda k: (not members[k][0].is_baseline, natural_key(" ".join(k))))
    names = _distinct_names(
        [
            f"{name} (budget {budget})" if budget and budgets[name] > 1 else name
            for name, budget, _ in keys
        ]
    )
    return [
        Cohort(name, members[key][0].provenance.strategy, members[key])
        for name, key in zip(names, keys, strict=True)
    ]


def _strategy_key(run: Measured) -> tuple[str, str, str]:
    """Name, budget and, since "custom" may be anything, the strategies of its layers."""
    if run.is_baseline:
        return "none", "", ""
    name, parameters = run.provenance.strategy or "unnamed", run.provenance.parameters
    layers = parameters.get("layers") if name == "custom" else None
    return name, str(parameters.get("budget") or ""), json.dumps(layers, default=str)


def _distinct_names(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
