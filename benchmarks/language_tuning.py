"""Fits the language pipeline's weights, and says what they are worth on unseen documents.

    python -m benchmarks.language_tuning [--write] DATA.xml [DATA.xml ...]

Each document is held out in turn: the sense weights are fitted on the others, and the rating that
does best on the others is applied to it. That is done for WordNet alone, with the sentence model,
and with the reader too. --write stores the held-out weights, which `aaf evaluate senses` uses.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from aaf_desktop.agents.language.assembly import LanguageAgents
from aaf_desktop.agents.language.senses import SenseWeights
from aaf_desktop.agents.language.word_reader import DEFAULT_READER
from aaf_desktop.basics.ragged import Flags, Floats, offsets_of, owners
from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.cli.console import print_tables
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.files.writing import write_text
from aaf_desktop.lab.senses.comparison import SenseComparison, compare
from aaf_desktop.lab.senses.corpus import SenseKey, Sentence, key_beside, read_corpus, read_key
from aaf_desktop.lab.senses.decisions import SenseDecision, decisions_of, nouns_of
from aaf_desktop.lab.senses.held_out import HELD_OUT, digest_of
from aaf_desktop.measuring.statistics.comparison import compare_means
from aaf_desktop.ratings.layer_ratings import Aggregate, Term, Weighted
from aaf_desktop.ratings.rating import Rating

CHOSEN = "chosen on the other documents"
RATINGS: list[Rating] = [
    Weighted(f"topics {topics}, ontologies {last}", (Term(), Term(topics), Term(last, "MAX")))
    for topics in (0.1, 0.25, 0.5, 1.0)
    for last in (0.02, 0.2)
]


Documents = dict[str, list[Sentence]]


class Example(NamedTuple):
    """The evidence for each sense of a noun, and which are right."""

    evidence: Floats
    right: Flags


def read_documents(paths: Sequence[Path]) -> tuple[Documents, SenseKey]:
    """Ids get their corpus's name in front, since all corpora use the same ones."""
    documents: Documents = {}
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
        for found in language.sense_agent(nouns_of(sentence)).candidates(sentence.text)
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

    best = minimize(loss, np.zeros(evidence.shape[1]), jac=True, method="L-BFGS-B", tol=1e-12).x
    return SenseWeights(*best.round(3).tolist())


def fit_without_each(
    documents: Documents, key: SenseKey, language: LanguageAgents
) -> dict[str, SenseWeights]:
    """By the document that is left out. Under "", none is."""
    examples = {
        name: [example for s in sentences for example in examples_of(s, key, language)]
        for name, sentences in documents.items()
    }
    return {
        name: fit([e for other, found in examples.items() if other != name for e in found])
        for name in (*documents, "")
    }


def row(name: str, found: SenseComparison) -> list[Cell]:
    f1 = found.f1
    return [name, f1["greedy"], f1["explored"], found.repaired, found.broken, found.p]


def decisions_by_rating(
    documents: Documents, key: SenseKey, language: LanguageAgents, weights: dict[str, SenseWeights]
) -> dict[str, list[list[SenseDecision]]]:
    ratings = [*RATINGS, language.rating, Aggregate()]
    decided: dict[Rating, dict[str, list[list[SenseDecision]]]] = {r: {} for r in ratings}
    for name, sentences in documents.items():
        runs = [explore(s.text, language.pipeline(nouns_of(s), weights[name])) for s in sentences]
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
    return {rating.name: pooled(rating) for rating in decided} | {CHOSEN: held_out}


def greedy_hits(sentences: list[list[SenseDecision]], key: SenseKey) -> Floats:
    return np.array([sum(d.greedy in key.get(d.id, ()) for d in s) for s in sentences], float)


def main(paths: Sequence[Path], *, write: bool) -> None:
    documents, key = read_documents(paths)
    weights: dict[str, dict[str, SenseWeights]] = {}
    hits: dict[str, Floats] = {}
    for model, reader in ((Path("none"), None), (None, "none"), (None, DEFAULT_READER)):
        language = LanguageAgents(model=model, reader=reader)
        fitted = weights[language.evidence] = fit_without_each(documents, key, language)
        decided = decisions_by_rating(documents, key, language, fitted)
        hits[language.evidence] = greedy_hits(decided[CHOSEN], key)
        rows = [row(name, compare(sentences, key)) for name, sentences in decided.items()]
        title = f"{language.evidence}: {len(key)} nouns of {len(documents)} held-out documents"
        columns = ["Rating", "Greedy F1", "Explored F1", "Repaired", "Broken", "p"]
        print_tables([Table("ratings", title, columns, rows, digits=2)])
    gain, points = compare_means(hits["model"], hits["reader"]), 100 * len(hits["model"]) / len(key)
    ends = (hits["reader"] - hits["model"]).mean(), gain.low, gain.high
    print("The reader gains {:.1f} points ({:.1f} to {:.1f}).".format(*np.multiply(ends, points)))
    for evidence, fitted in weights.items():
        print(f"Fitted on all, {evidence}: {fitted['']}")
    if write:
        held_out = {
            name: {
                "sentences": [digest_of(sentence.text) for sentence in sentences],
                "weights": {evidence: fitted[name] for evidence, fitted in weights.items()},
            }
            for name, sentences in documents.items()
        }
        lines = (f"{json.dumps(name)}: {json.dumps(known)}" for name, known in held_out.items())
        write_text(HELD_OUT, "{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    corpora = [Path(argument) for argument in sys.argv[1:] if argument != "--write"]
    main(corpora or sys.exit(__doc__), write="--write" in sys.argv)
