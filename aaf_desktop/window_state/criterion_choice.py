"""What the user chose to judge by, as names that can be remembered."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class CriterionChoice:
    """None leaves the layer, the metric or the groups to the default that suits the data."""

    layer: str | None = None
    metric: str | None = None
    normalise: bool = False
    mapping: str = "strict"
    group: str | None = None
