"""The four agents that turn a question into a tree: type, passage, answer and reply.

The JOINT rating adds their confidences up to a path's log-probability, but for a constant.
"""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from aaf_desktop.agents.encoder import Encoder
from aaf_desktop.agents.english import warn_unless_english
from aaf_desktop.agents.qa.entries import Article
from aaf_desktop.agents.qa.question_types import TYPES, misfits, question_types
from aaf_desktop.agents.qa.reader import AnswerSpan
from aaf_desktop.agents.qa.retrieval import PassageIndex
from aaf_desktop.agents.qa.sentences import coverage, sentence_around, sentence_spans
from aaf_desktop.basics.version import __version__
from aaf_desktop.exploring.agent import Agent, NoHypotheses, SelectedHypotheses, agent
from aaf_desktop.metrics.word_metrics import answer_tokens
from aaf_desktop.trees.hypothesis import Hypothesis, ranked

TYPE, PASSAGE, ANSWER, REPLY = range(4)
"""The layers' depths."""

PASSAGES, ANSWERS = 5, 5

_STRAY = re.compile(r"\A[.,;:)]*\s+")  # the end of what precedes a span

Hypotheses = Sequence[Hypothesis] | NoHypotheses


@dataclass(frozen=True)
class QaWeights:
    """How scores become confidences; benchmarks/qa_answers.py fits them.

    Passages share a softmax over `retrieval` × BM25. An answer's log-odds are
    `score` × its score + `bias`, less `misfit` if it does not look like the type. A reply loses
    `support` in log-probability for the share of the question that its sentence leaves out.
    """

    retrieval: float
    score: float
    bias: float
    misfit: float
    support: float


SPAN_WEIGHTS = QaWeights(retrieval=2.04, score=0.67, bias=-11.19, misfit=0.5, support=0.5)
SENTENCE_WEIGHTS = QaWeights(retrieval=0.83, score=7.45, bias=-5.69, misfit=2.36, support=5.33)
WORD_WEIGHTS = QaWeights(retrieval=1.05, score=3.53, bias=-3.6, misfit=2.17, support=4.69)


@dataclass(frozen=True)
class Extractor:
    """Finds candidate answers to a question in a passage. `model` is recorded in the runs."""

    spans: Callable[[str, str], Sequence[AnswerSpan]]
    weights: QaWeights
    model: str | None = None
    whole_sentences: bool = False


def sentence_extractor(encoder: Encoder | None) -> Extractor:
    """Every sentence is a candidate, scored by its meaning or, without a model, by its words."""
    embed = lru_cache(maxsize=20_000)(encoder.embed) if encoder else None

    def similarity(question: str, sentence: str) -> float:
        return float(embed(question) @ embed(sentence)) if embed else coverage(question, sentence)

    def spans(question: str, passage: str) -> list[AnswerSpan]:
        return [
            AnswerSpan(a, b, similarity(question, passage[a:b])) for a, b in sentence_spans(passage)
        ]

    if encoder:
        return Extractor(spans, SENTENCE_WEIGHTS, encoder.name, whole_sentences=True)
    return Extractor(spans, WORD_WEIGHTS, whole_sentences=True)


def qa_agents(
    articles: Sequence[Article], index: PassageIndex, extractor: Extractor
) -> list[Agent]:
    weights = extractor.weights
    spans = lru_cache(maxsize=256)(extractor.spans)  # every type asks for the same ones

    def answer_type(text: str) -> Hypotheses:
        warn_unless_english(text)
        return [Hypothesis(kind, p, TYPES[kind]) for kind, p in question_types(text).items()]

    def passage(text: str) -> Hypotheses:
        hits = index.search(text, PASSAGES)
        if not hits:
            return NoHypotheses("No passage of the corpus shares a word with the question.")
        odds = [math.exp(weights.retrieval * (score - hits[0][1])) for _, score in hits]
        return [
            Hypothesis(articles[n].name, share / sum(odds), articles[n].text, str(n))
            for (n, _), share in zip(hits, odds, strict=True)
        ]

    def answer(
        text: str, answer_type: SelectedHypotheses, passage: SelectedHypotheses
    ) -> Hypotheses:
        found = []
        for source in passage:
            body = articles[int(source.ref)].text
            for start, end, score in spans(text, body):
                value = _STRAY.sub("", body[start:end])
                start = end - len(value)
                logit = weights.bias + weights.score * score
                if misfits(answer_type.value, value):
                    logit -= weights.misfit
                context = "" if extractor.whole_sentences else sentence_around(body, start, end)
                if value:
                    found.append(Hypothesis(value, logit, context, source.ref))
        best: dict[tuple[str, ...], Hypothesis] = {}
        for candidate in ranked(found):
            best.setdefault(tuple(answer_tokens(candidate.value)), candidate)
        return list(best.values())[:ANSWERS] or NoHypotheses("There is no passage to answer from.")

    def reply(text: str, answer: SelectedHypotheses) -> Hypotheses:
        replies = []
        for given in answer:
            article, sentence = articles[int(given.ref)], given.description or given.value
            phrased = (
                f"According to {article.name}: “{sentence}”"
                if extractor.whole_sentences
                else f"The answer is “{given.value}”, according to {article.name}: “{sentence}”"
            )
            missing = 1 - coverage(text, f"{article.title} {sentence}")
            replies.append(
                Hypothesis(phrased, math.exp(-weights.support * missing), "", given.value)
            )
        return replies or NoHypotheses("There is no answer to phrase.")

    corpus = hashlib.sha256()
    for article in articles:
        corpus.update("\0".join([*article, ""]).encode(errors="surrogatepass"))
    for step in (answer_type, passage, answer, reply):
        vars(step)["depends_on"] = {
            "the corpus": corpus.hexdigest(),
            "the model": extractor,
            "the version of AAF Desktop": __version__,
        }
    return [
        agent(answer_type, name="Type", scale="probability"),
        agent(passage, name="Passage", scale="probability"),
        agent(answer, name="Answer", scale="log-probability"),
        agent(reply, name="Reply", scale="probability"),
    ]
