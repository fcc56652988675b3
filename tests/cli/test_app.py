import os
import subprocess
import sys

import pytest
import typer

import aaf_desktop
from aaf_desktop import save_run
from aaf_desktop.__main__ import COMMANDS
from aaf_desktop.cli.app import app
from aaf_desktop.lab.tools import TOOLS
from tests.toy import toy_run


def python(*arguments, **variables):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment | variables, capture_output=True, text=True)


def test_the_entry_point_knows_every_command():
    assert set(COMMANDS) == set(typer.main.get_command(app).commands)


def test_the_help_loads_nothing_heavy():
    done = python("-X", "importtime", "-m", "aaf_desktop", "--help")
    assert "Get runs" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"PySide6", "numpy", "matplotlib"}


@pytest.mark.parametrize("command", [[], ["explore"], ["lab"], ["lab", "game"], ["study", "merge"]])
def test_the_help_shows_no_python_types(aaf, command):
    shown = aaf(*command, "--help").out
    assert "--help" in shown
    assert "bool" not in shown.lower()
    assert not [name for name in ("<list", "<int", "<path", "<str>") if name in shown]


@pytest.mark.parametrize("tool", TOOLS[1:], ids=lambda tool: tool.name)
def test_a_lab_command_takes_every_input_of_its_form(tool):
    lab = typer.main.get_command(app).commands["lab"]
    command = lab.commands[tool.name.removesuffix("-files")]
    assert {spec.name for spec in tool.inputs} <= {parameter.name for parameter in command.params}


def test_a_console_that_lacks_a_script_still_gets_the_table(tmp_path):
    save_run(toy_run("字 bass"), tmp_path / "r.json")
    done = python("-m", "aaf_desktop", "rate", tmp_path / "r.json", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stdout[:6]) == (0, "? bass")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_says_so_and_the_demo_runs_in_the_terminal():
    done = python("-m", "aaf_desktop")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "no display" in done.stderr
    demo = python("-m", "aaf_desktop", "--demo")
    assert demo.returncode == 0
    assert "no display" in demo.stderr
    assert "Ontologies" in demo.stdout


def test_a_path_that_is_not_there_is_named():
    done = python("-m", "aaf_desktop", "nowhere.json")
    assert (done.returncode, done.stderr) == (
        2,
        "aaf: nowhere.json: there is no such file. Check the path.\n",
    )


def test_every_public_name_exists():
    assert all(getattr(aaf_desktop, name).__doc__ for name in aaf_desktop.__all__)
