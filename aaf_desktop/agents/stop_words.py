"""The small words of fourteen languages."""

from __future__ import annotations

from functools import cache

LANGUAGES = (
    *("english", "portuguese", "spanish", "chinese", "danish", "dutch", "french", "german"),
    *("italian", "korean", "norwegian", "russian", "swedish", "turkish"),
)


@cache
def stop_words(language: str) -> frozenset[str]:
    """bm25s's full list for one of `LANGUAGES`."""
    from bm25s import stopwords

    name = "EN_PLUS" if language == "english" else language.upper()
    return frozenset(getattr(stopwords, f"STOPWORDS_{name}"))
