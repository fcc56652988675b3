from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage, QTextLayout
from PySide6.QtWidgets import QApplication, QFileDialog

from aaf_desktop import Pipeline, Plan, agent, explore
from aaf_desktop.basics.words import with_arrows
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.stores.store import store_at
from aaf_desktop.trees.gold.judgments import Verdict
from aaf_desktop.views.tree.verdict_words import verdicts_text
from tests.gui.driving import cells, choose, click, click_item, press, settle, wait_until
from tests.gui.inspect.showing import open_tree, show
from tests.toy import toy_run


@pytest.fixture
def tab(window, tmp_path):
    return show(window, toy_run(), tmp_path).tree


@pytest.fixture
def wide_tab(window, tmp_path):
    """1,001 branches, of which the last is the best and the first is greedy."""
    first = agent(lambda text: {f"v{n}": -n for n in range(1001)}, name="a", provides="a")
    second = agent(lambda a: {"x": 9999 * (a.value == "v1000")}, name="b", provides="b")
    run = explore("t", Pipeline([first, second]), Plan("full"))
    return show(window, run, tmp_path).tree


def taken(tab):
    return [offer.hypothesis.value for offer in tab.place.branch.taken]


def column(tab, name):
    return cells(tab.table, tab.table.position_of(name))


def highlighted(tab):
    (row,) = tab.table.selectionModel().selectedRows()
    assert column(tab, "value")[row.row()] == tab.place.offer.hypothesis.value
    return tab.place.offer.hypothesis.value


def judged(window):
    return {about.value: verdict for about, verdict in window.workspace.verdicts.items()}


def click_header(header, position):
    spot = header.rect().center()
    spot.setX(header.sectionViewportPosition(position) + 20)
    click(header.viewport(), spot)


def test_the_tree_opens_on_the_chosen_path_and_says_why_it_won(tab):
    assert taken(tab) == ["bass (fish)", "table (furniture)"]
    assert "Greedy takes “bass (singer)”. The chosen path gives up 0.071 in" in tab.sentence.text()
    assert column(tab, "taken") == ["", "●", "", "●", ""]
    wait_until(lambda: "It is in 6 paths" in tab.details.toPlainText())


def test_arrow_keys_walk_lines_and_layers_while_table_and_text_follow(window, tab):
    press(window, "Down")
    assert highlighted(tab) == "table (furniture)"
    assert ">table</b>" in tab.heading.text()
    assert "a kind of furniture" in tab.details.toPlainText()
    press(window, "Down")
    assert highlighted(tab) == "bass (singer)"
    press(window, "Shift+Up", "Right")
    assert taken(tab) == ["food", "home", "science"]
    press(window, "Right", "Right")
    assert highlighted(tab) == "kitchen"
    assert column(tab, "rating").count("no path") == 2
    press(window, "G", "Left", "Left")
    assert taken(tab) == ["bass (singer)", "table (furniture)"]


def test_a_row_of_the_table_brings_its_best_branch_into_view(tab):
    click_item(tab.table, tab.table.model().index(4, 1))
    assert highlighted(tab) == "table (chart)"
    assert "table (chart)" in taken(tab)
    middle = tab.diagram.placed.boxes[tab.place.branch].rect.center()
    assert tab.diagram.viewport().rect().contains(tab.diagram.to_viewport(middle))


def test_a_click_highlights_the_line_under_it(tab):
    box = tab.diagram.placed.column(1)[1]
    line = box.content.lines[2]
    click(tab.diagram.viewport(), tab.diagram.to_viewport(box.line_rect(line).center()))
    assert (tab.place.branch, highlighted(tab)) == (box.branch, line.offer.hypothesis.value)


@pytest.mark.parametrize("view", ["diagram", "outline", "table"])
def test_a_key_judges_only_the_highlighted_hypothesis_and_can_be_undone(window, tab, view):
    if view == "outline":
        press(window, "Ctrl+D")
    getattr(tab, view).setFocus()
    press(window, "1")
    assert judged(window) == {"bass (fish)": Verdict.CORRECT}
    press(window, "Space", "4")
    assert judged(window) == {"bass (fish)": Verdict.CORRECT, "table (furniture)": Verdict.WRONG}
    assert column(tab, "gold") == ["", "✓ correct", "", "✗ wrong", ""]
    press(window, "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z")
    assert judged(window) == {"bass (fish)": Verdict.CORRECT}


