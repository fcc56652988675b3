"""Scoring a data set file's hypotheses, and storing the scores batch by batch."""

from __future__ import annotations

import logging
import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from aaf_desktop.agents.second_opinions.documents import words_by_id
from aaf_desktop.agents.second_opinions.scorers import Scorer, ValueToScore, find_scorer
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted, listed, shorten
from aaf_desktop.exploring.fingerprints.of_code import (
    Fingerprint,
    changed_parts,
    fingerprint_of,
    ignore_own_changes,
)
from aaf_desktop.files.places import is_shipped
from aaf_desktop.ratings.rating_catalog import builtin_rating
from aaf_desktop.sources.fields import is_cost
from aaf_desktop.stores.aafset.dataset_file import DatasetFile
from aaf_desktop.stores.runs.run_files import PathLike
from aaf_desktop.stores.store import names_dataset_file
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.named_scores import ScoreBatch, Scored, scores_by_text

_FIRST_BATCH = 16  # values; each batch may be twice the one before
_BATCH_SECONDS = 1.0
_SCORING_PER_STORING = 10

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AddedScore:
    """`scored` counts the distinct hypotheses scored now, and `kept` those that had the score."""

    name: str
    layer: str
    scored: int
    kept: int

    def __str__(self) -> str:
        what = f'the score "{self.name}" in {self.layer}'
        if not self.scored:
            return f"All {counted(self.kept, 'hypothesis', 'hypotheses')} had {what} already."
        kept = f" {self.kept:,} more had it already." if self.kept else ""
        return f"Stored {what} for {counted(self.scored, 'hypothesis', 'hypotheses')}.{kept}"


def add_score(
    path: PathLike | Dataset,
    scorer: str | Callable[..., Any],
    *,
    layer: str | int | None = None,
    name: str | None = None,
    fresh: bool = False,
    progress: Progress = quiet,
) -> AddedScore:
    """Store a further named score for each distinct hypothesis of a layer. It becomes a rating.

    Higher is better, unless the name says otherwise, as "cost" and "distance" do. Hypotheses that
    have the score keep it unless the scorer has changed, so a stopped job goes on where it was.

    Args:
        path: A `*.aafset`. An open data set stands for its file: open that again to see the score.
        scorer: "language-model[:MODEL]", "cross-encoder[:MODEL]", "similarity", or a function of
            `(value)` or `(text, value)`, also as "module:function". A function gets a hypothesis's
            `word`, `span` and `description` too, if it has parameters of those names.
        layer: By its name or its number from 0. By default, the last.
        name: The score's. By default, the scorer's.
        fresh: Score all hypotheses again.
        progress: Called with a message, the steps done and their total.

    >>> _ = data.save("spoken.aafset")
    >>> added = aaf.add_score("spoken.aafset", lambda value: -len(value), name="brevity")
    >>> added.layer, "brevity" in aaf.diagnose("spoken.aafset").ratings
    ('intent', True)
    """
    file, chosen = _dataset_file(_file_of(path)), find_scorer(scorer)
    name = (chosen.name if name is None else name).strip()
    if not name or builtin_rating(name):
        raise AafError(f'a score cannot be named "{name}"', remedy="Give another --name.")
    dataset = file.load(progress)
    if not dataset:
        raise AafError("the data set is empty", file=file.path)
    layer = dataset.layers[-1 if layer is None else dataset.depth_of(layer)]
    if chosen.needs_text and not any(map(str.strip, dataset.words)):
        cause = f"{chosen.name} compares each value with its text, and these texts have no words"
        raise AafError(cause, remedy='Import them with a "text" column, or take another scorer.')
    hypotheses = partial(_hypotheses, dataset, layer, name, chosen)
    _check_details(chosen, hypotheses)
    total, kept = _count(hypotheses(), progress)
    work = chosen.work(progress)
    fingerprint = fingerprint_of(work)
    if kept and (fresh or _is_outdated(name, file.scorer_of(layer, name), fingerprint)):
        kept = 0
    if total > kept:
        begin = partial(
            file.begin_score, layer, name, fingerprint, keep=kept > 0, reads_text=chosen.reads_text
        )
        waiting = (x for x in hypotheses() if x.asked and not (kept and x.has_score))
        try:
            writer = _BatchWriter(file, name, layer, begin)
            _score_all(chosen, waiting, writer, (kept, total), progress)
        finally:
            ignore_own_changes(work, fingerprint)
    return AddedScore(name, layer, total - kept, kept)


def _is_outdated(name: str, before: Fingerprint | None, now: Fingerprint) -> bool:
    if before is None:
        raise AafError(
            f'the data has a score "{name}" already, and does not say which scorer gave it',
            remedy="Replace it with --fresh, or give another --name.",
        )
    if changed := changed_parts(before, now):
        _log.warning('Redoing the score "%s" from before a change in %s.', name, listed(changed))
    return bool(changed)


def _file_of(given: PathLike | Dataset) -> Path:
    if isinstance(given, str | os.PathLike):
        return Path(given)
    files = {block.file for block in given.blocks} if isinstance(given, Dataset) else set()
    if len(files) != 1 or not (file := files.pop()) or not names_dataset_file(file):
        remedy = 'Save the data as NAME.aafset first, as "aaf import" does.'
        raise AafError("scores are stored in a data set file", remedy=remedy)
    return file


