import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from aaf_desktop.study.agreement import MISSING, Coefficient, cohens_kappa, ordinal_alpha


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
    alpha = ordinal_alpha(ranks)
    assert alpha.value == pytest.approx(krippendorff.alpha(values, level_of_measurement="ordinal"))
    assert alpha.overlap == ((ranks != MISSING).sum(axis=0) >= 2).sum()
    both = ranks[:2, (ranks[:2] != MISSING).all(axis=0)]
    kappa = cohens_kappa(*ranks[:2])
    assert (kappa.value, kappa.overlap) == (pytest.approx(cohen_kappa_score(*both)), both.shape[1])


def test_an_undefined_figure_says_why():
    apart, alike = np.array([[0, MISSING], [MISSING, 3]]), np.array([[0, 0, 3], [0, 0, MISSING]])
    assert ordinal_alpha(apart) == Coefficient(None, 0, "no hypothesis has two answers")
    assert cohens_kappa(*apart) == Coefficient(None, 0, "no hypothesis was answered by both")
    assert (
        ordinal_alpha(alike)
        == cohens_kappa(*alike)
        == Coefficient(None, 2, "all answers are of one class")
    )
