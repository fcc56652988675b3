import numpy as np
import pytest

from aaf_desktop.files.tables.table_files import read_table
from aaf_desktop.measuring.statistics.averages import as_averaged, mean_and_range


def averaged(values, undefined, is_f1=True):
    return mean_and_range(as_averaged(np.array(values, float), undefined, is_f1=is_f1))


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
    rows = [row for row in rows if (row["approach"] == "no-exploration") == baseline]
    means = [
        averaged([row.number("f1") for row in rows if row["layer"] == layer], undefined).mean
        for layer in ("sense", "topic", "ontology")
    ]
    assert means == pytest.approx(expected, abs=0.005)


def test_skipping_drops_the_texts_without_a_hit():
    scores = [1, 0, np.nan]
    assert averaged(scores, "skip") == (1, 1, 1, 1)
    assert averaged(scores, "skip", is_f1=False) == (2, 0.5, 0, 1)
    assert averaged(scores, "zero") == (3, 1 / 3, 0, 1)
