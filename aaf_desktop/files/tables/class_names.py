"""The classes of judgments, and yes and no, as people and spreadsheets spell them."""

from __future__ import annotations

import math
from contextlib import suppress

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.words import keyword
from aaf_desktop.files.tables.table_files import parse_number
from aaf_desktop.trees.gold.judgments import Judgment, Verdict

# Spreadsheets write TRUE and FALSE in their user's language.
_YES = "true yes y x 1 1.0 wahr ja vrai oui verdadero sí vero verdadeiro waar sant prawda истина"
_NO = "false no n 0 0.0 falsch nein faux non falso onwaar falskt usant fałsz ложь"
_VERDICTS = {
    **{keyword(verdict.name): verdict for verdict in Verdict},
    **dict.fromkeys([*_YES.split(), "2", "right"], Verdict.CORRECT),
    **dict.fromkeys([*_NO.split(), "incorrect"], Verdict.WRONG),
}


def is_class(text: str) -> bool:
    return keyword(text) in _VERDICTS


def parse_verdict(text: str) -> Verdict:
    """One of the four classes by name, or yes and no."""
    if not is_class(text):
        remedy = suggest(text, [verdict.label for verdict in Verdict])
        raise AafError(f'"{text}" is not a class', remedy=remedy)
    return _VERDICTS[keyword(text)]


def parse_label(text: str, by_model: bool = False, decimal_comma: bool = False) -> Judgment:
    """An imported class, or a grade or reward, which is right if it is above 0."""
    with suppress(AafError):
        if math.isfinite(grade := parse_number(text, decimal_comma=decimal_comma)):
            return Judgment(
                Verdict.CORRECT if grade > 0 else Verdict.WRONG, "import", by_model, grade
            )
    return Judgment(parse_verdict(text), "import", by_model)


def parse_yes_or_no(text: str) -> int:
    """1 for yes, and -1 for no."""
    if keyword(text) not in (*_YES.split(), *_NO.split()):
        raise AafError(f'"{text}" is neither yes nor no')
    return 1 if keyword(text) in _YES.split() else -1
