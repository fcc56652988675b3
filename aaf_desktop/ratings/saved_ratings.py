"""Ratings by name: built in, saved by the user, or plugged in."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from aaf_desktop.basics.errors import AafError, suggest, wrong_type
from aaf_desktop.basics.plugins import load_plugin, plugin_names
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.decoding import reading
from aaf_desktop.files.json_files import check_envelope, envelope, read_json, typed, write_json
from aaf_desktop.files.outputs import json_kind
from aaf_desktop.files.places import data_folder
from aaf_desktop.files.writing import file_stem
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.ratings.agreement_ratings import Vote
from aaf_desktop.ratings.calibration import Calibration
from aaf_desktop.ratings.held_out import Fold, HeldOutRating, changed_throughout
from aaf_desktop.ratings.layer_ratings import STANDARD, RatedOver, Weighted, with_over
from aaf_desktop.ratings.learned.learned_rating import LearnedRating, learned_from_spec
from aaf_desktop.ratings.rating import FunctionRating, Rating
from aaf_desktop.ratings.rating_catalog import (
    StoredFold,
    builtin_names,
    builtin_rating,
    compared_ratings,
    default_rating,
    rating_from_spec,
    rating_spec,
    ratings_for,
    with_criterion,
)
from aaf_desktop.ratings.step_ratings import NamedScore
from aaf_desktop.stores.runs.run_files import PathLike
from aaf_desktop.trees.dataset import Dataset, block_of
from aaf_desktop.trees.run import Run

VERSION = 3  # 1 held weights and 2 a learned rating; 3 holds either, with its folds
RATING_FILE = json_kind("a rating", "rating")


class _HasRating(Protocol):
    """As what `learn` returns has."""

    @property
    def rating(self) -> Rating: ...


GivenRating = PathLike | Rating | _HasRating | Callable[[Run], Any]
"""A name, a file, a rating, or a function that gives one number per path of a run."""


def _saved_path(name: str) -> Path:
    return data_folder() / "ratings" / f"{file_stem(name.strip().casefold())}.json"


def _is_taken(name: str) -> bool:
    return not name.strip() or builtin_rating(name) is not None or name.lower() == "all"


def check_rating_name(name: str) -> None:
    if _is_taken(name):
        raise AafError(f'a rating cannot be named "{name}"', remedy="Choose another name.")


def name_for_file(path: Path | None) -> str:
    """What to call a learned rating that is saved there."""
    stem = path.name.partition(".")[0] if path else ""
    return "learned" if _is_taken(stem) or stem.lower() == "rating" else stem


def renamed(rating: Rating, name: str) -> Rating:
    def named(part: Rating) -> Rating:
        if isinstance(part, Weighted):
            return replace(part, title=name)
        return replace(part, name=name) if isinstance(part, LearnedRating) else part

    return changed_throughout(rating, named)


def stored_form(rating: Rating) -> Any:
    """A rating with all its weights and folds, as JSON data. A built-in one is its name."""
    if not isinstance(rating, HeldOutRating):
        return rating.spec() if isinstance(rating, LearnedRating) else rating_spec(rating)
    folds = [{"texts": x.texts, "rating": x.rating and stored_form(x.rating)} for x in rating.folds]
    stored = stored_form(rating.whole) | {"folds": folds}
    if rating.calibration:
        stored["calibration"] = asdict(rating.calibration, dict_factory=_without_unused)
    return stored


def _without_unused(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in pairs if value or key not in ("setting", "replayed")}


@dataclass(frozen=True)
class _StoredFolds:
    folds: tuple[StoredFold, ...] | None = None
    calibration: Calibration | None = None
    learnt_from: str = ""  # version 2


def from_stored_form(form: Mapping[str, Any]) -> Rating:
    whole, stored = _weights_from({**form, "folds": None}), typed(form, _StoredFolds)
    if stored.learnt_from:
        return HeldOutRating(whole, (Fold(stored.learnt_from, None),))
    if stored.folds is None:
        return whole
    rating = HeldOutRating(whole, tuple(Fold(x.texts, _fold_from(x.rating)) for x in stored.folds))
    return _calibrated(rating, stored.calibration) if stored.calibration else rating


def _calibrated(rating: HeldOutRating[Rating], calibration: Calibration) -> Rating:
    """A kept VOTE must count the same results as when it was calibrated."""
    whole = rating.whole
    if not isinstance(whole, LearnedRating) or len(calibration.folds) != len(rating.folds):
        raise AafError("a calibration needs a learned rating with the same folds")
    if isinstance(whole.plain, Vote):
        criterion = Criterion(depth=calibration.depth, normalise=calibration.normalise)
        whole = replace(whole, plain=with_criterion(whole.plain, criterion))
    return replace(rating, whole=whole, calibration=calibration)


def _weights_from(form: Any, *, is_fold: bool = False) -> Rating:
    if isinstance(form, Mapping) and form.get("kind") == "learned":
        return learned_from_spec(form, is_fold=is_fold)
    return rating_from_spec(form)


def _fold_from(form: Any) -> Rating | None:
    """A fold in which nothing beat the runs' own rating has only the name of that."""
    if isinstance(form, str):
        return builtin_rating(form) or NamedScore(form)
    return None if form is None else _weights_from(form, is_fold=True)


