"""The built-in agents know only English, and say so when a text is in another language."""

from __future__ import annotations

import logging
import re
import unicodedata

from aaf_desktop.agents.stop_words import LANGUAGES, stop_words

_ONLY_ENGLISH = frozenset({"the", "and", "with", "which", "what", "you"})
_QUESTION_WORDS = {  # the lists of stop words lack these
    "german": "wer wen wem wessen wann warum wieso weshalb woher wohin womit wodurch viele",
    "french": "quel quelle quels quelles quand où combien pourquoi",
    "spanish": "quién quiénes cuál cuáles cuándo dónde cómo cuánto cuántos cuántas",
    "portuguese": "quais onde quanto quantos quantas",
}

_log = logging.getLogger(__name__)


def looks_foreign(text: str) -> bool:
    """Whether most letters are not Latin, or another language's small words outnumber English's."""
    if not text.isascii():
        names = [unicodedata.name(letter, "") for letter in text if letter.isalpha()]
        if sum(name.startswith("LATIN") for name in names) * 2 < len(names):
            return True
    written = re.findall(r"[^\W\d_]{2,}", text)
    if _ONLY_ENGLISH.intersection(written):  # spares most texts the loading of the lists
        return False
    # A capital within the text marks a name, such as Los Angeles or The Hobbit.
    words = {word.lower() for n, word in enumerate(written) if not n or word.islower()}
    english = len(words & stop_words("english"))
    if "?" not in text:  # unlike a question, a note such as "open door" needs no small word
        english = max(english, 1)
    for language in LANGUAGES:
        own = stop_words(language).union(_QUESTION_WORDS.get(language, "").split())
        if len(words & own) > english:
            return True
    return False


def warn_unless_english(text: str) -> None:
    """The notice is the same for every text, so that a batch shows it once."""
    if looks_foreign(text):
        _log.warning(
            "A text does not look English. The built-in agents and their default models know only "
            "English, so its results cannot be trusted."
        )
