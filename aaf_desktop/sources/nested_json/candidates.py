"""Which of the lists in a JSON object holds its hypotheses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.sources.fields import one_of
from aaf_desktop.sources.nested_json import key_names
from aaf_desktop.sources.nested_json.key_names import key_name, singular
from aaf_desktop.sources.nested_json.lists import (
    JsonList,
    Node,
    fields_of,
    has_scores,
    lists_in,
    plain_keys,
    quoted_keys,
    usual_key,
)
from aaf_desktop.sources.nested_json.sample_keys import names_samples
from aaf_desktop.sources.nested_json.shapes import KnownKeys

_PLAIN_RIVALS = ("answer", "label", "response", "transcript", "translation")
_SAMPLED = 3000  # hypotheses of a layer that show its keys


def sampled_items(source: JsonList, nodes: Sequence[Node]) -> list[Node]:
    """Some of every record's, and all with a rare key. Faults are left to the reading."""
    items: list[Node] = []
    for node in nodes:
        try:
            items += source.items(node)
        except AafError:
            items += JsonList(source.path).items(node)
    known, stride = KnownKeys(), 1 + len(items) // _SAMPLED
    return [item for n, item in enumerate(items) if known.learns_from(item) or n % stride == 0]


def likeliest_lists(
    lists: Sequence[JsonList], nodes: Sequence[Node], above: Sequence[JsonList]
) -> list[JsonList]:
    """Scores speak most for a list, then a usual name. It takes one of them below the top."""
    merits = {
        source: _merit(source, sampled_items(source, nodes))
        for source in lists
        if key_names.may_hold_hypotheses(source.path) and not (above and _are_words(source, nodes))
    }
    best = max(merits.values(), default=0)
    return [source for source, merit in merits.items() if merit == best and (best or not above)]


def refuse_ties(
    lists: Sequence[JsonList], nodes: Sequence[Node], above: Sequence[JsonList]
) -> None:
    if len(lists) > 1:
        ways = (",".join(map(str, way)) for way in islice(_ways(lists, nodes, above), 6))
        both = "" if above else " Lists that are named together are combined."
        raise AafError(
            f"the hypotheses could be in {quoted_keys(lists)}",
            remedy=f"Say which: {one_of('layer', ways)}.{both}",
        )


def _ways(
    lists: Sequence[JsonList], nodes: Sequence[Node], above: Sequence[JsonList]
) -> Iterator[list[JsonList]]:
    """`--column layer=` reads no list but those it names, so it needs those above and below."""
    for source in lists:
        way, items = [*above, source], sampled_items(source, nodes)
        ends = children_list(source, items) or len(way) >= limits.LAYERS
        below = [] if ends else likeliest_lists(lists_in(items, fields_of(items)), items, way)
        yield from _ways(below, items, way) if below else [way]


def _are_words(source: JsonList, nodes: Sequence[Node]) -> bool:
    """Whether the items spell out the hypothesis that holds them, as Amazon Transcribe's do."""

    def letters(value: object) -> str:
        return "".join(filter(str.isalnum, value)) if isinstance(value, str) else ""

    if singular(source.path[-1]) != "item":
        return False
    spelt = []
    for node in nodes[:100]:
        if items := JsonList(source.path).items(node):
            wholes = set(map(letters, node.values())) - {""}
            joined = ("".join(letters(item.get(key)) for item in items) for key in items[0])
            spelt.append(not wholes.isdisjoint(joined))
    return sum(spelt) * 2 > len(spelt)


def _merit(source: JsonList, items: Sequence[Node]) -> int:
    name = source.path[-1]
    keys = {key_name(key) for item in items[:100] for key in item}
    if keys & {"word", "token"} and keys.isdisjoint(key_names.VALUES):
        return 0
    if items and not _may_have_value(items[:100]):  # as [{"r": 1}, {"r": 0}] beside samples
        return 0
    if has_scores(items[:100]) or key_name(name) in key_names.CHILDREN:
        return 3
    if singular(name) in key_names.LISTS or singular(name).rpartition("_")[2] in key_names.LISTS:
        return 2
    if names_samples(name):
        return 2
    is_plain = all(item.keys() == {"value"} for item in items)
    has_value = usual_key(plain_keys(fields_of(items[:100])), key_names.VALUES)
    return 1 if (has_value and not is_plain) or singular(name) in _PLAIN_RIVALS else 0


def _may_have_value(items: Sequence[Node]) -> bool:
    return any(
        not isinstance(value, int | float)
        or key_name(key) in key_names.VALUES
        or key_names.is_id(key)
        for item in items
        for key, value in item.items()
    )


def children_list(source: JsonList, nodes: Sequence[Node]) -> JsonList | None:
    for key in dict.fromkeys(key for node in nodes for key in node):
        is_named = key == source.path[-1] or key_name(key) in key_names.CHILDREN
        if is_named and any(isinstance(node.get(key), list) for node in nodes):
            return JsonList((key,))
    return None
