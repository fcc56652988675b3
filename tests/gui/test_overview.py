import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from aaf_desktop import diagnose, open_dataset
from aaf_desktop.agents.second_opinions.scorers import SCORERS, Scorer
from aaf_desktop.gui.next_steps import opinion
from aaf_desktop.gui.next_steps.job_dialog import JobDialog
from aaf_desktop.gui.overview.chart import round_ticks
from aaf_desktop.gui.parts.widgets import unbroken
from aaf_desktop.ratings.saved_ratings import saved_ratings
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.trees.gold.coverage import GoldCoverage, text_mark
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, subject
from aaf_desktop.trees.text_ids import TextId
from tests.gui.commands_data import (
    TREES,
    listed,
    open_commands,
    write_references,
)
from tests.gui.driving import choose, click, front, press, settle
from tests.judged import graded_texts


def pick(box, window, text):
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)
    settle(window)
    assert box.currentText() == text


def job_dialog(window):
    settle(window)
    return front(next(own for own in window.findChildren(JobDialog) if own.isVisible()))


def test_it_opens_with_the_conclusion_of_diagnose_and_its_cautions(window, tmp_path):
    overview = open_commands(window, tmp_path).overview
    assert overview.isVisible()
    said = f"{overview.headline.text()} {overview.detail.text()}"
    assert said == unbroken(diagnose(tmp_path / "commands.aafset").data()["conclusion"])
    assert [mark.text for mark in overview.help.chart.marks] == ["40.0", "40.0", "80.0"]
    assert "1 text without gold: open" in overview.cautions.text()


def test_every_bar_and_point_lists_its_texts(window, tmp_path):
    overview = open_commands(window, tmp_path).overview
    for card, wanted in (
        (overview.help, [["fixed", "t10", "t9"], ["spoilt", "t10", "t9"], ["spoilt", "t10"]]),
        (overview.lost, [["fixed"], ["t10"], ["t9"]]),
        (overview.spending, [["spoilt", "fine"], ["fixed", "spoilt"], ["fixed", "spoilt"]]),
    ):
        for mark, ids in zip(card.chart.buttons, wanted, strict=True):
            click(mark)
            assert listed(window) == ids


def test_a_bar_is_reached_by_keys_and_has_a_name(window, tmp_path):
    bars = open_commands(window, tmp_path).overview.lost.chart.buttons
    bars[0].setFocus()
    press(window, "Down", "Return")
    assert (bars[1].accessibleName(), listed(window)) == ("In intent: 1", ["t10"])


def test_a_click_on_a_rating_uses_it(window, tmp_path):
    card = open_commands(window, tmp_path).overview.ratings
    click(card.more)
    click(card.chart.buttons[[mark.name for mark in card.chart.marks].index("LAST")])
    assert listed(window) == ["fixed", "spoilt"]
    assert window.workspace.diagnosis.rating == window.rating_chooser.rating.currentText() == "LAST"


def test_the_toolbar_chooses_layer_and_metric(window, tmp_path):
    overview, chooser = open_commands(window, tmp_path).overview, window.criterion_chooser
    pick(chooser.metrics, window, "MRR")
    assert overview.help.chart.marks[0].text == "0.6000"  # (1/2 + 1 + 1 + 1/2 + 0) / 5
    pick(chooser.metrics, window, "Accuracy")
    pick(chooser.layers, window, "speech")
    assert "There is gold for intent" in overview.cautions.text()
    pick(chooser.layers, window, "intent")
    assert overview.help.isVisible()


def test_without_gold_it_says_what_is_overruled_and_takes_references(window, tmp_path):
    overview = open_commands(window, tmp_path, intents=None).overview
    assert overview.headline.text() == "JOINT overrules greedy in 2 of 6 texts."
    assert overview.get_gold.isVisible() and not overview.help.isVisible()
    click(overview.overruled.chart.buttons[0])
    assert listed(window) == ["fixed", "spoilt"]
    press(window, "Ctrl+Shift+G")
    choose(write_references(tmp_path))
    settle(window)
    assert "The trees hold 80.0\N{NO-BREAK SPACE}%" in overview.headline.text()


def test_a_judgment_measures_only_its_text_and_gives_what_measuring_all_would(
    window, tmp_path, monkeypatch
):
    open_commands(window, tmp_path)
    measured = graded_texts(monkeypatch)
    press(window, "Ctrl+2", "Ctrl+Down")
    settle(window)
    press(window, "B", "1")
    settle(window)
    assert (set(measured), window.workspace.diagnosis.chosen) == ({"spoilt"}, 0.6)
    assert window.workspace.diagnosis.data() == diagnose(tmp_path / "commands.aafset").data()


