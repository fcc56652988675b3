"""What happens to stored annotations when runs are added to a data set."""

from __future__ import annotations

from collections.abc import Collection

from aaf_desktop.trees.annotations import Annotations
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.text_ids import TextId, text_key

SET_ASIDE = "words:"
"""Begins the key of annotations whose text has lost its id to other words."""


def merged_annotations(
    stored: Annotations, added: Dataset, displaced: Collection[TextId]
) -> Annotations:
    """Nothing is dropped. What was said of other words waits until a text has these again."""
    by_text = dict(stored.by_text)

    def move(key: str, new_key: str, words: str) -> None:
        if moved := by_text.pop(key, None):
            by_text[new_key] = by_text.get(new_key, moved).changed(words, added=moved)

    for text in displaced:
        move(text.id, SET_ASIDE + text_key(text.words), text.words)
    if any(key.startswith(SET_ASIDE) for key in by_text):
        for text_id, words in zip(added.ids, added.words, strict=True):
            move(SET_ASIDE + text_key(words), text_id, words)
    return Annotations(by_text, stored.names).joined(added.annotations)
