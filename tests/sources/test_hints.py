"""Each option that a refusal or a notice offers is followed, and must give the right reading."""

import re
import shlex

import pytest

from aaf_desktop import open_dataset
from aaf_desktop.cli.data_options import pairs
from tests.sources.samples import json_lines

_OPTION = re.compile(r"(--[a-z-]+) ('[^']*'|[^\s]*[^\s.;])")


def scored(*values, **keys):
    return [{"text": value, "score": -n, **keys} for n, value in enumerate(values)]


TWO_SCORES = [
    {"text": "first", "am": -2, "lm": -2},
    {"text": "heard", "am": -1, "lm": -3},
    {"text": "fluent", "am": -3, "lm": -1},
]
BY_SCORE = {"confidence=am": ["heard"], "confidence=lm": ["fluent"], "confidence=": ["first"]}
GREEDY_PATHS = {
    "two lists": (
        json_lines({"id": "u", "hyps": scored("a", intents=scored("x")), "others": scored("b")}),
        {"layer=hyps,intents": ["a > x"], "layer=others": ["b"]},
    ),
    "two lists below a hypothesis": (
        json_lines({"id": "u", "hyps": scored("a", intents=scored("x"), moods=scored("y"))}),
        {"layer=hyps,intents": ["a > x"], "layer=hyps,moods": ["a > y"]},
    ),
    "two values": (
        json_lines({"id": "u", "hyps": [{"de": "ja", "in English": "yes", "score": 1}]}),
        {"hyp.value=de": ["ja"], "hyp.value=in English": ["yes"]},
    ),
    "two scores": (json_lines({"id": "u", "hyps": TWO_SCORES}), BY_SCORE),
    "two scores in a later layer": (
        json_lines({"id": "u", "hyps": scored("a", outputs=TWO_SCORES)}),
        {f"output.{option}": [f"a > {value}"] for option, (value,) in BY_SCORE.items()},
    ),
    "two scores in a wide table": (
        "id,hyp1,am1,lm1,hyp2,am2,lm2,hyp3,am3,lm3\nu,first,-2,-2,heard,-1,-3,fluent,-3,-1\n",
        BY_SCORE,
    ),
    "two series of words": (
        "id,de,de1,en1,score1,de2,en2,score2\nu,source,ja,yes,0,nein,no,1\n",
        {"value=de": ["nein"], "value=en": ["no"]},
    ),
    "an id twice": (
        json_lines({"id": 7, "hyps": ["a"]}, {"id": 7, "hyps": ["b"]}),
        {"text_id=": ["a", "b"]},
    ),
    "a sentence's number twice": (
        "0 ||| a ||| -2\n1 ||| b ||| -1\n0 ||| c ||| -1\n",
        {"text_id=": ["a", "b", "c"], "text_id=number": ["c", "b"]},
    ),
    "a rank that is none": (
        "text_id,value,confidence,rank\nu,a,0.4,major\nu,b,0.6,captain\n",
        {"rank=": ["b"]},
    ),
}


def offered(message):
    return [
        (name, *shlex.split(value)) for name, value in _OPTION.findall(" ".join(message.split()))
    ]


def greedy_paths(dataset):
    return [
        " > ".join([*trees.values_above(leaf), trees.values[leaf]])
        for trees in (block.trees for block in dataset.blocks)
        for leaf in trees.leaves[trees.greedy]
    ]


@pytest.mark.parametrize("case", GREEDY_PATHS)
def test_each_option_that_a_refusal_offers_gives_its_reading(aaf, tmp_path, case):
    text, readings = GREEDY_PATHS[case]
    (tmp_path / "lists").write_text(text)
    refusal = aaf("import", tmp_path / "lists", "-o", tmp_path / "refused.aafset")
    assert refusal.code == 2
    assert offered(refusal.err) == [("--column", setting) for setting in readings]
    for setting, paths in readings.items():
        assert greedy_paths(open_dataset(tmp_path / "lists", columns=pairs([setting], ""))) == paths


