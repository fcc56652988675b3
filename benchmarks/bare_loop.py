"""The baseline of a full exploration: the same agent calls in nested loops, keeping nothing."""

from __future__ import annotations

import sys
from itertools import product

from aaf_desktop import load_pipeline


def main() -> None:
    text = sys.argv[1]
    senses, topics, ontologies = load_pipeline(reader="none").agents
    paths = 0
    for chosen in product(*(offered.hypotheses for offered in senses(text))):
        found = topics(text, chosen)[0].hypotheses
        for shift in range(3):
            ontologies(text, found[shift : shift + 3])
            paths += 1
    print(paths)


if __name__ == "__main__":
    main()
