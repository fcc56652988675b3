"""Corpora and keys in the unified all-words format of Raganato, Camacho-Collados and Navigli."""

from __future__ import annotations

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.files.decoding import read_lines
from aaf_desktop.files.writing import write_text
from aaf_desktop.files.xml_files import XmlFile, read_xml

SenseKey = Mapping[str, frozenset[str]]
"""For each instance's id, the sense keys that are right."""

_NOUN_TAGS = frozenset({"NOUN", "PROPN", "N", "NN", "NNS", "NNP", "NNPS"})
_SENSE_KEY = re.compile(r"[^%\s]+%[1-5]:\d\d:\d\d:[^:\s]*:\d*")

_log = logging.getLogger(__name__)


class TargetNoun(NamedTuple):
    id: str
    lemma: str
    span: tuple[int, int]


class Sentence(NamedTuple):
    id: str
    text: str
    targets: tuple[TargetNoun, ...]


def read_corpus(path: Path) -> list[Sentence]:
    """The sentences that have nouns to decide, with their tokens joined by spaces."""
    document = read_xml(path)
    elements = list(document.root.iter("sentence"))
    if not elements:
        remedy = "It needs <sentence> elements that hold <wf> and <instance>."
        raise AafError("this is not a corpus in the all-words format", file=path, remedy=remedy)
    seen: set[tuple[str, str]] = set()
    for element in (*elements, *document.root.iter("instance")):
        name = document.attribute(element, "id")
        if (element.tag, name) in seen or len(name.split()) != 1:
            raise document.error(element, f'the id "{name}" is not one word, or is used twice')
        seen.add((element.tag, name))
    sentences = [found for e in elements if (found := _sentence(document, e)).targets]
    if not sentences:
        raise AafError('no <instance> is a noun (pos="NOUN")', file=path)
    return sentences


def _sentence(document: XmlFile, sentence: Element) -> Sentence:
    text, targets = "", []
    for token in sentence.iter():
        if token.tag not in ("wf", "instance"):
            continue
        word = " ".join("".join(token.itertext()).replace("_", " ").split())
        if token.tag == "instance" and document.attribute(token, "pos").upper() in _NOUN_TAGS:
            if not word:
                raise document.error(token, "the <instance> holds no word")
            name, lemma = (document.attribute(token, name) for name in ("id", "lemma"))
            targets.append(TargetNoun(name, lemma, (len(text), len(text) + len(word))))
        text += f"{word} " if word else ""
    return Sentence(document.attribute(sentence, "id"), text.rstrip(), tuple(targets))


def key_beside(corpus: Path) -> Path | None:
    """The key that belongs to "NAME.data.xml" by its name, "NAME.gold.key.txt"."""
    name = re.sub(r"(\.data)?\.xml(\.gz)?$", "", corpus.name.lower()) + ".gold.key.txt"
    namesakes = (p for p in corpus.parent.iterdir() if p.name.lower().removesuffix(".gz") == name)
    return min(namesakes, default=None)


def read_key(path: Path, sentences: Sequence[Sentence]) -> SenseKey:
    """The right senses of these sentences' nouns. A line is an id and one or more sense keys."""
    key: dict[str, frozenset[str]] = {}
    for number, line in read_lines(path):
        if line.startswith(("#", "!!")):
            continue
        name, *senses = re.split(r"[\s,;]+", line.partition(" !!")[0].strip(",; "))
        if not senses or not all(map(_SENSE_KEY.fullmatch, senses)):
            raise AafError(
                f'"{shorten(line)}" is not an id followed by sense keys',
                file=path,
                place=f"line {number}",
                remedy='A line reads like "d000.s000.t000 art%1:09:00::".',
            )
        key[name] = key.get(name, frozenset()).union(map(str.lower, senses))
    if not key:
        raise AafError("the key is empty", file=path)
    nouns = [target.id for sentence in sentences for target in sentence.targets]
    missing = [name for name in nouns if name not in key]
    # Different corpora use the same ids, so only the lemmas tell that a key is another's.
    fitting = sum(
        any(sense[:2] == target.lemma[:2].lower() for sense in key.get(target.id, ()))
        for sentence in sentences
        for target in sentence.targets
    )
    if 2 * fitting <= len(nouns) - len(missing):
        raise AafError("this is not the key of that corpus: ids or lemmas differ", file=path)
    if missing:
        _log.warning(
            f"{path} has no line for {counted(len(missing), 'noun')}, such as {missing[0]}. "
            "They are not scored."
        )
    return {name: key[name] for name in nouns if name in key}


def write_key(path: Path, senses: Mapping[str, str]) -> None:
    write_text(path, "".join(f"{name} {sense}\n" for name, sense in senses.items()))
