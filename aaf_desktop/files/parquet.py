"""Parquet files. Their rows are read as the objects of JSON Lines, so every reader takes them."""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.places import IS_BUNDLE

PARQUET = ".parquet"
MAGIC = b"PAR1\x15"

Batch = dict[str, list[Any]]
"""Some rows, column by column. Cells are what JSON can hold, and a missing one is None."""

_BATCH_ROWS = 1000
_UNNAMED = re.compile(r"__index_level_\d+__")
_ID = re.compile(r"(^|_|^[pq]|^doc)id$|^parent$")


def is_parquet(path: Path) -> bool:
    """By its content, whatever its name."""
    with suppress(OSError):
        if path.is_file():  # looking into a pipe would use it up
            with path.open("rb") as file:
                return file.read(len(MAGIC)) == MAGIC
    return False


def _arrow() -> Any:
    if IS_BUNDLE:
        remedy = "Use CSV, or the program that pip installs."
        raise AafError("the standalone program reads and writes no Parquet", remedy=remedy)
    import pyarrow.parquet

    return pyarrow


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    pa = _arrow()
    with path.open("rb") as source:
        try:
            file = pa.parquet.ParquetFile(
                source, buffer_size=2**16, pre_buffer=False, arrow_extensions_enabled=True
            )
            if file.metadata.num_rows * file.metadata.num_columns > limits.PARQUET_CELLS:
                raise AafError(f"it has more than the limit of {limits.PARQUET_CELLS:,} cells")
            yield file
        except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
            cause = f"the Parquet file is damaged or cut short ({error})"
            raise AafError(cause, file=path, remedy="Copy or export it again.") from None


def parquet_batches(path: Path) -> Iterator[Batch]:
    """The index that pandas has stored comes first, if it may hold ids."""
    with _opened(path) as file:
        stored = file.schema_arrow.names
        _check_names(stored)
        levels = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        index = {x: _index_name(file, x) for x in stored if x in levels or _UNNAMED.fullmatch(x)}
        names = index | {name: name for name in stored if name not in index}
        ranges = {
            str(level["name"]): range(level["start"], level["stop"], level["step"])
            for level in levels
            if isinstance(level, dict) and level["name"] not in (None, *stored)
        }
        if any(len(ids) != file.metadata.num_rows for ids in ranges.values()):
            ranges = {}  # another program has changed the rows, and kept pandas's note
        start = 0
        for batch in file.iter_batches(_BATCH_ROWS, columns=_without_media(file)):
            stop = start + len(batch)
            cells = {name: list(ids[start:stop]) for name, ids in ranges.items()}
            yield cells | {
                name: _cells(batch[column], name)
                for column, name in names.items()
                if name and column in batch.schema.names
            }
            start = stop


def _check_names(names: Sequence[str]) -> None:
    keywords = list(map(keyword, names))
    for name, own in zip(names, keywords, strict=True):
        if keywords.count(own) > 1:
            raise AafError(f'the column "{name}" is there twice', remedy="Rename one of them.")


def _index_name(file: Any, level: str) -> str:
    if not _UNNAMED.fullmatch(level):
        return level
    described = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    if any(own["name"] is not None for own in described if own.get("field_name") == level):
        return ""  # a column has its name, and so its ids
    return name_for_index(file.read([level])[level].to_pylist(), file.schema_arrow.names)


def name_for_index(labels: Sequence[Any], columns: Collection[str]) -> str:
    """The column that an index without a name stands for, or "".

    Numbers are what is left of the rows' positions after filtering, and would pair a text with
    another's reference. Words that repeat gather the rows of a text.
    """
    if not all(isinstance(label, str) for label in labels):
        return ""
    name = "text_id" if len(set(labels)) < len(labels) else "id"
    return "" if name in map(keyword, columns) else name


def _without_media(file: Any) -> list[str] | None:
    """Hugging Face keeps a recording or a picture as {bytes, path}. Only the path is read."""
    leaves = [column.path for column in file.schema]
    kept = [leaf for leaf in leaves if not leaf.endswith(".bytes")]
    return kept if len(kept) < len(leaves) else None


