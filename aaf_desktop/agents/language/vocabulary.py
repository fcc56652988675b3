"""The words in which an ontology speaks."""

from __future__ import annotations

import re
from urllib.parse import unquote

from rdflib import OWL, RDF, RDFS, SKOS, XSD, Graph, Literal, URIRef
from rdflib.term import Node

from aaf_desktop.agents.language.words import content_words

_LABELS = (RDFS.label, SKOS.prefLabel, SKOS.altLabel, RDFS.comment)
_STANDARD = tuple(map(str, (OWL, RDF, RDFS, SKOS, XSD)))
_LONGEST_NAME = 4  # words; a longer comment is an explanation
_OWN_NAME = 2.0


def vocabulary(graph: Graph, name: str) -> dict[str, float]:
    """The names of an ontology's classes and individuals, each with its weight.

    What names the ontology as a whole counts double: its own name, and its `System` individuals.
    """
    terms: dict[str, float] = {}
    for entity in _entities(graph):
        kinds = {_spaced(_local(kind)) for kind in graph.objects(entity, RDF.type)}
        if "data type" not in kinds:
            labels = [
                str(label)
                for predicate in _LABELS
                for label in graph.objects(entity, predicate)
                if isinstance(label, Literal) and (label.language or "en").lower().startswith("en")
            ]
            for written in (_local(entity), *labels):
                term = _spaced(re.sub(r"\(.*\)", "", written))
                if content_words(term) and len(term.split()) <= _LONGEST_NAME:
                    weight = _OWN_NAME if "system" in kinds else 1.0
                    terms[term] = max(weight, terms.get(term, 0))
    return dict(sorted((terms | {_spaced(name): _OWN_NAME}).items()))


def _entities(graph: Graph) -> set[Node]:
    named = {
        *graph.subjects(),
        *graph.objects(None, RDF.type),
        *graph.objects(None, RDFS.subClassOf),
    }
    return {
        entity
        for entity in named
        if isinstance(entity, URIRef)
        and not str(entity).startswith(_STANDARD)
        and "." not in _local(entity)  # "grab.what" is a part of "grab"
        and not any(
            str(kind).startswith(_STANDARD) and str(kind).endswith(("Property", "Ontology"))
            for kind in graph.objects(entity, RDF.type)
        )
    }


def _local(iri: Node) -> str:
    return unquote(re.split(r"[#/:]", str(iri))[-1])


def _spaced(name: str) -> str:
    """Both "OrangeJuice" and "orange_juice" give "orange juice"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_-]", " ", name)
    return " ".join(spaced.lower().split())
