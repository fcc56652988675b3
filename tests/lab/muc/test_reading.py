from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.lab.muc.history import parse_history
from aaf_desktop.lab.muc.judging import load_judgments
from aaf_desktop.lab.muc.schema import BUILT_IN, FOLDER, load_schema
from aaf_desktop.lab.muc.scorer import score
from aaf_desktop.lab.muc.templates import read_templates, recognise
from aaf_desktop.lab.muc.tool import run_muc
from tests.mutations import SAVED_AS, damaged

FROZEN = Path(__file__).parents[2] / "frozen"
KEY = FOLDER / "sample.key"
SCHEMA = (FROZEN / "muc-schema-1.yaml").read_text()
HISTORY = r"""(("SAMPLE-0001" ("1"
  (hum-tgt-desc ("\"WATCHMAN\"" match (or "\"NIGHT WATCHMAN\"" "\"GUARD\"")))
  (inc-date ((range nil "1 MAR 90") fail)))))"""


@pytest.mark.parametrize("way", SAVED_AS)
def test_however_a_file_was_saved(saved, template, muc4, way):
    text = template(hum_tgt_name='"JOSÉ"|"INÉS"')
    expected = read_templates(saved(text), muc4).messages
    assert read_templates(saved(SAVED_AS[way](text)), muc4).messages == expected


@pytest.mark.parametrize(
    "retype",
    [
        str.lower,
        lambda text: text.replace("   ", "\t"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.replace("\n", "\n; remark\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("HUM TGT", "HUMAN TARGET"),
        lambda text: text.replace('"ANA"', "“ANA”"),
        lambda text: text.replace("   -\n", "\n"),
    ],
)
def test_however_a_file_was_typed(saved, template, muc4, retype, caplog):
    text = template(hum_tgt_name='"ANA"|"EVA"') + template("2 (OPTIONAL)")
    expected = read_templates(saved(text), muc4).messages
    assert read_templates(saved(retype(text)), muc4).messages == expected
    assert not caplog.text


def test_an_unindented_fill_is_left_out_and_counted(scored, template, caplog):
    key = template(inc_instr_type='GUN: "X"|MORTAR: "Y"')
    result = scored(key, key.replace("      MORTAR", "MORTAR"))
    assert (result["rows"]["inc-instr-type"]["mis"], result["skipped_lines"]) == (1, [9])
    assert not caplog.text


def test_the_schema_is_recognised_by_labels_or_else_by_length(saved, template):
    labels = load_schema(BUILT_IN["muc3"]).labels
    assert recognise(saved(template())).name == "MUC-4"
    assert recognise(saved(f"0. {labels[0]} X\n1. {labels[1]} *")).name == "MUC-3"
    assert recognise(saved("".join(f"{n}. SLOT   -\n" for n in range(19)))).name == "MUC-3"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"MEN"', '"MEN', "line 10: a quote is not closed"),
        ('"MEN"', '("MEN"', "line 10: a parenthesis is not closed"),
        ('"MEN"', '"MEN" /', "line 10: a value is missing"),
        ('"MEN"', '"MEN" "WOMEN"', "line 10: there is text beside"),
        ('"MEN"', '"MEN"\nwhat is this', 'line 11: "what is this" is neither'),
        ("24.", "25.", "line 25: MUC-4 has no slot 25"),
        ("24.", "23.", "line 25: this template already has a slot 23"),
        ("INCIDENT: DATE", "INCIDENT: TYPE", 'line 3: slot 2 of MUC-4 is "INCIDENT: DATE"'),
        ("TEMPLATE   1", "TEMPLATE   1 2", 'line 2: "1 2" is not a template number'),
        ("TEMPLATE   1", "TEMPLATE   *", "line 2: this template has fills"),
        ("M-1", "", "line 1: the message id is missing"),
        ("0.  MESSAGE", "Results\n0.  MESSAGE", 'line 1: "Results" stands before'),
    ],
)
def test_a_malformed_template_names_line_and_cause(saved, template, muc4, old, new, message):
    path = saved(template().replace(old, new, 1))
    with pytest.raises(AafError) as caught:
        read_templates(path, muc4)
    assert str(caught.value).startswith(f"{path}, {message}")


def test_a_cut_file_is_refused_and_other_gaps_are_reported(saved, template, muc4, caplog):
    whole, cut = template(), template("2").partition("12.")[0]
    with pytest.raises(AafError, match="line 38: the file ends after slot 11"):
        read_templates(saved(whole + cut), muc4)
    assert len(read_templates(saved(cut + whole), muc4).messages["M-1"]) == 2
    assert "left out in 1 template" in caplog.text


def test_a_response_of_the_other_evaluation_is_refused(saved, template):
    labels = load_schema(BUILT_IN["muc3"]).labels
    lines = zip(labels, ["M-1", "1", *"-" * 17], strict=True)
    muc3 = saved("".join(f"{n}. {label}   {fill}\n" for n, (label, fill) in enumerate(lines)))
    with pytest.raises(AafError, match="line 1: this template has other labels and fewer slots"):
        run_muc(key=saved(template()), responses=[muc3])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 2", "reads up to 1"),
        ("kind: date", "kind: dates", 'line 20: .*Did you mean "date"'),
        ("any: [vehicle]", "any: [vehicel]", 'line 9: .*Did you mean "vehicle"'),
        ("name: day", "name: place", 'line 20: the name "place" is taken'),
        ("- FIRE", "- CRASH", 'line 16: the value "CRASH" is given twice'),
        ("kind: set", "kind: string", "only a slot of the kind"),
        ("values:\n      - CRASH: [COLLISION, ROLLOVER]", "values: &v\n      - CRASH: *v", "twice"),
    ],
)
def test_a_mistake_in_a_schema_is_named(saved, old, new, message):
    with pytest.raises(AafError, match=message):
        load_schema(saved(SCHEMA.replace(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("inc-date", "inc-data", 'line 3: .*Did you mean "inc-date"'),
        ("fail", "maybe", "line 3: a judgment has the form"),
        ("range nil", "span nil", 'line 3: "span"'),
        (")))))", "))))", "line 1: this list is not closed"),
        ('90"', "90", "line 3: a quote is not closed"),
    ],
)
def test_a_mistake_in_a_history_file_is_named(muc4, old, new, message):
    with pytest.raises(AafError, match=message):
        parse_history(HISTORY.replace(old, new), muc4)


@given(data=damaged(KEY.read_bytes()))
def test_damaged_templates_give_a_result_or_our_error(saved, muc4, data):
    with suppress(AafError):
        assert read_templates(saved(data), muc4).messages


@given(
    fill=st.text(alphabet='"()/:?-\\ A1', max_size=14),
    slot=st.sampled_from(["inc_loc", "hum_tgt_desc"]),
)
def test_any_fill_that_is_read_equals_itself(saved, template, muc4, fill, slot):
    with suppress(AafError):
        file = read_templates(saved(template(**{slot: fill})), muc4)
        counts = score(file, file, muc4, {}).rows["ALL TEMPLATES"]
        assert counts.cor == counts.pos == counts.act


@given(data=damaged(SCHEMA.encode()))
def test_a_damaged_schema_gives_a_result_or_our_error(saved, data):
    with suppress(AafError):
        assert load_schema(saved(data)).slots


@given(data=damaged(HISTORY.encode()) | damaged((FROZEN / "muc-journal-1.jsonl").read_bytes()))
def test_damaged_judgments_give_a_result_or_our_error(saved, muc4, data):
    with suppress(AafError):
        assert len(load_judgments([saved(data)], read_templates(KEY, muc4), muc4)) <= 2
