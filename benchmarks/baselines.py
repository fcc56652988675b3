"""What a user would write without AAF Desktop. Each prints its figures.

python -m benchmarks.baselines script|floor LISTS REFERENCES
python -m benchmarks.baselines ndcg RUN QRELS
"""

from __future__ import annotations

import csv
import sys
from pathlib import Path


def script(lists: Path, references: Path) -> list[float]:
    """The first and the best WER, with jiwer on each row."""
    import jiwer

    with references.open(newline="") as file:
        truth = {row["text_id"]: row["speech"] for row in csv.DictReader(file)}
    errors: dict[str, list[int]] = {}
    with lists.open(newline="") as file:
        for row in csv.DictReader(file):
            found = jiwer.process_words(truth[row["text_id"]], row["value"])
            edits = found.substitutions + found.deletions + found.insertions
            errors.setdefault(row["text_id"], []).append(edits)
    return _first_and_best(errors, sum(len(words.split()) for words in truth.values()))


def floor(lists: Path, references: Path) -> list[float]:
    """The same with `csv.reader` and rapidfuzz alone."""
    from rapidfuzz.distance.Levenshtein import distance

    with references.open(newline="") as file:
        truth = {text_id: words.split() for text_id, words in list(csv.reader(file))[1:]}
    errors: dict[str, list[int]] = {}
    with lists.open(newline="") as file:
        rows = csv.reader(file)
        next(rows)
        for row in rows:
            errors.setdefault(row[0], []).append(distance(truth[row[0]], row[3].split()))
    return _first_and_best(errors, sum(map(len, truth.values())))


def _first_and_best(errors: dict[str, list[int]], words: int) -> list[float]:
    lists = errors.values()
    return [sum(own[0] for own in lists) / words, sum(map(min, lists)) / words]


def ndcg(run: Path, qrels: Path) -> list[float]:
    import ir_measures

    given = ir_measures.read_trec_qrels(str(qrels)), ir_measures.read_trec_run(str(run))
    return list(ir_measures.calc_aggregate([ir_measures.nDCG @ 10], *given).values())


if __name__ == "__main__":
    baseline = {"script": script, "floor": floor, "ndcg": ndcg}[sys.argv[1]]
    print(baseline(Path(sys.argv[2]), Path(sys.argv[3])))
