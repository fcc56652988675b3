"""What abstaining reaches on the reference data, and how often its guarantee fails.

python -m benchmarks.abstaining [--trials N]
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from aaf_desktop import diagnose, learn, open_dataset
from aaf_desktop.basics.ragged import Floats, Ints
from aaf_desktop.learning.probability_models import Evidence, fit_model
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.statistics.grouping import assign_folds
from aaf_desktop.ratings.learned.deciding import FARTHEST, ProbabilityModel
from aaf_desktop.views.learning_result import LearningResult
from benchmarks.learned_ratings import DIALOGUE
from benchmarks.measuring import SHARED

VOTES = SHARED / "reference/samples/votes"
_POPULATION = 200_000


class Texts(NamedTuple):
    """`chance` is the true probability that a text's result is right."""

    evidence: Floats
    chance: Floats
    groups: Ints


World = Callable[[np.random.Generator, int], Texts]


def smooth(random: np.random.Generator, count: int, size: int = 1, spread: float = 0) -> Texts:
    """One of eight pieces of evidence tells, and so does an unseen trait of each group."""
    groups = np.arange(count) // size
    evidence, trait = random.normal(size=(count, 8)), random.normal(0, spread, count)[groups]
    return Texts(evidence, expit(2 + 1.5 * evidence[:, 0] + trait), groups)


def uneven(random: np.random.Generator, count: int) -> Texts:
    groups = np.repeat(np.arange(count), np.ceil(random.lognormal(1.5, 1, count)).astype(int))
    evidence, trait = random.normal(size=(count, 8)), random.normal(0, 1.5, count)[groups[:count]]
    return Texts(evidence, expit(2 + 1.5 * evidence[:, 0] + trait), groups[:count])


def lost_groups(random: np.random.Generator, count: int, size: int = 20) -> Texts:
    """One group in twelve is always wrong, and no evidence shows it."""
    evidence, chance, groups = smooth(random, count, size)
    return Texts(evidence, chance * (random.random(count) > 1 / 12)[groups], groups)


def just_short(random: np.random.Generator, count: int) -> Texts:
    """No threshold reaches 90 %, so every promise fails."""
    return Texts(random.normal(size=(count, 8)), np.full(count, 0.899), np.arange(count))


def three_kinds(random: np.random.Generator, count: int) -> Texts:
    """As in a vote of few samples, many texts have the same evidence."""
    kind = random.integers(3, size=count)
    return Texts(kind[:, None].astype(float), np.array([0.4, 0.8, 0.99])[kind], np.arange(count))


WORLDS: dict[str, tuple[World, int]] = {
    "300 independent texts": (smooth, 300),
    "2,000 independent texts": (smooth, 2000),
    "200 groups of 10 that differ widely": (partial(smooth, size=10, spread=1.5), 2000),
    "40 such groups of 50": (partial(smooth, size=50, spread=1.5), 2000),
    "Such groups of very uneven size": (uneven, 2000),
    "100 groups, of which one in twelve is always wrong": (lost_groups, 2000),
    "Only three kinds of evidence": (three_kinds, 1000),
    "An accuracy of 89.9 % whatever the evidence": (just_short, 1000),
}


def _probabilities(model: ProbabilityModel, evidence: Floats) -> Floats:
    odds = np.full(len(evidence), model["bias"])
    for name, term in model["terms"].items():
        distance = (evidence[:, int(name)] - term["mean"]) / term["spread"]
        odds += term["weight"] * distance.clip(-FARTHEST, FARTHEST)
    return np.asarray(expit(odds))


def simulate(
    world: World, count: int, trials: int, accuracy: float = 0.9, population: int = _POPULATION
) -> tuple[float, float]:
    """How often the true accuracy falls short of the promise, and the mean share answered."""
    random, failures, shares = np.random.default_rng(0), 0, 0.0
    everyone = world(random, population)
    for _ in range(trials):
        table, chance, groups = world(random, count)
        names, right = list(map(str, range(table.shape[1]))), random.random(count) < chance
        evidence = Evidence(names, table, right, groups, assign_folds(groups, 0))
        model, threshold = fit_model(evidence, accuracy)
        if threshold is not None:
            answered = _probabilities(model, everyone.evidence) >= threshold
            failures += bool(answered.any() and everyone.chance[answered].mean() < accuracy)
            shares += answered.mean()
    return failures / trials, shares / trials


def _print_row(title: str, accuracy: float, diagnosis: Diagnosis) -> None:
    assert diagnosis.answering and diagnosis.answered
    share, right = diagnosis.answered
    figures = f"{share:.1%} | {right:.1%} | {diagnosis.answering.calibration_error:.3f}"
    print(f"| {title} | {accuracy} | {figures} |", flush=True)


def _print_learnt(title: str, accuracy: float, learnt: LearningResult) -> None:
    _print_row(title, accuracy, learnt.diagnosis)
    share, right = learnt.answered_adaptively["adaptive"]
    print(f"| the same under adaptive | {accuracy} | {share:.1%} | {right:.1%} | – |", flush=True)


def print_real_data() -> None:
    print("| Data | Asked for | Answered | Right | Calibration error |")
    dialogue = open_dataset(DIALOGUE[0], references=DIALOGUE[1])
    is_even = np.array([int(text_id[1:4]) % 2 == 0 for text_id in dialogue.ids])
    even, odd = (dialogue.take(np.flatnonzero(x).tolist()) for x in (is_even, ~is_even))
    for accuracy in (0.9, 0.95):
        _print_learnt("dialogue", accuracy, learn(dialogue, accuracy=accuracy))
        on_others = diagnose(even, rating=learn(odd, accuracy=accuracy))
        _print_row("even calls, learnt on the odd", accuracy, on_others)
    for name, answer, accuracy in (("gpqa", None, 0.8), ("math500", "math", 0.95)):
        references = VOTES / f"{name}.references.csv"
        learnt = learn(VOTES / f"{name}.csv", references, answer=answer, accuracy=accuracy)
        _print_learnt(name, accuracy, learnt)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="for each simulated world")
    trials = parser.parse_args().trials
    print("| Simulated | The promise of 90 % fails | Answered |")
    for title, (world, count) in WORLDS.items():
        failed, share = simulate(world, count, trials)
        print(f"| {title} | {failed:.1%} | {share:.0%} |", flush=True)
    print_real_data()


if __name__ == "__main__":
    main()
