from dataclasses import replace

import pytest
from rdflib import OWL, RDF, URIRef

from aaf_desktop.agents.language.merging import FORMATS, MERGED_ONTOLOGIES, export_ontologies
from aaf_desktop.agents.language.ontology_files import BUILT_IN, read_ontology
from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.trees.builder import RunBuilder
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet
from aaf_desktop.trees.run import Provenance


def path_with(*values, layer="Ontologies", **provenance):
    builder = RunBuilder("a text")
    builder.add_layer(layer).add(-1, [HypothesisSet((Hypothesis(v, 1.0),)) for v in values])
    return replace(builder.finish(), provenance=Provenance(**provenance)).path(0)


def facts(graph):
    """The triples that are not about the ontology itself."""
    headers = set(graph.subjects(RDF.type, OWL.Ontology))
    return {triple for triple in graph if triple[0] not in headers}


@pytest.mark.parametrize("suffix", [*FORMATS, ".TTL"])
def test_the_merged_file_holds_exactly_the_selected_ontologies(wordnet_only, tmp_path, suffix):
    run = explore("Fetch the butter from the fridge", wordnet_only, Plan("none"))
    export_ontologies(run.path(0), tmp_path / f"merged{suffix}")
    merged = read_ontology(tmp_path / f"merged{suffix}")
    parts = ("actors/household_robot.ttl", "environments/kitchen.ttl")
    assert facts(merged) == set().union(*(facts(read_ontology(BUILT_IN / p)) for p in parts))
    assert len(list(merged.subjects(RDF.type, OWL.Ontology))) == 1


def test_a_kind_that_nothing_fits_is_left_out(tmp_path):
    export_ontologies(path_with("drone", "none", pipeline="language"), tmp_path / "m.ttl")
    assert facts(read_ontology(tmp_path / "m.ttl")) == facts(
        read_ontology(BUILT_IN / "actors/drone.ttl")
    )
    assert MERGED_ONTOLOGIES.recognise(tmp_path / "m.ttl")
    with pytest.raises(AafError, match="no ontology fits"):
        export_ontologies(path_with("none", "none", pipeline="language"), tmp_path / "m.ttl")


def test_ontologies_are_found_by_iri_and_only_foreign_imports_remain(tmp_path):
    for name, imported in (("a", "urn:b"), ("b", "urn:elsewhere")):
        text = f"<urn:{name}> a <{OWL.Ontology}> ; <{OWL.imports}> <{imported}> ."
        (tmp_path / f"{name}.ttl").write_text(text)
    export_ontologies(path_with("urn:a", "b"), tmp_path / "both.nt", ontologies=tmp_path)
    imports = read_ontology(tmp_path / "both.nt").objects(None, OWL.imports)
    assert list(imports) == [URIRef("urn:elsewhere")]


@pytest.mark.parametrize(
    ("path", "name", "message"),
    [
        (path_with("bar", pipeline="language"), "out.pdf", "which format"),
        (path_with("bar", layer="Topics"), "out.ttl", "no layer of ontologies"),
        (path_with(pipeline="language"), "out.ttl", "selects no ontology"),
        (path_with("bar"), "out.ttl", "does not say where"),
        (path_with("attic", pipeline="language"), "out.ttl", 'no ontology "attic"'),
        (path_with("bar", options={"ontologies": "moved away"}), "out.ttl", "no longer"),
    ],
)
def test_what_cannot_be_merged_is_explained_and_nothing_is_written(tmp_path, path, name, message):
    with pytest.raises(AafError, match=message):
        export_ontologies(path, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_source_is_never_overwritten(tmp_path):
    (tmp_path / "a.ttl").write_text("<urn:x> a <urn:y> .")
    with pytest.raises(AafError, match="one of the ontologies"):
        export_ontologies(path_with("a"), tmp_path / "a.ttl", ontologies=tmp_path)


def test_the_reference_ontologies_keep_every_fact(reference, tmp_path):
    folder = reference / "language" / "ontologies"
    files = list(folder.glob("*/*.owl"))
    path = path_with(*(file.stem for file in files))
    export_ontologies(path, tmp_path / "all.owl", ontologies=folder)
    merged = facts(read_ontology(tmp_path / "all.owl"))
    assert merged == set().union(*(facts(read_ontology(file)) for file in files))
    assert len(merged) > 1000
