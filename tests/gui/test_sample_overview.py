"""Samples in the window, from the file to the Overview."""

import pytest
from PySide6.QtWidgets import QApplication

from tests.gui.commands_data import listed
from tests.gui.driving import click, click_item, dialog, drop, press, settle, wait_until


def import_by_enter(window):
    form = dialog()
    wait_until(lambda: form.isAncestorOf(QApplication.focusWidget()))
    press(window, "Return")
    settle(window)
    return window.run_page.overview


@pytest.mark.parametrize(
    ("files", "figures", "pass_at_1"),
    [
        (["qwen/math_cot_100.jsonl.gz"], ["90.0", "93.0", "96.0"], "91.0"),
        (["gsm8k/example_model_solutions.jsonl.gz"], ["56.3", "56.3", "67.2"], None),
        (["inspect/epochs.eval"], ["50.0", "50.0", "100.0"], "75.0"),
        (["votes/gpqa.csv", "votes/gpqa.references.csv"], ["67.2", "71.7", "98.5"], "63.6"),
    ],
)
def test_dropped_samples_need_one_enter(window, reference, files, figures, pass_at_1):
    drop(window, *(reference / "samples" / file for file in files))
    overview = import_by_enter(window)
    assert [mark.text for mark in overview.help.chart.marks][:3] == figures
    card = overview.spending
    assert (card.chart.isVisible(), card.bound.isVisible()) == (bool(pass_at_1), not pass_at_1)
    if pass_at_1:
        assert (card.chart.marks[0].name, card.chart.marks[0].text) == ("samples 1", pass_at_1)


def test_the_start_pages_sample_shows_what_more_samples_reach_and_leads_to_texts(window):
    samples = window.pages.start_page.samples
    click_item(samples, samples.model().index(2, 0))
    chart = import_by_enter(window).spending.chart
    names = [mark.name for mark in chart.marks]
    assert {"samples 1", "adaptive", "full"} <= set(names)
    assert round(chart.points[names.index("full")].bound, 1) == 93.3
    click(chart.buttons[0])
    assert len(listed(window)) == 29
