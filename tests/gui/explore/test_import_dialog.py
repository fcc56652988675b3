import json
import shlex

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from aaf_desktop import open_dataset
from aaf_desktop.files.places import SAMPLES, runs_folder
from aaf_desktop.gui.explore.import_dialog import import_paths
from aaf_desktop.window_state import import_preview
from aaf_desktop.window_state.import_preview import ImportRequest, preview_import
from tests.gui.driving import click, click_item, dialog, drop, press, settle, type_text, wait_until
from tests.sources.samples import json_lines, write_source


def focused():
    form = dialog()
    wait_until(lambda: form.isAncestorOf(QApplication.focusWidget()))
    return form


def previewed():
    form = focused()
    wait_until(lambda: not form.is_busy)
    return form


def shown(form):
    """The first text's hypotheses, each with its cells."""
    text = form.tree.topLevelItem(0)
    return [[text.child(n).text(c) for c in range(4)] for n in range(text.childCount())]


def imported(window):
    press(window, "Return")
    settle(window)
    return window.workspace.dataset


def test_a_dropped_folder_with_its_references_needs_one_enter(window, tmp_path):
    (tmp_path / "decoded").mkdir()
    (tmp_path / "right.txt").write_text("u cave\n")
    drop(window, write_source(tmp_path / "decoded", "espnet"), tmp_path / "right.txt")
    form = previewed()
    assert form.recognised.text() == "Recognised: ESPnet's decoding folder"
    assert shown(form) == [["café", "speech", "-1.5", ""], ["cave", "speech", "-2.5", "✓ right"]]
    assert form.fields.scales.boxes["speech"].currentText() == "log-probability (automatic)"
    assert form.minimumSizeHint().width() < 940 and form.minimumSizeHint().height() < 490
    dataset = imported(window)
    assert dataset.references.layers == {"speech": {"u": {"cave": 1}}}
    assert dataset.blocks[0].file == runs_folder() / "decoded.aafset"


def test_enter_need_not_wait_for_the_preview_and_replaces_no_earlier_import(window, tmp_path):
    for name in ("lists.aafset", "lists-2.aafset"):
        window.commands.open_paths([write_source(tmp_path, "json")])
        focused()
        assert imported(window).blocks[0].file.name == name


def test_a_column_and_a_scale_are_corrected_from_the_keyboard(window, tmp_path):
    table = (SAMPLES / "voice-assistant.csv").read_text()
    (tmp_path / "n.csv").write_text(table.replace(",value,confidence,", ",guess,score,"))
    window.commands.open_paths([tmp_path / "n.csv"])
    form = previewed()
    assert not form.go.isEnabled()
    boxes = form.fields.columns.boxes
    assert boxes["confidence"].currentText() == "score (automatic)"
    press(window, "Tab", "Tab", "Tab", "Tab", "Tab")
    assert boxes["value"].hasFocus()
    type_text("guess")
    assert shown(previewed())[1][:2] == ["play chess with me", "speech"]
    form.fields.scales.boxes["speech"].setFocus()
    type_text("cost")
    dataset = imported(window)
    assert (len(dataset), dataset.judgments.model_labelled) == (4, True)
    assert dataset[0].layers[0].scale == "cost"


def test_references_for_other_texts_are_named_and_can_be_replaced(window, tmp_path):
    (tmp_path / "other.json").write_text('{"x": "cave"}')
    (tmp_path / "right.json").write_text('{"u": "cave"}')
    window.commands.open_paths([write_source(tmp_path, "kaldi"), tmp_path / "other.json"])
    focused()
    assert imported(window) is None
    form = previewed()
    assert form.status.text().startswith("other.json: these references are for other texts")
    assert [cells[2] for cells in shown(form)] == ["1.5", "2.5"]
    assert not list(runs_folder().glob("*"))
    drop(form, tmp_path / "right.json")
    assert imported(window).references.layers == {"speech": {"u": {"cave": 1}}}


