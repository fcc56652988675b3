"""`aaf study`: from runs to a study file, and from its results to a gold standard."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted
from aaf_desktop.cli.console import ForceFlag, JsonFlag, print_json, print_tables, progress_bar, say
from aaf_desktop.cli.data_options import (
    DataPaths,
    SourceOptions,
    WhereOption,
    only_where,
    with_shared_options,
)

if TYPE_CHECKING:
    from aaf_desktop.study.making.handout import Handout
    from aaf_desktop.study.material import HypothesisKey
    from aaf_desktop.study.merging.agreement import Coefficient
    from aaf_desktop.study.merging.merged_gold import Merger
    from aaf_desktop.study.merging.participants import GatheredAnswers
    from aaf_desktop.study.merging.quality import Doubt
    from aaf_desktop.study.questions import StudySize
    from aaf_desktop.trees.gold.coverage import StudyScope

app = typer.Typer()

AnswerFiles = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILES",
        help="Results files or folders of them, tables of labels, or EAGLE's *.eval.json.",
    ),
]
LabelledRuns = Annotated[
    list[Path] | None,
    typer.Option("--run", help="A run or folder that tells which text EAGLE's labels are about."),
]
WithoutOption = Annotated[
    list[str] | None,
    typer.Option("--without", metavar="NAME", help="Leave out a participant; repeat for several."),
]


class ScopeOption(StrEnum):
    all = "all"
    results = "results"
    ranks = "ranks"
    decisive = "decisive"


def _file(text: str) -> Any:
    return typer.Option(metavar="FILE", help=text)


@app.command()
@with_shared_options
def create(
    runs: DataPaths,
    output: Annotated[Path, typer.Option("--output", "-o", help="The study file, *.aafstudy.")],
    source: SourceOptions,
    where: WhereOption = None,
    title: Annotated[str, typer.Option(help="What participants see as its name.")] = "",
    contact: Annotated[str, typer.Option(help="Whom the results are sent to.")] = "",
    consent: Annotated[Path | None, _file("Your own consent text, in Markdown.")] = None,
    instructions: Annotated[Path | None, _file("Your own instructions, in Markdown.")] = None,
    questionnaire: Annotated[Path | None, _file("A table of question and choices.")] = None,
    question: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LAYER=TEXT", help='The question for a layer, or for "all"; {word} is the word.'
        ),
    ] = None,
    layers: Annotated[
        list[str] | None,
        typer.Option("--layer", metavar="NAME", help="Ask only about it; repeat for several."),
    ] = None,
    corrects: Annotated[
        Path | None, _file("A running study: change only its wording, so that results still merge.")
    ] = None,
    ask: Annotated[
        ScopeOption, typer.Option(case_sensitive=False, help="Which hypotheses to ask about.")
    ] = ScopeOption.all,
    ratings: Annotated[
        list[str] | None,
        typer.Option(
            "--rating",
            help='What a decisive study compares with greedy: a name, a file or "all"; repeat for '
            "several. By default, the runs' own.",
        ),
    ] = None,
    preclassify: Annotated[Path | None, _file("Judgments that need not be asked again.")] = None,
    checks_from: Annotated[Path | None, _file("Judgments to take attention checks from.")] = None,
    checks: Annotated[
        int | None, typer.Option(min=1, help="Attention checks per part.", show_default="4")
    ] = None,
    part_minutes: Annotated[
        float | None, typer.Option(min=1, help="Split into files of at most this many minutes.")
    ] = None,
    people: Annotated[int, typer.Option(min=1, help="Share the texts among so many.")] = 1,
    votes: Annotated[int, typer.Option(min=1, help="How many of them get each text.")] = 1,
    page: Annotated[
        bool, typer.Option("--page", help="Also write NAME.html, which needs only a browser.")
    ] = False,
    table: Annotated[
        Path | None, _file("Also write the questions as CSV or Parquet, for other tools.")
    ] = None,
    no_media: Annotated[
        bool, typer.Option("--no-media", help="Leave out the texts' recordings and pictures.")
    ] = False,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Turn runs into one file to send to participants, and print an invitation."""
    from aaf_desktop.files.decoding import read_text
    from aaf_desktop.files.outputs import check_outputs
    from aaf_desktop.study.identity import parts_beside
    from aaf_desktop.study.making import design as designing
    from aaf_desktop.study.making.handout import Handout
    from aaf_desktop.study.media import folders_near
    from aaf_desktop.study.study_file import read_questionnaire

    if checks and not (checks_from := checks_from or preclassify):
        raise AafError("attention checks need known answers", remedy="Add --checks-from FILE.")
    if ratings and ask != ScopeOption.decisive:
        raise AafError("only a decisive study compares ratings", remedy="Add --ask decisive.")
    usual = designing.StudyDesign()
    design = designing.StudyDesign(
        title,
        contact,
        read_text(consent) if consent else usual.consent,
        read_text(instructions) if instructions else usual.instructions,
        dict(map(_layer_question, question or [])),
        read_questionnaire(questionnaire) if questionnaire else usual.questionnaire,
        ask.value,
        checks=checks or usual.checks,
        part_minutes=part_minutes,
        people=people,
        votes=votes,
        media_folders=() if no_media else folders_near(runs),
        corrects=parts_beside(corrects) if corrects else (),
    )
    with progress_bar() as progress:
        data = only_where(source.open(runs, progress), where)
        design = design.informed(preclassify, checks_from, data)
        material = designing.collect_material(data, ratings or (), progress=progress)
    if layers:
        material = material.of_layers({data.depth_of(layer) for layer in layers})
    handout = Handout(designing.draft_study(material, design), output, page, table)
    read = [*runs, *source.files, *(block.file for block in data.blocks)]
    inputs = [*read, consent, instructions, questionnaire, preclassify, checks_from]
    check_outputs(handout.outputs(), inputs, force=force)
    for notice in handout.save():
        say(notice)
    sizes = designing.scope_sizes(material, design)
    if as_json:
        print_json(_handout_json(handout) | {"ask": design.ask, "scopes": _sizes_json(sizes)})
        return
    scopes = [] if corrects else [designing.scopes_table(sizes, design.ask, material.ratings)]
    print_tables([*scopes, handout.draft.questions_table(), handout.table()])
    print(f"\n{handout.draft.summary()}\n{handout.directions()}")
    print(f"\nAn invitation to paste into an e-mail:\n\n{handout.invitation()}")


