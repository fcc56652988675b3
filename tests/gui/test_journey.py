"""The whole job in one window, with the real agents and real key presses."""

from PySide6.QtGui import QDesktopServices

from aaf_desktop import load_judgments
from aaf_desktop.gui.study.designer import StudyDesigner
from aaf_desktop.gui.study.gold_window import GoldWindow
from aaf_desktop.gui.study.join import StudyWizard
from tests.gui.driving import (
    choose,
    click,
    click_item,
    dialog,
    press,
    settle,
    type_text,
    wait_until,
)
from tests.gui.study.participant import take_part

SENTENCES = ["Water the plant", "The bank raised its rate", "Bring the bat"]


def shown(window, kind):
    wait_until(lambda: any(child.isVisible() for child in window.findChildren(kind)))
    settle(window)
    return next(child for child in window.findChildren(kind) if child.isVisible())


def judge_like(offset):
    """Test participants who agree on most screens."""

    def key(screen, question):
        position = sorted(other.title for other in screen.questions).index(question.title)
        return 1 if position == 0 else 2 if position == offset else 4

    return key


def test_from_three_sentences_to_a_report(window, tmp_path, monkeypatch):
    browsed = []
    monkeypatch.setattr(QDesktopServices, "openUrl", browsed.append)
    for sentence in SENTENCES:
        press(window, "Ctrl+E")
        dialog()
        type_text(sentence)
        press(window, "Return")
        settle(window)
    assert window.workspace.dataset.words == SENTENCES
    press(window, "B")
    assert window.run_page.tree.place.path == window.workspace.rated.best

    press(window, "Ctrl+N")
    designer = shown(window, StudyDesigner)
    wait_until(designer.create_button.isEnabled)
    click(designer.create_button)
    choose(tmp_path / "s.aafstudy")
    settle(window)
    designer.close()

    results = []
    for number in (1, 2, 3):
        press(window, "Ctrl+J")
        choose(tmp_path / "s.aafstudy")
        results.append(take_part(shown(window, StudyWizard), f"test-{number}", judge_like(number)))

    press(window, "Ctrl+O")
    choose(*results)
    merging = shown(window, GoldWindow)
    click(merging.use_button)
    settle(window)
    merging.tabs.setCurrentWidget(merging.disputes)
    before = window.workspace.judgments
    press(merging, "3")  # a class that no participant gave
    settle(window)
    merging.close()
    assert (
        load_judgments(tmp_path / "gold.json").by_text
        == window.workspace.judgments.by_text
        != before.by_text
    )
    assert len(window.workspace.judgments.by_text) == 3

    press(window, "Ctrl+4")
    tab = window.run_page.show_tab("Ranks")
    wait_until(lambda: tab.live.latest)
    press(window, "Ctrl+R")
    choose(tmp_path / "report")
    wait_until(lambda: browsed)
    settle(window)
    (page,) = tmp_path.glob("**/report.html")
    assert "Krippendorff" in page.read_text("utf-8")
    assert list(page.parent.glob("plots/*rank*.pdf"))


def test_a_rank_distribution_is_two_clicks_from_the_start(window):
    samples = window.start_page.samples
    click_item(samples, samples.model().index(1, 0))
    settle(window)
    bar = window.run_page.tabs.tabBar()
    click(bar, bar.tabRect(bar.count() - 2).center())
    tab = window.run_page.show_tab("Ranks")
    wait_until(lambda: tab.live.latest)
    settle(window)
    assert "model-labelled" in tab.pane.note.text()
    assert tab.pane.title.text() == "Rank distribution: beam"
