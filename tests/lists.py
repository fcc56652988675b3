"""Small n-best tables for tests of ratings."""

import csv
from random import Random

from aaf_desktop import open_dataset


def write_lists(path, texts, *, layers=("speech", "intent"), scale="probability", words=None):
    """`texts` maps an id to hypotheses: (value, confidence), then a list of children or a dict of
    named scores, or both."""
    rows = []

    def add(text_id, hypotheses, depth, parent):
        for value, confidence, *more in hypotheses:
            own = f"h{len(rows)}"
            text = (words or {}).get(text_id, "")
            row = {"text_id": text_id, "text": text, "layer": layers[depth], "id": own}
            row |= {"parent": parent, "value": value, "confidence": confidence, "scale": scale}
            scores = next((x for x in more if isinstance(x, dict)), {})
            rows.append(row | scores)
            add(text_id, next((x for x in more if isinstance(x, list)), []), depth + 1, own)

    for text_id, hypotheses in texts.items():
        add(text_id, hypotheses, 0, "")
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def open_lists(folder, texts, **options):
    return open_dataset(write_lists(folder / "lists.csv", texts, **options))


def write_references(path, layer, right, groups=None):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = ([key, value, (groups or {}).get(key, "all")] for key, value in right.items())
        csv.writer(file).writerows([["text_id", layer, "speaker"], *rows])
    return path


def noisy_lists(count, seed=0, *, sign="word"):
    """Two layers, and the right intent of each text. The confidences are nearly useless. What gives
    the right path away is the `sign`: the "word" please, a named "score", or "nothing"."""
    random = Random(seed)
    texts, right = {}, {}
    for number in range(count):
        best, hypotheses = random.randrange(3), []
        for rank, noun in enumerate(random.sample(["jazz", "rock", "soul", "folk", "pop"], 3)):
            polite = "please" if sign == "word" and rank == best else "peas"
            lm = random.gauss(3 if sign == "score" and rank == best else 0, 0.5)
            children = [(f"play {noun}", 0.8), (f"stop {noun}", 0.2)]
            confidence = round(0.4 - rank / 10 + random.random() / 20, 4)
            hypotheses.append((f"{noun} {polite}", confidence, {"lm": round(lm, 3)}, children))
        texts[f"t{seed}-{number}"], right[f"t{seed}-{number}"] = (
            hypotheses,
            hypotheses[best][3][0][0],
        )
    return texts, right


def sure_lists(count, seed=0):
    """Two hypotheses for each text, and the right one. Their confidences are true probabilities."""
    random, texts, right = Random(seed), {}, {}
    for key in (f"t{seed}-{number}" for number in range(count)):
        sure = round(random.uniform(0.55, 0.99), 3)
        texts[key] = [("yes", sure), ("no", round(1 - sure, 3))]
        right[key] = "yes" if random.random() < sure else "no"
    return texts, right
