"""A data set as one SQLite file, `*.aafset`. Every change to it is one transaction."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.files.json_files import json_bytes, parse_json
from aaf_desktop.files.outputs import OutputKind
from aaf_desktop.files.writing import write_bytes
from aaf_desktop.stores.aafset.block_bytes import BlockBytes, damaged, decode_block, encode_block
from aaf_desktop.stores.aafset.database import (
    ANNOTATIONS,
    FACTS,
    JUDGMENTS,
    REFERENCES,
    RecordKey,
    Records,
    is_dataset_file,
    transaction,
)
from aaf_desktop.stores.adding.annotation_merging import merged_annotations
from aaf_desktop.stores.adding.replacing import (
    Change,
    Order,
    RunKey,
    Saved,
    change_for,
    ordered_like,
    run_keys,
)
from aaf_desktop.stores.adding.score_origins import origins_of, without_score
from aaf_desktop.stores.adding.splicing import rearranged
from aaf_desktop.stores.gold.judgments_file import (
    JudgmentsUpdate,
    decode_text,
    described,
    description_of,
    encode_text,
)
from aaf_desktop.trees.annotations import AnnotationChange, Annotations, TextAnnotations
from aaf_desktop.trees.dataset import Block, Dataset, ScoreOrigin, dataset_of
from aaf_desktop.trees.gold.corrections import corrected
from aaf_desktop.trees.gold.judgments import Judgments
from aaf_desktop.trees.gold.references import References, RightValues
from aaf_desktop.trees.named_scores import ScoreBatch, with_scores
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import TextId, TextKey, key_for

SUFFIX = ".aafset"

_ORDER, _SCORES, _DESCRIPTION, _TAGS = "order", "scores", "judgments", "tags"  # the names of facts
_FULL_IN_VERSION_1 = 20_000  # nodes, of which a block has at least as many as paths
_right_values = msgspec.json.Decoder(dict[str, float])
_text_annotations = msgspec.json.Decoder(TextAnnotations)


class _BlockOrder(msgspec.Struct):
    """Blocks that are not listed follow. The first `reliable` runs stand as their sources had."""

    blocks: list[int]
    reliable: int


class _Contents(NamedTuple):
    dataset: Dataset
    reliable: int
    numbers: Mapping[Block, int]


def _may_be_added_to(path: Path) -> bool:
    """A first import that was killed leaves pages without a header, and a journal to undo them."""
    return is_dataset_file(path) or path.with_name(f"{path.name}-journal").exists()


DATASET_FILE = OutputKind("a data set", _may_be_added_to, may_be_folder=True)


class DatasetFile:
    def __init__(self, path: Path, *, replaces_other_file: bool = False) -> None:
        self.path, self._replaces_other_file = path, replaces_other_file

    def load(self, progress: Progress = quiet) -> Dataset:
        progress(f"Reading {self.path.name}")
        with transaction(self.path, writes=False) as base:
            return self._contents(base).dataset

    def add(
        self, dataset: Dataset, progress: Progress = quiet, *, drop_missing: bool = False
    ) -> Saved:
        encoded: dict[Block, BlockBytes] = {}
        for block in dataset.blocks:  # before the transaction, so that others wait less
            progress("Saving", len(encoded), len(dataset.blocks))
            encoded[block] = encode_block(block)
        if self._replaces_other_file:
            write_bytes(self.path, b"")
            self._replaces_other_file = False
        with transaction(self.path, writes=True) as base:
            stored = self._contents(base)
            change = change_for(stored.dataset, stored.reliable, dataset, drop_missing=drop_missing)
            _write_blocks(base, stored.numbers, change.added.blocks, change.order, encoded)
            _write_gold(base, change)
            _write_annotations(Records(base), change)
            Records(base).set_fact(_SCORES, json_bytes(change.score_origins))
        change.report(self.path)
        return Saved(change.added.ids, [self.path] * len(dataset))

    def put_run(self, run: Run) -> None:
        """Store one run of a batch, in time that does not grow with the data set.

        A new one comes last, and `put_in_order` gives it its place.
        """
        new = dataset_of([run])
        encoded = {new.blocks[0]: encode_block(new.blocks[0])}
        with transaction(self.path, writes=True) as base:
            query = "SELECT block FROM runs WHERE text = ? AND strategy = ?"
            numbers = [number for (number,) in base.execute(query, _run_rows(new.blocks[0])[0])]
            earlier = Dataset(
                [self._block(base, number) for number in numbers],
                score_origins=_score_origins(Records(base).fact(_SCORES)) or (),
            )
            if len(earlier) > 1:  # it shares a block, which must be cut
                stored = self._contents(base)
                change = change_for(stored.dataset, stored.reliable, new, drop_missing=False)
                _write_blocks(base, stored.numbers, change.added.blocks, change.order, encoded)
            else:
                change = change_for(earlier, 0, new, drop_missing=False)
                _write_block(base, change.added.blocks[0], encoded, next(iter(numbers), None))
            _write_gold(base, change)
            if change.displaced:
                _write_annotations(Records(base), change)

    def put_in_order(self, runs: Mapping[RunKey, Path | None]) -> None:
        with transaction(self.path, writes=True) as base:
            dataset, reliable, numbers = self._contents(base)
            order = ordered_like(list(runs), run_keys(dataset.blocks), reliable)
            _write_blocks(base, numbers, [], order, {})

    def update_judgments(self, texts: Collection[TextKey], update: JudgmentsUpdate) -> None:
        with transaction(self.path, writes=True) as base:
            _update_judgments(Records(base), texts, update)

    def annotate(self, change: AnnotationChange) -> None:
        with transaction(self.path, writes=True) as base:
            ids = [text.id for text in change.texts]
            _update_annotations(Records(base), ids, lambda stored: stored.changed(change))

    def scorer_of(self, layer: str, name: str) -> Mapping[str, str] | None:
        """The fingerprint of the scorer that added a score, if that was recorded."""
        with transaction(self.path, writes=False) as base:
            origins = _score_origins(Records(base).fact(_SCORES)) or ()
        fingerprints = {(origin.layer, origin.name): origin.fingerprint for origin in origins}
        return fingerprints.get((layer, name)) or None

    def begin_score(
        self, layer: str, name: str, fingerprint: Mapping[str, str], *, keep: bool, reads_text: bool
    ) -> None:
        """Record a score's scorer. Without `keep`, its earlier numbers go in the same step."""
        with transaction(self.path, writes=True) as base:
            dataset, _, numbers = self._contents(base)
            others = [x for x in origins_of(dataset) if (x.layer, x.name) != (layer, name)]
            origins = [*others, ScoreOrigin(layer, name, fingerprint, reads_text)]
            Records(base).set_fact(_SCORES, json_bytes(origins))
            if not keep:
                self._rescore(base, numbers.values(), lambda b: without_score(b, layer, name))

    def store_scores(self, batch: ScoreBatch) -> None:
        """The blocks are read anew, so that what others have stored meanwhile stays."""
        with transaction(self.path, writes=True) as base:
            query = "SELECT block FROM runs WHERE text = ?"
            keys = {_stored_key(key_for(*text)) for text in batch.scores}
            numbers = {row[0] for key in keys for row in base.execute(query, (key,))}
            self._rescore(base, numbers, lambda block: with_scores(block, batch))

    def _rescore(
        self, base: sqlite3.Connection, numbers: Iterable[int], scored: Callable[[Block], Block]
    ) -> None:
        for number in numbers:
            content = encode_block(scored(self._block(base, number))).content
            base.execute("UPDATE blocks SET content = ? WHERE number = ?", (content, number))

    def _block(self, base: sqlite3.Connection, number: int) -> Block:
        query = "SELECT head, content FROM blocks WHERE number = ?"
        if not (row := base.execute(query, (number,)).fetchone()):
            raise damaged("a block is missing")
        return decode_block(BlockBytes(*row), self.path)

    def _contents(self, base: sqlite3.Connection) -> _Contents:
        records, file = Records(base).checked(), self.path.resolve()
        facts = {name: data for (name, _), data in records[FACTS].items()}
        rows = base.execute("SELECT number, head, content FROM blocks ORDER BY number")
        blocks = {number: decode_block(BlockBytes(*stored), file) for number, *stored in rows}
        order = _order_of(blocks, facts.get(_ORDER))
        numbers = {blocks[number]: number for number in dict.fromkeys([*order.blocks, *blocks])}
        layers: dict[str, dict[str, RightValues]] = {}
        for (text_id, layer), data in records[REFERENCES].items():
            layers.setdefault(layer, {})[text_id] = _right_values.decode(data)
        annotations = _annotations_in(records[ANNOTATIONS], facts.get(_TAGS))
        dataset = Dataset(
            list(numbers),
            _judgments_in(records[JUDGMENTS], facts.get(_DESCRIPTION)),
            corrected(References(layers), annotations),
            annotations=annotations,
            order_is_reliable=sum(map(len, numbers)) <= max(order.reliable, 1),
            score_origins=_score_origins(facts.get(_SCORES)),
        )
        return _Contents(dataset, order.reliable, numbers)


