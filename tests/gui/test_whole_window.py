import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TITLE_BAR = 32


def run_python(*arguments, folder=ROOT, **environment):
    settings = os.environ | {"PYTHONPATH": str(ROOT), **environment}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("width", "height", "scale"), [(1366, 768, 1), (1920, 1080, 2)])
def test_every_window_fits_the_screen(tmp_path, width, height, scale):
    screen = {"name": "s", "x": 0, "y": 0, "width": width, "height": height, "logicalDpi": 96}
    (tmp_path / "screen.json").write_text(json.dumps({"screens": [screen]}))
    found = json.loads(
        run_python(
            "-m",
            "tests.gui.every_window",
            folder=tmp_path,
            QT_QPA_PLATFORM="offscreen:configfile=screen.json",
            QT_SCALE_FACTOR=str(scale),
        )
    )
    assert (found["screen"], found["faults"]) == ([width // scale, height // scale], [])
    kinds = {name.rpartition(": ")[2] for name in found["sizes"]}
    assert {"StudyDesigner", "ExploreDialog", "ImportDialog", "LabWindow", "LearnDialog"} <= kinds
    too_large = {
        name: (wide, high)
        for name, (wide, high) in found["sizes"].items()
        if wide > width // scale or high + TITLE_BAR > height // scale
    }
    assert too_large == {}


def test_the_window_comes_up_without_numpy():
    code = (
        "import sys; from PySide6.QtWidgets import QApplication; app = QApplication([]);"
        "from aaf_desktop.gui.application import first_window; window = first_window([]);"
        "window.repaint(); print('numpy' in sys.modules); window.close()"
    )
    assert run_python("-c", code).strip() == "False"


@pytest.mark.parametrize(
    ("few_texts", "headline"),
    [([], "Keeping alternatives raises"), ([ROOT / "sample_runs/language"], "Rated by COHERENCE")],
)
def test_the_bundle_shows_the_overview_without_plots_and_agents(few_texts, headline):
    code = """
import pathlib, sys
sys.frozen = True
for name in ("matplotlib", "sklearn", "aaf_desktop.views.plots", "aaf_desktop.gui.results",
             "aaf_desktop.agents.language", "aaf_desktop.lab"):
    sys.modules[name] = None
from PySide6.QtWidgets import QApplication
from aaf_desktop.gui.application import first_window
from tests.gui.driving import settle
app = QApplication([])
window = first_window([*map(pathlib.Path, sys.argv[1:])], demo=len(sys.argv) == 1)
settle(window)
print(window.run_page.tabs.count(), window.run_page.overview.headline.text())
window.close()
"""
    assert run_python("-c", code, *few_texts).startswith(f"4 {headline}")
