"""Corrected references lie over the original ones, which stay as they were imported."""

from __future__ import annotations

from collections.abc import Iterable

from aaf_desktop.trees.annotations import Annotations
from aaf_desktop.trees.gold.references import References, RightValues


class CorrectedValues(dict[str, float]):
    """Right values that the user typed. `original` is None if the layer had no reference."""

    original: RightValues | None = None


def original_values(right: RightValues | None) -> RightValues | None:
    return right.original if isinstance(right, CorrectedValues) else right


def corrected(
    references: References, annotations: Annotations, *, origin: str | None = None
) -> References:
    """With `origin`, only the corrections of references that came from there."""
    layers: dict[str, dict[str, RightValues]] = {}
    for text_id, annotated in annotations.by_text.items():
        for correction in annotated.corrections:
            if origin in (None, correction.origin):
                right = CorrectedValues(correction.right)
                right.original = original_values(references.of(correction.layer, text_id))
                layers.setdefault(correction.layer, {})[text_id] = right
    return references.updated(References(layers))


def uncorrected(references: References, text_ids: Iterable[str]) -> References:
    """These texts get their original references back."""
    layers, ids = dict(references.layers), list(text_ids)
    for layer, texts in references.layers.items():
        if changed := [n for n in ids if isinstance(texts.get(n), CorrectedValues)]:
            layers[layer] = restored = dict(texts)
            for text_id in changed:
                if (original := original_values(texts[text_id])) is None:
                    del restored[text_id]
                else:
                    restored[text_id] = original
            if not restored:
                del layers[layer]
    return References(layers)


def corrections_in(
    references: References, text_ids: Iterable[str]
) -> list[tuple[str, str, CorrectedValues]]:
    """Layer, id and values, for each of these texts' references that differs from its original."""
    changed = [
        (layer, text_id, right)
        for layer, texts in references.layers.items()
        for text_id, right in texts.items()
        if isinstance(right, CorrectedValues) and right != right.original
    ]
    asked = set(text_ids) if changed else set()
    return [(layer, text_id, right) for layer, text_id, right in changed if text_id in asked]


def count_corrected(references: References, text_ids: Iterable[str]) -> int:
    return len(corrections_in(references, text_ids))