def _dataset_file(path: Path) -> DatasetFile:
    if path.exists() and not names_dataset_file(path):
        command = "convert" if path.is_dir() and any(path.glob("*.json")) else "import"
        output = "" if command == "convert" else "-o "
        remedy = f'Make one first: aaf {command} "{path}" {output}NAME.aafset'
        raise AafError("scores are stored in a data set file", file=path, remedy=remedy)
    if is_shipped(path):
        raise AafError("a sample cannot be changed", file=path, remedy="Score a copy of it.")
    return DatasetFile(path)


class _Hypothesis(NamedTuple):
    """All that are `alike` to the scorer. `asked` is None for a document without words."""

    text_id: str
    text: str
    alike: Sequence[Scored]
    has_score: bool
    asked: ValueToScore | None


def _hypotheses(dataset: Dataset, layer: str, name: str, scorer: Scorer) -> Iterator[_Hypothesis]:
    """Each text's distinct ones."""
    as_seen = attrgetter("value", *scorer.details)
    for block in dataset.blocks:
        documents = None if scorer.takes_ids else words_by_id(block, layer)
        texts = zip(block.ids, block.words, scores_by_text(block, layer, name), strict=True)
        for text_id, text, scores in texts:
            groups: dict[object, list[Scored]] = {}
            for hypothesis in scores:
                groups.setdefault(as_seen(hypothesis), []).append(hypothesis)
            lacking = {as_seen(x) for x, score in scores.items() if math.isnan(score)}
            values = [alike[0].value for alike in groups.values()]
            words = [documents[value] for value in values] if documents else values
            all_capitals = "".join(words).isupper()
            for (seen, alike), read in zip(groups.items(), words, strict=True):
                details = {detail: getattr(alike[0], detail) for detail in scorer.details}
                asked = ValueToScore(text, read, all_capitals, **details)
                is_readable = read or not documents
                yield _Hypothesis(
                    text_id, text, alike, seen not in lacking, asked if is_readable else None
                )


def _check_details(scorer: Scorer, hypotheses: Callable[[], Iterator[_Hypothesis]]) -> None:
    for detail in scorer.needed:
        if not any(getattr(hypothesis.alike[0], detail) for hypothesis in hypotheses()):
            raise AafError(
                f'the scorer "{scorer.name}" asks for a {detail}, and no hypothesis of this layer '
                "has one",
                remedy='Name another --layer. To get the value, call the parameter "value".',
            )


def _count(hypotheses: Iterator[_Hypothesis], progress: Progress) -> tuple[int, int]:
    """How many can be scored, and how many of those are."""
    total = kept = wordless = 0
    while some := list(islice(hypotheses, 20_000)):
        progress("Looking for what is scored")
        readable = [hypothesis.has_score for hypothesis in some if hypothesis.asked]
        total, kept = total + len(readable), kept + sum(readable)
        wordless += len(some) - len(readable)
    if wordless:
        _log.warning("No score for %s that the collection lacked.", counted(wordless, "document"))
    return total, kept


class _BatchWriter:
    """Storing rewrites a block, so batches grow while scoring is quick. A kill loses one batch.

    `begin` is called before the first batch, so a scorer that fails at once costs no old scores.
    """

    def __init__(self, file: DatasetFile, name: str, layer: str, begin: Callable[[], None]) -> None:
        self._file, self._name, self._layer = file, name, layer
        self._begin: Callable[[], None] | None = begin
        self._is_cost = is_cost(name)  # stored negated, as such a column of a table is
        self._scores: dict[tuple[str, str], dict[Scored, float]] = {}
        self._room = self._size = _FIRST_BATCH
        self._due = time.monotonic() + _BATCH_SECONDS

    def add(self, scored: Sequence[_Hypothesis], scores: Sequence[float]) -> None:
        for (text_id, text, alike, _, _), score in zip(scored, scores, strict=True):
            if not math.isfinite(score):
                cause = f'the scorer gave no finite number for "{shorten(alike[0].value)}"'
                raise AafError(cause, remedy="Give a very low number for what is impossible.")
            of_text = self._scores.setdefault((text_id, text), {})
            of_text |= dict.fromkeys(alike, -score if self._is_cost else score)
        self._room -= len(scored)
        if self._room <= 0:
            self._size *= 2
        if self._room <= 0 or time.monotonic() > self._due:
            self.store()

    def store(self) -> None:
        started, scores, self._scores = time.monotonic(), self._scores, {}
        if scores and self._begin:
            self._begin()
            self._begin = None
        if scores:
            self._file.store_scores(ScoreBatch(self._name, self._layer, scores))
        now = time.monotonic()
        self._room = self._size
        self._due = now + max(_BATCH_SECONDS, _SCORING_PER_STORING * (now - started))


def _score_all(
    scorer: Scorer,
    waiting: Iterator[_Hypothesis],
    writer: _BatchWriter,
    counts: tuple[int, int],
    progress: Progress,
) -> None:
    score, (done, total) = scorer.load(progress), counts
    try:
        while some := list(islice(waiting, scorer.at_once)):
            progress("Scoring", done, total)
            writer.add(some, score([x.asked for x in some if x.asked]))
            done += len(some)
    finally:
        writer.store()  # what was scored before an error or Ctrl+C is kept too
