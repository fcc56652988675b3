"""How a learned rating scores one text's paths.

The exported scorer is this very file with the weights appended, so that it cannot drift from the
product. It must therefore import nothing but the standard library.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypedDict

LEAST_PROBABILITY = 1e-12  # what a probability of 0 counts as
LEAST_VOTE = 1e-6  # added before a logarithm, so that a hopeless path changes nothing
LEAST_SUPPORT = 0.01  # a less probable word of the layer above is left out
MOST_CROSSED_WORDS = 32

WordWeights = dict[str, dict[str, float]]
"""For each word of a value, its weight beside each word of a context; without one, beside ""."""


class LayerWeights(TypedDict):
    """What one layer adds to a path's rating.

    `lowest` stands in for an unknown confidence or score. `needed` are the scores that every
    hypothesis had in learning, and `negated` those of which less is better.
    """

    name: str
    scale: str
    lowest: dict[str, float]
    needed: list[str]
    negated: list[str]
    measures: dict[str, float]
    words: dict[str, WordWeights]


class ScoredNode(NamedTuple):
    """A hypothesis in its tree. `parent` is a position among the nodes, or -1. Where it has an
    answer, that is its `value`.

    `numbers` has "confidence", on a scale that adds up, and "score NAME" for each named score.
    """

    parent: int
    depth: int
    value: str
    numbers: Mapping[str, float]


class ValueWords(NamedTuple):
    counts: dict[str, float]
    distinct: dict[str, float]
    pairs: dict[str, float]


@lru_cache(maxsize=4096)
def words_in(value: str) -> ValueWords:
    """Among the pairs, "^" is the value's start and "$" its end."""
    words = re.findall(r"[\w']+", value.lower())
    counts = dict.fromkeys(words, 0.0)
    for word in words:
        counts[word] += 1
    pairs = map(" ".join, zip(["^", *words], [*words, "$"]))  # noqa: B905
    return ValueWords(counts, dict.fromkeys(words, 1.0), dict.fromkeys(pairs, 1.0))


def bag(words: Mapping[str, float], weight: float) -> dict[str, float]:
    return {word: words[word] * weight for word in list(words)[:MOST_CROSSED_WORDS]}