def _order_of(blocks: Mapping[int, Block], fact: bytes | None) -> _BlockOrder:
    if fact is None:
        # Version 1 put what was imported again last, which leaves an earlier block short.
        is_one_import = all(
            len(block) > 1 and sum(block.path_counts) >= _FULL_IN_VERSION_1
            for block in list(blocks.values())[:-1]
        )
        count = sum(map(len, blocks.values()))
        return _BlockOrder(list(blocks), count if is_one_import and count > 1 else 0)
    order = msgspec.json.decode(fact, type=_BlockOrder)
    if not blocks.keys() >= set(order.blocks):
        raise damaged("a block is missing")
    return order


def _score_origins(fact: bytes | None) -> list[ScoreOrigin] | None:
    return None if fact is None else msgspec.json.decode(fact, type=list[ScoreOrigin])


def _stored_key(key: TextKey) -> str:
    """Its id after "#" or, where the id was generated, its words after ":"."""
    return f":{key}" if isinstance(key, str) else f"#{key.id}"


def _run_rows(block: Block) -> list[tuple[str, str]]:
    return [(_stored_key(text), strategy) for text, strategy in run_keys([block])]


def _write_blocks(
    base: sqlite3.Connection,
    stored: Mapping[Block, int],
    added: Sequence[Block],
    order: Order,
    encoded: Mapping[Block, BlockBytes],
) -> None:
    blocks = rearranged([*stored, *added], order.positions)
    for block in stored.keys() - blocks:
        base.execute("DELETE FROM blocks WHERE number = ?", (stored[block],))
        rows = ((*run, stored[block]) for run in _run_rows(block))
        base.executemany("DELETE FROM runs WHERE (text, strategy, block) = (?, ?, ?)", rows)
    numbers = [stored.get(block) or _write_block(base, block, encoded) for block in blocks]
    Records(base).set_fact(_ORDER, msgspec.json.encode(_BlockOrder(numbers, order.reliable)))


