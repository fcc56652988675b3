"""The triple scorer, the Kybot converter and the baseline, as Lab tools."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Annotated

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.result_table import Table
from aaf_desktop.files.outputs import check_outputs
from aaf_desktop.files.places import RESOURCES, data_folder, is_shipped
from aaf_desktop.files.writing import unused_path
from aaf_desktop.lab.inputs import Described, inputs_of
from aaf_desktop.lab.tool import NextTool, Tool, ToolResult
from aaf_desktop.lab.triples.evaluation import evaluate
from aaf_desktop.lab.triples.kaf import chunk_baseline, read_kaf, sentence_range
from aaf_desktop.lab.triples.kybot import convert_kybot
from aaf_desktop.lab.triples.matching import MatchRule
from aaf_desktop.lab.triples.presentation import present
from aaf_desktop.lab.triples.triple import (
    SAVED_TRIPLES,
    TokenIds,
    Triple,
    read_token_range,
    read_triples,
    write_triples,
)

_SAMPLES = RESOURCES / "triples"
_SAMPLE_GOLD = _SAMPLES / "harbour.gold.trp"
_log = logging.getLogger(__name__)

_RANGE = Described("Token range", "Score only system events at the token ids in this file.")
_SENTENCES = Described("KAF file", "Score only system events in gold's own sentences.")
_PARTICIPANTS = Described(
    "Ignore participants",
    'Let the relation "participant" match a more precise role.',
    flags=["--ignore-participants", "--ignore-element-second"],
)
_RELATIONS = Described("Ignore relations", "In the details, let any relation match.")
_EXACT = Described("Exact ids", "In the details, overlap is not enough.")
_SKIP = Described("Skip time and location", "Leave TIME and LOCATION triples out of both files.")
_KAF = Described("KAF file", "The text's tokens, terms and chunks.")
_THRESHOLD = Described(
    "Threshold", "Drop senses that score below this percentage of their term's best (0 to 100)."
)
_DOC = Described("Document", "The document's short name, if the output covers several.")
_OUTPUT = Described(
    "Save in",
    "A folder, or a file's name.",
    is_folder=True,
    flags=["--output", "-o"],
    hint="a new file beside the first input",
)


def run_triples(
    *,
    gold: Annotated[Path, Described("Gold triples", "The right answers (.trp).")],
    system: Annotated[Path, Described("System triples", "The triples to score.")],
    token_range: Annotated[Path | None, _RANGE] = None,
    kaf: Annotated[Path | None, _SENTENCES] = None,
    ignore_participants: Annotated[bool, _PARTICIPANTS] = False,
    ignore_relations: Annotated[bool, _RELATIONS] = False,
    exact: Annotated[bool, _EXACT] = False,
    skip_time_and_location: Annotated[bool, _SKIP] = False,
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
    kybot: Annotated[Path, Described("Kybot output", "Events and roles, as XML.")],
    kaf: Annotated[Path, _KAF],
    threshold: Annotated[float, _THRESHOLD] = 0,
    doc: Annotated[str | None, _DOC] = None,
    output: Annotated[Path | None, _OUTPUT] = None,
    force: bool = False,
    progress: Progress = quiet,
) -> ToolResult:
    progress(f"Converting {kybot.name}")
    conversion = convert_kybot(kybot, read_kaf(kaf), threshold, doc)
    saved = _save(conversion.triples, output, [kybot, kaf], f"{threshold:g}", force)
    tallies = Table(
        "conversion",
        "Events and roles",
        ("Kind", "Read", "Below the threshold", "Not in the KAF file"),
        [("Events", *astuple(conversion.events)), ("Roles", *astuple(conversion.roles))],
        "A role is dropped with its event.",
    )
    data = saved.data | {"events": conversion.events, "roles": conversion.roles}
    return replace(saved, tables=[*saved.tables, tallies], data=data)


def run_baseline(
    *,
    kaf: Annotated[Path, _KAF],
    relation: Annotated[str, Described("Relation", "The relation of every triple.")] = "patient",
    output: Annotated[Path | None, _OUTPUT] = None,
    force: bool = False,
    progress: Progress = quiet,
) -> ToolResult:
    if not relation.strip() or not relation.isprintable():
        raise AafError("the relation must be a name, such as patient")
    progress(f"Reading {kaf.name}")
    document = read_kaf(kaf)
    triples = list(chunk_baseline(document, relation.strip(), progress))
    note = "" if document.heads else "The KAF file has no chunks."
    return _save(triples, output, [kaf], "chunk-baseline", force, note)


def _save(
    triples: Sequence[Triple],
    output: Path | None,
    sources: Sequence[Path],
    mark: str,
    force: bool,
    note: str = "",
) -> ToolResult:
    """Unless `output` names the file, it is named after the first source and replaces nothing."""
    source = sources[0]
    if output is None or output.is_dir():
        folder = output or (data_folder() / "triples" if is_shipped(source) else source.parent)
        output = unused_path(folder / f"{source.name}.{mark}.trp")
    check_outputs([(output, SAVED_TRIPLES)], sources, force=force)
    write_triples(output, triples)
    table = Table("saved", "Saved", ("Triples", "File"), [(len(triples), str(output))], note)
    files = {"system": output} | ({"gold": _SAMPLE_GOLD} if is_shipped(source) else {})
    scoring = NextTool("Score these triples", TRIPLES.name, files)
    return ToolResult([table], {"triples": len(triples), "output": str(output)}, next_tool=scoring)


TRIPLES = Tool(
    name="triples",
    title="Event triples",
    summary="Score a system's event, relation and participant triples against gold.",
    inputs=inputs_of(run_triples),
    run=run_triples,
    sample={"gold": _SAMPLE_GOLD, "system": _SAMPLES / "harbour.system.trp"},
)
KYBOT = Tool(
    name="kybot",
    title="Kybot output to triples",
    summary="Convert the events and roles that Kybots found into triples for scoring.",
    inputs=inputs_of(run_kybot),
    run=run_kybot,
    sample={
        "kybot": _SAMPLES / "harbour.kybot.xml",
        "kaf": _SAMPLES / "harbour.kaf",
        "threshold": 60,
    },
)
BASELINE = Tool(
    name="baseline",
    title="Chunk-head baseline",
    summary="Make the triples to beat: every pair of chunk heads in a sentence.",
    inputs=inputs_of(run_baseline),
    run=run_baseline,
    sample={"kaf": _SAMPLES / "harbour.kaf"},
)
