import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMessageBox, QWidget

from aaf_desktop.gui.judgment_edits import judge_current_text
from aaf_desktop.gui.loading import open_runs
from aaf_desktop.gui.study.actions import classify, gold_standard, new_study
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.stores.aafset.dataset_file import DatasetFile
from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.stores.runs.run_files import save_run
from aaf_desktop.study.study_file import QuestionnaireField, load_study
from aaf_desktop.trees.gold.judgments import Judgment, Judgments, Verdict, subject
from tests.gui.commands_data import write_lists, write_references
from tests.gui.study.participant import (
    Key,
    Modifier,
    answer_all,
    focus,
    press,
    type_text,
    wait_for,
)
from tests.study.cases import KNOWN, OTHER_TEXT, results_file, toy_study
from tests.toy import TEXT, toy_run

FISH, GUITAR = subject(0, "bass", "bass (fish)"), subject(0, "bass", "bass (guitar)")


@pytest.fixture
def parent(qtbot):
    qtbot.addWidget(window := QWidget())
    yield window
    for child in window.findChildren(QWidget):
        if child.isWindow():
            child.close()


@pytest.fixture
def folder(tmp_path, workspace, settle):
    for name, text in (("a", TEXT), ("b", OTHER_TEXT)):
        save_run(toy_run(text), tmp_path / "runs" / f"{name}.json")
    save_judgments(KNOWN, tmp_path / "runs" / "judgments.json")
    open_runs(workspace, [tmp_path / "runs"])
    settle(workspace.jobs)
    return tmp_path / "runs"


@pytest.fixture
def ready(workspace, settle):
    def wait(window):
        settle(workspace.jobs)
        focus(window)
        return window

    return wait


def shown(window):
    return " ".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())


def choose(window, path):
    wait_for(lambda: window.findChild(QFileDialog))
    chooser = window.findChild(QFileDialog)
    chooser.fileSelected.emit(str(path))
    chooser.close()


def test_without_runs_the_user_is_told_what_to_do(parent, workspace):
    assert new_study(parent, workspace) is None and classify(parent, workspace, []) is None
    assert ["Open" in box.text() for box in parent.findChildren(QMessageBox)] == [True, True]


def test_the_designer_counts_as_choices_change_and_writes_the_study(
    parent, workspace, folder, ready
):
    designer = ready(new_study(parent, workspace))
    assert "26 questions" in designer.summary.text()
    type_text(designer, "Fish")
    press(designer, Key.Key_X, Modifier.AltModifier)
    for key in (Key.Key_End, Key.Key_Space):
        press(designer, key)
    wait_for(lambda: "13 questions" in designer.summary.text())
    designer.basics.preclassify.set_path(folder / "missing.json")
    wait_for(lambda: "no such file" in designer.summary.text())
    assert not designer.create_button.isEnabled()
    designer.basics.preclassify.set_path(folder / "judgments.json")
    wait_for(lambda: "10 questions" in designer.summary.text())

    designer.tabs.setCurrentWidget(designer.questions)
    designer.questions.layers.item(1, 1).setText("About?")
    press(designer, Key.Key_A, Modifier.AltModifier)
    wait_for(lambda: designer.questions.fields.rowCount() == 5)
    for key in (*"Age", Key.Key_Return):
        press(designer, key)
    designer.consent.edit.setPlainText("Mine")
    press(designer, Key.Key_S, Modifier.AltModifier)
    choose(designer, folder / "s.aafstudy")
    study = load_study(ready(designer).files[0])
    assert (study.title, study.consent, study.prompts["Topics"]) == ("Fish", "Mine", "About?")
    assert study.questionnaire[-1] == QuestionnaireField("Age") and "Keep s.aafkey" in shown(
        designer
    )
    press(designer, Key.Key_Space)
    assert "open the attached page, s.html" in QApplication.clipboard().text()


def test_classify_extends_the_judgments_beside_the_runs(parent, workspace, folder, ready):
    wizard = ready(classify(parent, workspace, workspace.dataset.take([0]), only_unjudged=True))
    assert len(wizard.interview.questions) == 10
    answer_all(wizard, lambda screen, question: 2)
    wizard.close()
    saved = load_judgments(folder / "judgments.json")
    assert len(saved) == 13 and KNOWN.of(TEXT).items() <= saved.of(TEXT).items()
    assert workspace.verdicts == saved.of(TEXT) and KNOWN.origin in saved.origin
    again = ready(classify(parent, workspace, workspace.dataset.take([0]), only_unjudged=True))
    assert "already judged" in shown(again)


