import numpy as np
import pytest

from aaf_desktop import diagnose, find_rating
from aaf_desktop.basics.errors import AafError
from aaf_desktop.learning.layer_weights import fit_rating
from aaf_desktop.ratings.saved_ratings import save_rating
from aaf_desktop.trees.dataset import block_of, dataset_of
from tests.judged import evaluated, forked, judged

# Under equal weights the middle branch wins; the first layer alone picks "a", the second "c".
BRANCHES = [("a", 1.0, 0.0), ("b", 0.7, 0.7), ("c", 0.0, 1.0)]


def fit(truths, branches=lambda: BRANCHES):
    runs = [forked(f"text {number}", branches()) for number in range(len(truths))]
    gold = judged(runs, {run.text: {truth} for run, truth in zip(runs, truths, strict=True)})
    return fit_rating(*evaluated(runs, gold).main_runs(), layer=0), runs


@pytest.mark.parametrize(("truth", "path"), [("a", 0), ("c", 2)])
def test_fitting_finds_the_layer_that_knows(truth, path):
    found, runs = fit(truth * 8)
    gain = found.held_out["ADD-AVERAGE"]
    assert (gain.texts, gain.before, gain.after, gain.better) == (8, 0, 1, 8)
    assert gain.p < 0.01
    assert found.rating.rate(block_of(runs[0])).argmax() == path


def test_what_only_the_text_itself_could_teach_is_no_gain():
    found, _ = fit("abc")
    assert found.held_out["ADD-AVERAGE"].after == 0


def test_a_saved_fit_has_its_held_out_figure_on_the_texts_that_it_was_fitted_to(tmp_path):
    fitted, runs = fit("aaacc")
    gold = judged(runs, {run.text: {truth} for run, truth in zip(runs, "aaacc", strict=True)})
    saved = find_rating(save_rating(fitted.rating, tmp_path / "fit.json"))
    held_out, flattered = (
        diagnose(dataset_of(runs, gold), layer=0, metric="f1", rating=rating).chosen
        for rating in (saved, saved.whole)
    )
    assert held_out == fitted.held_out["greedy"].after < flattered


def test_weights_that_cannot_be_beaten_stay_equal():
    found, _ = fit("bbbb")
    assert {term.weight for term in found.rating.whole.terms} == {1}


def test_the_same_seed_gives_the_same_fit():
    def noisy():
        random = np.random.default_rng(3)
        return fit("abcabcabca", lambda: [(value, *random.random(2)) for value in "abc"])[0]

    assert noisy() == noisy()


def test_too_few_texts_are_refused():
    with pytest.raises(AafError, match="at least 3 judged texts"):
        fit("aa")
