"""A diagnosis in sentences, the same wherever it is shown."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aaf_desktop.basics.words import counted, listed
from aaf_desktop.measuring.diagnosis.figures import Diagnosis, TextOutcome
from aaf_desktop.measuring.gaps import recall_is_unknown
from aaf_desktop.measuring.grading import count_words
from aaf_desktop.measuring.outcomes import Loss
from aaf_desktop.measuring.statistics.comparison import Comparison, Estimate
from aaf_desktop.metrics.metric import Metric, as_mean
from aaf_desktop.spending.adaptive import is_adaptive
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.corrections import count_corrected
from aaf_desktop.trees.gold.references import normalised_value
from aaf_desktop.trees.run import INFERRED
from aaf_desktop.views.abstaining import answering_sentences
from aaf_desktop.views.held_out_notes import all_withheld, diagnosis_notes
from aaf_desktop.views.sample_curves import sample_sentences

_FEWEST_TESTABLE_GROUPS = 6  # with fewer, even a unanimous change has p above 0.05
_NOTABLE_POINTS = 2.0
_SAMPLED_TEXTS = 2000
_SQUAD_METRICS = ("em", "token-f1")  # they have a normal form of their own


class Conclusion(NamedTuple):
    headline: str
    detail: str

    def __str__(self) -> str:
        """For a terminal: the headline, then each further sentence on a line of its own."""
        sentences = re.split(r"(?<=\S\.) (?=[A-Z0-9])", self.detail)
        return "\n".join(filter(None, [self.headline, *sentences]))


def conclusion(diagnosis: Diagnosis) -> Conclusion:
    if gains := diagnosis.gains:
        return Conclusion(" ".join(gains.sentences(diagnosis.rating)), gains.withheld)
    if diagnosis.withheld and not diagnosis.has_figures:
        return _all_withheld(diagnosis)
    if not diagnosis.has_figures:
        overruled = int(diagnosis.overrules.sum())
        share = f"{overruled:,} of {counted(len(diagnosis.dataset), 'text')}"
        question = "which of the two is right" if overruled else "whether both are right"
        return Conclusion(
            f"{diagnosis.rating} overrules greedy in {share}.",
            f"Without gold, nobody can tell {question}.",
        )
    metric = diagnosis.criterion.metric
    if diagnosis.dataset.is_biased:
        return _in_counts(diagnosis)
    if max(diagnosis.dataset.path_counts) == 1:
        figure = estimate_text(metric, diagnosis.estimates["greedy"])
        advice = "To learn whether alternatives help, let your system keep several per text."
        return Conclusion(
            f"Each text has a single path, so nothing is chosen: {metric.title} "
            f"{in_layer(diagnosis)} is {figure}.",
            " ".join([*_blame(diagnosis), *_what_is_counted(diagnosis), advice]),
        )
    headline = [
        _gain_sentence(diagnosis),
        *_better_rating(diagnosis),
        _what_the_trees_hold(diagnosis),
    ]
    detail = [
        change_sentence(metric, diagnosis.gain, "repaired", "broken", diagnosis),
        *_blame(diagnosis),
        *_what_else_would_help(diagnosis),
        *(answering_sentences(diagnosis) if diagnosis.answered else ()),
        *_what_is_counted(diagnosis),
    ]
    return Conclusion(" ".join(headline), " ".join(detail))


def _all_withheld(diagnosis: Diagnosis) -> Conclusion:
    metric = diagnosis.criterion.metric
    detail = [
        f"Greedy's {metric.title} {in_layer(diagnosis)} is {metric.text(diagnosis.greedy)}.",
        best_reachable_sentence(metric, diagnosis.best),
        *diagnosis_notes(diagnosis),
    ]
    return Conclusion(all_withheld(diagnosis.rating), " ".join(detail))


def _in_counts(diagnosis: Diagnosis) -> Conclusion:
    """Texts that were picked for their results say nothing of whether alternatives help."""
    metric, gain = diagnosis.criterion.metric, diagnosis.gain
    greedy, chosen, best = (int(x.right[diagnosis.counted].sum()) for x in diagnosis.picks.values())
    figures = listed([estimate_text(metric, x) for x in diagnosis.estimates.values()])
    detail = [
        f"Their {metric.title} {in_layer(diagnosis)} is {figures}, with {gain.better:,} repaired "
        f"and {gain.worse:,} broken.",
        *_blame(diagnosis),
        *_what_is_counted(diagnosis),
    ]
    return Conclusion(
        f"Of {counted(diagnosis.texts, 'selected text')}, greedy gets {greedy:,} right, "
        f"{diagnosis.rating} {chosen:,}, and the best path {best:,}.",
        " ".join(detail),
    )


def about_the_texts(dataset: Dataset) -> list[str]:
    """Whether they are a selection, and how many of their references the user has corrected."""
    said = [str(dataset.selection)] if dataset.selection else []
    if corrected := count_corrected(dataset.references, dataset.ids):
        said.append(f"{counted(corrected, 'reference was', 'references were')} corrected.")
    return said


def in_layer(diagnosis: Diagnosis) -> str:
    is_last_node = diagnosis.layer not in diagnosis.dataset.layers
    return f"at the {diagnosis.layer}" if is_last_node else f"in {diagnosis.layer}"


def estimate_text(metric: Metric, estimate: Estimate) -> str:
    if estimate.least == estimate.most:
        return metric.text(estimate.figure)
    return f"between {metric.text(estimate.least)} and {metric.text(estimate.most)}"


def _gain_sentence(diagnosis: Diagnosis) -> str:
    metric, gain = diagnosis.criterion.metric, diagnosis.gain
    figure = f"{'held-out ' if diagnosis.held_out else ''}{metric.title} {in_layer(diagnosis)}"
    greedy, chosen = (estimate_text(metric, diagnosis.estimates[x]) for x in ("greedy", "chosen"))
    if any(diagnosis.unjudged.values()):
        verdict = "helps" if gain.is_gain(metric) else "does harm" if gain.is_clear else ""
        opening = f"Keeping alternatives {verdict}" if verdict else "Not all results are judged"
        return f"{opening}: {figure} is {greedy} for greedy, and {chosen} under {diagnosis.rating}."
    if not gain.change:
        return f"Rated by {diagnosis.rating}, keeping alternatives leaves {figure} at {greedy}."
    if not gain.is_clear:
        return (
            f"Keeping alternatives moves {figure} from {greedy} to {chosen}, which could be chance."
        )
    verb = "raises" if gain.change > 0 else "lowers"
    harm = "does harm: it " if gain.is_loss(metric) else ""
    return f"Keeping alternatives {harm}{verb} {figure} from {greedy} to {chosen}."


def _better_rating(diagnosis: Diagnosis) -> Iterator[str]:
    if better := diagnosis.recommendation:
        figure = diagnosis.criterion.metric.text(better.gain.after)
        yield f"The rating {better.rating} does better, with {figure} on held-out texts."


def _what_the_trees_hold(diagnosis: Diagnosis) -> str:
    metric, lost = diagnosis.criterion.metric, diagnosis.lost
    is_open = Loss.NOT_JUDGED.label in lost
    if is_adaptive(diagnosis.dataset):
        bound = "a lower" if metric.higher_is_better else "an upper"
        best = metric.text(diagnosis.best)
        return (
            f"Adaptive keeps its trees narrow, so their best reachable, {best}, is {bound} bound."
        )
    if diagnosis.best == diagnosis.chosen:
        return f"The {'judged paths' if is_open else 'trees'} hold nothing better."
    sentence = best_reachable_sentence(metric, diagnosis.best, at_least=is_open)
    if diagnosis.by_luck is None:
        return sentence
    return f"{sentence[:-1]}, and would hold {metric.text(diagnosis.by_luck)} by luck."


def best_reachable_sentence(metric: Metric, best: float, *, at_least: bool = False) -> str:
    if metric.higher_is_better:
        return f"The trees hold {'at least ' if at_least else ''}{metric.text(best)}."
    return f"The best paths bring it down to {metric.text(best)}."


def _blame(diagnosis: Diagnosis) -> Iterator[str]:
    errors = sum(diagnosis.first_wrong.values())
    if errors:
        stages = diagnosis.on_right_input
        worst = max(stages, key=diagnosis.first_wrong.__getitem__)
        share = f"{diagnosis.first_wrong[worst]:,} of its {counted(errors, 'error')}"
        yield f"Greedy first goes wrong in {worst} in {share}."
        name, last = list(stages.items())[-1]
        if last.texts:
            yield f"On right input, {name} is right in {100 * last.right / last.texts:.1f} %."


def _what_else_would_help(diagnosis: Diagnosis) -> Iterator[str]:
    outcomes, metric = diagnosis.outcomes, diagnosis.criterion.metric
    is_known = diagnosis.text_outcomes != TextOutcome.UNJUDGED
    if missed := (
        is_known & (outcomes.gain(outcomes.chosen.counts, outcomes.best.counts) > 0)
    ).sum():
        kind = "right" if metric.is_all_or_nothing else "better"
        yield f"In {counted(missed, 'text')}, a {kind} path is there but is not rated first."
    if unexplored := diagnosis.lost.get(Loss.NOT_EXPLORED.label):
        yield f"In {counted(unexplored, 'text')}, a right hypothesis is offered but not explored."
    if len(diagnosis.ratings) > 1 and not diagnosis.recommendation:
        yield f"Of the best ratings, none can be told apart from {diagnosis.rating}."
    for other in diagnosis.gains_elsewhere:
        theirs = other.criterion.metric
        change = f"from {theirs.text(other.greedy)} to {theirs.text(other.chosen)}"
        yield f"It also matters {in_layer(other)}, where {theirs.title} goes {change}."


def _what_is_counted(diagnosis: Diagnosis) -> Iterator[str]:
    yield from about_the_texts(diagnosis.dataset)
    yield from sample_sentences(diagnosis)
    yield from diagnosis_notes(diagnosis)
    greedy, chosen = diagnosis.unjudged.values()
    if greedy or chosen:
        yield (
            f"Of greedy's results {greedy:,} and of the chosen ones {chosen:,} are unjudged, so a "
            "figure ranges from all of them wrong to all right."
        )
    if failed := int((diagnosis.outcomes.failed & diagnosis.counted).sum()):
        yield f"In {counted(failed, 'text')} the system gave nothing, which counts as wrong."
    if outside := diagnosis.dataset.references_without_text:
        yield f"{counted(outside, 'reference has', 'references have')} no text, and cannot count."
    if signature := metric_signature(diagnosis):
        yield f"The signature in sacrebleu is {signature}."


def metric_signature(diagnosis: Diagnosis) -> str | None:
    criterion, dataset = diagnosis.criterion, diagnosis.dataset
    if criterion.metric.signature is None:
        return None
    ids = (dataset.ids[run] for run in np.flatnonzero(diagnosis.counted).tolist())
    counts = {len(criterion.references_of(dataset, text_id)) or 1 for text_id in ids}
    signature = criterion.metric.signature(counts.pop() if len(counts) == 1 else -1)
    return f"{signature}, on normalised text" if criterion.normalise else signature


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def change_sentence(
    metric: Metric, gain: Comparison, better: str, worse: str, among: Diagnosis | None = None
) -> str:
    """The change with its interval and test, and how many texts are `better` and `worse`.

    `among` says how the texts are grouped.
    """
    groups = among.grouping.phrase(among.counted) if among else ""
    texts = counted(gain.texts, "text") + (f" in {groups}" if groups else "")
    if not gain.better and not gain.worse and not gain.change:
        return f"Of {texts}, none is {better} and none {worse}."
    change, low, high = (metric.number(x, signed=True) for x in (gain.change, gain.low, gain.high))
    unit = " points" if metric.shown_times != 1 else ""
    test = "" if math.isnan(gain.low) else f" (95 % interval {low} to {high}, {p_text(gain.p)})"
    sentence = (
        f"A change of {change}{unit}{test} on {texts}: "
        f"{gain.better:,} {better}, {gain.worse:,} {worse}."
    )
    if among and groups and among.grouping.count(among.counted) < _FEWEST_TESTABLE_GROUPS:
        return f"{sentence} So few groups cannot show that a change holds for others."
    return sentence


def cautions(diagnosis: Diagnosis, normalising: str = "--normalise") -> list[str]:
    """What a reader should know about the gold. `normalising` names the way to ignore spelling."""
    dataset, coverage = diagnosis.dataset, diagnosis.dataset.judgments.coverage
    said = [*dataset.judgments.cautions]
    if coverage and recall_is_unknown(dataset):
        said.append(coverage.sentence)
    if diagnosis.has_figures:
        if without := [dataset.ids[n] for n in np.flatnonzero(diagnosis.without_gold).tolist()]:
            said.append(
                f"Left out {counted(len(without), 'text')} without gold: {listed(without)}."
            )
        said.append(_spelling_caution(diagnosis, normalising))
    return list(filter(None, said))


def _spelling_caution(diagnosis: Diagnosis, option: str) -> str:
    """A sentence if case and punctuation decide much of greedy's figure, and otherwise ""."""
    dataset, criterion, metric = diagnosis.dataset, diagnosis.criterion, diagnosis.criterion.metric
    texts = dataset.references.layers.get(dataset.layers[criterion.depth_in(dataset)], {})
    is_literal = (
        metric.count_words or metric.name == "accuracy"
    ) and metric.name not in _SQUAD_METRICS
    judged = [n for n in np.flatnonzero(diagnosis.counted).tolist() if dataset.ids[n] in texts]
    if dataset.judgments and not metric.count_words:  # a judgment overrules the references
        keys = [key for block in dataset.blocks for key in block.keys]
        judged = [n for n in judged if not dataset.judgments.with_origins(keys[n])]
    if criterion.normalise or not judged or not is_literal:
        return ""
    sample, greedy = judged[:: len(judged) // _SAMPLED_TEXTS + 1], diagnosis.outcomes.greedy
    values = greedy.value[sample].tolist()
    references = [criterion.references_of(dataset, dataset.ids[n]) for n in sample]
    if metric.count_words:
        normalising = replace(criterion, normalise=True)
        counts = count_words(values, references, np.arange(len(sample)), normalising)
    else:
        pairs = zip(values, references, strict=True)
        counts = as_mean(
            [normalised_value(x) in map(normalised_value, right) for x, right in pairs]
        )
    now, then = metric.figure_over(greedy.counts[sample]), metric.figure_over(counts)
    if abs(then - now) * metric.shown_times < _NOTABLE_POINTS:
        return ""
    about = "about " if len(sample) < len(judged) else ""
    return (
        f"Case and punctuation matter here: without them ({option}), greedy's {metric.title} "
        f"is {about}{metric.text(then)}, not {metric.text(now)}."
    )


def inferred_scales(dataset: Dataset) -> str:
    """How undeclared confidences were read, in a sentence; empty if all were declared."""
    block = dataset.blocks[0]
    inferred = block.provenance.parameters.get(INFERRED) or ()
    layers = [layer for layer in block.trees.layers if layer.name in inferred]
    kinds = {"probability": "probabilities", "score": "scores that add up"}
    parts = [
        f"{listed(names)} as {kind}"
        for scale, kind in kinds.items()
        if (names := [layer.name for layer in layers if layer.scale == scale])
    ]
    return f"Undeclared confidences are read in {', and in '.join(parts)}." if parts else ""
