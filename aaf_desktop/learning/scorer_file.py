"""A learned rating as one Python file that needs only the standard library."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from pprint import pformat
from random import Random
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.outputs import marked_kind
from aaf_desktop.files.writing import write_text
from aaf_desktop.ratings.agreement_ratings import Vote
from aaf_desktop.ratings.calibration import Calibration
from aaf_desktop.ratings.learned import deciding, scoring
from aaf_desktop.ratings.learned.learned_rating import LearnedRating
from aaf_desktop.ratings.learned.node_features import CONFIDENCE, SCORE
from aaf_desktop.spending.adaptive import LEAD

SCORER_FILE = marked_kind("a scorer", rb'\A"""A rating that AAF Desktop learnt')

_VECTORS = 3
_BRANCHING = (3, 2)  # of a test vector's first layers; below, it does not branch
_WIDEST = 40
_WORDS = ("red", "green", "blue", "round", "square")

_HEAD = '''"""A rating that AAF Desktop learnt. It needs Python 3.9 or later, and nothing else.

    from scorer import choose, decide, more_samples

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
marks a path that was cut off and must not be chosen. Answers are compared as strings, so give equal
ones, such as 0.5 and 1/2, one spelling.

`decide` takes the same, and also says how probable it is that the result is right, and whether to
answer. To draw no more samples than a text needs:

    samples = []
    while count := more_samples(samples):
        samples += [{"value": draw()} for _ in range(count)]
    decision = decide(samples, adaptive=True)

TEST_VECTORS holds made-up inputs, and running this file checks them. ABOUT says what was learnt.
LAYERS holds the weights, and RULE those of the probability.
"""

'''
_CALLS = '''

def rate(hypotheses, text=""):
    """Each path as (rating, its hypotheses), best first. Ties keep the given order."""
    rated = RatedHypotheses(LAYERS, RULE, hypotheses, text)
    return sorted(zip(rated.ratings, rated.paths), key=lambda pair: -pair[0])


def choose(hypotheses, text=""):
    """The best path: your own hypotheses, from the first layer on. Empty if none may be chosen."""
    rated = rate(hypotheses, text)
    return rated[0][1] if rated else []


def decide(hypotheses, text="", adaptive=False, lead=LEAD):
    """A dict of the best "path", its "result", the "probability" that this is right, and whether
    the text is "answered" at the accuracy that was asked for in learning; if none was, it is.

    With too few paths, the probability is None, and nothing can be promised.
    Say `adaptive=True` if that preset made the tree, or `more_samples` with the same `lead`.
    Samples beyond those that it asked for are then left out.
    """
    if adaptive and RULE["most_samples"]:
        needed = samples_needed(LAYERS, RULE, hypotheses, lead)
        if needed > len(hypotheses):
            raise ValueError("the vote is not settled; draw until more_samples() gives 0")
        hypotheses = hypotheses[:needed]
    return RatedHypotheses(LAYERS, RULE, hypotheses, text).decide(lead if adaptive else None)


def more_samples(samples, lead=LEAD):
    """How many more to draw now, as the preset adaptive would. Give them in the order drawn."""
    return max(samples_needed(LAYERS, RULE, samples, lead) - len(samples), 0)


def check():
    for number, vector in enumerate(TEST_VECTORS, 1):
        rating, path = rate(vector["hypotheses"], vector["text"])[0]
        values = [hypothesis["value"] for hypothesis in path]
        if values != vector["chosen"] or not math.isclose(rating, vector["rating"], abs_tol=1e-6):
            raise SystemExit(f"Test vector {number} fails: {values!a} is rated {rating}.")
        if "probability" in vector:
            probability = decide(vector["hypotheses"], vector["text"])["probability"]
            if not math.isclose(probability, vector["probability"], abs_tol=1e-5):
                raise SystemExit(f"Test vector {number} fails: its probability is {probability}.")
    print(f"All {len(TEST_VECTORS)} test vectors pass.")

'''
_END = """
if __name__ == "__main__":
    check()
"""


