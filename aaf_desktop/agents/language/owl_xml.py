"""OWL/XML as RDF, which rdflib cannot read: the W3C's "OWL 2 Mapping to RDF Graphs".

Tags are in lower case here, as `read_xml` gives them.
"""

from __future__ import annotations

import logging
from collections.abc import Sequence
from itertools import combinations, pairwise
from urllib.parse import quote, urljoin
from xml.etree.ElementTree import Element

from rdflib import OWL, RDF, RDFS, XSD, BNode, Graph, Literal, URIRef
from rdflib.collection import Collection
from rdflib.term import Node

from aaf_desktop.files.xml_files import XmlFile

_ENTITIES = {
    "class": OWL.Class,
    "datatype": RDFS.Datatype,
    "objectproperty": OWL.ObjectProperty,
    "dataproperty": OWL.DatatypeProperty,
    "annotationproperty": OWL.AnnotationProperty,
    "namedindividual": OWL.NamedIndividual,
}
_CHAINED = {
    "subclassof": RDFS.subClassOf,
    "equivalentclasses": OWL.equivalentClass,
    "datatypedefinition": OWL.equivalentClass,
    "equivalentobjectproperties": OWL.equivalentProperty,
    "equivalentdataproperties": OWL.equivalentProperty,
    "inverseobjectproperties": OWL.inverseOf,
    "sameindividual": OWL.sameAs,
    **{f"sub{kind}propertyof": RDFS.subPropertyOf for kind in ("object", "data", "annotation")},
    **{f"{kind}propertydomain": RDFS.domain for kind in ("object", "data", "annotation")},
    **{f"{kind}propertyrange": RDFS.range for kind in ("object", "data", "annotation")},
}
_PAIRED = {
    "disjointclasses": OWL.disjointWith,
    "disjointobjectproperties": OWL.propertyDisjointWith,
    "disjointdataproperties": OWL.propertyDisjointWith,
    "differentindividuals": OWL.differentFrom,
}
_TRAITS = {
    "functionaldataproperty": OWL.FunctionalProperty,
    "functionalobjectproperty": OWL.FunctionalProperty,
    "inversefunctionalobjectproperty": OWL.InverseFunctionalProperty,
    "reflexiveobjectproperty": OWL.ReflexiveProperty,
    "irreflexiveobjectproperty": OWL.IrreflexiveProperty,
    "symmetricobjectproperty": OWL.SymmetricProperty,
    "asymmetricobjectproperty": OWL.AsymmetricProperty,
    "transitiveobjectproperty": OWL.TransitiveProperty,
}
_LISTS = {"intersectionof": OWL.intersectionOf, "unionof": OWL.unionOf, "oneof": OWL.oneOf}
_FILLERS = {
    "somevaluesfrom": OWL.someValuesFrom,
    "allvaluesfrom": OWL.allValuesFrom,
    "hasvalue": OWL.hasValue,
}
_CARDINALITIES = {
    "mincardinality": (OWL.minCardinality, OWL.minQualifiedCardinality),
    "maxcardinality": (OWL.maxCardinality, OWL.maxQualifiedCardinality),
    "exactcardinality": (OWL.cardinality, OWL.qualifiedCardinality),
}
_URL_SIGNS = "%/:?#[]@!$&'()*+,;=~"

_log = logging.getLogger(__name__)


def owl_xml_graph(document: XmlFile, base: str) -> Graph:
    """`base` names an ontology that has no IRI of its own."""
    mapping = _OwlToRdf(document, base)
    for element in document.root:
        try:
            mapping.add(element)
        except (ValueError, IndexError, RecursionError):
            cause = f"<{element.tag}> does not have the parts that OWL/XML asks for"
            raise document.error(element, cause) from None
    return mapping.graph


def _operands(element: Element) -> list[Element]:
    return [child for child in element if child.tag != "annotation"]


