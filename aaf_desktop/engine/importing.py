"""From n-best lists to runs. Each layer becomes an agent that looks its rows up."""

from __future__ import annotations

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from aaf_desktop.engine.agent import Chosen
from aaf_desktop.engine.explorer import explore
from aaf_desktop.engine.pipeline import Pipeline
from aaf_desktop.engine.plan import DEFAULT_BUDGET, Plan, preset_selector
from aaf_desktop.engine.strategy import Selector
from aaf_desktop.files.judgments import update_judgments
from aaf_desktop.files.nbest import FIELDS, OTHER_NAMES, NBest, Row, TextRows, parse_nbest
from aaf_desktop.files.runs import save_run_in
from aaf_desktop.files.tables import Records, read_table, records_of
from aaf_desktop.files.text import first_text, reading
from aaf_desktop.model.hypothesis import Hypothesis, HypothesisSet, Selection, ranked
from aaf_desktop.model.judgments import Judgments, Subject, Verdict, subject, text_key
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.run import Run, Scale
from aaf_desktop.model.words import counted, keyword

IMPORTED = "imported"
"""The pipeline of an imported run, and its strategy where the rows' parents give the tree."""

_FROM_COLUMN = 'Labels come from the "correct" column of the imported table.'
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Imported:
    """One run per text, and the gold that the `correct` column gave."""

    runs: list[Run]
    gold: Judgments

    def save(self, folder: str | os.PathLike[str], *, progress: Progress = quiet) -> list[Path]:
        """Write the runs, with the gold beside them, and return the runs' paths."""
        paths = []
        for position, run in enumerate(self.runs):
            progress("Saving", position, len(self.runs))
            paths.append(save_run_in(run, Path(folder)))
        if self.gold:
            gold = self.gold
            update_judgments(paths[0], gold.texts, gold.origin, model_labelled=gold.model_labelled)
        return paths


def read_rows(path: Path, columns: Iterable[str] = ()) -> Records:
    others = [name for names in OTHER_NAMES.values() for name in names]
    return read_table(path, known=[*FIELDS, *others, *filter(None, map(keyword, columns))])


def import_hypotheses(
    source: str | os.PathLike[str] | Iterable[Mapping[str, Any]],
    *,
    columns: Mapping[str, str] | None = None,
    scales: Mapping[str, str | None] | None = None,
    preset: str | None = None,
    budget: int | None = None,
    progress: Progress = quiet,
) -> Imported:
    """Make runs from CSV, JSON Lines or dicts with one row per hypothesis.

    `columns` maps our field names to the table's. `scales` declares a layer a "probability", a
    "log-probability" or a "cost". `preset` combines the layers that no row names as a parent:
    by default `beam`, or `full` in a text with parents, so that no given branch is pruned.
    """
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    with reading(path) if path else nullcontext():
        progress("Reading")
        if isinstance(source, str | os.PathLike):
            records = read_rows(Path(source), (columns or {}).values())
        else:
            records = records_of(source)
        table = parse_nbest(records, columns, scales)
        runs = []
        for position, text in enumerate(table.texts):
            progress("Building trees", position, len(table.texts))
            runs.append(text_run(table, text, preset, budget))
        title = first_text(path).lstrip("\ufeff").partition("\n")[0].strip() if path else ""
    return Imported(runs, _gold(table, title.lstrip("# ") if title.startswith("#") else ""))


def import_file(
    path: Path, folder: Path, *, progress: Progress = quiet, **options: Any
) -> list[Path]:
    return import_hypotheses(path, progress=progress, **options).save(folder, progress=progress)


