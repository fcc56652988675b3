"""A tree from rows that do not give one: those without a parent, and sets about words.

Each layer becomes an agent that looks its rows up, and the explorer combines them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from aaf_desktop.basics.ragged import Flags
from aaf_desktop.exploring.agent import Agent, SelectedHypotheses
from aaf_desktop.exploring.calls.agent_calls import Calls
from aaf_desktop.exploring.explorer import Explorer
from aaf_desktop.exploring.frontier import CallResult, PendingEntry
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import DEFAULT_BUDGET, Plan, preset_selector
from aaf_desktop.exploring.selector import Selector, Strategy
from aaf_desktop.ratings.step_ratings import Joint
from aaf_desktop.trees.entries import Layer
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet, Selection, ranked
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, Mention
from aaf_desktop.trees.nodes import Ending, LayerScale
from aaf_desktop.trees.run import IMPORTED, Entry, Run
from aaf_desktop.trees.sets import BareHypothesis, Sets

"""The pipeline of an imported run, and its strategy where the rows' parents give the tree."""

KEEPING_PRESETS = (None, "beam", "full")
"""Those under which every branch that the parents give is kept."""

_NO_MENTION = Mention("", None)


@dataclass(frozen=True)
class Combiner:
    """The rows' costs are negated already. `pruned` marks the rows at or below a pruned one."""

    rows: HypothesisRows
    layers: Sequence[LayerScale]
    pruned: Flags
    preset: str | None
    budget: int | None

    def combine(self, own: Sequence[int]) -> Run:
        """The tree of one text's rows. Until it is `finished`, a hypothesis's `ref` is its row."""
        rows = self.rows
        parents = {str(rows.parent[row]) for row in own if rows.parent[row] >= 0}
        branching = {int(rows.depth[int(row)]) for row in parents}
        layers = self.layers[: max(rows.depth[row] for row in own) + 1]
        lookups = [
            _Lookup(layer, depth, [row for row in own if rows.depth[row] == depth], rows)
            for depth, layer in enumerate(layers)
        ]
        preset = self.preset or ("full" if parents else "beam")
        by_preset = replace(preset_selector(preset).one, same_word=False)
        selectors: dict[str, Selector] = {layer.name: by_preset for layer in layers}
        if self.preset is None and lookups[-1].has_several_sets:
            selectors[layers[-1].name] = Strategy("best-first", {"count": DEFAULT_BUDGET})
        keeps = self.preset in KEEPING_PRESETS
        if keeps:
            selectors |= {layers[depth].name: _EachRow(parents) for depth in branching}
        is_given = keeps and bool(parents) and len(branching) == len(layers) - 1
        if is_given and not lookups[-1].has_several_sets:
            selectors[layers[-1].name] = Strategy("full")
        budget = self.budget or (DEFAULT_BUDGET if preset == "beam" and not is_given else None)
        pipeline = Pipeline(lookups, name=IMPORTED, rating=Joint())
        run = _RowExplorer(self, pipeline, Plan(preset, selectors, budget), parents).run()
        made = replace(run.provenance, strategy=IMPORTED if is_given else preset, timing={})
        return replace(run, provenance=made)

    def finished(self, run: Run) -> Run:
        """With the rows' own ids, their answers and their named scores."""

        def label(given: BareHypothesis) -> BareHypothesis:
            row, refs = int(given.ref), self.rows.refs
            scores = {name: float(score[row]) for name, score in self.rows.scores.items()}
            answered = given.with_answer(self.rows.answers[row] if self.rows.answers else None)
            return answered._replace(ref=refs[row] if refs else "").with_scores(scores)

        def relabelled(sets: Sets) -> Sets:
            return replace(sets, labels=list(map(label, sets.labels)))

        def level(given: Layer) -> Layer:
            return replace(
                given, offered=relabelled(given.offered), chosen=relabelled(given.chosen)
            )

        return run.with_entries(run.entries.with_levels(list(map(level, run.levels))))


def steps_before_rows(combined: Run) -> dict[int, set[tuple[str, ...]]]:
    """For each row of an unfinished tree, the ways that lead to it."""
    ways: dict[int, set[tuple[str, ...]]] = defaultdict(set)
    for depth, layer in enumerate(combined.layers):
        for entry in (Entry(combined, depth, index) for index in range(len(layer))):
            steps = entry.steps_before
            for hypothesis in (h for offered in entry.sets for h in offered.hypotheses):
                ways[int(hypothesis.ref)].add(steps)
    return ways


