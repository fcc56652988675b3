from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from aaf_desktop import Pipeline, Plan, agent, explore, save_run
from aaf_desktop.analysis.ratings import Term, Weighted
from aaf_desktop.files.judgments import judgments_beside
from aaf_desktop.gui.inspect import hypotheses
from aaf_desktop.gui.inspect.tree_model import GOLD
from aaf_desktop.model.judgments import Verdict, subject
from tests.gui.driving import cells, choose, click, click_item, press, settle, type_text, wait_until
from tests.toy import TEXT, toy_run

BEST = ["bass (fish)", "table (furniture)"]


def show(window, run, folder):
    save_run(run, folder / "run.aaf")
    window.commands.open_paths([folder / "run.aaf"])
    settle(window)
    return window.run_page


@pytest.fixture
def page(window, tmp_path):
    return show(window, toy_run(), tmp_path)


def result(window):
    return window.workspace.current.run.path(window.workspace.path).result


def test_the_tree_names_branches_by_what_was_chosen_and_one_key_finds_the_best(window, page):
    assert page.tree.currentIndex().data() == "★ Senses: bass, table"
    press(window, "Down")
    assert page.tree.currentIndex().data() == "bass (singer) · table (furniture)"
    assert cells(page.hypotheses.table, hypotheses.VALUE)[:2] == ["● food", "● music"]
    press(window, "B")
    assert page.tree.currentIndex().data() == "★ Topics: food, home, science  →  kitchen"
    assert result(window)[0] == BEST
    press(window, "G")
    assert result(window)[0] == ["bass (singer)", "table (furniture)"]


def test_the_sentence_highlights_the_word_of_the_current_hypothesis(window, page):
    table = page.hypotheses.table
    click_item(table, table.model().index(4, hypotheses.VALUE))
    assert ">table</b>" in page.sentence.text()
    assert page.hypotheses.detail.text() == "table (chart): a kind of chart"


def test_the_hypotheses_sort_by_a_click_on_the_header(window, page):
    header = page.hypotheses.table.horizontalHeader()
    spot = header.rect().center()
    spot.setX(header.sectionViewportPosition(hypotheses.CONFIDENCE) + 20)
    click(header.viewport(), spot)
    assert cells(page.hypotheses.table, hypotheses.CONFIDENCE) == [
        "0.1",
        "0.2",
        "0.4",
        "0.5",
        "0.8",
    ]


def test_markup_in_a_text_stays_text(window, tmp_path):
    page = show(window, toy_run("<b>bass</b> bass & <img src=x>"), tmp_path)
    assert "&lt;b&gt;bass&lt;/b&gt; <b" in page.sentence.text()
    assert "<img" not in page.sentence.text() + page.sentence.toolTip()


def test_a_key_judges_saves_and_can_be_undone(window, page, tmp_path):
    def saved():
        return judgments_beside([(tmp_path / "run.aaf", TEXT)]).of(TEXT)

    page.hypotheses.table.setFocus()
    press(window, "1", "Down", "4")
    fish, guitar = subject(0, "bass", "bass (fish)"), subject(0, "bass", "bass (guitar)")
    assert saved() == {fish: Verdict.CORRECT, guitar: Verdict.WRONG}
    assert cells(page.hypotheses.table, hypotheses.GOLD)[:3] == ["", "correct", "wrong"]
    assert page.tree.items.index(2, GOLD, page.tree.items.index(0, 0)).data() == "1✓"
    press(window, "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z")
    assert saved() == {fish: Verdict.CORRECT}
    page.tree.setFocus()
    press(window, "Down", "2")
    assert list(saved().values()).count(Verdict.RATHER_CORRECT) == 2


def test_the_paths_tab_ranks_follows_the_rating_and_jumps_to_the_tree(window, page):
    press(window, "Ctrl+2")
    settle(window)
    table = page.paths.table
    assert cells(table, 0)[0] == "★ 1"
    assert cells(table, 2)[0] == " · ".join(BEST)
    before = cells(table, 1)
    assert before == sorted(before, reverse=True)
    press(window, "Down", "Return")
    assert page.tree.isVisible()
    assert page.tree.currentIndex().siblingAtColumn(1).data() == before[1]
    window.rating_chooser.rating.setFocus()
    press(window, "Down", "Ctrl+2")
    settle(window)
    assert "ADD-MEDIAN: Takes the middle confidence" in page.paths.caption.text()
    assert cells(table, 1) != before


