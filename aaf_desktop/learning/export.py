"""A learned rating as one Python file that needs only the standard library."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from pprint import pformat
from typing import Any

from aaf_desktop.files.outputs import marked_kind
from aaf_desktop.files.writing import write_text
from aaf_desktop.learning import scoring
from aaf_desktop.learning.nodes import CONFIDENCE, SCORE, features_of
from aaf_desktop.learning.rating import LearnedRating
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.errors import AafError

SCORER_FILE = marked_kind("a scorer", rb'\A"""A rating that AAF Desktop learnt')

_VECTORS, _SEARCHED_TEXTS, _MOST_PATHS = 3, 200, 8

_HEAD = '''"""A rating that AAF Desktop learnt. It needs Python 3.9 or later, and nothing else.

    from scorer import choose

    path = choose(
        [
            {"value": "play jazz", "confidence": 0.6, "children": [
                {"value": "music", "confidence": 0.9},
            ]},
            {"value": "play chess", "confidence": 0.4, "scores": {"lm": -9.1}, "children": [
                {"value": "game", "confidence": 0.7},
            ]},
        ],
        text="what would you like to do?",
    )
    print(path[-1]["value"])

Give the first layer's hypotheses, each with those of the next layer as its "children", and with
confidences and named "scores" as in the data that was learnt from. "final": False marks a path
that was cut off and must not be chosen. TEST_VECTORS holds real inputs, and running this file
checks them. ABOUT says what was learnt, and LAYERS holds the weights.
"""

'''
_CALLS = '''

def rate(hypotheses, text=""):
    """Each path as (rating, its hypotheses), best first. Ties keep the given order."""
    return sorted(rate_hypotheses(LAYERS, hypotheses, text), key=lambda rated: -rated[0])


def choose(hypotheses, text=""):
    """The best path: your own hypotheses, from the first layer on. Empty if none may be chosen."""
    rated = rate(hypotheses, text)
    return rated[0][1] if rated else []


def check():
    for number, vector in enumerate(TEST_VECTORS, 1):
        rating, path = rate(vector["hypotheses"], vector["text"])[0]
        values = [hypothesis["value"] for hypothesis in path]
        if values != vector["chosen"] or not math.isclose(rating, vector["rating"], abs_tol=1e-6):
            raise SystemExit(f"Test vector {number} fails: {values!a} is rated {rating}.")
    print(f"All {len(TEST_VECTORS)} test vectors pass.")

'''
_END = """
if __name__ == "__main__":
    check()
"""


def export_scorer(rating: LearnedRating, dataset: Dataset, path: Path) -> None:
    """The test vectors come from the data set. Whatever stems from it is written by `repr`."""
    if rating.plain:
        cause = f"nothing beat {rating.plain.name}, so there are no weights to export"
        raise AafError(cause, remedy='"aaf export" chooses by that rating.')
    try:
        source = inspect.getsource(scoring)
    except OSError:
        remedy = "Use AAF Desktop as installed with pip."
        raise AafError("this copy of the program cannot export a scorer", remedy=remedy) from None
    constants = {
        "ABOUT": [rating.name, rating.description, *rating.summary],
        "TEST_VECTORS": _test_vectors(rating, dataset),
        "LAYERS": list(rating.layers),
    }
    data = "".join(f"\n{name} = {_literal(value)}\n" for name, value in constants.items())
    head = _HEAD.replace("from scorer", f"from {path.stem}") if path.stem.isidentifier() else _HEAD
    write_text(path, head + source[source.index("from __future__") :] + _CALLS + data + _END)


def _literal(value: Any, indent: str = "") -> str:
    """One line if it fits. Unlike pprint's, the indentation stays shallow."""
    line, inner = pformat(value, width=2**30, sort_dicts=False), indent + "    "
    if len(line) + len(indent) <= 80 or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        return "".join(["[\n", *(f"{inner}{_literal(x, inner)},\n" for x in value), indent, "]"])
    items = (f"{inner}{key!r}: {_literal(own, inner)},\n" for key, own in value.items())
    return "".join(["{\n", *items, indent, "}"])


def _test_vectors(rating: LearnedRating, dataset: Dataset) -> list[dict[str, Any]]:
    """Preferably texts in which the rating overrules the first path."""
    vectors = []
    for text, hypotheses in islice(_inputs(rating, dataset), _SEARCHED_TEXTS):
        rated = scoring.rate_hypotheses(rating.layers, hypotheses, text)
        best, path = max(rated, key=lambda own: own[0])
        chosen = [hypothesis["value"] for hypothesis in path]
        vector = {"text": text, "hypotheses": hypotheses, "chosen": chosen, "rating": best}
        vectors.append((best == rated[0][0], vector))
    return [vector for _, vector in sorted(vectors, key=lambda own: own[0])[:_VECTORS]]


def _inputs(
    rating: LearnedRating, dataset: Dataset
) -> Iterator[tuple[str, list[Mapping[str, Any]]]]:
    """Each text with its first few paths, as a user would pass them."""
    for block in dataset.blocks:
        for text, features in zip(
            block.words, features_of(rating.layers, block.trees, block.words), strict=True
        ):
            given: dict[int, dict[str, Any]] = {-1: {}}
            for n in (n for path in features.paths[:_MOST_PATHS] for n in path if n not in given):
                given[n] = _as_given(features.nodes[n], features.layers[n])
                given[features.nodes[n].parent].setdefault("children", []).append(given[n])
            if features.paths:
                yield text, given[-1]["children"]


def _as_given(node: scoring.ScoredNode, layer: scoring.LayerWeights) -> dict[str, Any]:
    """The reverse of `scoring.numbers_of`."""
    given: dict[str, Any] = {"value": node.value}
    if (confidence := node.numbers.get(CONFIDENCE)) is not None:
        if layer["scale"] == "probability":
            confidence = float(f"{math.exp(confidence):.12g}")
        given["confidence"] = -confidence if layer["scale"] == "cost" else confidence
    scores = {n.removeprefix(SCORE): x for n, x in node.numbers.items() if n != CONFIDENCE}
    if scores:
        given["scores"] = {n: -x if n in layer["negated"] else x for n, x in scores.items()}
    return given
