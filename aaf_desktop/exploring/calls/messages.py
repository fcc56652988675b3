"""An agent's inputs and results as JSON data, for child processes and the disk cache."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from aaf_desktop.exploring.agent import NoHypotheses, SelectedHypotheses
from aaf_desktop.stores.runs.eagle_dialects import confidence_json
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet


def request(names: Sequence[str], inputs: Sequence[Any]) -> dict[str, Any]:
    """What an agent requires, by name. A choice is a list of hypotheses, each with its word."""
    return {
        name: [
            {**_fields(hypothesis), "word": chosen.word, "span": chosen.span}
            for chosen in given.sets
            for hypothesis in chosen.hypotheses
        ]
        if isinstance(given, SelectedHypotheses)
        else given
        for name, given in zip(names, inputs, strict=True)
    }


def _fields(hypothesis: Hypothesis) -> dict[str, Any]:
    """Without its tokens: a shared call has none, and what follows from it is the same."""
    fields = hypothesis._asdict()
    del fields["tokens"]
    return {key: x for key, x in fields.items() if x or key not in ("scores", "final")}


def reply(result: Sequence[HypothesisSet] | NoHypotheses) -> dict[str, Any]:
    if isinstance(result, NoHypotheses):
        return {"reason": result.reason}
    return {
        "sets": [
            found._asdict()
            | {
                "hypotheses": [
                    _fields(h) | {"confidence": confidence_json(h.confidence), "tokens": h.tokens}
                    for h in found.hypotheses
                ]
            }
            for found in result
        ]
    }


def result_of(message: Any, *, plain: bool) -> Any:
    """What an agent written in Python would have returned. Raises ValueError for a wrong reply."""
    match message:
        case {"error": error} if error:
            raise ValueError(f"it reported: {error}")
        case {"result": result} if plain:
            return result
        case {"sets": list(sets)} if not plain:
            keys = HypothesisSet._fields
            return [HypothesisSet(**{key: s[key] for key in keys if key in s}) for s in sets]
        case {"hypotheses": hypotheses} if not plain:
            return hypotheses
        case {"reason": reason} if not plain:
            return NoHypotheses(str(reason))
    expected = '"result"' if plain else '"hypotheses" or "sets"'
    raise ValueError(f"its reply is not an object with {expected}")
