import errno
import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QImage, QKeyEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLabel, QPushButton

from aaf_desktop.gui.study.join import join_study
from aaf_desktop.gui.study.markdown import MarkdownView
from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.stores.runs.run_files import load_run
from aaf_desktop.study.asking import interview as interviews
from aaf_desktop.study.asking.journal import read_journal
from aaf_desktop.study.material import question_id
from aaf_desktop.study.merging.gathering import read_answers
from aaf_desktop.study.study_file import load_study
from aaf_desktop.trees.gold.judgments import Verdict, verdict_of
from benchmarks.study_kills import kill_repeatedly
from tests.gui.study.participant import (
    Key,
    Modifier,
    answer_all,
    finish,
    first_is_correct,
    focus,
    give_id,
    press,
    resume,
    sign_up,
    take_part,
    type_text,
    wait_for,
)
from tests.study.cases import run_offering, saved_study, toy_study

CONTROL = Modifier.ControlModifier


@pytest.fixture
def path(tmp_path):
    toy_study(tmp_path / "s.aafstudy", contact="ada@example.org")
    return tmp_path / "s.aafstudy"


@pytest.fixture
def join(qtbot, path):
    windows = []

    def opened(study=path):
        windows.append(window := join_study(study))
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        qtbot.addWidget(window)
        focus(window)
        return window

    return opened


@pytest.fixture
def wizard(join):
    sign_up(window := join(), "p1")
    return window


def given(wizard):
    return [answer.value for answer in wizard.interview.state.answers.values()]


def shown(wizard):
    return " ".join(label.text() for label in wizard.findChildren(QLabel) if label.isVisible())


def test_the_42_dialogs_of_the_original_take_at_most_8_screens(reference, join, tmp_path):
    run = load_run(reference / "eagle" / "test-explore.json")
    labels = load_judgments(reference / "eagle" / "test-explore.json.eval.json", [run]).of(run.text)
    (text,) = saved_study([run], tmp_path / "e.aafstudy").parts[0].texts
    wanted = {key: verdict_of(labels, key[1]) for key in text.asked()}
    keys = {question_id(key): list(Verdict).index(v) + 1 for key, v in wanted.items()}
    sign_up(wizard := join(tmp_path / "e.aafstudy"), "p1")
    pressed = answer_all(wizard, lambda screen, question: keys[question.id])
    assert len(wanted) == 42 and len(pressed) <= 8
    assert read_answers([finish(wizard)]).participants[0].verdicts == wanted


def test_a_screen_that_is_all_wrong_takes_one_key(wizard):
    assert list(answer_all(wizard, lambda *_: 4).values()) == [["w"]] * 4
    replies = read_answers([finish(wizard)]).participants[0].replies.values()
    assert [(reply.verdict, reply.bulk) for reply in replies] == [(Verdict.WRONG, True)] * 13
    assert str(wizard.results_path) in shown(wizard) and "ada@example.org" in shown(wizard)


def test_declining_records_nothing(join, home):
    press(wizard := join(), Key.Key_D, Modifier.AltModifier)
    wait_for(lambda: "nothing has been recorded" in shown(wizard))
    press(wizard, Key.Key_Return)
    assert not wizard.isVisible() and not list(home.iterdir())


def test_an_id_is_needed_and_the_questionnaire_reaches_the_results(join):
    press(wizard := join(), Key.Key_Return)
    press(wizard, Key.Key_C, Modifier.AltModifier)
    wait_for(lambda: "enter an id" in shown(wizard))
    wizard.details.participant.setFocus()
    for key in (*"p1", Key.Key_Return, *"law", Key.Key_Tab, Key.Key_Down, *[Key.Key_Tab] * 3):
        press(wizard, key)
    press(wizard, Key.Key_Return)
    press(wizard, Key.Key_Return)
    press(wizard, Key.Key_Escape)
    answer_all(wizard, first_is_correct)
    (person,) = read_answers([finish(wizard)]).participants
    assert list(person.questionnaire.values()) == ["law", "not at all", "", ""]


