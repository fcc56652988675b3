"""Merging the ontologies that a path selected into one file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from rdflib import OWL, RDF, RDFS, Graph, Literal, URIRef

from aaf_desktop.agents.language.ontology_files import (
    BUILT_IN,
    NONE,
    OntologyFile,
    find_ontologies,
    read_ontology,
)
from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.files.decoding import read_bytes
from aaf_desktop.files.outputs import OutputKind
from aaf_desktop.files.writing import write_bytes
from aaf_desktop.trees.run import RunPath
from aaf_desktop.trees.text_ids import fingerprint

FORMATS = {".ttl": "turtle", ".owl": "xml", ".rdf": "xml", ".xml": "xml", ".nt": "nt"}
_NAME_FOLDER = "Name the folder that holds the run's ontologies."
_MERGED = "urn:aaf-desktop:merged-"

MERGED_ONTOLOGIES = OutputKind(
    "an export of ontologies", lambda path: _MERGED.encode() in read_bytes(path)
)


def export_ontologies(
    path: RunPath, target: Path, *, ontologies: Path | None = None, progress: Progress = quiet
) -> None:
    """Write the ontologies in the path's result as one; the extension chooses the format.

    They are looked for in `ontologies`, or else where the run took them from.
    """
    syntax = FORMATS.get(target.suffix.lower())
    if syntax is None:
        remedy = "Use .ttl for Turtle, .owl or .rdf for RDF/XML, or .nt for N-Triples."
        raise AafError("the name does not say which format to write", file=target, remedy=remedy)
    selected = _selected(path)
    folder = Path(ontologies) if ontologies else _folder_of(path)
    available = find_ontologies(folder)
    if any(target.resolve() == file.path.resolve() for file in available):
        raise AafError("this is one of the ontologies", file=target, remedy="Choose another name.")
    if all(file.name != NONE for file in available):
        selected = [(kind, name) for kind, name in selected if name != NONE]
    if not selected:
        raise AafError("this path says that no ontology fits, so there is nothing to export")
    files = list(dict.fromkeys(_file_of(*choice, available, folder) for choice in selected))
    graphs = []
    for position, file in enumerate(files):
        progress(f"Reading {file.path.name}", position, len(files))
        graphs.append(read_ontology(file.path))
    merged = _merged(graphs, ", ".join(file.name for file in files))
    try:
        data = merged.serialize(format=syntax, encoding="utf-8")
    except Exception as error:  # rdflib raises plain exceptions
        cause = f"the ontologies cannot be written in this format ({described(error)})"
        raise AafError(cause, file=target) from error
    write_bytes(target, data)


def _selected(path: RunPath) -> list[tuple[str, str]]:
    """The kind and name of each ontology in the path's result."""
    layers = zip(path.run.layers, path.result_sets, strict=True)
    results = [sets for layer, sets in layers if "ontolog" in layer.name.casefold()]
    if not results:
        raise AafError("this run has no layer of ontologies")
    selected = [(s.name, h.value) for sets in results for s in sets for h in s.hypotheses]
    if not selected:
        raise AafError("this path selects no ontology")
    return selected


def _folder_of(path: RunPath) -> Path:
    provenance = path.run.provenance
    recorded = provenance.options.get("ontologies")
    if isinstance(recorded, str):
        if not Path(recorded).is_dir():
            cause = "the run's ontologies are no longer in this folder"
            raise AafError(cause, file=recorded, remedy=_NAME_FOLDER)
        return Path(recorded)
    if provenance.pipeline != "language":
        raise AafError("the run does not say where its ontologies are", remedy=_NAME_FOLDER)
    return BUILT_IN


def _file_of(kind: str, name: str, available: Sequence[OntologyFile], folder: Path) -> OntologyFile:
    """By the file's stem, or by the ontology's IRI, which is what other programs record."""
    found = [file for file in available if file.name == name]
    if not found and ":" in name:
        found = [f for f in available if URIRef(name) in _headers(read_ontology(f.path))]
    found = [file for file in found if file.kind == kind] or found
    if len(found) != 1:
        cause = f'there is {"more than one" if found else "no"} ontology "{name}" in this folder'
        raise AafError(cause, file=folder, remedy=_NAME_FOLDER)
    return found[0]


def _headers(graph: Graph) -> set[object]:
    return set(graph.subjects(RDF.type, OWL.Ontology))


def _merged(graphs: Sequence[Graph], names: str) -> Graph:
    """OWL allows one header, which takes over the parts' notes and their remaining imports."""
    merged = Graph()
    header = URIRef(_MERGED + fingerprint(names))
    merged.add((header, RDF.type, OWL.Ontology))
    merged.add((header, RDFS.comment, Literal(f"Merged from {names}.", "en")))
    parts = set().union(*map(_headers, graphs))
    for graph in graphs:
        for prefix, namespace in graph.namespaces():
            merged.bind(prefix, namespace, override=False)
        for subject, predicate, value in graph:
            if subject not in parts:
                merged.add((subject, predicate, value))
            elif predicate != OWL.versionIRI and not (predicate == OWL.imports and value in parts):
                merged.add((header, predicate, value))
    return merged
