"""Fits the language pipeline's weights, and says what they are worth on unseen documents.

    python -m benchmarks.language_tuning DATA.xml [DATA.xml ...]

Each document is held out in turn: the sense weights are fitted on the others, and the rating that
does best on the others is applied to it. With AAF_MODEL=none it tunes for WordNet alone.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from aaf_desktop.agents.language.assembly import LanguageAgents
from aaf_desktop.agents.language.senses import SenseAgent, SenseWeights
from aaf_desktop.basics.ragged import Flags, Floats, offsets_of, owners
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.cli.console import print_tables
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.lab.senses.comparison import SenseComparison, compare
from aaf_desktop.lab.senses.corpus import SenseKey, Sentence, key_beside, read_corpus, read_key
from aaf_desktop.lab.senses.decisions import SenseDecision, decisions_of, nouns_of
from aaf_desktop.ratings.layer_ratings import Aggregate, Term, Weighted
from aaf_desktop.ratings.rating import Rating

RATINGS: list[Rating] = [
    Weighted(f"topics {topics}, ontologies {last}", (Term(), Term(topics), Term(last, "MAX")))
    for topics in (0.1, 0.25, 0.5, 1.0)
    for last in (0.02, 0.2)
]


class Example(NamedTuple):
    """The evidence for each sense of a noun, and which are right."""

    evidence: Floats
    right: Flags


def read_documents(paths: Sequence[Path]) -> tuple[dict[str, list[Sentence]], SenseKey]:
    """Ids get their corpus's name in front, since all corpora use the same ones."""
    documents: dict[str, list[Sentence]] = {}
    key: dict[str, frozenset[str]] = {}
    for path in paths:
        sentences = read_corpus(path)
        own = read_key(key_beside(path) or sys.exit(f"No key lies beside {path}."), sentences)
        key |= {f"{path.name}/{name}": senses for name, senses in own.items()}
        for sentence in sentences:
            targets = tuple(t._replace(id=f"{path.name}/{t.id}") for t in sentence.targets)
            document = f"{path.name}/{sentence.id.partition('.')[0]}"
            documents.setdefault(document, []).append(sentence._replace(targets=targets))
    return documents, key


def examples_of(sentence: Sentence, key: SenseKey, language: LanguageAgents) -> list[Example]:
    right = {target.span: key.get(target.id, ()) for target in sentence.targets}
    examples = (
        Example(found.evidence, np.array([s.key in right[found.noun.span] for s in found.senses]))
        for found in SenseAgent(language.meanings, nouns_of(sentence)).candidates(sentence.text)
    )
    return [example for example in examples if example.right.any()]


def fit(examples: Sequence[Example]) -> SenseWeights:
    """The weights under which the right senses are most likely: a conditional logit."""
    evidence = np.concatenate([example.evidence for example in examples])
    right = np.concatenate([example.right for example in examples])
    noun = owners(offsets_of(np.array([len(example.right) for example in examples])))

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(evidence @ weights)
        total, wanted = np.bincount(noun, odds), np.bincount(noun, odds * right)
        slope = evidence.T @ (odds / total[noun] - odds * right / wanted[noun])
        return float(np.log(total / wanted).sum()), slope

    return SenseWeights(*minimize(loss, np.zeros(evidence.shape[1]), jac=True, method="L-BFGS-B").x)


def row(name: str, found: SenseComparison) -> list[Cell]:
    f1 = found.f1
    return [name, f1["greedy"], f1["explored"], found.repaired, found.broken, found.p]


def main(paths: Sequence[Path]) -> None:
    language = LanguageAgents()
    documents, key = read_documents(paths)
    examples = {
        name: [example for s in sentences for example in examples_of(s, key, language)]
        for name, sentences in documents.items()
    }
    ratings = [*RATINGS, language.rating, Aggregate()]
    decided: dict[Rating, dict[str, list[list[SenseDecision]]]] = {r: {} for r in ratings}
    for name, sentences in documents.items():
        weights = fit([e for other, found in examples.items() if other != name for e in found])
        runs = [explore(s.text, language.pipeline(nouns_of(s), weights)) for s in sentences]
        for rating, by_document in decided.items():
            pairs = zip(sentences, runs, strict=True)
            by_document[name] = [decisions_of(sentence, run, rating) for sentence, run in pairs]

    def pooled(rating: Rating, without: str = "") -> list[list[SenseDecision]]:
        return [s for name, found in decided[rating].items() if name != without for s in found]

    def winner(without: str) -> Rating:
        def right(rating: Rating) -> int:
            return sum(d.explored in key.get(d.id, ()) for s in pooled(rating, without) for d in s)

        return max(RATINGS, key=right)

    held_out = [sentence for name in documents for sentence in decided[winner(name)][name]]
    rows = [row(rating.name, compare(pooled(rating), key)) for rating in decided]
    rows.append(row("chosen on the other documents", compare(held_out, key)))
    overall = fit([example for found in examples.values() for example in found])
    columns = ["Rating", "Greedy F1", "Explored F1", "Repaired", "Broken", "p"]
    print_tables(
        [
            Table(
                "ratings",
                f"{len(key)} nouns of {len(documents)} held-out documents",
                columns,
                rows,
                digits=2,
            ),
            Table(
                "weights", "Sense weights fitted on all", SenseWeights._fields, [overall], digits=2
            ),
        ]
    )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]] or sys.exit(__doc__))
