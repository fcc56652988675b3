"""The one place where a file's bytes become text, however it was saved."""

from __future__ import annotations

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from isal import igzip, isal_zlib

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted, normal
from aaf_desktop.files.parquet import MAGIC, as_json_lines

_CHUNK = 2**17  # bytes
_MOST_PACKING = 1032  # the greatest ratio that gzip can reach
_GZIP = b"\x1f\x8b"
_DAMAGED_GZIP: Any = (EOFError, isal_zlib.error, igzip.BadGzipFile)  # its stubs mistype `error`
_MARKS = (  # UTF-32 first, because its little-endian mark begins like that of UTF-16
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\xfd7zXZ": "an xz archive",
    b"BZh91AY": "a bzip2 archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    MAGIC: "a Parquet file that is packed or piped",
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_SAVE_AS = "Save it as plain text in UTF-8."


class NotText(AafError):
    """`kind` says what the file is instead."""

    def __init__(self, kind: str) -> None:
        super().__init__(f"this is {kind}, not a text file", remedy=_SAVE_AS)
        self.kind = kind

    def __reduce__(self) -> tuple[object, ...]:
        return NotText, (self.kind,), vars(self)


class LineTooLong(AafError):
    """The file cannot be read line by line, though it may be one JSON document."""


def suffix_of(path: Path) -> str:
    """The extension that tells the format, in lower case: "A.CSV.gz" gives ".csv"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem_of(path: Path) -> str:
    """The name without the extension and without ".gz"."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's errors into ours, and name the file in ours that name none."""
    try:
        yield
    except FileNotFoundError:
        raise AafError("there is no such file", file=path, remedy="Check the path.") from None
    except OSError as error:
        is_folder = os.path.isdir(path)  # noqa: PTH112 (Path.is_dir would raise again)
        cause = "this is a folder, not a file" if is_folder else error.strerror or str(error)
        raise AafError(f"cannot be read: {cause}", file=path) from None
    except AafError as error:
        error.file = error.file or str(path)
        raise


@contextmanager
def _unpacked(path: Path) -> Iterator[io.BufferedIOBase]:
    """What gzip holds, and Parquet's rows as JSON Lines.

    ISA-L unpacks several times as fast as zlib, which pays for measuring an archive first.
    """
    with reading(path), path.open("rb") as file:
        if file.peek(len(MAGIC)).startswith(MAGIC) and file.seekable():
            with as_json_lines(path) as lines:
                yield lines
            return
        try:
            yield igzip.open(file) if file.peek(2).startswith(_GZIP) else file  # type: ignore[no-untyped-call]
        except _DAMAGED_GZIP as error:
            raise AafError(f"the gzip archive is damaged or cut short ({error})") from None


def _check_unpacked_size(path: Path, limit: int) -> None:
    """Refuse a file that is larger than `limit` bytes, or unpacks to more, without holding it."""
    status = path.stat()
    size = status.st_size
    if size <= limit < size * _MOST_PACKING and path.is_file():
        size = _unpacked_size(path, limit, size, status.st_mtime_ns)
    check_file_size(size, limit)


def check_file_size(size: int, limit: int | None = None) -> None:
    limit = limit or limits.FILE_BYTES
    if size > limit:
        amount = f"{limit >> 30} GiB" if limit >> 30 else f"{limit >> 20} MiB"
        raise AafError(f"the file is larger than the limit of {amount}")


@lru_cache(maxsize=8)
def _unpacked_size(path: Path, limit: int, size: int, changed: int) -> int:
    """Counting stops beyond the limit. A reader may open its file several times."""
    with _unpacked(path) as source:
        return size if isinstance(source, io.BufferedReader) else source.seek(limit + 1)


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzip, whatever its name."""
    with _unpacked(path) as source:
        _check_unpacked_size(path, limits.TEXT_FILE_BYTES)
        data = source.read(-1 if path.is_file() else limits.TEXT_FILE_BYTES)
        if source.read(1):  # a pipe or a device has no size to check
            raise AafError(f"the file is larger than the limit of {len(data) >> 20:,} MiB")
        return data


def decode(data: bytes, *, declared: str | None = None) -> str:
    """Decode by byte-order mark, or as UTF-16, UTF-8, the `declared` encoding or Windows-1252."""
    encoding = _evident_encoding(data) or _encoding_of_bytes(data, legacy=declared)
    with _decoding(encoding):
        return _checked(data.decode(encoding)).lstrip("\ufeff")


def _encoding_of_bytes(data: bytes, *, legacy: str | None = None) -> str:
    """The first character beyond ASCII decides, since valid UTF-8 does not happen by chance.

    A file that goes wrong after one is damaged, and must not be read as Windows text.
    """
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        if legacy or data[: error.start].isascii():
            return legacy or "cp1252"
    return "utf-8"


@contextmanager
def _decoding(encoding: str, offset: int = 0) -> Iterator[None]:
    try:
        yield
    except (UnicodeError, LookupError) as error:
        cause = "the text's encoding is not recognised"
        if encoding.startswith("utf"):
            cause = f"the text is not valid {encoding.removesuffix('-sig').upper()}"
        place = f"byte {offset + error.start:,}" if isinstance(error, UnicodeDecodeError) else None
        raise AafError(cause, place=place, remedy=_SAVE_AS) from None


def _checked(text: str) -> str:
    if "\0" in text:
        raise AafError("this is not a text file", remedy=_SAVE_AS)
    return text


def _evident_encoding(data: bytes) -> str | None:
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise NotText(kind)
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    return marked or _unmarked_utf16(data[:4096])


def _unmarked_utf16(start: bytes) -> str | None:
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) * 20 < len(start) or min(even, odd) * 4 >= max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def read_text(path: Path, *, compose: bool = True) -> str:
    """The file's text with "\\n" line ends.

    Accents are composed, unless the format counts characters and asks to leave them.
    """
    with reading(path):
        text = decode(read_bytes(path)).replace("\r\n", "\n").replace("\r", "\n")
    return normal(text).removesuffix("\x1a") if compose else text


def stream_lines(path: Path) -> Iterator[str]:
    """The lines of `read_text` with their ends, from a file of any size."""
    return chain.from_iterable(map(lines_of, stream_text(path)))


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike `str.splitlines`, this breaks at nothing but "\\n"."""
    return io.StringIO(text).readlines()


def stream_text(path: Path) -> Iterator[str]:
    """The text of `read_text`, some thousand whole lines at a time."""
    with reading(path):
        chunks = _whole_lines(_decoded_blocks(path))
        yield from islice(chunks, 1)  # what is no text at all is refused before it is measured
        _check_unpacked_size(path, limits.FILE_BYTES)
        yield from chunks


def leading_lines(path: Path, count: int) -> list[str]:
    """The first lines that are not blank, whatever the file's size."""
    with reading(path):
        lines = chain.from_iterable(map(lines_of, _whole_lines(_decoded_blocks(path))))
        return list(islice(filter(str.strip, lines), count))


def _decoded_blocks(path: Path) -> Iterator[str]:
    """As `decode` gives the text. While it is ASCII, the encoding can stay open."""
    with _unpacked(path) as source:
        block = source.read(max(_CHUNK, 4096))
        encoding, offset = _evident_encoding(block), 0
        while block and not encoding and block.isascii():
            yield _checked(block.decode())
            offset += len(block)
            block = source.read(_CHUNK)
        if not encoding:
            block += source.read(3)  # the rest of a character that the block's end has cut
            encoding = _encoding_of_bytes(block)
        decoder = codecs.getincrementaldecoder(encoding)()
        for data in chain([block], iter(lambda: source.read(_CHUNK), b""), [b""]):
            with _decoding(encoding, offset):
                text = decoder.decode(data, final=not data)
            yield _checked(text)
            offset += len(data)


def _whole_lines(blocks: Iterator[str]) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    begun: list[str] = []
    length = 0
    for block in blocks:
        is_plain = "\r" not in block and not newlines.getstate()[1]
        text = block if is_plain else newlines.decode(block)
        if end := text.rfind("\n") + 1:
            yield _composed("".join([*begun, text[:end]]))
            begun, length = [], 0
        elif (length := length + len(text)) >= limits.LINE_CHARACTERS:
            most = limits.LINE_CHARACTERS
            raise LineTooLong(f"a line is longer than the limit of {most:,} characters")
        begun.append(text[end:])
    if last := "".join(begun).removesuffix("\x1a") + newlines.decode("", final=True):
        yield _composed(last)


def _composed(text: str) -> str:
    """Files that were joined end to end have byte-order marks within."""
    if text.isascii():
        return text
    return "\n".join(normal(line).lstrip("\ufeff") for line in text.split("\n"))


def numbered_lines(path: str | Path, progress: Progress = quiet) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number from 1. Large files are streamed.

    Args:
        path: A text file in any usual encoding, packed with gzip or not.
        progress: Called with a message, the steps done and their total.

    >>> next(aaf.numbered_lines("sample_runs/sentences.csv"))
    (1, 'id,text')
    """
    path, before = Path(path), 0
    for lines in map(lines_of, stream_text(path)):
        numbered = enumerate(map(str.strip, lines), before + 1)
        yield from ((number, line) for number, line in numbered if line)
        before += len(lines)
        progress(f"Reading {path.name}: {counted(before, 'line')}")


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers from 1."""
    lines = enumerate(read_text(path).split("\n"), 1)
    return [(number, stripped) for number, line in lines if (stripped := line.strip())]


def first_text(path: Path, size: int = 4096) -> str:
    """The start of a file, roughly decoded: enough to tell what it is."""
    start = first_bytes(path, size)
    return start.decode(_evident_encoding(start) or _encoding_of_bytes(start), "replace")


def start_of(path: Path) -> str:
    """The first 64 KiB as text. It is "" for a folder, a binary file or an unreadable one."""
    with suppress(AafError):
        start = first_text(path, 2**16).lstrip("\ufeff")
        if "\0" not in start:
            return start.replace("\r\n", "\n").replace("\r", "\n")
    return ""


def first_bytes(path: Path, size: int) -> bytes:
    with _unpacked(path) as source:
        return source.read(size)


def file_or_gzip(path: Path) -> Path | None:
    """The file, or its packed copy `NAME.gz`, if there is either."""
    return next(filter(Path.is_file, (path, path.with_name(f"{path.name}.gz"))), None)
