"""Small n-best tables for tests of ratings."""

import csv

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
            rows.append(row | {f"score:{name}": score for name, score in scores.items()})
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
