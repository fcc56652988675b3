"""A data set: the runs of many texts, with their gold."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted, keyword
from aaf_desktop.trees.annotations import Annotations
from aaf_desktop.trees.gold.judgments import (
    Judgments,
    Subject,
    Verdict,
    Verdicts,
    combined,
    subject,
)
from aaf_desktop.trees.gold.references import References, RightValues, normalised_value
from aaf_desktop.trees.hypothesis_rows import depth_name
from aaf_desktop.trees.nodes import Trees, failed_trees
from aaf_desktop.trees.run import IMPORTED, Provenance, Run
from aaf_desktop.trees.text_ids import TextKey, key_for, text_id_for

NOT_RANKED = "the run lacks this judged query"
"""The reason of a failure that only the gold shows."""


@dataclass(frozen=True, eq=False)
class Block:
    """Runs that are stored, loaded and measured together.

    `load` gives the `Trees` of one text or of some thousand. The rest is known without loading.
    `file` is the run's file, or the data set file that holds the block.
    """

    ids: Sequence[str]
    words: Sequence[str]
    columns: Mapping[str, Sequence[str]]
    path_counts: Sequence[int]
    layers: tuple[str, ...]
    provenance: Provenance
    load: Callable[[], Trees]
    is_baseline: bool = False
    file: Path | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def keys(self) -> list[TextKey]:
        """What the texts' judgments are keyed by."""
        return list(map(key_for, self.ids, self.words))

    @property
    def has_ids(self) -> bool:
        """EAGLE's files name no ids, so theirs are made from the words."""
        return bool(self.provenance.text_id) or self.provenance.pipeline == IMPORTED

    @property
    def trees(self) -> Trees:
        return self.load()

    def run(self, number: int) -> Run:
        text_id = self.ids[number] if self.has_ids else None
        return Run(
            text=self.words[number],
            tree=self.trees.alone(number),
            provenance=replace(self.provenance, text_id=text_id),
            columns={name: cells[number] for name, cells in self.columns.items() if cells[number]},
        )

    def take(self, numbers: Sequence[int]) -> Block:
        """The block with only these of its runs, of which there must be some."""
        if len(numbers) == len(self):
            return self
        trees = self.trees.take(np.array(numbers))
        return replace(
            self,
            ids=[self.ids[n] for n in numbers],
            words=[self.words[n] for n in numbers],
            columns={name: [cells[n] for n in numbers] for name, cells in self.columns.items()},
            path_counts=[self.path_counts[n] for n in numbers],
            load=lambda: trees,
        )


def block_of(run: Run, file: Path | None = None) -> Block:
    return Block(
        ids=[run.provenance.text_id or text_id_for(run.text)],
        words=[run.text],
        columns={name: [cell] for name, cell in run.columns.items()},
        path_counts=[run.path_count],
        layers=tuple(layer.name for layer in run.tree.layers),
        provenance=run.provenance,
        load=lambda: run.tree,
        is_baseline=run.is_baseline or run.provenance.strategy == "none",
        file=file,
    )


def failed_block(
    ids: Sequence[str], words: Sequence[str], like: Block, *, reasons: Sequence[str] = ()
) -> Block:
    """Texts for which the system that made `like` gave nothing. They count as wrong results."""
    count = len(ids)
    trees = replace(
        failed_trees(like.trees.layers, reasons or [""] * count),
        scores={name: np.full(count, np.nan) for name in like.trees.scores},
    )
    made = replace(like.provenance, text_id=None, pipeline=IMPORTED, timing={})
    return Block(ids, words, {}, [1] * count, like.layers, made, lambda: trees)


class ScoreOrigin(NamedTuple):
    """The scorer that added a named score. Its `fingerprint` is empty if that was not recorded."""

    layer: str
    name: str
    fingerprint: Mapping[str, str]
    reads_text: bool = True


class Selection(NamedTuple):
    """Some `texts` out `of` more. It `is_biased` if they were picked for their results or tags."""

    title: str
    texts: int
    of: int
    is_biased: bool

    def __str__(self) -> str:
        said = f"This is a selection, {self.texts:,} of {counted(self.of, 'text')}: {self.title}."
        biased = " It goes by results or tags, so it is biased, and gets no interval and no test."
        return said + (biased if self.is_biased else "")