def origins(folder):
    return load_judgments(folder / "judgments.json").with_origins(TEXT)


def go_to(wizard, value):
    wizard.interview.go_to(next(q for q in wizard.interview.questions if q.title == value))


def test_a_models_labels_are_shown_as_such_and_stay_the_models(parent, workspace, folder, ready):
    before = origins(folder)
    wizard = ready(classify(parent, workspace, workspace.dataset))
    assert "0 of 26 done" in wizard.progress.text() and "model label: correct" in shown(wizard)
    go_to(wizard, GUITAR.value)
    press(wizard, "3")
    wizard.close()
    assert origins(folder) == before | {GUITAR: Judgment(Verdict.RATHER_WRONG, "person")}


@pytest.mark.parametrize("about", [GUITAR, FISH], ids=["unjudged", "model-labelled"])
def test_undoing_a_stored_answer_puts_back_what_was_there(parent, workspace, folder, ready, about):
    before = origins(folder)
    wizard = ready(classify(parent, workspace, workspace.dataset))
    go_to(wizard, about.value)
    press(wizard, "3")
    wait_for(lambda: workspace.verdicts.get(about) == Verdict.RATHER_WRONG)
    press(wizard, Key.Key_Backspace)
    wizard.close()
    assert origins(folder) == before == workspace.judgments.with_origins(TEXT)


def test_classify_opens_on_a_question_though_all_is_judged(parent, workspace, folder, ready):
    wizard = ready(classify(parent, workspace, workspace.dataset))
    answer_all(wizard, lambda *_: 4)
    wizard.close()
    again = ready(classify(parent, workspace, workspace.dataset))
    assert again.questions.isVisible() and "judged earlier" in shown(again)


@pytest.mark.parametrize(
    ("by_model", "remark"), [(False, "from the references"), (True, "model label: wrong")]
)
def test_references_are_not_shown_as_ones_own_judgments(
    parent, workspace, ready, tmp_path, by_model, remark
):
    data = open_dataset(write_lists(tmp_path), references=write_references(tmp_path))
    file = tmp_path / "commands.aafset"
    DatasetFile(file).add(
        data.with_judgments(Judgments(origin="Made up.", model_labelled=by_model))
    )
    for _ in range(2):  # an answer of one's own changes nothing about the others
        wizard = ready(classify(parent, workspace, open_dataset(file)))
        go_to(wizard, "news")
        press(wizard, Key.Key_Down)
        assert remark in shown(wizard)
        go_to(wizard, "lamp")
        press(wizard, "2")
        wizard.close()


def test_the_designer_warns_of_texts_without_words_before_it_writes(
    parent, workspace, ready, settle, tmp_path
):
    open_runs(workspace, [write_lists(tmp_path)])
    settle(workspace.jobs)
    designer = ready(new_study(parent, workspace))
    wait_for(lambda: "nothing to judge by in 6 texts" in shown(designer))


def test_answers_cut_off_by_a_crash_arrive_once(parent, workspace, folder, ready):
    wizard = ready(classify(parent, workspace, workspace.dataset))
    wizard.closing.disconnect()  # as after a kill, only the journal is left
    go_to(wizard, GUITAR.value)
    press(wizard, "1")
    wizard.close()
    assert GUITAR not in load_judgments(folder / "judgments.json").of(TEXT)
    ready(classify(parent, workspace, workspace.dataset)).close()
    assert load_judgments(folder / "judgments.json").of(TEXT)[GUITAR] == Verdict.CORRECT
    judge_current_text(workspace, [GUITAR], Verdict.WRONG)
    ready(classify(parent, workspace, workspace.dataset)).close()
    assert load_judgments(folder / "judgments.json").of(TEXT)[GUITAR] == Verdict.WRONG


