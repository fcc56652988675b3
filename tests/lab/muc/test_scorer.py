from pathlib import Path

import pytest

from aaf_desktop.basics.errors import AafError
from aaf_desktop.lab.muc.counts import MucCounts, percent

FROZEN = Path(__file__).parents[2] / "frozen"
COUNTS = ("cor", "par", "inc", "icr", "ipa", "spu", "mis", "non")


def counted(row):
    return " ".join(f"{name}={row[name]}" for name in COUNTS if row[name])


def pairing(result):
    return [(pair["key"], pair["response"]) for pair in result["templates"]]


@pytest.mark.parametrize(
    ("part", "whole", "expected"),
    [(6456, 10000, 64), (655, 1000, 66), (646, 1000, 65), (1, 8, 12), (1, 1, 100), (0, 0, None)],
)
def test_percentages_are_cut_to_tenths_then_rounded_to_even(part, whole, expected):
    assert percent(part, whole) == expected


def test_f_comes_from_the_rounded_figures():
    counts = MucCounts(cor=250, par=138, inc=71, spu=602, mis=1102)
    assert [counts.f_measure(weight) for weight in (0.5, 0.8, 0.2)] == [24.0, 27.27, 21.43]
    assert MucCounts(inc=1).f_measure() == 0
    assert MucCounts(mis=1).f_measure() is None


@pytest.mark.parametrize(
    ("slot", "key", "response", "expected"),
    [
        ("hum_tgt_name", "-", "*", "non=1"),
        ("hum_tgt_name", '? "ANA"', "", "non=1"),
        ("hum_tgt_name", '? "ANA"|? "EVA"', "-", ""),
        ("hum_tgt_name", '?"ANA"', '"ana"', "cor=1"),
        ("hum_tgt_name", '? "ANA"', '"EVA"', "inc=1"),
        ("hum_tgt_name", '"ANA"|"EVA"|? "IDA"', '"UMA"', "inc=1 mis=1"),
        ("hum_tgt_name", '"ANA"', '"ANA"|"ANA"', "cor=1 spu=1"),
        ("hum_tgt_desc", '"NUNS" / "SISTERS"', '"TWO OF THE SISTERS"', "cor=1"),
        ("hum_tgt_desc", '"A: B / C (D"', '"A: B / C (D"', "cor=1"),
        ("hum_tgt_desc", '"NUN": "ANA"', '"NUN"', "inc=1"),
        ("inc_instr_type", 'MINE: "X"', 'EXPLOSIVE: "X"', "par=1"),
        ("inc_instr_type", 'BOMB: "X"', 'MINE: "X"', "inc=1"),
        ("inc_instr_type", 'MINE / RIFLE: "X"', 'GUN: "X"', "inc=1"),
        ("inc_instr_type", 'MINE / RIFLE: "X" / "Y"', 'RIFLE: "THE Y"', "cor=1"),
        ("inc_instr_type", 'MINE: "X"', "MINE", "par=1"),
        ("inc_instr_type", 'MINE: "X"', 'MINE: "Y"', "inc=1"),
        ("inc_instr_type", 'MINE: "X"|BOMB: "X"', 'BOMB: "X"', "cor=1 mis=1"),
        ("inc_loc", "PERU: LIMA (CITY)", "PERU:", "par=1"),
        ("inc_loc", "PERU: LIMA (CITY)", "CHILE: LIMA (CITY)", "inc=1"),
        ("inc_loc", "PERU: ICA (REGION / CITY)", "PERU : ICA(CITY)", "cor=1"),
        ("inc_loc", "(PERU: LIMA (CITY)) / (CHILE)", "CHILE", "cor=1"),
        ("inc_date", "(- 12 MAY 89) / (20 MAY 89)", "-12 MAY 89", "cor=1"),
        ("inc_date", "20 MAY 89", "NO DATE", "inc=1"),
        ("inc_date", "12 MAY 89", "13 MAY 89", "cor=1"),  # the official scorer's loose modifiers
        ("hum_tgt_num", '5/6: "X"', '6: "X"', "cor=1"),
        ("hum_tgt_num", '10-: "X"', '10 -: "X"', "cor=1"),
        ("hum_tgt_num", '~35: "X"', '35: "X"', "inc=1"),
    ],
)
def test_one_slot(scored, template, slot, key, response, expected):
    rows = scored(template(**{slot: key}), template(**{slot: response}))["rows"]
    assert counted(rows[slot.replace("_", "-")]) == expected


def test_fallout_divides_by_the_values_that_would_be_wrong(scored, template):
    key = template(inc_stage="ATTEMPTED", perp_inc_cat="TERRORIST ACT / STATE-SPONSORED VIOLENCE")
    rows = scored(key, template(inc_stage="THREATENED", phys_tgt_effect="DESTROYED"))["rows"]
    assert rows["inc-stage"]["fallout"] == 50
    assert rows["phys-tgt-effect"]["fallout"] == 17
    assert rows["SET FILLS ONLY"]["fallout"] == 1
    assert rows["ALL TEMPLATES"]["fallout"] is rows["inc-date"]["fallout"] is None


def test_the_pair_with_the_best_recall_is_taken_first(scored, template):
    key = template("1", inc_loc="PERU") + template("2", inc_loc="CHILE")
    response = template("7", inc_loc="CHILE") + template("8", inc_loc="CUBA")
    assert pairing(scored(key, response)) == [("1", "8"), ("2", "7")]
    assert pairing(scored(template("1") + template("2"), template())) == [("1", "1"), ("2", None)]