def _size_json(size: StudySize) -> dict[str, Any]:
    return asdict(size) | {"minutes": size.seconds / 60}


def _sizes_json(sizes: Mapping[StudyScope, StudySize]) -> dict[str, Any]:
    return {scope: _size_json(size) for scope, size in sizes.items()}


def _handout_json(handout: Handout) -> dict[str, Any]:
    table, coverage = handout.table(), handout.draft.parts[0].coverage
    return _size_json(handout.draft.size) | {
        "parts": [dict(zip(map(str.lower, table.columns), row, strict=True)) for row in table.rows],
        "prompts": handout.draft.questions(),
        "pages": handout.page_files,
        "table": handout.questions,
        "ratings": coverage.ratings if coverage else [],
        "key": handout.key_file,
        "invitation": handout.invitation(),
    }


def _layer_question(given: str) -> tuple[str, str]:
    layer, equals, text = given.partition("=")
    if not equals:
        remedy = 'Write --question "LAYER=Your text?", or "all=Your text?".'
        raise AafError(f'"{given}" names no layer', remedy=remedy)
    return layer.strip(), text


def _gathered_answers(
    files: list[Path], runs: list[Path] | None, left_out: list[str] | None
) -> GatheredAnswers:
    from aaf_desktop.importing.opening import open_dataset
    from aaf_desktop.study.merging.gathering import read_answers

    with progress_bar() as progress:
        loaded = open_dataset(runs, progress=progress) if runs else ()
        gathered = read_answers(files, loaded, progress=progress)
    for notice in gathered.notices:
        say(notice)
    return gathered.without(left_out or ())


def _figure(name: str, figure: Coefficient) -> dict[str, Any]:
    return {name: figure.value, "overlap": figure.overlap, "undefined": figure.undefined}


