"""Data frames and rows in memory. They are read as the Parquet file that they would make."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Protocol

from aaf_desktop.basics.errors import AafError, suggest, wrong_type
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.decoding import reading
from aaf_desktop.files.parquet import arrow_column, name_for_index, result_table, write_parquet


class Frame(Protocol):
    """A frame or a series of pandas or polars, or whatever else narwhals takes."""

    def head(self) -> Any: ...


Rows = Frame | Iterable[Mapping[str, Any]]
GivenTable = str | os.PathLike[str] | Rows
FrameLibrary = Literal["pandas", "polars"]

_LIBRARIES = ("pandas", "polars")


def is_frame(given: object) -> bool:
    return _wrapped(given) is not None


def is_series(given: object) -> bool:
    return hasattr(_wrapped(given), "to_frame")


def _wrapped(given: object) -> Any:
    if not (hasattr(type(given), "shape") or hasattr(type(given), "collect_schema")):
        return None  # so that a file's name need not wait for narwhals
    import narwhals as nw

    try:
        wrapped = nw.from_native(given, allow_series=True, pass_through=True)
    except nw.exceptions.DuplicateError:
        names = list(given.columns if hasattr(given, "iloc") else given.schema.names)  # type: ignore[attr-defined]
        twice = next(name for name in names if names.count(name) > 1)
        raise AafError(f'the column "{twice}" is there twice', remedy="Rename one.") from None
    return wrapped if isinstance(wrapped, nw.DataFrame | nw.LazyFrame | nw.Series) else None


@contextmanager
def as_file(given: GivenTable, name: str, series: str = "value") -> Iterator[Path]:
    """The path that was given, or a file with the rows that lasts for the block.

    Messages call such a file by the `name`. A series is a table with the one column `series`.
    """
    if isinstance(given, str | os.PathLike):
        yield Path(given)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        try:
            with reading(path):
                write_parquet(_arrow_table(given, series), path)
            yield path
        except AafError as error:
            error.file = error.file and error.file.replace(str(path), name)
            raise


def _arrow_table(given: Any, series: str) -> Any:
    import pyarrow as pa

    frame = _wrapped(given)
    try:
        table = pa.table(_row_columns(given) if frame is None else _frame_columns(frame, series))
    except UnicodeEncodeError:
        raise AafError("a cell holds half of a surrogate pair") from None
    except RecursionError:
        raise AafError("a cell is nested too deeply") from None
    if not table.num_rows:
        raise AafError("there are no rows")
    return table


def _row_columns(given: Any) -> dict[str, Any]:
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise wrong_type(given, "a table", "a file name, a data frame, or a list of rows")
    rows, column = list(given), cache(keyword)
    spellings: dict[str, str] = {}
    columns: dict[str, list[Any]] = {}
    for number, row in enumerate(rows):
        if not isinstance(row, Mapping):
            raise AafError("a row must be an object with named fields", place=f"row {number + 1}")
        for key, cell in row.items():
            name = spellings.setdefault(column(str(key)), str(key))
            if name not in columns:
                columns[name] = [None] * len(rows)
            columns[name][number] = cell
    return {name: arrow_column(cells) for name, cells in columns.items()}


def _frame_columns(frame: Any, series: str) -> dict[str, Any]:
    import narwhals as nw

    if isinstance(frame, nw.Series):
        frame = frame.alias(series).to_frame()
    elif isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    columns = {str(name): _arrow_series(frame.get_column(name)) for name in frame.columns}
    index, levels = nw.maybe_get_index(frame), {}
    for number, given in enumerate(() if index is None else index.names):
        labels = index.get_level_values(number)  # type: ignore[union-attr]
        name = name_for_index(labels.tolist(), columns) if given is None else str(given)
        if name and keyword(name) not in map(keyword, columns):
            levels[name] = _arrow_series(nw.from_native(labels.to_series(), series_only=True))
    return levels | columns


def _arrow_series(series: Any) -> Any:
    """Arrow would refuse a column of mixed objects, and give each dict the keys of all others."""
    native = series.to_native()
    is_typed = series.dtype.is_numeric() or not series.implementation.is_pandas_like()
    if (is_typed or str(native.dtype) in ("str", "string")) and str(series.dtype) != "Object":
        with suppress(TypeError, ValueError):  # Arrow lacks the type
            return series.to_arrow()
    return arrow_column(series.to_list())


def frame_of(
    columns: Sequence[str], rows: Iterable[Sequence[Any]], library: FrameLibrary | None
) -> Any:
    """By default of pandas, and of polars where only that is installed."""
    import narwhals as nw

    if library not in (None, *_LIBRARIES):
        raise AafError(f'there is no library "{library}"', remedy=suggest(library, _LIBRARIES))
    wanted = [library] if library else _LIBRARIES
    if not (installed := next(filter(find_spec, wanted), None)):
        remedy = f"Run: pip install {wanted[0]}"
        raise AafError(f"a data frame needs {' or '.join(wanted)}", remedy=remedy)
    table = nw.from_native(result_table(columns, list(rows)), eager_only=True)
    return table.to_pandas() if installed == "pandas" else table.to_polars()
