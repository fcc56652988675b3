"""The QA pipeline, put together from a corpus and the best models at hand."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from aaf_desktop.agents.encoder import load_encoder
from aaf_desktop.agents.qa.agents import SPAN_WEIGHTS, Extractor, qa_agents, sentence_extractor
from aaf_desktop.agents.qa.corpus import SAMPLE_CORPUS, Corpus, read_corpus
from aaf_desktop.agents.qa.gold import DatasetGold
from aaf_desktop.agents.qa.reader import load_reader
from aaf_desktop.agents.qa.retrieval import PassageIndex
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.exploring.pipeline import Pipeline


def pipeline(
    *,
    corpus: Path | None = None,
    model: Path | None = None,
    reader: str | None = None,
    progress: Progress = quiet,
) -> Pipeline:
    """Answers questions from `corpus`: a SQuAD file or text files, by default the sample.

    `reader` is an extractive model's name or folder. With "none", or without the `reader` extra,
    answers are whole sentences, ranked by the sentence model in `model`.
    """
    texts = read_corpus(Path(corpus or SAMPLE_CORPUS), progress)
    extractor = load_extractor(model, reader, progress)
    # Recorded so that the run can be extended later, from any folder and with the same models.
    given = {"corpus": corpus, "model": model, "reader": reader}
    options = {
        name: str(Path(value).resolve() if Path(value).exists() else value)
        for name, value in given.items()
        if value
    }
    if extractor.whole_sentences:
        options["reader"] = "none"
    return assemble(texts, extractor, progress, options)


def load_extractor(model: Path | None, reader: str | None, progress: Progress = quiet) -> Extractor:
    if found := load_reader(reader, progress):
        return Extractor(found.spans, SPAN_WEIGHTS, found.name)
    return sentence_extractor(load_encoder(Path(model) if model else None, progress=progress))


def assemble(
    corpus: Corpus,
    extractor: Extractor,
    progress: Progress = quiet,
    options: Mapping[str, str] | None = None,
) -> Pipeline:
    agents = qa_agents(corpus.articles, PassageIndex(corpus.articles, progress=progress), extractor)
    gold = DatasetGold(corpus.entries, whole_sentences=extractor.whole_sentences)
    return Pipeline(
        agents,
        name="qa",
        model=extractor.model,
        options=options,
        gold=gold if corpus.entries else None,
    )
