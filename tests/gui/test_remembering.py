import shutil
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from aaf_desktop import load_judgments, open_dataset, save_run
from aaf_desktop.agents.batch_request import BatchRequest
from aaf_desktop.gui.application import first_window
from aaf_desktop.gui.loading import open_own_gold
from aaf_desktop.gui.settings import Settings
from aaf_desktop.ratings.saved_ratings import find_rating
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.trees.gold.judgments import Judgment, Judgments, Verdict, subject
from aaf_desktop.trees.text_ids import TextId
from tests.gui.commands_data import current_id, open_commands
from tests.gui.driving import click, dialog, front, press, settle, wait_until
from tests.toy import TEXT, toy_run

FROZEN = Path(__file__).parents[1] / "frozen"
LAMP, NEWS = subject(1, None, "lamp"), subject(1, None, "news")
BY_A_MODEL = Judgments(
    {TextId("fixed"): {LAMP: Verdict.WRONG, NEWS: Verdict.CORRECT}}, "By a model.", True
)


@pytest.fixture
def restart(qtbot):
    def again(window):
        window.close()
        made = first_window([])
        qtbot.addWidget(made, before_close_func=lambda own: own.jobs.shut_down())
        wait_until(lambda: made.run_page)
        settle(made)
        return front(made)

    return again


def use_model_gold(window, folder):
    save_judgments(BY_A_MODEL, folder / "gold.json")
    window.commands.open_paths([folder / "gold.json"])
    settle(window)


def test_data_criterion_rating_text_and_tab_come_back(window, tmp_path, restart):
    open_commands(window, tmp_path)
    window.workspace.choose(metric="wer")
    window.workspace.set_rating(find_rating("MUL-MAX"))
    press(window, "Ctrl+2", "Ctrl+Down", "Ctrl+Down", "Ctrl+3")
    again = restart(window)
    found = again.workspace.diagnosis
    assert (found.metric, found.rating, current_id(again)) == ("wer", "MUL-MAX", "fine")
    assert again.run_page.paths.isVisible()


def test_gold_from_a_file_comes_back_with_what_was_judged_on_top(window, tmp_path, restart):
    open_commands(window, tmp_path)
    use_model_gold(window, tmp_path)
    press(window, "B", "2")
    again = restart(window)
    assert again.workspace.judgments.with_origins(TextId("fixed")) == {
        LAMP: Judgment(Verdict.RATHER_CORRECT, "person"),
        NEWS: Judgment(Verdict.CORRECT, "unknown", True),
    }
    assert load_judgments(tmp_path / "gold.json").of(TextId("fixed"))[LAMP] == Verdict.WRONG
    open_own_gold(again.workspace)
    settle(again)
    assert again.workspace.dataset.references and not again.workspace.judgments.model_labelled


def test_closed_data_stays_closed_and_reopens_as_it_was_left(window, tmp_path, restart):
    open_commands(window, tmp_path)
    use_model_gold(window, tmp_path)
    press(window, "Ctrl+2", "Ctrl+Down", "Ctrl+Shift+W")
    again = restart(window)
    assert again.start_page.isVisible()
    again.commands.open_paths([tmp_path / "commands.aafset"])
    settle(again)
    assert (current_id(again), again.workspace.data.gold_file.name) == ("spoilt", "gold.json")


def test_what_is_gone_is_named_and_the_rest_comes_back(window, tmp_path, restart):
    open_commands(window, tmp_path)
    use_model_gold(window, tmp_path)
    (tmp_path / "gold.json").unlink()
    again = restart(window)
    assert "gold.json" in again.banner.text.text() and again.workspace.diagnosis.texts == 5
    (tmp_path / "commands.aafset").rename(tmp_path / "away")
    without = restart(again)
    assert "commands.aafset" in without.banner.text.text() and without.start_page.isVisible()
    (tmp_path / "away").rename(tmp_path / "commands.aafset")
    assert len(restart(without).workspace.dataset) == 6