@pytest.mark.parametrize(
    ("keys", "modifier"),
    [
        ("1234", Modifier.NoModifier),
        ("1234", Modifier.KeypadModifier),
        ([Key.Key_1, Key.Key_2, Key.Key_3, Key.Key_4], Modifier.ShiftModifier),
        ([Key.Key_Ampersand, Key.Key_Eacute, Key.Key_QuoteDbl, Key.Key_Apostrophe], Modifier(0)),
        pytest.param(
            [Key.Key_End, Key.Key_Down, Key.Key_PageDown, Key.Key_Left],
            Modifier.KeypadModifier,
            marks=pytest.mark.skipif(sys.platform == "darwin", reason="it has no Num Lock"),
        ),
    ],
)
def test_the_four_keys_work_on_any_keyboard(wizard, keys, modifier):
    for key in keys:
        if wizard.interview.question is None:
            press(wizard, "w")
        press(wizard, key, modifier)
    assert given(wizard) == [2, 1, -1, -2] and "Saved" in wizard.status.text()


@pytest.mark.parametrize("key", [Key.Key_1, Key.Key_W, Key.Key_S])
def test_holding_a_key_does_not_repeat(wizard, key):
    press(wizard, key)
    once = given(wizard)
    held = QKeyEvent(QEvent.Type.KeyPress, key, Modifier.NoModifier, "", autorep=True)
    QApplication.sendEvent(QApplication.focusWidget(), held)
    assert once and given(wizard) == once


def test_a_repeat_that_qt_missed_on_x11_is_known_by_its_timestamp(wizard):
    down, up = QEvent.Type.KeyPress, QEvent.Type.KeyRelease
    for kind, time in [(down, 100), (up, 700), (down, 700), (up, 740), (down, 800)]:
        event = QKeyEvent(kind, Key.Key_1, Modifier.NoModifier, 10, 0, 0)
        event.setTimestamp(time)
        QApplication.sendEvent(QApplication.focusWidget(), event)
    assert given(wizard) == [2, 2]


def test_a_click_classifies_and_a_double_click_stays_on_its_screen(wizard, qtbot):
    second = wizard.interview.screen.questions[1]
    qtbot.mouseClick(wizard.questions.rows[1].buttons[1], Qt.MouseButton.LeftButton)
    assert wizard.interview.values() == {second.id: 1}
    rest = wizard.questions.finish
    where = rest.mapTo(wizard, rest.rect().center())
    qtbot.mouseDClick(wizard.windowHandle(), Qt.MouseButton.LeftButton, pos=where)
    assert wizard.interview.left().screens == 3


def test_undo_and_redo_cross_screens(wizard):
    first = wizard.interview.question
    type_text(wizard, "1wsw")
    answers = given(wizard)
    for _ in range(5):
        press(wizard, Key.Key_Z, CONTROL)
    assert (given(wizard), wizard.interview.question) == ([], first)
    for _ in range(4):
        press(wizard, Key.Key_Y, CONTROL)
    assert given(wizard) == answers and "Screen 2 of 4" in shown(wizard)


def test_a_note_and_partial_results_are_saved(wizard, tmp_path):
    press(wizard, "n")
    focus(dialog := wizard.findChild(QInputDialog))
    type_text(dialog, "odd 1")
    press(dialog, Key.Key_Return)
    focus(wizard)
    press(wizard, "2")
    press(wizard, Key.Key_S, CONTROL)
    chooser = wizard.findChild(QFileDialog)
    chooser.fileSelected.emit(str(tmp_path / "so far.aafresults"))
    chooser.close()
    replies = read_answers([tmp_path / "so far.aafresults"]).participants[0].replies.values()
    assert [(r.verdict, r.note) for r in replies if r.verdict or r.note] == [(1, "odd 1")]


