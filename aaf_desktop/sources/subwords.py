"""Joining the pieces into which BPE (`sh@@ ing`) and SentencePiece (`▁sh ing`) cut words."""

from __future__ import annotations

import logging
import re
from dataclasses import replace
from itertools import chain

from aaf_desktop.basics.words import shorten
from aaf_desktop.trees.gold.references import References
from aaf_desktop.trees.hypothesis_rows import HypothesisRows

_GOES_ON = re.compile(r"(?<=\S)@@( |$)")
_log = logging.getLogger(__name__)


def joined(text: str) -> str:
    if "▁" in text:
        return " ".join(text.replace(" ", "").replace("▁", " ").split())
    return _GOES_ON.sub("", text) if "@@" in text else text


def with_subwords_joined(rows: HypothesisRows) -> HypothesisRows:
    """In the hypotheses, and in the texts and references that came with them."""
    layers = rows.references.layers
    references = (value for texts in layers.values() for own in texts.values() for value in own)
    everything = chain(rows.values, rows.words, references)
    example = next((text for text in everything if joined(text) != text), None)
    if example is None:
        return rows
    _log.warning(
        'Subwords are joined, so "%s" reads "%s"; --keep-subwords leaves them.',
        shorten(example, 40),
        shorten(joined(example), 40),
    )
    whole = {
        layer: {n: {joined(v): grade for v, grade in own.items()} for n, own in texts.items()}
        for layer, texts in layers.items()
    }
    return replace(
        rows,
        values=list(map(joined, rows.values)),
        words=list(map(joined, rows.words)),
        references=References(whole),
    )