def test_a_hypothesis_that_no_path_takes_is_judged_from_the_table(window, tab):
    press(window, "Right", "Right")
    click_item(tab.table, tab.table.model().index(column(tab, "value").index("stage"), 1))
    tab.diagram.setFocus()
    press(window, "4")
    assert judged(window) == {"stage": Verdict.WRONG}


@pytest.mark.parametrize(
    ("classes", "text"),
    [
        ([2, 2, -2], "1 of 3 wrong"),
        ([2, None], "1 of 2 judged"),
        ([2, 1], "(✓) rather correct"),
        ([-2, -2], "✗ wrong"),
        ([None], ""),
    ],
)
def test_a_branch_is_called_correct_only_if_all_of_it_is(classes, text):
    assert verdicts_text([each and Verdict(each) for each in classes]) == text


def test_the_hypotheses_sort_by_a_click_on_the_header(tab):
    click_header(tab.table.horizontalHeader(), tab.table.position_of("confidence"))
    assert column(tab, "confidence") == ["0.100", "0.200", "0.400", "0.500", "0.800"]
    assert highlighted(tab) == "bass (fish)"


def test_the_outline_has_a_column_per_word_and_sorts_by_each(window, tab):
    press(window, "Ctrl+D")
    titles = [each.title for each in tab.outline.rows.columns]
    assert titles[:4] == ["bass", "table", "Confidence", "ADD-AVERAGE"]
    ratings = [text.split()[-1] for text in cells(tab.outline, 3)]
    assert ratings == sorted(ratings, reverse=True)
    click_header(tab.outline.header(), 1)
    assert cells(tab.outline, 1) == ["table (chart)"] * 3 + ["table (furniture)"] * 3
    click_header(tab.outline.header(), 2)
    assert cells(tab.outline, 2) == ["0.150", "0.300", "0.350", "0.450", "0.600", "0.650"]
    press(window, "1")
    click_header(tab.outline.header(), 5)
    assert cells(tab.outline, 0)[-2:] == ["bass (fish)"] * 2


def test_a_click_in_a_words_column_highlights_that_word(window, tab):
    press(window, "Ctrl+D")
    cell = tab.outline.visualRect(tab.outline.rows.index(1, 1))
    click(tab.outline.viewport(), QPoint(cell.left() + 20, cell.center().y()))
    press(window, "3")
    assert taken(tab)[0] == "bass (singer)"
    assert judged(window) == {"table (furniture)": Verdict.RATHER_WRONG}


def test_folded_branches_open_by_a_screenful_and_fold_again(window, wide_tab):
    diagram = wide_tab.diagram
    before = len(diagram.placed.column(0))
    assert diagram.verticalScrollBar().maximum() == 0
    assert diagram.placed.size.height() > 0.8 * diagram.viewport().height()
    (fold,) = diagram.placed.folds.values()
    assert fold.parent.folded == 1001 - before
    click(diagram.viewport(), diagram.to_viewport(fold.rect.center()))
    screenful = len(diagram.placed.column(0)) - before
    assert screenful in (before, before + 1)  # the columns' titles take room at first
    press(window, "Return")
    assert len(diagram.placed.column(0)) == before + 2 * screenful
    press(window, "End", "Down")
    assert len(diagram.placed.column(0)) == before + 3 * screenful
    press(window, "Home", "Backspace")
    assert len(diagram.placed.column(0)) == before


def test_zooming_out_shows_more_paths(window, wide_tab):
    before = len(wide_tab.diagram.placed.boxes)
    press(window, "-", "-")
    assert len(wide_tab.diagram.placed.boxes) > before
    press(window, "0")
    assert len(wide_tab.diagram.placed.boxes) == before


def test_a_long_list_of_siblings_is_grouped_into_ranges(window, wide_tab):
    press(window, "Ctrl+D")
    assert cells(wide_tab.outline, 0)[1] == "Branches 101 to 200"
    for row in (0, 150, 999, 1000):
        click_item(wide_tab.table, wide_tab.table.model().index(row, 1))
        assert wide_tab.outline.currentIndex().data() == f"v{row}"