@pytest.mark.parametrize(
    ("key", "response", "aligned"),
    [
        ({"inc_type": "ARSON"}, {"inc_type": "ATTACK"}, True),
        ({"inc_type": "ATTACK"}, {"inc_type": "ARSON"}, False),
        ({}, {"perp_ind_id": '"YOUNG MEN"'}, True),
        ({"perp_ind_id": '"THE MEN"'}, {"perp_ind_id": '"THE WOMEN"'}, False),
        ({"perp_ind_id": "-"}, {"perp_ind_id": "-"}, True),
    ],
)
def test_templates_align_on_type_and_on_who_or_what(scored, template, key, response, aligned):
    assert (pairing(scored(template(**key), template(**response))) == [("1", "1")]) == aligned


def test_summary_rows_count_different_templates(scored, template):
    key = [template(message=m) for m in "AB"] + [template("*", m) for m in "CD"]
    key.append(template("1 (OPTIONAL)", "E"))
    rows = scored("".join(key), template(message="A") + template(message="C"))["rows"]
    assert counted(rows["template-id"]) == "cor=1 spu=1 mis=1 non=2"
    assert counted(rows["MATCHED ONLY"]) == "cor=2 non=21"
    assert counted(rows["MATCHED/MISSING"]) == "cor=2 mis=2 non=42"
    assert counted(rows["MATCHED/SPURIOUS"]) == "cor=2 spu=2 non=42"
    assert counted(rows["ALL TEMPLATES"]) == "cor=2 spu=2 mis=2 non=63"
    assert counted(rows["SET FILLS ONLY"]) == "cor=1 mis=1 non=20"
    assert counted(rows["perp-total"]) == "cor=1 spu=1 mis=1 non=9"


def test_messages_outside_the_key_are_reported(scored, template, caplog):
    result = scored(template(), template() + template(message="M-2"))
    assert result["rows"]["ALL TEMPLATES"]["precision"] == 100
    assert '"M-2"' in caplog.text
    with pytest.raises(AafError, match="none of its messages"):
        scored(template(), template(message="M-2"))


def accident(kind, vehicle, day):
    return (
        f"0. REPORT R1\n1. ACCIDENT 1\n2. KIND {kind}\n3. VEHICLE {vehicle}\n"
        f"4. INJURED 2: {vehicle}\n5. PLACE -\n6. DAY {day}\n"
    )


def test_a_version_1_schema_of_ones_own(scored):
    key, response = accident("ROLLOVER", '"BUS"', "12 MAY"), accident("CRASH", '"A BUS"', "13 MAY")
    result = scored(key, response, schema=FROZEN / "muc-schema-1.yaml")
    assert result["schema"] == "Accidents"
    assert counted(result["rows"]["vehicles"]) == "cor=2"
    assert counted(result["rows"]["ALL TEMPLATES"]) == "cor=2 par=1 inc=1 non=1"


def test_modifiers_are_whole_words_unless_the_schema_says_loose(scored):
    key, response = accident("FIRE", '"CUBA BUS"', "-"), accident("FIRE", '"CUBBUS"', "-")
    result = scored(key, response, schema=FROZEN / "muc-schema-1.yaml")
    assert result["rows"]["vehicle"]["cor"] == 0


def test_the_muc3_report_includes_the_template_row(scored, saved):
    schema = (FROZEN / "muc-schema-1.yaml").read_text() + "report: muc3\n"
    key = accident("FIRE", '"BUS"', "-")
    rows = scored(key, key + accident("FIRE", '"VAN"', "-"), schema=saved(schema))["rows"]
    assert counted(rows["MATCHED ONLY"]) == "cor=4 spu=1 non=2"
    assert counted(rows["kind"]) == counted(rows["SET FILLS ONLY"]) == "cor=1"


def history(**slots):
    entries = (f"({name.replace('_', '-')} {text})" for name, text in slots.items())
    return f'(("M-1" ("1" {" ".join(entries)})))'.replace("<", '"\\"').replace(">", '\\""')


def test_a_judgment_on_a_string_carries_over_to_its_tags(scored, template):
    key = template(hum_tgt_desc='"NUNS"', hum_tgt_type='CIVILIAN: "NUNS"')
    response = template(hum_tgt_desc='"THE WOMEN"', hum_tgt_type='CIVILIAN: "THE WOMEN"')
    for verdict, own, carried in (
        ("match <NUNS>", "cor=1 icr=1", "cor=1"),
        ("partial (or <NUNS> <X>)", "par=1 ipa=1", "par=1"),
        ("fail", "inc=1", "inc=1"),
    ):
        rows = scored(key, response, history(hum_tgt_desc=f"(<WOMEN> {verdict})"))["rows"]
        assert (counted(rows["hum-tgt-desc"]), counted(rows["hum-tgt-type"])) == (own, carried)


def test_every_form_of_value_in_a_history_file(scored, template):
    key = template(inc_date="- 20 MAY 89", inc_loc="PERU", hum_tgt_num='1: "A"|? 1: "B"')
    response = template(
        inc_date="20 MAY 89", inc_loc="CHILE: X (CITY) - Y (TOWN)", hum_tgt_num='2: "BOTH"'
    )
    between = '(between (qualified "X" "CITY") (qualified "Y" "TOWN"))'
    judgments = history(
        inc_date='("20 MAY 89" partial (range nil "20 MAY 89"))',
        inc_loc=f'((location "CHILE" {between}) match "PERU")',
        hum_tgt_num='((xref "2" <BOTH>) partial (all-of (xref "1" <A>) (optional (xref "1" <B>))))',
    )
    rows = scored(key, response, judgments)["rows"]
    assert [counted(rows[name]) for name in ("inc-date", "inc-loc", "hum-tgt-num")] == [
        "par=1 ipa=1",
        "cor=1 icr=1",
        "par=2 ipa=2",
    ]
    assert rows["hum-tgt-num"]["act"] == 2
