from aaf_desktop import save_run
from tests.gui.driving import settle


def show(window, run, folder):
    """Open the run as a user would, and return the page with its tree in front."""
    window.resize(1366, 768)
    save_run(run, folder / "run.aaf")
    window.commands.open_paths([folder / "run.aaf"])
    settle(window)
    window.commands.show_tab("Tree")
    settle(window)
    return window.run_page
