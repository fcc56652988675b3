"""The kinds of value that both of an experiment's YAML files hold."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.plugins import Group, load_plugin, plugin_names
from aaf_desktop.basics.words import keyword, normal
from aaf_desktop.files.yaml_files import Setting, read_yaml
from aaf_desktop.lab.experiments.design import EntryField

T = TypeVar("T")
Number = TypeVar("Number", int, float)
NamedSettings = Mapping[str, Setting]


def documents(path: Path, key: str) -> Iterator[Setting]:
    """What stands under `key` in each of the file's documents."""
    for document in read_yaml(path):
        if document.is_mapping and len(pairs := document.pairs()) > 1:
            second = pairs[1][0]
            if keyword(second.to(str)) == key:
                raise second.error(f'a second "{key}" begins', 'Put a line "---" before it.')
        yield document.fields([key])[key]


def given(fields: NamedSettings) -> dict[str, Setting]:
    """Without the keys that were left empty."""
    return {name: setting for name, setting in fields.items() if not setting.is_null}


def flag(fields: NamedSettings, name: str) -> bool:
    return name in given(fields) and fields[name].to(bool)


def number(setting: Setting, kind: type[Number], above: float, below: float = math.inf) -> Number:
    value = setting.to(kind)
    if not above < value < below:
        upper = f" and below {below:,}" if below < math.inf else ""
        raise setting.error(f"{value} is out of range: it must be above {above}{upper}")
    return value


def field_named(setting: Setting) -> EntryField:
    return EntryField(keyword(setting.to(str)), setting.error)


def registered(
    setting: Setting, built_in: Mapping[str, T], group: Group, kind: Any, what: str
) -> tuple[str, T]:
    """The name and the thing: built in, from an entry point, or given as "module:attribute"."""
    name = setting.to(str)
    for known, found in built_in.items():
        if keyword(known).replace("_", "") == keyword(name).replace("_", ""):
            return known, found
    try:
        plugin: T | None = load_plugin(group, name)
    except AafError as error:
        raise setting.error(error.cause) from error
    if plugin is None:
        remedy = suggest(name, [*built_in, *plugin_names(group)])
        raise setting.error(f'there is no {what} "{name}"', remedy)
    if not isinstance(plugin, kind):
        raise setting.error(f'"{name}" is not a {kind.__name__}')
    return name, plugin


def existing_path(setting: Setting, data: Path | None) -> Path:
    """`data` stands for a leading "datasets/". Other paths start here or at the YAML file."""
    written = setting.to(str).strip().replace("\\", "/")
    if not written:
        raise setting.error("a path is expected here")
    path = Path(written).expanduser() if written.startswith("~/") else Path(written)
    prefixed = path.parts[:1] == ("datasets",)
    starts = [Path(), setting.path.parent]
    if prefixed:  # the original keeps config/ and datasets/ side by side
        starts.append(setting.path.resolve().parent.parent)
    places = [data.joinpath(*path.parts[1:])] if data and prefixed else [s / path for s in starts]
    for place in places:
        if (found := _as_spelt_on_disk(place)) is not None:
            return found
    nearest = next(filter(None, map(_nearest, places)), "Check the path.")
    if prefixed and not data and not any((start / "datasets").is_dir() for start in starts):
        nearest = 'Name the data folder that "datasets/" stands for (--data).'
    raise setting.error(f'there is no file or folder "{places[0]}"', nearest)


def _as_spelt_on_disk(path: Path) -> Path | None:
    """A file's text arrives with composed accents, which a name on disk may not have."""
    if os.path.exists(path):  # noqa: PTH110 (it does not raise for a name that is too long)
        return path
    parent = _as_spelt_on_disk(path.parent) if path.parent != path else None
    children = parent.glob("*") if parent else ()
    return next((child for child in children if normal(child.name) == path.name), None)


def _nearest(path: Path) -> str:
    """The nearest name for the first part of the path that does not exist."""
    for part in reversed([path, *path.parents]):
        if not _as_spelt_on_disk(part):
            remedy = suggest(part.name, sorted(child.name for child in part.parent.glob("*")))
            return remedy if remedy.startswith("Did") else ""
    return ""
