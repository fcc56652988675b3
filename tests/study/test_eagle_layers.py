import json


def test_a_merged_file_keeps_the_last_layers_though_nobody_labelled_them(aaf, tmp_path):
    labels = {"classificationPerLayer": [{"CORRECT": [{"value": "bass"}]}, {}, {}]}
    files = [tmp_path / f"{name}.eval.json" for name in ("anna", "ben")]
    for file in files:
        file.write_text(json.dumps(labels))
    assert aaf("study", "merge", *files, "-o", tmp_path / "gold.eval.json").code == 0
    merged = json.loads((tmp_path / "gold.eval.json").read_text())["classificationPerLayer"]
    assert [list(layer) for layer in merged] == [["CORRECT"], [], []]