def _cells(column: Any, name: str) -> list[Any]:
    pa = _arrow()
    if isinstance(column.type, pa.JsonType):
        return json.loads(f"[{','.join(x or 'null' for x in column.to_pylist())}]")  # type: ignore[no-any-return]
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_struct(column.type) and column.type.names == ["path"]:
        column = column.flatten()[0]
    if pa.types.is_floating(column.type) and _ID.search(keyword(name)):
        _check_exact(column, name)
    if (spelt := _singles_as(pa.string(), column.type)) != column.type:
        # By way of its shortest spelling, 0.1 in single precision stays 0.1.
        column = column.cast(spelt).cast(_singles_as(pa.float64(), column.type))
    cells: list[Any] = column.to_pylist(maps_as_pydicts="strict")
    is_plain = column.type in (pa.string(), pa.large_string()) or pa.types.is_integer(column.type)
    return cells if is_plain else list(map(plain_value, cells))


def _check_exact(column: Any, name: str) -> None:
    exact = 2 ** {16: 11, 32: 24, 64: 53}[column.type.bit_width]
    if any(abs(number) >= exact for number in column.drop_null().to_pylist()):
        cause = f'the ids in "{name}" are stored as floats, and are too long to have stayed exact'
        raise AafError(cause, remedy="Load them as strings or as integers.")


def _singles_as(other: Any, kind: Any) -> Any:
    """The type with `other` in place of single precision, at any depth."""
    pa = _arrow()
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_singles_as(other, field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(kind.key_type, _singles_as(other, kind.item_type))
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        within = _singles_as(other, kind.value_type)
        return kind if within == kind.value_type else pa.large_list(within)
    return other if kind == pa.float32() else kind


def plain_value(value: Any) -> Any:
    """A cell of Arrow, NumPy or pandas as JSON holds it. What is missing becomes None."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float | Decimal) or getattr(value, "dtype", None) == "float32":
        if getattr(value, "ndim", 0):
            return list(map(plain_value, value))
        number = float(value if isinstance(value, float) else str(value))
        is_whole = isinstance(value, Decimal) and math.isfinite(number) and value == int(value)
        return None if math.isnan(number) else int(value) if is_whole else number
    if isinstance(value, Mapping):
        return {str(key): plain_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain_value, value))
    if isinstance(value, set | frozenset):
        return sorted(map(plain_value, value), key=str)
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):  # older writers do not mark their strings
            return value.decode()
        return None
    if hasattr(value, "tolist"):
        return plain_value(value.tolist())
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    return chain.from_iterable(map(_rows_of, parquet_batches(path)))


def _rows_of(batch: Batch) -> Iterator[dict[str, Any]]:
    return (dict(zip(batch, cells, strict=True)) for cells in zip(*batch.values(), strict=True))


class _JsonLines(io.RawIOBase):
    def __init__(self, path: Path) -> None:
        self._batches = parquet_batches(path)
        self._rows = chain.from_iterable(map(_rows_of, self._batches))
        self._line = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (size := self._line.readinto(buffer)):
            if (row := next(self._rows, None)) is None:
                break
            self._line = io.BytesIO(f"{json.dumps(row, ensure_ascii=False)}\n".encode())
        return size

    def close(self) -> None:
        self._batches.close()  # type: ignore[attr-defined]
        super().close()


def as_json_lines(path: Path) -> io.BufferedReader:
    """Only as much is decoded as is read."""
    return io.BufferedReader(_JsonLines(path))


def parquet_header(path: Path) -> list[str]:
    with _opened(path) as file:
        return list(file.schema_arrow.names)


def arrow_column(cells: Sequence[Any]) -> Any:
    """Cells of one plain type keep it. Any others are kept as JSON, which holds them all."""
    pa, plain = _arrow(), list(map(plain_value, cells))
    kinds = set(map(type, plain)) - {type(None)}
    if len(kinds) < 2 and kinds.isdisjoint([list, dict]):
        with suppress(OverflowError):
            return pa.array(plain)
    return pa.array([json.dumps(cell) for cell in plain], pa.json_())


def result_table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> Any:
    """An Arrow table of results. A column with any words in it is all text."""
    pa, arrays = _arrow(), []
    for number in range(len(columns)):
        cells = [plain_value(row[number]) for row in rows]
        if str in set(map(type, cells)):
            cells = [None if cell is None else str(cell) for cell in cells]
        arrays.append(pa.array(cells))
    names = [f"{x} ({n + 1})" if x in columns[:n] else x for n, x in enumerate(columns)]
    return pa.table(arrays, names=names)


def write_parquet(table: Any, target: Path | BinaryIO) -> None:
    _arrow().parquet.write_table(table, target)
