"""What the greedy and the explored pipeline decide for each noun of a sentence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aaf_desktop.agents.language.nouns import Noun, senses_of
from aaf_desktop.agents.language.wordnet import NOUN, lemma_of, load_wordnet
from aaf_desktop.agents.language.words import folded
from aaf_desktop.lab.senses.corpus import SenseKey, Sentence
from aaf_desktop.ratings.ordering import best_first
from aaf_desktop.ratings.rating import Rating, rate_paths
from aaf_desktop.trees.gold.judgments import Subject, Verdict, subject
from aaf_desktop.trees.hypothesis import HypothesisSet
from aaf_desktop.trees.run import Run


class SenseDecision(NamedTuple):
    """Sense keys for one noun. All are empty if WordNet does not know its lemma."""

    id: str
    first: str = ""
    greedy: str = ""
    explored: str = ""
    offered: tuple[str, ...] = ()


def nouns_of(sentence: Sentence) -> list[Noun]:
    """The corpus's own targets, with their lemmas in WordNet's spelling."""
    nouns = []
    for target in sentence.targets:
        lemma = lemma_of(folded(target.lemma))
        nouns.append(Noun(target.span, tuple(load_wordnet().base_forms(lemma, NOUN)[:1])))
    return nouns


def decisions_of(sentence: Sentence, run: Run, rating: Rating) -> list[SenseDecision]:
    """The first path of a beam is the greedy one, and the best rated is the explored one."""
    best = int(best_first(rate_paths(run, rating), 1)[0])
    offered = _by_span(run.root.sets)
    chosen = [_by_span(run.path(number).result_sets[0]) for number in (0, best)]
    decisions = []
    for target, noun in zip(sentence.targets, nouns_of(sentence), strict=True):
        keys = [sense.key for sense in senses_of(noun)]
        if not keys:
            decisions.append(SenseDecision(target.id))
            continue
        own = offered[target.span]
        # One decision holds for all occurrences of a word, even where their lemmas differ.
        greedy, explored = (
            key if (key := path[target.span][0]) in keys else own[0] for path in chosen
        )
        decisions.append(SenseDecision(target.id, keys[0], greedy, explored, own))
    return decisions


def _by_span(sets: Iterable[HypothesisSet]) -> dict[tuple[int, int] | None, tuple[str, ...]]:
    return {s.span: tuple(hypothesis.ref for hypothesis in s.hypotheses) for s in sets}


def verdicts_of(sentence: Sentence, run: Run, key: SenseKey) -> dict[Subject, Verdict]:
    """The key as judgments of the offered senses.

    A judgment holds for a word wherever it occurs, so a sense that is right for only some of its
    occurrences is rather correct.
    """
    right: dict[str, list[frozenset[str]]] = {}
    for target in sentence.targets:
        if target.id in key:
            right.setdefault(sentence.text[slice(*target.span)].casefold(), []).append(
                key[target.id]
            )
    return {
        subject(0, offered.word, hypothesis.value): _verdict(hypothesis.ref, occurrences)
        for offered in run.root.sets
        if (occurrences := right.get((offered.word or "").casefold()))
        for hypothesis in offered.hypotheses
    }


def _verdict(sense: str, occurrences: Sequence[frozenset[str]]) -> Verdict:
    hits = [sense in right for right in occurrences]
    return Verdict.CORRECT if all(hits) else Verdict.RATHER_CORRECT if any(hits) else Verdict.WRONG
