"""The three agents put together, with the rating that suits them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from aaf_desktop.agents.encoder import load_encoder
from aaf_desktop.agents.language.meanings import Meanings
from aaf_desktop.agents.language.nouns import Noun
from aaf_desktop.agents.language.ontologies import OntologyAgent
from aaf_desktop.agents.language.ontology_files import BUILT_IN, find_ontologies
from aaf_desktop.agents.language.readings import Readings
from aaf_desktop.agents.language.senses import WEIGHTS, SenseAgent, SenseWeights
from aaf_desktop.agents.language.subjects import PossibleTopics
from aaf_desktop.agents.language.topics import TopicAgent
from aaf_desktop.agents.language.word_reader import load_word_reader
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.ratings.layer_ratings import Term, Weighted


def _rating(topics: float) -> Weighted:
    return Weighted("COHERENCE", (Term(1.0), Term(topics), Term(0.02, "MAX")))


class LanguageAgents:
    """The loaded agents, from which pipelines are made at no further cost."""

    def __init__(
        self,
        ontologies: Path | None = None,
        model: Path | None = None,
        reader: str | None = None,
        progress: Progress = quiet,
    ) -> None:
        folder = Path(ontologies).expanduser() if ontologies else BUILT_IN
        find_ontologies(folder)  # a wrong folder is refused before anything slow starts
        encoder = load_encoder(model, progress=progress)
        word_reader = load_word_reader(reader, progress) if encoder or reader else None
        if word_reader and not encoder:
            remedy = "Leave the reader out, or name the sentence model's folder."
            raise AafError("the reader works only beside the sentence model", remedy=remedy)
        self.model = encoder.name if encoder else None
        self.reader = word_reader.name if word_reader else None
        self.models = " and ".join(filter(None, (self.model, self.reader))) or None
        self.rating = _rating(0.25 if encoder else 0.1)  # WordNet alone gives weaker topics
        self.meanings = Meanings(encoder, progress)
        self._readings = Readings(word_reader, self.meanings) if word_reader else None
        self.evidence = "reader" if word_reader else "model" if encoder else "wordnet"
        subjects = PossibleTopics(self.meanings, progress)
        self._later = (TopicAgent(subjects), OntologyAgent(folder, subjects, progress))
        given = {"ontologies": ontologies, "model": model}
        self._options = {key: _recorded(Path(path)) for key, path in given.items() if path}
        if self.reader:
            self._options["reader"] = self.reader

    def sense_agent(
        self, nouns: Sequence[Noun] | None = None, weights: SenseWeights | None = None
    ) -> SenseAgent:
        return SenseAgent(self.meanings, self._readings, weights or WEIGHTS[self.evidence], nouns)

    def pipeline(
        self, nouns: Sequence[Noun] | None = None, weights: SenseWeights | None = None
    ) -> Pipeline:
        """With `nouns`, it is for the one text in which they stand."""
        return Pipeline(
            [self.sense_agent(nouns, weights), *self._later],
            name="language",
            rating=self.rating,
            model=self.models,
            options=self._options,
        )


def _recorded(path: Path) -> str:
    """Absolute, so that a run finds its folders from anywhere; "none" is no folder."""
    folder = path.expanduser()
    return str(folder.resolve() if folder.is_dir() else path)


def pipeline(
    *,
    ontologies: Path | None = None,
    model: Path | None = None,
    reader: str | None = None,
    progress: Progress = quiet,
) -> Pipeline:
    """Senses, Topics and Ontologies. Both folders replace what the product brings along.

    With the `reader` extra, DistilBERT helps with the senses. `reader` is its folder, or "none".
    """
    return LanguageAgents(ontologies, model, reader, progress).pipeline()
