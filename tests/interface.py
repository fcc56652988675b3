"""Describes what programs can rely on: exports, signatures, flags and the keys of JSON output.

`python -m tests.interface FILE` writes the description of a release, to be kept in `frozen/`.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import sys
import tempfile
from pathlib import Path

import typer

import aaf_desktop
from aaf_desktop.cli.app import app, run

ROOT = Path(__file__).parents[1]
TOY = ["--pipeline", "{root}/tests/toy.yaml"]
LANGUAGE = "{root}/sample_runs/language"
SPOKEN = [
    "{root}/sample_runs/spoken-commands/lists.csv",
    "--references",
    "{root}/sample_runs/spoken-commands/references.csv",
]
JSON_COMMANDS = {
    "explore": ["explore", "bring the bass from the table", *TOY],
    "import": ["import", "{root}/sample_runs/voice-assistant.csv", "-o", "{scratch}/imported"],
    "info": ["info", f"{LANGUAGE}/01-court.top-x.json"],
    "rate": ["rate", f"{LANGUAGE}/01-court.top-x.json"],
    "score one": ["score", f"{LANGUAGE}/01-court.top-x.json"],
    "score many": ["score", LANGUAGE],
    "ranks": ["ranks", LANGUAGE],
    "fit": ["fit", LANGUAGE],
    "report": ["report", f"{LANGUAGE}/01-court.none.json", "-o", "{scratch}/report"],
    "study create": ["study", "create", LANGUAGE, "-o", "{scratch}/a.aafstudy"],
    "diagnose": ["diagnose", *SPOKEN],
    "compare": ["compare", SPOKEN[0], *SPOKEN],
    "learn": ["learn", *SPOKEN],
    "info on a data set": ["info", "{root}/tests/frozen/dataset-1.aafset"],
}
_NAMED_BY_THE_DATA = {"options", "parameters", "held_out", "lost", "best_at", "ratings"}


def parameters(function):
    """Each parameter's name, kind and, where it is plain data, its default."""
    described = []
    for found in inspect.signature(function).parameters.values():
        plain = found.default is None or isinstance(found.default, str | int | float | tuple)
        default = repr(found.default) if plain else "given"
        described.append(
            [found.name, found.kind.name, None if found.default is found.empty else default]
        )
    return described


def members(kind):
    names = {name for name in dir(kind) if not name.startswith("_")}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    return sorted(names - set(dir(Exception)) - set(dir(tuple)))


def signatures():
    found = {}
    for name in aaf_desktop.__all__:
        exported = getattr(aaf_desktop, name)
        with contextlib.suppress(TypeError, ValueError):
            found[name] = parameters(exported)
        for member in members(exported) if inspect.isclass(exported) else ():
            if inspect.isfunction(method := getattr(exported, member, None)):
                found[f"{name}.{member}"] = parameters(method)
    return found


def flags(command=None, name="aaf"):
    command = command or typer.main.get_command(app)
    options = [p for p in command.params if p.param_type_name == "option"]
    found = {name: sorted(flag for p in options for flag in (*p.opts, *p.secondary_opts))}
    for word, below in getattr(command, "commands", {}).items():
        found |= flags(below, f"{name} {word}")
    return found


def json_keys(value, above=""):
    if isinstance(value, list):
        return {key for item in value for key in json_keys(item, f"{above}[]")}
    if not isinstance(value, dict):
        return set()
    keys = {f"{above}.{key}" for key in value}
    for key in value.keys() - _NAMED_BY_THE_DATA:
        keys |= json_keys(value[key], f"{above}.{key}")
    return keys


def printed_keys(name, scratch):
    arguments = [word.format(root=ROOT, scratch=scratch) for word in JSON_COMMANDS[name]]
    printed = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with contextlib.redirect_stdout(printed):
        assert run([*arguments, "--json"]) == 0
    return sorted(json_keys(json.loads(printed.buffer.getvalue())))


def describe():
    exports = {name: getattr(aaf_desktop, name) for name in aaf_desktop.__all__}
    with tempfile.TemporaryDirectory() as scratch:
        keys = {name: printed_keys(name, scratch) for name in JSON_COMMANDS}
    return {
        "exports": {n: members(e) if inspect.isclass(e) else [] for n, e in exports.items()},
        "signatures": signatures(),
        "flags": flags(),
        "json": keys,
    }


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(describe(), indent=1) + "\n", "utf-8")
