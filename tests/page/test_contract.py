"""The window and the page are one study: the same keys give the same results."""

import random

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QInputDialog

from aaf_desktop.files.json_files import read_json
from aaf_desktop.gui.study.join import join_study
from aaf_desktop.study.making.handout import Handout
from tests.gui.study import participant
from tests.page.visitor import DESKTOP, PHONE
from tests.study.cases import OTHER_TEXT, toy_study
from tests.toy import TEXT

KEYS = [*"112234w0s", "Backspace", "Control+z", "Control+y", "note"]
KEYS += ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Control+r"]
WRITTEN = [
    *"w1www",  # the practice
    *"1234w",
    *("ArrowLeft", "4", "Backspace", "ArrowRight", "note", "s", "w"),
    *("Control+r", "ArrowUp", "2", "Escape", "Control+z", "Control+y", "w"),
]
# A narrow screen as tall as the questions, because the rest key first shows what is out of view.
TALL_PHONE = PHONE | {"viewport": {"width": 375, "height": 1100}}


def drawn_keys(seed):
    keys = ["Escape"]
    for key in random.Random(seed).choices(KEYS, k=70):
        keys += [key, "ArrowDown", "3", "Escape"] if key == "Control+r" else [key]
    return keys


def in_window(path, name, keys):
    wizard = join_study(path)
    participant.sign_up(wizard, name, practise=True)
    for key in keys:
        if key != "note":
            spelt = key.replace("Arrow", "").replace("Control", "Ctrl").replace("Escape", "Esc")
            pressed = QKeySequence(spelt)[0]
            participant.press(wizard, pressed.key(), pressed.keyboardModifiers())
        elif not wizard.review.isVisible():
            participant.press(wizard, "n")
            participant.focus(dialog := wizard.findChildren(QInputDialog)[-1])
            dialog.setTextValue("a note")
            participant.press(dialog, participant.Key.Key_Return)
            participant.focus(wizard)
    wizard.show_review()
    results = participant.finish(wizard)
    wizard.close()
    return results


def in_browser(visitor, name, keys):
    visitor.sign_up(name, practise=True)
    for key in keys:
        if key != "note":
            visitor.press(key)
        elif not visitor.page.is_visible("#review"):
            visitor.write_note("a note")
    return visitor.finish()


def without_times(path):
    document = read_json(path)
    for reply in (reply for text in document["texts"] for reply in text["replies"]):
        reply["seconds"] = reply["seconds"] is not None
    return document


@pytest.mark.parametrize(
    ("name", "keys", "device"),
    [
        ("Ada", WRITTEN, DESKTOP),
        ("ben", WRITTEN, TALL_PHONE),
        *((f"p{seed}", drawn_keys(seed), DESKTOP) for seed in range(3)),
    ],
    ids=["written", "phone", "drawn-0", "drawn-1", "drawn-2"],
)
def test_the_same_keys_give_the_same_results(qtbot, visit, tmp_path, name, keys, device):
    path = tmp_path / "s.aafstudy"
    prompts = {"Senses": "What does “{word}” mean here?"}
    draft = toy_study(path, [TEXT, OTHER_TEXT, "😀 a bat"], prompts=prompts)
    Handout(draft, path, pages=True).save()
    window = in_window(path, name, keys)
    page = in_browser(visit(path.with_suffix(".html"), device), name, keys)
    assert page.name == window.name
    results = without_times(page)
    assert results == without_times(window)
    assert len({reply["verdict"] for text in results["texts"] for reply in text["replies"]}) >= 3
