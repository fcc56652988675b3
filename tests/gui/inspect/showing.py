from aaf_desktop import save_run
from tests.gui.driving import settle


def show(window, run, folder):
    """Open the run as a user would, and return the page with its tree in front."""
    save_run(run, folder / "run.aaf")
    return open_tree(window, folder / "run.aaf")


def open_tree(window, path):
    window.resize(1366, 768)
    window.commands.open_paths([path])
    settle(window)
    window.commands.show_tab("Tree")
    settle(window)
    return window.run_page