def text_run(table: NBest, text: TextRows, preset: str | None, budget: int | None = None) -> Run:
    parents = {row.parent for row in text.rows if row.parent}
    branching = {row.depth for row in text.rows if row.id in parents}
    layers = list(table.layers.items())[: max(row.depth for row in text.rows) + 1]
    agents = [
        _Lookup(name, scale, depth, [row for row in text.rows if row.depth == depth])
        for depth, (name, scale) in enumerate(layers)
    ]
    preset = Plan(preset or ("full" if parents else "beam")).preset or ""
    by_preset = replace(preset_selector(preset).one, same_word=False)
    selectors: dict[str, Selector] = {
        name: _RowsWithChildren(parents) if depth in branching else by_preset
        for depth, (name, _) in enumerate(layers)
    }
    given = bool(parents) and len(branching) == len(layers) - 1
    if preset == "beam" and not given:
        budget = budget or DEFAULT_BUDGET
    plan = Plan(preset, selectors, budget)
    run = explore(text.text, Pipeline(agents, name=IMPORTED), plan, text_id=text.id)
    made = replace(run.provenance, strategy=IMPORTED if given else preset, timing={})
    return replace(run, provenance=made)


class _Lookup:
    """Offers a layer's rows that have no parent, or one that the branch has chosen."""

    def __init__(self, name: str, scale: Scale | None, depth: int, rows: Iterable[Row]) -> None:
        self.name, self.scale = name, scale
        self.provides = str(depth)
        grouped: defaultdict[tuple[str, str | None], list[Row]] = defaultdict(list)
        for row in rows:
            grouped[row.parent, row.word].append(row)
        self._sets: defaultdict[str, list[HypothesisSet]] = defaultdict(list)
        for (parent, _), group in grouped.items():
            self._sets[parent] += self._sets_of(group)
        self.requires = [str(above) for above in range(depth)] if set(self._sets) - {""} else []

    def _sets_of(self, rows: Sequence[Row]) -> Iterator[HypothesisSet]:
        """A word that stands at several places in the text has a set for each."""
        spans = list(dict.fromkeys(row.span for row in rows if row.span))
        apart = len(spans) > 1 and all(row.span for row in rows)
        for span in spans if apart else [spans[0] if spans else None]:
            hypotheses = tuple(
                Hypothesis(row.value, row.confidence, row.description, row.id)
                for row in rows
                if not apart or row.span == span
            )
            yield HypothesisSet(hypotheses, rows[0].word or self.name, rows[0].word, span)

    def __call__(self, *above: Chosen) -> tuple[HypothesisSet, ...]:
        parents = ["", *(h.ref for chosen in above for h in chosen if h.ref)]
        return tuple(found for parent in parents for found in self._sets.get(parent, ()))


@dataclass(frozen=True)
class _RowsWithChildren:
    parents: set[str]

    def select(self, sets: Sequence[HypothesisSet]) -> Iterator[Selection]:
        """A set in which no row has children keeps its best in every branch."""
        rest = [() if self.count([s]) else ranked(s.hypotheses)[:1] for s in sets]
        for position, offered in enumerate(sets):
            for hypothesis in offered.hypotheses:
                if hypothesis.ref in self.parents:
                    yield (*rest[:position], (hypothesis,), *rest[position + 1 :])

    def count(self, sets: Sequence[HypothesisSet]) -> int:
        return sum(h.ref in self.parents for s in sets for h in s.hypotheses)

    def spec(self) -> dict[str, Any]:
        return {"name": "rows with children"}


def _gold(table: NBest, comment: str) -> Judgments:
    """A comment above the header says where the labels come from."""
    texts: dict[str, dict[Subject, Verdict]] = {}
    conflicts = set()
    for text in table.texts:
        for row in text.rows:
            if row.correct:
                verdicts = texts.setdefault(text_key(text.text), {})
                key = subject(row.depth, row.word, row.value)
                if verdicts.setdefault(key, row.correct) != row.correct:
                    conflicts.add((text.id, key))
                    verdicts[key] = max(verdicts[key], row.correct)
    if conflicts:
        _log.warning(
            "%s marked differently in different rows. A value has one class per text, layer and "
            "word, so the best was taken.",
            counted(len(conflicts), "value is", "values are"),
        )
    return Judgments(texts, f"{_FROM_COLUMN} {comment}".strip(), "model-labelled" in comment)
