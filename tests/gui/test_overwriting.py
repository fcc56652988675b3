import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from aaf_desktop.files.outputs import RUN
from aaf_desktop.gui.parts.dialogs import choose_target
from tests.gui.driving import front


@pytest.mark.parametrize(
    ("key", "modifier", "is_replaced"),
    [
        (Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier, False),
        (Qt.Key.Key_Escape, Qt.KeyboardModifier.NoModifier, False),
        (Qt.Key.Key_R, Qt.KeyboardModifier.AltModifier, True),
    ],
)
def test_a_file_of_another_kind_is_replaced_only_on_purpose(
    qtbot, window, tmp_path, key, modifier, is_replaced
):
    notes, chosen = tmp_path / "package.json", []
    notes.write_text('{"name": "mine"}')
    choose_target(window, "Save", notes, chosen.append, kind=RUN)
    chooser = window.findChild(QFileDialog)
    chooser.fileSelected.emit(str(notes))
    chooser.close()
    question = window.findChild(QMessageBox)
    qtbot.waitUntil(lambda: window.findChild(QFileDialog) is None)
    front(question)
    assert "is not a run" in question.text()
    with qtbot.waitSignal(question.finished):
        qtbot.keyClick(question, key, modifier)
    assert chosen == ([notes] if is_replaced else [])


def test_a_read_only_file_is_refused_without_a_way_around(window, tmp_path):
    notes, chosen = tmp_path / "package.json", []
    notes.write_text('{"name": "mine"}')
    notes.chmod(0o444)
    choose_target(window, "Save", notes, chosen.append, kind=RUN)
    chooser = window.findChild(QFileDialog)
    chooser.fileSelected.emit(str(notes))
    chooser.close()
    refusal = window.findChild(QMessageBox)
    assert "read-only" in refusal.text()
    assert not chosen and not any("Replace" in button.text() for button in refusal.buttons())
