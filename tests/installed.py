"""Run by scripts/check_install.sh: the installed window opens the samples and the sample study."""

import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from aaf_desktop.files.places import SAMPLES
from aaf_desktop.gui.application import first_window, prepare
from aaf_desktop.gui.tab_names import TABS
from aaf_desktop.study.asking import sight
from tests.gui.driving import settle
from tests.gui.study.participant import take_part


def main():
    assert SAMPLES.is_relative_to(Path(sys.prefix).resolve()), "this is not an installed copy"
    faults = []
    sight.GLANCE = 0  # no person answers this fast
    sys.excepthook = lambda *fault: (faults.append(fault[1]), sys.__excepthook__(*fault))
    app = QApplication([])
    prepare(app)
    window = first_window([], demo=True)
    window.jobs.failed.connect(faults.append)
    settle(window)
    for tab in TABS:
        window.commands.show_tab(tab)
        settle(window)
    runs = len(window.workspace.dataset)
    window.close()
    results = take_part(first_window([SAMPLES / "sample.aafstudy"]), "install-check")
    sys.excepthook = sys.__excepthook__
    assert runs >= 12
    assert not faults, faults
    print(f"Python {sys.version.split()[0]}: opened {runs} runs, and saved {results.name}")


if __name__ == "__main__":
    main()
