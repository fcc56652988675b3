"""What a task can do. A new technique is one function, and one more line in `TECHNIQUES`."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from aaf_desktop.agents.qa.entries import Article
from aaf_desktop.agents.qa.question_types import question_types
from aaf_desktop.agents.qa.retrieval import Bm25, PassageIndex
from aaf_desktop.agents.stop_words import stop_words
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.files.decoding import read_lines

Predict = Callable[[Sequence[str]], Sequence[Any]]
"""From texts to one output each: a text, a label, or article names with the best first."""

StopWords = str | Path
"""A language, "none", or a file with one word to a line."""

_TOKEN = re.compile(r"\w+(?:-\w+)*|[^\w\s]")
_FIRST_WORDS = {
    "quem": "PERSON",
    "onde": "LOCATION",
    "que": "OBJECT",
    "quantos": "MEASURE",
    "como": "MANNER",
    "quando": "TIME",
}


@dataclass(frozen=True)
class TrainingMaterial:
    """What a technique is made from: the fold's training set, and the dataset's articles."""

    texts: Sequence[str] = ()
    labels: Sequence[str] = ()
    articles: Sequence[Article] = ()
    progress: Progress = quiet


@dataclass(frozen=True)
class Technique:
    """`make` takes a `TrainingMaterial`, and the task's parameters as keywords with defaults.

    One that `learns` is made anew for each fold. One that `retrieves` is given the articles, and
    puts out rankings.
    """

    task: str
    make: Callable[..., Predict]
    learns: bool = False
    retrieves: bool = False

    @property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.make, eval_str=True).parameters.items())[1:])


def _listed(stopwords: StopWords) -> Collection[str]:
    if isinstance(stopwords, Path):
        return {word for _, word in read_lines(stopwords)}
    return () if stopwords == "none" else stop_words(stopwords)


def without_stop_words(
    material: TrainingMaterial, *, stopwords: StopWords = "portuguese"
) -> Predict:
    """Capitals matter, so a question's opening word stays."""
    listed = _listed(stopwords)
    return lambda texts: [
        " ".join(token for token in _TOKEN.findall(text) if token not in listed) for text in texts
    ]


def by_rules(
    material: TrainingMaterial, *, language: Literal["portuguese", "english"] = "portuguese"
) -> Predict:
    """Portuguese goes by the first word; English by the QA pipeline's Type agent."""
    if language == "english":
        return lambda texts: [next(iter(question_types(text))) for text in texts]
    return lambda texts: [
        _FIRST_WORDS.get(first[0].lower(), "OTHER") if (first := _TOKEN.search(text)) else "OTHER"
        for text in texts
    ]


def linear_svc(material: TrainingMaterial, *, c: float = 1.0) -> Predict:
    from sklearn.svm import LinearSVC

    return _trained(LinearSVC(C=c, random_state=0), material)


def linear_svm(material: TrainingMaterial, *, c: float = 1.0) -> Predict:
    from sklearn.svm import SVC

    return _trained(SVC(kernel="linear", C=c), material)


def _trained(classifier: Any, material: TrainingMaterial) -> Predict:
    from sklearn.feature_extraction.text import TfidfVectorizer

    if len(set(material.labels)) < 2:
        raise AafError("a training set holds only one class, so there is nothing to learn")
    vectorizer = TfidfVectorizer()
    if not any(map(vectorizer.build_analyzer(), material.texts)):
        raise AafError("a training set holds no words")
    classifier.fit(vectorizer.fit_transform(material.texts), material.labels)
    return lambda texts: list(map(str, classifier.predict(vectorizer.transform(texts))))


def bm25(
    material: TrainingMaterial,
    *,
    top: int = 10,
    variant: Literal["default", "plain"] = "default",
    stopwords: StopWords | None = None,
) -> Predict:
    """The plain variant is close to Elasticsearch: k1 of 1.2, every word, no stop words."""
    listed = None if stopwords is None else _listed(stopwords)
    settings = (
        Bm25(k1=1.2, token_pattern=r"\w+", stopwords=listed or ())
        if variant == "plain"
        else Bm25(stopwords=listed)
    )
    articles = material.articles
    index = PassageIndex(articles, settings, material.progress)
    return lambda texts: [[articles[n].name for n, _ in index.search(text, top)] for text in texts]


_CLASSIFICATION = "answer_type_classification"

TECHNIQUES = {
    "StopWords": Technique("generate_query", without_stop_words),
    "RuleBased": Technique(_CLASSIFICATION, by_rules),
    "LinearSVC": Technique(_CLASSIFICATION, linear_svc, learns=True),
    "LinearSVM": Technique(_CLASSIFICATION, linear_svm, learns=True),
    "BM25": Technique("document_retrieval", bm25, retrieves=True),
}

ALIASES = {
    "nltkTokenizerWithoutStopWords": "StopWords",
    "LinearSVCQuestionClassification": "LinearSVC",
    "LinearSVMQuestionClassification": "LinearSVM",
    "LinearSVMLinearQuestionClassification": "LinearSVM",  # as its sample file has it
    "RetrievalBasedInformationRetrieval": "BM25",
}
"""The original's names."""
