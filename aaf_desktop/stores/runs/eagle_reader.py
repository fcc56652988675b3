"""Reading runs from JSON, in every dialect that EAGLE has written.

The file is mapped, not loaded, and decoded one subtree at a time into typed records. Only a
subtree with old spellings or unknown keys takes the slower way through `eagle_dialects`.
"""

from __future__ import annotations

import mmap
import re
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
import orjson

from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.files.decoding import decode, read_bytes, reading
from aaf_desktop.files.json_files import check_envelope, kind_of, parse_json, typed
from aaf_desktop.stores.runs.eagle_dialects import (
    FILLER,
    OF_SELECTION,
    OURS,
    EagleEntry,
    EagleSelection,
    EagleSet,
    current_entry,
    current_key,
    extra_json,
)
from aaf_desktop.stores.runs.run_versions import VERSION, with_additions
from aaf_desktop.trees.builder import RunBuilder, Shape
from aaf_desktop.trees.hypothesis import Scale
from aaf_desktop.trees.run import Provenance, Run
from aaf_desktop.trees.sets import BareHypothesis, BareSet

_SUBTREE_BYTES = 2**22  # a larger subtree is split into its children
_Scalar = str | int | float | bool | None
_Shallow = dict[str, list[msgspec.Raw] | dict[str, Any] | _Scalar]
_shallow = msgspec.json.Decoder(_Shallow)
_document = msgspec.json.Decoder(dict[str, _Shallow | list[msgspec.Raw] | _Scalar])
_subtree = msgspec.json.Decoder(EagleEntry)


class NotARun(AafError):
    """The file is sound, but of another kind. Whoever reads a whole folder passes it over."""


def read_json_run(path: Path, progress: Progress = quiet) -> Run:
    with reading(path):
        try:
            return _read(path, progress)
        except RecursionError:
            raise AafError(f"the tree is deeper than the limit of {limits.LAYERS} layers") from None


def _read(path: Path, progress: Progress) -> Run:
    progress(f"Reading {path.name}")
    with path.open("rb") as file:
        # The map is not closed here: a failure's traceback may still hold views of it.
        if re.match(rb'\s*\{\s*"[^\0]', file.read(64)):
            try:
                return _from_bytes(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), progress)
            except (UnicodeDecodeError, _NotStrictJson):
                pass
    text = decode(read_bytes(path))
    try:
        return _from_bytes(text.encode(), progress)
    except _NotStrictJson:
        document = parse_json(text)
    if not isinstance(document, dict):
        raise NotARun("this is not a run: it is JSON, but not an object")
    return _JsonRunReader(progress, 0).run(document)


class _NotStrictJson(Exception):
    """The standard library may still read it, and otherwise says best what is wrong."""


def _from_bytes(data: bytes | mmap.mmap, progress: Progress) -> Run:
    try:
        return _JsonRunReader(progress, len(data)).run(_document.decode(data))
    except msgspec.DecodeError as error:
        found = re.search(r"\(byte (\d+)\)", str(error))
        at = int(found[1]) if found else len(data)
        if len(data) < 2**26 or re.search(rb"NaN|Infinity", data[max(at - 2, 0) : at + 9]):
            raise _NotStrictJson from None
        cause = "this is not valid JSON" if found else "the JSON is cut short"
        raise AafError(cause, place=f"byte {at:,}") from None


def _label(
    value: str, pretty: str | None, description: str | None, ref: str, *rest: Any
) -> BareHypothesis:
    ontology, extra = rest
    kept = orjson.loads(extra) if extra else {}
    if ontology is not None:
        kept["ontologyPath"] = ontology
    if pretty not in (None, value):
        kept["prettyInformation"] = pretty
        # Most agents print value and score there, which describes nothing and would bias a judge.
        if description is None and not re.search(r"\w ?\[.*=|\d\.\d", pretty or ""):
            description = pretty
    return BareHypothesis(value, description or "", ref, extra_json(kept))


def _head_key(
    found: EagleSet, source: int = -1, foreign: str = "", outer: str = ""
) -> tuple[Any, ...]:
    return (*_set_fields(found), source, foreign, outer)


def _head(*key: Any) -> BareSet:
    name, word, span, only_one, reach, extra, source, foreign, outer = key
    kept = orjson.loads(extra) if extra else {}
    if reach is not None and (reach == "ELEMENT") != (word is not None):
        kept["hypothesesRange"] = reach
    if foreign:
        kept["hypotheses"] = orjson.loads(foreign)
    if outer:
        kept[OF_SELECTION] = orjson.loads(outer)
    return BareSet(name or "", word, span, only_one, source, extra_json(kept))


_set_fields = attrgetter("name", "word", "span", "only_one", "reach", "extra")
_SHAPE = Shape(
    attrgetter("value", "pretty", "description", "ref", "ontology", "extra"),
    attrgetter("confidence"),
    _label,
    _head,
)