def test_several_trec_runs_become_one_data_set(window, tmp_path):
    files = {
        "bm25.run": "q Q0 d1 1 2 bm25\nq Q0 d2 2 1 bm25\n",
        "dense.run": "q Q0 d2 1 9 dense\nq Q0 d1 2 8 dense\n",
        "qrels": "q 0 d2 1\n",
        "topics.tsv": "q\twhy\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    drop(window, *(tmp_path / name for name in files))
    focused()
    dataset = imported(window)
    assert (dataset.words, list(dataset.blocks[0].trees.scores)) == (["why"], ["bm25", "dense"])
    assert dataset.references.of("document", "q") == {"d2": 1}


def test_escape_stops_the_reading_and_saves_nothing(window, tmp_path):
    window.commands.open_paths([write_source(tmp_path, "moses")])
    focused()
    press(window, "Return", "Escape")
    settle(window)
    assert window.workspace.dataset is None
    assert not list(runs_folder().glob("*.aafset"))


@pytest.mark.parametrize(("name", "is_partial"), [("t.csv", True), ("t.json", False)])
def test_a_large_source_is_previewed_from_its_first_lines(tmp_path, monkeypatch, name, is_partial):
    monkeypatch.setattr(import_preview, "_READ_WHOLE", 1000)
    words, ids = "a" * 500, range(2000)
    texts = {
        "t.csv": "text_id,value\n" + "".join(f"{n},{words}\n" for n in ids),
        "t.json": "{\n" + ",\n".join(f'"{n}": ["{words}"]' for n in ids) + "}",
    }
    (tmp_path / name).write_text(texts[name])
    preview = preview_import(ImportRequest([tmp_path / name]))
    assert (preview.error, preview.is_partial) == (None, is_partial)
    assert (preview.texts < 2000) == is_partial
    assert [tree.text_id for tree in preview.trees] == ["0", "1", "2", "3", "4"]


def test_the_preview_shows_the_most_confident_first(tmp_path):
    (tmp_path / "a.run").write_text("q Q0 low 2 1 a\nq Q0 high 1 2 a\n")
    (tree,) = preview_import(ImportRequest([tmp_path / "a.run"])).trees
    assert [node.value for node in tree.children] == ["high", "low"]


def test_translations_open_under_bleu_and_notices_are_not_said_twice(window, tmp_path):
    (tmp_path / "out").write_text("0 ||| so it go@@ es on and on ||| lm= -1 ||| -1\n")
    (tmp_path / "right.txt").write_text("so it goes on and on\n")
    drop(window, tmp_path / "out", tmp_path / "right.txt")
    assert "Subwords are joined" in previewed().notices.text()
    imported(window)
    assert window.workspace.diagnosis.metric == "bleu"
    assert not window.banner.isVisible()


def test_plain_lines_are_shared_out_from_the_keyboard(window, tmp_path):
    (tmp_path / "out.hyp").write_text("red bat\nred boat\nblue sky\nblew sky\n")
    import_paths(window, window.workspace, [tmp_path / "out.hyp"])
    form = previewed()
    assert not form.go.isEnabled()
    press(window, "Tab", "Tab", "Tab", "Tab", "Tab")
    assert form.fields.lines_per_text.hasFocus()
    type_text("2")
    assert [row[0] for row in shown(previewed())] == ["red bat", "red boat"]
    assert imported(window).path_counts == [2, 2]


def test_a_records_own_reference_is_chosen_from_the_keyboard(window, tmp_path):
    (tmp_path / "l.jsonl").write_text('{"id": "u", "hyps": ["a", "b"], "solution": "b"}\n')
    window.commands.open_paths([tmp_path / "l.jsonl"])
    previewed().fields.columns.boxes["reference"].setFocus()
    type_text("solution")
    assert [row[3] for row in shown(previewed())] == ["", "✓ right"]
    assert imported(window).references.layers == {"hyp": {"u": {"b": 1}}}


def part(form, key):
    (item,) = form.record.tree.findItems(key, Qt.MatchFlag.MatchRecursive)
    return item


def test_a_records_parts_are_assigned_by_click_and_key_and_the_command_does_the_same(
    window, aaf, tmp_path, monkeypatch
):
    tries = [{"de": "so 8", "en": "8", "ok": 0}, {"de": "so 7", "en": "7", "ok": 1}]
    source = tmp_path / "my log.jsonl"
    source.write_text(json_lines(*({"id": name, "tries": tries} for name in "uv")))
    window.commands.open_paths([source])
    form = previewed()
    assert (part(form, "de").text(1), form.go.isEnabled()) == ("so 8 | so 7", False)
    click_item(form.record.tree, form.record.tree.indexFromItem(part(form, "de")))
    click(form.record.buttons["value"])
    assert {row[0] for row in shown(previewed())} == {"so 8", "so 7"}
    assert [part(form, key).text(2) for key in ("id", "ok")] == ["id", "score"]
    form.record.tree.setFocus()
    press(window, "Down", "A", "Down", "S", "S", "G")
    previewed()
    assert [part(form, key).text(2) for key in ("de", "en", "ok")] == ["value", "answer", "grade"]
    assert [row[3] for row in shown(form)] == ["", "✓ right"]
    command = shlex.split(form.command.text())
    dataset = imported(window)
    monkeypatch.chdir(tmp_path)
    assert aaf(*command[1:]).code == 0
    by_command = open_dataset(command[-1])
    assert by_command.judgments.by_text == dataset.judgments.by_text
    assert list(by_command.blocks[0].trees.answers) == ["8", "7", "8", "7"]


def test_the_records_are_pointed_out_in_a_file_that_hides_them(window, tmp_path):
    asked = [{"id": name, "hyps": ["a", "b"]} for name in "uv"]
    (tmp_path / "l.json").write_text(json.dumps({"name": "x", "log": {"day": 1, "asked": asked}}))
    window.commands.open_paths([tmp_path / "l.json"])
    form = previewed()
    click_item(form.record.tree, form.record.tree.indexFromItem(part(form, "asked")))
    press(window, "C")
    assert "records=log.asked" in previewed().command.text()
    assert imported(window).ids == ["u", "v"]


def test_files_that_share_a_text_are_pooled_from_the_keyboard(window, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(json_lines({"id": "u", "completions": [name]}))
    window.commands.open_paths([tmp_path / "a.jsonl", tmp_path / "b.jsonl"])
    form = previewed()
    assert not form.go.isEnabled()
    form.fields.pools.setFocus()
    press(window, "Space")
    assert [row[0] for row in shown(previewed())] == ["a", "b"]


def test_the_rule_for_answers_is_typed_in(window, tmp_path):
    record = {"id": "u", "completions": ["I pick <red> here", "<blue>, I say"], "target": "blue"}
    (tmp_path / "l.jsonl").write_text(json_lines(record))
    window.commands.open_paths([tmp_path / "l.jsonl"])
    previewed().fields.answer.setFocus()
    type_text("regex:<(.+)>")
    assert [row[3] for row in shown(previewed())] == ["", "✓ right"]
