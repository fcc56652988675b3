"""A triple, and the files that list triples or token ids."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element
from xml.sax.saxutils import quoteattr

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import natural_key, shorten
from aaf_desktop.files.decoding import read_lines
from aaf_desktop.files.outputs import marked_kind
from aaf_desktop.files.writing import writing
from aaf_desktop.files.xml_files import XmlFile, read_xml

TokenIds = frozenset[str]

_TRIPLE_TAGS = ("triple", "triplet")
_LISTS = {  # which side of the triple a list is, under its present and its older name
    "elementfirstids": 0,
    "eventids": 0,
    "elementsecondids": 1,
    "participantids": 1,
}
_ITEMS = (("elementfirst", "event"), ("elementsecond", "participant"))


class Triple(NamedTuple):
    """An event's tokens, a relation and a participant's tokens. The rest is for people."""

    first: TokenIds
    relation: str
    second: TokenIds
    id: str = ""
    profile: str = ""
    first_comment: str = ""
    second_comment: str = ""

    @property
    def identity(self) -> tuple[TokenIds, str, TokenIds]:
        """What two copies of one triple have in common."""
        return self.first, self.relation.casefold(), self.second


def in_order(tokens: TokenIds) -> list[str]:
    return sorted(tokens, key=natural_key) if len(tokens) > 1 else list(tokens)


def read_triples(path: Path) -> list[Triple]:
    """Read a `.trp` file, in today's element names or the older ones."""
    file = read_xml(path)
    found = [element for element in file.root.iter() if element.tag in _TRIPLE_TAGS]
    if not found and (file.root.tag.removesuffix("s") not in _TRIPLE_TAGS or len(file.root)):
        kybot = file.root.tag == "kybotout"
        raise file.error(
            file.root,
            f"<{file.root.tag}> holds no <triple>",
            "Convert Kybot output to triples first." if kybot else "Choose a file of triples.",
        )
    for element in file.root:
        if element.tag not in _TRIPLE_TAGS and any(child.tag in _LISTS for child in element):
            raise file.error(element, f"<{element.tag}> stands where <triple> should")
    return [_triple(file, element) for element in found]


def _triple(file: XmlFile, element: Element) -> Triple:
    sides: dict[int, tuple[TokenIds, str]] = {}
    for child in element:
        side = _LISTS.get(child.tag)
        if side in sides:
            raise file.error(child, f"the triple has a second <{child.tag}>")
        if side is not None:
            sides[side] = _tokens(file, child, side), child.get("comment", "").strip()
    for side, name in enumerate(("elementFirstIds", "elementSecondIds")):
        if side not in sides:
            remedy = f"Write <{name}/> for an empty list."
            raise file.error(element, f"the triple has no <{name}>", remedy)
    return Triple(
        first=sides[0][0],
        relation=file.attribute(element, "relation"),
        second=sides[1][0],
        id=element.get("id", "").strip(),
        profile=element.get("profile_id", "").strip(),
        first_comment=sides[0][1],
        second_comment=sides[1][1],
    )


def _tokens(file: XmlFile, listed: Element, side: int) -> TokenIds:
    if (listed.text or "").strip():
        raise file.error(listed, f"<{listed.tag}> holds text, not an element for each token")
    tokens = set()
    for item in listed:
        if item.tag not in _ITEMS[side]:
            raise file.error(item, f"<{item.tag}> does not belong in <{listed.tag}>")
        if not (token := file.attribute(item, "id")):
            raise file.error(item, "the token id is empty")
        tokens.add(token)
    return frozenset(tokens)


SAVED_TRIPLES = marked_kind(
    "a file of triples that we saved",
    rb"\A<\?xml .*\n<triples>\n"
    rb"(</triples>|  <triple id=.*\n    <elementFirstIds .*</elementFirstIds>\n)",
)


def write_triples(path: Path, triples: Iterable[Triple]) -> None:
    with writing(path) as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<triples>\n')
        for triple in triples:
            file.write(
                f"  <triple id={quoteattr(triple.id)} profile_id={quoteattr(triple.profile)}"
                f" relation={quoteattr(triple.relation)}>\n"
                f"    {_listed('elementFirst', triple.first, triple.first_comment)}\n"
                f"    {_listed('elementSecond', triple.second, triple.second_comment)}\n"
                "  </triple>\n".encode()
            )
        file.write(b"</triples>\n")


def _listed(tag: str, tokens: TokenIds, comment: str) -> str:
    items = "".join(f"<{tag} id={quoteattr(token)}/>" for token in in_order(tokens))
    return f"<{tag}Ids comment={quoteattr(comment)}>{items}</{tag}Ids>"


def read_token_range(path: Path) -> TokenIds:
    """Token ids, one to a line or with blanks, commas or semicolons between them."""
    tokens: set[str] = set()
    for number, line in read_lines(path):
        if line.startswith("<"):
            raise AafError(
                f'"{shorten(line, 30)}" is markup, not a token id',
                file=path,
                place=f"line {number}",
                remedy="List one token id to a line.",
            )
        if not line.startswith("#"):
            tokens.update(re.findall(r"""[^\s,;"']+""", line))
    return frozenset(tokens)
