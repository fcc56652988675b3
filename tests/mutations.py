"""Damaged and re-saved files, for testing that a reader gives a result or our own error."""

import gzip
import unicodedata

from hypothesis import strategies as st

_JUNK = [
    b"",
    b'"',
    b"\n",
    b",",
    b"-1",
    b"null",
    b"[]",
    b"{}",
    b"\x00",
    b"\xff",
    b"1e999",
    b"<",
    b" ",
]


@st.composite
def damaged(draw, data: bytes):
    """`data` cut short, or with a few stretches replaced."""
    if draw(st.integers(0, 3)) == 0:
        return data[: draw(st.integers(0, len(data)))]
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        insert = draw(st.sampled_from(_JUNK) | st.binary(max_size=3))
        data = data[:start] + insert + data[start + draw(st.integers(0, 6)) :]
    return data


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-without-bom": lambda text: text.encode("utf-16-le"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}
"""Ways in which people save the same text."""
