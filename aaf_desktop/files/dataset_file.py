"""A data set as one SQLite file, `*.aafset`. Every change to it is one transaction."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from aaf_desktop.files.block_bytes import BlockBytes, decode_block, encode_block
from aaf_desktop.files.json_files import json_bytes, parse_json
from aaf_desktop.files.judgments_file import (
    JudgmentsUpdate,
    decode_text,
    described,
    description_of,
    encode_text,
)
from aaf_desktop.files.outputs import OutputKind
from aaf_desktop.files.replacing import Replacement, displaced_texts, say_replaced
from aaf_desktop.files.runs import NO_RUNS
from aaf_desktop.files.text import reading
from aaf_desktop.files.writing import write_bytes
from aaf_desktop.model.dataset import Block, Dataset
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.gold_merging import AddedJudgments
from aaf_desktop.model.judgments import Judgments, TextJudgments
from aaf_desktop.model.named_scores import ScoreBatch, with_scores
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.references import References, RightValues
from aaf_desktop.model.text_ids import TextId, TextKey, key_for

VERSION = 1
SUFFIX = ".aafset"

_SQLITE = b"SQLite format 3\0"
_APPLICATION = b"AAFS"  # at byte 68 of the file
_PATIENCE = 120  # seconds to wait for another writer
_SCHEMA = (
    f"PRAGMA application_id = {int.from_bytes(_APPLICATION)}",
    f"PRAGMA user_version = {VERSION}",
    "CREATE TABLE blocks (number INTEGER PRIMARY KEY, head BLOB NOT NULL, content BLOB NOT NULL)",
    # A text's key is "#" and its id or, where the id was generated, ":" and its words.
    "CREATE TABLE runs (text TEXT, strategy TEXT, block INTEGER,"
    " PRIMARY KEY (text, strategy, block)) WITHOUT ROWID",
    "CREATE TABLE judgments (text TEXT PRIMARY KEY, words TEXT NOT NULL, json BLOB NOT NULL)",
    "CREATE TABLE refs (text_id TEXT, layer TEXT, json BLOB NOT NULL,"
    " PRIMARY KEY (text_id, layer))",
    "CREATE TABLE facts (name TEXT PRIMARY KEY, json BLOB NOT NULL)",
)
_right_values = msgspec.json.Decoder(dict[str, float])


def is_dataset_file(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            header = file.read(72)
    except OSError:
        return False
    return header.startswith(_SQLITE) and header.endswith(_APPLICATION)


def _may_be_added_to(path: Path) -> bool:
    """A first import that was killed leaves pages without a header, and a journal to undo them."""
    return is_dataset_file(path) or path.with_name(f"{path.name}-journal").exists()


DATASET_FILE = OutputKind("a data set", _may_be_added_to, may_be_folder=True)


def _stored_key(key: TextKey) -> str:
    return f":{key}" if isinstance(key, str) else f"#{key.id}"


def _judged_texts(rows: Iterable[tuple[str, str, bytes]]) -> dict[TextKey, TextJudgments]:
    return {
        TextId(text[1:], words) if text[0] == "#" else text[1:]: decode_text(data)
        for text, words, data in rows
    }


class DatasetFile:
    def __init__(self, path: Path, *, replaces_other_file: bool = False) -> None:
        self.path, self._replaces_other_file = path, replaces_other_file

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[sqlite3.Connection]:
        """Readers see the file before another's change or after it, and writers take turns."""
        with reading(self.path):
            if writes:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            else:
                self.path.stat()  # connecting would create the file
            try:
                with closing(sqlite3.connect(self.path, _PATIENCE, isolation_level=None)) as base:
                    base.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                    _prepare(base, writes)
                    yield base
                    base.execute("COMMIT")
            except (sqlite3.Error, msgspec.MsgspecError, UnicodeError, TypeError) as error:
                raise _explained(error, writes) from error

    def load(self, progress: Progress = quiet) -> Dataset:
        progress(f"Reading {self.path.name}")
        with self._transaction(writes=False) as base:
            rows = base.execute("SELECT head, content FROM blocks ORDER BY number")
            blocks = [decode_block(BlockBytes(*row), self.path.resolve()) for row in rows]
            judged = _judged_texts(base.execute("SELECT text, words, json FROM judgments"))
            layers: dict[str, dict[str, RightValues]] = {}
            for text_id, layer, data in base.execute("SELECT text_id, layer, json FROM refs"):
                layers.setdefault(layer, {})[text_id] = _right_values.decode(data)
            return Dataset(blocks, replace(_description(base), by_text=judged), References(layers))

    def add(
        self, dataset: Dataset, progress: Progress = quiet, *, is_import: bool = True
    ) -> list[Path]:
        encoded: list[BlockBytes] = []
        for block in dataset.blocks:  # before the transaction, so that others wait less
            progress("Saving", len(encoded), len(dataset.blocks))
            encoded.append(encode_block(block))
        if self._replaces_other_file:
            write_bytes(self.path, b"")
            self._replaces_other_file = False
        with self._transaction(writes=True) as base:
            replacements = self._remove_earlier(base, dataset)
            for block, stored in zip(dataset.blocks, encoded, strict=True):
                number = base.execute("INSERT INTO blocks VALUES (NULL, ?, ?)", stored).lastrowid
                rows = ((*run, number) for run in _run_keys(block))
                base.executemany("INSERT OR IGNORE INTO runs VALUES (?, ?, ?)", rows)
            displaced = displaced_texts(replacements)
            added = AddedJudgments(dataset.judgments, is_import, displaced)
            _update_judgments(base, added.texts, added)
            base.executemany("DELETE FROM refs WHERE text_id = ?", [(key.id,) for key in displaced])
            for layer, texts in dataset.references.layers.items():
                right = ((text_id, layer, json_bytes(own)) for text_id, own in texts.items())
                base.executemany("INSERT OR REPLACE INTO refs VALUES (?, ?, ?)", right)
        if is_import:
            say_replaced(self.path, replacements)
        return [self.path] * len(dataset)

    def _remove_earlier(self, base: sqlite3.Connection, dataset: Dataset) -> list[Replacement]:
        """Take out the runs that share text and strategy with a new one."""
        if not base.execute("SELECT 1 FROM runs LIMIT 1").fetchone():
            return []
        new = {
            run: words
            for b in dataset.blocks
            for run, words in zip(_run_keys(b), b.words, strict=True)
        }
        where = "FROM runs WHERE text = ? AND strategy = ?"
        numbers = {row[0] for run in new for row in base.execute(f"SELECT block {where}", run)}
        base.executemany(f"DELETE {where}", new)
        replacements = []
        for number in sorted(numbers):
            stored = base.execute("SELECT head, content FROM blocks WHERE number = ?", (number,))
            block, kept = decode_block(BlockBytes(*stored.fetchone()), self.path), []
            for n, run in enumerate(_run_keys(block)):
                if run in new:
                    replacements.append(Replacement(block.ids[n], block.words[n], new[run]))
                else:
                    kept.append(n)
            base.execute("DELETE FROM blocks WHERE number = ?", (number,))
            if kept:
                rest = encode_block(block.take(kept))
                base.execute("INSERT INTO blocks VALUES (?, ?, ?)", (number, *rest))
        return replacements

    def store_scores(self, batch: ScoreBatch) -> None:
        """The blocks are read anew, so that what others have stored meanwhile stays."""
        with self._transaction(writes=True) as base:
            query = "SELECT block FROM runs WHERE text = ?"
            keys = {_stored_key(key_for(*text)) for text in batch.scores}
            for number in {row[0] for key in keys for row in base.execute(query, (key,))}:
                row = base.execute("SELECT head, content FROM blocks WHERE number = ?", (number,))
                block = decode_block(BlockBytes(*row.fetchone()), self.path)
                content = encode_block(with_scores(block, batch)).content
                base.execute("UPDATE blocks SET content = ? WHERE number = ?", (content, number))

    def update_judgments(self, texts: Collection[TextKey], update: JudgmentsUpdate) -> None:
        with self._transaction(writes=True) as base:
            _update_judgments(base, texts, update)


