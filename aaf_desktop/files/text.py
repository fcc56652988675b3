"""The one place where a file's bytes become text, however it was saved."""

from __future__ import annotations

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from aaf_desktop.model import limits
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.words import counted, normal

_CHUNK = 2**19  # characters
_GZIP = b"\x1f\x8b"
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
    b"PAR1\x15": "a Parquet file",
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
def _unpacked(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    with reading(path), path.open("rb") as file:
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise AafError("the gzip archive is damaged or cut short") from None


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzip, whatever its name."""
    limit = limits.TEXT_FILE_BYTES
    too_large = AafError(f"the file is larger than the limit of {limit // 2**20:,} MiB")
    with _unpacked(path) as source:
        if path.stat().st_size > limit:
            raise too_large
        blocks, size = [], 0
        while block := source.read(2**24):
            blocks.append(block)
            size += len(block)
            if size > limit:
                raise too_large
        return b"".join(blocks)


def decode(data: bytes, *, declared: str | None = None) -> str:
    """Decode by byte-order mark, or as UTF-16, UTF-8, the `declared` encoding or Windows-1252."""
    encoding = _evident_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        # Valid UTF-8 beyond ASCII does not happen by chance: such a file is damaged, not legacy.
        if encoding or not (declared or data[: error.start].isascii()):
            cause = f"the text is not valid {error.encoding.upper()}"
            raise AafError(cause, place=f"byte {error.start:,}", remedy=_SAVE_AS) from None
        text = _decode_legacy(data, declared)
    if "\0" in text:
        raise AafError("this is not a text file", remedy=_SAVE_AS)
    return text.lstrip("\ufeff")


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


def _decode_legacy(data: bytes, declared: str | None) -> str:
    try:
        return data.decode(declared or "cp1252")
    except (UnicodeError, LookupError):
        raise AafError("the text's encoding is not recognised", remedy=_SAVE_AS) from None


def read_text(path: Path, *, compose: bool = True) -> str:
    """The file's text with "\\n" line ends.

    Accents are composed, unless the format counts characters and asks to leave them.
    """
    with reading(path):
        text = decode(read_bytes(path)).replace("\r\n", "\n").replace("\r", "\n")
    return normal(text).removesuffix("\x1a") if compose else text


def stream_lines(path: Path) -> Iterator[str]:
    """The lines of `read_text` with their ends, from a file of any size."""
    return chain.from_iterable(stream_chunks(path))


def stream_chunks(path: Path) -> Iterator[list[str]]:
    """The lines of `stream_lines`, some thousand at a time."""
    return (io.StringIO(text).readlines() or [""] for text in stream_text(path))


def stream_text(path: Path) -> Iterator[str]:
    """The chunks of `stream_chunks`, each as one string."""
    with _unpacked(path) as source:
        encoding = _stream_encoding(source)
    with _unpacked(path) as source, io.TextIOWrapper(source, encoding) as file:
        try:
            while text := file.read(_CHUNK):
                text += _rest_of_line(file)
                check_file_size(source.tell())
                if "\0" in text:
                    raise AafError("this is not a text file", remedy=_SAVE_AS)
                if not text.isascii():
                    text = "\n".join(normal(line).lstrip("\ufeff") for line in text.split("\n"))
                yield text.removesuffix("\x1a")
        except UnicodeError:
            raise AafError(f"the text is not valid {encoding.upper()}", remedy=_SAVE_AS) from None


def _rest_of_line(file: io.TextIOBase) -> str:
    rest = file.readline(limits.LINE_CHARACTERS)
    _check_line_length(len(rest))
    return rest


def _check_line_length(length: int) -> None:
    if length >= limits.LINE_CHARACTERS:
        raise AafError(f"a line is longer than the limit of {limits.LINE_CHARACTERS:,} characters")


def check_file_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise AafError(f"the file is larger than the limit of {limits.FILE_BYTES >> 30} GiB")


def numbered_lines(path: str | Path, progress: Progress = quiet) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number from 1. Large files are streamed."""
    path, before = Path(path), 0
    for lines in stream_chunks(path):
        numbered = enumerate(map(str.strip, lines), before + 1)
        yield from ((number, line) for number, line in numbered if line)
        before += len(lines)
        progress(f"Reading {path.name}: {counted(before, 'line')}")


def _stream_encoding(source: io.BufferedIOBase) -> str:
    """As in `decode`, the first byte beyond ASCII decides."""
    block = source.read(2**16)
    if evident := _evident_encoding(block):
        return evident
    unbroken = 0
    while block and block.isascii():  # this may unpack a whole archive, so the limits hold here too
        unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
        _check_line_length(unbroken)
        check_file_size(source.tell())
        block = source.read(2**20)
    try:
        (block + source.read(3)).decode()
    except UnicodeDecodeError as error:
        if error.start < len(block) and block[: error.start].isascii():
            return "cp1252"
    return "utf-8"


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are not blank, stripped, with their numbers from 1."""
    lines = enumerate(read_text(path).split("\n"), 1)
    return [(number, stripped) for number, line in lines if (stripped := line.strip())]


def first_text(path: Path, size: int = 4096) -> str:
    """The start of a file, roughly decoded: enough to tell what it is."""
    start = first_bytes(path, size)
    return start.decode(_evident_encoding(start) or "utf-8", "replace")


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
    return next((own for own in (path, path.with_name(f"{path.name}.gz")) if own.is_file()), None)
