"""Agreement with the figures and files of the original KYOTO scorer."""

import csv
from collections import Counter
from functools import cache

import pytest

from aaf_desktop.lab.triples.evaluation import evaluate, mean_lengths
from aaf_desktop.lab.triples.kaf import chunk_baseline, read_kaf, sentence_range
from aaf_desktop.lab.triples.kybot import convert_kybot
from aaf_desktop.lab.triples.matching import MODES, MatchRule
from aaf_desktop.lab.triples.triple import read_token_range, read_triples


@pytest.fixture(scope="module")
def kyoto(reference):
    return reference / "triples" / "kyoto"


@pytest.fixture(scope="module")
def kaf(kyoto):
    return read_kaf(kyoto / "11767.reduced.kaf")


@pytest.fixture(scope="module")
def triples(kyoto, kaf):
    @cache
    def load(name):
        if "baseline" in name:
            return list(chunk_baseline(kaf, "patient"))
        return read_triples(next(kyoto.parent.glob(f"*/{name}")))

    return load


def test_every_expected_row_is_met_once_location_is_dropped_as_the_original_does(kyoto, triples):
    @cache
    def evaluated(gold, system, token_range, options):
        return evaluate(
            *([t for t in triples(name) if t.relation != "LOCATION"] for name in (gold, system)),
            token_range=read_token_range(kyoto / token_range) if token_range else frozenset(),
            ignore_participants="--ignore-element-second" in options,
            skip_time_and_location="--skip-time-and-location" in options,
        )

    rows = list(csv.DictReader((kyoto.parent / "expected/evaluation.csv").read_text().splitlines()))
    assert len(rows) > 70
    for row in rows:
        found = evaluated(row["gold_file"], row["system_file"], row["token_range"], row["options"])
        score = found.scores[next(mode for mode in MODES if mode.name == row["mode"])]
        figures = {
            "system_in_range": len(found.system),
            "system_out_of_range": found.out_of_range,
            **{n: getattr(score, n) for n in ("gold", "system_unique", "correct")},
            **{n: getattr(score, n) for n in ("precision", "recall")},
        }
        assert figures == pytest.approx({n: float(row[n]) for n in figures}, abs=1e-6), row


def test_location_triples_are_kept_unless_skipped(triples):
    gold, system = triples("11767.tag.trp"), triples("11767.kaf.kybot.xml.0.trp")
    score = evaluate(gold, system).scores[MatchRule(exact=False, relations=True)]
    assert (score.gold, score.system_unique, score.correct) == (511, 162, 10)
    assert len(evaluate(gold, system, skip_time_and_location=True).gold) == 470
    assert mean_lengths(gold) == pytest.approx((1.44, 2.67), abs=0.005)


def test_relations_and_profiles_agree_with_the_shipped_report(kyoto, triples):
    report = (kyoto.parent / "expected/11767.kaf.kybot.xml.60.trp.xls.txt").read_text()

    def section(title):
        lines = report.split(f"Results per {title}\n")[1].split("\n\n")[0].splitlines()[1:]
        return {name: cells for name, *cells in (line.split("\t") for line in lines)}

    found = evaluate(
        triples("11767.tag.trp"), triples("11767.kaf.kybot.xml.60.trp"), skip_time_and_location=True
    )
    for mode, column in ((MODES[0], 2), (MODES[2], 5)):
        assert {r.relation: (r.gold, r.system, r.correct) for r in found.relations(mode)} == {
            name: (int(cells[0]), int(cells[1]), int(cells[column]))
            for name, cells in section("relation").items()
            if name != "Total"
        }
    assert {p.profile: (p.system, p.matching) for p in found.profiles(MODES[2])} == {
        name: (int(cells[0]), int(cells[5])) for name, cells in section("profile").items()
    }


@pytest.mark.parametrize(("threshold", "original"), [(0, 0), (50, 60), (60, 60)])
def test_kybot_output_converts_to_the_originals_triples(kyoto, kaf, triples, threshold, original):
    converted = convert_kybot(kyoto / "11767.kaf.kybot.xml", kaf, threshold)
    assert Counter(converted.triples) == Counter(triples(f"11767.kaf.kybot.xml.{original}.trp"))


def test_the_top_threshold_uses_exact_arithmetic(kyoto, kaf):
    assert len(convert_kybot(kyoto / "11767.kaf.kybot.xml", kaf, 100).triples) == 78


def test_terms_that_the_kaf_lacks_are_counted(kyoto, kaf):
    converted = convert_kybot(kyoto / "11767.kaf.kybot.xml", kaf)
    assert (converted.events.not_in_kaf, converted.roles.not_in_kaf) == (9, 11)


def test_the_baseline_has_its_known_size_and_score(triples):
    baseline = triples("baseline")
    assert len(baseline) == len(set(baseline)) == 26_962
    found = evaluate(triples("11767.tag.trp"), baseline, skip_time_and_location=True)
    assert (found.scores[MODES[2]].correct, found.scores[MODES[2]].system_unique) == (131, 26_962)


def test_golds_sentences_give_the_shipped_range(kyoto, kaf, triples):
    shipped = read_token_range(kyoto / "11767.tag.trp.sentence-token-scope")
    found = sentence_range(kaf, triples("11767.tag.trp"))
    assert found & kaf.tokens.keys() == shipped & kaf.tokens.keys()
    assert "w11698" in found - kaf.tokens.keys()


def test_a_kaf_without_chunks_gives_an_empty_baseline(kyoto):
    kaf = read_kaf(kyoto.parent / "opener/Armada_Hotel_EN.txt.2.kaf")
    assert kaf.terms["t_2"] == ["w_2"]
    assert list(chunk_baseline(kaf, "patient")) == []
