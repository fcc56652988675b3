"""Kaldi's plain tables: on each line a key, a space and the rest."""

from __future__ import annotations

from pathlib import Path

from aaf_desktop.files.text import read_lines
from aaf_desktop.model.errors import AafError


def split_key(line: str) -> tuple[str, str]:
    key, *rest = line.split(None, 1) or [""]
    return key, "".join(rest).strip()


def read_keyed_lines(path: Path) -> dict[str, tuple[int, str]]:
    """For each key, the number of its line and the rest of it, which may be empty."""
    found: dict[str, tuple[int, str]] = {}
    for number, line in read_lines(path):
        key, rest = split_key(line)
        if key in found:
            cause = f'"{key}" was given in line {found[key][0]} already'
            raise AafError(cause, file=path, place=f"line {number}")
        found[key] = number, rest
    return found
