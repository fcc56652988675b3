"""Finding and reading ontologies in OWL/XML, RDF/XML and Turtle."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.words import natural_key, normal, shorten
from aaf_desktop.files.decoding import read_text, reading, stem_of, suffix_of
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.files.xml_files import read_xml, read_xml_text

if TYPE_CHECKING:
    from rdflib import Graph

NONE = "none"
"""The hypothesis that no ontology of a kind fits."""

BUILT_IN = RESOURCES / "ontologies"
SUFFIXES = (".owl", ".owx", ".rdf", ".xml", ".ttl", ".nt")
_LAYOUT = f"Give each kind a subfolder, with files that end in {', '.join(SUFFIXES)}."
_XML_START = re.compile(r"\s*<(?:[?!]|[\w.:-]+\s|(?:ontology|rdf:rdf|html)/?>)", re.IGNORECASE)
"""Turtle may start with "<" too, but its IRIs hold no space."""


class OntologyFile(NamedTuple):
    kind: str
    name: str
    path: Path


def find_ontologies(folder: Path) -> list[OntologyFile]:
    """A subfolder is a kind. Files that lie in the folder itself are a kind of its name."""
    if not folder.is_dir():
        cause = "this is a file, not a folder" if folder.exists() else "there is no such folder"
        raise AafError(cause, file=folder, remedy=_LAYOUT)
    with reading(folder):
        paths = sorted(folder.rglob("*"), key=lambda path: natural_key(path.as_posix()))
    found: dict[tuple[str, str], OntologyFile] = {}
    for path in paths:
        parts = path.relative_to(folder).parts
        # Protégé keeps an index named catalog-v001.xml beside the ontologies.
        is_clutter = any(part.startswith((".", "__MACOSX", "catalog-v")) for part in parts)
        if suffix_of(path) in SUFFIXES and not is_clutter and path.is_file():
            kind = parts[0] if len(parts) > 1 else folder.resolve().name
            file = OntologyFile(normal(kind), normal(stem_of(path)), path)
            if (other := found.setdefault(file[:2], file)) is not file:
                cause = f'{other.path.name} is the ontology "{file.name}" too'
                raise AafError(cause, file=path, remedy="Rename or remove one of them.")
    if not found:
        raise AafError("this folder holds no ontologies", file=folder, remedy=_LAYOUT)
    return list(found.values())


def read_ontology(path: Path) -> Graph:
    """The content tells the format, since all three are saved as *.owl. Imports are not fetched."""
    from aaf_desktop.agents.language.owl_xml import owl_xml_graph

    base = f"urn:ontology:{re.sub(r'[^A-Za-z0-9_-]', '_', stem_of(path))}"
    text = read_xml_text(path)
    if not _XML_START.match(text):
        if re.match(r"\s*(Prefix|Ontology)\s*[(:]", text):
            raise AafError(
                "this is OWL's functional or Manchester syntax",
                file=path,
                remedy="Save it as OWL/XML, RDF/XML or Turtle.",
            )
        return _parsed(path, read_text(path), "turtle", base)
    document = read_xml(path)  # also refuses the entities that rdflib would expand
    if document.root.tag == "ontology":
        return owl_xml_graph(document, base)
    if document.root.tag != "rdf":
        raise document.error(document.root, f"<{document.root.tag}> does not start an ontology")
    return _parsed(path, text, "xml", base)


def _parsed(path: Path, text: str, syntax: str, base: str) -> Graph:
    from rdflib import Graph

    try:
        with _without_remarks():
            return Graph().parse(data=text, format=syntax, publicID=base)
    except Exception as error:  # rdflib's parsers raise whatever they stumble over
        line = re.search(r"at line (\d+)|:(\d+):\d+:", str(error))
        why = re.search(r"Bad syntax \((.*)\) at \^|:\d+:\d+: (.*)", str(error))
        name = "Turtle" if syntax == "turtle" else "RDF/XML"
        cause = (
            f"this is not valid {name} ({shorten(why[1] or why[2], 80)})"
            if why
            else f"this is not valid {name}, or rdflib fails on it ({shorten(described(error))})"
        )
        place = f"line {line[1] or line[2]}" if line else None
        raise AafError(cause, file=path, place=place) from error


@contextmanager
def _without_remarks() -> Iterator[None]:
    """rdflib logs a traceback for every odd literal, though it reads them all the same."""
    logger = logging.getLogger("rdflib.term")
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before