def _run_keys(block: Block) -> list[tuple[str, str]]:
    return [(_stored_key(key), block.provenance.strategy or "") for key in block.keys]


def _prepare(base: sqlite3.Connection, writes: bool) -> None:
    def first(query: str) -> Any:
        return base.execute(query).fetchone()[0]

    if not first("SELECT count(*) FROM sqlite_master"):
        if not writes:
            raise AafError(NO_RUNS.partition(";")[0], remedy="Import them again.")
        for statement in _SCHEMA:
            base.execute(statement)
    if first("PRAGMA application_id") != int.from_bytes(_APPLICATION):
        raise AafError("this is a database, but not a data set")
    if (version := first("PRAGMA user_version")) > VERSION:
        cause = (
            f"this data set has format version {version}, and this program reads up to {VERSION}"
        )
        raise AafError(cause, remedy="Update AAF Desktop.")


def _explained(error: Exception, writes: bool) -> AafError:
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_NOTADB":
        return AafError("this is not a data set")
    if name.startswith("SQLITE_BUSY"):
        return AafError("another program keeps the data set locked", remedy="Try again later.")
    if name.startswith(
        ("SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_TOOBIG")
    ):
        remedy = "Choose another place, or make room there." if writes else None
        return AafError(f"cannot be {'written' if writes else 'read'}: {error}", remedy=remedy)
    return AafError(f"the data set is damaged ({error})", remedy="Import or copy it again.")


def _description(base: sqlite3.Connection) -> Judgments:
    row = base.execute("SELECT json FROM facts WHERE name = 'judgments'").fetchone()
    return described(parse_json(str(row[0], "utf-8"))) if row else Judgments()


def _update_judgments(
    base: sqlite3.Connection, texts: Collection[TextKey], update: JudgmentsUpdate
) -> None:
    query = "SELECT text, words, json FROM judgments WHERE text = ?"
    before = _judged_texts(row for key in texts for row in base.execute(query, (_stored_key(key),)))
    after = update(replace(_description(base), by_text=before))
    gone = [(_stored_key(key),) for key in before.keys() - after.by_text.keys()]
    base.executemany("DELETE FROM judgments WHERE text = ?", gone)
    rows = (
        (
            _stored_key(key),
            "" if isinstance(key, str) else key.words,
            encode_text(given, after.model_labelled),
        )
        for key, given in after.by_text.items()
    )
    base.executemany("INSERT OR REPLACE INTO judgments VALUES (?, ?, ?)", rows)
    description = json_bytes(description_of(after))
    base.execute("INSERT OR REPLACE INTO facts VALUES ('judgments', ?)", (description,))
