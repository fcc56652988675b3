"""What the Help menu shows."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QScrollArea, QWidget

from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.version import __version__
from aaf_desktop.gui.parts.widgets import button, column, fit_to_screen, label, panel, row

ABOUT = (
    f"AAF Desktop {__version__}\n\n"
    "Explore, inspect, classify and measure the hypothesis trees of NLP pipelines. It follows "
    "Dominik Fuchß's Agent Analysis Framework (KIT, 2020) and reads the files of his EAGLE tools."
    "\n\nFree software under the MIT licence. It uses Qt through PySide6 (LGPL 3) and Princeton "
    "University's WordNet 3.0; NOTICES.md has the details."
)

WORDS = Table(
    "words",
    "Words used here",
    ["Word", "Meaning"],
    [
        ["hypothesis", "One possible answer, with the confidence that its agent has in it."],
        ["set", "Rival hypotheses about one word, or about the whole text."],
        ["agent", "One stage of a pipeline, such as finding each noun's sense."],
        ["layer", "All that one agent did for a text."],
        ["entry", "One call of an agent: a row of the tree."],
        ["path", "One way through the tree, with a choice in every layer."],
        ["greedy path", "The path of an ordinary pipeline, which keeps only each best guess."],
        ["chosen path", "The path that the rating puts first."],
        ["best reachable", "The path that is really best, going by the gold."],
        ["repaired, broken", "A text whose chosen path is better, or worse, than its greedy one."],
        ["missed", "A text that has a right path, which is not chosen."],
        ["never offered", "A text in which no path is right."],
        ["baseline", "A run of the greedy path alone: the preset none."],
        ["run", "One text's tree, and how it was made."],
        ["strategy", "Decides which choices become branches. A preset sets it for all layers."],
        ["rating", "Scores paths without knowing the truth. Ratings compare only within one run."],
        ["share", "What one layer contributes to a path's rating."],
        ["over", "Whether a rating counts the hypotheses that a path selects, or all on offer."],
        [
            "judgment",
            "A hypothesis's class: ✓ correct, (✓) rather correct, (✗) rather wrong, ✗ wrong.",
        ],
        ["reference", "A layer's right value for a text."],
        ["gold", "Judgments or references, taken as the truth."],
        ["metric", "Measures results against gold: accuracy, WER, F1 and so on."],
        ["hit", "A value in a path's result that gold calls correct."],
        ["F1", "How well a path's result matches gold, from 0 to 1."],
    ],
)


def show_terms(parent: QWidget, table: Table) -> None:
    """Two columns: a short term, and what it stands for."""
    form = QFormLayout()
    form.setHorizontalSpacing(20)
    for term, meaning in table.rows:
        form.addRow(label(str(term), "strong", wrap=False), label(str(meaning)))
    scroll = QScrollArea(widgetResizable=True)
    scroll.setWidget(panel(form))
    scroll.setAccessibleName(table.title)
    dialog = QDialog(parent)
    dialog.setWindowTitle(table.title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(column(scroll, row(None, button("Close", dialog.accept)), margin=12))
    fit_to_screen(dialog, 680, 560)
    dialog.show()
