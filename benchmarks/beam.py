"""How often `beam` finds the full exploration's best path, and with what share of its calls."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from aaf_desktop import Plan, explore, load_pipeline, rated_paths
from aaf_desktop.files.texts import read_texts
from benchmarks.measuring import Line


def main() -> None:
    texts = read_texts(Path(sys.argv[1]))
    ontologies = Path(sys.argv[1]).with_name("ontologies")
    pipeline = load_pipeline(ontologies=ontologies if ontologies.is_dir() else None)
    found = pruned = found_pruned = 0
    calls = {"full": 0.0, "beam": 0.0}
    for text in texts:
        best, paths = {}, {}
        for preset in calls:
            run = explore(text.text, pipeline, Plan(preset, limit=50_000_000))
            calls[preset] += run.provenance.timing["calls"]
            best[preset], paths[preset] = next(rated_paths(run, top=1)).result, run.path_count
        same, is_pruned = best["beam"] == best["full"], paths["beam"] < paths["full"]
        found, pruned, found_pruned = (
            found + same,
            pruned + is_pruned,
            found_pruned + (same and is_pruned),
        )
        print(text.id, paths, "" if same else "missed", file=sys.stderr)
    hits = f"{found} of {len(texts)}; {found_pruned} of the {pruned} that it prunes"
    ours, all_calls = f"{calls['beam']:,.0f}", f"`full`: {calls['full']:,.0f}"
    lines = [
        Line(
            "`beam` returns the best path", hits, "`full`", 100 * found / len(texts), 90, True, "%"
        ),
        Line("Its agent calls", ours, all_calls, 100 * calls["beam"] / calls["full"], 10, unit="%"),
    ]
    print(json.dumps([vars(line) for line in lines]))


if __name__ == "__main__":
    main()
