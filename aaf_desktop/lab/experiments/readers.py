"""The dataset readers by name. A new one is one more line in `READERS`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from aaf_desktop.agents.qa.entries import Article, QaEntry
from aaf_desktop.agents.qa.squad import read_squad
from aaf_desktop.lab.experiments import plain_tables, public_datasets


@dataclass(frozen=True)
class DatasetReader:
    """Both functions take the dataset's file or folder. Articles are read only for retrieval."""

    entries: Callable[[Path], Iterable[QaEntry]]
    articles: Callable[[Path], Iterable[Article]] | None = None


def _squad_entries(path: Path) -> Iterator[QaEntry]:
    return (entry for _, entries in read_squad(path) for entry in entries)


def _squad_articles(path: Path) -> Iterator[Article]:
    return (article for article, _ in read_squad(path))


_PLAIN = DatasetReader(plain_tables.read_plain, plain_tables.plain_articles)

READERS = {
    "CSV": _PLAIN,
    "JSONL": _PLAIN,
    "SQUAD": DatasetReader(_squad_entries, _squad_articles),
    "UIUC": DatasetReader(public_datasets.read_uiuc),
    "UIUCLabels": DatasetReader(public_datasets.read_uiuc_labels),
    "QAChave": DatasetReader(public_datasets.read_chave),
    "WikiPassageQA": DatasetReader(
        public_datasets.read_wiki_passages, public_datasets.wiki_articles
    ),
    "Antique": DatasetReader(public_datasets.read_antique, public_datasets.antique_articles),
}
