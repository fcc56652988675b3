from pathlib import Path

from aaf_desktop import open_dataset, save_run
from tests.gui.driving import click, dialog, dismiss_message, press, settle, type_text, wait_until
from tests.toy import TEXT, toy_run

TOY = Path(__file__).parents[2] / "toy.yaml"


def explore_dialog(window, pipeline, text):
    press(window, "Ctrl+E")
    form = dialog()
    form.pipeline.setCurrentIndex(form.pipeline.count() - 1)
    form.own_file.set_path(pipeline)
    type_text(text)
    return form


def test_alt_keys_reach_the_fields_for_paths_and_tab_still_leaves_them(window):
    press(window, "Ctrl+E")
    form = dialog()
    press(window, "Alt+F")
    assert form.file.edit.hasFocus()
    press(window, "Tab", "Tab")
    assert form.pipeline.hasFocus()
    press(window, "Alt+O")
    assert form.ontologies.edit.hasFocus()
    press(window, "Shift+Backtab")
    assert form.pipeline.hasFocus()
    form.reject()


def test_a_text_is_estimated_explored_saved_and_shown(window, home):
    form = explore_dialog(window, TOY, TEXT)
    click(form.ask)
    wait_until(lambda: form.status.text() == "About 18 paths.")
    form.layers["Topics"].box.setCurrentText("none")
    click(form.ask)
    wait_until(lambda: form.status.text() == "About 6 paths.")
    form.text.setFocus()
    press(window, "Return")
    settle(window)
    run, file = window.workspace.run, window.workspace.file
    assert (run.text, run.path_count) == (TEXT, 6)
    assert file.is_relative_to(home.resolve())


def test_cancel_stops_a_busy_agent_and_leaves_nothing(window, home, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import pathlib\ndef slow(text):\n    pathlib.Path(text).touch()\n    while True: pass"
    )
    (tmp_path / "slow.yaml").write_text("agents: [slow.py:slow]")
    explore_dialog(window, tmp_path / "slow.yaml", str(tmp_path / "began"))
    press(window, "Return")
    wait_until(lambda: (tmp_path / "began").exists() and window.jobs_panel.rows)
    click(next(iter(window.jobs_panel.rows.values())).cancel)
    settle(window)
    assert not window.workspace.dataset
    assert not list(home.glob("runs/*"))


def test_a_mistake_is_shown_in_the_dialog_and_an_agents_failure_after_it(window, tmp_path):
    (tmp_path / "bad.yaml").write_text("agents: [tests.exploring.faulty:senses]")
    form = explore_dialog(window, tmp_path / "bad.yaml", "")
    press(window, "Return")
    assert form.status.text() == "Type a sentence, or choose a file of texts."
    type_text("fail")
    press(window, "Return")
    assert 'The agent "Senses" failed on "fail"' in dismiss_message()


def test_what_if_and_widen_need_the_agents_and_then_add_branches(window, tmp_path):
    save_run(toy_run(preset="none"), tmp_path / "run.json")
    window.commands.open_paths([tmp_path / "run.json"])
    settle(window)
    press(window, "Ctrl+T")
    form = dialog()
    assert form.agents.isVisible()
    form.fields[0].setFocus()
    press(window, "Down", "Return")
    assert form.status.text() == "Nothing can be explored without the agents."
    form.pipeline_file.set_path(TOY)
    click(form.go)
    settle(window)
    senses = window.workspace.run.path(window.workspace.path).result[0]
    assert senses == ["bass (fish)", "table (furniture)"]
    press(window, "Ctrl+Shift+T")
    dialog().pipeline_file.set_path(TOY)
    press(window, "Return")
    settle(window)
    assert window.workspace.dataset.path_counts == [1, 2, 18]


