"""Refusing a source beyond the limit, against only unpacking that much.

python -m benchmarks.oversized refuse FILE
python -m benchmarks.oversized unpack FILE BYTES
"""

from __future__ import annotations

import gzip
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import MIB, Line, in_turn, module, timed

_ROW = b"u1,speech,turn the light on,-1.5\n"
_RECORD = b'{"id": "u1", "hyps": ["turn the light on", "turn the night on"]},'


def _write(path: Path, start: bytes, repeated: bytes, size: int) -> Path:
    """A gzip file may have many members, so one packed piece serves throughout."""
    piece = repeated * (16 * MIB // len(repeated))
    count = size // len(piece) + 1
    if path.suffix == ".gz":
        start, piece = gzip.compress(start), gzip.compress(piece)
    with path.open("wb") as file:
        file.writelines([start, *[piece] * count])
    return path


def refusals(folder: Path) -> Iterator[Line]:
    from aaf_desktop.basics import limits

    table = _write(folder / "huge.csv.gz", b"text_id,layer,value,confidence\n", _ROW, 10**10)
    packed = _write(folder / "huge.json.gz", b"[", _RECORD, 2 * 10**9)
    plain = _write(folder / "huge.json", b"[\n", _RECORD + b"\n", 2 * 10**9)
    for work, source, archive, limit in (
        ("a gzip of a 10 GB table", table, table, limits.FILE_BYTES),
        ("a gzip of 2 GB of JSON in one line", packed, packed, limits.TEXT_FILE_BYTES),
        ("2 GB of JSON", plain, packed, limits.TEXT_FILE_BYTES),
    ):
        commands = [
            module("oversized", "refuse", source),
            module("oversized", "unpack", archive, str(limit)),
        ]
        ours, unpacking = in_turn(commands, rounds=1)
        assert "larger than the limit" in ours.output
        work = f"Refusing {work} ({ours.memory / MIB:.0f} MiB of memory)"
        yield timed(work, ours, unpacking, "`gzip` up to the limit", 1)
    plain.unlink()


def _refuse(path: Path) -> None:
    from aaf_desktop import AafError, open_dataset

    try:
        open_dataset(path)
    except AafError as error:
        print(error)


def _unpack(path: Path, size: int) -> None:
    with gzip.open(path) as file:
        while size > 0:
            size -= len(file.read(MIB))


if __name__ == "__main__":
    if sys.argv[1] == "refuse":
        _refuse(Path(sys.argv[2]))
    else:
        _unpack(Path(sys.argv[2]), int(sys.argv[3]))