@app.command()
def agreement(
    files: AnswerFiles,
    runs: LabelledRuns = None,
    left_out: WithoutOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show how each participant worked, and how well they agree in each layer."""
    from aaf_desktop.study.merging import quality
    from aaf_desktop.study.merging.agreement import MOST_LISTED, agreement_of, agreement_tables
    from aaf_desktop.study.merging.participants import questionnaire_table

    gathered = _gathered_answers(files, runs, left_out)
    layers, people = agreement_of(gathered), quality.records_of(gathered)
    doubts = quality.doubts_about(people, layers)
    if not as_json:
        if doubts:
            print(f"{_doubts_text(doubts)}\n")
        replies = [questionnaire_table(gathered)] if len(people) <= MOST_LISTED else []
        tables = [
            quality.participants_summary(people),
            *replies,
            *agreement_tables(gathered, layers),
        ]
        print_tables(table for table in tables if table.rows)
        return
    described = [
        {
            "layer": layer.layer,
            "name": layer.name,
            "hypotheses": len(layer.votes),
            **_figure("alpha", layer.alpha),
            "pairs": [
                {"participants": [pair.first, pair.second], **_figure("kappa", pair.kappa)}
                for pair in layer.pairs()
            ],
        }
        for layer in layers
    ]
    print_json(
        {
            "study": gathered.study or None,
            "participants": people,
            "layers": described,
            "doubts": doubts,
        }
    )


def _doubts_text(doubts: Sequence[Doubt]) -> str:
    from aaf_desktop.study.merging.quality import doubts_text

    about_people = any(doubt.participant for doubt in doubts)
    return doubts_text(doubts) + ("\n--without NAME leaves someone out." if about_people else "")


class MergeRuleOption(StrEnum):
    majority = "majority"
    dawid_skene = "dawid-skene"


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
    answers: Annotated[
        Path | None, _file("Also write every single answer, as CSV or Parquet.")
    ] = None,
    runs: LabelledRuns = None,
    notes_to: Annotated[
        Path | None,
        typer.Option(
            metavar="DATA", help="Store the participants' notes with this data set's texts."
        ),
    ] = None,
    method: Annotated[
        MergeRuleOption, typer.Option(case_sensitive=False, help="How votes become one label.")
    ] = MergeRuleOption.majority,
    left_out: WithoutOption = None,
    model_labelled: Annotated[
        bool, typer.Option("--model-labelled", help="Record that models gave these answers.")
    ] = False,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Merge the participants' answers into a gold standard.

    The single most frequent class wins; otherwise the sum of the values (2, 1, -1, -2) does, and
    a sum of 0 stays undecided. Decisions made in the window's adjudication view apply here too.
    """
    from aaf_desktop.files.outputs import check_outputs
    from aaf_desktop.study.merging import gold_export, merged_gold
    from aaf_desktop.study.merging.participants import ANSWERS_TABLE, save_answers

    gathered = _gathered_answers(files, runs, left_out)
    if overrides and not gathered.gives_judgments:
        raise AafError("judgments cannot overrule these labels", remedy="Edit the merged table.")
    merger = merged_gold.Merger.of(gathered, method.value)
    decisions = (
        merged_gold.load_overrides(overrides, gathered)
        if overrides
        else merged_gold.kept_overrides(gathered)
    )
    merged = merger.gold(decisions, by_model=model_labelled)
    form = to.value if to else gold_export.format_of(output)
    outputs = [*gold_export.gold_outputs(merged, gathered, output, form), (answers, ANSWERS_TABLE)]
    check_outputs(outputs, [*gathered.files, *(runs or ()), overrides], force=force)
    if gathered.gives_judgments:
        written = gold_export.export_gold(merged, gathered, output, form)
        count, noun = len(merged), "judgment"
    else:
        gold_export.export_labels(labels := merger.labels(decisions), output, merged)
        written, count, noun = [output], len(labels), "label"
    if answers:
        save_answers(gathered, answers)
    if notes_to:
        _store_notes(merger, notes_to)
    for remark in filter(None, [_doubts_text(merger.doubts), gold_export.export_notice(merged)]):
        say(remark)
    if as_json:
        undecided = [_undecided_json(case.key) for case in merger.undecided(decisions)]
        summary = {"files": written, "judgments": count, "origin": merged.origin}
        print_json(summary | {"undecided": undecided, "doubts": merger.doubts})
    else:
        where = written[0] if len(written) == 1 else f"{len(written)} files in {output}"
        print(f"{merged.origin}\nWrote {counted(count, noun)} to {where}.")


def _store_notes(merger: Merger, data: Path) -> None:
    from aaf_desktop.importing.opening import open_dataset
    from aaf_desktop.stores.store import store_annotations
    from aaf_desktop.views.annotating import write_notes

    dataset = open_dataset(data)
    notes = merger.notes_on(dataset)
    store_annotations(dataset, write_notes(dataset.annotations, notes).change)
    say(f"Stored {counted(len(notes), 'note')} in {data}")


def _undecided_json(key: HypothesisKey) -> dict[str, Any]:
    from aaf_desktop.study.merging.participants import item_name
    from aaf_desktop.trees.text_ids import words_of

    text, about = key
    place = {"layer": about.layer, "word": about.word, "value": about.value}
    return {"text": words_of(text), **place, "item": item_name(key)}
