"""What the manual of a release has shown keeps working: its names, flags and JSON keys."""

import re
from pathlib import Path

import pytest
import typer

import aaf_desktop
from aaf_desktop.cli.app import app

ROOT = Path(__file__).parents[1]
MANUAL = "".join(p.read_text("utf-8") for p in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
SPOKEN = "{root}/sample_runs/spoken-commands/lists.csv --references {root}/sample_runs/spoken-commands/references.csv"  # noqa: E501
RUN = "{root}/sample_runs/language/01-court.top-x.json"

NAMES = """AafError Format Hypothesis HypothesisSet NoHypotheses Pipeline Plan RowCollector Run
add_score agent compare diagnose explore find_rating import_hypotheses learn load_judgments
load_pipeline load_run numbered_lines open_dataset rated_paths save_run score_run write_report"""

SOURCE = "column format keep-subwords references reference-column scale sheet texts"
MEASURING = f"{SOURCE} gold json mapping strategy"
FLAGS = {
    "import": f"{SOURCE} force json strategy",
    "explore": "budget cache corpus fresh input json max-calls max-paths ontologies pipeline "
    "rating reader retries scheduler seed spoken strategy workers",
    "rate": "json over rating top",
    "export": "force layer rating",
    "diagnose": f"{MEASURING} by layer metric normalise rating",
    "compare": f"{SOURCE} json metric rating",
    "score": f"{MEASURING} over rating seed undefined",
    "ranks": f"{MEASURING} details layer metric over rating",
    "report": f"{MEASURING} layer metric over rating seed undefined",
    "fit": f"{MEASURING} layer over save seed",
    "learn": f"{MEASURING} export group layer metric name",
    "add-score": "fresh layer name scorer",
    "study create": "ask checks checks-from consent instructions no-media page part-minutes people "
    "preclassify question questionnaire rating votes",
    "study merge": "answers method model-labelled overrides run to without",
}

KEYS = {
    f"diagnose {SPOKEN}": "texts layer metric rating greedy chosen best lost best_at ratings "
    "gain.change gain.low gain.high gain.p gain.better gain.worse",
    "compare {root}/sample_runs/language {root}/sample_runs/language": "texts a b gain",
    f"learn {SPOKEN}": "greedy held_out best gain",
    f"ranks {SPOKEN}": "function layer texts mean_normalized_rank",
    f"score {RUN}": "leaf layers.hits layers.wrong layers.precision layers.recall layers.f1",
    f"info {RUN}": "text layers entries paths",
    f"rate {RUN}": "leaf function rank rating result",
    f"import {SPOKEN} -o {{scratch}}/lists.aafset": "id text file paths",
    "explore hello --pipeline {root}/tests/toy.yaml": "id text file paths best",
}


def flags_of(command):
    own = {flag for option in command.params for flag in option.opts if flag.startswith("--")}
    return own.union(*map(flags_of, getattr(command, "commands", {}).values()))


def test_the_released_names_stay_and_every_export_is_in_the_manual():
    assert set(NAMES.split()) <= set(aaf_desktop.__all__)
    public = [name for name in aaf_desktop.__all__ if name != "__version__"]
    assert [name for name in public if not re.search(rf"\b{name}\b", MANUAL)] == []


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_keeps_its_flags(name):
    command = typer.main.get_command(app)
    for word in name.split():
        command = command.commands[word]
    assert {f"--{flag}" for flag in FLAGS[name].split()} <= flags_of(command)


def test_every_flag_in_the_manual_exists():
    of_other_programs = re.sub(
        r"(?m)^.*(dask|llama-server|make_\w+\.py|benchmarks|pip install).*$", "", MANUAL
    )
    shown = set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", of_other_programs))
    assert shown - flags_of(typer.main.get_command(app)) <= {"--demo", "--help", "--fit"}


@pytest.mark.parametrize("line", KEYS, ids=lambda line: line.split()[0])
def test_a_command_keeps_its_json_keys(aaf, tmp_path, line):
    printed = aaf(
        *(word.format(root=ROOT, scratch=tmp_path) for word in line.split()), "--json"
    ).json
    for key in KEYS[line].split():
        value = printed
        for part in key.split("."):
            value = value[0] if isinstance(value, list) else value
            assert part in value, key
            value = value[part]
