"""The triple scorer, the Kybot converter and the baseline, as Lab tools."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from aaf_desktop.files.places import RESOURCES, data_folder, is_shipped
from aaf_desktop.files.writing import unused_path
from aaf_desktop.lab.tool import Tool, ToolInput, ToolResult
from aaf_desktop.lab.triples.evaluation import evaluate
from aaf_desktop.lab.triples.kaf import chunk_baseline, read_kaf, sentence_range
from aaf_desktop.lab.triples.kybot import convert_kybot
from aaf_desktop.lab.triples.matching import MatchRule
from aaf_desktop.lab.triples.presentation import present
from aaf_desktop.lab.triples.triple import (
    TokenIds,
    Triple,
    read_token_range,
    read_triples,
    write_triples,
)
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress, quiet
from aaf_desktop.model.table import Table

_SAMPLES = RESOURCES / "triples"
_log = logging.getLogger(__name__)


def run_triples(
    *,
    gold: Path,
    system: Path,
    token_range: Path | None = None,
    kaf: Path | None = None,
    ignore_participants: bool = False,
    ignore_relations: bool = False,
    skip_time_and_location: bool = False,
    exact: bool = False,
    progress: Progress = quiet,
) -> ToolResult:
    if token_range and kaf:
        raise AafError("a token range and a KAF file both set the range", remedy="Give only one.")
    progress(f"Reading {gold.name}")
    answers = read_triples(gold)
    progress(f"Reading {system.name}")
    responses = read_triples(system)
    tokens: TokenIds = frozenset()
    if kaf:
        progress(f"Reading {kaf.name}")
        tokens = sentence_range(read_kaf(kaf), answers)
    elif token_range:
        tokens = read_token_range(token_range)
        if tokens and all(tokens.isdisjoint(triple.first) for triple in (*answers, *responses)):
            _log.warning("%s: no triple's event has a token in this range.", token_range)
    evaluation = evaluate(
        answers,
        responses,
        token_range=tokens,
        ignore_participants=ignore_participants,
        skip_time_and_location=skip_time_and_location,
        progress=progress,
    )
    if any(scored.precision > 1 for scored in evaluation.scores.values()):
        _log.warning(
            "A precision is above 1: system triples that count as one, because they overlap, "
            "match different gold triples."
        )
    return present(evaluation, MatchRule(exact, relations=not ignore_relations))


def run_kybot(
    *,
    kybot: Path,
    kaf: Path,
    threshold: float = 0,
    doc: str | None = None,
    output: Path | None = None,
    progress: Progress = quiet,
) -> ToolResult:
    progress(f"Converting {kybot.name}")
    conversion = convert_kybot(kybot, read_kaf(kaf), threshold, doc)
    saved = _save(conversion.triples, output, [kybot, kaf], f"{threshold:g}")
    tallies = Table(
        "conversion",
        "Events and roles",
        ("Kind", "Read", "Below the threshold", "Not in the KAF file"),
        [("Events", *astuple(conversion.events)), ("Roles", *astuple(conversion.roles))],
        "A role is dropped with its event.",
    )
    data = saved.data | {"events": conversion.events, "roles": conversion.roles}
    return ToolResult([*saved.tables, tallies], data)


def run_baseline(
    *, kaf: Path, relation: str = "patient", output: Path | None = None, progress: Progress = quiet
) -> ToolResult:
    if not relation.strip() or not relation.isprintable():
        raise AafError("the relation must be a name, such as patient")
    progress(f"Reading {kaf.name}")
    document = read_kaf(kaf)
    triples = list(chunk_baseline(document, relation.strip(), progress))
    note = "" if document.heads else "The KAF file has no chunks."
    return _save(triples, output, [kaf], "chunk-baseline", note)


def _save(
    triples: Sequence[Triple],
    output: Path | None,
    sources: Sequence[Path],
    mark: str,
    note: str = "",
) -> ToolResult:
    """Unless `output` names the file, it is named after the first source and replaces nothing."""
    source = sources[0]
    if output is None or output.is_dir():
        folder = output or (data_folder() / "triples" if is_shipped(source) else source.parent)
        output = unused_path(folder / f"{source.name}.{mark}.trp")
    elif output.exists() and any(map(output.samefile, sources)):
        raise AafError("this is one of the inputs", file=output, remedy="Choose another name.")
    write_triples(output, triples)
    table = Table("saved", "Saved", ("Triples", "File"), [(len(triples), str(output))], note)
    return ToolResult([table], {"triples": len(triples), "output": str(output)})


_KAF = ToolInput("kaf", "KAF file", "file", "The text's tokens, terms and chunks.", required=True)
_OUTPUT = ToolInput("output", "Save in", "folder", "If empty, beside the first file.")

TOOLS = (
    Tool(
        name="triples",
        title="Event triples",
        summary="Score a system's event, relation and participant triples against gold.",
        inputs=(
            ToolInput("gold", "Gold triples", "file", "The right answers (.trp).", required=True),
            ToolInput("system", "System triples", "file", "The triples to score.", required=True),
            ToolInput(
                "token_range", "Token range", "file", "Score only events at these token ids."
            ),
            ToolInput("kaf", "KAF file", "file", "Score only events in gold's own sentences."),
            ToolInput(
                "ignore_participants",
                "Ignore participants",
                "flag",
                'Let the relation "participant" match a more precise role.',
                False,
            ),
            ToolInput(
                "ignore_relations",
                "Ignore relations",
                "flag",
                "In the details, let any relation match.",
                False,
            ),
            ToolInput(
                "exact", "Exact ids", "flag", "In the details, overlap is not enough.", False
            ),
            ToolInput(
                "skip_time_and_location",
                "Skip time and location",
                "flag",
                "Leave TIME and LOCATION triples out of both files.",
                False,
            ),
        ),
        run=run_triples,
        sample={"gold": _SAMPLES / "harbour.gold.trp", "system": _SAMPLES / "harbour.system.trp"},
    ),
    Tool(
        name="kybot",
        title="Kybot output to triples",
        summary="Convert the events and roles that Kybots found into triples for scoring.",
        inputs=(
            ToolInput("kybot", "Kybot output", "file", "Events and roles, as XML.", required=True),
            _KAF,
            ToolInput(
                "threshold",
                "Threshold",
                "number",
                "Drop senses that score below this percentage of their term's best (0 to 100).",
                0,
            ),
            ToolInput("doc", "Document", "text", "Its short name, if the output covers several."),
            _OUTPUT,
        ),
        run=run_kybot,
        sample={
            "kybot": _SAMPLES / "harbour.kybot.xml",
            "kaf": _SAMPLES / "harbour.kaf",
            "threshold": 60,
        },
    ),
    Tool(
        name="baseline",
        title="Chunk-head baseline",
        summary="Make the triples to beat: every pair of chunk heads in a sentence.",
        inputs=(
            _KAF,
            ToolInput("relation", "Relation", "text", "The relation of every triple.", "patient"),
            _OUTPUT,
        ),
        run=run_baseline,
        sample={"kaf": _SAMPLES / "harbour.kaf"},
    ),
)