class TextFeatures:
    """The features of one text's nodes. `ends` are the last nodes of the paths to choose from.

    Nothing is rescaled by the text's least or greatest number, and the other paths count by their
    probability. So a further path of negligible probability leaves the others as they were.
    """

    NO_CONTEXT: Mapping[str, float] = {"": 1.0}

    def __init__(
        self,
        layers: Sequence[LayerWeights],
        text: str,
        nodes: Sequence[ScoredNode],
        ends: Sequence[int],
    ) -> None:
        self.nodes, self.ends = nodes, ends
        self.layers = [layers[min(node.depth, len(layers) - 1)] for node in nodes]
        self.used = self._used_nodes()
        self.numbers = [
            {**self.layers[n]["lowest"], **node.numbers} for n, node in enumerate(nodes)
        ]
        self._text_words = words_in(text).distinct
        crossed = min(len(self._text_words), MOST_CROSSED_WORDS)
        self._text_bag = bag(self._text_words, max(crossed, 1) ** -0.5)
        self._ranks = self._sibling_ranks()
        self._votes = self._count_votes()
        self._word_support, self._pair_support = self._support()
        self._layer_bags = [
            bag({word: p for word, p in support.items() if p > LEAST_SUPPORT}, 0.5)
            for support in self._word_support
        ]
        self._value_bags: dict[str, Mapping[str, float]] = {}
        self._value_measures: dict[tuple[int, str], dict[str, float]] = {}

    def path_to(self, node: int) -> list[int]:
        path = [node]
        while self.nodes[path[-1]].parent >= 0:
            path.append(self.nodes[path[-1]].parent)
        return path[::-1]

    def _used_nodes(self) -> list[int]:
        """The nodes on the paths, each after its parent."""
        used, seen = [], {-1}
        for n in self.ends:
            new = []
            while n not in seen:
                seen.add(n)
                new.append(n)
                n = self.nodes[n].parent
            used += new[::-1]
        return used

    def _path_sums(self, by_node: Mapping[int, float]) -> list[float]:
        """Each node is added once, however many paths share it."""
        sums = {-1: 0.0}
        for n in self.used:
            sums[n] = sums[self.nodes[n].parent] + by_node[n]
        return [sums[end] for end in self.ends]

    def _sibling_ranks(self) -> list[int]:
        falling = [-node.numbers.get("confidence", -math.inf) for node in self.nodes]
        ranks, seen = [0] * len(self.nodes), dict.fromkeys(range(-1, len(self.nodes)), 0)
        for n in sorted(range(len(self.nodes)), key=falling.__getitem__):
            ranks[n] = seen[self.nodes[n].parent]
            seen[self.nodes[n].parent] += 1
        return ranks

    def _count_votes(self) -> list[dict[str, float]]:
        """Per layer, each value's share of the probability of all paths."""
        joint = self._path_sums({n: self.numbers[n]["confidence"] for n in self.used})
        highest = max(joint, default=0.0)
        weights = [math.exp(rating - highest) for rating in joint]
        total, shares = sum(weights), dict.fromkeys([-1, *self.used], 0.0)
        for end, weight in zip(self.ends, weights):  # noqa: B905
            shares[end] += weight / total
        for n in reversed(self.used):
            shares[self.nodes[n].parent] += shares[n]
        votes: list[dict[str, float]] = []
        for n in self.used:
            _, depth, value, _ = self.nodes[n]
            if depth == len(votes):
                votes.append({})
            has_no_answer = not value and self.layers[n]["scale"] in ("sample", "system")
            votes[depth][value] = 0.0 if has_no_answer else votes[depth].get(value, 0.0) + shares[n]
        return votes

    def _support(self) -> tuple[list[dict[str, float]], list[dict[str, float]]]:
        """Per layer, how probable it is that a path has each word, and each pair of words."""
        of_words: list[dict[str, float]] = [{} for _ in self._votes]
        of_pairs: list[dict[str, float]] = [{} for _ in self._votes]
        for depth, votes in enumerate(self._votes):
            words, pairs = of_words[depth], of_pairs[depth]
            for value, vote in sorted(votes.items(), key=lambda item: -item[1]):
                for word in words_in(value).distinct:
                    words[word] = words.get(word, 0.0) + vote
                for pair in words_in(value).pairs:
                    pairs[pair] = pairs.get(pair, 0.0) + vote
        return of_words, of_pairs

    def measures(self, n: int) -> dict[str, float]:
        """The numbers that describe a node."""
        parent, depth, value, _ = self.nodes[n]
        if (depth, value) not in self._value_measures:
            self._value_measures[depth, value] = self._measure_value(depth, value)
        above = words_in(self.nodes[parent].value).distinct if parent >= 0 else {}
        return {
            **self.numbers[n],
            "rank": math.log1p(self._ranks[n]),
            "first": float(self._ranks[n] == 0),
            "parent overlap": len(words_in(value).distinct.keys() & above.keys()) if above else 0,
            **self._value_measures[depth, value],
        }

    def _measure_value(self, depth: int, value: str) -> dict[str, float]:
        """Consensus counts a word for a value if most paths have it, and against it otherwise."""
        _, words, pairs = words_in(value)
        vote, above = self._votes[depth][value], self._word_support[depth - 1] if depth else {}
        return {
            "step": 1.0,
            "length": len(value.split()),
            "empty": float(not value.strip()),
            "vote": vote,
            "log vote": math.log(vote + LEAST_VOTE),
            "word consensus": sum(map(self._word_support[depth].__getitem__, words))
            - len(words) / 2,
            "pair consensus": sum(map(self._pair_support[depth].__getitem__, pairs))
            - len(pairs) / 2,
            "text overlap": len(words.keys() & self._text_words.keys()),
            "layer overlap": sum(above.get(word, 0.0) for word in words) if above else 0,
        }

    def words(self, n: int) -> Iterator[tuple[str, Mapping[str, float], Mapping[str, float]]]:
        """Each family of word features: its name, the node's words, and their context.

        Within a family, the words depend on the node's value alone.
        """
        parent, depth, value, _ = self.nodes[n]
        counts, distinct, pairs = words_in(value)
        yield "word", counts, self.NO_CONTEXT
        yield "word pair", pairs, self.NO_CONTEXT
        if len(distinct) > MOST_CROSSED_WORDS:
            return
        yield "value", {value: 1.0}, self.NO_CONTEXT
        if self._text_bag:
            yield "word with text", distinct, self._text_bag
        if parent >= 0:
            above = self.nodes[parent].value
            if above not in self._value_bags:
                self._value_bags[above] = bag(words_in(above).distinct, 0.5)
            yield "word with parent", distinct, self._value_bags[above]
            yield "word with layer above", distinct, self._layer_bags[depth - 1]

    def node_ratings(self) -> dict[int, float]:
        """What each node adds to the paths through it."""
        ratings = {}
        for n in self.used:
            layer, measures = self.layers[n], self.measures(n)
            rating = sum(weight * measures[name] for name, weight in layer["measures"].items())
            for family, words, context in self.words(n) if layer["words"] else ():
                known = layer["words"].get(family, {})
                for word, count in words.items():
                    if beside := known.get(word):
                        rating += count * sum(beside.get(c, 0.0) * x for c, x in context.items())
            ratings[n] = rating
        return ratings

    def path_ratings(self) -> list[float]:
        """Rounded to ten digits, so that equal sums tie however they were added up."""
        return [float(f"{rating:.9e}") for rating in self._path_sums(self.node_ratings())]


