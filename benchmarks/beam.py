"""How often `beam` finds the full exploration's best path, and with what share of its calls."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import NamedTuple

from aaf_desktop import Pipeline, Plan, explore, load_pipeline, rated_paths
from aaf_desktop.exploring.plan import DEFAULT_BUDGET
from aaf_desktop.sources.texts_to_explore import read_texts
from benchmarks.measuring import Line

BUDGETS = (DEFAULT_BUDGET, 20)


class Search(NamedTuple):
    best: list[list[str]]
    paths: int
    calls: float


def _search(text: str, pipeline: Pipeline, plan: Plan) -> Search:
    run = explore(text, pipeline, plan)
    best = next(rated_paths(run, top=1)).result
    return Search(best, run.path_count, run.provenance.timing["calls"])


def main() -> None:
    commands = Path(sys.argv[1])
    texts = [text.text for text in read_texts(commands)]
    pipeline = load_pipeline(ontologies=commands.with_name("ontologies"), reader="none")
    full = [_search(text, pipeline, Plan("full")) for text in texts]
    all_calls, lines = sum(search.calls for search in full), []
    for budget in BUDGETS:
        beam = [_search(text, pipeline, Plan("beam", budget=budget)) for text in texts]
        same = [ours.best == whole.best for ours, whole in zip(beam, full, strict=True)]
        pruned = [hit for hit, b, f in zip(same, beam, full, strict=True) if b.paths < f.paths]
        hits = f"{sum(same)} of {len(same)}; {sum(pruned)} of the {len(pruned)} that it prunes"
        work, share = f"`beam` at budget {budget} finds the best path", 100 * sum(same) / len(same)
        calls, base = sum(search.calls for search in beam), f"`full`: {all_calls:,.0f}"
        lines += [
            Line(work, hits, "`full`", share, 90, at_least=True, unit="%"),
            Line("Its agent calls", f"{calls:,.0f}", base, 100 * calls / all_calls, 10, unit="%"),
        ]
    print(json.dumps([vars(line) for line in lines]))


if __name__ == "__main__":
    main()