@pytest.mark.parametrize(
    ("text", "setting"),
    [
        ("text_id,guess,confidence\nu,a,0.4\nu,b,0.6\n", "value=guess"),
        ("speaker,value,confidence\nu,a,0.4\nu,b,0.6\n", "text_id=speaker"),
    ],
)
def test_a_column_that_is_asked_for_can_be_named(aaf, tmp_path, text, setting):
    (tmp_path / "lists").write_text(text)
    assert "--column FIELD=COLUMN" in aaf("diagnose", tmp_path / "lists").err
    assert greedy_paths(open_dataset(tmp_path / "lists", columns=pairs([setting], ""))) == ["b"]


@pytest.mark.parametrize("field", ["value", "layer"])
def test_a_list_that_is_named_is_rivals_and_not_one_value(tmp_path, field):
    (tmp_path / "l").write_text(json_lines({"id": "u", "gens": ["b", "a"], "output": "a"}))
    assert open_dataset(tmp_path / "l", columns={field: "gens"}).blocks[0].trees.values == [
        "b",
        "a",
    ]


def test_a_rank_that_is_named_as_the_confidence_is_better_the_lower_it_is(tmp_path):
    (tmp_path / "t.csv").write_text("text_id,value,rank\nu,a,2\nu,b,1\n")
    assert greedy_paths(open_dataset(tmp_path / "t.csv", columns={"confidence": "rank"})) == ["b"]


GOLD = {
    "the right number": ("text_id,value,gold\nu,7,18\nu,18,18\n", []),
    "a grade": ("text_id,value,gold\nu,7,0\nu,18,1\n", []),
    "a right value, named as a grade": (
        json_lines({"id": "u", "hyps": ["7", "18"], "solution": 18}),
        ["--column", "correct=solution"],
    ),
    "lists as their own references": (
        json_lines(*({"id": key, "hyps": ["7", "18"], "solution": 18} for key in "uv")),
        ["--references", "lists"],
    ),
    "a table as its own references": (
        "text_id,value,solution\nu,7,18\nu,18,18\n",
        ["--references", "lists"],
    ),
    "a wide table as its own references": (
        "id,hyp1,hyp2,solution\nu,7,18,18\n",
        ["--references", "lists"],
    ),
}


@pytest.mark.parametrize("case", GOLD)
def test_the_option_that_is_offered_for_gold_gives_the_truth(aaf, tmp_path, monkeypatch, case):
    monkeypatch.chdir(tmp_path)
    text, given = GOLD[case]
    (tmp_path / "lists").write_text(text)
    first = aaf("diagnose", "lists", *given)
    assert first.code == 2
    (hint,) = (x for x in offered(first.err) if x[1].endswith(("=gold", "=solution")))
    kept = given if hint[0] == "--reference-column" else []
    figures = aaf("diagnose", "lists", *kept, *hint, "--json").json
    assert (figures["greedy"], figures["best"]) == (0, 1)


def test_kaldis_numbers_are_read_in_both_ways_that_the_refusal_offers(aaf, tmp_path):
    (tmp_path / "text").write_text("u-1 1 2\nu-2 1\n")
    message = aaf("diagnose", tmp_path).err
    assert "words.txt" in message and "words_text" in message
    (tmp_path / "words.txt").write_text("<eps> 0\nplay 1\nchess 2\n")
    assert greedy_paths(open_dataset(tmp_path)) == ["play chess"]
    (tmp_path / "text").rename(tmp_path / "words_text")
    assert greedy_paths(open_dataset(tmp_path)) == ["1 2"]


def test_lines_without_ids_are_read_in_both_ways_that_a_batchs_refusal_offers(aaf, tmp_path):
    def response(key):
        choices = [{"message": {"content": key.upper()}}]
        return {"custom_id": key, "response": {"body": {"choices": choices}}}

    def diagnosis(references, *options):
        (tmp_path / "right").write_text(references)
        return aaf("diagnose", tmp_path / "out", "--references", tmp_path / "right", *options)

    (tmp_path / "out").write_text(json_lines(response("y"), response("x")))
    requests = ({"custom_id": key, "body": {"prompt": "Shout"}} for key in "xy")
    (tmp_path / "in").write_text(json_lines(*requests))
    assert offered(diagnosis("X\nY\n").err) == [("--texts", "FILE")]
    assert diagnosis("X\nY\n", "--texts", tmp_path / "in", "--json").json["greedy"] == 1
    assert diagnosis("x X\ny Y\n", "--json").json["greedy"] == 1