@dataclass(frozen=True, eq=False)
class Dataset:
    """The runs of many texts, with their gold. Index it by a text's id or by position.

    A text that was explored with several strategies has several runs.

    Attributes:
        ids: Each run's text id.
        words: Each run's text.
        layers: The layers' names.
        runs: All runs at once. Iterating over a large data set needs less memory.

    >>> len(data), data.layers, data["c011"].path_count
    (200, ('speech', 'intent'), 15)
    """

    blocks: Sequence[Block] = ()
    judgments: Judgments = field(default_factory=Judgments)
    references: References = field(default_factory=References)
    unexplored: Sequence[Block] = ()
    """Runs of the same texts that were made without exploring, and so say what greedy gives."""
    order_is_reliable: bool = True
    """Only then may lines be paired with the texts by position."""
    numbered_ids: frozenset[str] = frozenset()
    """Those that we counted out for a source without any. Once stored, they are like others."""
    score_origins: Sequence[ScoreOrigin] | None = ()
    """Of the scores that were added later. It is None where nothing records that."""
    annotations: Annotations = field(default_factory=Annotations)
    selection: Selection | None = None

    def __len__(self) -> int:
        return self.starts[-1]

    def __repr__(self) -> str:
        return f"<Dataset: {counted(len(self), 'run')}, with the layers {', '.join(self.layers)}>"

    def __iter__(self) -> Iterator[Run]:
        return (block.run(number) for block in self.blocks for number in range(len(block)))

    def __contains__(self, text_id: object) -> bool:
        return text_id in self.positions

    def __getitem__(self, which: int | str) -> Run:
        block, number = self.locate(self.position_of(which) if isinstance(which, str) else which)
        return block.run(number)

    @cached_property
    def runs(self) -> list[Run]:
        """All runs at once. Iterating over a large data set needs less memory."""
        return list(self)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        drop_missing: bool = False,
        progress: Progress = quiet,
    ) -> list[Path]:
        """Store the runs and their gold, and return each run's file.

        Args:
            path: A folder or a `*.aafset`. If it exists, it is added to.
            drop_missing: Remove the other texts that are stored there.
            progress: Called with a message, the steps done and their total.
        """
        from aaf_desktop.stores.store import store_at

        return store_at(Path(path)).add(self, progress, drop_missing=drop_missing).files

    def to_frame(self, library: Literal["pandas", "polars"] | None = None) -> Any:
        """A row per hypothesis on the trees, with its parent, its scores and whether it is right.

        Args:
            library: "pandas" or "polars". By default pandas, or polars if only that is installed.

        >>> data.to_frame()[["text_id", "layer", "value", "correct"]].head(2)
          text_id   layer                 value  correct
        0    c001  speech  and i free on friday    False
        1    c001  intent              calendar     True
        """
        from aaf_desktop.views.hypothesis_table import dataset_frame

        return dataset_frame(self, library)

    def position_of(self, text_id: str) -> int:
        if text_id not in self.positions:
            remedy = f'The first is "{self.ids[0]}".' if self else None
            raise AafError(f'there is no text with the id "{text_id}"', remedy=remedy)
        return self.positions[text_id]

    def locate(self, position: int) -> tuple[Block, int]:
        """The block that holds the run at this position, and the run's number in it."""
        position = range(len(self))[position]
        number = bisect_right(self.starts, position) - 1
        return self.blocks[number], position - self.starts[number]

    @cached_property
    def starts(self) -> list[int]:
        """The position of each block's first run, and then the number of runs."""
        return [0, *accumulate(map(len, self.blocks))]

    @cached_property
    def ids(self) -> list[str]:
        return list(chain.from_iterable(block.ids for block in self.blocks))

    @cached_property
    def words(self) -> list[str]:
        return list(chain.from_iterable(block.words for block in self.blocks))

    @cached_property
    def path_counts(self) -> list[int]:
        return list(chain.from_iterable(block.path_counts for block in self.blocks))

    @cached_property
    def positions(self) -> dict[str, int]:
        """For each text's id, the position of its run; of several, the one with most paths."""
        found: dict[str, int] = {}
        for position, text_id in enumerate(self.ids):
            if self.path_counts[found.setdefault(text_id, position)] < self.path_counts[position]:
                found[text_id] = position
        return found

    @cached_property
    def failures(self) -> dict[int, str]:
        """By position, the runs for which the system gave nothing, each with the reason."""
        reasons: dict[int, str] = {}
        for start, block in zip(self.starts, self.blocks, strict=False):
            if 1 in block.path_counts:
                trees = block.trees
                failed = np.flatnonzero(trees.failed).tolist()
                reasons |= {start + tree: trees.reason_of_failure(tree) for tree in failed}
        return reasons

    @cached_property
    def references_without_text(self) -> int:
        """How many texts have references here, but no run."""
        ids = set().union(*self.references.layers.values())
        return 0 if self.selection else len(ids - self.positions.keys())

    @cached_property
    def layers(self) -> tuple[str, ...]:
        """The layers of the deepest run."""
        return max((block.layers for block in self.blocks), key=len, default=())

    @cached_property
    def typical_block(self) -> Block:
        """One that shows the runs' layers, scales and scores, as a failed run does not."""
        deepest = [block for block in self.blocks if block.layers == self.layers]
        return next((block for block in deepest if not block.trees.failed.all()), deepest[0])

    @property
    def is_search(self) -> bool:
        """Whether its last layers only count the steps of a search, whose paths end at any."""
        return depth_name(0) in self.layers

    def depth_of(self, layer: str | int) -> int:
        """A layer by its name, or by its number from 0."""
        wanted = keyword(str(layer).removesuffix("HypothesisSpec"))
        for names in dict.fromkeys([self.layers, *(block.layers for block in self.blocks)]):
            if wanted in (keywords := list(map(keyword, names))):
                return keywords.index(wanted)
        if wanted.isdecimal() and int(wanted) < len(self.layers):
            return int(wanted)
        raise AafError(f'there is no layer "{layer}"', remedy=suggest(layer, self.layers))

    @property
    def column_names(self) -> list[str]:
        return list(dict.fromkeys(name for block in self.blocks for name in block.columns))

    def column(self, name: str) -> list[str]:
        """An extra column of the texts, such as their speaker."""
        cells = (block.columns.get(name) or [""] * len(block) for block in self.blocks)
        return list(chain.from_iterable(cells))

    @property
    def has_gold(self) -> bool:
        return bool(self.judgments or self.references)

    def with_judgments(self, judgments: Judgments) -> Dataset:
        return self.with_same_runs(judgments=judgments)

    def with_same_runs(self, **gold_or_annotations: Any) -> Dataset:
        """Unlike `replace`, this keeps the columns that were already worked out."""
        changed = replace(self, **gold_or_annotations)
        vars(changed).update(vars(self) | vars(changed))
        return changed

    @property
    def is_biased(self) -> bool:
        return bool(self.selection and self.selection.is_biased)

    def select(self, text_ids: Collection[str], title: str, *, is_biased: bool) -> Dataset:
        """All runs of these texts. `title` says how they were picked."""
        wanted, earlier = set(text_ids), self.selection
        taken = self.take(n for n, text_id in enumerate(self.ids) if text_id in wanted)
        selection = Selection(
            title=f"{earlier.title} and {title}" if earlier else title,
            texts=len(taken.positions),
            of=earlier.of if earlier else len(self.positions),
            is_biased=is_biased or self.is_biased,
        )
        return taken.with_same_runs(selection=selection)

    def take(self, positions: Iterable[int]) -> Dataset:
        """The data set with only these runs, in its own order."""
        numbers: dict[Block, list[int]] = {}
        for position in sorted(set(positions)):
            block, number = self.locate(position)
            numbers.setdefault(block, []).append(number)
        return replace(self, blocks=[block.take(own) for block, own in numbers.items()])

    def right_values(
        self, text_id: str, layer: str, *, ends_here: bool = False
    ) -> RightValues | None:
        """A text's references for a layer. An answer that comes early meets those of the last."""
        found = self.references.of(layer, text_id)
        if found is None and ends_here:
            return self.references.of(self.layers[-1], text_id)
        return found

    def verdicts(self, run: Run, *, normalise: bool = False) -> Verdicts:
        """What the references say of the run's hypotheses, overruled by its text's judgments."""
        text_id = run.provenance.text_id or text_id_for(run.text)
        implied: dict[Subject, Verdict] = {}
        for depth, layer in enumerate(run.layers if self.references else ()):
            offered = {label.answer for label in layer.offered.labels}
            right = self.right_values(text_id, layer.title)
            if right is None and depth < len(self.layers) - 1:
                ends = run.tree.leaves[run.choosable]
                offered = set(run.tree.answers_of(ends[run.tree.depth[ends] == depth]))
                right = self.right_values(text_id, layer.title, ends_here=bool(offered))
            if right is not None:
                implied |= _implied(depth, offered, right, normalise)
        return implied | dict(self.judgments.of_run(run))