class _JsonRunReader:
    def __init__(self, progress: Progress, size: int) -> None:
        self._progress, self._size = progress, size
        self._done = self._reported = 0
        self._builder = RunBuilder("", _SHAPE)

    def run(self, given: dict[str, Any]) -> Run:
        document = {current_key(key, "run"): value for key, value in given.items()}
        root = document.pop("explorationRoot", None)
        if not isinstance(root, dict):
            raise NotARun(f"this is not a run: {_what_else(document)}")
        document = _decoded(document)
        ours = document.pop(OURS, None)
        if ours is not None:
            check_envelope(ours, "run", VERSION)
        self._builder.text = str(document.pop("id", None) or "")
        try:
            self._add_split(root, 0, -1, ())
            scales = typed((ours or {}).get("scales") or [], list[Scale | None])
            for layer, scale in zip(self._builder.layers, scales, strict=False):
                layer.scale = scale
            run = self._builder.finish(typed(ours or {}, Provenance), extra_json(document))
        except (ValueError, OverflowError) as error:
            if isinstance(error, UnicodeDecodeError | msgspec.DecodeError):
                raise
            raise AafError(f"a confidence is not a number ({error})") from None
        return with_additions(run, ours)

    def _add_split(self, given: Any, depth: int, parent: int, above: Sequence[EagleSet]) -> None:
        """Add an entry whose children are still undecoded."""
        fields = {current_key(key, "entry"): value for key, value in given.items()}
        children = fields.pop("children", None) or []
        entry = current_entry(_decoded(fields))
        if not isinstance(children, list):
            raise AafError('"children" must be a list', place=f'entry "{entry.id}"')
        index = self._add(entry, depth, parent, above)
        for child in children:
            self._add_child(child, depth + 1, index, entry.sets or ())

    def _add_child(self, child: Any, depth: int, parent: int, above: Sequence[EagleSet]) -> None:
        if not isinstance(child, msgspec.Raw):
            self._add(current_entry(child), depth, parent, above)
            return
        if len(child) > _SUBTREE_BYTES:
            self._add_split(_shallow.decode(child), depth, parent, above)
            return
        try:
            entry = _subtree.decode(child)
        except msgspec.ValidationError:
            entry = current_entry(msgspec.json.decode(child))
        self._add(entry, depth, parent, above)
        self._done += len(child)
        if self._done - self._reported > _SUBTREE_BYTES:
            self._reported = self._done
            self._progress("Reading", self._done, self._size)

    def _add(self, entry: EagleEntry, depth: int, parent: int, above: Sequence[EagleSet]) -> int:
        if entry.note == FILLER:
            return -1
        if depth == len(self._builder.layers):
            self._builder.add_layer(entry.agent or f"Layer {depth + 1}")
        layer, sets = self._builder.layers[depth], entry.sets or ()
        offered, chosen, selections = layer.offered, layer.chosen, entry.selections or ()
        offered.add([offered.heads[_head_key(s)] for s in sets], [s.hypotheses or () for s in sets])
        chosen.add(
            [chosen.heads[_origin_key(s, above, n)] for n, s in enumerate(selections)],
            [s.selected or () for s in selections],
        )
        extra = entry.extra
        if entry.agent and entry.agent != layer.name:
            extra = extra_json(orjson.loads(extra or "{}") | {"agent": entry.agent})
        recorded = entry.selections is not None
        index = layer.end_entry(parent, len(offered) - 1, recorded, (entry.note, extra), entry.id)
        for child in entry.children or ():
            self._add(child, depth + 1, index, sets)
        return index


def _origin_key(taken: EagleSelection, above: Sequence[EagleSet], position: int) -> tuple[Any, ...]:
    """Which of the parent's sets a selection was taken from: an equal one, or a namesake."""
    origin = taken.origin or EagleSet()
    if position < len(above) and origin == above[position]:
        return _head_key(origin, position, "", taken.extra)
    if origin in above:
        return _head_key(origin, above.index(origin), "", taken.extra)
    if origin.hypotheses is None:  # left out of a closed run's long list
        fields = list(map(_set_fields, above))
        if _set_fields(origin) in fields:
            return _head_key(origin, fields.index(_set_fields(origin)), "", taken.extra)
    names, name = [(found.name, found.word) for found in above], (origin.name, origin.word)
    return _head_key(
        origin, names.index(name) if name in names else -1, _foreign(origin), taken.extra
    )


def _foreign(origin: EagleSet) -> str:
    """The hypotheses of a set that the parent does not hold as such, to be written back."""
    rows = msgspec.to_builtins(origin.hypotheses or [])
    for row in rows:
        row.update(orjson.loads(row.pop("aafExtra", "{}")))
    return orjson.dumps(rows).decode()


def _decoded(value: Any) -> Any:
    if isinstance(value, msgspec.Raw):
        return msgspec.json.decode(value)
    if isinstance(value, dict):
        return {key: _decoded(item) for key, item in value.items()}
    return [_decoded(item) for item in value] if isinstance(value, list) else value


def _what_else(document: dict[str, Any]) -> str:
    if kind := kind_of(document):
        return f"it is a {kind} file"
    if "classificationPerLayer" in document:
        return "it holds EAGLE's judgments; open the run that they belong to"
    return 'it has no "explorationRoot"'
