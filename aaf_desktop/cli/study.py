"""`aaf study`: from runs to a study file, and from its results to a gold standard."""

from __future__ import annotations

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aaf_desktop.cli.console import JsonFlag, print_json, print_tables, progress_bar, say
from aaf_desktop.model.errors import AafError

if TYPE_CHECKING:
    from aaf_desktop.study.agreement import Coefficient
    from aaf_desktop.study.panel import Panel

app = typer.Typer()

AnswerFiles = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILES...", help="Results files, EAGLE's *.eval.json, or folders of them."
    ),
]
LabelledRuns = Annotated[
    list[Path] | None,
    typer.Option("--run", help="A run or folder that tells which text EAGLE's labels are about."),
]


def _file(text: str) -> Any:
    return typer.Option(metavar="FILE", help=text)


@app.command()
def create(
    runs: Annotated[list[Path], typer.Argument(metavar="RUNS...", help="Run files or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The study file, *.aafstudy.")],
    title: Annotated[str, typer.Option(help="What participants see as its name.")] = "",
    contact: Annotated[str, typer.Option(help="Whom the results are sent to.")] = "",
    consent: Annotated[Path | None, _file("Your own consent text, in Markdown.")] = None,
    instructions: Annotated[Path | None, _file("Your own instructions, in Markdown.")] = None,
    questionnaire: Annotated[Path | None, _file("A table of question and choices.")] = None,
    question: Annotated[
        list[str] | None,
        typer.Option(metavar="LAYER=TEXT", help="A layer's question; {word} is the word."),
    ] = None,
    only_results: Annotated[
        bool, typer.Option("--only-results", help="Ask only what is in some path's result.")
    ] = False,
    preclassify: Annotated[Path | None, _file("Judgments that need not be asked again.")] = None,
    checks_from: Annotated[Path | None, _file("Judgments to take attention checks from.")] = None,
    checks: Annotated[
        int | None, typer.Option(min=1, help="Attention checks per part.", show_default="4")
    ] = None,
    part_minutes: Annotated[
        float | None, typer.Option(min=1, help="Split into files of at most this many minutes.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Turn runs into one file to send to participants, and print an invitation."""
    from aaf_desktop.files.kinds import file_kind
    from aaf_desktop.files.runs import iter_runs, run_files
    from aaf_desktop.files.text import read_text
    from aaf_desktop.study.design import StudyDesign, create_study
    from aaf_desktop.study.study_file import read_questionnaire

    if checks and not (checks_from := checks_from or preclassify):
        raise AafError("attention checks need known answers", remedy="Add --checks-from FILE.")
    if file_kind(output) != "study":
        _refuse_to_overwrite(output, run_files(runs))
    usual = StudyDesign()
    design = StudyDesign(
        title,
        contact,
        read_text(consent) if consent else usual.consent,
        read_text(instructions) if instructions else usual.instructions,
        dict(map(_layer_question, question or [])),
        read_questionnaire(questionnaire) if questionnaire else usual.questionnaire,
        only_results,
        checks=checks or usual.checks,
        part_minutes=part_minutes,
    )
    with progress_bar() as progress:
        loading = (run for _, run in iter_runs(runs, progress=progress))
        held = list(loading) if preclassify or checks_from else []
        design = design.informed(preclassify, checks_from, held)
        draft = create_study(held or loading, output, design)
    key_file, table, size = draft.key_file(output), draft.table(output), draft.size
    if as_json:
        parts = [dict(zip(map(str.lower, table.columns), row, strict=True)) for row in table.rows]
        totals = asdict(size) | {"minutes": size.seconds / 60}
        print_json(
            totals | {"parts": parts, "key": key_file, "invitation": draft.invitation(output)}
        )
        return
    print_tables([table])
    print(f"\n{draft.summary()}")
    if key_file:
        print(f"Keep {key_file} to yourself: it holds the known answers.")
    print(f"\nAn invitation to paste into an e-mail:\n\n{draft.invitation(output)}")


def _layer_question(given: str) -> tuple[str, str]:
    layer, equals, text = given.partition("=")
    if not equals:
        raise AafError(f'"{given}" names no layer', remedy='Write --question "LAYER=Your text?".')
    return layer.strip(), text


def _refuse_to_overwrite(output: Path, inputs: list[Path]) -> None:
    if output.is_file() and output.resolve() in {path.resolve() for path in inputs}:
        raise AafError("this file is one of the inputs", file=output, remedy="Choose another name.")


def _panel(files: list[Path], runs: list[Path] | None) -> Panel:
    from aaf_desktop.files.runs import iter_runs
    from aaf_desktop.study.gathering import read_panel

    with progress_bar() as progress:
        loaded = (run for _, run in iter_runs(runs, progress=progress)) if runs else ()
        panel = read_panel(files, loaded, progress=progress)
    for notice in panel.notices:
        say(notice)
    return panel


def _figure(name: str, figure: Coefficient) -> dict[str, Any]:
    return {name: figure.value, "overlap": figure.overlap, "undefined": figure.undefined}


@app.command()
def agreement(files: AnswerFiles, runs: LabelledRuns = None, as_json: JsonFlag = False) -> None:
    """Show how each participant worked, and how well they agree in each layer."""
    from aaf_desktop.study.agreement import agreement_of, agreement_tables
    from aaf_desktop.study.panel import participants_table, questionnaire_table, record_of

    panel = _panel(files, runs)
    layers = agreement_of(panel)
    if not as_json:
        tables = [participants_table(panel), questionnaire_table(panel), *agreement_tables(layers)]
        print_tables(table for table in tables if table.rows)
        return
    described = [
        {
            "layer": layer.layer,
            "name": layer.name,
            "hypotheses": layer.hypotheses,
            **_figure("alpha", layer.alpha),
            "pairs": [
                {"participants": [pair.first, pair.second], **_figure("kappa", pair.kappa)}
                for pair in layer.pairs
            ],
        }
        for layer in layers
    ]
    people = [record_of(person, panel.key) for person in panel.participants]
    print_json({"study": panel.study or None, "participants": people, "layers": described})


class GoldFormatOption(StrEnum):
    aaf = "aaf"
    eagle = "eagle"
    csv = "csv"


@app.command()
def merge(
    files: AnswerFiles,
    output: Annotated[Path, typer.Option("--output", "-o", help="The gold standard to write.")],
    to: Annotated[
        GoldFormatOption | None,
        typer.Option(case_sensitive=False, help="The format, if the name does not tell it."),
    ] = None,
    overrides: Annotated[
        Path | None, _file("Judgments that overrule the merge, in place of the window's.")
    ] = None,
    answers: Annotated[Path | None, _file("Also write every single answer, as CSV.")] = None,
    runs: LabelledRuns = None,
    as_json: JsonFlag = False,
) -> None:
    """Merge the participants' answers into a gold standard.

    The single most frequent class wins; otherwise the sum of the values (2, 1, -1, -2) does, and
    a sum of 0 stays undecided. Decisions made in the window's adjudication view apply here too.
    """
    from aaf_desktop.study import gold
    from aaf_desktop.study.panel import save_answers

    panel = _panel(files, runs)
    for target in filter(None, (output, answers)):
        _refuse_to_overwrite(target, panel.files)
    merger = gold.Merger.of(panel)
    decisions = gold.load_overrides(overrides) if overrides else gold.kept_overrides(panel)
    merged = merger.gold(decisions)
    written = gold.export_gold(merged, panel, output, to.value if to else gold.format_of(output))
    if answers:
        save_answers(panel, answers)
    if as_json:
        undecided = [{"text": c.key[0], **c.key[1]._asdict()} for c in merger.undecided(decisions)]
        summary = {"files": written, "judgments": len(merged), "origin": merged.origin}
        print_json(summary | {"undecided": undecided})
    else:
        where = written[0] if len(written) == 1 else f"{len(written)} files in {output}"
        print(f"{merged.origin}\nWrote {len(merged):,} judgments to {where}.")