def test_the_diagram_exports_with_its_words_as_text_and_replaces_its_own_files(tab, tmp_path):
    for name in ("tree.svg", "tree.png") * 2:
        tab.export()
        tab.findChildren(QFileDialog)[-1].setOption(QFileDialog.Option.DontConfirmOverwrite)
        choose(tmp_path / name)
        assert QApplication.activeModalWidget() is None
    words = "".join(ElementTree.parse(tmp_path / "tree.svg").getroot().itertext())
    assert all(word in words for word in ("fish", "Topics", "kitchen", "greedy"))
    assert QImage(str(tmp_path / "tree.png")).width() > 1500


@pytest.fixture
def spoken_tab(window, tmp_path):
    lists = "a,speech,1,,play jazz,-1\na,speech,2,,play chess,-1.5\na,speech,3,,,-4\n"
    lists += "a,intent,,1,music,-2\na,intent,,2,game,-0.25\n"
    (tmp_path / "lists.csv").write_text(f"text_id,layer,id,parent,value,confidence\n{lists}")
    (tmp_path / "references.csv").write_text("text_id,speech,intent\na,play chess,game\n")
    data = open_dataset(tmp_path / "lists.csv", references=tmp_path / "references.csv")
    store_at(tmp_path / "data.aafset").add(data)
    return open_tree(window, tmp_path / "data.aafset").tree


def test_references_give_the_outcome_and_each_transcripts_word_errors(spoken_tab):
    assert "▲ Repaired.</b> Greedy takes “play jazz”." in spoken_tab.sentence.text()
    assert "play chess" in spoken_tab.heading.text()
    assert column(spoken_tab, "value") == ["play jazz", "play chess", "(empty)"]
    assert column(spoken_tab, "distance") == ["1", "0", "2"]
    assert column(spoken_tab, "rating") == ["-3.000", "-1.750", "not expanded"]


def test_the_sentence_follows_a_judgment_and_the_metric(window, spoken_tab):
    press(window, "Right", "4")
    settle(window)
    assert "Never offered" in spoken_tab.sentence.text()
    window.workspace.choose(layer="speech", metric="wer")
    settle(window)
    assert "WER is 0.00 % against greedy’s 50.00 %" in spoken_tab.sentence.text()


def test_the_table_measures_by_the_metric_that_was_just_chosen(window, spoken_tab):
    window.workspace.choose(layer="speech", metric="cer")
    settle(window)
    assert column(spoken_tab, "distance") == ["50.00", "0.00", "100.00"]


def test_the_paths_tab_marks_imported_results_and_paths_that_end_early(window, spoken_tab):
    paths = window.run_page.show_tab("Paths")
    settle(window)
    assert cells(paths.table, 1) == ["-1.750", "-3.000", "not expanded"]
    assert cells(paths.table, 2) == ["✓ play chess", "✗ play jazz", "✗ (empty)"]
    assert cells(paths.table, 4) == ["✓ game", "✗ music", "–"]


def test_markup_in_texts_and_values_stays_text(window, tmp_path):
    values = {"<img src=x> a": 0.5, "<img src=x> <i>b": 0.4, "c": 0.1}
    first = agent(lambda text: values, name="<u>", provides="a")
    second = agent(lambda a: {"x": 9 * ("b" in a.value)}, name="b", provides="b")
    run = explore("<b>bass</b> & <img src=x>", Pipeline([first, second]), Plan("full"))
    tab = show(window, run, tmp_path).tree
    assert "&lt;b&gt;bass&lt;/b&gt;" in tab.heading.text()
    assert "<img" not in tab.heading.text() + tab.heading.toolTip() + tab.sentence.text()
    assert "Greedy takes “&lt;img src=x&gt; a" in tab.sentence.text()
    assert tab.details.toPlainText().startswith("<img src=x> <i>b")


def test_an_arrow_between_right_to_left_values_points_at_the_result(qapp):
    text = with_arrows(["שלום", "ברכה"])
    layout = QTextLayout(text)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    choice, arrow, result = (
        line.cursorToX(text.index(part) + 1)[0] for part in ("שלום", "→", "ברכה")
    )
    assert choice < arrow < result