def numbers_of(layer: LayerWeights, hypothesis: Mapping[str, Any]) -> dict[str, float]:
    """A hypothesis's known numbers, turned so that higher is better and confidences add up."""
    numbers = {
        f"score {name}": -float(score) if name in layer["negated"] else float(score)
        for name, score in (hypothesis.get("scores") or {}).items()
        if score is not None
    }
    if hypothesis.get("confidence") is not None:
        confidence = float(hypothesis["confidence"])
        if layer["scale"] == "probability":
            confidence = math.log(LEAST_PROBABILITY if confidence <= 0 else confidence)
        numbers["confidence"] = -confidence if layer["scale"] == "cost" else confidence
    return {name: number for name, number in numbers.items() if math.isfinite(number)}


def read_hypotheses(
    layers: Sequence[LayerWeights], hypotheses: Sequence[Mapping[str, Any]], text: str
) -> tuple[TextFeatures, list[list[Mapping[str, Any]]]]:
    """Also the hypotheses of each path that may be chosen, in the tree's order."""
    given: list[Mapping[str, Any]] = []
    nodes: list[ScoredNode] = []
    ends = []

    def add(siblings: Sequence[Mapping[str, Any]], parent: int, depth: int) -> None:
        for hypothesis in siblings:
            given_as = "value" if hypothesis.get("answer") is None else "answer"
            value = unicodedata.normalize("NFC", str(hypothesis[given_as]))
            numbers = numbers_of(layers[min(depth, len(layers) - 1)], hypothesis)
            given.append(hypothesis)
            nodes.append(ScoredNode(parent, depth, value, numbers))
            if hypothesis.get("children"):
                add(hypothesis["children"], len(nodes) - 1, depth + 1)
            elif hypothesis.get("final", True):
                ends.append(len(nodes) - 1)

    add(hypotheses, -1, 0)
    for depth, layer in enumerate(layers):
        own = [node.numbers for node in nodes if node.depth == depth]
        for name in layer["needed"] if own else ():
            if not any(f"score {name}" in numbers for numbers in own):
                raise ValueError(f"the hypotheses of {layer['name']!r} lack the score {name!r}")
    features = TextFeatures(layers, unicodedata.normalize("NFC", text), nodes, ends)
    return features, [[given[n] for n in features.path_to(end)] for end in ends]
