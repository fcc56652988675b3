"""The window's diagram of a run, as a picture for a notebook.

Qt draws it in a process of its own. In the notebook's, it would take the one application that
`%gui qt` needs, and a missing system library would end the kernel.
"""

from __future__ import annotations

import logging
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import counted
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.stores.runs.run_files import load_run, save_run
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.run import Run
from aaf_desktop.views.notebook import picture_html
from aaf_desktop.views.tree.branch_order import RatedTree
from aaf_desktop.views.tree.rated_run import rate_run

_WIDTH, _HEIGHT = 860, 420
_log = logging.getLogger(__name__)


def diagram_html(run: Run) -> str | None:
    """None, after a notice, where Qt cannot start."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    if sys.platform != "win32":  # there, that platform has no fonts
        environment["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory() as folder:
        source, picture = Path(folder, "run.aaf"), Path(folder, "run.png")
        save_run(run, source)
        command = [sys.executable, "-m", __name__, str(source), str(picture)]
        done = subprocess.run(command, env=environment, capture_output=True, check=False)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            _log.warning("The diagram cannot be drawn. %s", cause)
            return None
        png = picture.read_bytes()
    name = ": ".join(filter(None, [run.provenance.text_id, run.text]))
    return picture_html(name, png, f"The best of {counted(run.path_count, 'path')}, and greedy's.")


def _draw(source: Path, picture: Path) -> None:
    from aaf_desktop.gui.parts.system import check_system

    check_system()
    from PySide6.QtGui import QGuiApplication

    from aaf_desktop.gui.inspect import diagram_layout as layout
    from aaf_desktop.gui.inspect.diagram_painter import DiagramPainter
    from aaf_desktop.gui.parts.theme import LIGHT

    application, run = QGuiApplication([]), load_run(source)
    tree = RatedTree(rate_run(run, default_rating(block_of(run))))
    lengths = layout.DiagramLengths(application.font(), judged_layers=set())
    width = max(_WIDTH, layout.comfortable_width(tree, lengths))
    columns = layout.DiagramColumns(tree, lengths, width)
    paths = columns.filling([tree.rated.best, tree.rated.greedy], _HEIGHT)
    DiagramPainter(
        layout.DiagramLayout(columns, paths, 0),
        LIGHT,
        verdict=lambda offer: None,
        best_reachable=None,
        annotation_text=lambda offer: "",
    ).save(picture)


if __name__ == "__main__":
    try:
        _draw(*map(Path, sys.argv[1:]))
    except AafError as error:
        sys.exit(str(error))
