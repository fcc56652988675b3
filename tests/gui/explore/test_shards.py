from tests.gui.driving import drop
from tests.gui.explore.test_import_dialog import imported, previewed
from tests.stores.test_importing_again import records


def test_dropped_shards_without_ids_become_one_data_set(window, tmp_path):
    drop(window, records(tmp_path / "a.jsonl", "hi", "ho"), records(tmp_path / "b.jsonl", "hu"))
    assert previewed().summary.text().startswith("3 texts")
    dataset = imported(window)
    assert (dataset.ids, dataset.words) == (["1", "2", "3"], ["hi", "ho", "hu"])
