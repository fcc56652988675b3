"""Reading YAML so that every mistake can be reported with its line."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.decoding import read_text
from aaf_desktop.files.json_files import typed

T = TypeVar("T")


class _Loader(yaml.SafeLoader):
    """Reads 1e-3 as a number, as YAML 1.2 does."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)


@dataclass(frozen=True)
class Setting:
    """A value in a YAML file, with its place."""

    path: Path
    node: yaml.Node

    def error(self, cause: str, remedy: str | None = None) -> AafError:
        place = f"line {self.node.start_mark.line + 1}"
        return AafError(cause, file=self.path, place=place, remedy=remedy)

    @property
    def is_null(self) -> bool:
        return self.node.tag.endswith(":null")

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def value(self) -> Any:
        """The value as plain Python data."""
        try:
            return yaml.SafeLoader("").construct_document(self.node)
        except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
            raise self.error(f"this value cannot be read ({_problem(error)})") from None

    def to(self, kind: type[T]) -> T:
        """The value as a number, a flag or text; `str` gives any scalar as it was written."""
        try:
            is_text = kind is str and isinstance(self.node, yaml.ScalarNode)
            return typed(self.node.value if is_text else self.value(), kind)
        except AafError as error:
            raise self.error(error.cause) from None

    def choice(self, valid: Collection[str], what: str) -> str:
        """One of the `valid` names, however it is capitalised."""
        given = self.to(str)
        for name in valid:
            if keyword(name) == keyword(given):
                return name
        raise self.error(f'there is no {what} "{given}"', suggest(given, valid))

    def items(self) -> list[Setting]:
        if self.is_null:
            return []
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.error("a list is expected here", 'Begin each item with "- ".')
        return [Setting(self.path, node) for node in self.node.value]

    def pairs(self) -> list[tuple[Setting, Setting]]:
        if self.is_null:
            return []
        if not self.is_mapping:
            raise self.error('"key: value" lines are expected here')
        return [(Setting(self.path, key), Setting(self.path, v)) for key, v in self.node.value]

    def fields(
        self, required: Collection[str] = (), optional: Collection[str] = ()
    ) -> dict[str, Setting]:
        """A mapping that has all `required` keys, none twice, and no unknown one."""
        fields: dict[str, Setting] = {}
        for key, setting in self.pairs():
            name = key.choice([*required, *optional], "key")
            if name in fields:
                raise key.error(f'the key "{name}" is given twice')
            fields[name] = setting
        for name in required:
            if name not in fields:
                raise self.error(f'the key "{name}" is missing')
        return fields


def read_yaml(path: Path) -> list[Setting]:
    """The file's documents, without the empty ones."""
    try:
        nodes = list(yaml.compose_all(read_text(path), _Loader))
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}" if mark else None
        raise AafError(
            f"this is not valid YAML ({_problem(error)})", file=path, place=place
        ) from None
    documents = [setting for node in nodes if not (setting := Setting(path, node)).is_null]
    if not documents:
        raise AafError("the file is empty", file=path)
    return documents


def _problem(error: Exception) -> str:
    return str(getattr(error, "problem", None) or error)