def test_results_become_gold_with_decisions_that_are_kept(
    parent, workspace, folder, ready, tmp_path, qtmodeltester
):
    study = toy_study(tmp_path / "s.aafstudy").parts[0]
    answers = {"a": {"bass (fish)": 2, "food": 2}, "b": {"food": 1}}
    files = [results_file(study, tmp_path, name, values) for name, values in answers.items()]
    window = ready(gold_standard(parent, workspace, [*files, files[0]]))
    assert "imported twice" in shown(window) and "1 undecided" in window.summary.text()
    window.tabs.setCurrentWidget(window.disputes)
    qtmodeltester.check(window.disputes.model)
    window.disputes.table.setFocus()
    assert "a: correct · b: wrong" in shown(window)
    type_text(window, "240")
    window.close()

    window = ready(gold_standard(parent, workspace, files))
    assert window.overrides == {(TEXT, FISH): Verdict.RATHER_CORRECT}
    press(window, Key.Key_U, Modifier.AltModifier)
    wait_for(lambda: len(workspace.judgments) == 13)
    assert workspace.verdicts[FISH] == Verdict.RATHER_CORRECT and workspace.judgments.agreement
    window.export("aaf", tmp_path / "gold.json")
    ready(window)
    assert load_judgments(tmp_path / "gold.json").by_text == workspace.judgments.by_text
    press(window, Key.Key_L, Modifier.AltModifier)
    wait_for(lambda: "1 participant " in window.summary.text())


def test_the_designer_tells_the_minutes_of_each_scope_and_shares_the_work(
    parent, workspace, folder, ready
):
    designer = ready(new_study(parent, workspace))
    effort = designer.effort
    wait_for(lambda: all("minute" in choice.text() for choice in effort.scopes.values()))
    designer.tabs.setCurrentWidget(effort)
    effort.scopes["all"].setFocus()
    for _ in range(3):
        press(designer, Key.Key_Down)
    for letter, keys in ((Key.Key_R, [Key.Key_Down]), (Key.Key_P, [Key.Key_Up])):
        press(designer, letter, Modifier.AltModifier)
        for key in keys:
            press(designer, key)
    wait_for(lambda: "for 2 people" in designer.summary.text())
    designer.save(folder / "s.aafstudy")
    wait_for(lambda: designer.files)
    coverage = load_study(folder / "s-person2.aafstudy").coverage
    assert (coverage.asked, len(coverage.ratings)) == ("decisive", 10)
    assert (folder / "s-person1.html").is_file()


def test_a_doubtful_participant_is_left_out_with_one_click(
    parent, workspace, folder, ready, tmp_path, qtbot
):
    study = toy_study(tmp_path / "s.aafstudy", known=KNOWN).parts[0]
    answers = {"careful": {"bass (fish)": 2}, "lazy": {}}
    files = [results_file(study, tmp_path, name, values) for name, values in answers.items()]
    window = ready(gold_standard(parent, workspace, files))
    assert "failed 1 of 2 attention checks" in shown(window)
    qtbot.mouseClick(window.doubts.buttons["lazy"], Qt.MouseButton.LeftButton)
    wait_for(lambda: "left out: lazy" in window.summary.text())
    assert window.merger.gold({}).of(TEXT)[FISH] == Verdict.CORRECT
    press(window, Key.Key_B, Modifier.AltModifier)
    wait_for(lambda: "2 participants" in window.summary.text())


def test_the_merge_window_remembers_its_results_until_one_starts_over(
    parent, workspace, ready, tmp_path
):
    study = toy_study(tmp_path / "s.aafstudy").parts[0]
    files = [results_file(study, tmp_path, name, {}) for name in "abc"]
    window = ready(gold_standard(parent, workspace, files))
    press(window, Key.Key_L, Modifier.AltModifier)
    wait_for(lambda: "left out: a" in window.summary.text())
    window.close()
    window = ready(gold_standard(parent, workspace))
    assert "2 participants" in window.summary.text() and "left out: a" in window.summary.text()
    press(window, Key.Key_S, Modifier.AltModifier)
    wait_for(lambda: not window.summary.text())
    window.close()
    assert not ready(gold_standard(parent, workspace)).merger.gathered.participants


def test_the_designer_asks_about_one_layer_and_corrects_a_running_study(
    parent, workspace, folder, ready
):
    def designed(name, change):
        designer = ready(new_study(parent, workspace))
        change(designer.basics)
        designer.save(folder / name)
        wait_for(lambda: designer.files)
        designer.close()
        return load_study(folder / name)

    def correct(basics):
        basics.title.setText("Better")
        basics.corrects.set_path(folder / "a.aafstudy")

    first = designed("a.aafstudy", lambda basics: basics.layer.setCurrentText("Topics"))
    assert {rivals.layer for text in first.texts for rivals in text.sets} == {1}
    second = designed("b.aafstudy", correct)
    assert (second.id, second.texts, second.title) == (first.id, first.texts, "Better")
