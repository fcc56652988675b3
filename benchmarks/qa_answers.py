"""Fit the QA pipeline's weights on some SQuAD articles, and measure it on others.

    python benchmarks/qa_answers.py DEV-V2.0.json XQUAD.EN.json [--fit] [--spans CACHE.jsonl]

Every other article of the first file is for fitting. Neither file's test questions come from them.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_expit, log_softmax, logsumexp

from aaf_desktop.agents.qa.agents import PASSAGES, Extractor, QaWeights
from aaf_desktop.agents.qa.assembly import load_extractor
from aaf_desktop.agents.qa.corpus import Corpus, read_squad_corpus
from aaf_desktop.agents.qa.entries import QaEntry
from aaf_desktop.agents.qa.evaluation import answerable, compare_answers
from aaf_desktop.agents.qa.question_types import misfits, question_types
from aaf_desktop.agents.qa.reader import DEFAULT_READER, AnswerSpan
from aaf_desktop.agents.qa.retrieval import PassageIndex
from aaf_desktop.agents.qa.sentences import coverage, sentence_around
from aaf_desktop.agents.qa.squad import holds_answer
from aaf_desktop.basics.ragged import Floats
from aaf_desktop.cli.console import print_tables, progress_bar
from aaf_desktop.metrics.word_metrics import exact_match

QUESTIONS = 400
LEAST_MISFIT = 0.5  # a reader gains nothing from the type, which should still decide close calls
MODES: dict[str, tuple[Path | None, str]] = {
    "spans": (None, DEFAULT_READER),
    "sentences": (None, "none"),
    "words": (Path("none"), "none"),
}
Spans = Callable[[str, str], Sequence[AnswerSpan]]


def spread(corpus: Corpus, titles: set[str], *, inside: bool) -> list[QaEntry]:
    """Questions at even distances, from these articles or from all others."""
    title = {article.name: article.title for article in corpus.articles}
    pool = [q for q in answerable(corpus) if (title[q.indexed_article] in titles) == inside]
    count = min(QUESTIONS, len(pool))
    return [pool[n * len(pool) // count] for n in range(count)]


def cached(spans: Spans, path: Path) -> Spans:
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    known = {
        (q, p): [AnswerSpan(*span) for span in found] for q, p, found in map(json.loads, lines)
    }

    def look_up(question: str, passage: str) -> Sequence[AnswerSpan]:
        if (question, passage) not in known:
            found = known[question, passage] = list(spans(question, passage))
            with path.open("a", encoding="utf-8") as file:
                file.write(json.dumps([question, passage, found]) + "\n")
        return known[question, passage]

    return look_up


def candidates(corpus: Corpus, index: PassageIndex, asked: QaEntry, extractor: Extractor) -> Floats:
    """A row per candidate: BM25, score, misfit, the question's missing share, rightness."""
    kind, answers = next(iter(question_types(asked.question))), [a.text for a in asked.answers]
    is_right = holds_answer if extractor.whole_sentences else exact_match
    rows = []
    for n, bm25 in index.search(asked.question, PASSAGES):
        article = corpus.articles[n]
        for start, end, score in extractor.spans(asked.question, article.text):
            value, sentence = article.text[start:end], sentence_around(article.text, start, end)
            missing = 1 - coverage(asked.question, f"{article.title} {sentence}")
            rows.append([bm25, score, misfits(kind, value), missing, is_right(value, answers)])
    return np.array(rows, np.float64).reshape(-1, 5)


def fit(corpus: Corpus, questions: Sequence[QaEntry], extractor: Extractor) -> QaWeights:
    """Make the right paths as likely as can be, then calibrate the answers with the bias."""
    index = PassageIndex(corpus.articles)
    tables = [candidates(corpus, index, question, extractor) for question in questions]
    signs = np.array([1, 1, -1, -1])

    def path_loss(weights: Floats) -> float:
        paths = ((log_softmax(t[:, :4] @ (signs * weights)), t[:, 4] > 0) for t in solvable)
        return -float(sum(logsumexp(likelihoods[right]) for likelihoods, right in paths))

    solvable, rows = [table for table in tables if table[:, 4].any()], np.vstack(tables)
    fitted = minimize(
        path_loss, np.ones(4), bounds=[(low, None) for low in (0, 0, LEAST_MISFIT, 0)]
    )
    retrieval, score, misfit, support = fitted.x.round(2).tolist()
    logits, sides = score * rows[:, 1] - misfit * rows[:, 2], 2 * rows[:, 4] - 1
    bias = minimize_scalar(lambda bias: -log_expit((logits + bias) * sides).sum()).x
    return QaWeights(retrieval, score, round(float(bias), 2), misfit, support)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--mode", choices=MODES, default="spans")
    parser.add_argument("--fit", action="store_true", help="fit, and measure on the same questions")
    parser.add_argument(
        "--spans", type=Path, help="a file that keeps the model's work between runs"
    )
    options = parser.parse_args()
    corpora = [read_squad_corpus(file) for file in options.files]
    fitting = set(list(dict.fromkeys(article.title for article in corpora[0].articles))[::2])
    extractor = load_extractor(*MODES[options.mode])
    if options.spans:
        extractor = replace(extractor, spans=cached(extractor.spans, options.spans))
    for file, corpus in zip(options.files, corpora[:1] if options.fit else corpora, strict=False):
        questions = spread(corpus, fitting, inside=options.fit)
        if options.fit:
            extractor = replace(extractor, weights=fit(corpus, questions, extractor))
        with progress_bar() as progress:
            comparison = compare_answers(corpus, questions, extractor, progress=progress)
        print(file.name, extractor.weights)
        print_tables([comparison.table()])


if __name__ == "__main__":
    main()