def test_judging_and_undoing_never_copies_the_gold_in_use_into_the_store(window, tmp_path):
    open_commands(window, tmp_path)
    use_model_gold(window, tmp_path)

    def stored():
        return open_dataset(tmp_path / "commands.aafset").judgments.with_origins(TextId("fixed"))

    press(window, "B", "1", "Ctrl+Z")
    assert stored() == {}
    in_use = window.workspace.judgments.with_origins(TextId("fixed"))
    assert in_use == BY_A_MODEL.with_origins(TextId("fixed"))
    press(window, "Ctrl+Shift+Z")
    assert stored() == {LAMP: Judgment(Verdict.CORRECT, "person")}


def test_run_files_join_each_other_and_a_data_set_is_opened_alone(window, tmp_path):
    for name, text in (("a", TEXT), ("b", "a bat")):
        save_run(toy_run(text), tmp_path / name / "run.json")
        window.commands.open_paths([tmp_path / name])
        settle(window)
    assert window.workspace.dataset.words == [TEXT, "a bat"]
    open_commands(window, tmp_path)
    assert len(window.workspace.dataset) == 6


def test_a_batch_shows_its_runs_asks_before_closing_and_resumes(window, tmp_path, restart):
    (tmp_path / "gated.py").write_text(
        "import pathlib, time\n"
        "here = pathlib.Path(__file__).parent\n"
        "def echo(text):\n"
        "    while text == 'three' and not (here / 'go').exists(): time.sleep(0.02)\n"
        "    with (here / 'calls').open('a') as calls: print(text, file=calls)\n"
        "    return {text: 0.6, 'other': 0.4}"
    )
    (tmp_path / "gated.yaml").write_text("agents: [gated.py:echo]")
    (tmp_path / "texts.txt").write_text("one\ntwo\nthree")
    window.commands.open_paths([tmp_path / "texts.txt"])
    form = dialog()
    form.pipeline.setCurrentIndex(form.pipeline.count() - 1)
    form.own_file.set_path(tmp_path / "gated.yaml")
    click(form.go)
    wait_until(window.start_page.job_steps.isVisible, 30)
    assert window.start_page.job_steps.title.text() == "Exploring texts.txt"
    wait_until(lambda: len(window.workspace.dataset or ()) == 2, 60)

    press(window, "Ctrl+Q")
    assert "Exploring texts.txt" in dialog().text()
    press(window, "Escape")
    assert window.isVisible() and not QApplication.activeModalWidget()
    press(window, "Ctrl+Q", "Alt+S")
    wait_until(lambda: not window.isVisible(), 30)

    (tmp_path / "go").touch()
    again = restart(window)
    assert "texts.txt is not finished" in again.banner.text.text()
    click(again.banner.accept)
    settle(again)
    assert sorted(again.workspace.dataset.words) == ["one", "three", "two"]
    assert (tmp_path / "calls").read_text().split() == ["one", "two", "three"]
    assert not restart(again).banner.isVisible()


def test_the_demo_opens_the_spoken_commands_and_offers_the_sentences(window):
    window.commands.open_demo()
    settle(window)
    found = window.workspace.diagnosis
    assert (found.texts, found.greedy, found.chosen) == (200, 143 / 200, 151 / 200)
    assert "model-labelled" in window.run_page.overview.cautions.text()
    click(window.banner.accept)
    settle(window)
    assert window.workspace.diagnosis.texts == 12


def test_settings_of_version_2_are_read(home):
    shutil.copy(FROZEN / "settings-2.ini", home / "settings.ini")
    work, batch = Settings().open_work(), Settings().record("batch", BatchRequest)
    assert (work.sources, work.text_id, work.choice.metric) == (("lists.aafset",), "ü1", "wer")
    assert (work.gold_file, work.corrections[0].verdict) == ("gold.json", Verdict.WRONG)
    assert batch.plan().layers["Senses"].parameters == {"x": 3}


@pytest.mark.parametrize("value", ["{", "[1]", "null", "@ByteArray(abc)", "a, b"])
def test_damaged_settings_are_passed_over(home, value):
    (home / "settings.ini").write_text(f"[work]\nis_open=true\nworks={value}\n")
    assert Settings().open_work() is None
