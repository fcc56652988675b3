import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QMessageBox

from aaf_desktop.analysis.ratings import Custom, Term
from aaf_desktop.engine.saved_ratings import find_rating
from aaf_desktop.files.judgments import save_judgments
from aaf_desktop.gui.results.tab import ResultsTab
from aaf_desktop.model.judgments import Judgments
from aaf_desktop.report.views import VIEWS
from tests.judged import judged, saved, toy_runs

RUNS = toy_runs("none", "top-x", "full")


@pytest.fixture
def tab(qtbot, workspace):
    workspace.jobs.failed.connect(lambda error: pytest.fail(repr(error)))
    tab = ResultsTab(workspace)
    qtbot.addWidget(tab)
    tab.resize(1000, 560)
    tab.show()
    return tab


@pytest.fixture
def calm(qtbot, workspace, settle):
    def wait():
        for _ in range(2):
            qtbot.wait(5)
            settle(workspace.jobs)

    return wait


@pytest.fixture
def opened(tab, workspace, calm, tmp_path):
    workspace.open([saved(tmp_path / "runs", RUNS, judged(RUNS, model_labelled=True))])
    calm()
    return tab


@pytest.fixture
def go_to(qtbot, opened, calm):
    def go(label):
        qtbot.keyClick(opened.views, Qt.Key_Home)
        for _ in range([view.label for view in VIEWS].index(label)):
            qtbot.keyClick(opened.views, Qt.Key_Down)
        calm()
        assert opened.views.currentItem().text() == label
        return opened.pane.content

    return go


def choose(tab, path):
    (dialog,) = (found for found in tab.findChildren(QFileDialog) if found.isVisible())
    dialog.fileSelected.emit(str(path))
    dialog.close()


def test_a_rank_distribution_comes_first_and_a_click_opens_its_path(qtbot, opened, workspace):
    plot = opened.pane.plot
    assert opened.pane.title.text() == "Rank distribution: full"
    assert opened.banner.isVisible()
    qtbot.waitUntil(lambda: not plot.drawing, timeout=60_000)
    with qtbot.waitSignal(workspace.path_requested):
        qtbot.mouseClick(plot, Qt.LeftButton, pos=plot.place_of(3).toPoint())
    point = plot.picture.spots[3].target
    assert (workspace.file, workspace.path) == (point.run.source, point.path)


def test_tab_leads_from_the_list_to_the_plot(qtbot, opened):
    opened.activateWindow()
    opened.setFocus()
    qtbot.waitUntil(opened.views.hasFocus)
    qtbot.keyClick(opened.views, Qt.Key_Tab)
    assert opened.pane.plot.hasFocus()


def test_without_gold_it_says_what_to_do_until_gold_is_opened(tab, workspace, calm, tmp_path):
    calm()
    assert "Open some runs" in tab.hinted.hint.text()
    workspace.open([saved(tmp_path / "runs", RUNS)])
    calm()
    assert "Classify" in tab.hinted.hint.text()
    tab.export_report()
    assert "Classify" in tab.findChild(QMessageBox).text()
    save_judgments(judged(RUNS), tmp_path / "gold.json")
    workspace.use_gold(tmp_path / "gold.json")
    calm()
    assert not tab.hinted.hint.text() and not tab.banner.isVisible()


def test_nothing_is_computed_while_the_tab_is_hidden(opened, workspace, calm):
    opened.hide()
    workspace.set_mapping("half")
    calm()
    assert opened.evaluation is None
    opened.show()
    calm()
    assert (opened.evaluation.method.mapping, opened.mapping.currentText()) == (
        "half",
        "Half credit",
    )


def test_coming_back_to_the_tab_keeps_the_row_that_was_chosen(opened, calm, go_to):
    go_to("Scores of each text")
    opened.pane.table.selectRow(20)
    opened.hide()
    opened.show()
    calm()
    assert opened.pane.table.current_row() == 20


def test_the_choices_change_the_tables(qtbot, opened, workspace, calm, go_to):
    assert go_to("Baseline").table.rows[2][2:4] == [4, 0.375]
    qtbot.keyClick(opened.undefined, Qt.Key_Down)
    qtbot.keyClick(opened.mapping, Qt.Key_Down)
    calm()
    assert opened.pane.content.table.rows[2][2:4] == [3, 0.5]
    assert workspace.mapping == "lenient"
    go_to("Means")
    qtbot.keyClick(opened.strategy, Qt.Key_Down)
    calm()
    assert opened.pane.title.text() == "Mean normalised rank: top-x"


