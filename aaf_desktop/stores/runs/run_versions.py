"""The versions of a run's file, which both of its formats share.

Version 2 adds closed runs, the scale "score", the text's columns and the agents' wording for
studies.

Version 3 adds the note "failed", the scales "sample" and "system", a hypothesis's
"extracted_answer", the score "joint_step", and in JSON the entries that fill up a short first path.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.json_files import envelope, typed
from aaf_desktop.trees.builder import closed
from aaf_desktop.trees.run import Run

VERSION = 3


@dataclass(frozen=True)
class _Additions:
    closed: bool = False
    columns: dict[str, str] = field(default_factory=dict)


def run_envelope(run: Run) -> dict[str, Any]:
    additions = _Additions(run.entries.closing is not None, dict(run.columns))
    return envelope("run", VERSION) | vars(additions)


def with_additions(run: Run, header: Any) -> Run:
    """The run as its file's header describes it. A closed run's last level was read as a layer."""
    additions = typed(header or {}, _Additions)
    if additions.closed and len(run.layers) < 2:
        raise AafError("the run is damaged (it is closed, but has no closing level)")
    return replace(closed(run) if additions.closed else run, columns=additions.columns)
