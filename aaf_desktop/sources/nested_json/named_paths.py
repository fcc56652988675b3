"""The user's paths, turned into keys that a record or a hypothesis then has like any other."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from aaf_desktop.sources.json_paths import is_expression, names_in, path_name, search
from aaf_desktop.sources.nested_json.candidates import sampled_items
from aaf_desktop.sources.nested_json.lists import JsonList, Node, fields_of, named_key

TEXT_FIELDS = ("text_id", "text", "reference")

_KEYS = r'(?:\w+|"[^".\\]+")(?:\.(?:\w+|"[^".\\]+"))*'
_THROUGH_LISTS = re.compile(rf"({_KEYS})\[\](?:\.|\[\d+\]$|$)")
_PICKS_SEVERAL = re.compile(r"^\*|\.\*|\[\?|\[-?\d*:")


def _lists_on(path: str) -> tuple[list[str], str]:
    """`queries[].hits[].doc.id` leads through the lists `queries` and `hits` to `doc.id`."""
    lists, path = [], path.replace("[*]", "[]")
    while step := _THROUGH_LISTS.match(path):
        lists.append(step[1].replace('"', ""))
        path = path[step.end() :]
    return lists, path.replace('"', "") if re.fullmatch(_KEYS, path) else path


def as_keys(given: Mapping[str, str]) -> tuple[dict[str, str], Callable[[Node], Node]]:
    """The corrections with the layers that their paths imply, and what a record needs for them."""
    keys = {name: path for name, path in given.items() if name != "records"}
    computed = {path: path for name in TEXT_FIELDS if is_expression(path := keys.get(name, ""))}
    lists, rest = _lists_on(keys.get("value", ""))
    if lists and "layer" not in keys:
        keys["layer"] = ",".join(lists)
    if lists and not rest:
        del keys["value"]
    elif not lists and "layer" not in keys and _PICKS_SEVERAL.search(rest):
        keys["layer"] = keys.pop("value")
    lists, rest = _lists_on(keys.get("layer", ""))
    if lists and not rest:
        keys["layer"] = ",".join(lists)
    elif is_expression(path := keys.get("layer", "")):
        keys["layer"] = names_in(path)[-1]
        computed[keys["layer"]] = path
    # The list that holds the references is no list of hypotheses.
    gold = names_in(keys["reference"])[:1] if keys.get("reference") in computed else []
    hidden = set(gold) if "layer" not in keys else set()

    def completed(record: Node) -> Node:
        if not computed:
            return record
        kept = {k: x for k, x in record.items() if k not in hidden or not isinstance(x, list)}
        return kept | {key: search(path, record) for key, path in computed.items()}

    return keys, completed


def located(
    path: str, way: Sequence[JsonList], holders: Sequence[Node], below: Sequence[JsonList]
) -> tuple[JsonList, str]:
    """The last list of the `way`, giving each item what the path leads to, and under which key.

    The path begins at the record or at a hypothesis. From the record, it leads through the
    `way`, or to a list beside the hypotheses.
    """
    source, (lists, rest) = way[-1], _lists_on(path)
    layers = [str(layer) for layer in way]
    if lists[: len(layers)] == layers and rest:
        further = lists[len(layers) :]
        if further[:1] and further[0] in map(str, below):
            return source, ""
        inner = "[].".join([*further, rest])
    else:
        inner = lists[0] if len(lists) == 1 and not rest else path if lists else rest
    items = sampled_items(source, holders)
    if named_key(fields_of(items), inner):
        return source, inner
    if is_expression(inner) and any(search(inner, item) is not None for item in items):
        return replace(source, within=(*source.within, inner)), path_name(inner)
    beside = path if lists[:1] == layers else inner
    with_list = (holder for holder in holders if isinstance(search(beside, holder), list))
    if len(way) > 1 or (first := next(with_list, None)) is None:
        return source, ""
    source = replace(source, beside=(*source.beside, beside))
    source.items(first)  # refuses a list of another length
    return source, path_name(beside)
