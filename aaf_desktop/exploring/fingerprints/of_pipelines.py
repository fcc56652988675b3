"""The fingerprint of a pipeline, which its runs record, and whether such a run still holds."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson

from aaf_desktop.exploring.agent import Agent, repeats_of, samples_of
from aaf_desktop.exploring.fingerprints.of_code import (
    PARAMETERS,
    SETTINGS,
    Fingerprint,
    Parts,
    changed_parts,
    digest_of,
    fingerprint_of,
)
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.trees.run import Provenance

FINGERPRINT = "fingerprint"
"""Its key among a run's options."""

_RECORDED = {
    "pipeline": "the pipeline",
    "parameters": "the strategy",
    "seed": "the seed",
    "model": "the model",
    "rating": "the rating",
    "product_version": "the version of AAF Desktop",
    "questions": "the questions for studies",
    "labels": "the labels for studies",
}


def agent_fingerprint(agent: Agent, pipeline: Pipeline) -> Fingerprint:
    shared = Parts({"the model": pipeline.model, "the options": _portable(pipeline.options)})
    return {**fingerprint_of(shared), **fingerprint_of(agent)}


def pipeline_fingerprint(
    pipeline: Pipeline, plan: Plan, by_agent: Mapping[str, Fingerprint]
) -> Fingerprint:
    """Its agents' parts, and those of any strategy or rating that the user wrote."""
    parts: dict[str, dict[str, str]] = {}
    for agent in pipeline.agents:
        declared = [getattr(agent, key, None) for key in ("requires", "provides", "plain", "scale")]
        declared += [samples_of(agent), repeats_of(agent)]
        for part, digest in by_agent[agent.name].items():
            title = f'{part} of "{agent.name}"' if part in (SETTINGS, PARAMETERS) else part
            parts.setdefault(title, {})[agent.name] = digest
        parts.setdefault("the layers", {})[agent.name] = f"{pipeline.layers} {declared}"
    guides = {"the strategy": plan.selectors(pipeline), "the rating": pipeline.rating}
    if pipeline.answer:
        guides["the rule for answers"] = pipeline.answer
    for part, digest in fingerprint_of(Parts(guides)).items():
        parts.setdefault(part, {})[""] = digest
    return {part: digest_of(digests) for part, digests in parts.items()}


def changes(before: Provenance, now: Provenance) -> list[str]:
    """Why exploring a text again might give another run. Empty if it would not."""
    if not isinstance(before.options.get(FINGERPRINT), Mapping):
        return ["how runs are recorded"]
    old, new = _recorded(before), _recorded(now)
    changed = changed_parts(before.options[FINGERPRINT], now.options[FINGERPRINT])
    return list(dict.fromkeys([*changed, *(part for part in new if old[part] != new[part])]))


def _recorded(made: Provenance) -> Any:
    fields = {title: getattr(made, key) for key, title in _RECORDED.items()}
    return orjson.loads(json_bytes(fields | {"the options": _portable(made.options)}))


def _portable(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without the places of files: the agents' fingerprints hold what was read there."""
    return {
        name: value
        for name, value in options.items()
        if name != FINGERPRINT and not (isinstance(value, str) and Path(value).is_absolute())
    }
