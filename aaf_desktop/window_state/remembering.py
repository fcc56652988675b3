"""From what is open to what is remembered of it, and back."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.ratings.held_out import itself
from aaf_desktop.ratings.layer_ratings import Weighted, with_over
from aaf_desktop.ratings.rating import Rating
from aaf_desktop.ratings.saved_ratings import find_rating, from_stored_form, stored_form
from aaf_desktop.trees.gold.judgments import Judgment, Judgments, Subject, as_judgment, subject
from aaf_desktop.trees.text_ids import TextId, TextKey
from aaf_desktop.window_state.criterion_choice import CriterionChoice
from aaf_desktop.window_state.open_data import OpenData, load_data
from aaf_desktop.window_state.remembered_work import GoldCorrection, RememberedWork

_log = logging.getLogger(__name__)


class RestoredWork(NamedTuple):
    data: OpenData
    position: int
    choice: CriterionChoice
    rating: Rating | None


def remember_work(work: RestoredWork, tab: str) -> RememberedWork:
    data, position, choice, rating = work
    return RememberedWork(
        sources=tuple(map(str, data.sources)),
        gold_file=str(data.gold_file) if data.gold_file else None,
        gold_is_references=data.gold_is_references,
        corrections=tuple(_corrections(data)),
        choice=choice,
        rating=_remembered(rating) if rating else None,
        counts_offered=getattr(rating and itself(rating), "over", None) == "offered",
        text_id=data.dataset.ids[position],
        variant=next(own.name for own in data.variants if own.row_of(position) is not None),
        tab=tab,
    )


def _remembered(rating: Rating) -> object:
    """Weights may be unsaved. Any other rating is found by its name."""
    return stored_form(rating) if isinstance(itself(rating), Weighted) else rating.name


def _corrections(data: OpenData) -> Iterator[GoldCorrection]:
    if data.gold_file is None:
        return
    for key, given in data.dataset.judgments.by_text.items():
        if given is (in_file := data.judgments_in_file.by_text.get(key, {})):
            continue
        text_id, words = (None, key) if isinstance(key, str) else (key.id, key.words)
        for about, own in given.items():
            if (judgment := as_judgment(own)).made_by == "person" and own != in_file.get(about):
                yield GoldCorrection(
                    text_id,
                    words,
                    about.layer,
                    about.word,
                    about.value,
                    about.after,
                    judgment.verdict,
                )


def restore_work(work: RememberedWork, progress: Progress = quiet) -> RestoredWork | None:
    """As much as is still there. A notice names each thing that is not."""
    data = load_data([*map(Path, work.sources)], progress, on_error=_say_lost)
    if data is None:
        return None
    if work.gold_file:
        try:
            data = data.with_gold_from(Path(work.gold_file), is_references=work.gold_is_references)
            data = data.with_judgments(_corrected(data.dataset.judgments, work.corrections))
        except AafError as error:
            _log.warning(
                "The data's own gold is used, since the gold of last time is gone: %s", error
            )
    variant = next((own for own in data.variants if own.name == work.variant), data.variants[0])
    position = int(variant.positions[variant.dataset.positions.get(work.text_id, 0)])
    run, rating = data.dataset[position], None
    run.prepare()
    try:
        if isinstance(work.rating, str):
            rating = find_rating(work.rating, run)
        elif work.rating:
            rating = from_stored_form(work.rating)
    except AafError as error:
        _say_lost(error)
    if rating and work.counts_offered:
        rating = with_over(rating, "offered")
    return RestoredWork(data, position, work.choice, rating)


def _say_lost(error: AafError) -> None:
    _log.warning("Not all of your last work came back: %s", error)


def _corrected(gold: Judgments, corrections: Sequence[GoldCorrection]) -> Judgments:
    changes: dict[TextKey, dict[Subject, Judgment]] = {}
    for own in corrections:
        key = own.words if own.text_id is None else TextId(own.text_id, own.words)
        about = subject(own.layer, own.word, own.value, own.after)
        changes.setdefault(key, {})[about] = Judgment(own.verdict, "person")
    return gold.changed(changes)
