"""Pipelines whose answers are drawn from a seed, so that any number of trees can be tried."""

import random

import aaf_desktop as aaf
from aaf_desktop import Hypothesis, Pipeline, agent
from aaf_desktop.trees.gold.references import References

ANSWERS = "abcd"


class Log(list):
    """Of calls. What it holds is no part of an agent's fingerprint."""

    depends_on = {}  # noqa: RUF012


def confidences(draw, count, kind):
    """`loose` ones add up to anything, and `coarse` ones tie and hold 0 and 1."""
    if kind == "coarse":
        return [draw.choice([0.0, 0.25, 0.5, 1.0]) for _ in range(count)]
    raw = [draw.random() ** 3 for _ in range(count)]
    return raw if kind == "loose" else [x / sum(raw) for x in raw]


def stage(name, above, kind="normal", *, log=None, scale="probability", gaps=0.0):
    def answer(text, *earlier):
        path = [text, *(x.value for x in earlier)]
        draw = random.Random(repr((name, path)))
        if log is not None:
            log.append(path)
        values = (
            [] if earlier and draw.random() < gaps else draw.sample(ANSWERS, draw.randint(2, 4))
        )
        pairs = zip(values, confidences(draw, len(values), kind), strict=True)
        return [Hypothesis(value, p, tokens=draw.randint(1, 9)) for value, p in pairs]

    return agent(answer, name=name, provides=name, requires=["text", *above], scale=scale)


def stages(count, rating, kind="normal", **options):
    names = [f"stage{n}" for n in range(count)]
    agents = [stage(name, names[:n], kind, **options) for n, name in enumerate(names)]
    return Pipeline(agents, rating=rating)


def search(rating="JOINT", kind="normal", depth=4):
    @agent(repeat=depth, scale="probability")
    def step(text, steps):
        draw = random.Random(repr((text, steps)))
        pairs = zip(draw.sample(ANSWERS, 3), confidences(draw, 3, kind), strict=True)
        return [Hypothesis(x, p, final=draw.random() < 0.25 * len(steps)) for x, p in pairs]

    return Pipeline([step], rating=rating)


def sampler(samples, above=(), log=None):
    async def solve(text, *earlier, sample):
        draw = random.Random(repr((text, [x.value for x in earlier], sample)))
        if log is not None:
            log.append(sample)
        value = draw.choices([*ANSWERS[:3], ""], [4, 3, 1, 1])[0]
        return Hypothesis(value, tokens=draw.randint(10, 99))

    return agent(solve, name="solve", provides="solve", requires=["text", *above], samples=samples)


def result(run, rating=None):
    """The chosen path's values, or None if none may be chosen."""
    if not run.choosable.any():
        return None
    return [values[0] for values in next(aaf.rated_paths(run, rating)).result if values]


def explored(pipeline, plan, texts=30, **options):
    """With "a" as each text's reference."""
    ids = {f"t{n}": f"text {n}" for n in range(texts)}
    dataset = aaf.explore_many(ids, pipeline, plan, **options)
    right = {dataset.layers[-1]: {text_id: {"a": 1.0} for text_id in ids}}
    return dataset.with_same_runs(references=References(right))


def spent(dataset, what="calls"):
    return sum(run.provenance.timing.get(what, 0) for run in dataset) / len(dataset)


def replayed(dataset, **options):
    return {row["policy"]: row for row in aaf.diagnose(dataset, **options).data()["spending"]}
