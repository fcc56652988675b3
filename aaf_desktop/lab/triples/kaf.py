"""A KAF document's tokens, terms and chunk heads, and the baseline that they give."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.files.xml_files import XmlFile, read_xml
from aaf_desktop.lab.triples.triple import TokenIds, Triple

BASELINE_TRIPLES = 5_000_000


class KafToken(NamedTuple):
    text: str
    sentence: str


@dataclass(frozen=True)
class KafDocument:
    """`terms` gives each term's token ids, and `heads` the head term of each chunk."""

    path: Path
    tokens: Mapping[str, KafToken]
    terms: Mapping[str, Sequence[str]]
    heads: Sequence[str]


def read_kaf(path: Path) -> KafDocument:
    file = read_xml(path)
    tokens = {
        name: KafToken((element.text or "").strip(), file.attribute(element, "sent"))
        for name, element in by_id(file, file.root.iterfind(".//text/wf"), "wid").items()
    }
    if not tokens:
        raise file.error(file.root, f"<{file.root.tag}> holds no <wf> token", "Choose a KAF file.")
    terms = {
        name: [file.attribute(target, "id") for target in element.iterfind("span/target")]
        for name, element in by_id(file, file.root.iterfind(".//terms/term"), "tid").items()
    }
    heads = [file.attribute(chunk, "head") for chunk in file.root.iterfind(".//chunks/chunk")]
    return KafDocument(path, tokens, terms, heads)


def by_id(file: XmlFile, elements: Iterable[Element], attribute: str) -> dict[str, Element]:
    """Elements under their ids, which may also be called plain "id"."""
    found: dict[str, Element] = {}
    for element in elements:
        plain = attribute not in element.attrib and "id" in element.attrib
        name = file.attribute(element, "id" if plain else attribute)
        if name in found:
            cause = f'the id "{name}" is already used on line {file.lines[found[name]]}'
            raise file.error(element, cause)
        found[name] = element
    return found


def sentence_range(kaf: KafDocument, gold: Iterable[Triple]) -> TokenIds:
    """Gold's own tokens, and all others of the sentences in which they stand."""
    used = {token for triple in gold for token in triple.first | triple.second}
    sentences = {kaf.tokens[token].sentence for token in used & kaf.tokens.keys()}
    if not sentences:
        remedy = "Choose the KAF file of the text that gold describes."
        raise AafError("none of gold's tokens is in this file", file=kaf.path, remedy=remedy)
    return frozenset(used).union(
        name for name, token in kaf.tokens.items() if token.sentence in sentences
    )


def chunk_baseline(kaf: KafDocument, relation: str, progress: Progress = quiet) -> Iterator[Triple]:
    """A triple for each ordered pair of chunk-head tokens in one sentence."""
    sentences: dict[str, list[str]] = defaultdict(list)
    for head in kaf.heads:
        for token in kaf.terms.get(head, ()):
            if token in kaf.tokens:
                sentences[kaf.tokens[token].sentence].append(token)
    if sum(len(heads) * (len(heads) - 1) for heads in sentences.values()) > BASELINE_TRIPLES:
        raise AafError(
            f"the baseline would be larger than the limit of {BASELINE_TRIPLES:,} triples",
            file=kaf.path,
            remedy="Check the tokens' sentence numbers, or split the document.",
        )
    for done, heads in enumerate(sentences.values()):
        progress("Pairing chunk heads", done, len(sentences))
        ends = [(frozenset([token]), kaf.tokens[token].text) for token in heads]
        for (first, first_text), (second, second_text) in permutations(ends, 2):
            yield Triple(first, relation, second, "", "", first_text, second_text)
