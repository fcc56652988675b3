"""The example's retriever: BM25 over the sentences of a SQuAD file."""

import json
import re
from pathlib import Path

import bm25s
import numpy as np

from aaf_desktop import NoHypotheses


def words(texts):
    return bm25s.tokenize(texts, return_ids=False, show_progress=False)


class Retriever:
    requires, provides, scale = ("text", "rewrite"), "sentence", "probability"

    def __init__(self, corpus, top=2):
        articles = json.loads((Path(__file__).parent / corpus).read_text("utf-8"))["data"]
        self.sentences = [
            sentence
            for article in articles
            for paragraph in article["paragraphs"]
            for sentence in re.split(r"(?<=[.!?])\s+(?=[A-Z])", paragraph["context"])
        ]
        self.top = top
        self.depends_on = {"the corpus": self.sentences, "the search": [top, Retriever]}
        self.index = bm25s.BM25()
        self.index.index(words(self.sentences), show_progress=False)

    def __call__(self, text, rewrite):
        """The rewrite adds to the question's words, so a poor one does not lose them."""
        query = words([f"{text} {text} {rewrite.value}"])[0]
        scores = self.index.get_scores(query) / 2 if query else np.zeros(1)
        if not scores.any():
            return NoHypotheses("No sentence shares a word with the question.")
        best = np.argsort(-scores, kind="stable")[: self.top]
        odds = np.exp(scores[best] - scores.max())
        return [
            (self.sentences[n], share) for n, share in zip(best, odds / odds.sum(), strict=True)
        ]