def export_scorer(
    rating: LearnedRating, path: Path, calibration: Calibration | None = None
) -> None:
    """It holds no word that the rating does not. Whatever stems from data is written by `repr`."""
    if rating.plain and not _is_simple_vote(rating, calibration):
        cause = f"nothing beat {rating.plain.name}, so there are no weights to export"
        raise AafError(cause, remedy='"aaf export" chooses by that rating.')
    try:
        source = _joined(inspect.getsource(scoring), inspect.getsource(deciding))
    except OSError:
        remedy = "Use AAF Desktop as installed with pip."
        raise AafError("this copy of the program cannot export a scorer", remedy=remedy) from None
    of_adaptive = (calibration, *calibration.replayed) if calibration else ()
    deciders = {own.setting: own.whole for own in of_adaptive if own.setting}
    only_draws = len(rating.layers) == 1 and not any(setting.budget for setting in deciders)
    rule = deciding.Rule(
        by_vote=bool(rating.plain),
        depth=calibration.depth if calibration else None,
        needs_answers=bool(calibration and calibration.needs_answers),
        accuracy=calibration.accuracy if calibration else None,
        decider=calibration.whole if calibration and not calibration.setting else None,
        adaptive={setting.lead: decider for setting, decider in deciders.items()},
        most_samples=next((n for x in deciders for n in x.samples if only_draws), None),
    )
    constants = {
        "ABOUT": [rating.name, rating.description, *rating.summary],
        "TEST_VECTORS": [_test_vector(rating.layers, rule, Random(n)) for n in range(_VECTORS)],
        "RULE": rule,
        "LAYERS": list(rating.layers),
    }
    data = "".join(f"\n{name} = {_literal(value)}\n" for name, value in constants.items())
    head = _HEAD.replace("from scorer", f"from {path.stem}") if path.stem.isidentifier() else _HEAD
    write_text(path, head + source + f"\n\nLEAD = {LEAD}\n" + _CALLS + data + _END)


def _is_simple_vote(rating: LearnedRating, calibration: Calibration | None) -> bool:
    """Of results as they are spelt, by paths whose probability the scorer can tell."""
    is_vote = isinstance(rating.plain, Vote) and rating.plain.score is None
    has_scales = all(layer["scale"] != "score" for layer in rating.layers)
    return is_vote and has_scales and calibration is not None and not calibration.normalise


def _joined(first: str, second: str) -> str:
    """Two modules as one, without their docstrings. The second imports from the first."""
    first, second = (source[source.index("from __future__") :] for source in (first, second))
    return first + re.sub(r"(?m)^from (__future__|aaf_desktop)\b.*$", "", second)


def _literal(value: Any, indent: str = "") -> str:
    """One line if it fits. Unlike pprint's, the indentation stays shallow."""
    line, inner = pformat(value, width=2**30, sort_dicts=False), indent + "    "
    if len(line) + len(indent) <= 80 or not isinstance(value, dict | list):
        return line
    if isinstance(value, list):
        return "".join(["[\n", *(f"{inner}{_literal(x, inner)},\n" for x in value), indent, "]"])
    items = (f"{inner}{key!r}: {_literal(own, inner)},\n" for key, own in value.items())
    return "".join(["{\n", *items, indent, "}"])


def _test_vector(
    layers: Sequence[scoring.LayerWeights], rule: deciding.Rule, random: Random
) -> dict[str, Any]:
    """A made-up input. It draws on the words that have weights, so that these are tested too."""

    def phrase(weighted: Iterable[str]) -> str:
        return " ".join(random.sample([*islice(weighted, len(_WORDS)), *_WORDS], 3))

    def hypotheses(depth: int) -> list[dict[str, Any]]:
        layer = layers[depth]
        scores = [name.removeprefix(SCORE) for name in layer["lowest"] if name != CONFIDENCE]
        answers = rule["needs_answers"] or rule["by_vote"]
        return [
            {
                "value": phrase(layer["words"].get("word", {})),
                **({"answer": random.choice(_WORDS[:2])} if answers else {}),
                "confidence": random.randint(1, 99) / 100,
                "scores": {name: random.randint(-99, 99) / 10 for name in scores},
                "children": hypotheses(depth + 1) if depth + 1 < len(layers) else [],
            }
            for _ in range(widths[depth] if depth < len(widths) else 1)
        ]

    widths = list(_BRANCHING)
    if rule["decider"]:  # so that the tree has a probability, unless that takes a large one
        widths[0] = max(widths[0], min(rule["decider"]["fewest_paths"], _WIDEST))

    crossed = (layer["words"].get("word with text", {}) for layer in layers)
    text = phrase(word for family in crossed for beside in family.values() for word in beside)
    given = hypotheses(0)
    rated = deciding.RatedHypotheses(layers, rule, given, text)
    best = max(rated.ratings)
    chosen = [hypothesis["value"] for hypothesis in rated.paths[rated.ratings.index(best)]]
    vector = {"text": text, "hypotheses": given, "chosen": chosen, "rating": best}
    probability = rated.decide()["probability"] if rule["decider"] else None
    return vector if probability is None else vector | {"probability": probability}
