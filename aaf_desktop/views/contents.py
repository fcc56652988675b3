"""What a run or a data set holds, as `aaf info` says it."""

from __future__ import annotations

from typing import Any

from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted
from aaf_desktop.measuring.variants import strategy_name
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.ratings.rating_catalog import compared_ratings
from aaf_desktop.ratings.step_ratings import NamedScore
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.run import INFERRED, Run


def run_facts(run: Run) -> dict[str, Any]:
    names = [layer.name for layer in run.layers]
    facts = {"layers": names, "entries": run.entry_count, "paths": run.path_count}
    return {"text": run.text, **facts, **vars(run.provenance)}


def dataset_facts(dataset: Dataset) -> dict[str, Any]:
    first, ratings = dataset.typical_block, compared_ratings(dataset, Criterion())
    return {
        "texts": len(dataset.positions),
        "runs": len(dataset),
        "paths": sum(dataset.path_counts),
        "layers": list(dataset.layers),
        "scales": {layer.name: layer.scale for layer in first.trees.layers},
        "inferred_scales": list(first.provenance.parameters.get(INFERRED) or ()),
        "scores": [rating.name for rating in ratings if isinstance(rating, NamedScore)],
        "strategies": list(dict.fromkeys(map(strategy_name, dataset.blocks))),
        "rating": ratings[0].name,
        "columns": dataset.column_names,
        "judgments": len(dataset.judgments),
        "references": {name: len(texts) for name, texts in dataset.references.layers.items()},
    }


def dataset_table(dataset: Dataset, title: str) -> Table:
    facts = dataset_facts(dataset)

    def described(layer: str) -> str:
        scale = facts["scales"].get(layer)
        inferred = ", inferred" if layer in facts["inferred_scales"] else ""
        return f"{layer} ({scale}{inferred})" if scale else layer

    referenced = (f"{name} ({counted(n, 'text')})" for name, n in facts["references"].items())
    rows = {
        **{name.capitalize(): f"{facts[name]:,}" for name in ("texts", "runs", "paths")},
        "Layers": ", ".join(map(described, dataset.layers)),
        "Named scores": ", ".join(facts["scores"]),
        "Strategies": ", ".join(facts["strategies"]),
        "Default rating": facts["rating"],
        "Columns": ", ".join(facts["columns"]),
        "Judgments": f"{facts['judgments']:,}",
        "References": ", ".join(referenced),
    }
    return Table("dataset", title, ["Fact", "Value"], [row for row in rows.items() if row[1]])
