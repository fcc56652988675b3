import numpy as np
import pytest

from aaf_desktop import Plan, Strategy, explore
from aaf_desktop.analysis.explain import difference, influences
from aaf_desktop.analysis.folding import fold
from aaf_desktop.analysis.paths import choice_text, greedy_path, is_greedy
from aaf_desktop.analysis.ratings import Aggregate, best_first
from tests.toy import PIPELINE, TEXT, toy_run


def test_the_difference_names_the_choice_what_followed_and_each_layers_share():
    run, rating = toy_run(), Aggregate()
    values, greedy = rating.rate(run), greedy_path(run)
    layers = difference(run.path(values.argmax()), run.path(greedy), rating.shares(run))
    assert [(x.mine, x.theirs, x.downstream) for x in layers] == [
        ("bass (fish)", "bass (singer)", False),
        ("science", "music", True),
        ("", "", True),
    ]
    gain = sum(x.my_share - x.their_share for x in layers)
    assert gain == pytest.approx(values.max() - values[greedy])


def test_a_run_may_lack_the_greedy_path():
    worst = Strategy(lambda sets: [[s.hypotheses[-1] for s in sets]])
    run = explore(TEXT, PIPELINE, Plan("full", {"Senses": worst}))
    assert not is_greedy(run, greedy_path(run))


def test_influence_equals_a_count_over_all_paths():
    run = toy_run("bass bat table")
    values = Aggregate().rate(run)
    results = [{v for layer in run.path(n).result for v in layer} for n in range(run.path_count)]
    found = influences(run.root, values)
    assert len(found) == 8
    for each in found:
        chosen = np.array([each.value in result for result in results])
        assert each.paths == chosen.sum()
        assert each.mean_with == pytest.approx(values[chosen].mean())
        assert each.mean_without == pytest.approx(values[~chosen].mean())
        assert each.effects
        for value, share_with, share_without in each.effects:
            holds = np.array([value in result for result in results])
            assert (share_with, share_without) == (holds[chosen].mean(), holds[~chosen].mean())


def test_folding_accounts_for_every_path():
    run = toy_run("bass bat table")

    def paths(box):
        return sum(map(paths, box.children)) or box.paths or 1

    root = fold(run, best_first(Aggregate().rate(run)), [53])
    assert paths(root) == 54
    assert root.children[-1].entry is None
    assert root.children[-2].entry.index == 17


def test_a_long_choice_names_its_departures_from_the_best_guesses():
    first, second = toy_run("bass bat table").root.children[:2]
    assert choice_text(first) == "bass (singer) · bat (animal) · table (furniture)"
    run = toy_run("bass bat table Bass")
    assert choice_text(run.root.children[1]) == "table (chart) + 3 best guesses"
    assert choice_text(second) == "bass (singer) · bat (animal) · table (chart)"
