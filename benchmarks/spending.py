"""What `adaptive` spends and keeps on the reference data, and what replaying costs.

python -m benchmarks.spending
"""

from __future__ import annotations

import time

from aaf_desktop import diagnose, learn, open_dataset
from aaf_desktop.ratings.saved_ratings import GivenRating
from aaf_desktop.trees.dataset import Dataset
from benchmarks.learned_ratings import DIALOGUE
from benchmarks.measuring import SHARED

VOTES = SHARED / "reference/samples/votes"


def report(title: str, dataset: Dataset, rating: GivenRating | None = None) -> None:
    """The first layer's one call is made under any setting, and so is left out of the shares."""
    started = time.process_time()
    diagnosis = diagnose(dataset, rating=rating)
    measured = time.process_time()
    rows = {row["policy"]: row for row in diagnosis.data()["spending"]}
    slower = (time.process_time() - started) / (measured - started)
    advice, whole = diagnosis.data()["spending_advice"], rows["full"]
    first = len(dataset.layers) - 1
    print(f"{title} (with the replay, {slower:.1f} × the CPU time)")
    for name, row in (*rows.items(), (f"recommended: {advice['policy']}", advice)):
        calls = (row["calls"] - first) / (whole["calls"] - first)
        tokens = f"{row['tokens'] / whole['tokens']:6.1%} of the tokens" if row["tokens"] else ""
        print(f"  {name:32} {calls:6.1%} of the calls, {row['kept']:6.1%} of the gain  {tokens}")


def main() -> None:
    dialogue = open_dataset(DIALOGUE[0], references=DIALOGUE[1])
    for rating in ("JOINT", "VOTE"):
        report(f"Dialogue, {rating}", dialogue, rating)
    for seed in range(3):
        report(f"Dialogue, learned, seed {seed}", dialogue, learn(dialogue, seed=seed))
    # The guide was designed mostly on the calls with even numbers.
    odd = dialogue.take(n for n, call in enumerate(dialogue.column("call")) if int(call[1:]) % 2)
    report("Dialogue's odd calls, learned", odd, learn(odd))
    for name in ("gpqa", "math500"):
        references = VOTES / f"{name}.references.csv"
        report(name, open_dataset(VOTES / f"{name}.csv", references=references))


if __name__ == "__main__":
    main()
