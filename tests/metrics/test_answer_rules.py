from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.metrics.answer_rules import RULE_NAMES, answer_rule, by_value, recorded_rule
from aaf_desktop.metrics.mathematics import MathJudge


@pytest.mark.parametrize(
    ("rule", "value", "answer"),
    [
        ("boxed", r"First \boxed{1}, then \boxed{\frac{1}{2}}.", r"\frac{1}{2}"),
        ("boxed", r"\boxed{\{1, 2\}}", r"\{1, 2\}"),
        ("boxed", r"\boxed{10{,}000}", "10000"),
        ("boxed", r"\boxed{1}, or rather \boxed{\frac{1", ""),
        ("boxed", "It is 4.", ""),
        ("last-number", "3 eggs cost $1,250.00.", "1250"),
        ("last-number", "540.", "540"),
        ("last-number", "It falls to −5 degrees", "-5"),
        ("last-number", "She owes -$5", "-5"),
        ("last-number", "We take 16-3", "3"),
        ("last-number", "They are 1,2,3", "3"),
        ("last-number", "About .5 of it", "0.5"),
        ("last-number", "3/4", "0.75"),
        ("last-number", r"So $\frac{2}{6}$.", "1/3"),
        ("last-number", "5/0", "5/0"),
        ("last-number", "No idea.", ""),
        ("letter", "A good guess is (C). I am sure.", "C"),
        ("letter", "The answer is B, since D is false.", "B"),
        ("letter", "**Answer:** A", "A"),
        ("letter", "I think A is right", "A"),
        ("letter", "b", "B"),
        ("letter", "I cannot tell.", ""),
        ("math", "18.00", "18"),
        ("regex:Answer: (.*)", "Answer: no\nAnswer: yes\nDone", "yes"),
        ("regex:yes|no", "no, yes", "yes"),
        ("regex:is (a)|was (b)", "was b", "b"),
        ("string:capwords", "new york", "New York"),
    ],
)
def test_a_rule_takes_the_last_match(rule, value, answer):
    assert answer_rule(rule).answer_of(value) == answer


@settings(derandomize=True, max_examples=300)
@given(st.text(alphabet="0123456789-+.,/ ${}\\\nA٣", max_size=12))
def test_any_value_has_an_answer_or_none_and_numbers_have_one_spelling(value):
    for name in RULE_NAMES:
        answer = answer_rule(name).answer_of(value)
        assert by_value(answer) == answer


@pytest.mark.parametrize(
    ("rule", "cause"),
    [("boxd", "no rule"), ("regex:(", "no regular expression"), ("math:pi", "not a function")],
)
def test_a_bad_rule_is_refused(rule, cause):
    with pytest.raises(AafError, match=cause):
        answer_rule(rule)


def test_a_function_that_only_a_file_names_is_not_loaded():
    assert recorded_rule("textwrap:dedent") is None


def test_mathematics_is_compared_in_any_thread_within_its_limit_and_never_executed(tmp_path):
    witness = tmp_path / "executed"
    pairs = {
        (r"\frac{1}{2}", "0.5"): True,
        (r"(3,\frac{\pi}{2})", r"(3,\pi/2)"): True,
        ("east", "seat"): False,
        ("1", f"open('{witness}','w')"): False,
        ("1", "9^{9^{9^{9}}}+1"): False,
        ("2", r"\sqrt{4}"): True,
    }
    with MathJudge(seconds=3) as judge, ThreadPoolExecutor(1) as thread:
        verdicts = thread.submit(lambda: {x: judge.are_equal(*x) for x in pairs}).result()
    assert verdicts == pairs
    assert "9^{9^{9^{9}}}+1" in judge.too_hard
    assert not witness.exists()