class _OwlToRdf:
    def __init__(self, document: XmlFile, base: str) -> None:
        self._document = document
        root = document.root
        self._base = root.get("base") or root.get("ontologyiri") or base
        self._prefixes = {"owl": str(OWL), "rdf": str(RDF), "rdfs": str(RDFS), "xsd": str(XSD)}
        self._ontology = self._iri(root.get("ontologyiri", ""))
        self.graph = Graph()
        self.graph.add((self._ontology, RDF.type, OWL.Ontology))

    def add(self, element: Element) -> None:
        if element.tag == "prefix":
            self._prefixes[element.get("name", "")] = self._document.attribute(element, "iri")
        elif element.tag == "import":
            self.graph.add((self._ontology, OWL.imports, self._iri(element.text or "")))
        elif element.tag == "annotation":
            self._annotate(self._ontology, element)
        else:
            for triple in self._triples(element, _operands(element)):
                self.graph.add(triple)
                if notes := element.findall("annotation"):
                    roles = (OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget)
                    axiom = self._blank(OWL.Axiom, *zip(roles, triple, strict=True))
                    for note in notes:
                        self._annotate(axiom, note)

    def _annotate(self, subject: Node, annotation: Element) -> None:
        predicate, value = map(self._term, _operands(annotation))
        self.graph.add((subject, predicate, value))

    def _triples(self, axiom: Element, parts: list[Element]) -> Sequence[tuple[Node, Node, Node]]:
        tag = axiom.tag
        if tag == "dlsaferule":
            _log.warning(f"{self._document.path}: SWRL rules are passed over.")
            return []
        terms = list(map(self._term, parts))
        if tag == "declaration" and parts[0].tag in _ENTITIES:
            return [(terms[0], RDF.type, _ENTITIES[parts[0].tag])]
        if tag == "classassertion":
            return [(terms[1], RDF.type, terms[0])]
        if tag == "subobjectpropertyof" and parts[0].tag == "objectpropertychain":
            return [(terms[1], OWL.propertyChainAxiom, terms[0])]
        if (tag in _CHAINED or tag in _PAIRED) and len(terms) < 2:
            raise ValueError
        if tag in _CHAINED:
            return [(first, _CHAINED[tag], second) for first, second in pairwise(terms)]
        if tag in _PAIRED:
            return [(first, _PAIRED[tag], second) for first, second in combinations(terms, 2)]
        if tag in _TRAITS:
            return [(terms[0], RDF.type, _TRAITS[tag])]
        if tag in ("disjointunion", "haskey"):
            relation = OWL.hasKey if tag == "haskey" else OWL.disjointUnionOf
            return [(terms[0], relation, self._list(terms[1:]))]
        if tag in ("objectpropertyassertion", "datapropertyassertion", "annotationassertion"):
            predicate, subject, value = terms
            if parts[0].tag == "objectinverseof":
                return [(value, self._term(parts[0][0]), subject)]
            return [(subject, predicate, value)]
        if tag in ("negativeobjectpropertyassertion", "negativedatapropertyassertion"):
            target = OWL.targetValue if "data" in tag else OWL.targetIndividual
            roles = (OWL.assertionProperty, OWL.sourceIndividual, target)
            denial = self._blank(None, *zip(roles, terms, strict=True))
            return [(denial, RDF.type, OWL.NegativePropertyAssertion)]
        raise self._document.error(axiom, f"<{tag}> is not an axiom of OWL/XML")

    def _term(self, element: Element) -> Node:
        tag = element.tag
        if tag in _ENTITIES and "abbreviatediri" in element.attrib:
            return self._expanded(element, element.attrib["abbreviatediri"])
        if tag in _ENTITIES:
            return self._iri(self._document.attribute(element, "iri"))
        if tag == "iri":
            return self._iri(element.text or "")
        if tag == "abbreviatediri":
            return self._expanded(element, element.text or "")
        if tag == "anonymousindividual":
            name = f"{self._ontology} {self._document.attribute(element, 'nodeid')}"
            return BNode(f"n{name.encode().hex()}")
        if tag == "literal":
            language, datatype = element.get("lang") or None, element.get("datatypeiri")
            plain = language or not datatype or datatype == str(RDF.PlainLiteral)
            return Literal(
                element.text or "", language, None if plain else self._iri(datatype or "")
            )
        return self._expression(element, list(map(self._term, element)))

    def _expression(self, element: Element, terms: list[Node]) -> Node:
        tag = element.tag
        is_data = tag.startswith("data")
        form = tag.removeprefix("data").removeprefix("object")
        kind = RDFS.Datatype if is_data else OWL.Class
        if form == "propertychain":
            return self._list(terms)
        if form == "inverseof":
            return self._blank(None, (OWL.inverseOf, terms[0]))
        if form in _LISTS:
            return self._blank(kind, (_LISTS[form], self._list(terms)))
        if form == "complementof":
            relation = OWL.datatypeComplementOf if is_data else OWL.complementOf
            return self._blank(kind, (relation, terms[0]))
        if tag == "datatyperestriction":
            facets = self._list(terms[1:])
            return self._blank(kind, (OWL.onDatatype, terms[0]), (OWL.withRestrictions, facets))
        if tag == "facetrestriction":
            return self._blank(
                None, (self._iri(self._document.attribute(element, "facet")), terms[0])
            )
        limits: list[tuple[Node, Node]]
        if form in _FILLERS:
            limits = [(_FILLERS[form], terms[1])]
        elif form == "hasself":
            limits = [(OWL.hasSelf, Literal(True))]
        elif form in _CARDINALITIES:
            count = int(self._document.attribute(element, "cardinality"))
            relation = _CARDINALITIES[form][len(terms) > 1]
            limits = [(relation, Literal(count, datatype=XSD.nonNegativeInteger))]
            limits += [(OWL.onDataRange if is_data else OWL.onClass, term) for term in terms[1:]]
        else:
            raise self._document.error(element, f"<{tag}> is not an expression of OWL/XML")
        return self._blank(OWL.Restriction, (OWL.onProperty, terms[0]), *limits)

    def _iri(self, written: str) -> URIRef:
        name = written.strip()
        if not name or name.startswith("#"):
            name = self._base.partition("#")[0] + name
        elif ":" not in name:
            name = self._base + name if self._base.endswith("#") else urljoin(self._base, name)
        return URIRef("".join(quote(c, _URL_SIGNS) if c.isascii() else c for c in name))

    def _expanded(self, element: Element, name: str) -> URIRef:
        prefix, _, rest = name.strip().rpartition(":")
        if prefix not in self._prefixes:
            raise self._document.error(element, f'the prefix "{prefix}" is not declared')
        return self._iri(self._prefixes[prefix] + rest)

    def _blank(self, kind: Node | None, *facts: tuple[Node, Node]) -> BNode:
        node = BNode()
        for predicate, value in [(RDF.type, kind), *facts] if kind else facts:
            self.graph.add((node, predicate, value))
        return node

    def _list(self, items: Sequence[Node]) -> Node:
        return Collection(self.graph, BNode(), list(items)).uri if items else RDF.nil
