import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QMessageBox

from aaf_desktop.gui.loading import open_gold, open_runs
from aaf_desktop.gui.results.save_plot import SavePlotDialog
from aaf_desktop.gui.results.weights import WeightsPanel
from aaf_desktop.ratings.layer_ratings import Term
from aaf_desktop.ratings.rating import FunctionRating
from aaf_desktop.ratings.saved_ratings import find_rating
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.trees.gold.judgments import Judgments
from aaf_desktop.views.report.sections import DETAIL_VIEWS
from tests.gui.driving import front
from tests.judged import judged, saved, spoken_lists, toy_runs

RUNS = toy_runs("none", "top-x", "full")


@pytest.fixture
def workspace(window):
    window.workspace.jobs.failed.connect(lambda error: pytest.fail(repr(error)))
    return window.workspace


@pytest.fixture
def calm(qtbot, workspace, settle):
    def wait():
        for _ in range(3):
            qtbot.wait(5)
            settle(workspace.jobs)

    return wait


@pytest.fixture
def show(window, calm):
    def show_tab(name):
        tab = window.pages.show_tab(name)
        calm()
        return tab

    return show_tab


@pytest.fixture
def opened(workspace, calm, tmp_path):
    open_runs(workspace, [saved(tmp_path / "runs", RUNS, judged(RUNS, model_labelled=True))])
    calm()
    workspace.choose(metric="f1")


@pytest.fixture
def ranks(opened, show):
    return show("Ranks")


@pytest.fixture
def details(opened, show):
    return show("Details")


@pytest.fixture
def go_to(qtbot, details, calm):
    def go(label):
        qtbot.keyClick(details.views, Qt.Key_Home)
        for _ in range([view.label for view in DETAIL_VIEWS].index(label)):
            qtbot.keyClick(details.views, Qt.Key_Down)
        calm()
        assert details.views.currentItem().text() == label
        return details.pane.content

    return go


@pytest.fixture
def weights(qtbot, window, ranks, calm):
    qtbot.keyClick(ranks.weights_button, Qt.Key_Space)
    calm()
    return window.findChild(WeightsPanel)


def choose(window, path):
    (dialog,) = (found for found in window.findChildren(QFileDialog) if found.isVisible())
    dialog.fileSelected.emit(str(path))
    dialog.close()


def test_a_rank_distribution_comes_first_and_a_click_opens_its_path(qtbot, window, ranks, calm):
    plot, workspace = ranks.pane.plot, window.workspace
    assert ranks.pane.title.text() == "Rank distribution: full"
    assert "model-labelled" in ranks.pane.note.text()
    qtbot.waitUntil(lambda: not plot.drawing, timeout=60_000)
    link = plot.picture.points[3].target
    qtbot.mouseClick(plot, Qt.LeftButton, pos=plot.place_of(3).toPoint())
    calm()
    assert (workspace.position, workspace.path) == link
    assert window.run_page.tree.isVisible()


def test_the_ranks_follow_the_layer_and_the_metric(qtbot, workspace, show, calm, tmp_path):
    lists, references = spoken_lists(tmp_path)
    open_runs(workspace, [lists])
    calm()
    open_gold(workspace, references, is_references=True)
    ranks = show("Ranks")
    assert ranks.sentence.text().startswith("In intent, ")
    assert "the best accuracy" in ranks.sentence.text()
    workspace.choose(layer="speech", metric="wer")
    calm()
    assert ranks.sentence.text().startswith("In speech, score_lm ")
    assert "the lowest WER" in ranks.sentence.text()
    qtbot.keyClick(ranks.all_layers, Qt.Key_Space)
    qtbot.keyClick(ranks.views, Qt.Key_End)
    calm()
    assert [name.split()[0] for name in ranks.pane.content.table.columns[1:]] == [
        "speech",
        "intent",
    ]
    workspace.choose(metric="ndcg@10")
    calm()
    assert "the best grade" in ranks.sentence.text()


def test_the_ranks_are_those_of_the_current_runs_strategy(ranks, workspace, calm):
    strategies = [block.provenance.strategy for block in workspace.dataset.blocks]
    for strategy, shown in (("top-x", "top-x"), ("none", "full")):
        workspace.select_run(strategies.index(strategy))
        calm()
        assert ranks.pane.title.text() == f"Rank distribution: {shown}"


