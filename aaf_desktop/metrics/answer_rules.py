"""Rules that take the answer out of a worked solution. Each takes the last match."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, localcontext
from fractions import Fraction

from aaf_desktop.basics.errors import AafError, described, suggest
from aaf_desktop.basics.plugins import load_plugin
from aaf_desktop.basics.words import keyword, normal

_REGEX = "regex:"
_LONGEST_NUMBER = 200  # characters
_DIGITS = r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)"
_UNSIGNED = rf"(?:{_DIGITS}(?:\.[0-9]+|/[0-9]+(?![.,]?[0-9]))?|(?<![\w.])\.[0-9]+)"
_NUMBER_IN_TEXT = re.compile(rf"((?<![\w)\]}}%])-(?:\\?[$€£])?)?({_UNSIGNED})")
_NUMBER_ALONE = re.compile(rf"([-+]?)(?:\\?[$€£])?({_UNSIGNED})\.?")
_UP_TO_LAST_DIGIT = re.compile(r".*[0-9]\}?", re.DOTALL)
_SIMPLE_FRACTION = re.compile(r"(?<![0-9])\\[dt]?frac\{([0-9]+)\}\{([0-9]+)\}")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_BRACE = re.compile(r"\\.|[{}]")
_NAMED_LETTER = re.compile(
    r"(?:\b(?i:answer)(?:\W{0,4}(?i:is|would be|option|choice)\b){0,2}\W{1,8}"
    r"|\\boxed\{(?:\\text(?:bf)?\{)?\(?)(?![AI] [a-z]{3}|I['’])([A-J])\b"
)
# "A" and "I" are also words, and then another word follows.
_LETTER = re.compile(r"(?<![\w'’°-])(?![AI] (?!is\b)[a-z])([A-J])(?![\w'’-])")
_SMALL_LETTER_ALONE = re.compile(r"\(?([a-j])[).]?")


@dataclass(frozen=True)
class AnswerRule:
    """`find` gives a value's answer, or "" if it has none.

    >>> answer_rule("last-number").answer_of("So she earns $1,250.00 a week.")
    '1250'
    """

    name: str
    find: Callable[[str], str]
    is_function: bool = False

    def answer_of(self, value: str) -> str:
        return by_value(self.find(value).strip())


def _plain_digits(text: str) -> str:
    return text.replace("−", "-").replace("{,}", ",").replace(",\\!", ",")


def is_number(answer: str) -> bool:
    return len(answer) <= _LONGEST_NUMBER and bool(_NUMBER_ALONE.fullmatch(_plain_digits(answer)))


def by_value(answer: str) -> str:
    """Equal numbers get one spelling: 18.00 is 18, and 6/8 is 0.75. Anything else stays."""
    match = (
        _NUMBER_ALONE.fullmatch(_plain_digits(answer)) if len(answer) <= _LONGEST_NUMBER else None
    )
    if match is None or re.search(r"/0+$", match[2]):
        return answer
    if not match[1] and match[2].isdecimal():
        return match[2].lstrip("0") or "0"
    number = Fraction(match[1] + match[2].replace(",", ""))
    if 10**_LONGEST_NUMBER % number.denominator:
        return str(number)
    with localcontext(prec=2 * _LONGEST_NUMBER):
        return f"{Decimal(number.numerator) / number.denominator:f}"


def _last_number(value: str) -> str:
    start = _UP_TO_LAST_DIGIT.match(value)
    if start is None:
        return ""
    word_start = value.rfind(" ", 0, start.end()) + 1
    last_word = _plain_digits(value[word_start : start.end()])
    sign, digits = _NUMBER_IN_TEXT.findall(_SIMPLE_FRACTION.sub(r"\1/\2", last_word))[-1]
    return f"-{digits}" if sign else str(digits)


def _last_box(value: str) -> str:
    """A box that is never closed was cut off, and holds no answer."""
    boxes = list(_BOX.finditer(value))
    depth = 1
    for brace in _BRACE.finditer(value, boxes[-1].end()) if boxes else ():
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return value[boxes[-1].end() : brace.start()]
    return ""


def _last_letter(value: str) -> str:
    """A letter that is called the answer counts before any that is only mentioned."""
    if alone := _SMALL_LETTER_ALONE.fullmatch(value):
        return alone[1].upper()
    letters = _NAMED_LETTER.findall(value) or _LETTER.findall(value)
    return str(letters[-1]) if letters else ""


BOXED = AnswerRule("boxed", _last_box)
LAST_NUMBER = AnswerRule("last-number", _last_number)
LETTER = AnswerRule("letter", _last_letter)
MATH = AnswerRule("math", str)
WHOLE = AnswerRule("whole", str)
"""Compares values as they are written."""

_BUILT_IN = {keyword(rule.name): rule for rule in (BOXED, LAST_NUMBER, LETTER, MATH, WHOLE)}
RULE_NAMES = tuple(rule.name for rule in _BUILT_IN.values())

_named_functions: dict[str, AnswerRule] = {}


def answer_rule(name: str) -> AnswerRule:
    """The rule that the user names. For "module:function", this runs their code."""
    if ":" in name and not name.startswith(_REGEX):
        _named_functions[name] = _function_rule(name, load_plugin("answers", name))
    if rule := recorded_rule(name):
        return rule
    remedy = suggest(name, [*RULE_NAMES, "regex:PATTERN", "module:function"])
    raise AafError(f'there is no rule "{name}" for answers', remedy=remedy)


def as_answer_rule(given: str | Callable[[str], object]) -> AnswerRule:
    if isinstance(given, str):
        return answer_rule(given)
    return _function_rule(f"the pipeline:{getattr(given, '__name__', 'answer')}", given)


def recorded_rule(name: str) -> AnswerRule | None:
    """The rule that a data set names. A function is given only if the user has named it too."""
    if name.startswith(_REGEX):
        return _pattern_rule(name)
    return _named_functions.get(name) or _BUILT_IN.get(keyword(name))


def _pattern_rule(name: str) -> AnswerRule:
    try:
        pattern = re.compile(name.removeprefix(_REGEX), re.MULTILINE)
    except re.error as error:
        raise AafError(f'"{name}" is no regular expression ({error})') from None

    def find(value: str) -> str:
        matches = list(pattern.finditer(value))
        if not matches:
            return ""
        return next(filter(None, matches[-1].groups()), "") if pattern.groups else matches[-1][0]

    return AnswerRule(name, find)


def _function_rule(name: str, function: object) -> AnswerRule:
    if not callable(function):
        raise AafError(f'"{name}" is not a function from a value to its answer')

    def find(value: str) -> str:
        try:
            answer = function(value)
        except Exception as error:  # the user's code may raise anything
            raise AafError(f'the rule "{name}" failed ({described(error)})') from error
        return "" if answer is None else normal(str(answer))

    return AnswerRule(name, find, is_function=True)
