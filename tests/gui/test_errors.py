import csv

import pytest
from PySide6.QtWidgets import QApplication

from aaf_desktop import open_dataset, save_run
from aaf_desktop.gui.study.designer import StudyDesigner
from aaf_desktop.trees.gold.judgments import Verdict
from aaf_desktop.views.text_cells import TextColumn
from tests.gui.commands_data import TREES, current_id, listed, open_commands
from tests.gui.driving import (
    cells,
    choose,
    click,
    click_item,
    dialog,
    front,
    press,
    settle,
    type_text,
    wait_until,
)
from tests.toy import toy_run


def answer(window, key, text):
    press(window, key)
    dialog()
    type_text(text)
    if popup := QApplication.activePopupWidget():
        popup.hide()
    press(window, "Return")
    settle(window)
    front(window)


def errors_tab(window):
    press(window, "Ctrl+6")
    settle(window)
    return window.run_page.tabs.currentWidget().layout().itemAt(0).widget()


def stored(tmp_path):
    return open_dataset(tmp_path / "commands.aafset")


def rows(card):
    return [list(row) for row in card.table.rows.table.rows]


def pick(window, card, line):
    click_item(card.table, card.table.rows.index(line, 1))
    settle(window)


@pytest.fixture
def tagged(window, tmp_path):
    """The errors are listed. "spoilt" and "t9" are misheard, and "t10" is odd."""
    click(open_commands(window, tmp_path).texts.filters.chips["Errors"])
    errors_tab(window)
    press(window, "Ctrl+L")
    answer(window, "T", "misheard")
    press(window, "Down")
    answer(window, "T", "odd")
    press(window, "Down", "5")
    return window


def test_one_key_tags_a_text_and_it_is_stored_at_once(tagged, tmp_path):
    assert stored(tmp_path).annotations.tagged == {"misheard": ["spoilt", "t9"], "odd": ["t10"]}
    assert tagged.run_page.tab_name == "Errors"
    table = tagged.run_page.texts.table
    assert not table.isColumnHidden(TextColumn.TAGS)
    assert cells(table, TextColumn.TAGS) == ["misheard", "odd", "misheard"]
    assert rows(errors_tab(tagged).tags) == [
        ["5", "misheard", 2],
        ["6", "odd", 1],
        ["", "Errors without a tag", 0],
    ]