def test_a_last_layer_that_branches_takes_a_strategy_and_a_what_if(window, tmp_path):
    (tmp_path / "two.py").write_text(
        "def speech(text): return {'play jazz': 0.6, 'play chess': 0.4}\n"
        "def intent(speech): return {'music': 0.7, 'game': 0.3}\n"
    )
    (tmp_path / "two.yaml").write_text("agents: [two.py:speech, two.py:intent]")
    form = explore_dialog(window, tmp_path / "two.yaml", "play jazz")
    click(form.ask)
    wait_until(lambda: form.status.text() == "About 4 paths.")
    form.layers["intent"].box.setCurrentText("none")
    click(form.go)
    settle(window)
    assert window.workspace.run.path_count == 2
    window.workspace.select_entry(window.workspace.run.path(0).leaf)
    press(window, "Ctrl+T")
    form = dialog()
    form.pipeline_file.set_path(tmp_path / "two.yaml")
    form.fields[0].setFocus()
    press(window, "Down", "Return")
    settle(window)
    assert window.workspace.run.path(window.workspace.path).result == [["play jazz"], ["game"]]


def two_agents(folder):
    (folder / "typed.py").write_text(
        "def speech(text): return {'play jazz': 0.6, 'play chess': 0.4}\n"
        "def intent(speech): return {speech.value.split()[-1].upper(): 0.7, 'other': 0.3}\n"
    )
    (folder / "typed.yaml").write_text("agents: [typed.py:speech, typed.py:intent]")
    return folder / "typed.yaml"


def test_what_if_takes_a_typed_hypothesis_and_greedy_stays(window, tmp_path):
    click(explore_dialog(window, two_agents(tmp_path), "a command").go)
    settle(window)
    press(window, "Ctrl+T")
    form = dialog()
    form.pipeline_file.set_path(tmp_path / "typed.yaml")
    press(window, "Tab")
    type_text("play checkers")
    press(window, "Return")
    settle(window)
    run = window.workspace.run
    assert run.path(window.workspace.path).result == [["play checkers"], ["CHECKERS"]]
    assert run.path(window.workspace.rated.greedy).result == [["play jazz"], ["JAZZ"]]
    assert "Typed for a what-if" in run.root.sets[0].hypotheses[-1].description


def test_what_follows_from_the_true_transcript_leaves_a_data_set_open(window, tmp_path):
    (tmp_path / "lists.csv").write_text(
        "text_id,layer,id,parent,value,confidence\n"
        "u1,speech,1,,play jazz,0.6\nu1,intent,,1,JAZZ,0.7\n"
    )
    (tmp_path / "said.csv").write_text("text_id,layer,value\nu1,speech,play chess\n")
    open_dataset(tmp_path / "lists.csv", references=tmp_path / "said.csv").save(
        tmp_path / "a.aafset"
    )
    window.commands.open_paths([tmp_path / "a.aafset"])
    settle(window)
    press(window, "Ctrl+T")
    form = dialog()
    form.pipeline_file.set_path(two_agents(tmp_path))
    click(form.use_reference)
    press(window, "Return")
    settle(window)
    assert dismiss_message().startswith("speech: play chess\nintent: CHESS\n")
    assert window.workspace.file.name == "a.aafset"


def test_a_cancelled_batch_names_the_text_that_had_failed(window, tmp_path):
    (tmp_path / "slow.py").write_text(
        "import pathlib, time\ndef slow(text):\n    assert text != 'bad', 'no way'\n"
        "    pathlib.Path(text).touch()\n    time.sleep(600)"
    )
    (tmp_path / "slow.yaml").write_text("agents: [slow.py:slow]")
    (tmp_path / "texts.txt").write_text(f"bad\n{tmp_path / 'began'}\n")
    form = explore_dialog(window, tmp_path / "slow.yaml", "")
    form.file.set_path(tmp_path / "texts.txt")
    form.workers.setValue(1)
    click(form.go)
    wait_until(lambda: (tmp_path / "began").exists() and window.jobs_panel.rows)
    click(next(iter(window.jobs_panel.rows.values())).cancel)
    settle(window)
    said = window.banner.text.text()
    assert "is not finished" in said and "A text has failed" in said and "no way" in said
