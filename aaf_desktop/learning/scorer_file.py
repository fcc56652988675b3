"""A learned rating as one Python file that needs only the standard library."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from pprint import pformat
from random import Random
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.outputs import marked_kind
from aaf_desktop.files.writing import write_text
from aaf_desktop.ratings.learned import scoring
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.learned.node_features import CONFIDENCE, SCORE

SCORER_FILE = marked_kind("a scorer", rb'\A"""A rating that AAF Desktop learnt')

_VECTORS = 3
_BRANCHING = (3, 2)  # of a test vector's first layers; below, it does not branch
_WORDS = ("red", "green", "blue", "round", "square")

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
confidences, named "scores" and an "answer" as in the data that was learnt from. "final": False
marks a path that was cut off and must not be chosen. TEST_VECTORS holds made-up inputs, and running
this file checks them. ABOUT says what was learnt, and LAYERS holds the weights.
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


def export_scorer(rating: LearnedRating, path: Path) -> None:
    """It holds no word that the rating does not. Whatever stems from data is written by `repr`."""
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
        "TEST_VECTORS": [_test_vector(rating.layers, Random(n)) for n in range(_VECTORS)],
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


def _test_vector(layers: Sequence[scoring.LayerWeights], random: Random) -> dict[str, Any]:
    """A made-up input. It draws on the words that have weights, so that these are tested too."""

    def phrase(weighted: Iterable[str]) -> str:
        return " ".join(random.sample([*islice(weighted, len(_WORDS)), *_WORDS], 3))

    def hypotheses(depth: int) -> list[dict[str, Any]]:
        layer = layers[depth]
        scores = [name.removeprefix(SCORE) for name in layer["lowest"] if name != CONFIDENCE]
        return [
            {
                "value": phrase(layer["words"].get("word", {})),
                "confidence": random.randint(1, 99) / 100,
                "scores": {name: random.randint(-99, 99) / 10 for name in scores},
                "children": hypotheses(depth + 1) if depth + 1 < len(layers) else [],
            }
            for _ in range(_BRANCHING[depth] if depth < len(_BRANCHING) else 1)
        ]

    crossed = (layer["words"].get("word with text", {}) for layer in layers)
    text = phrase(word for family in crossed for beside in family.values() for word in beside)
    given = hypotheses(0)
    best, path = max(scoring.rate_hypotheses(layers, given, text), key=lambda rated: rated[0])
    chosen = [hypothesis["value"] for hypothesis in path]
    return {"text": text, "hypotheses": given, "chosen": chosen, "rating": best}
