import random

import pytest
from matplotlib.text import Text

from aaf_desktop import diagnose, open_dataset
from aaf_desktop.measuring.evaluation.places import chance_shares, place_shares
from aaf_desktop.views.plots.crowding import is_crowded
from aaf_desktop.views.plots.diagnosis_plot import diagnosis_figure
from aaf_desktop.views.plots.paper import WIDTHS, printed_figure
from aaf_desktop.views.report.sections import VIEWS, TitledPlot
from tests.judged import evaluated, focus_on, judged, toy_runs


@pytest.fixture(scope="module")
def focus():
    runs = toy_runs("full")
    return focus_on(evaluated(runs, judged(runs)))


@pytest.mark.parametrize("width", WIDTHS.values())
def test_every_plot_is_legible_at_its_printed_width_with_no_legend_over_a_panel(focus, width):
    made = [view.make(focus) for view in VIEWS if view.is_plot]
    assert all(isinstance(each, TitledPlot) for each in made)
    diagnosis = diagnose(focus.evaluation.dataset)
    for plot in [*(each.plot for each in made), lambda *on: diagnosis_figure(diagnosis, *on)]:
        figure = printed_figure(plot, width)
        assert figure.get_figwidth() == width and not is_crowded(figure)
        assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 8
        (legend,) = figure.legends
        assert not any(legend.get_window_extent().overlaps(axes.bbox) for axes in figure.axes)
        assert all(len(axes.get_yticks()) for axes in figure.axes)


def test_a_few_ratings_are_shown_and_the_chosen_one_is_among_them(focus):
    plot = VIEWS[0].make(focus)
    assert len(plot.shown) <= 4 < len(plot.series) and focus.runs.chosen[0] in plot.shown


def test_places_break_ties_as_choosing_does():
    draw, rows, places = random.Random(0), [], []
    for text in range(60):
        scores = sorted((draw.choice([0.1, 0.2, 0.3]) for _ in range(4)), reverse=True)
        values = draw.sample(["right", "a", "b", "c"], 4)
        places.append(values.index("right"))
        pairs = zip(values, scores, strict=True)
        rows += [{"text_id": f"t{text}", "value": v, "confidence": c} for v, c in pairs]
    data = open_dataset(rows, references={f"t{text}": "right" for text in range(60)})
    runs = focus_on(evaluated(data)).runs
    shares = place_shares(runs, 0, runs.chosen[0])
    assert shares.tolist() == [places.count(place) / 60 for place in range(4)]
    assert shares[0] == diagnose(data).chosen
    assert chance_shares(runs, 0) == pytest.approx([0.25] * 4)
