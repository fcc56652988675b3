import math
from collections import Counter

import pytest
from hypothesis import given

from aaf_desktop import AafError, Pipeline, agent, diagnose, explore, open_dataset, write_report
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, subject
from tests.given import imported, tree_rows
from tests.lists import open_lists

TURNS = """
text_id,layer,id,parent,value,confidence,speaker
repaired,speech,a,,pay,0.6,ann
repaired,speech,b,,play,0.4,ann
repaired,intent,,a,money,0.5,ann
repaired,intent,,b,music,0.9,ann
late,speech,a,,play,0.9,ann
late,intent,,a,money,0.6,ann
late,intent,,a,music,0.4,ann
never,speech,a,,pay,1,bob
never,intent,,a,money,1,bob
right,speech,a,,play,1,bob
right,intent,,a,music,1,bob
unknown,speech,a,,play,1,bob
unknown,intent,,a,music,1,bob
"""
MUSIC = dict.fromkeys(["repaired", "late", "never", "right"], "music")


def by_hand(rows):
    """Greedy, best reachable and where "a" is lost, by walking each tree."""
    figures = Counter()
    for text in {row["text_id"] for row in rows}:
        own = [row for row in rows if row["text_id"] == text]

        def children(node, own=own):
            return [row for row in own if row["parent"] == node.get("id", "")]

        def holds(node):
            below = children(node)
            return node.get("final") != "no" and (
                any(map(holds, below)) if below else node["value"] == "a"
            )

        path = [{}]
        while below := children(path[-1]):
            path.append(
                max(
                    below,
                    key=lambda row: -1 if math.isnan(row["confidence"]) else row["confidence"],
                )
            )
        dead = [depth for depth, node in enumerate(path) if not holds(node)]
        figures["best"] += holds({})
        figures["greedy" if not dead else "never offered" if dead[0] == 0 else dead[0]] += 1
    return figures


@given(rows=tree_rows(named=False))
def test_the_figures_are_those_of_walking_each_tree(rows):
    found = diagnose(imported(rows), {row["text_id"]: "a" for row in rows})
    expected = by_hand(rows)
    assert found.greedy * found.texts == pytest.approx(expected["greedy"])
    assert found.best * found.texts == pytest.approx(expected["best"])
    *layers, never = found.lost.values()
    assert (layers, never) == (
        [expected[n + 1] for n in range(len(layers))],
        expected["never offered"],
    )
    curve = list(found.best_at.values())
    assert (curve[0], curve[-1], curve) == (found.chosen, found.best, sorted(curve))


def test_it_says_what_happened_to_each_text(caplog):
    found = diagnose(imported(TURNS), MUSIC | {"stray": "music"})
    assert (found.texts, found.greedy, found.chosen, found.best) == (4, 0.25, 0.5, 0.75)
    assert found.lost == {"speech": 1, "intent": 1, "never offered": 1}
    assert [(row["outcome"], row["lost_in"], row["chosen"]) for row in found.rows] == [
        ("repaired", "speech", 1),
        ("missed", "intent", 0),
        ("never offered", "never offered", 0),
        ("right", None, 1),
        ("unjudged", None, None),
    ]
    assert "1 text without gold: unknown" in caplog.text
    assert "1 reference has no text: stray" in caplog.text
    assert str(found).startswith(
        "Keeping alternatives moves accuracy in intent from 25.0 % to 50.0 %, which could be "
        "chance. The trees hold 75.0 %"
    )


def test_by_gives_the_same_per_value_of_a_column():
    groups = diagnose(imported(TURNS), MUSIC, by="Speaker").data()["by"]
    assert {name: (g["texts"], g["greedy"], g["best"]) for name, g in groups.items()} == {
        "ann": (2, 0, 1),
        "bob": (2, 0.5, 0.5),
    }


def test_an_earlier_layer_is_judged_by_its_own_references():
    found = diagnose(imported(TURNS), dict.fromkeys(MUSIC, "play"), layer="speech")
    assert (found.layer, found.greedy, found.chosen) == ("speech", 0.5, 0.75)
    assert found.lost == {"speech": 1, "never offered": 1}


def test_a_rating_that_does_harm_is_said_to():
    rows = [
        {"text_id": n, "value": value, "confidence": own, "length": len(value)}
        for n in range(12)
        for value, own in (("yes", 0.9), ("maybe", 0.1))
    ]
    found = diagnose(imported(rows), dict.fromkeys(range(12), "yes"), rating="length")
    assert str(found).startswith("Keeping alternatives does harm: it lowers accuracy in result")
    assert (found.gain.worse, list(found.ratings)[-1]) == (12, "length")


def test_the_best_paths_bring_an_error_rate_down():
    found = diagnose(imported(TURNS), dict.fromkeys(MUSIC, "pay"), layer="speech", metric="wer")
    assert (found.chosen, found.best) == (0.75, 0.5)
    assert "The best paths bring it down to 50.00 %." in str(found)


