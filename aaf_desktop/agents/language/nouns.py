"""Finding a text's nouns and compounds, and the WordNet lemma of each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from aaf_desktop.agents.language.wordnet import NOUN, VERB, load_wordnet
from aaf_desktop.agents.language.words import FUNCTION_WORDS, folded

_TOKEN = re.compile(
    r"[^\W_]+?(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b|[^\W_]+(?:-[^\W_]+)*|\S",
    re.IGNORECASE,
)
_HESITATION = re.compile(r"[aeu]+h+m*|[eu]+r*m+|e+r+|h+m+|m+h*m+", re.IGNORECASE)
_SENTENCE_ENDS = frozenset(".!?;:")
_LONGEST_SENTENCE = 200  # tokens; the tagger's probabilities run out in an endless sentence
_LONGEST_WORD = 40  # letters; the tagger's time grows steeply with a word's length
_LONGEST_COMPOUND = 4


class Noun(NamedTuple):
    span: tuple[int, int]
    lemma: str


class _Token(NamedTuple):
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


@cache
def _tagger() -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    # By its full path, since the tagger would rather unpickle a namesake in the current folder.
    return HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))


def _sentences(text: str) -> Iterator[list[_Token]]:
    sentence: list[_Token] = []
    shouted = text.isupper()
    for match in _TOKEN.finditer(text):
        word = match[0].replace("’", "'")[:_LONGEST_WORD]
        if not _HESITATION.fullmatch(word):
            sentence.append(_Token(word.lower() if shouted else word, match.span()))
        if word in _SENTENCE_ENDS or len(sentence) == _LONGEST_SENTENCE:
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def _tagged(sentence: Sequence[_Token]) -> list[_Token]:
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
    if before in ("AT0", "DPS") and ends_phrase and tag.startswith(("AJ0", "VV")):
        return "NN0"
    return tag


def _nouns(tokens: Sequence[_Token]) -> Iterator[Noun]:
    start = 0
    while start < len(tokens):
        for end in range(min(start + _LONGEST_COMPOUND, len(tokens)), start, -1):
            if lemma := _lemma(tokens[start:end]):
                yield Noun((tokens[start].span[0], tokens[end - 1].span[1]), lemma)
                break
        start = end


def _lemma(tokens: Sequence[_Token]) -> str | None:
    first, last = tokens[0], tokens[-1]
    words = [folded(token.word) for token in tokens]
    modifies = first.is_noun or first.tag.startswith(("AJ", "VVG", "VVN", "ORD"))
    if not (last.is_noun and modifies) or len(words[-1]) < 2:
        return None
    if len(words) == 1 and words[0] in FUNCTION_WORDS and last.tag != "NN1":
        return None
    joined = "_".join(words).replace("_'", "'")
    spellings = (
        joined,
        joined.replace("-", "_"),
        joined.replace("_", "-"),
        joined.replace("-", ""),
    )
    wordnet = load_wordnet()
    for spelling in dict.fromkeys(spellings):
        if forms := wordnet.base_forms(spelling, NOUN):
            return max(forms, key=_commonness) if last.tag == "NN2" else forms[0]
    return None


def _commonness(lemma: str) -> float:
    """Decides whether a plural is a word of its own, like "trousers", or not, like "tables"."""
    return sum(sense.weight for sense in load_wordnet().senses(lemma, NOUN))
