"""What the Reader can put beside a hypothesis, and both as they are then read."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.views.reading.differing import Span, differing_spans
from aaf_desktop.views.reading.typesetting import StyledLine, typeset
from aaf_desktop.views.tree.answer_groups import offer_name, reading_order
from aaf_desktop.views.tree.branch_order import OfferWithBranch, RatedTree
from aaf_desktop.views.tree.branches import Offer
from aaf_desktop.views.tree.marking import ReferenceWords

OTHER_SYSTEM, GREEDY, REFERENCE, CHOSEN = "system B", "greedy", "the reference", "chosen"
THE_TEXT = "the text"
_MOST_LISTED = 200
_MOST_REFERENCES = 20


class ReadValue(NamedTuple):
    """`name` stands in the choice of companions, and `title` above the value."""

    name: str
    title: str
    value: str
    offer: Offer | None = None


def row_of(tree: RatedTree, offer: Offer, path: int) -> tuple[int, OfferWithBranch] | None:
    """The offer's number and row. Of equal values, it is the one that lies on the path."""
    key, rows = offer.key, reading_order(tree, offer.entry).items()
    equal = [x for x in rows if x[1].offer.hypothesis.value == key[1] and x[1].offer.key == key]

    def nearness(numbered: tuple[int, OfferWithBranch]) -> tuple[bool, bool]:
        row = numbered[1]
        return row.offer is offer, row.branch is not None and path in row.branch.paths

    return max(equal, key=nearness, default=None)


def rivals_to_read(tree: RatedTree, offer: Offer, path: int) -> tuple[ReadValue, list[ReadValue]]:
    """The offer itself, and its rivals: greedy and the chosen one under these names, then all."""
    source, best = offer.entry, tree.rated.best
    taken = {GREEDY: (tree.greedy_at(source), tree.rated.greedy)}
    if best in source.path_range:
        taken = {CHOSEN: (tree.branch_at(best, source).taken, best)} | taken
    holders = {
        role: numbered
        for role, (offers, its_path) in taken.items()
        for rival in offers
        if rival.set_number == offer.set_number and (numbered := row_of(tree, rival, its_path))
    }

    def read(number: int, rival: Offer, role: str = "") -> ReadValue:
        name = offer_name(rival, number)
        title = " · ".join([name, *(held for held, x in holders.items() if x[0] == number)])
        listed = f"{name}: {shorten(rival.answer[:200], 40)}"
        return ReadValue(role or listed, title, rival.hypothesis.value, rival)

    itself = (row_of(tree, offer, path) or (1, None))[0]
    named = {n: read(n, row.offer, role) for role, (n, row) in holders.items() if n != itself}
    others = (
        (number, row.offer)
        for number, row in reading_order(tree, source).items()
        if number != itself and row.offer.set_number == offer.set_number
    )
    return read(itself, offer), [*named.values(), *(read(*x) for x in islice(others, _MOST_LISTED))]


def as_result_of_a(tree: RatedTree, read: ReadValue, path: int) -> ReadValue:
    """A system's result may be several hypotheses. Then all stand there, as they do for B."""
    assert read.offer
    source, nodes = read.offer.entry, tree.run.tree
    if len(tree.branch_at(path, source).taken) < 2:
        return read._replace(title=f"A: {read.title}")
    value = nodes.values_of(nodes.result_nodes(source.depth)[[path]])[0]
    return read._replace(title=f"A, with “{shorten(read.value, 40)}” highlighted", value=value)


def references_to_read(references: Sequence[str]) -> list[ReadValue]:
    return [
        ReadValue(f"reference {number}", f"Reference {number}", value)
        if number > 1
        else ReadValue(REFERENCE, "Reference", value)
        for number, value in enumerate(references[:_MOST_REFERENCES], 1)
    ]


class ValueToSet(NamedTuple):
    """With `reference`, its word errors are marked. A prompt is no rival, and not compared."""

    value: str
    reference: ReferenceWords | None = None
    is_rival: bool = True


def side_by_side(
    values: Sequence[ValueToSet], *, as_written: bool, progress: Progress = quiet
) -> tuple[list[list[StyledLine]], str]:
    """Each value's lines, with the differences of the first two marked, and a word on those."""
    spans: list[list[Span]] = [[] for _ in values]
    remark = ""
    if len(values) > 1 and values[1].is_rival:
        spans[:2] = differing_spans(values[0].value, values[1].value, progress)
        places = max(map(len, spans))
        remark = counted(places, "difference") if places else "no difference"
    return [
        typeset(
            value,
            differences,
            reference.errors_in(value) if reference else (),
            as_written=as_written,
            progress=progress,
        )
        for (value, reference, _), differences in zip(values, spans, strict=True)
    ], remark
