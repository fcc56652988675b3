"""The SQLite database behind `*.aafset`: its tables, its versions, and its checked records."""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import reading
from aaf_desktop.files.writing import check_writable
from aaf_desktop.stores.aafset.block_bytes import damaged
from aaf_desktop.stores.runs.run_files import NO_RUNS

VERSION = 2
JUDGMENTS, REFERENCES, ANNOTATIONS, FACTS = "judgments", "references", "annotations", "facts"

_APPLICATION = int.from_bytes(b"AAFS")
_PATIENCE = 120  # seconds to wait for another writer
_RUN_TABLES = (
    "CREATE TABLE blocks (number INTEGER PRIMARY KEY, head BLOB NOT NULL, content BLOB NOT NULL)",
    "CREATE TABLE runs (text TEXT, strategy TEXT, block INTEGER,"
    " PRIMARY KEY (text, strategy, block)) WITHOUT ROWID",
)
_RECORD_TABLES = (
    "CREATE TABLE {schema}.records (kind TEXT, key TEXT, part TEXT, json BLOB NOT NULL,"
    " PRIMARY KEY (kind, key, part))",
    "CREATE TABLE {schema}.checksum AS SELECT 0 AS sum",
)
_VERSION_1_RECORDS = {
    JUDGMENTS: ("judgments", "text", "words"),
    REFERENCES: ("refs", "text_id", "layer"),
    FACTS: ("facts", "name", "''"),
}

RecordKey = tuple[str, str]
"""A `key`, such as a text's id, and a `part` of what it has, such as a layer."""


class Records:
    """All that is no run, as JSON by its kind. A new kind needs no new table.

    One sum over all records shows a changed bit, and also a record that has gone.
    """

    def __init__(self, base: sqlite3.Connection) -> None:
        self._base = base

    def checked(self) -> dict[str, dict[RecordKey, bytes]]:
        """All of them."""
        kinds: dict[str, dict[RecordKey, bytes]] = {
            kind: {} for kind in (JUDGMENTS, REFERENCES, ANNOTATIONS, FACTS)
        }
        query = "SELECT kind, key, part, CAST(json AS BLOB) FROM records ORDER BY rowid"
        for kind, key, part, data in self._base.execute(query):
            kinds.setdefault(kind, {})[key, part] = data or b""  # damage may change a cell's type
        total = sum(_checksum(kind, records) for kind, records in kinds.items())
        if total != _first(self._base, "SELECT sum FROM checksum"):
            raise damaged("its gold does not match its checksum")
        return kinds

    def keys(self, kind: str) -> list[str]:
        query = "SELECT DISTINCT key FROM records WHERE kind = ?"
        return [key for (key,) in self._base.execute(query, (kind,))]

    def under(self, kind: str, keys: Iterable[str]) -> dict[RecordKey, bytes]:
        if not self._base.execute("SELECT 1 FROM records WHERE kind = ?", (kind,)).fetchone():
            return {}
        query = "SELECT part, json FROM records WHERE kind = ? AND key = ?"
        return {
            (key, part): data
            for key in keys
            for part, data in self._base.execute(query, (kind, key))
        }

    def change(
        self, kind: str, before: Mapping[RecordKey, bytes], after: Mapping[RecordKey, bytes]
    ) -> None:
        """`before` is what was read in this transaction. What `after` lacks of it is removed."""
        gone = ((kind, *key) for key in before if key not in after)
        self._base.executemany("DELETE FROM records WHERE (kind, key, part) = (?, ?, ?)", gone)
        self._base.executemany(
            "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)",
            ((kind, *key, data) for key, data in after.items() if before.get(key) != data),
        )
        difference = _checksum(kind, after) - _checksum(kind, before)
        self._base.execute("UPDATE checksum SET sum = sum + ?", (difference,))

    def fact(self, name: str) -> bytes | None:
        return self.under(FACTS, [name]).get((name, ""))

    def set_fact(self, name: str, data: bytes) -> None:
        self.change(FACTS, self.under(FACTS, [name]), {(name, ""): data})


def _checksum(kind: str, records: Mapping[RecordKey, bytes]) -> int:
    return sum(
        zlib.crc32(data, zlib.crc32(f"{kind}\0{key}\0{part}\0".encode()))
        for (key, part), data in records.items()
    )


def is_dataset_file(path: Path) -> bool:
    """SQLite is asked, since closing the file in any other way cancels this process's locks on it.

    It is told to wait for no writer, and to answer even if the file is half written.
    """
    try:
        if not path.is_file():
            return False
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as base:
            base.execute("PRAGMA writable_schema = ON")
            return bool(_first(base, "PRAGMA application_id") == _APPLICATION)
    except (sqlite3.Error, OSError):
        return False


@contextmanager
def transaction(path: Path, *, writes: bool) -> Iterator[sqlite3.Connection]:
    """Readers see the file before another's change or after it, and writers take turns."""
    with reading(path):
        if writes:
            check_writable(path)
            path.parent.mkdir(parents=True, exist_ok=True)
        else:
            path.stat()  # connecting would create the file
        try:
            with closing(sqlite3.connect(path, _PATIENCE, isolation_level=None)) as base:
                base.execute("PRAGMA temp_store = MEMORY")
                base.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                _prepare(base, writes)
                yield base
                base.execute("COMMIT")
        except (sqlite3.Error, msgspec.MsgspecError, UnicodeError) as error:
            raise _explained(error, writes) from error


def _first(base: sqlite3.Connection, query: str) -> Any:
    return next(base.execute(query), [None])[0]


def _prepare(base: sqlite3.Connection, writes: bool) -> None:
    if not _first(base, "SELECT count(*) FROM sqlite_master"):
        if not writes:
            raise AafError(NO_RUNS.partition(";")[0], remedy="Import them again.")
        base.execute(f"PRAGMA application_id = {_APPLICATION}")
        base.execute(f"PRAGMA user_version = {VERSION}")
        for statement in (*_RUN_TABLES, *_RECORD_TABLES):
            base.execute(statement.format(schema="main"))
    if _first(base, "PRAGMA application_id") != _APPLICATION:
        raise AafError("this is a database, but not a data set")
    if (version := _first(base, "PRAGMA user_version")) > VERSION:
        cause = (
            f"this data set has format version {version}, and this program reads up to {VERSION}"
        )
        raise AafError(cause, remedy="Update AAF Desktop.")
    if version < VERSION:
        _upgrade(base, writes)


def _upgrade(base: sqlite3.Connection, writes: bool) -> None:
    """Version 1 had a table for each kind. A reader upgrades in memory, and leaves the file."""
    for statement in _RECORD_TABLES:
        base.execute(statement.format(schema="main" if writes else "temp"))
    for kind, (table, *columns) in _VERSION_1_RECORDS.items():
        query = f"SELECT {', '.join(columns)}, CAST(json AS BLOB) FROM {table} ORDER BY rowid"
        records = {(str(key), str(part)): data or b"" for key, part, data in base.execute(query)}
        Records(base).change(kind, {}, records)
        if writes:
            base.execute(f"DROP TABLE {table}")
    if writes:
        base.execute(f"PRAGMA user_version = {VERSION}")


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
    return damaged(error)
