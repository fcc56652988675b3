import math
from contextlib import suppress

import pytest
from hypothesis import given

from aaf_desktop import AafError, import_hypotheses, rated_paths
from aaf_desktop.trees.gold.judgments import Verdict, subject
from tests.mutations import SAVED_AS, damaged
from tests.toy import content

TABLE = """\
text,layer,id,parent,word,value,confidence,correct
café,speech,s1,,,play jazz,0.6,no
café,speech,s2,,,play chess,0.3,yes
café,speech,s3,,,pay less,0.1,
café,entity,e1,s1,jazz,genre,0.3,no
café,entity,e2,s2,chess,game,0.9,TRUE
café,intent,i1,e1,,music,0.9,0
café,intent,i2,e2,,start game,0.8,1
café,intent,i3,e2,,music,0.2,0
"""
SCALES = dict.fromkeys(["speech", "entity", "intent"], "probability")


@pytest.fixture
def read(tmp_path):
    def imported(text, **options):
        (tmp_path / "n.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return import_hypotheses(tmp_path / "n.csv", **options)

    return imported


def rows(*cells):
    names = ("layer", "value", "confidence", "id", "parent")
    return [{"text": "t", **dict(zip(names, row, strict=False))} for row in cells]


def test_each_row_is_a_branch_and_declared_layers_give_the_joint_rating(read):
    imported = read(TABLE, scales=SCALES)
    (run,) = imported.runs
    best = next(rated_paths(run))
    assert (run.path_count, run.provenance.strategy) == (4, "imported")
    assert (best.function, best.result) == ("JOINT", [["play chess"], ["game"], ["start game"]])
    assert math.exp(best.rating) == pytest.approx(0.3 * 0.9 * 0.8)
    assert imported.judgments.of("café")[subject(1, "chess", "game")] == Verdict.CORRECT
    assert len(imported.judgments) == 6


def test_without_parents_a_preset_combines_the_layers():
    table = rows(*((layer, f"{layer}{n}", -n) for layer in "abc" for n in range(12)))
    paths = [import_hypotheses(table, preset=p).runs[0].path_count for p in (None, "full", "top-x")]
    assert paths == [100, 1728, 1000]


def test_no_given_branch_is_pruned():
    table = rows(
        *(("a", n, n, f"a{n}") for n in range(150)), *(("b", n, 1, "", f"a{n}") for n in range(150))
    )
    assert import_hypotheses(table).runs[0].path_count == 150


def test_a_parent_may_lie_two_layers_up_and_a_layer_may_hold_for_every_branch():
    table = rows(("a", "x", 1, 1), ("a", "y", 0, 2), ("b", "p", 1), ("b", "q", 0))
    table += rows(("c", "of x", 1, 3, 1.0), ("c", "of y", 1, 4, 2.0))
    (run,) = import_hypotheses(table).runs
    assert [sum(run.path(n).result, []) for n in range(4)] == [  # noqa: RUF017
        [a, b, f"of {a}"] for a in "xy" for b in "pq"
    ]


def test_a_cost_is_better_when_lower():
    (run,) = import_hypotheses(rows(("a", "dear", 9), ("a", "cheap", 1)), scales={"A": "cost"}).runs
    assert next(rated_paths(run)).result == [["cheap"]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("i3,e2", "i3,e9", 'line 9: the parent "e9" is not the id of any row'),
        ("speech,s1,,", "speech,s1,i1,", "line 2: the parents form a cycle: s1 → i1 → e1 → s1"),
        ("i3,e2", "i2,e2", 'line 9: the id "i2" is a duplicate of that in line 8'),
        ("i3,e2", "i3,i1", 'line 9: the parent "i1" is in the layer "intent"'),
        ("0.2,0", "high,0", 'line 9, column "confidence": "high" is not a number'),
        ("0.2,0", "20,0", "line 9: 20 is not a probability"),
        ("0.2,0", "0.2,maybe", 'line 9: "maybe" is not a class'),
        ("value", "guess", 'no column "value".*--column'),
    ],
)
def test_a_mistake_is_reported_with_its_row(read, old, new, message):
    with pytest.raises(AafError, match=rf"n\.csv.*{message}"):
        read(TABLE.replace(old, new), scales=SCALES)


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_spreadsheets_export_with_other_names_gives_the_same_run(read, way):
    saved = "Results\n\n" + TABLE.replace(",", ";").replace(".", ",").replace(
        "confidence", "My Score"
    )
    other = read(SAVED_AS[way](saved), columns={"confidence": "my score"})
    assert content(other.runs[0]) == content(read(TABLE).runs[0])


@given(data=damaged(TABLE.encode()))
def test_a_damaged_table_gives_runs_or_our_error(read, data):
    with suppress(AafError):
        assert read(data).runs


def test_parents_as_a_data_frame_writes_them_are_found(read):
    (run,) = read("text,layer,value,confidence,id,parent\nt,a,x,1,1,\nt,b,y,1,2,1.0").runs
    assert run.path(0).result == [["x"], ["y"]]


def test_a_likely_column_that_is_not_used_is_pointed_out(read, caplog):
    read(TABLE.replace("parent", "parent_id"))
    assert '"parent_id" was not used; --column parent=parent_id' in caplog.text


def test_a_word_without_children_keeps_its_best(read):
    table = "text,layer,value,confidence,id,parent,word\nt,a,x,1,1,,u\nt,a,y,1,,,v\nt,b,z,1,,1,"
    assert read(table).runs[0].path(0).result == [["x", "y"], ["z"]]
