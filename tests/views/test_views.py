import numpy as np
import pytest
from matplotlib.text import Text

from aaf_desktop.measuring.evaluation import path_sample
from aaf_desktop.measuring.statistics.significance import holm
from aaf_desktop.ratings.layer_ratings import Term, Weighted
from aaf_desktop.ratings.rating import FunctionRating
from aaf_desktop.stores.folder import dataset_folder
from aaf_desktop.views.plots import points
from aaf_desktop.views.plots.points import picture
from aaf_desktop.views.plots.style import LIGHT, draw
from aaf_desktop.views.report.rank_tables import means_table, winner_sentence
from aaf_desktop.views.report.sections import VIEWS, TitledPlot
from tests.judged import evaluated, focus_on, forked, judged, saved, toy_runs


def shown(runs, gold=None, ratings=(), **method):
    focus = focus_on(evaluated(runs, gold or judged(runs), ratings, **method))
    return {view.label: view.make(focus) for view in VIEWS}


def records(sheet):
    return [dict(zip(sheet.table.columns, row, strict=True)) for row in sheet.table.rows]


def test_no_chosen_path_beats_the_best_reachable_one():
    views = shown(toy_runs("none", "full"))
    best, chosen = (
        [row["Mean"] for row in records(views[label]) if row["Measure"] == "F1, %"]
        for label in ("Best reachable", "Chosen path")
    )
    assert best[0] == 100 and np.all(np.array(best) >= chosen) and best != chosen
    assert records(views["Best reachable"])[2]["Change"] == 100 - 37.5


def test_holm_covers_every_strategy_rating_and_layer_that_is_compared():
    runs = toy_runs("none", "top-x", "full")
    rows = records(shown(runs, ratings=["add-min", "MUL-MAX"])["Against greedy"])
    assert len(rows) == 2 * 2 * 3
    assert [row["p (Holm)"] for row in rows] == holm([row["p"] for row in rows])
    assert all(row["Change"] == pytest.approx(row["Chosen"] - row["Greedy"]) for row in rows)
    assert len(records(shown(runs, strategies=("Top_X",))["Against greedy"])) == 3


def test_tables_say_which_average_they_use():
    sheet = shown(toy_runs("none"), undefined="skip")["Greedy"]
    assert "skipped" in sheet.table.note
    assert (records(sheet)[2]["Texts"], records(sheet)[2]["Mean"]) == (3, 50)


def test_what_cannot_be_shown_says_what_to_do():
    assert 'another preset than "none"' in shown(toy_runs("none"))["Against greedy"]
    assert "one path each" in shown(toy_runs("none"))["Distribution"]
    hopeless = [forked("a", [("x", 0.9, 0.5), ("y", 0.1, 0.5)])]
    assert "No path has a hit" in shown(hopeless, judged(hopeless, {"a": set()}))["Means"]


def test_plots_survive_a_layer_without_hits_and_dollar_signs():
    runs = [forked("$a^$", [("x", 0.9, 0.5), ("y", 0.1, np.nan)], (r"$\first$", "Second"))]
    rating = FunctionRating(lambda run: [np.nan, np.inf], r"_$\odd$")
    views = shown(runs, judged(runs, {"$a^$": {"x"}}), [rating])
    charts = [content for content in views.values() if isinstance(content, TitledPlot)]
    assert len(charts) == 7
    for chart in charts:
        drawn = picture(chart.plot, LIGHT, (800, 400))
        assert np.all((drawn.places > 0) & (drawn.places < 1))


def test_a_huge_run_is_thinned_out_but_keeps_its_chosen_and_best_paths(monkeypatch):
    monkeypatch.setattr(path_sample, "_SAMPLED_PATHS", 5)
    runs = [forked("a", [(str(n), n / 200, 0.5) for n in range(200)])]
    chart = shown(runs, judged(runs, {"a": {"77"}}))["Rating against score"]
    paths = {point.target.path for point in picture(chart.plot, LIGHT, (600, 300)).points}
    assert {77, 199} <= paths and len(paths) <= 7


def test_runs_that_are_read_twice_give_the_same_figures(tmp_path, monkeypatch):
    runs = toy_runs("none", "full")
    (tmp_path / "gold.csv").write_text(
        f"text;layer;value;class\n{runs[-1].text};Senses;bass (fish);correct\n"
    )
    folder = saved(tmp_path / "runs", runs)
    kept = shown(folder, tmp_path / "gold.csv")["Scores of each text"].table
    monkeypatch.setattr(dataset_folder, "_KEPT_ROWS", 0)
    assert len(kept.rows) == 2
    assert shown(folder, tmp_path / "gold.csv")["Scores of each text"].table == kept


def test_no_plot_of_runs_without_a_strategy_says_unnamed():
    runs = [forked("a", [("x", 0.9, 0.5), ("y", 0.1, 0.5)])]
    plots = [
        own for own in shown(runs, judged(runs, {"a": {"y"}})).values() if hasattr(own, "plot")
    ]
    words = [text.get_text() for own in plots for text in draw(own.plot).findobj(Text)]
    assert len(plots) == 7
    assert "unnamed" not in " ".join([*words, *(own.title + own.note for own in plots)])


def test_ratings_stand_best_first_and_the_sentence_names_the_winner():
    branches = [("x", 0.9, 0.1), ("y", 0.1, 0.9), ("z", 0.8, 0.8)]
    runs = [forked("a", branches, rating="ADD-MIN")]
    second = Weighted("second", (Term(0), Term(1)))
    gold = judged(runs, {"a": {"y"}})
    focus = focus_on(evaluated(runs, gold, [second], layer="First", with_own_rating=True))
    assert means_table(focus).rows[0] == ["second", 0]
    figure = draw(VIEWS[0].make(focus).plot)
    assert figure.axes[0].get_yticklabels()[0].get_text() == "second"
    assert winner_sentence(focus) == (
        "In First, second puts the path with the best F1 highest: "
        "a mean rank of 0.000, against 0.333 by chance."
    )


def test_labels_that_would_collide_on_a_small_sharp_screen_are_drawn_smaller(monkeypatch):
    every_rating = shown(toy_runs("full"))["Distribution"]
    plot = every_rating.showing(every_rating.series).plot
    drawn = picture(plot, LIGHT, (500, 200), 2)
    assert not drawn.is_crowded
    assert (drawn.width, drawn.height) == pytest.approx((1000, 400), abs=1)
    monkeypatch.setattr(points, "_ZOOMS", (1.0,))
    assert picture(plot, LIGHT, (500, 200), 2).is_crowded
