"""How probable it is that a text's chosen result is right, and whether to answer.

Like `scoring`, this file is part of the exported scorer, and needs only the standard library.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from aaf_desktop.ratings.learned.scoring import LayerWeights, ScoredNode, read_hypotheses

LEAST_SHARE = 0.01  # added to both sides of the odds, so that a unanimous vote has finite ones
FARTHEST = 4.0  # spreads; evidence beyond says no more

_NO_ANSWERS = "each hypothesis needs its 'answer', with equal ones spelt alike"


class EvidenceTerm(TypedDict):
    mean: float
    spread: float
    weight: float


class ProbabilityModel(TypedDict):
    """A logistic model of the evidence."""

    bias: float
    terms: dict[str, EvidenceTerm]


class Decider(TypedDict):
    """The models of the `chosen` result and of `greedy`'s. A text is answered from the `threshold`
    on, and never without one. A tree with less than `fewest_paths` is unlike those learnt from."""

    chosen: ProbabilityModel
    greedy: ProbabilityModel
    threshold: float | None
    fewest_paths: int


def probability_by(model: ProbabilityModel, evidence: Mapping[str, float]) -> float:
    """NaN where the evidence lacks a named score of the model."""
    odds = model["bias"]
    for name, term in model["terms"].items():
        if name not in evidence:
            return math.nan
        distance = (evidence[name] - term["mean"]) / term["spread"]
        odds += term["weight"] * max(-FARTHEST, min(distance, FARTHEST))
    return round((1 + math.tanh(odds / 2)) / 2, 6)


def softmax(ratings: Sequence[float]) -> list[float]:
    highest = max(ratings)
    weights = [math.exp(x - highest) if x < highest else 1.0 for x in ratings]
    total = sum(weights)
    return [weight / total for weight in weights]


def entropy(shares: Iterable[float]) -> float:
    return -sum(share * math.log(share) for share in shares if share > 0)


def shares_by_value(values: Sequence[str | None], shares: Sequence[float]) -> dict[str, float]:
    by_value: dict[str, float] = {}
    for value, share in zip(values, shares):  # noqa: B905
        if value is not None:
            by_value[value] = by_value.get(value, 0.0) + share
    return by_value


def standing(name: str, shares: Mapping[str, float], result: str | None) -> dict[str, float]:
    """How a result stands against the text's other results."""
    share = 0.0 if result is None else shares.get(result, 0.0)
    rival = max((x for value, x in shares.items() if value != result), default=0.0)
    return {
        f"{name} share": share,
        f"{name} odds": math.log((share + LEAST_SHARE) / (1 - share + LEAST_SHARE)),
        f"{name} margin": share - rival,
        f"{name} entropy": entropy(shares.values()),
    }


class Rivals:
    """The paths that one text offers, by their last nodes `ends`, of which there is at least one.

    A path's result is its node at the `depth`, or with None its last. `results` has None for a
    path that ends above, and for a sample without an answer.
    """

    def __init__(
        self,
        layers: Sequence[LayerWeights],
        nodes: Sequence[ScoredNode],
        ends: Sequence[int],
        depth: int | None,
    ) -> None:
        self._layers, self._nodes = layers, nodes
        self._paths = list(map(self._path_to, ends))
        self._steps = list(map(self._step, nodes))
        self._judged = [path[-1:] if depth is None else path[depth:][:1] for path in self._paths]
        self.results = [self._result(nodes[own[0]]) if own else None for own in self._judged]
        self._joint = [sum(map(self._steps.__getitem__, path)) for path in self._paths]
        self._shares = softmax(self._joint)
        self.votes = shares_by_value(self.results, self._shares)
        firsts = [nodes[path[0]].value for path in self._paths]
        self._first_entropy = entropy(shares_by_value(firsts, self._shares).values())

    def _path_to(self, node: int) -> list[int]:
        path = []
        while node >= 0:
            path.append(node)
            node = self._nodes[node].parent
        return path[::-1]

    def _layer(self, node: ScoredNode) -> LayerWeights:
        return self._layers[min(node.depth, len(self._layers) - 1)]

    def _is_drawn(self, node: ScoredNode) -> bool:
        return self._layer(node)["scale"] in ("sample", "system")

    def _step(self, node: ScoredNode) -> float:
        lowest = self._layer(node)["lowest"]["confidence"]
        return 0.0 if self._is_drawn(node) else node.numbers.get("confidence", lowest)

    def _result(self, node: ScoredNode) -> str | None:
        return None if not node.value and self._is_drawn(node) else node.value

    def _scores(self, path: int) -> dict[str, float]:
        """Added up along the path. Like the confidences they may be of any size, and are damped."""
        sums: dict[str, float] = {}
        for node in self._paths[path]:
            for name, number in self._nodes[node].numbers.items():
                if name != "confidence":
                    sums[name] = sums.get(name, 0.0) + number
        return {name: math.asinh(total) for name, total in sums.items()}

    def own_evidence(self, path: int) -> dict[str, float]:
        """What a path tells without a look at any other."""
        nodes, result = self._paths[path], self.results[path] or ""
        last = self._steps[(self._judged[path] or nodes)[-1]]
        return {
            "confidence": math.asinh(self._joint[path]),
            "first confidence": math.asinh(self._steps[nodes[0]]),
            "last confidence": math.asinh(last),
            "last doubt": math.log(LEAST_SHARE - math.expm1(min(last, 0.0))),
            "length": math.log1p(len(result.split())),
            "empty": float(not result),
            **self._scores(path),
        }

    def evidence(self, ratings: Sequence[float], chosen: int) -> dict[str, float]:
        """`ratings` has one for each path. A named score is the mean of those with this result."""
        result, evidence = self.results[chosen], self.own_evidence(chosen)
        if names := self._scores(chosen):
            alike = [self._scores(n) for n, own in enumerate(self.results) if own == result]
            for name in names:
                scores = [own[name] for own in alike if name in own]
                evidence[name] = sum(scores) / len(scores)
        return {
            **evidence,
            **standing("vote", self.votes, result),
            **standing("rating", shares_by_value(self.results, softmax(ratings)), result),
            "first entropy": self._first_entropy,
        }