def test_the_plot_of_one_run_follows_the_current_run(opened, workspace, calm, go_to):
    workspace.select_run(workspace.dataset.path_counts.index(1))
    assert "one path" in go_to("Rating against F1")
    workspace.select_run(workspace.dataset.path_counts.index(27))
    calm()
    assert "27 paths" in opened.pane.note.text()


def test_the_unjudged_are_counted_and_can_be_classified(qtbot, opened, workspace, calm):
    assert not opened.classify_button.isEnabled()
    text, gold = RUNS[0].text, workspace.judgments
    workspace.set_judgments(gold.changed({text: {next(iter(gold.of(text))): None}}))
    calm()
    assert "1 hypothesis unjudged" in opened.coverage.text()
    with qtbot.waitSignal(workspace.classify_requested) as signal:
        qtbot.keyClick(opened.classify_button, Qt.Key_Space)
    assert {own.run.text for own in signal.args[0]} == {text}


def test_a_row_opens_its_text_and_the_table_can_be_saved(
    qtbot, opened, workspace, calm, go_to, tmp_path
):
    sheet = go_to("Scores of each text")
    opened.pane.table.selectRow(20)
    qtbot.keyClick(opened.pane.table, Qt.Key_Return)
    assert workspace.file == sheet.targets[20].run.source
    qtbot.keyClick(opened.pane.save_button, Qt.Key_Space)
    choose(opened, tmp_path / "texts.tex")
    calm()
    assert "Scores of each text" in (tmp_path / "texts.tex").read_text("utf-8")


def test_the_report_is_exported_and_shown(opened, workspace, calm, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(QDesktopServices, "openUrl", shown.append)
    single = [n for n, paths in enumerate(workspace.dataset.path_counts) if paths == 1]
    workspace.show_data(workspace.data.with_dataset(workspace.dataset.take(single)))
    workspace.set_mapping("half")
    opened.export_report()
    choose(opened, tmp_path / "out")
    calm()
    assert [url.fileName() for url in shown] == ["report.html"]
    assert "Half mapping" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_a_cancelled_evaluation_leaves_no_stale_figures(qtbot, opened, workspace, calm):
    workspace.jobs.changed.connect(lambda: workspace.jobs.cancel("results"))
    workspace.set_mapping("half")
    calm()
    assert "Stopped" in opened.hinted.hint.text()


def test_a_failing_rating_is_explained(opened, workspace, calm):
    current = workspace.run
    workspace.set_rating(
        Custom("mine", lambda run: [0] * run.path_count if run is current else 1 / 0)
    )
    calm()
    assert 'rating "mine" failed' in opened.hinted.hint.text()


def test_weights_apply_at_once_and_are_saved_by_name(qtbot, opened, workspace, calm):
    opened.adjust_weights()
    dialog = opened.weights
    with qtbot.waitSignal(workspace.rating_changed):
        qtbot.keyClick(dialog.editors[1].slider, Qt.Key_PageDown)
        qtbot.keyClick(dialog.editors[2].function, Qt.Key_Down)
    calm()
    terms = (Term(), Term(0.75), Term(1, "MEDIAN"))
    assert workspace.rating.terms == terms
    assert opened.evaluation.families[0].widest.chosen == ("adjusted",)
    qtbot.keyClicks(dialog.name, "Mine")
    qtbot.keyClick(dialog.name, Qt.Key_Return)
    assert find_rating("mine").terms == terms and workspace.rating.name == "Mine"
    qtbot.keyClick(dialog.editors[0].slider, Qt.Key_Home)
    qtbot.keyClick(dialog.name, Qt.Key_Return)
    assert "exists" in dialog.message.text() and find_rating("mine").terms == terms
    qtbot.keyClick(dialog.name, Qt.Key_Return)
    assert find_rating("mine").terms[0].weight == 0


def test_fit_to_gold_sets_the_weights_and_shows_the_held_out_gain(qtbot, opened, workspace, calm):
    opened.adjust_weights()
    dialog = opened.weights
    qtbot.keyClick(dialog.fit_button, Qt.Key_Space)
    calm()
    assert workspace.rating.name == "fitted"
    assert tuple(editor.term() for editor in dialog.editors) == workspace.rating.terms
    assert [row[0] for row in dialog.gain.rows.table.rows] == ["ADD-AVERAGE", "no exploration"]
    workspace.set_judgments(Judgments())
    qtbot.keyClick(dialog.fit_button, Qt.Key_Space)
    calm()
    assert "No text is judged" in dialog.fitted.hint.text()