class _Lookup:
    """Offers a layer's rows that have no parent, or one that the branch has chosen."""

    def __init__(self, layer: LayerScale, depth: int, own: Iterable[int], rows: HypothesisRows):
        # The explorer would negate costs again.
        self.name, self.scale = layer.name, "score" if layer.scale == "cost" else layer.scale
        self.provides = str(depth)
        grouped: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for row in own:
            grouped[str(rows.parent[row]), rows.mentions.get(row, _NO_MENTION).word].append(row)
        self._sets: defaultdict[str, list[HypothesisSet]] = defaultdict(list)
        for (parent, word), group in grouped.items():
            self._sets[parent] += self._sets_of(group, word, rows)
        self.requires = [str(above) for above in range(depth)] if set(self._sets) - {"-1"} else []
        self.has_several_sets = any(len(sets) > 1 for sets in self._sets.values())

    def _sets_of(self, own: list[int], word: str, rows: HypothesisRows) -> Iterator[HypothesisSet]:
        """A word that stands at several places in the text has a set for each."""
        span_of = {row: rows.mentions.get(row, _NO_MENTION).span for row in own}
        spans = [span for span in dict.fromkeys(span_of.values()) if span]
        apart = len(spans) > 1 and all(span_of.values())
        for span in spans if apart else [spans[0] if spans else None]:
            hypotheses = tuple(
                Hypothesis(
                    rows.values[row],
                    float(rows.confidence[row]),
                    rows.descriptions[row] if rows.descriptions else "",
                    str(row),
                )
                for row in own
                if not apart or span_of[row] == span
            )
            yield HypothesisSet(hypotheses, word or self.name, word or None, span)

    def __call__(self, *above: SelectedHypotheses) -> tuple[HypothesisSet, ...]:
        parents = ["-1", *(h.ref for chosen in above for h in chosen)]
        return tuple(found for parent in parents for found in self._sets.get(parent, ()))


@dataclass(frozen=True)
class _EachRow:
    """Every row of a set with parents in it is a branch, in which other sets keep their best."""

    parents: set[str]

    def _branching(self, sets: Sequence[HypothesisSet]) -> list[bool]:
        found = [any(h.ref in self.parents for h in offered.hypotheses) for offered in sets]
        return found if any(found) else [True] * len(sets)

    def select(self, sets: Sequence[HypothesisSet]) -> Iterator[Selection]:
        branching = self._branching(sets)
        rest = [
            () if own else ranked(s.hypotheses)[:1] for s, own in zip(sets, branching, strict=True)
        ]
        for position, offered in enumerate(sets):
            for hypothesis in offered.hypotheses if branching[position] else ():
                yield (*rest[:position], (hypothesis,), *rest[position + 1 :])

    def count(self, sets: Sequence[HypothesisSet]) -> int:
        return sum(1 for _ in self.select(sets))

    def spec(self) -> dict[str, Any]:
        return {"name": "rows with children"}


class _Ended(CallResult):
    """The answer at a leaf, which offers nothing."""


class _RowCalls(Calls):
    """Ends a path where no later layer has rows for it, or where `final` says so."""

    def __init__(
        self,
        lookups: Sequence[Agent],
        report: Callable[[], None],
        combiner: Combiner,
        parents: set[str],
    ) -> None:
        super().__init__(lookups, report)
        self._lookups, self._combiner, self._parents = lookups, combiner, parents

    def _answer(self, entry: PendingEntry, keep: bool) -> CallResult:
        rows, inputs = self._combiner.rows, entry.inputs[1:]
        last = [h.ref for taken in entry.selection for h in taken]
        is_said = rows.final is not None and self._parents.isdisjoint(last)
        is_final = is_said and rows.final is not None and any(rows.final[int(n)] for n in last)
        later = self._lookups[entry.depth :]
        if not entry.depth or (not is_final and any(lookup(*inputs) for lookup in later)):
            answer = super()._answer(entry, keep)
            if answer.has_failed:
                raise self.failures[0]
            return answer if answer.sets else CallResult()
        if any(self._combiner.pruned[int(h.ref)] for chosen in inputs for h in chosen):
            return _Ended(note=Ending.PRUNED.note)
        is_complete = is_final or not rows.layers_are_named or entry.depth == len(rows.layers)
        return _Ended(note="" if is_complete else Ending.NOT_EXPANDED.note)


class _RowExplorer(Explorer):
    """The rows say where a path ends, and it passes over a layer that has none for it."""

    def __init__(self, combiner: Combiner, pipeline: Pipeline, plan: Plan, parents: set[str]):
        super().__init__("-", pipeline, plan)  # the rows were made from the text; it is not needed
        self._calls = _RowCalls(pipeline.agents, self._report, combiner, parents)
        self._going_on, self._last_branches = set(range(len(pipeline.agents))), True

    def _stays_whole(self, entry: PendingEntry) -> bool:
        return False

    def _selections(self, entry: PendingEntry, selector: Selector) -> Iterator[Selection]:
        if entry.answer.sets:
            return super()._selections(entry, selector)
        return iter(() if isinstance(entry.answer, _Ended) else [()])
