"""What a rating has learnt, in a few sentences."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aaf_desktop.basics.words import listed, shorten
from aaf_desktop.learning.examples import PathExamples, WordFeature
from aaf_desktop.learning.softmax import FeatureLevel, FitSettings, FittedWeights
from aaf_desktop.ratings.learned.node_features import SCORE

_SHOWN = 4
_KINDS = {
    FeatureLevel.SCORES: ["confidences", "named scores"],
    FeatureLevel.AGREEMENT: ["rank", "length", "vote", "consensus"],
    FeatureLevel.WORDS: ["words"],
    FeatureLevel.CONTEXT: ["words in context"],
}
_PREFERENCES = {  # with a positive weight, and with a negative one
    "confidence": ("a higher confidence", "a lower confidence"),
    "rank": ("a later rank", "an earlier rank"),
    "first": ("the first hypothesis", "any but the first hypothesis"),
    "step": ("paths that have a step", "paths without a step"),
    "length": ("more words", "fewer words"),
    "empty": ("an empty value", "a value that is not empty"),
    "vote": ("a larger vote", "a smaller vote"),
    "word consensus": ("words that most paths have", "words that few paths have"),
    "text overlap": ("words of the text", "words that the text lacks"),
    "parent overlap": ("words of the layer above", "words that the layer above lacks"),
}
_SAID_AS = {
    "log vote": "vote",
    "pair consensus": "word consensus",
    "layer overlap": "parent overlap",
}


def feature_kinds(settings: FitSettings | None) -> list[str]:
    levels = [level for level in FeatureLevel if settings and level <= settings.level]
    return [kind for level in levels for kind in _KINDS[level]]


def what_was_learnt(
    examples: PathExamples,
    layers: Sequence[str],
    fitted: FittedWeights | None,
    settings: FitSettings | None,
    plain: str,
) -> list[str]:
    if fitted is None:
        return [f"Nothing beat {plain} clearly in cross-validation, so the rating is {plain}."]
    has_scores = any(name.startswith(SCORE) for _, name in examples.measure_keys)
    kinds = [kind for kind in feature_kinds(settings) if has_scores or kind != "named scores"]
    said = [f"It uses {listed(kinds, len(kinds))}."]
    if preferences := _preferences(examples, layers, fitted):
        said.append(f"Most of all it prefers {listed(preferences)}.")
    for side, sign in (("for", 1), ("against", -1)):
        columns = fitted.word_columns[sign * fitted.words > 0][:_SHOWN].tolist()
        features = (_word_phrase(examples.word_feature(column), layers) for column in columns)
        if phrases := list(dict.fromkeys(features)):
            said.append(f"Strongest {side} a path: {'; '.join(phrases)}.")
    return said


def _preferences(examples: PathExamples, layers: Sequence[str], fitted: FittedWeights) -> list[str]:
    """The measures whose usual spread within a text moves the rating most."""
    effects: dict[tuple[int, str], float] = {}
    for (depth, name), effect in zip(
        examples.measure_keys, fitted.measures * fitted.spreads, strict=True
    ):
        key = depth, _SAID_AS.get(name, name)
        effects[key] = effects.get(key, 0.0) + effect
    least = np.abs(list(effects.values())).max() / 10
    phrases = []
    for (depth, name), effect in sorted(effects.items(), key=lambda own: -abs(own[1]))[:_SHOWN]:
        score = name.removeprefix(SCORE)
        more, less = _PREFERENCES.get(name, (f'a better "{score}"', f'a worse "{score}"'))
        where = f" in {layers[depth]}" if len(layers) > 1 else ""
        if abs(effect) > least:
            phrases.append((more if effect > 0 else less) + where)
    return phrases


def _word_phrase(feature: WordFeature, layers: Sequence[str]) -> str:
    word = shorten(feature.word, 40)
    phrase = f'the value "{word}"' if feature.family == "value" else f'"{word}"'
    if feature.family == "word pair" and word == "^ $":
        phrase = "no words"
    elif feature.family == "word pair" and word.startswith("^ "):
        phrase = f'"{word[2:]}" at the start'
    elif feature.family == "word pair" and word.endswith(" $"):
        phrase = f'"{word[:-2]}" at the end'
    if len(layers) > 1:
        phrase += f" in {layers[feature.depth]}"
    if feature.beside:
        source = "the text" if feature.family == "word with text" else layers[feature.depth - 1]
        phrase += f' with "{feature.beside}" in {source}'
    return phrase
