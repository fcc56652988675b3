"""The changes that a user makes to annotations, each with a sentence for the status bar."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted, normal, shorten
from aaf_desktop.trees.annotations import (
    Annotation,
    AnnotationChange,
    Annotations,
    Correction,
    Note,
    Tag,
)
from aaf_desktop.trees.dataset import Dataset, block_of
from aaf_desktop.trees.gold.corrections import original_values
from aaf_desktop.trees.gold.judgments import Subject
from aaf_desktop.trees.gold.references import RightValues
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import TextId, TextKey, is_generated, text_key

OWN_REFERENCES = "the data set"
_LONGEST_TAG = 60


class Edit(NamedTuple):
    change: AnnotationChange
    sentence: str


def tag_name(typed: str, annotations: Annotations) -> str:
    """A tag that is there already keeps its spelling, in whatever case it is typed."""
    name = text_key(typed)
    if not name or "," in name or len(name) > _LONGEST_TAG:
        raise AafError(f"a tag has 1 to {_LONGEST_TAG} characters, and no comma")
    return next(
        (known for known in annotations.tagged if known.casefold() == name.casefold()), name
    )


def text_name(text: TextId, width: int = 60) -> str:
    """Its words alone may not tell it from others, as when they are a system's prompt."""
    if not text.words:
        return shorten(text.id, width)
    words = f"“{shorten(text.words, width)}”"
    has_id = text.id != text.words and not is_generated(text.id, text.words)
    return f"{shorten(text.id, 40)} {words}" if has_id else words


def _place(text: TextId, about: Subject | None) -> str:
    return f"“{shorten(about.value, 40)}”" if about else shorten(text.id, 40)


def toggle_tag(annotations: Annotations, text: TextId, about: Subject | None, typed: str) -> Edit:
    tag, names = Tag(tag_name(typed, annotations), about), tuple(annotations.tagged)
    if tag in annotations.of(text.id).tags:
        sentence = f"took “{tag.name}” off {_place(text, about)}"
        return Edit(AnnotationChange(removed={text: [tag]}), sentence)
    change = AnnotationChange(added={text: [tag]})
    if tag.name not in names:
        change = replace(change, names_before=names, names_after=(*names, tag.name))
    return Edit(change, f"tagged {_place(text, about)} “{tag.name}”")


def rename_tag(annotations: Annotations, name: str, typed: str | None) -> Edit:
    """Another tag's name merges the two, and None deletes the tag."""
    names = tuple(annotations.tagged)
    others = Annotations(names=tuple(other for other in names if other != name))
    new = None if typed is None else tag_name(typed, others)
    added: dict[TextId, list[Tag]] = {}
    removed: dict[TextId, list[Tag]] = {}
    for text_id in annotations.tagged[name] if new != name else ():
        annotated = annotations.of(text_id)
        text = TextId(text_id, annotated.words)
        removed[text] = [tag for tag in annotated.tags if tag.name == name]
        renamed = [replace(tag, name=new) for tag in removed[text]] if new else []
        added[text] = [tag for tag in renamed if tag not in annotated.tags]
    if new is None or new in others.names:
        after, verb = others.names, f"merged “{name}” into “{new}”" if new else f"deleted “{name}”"
    else:
        after, verb = tuple(new if x == name else x for x in names), f"renamed “{name}” to “{new}”"
    change = AnnotationChange(added=added, removed=removed, names_before=names, names_after=after)
    return Edit(change, f"{verb} in {counted(len(removed), 'text')}")


def move_tag_up(annotations: Annotations, name: str) -> Edit:
    """The first tags have keys."""
    names = list(before := tuple(annotations.tagged))
    names.insert(max(names.index(name) - 1, 0), names.pop(names.index(name)))
    return Edit(AnnotationChange(names_before=before, names_after=tuple(names)), f"moved “{name}”")


def users_note(annotations: Annotations, text_id: str, about: Subject | None) -> str:
    notes = annotations.of(text_id).notes
    return "\n".join(note.text for note in notes if note.about == about and not note.author)


def write_notes(annotations: Annotations, notes: Iterable[tuple[TextId, Note]]) -> Edit:
    """Each takes the place of its author's earlier one. An empty one only removes that."""
    added: dict[TextId, list[Annotation]] = {}
    removed: dict[TextId, list[Annotation]] = {}
    for text, given in notes:
        note = replace(given, text=normal(given.text).strip())
        earlier = [x for x in annotations.of(text.id).notes if replace(x, text=note.text) == note]
        removed.setdefault(text, []).extend(x for x in earlier if x != note)
        added.setdefault(text, []).extend([note] if note.text and note not in earlier else [])
    written, erased = (sum(map(len, side.values())) for side in (added, removed))
    sentence = (
        f"wrote {counted(written, 'note')}" if written else f"erased {counted(erased, 'note')}"
    )
    return Edit(AnnotationChange(added=added, removed=removed), sentence)


def notes_on_texts(
    dataset: Dataset, notes: Mapping[TextKey, Iterable[Note]]
) -> list[tuple[TextId, Note]]:
    """Notes from Classify or a study, whose texts are keyed as gold is."""
    return [
        (TextId(text_id, words), note)
        for block in (dataset.blocks if notes else ())
        for text_id, words, key in zip(block.ids, block.words, block.keys, strict=True)
        for note in notes.get(key, ())
    ]


def correct_reference(
    dataset: Dataset, text: TextId, layer: str, right: RightValues | None, origin: str
) -> Edit:
    """None, or the original itself, takes the correction back."""
    earlier = dataset.annotations.of(text.id).correction_of(layer)
    original = original_values(dataset.references.of(layer, text.id))
    removed = {text: [earlier] if earlier else []}
    whose = f"the reference of {_place(text, None)} in {layer}"
    if right is None or right == original:
        return Edit(AnnotationChange(removed=removed), f"restored {whose}")
    correction = Correction(
        layer, dict(right), None if original is None else dict(original), origin
    )
    change = AnnotationChange(added={text: [correction]}, removed=removed)
    return Edit(AnnotationChange() if correction == earlier else change, f"corrected {whose}")


def with_value(right: RightValues, earlier: str | None, typed: str) -> RightValues:
    """`typed` takes the place and the grade of `earlier`. Of several, an emptied one goes."""
    if earlier is None:
        return {**right, typed: 1.0}
    if not typed and len(right) > 1:
        return {value: grade for value, grade in right.items() if value != earlier}
    return {typed if value == earlier else value: grade for value, grade in right.items()}


def takes_judgments(dataset: Dataset, run: Run, depth: int) -> bool:
    """Whether a typed answer is a judgment here. A reference would make all else wrong."""
    block = block_of(run)
    if dataset.references.of(dataset.layers[depth], block.ids[0]) is not None:
        return False
    is_judged = any(about.layer == depth for about in dataset.judgments.of_run(run))
    return is_judged or run.tree.holds_several(depth)


def words_with_sets(run: Run, depth: int) -> list[str | None]:
    """None stands for a set about the whole text."""
    offered = run.tree.offered()
    return list(dict.fromkeys(compress(offered.words, offered.depth == depth)))
