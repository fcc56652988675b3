import math

import pytest

from aaf_desktop.analysis.averages import counting_score, spread
from aaf_desktop.analysis.scores import Score
from aaf_desktop.files.tables import read_table


@pytest.mark.parametrize(
    ("baseline", "undefined", "expected"),
    [
        (True, "skip", [0.82, 0.40, 0.74]),
        (True, "zero", [0.80, 0.25, 0.68]),
        (False, "skip", [0.82, 0.49, 0.79]),
        (False, "zero", [0.77, 0.39, 0.73]),
    ],
)
def test_the_published_scores_give_both_rows_of_means(reference, baseline, undefined, expected):
    rows = read_table(reference / "eagle" / "published_scores.csv").rows
    means = [
        spread(
            counting_score(Score(*map(row.number, Score._fields)), undefined).f1
            for row in rows
            if row["layer"] == layer and (row["approach"] == "no-exploration") == baseline
        ).mean
        for layer in ("sense", "topic", "ontology")
    ]
    assert means == pytest.approx(expected, abs=0.005)


def test_skipping_drops_the_texts_without_a_hit():
    scores = [Score(1, 1, 1), Score(0, 0, 0), Score(math.nan, math.nan, math.nan)]
    assert spread(counting_score(score, "skip").f1 for score in scores) == (1, 1, 1, 1)
    assert spread(counting_score(score, "skip").recall for score in scores) == (2, 0.5, 0, 1)
    assert spread(counting_score(score, "zero").f1 for score in scores) == (3, 1 / 3, 0, 1)