def test_cancelled_measuring_says_so_and_can_be_started_again(window, tmp_path):
    overview = open_commands(window, tmp_path).overview
    window.workspace.choose(metric="f1")
    window.jobs.cancel("findings")
    settle(window)
    assert overview.detail.text() == "Measuring was cancelled."
    click(overview.again)
    settle(window)
    assert "F1" in overview.headline.text()


def test_a_learned_rating_is_shown_with_its_held_out_figure_and_can_be_used(window, tmp_path):
    trees = {f"t{number}": TREES["t10"] for number in range(40)}
    overview = open_commands(window, tmp_path, trees, dict.fromkeys(trees, "alarm")).overview
    click(overview.learn)
    form = job_dialog(window)
    press(form, "Return")
    settle(window)
    assert unbroken("from 0.0 % to 100.0 %") in form.headline.text()
    press(form, "Return")
    settle(window)
    assert [rating.name for rating in saved_ratings()] == [window.workspace.rating.name]
    bars = [(mark.name, mark.text) for mark in overview.ratings.chart.marks]
    assert [bar for bar in bars if "learned" in bar[0]] == [("learned (held out)", "100.0")]
    assert "held-out accuracy" in overview.headline.text() and not overview.cautions.text()


def test_a_name_typed_after_learning_is_the_one_that_is_kept(window, tmp_path):
    trees = {f"t{number}": TREES["t10"] for number in range(40)}
    click(open_commands(window, tmp_path, trees, dict.fromkeys(trees, "alarm")).overview.learn)
    form = job_dialog(window)
    press(form, "Return")
    settle(window)
    form.name.setText("JOINT")
    click(form.use)
    assert "cannot be named" in form.status.text() and not saved_ratings()
    form.name.setText("alarms")
    click(form.use)
    settle(window)
    assert [rating.name for rating in saved_ratings()] == ["alarms"]
    assert window.workspace.rating.name == "alarms"


def test_too_little_gold_to_learn_from_is_said_in_the_dialog(window, tmp_path):
    click(open_commands(window, tmp_path).overview.learn)
    form = job_dialog(window)
    press(form, "Return")
    settle(window)
    assert "10" in form.status.text() and form.go.isEnabled()


def test_a_second_opinion_becomes_a_rating_and_the_text_stays(window, tmp_path, monkeypatch):
    length = Scorer(
        "length",
        "Longer is better.",
        lambda _: lambda asked: [len(a[1]) for a in asked],
        work=lambda _: len,
    )
    monkeypatch.setitem(SCORERS, "length", length)
    # A worker process would not know this scorer.
    monkeypatch.setattr(
        opinion.OpinionDialog, "run", lambda self, work, done, **_: JobDialog.run(self, work, done)
    )
    open_commands(window, tmp_path)
    press(window, "Ctrl+2", "Ctrl+Down")
    window.commands.add_opinion()
    form = job_dialog(window)
    form.scorer.setCurrentText("length")
    press(form, "Return")
    settle(window)
    assert "length" in open_dataset(tmp_path / "commands.aafset").blocks[0].trees.scores
    assert "length" in window.workspace.diagnosis.ratings and window.workspace.position == 1


@pytest.mark.parametrize(
    ("low", "high", "ticks"),
    [
        (66.4, 86.2, [65, 70, 75, 80, 85, 90]),
        (0, 0, [0, 0.1]),
        (100, 100, [90, 100]),
        (-0.3, 0.1, [-0.3, -0.2, -0.1, 0, 0.1]),
    ],
)
def test_an_axis_has_round_numbers_that_enclose_its_figures(low, high, ticks):
    assert round_ticks(low, high, 5) == ticks


def test_gold_from_a_decisive_study_shows_gains_and_no_absolute_figure(window, tmp_path):
    page = open_commands(window, tmp_path, intents=None)
    deciding = {
        subject(0, None, "life"): Verdict.WRONG,
        subject(0, None, "light"): Verdict.CORRECT,
        subject(1, None, "news"): Verdict.WRONG,
        subject(1, None, "lamp"): Verdict.CORRECT,
    }
    coverage = GoldCoverage("decisive", ("JOINT",), tuple(text_mark(TextId(n)) for n in TREES))
    gold = Judgments({TextId("fixed"): deciding, TextId("spoilt"): deciding}, coverage=coverage)
    save_judgments(gold, tmp_path / "gold.json")
    window.commands.open_paths([tmp_path / "gold.json"])
    settle(window)
    overview = page.overview
    assert "In intent, JOINT changes precision by +33.3 points" in overview.headline.text()
    assert coverage.sentence in overview.cautions.text()
    assert overview.gains.isVisible() and not overview.help.isVisible()
    assert "Repaired" not in page.texts.filters.chips
