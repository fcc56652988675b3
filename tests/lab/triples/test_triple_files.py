from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.lab.triples import kaf as kaf_module
from aaf_desktop.lab.triples.kaf import chunk_baseline, read_kaf
from aaf_desktop.lab.triples.kybot import ConversionCounts, convert_kybot
from aaf_desktop.lab.triples.triple import Triple, read_token_range, read_triples, write_triples
from tests.mutations import SAVED_AS, damaged

SAMPLES = RESOURCES / "triples"
KAF = read_kaf(SAMPLES / "harbour.kaf")
READERS = {
    "harbour.system.trp": read_triples,
    "harbour.range.txt": read_token_range,
    "harbour.kaf": lambda path: list(chunk_baseline(read_kaf(path), "patient")),
    "harbour.kybot.xml": lambda path: convert_kybot(path, KAF, 60),
}
FIRST, SECOND = "<elementFirstIds/>", "<elementSecondIds/>"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "input.xml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_reads_alike_however_it_was_saved(saved, name, way):
    text = (SAMPLES / name).read_text(encoding="utf-8")
    assert READERS[name](saved(SAVED_AS[way](text))) == READERS[name](SAMPLES / name)


@pytest.mark.parametrize("name", READERS)
@given(data=st.data())
def test_damage_gives_a_result_or_our_error(saved, name, data):
    with suppress(AafError):
        READERS[name](saved(data.draw(damaged((SAMPLES / name).read_bytes()))))


texts = st.text("aé<>&\"' \n#语", max_size=6).map(str.strip)
spans = st.frozensets(texts.filter(bool), max_size=3)


@given(st.lists(st.builds(Triple, spans, texts, spans, texts, texts, texts, texts), max_size=3))
def test_written_triples_read_back(tmp_path, triples):
    write_triples(tmp_path / "a.trp", triples)
    assert read_triples(tmp_path / "a.trp") == triples


def test_the_older_names_and_padded_values_are_read(saved):
    path = saved(
        '<triplets><triplet relation=" patient "><eventids><event id=" w1"/></eventids>'
        '<participantids><participant id="w2"/></participantids></triplet></triplets>'
    )
    assert read_triples(path) == [Triple(frozenset(["w1"]), "patient", frozenset(["w2"]))]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"<triple>{FIRST}{SECOND}</triple>", 'no attribute "relation"'),
        (f'<triple relation="r">{FIRST}</triple>', "no <elementSecondIds>"),
        (f'<triple relation="r">{FIRST}{FIRST}</triple>', "a second"),
        (f'<tripel relation="r">{FIRST}</tripel><triple/>', "where <triple> should"),
        ("<triple><eventids>w1</eventids></triple>", "holds text"),
        ('<triple><eventids><participant id="w1"/></eventids></triple>', "does not belong"),
        ('<triple><eventids><event id=""/></eventids></triple>', "id is empty"),
        ("<triple></tripl>", "not well-formed"),
    ],
)
def test_a_malformed_triple_names_its_line_and_cause(saved, line, cause):
    with pytest.raises(AafError, match=f"input.xml, line 2.*{cause}"):
        read_triples(saved(f"<triples>\n{line}\n</triples>"))


def test_a_file_of_another_kind_is_not_taken_for_an_empty_one():
    with pytest.raises(AafError, match="Convert Kybot output"):
        read_triples(SAMPLES / "harbour.kybot.xml")
    with pytest.raises(AafError, match="Choose a KAF file"):
        read_kaf(SAMPLES / "harbour.gold.trp")
    with pytest.raises(AafError, match="not Kybot output"):
        convert_kybot(SAMPLES / "harbour.kaf", KAF)
    with pytest.raises(AafError, match=r"line 1.*not a token id"):
        read_token_range(SAMPLES / "harbour.kaf")


@pytest.mark.parametrize("entity", ['SYSTEM "other.txt"', '"&b;&b;"'])
def test_external_and_nested_entities_are_refused(saved, entity):
    with pytest.raises(AafError, match="is not expanded"):
        read_triples(saved(f"<!DOCTYPE triples [<!ENTITY a {entity}>]><triples>&a;</triples>"))


def test_a_range_may_be_laid_out_freely(saved):
    assert read_token_range(saved('# w0\nw1\n\n"w2", w3;\n')) == {"w1", "w2", "w3"}
    assert read_token_range(saved("")) == set()


def kybot(body):
    return f"<kybotOut><doc>\n{body}\n</doc></kybotOut>"


def test_a_score_exactly_at_the_threshold_stays_and_an_event_takes_its_roles_along(saved):
    path = saved(
        kybot(
            "".join(
                f'<event eid="e{n}" target="t4" {rank}/><role event="e{n}" target="t3" rtype="r"/>'
                for n, rank in enumerate(['rank="1"', 'rank="0.57"', 'rank="0.56"', ""])
            )
        )
    )
    converted = convert_kybot(path, KAF, 57)
    assert [triple.id for triple in converted.triples] == ["e0", "e1"]
    assert (
        converted.events == converted.roles == ConversionCounts(4, below_threshold=2, not_in_kaf=0)
    )


def test_roles_places_and_dates_become_triples():
    triples = convert_kybot(SAMPLES / "harbour.kybot.xml", KAF).triples
    assert triples == read_triples(SAMPLES / "harbour.system.trp")
    assert {("done-by", "w18", "w19"), ("TIME", "w9"), ("LOCATION", "w32")} < {
        (triple.relation, *sorted(triple.second)) for triple in triples
    }


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<event eid="e" target="t4" rank="high"/>', 'line 2: the rank "high" is not a number'),
        ('<event eid="e" target="t4" rank="-1"/>', "line 2: the rank must be 0 or"),
        ('<role event="e9" target="t4" rtype="r"/>', 'line 2: .* "e9", which is not there'),
        ('<event eid="e"/>\n<event eid="e"/>', "line 3: .* already used on line 2"),
        ('<event eid="e" target="t999"/>', "harbour.kaf: none of the terms"),
    ],
)
def test_malformed_kybot_output_is_explained(saved, body, message):
    with pytest.raises(AafError, match=message):
        convert_kybot(saved(kybot(body)), KAF)


def test_one_of_several_documents_must_be_named(saved):
    body = '<event eid="e" target="t4"/><role event="e" target="t3" rtype="{0}"/>'
    docs = "".join(f'<doc shortname="{name}">{body.format(name)}</doc>' for name in "ab")
    path = saved(f"<kybotOut>{docs}</kybotOut>")
    assert [triple.relation for triple in convert_kybot(path, KAF, doc="b").triples] == ["b"]
    with pytest.raises(AafError, match="belongs to: a, b"):
        convert_kybot(path, KAF)
    with pytest.raises(AafError, match='no document "c"'):
        convert_kybot(path, KAF, doc="c")


def test_the_baseline_pairs_head_tokens_within_each_sentence(monkeypatch):
    pairs = [(*t.first, *t.second) for t in chunk_baseline(KAF, "patient")]
    assert len(pairs) == 4 * (4 * 3) + 5 * 4 + 3 * 2
    assert {("w3", "w4"), ("w4", "w3")} < set(pairs)
    assert not {("w2", "w4"), ("w4", "w11")} & set(pairs)
    monkeypatch.setattr(kaf_module, "BASELINE_TRIPLES", 50)
    with pytest.raises(AafError, match="limit of 50"):
        list(chunk_baseline(KAF, "patient"))
