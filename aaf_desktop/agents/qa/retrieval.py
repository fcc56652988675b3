"""BM25 search over articles, in memory."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from aaf_desktop.agents.qa.entries import Article
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.ratings.ordering import best_first


@dataclass(frozen=True)
class Bm25:
    """bm25s's defaults. Without `stopwords`, its short English list is left out."""

    k1: float = 1.5
    b: float = 0.75
    token_pattern: str = r"(?u)\b\w\w+\b"
    stopwords: Collection[str] | None = None

    def tokenize(self, texts: Any, *, ids: bool) -> Any:
        import bm25s

        return bm25s.tokenize(
            texts,
            token_pattern=self.token_pattern,
            stopwords="en" if self.stopwords is None else list(self.stopwords),
            return_ids=ids,
            show_progress=False,
        )


class PassageIndex:
    def __init__(
        self, articles: Sequence[Article], settings: Bm25 | None = None, progress: Progress = quiet
    ) -> None:
        import bm25s

        def texts() -> Iterator[str]:
            for done, article in enumerate(articles):
                if done % 500 == 0:
                    progress("Indexing the articles", done, len(articles))
                yield article.searched

        self._settings = settings or Bm25()
        tokens = self._settings.tokenize(texts(), ids=True)
        if not tokens.vocab:
            raise AafError("the articles hold no words to search for")
        self._scorer = bm25s.BM25(k1=self._settings.k1, b=self._settings.b)
        self._scorer.index(tokens, show_progress=False)

    def search(self, query: str, top: int) -> list[tuple[int, float]]:
        """Position and score of the best articles that share a word. Ties keep their order."""
        words = self._settings.tokenize([query], ids=False)[0]
        if not words:
            return []
        scores = self._scorer.get_scores(words)
        return [(int(n), float(scores[n])) for n in best_first(scores, top) if scores[n] > 0]