def _write_block(
    base: sqlite3.Connection,
    block: Block,
    encoded: Mapping[Block, BlockBytes],
    number: int | None = None,
) -> int:
    """Without a `number`, it gets a free one."""
    row = (number, *(encoded.get(block) or encode_block(block)))
    number = base.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?)", row).lastrowid
    assert number is not None
    rows = ((*run, number) for run in _run_rows(block))
    base.executemany("INSERT OR IGNORE INTO runs VALUES (?, ?, ?)", rows)
    return number


def _write_gold(base: sqlite3.Connection, change: Change) -> None:
    records, unreferenced = Records(base), change.unreferenced
    _update_judgments(records, change.judgments.texts, change.judgments)
    new = {
        (text_id, layer): msgspec.json.encode(dict(right))
        for layer, texts in change.references.layers.items()
        for text_id, right in texts.items()
    }
    before = records.under(REFERENCES, unreferenced | {text_id for text_id, _ in new})
    kept = {key: data for key, data in before.items() if key[0] not in unreferenced}
    records.change(REFERENCES, before, kept | new)


def _annotations_in(records: Mapping[RecordKey, bytes], names: bytes | None) -> Annotations:
    return Annotations(
        by_text={key: _text_annotations.decode(data) for (key, _), data in records.items()},
        names=msgspec.json.decode(names or b"[]", type=tuple[str, ...]),
    )


def _update_annotations(
    records: Records, text_ids: Iterable[str], update: Callable[[Annotations], Annotations]
) -> None:
    before = records.under(ANNOTATIONS, text_ids)
    after = update(stored := _annotations_in(before, records.fact(_TAGS)))
    encoded = {(key, ""): msgspec.json.encode(x) for key, x in after.by_text.items()}
    records.change(ANNOTATIONS, before, encoded)
    if after.names != stored.names:
        records.set_fact(_TAGS, msgspec.json.encode(after.names))


def _write_annotations(records: Records, change: Change) -> None:
    _update_annotations(
        records,
        records.keys(ANNOTATIONS),
        lambda stored: merged_annotations(stored, change.added, change.displaced),
    )


def _judgments_in(records: Mapping[RecordKey, bytes], description: bytes | None) -> Judgments:
    whole = described(parse_json(description.decode())) if description else Judgments()
    by_text = {
        TextId(text[1:], words) if text.startswith("#") else text[1:]: decode_text(data)
        for (text, words), data in records.items()
    }
    return replace(whole, by_text=by_text)


def _update_judgments(
    records: Records, texts: Collection[TextKey], update: JudgmentsUpdate
) -> None:
    before = records.under(JUDGMENTS, map(_stored_key, texts))
    after = update(_judgments_in(before, records.fact(_DESCRIPTION)))
    changed = {
        (_stored_key(key), "" if isinstance(key, str) else key.words): encode_text(
            given, after.model_labelled
        )
        for key, given in after.by_text.items()
    }
    asked = set(texts)
    unasked = (_stored_key(key) for key in after.by_text if key not in asked)
    records.change(JUDGMENTS, before | records.under(JUDGMENTS, unasked), changed)
    records.set_fact(_DESCRIPTION, json_bytes(description_of(after)))