def test_the_review_changes_any_answer_even_after_finishing(wizard, qtmodeltester):
    answer_all(wizard, lambda *_: 4)
    qtmodeltester.check(wizard.review.answers)
    results = finish(wizard)
    press(wizard, Key.Key_R, CONTROL)
    press(wizard, Key.Key_Home, CONTROL)
    press(wizard, Key.Key_Down)
    press(wizard, "1")
    assert wizard.review.answers.index(1, 3).data() == "✓ correct"
    changed = wizard.interview.questions[1]
    press(wizard, Key.Key_Return)
    assert wizard.questions.isVisible() and wizard.interview.question == changed
    wizard.close()
    verdicts = read_answers([results]).participants[0].verdicts
    assert [key[1].value for key, verdict in verdicts.items() if verdict > 0] == [changed.title]


def test_the_same_id_resumes_with_place_and_text_size_and_explains_a_torn_line(wizard, join):
    height = wizard.questions.about.height()
    press(wizard, Key.Key_Plus, CONTROL)
    type_text(wizard, "1w2")
    place, journal = wizard.interview.question, wizard.interview.journal.path
    wizard.close()
    with journal.open("ab") as file:
        file.write(b'{"event":"ans')
    resume(again := join(), "P1")
    assert again.interview.question == place and "comes again" in shown(again)
    assert again.questions.about.height() > height


def test_a_second_window_on_the_same_answers_is_explained(wizard, join):
    resume(second := join(), "p1")
    assert second.interview is None and "another window" in shown(second)


