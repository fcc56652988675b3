"""The words of a text that carry meaning, in WordNet's spelling."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from aaf_desktop.agents.language.wordnet import Sense, load_wordnet

FUNCTION_WORDS = frozenset(
    """
    a about above after again against all also am among an and another any anybody anyone anything
    are as at be because been before being below between both but by can cannot could did do does
    doing done down during each either else especially etc even ever every everybody everyone
    everything few for from had has have having he her here hers herself him himself his how i if in
    into is it its itself just ll many may me might more most much must my myself neither no nobody
    nor not nothing now of off often on once one only onto or other our ours out over own per please
    re same shall she should so some somebody someone something such than that the their theirs them
    themselves then there these they this those though through thus to too under until up upon us
    used usually ve very was we were what when where whether which while who whom whose why will
    with within without would yet you your yours yourself
    """.split()  # noqa: SIM905 (one word a line would fill three pages)
)


def folded(text: str) -> str:
    """Lower case without accents, as WordNet spells."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", folded(text))


def content_words(text: str) -> list[str]:
    return [word for word in plain_words(text) if len(word) > 1 and word not in FUNCTION_WORDS]


@lru_cache(maxsize=2**16)
def readings_of(word: str) -> tuple[tuple[Sense, float], ...]:
    """What a word may mean, the most common first, each with its share of the word's uses."""
    senses = sorted(load_wordnet().readings(word), key=lambda sense: -sense.weight)
    total = sum(sense.weight for sense in senses)
    return tuple((sense, sense.weight / total) for sense in senses)


def stem(word: str) -> str:
    """The lemma that a word most often is a form of."""
    return next((sense.lemma for sense, _ in readings_of(word)), word)


def forms_of(word: str) -> tuple[str, ...]:
    """The word, and every lemma that it may be a form of."""
    return tuple(dict.fromkeys([word, *(sense.lemma for sense, _ in readings_of(word))]))
