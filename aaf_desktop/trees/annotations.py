"""What a user has written on the texts: tags, notes, and corrections of references."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from aaf_desktop.trees.gold.judgments import Subject
from aaf_desktop.trees.text_ids import TextId

TAG_SEPARATOR = ", "


@dataclass(frozen=True)
class Tag:
    """It is `about` a hypothesis, or else about the text."""

    name: str
    about: Subject | None = None


@dataclass(frozen=True)
class Note:
    """The `author` is a study's participant. The user's own notes have none."""

    text: str
    about: Subject | None = None
    author: str = ""

    def __str__(self) -> str:
        return f"{self.author}: {self.text}" if self.author else self.text


@dataclass(frozen=True)
class Correction:
    """A layer's `right` values as the user typed them, and the `original` ones, if there were any.

    `origin` says where those came from.
    """

    layer: str
    right: dict[str, float]
    original: dict[str, float] | None = None
    origin: str = ""


Annotation = Tag | Note | Correction


@dataclass(frozen=True)
class TextAnnotations:
    """The `words` tell whether an id still means the text that was annotated."""

    words: str = ""
    tags: tuple[Tag, ...] = ()
    notes: tuple[Note, ...] = ()
    corrections: tuple[Correction, ...] = ()

    def __iter__(self) -> Iterator[Annotation]:
        return iter((*self.tags, *self.notes, *self.corrections))

    def __bool__(self) -> bool:
        return bool(self.tags or self.notes or self.corrections)

    @property
    def tag_names(self) -> list[str]:
        """A tag on a hypothesis counts for its text too."""
        return list(dict.fromkeys(tag.name for tag in self.tags))

    @property
    def note_lines(self) -> list[str]:
        return [f"“{note.about.value}”: {note}" if note.about else str(note) for note in self.notes]

    def on(self, about: Subject | None) -> tuple[list[str], list[str]]:
        """The tags and the notes on one hypothesis, or with None on the text itself."""
        place = about and about.anywhere
        return (
            [tag.name for tag in self.tags if tag.about == place],
            [str(note) for note in self.notes if note.about == place],
        )

    def correction_of(self, layer: str) -> Correction | None:
        return next((made for made in self.corrections if made.layer == layer), None)

    def changed(
        self, words: str, *, added: Iterable[Annotation] = (), removed: Iterable[Annotation] = ()
    ) -> TextAnnotations:
        """A layer has one correction, which is the latest."""
        gone = list(removed)
        kept = [annotation for annotation in self if annotation not in gone]
        kept += [annotation for annotation in added if annotation not in kept]
        return TextAnnotations(
            words=words or self.words,
            tags=tuple(x for x in kept if isinstance(x, Tag)),
            notes=tuple(x for x in kept if isinstance(x, Note)),
            corrections=tuple({x.layer: x for x in kept if isinstance(x, Correction)}.values()),
        )


@dataclass(frozen=True)
class AnnotationChange:
    """It names only what differs, so that it spares what another window wrote meanwhile.

    The tags `names_before` give way to `names_after`.
    """

    added: Mapping[TextId, Sequence[Annotation]] = field(default_factory=dict)
    removed: Mapping[TextId, Sequence[Annotation]] = field(default_factory=dict)
    names_before: tuple[str, ...] = ()
    names_after: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.texts) or self.names_before != self.names_after

    @property
    def texts(self) -> list[TextId]:
        return [text for text in {**self.removed, **self.added} if self.of(text)]

    @property
    def corrected_texts(self) -> list[TextId]:
        return [x for x in self.texts if any(isinstance(y, Correction) for y in self.of(x))]

    def of(self, text: TextId) -> list[Annotation]:
        return [*self.removed.get(text, ()), *self.added.get(text, ())]

    @property
    def undoing(self) -> AnnotationChange:
        return AnnotationChange(
            added=self.removed,
            removed=self.added,
            names_before=self.names_after,
            names_after=self.names_before,
        )


@dataclass(frozen=True)
class Annotations:
    """By the texts' ids. `names` are the user's tags in the user's order, in use or not."""

    by_text: Mapping[str, TextAnnotations] = field(default_factory=dict)
    names: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.by_text or self.names)

    def of(self, text_id: str) -> TextAnnotations:
        return self.by_text.get(text_id, _NOTHING)

    @cached_property
    def tagged(self) -> dict[str, list[str]]:
        """For each tag, in the user's order, the ids of its texts."""
        ids: dict[str, list[str]] = {name: [] for name in self.names}
        for text_id, annotated in self.by_text.items():
            for name in annotated.tag_names:
                ids.setdefault(name, []).append(text_id)
        return ids

    def changed(self, change: AnnotationChange) -> Annotations:
        by_text = dict(self.by_text)
        for text in change.texts:
            by_text[text.id] = self.of(text.id).changed(
                text.words, added=change.added.get(text, ()), removed=change.removed.get(text, ())
            )
            if not by_text[text.id]:
                del by_text[text.id]
        others = (name for name in self.names if name not in change.names_before)
        return Annotations(by_text, tuple(dict.fromkeys([*change.names_after, *others])))

    def joined(self, later: Annotations) -> Annotations:
        added = {TextId(text_id, x.words): list(x) for text_id, x in later.by_text.items()}
        names = (*self.names, *later.names)
        return self.changed(AnnotationChange(added=added, names_after=names)) if later else self


_NOTHING = TextAnnotations()
