"""Scoring a chunk-head baseline by index, as a ratio to comparing all pairs.

    python benchmarks/triples_index.py [GOLD KAF]

Without files it makes a text of 12 sentences. Comparing all pairs is slow on a real one.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random

from aaf_desktop.lab.triples.kaf import KafDocument, KafToken, chunk_baseline, read_kaf
from aaf_desktop.lab.triples.matching import MatchRule, TripleScore, score
from aaf_desktop.lab.triples.triple import Triple, read_triples

SENTENCES, HEADS = 12, 15


def made_up() -> tuple[list[Triple], list[Triple]]:
    tokens = {f"w{n}": KafToken("", str(n // HEADS)) for n in range(SENTENCES * HEADS)}
    kaf = KafDocument(Path(), tokens, {name: [name] for name in tokens}, list(tokens))
    system = list(chunk_baseline(kaf, "patient"))
    return Random(0).sample(system, 4 * SENTENCES), system


def by_all_pairs(gold: Sequence[Triple], system: Sequence[Triple]) -> TripleScore:
    """Partial ids and any relation, for triples without an empty list."""

    def first_match(triple: Triple, others: Sequence[Triple]) -> int | None:
        first, second = triple.first.isdisjoint, triple.second.isdisjoint
        for position, other in enumerate(others):
            if not first(other.first) and not second(other.second):
                return position
        return None

    kept: list[Triple] = []
    for triple in system:
        if first_match(triple, kept) is None:
            kept.append(triple)
    return TripleScore(len(gold), len(kept), [first_match(triple, gold) for triple in system])


def main(files: Sequence[str]) -> None:
    if files:
        gold = read_triples(Path(files[0]))
        system = list(chunk_baseline(read_kaf(Path(files[1])), "patient"))
    else:
        gold, system = made_up()
    start = time.process_time()
    indexed = score(gold, system, MatchRule(exact=False, relations=False))
    middle = time.process_time()
    paired = by_all_pairs(gold, system)
    index_time, pairs_time = middle - start, time.process_time() - middle
    if indexed != paired:
        sys.exit("The two methods disagree.")
    print(f"{len(system):,} system triples, {len(gold):,} gold, {indexed.correct:,} correct")
    print(f"index {index_time:.3f} s, all pairs {pairs_time:.3f} s")
    print(f"index / all pairs: {index_time / pairs_time:.4f}")


if __name__ == "__main__":
    main(sys.argv[1:])