def is_answered(decider: Decider, probability: float) -> bool:
    return decider["threshold"] is not None and probability >= decider["threshold"]


class Rule(TypedDict):
    """How the exported scorer goes by its layers' weights, or else `by_vote`, and decides.

    The deciders for the trees of `adaptive` are kept by its lead. If it only draws samples, these
    are at `most_samples`.
    """

    by_vote: bool
    depth: int | None
    needs_answers: bool
    accuracy: float | None
    decider: Decider | None
    adaptive: dict[int, Decider]
    most_samples: int | None


def adaptive_decider(rule: Rule, lead: int) -> Decider:
    if lead not in rule["adaptive"]:
        known = f"; the leads are {sorted(rule['adaptive'])}" if rule["adaptive"] else ""
        remedy = known or "; learn with an accuracy, on full trees"
        raise ValueError(f"nothing was learnt for adaptive with a lead of {lead}{remedy}")
    return rule["adaptive"][lead]


def samples_needed(
    layers: Sequence[LayerWeights], rule: Rule, samples: Sequence[Mapping[str, Any]], lead: int
) -> int:
    """How many `adaptive` draws, as far as these tell: until one answer is ahead by the `lead`,
    or cannot be caught up."""
    adaptive_decider(rule, lead)
    if (most := rule["most_samples"]) is None:
        raise ValueError("only a rating of one layer of samples can tell how many to draw")
    if rule["needs_answers"] and samples and not any("answer" in own for own in samples):
        raise ValueError(_NO_ANSWERS)
    features, drawn = read_hypotheses(layers, samples, "")[0], 0
    while drawn <= len(samples):
        answers = (features.nodes[end].value for end in features.ends if end < drawn)
        first, second, *_ = [*sorted(Counter(filter(None, answers)).values(), reverse=True), 0, 0]
        margin, left = first - second, most - drawn
        if (wanted := min(lead - margin, (left - margin) // 2 + 1, left)) <= 0:
            break
        drawn += wanted
    return drawn


class RatedHypotheses:
    """A user's tree: the hypotheses of each of its `paths`, and their `ratings`."""

    def __init__(
        self,
        layers: Sequence[LayerWeights],
        rule: Rule,
        hypotheses: Sequence[Mapping[str, Any]],
        text: str,
    ) -> None:
        features, self.paths = read_hypotheses(layers, hypotheses, text)
        self._rule, self.ratings = rule, features.path_ratings()
        if self.paths:
            self._rivals = rivals = Rivals(layers, features.nodes, features.ends, rule["depth"])
        if self.paths and rule["by_vote"]:
            total = sum(rivals.votes.values()) or 1.0
            votes = (0.0 if x is None else rivals.votes[x] / total for x in rivals.results)
            self.ratings = [round(vote, 12) for vote in votes]

    def decide(self, lead: int | None = None) -> dict[str, Any]:
        """With a `lead`, the tree is one that `adaptive` made."""
        rule = self._rule
        decider = rule["decider"] if lead is None else adaptive_decider(rule, lead)
        if decider is None and rule["adaptive"]:
            raise ValueError("this rating was learnt on adaptive's trees; give adaptive=True")
        if decider is None:
            raise ValueError("this rating was learnt for whole rankings, and has no probability")
        if not self.paths:
            return {"path": [], "result": None, "probability": 0.0, "answered": False}
        if rule["needs_answers"] and not any("answer" in path[-1] for path in self.paths):
            raise ValueError(_NO_ANSWERS)
        chosen = self.ratings.index(max(self.ratings))
        evidence = self._rivals.evidence(self.ratings, chosen)
        for name in decider["chosen"]["terms"].keys() - evidence.keys():
            raise ValueError(f"the hypotheses lack the score {name.removeprefix('score ')!r}")
        probability = probability_by(decider["chosen"], evidence)
        is_alike = len(self.paths) >= decider["fewest_paths"]
        return {
            "path": self.paths[chosen],
            "result": self._rivals.results[chosen],
            "probability": probability if is_alike else None,
            "answered": rule["accuracy"] is None
            or (is_alike and is_answered(decider, probability)),
        }
