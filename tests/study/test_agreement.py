import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from aaf_desktop.study.merging.agreement import Coefficient, cohens_kappa, krippendorffs_alpha
from aaf_desktop.trees.gold.judgments import Verdict

MISSING = -1


def answers(seed):
    chance = np.random.default_rng(seed)
    shape = (chance.integers(2, 7), chance.integers(20, 60))
    truth = chance.choice([0, 1, 2, 3] if seed % 3 else [0, 1, 3], shape[1])
    ranks = np.where(chance.random(shape) < 0.6, truth, chance.choice(truth, shape))
    return np.where(chance.random(shape) < 0.25, MISSING, ranks)


@pytest.mark.parametrize("seed", range(20))
def test_alpha_and_kappa_match_independent_libraries(seed):
    ranks = answers(seed)
    values = np.array([-2, -1, 1, 2, np.nan])[ranks]
    for level, labels in (("ordinal", sorted(Verdict)), ("nominal", "wxyz")):
        alpha = krippendorffs_alpha([[labels[n] for n in item if n != MISSING] for item in ranks.T])
        assert alpha.value == pytest.approx(krippendorff.alpha(values, level_of_measurement=level))
        assert alpha.overlap == ((ranks != MISSING).sum(axis=0) >= 2).sum()
    both = ranks[:2, (ranks[:2] != MISSING).all(axis=0)]
    kappa = cohens_kappa(both.T.tolist())
    assert (kappa.value, kappa.overlap) == (pytest.approx(cohen_kappa_score(*both)), both.shape[1])


def test_an_undefined_figure_says_why():
    assert krippendorffs_alpha(["a", "b"]) == Coefficient(None, 0, "no hypothesis has two answers")
    assert cohens_kappa([]) == Coefficient(None, 0, "no hypothesis was answered by both")
    alike = Coefficient(None, 2, "all answers are of one class")
    assert krippendorffs_alpha(["aa", "aa", "b"]) == cohens_kappa(["aa", "aa"]) == alike
