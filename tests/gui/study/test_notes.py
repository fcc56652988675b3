from dataclasses import replace

import pytest
from PySide6.QtWidgets import QInputDialog

from aaf_desktop import open_dataset, save_run
from aaf_desktop.files.json_files import read_json
from aaf_desktop.gui.study.actions import classify, gold_standard
from aaf_desktop.study.results import results_from, save_results
from aaf_desktop.trees.annotations import Note
from aaf_desktop.trees.gold.judgments import subject
from tests.gui import driving
from tests.gui.commands_data import open_commands
from tests.gui.study.participant import Key, focus, press, type_text
from tests.study.cases import results_file, toy_study
from tests.toy import toy_run


def test_classifying_stores_its_notes_once_and_leaves_no_banner(window, tmp_path):
    open_commands(window, tmp_path, intents=None)
    workspace = window.workspace

    def classifying():
        wizard = classify(window, workspace, workspace.dataset.take([0]))
        driving.settle(window)
        focus(wizard)
        return wizard

    wizard = classifying()
    title = wizard.interview.question.title
    press(wizard, "n")
    focus(dialog := wizard.findChild(QInputDialog))
    type_text(dialog, "mumbled")
    press(dialog, Key.Key_Return)
    focus(wizard)
    press(wizard, "1")
    wizard.close()
    driving.settle(window)
    (note,) = open_dataset(tmp_path / "commands.aafset").annotations.of("fixed").notes
    assert (note.text, note.about.value) == ("mumbled", title)
    assert workspace.annotations.of("fixed").notes == (note,) and not window.banner.isVisible()
    driving.press(window, "Ctrl+Z")
    classifying().close()
    assert not open_dataset(tmp_path / "commands.aafset").annotations


@pytest.fixture
def results(tmp_path):
    """Returns the file, and the one note in it."""
    save_run(toy_run(), tmp_path / "runs" / "a.json")
    file = results_file(toy_study(tmp_path / "s.aafstudy").parts[0], tmp_path, "P1", {})
    answered = results_from(read_json(file))
    text = next(text for text in answered.texts if text.text == toy_run().text)
    first, *others = text.replies
    noted = replace(text, replies=(replace(first, note="unclear"), *others))
    save_results(replace(answered, texts=(noted,)), file)
    return file, Note("unclear", subject(first.layer, first.word, first.value), author="P1")


def stored_notes(tmp_path):
    dataset = open_dataset(tmp_path / "runs")
    return dataset.annotations.of(dataset.ids[0]).notes


def test_a_studys_notes_come_with_its_gold(window, tmp_path, results):
    window.commands.open_paths([tmp_path / "runs"])
    driving.settle(window)
    merging = gold_standard(window, window.workspace, [results[0]])
    for _ in range(2):
        driving.settle(window)
        merging.use_button.setFocus()
        driving.press(merging, "Space")
    driving.settle(window)
    assert stored_notes(tmp_path) == (results[1],)
    assert window.workspace.annotations_of(results[1].about) == ([], ["P1: unclear"])


def test_merging_by_command_stores_the_notes_where_it_is_told(aaf, tmp_path, results):
    options = "-o", tmp_path / "gold.json", "--notes-to", tmp_path / "runs"
    assert "Stored 1 note" in aaf("study", "merge", results[0], *options).err
    assert stored_notes(tmp_path) == (results[1],)
