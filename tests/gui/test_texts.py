from PySide6.QtCore import QPoint

from aaf_desktop import save_run
from aaf_desktop.views.text_cells import TextColumn
from tests.gui.commands_data import TREES, current_id, listed, open_commands
from tests.gui.driving import cells, click, press, settle, type_text, wait_until
from tests.toy import toy_run


def sort_by(window, column):
    header = window.run_page.texts.table.horizontalHeader()
    click(header.viewport(), QPoint(header.sectionViewportPosition(column) + 12, 8))


def test_one_click_lists_the_texts_of_an_outcome_and_goes_to_the_first(window, tmp_path):
    texts = open_commands(window, tmp_path).texts
    assert cells(texts.table, TextColumn.OUTCOME) == list("▲▼✓○∅?")
    for title, wanted in {
        "Repaired": "fixed",
        "Broken": "spoilt",
        "Missed": "t10",
        "Never offered": "t9",
        "Unjudged": "open",
    }.items():
        click(texts.filters.chips[title])
        assert (listed(window), current_id(window)) == ([wanted], wanted)
    click(texts.filters.chips["All"])
    assert (listed(window), current_id(window)) == (list(TREES), "open")


def test_each_arrow_key_shows_the_next_texts_tree(window, tmp_path):
    page = open_commands(window, tmp_path)
    press(window, "Ctrl+L")
    for wanted in TREES:
        press(window, "Down")
        settle(window)
        assert page.tree.isVisible() and page.tree.place.tree.run.provenance.text_id == wanted
    press(window, "Ctrl+2", "Ctrl+Up")
    assert (current_id(window), page.texts.table.currentIndex().row()) == ("t9", 4)


def test_ids_sort_by_their_numbers_and_a_third_click_restores_the_order(window, tmp_path):
    open_commands(window, tmp_path)
    rising = ["fine", "fixed", "open", "spoilt", "t9", "t10"]
    for wanted in (rising, rising[::-1], list(TREES)):
        sort_by(window, TextColumn.ID)
        assert (listed(window), current_id(window)) == (wanted, "fixed")


def test_typing_finds_any_hypothesis_or_reference_within_the_filter(window, tmp_path):
    texts = open_commands(window, tmp_path).texts
    press(window, "Ctrl+F")
    type_text("LIFE")
    wait_until(lambda: listed(window) == ["fixed", "spoilt"], 10)
    click(texts.filters.chips["Broken"])
    assert listed(window) == ["spoilt"]
    texts.search.setText("weather")
    wait_until(lambda: not listed(window), 10)
    click(texts.filters.chips["All"])
    assert listed(window) == ["t9"]


def test_a_text_stays_listed_while_it_is_judged_out_of_its_filter(window, tmp_path):
    texts = open_commands(window, tmp_path).texts
    click(texts.filters.chips["Unjudged"])
    press(window, "Return", "Ctrl+L")
    settle(window)
    press(window, "B", "1")
    assert texts.table.hasFocus()
    assert (listed(window), cells(texts.table, TextColumn.OUTCOME)) == (["open"], ["✓"])
    assert texts.filters.chips["Unjudged"].text().endswith(" 0")


def test_of_several_runs_per_text_one_strategy_is_listed_and_measured(window, tmp_path):
    for text in ("a bat", "the bass"):
        for preset in ("none", "full"):
            save_run(toy_run(text, preset), tmp_path / f"{text}.{preset}.json")
    window.commands.open_paths([tmp_path])
    settle(window)
    texts, workspace = window.run_page.texts, window.workspace
    press(window, "Ctrl+L", "Down", "Down")
    assert texts.variants.currentText() == "full: 2 texts"
    texts.variants.setFocus()
    press(window, "Down")
    settle(window)
    assert (workspace.run.text, workspace.run.path_count) == ("the bass", 1)
    assert workspace.diagnosis.dataset.path_counts == [1, 1]


def test_the_model_keeps_qts_rules(window, tmp_path, qtmodeltester):
    qtmodeltester.check(open_commands(window, tmp_path).texts.model)


def test_speech_without_words_is_listed_by_its_reference(window):
    window.resize(1366, 768)
    window.commands.open_demo()
    settle(window)
    texts, dataset = window.run_page.texts, window.workspace.dataset
    said = [next(iter(dataset.references.of("speech", own))) for own in dataset.ids]
    assert not texts.table.isColumnHidden(TextColumn.WORDS)
    assert texts.model.cells.titles[TextColumn.WORDS] == "Reference"
    assert cells(texts.table, TextColumn.WORDS) == said
    sort_by(window, TextColumn.WORDS)
    settle(window)
    assert cells(texts.table, TextColumn.WORDS)[0] == min(said, key=str.casefold)


def test_a_count_is_kept_apart_from_a_number_that_ends_its_title(window, tmp_path):
    texts = open_commands(window, tmp_path).texts
    window.workspace.texts_requested.emit("Lost in depth 1", [0, 1])
    assert texts.filters.chips["Lost in depth 1"].text() == "Lost in depth 1: 2 ×"
