"""Reading XML without ever fetching or expanding an entity."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import normal
from aaf_desktop.files.decoding import decode, read_bytes, reading

_DECLARED = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_ENTITY_CHARACTERS = 300


@dataclass(frozen=True)
class XmlFile:
    """Tags and attribute names are in lower case and without their namespace prefix."""

    path: Path
    root: Element
    lines: dict[Element, int]

    def error(self, element: Element, cause: str, remedy: str | None = None) -> AafError:
        return AafError(cause, file=self.path, place=f"line {self.lines[element]}", remedy=remedy)

    def attribute(self, element: Element, name: str) -> str:
        """An attribute that must be there, trimmed."""
        if name not in element.attrib:
            raise self.error(element, f'<{element.tag}> has no attribute "{name}"')
        return element.attrib[name].strip()


def read_xml_text(path: Path) -> str:
    """The decoded document without its declaration, whose encoding no longer holds."""
    with reading(path):
        data = read_bytes(path)
        match = _DECLARED.match(data)
        declared = match[1].decode().lower() if match else None
        legacy = declared if declared and not declared.startswith(("utf", "iso-8859-1")) else None
        text = normal(decode(data, declared=legacy))
        if not text.strip():
            raise AafError("the file is empty")
    return re.sub(r"\A(\s*)<\?xml\s[^>]*>", r"\1", text)


def read_xml(path: Path) -> XmlFile:
    """Short entities that stand for plain text are allowed, as ontology editors write them."""
    builder, lines = TreeBuilder(), {}
    parser = expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        named = {_local(name): value for name, value in attributes.items()}
        lines[builder.start(_local(tag), named)] = parser.CurrentLineNumber

    def declare(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if is_parameter or value is None or "&" in value or len(value) > _ENTITY_CHARACTERS:
            raise AafError(
                f'the entity "{name}" is external, nested or very long, and is not expanded',
                file=path,
                place=f"line {parser.CurrentLineNumber}",
                remedy="Write its text out.",
            )

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: builder.end(_local(tag))
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = declare
    try:
        parser.Parse(read_xml_text(path), True)
    except expat.ExpatError as error:
        raise AafError(
            f"this is not well-formed XML ({expat.ErrorString(error.code)})",
            file=path,
            place=f"line {error.lineno}, column {error.offset + 1}",
        ) from None
    return XmlFile(path, builder.close(), lines)


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()
