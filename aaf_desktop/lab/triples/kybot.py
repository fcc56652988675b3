"""Turns the events and roles that Kybots found into triples."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from xml.etree.ElementTree import Element

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.files.tables.table_files import parse_number
from aaf_desktop.files.xml_files import XmlFile, read_xml
from aaf_desktop.lab.triples.kaf import KafDocument, by_id
from aaf_desktop.lab.triples.triple import Triple

_SETTINGS = {"place": "LOCATION", "country": "LOCATION", "dateinfo": "TIME"}


@dataclass(frozen=True)
class ConversionCounts:
    """What became of the events, or of the roles. A role shares its event's fate."""

    read: int
    below_threshold: int
    not_in_kaf: int


@dataclass(frozen=True)
class Conversion:
    triples: Sequence[Triple]
    events: ConversionCounts
    roles: ConversionCounts


def convert_kybot(
    path: Path, kaf: KafDocument, threshold: float = 0, doc: str | None = None
) -> Conversion:
    """Keep what scores at least `threshold` percent of the best sense of its term.

    A score is the attribute `rank`, or 0 without one. A role's relation is its `rtype` after the
    "#". A `place` or `country` in an event gives LOCATION, and a `dateInfo` gives TIME.
    """
    if not 0 <= threshold <= 100:
        raise AafError(f"the threshold must be from 0 to 100, not {threshold:g}")
    file = read_xml(path)
    document = _document(file, doc)
    events = by_id(file, document.iter("event"), "eid")
    roles = {role: _event_of(file, role, events) for role in document.iter("role")}
    terms = {element: file.attribute(element, "target") for element in (*events.values(), *roles)}
    unknown = {element for element, term in terms.items() if term not in kaf.terms}
    if terms and len(unknown) == len(terms):
        remedy = "Choose the KAF file that the Kybots read."
        raise AafError(f"none of the terms of {path.name} is here", file=kaf.path, remedy=remedy)
    weak = _below(file, terms, Fraction(str(threshold)))
    weak |= {role for role, name in roles.items() if events[name] in weak}
    unknown |= {role for role, name in roles.items() if events[name] in unknown}
    dropped = weak | unknown

    def triple(name: str, relation: str, targets: Sequence[str], source: Element) -> Triple:
        event = events[name]
        return Triple(
            first=frozenset(kaf.terms[terms[event]]),
            relation=relation,
            second=frozenset(token for term in targets for token in kaf.terms[term]),
            id=name,
            profile=source.get("profile_id", event.get("profile_id", "")).strip(),
            first_comment=event.get("lemma", "").strip(),
            second_comment=source.get("lemma", source.get("name", "")).strip(),
        )

    def tally(elements: set[Element]) -> ConversionCounts:
        return ConversionCounts(len(elements), len(elements & weak), len(elements & unknown - weak))

    triples = [
        triple(name, file.attribute(role, "rtype").rpartition("#")[2], [terms[role]], role)
        for role, name in roles.items()
        if role not in dropped
    ]
    triples += [
        triple(name, _SETTINGS[setting.tag], targets, setting)
        for name, event in events.items()
        if event not in dropped
        for setting, targets in _settings(file, event, kaf)
    ]
    return Conversion(triples, tally(set(events.values())), tally(set(roles)))


def _document(file: XmlFile, wanted: str | None) -> Element:
    """Term ids start afresh in each document, so only one can go with the KAF file."""
    if file.root.tag not in ("kybotout", "doc"):
        raise file.error(file.root, f"<{file.root.tag}> is not Kybot output, which is <kybotOut>")
    if wanted:
        documents = by_id(file, file.root.iter("doc"), "shortname")
        if wanted not in documents:
            remedy = suggest(wanted, documents)
            raise AafError(f'there is no document "{wanted}"', file=file.path, remedy=remedy)
        return documents[wanted]
    found = list(file.root.iter("doc"))
    if len(found) > 1:
        names = ", ".join(document.get("shortname", "?") for document in found[:10])
        remedy = f"Name the document that the KAF file belongs to: {names}."
        raise file.error(found[1], "a second document starts here", remedy)
    return file.root


def _event_of(file: XmlFile, role: Element, events: dict[str, Element]) -> str:
    name = file.attribute(role, "event")
    if name not in events:
        raise file.error(role, f'the role belongs to the event "{name}", which is not there')
    return name


def _below(file: XmlFile, terms: dict[Element, str], threshold: Fraction) -> set[Element]:
    ranks = {element: _rank(file, element) for element in terms}
    best: dict[str, Fraction] = defaultdict(Fraction)
    for element, term in terms.items():
        best[term] = max(best[term], ranks[element])
    return {e for e, term in terms.items() if 100 * ranks[e] < threshold * best[term]}


def _rank(file: XmlFile, element: Element) -> Fraction:
    """A fraction, so that a score exactly at the threshold is not lost to rounding."""
    try:
        rank = parse_number(element.get("rank", ""))
    except AafError as error:
        raise file.error(element, f"the rank {error.cause}", error.remedy) from None
    if rank < 0 or math.isinf(rank):
        raise file.error(element, f"the rank must be 0 or a finite number above it, not {rank:g}")
    return Fraction(0) if math.isnan(rank) else Fraction(str(rank))


def _settings(
    file: XmlFile, event: Element, kaf: KafDocument
) -> Iterator[tuple[Element, list[str]]]:
    """The places and dates inside an event, with their terms."""
    for setting in event.iter():
        if setting.tag in _SETTINGS:
            spans = (file.attribute(span, "id") for span in setting.iter("span"))
            if targets := [term for term in spans if term in kaf.terms]:
                yield setting, targets