def _implied(
    depth: int, offered: set[str], right: RightValues, normalise: bool
) -> dict[Subject, Verdict]:
    """References are alternatives, so one that is not offered counts only if none is."""
    spelt = normalised_value if normalise else str.strip
    wanted = {spelt(value): value for value, grade in right.items() if grade > 0}
    hits = {value for value in offered if spelt(value) in wanted} or {*list(wanted.values())[:1]}
    return {
        subject(depth, None, value): Verdict.CORRECT if value in hits else Verdict.WRONG
        for value in sorted(offered | hits)
    }


def dataset_of(runs: Iterable[Run], judgments: Judgments | None = None) -> Dataset:
    return Dataset([block_of(run) for run in runs], judgments or Judgments())


def joined_datasets(parts: Sequence[Dataset]) -> Dataset:
    """All runs together. Where their gold differs, the later part wins."""
    parts = [part for part in parts if part.blocks]
    if len(parts) == 1:
        return parts[0]
    references = References()
    for part in parts:
        references = references.updated(part.references)
    blocks = [block for part in parts for block in part.blocks]
    origins = [origin for part in parts for origin in part.score_origins or ()]
    return Dataset(
        blocks,
        combined([part.judgments for part in parts]),
        references,
        order_is_reliable=all(part.order_is_reliable for part in parts),
        numbered_ids=frozenset(chain.from_iterable(part.numbered_ids for part in parts)),
        score_origins=None if any(part.score_origins is None for part in parts) else origins,
        annotations=reduce(Annotations.joined, (part.annotations for part in parts), Annotations()),
    )
