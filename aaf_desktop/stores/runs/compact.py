"""The compact `*.aaf` run: a zip of a JSON manifest, tables of strings and `.npy` columns."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, BinaryIO, TypeVar

import msgspec
import numpy as np
from numpy.lib import format as npy

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Ints
from aaf_desktop.files.json_files import check_envelope, json_bytes, parse_json, typed
from aaf_desktop.stores.runs.run_versions import VERSION, run_envelope, with_additions
from aaf_desktop.trees.entries import Entries, Layer, Remark
from aaf_desktop.trees.hypothesis import Scale
from aaf_desktop.trees.run import Provenance, Run
from aaf_desktop.trees.sets import BareHypothesis, BareSet, Sets
from aaf_desktop.trees.side_tables import tree_with

MAGIC = b"PK\x03\x04"

T = TypeVar("T")

_MANIFEST = "manifest.json"
_TABLE_ROWS = 2000  # per line of a table: decoding a line holds up all other threads
_PACKED_BYTES = range(2**7, 2**20)  # other members are stored as they are, which is much faster
_BLOCK = 2**22
_SET_COLUMNS = {
    "set_offsets": "<i8",
    "head": "<i4",
    "row_offsets": "<i8",
    "label": "<i4",
    "confidence": "<f8",
}
_LAYER_COLUMNS = {"parent": "<i4", "recorded": "|b1", "remark": "<i4"}


@dataclass(frozen=True)
class _LayerManifest:
    name: str
    scale: Scale | None
    ids: bool


@dataclass(frozen=True)
class _Manifest:
    text: str
    provenance: Provenance
    layers: list[_LayerManifest]
    extra: str


def write_compact(run: Run, file: BinaryIO, progress: Progress) -> None:
    layers = [_LayerManifest(x.name, x.scale, x.ids is not None) for x in run.levels]
    manifest = _Manifest(run.text, run.provenance, layers, run.entries.extra)
    with zipfile.ZipFile(file, "w") as archive:

        def member(name: str, size: int) -> Any:
            info = zipfile.ZipInfo(name)  # dated 1980, so that equal runs give equal files
            info.compress_type = (
                zipfile.ZIP_DEFLATED if size in _PACKED_BYTES else zipfile.ZIP_STORED
            )
            info.file_size = size
            return archive.open(info, "w")

        def put(name: str, data: bytes) -> None:
            with member(name, len(data)) as target:
                target.write(data)

        def put_table(name: str, rows: Sequence[Any]) -> None:
            starts = range(0, len(rows), _TABLE_ROWS)
            lines = (msgspec.json.encode(rows[n : n + _TABLE_ROWS]) + b"\n" for n in starts)
            put(f"{name}.jsonl", b"".join(lines))

        def put_columns(prefix: str, owner: object, columns: dict[str, str]) -> None:
            for name, dtype in columns.items():
                progress("Writing")
                column = np.ascontiguousarray(getattr(owner, name), dtype)
                with member(f"{prefix}/{name}.npy", column.nbytes) as target:
                    target.write(_npy_header(dtype, len(column)))
                    target.write(column.data)

        put(_MANIFEST, json_bytes(run_envelope(run) | vars(manifest), indent=True))
        for depth, layer in enumerate(run.levels):
            put_columns(f"{depth}", layer, _LAYER_COLUMNS)
            put_table(f"{depth}/remarks", layer.remarks)
            if layer.ids is not None:
                put_table(f"{depth}/ids", layer.ids)
            for kind, sets in (("offered", layer.offered), ("chosen", layer.chosen)):
                put_columns(f"{depth}/{kind}", sets, _SET_COLUMNS)
                put_table(f"{depth}/{kind}/heads", sets.heads)
                put_table(f"{depth}/{kind}/labels", sets.labels)


@lru_cache(maxsize=256)
def _npy_header(dtype: str, length: int) -> bytes:
    """A batch of small runs would spend most of its time on making these."""
    header = io.BytesIO()
    npy.write_array_header_1_0(header, {"descr": dtype, "fortran_order": False, "shape": (length,)})
    return header.getvalue()


def read_compact(file: BinaryIO, progress: Progress) -> Run:
    try:
        with zipfile.ZipFile(file) as archive:
            return _ArchiveReader(archive, progress).run()
    except (zipfile.BadZipFile, zlib.error, EOFError):
        remedy = "Copy or export the file again."
        raise AafError("the archive is damaged or cut short", remedy=remedy) from None
    except (KeyError, ValueError, NotImplementedError, RuntimeError) as error:
        raise AafError(f"the run is damaged ({error})") from None


class _ArchiveReader:
    def __init__(self, archive: zipfile.ZipFile, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        self._size = sum(info.file_size for info in archive.infolist())
        self._done = 0

    def run(self) -> Run:
        if _MANIFEST not in self._archive.namelist():
            raise AafError("this is a zip archive, but not a run")
        if self._size > limits.FILE_BYTES:
            raise AafError(
                f"unpacked, the run is beyond the limit of {limits.FILE_BYTES >> 30} GiB"
            )
        document = parse_json(self._archive.read(_MANIFEST).decode())
        check_envelope(document, "run", VERSION)
        manifest = typed(document, _Manifest)
        _require(0 < len(manifest.layers) <= limits.LAYERS + 1, "it has no layers, or too many")
        layers: list[Layer] = []
        for depth, described in enumerate(manifest.layers):
            layers.append(self._layer(depth, described))
            _check_layer(layers[-1], len(layers[-2]) if depth else 0)
        _check_extras([manifest.extra])
        run = Run(
            manifest.text, tree_with(Entries(layers, extra=manifest.extra)), manifest.provenance
        )
        return with_additions(run, document)

    def _layer(self, depth: int, described: _LayerManifest) -> Layer:
        return Layer(
            name=described.name,
            offered=self._sets(f"{depth}/offered"),
            chosen=self._sets(f"{depth}/chosen"),
            remarks=self._table(f"{depth}/remarks", Remark),
            ids=self._table(f"{depth}/ids", str) if described.ids else None,
            scale=described.scale,
            **self._columns(f"{depth}", _LAYER_COLUMNS),
        )

    def _sets(self, prefix: str) -> Sets:
        return Sets(
            heads=self._table(f"{prefix}/heads", BareSet),
            labels=self._table(f"{prefix}/labels", BareHypothesis),
            **self._columns(prefix, _SET_COLUMNS),
        )

    def _table(self, name: str, row: type[T]) -> list[T]:
        decoder = msgspec.json.Decoder(list[row])  # type: ignore[valid-type]
        rows: list[T] = []
        with io.BufferedReader(self._archive.open(f"{name}.jsonl")) as lines:  # type: ignore[type-var]
            for line in lines:
                self._advance(len(line))
                rows += decoder.decode(line)
        return rows

    def _columns(self, prefix: str, columns: dict[str, str]) -> dict[str, Any]:
        return {
            name: self._column(f"{prefix}/{name}.npy", dtype) for name, dtype in columns.items()
        }

    def _column(self, name: str, dtype: str) -> Any:
        """The header is checked first, so that a false length allocates nothing."""
        with self._archive.open(name) as member:
            header = member.read(int.from_bytes(member.read(10)[8:], "little"))
            size = self._archive.getinfo(name).file_size - member.tell()
            count, rest = divmod(size, np.dtype(dtype).itemsize)
            sound = f"'{dtype}'".encode() in header and f"({count},)".encode() in header
            _require(sound and not rest, f"{name} is malformed")
            column = np.empty(count, dtype)
            target = column.view(np.uint8)
            for start in range(0, size, _BLOCK):
                target[start : start + _BLOCK] = np.frombuffer(member.read(_BLOCK), np.uint8)
                self._advance(min(_BLOCK, size - start))
        return column

    def _advance(self, size: int) -> None:
        self._done += size
        self._progress("Reading", self._done, self._size)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise AafError(f"the run is damaged ({fault})")


def _rises(values: Ints) -> bool:
    return bool((values[1:] >= values[:-1]).all())


def _within(values: Ints, size: int) -> bool:
    return not len(values) or bool(values.min() >= 0 and values.max() < size)


def _cuts(offsets: Ints, groups: int, size: int) -> bool:
    return (
        len(offsets) == groups + 1 and offsets[0] == 0 and offsets[-1] == size and _rises(offsets)
    )


def _check_layer(layer: Layer, parents: int) -> None:
    count = len(layer)
    tree = _within(layer.parent, parents) if parents else layer.parent.tolist() == [-1]
    _require(count and tree and _rises(layer.parent), "its entries form no tree")
    lengths = {
        len(layer.recorded),
        len(layer.remark),
        count if layer.ids is None else len(layer.ids),
    }
    sound = lengths == {count} and _within(layer.remark, len(layer.remarks))
    for sets in (layer.offered, layer.chosen):
        sound = (
            sound
            and _cuts(sets.set_offsets, count, len(sets.head))
            and _cuts(sets.row_offsets, len(sets.head), len(sets.label))
            and len(sets.confidence) == len(sets.label)
            and _within(sets.head, len(sets.heads))
            and _within(sets.label, len(sets.labels))
        )
        _check_extras([row.extra for table in (sets.heads, sets.labels) for row in table])
    _require(sound, f'the columns of layer "{layer.name}" do not fit together')
    _check_extras([remark.extra for remark in layer.remarks])


def _check_extras(extras: Sequence[str]) -> None:
    for extra in set(extras) - {""}:
        _require(isinstance(msgspec.json.decode(extra), dict), "extra keys are not an object")
