"""What becomes of a data set when runs are added to it. Both stores only write the outcome."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from aaf_desktop.basics.words import counted, listed, shorten
from aaf_desktop.stores.adding.annotation_merging import SET_ASIDE
from aaf_desktop.stores.adding.gold_merging import AddedJudgments
from aaf_desktop.stores.adding.numbering import numbered_after
from aaf_desktop.stores.adding.score_origins import (
    joined_score_origins,
    origins_of,
    with_kept_scores,
)
from aaf_desktop.trees.dataset import NOT_RANKED, Block, Dataset, ScoreOrigin
from aaf_desktop.trees.gold.corrections import uncorrected
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.text_ids import TextId, TextKey, text_key

RunKey = tuple[TextKey, str]
"""A text and a strategy. A run replaces the earlier ones with its key."""

_log = logging.getLogger(__name__)


class Saved(NamedTuple):
    """For each run that was added, the id that it got, and its file."""

    ids: Sequence[str]
    files: list[Path]


class Order(NamedTuple):
    """Runs by their positions. The first `reliable` of them stand as their sources had them."""

    positions: list[int]
    reliable: int


@dataclass(frozen=True)
class Change:
    """`order` has all runs that the store will hold. Those of `added` follow the stored ones.

    `added` is the source with the ids that it got. `displaced` are the texts whose id passes to
    other words, and `dropped` maps those that go to their ids. `missing` counts the texts that
    the source lacks.
    """

    order: Order
    score_origins: Sequence[ScoreOrigin]
    added: Dataset
    replaced: Sequence[str]
    displaced: Sequence[TextId]
    missing: int
    dropped: Mapping[TextKey, str]

    @property
    def unreferenced(self) -> set[str]:
        """The ids whose stored references go."""
        return {*self.dropped.values(), *(key.id for key in self.displaced)}

    @property
    def references(self) -> References:
        """As they were imported. Their corrections travel among the annotations."""
        return uncorrected(self.added.references, self.added.annotations.by_text)

    @property
    def judgments(self) -> AddedJudgments:
        return AddedJudgments(
            self.added.judgments, supersedes=True, displaced=self.displaced, dropped=self.dropped
        )

    def report(self, store: Path) -> None:
        if self.replaced:
            others = [f'{key.id} was "{shorten(key.words, 40)}"' for key in self.displaced]
            changed = f" The words differ: {listed(others)}." if others else ""
            earlier = counted(len(self.replaced), "earlier run")
            _log.warning(
                "Replaced %s in %s: %s.%s", earlier, store.name, listed(self.replaced), changed
            )
        texts = counted(self.missing, "text")
        if self.dropped:
            _log.warning("Dropped %s of %s that the source lacks.", texts, store.name)
        elif self.missing:
            _log.warning(
                "Kept %s of %s that the source lacks; --drop-missing drops such texts.",
                texts,
                store.name,
            )


def run_keys(blocks: Sequence[Block]) -> list[RunKey]:
    return [(key, block.provenance.strategy or "") for block in blocks for key in block.keys]


def change_for(stored: Dataset, reliable: int, source: Dataset, *, drop_missing: bool) -> Change:
    """A run takes the place of the one that it replaces, and the others follow the stored ones."""
    known = dict(zip(stored.ids, stored.words, strict=True))
    for key in stored.judgments.by_text:  # a dropped text keeps what people said of it
        if isinstance(key, TextId):
            known.setdefault(key.id, key.words)
    for text_id, annotated in stored.annotations.by_text.items():
        if not text_id.startswith(SET_ASIDE):
            known.setdefault(text_id, annotated.words)
    new = numbered_after(known, source if drop_missing else _without_stand_ins(source, stored))
    if not known:  # the usual case, and large sources are spared the rest
        return Change(
            order=Order(list(range(len(new))), len(new) if new.order_is_reliable else 0),
            score_origins=joined_score_origins(origins_of(new)),
            added=new,
            replaced=(),
            displaced=(),
            missing=0,
            dropped={},
        )
    stored_runs, new_runs = run_keys(stored.blocks), run_keys(new.blocks)
    texts = {text for text, _ in new_runs}
    missing = {text: stored.ids[n] for n, (text, _) in enumerate(stored_runs) if text not in texts}
    dropped = missing if drop_missing else {}
    runs = [*stored_runs, *new_runs]
    order = _places(stored_runs, reliable, new_runs, set(dropped))
    if new.order_is_reliable:
        placed = [runs[position] for position in order.positions]
        better = ordered_like(new_runs, placed, order.reliable, may_insert=not new.numbered_ids)
        order = Order([order.positions[n] for n in better.positions], better.reliable)
    new_positions = {run: position for position, run in enumerate(new_runs)}
    successors = {
        n: new_positions[run] for n, run in enumerate(stored_runs) if run in new_positions
    }
    origins = origins_of(stored)
    for origin in origins if successors else ():
        new = replace(new, blocks=with_kept_scores(new, stored, successors, origin))
    return Change(
        order=order,
        score_origins=joined_score_origins([*origins, *origins_of(source)]),
        added=new,
        replaced=[stored.ids[position] for position in successors],
        displaced=[
            TextId(text_id, before)
            for text_id, words in dict(zip(new.ids, new.words, strict=True)).items()
            if words and (before := known.get(text_id)) and text_key(before) != text_key(words)
        ],
        missing=len(missing),
        dropped=dropped,
    )


def _without_stand_ins(source: Dataset, stored: Dataset) -> Dataset:
    """One shard of a run lacks the other's judged queries, and must not fail them."""
    failures = source.failures if stored else {}
    known = {n for n, why in failures.items() if why == NOT_RANKED and source.ids[n] in stored}
    return source.take(set(range(len(source))) - known) if known else source


