import wave

import pytest
from PySide6.QtGui import QImage, QTextFormat
from PySide6.QtWidgets import QApplication, QLabel

from aaf_desktop import open_dataset
from aaf_desktop.importing.importer import dataset_from_rows
from aaf_desktop.trees.gold.judgments import Verdict
from aaf_desktop.trees.hypothesis_rows import RowCollector
from tests.gui.driving import cells, click, dialog, press, settle, wait_until
from tests.gui.inspect.showing import open_tree
from tests.gui.test_errors import answer

CODE = "Like **this**:\n```python\nfor x in xs:\n    n += x\n{}return n\n```"


def open_rows(window, folder, values, reference=None, **columns):
    rows = [
        {"text_id": "q", "text": "Add\n  them", "value": value, "confidence": -number, **columns}
        for number, value in enumerate(values)
    ]
    open_dataset(rows, references=reference and {"q": reference}).save(folder / "a.aafset")
    return open_tree(window, folder / "a.aafset").tree


def read(tab):
    return [card.view.toPlainText() for card in tab.reader.cards if card.isVisible()]


def test_the_reader_shows_a_wrong_indentation_and_the_keys_judge_there(window, tmp_path):
    tab = open_rows(window, tmp_path, [CODE.format(""), CODE.format("    "), "No idea."])
    assert "for x in xs:\n    n += x\nreturn n" in tab.details.toPlainText()
    press(window, "R", "Right")
    lines = "Like this:\nfor x in xs:\n    n += x\n{}return n"
    assert read(tab) == [lines.format("····"), lines.format("")]
    assert tab.reader.cards[1].title.text() == "Hypothesis 1 · chosen · greedy"
    press(window, "4")
    assert tab.place.verdict(tab.place.offer) is Verdict.WRONG
    assert tab.reader.cards[0].verdict.text() == "✗ wrong"
    press(window, "M")
    assert read(tab)[1] == CODE.format("")
    press(window, "Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text() == CODE.format("    ")


def test_greedy_the_reference_the_text_or_a_kept_one_stand_beside(window, tmp_path):
    tab = open_rows(window, tmp_path, ["one", "two", "three"], reference="four")
    press(window, "R", "Right")
    beside = []
    for _ in range(5):
        beside.append(read(tab)[1:])
        press(window, "V")
    assert beside == [["one"], ["four"], ["Add\n  them"], [], ["one"]]
    press(window, "K", "Right")
    assert read(tab) == ["three", "two"]


def test_the_reader_holds_no_picture_and_no_link(window, tmp_path):
    value = "![a](a.png) <img src='a.png'> [b](https://example.org)\n<b>c</b>"
    tab = open_rows(window, tmp_path, [value])
    press(window, "R")
    formats = tab.reader.cards[0].view.document().allFormats()
    assert read(tab)[0] == value
    assert not any(x.isImageFormat() or x.hasProperty(QTextFormat.AnchorHref) for x in formats)


def test_a_very_long_value_arrives_whole_and_d_goes_to_its_difference(window, tmp_path):
    lines = "".join(f"Line {number}.\n" for number in range(3000))
    tab = open_rows(window, tmp_path, [f"{lines}The end.", f"{lines}The finish."])
    press(window, "R")
    settle(window)
    wait_until(lambda: not any(card.view.is_writing for card in tab.reader.cards))
    assert read(tab) == [f"{lines}The end.", f"{lines}The finish."]
    press(window, "D")
    bars = [card.view.verticalScrollBar() for card in tab.reader.cards[:2]]
    assert all(bar.value() > 0.99 * bar.maximum() > 0 for bar in bars)


def test_the_tree_marks_word_errors_also_in_greedy(window, tmp_path):
    tab = open_rows(window, tmp_path, ["i do care now", "i dont now"], reference="i dont care now")
    boxes = tab.diagram.placed.boxes.values()
    greedy, other = (box.content.lines[0].text.shown for box in boxes)
    assert (greedy.marks, greedy.errors, other.errors) == ((), ((2, 4),), ((6, 6),))
    press(window, "R", "Right")
    assert read(tab)[0] == "i dont‸ now"


def test_samples_are_gathered_by_their_answers(window, tmp_path):
    rows = RowCollector()
    for number, given in enumerate(["81", "100", "", "100", "81", "100"], 1):
        value = f"Try {number} gives {given}"
        rows.add("q", "sample", value, answer=given, tokens=10, cut_off=not given)
    dataset_from_rows(rows.finish({"sample": "sample"})).save(tmp_path / "a.aafset")
    tab = open_tree(window, tmp_path / "a.aafset").tree
    labels = {box.content.lines[0].text.shown.text for box in tab.diagram.placed.boxes.values()}
    assert {label.split(" · ")[0] for label in labels} == {"3 × 100", "2 × 81", "1 × no answer"}
    assert len(labels) == 3
    assert "gives “81” (2 of 6), and VOTE chooses “100” (3 of 6)." in tab.sentence.text()
    press(window, "R", "G")
    assert [text.strip("★G ") for text in cells(tab.answers, 0)] == [
        "100",
        "81",
        "no answer (1 cut off)",
    ]
    assert cells(tab.answers, 2) == ["2, 4, 6", "1, 5", "3"]
    assert cells(tab.answers, 3) == ["30", "20", "10"]
    press(window, "Right")
    assert read(tab)[0] == "Try 5 gives 81"
    chips = dict(tab.answers.chips(tab.answers.model().index(0, 2)))
    click(tab.answers.viewport(), chips[4].center())
    assert read(tab)[0] == "Try 4 gives 100"
    press(window, "1")
    assert cells(tab.answers, 4) == ["✓ correct", "", ""]


def test_tags_and_notes_show_in_every_view_of_the_tree(window, tmp_path):
    tab = open_rows(window, tmp_path, ["one", "two"])
    answer(window, "Shift+T", "odd")
    answer(window, "Shift+N", "look again")
    answer(window, "T", "noisy")
    assert "#noisy" in tab.sentence.text()
    assert cells(tab.table, tab.table.position_of("tags")) == ["#odd ✎", ""]
    assert "#odd\n✎ look again" in tab.details.toPlainText()
    tab.diagram.save(tmp_path / "tree.svg")
    assert "#odd ✎" in (tmp_path / "tree.svg").read_text("utf-8")
    press(window, "R")
    assert tab.reader.cards[0].title.text().endswith("#odd ✎")


@pytest.fixture
def played(monkeypatch):
    """No machine that tests has to have a loudspeaker."""
    heard = []
    monkeypatch.setattr(
        "aaf_desktop.gui.study.player.Player.play", lambda _, medium: heard.append(medium.content())
    )
    return heard


def test_p_plays_the_recording_and_the_picture_can_be_enlarged(window, tmp_path, played):
    with wave.open(str(tmp_path / "q.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(160))
    picture = QImage(300, 200, QImage.Format.Format_RGB32)
    picture.fill("red")
    picture.save(str(tmp_path / "q.png"))
    open_rows(window, tmp_path, ["a", "b"], audio="q.wav", image="q.png")
    press(window, "P")
    settle(window)
    assert played == [(tmp_path / "q.wav").read_bytes()]
    press(window, "Shift+P")
    enlarged = dialog()
    assert enlarged.findChild(QLabel).pixmap().size() == picture.size()
    press(enlarged, "Escape")
    (tmp_path / "q.wav").unlink()
    press(window, "P")
    settle(window)
    assert "q.wav: a text names this file, but it is missing" in window.statusBar().currentMessage()