def test_gold_adds_f1_columns_that_sort(window, page):
    window.workspace.judge([subject(0, "bass", "bass (guitar)")], Verdict.CORRECT)
    press(window, "Ctrl+2")
    settle(window)
    assert page.paths.rows.listing.columns[4].title == "F1"
    page.paths.table.horizontalHeader().setSortIndicator(4, Qt.SortOrder.DescendingOrder)
    settle(window)
    assert cells(page.paths.table, 4)[5:7] == ["1.00", "0.00"]
    page.paths.table.horizontalHeader().setSortIndicator(2, Qt.SortOrder.AscendingOrder)
    settle(window)
    assert [text[:9] for text in cells(page.paths.table, 2)[::6]] == [
        "bass (fis",
        "bass (gui",
        "bass (sin",
    ]


def test_search_steps_through_the_entries_and_filters_the_paths(window, page):
    press(window, "Ctrl+F")
    type_text("SPORT")
    wait_until(lambda: page.search.status.text() == "1 of 6")
    press(window, "Return")
    assert (window.workspace.entry.depth, window.workspace.entry.index) == (1, 1)
    assert page.hypotheses.table.offer.hypothesis.value == "sport"
    press(window, "Ctrl+2")
    settle(window)
    topics = cells(page.paths.table, 4)
    assert 0 < len(topics) < 18
    assert all("sport" in text for text in topics)


def test_why_compares_with_the_greedy_path_and_shows_influence(window, page):
    why = page.show_tab("Why")
    settle(window)
    assert "rates above the greedy path" in why.summary.text()
    assert [cells(why.differences, n)[0] for n in (1, 2)] == ["bass (fish)", "bass (singer)"]
    assert cells(why.influence, 1) == ["6", "6", "6", "9", "9"]


def test_the_map_follows_clicks_unfolds_and_exports(window, page, tmp_path):
    tab = page.show_tab("Map")
    view = tab.view
    wait_until(lambda: view.picture)

    def click_spot(spot):
        view.ensureVisible(spot.rect)
        click(view.viewport(), view.mapFromScene(spot.rect.center()))

    spot = next(s for s in view.picture.spots if s.entry.depth == 1)
    click_spot(spot)
    assert page.tree.items.item(page.tree.currentIndex()).entry == spot.entry
    before = len(view.picture.spots)
    click_spot(view.picture.spots[-1])
    assert len(view.picture.spots) > before
    for name in ("map.svg", "map.png"):
        tab.export()
        choose(tmp_path / name)
    assert "bass (fish)" in "".join(ElementTree.parse(tmp_path / "map.svg").getroot().itertext())
    assert QImage(str(tmp_path / "map.png")).width() > 1000


def test_a_long_list_of_siblings_is_grouped_into_ranges(window, tmp_path):
    first = agent(lambda text: {f"v{n}": -n for n in range(1001)}, name="a", provides="a")
    second = agent(lambda a: {"x": 9999 * (a.value == "v1000")}, name="b", provides="b")
    page = show(window, explore("t", Pipeline([first, second]), Plan("full")), tmp_path)
    root = page.tree.items.index(0, 0)
    assert page.tree.items.rowCount(root) == 11
    assert page.tree.items.index(1, 0, root).data() == "Branches 101 to 200"
    for index in (0, 150, 1000):
        window.workspace.select_entry(window.workspace.current.run.root.children[index])
        assert f"a: v{index} " in page.tree.currentIndex().data()


def test_the_item_models_keep_qts_rules(window, page, qtmodeltester):
    press(window, "Ctrl+2")
    settle(window)
    for model in (page.tree.items, page.paths.rows, page.hypotheses.table.rows):
        qtmodeltester.check(model)


def test_every_eagle_variant_shows_in_every_tab(window, reference):
    window.commands.open_paths(
        [
            path
            for path in (reference / "eagle").glob("**/*.json")
            if not any(word in path.name for word in ("expected", "eval", "truncated"))
        ]
    )
    settle(window)
    assert len(window.workspace.runs) == 15
    for opened in window.workspace.runs:
        window.workspace.select_run(opened)
        for name in ("Tree", "Paths", "Why", "Map"):
            window.run_page.show_tab(name)
            settle(window)
            window.commands.best_path()
            assert not window.grab().isNull()


def test_weights_hold_only_for_runs_with_the_same_layers(window, page):
    weighted = Weighted("mine", (Term(),) * 3)
    window.workspace.set_rating(weighted)
    assert window.workspace.rating_of(toy_run("a bat")) == weighted
    other = explore("t", Pipeline([agent(lambda text: ["x"])]))
    assert window.workspace.rating_of(other).name == "ADD-AVERAGE"


def test_the_paths_tab_opens_on_the_current_path_with_room_for_its_results(window, page):
    press(window, "G", "Ctrl+2")
    settle(window)
    assert page.paths.table.currentIndex().data() == "G 2"
    assert page.paths.table.horizontalHeader().length() > 0.9 * page.paths.width()