def test_tab_leads_from_the_list_to_the_plot(qtbot, window, details):
    front(window)
    qtbot.waitUntil(details.views.hasFocus)
    qtbot.keyClick(details.views, Qt.Key_Tab)
    assert details.pane.plot.hasFocus()


def test_without_gold_it_says_what_to_do_until_gold_is_opened(window, show, calm, tmp_path):
    open_runs(window.workspace, [saved(tmp_path / "runs", RUNS)])
    calm()
    tab = show("Details")
    assert "Classify" in tab.hinted.hint.text()
    tab.export_report()
    assert "Classify" in window.findChild(QMessageBox).text()
    window.findChild(QMessageBox).close()
    save_judgments(judged(RUNS), tmp_path / "gold.json")
    open_gold(window.workspace, tmp_path / "gold.json")
    calm()
    assert not tab.hinted.hint.text()
    assert tab.judged_note.text() == "4 of 4 texts judged; no hypothesis unjudged."


def test_nothing_is_computed_while_the_tab_is_hidden(details, workspace, show, calm):
    show("Tree")
    workspace.choose(mapping="half")
    calm()
    assert details.live.latest is None
    show("Details")
    assert details.live.latest.method.mapping == "half"
    assert details.mapping.currentText() == "Half credit"


def test_coming_back_to_the_tab_keeps_the_row_that_was_chosen(details, show, go_to):
    go_to("Scores of each text")
    details.pane.table.selectRow(20)
    show("Tree")
    show("Details")
    assert details.pane.table.current_row() == 20


def test_the_choices_change_the_tables(qtbot, details, workspace, calm, go_to):
    assert go_to("Greedy").table.rows[2][2:4] == [4, 37.5]
    qtbot.keyClick(details.undefined, Qt.Key_Down)
    qtbot.keyClick(details.mapping, Qt.Key_Down)
    calm()
    assert details.pane.content.table.rows[2][2:4] == [3, 50]
    assert workspace.choice.mapping == "lenient"


def test_the_plot_of_one_run_follows_the_current_run(details, workspace, calm, go_to):
    workspace.select_run(workspace.dataset.path_counts.index(1))
    assert "no paths to choose between" in go_to("Rating against score")
    workspace.select_run(workspace.dataset.path_counts.index(27))
    calm()
    assert "27 paths" in details.pane.note.text()


def test_the_unjudged_are_counted_and_can_be_classified(qtbot, details, workspace, calm):
    assert not details.classify_button.isEnabled()
    text, gold = RUNS[0].text, workspace.judgments
    workspace.set_judgments(gold.changed({text: {next(iter(gold.of(text))): None}}))
    calm()
    assert "1 hypothesis unjudged" in details.judged_note.text()
    workspace.classify_requested.disconnect()
    with qtbot.waitSignal(workspace.classify_requested) as signal:
        qtbot.keyClick(details.classify_button, Qt.Key_Space)
    assert {workspace.dataset.words[position] for position in signal.args[0]} == {text}


def test_a_table_can_be_saved_and_a_row_opens_its_text(
    qtbot, window, details, calm, go_to, tmp_path
):
    shown = go_to("Scores of each text")
    qtbot.keyClick(details.pane.save_button, Qt.Key_Space)
    choose(window, tmp_path / "texts.tex")
    calm()
    assert "Scores of each text" in (tmp_path / "texts.tex").read_text("utf-8")
    details.pane.table.selectRow(20)
    qtbot.keyClick(details.pane.table, Qt.Key_Return)
    assert (window.workspace.position, window.workspace.path) == shown.link(20)
    assert window.workspace.run.text == shown.table.rows[20][0]


