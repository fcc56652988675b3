import csv

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from aaf_desktop.gui.next_steps.comparing import CompareBar, CompareDialog
from aaf_desktop.gui.parts.widgets import unbroken
from aaf_desktop.gui.start_page import LANGUAGE
from tests.gui.commands_data import TREES, listed, open_commands, write_lists
from tests.gui.driving import choose, click, front, press, settle, type_text, wait_until


def compare_with(window, file):
    window.commands.compare_with()
    settle(window)
    form = front(window.findChild(CompareDialog))
    type_text(str(file))
    press(form, "Return")
    settle(window)
    return window.findChild(CompareBar) or form


def compared_again(window, bar):
    wait_until(bar.headline.isEnabled)
    settle(window)
    return bar.headline.text()


def test_the_reader_shows_both_results_and_the_reference_of_a_text_that_b_wins(window, tmp_path):
    page = open_commands(window, tmp_path)
    (tmp_path / "b.txt").write_text("".join(f"{text_id} alarm\n" for text_id in TREES))
    bar = compare_with(window, tmp_path / "b.txt")
    assert unbroken("40.0 % for commands.aafset and 20.0 % for b.txt") in bar.headline.text()
    for key, wanted in (("Alt+W", ["fixed", "fine"]), ("Alt+B", ["t10"])):
        press(window, key)
        wait_until(lambda wanted=wanted: listed(window) == wanted, 20)
    settle(window)
    ours, theirs, reference = (card.view.toPlainText() for card in page.tree.reader.cards)
    assert ours == window.workspace.comparison.result_of(0, "t10") != theirs == reference == "alarm"

    click(bar.export)
    choose(tmp_path / "both.csv")
    settle(window)
    with (tmp_path / "both.csv").open(encoding="utf-8-sig") as file:
        winners = {row["text_id"]: row["winner"] for row in csv.DictReader(file) if row["winner"]}
    assert winners == {"fixed": "A", "fine": "A", "t10": "B"}

    press(window, "Ctrl+2", "1")
    wait_until(lambda: "60.0" in compared_again(window, bar), 20)
    click(bar.stop_button)
    assert window.workspace.comparison is None and not page.tree.reader.cards[2].isVisible()


def test_each_side_has_its_own_rating(window, tmp_path):
    open_commands(window, tmp_path)
    (tmp_path / "b").mkdir()
    bar = compare_with(window, write_lists(tmp_path / "b", TREES))
    assert window.workspace.comparison.ties == window.workspace.comparison.texts == 5
    bar.rating.showPopup()
    bar.rating.view().setCurrentIndex(bar.rating.model().index(bar.rating.findText("VOTE"), 0))
    QTest.keyClick(bar.rating.view(), Qt.Key.Key_Return)
    compared_again(window, bar)
    assert [side.rating for side in window.workspace.comparison.diagnoses] == ["JOINT", "VOTE"]
    window.commands.close_all()
    assert window.workspace.comparison is None


def test_a_long_error_is_shown_whole(window, tmp_path):
    open_commands(window, tmp_path)
    (tmp_path / "b.bin").write_bytes(bytes(range(256)))
    form = compare_with(window, tmp_path / "b.bin")
    status = form.status
    assert status.height() >= status.heightForWidth(status.width()) > 60
    assert form.rect().contains(status.geometry()) and form.other.height() > 20


def test_a_result_of_several_hypotheses_does_not_differ_from_itself(window):
    window.commands.open_paths([LANGUAGE])
    settle(window)
    compare_with(window, LANGUAGE)
    reader = window.run_page.tree.reader
    assert "; " in reader.cards[0].view.toPlainText()
    assert reader.remark.text() == "no difference"
