from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import Graph
from rdflib.compare import graph_diff, isomorphic

from aaf_desktop.agents.language.ontology_files import find_ontologies, read_ontology
from aaf_desktop.agents.language.vocabulary import vocabulary
from aaf_desktop.basics.errors import AafError
from tests.mutations import SAVED_AS, damaged

PREFIXES = """@prefix : <http://example.org/shop#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
<http://example.org/shop> a owl:Ontology .
"""
TURTLE = f"""{PREFIXES}
:sells a owl:ObjectProperty .
:AppleJuice a :Drink ; rdfs:comment "Café (place)" .
"""
RDF_XML = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY shop "http://example.org/shop#">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/shop#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#">
<owl:Ontology rdf:about="http://example.org/shop"/>
<owl:ObjectProperty rdf:about="&shop;sells"/>
<Drink rdf:about="&shop;AppleJuice"><rdfs:comment>Café (place)</rdfs:comment></Drink>
</rdf:RDF>
"""


def owl_xml(axioms):
    return f"""<?xml version="1.0"?>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="http://example.org/shop">
<Prefix name="" IRI="http://example.org/shop#"/>
{axioms}
</Ontology>
"""


OWL_XML = owl_xml("""<Declaration><ObjectProperty IRI="#sells"/></Declaration>
<ClassAssertion><Class abbreviatedIRI=":Drink"/><NamedIndividual IRI="#AppleJuice"/>
</ClassAssertion>
<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:comment"/><IRI>#AppleJuice</IRI>
<Literal>Café (place)</Literal></AnnotationAssertion>""")
SYNTAXES = {"turtle": TURTLE, "rdf-xml": RDF_XML, "owl-xml": OWL_XML}


def read(folder, data):
    (folder / "shop.owl").write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_ontology(folder / "shop.owl")


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("syntax", SYNTAXES)
def test_every_syntax_gives_the_same_graph_however_it_was_saved(tmp_path, syntax, saved_as):
    graph = read(tmp_path, SAVED_AS[saved_as](SYNTAXES[syntax]))
    assert isomorphic(graph, Graph().parse(data=TURTLE))


def test_the_vocabulary_has_names_and_short_comments_but_no_properties(tmp_path):
    terms = vocabulary(read(tmp_path, TURTLE), "corner_shop")
    assert terms == {"apple juice": 1, "café": 1, "drink": 1, "corner shop": 2}


A, B, C = (f'<Class IRI="#{name}"/>' for name in "ABC")
P, D, X = '<ObjectProperty IRI="#p"/>', '<DataProperty IRI="#d"/>', '<NamedIndividual IRI="#x"/>'
ONE = '<Literal datatypeIRI="http://www.w3.org/2001/XMLSchema#integer">1</Literal>'


@pytest.mark.parametrize(
    ("axiom", "turtle"),
    [
        (
            f"<SubClassOf>{A}<ObjectSomeValuesFrom>{P}{B}</ObjectSomeValuesFrom></SubClassOf>",
            ":A rdfs:subClassOf [a owl:Restriction; owl:onProperty :p; owl:someValuesFrom :B].",
        ),
        (
            f'<SubClassOf>{A}<ObjectMinCardinality cardinality="2">{P}{B}</ObjectMinCardinality>'
            "</SubClassOf>",
            ":A rdfs:subClassOf [a owl:Restriction; owl:onProperty :p; owl:onClass :B;"
            ' owl:minQualifiedCardinality "2"^^xsd:nonNegativeInteger].',
        ),
        (
            f"<EquivalentClasses>{A}<ObjectUnionOf>{B}<ObjectComplementOf>{C}</ObjectComplementOf>"
            "</ObjectUnionOf></EquivalentClasses>",
            ":A owl:equivalentClass [a owl:Class;"
            " owl:unionOf (:B [a owl:Class; owl:complementOf :C])].",
        ),
        (
            f"<DisjointClasses>{A}{B}{C}</DisjointClasses>",
            ":A owl:disjointWith :B, :C. :B owl:disjointWith :C.",
        ),
        (f"<DataPropertyAssertion>{D}{X}{ONE}</DataPropertyAssertion>", ":x :d 1."),
        (
            f"<TransitiveObjectProperty>{P}</TransitiveObjectProperty>",
            ":p a owl:TransitiveProperty.",
        ),
        (
            f"<SubObjectPropertyOf><ObjectPropertyChain>{P}{P}</ObjectPropertyChain>{P}"
            "</SubObjectPropertyOf>",
            ":p owl:propertyChainAxiom (:p :p).",
        ),
        (
            f'<DataPropertyRange>{D}<DatatypeRestriction><Datatype abbreviatedIRI="xsd:int"/>'
            f'<FacetRestriction facet="http://www.w3.org/2001/XMLSchema#minInclusive">{ONE}'
            "</FacetRestriction></DatatypeRestriction></DataPropertyRange>",
            ":d rdfs:range [a rdfs:Datatype; owl:onDatatype xsd:int;"
            " owl:withRestrictions ([xsd:minInclusive 1])].",
        ),
        (
            '<SubClassOf><Annotation><AnnotationProperty abbreviatedIRI="rdfs:label"/>'
            f'<Literal xml:lang="de">weil</Literal></Annotation>{A}{B}</SubClassOf>',
            ":A rdfs:subClassOf :B. [a owl:Axiom; owl:annotatedSource :A; owl:annotatedTarget :B;"
            ' owl:annotatedProperty rdfs:subClassOf; rdfs:label "weil"@de].',
        ),
    ],
)
def test_owl_xml_axioms_become_their_triples(tmp_path, axiom, turtle):
    found, expected = read(tmp_path, owl_xml(axiom)), Graph().parse(data=PREFIXES + turtle)
    assert [set(only) for only in graph_diff(found, expected)[1:]] == [set(), set()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (PREFIXES + ":a :b", "not valid Turtle"),
        (PREFIXES + "x:a :b :c .", "line 6: this is not valid Turtle"),
        ("<html><body/></html>", "does not start an ontology"),
        ("Prefix(:=<http://example.org/>)", "Save it as OWL/XML"),
        (owl_xml(f"<ClassAssertion>{A}</ClassAssertion>"), "line 4: <classassertion> does not"),
        (owl_xml(f"<SubClassOf>{A}</SubClassOf>"), "line 4: <subclassof> does not"),
        (owl_xml("<Nonsense/>"), "line 4: <nonsense> is not an axiom"),
        (RDF_XML.replace('shop "http', 'shop SYSTEM "file'), "external"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, message):
    with pytest.raises(AafError, match=message) as caught:
        read(tmp_path, text)
    assert caught.value.file.endswith("shop.owl")


@pytest.mark.parametrize("syntax", SYNTAXES)
@given(data=st.data())
def test_a_damaged_file_gives_a_vocabulary_or_our_error(tmp_path, syntax, data):
    with suppress(AafError):
        graph = read(tmp_path, data.draw(damaged(SYNTAXES[syntax].encode())))
        assert "shop" in vocabulary(graph, "shop")


def test_subfolders_are_kinds_and_clutter_is_passed_over(tmp_path):
    for name in ("a/One.OWL", "a/catalog-v001.xml", "a/._One.OWL", "a/notes.txt", "b/2.ttl.gz"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [file[:2] for file in find_ontologies(tmp_path)] == [("a", "One"), ("b", "2")]
    (tmp_path / "b" / "2.rdf").touch()
    with pytest.raises(AafError, match='the ontology "2" too'):
        find_ontologies(tmp_path)


def test_a_folder_without_ontologies_is_refused(tmp_path):
    with pytest.raises(AafError, match="holds no ontologies"):
        find_ontologies(tmp_path)
    with pytest.raises(AafError, match="no such folder"):
        find_ontologies(tmp_path / "missing")
