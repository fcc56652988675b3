"""Finding what other packages and the user's own modules offer. Both run foreign code."""

from __future__ import annotations

import sys
from pkgutil import resolve_name
from typing import Any, Literal

from aaf_desktop.basics.errors import AafError, described

Group = Literal[
    "agents",
    "pipelines",
    "ratings",
    "strategies",
    "players",
    "readers",
    "techniques",
    "metrics",
    "scorers",
    "formats",
    "answers",
]


def plugin_names(group: Group) -> list[str]:
    """The names registered under the entry-point group `aaf.<group>`. This loads nothing."""
    from importlib.metadata import entry_points

    return sorted(entry_points(group=f"aaf.{group}").names)


def load_plugin(group: Group, name: str) -> Any | None:
    """The object behind an entry point's name or "module:attribute"; None for any other name."""
    from importlib.metadata import entry_points

    points = entry_points(group=f"aaf.{group}", name=name)
    if not points and ":" not in name:
        return None
    if not points and "" not in sys.path:
        sys.path.append("")  # the user's module may stand in the working directory
    try:
        return points[name].load() if points else resolve_name(name)
    except (Exception, SystemExit) as error:
        raise AafError(f'"{name}" cannot be loaded ({described(error)})') from error