def save_rating(rating: Rating, path: Path | None = None) -> Path:
    """Of weights or a learned rating. Without a path, it goes among the user's, by its name."""
    check_rating_name(rating.name)
    path = path or _saved_path(rating.name)
    write_json(path, envelope("rating", VERSION) | stored_form(rating))
    return path


def read_rating(path: Path) -> Rating:
    with reading(path):
        document = read_json(path)
        check_envelope(document, "rating", VERSION)
        return from_stored_form(document)


def saved_ratings() -> list[Rating]:
    """The user's ratings. A damaged one is passed over here, and explained when it is named."""
    ratings = []
    for path in sorted((data_folder() / "ratings").glob("*.json")):
        try:
            ratings.append(read_rating(path))
        except AafError:
            continue
    return ratings


def find_rating(name: PathLike, runs: Dataset | Run | None = None) -> Rating:
    """Look up a rating.

    Args:
        name: That of a built-in or saved rating or of a named score, a rating's file, or
            `module:function`.
        runs: A data set or a run, whose own rating and named scores are then found too.

    >>> aaf.find_rating("joint").name
    'JOINT'
    """
    name = os.fspath(name)
    if rating := builtin_rating(name):
        return rating
    if _saved_path(name).is_file():
        return read_rating(_saved_path(name))
    of_runs = _ratings_of(runs) if runs else []
    if rating := next((x for x in of_runs if keyword(x.name) == keyword(name)), None):
        return rating
    if name.lower().endswith((".json", ".json.gz")):
        return read_rating(Path(name))
    if plugin := load_plugin("ratings", name):
        return plugin if isinstance(plugin, Rating) else FunctionRating(plugin, name)
    known = [*(rating.name for rating in (*of_runs, *saved_ratings())), *builtin_names()]
    remedy = suggest(name, known + plugin_names("ratings"))
    raise AafError(f'there is no rating "{name}"', remedy=remedy)


def _ratings_of(runs: Dataset | Run) -> list[Rating]:
    """Runs that name different ratings are asked one of each kind."""
    if isinstance(runs, Run):
        return ratings_for(block_of(runs))
    kinds = {repr(block.provenance.rating): block for block in runs.blocks}
    return [*compared_ratings(runs, Criterion()), *map(default_rating, kinds.values())]


def as_rating(given: GivenRating, runs: Dataset | Run | None = None) -> Rating:
    if isinstance(given, str | os.PathLike):
        return find_rating(given, runs)
    if isinstance(given, Rating):
        return given
    if isinstance(learnt := getattr(given, "rating", None), Rating):
        return learnt
    if not callable(given):
        raise wrong_type(given, "a rating", "its name or file, or a function of a run")
    return FunctionRating(given, getattr(given, "__name__", "own"))


def rating_list(given: Any) -> list[Any]:
    """Where several ratings may be given, one need not be wrapped in a list."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def chosen_ratings(name: str | None, run: Run, over: RatedOver | None = None) -> list[Rating]:
    """What `--rating` means: no name is the run's own, and "all" is EAGLE's ten."""
    if name and name.lower() == "all":
        return [with_over(rating, over) for rating in STANDARD]
    return [with_over(find_rating(name, run) if name else default_rating(block_of(run)), over)]