def test_a_persons_judgment_overrules_the_references():
    data = open_dataset(imported(TURNS), references=MUSIC)
    judged = data.judgments.changed(
        {data.blocks[0].keys[2]: {subject(1, None, "money"): Verdict.CORRECT}}
    )
    assert diagnose(type(data)(data.blocks, judged, data.references)).greedy == 0.5


@agent(scale="probability")
def speech(text):
    return {"pay": 0.6, "play": 0.4}


@agent(scale="probability")
def intent(speech):
    return {"money": 0.7, "music": 0.3} if speech.value == "pay" else {"games": 0.5, "news": 0.5}


@pytest.mark.parametrize(
    ("right", "best", "lost"),
    [
        ("money", 1, None),
        ("music", 1, "intent"),
        ("news", 1, "speech"),
        ("food", 0, "never offered"),
    ],
)
@pytest.mark.parametrize("metric", ["accuracy", "em"])
def test_an_explored_runs_last_alternatives_are_paths(right, best, lost, metric):
    run = explore("hello", Pipeline([speech, intent]), text_id="q")
    found = diagnose(run, {"q": right}, metric=metric)
    assert (run.path_count, found.best, found.rows[0]["lost_in"]) == (4, best, lost)
    assert found.rows[0]["best_value"] == (right if best else "money")
    assert "which no rating can choose" not in str(found)


def test_of_tied_last_hypotheses_the_first_is_the_result():
    run = explore("hello", Pipeline([speech, intent]), text_id="q")
    for right, chosen in (("games", 1), ("news", 0)):
        assert diagnose(run, {"q": right}, rating=lambda run: [0, 0, 1, 1]).chosen == chosen


def test_of_several_strategies_the_widest_is_taken_and_f1_where_several_may_be_right(caplog):
    found = diagnose(SAMPLES / "language", layer=1)
    assert (found.texts, found.metric) == (12, "f1")
    assert 'this is "beam"; --strategy takes another' in caplog.text
    alone = diagnose(SAMPLES / "language", layer=1, strategy="none")
    assert alone.greedy == alone.chosen == pytest.approx(found.greedy)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no gold for these texts"),
        ({"references": MUSIC, "layer": "intnet"}, 'Did you mean "intent"'),
        ({"references": MUSIC, "by": "call"}, 'no column "call".*speaker'),
        ({"references": {"x": "music"}}, "references are for other texts"),
        (
            {"gold": Judgments({"other words": {subject(0, None, "a"): Verdict.CORRECT}})},
            "for other texts",
        ),
    ],
)
def test_what_cannot_be_measured_is_explained(options, message):
    with pytest.raises(AafError, match=message):
        diagnose(imported(TURNS), **options)


def test_a_search_whose_only_labels_are_on_pruned_steps_counts_as_wrong():
    table = "text_id,id,parent,value,final,correct\nq,a,,x,,\nq,,a,y,,yes\nr,a,,x,no,no"
    found = diagnose(imported(table))
    assert (found.texts, found.greedy) == (2, 0.5)


def test_a_table_of_judgments_goes_by_id_unless_its_words_say_otherwise(tmp_path):
    data = imported("text_id,text,layer,value\n1,yes,l,a\n2,yes,l,a\n3,no,l,a\n4,maybe,l,a")
    (tmp_path / "gold.csv").write_text(
        "text_id,text,layer,value,class\n1,,l,a,correct\n3,maybe,l,a,wrong\n9,yes,l,a,wrong"
    )
    rows = diagnose(data, gold=tmp_path / "gold.csv").rows
    assert [row["greedy"] for row in rows] == [1, None, None, 0]


def test_a_row_ends_with_the_first_right_reference_of_the_judged_layer(tmp_path):
    data = open_lists(tmp_path, {n: [("jazz", 0.6, [("music", 0.9)])] for n in "ab"})
    (tmp_path / "r.csv").write_text("text_id,speech,intent\na,chess,game\na,chest,game\n")
    for layer, reference in ((None, "game"), ("speech", "chess")):
        rows = diagnose(data, tmp_path / "r.csv", layer=layer).rows
        assert [row["reference"] for row in rows] == [reference, None]


def test_lists_of_one_hypothesis_are_not_taken_for_alternatives_that_do_not_help(tmp_path):
    data = open_lists(tmp_path, {"a": [("x", 0.6)], "b": [("y", 0.6)]})
    assert str(diagnose(data, {"a": "x", "b": "x"}, metric="accuracy")).startswith(
        "Each text has a single path, so nothing is chosen: accuracy in speech is 50.0 %."
    )
    page = write_report(data, tmp_path / "report", references={"a": "x"}).read_text("utf-8")
    assert "no ranks. Import longer lists." in page and "preset" not in page