def test_a_full_disk_stops_at_the_question_until_there_is_room(wizard, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        press(wizard, "1")
    assert "Not saved" in shown(wizard) and "No space left" in shown(wizard)
    assert wizard.interview.line == 0
    press(wizard, "2")
    assert [a.value for a in read_journal(wizard.interview.journal.path).answers.values()] == [1]
    assert "No space left" not in shown(wizard)


def test_an_unwritable_home_offers_another_folder(join, home, tmp_path):
    (home / "journals").touch()
    press(wizard := join(), Key.Key_Return)
    press(wizard, "p")
    press(wizard, Key.Key_C, Modifier.AltModifier)
    wait_for(lambda: "cannot be saved here" in shown(wizard))
    press(wizard, Key.Key_F, Modifier.AltModifier)
    wait_for(lambda: wizard.findChild(QFileDialog))
    chooser = wizard.findChild(QFileDialog)
    chooser.fileSelected.emit(str(tmp_path / "stick"))
    chooser.close()
    focus(wizard)
    press(wizard, Key.Key_Return)
    assert wizard.interview.journal.path.is_relative_to(tmp_path / "stick")


def test_a_break_is_suggested_and_the_instructions_are_at_hand(wizard, monkeypatch):
    monkeypatch.setattr(interviews, "BREAK_AFTER", 0)
    press(wizard, "w")
    assert "short break" in shown(wizard)
    press(wizard, Key.Key_F1)
    assert "cheque" in QApplication.activeModalWidget().findChild(MarkdownView).toPlainText()


def test_three_people_share_a_computer(join, path):
    files = [take_part(join(), name) for name in ("a", "b", "c")]
    assert [len(person.verdicts) for person in read_answers(files).participants] == [13] * 3
    assert load_study(path).id == read_answers(files).study


def test_the_next_person_sees_nothing_of_the_last_and_enter_joins_nobody(join):
    sign_up(anna := join(), "Anna")
    press(anna, "1")
    anna.close()
    ben = join()
    assert "Anna" not in " ".join([shown(ben), *(b.text() for b in ben.findChildren(QPushButton))])
    give_id(ben, "anna")
    assert "Have you been here before?" in shown(ben) and "Anna" not in shown(ben)
    press(ben, Key.Key_Return)
    assert ben.interview is None and ben.details.page.isVisible()


def test_two_studies_with_the_same_ids_and_labels_share_nothing(join, reference, tmp_path):
    for name in ("films", "hotels"):
        saved_study(reference / "faults" / "studies" / f"{name}.csv", tmp_path / name)
    take_part(join(tmp_path / "films"), "Anna")
    sign_up(wizard := join(tmp_path / "hotels"), "Anna")
    assert "0 of 6 done" in shown(wizard)


def test_removed_answers_leave_only_the_results_file_which_a_namesake_keeps(wizard, join, home):
    answer_all(wizard, lambda *_: 1)
    first = finish(wizard)
    press(wizard, Key.Key_R, Modifier.AltModifier)
    wait_for(lambda: "only copy" in shown(wizard))
    press(wizard, Key.Key_M, Modifier.AltModifier)
    wait_for(lambda: not wizard.isVisible())
    assert not [file for file in home.rglob("*") if file.is_file()]
    second = take_part(join(), "p1", lambda *_: 4)
    resume(again := join(), "p1")
    assert finish(again) == second != first
    assert set(read_answers([first]).participants[0].verdicts.values()) == {Verdict.CORRECT}


def test_finish_without_any_answer_asks(wizard):
    press(wizard, Key.Key_R, CONTROL)
    assert finish(wizard) is None and "Finish without any answer?" in shown(wizard)
    press(wizard, Key.Key_Return)
    assert wizard.questions.isVisible()


def test_reading_a_screen_and_answering_in_a_burst_is_not_too_fast(aaf, join, tmp_path):
    runs = [run_offering("abcde", f"text {n}") for n in range(3)]
    saved_study(runs, path := tmp_path / "pace" / "s.aafstudy")
    for name, seconds in (("reader", 9), ("racer", 0)):
        sign_up(wizard := join(path), name)
        for _ in runs:
            wizard.interview._since -= seconds
            type_text(wizard, "441w")
        finish(wizard)
    doubts = aaf("study", "agreement", path.parent, "--json").json["doubts"]
    assert [d["participant"] for d in doubts if "too fast" in d["sentence"]] == ["racer"]


def test_a_studys_text_loads_nothing_and_markup_stays_text(join, tmp_path):
    QImage(9, 9, QImage.Format.Format_RGB32).save(str(picture := tmp_path / "p.png"))
    consent = f"![alt]({picture.as_uri()}) <img src='{picture}'>\n\n|a|\n|-|\n|![]({picture})|"
    toy_study(tmp_path / "odd", ["<b>bold</b> bass &amp;"], title="<i>T</i>", consent=consent)
    view = (wizard := join(tmp_path / "odd")).findChild(MarkdownView)
    assert "<img" not in view.toHtml() and "[alt] <img src=" in view.toPlainText()
    sign_up(wizard, "p1")
    assert wizard.questions.about.text.toPlainText() == "<b>bold</b> bass &amp;"


def test_the_participants_window_imports_nothing_heavy():
    heavy = "{'scipy', 'matplotlib', 'numpy', 'aaf_desktop.agents', 'aaf_desktop.exploring'}"
    code = f"import sys, aaf_desktop.gui.study.join; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_killed_wizard_resumes_with_all_that_it_showed_as_saved(tmp_path):
    account = kill_repeatedly(tmp_path, kills=3, seed=0)
    assert (account.faults, account.resumed) == ([], 4) and account.saved


def test_studies_are_made_and_merged_without_what_the_bundle_leaves_out(tmp_path):
    absent = [
        "sklearn",
        "matplotlib",
        "rich",
        "aaf_desktop.views.plots",
        "aaf_desktop.lab",
    ]
    absent += ["aaf_desktop.agents.language", "aaf_desktop.agents.qa"]
    code = f"""
import pathlib, sys
sys.modules.update(dict.fromkeys({absent}))
import aaf_desktop.gui.study.actions
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.study.making import design, handout
from aaf_desktop.study.merging import gathering, merged_gold
material = design.collect_material(SAMPLES / "language", ["all"])
draft = design.draft_study(material, design.StudyDesign(ask="decisive"))
handout.Handout(draft, pathlib.Path(sys.argv[1], "s.aafstudy"), pages=True).save()
gathered = gathering.read_answers([pathlib.Path(sys.argv[2])])
print(merged_gold.Merger.of(gathered, "dawid-skene").labels({{}}))
"""
    (tmp_path / "t.csv").write_text("worker,item,label\na,1,x\nb,1,x\na,2,y\n")
    command = [sys.executable, "-c", code, tmp_path, tmp_path / "t.csv"]
    assert subprocess.check_output(command, text=True).strip() == "{'1': 'x', '2': 'y'}"
    assert "Is the text about this topic" in (tmp_path / "s.html").read_text("utf-8")