def test_the_report_is_exported_and_shown(window, workspace, show, calm, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(QDesktopServices, "openUrl", shown.append)
    runs = toy_runs("none")
    open_runs(workspace, [saved(tmp_path / "runs", runs)])
    calm()
    workspace.set_judgments(judged(runs))
    workspace.choose(mapping="half")
    show("Details").export_report()
    choose(window, tmp_path / "out")
    calm()
    assert [url.fileName() for url in shown] == ["report.html"]
    assert "Half mapping" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_a_cancelled_evaluation_leaves_no_stale_figures(ranks, workspace, calm):
    workspace.jobs.changed.connect(lambda: workspace.jobs.cancel("Ranks"))
    workspace.choose(mapping="half")
    calm()
    assert "Stopped" in ranks.hinted.hint.text()


def test_a_failing_rating_is_explained(ranks, workspace, calm):
    current = workspace.run
    workspace.set_rating(
        FunctionRating(
            lambda run: [0] * run.path_count if run.text == current.text else 1 / 0, "mine"
        )
    )
    calm()
    assert 'rating "mine" failed' in ranks.hinted.hint.text()


def test_the_weights_stand_beside_the_plot_and_escape_closes_them(qtbot, ranks, weights):
    def area(widget):
        return QRect(widget.mapToGlobal(QPoint()), widget.size())

    assert weights.isVisible() and ranks.pane.plot.isVisible()
    assert not area(weights).intersects(area(ranks.pane.plot))
    qtbot.keyClick(weights.editors[0].slider, Qt.Key_Escape)
    assert not weights.isVisible()


def test_weights_apply_at_once_and_are_saved_by_name(qtbot, ranks, weights, workspace, calm):
    with qtbot.waitSignal(workspace.rating_changed):
        qtbot.keyClick(weights.editors[1].slider, Qt.Key_PageDown)
        qtbot.keyClick(weights.editors[2].function, Qt.Key_Down)
    calm()
    terms = (Term(), Term(0.75), Term(1, "MEDIAN"))
    assert workspace.rating.terms == terms
    assert ranks.live.latest.pipelines[0].widest.chosen == ["adjusted"]
    qtbot.keyClicks(weights.name, "Mine")
    qtbot.keyClick(weights.name, Qt.Key_Return)
    assert find_rating("mine").terms == terms and workspace.rating.name == "Mine"
    qtbot.keyClick(weights.editors[0].slider, Qt.Key_Home)
    qtbot.keyClick(weights.name, Qt.Key_Return)
    assert "exists" in weights.message.text() and find_rating("mine").terms == terms
    qtbot.keyClick(weights.name, Qt.Key_Return)
    assert find_rating("mine").terms[0].weight == 0


def test_fit_to_gold_sets_the_weights_and_shows_the_held_out_gain(qtbot, weights, workspace, calm):
    qtbot.keyClick(weights.fit_button, Qt.Key_Space)
    calm()
    assert workspace.rating.name == "fitted"
    assert tuple(editor.term() for editor in weights.editors) == workspace.rating.whole.terms
    assert "Against ADD-AVERAGE" in weights.gain.text()
    assert "Against greedy" in weights.gain.text()
    workspace.set_judgments(Judgments())
    qtbot.keyClick(weights.fit_button, Qt.Key_Space)
    calm()
    assert "No text is judged" in weights.gain.text()


def test_fitted_weights_stay_held_out_when_saved(qtbot, weights, workspace, calm):
    qtbot.keyClick(weights.fit_button, Qt.Key_Space)
    calm()
    qtbot.keyClicks(weights.name, "mine")
    qtbot.keyClick(weights.name, Qt.Key_Return)
    calm()
    assert find_rating("mine") == workspace.rating
    assert workspace.diagnosis.rating_title("mine") == "mine (held out)"


def test_in_a_narrow_window_the_texts_give_way_to_the_weights(qtbot, window, ranks, calm):
    window.resize(960, 500)
    qtbot.keyClick(ranks.weights_button, Qt.Key_Space)
    calm()
    assert not window.run_page.texts.isVisible()
    qtbot.keyClick(window.findChild(WeightsPanel).editors[0].slider, Qt.Key_Escape)
    assert window.run_page.texts.isVisible()


def test_a_plot_is_saved_at_a_pages_width_with_the_series_that_were_ticked(
    qtbot, window, ranks, calm, tmp_path
):
    ranks.pane.series.actions()[-1].trigger()
    last = ranks.pane.content.series[-1]
    qtbot.waitUntil(lambda: last in ranks.pane.content.shown)
    qtbot.keyClick(ranks.pane.save_button, Qt.Key_Space)
    form = window.findChild(SavePlotDialog)
    calm()
    narrow = form.preview.pixmap().width()
    qtbot.keyClick(form.widths, Qt.Key_Down)
    qtbot.keyClick(form.series, Qt.Key_Home)
    qtbot.keyClick(form.series, Qt.Key_Space)
    calm()
    assert form.preview.pixmap().width() > 2 * narrow
    qtbot.keyClick(form.go, Qt.Key_Space)
    choose(window, tmp_path / "ranks.svg")
    calm()
    drawing = (tmp_path / "ranks.svg").read_text("utf-8")
    assert 'width="468pt"' in drawing and f"<!-- {last} -->" in drawing
    assert f"<!-- {ranks.pane.content.series[0]} -->" not in drawing
