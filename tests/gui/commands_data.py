"""Six spoken commands, one for each outcome, with answers that can be counted by hand."""

from aaf_desktop import open_dataset
from aaf_desktop.stores.aafset.dataset_file import DatasetFile
from aaf_desktop.views.text_cells import TextColumn
from tests.gui.driving import cells, settle

# Greedy takes "life" and news (0.6 × 0.5); JOINT takes "light" and lamp (0.4 × 0.95).
_RIVALS = [
    "speech,1,,life,0.6",
    "speech,2,,light,0.4",
    "intent,,1,news,0.5",
    "intent,,2,lamp,0.95",
]
_CLEAR = ["speech,1,,ring <b>mum</b>,0.9", "intent,,1,call,0.8", "intent,,1,alarm,0.2"]
TREES = {
    "fixed": _RIVALS,
    "spoilt": _RIVALS,
    "fine": _CLEAR,
    "t10": _CLEAR,
    "t9": _CLEAR,
    "open": _CLEAR,
}
INTENTS = {"fixed": "lamp", "spoilt": "news", "fine": "call", "t10": "alarm", "t9": "weather"}


def write_lists(folder, trees=TREES):
    rows = [f"{name},{row},probability" for name, tree in trees.items() for row in tree]
    file = folder / "lists.csv"
    file.write_text("\n".join(["text_id,layer,id,parent,value,confidence,scale", *rows]))
    return file


def write_references(folder, intents=INTENTS):
    file = folder / "references.csv"
    file.write_text("\n".join(["text_id,intent", *map(",".join, intents.items())]))
    return file


def open_commands(window, folder, trees=TREES, intents=INTENTS):
    """Returns the page."""
    references = write_references(folder, intents) if intents else None
    file = folder / "commands.aafset"
    DatasetFile(file).add(open_dataset(write_lists(folder, trees), references=references))
    window.resize(1366, 768)
    window.commands.open_paths([file])
    settle(window)
    return window.run_page


def listed(window):
    settle(window)
    return cells(window.run_page.texts.table, TextColumn.ID)


def current_id(window):
    return window.workspace.dataset.ids[window.workspace.position]
