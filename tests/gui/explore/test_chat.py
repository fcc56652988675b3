"""A chat step in the Explore dialog, against a stand-in."""

import time

from PySide6.QtWidgets import QLabel

from aaf_desktop import explore, load_pipeline
from tests.chat_server import example_at, refusal
from tests.gui.driving import (
    choose,
    click,
    dialog,
    dismiss_message,
    press,
    settle,
    type_text,
    wait_until,
)

KEY = "tk-0123456789abcdefghij"


def chat_dialog(window, server, texts=None):
    window.commands.explore(texts)
    form = dialog()
    settle(window)
    press(window, "Alt+P", "Down", "Down", "Alt+A")
    type_text(server.address)
    press(window, "Alt+M")
    type_text("toy")
    return form


def forecast_of(form):
    wait_until(lambda: form.status.text().startswith("At most"), 60)
    return form.status.text()


def test_a_chat_step_is_set_up_and_foreseen_before_any_call(
    window, chat_server, tmp_path, home, monkeypatch
):
    monkeypatch.setenv("TOY_KEY", KEY)
    (tmp_path / "sums.txt").write_text("1 and 2\n3 and 4")
    chat_server.seconds = 0.3
    form = chat_dialog(window, chat_server, tmp_path / "sums.txt")
    press(window, "Tab")
    type_text("TOY_KEY")
    press(window, "Tab")
    type_text("Add ")
    press(window, "Tab")
    type_text("3")
    form.chat.answer.setCurrentText("last-number")
    form.concurrency.setValue(6)
    assert form.sent_to.text() == (
        f"The texts will be sent to 127.0.0.1:{chat_server.server_port}, on this computer, "
        "with the key in TOY_KEY."
    )
    assert forecast_of(form) == "At most 6 chat calls and 6,978 tokens, besides retries."
    assert chat_server.requests == []

    click(form.go)
    settle(window)
    assert sorted(x.prompt for x in chat_server.chats) == 3 * ["Add 1 and 2"] + 3 * ["Add 3 and 4"]
    assert chat_server.most_at_once > 1
    assert window.workspace.dataset.path_counts == [3, 3]
    assert not [x for x in home.rglob("*") if x.is_file() and KEY.encode() in x.read_bytes()]


def test_a_pipeline_file_starts_only_after_its_forecast(window, chat_server, tmp_path):
    press(window, "Ctrl+E")
    form = dialog()
    form.pipeline.setCurrentIndex(form.pipeline.count() - 1)
    form.own_file.set_path(example_at(chat_server.address, tmp_path))
    assert form.sent_to.text().startswith("The texts will be sent to 127.0.0.1:")
    form.max_tokens.setValue(5000)
    type_text("Who invented the paper coffee filter?")
    press(window, "Return")
    assert forecast_of(form) == (
        "At most 18 chat calls and 5,000 tokens, besides retries. Press Explore again to start."
    )
    assert chat_server.requests == []
    press(window, "Return")
    settle(window)
    assert (len(chat_server.chats), window.workspace.run.path_count) == (18, 16)


def test_a_key_in_place_of_its_name_is_neither_shown_nor_kept(window, chat_server, home):
    form = chat_dialog(window, chat_server)
    press(window, "Tab")
    type_text(KEY)
    form.text.setText("hello")
    click(form.go)
    assert form.status.text().startswith("There is no key in the named variable.")
    assert KEY not in form.sent_to.text()
    form.reject()
    settle(window)
    assert not [x for x in home.rglob("*") if x.is_file() and KEY.encode() in x.read_bytes()]


def test_a_refused_key_stops_the_batch_which_resumes_later(window, chat_server, tmp_path):
    (tmp_path / "texts.txt").write_text("one\ntwo")
    chat_server.script = [refusal(401, "Who are you?")]
    form = chat_dialog(window, chat_server, tmp_path / "texts.txt")
    forecast_of(form)
    click(form.go)
    assert "wants a key (401: Who are you?)" in dismiss_message()
    settle(window)
    assert len(chat_server.chats) == 1
    window.commands._resume()
    settle(window)
    assert window.workspace.dataset.path_counts == [5, 5]


def test_the_step_is_saved_as_a_pipeline_file(window, chat_server, tmp_path):
    form = chat_dialog(window, chat_server)
    form.chat.prompt.setPlainText('Say: "{text}"\n# now')
    form.chat.temperature.setValue(0)
    click(form.save_chat)
    choose(tmp_path / "mine.yaml")
    form.reject()
    settle(window)
    assert explore("yes", load_pipeline(tmp_path / "mine.yaml")).path_count == 5
    assert chat_server.chats[0].prompt == 'Say: "yes"\n# now'
    assert chat_server.chats[0].body["temperature"] == 0


def test_the_dialog_reopens_with_the_last_step_so_adaptive_pays_for_nothing_twice(
    window, chat_server, tmp_path
):
    (tmp_path / "texts.txt").write_text("one\ntwo")
    form = chat_dialog(window, chat_server, tmp_path / "texts.txt")
    form.chat.prompt.setPlainText("Say {text}")
    form.chat.samples.setValue(6)
    form.chat.answer.setCurrentText("last-number")
    form.max_calls.setValue(50)
    forecast_of(form)
    step = form.chat.step()
    click(form.go)
    settle(window)

    window.commands.explore()
    form = dialog()
    assert (form.chat.step(), form.max_calls.value()) == (step, 50)
    form.preset.box.setCurrentText("adaptive")
    forecast_of(form)
    assert form.tabs.currentWidget().verticalScrollBar().maximum() == 0
    click(form.go)
    settle(window)
    assert window.workspace.run.provenance.strategy == "adaptive"
    assert len(chat_server.chats) == 12


def test_the_status_bar_shows_all_of_a_batchs_progress(window):
    message = "Exploring: 14 of 20 texts done, 123 calls, 6,391 tokens, about 2 min left"

    def endless(progress):
        while True:
            progress(message)
            time.sleep(0.01)

    window.jobs.start("Exploring", endless)
    wait_until(lambda: message in [x.text() for x in window.statusBar().findChildren(QLabel)])