def test_the_same_key_takes_a_tag_off_and_undo_goes_through_tags_and_judgments(tagged, tmp_path):
    press(tagged, "5", "Ctrl+2")
    settle(tagged)
    press(tagged, "1")
    assert stored(tmp_path).annotations.tagged["misheard"] == ["spoilt"]
    press(tagged, "Ctrl+Z", "Ctrl+Z")
    assert not stored(tmp_path).judgments
    assert stored(tmp_path).annotations.tagged["misheard"] == ["spoilt", "t9"]
    press(tagged, "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert not stored(tmp_path).annotations
    press(tagged, "Ctrl+Shift+Z")
    assert stored(tmp_path).annotations.tagged == {"misheard": ["spoilt"]}


def test_a_tag_is_renamed_and_another_tags_name_merges_the_two(tagged, tmp_path):
    table = errors_tab(tagged).tags.table
    table.setFocus()
    table.setCurrentIndex(table.rows.index(1, 0))
    answer(tagged, "F2", "strange")
    assert stored(tmp_path).annotations.tagged["strange"] == ["t10"]
    answer(tagged, "F2", "Misheard")
    assert sorted(stored(tmp_path).annotations.tagged["misheard"]) == ["spoilt", "t10", "t9"]
    assert stored(tmp_path).annotations.names == ("misheard",)
    press(tagged, "Ctrl+Z")
    assert stored(tmp_path).annotations.tagged["strange"] == ["t10"]


def test_a_tag_with_a_comma_is_refused_and_what_was_typed_stays(window, tmp_path):
    open_commands(window, tmp_path)
    press(window, "T")
    prompt = dialog()
    type_text("a, b")
    press(window, "Return")
    assert prompt.isVisible() and "no comma" in prompt.problem.text()
    press(window, "Escape")
    assert not stored(tmp_path).annotations


def test_notes_and_tags_on_a_hypothesis_show_and_are_found(tagged, tmp_path):
    answer(tagged, "N", "<b>thunder</b> outside")
    assert "<b>thunder</b> outside" in errors_tab(tagged).text.body.toPlainText()
    press(tagged, "Ctrl+2")
    settle(tagged)
    about = tagged.run_page.tree.place.offer.subject
    press(tagged, "Alt+6")
    answer(tagged, "Shift+N", "clipped")
    assert stored(tmp_path).annotations.of("t9").on(about) == (["odd"], ["clipped"])
    for query, wanted in (("THUNDER", ["t9"]), ("misheard", ["spoilt", "t9"])):
        tagged.run_page.texts.search.setText(query)
        wait_until(lambda wanted=wanted: listed(tagged) == wanted, 10)


def test_a_corrected_reference_changes_every_figure_and_can_be_restored(tagged, tmp_path):
    answer(tagged, "E", "call")
    findings = tagged.workspace.findings.latest
    assert findings.diagnosis.chosen == pytest.approx(3 / 5)
    assert "1 reference was corrected." in findings.conclusion.detail
    tab = errors_tab(tagged)
    assert [row[0] for row in rows(tab.confusions)] == ["news", "alarm"]
    assert "which was “weather” in the data set" in tab.text.body.toPlainText()
    assert stored(tmp_path).references.of("intent", "t9") == {"call": 1}
    press(tagged, "E")
    click(dialog().restore)
    settle(tagged)
    assert tagged.workspace.diagnosis.chosen == pytest.approx(2 / 5)
    assert stored(tmp_path).references.of("intent", "t9") == {"weather": 1}


def test_a_typed_reference_gives_gold_to_a_text_that_had_none(window, tmp_path):
    open_commands(window, tmp_path, intents=None)
    assert errors_tab(window).headline.text().startswith("Without gold")
    answer(window, "E", "dim the light")
    assert errors_tab(window).headline.text() == "There is one error: dim the light → lamp."
    press(window, "Ctrl+Z")
    settle(window)
    assert not window.workspace.dataset.has_gold and not stored(tmp_path).has_gold


def test_a_correction_of_a_files_reference_comes_back_with_that_file(window, tmp_path):
    open_commands(window, tmp_path, intents=None)
    for name in ("mine.csv", "theirs.csv"):
        (tmp_path / name).write_text("text_id,intent\nfixed,news\n")
    press(window, "Ctrl+Shift+G")
    choose(tmp_path / "mine.csv")
    settle(window)
    answer(window, "E", "lamp")
    for name, figure in (("theirs.csv", 0), ("mine.csv", 1)):
        press(window, "Ctrl+Shift+G")
        choose(tmp_path / name)
        settle(window)
        assert window.workspace.diagnosis.chosen == figure


def test_where_gold_is_judgments_a_typed_answer_is_one_more(window, tmp_path):
    save_run(toy_run("a bat", "full"), tmp_path / "run.json")
    window.commands.open_paths([tmp_path])
    settle(window)
    press(window, "Ctrl+2", "B", "4")
    settle(window)
    answer(window, "E", "never offered")
    dataset = open_dataset(tmp_path)
    verdicts = {about.value: given for about, given in dataset.judgments.of("a bat").items()}
    assert verdicts["never offered"] == Verdict.CORRECT and not dataset.references


def test_the_tab_opens_with_its_conclusion_and_each_row_lists_its_texts(window, tmp_path):
    intents = {"fixed": "news", "spoilt": "news", "fine": "call", "t10": "alarm"}
    texts = open_commands(window, tmp_path, intents=intents).texts
    tab = errors_tab(window)
    assert tab.headline.text() == "2 of the 3 errors are one confusion: news → lamp."
    assert rows(tab.confusions) == [["news", "lamp", 2], ["alarm", "call", 1]]
    press(window, "Down", "Return")
    assert (listed(window), current_id(window)) == (["t10"], "t10")
    assert texts.table.hasFocus() and "substituted" in tab.text.body.toPlainText()
    pick(window, tab.confusions, 0)
    assert listed(window) == ["fixed", "spoilt"]


def test_filters_combine_and_each_can_be_taken_away(tagged):
    tab, chips = errors_tab(tagged), lambda: tagged.run_page.texts.filters.chips
    pick(tagged, tab.tags, 0)
    assert listed(tagged) == ["spoilt", "t9"]
    click(chips()["Broken"])
    assert listed(tagged) == ["spoilt"]
    click(chips()["Broken"])
    pick(tagged, tab.confusions, 2)
    assert listed(tagged) == ["t9"]
    click(chips()["tag: misheard"])
    pick(tagged, tab.confusions, 1)
    assert listed(tagged) == ["t10"]
    click(chips()["All"])
    assert listed(tagged) == list(TREES)


def test_groups_by_tag_follow_the_keys_and_have_no_interval(tagged):
    groups = errors_tab(tagged).groups
    groups.by.setFocus()
    press(tagged, "End")
    settle(tagged)
    assert rows(groups)[1:] == [["misheard", 2, 2, 0.0, None], ["odd", 1, 1, 0.0, None]]
    press(tagged, "6")
    settle(tagged)
    assert rows(groups)[2] == ["odd", 2, 2, 0.0, None]
    assert rows(groups)[0][:4] == ["All", 5, 3, 40.0] and rows(groups)[0][4]


def test_a_selection_is_measured_alone_and_what_is_done_there_stays(tagged):
    page, workspace = tagged.run_page, tagged.workspace
    click(page.texts.selection.measure)
    settle(tagged)
    assert listed(tagged) == ["spoilt", "t10", "t9"] and current_id(tagged) == "t9"
    assert "Only 3 of 6 texts" in page.selection.text()
    said = " ".join(workspace.findings.latest.conclusion)
    assert said.startswith("Of 3 selected texts, greedy gets 1 right, JOINT 0")
    assert "95" not in said and "p =" not in said
    press(tagged, "Ctrl+L", "6")
    answer(tagged, "E", "call")
    click(page.back)
    assert listed(tagged) == list(TREES) and current_id(tagged) == "t9"
    assert workspace.annotations.of("t9").tag_names == ["misheard", "odd"]
    assert workspace.diagnosis.chosen == pytest.approx(3 / 5) and not page.back.isVisible()


def test_the_listed_texts_are_exported_with_their_tags_and_notes(tagged, tmp_path):
    answer(tagged, "N", "a storm")
    click(tagged.run_page.texts.selection.export)
    choose(tmp_path / "texts.csv")
    settle(tagged)
    with (tmp_path / "texts.csv").open(encoding="utf-8-sig") as file:
        exported = [(row["text_id"], row["tags"], row["notes"]) for row in csv.DictReader(file)]
    assert exported == [
        ("spoilt", "misheard", ""),
        ("t10", "odd", ""),
        ("t9", "misheard", "a storm"),
    ]


def test_the_listed_texts_are_reported_alone(tagged, tmp_path, monkeypatch):
    monkeypatch.setattr("PySide6.QtGui.QDesktopServices.openUrl", lambda url: True)
    click(tagged.run_page.texts.selection.report)
    choose(tmp_path / "report")
    settle(tagged)
    (page,) = (tmp_path / "report").glob("*.html")
    assert "This is a selection, 3 of 6 texts: Errors." in page.read_text()


def test_a_study_takes_the_listed_texts_or_none_or_a_sample_of_them(tagged):
    click(tagged.run_page.texts.selection.study)
    settle(tagged)
    designer = front(tagged.findChild(StudyDesigner))
    basics = designer.basics
    assert basics.ticked.text() == "3 of 3"
    press(designer, "Alt+E")
    wait_until(lambda: not designer.create_button.isEnabled(), 10)
    assert basics.ticked.text() == "0 of 3"
    basics.sample_size.setValue(2)
    press(designer, "Alt+R")
    wait_until(designer.create_button.isEnabled, 10)
    assert basics.ticked.text() == "2 of 3"


def test_the_list_shows_the_reference_and_greedys_result_on_request(window, tmp_path):
    table = open_commands(window, tmp_path).texts.table
    for column in (TextColumn.REFERENCE, TextColumn.GREEDY):
        assert table.isColumnHidden(column)
        press(window, "Ctrl+Shift+L")
        table.column_menu.setActiveAction(table.column_menu.actions()[column])
        click(
            table.column_menu,
            table.column_menu.actionGeometry(table.column_menu.activeAction()).center(),
        )
        assert not table.isColumnHidden(column)
    assert cells(table, TextColumn.REFERENCE) == ["lamp", "news", "call", "alarm", "weather", ""]
    assert cells(table, TextColumn.GREEDY)[:3] == ["news", "news", "call"]


@pytest.mark.parametrize("keys", [("Ctrl+Down",), ("Ctrl+L", "Down")])
def test_down_from_the_overview_shows_the_first_text(window, tmp_path, keys):
    page = open_commands(window, tmp_path)
    press(window, *keys)
    assert (page.tab_name, current_id(window)) == ("Tree", "fixed")
    press(window, keys[-1])
    assert current_id(window) == "spoilt"


def test_the_title_names_the_folder_that_is_open(window, tmp_path):
    for text in ("a bat", "the bass"):
        save_run(toy_run(text, "full"), tmp_path / "my runs" / f"{text}.json")
    window.commands.open_paths([tmp_path / "my runs"])
    settle(window)
    assert window.windowTitle() == "my runs – AAF Desktop"


def test_the_dialogues_commonest_error_is_sorted_with_two_keys_a_text(window, reference, tmp_path):
    folder, file = reference / "nbest/dialogue", tmp_path / "commands.aafset"
    open_dataset(folder / "turns.csv.gz", references=folder / "references.csv").save(file)
    window.resize(1366, 768)
    window.commands.open_paths([file])
    settle(window)
    tab, texts = errors_tab(window), window.run_page.texts
    assert tab.headline.text().startswith("63 of the 583 errors are one confusion")
    press(window, "Return")
    assert len(listed(window)) == 63
    assert not texts.table.isColumnHidden(texts.model.cells.titles.index("Chosen in speech"))
    answer(window, "T", "cut off")
    press(window, *["Down", "5"] * 9)
    assert stored(tmp_path).annotations.tagged == {"cut off": listed(window)[:10]}
    assert rows(tab.tags)[-1] == ["", "Errors without a tag", 573]
    assert tab.text.body.toPlainText().startswith(f"{current_id(window)} “")