def _places(
    stored: Sequence[RunKey], reliable: int, new: Sequence[RunKey], dropped: set[TextKey]
) -> Order:
    """The new runs are counted on from the stored ones."""
    waiting: dict[RunKey, list[int]] = {}
    for position, run in enumerate(new, len(stored)):
        waiting.setdefault(run, []).append(position)
    replaced, positions, still_reliable = set(waiting), list[int](), 0
    for position, run in enumerate(stored):
        if run in replaced:
            positions += waiting.pop(run, ())
        elif run[0] not in dropped:
            positions.append(position)
        if position < reliable:
            still_reliable = len(positions)
    return Order([*positions, *sorted(chain.from_iterable(waiting.values()))], still_reliable)


def ordered_like(
    source: Sequence[RunKey], runs: Sequence[RunKey], reliable: int, *, may_insert: bool = True
) -> Order:
    """Sort the runs after the first `reliable` as the source has them, which settles their order.

    A source that has all texts, and the reliable ones in their order, also says where its new
    ones belong: "a c" and the source "a b c" give "a b c".
    """
    text_ranks = {text: n for n, text in enumerate(dict.fromkeys(text for text, _ in source))}
    run_ranks = {run: n for n, run in enumerate(dict.fromkeys(source))}
    is_whole = run_ranks.keys() <= set(runs)
    if may_insert and is_whole and all(text in text_ranks for text, _ in runs):
        settled = [text_ranks[text] for text in dict.fromkeys(text for text, _ in runs[:reliable])]
        if settled == sorted(settled) and settled != list(range(len(settled))):
            reliable = 0

    def rank(position: int) -> int:
        return run_ranks.get(runs[position], len(source) + text_ranks[runs[position][0]])

    positions = list(range(len(runs)))
    named = [position for position in positions[reliable:] if runs[position][0] in text_ranks]
    for place, position in zip(named, sorted(named, key=rank), strict=True):
        positions[place] = position
    is_settled = is_whole and reliable + len(named) == len(runs)
    return Order(positions, len(runs) if is_settled else reliable)
