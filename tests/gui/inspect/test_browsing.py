import pytest
from PySide6.QtCore import Qt

from aaf_desktop import Pipeline, agent, explore, open_dataset
from aaf_desktop.gui.judgment_edits import judge_current_text
from aaf_desktop.ratings.layer_ratings import Term, Weighted
from aaf_desktop.stores.aafset.dataset_file import DatasetFile
from aaf_desktop.trees.gold.judgments import Verdict, subject
from tests.gui.commands_data import open_commands
from tests.gui.driving import cells, press, settle, type_text, wait_until
from tests.gui.inspect.showing import open_tree, show
from tests.toy import toy_run

BEST = ["bass (fish)", "table (furniture)"]


@pytest.fixture
def page(window, tmp_path):
    return show(window, toy_run(), tmp_path)


def test_the_paths_tab_ranks_follows_the_rating_and_jumps_to_the_tree(window, page):
    press(window, "Ctrl+3")
    settle(window)
    table = page.paths.table
    assert cells(table, 0)[0] == "★ 1"
    assert cells(table, 2)[0] == " · ".join(BEST)
    before = cells(table, 1)
    assert before == sorted(before, reverse=True)
    press(window, "Down", "Return")
    assert page.tree.isVisible()
    assert page.tree.place.path == window.workspace.rated.order[1]
    window.rating_chooser.rating.setFocus()
    press(window, "Down", "Ctrl+3")
    settle(window)
    assert "ADD-MEDIAN: Takes the middle confidence" in page.paths.caption.text()
    assert cells(table, 1) != before


def test_gold_adds_f1_columns_that_sort(window, page):
    judge_current_text(window.workspace, [subject(0, "bass", "bass (guitar)")], Verdict.CORRECT)
    press(window, "Ctrl+3")
    settle(window)
    assert page.paths.rows.listing.columns[4].title == "F1, %"
    page.paths.table.horizontalHeader().setSortIndicator(4, Qt.SortOrder.DescendingOrder)
    settle(window)
    assert cells(page.paths.table, 4)[5:7] == ["100.0", "0.0"]
    page.paths.table.horizontalHeader().setSortIndicator(2, Qt.SortOrder.AscendingOrder)
    settle(window)
    assert [text.removeprefix("✓ ")[:9] for text in cells(page.paths.table, 2)[::6]] == [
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
    assert page.tree.place.offer.hypothesis.value == "sport"
    press(window, "Ctrl+3")
    settle(window)
    topics = cells(page.paths.table, 4)
    assert 0 < len(topics) < 18
    assert all("sport" in text for text in topics)


def test_search_steps_through_the_matches_within_one_list(window, page):
    press(window, "Ctrl+F")
    type_text("table (")
    wait_until(lambda: page.search.status.text() == "1 of 2")
    press(window, "Return")
    assert page.tree.place.offer.hypothesis.value == "table (chart)"


def test_the_item_models_keep_qts_rules(window, page, qtmodeltester):
    press(window, "Ctrl+D", "Ctrl+3")
    settle(window)
    for model in (page.tree.outline.rows, page.paths.rows, page.tree.table.rows):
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
    assert len(window.workspace.dataset) == 15
    for position in range(15):
        window.workspace.select_run(position)
        for name in ("Tree", "Paths", "Tree"):
            window.commands.switch_tree_view()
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
    press(window, "G", "Ctrl+3")
    settle(window)
    assert page.paths.table.currentIndex().data() == "G 2"
    assert page.paths.table.horizontalHeader().length() > 0.9 * page.paths.width()


def test_data_with_fewer_layers_opens_while_the_last_layer_is_selected(window, tmp_path):
    page = open_commands(window, tmp_path)
    press(window, "Ctrl+2", "Right")
    assert page.tree.place.offer.entry.depth == 1
    (tmp_path / "flat").mkdir()
    open_commands(window, tmp_path / "flat", {"t": ["intent,1,,call,0.9"]}, {"t": "call"})
    assert page.tree.place.offer.hypothesis.value == "call"


def test_narrow_paths_give_up_the_shares_before_the_results(window, page):
    press(window, "Ctrl+3")
    settle(window)
    table, columns = page.paths.table, page.paths.rows.listing.columns
    shares = [n for n, own in enumerate(columns) if own.is_share]
    assert shares and not any(map(table.isColumnHidden, shares))
    page.paths.resize(400, page.paths.height())
    assert [n for n in range(len(columns)) if table.isColumnHidden(n)] == shares


def test_a_ranking_is_listed_best_first_and_its_many_references_are_counted(window, tmp_path):
    (tmp_path / "a.run").write_text("".join(f"q Q0 d{n} {3 - n} {n} a\n" for n in range(3)))
    (tmp_path / "qrels").write_text("".join(f"q 0 d{n} 1\n" for n in range(1, 7)))
    data = open_dataset(tmp_path / "a.run", references=tmp_path / "qrels")
    DatasetFile(tmp_path / "a.aafset").add(data)
    tree = open_tree(window, tmp_path / "a.aafset").tree
    value = tree.table.position_of("value")
    assert cells(tree.table, value) == ["d2", "d1", "d0"]
    assert tree.table.rows.columns[value].title.endswith(" · 6 references")
    assert tree.heading.text() == "q" and "And 2 more." in tree.details.toPlainText()
