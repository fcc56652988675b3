import random

import pytest

from aaf_desktop.views.reading.differing import differing_spans
from aaf_desktop.views.reading.markup import Look
from aaf_desktop.views.reading.typesetting import typeset
from aaf_desktop.views.tree.marking import ReferenceWords, condensed, marked_against


def shown(lines):
    return ["|".join("".join(x.text for x in cell) for cell in line.cells) for line in lines]


def without(text, spans):
    for start, stop in reversed(spans):
        text = text[:start] + text[stop:]
    return text


@pytest.mark.parametrize("words", [5, 60, 9000])
def test_all_that_is_not_marked_is_shared_however_long_the_values_are(words):
    draw = random.Random(words)
    for _ in range(3 if words > 100 else 60):
        first = [f"w{draw.randrange(500)}" + draw.choice(" \t") for _ in range(words)]
        second = [word if draw.random() > 0.03 else draw.choice(["", "new\n"]) for word in first]
        a, b = "".join(first), "".join(second)
        mine, theirs = differing_spans(a, b)
        assert "".join(without(a, mine).split()) == "".join(without(b, theirs).split())
        assert bool(mine or theirs) == (a != b)
        assert words < 100 or len(without(a, mine)) > 0.9 * len(a)


@pytest.mark.parametrize(
    ("value", "other", "lines"),
    [
        ("if a:\n    b", "if a:\n  b", ["if a:", "····b"]),
        ("a b \n", "a b\n", ["a b·"]),
        ("a\nb", "a b", ["a↵", "b"]),
        ("a\u00a0b", "a b", ["a<U+00A0>b"]),
        ("**so**", "so", ["**so**"]),
        ("```python\nx\n```", "```python\nx\n```", ["x"]),
    ],
)
def test_no_difference_stays_invisible(value, other, lines):
    assert shown(typeset(value, differing_spans(value, other)[0])) == lines


def test_markdown_is_styled_while_formulas_links_and_tags_stay_as_written():
    kept = [r"\(a*b*c\) and $x_1 * y*z$ and 2*3*4 and 2**3**4", "[a](http://b) <img src=c>"]
    table = "| a | b |\n|---|---|\n| 1 | `x|y` |"
    value = "\n".join(["## Plan", "**Add** `them`", *kept, table])
    lines = typeset(value)
    assert shown(lines) == ["Plan", "Add them", *kept, " a | b ", " 1 | x|y "]
    assert [words.look for words in lines[1].cells[0]] == [Look.BOLD, Look.PLAIN, Look.CODE]
    assert shown(typeset(value, as_written=True)) == value.split("\n")


def test_a_label_keeps_its_errors_on_their_words_when_it_is_marked_and_shortened():
    filler = "and so on " * 12
    value, greedy = f"Well, I  do {filler}this cat.", f"Well, I really do {filler}this dog."
    reference = ReferenceWords((f"well i dont {filler}this cat too",), normalise=True)
    label = reference.added_to(marked_against(value, greedy), value)
    for marked in (label, condensed(label, 60)):
        wrong, missing = marked.errors
        assert marked.text[slice(*wrong)] == "do"
        assert missing == (len(marked.text),) * 2
