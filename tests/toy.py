"""A small pipeline with known answers, shaped like the language pipeline."""

from aaf_desktop.exploring.agent import agent
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet

SENSES = {
    "bass": {"singer": 0.5, "fish": 0.4, "guitar": 0.1},
    "table": {"furniture": 0.8, "chart": 0.2},
    "bat": {"animal": 0.6, "club": 0.3, "racket": 0.1},
}
TOPICS = {
    "food": {"fish": 0.9, "furniture": 0.6},
    "music": {"singer": 0.4, "guitar": 0.7},
    "home": {"furniture": 0.5, "animal": 0.1},
    "sport": {"club": 0.6, "racket": 0.8, "chart": 0.1},
    "science": {"chart": 0.3, "animal": 0.4, "fish": 0.2},
}
PLACES = {"kitchen": {"food", "home"}, "stage": {"music"}, "field": {"sport", "science"}}
TEXT = "bring the bass from the table"


@agent(name="Senses")
def senses(text):
    found, start = [], 0
    for word in text.split(" "):
        if word.lower() in SENSES:
            rivals = tuple(
                Hypothesis(f"{word.lower()} ({sense})", confidence, f"a kind of {sense}", sense)
                for sense, confidence in SENSES[word.lower()].items()
            )
            found.append(HypothesisSet(rivals, word, word, (start, start + len(word))))
        start += len(word) + 1
    return found


@agent(name="Topics")
def topics(senses):
    scores = {name: sum(ties.get(h.ref, 0.0) for h in senses) for name, ties in TOPICS.items()}
    return HypothesisSet(scores, "Topics", only_one=False)


@agent(name="Places")
def places(topics):
    scores = {
        name: sum(h.confidence for h in topics if h.value in fit) for name, fit in PLACES.items()
    }
    return HypothesisSet(scores, "Places", only_one=False)


PIPELINE = Pipeline([senses, topics, places], name="toy")


def toy_run(text=TEXT, preset="full", text_id=None):
    return explore(text, PIPELINE, Plan(preset), text_id=text_id)


def content(run):
    """All that a run says about its text, in a form that can be compared."""

    def below(entry):
        return repr((entry.id, entry.note, entry.sets, entry.chosen)), [*map(below, entry.children)]

    return run.text, [(layer.name, layer.scale) for layer in run.layers], below(run.root)
