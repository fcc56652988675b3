"""The figures of Carmelo's thesis, as a pipeline without its faults gives them."""

import pytest

from aaf_desktop.lab.experiments.pipeline_file import read_experiment
from aaf_desktop.lab.experiments.tool import from_files


@pytest.mark.parametrize(
    ("drops_other", "strips", "f1"),
    [(False, False, 0.8711), (False, True, 0.8826), (True, False, 0.9400), (True, True, 0.9505)],
    ids="ABCD",
)
def test_the_simulations(reference, tmp_path, drops_other, strips, f1):
    config = reference / "qa/config/simulation_d"
    files = {name: tmp_path / f"{name}.yaml" for name in ("datasets", "pipeline")}
    datasets, pipeline = ((config / file.name).read_text() for file in files.values())
    files["datasets"].write_text(datasets if drops_other else datasets.partition("  filter:")[0])
    files["pipeline"].write_text(pipeline if strips else pipeline.replace('question: "res', "#"))
    means = from_files(**files, data=reference / "qa").data["means"]
    assert [m.result_type for m in means] == ["f1_score", "precision", "accuracy", "recall"]
    assert means[0].mean == pytest.approx(f1, abs=0.002)


def test_the_originals_sample_is_read_with_its_misspelt_technique(reference):
    config = reference / "qa/config"
    experiment = read_experiment(config / "datasets.yaml", config / "pipeline.yaml", config.parent)
    tasks = [(task.dataset, task.technique_name) for task in experiment.tasks]
    assert tasks == [("QAChave", "LinearSVM"), ("UIUC", "LinearSVM")]


@pytest.mark.parametrize(
    ("file", "variant", "expected"),
    [
        ("xquad.en", "default", [0.9908, 0.9281, 0.9908, 0.9281, 0.9908, 0.9485, 0.8578, 0.8131]),
        ("xquad.en", "plain", [0.9924, 0.9297, 0.9924, 0.9297, 0.9924, 0.9502, 0.8601, 0.8146]),
        ("dev-v2.0", "default", [0.9806, 0.9210, 0.9595, 0.8349, 0.9546, 0.8535, 0.7496, 0.6593]),
        ("dev-v2.0", "plain", [0.9821, 0.9221, 0.9625, 0.8373, 0.9574, 0.8569, 0.7516, 0.6611]),
    ],
)
def test_retrieval(reference, tmp_path, file, variant, expected):
    datasets, pipeline = tmp_path / "datasets.yaml", tmp_path / "pipeline.yaml"
    datasets.write_text(f"dataset: {{name: s, reader_type: SQUAD, path: datasets/{file}.json}}")
    pipeline.write_text(
        "task: {id: 0, technique: RetrievalBasedInformationRetrieval, used_datasets: [s], "
        f"parameters: {{variant: {variant}}}, evaluation: {{should_evaluate: true, "
        "type: DocumentRanking, fields: {answer: result_task_0}}}"
    )
    outcome = from_files(datasets=datasets, pipeline=pipeline, data=reference / "qa/squad")
    assert [mean.mean for mean in outcome.data["means"]] == pytest.approx(expected, abs=0.00006)
