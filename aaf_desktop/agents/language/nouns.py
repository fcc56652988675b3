"""Finding a text's nouns and compounds, with their WordNet lemmas."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from aaf_desktop.agents.language.wordnet import NOUN, VERB, Sense, load_wordnet
from aaf_desktop.agents.language.words import FUNCTION_WORDS, folded, readings_of

_TOKEN = re.compile(
    r"""
    (?:[a-z]\.){2,}                                # U.S.
    | [^\W_]+?(?=n['’]t\b) | n['’]t\b              # do n't
    | (?<=\w)['’](?:s|re|ve|ll|d|m)\b              # John 's
    | [^\W_]+(?:-[^\W_]+)* | \S
    """,
    re.IGNORECASE | re.VERBOSE,
)
_HESITATION = re.compile(r"[aeu]+h+m*|[eu]+r*m+|e+r+|h+m+|m+h*m+", re.IGNORECASE)
_SENTENCE_ENDS = frozenset(".!?;:")
_LONGEST_SENTENCE = 200  # tokens; the tagger's probabilities run out in an endless sentence
_LONGEST_WORD = 40  # letters; the tagger's time grows steeply with a word's length
_LONGEST_COMPOUND = 4


class Noun(NamedTuple):
    """It may have several lemmas: "glasses" is a word of its own, and the plural of "glass"."""

    span: tuple[int, int]
    lemmas: tuple[str, ...]


class _TaggedWord(NamedTuple):
    """`tag` is from the British National Corpus: NN1 is a singular noun, NP0 a name."""

    word: str
    span: tuple[int, int]
    tag: str = ""

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith(("NN", "NP"))


def find_nouns(text: str) -> list[Noun]:
    """The nouns that WordNet knows, in order. The longest compound wins."""
    return [noun for sentence in _sentences(text) for noun in _nouns(_tagged(sentence))]


def senses_of(noun: Noun) -> list[Sense]:
    """Each meaning once, the first lemma's first."""
    found: dict[int, Sense] = {}
    for lemma in noun.lemmas:
        for sense in load_wordnet().senses(lemma, NOUN):
            found.setdefault(sense.synset, sense)
    return list(found.values())


@cache
def _tagger() -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    # By its full path, since the tagger would rather unpickle a namesake in the current folder.
    return HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))


def _sentences(text: str) -> Iterator[list[_TaggedWord]]:
    sentence: list[_TaggedWord] = []
    is_headline = text.isupper() or (text.istitle() and len(text.split()) > _LONGEST_COMPOUND)
    for match in _TOKEN.finditer(text):
        word = match[0].replace("’", "'")[:_LONGEST_WORD]
        if not _HESITATION.fullmatch(word):
            sentence.append(_TaggedWord(word.lower() if is_headline else word, match.span()))
        if word in _SENTENCE_ENDS or len(sentence) == _LONGEST_SENTENCE:
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def _tagged(sentence: Sequence[_TaggedWord]) -> list[_TaggedWord]:
    tags = _tagger().tag_sent([token.word for token in sentence], taglevel=0)
    return [
        token._replace(tag=_corrected(token.word, around))
        for token, *around in zip(sentence, ["", *tags], tags, [*tags[1:], ""], strict=False)
    ]


def _corrected(word: str, tags: Sequence[str]) -> str:
    """The tagger learnt from prose: it takes orders for nouns, and rare nouns for adjectives."""
    before, tag, after = tags
    is_order = tag == "NN1" and before in ("", "CJC", "PUN", "AV0", "ITJ")
    is_relative = tag == "NN2" and before in ("CJT", "DT0", "DTQ", "PNQ")
    takes_object = after in ("AT0", "DPS")
    if (is_order or is_relative) and takes_object and load_wordnet().base_forms(folded(word), VERB):
        return "VVB"
    ends_phrase = after in ("", "PUN", "PRP", "PRF", "AT0") or after.startswith(("VB", "VH", "VM"))
    if tag.startswith(("AJ0", "VV", "UNC")) and _base_forms(folded(word)):
        is_nothing_else = all(sense.part == NOUN for sense, _ in readings_of(folded(word)))
        if is_nothing_else or (before in ("AT0", "DPS") and ends_phrase):
            return "NN0"
    return tag


def _nouns(tokens: Sequence[_TaggedWord]) -> Iterator[Noun]:
    start = 0
    while start < len(tokens):
        for end in range(min(start + _LONGEST_COMPOUND, len(tokens)), start, -1):
            if lemmas := _lemmas(tokens[start:end]):
                yield Noun((tokens[start].span[0], tokens[end - 1].span[1]), lemmas)
                break
        start = end


def _lemmas(tokens: Sequence[_TaggedWord]) -> tuple[str, ...]:
    first, last = tokens[0], tokens[-1]
    modifies = first.is_noun or first.tag.startswith(("AJ", "VVG", "VVN", "ORD"))
    joined = "_".join(folded(token.word) for token in tokens).replace("_'", "'")
    if not (last.is_noun and modifies) or len(last.word) < 2:
        return ()
    if joined in FUNCTION_WORDS and last.tag != "NN1":
        return ()
    forms = _base_forms(joined)
    return forms[:1] if last.tag in ("NN1", "NP0") else forms


def _base_forms(word: str) -> tuple[str, ...]:
    """Writers and WordNet differ on hyphens."""
    spellings = (word, word.replace("-", "_"), word.replace("_", "-"), word.replace("-", ""))
    found = (load_wordnet().base_forms(spelling, NOUN) for spelling in spellings)
    return tuple(next(filter(None, found), ()))
