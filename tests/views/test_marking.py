import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aaf_desktop.views.tree.marking import condensed, marked_against, quotable


def drawn(marked):
    text = marked.text
    for start, stop in reversed(marked.marks):
        text = f"{text[:start]}[{text[start:stop]}]{text[stop:]}"
    return text.replace("\u00a0", "_")


@pytest.mark.parametrize(
    ("value", "other", "expected"),
    [
        ("how about korean food", "how about food", "how about [korean] food"),
        ("how about food", "how about korean food", "how about[_]food"),
        ("thank you", "thank you good bye", "thank you[_]"),
        ("about food", "how about food", "[_]about food"),
        ("inform(food=greek)", "inform(food=korean)", "inform(food=[greek])"),
        ("我喜欢猫", "我喜欢狗", "我喜欢[猫]"),
        ("the  same\nwords", "the same words", "the same words"),
        ("8 / 2 = 4 (left: 4 4)", "8 - 2 = 6 (left: 4 6)", "8 / 2 = 4 (left: 4 4)"),
        ("null()", "inform(food=korean)", "null()"),
    ],
)
def test_the_words_that_differ_are_marked_unless_nearly_all_do(value, other, expected):
    assert drawn(marked_against(value, other)) == expected


def test_a_long_value_is_shortened_around_its_differences():
    words = [f"word{n}" for n in range(200)]
    value = " ".join([*words[:90], "one", *words[91:180], "two", *words[181:]])
    short = drawn(condensed(marked_against(value, " ".join(words)), 70))
    assert "word89 [one] word91" in short
    assert "word179 [two]" in short
    quoted = quotable(marked_against(value, " ".join(words)))
    assert quoted == "… word89 one word91 … word179 two word181 …"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(*[st.text("ab (", max_size=80)] * 2, st.integers(2, 60))
def test_marks_lie_within_a_text_that_fits(value, other, width):
    marked = marked_against(value, other, always=True)
    assert marked.text.replace("\u00a0", "").replace(" ", "") == value.replace(" ", "")
    short = condensed(marked, width)
    assert len(short.text) <= width
    assert all(0 <= start < stop <= len(short.text) for start, stop in short.marks)
