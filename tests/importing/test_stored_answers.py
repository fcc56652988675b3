import numpy as np
import pytest

from aaf_desktop.importing.importer import dataset_from_rows
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.trees.hypothesis_rows import RowCollector


@pytest.mark.parametrize("store", ["folder", "file.aafset"])
def test_answers_tokens_and_marks_of_samples_are_stored(tmp_path, store):
    collector = RowCollector()
    collector.add("q", "solution", "It is 4.", -2, answer="4", tokens=7, step_scores={"r": [1, 3]})
    collector.add("q", "solution", "It is", -1, answer="", tokens=9, cut_off=True)
    collector.add("q", "solution", "5", -3)
    dataset_from_rows(collector.finish({"solution": "sample"})).save(tmp_path / store)

    tree = open_dataset(tmp_path / store)["q"].tree

    assert tree.layers[0].scale == "sample"
    assert tree.values_of(tree.leaves) == ["It is 4.", "It is", "5"]
    assert tree.answers_of(tree.leaves) == ["4", "", "5"]
    assert tree.greedy.tolist() == [0]
    assert {name: np.nan_to_num(x).tolist() for name, x in tree.scores.items()} == {
        "confidence": [-2, -1, -3],
        "r": [3, 0, 0],
        "r_min": [1, 0, 0],
        "tokens": [7, 9, 0],
        "cut_off": [0, 1, 0],
    }
