import csv
import math
import pickle
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.agents.qa.entries import QaEntry
from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.files.tables.table_files import write_table
from aaf_desktop.lab.experiments.metrics import LabelMetric
from aaf_desktop.lab.experiments.pipeline_file import read_experiment
from aaf_desktop.lab.experiments.readers import DatasetReader
from aaf_desktop.lab.experiments.results import FoldResult, compared, means_of, read_results
from aaf_desktop.lab.experiments.splits import Splitter
from aaf_desktop.lab.experiments.techniques import TECHNIQUES, Technique, TrainingMaterial
from aaf_desktop.lab.experiments.tool import FROM_CHOICES, FROM_FILES, from_choices, from_files
from aaf_desktop.views.plots.style import plot_files
from tests.mutations import damaged

FROZEN = Path(__file__).parents[2] / "frozen" / "experiment-1"


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(RESOURCES / "qa", tmp_path / "qa"))


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), "utf-8")
    return text[: text.index(old)].count("\n") + 1


def run(folder, **options):
    files = {name: folder / f"{name}.yaml" for name in ("datasets", "pipeline")}
    return from_files(**files, **options)


def figures(outcome):
    return {(m.task_id, m.split, m.result_type): m.mean for m in outcome.data["means"]}


def write(folder, dataset, task):
    (folder / "datasets.yaml").write_text(f"dataset: {{name: d, {dataset}}}")
    (folder / "pipeline.yaml").write_text(f"task: {{id: 0, used_datasets: [d], {task}}}")


def test_the_report_has_the_originals_columns_first_and_one_header(aaf, tmp_path):
    for _ in range(2):
        assert "f1_score" in aaf("lab", "experiment", "-o", tmp_path).out
    header, *rows = csv.reader((tmp_path / "evaluation.csv").read_text().splitlines())
    assert header[:6] == ["task_id", "dataset_name", "fold", "result_type", "value", "split"]
    assert len(rows) == 2 * 5 * 2 + 3
    assert {"means.csv", "plot.png"} <= {file.name for file in tmp_path.iterdir()}
    means = aaf("lab", "experiment", "--compare", tmp_path, "--json").json["means"]
    assert all(mean["earlier"] == mean["mean"] for mean in means)


def test_a_task_reads_an_earlier_tasks_output(folder):
    chained = figures(run(folder))
    assert chained[1, "test", "accuracy"] != chained[2, "test", "accuracy"]
    edit(folder / "pipeline.yaml", "question: keywords", "query: question")
    assert figures(run(folder))[2, "test", "accuracy"] == chained[1, "test", "accuracy"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("datasets", "reader_type: CSV", "reader_typ: CSV", 'mean "reader_type"'),
        ("datasets", "reader_type: SQUAD", "reader_type: SQAD", 'mean "SQUAD"'),
        ("datasets", "path: corpus.json", "path: corpos.json", 'mean "corpus.json"'),
        ("datasets", "path: corpus.json", "path: datasets/corpus.json", "--data"),
        ("datasets", "path: corpus.json", "path: questions.csv", "not valid JSON"),
        ("datasets", "cross-validation", "cross-valdation", 'mean "cross-validation"'),
        ("datasets", "shuffle-split", "shufle", 'mean "shuffle-split"'),
        ("datasets", "test_size: 0.3", "test_size: 30", "below 1"),
        ("datasets", "name: corpus", "name: questions", "two datasets"),
        (
            "datasets",
            "  path: corpus",
            "  filter: {answer_typ: X}\n  path: corpus",
            '"answer_type"',
        ),
        ("datasets", "---\n", "", 'Put a line "---"'),
        ("pipeline", "technique: BM25", "technique: BM52", 'mean "BM25"'),
        ("pipeline", "technique: BM25", "name: generate_query\n  technique: BM25", "document_r"),
        ("pipeline", "[corpus]", "[corpsu]", 'mean "corpus"'),
        ("pipeline", "stopwords: english", "stopword: english", 'mean "stopwords"'),
        ("pipeline", "stopwords: english", "stopwords: englsh", 'mean "english"'),
        ("pipeline", "question: keywords", "question: keyword", 'mean "keywords"'),
        ("pipeline", "question: keywords", "question: result_task_2", "no field"),
        ("pipeline", "question: keywords", "question: result_task_1", "Set predict_train"),
        ("pipeline", "f1_score:", "f1_scor:", 'mean "f1_score"'),
        ("pipeline", "macro", "marco", 'mean "macro"'),
        ("pipeline", "[1, 3]", "[1, 30]", "retrieves only 10"),
        ("pipeline", "id: 3", "id: 2", "two tasks"),
        ("pipeline", "technique: BM25", "technique: LinearSVC", None),
    ],
)
def test_a_mistake_is_reported_with_its_line_before_anything_runs(folder, file, old, new, message):
    line = edit(folder / f"{file}.yaml", old, new)
    reports = []
    with pytest.raises(AafError) as caught:
        run(folder, progress=lambda title, *_: reports.append(title))
    assert not any("fold" in title for title in reports)
    if message:
        assert f"{file}.yaml, line {line}:" in str(caught.value)
        assert message in str(caught.value)


@pytest.mark.parametrize(
    ("dataset", "task", "message"),
    [
        ("path: questions.csv", "technique: LinearSVC", "needs a training set"),
        ("path: questions.csv", "technique: BM25", "has none"),
        ("path: questions.csv", "technique: RuleBased, predicts: {}", "Set predict_test"),
        ("path: dev.csv, dataset_setup: {type: fixed-split}", "technique: RuleBased", "only dev"),
        ("path: dev.csv", "technique: RuleBased", "have no answer_type"),
        ("path: dev.csv, dataset_setup: {type: cross-validation}", "technique: BM25", "1 entry"),
        ("path: dev.csv, filter: {question: Why}", "technique: BM25", "left after the filter"),
    ],
)
def test_a_task_that_its_dataset_cannot_serve_is_refused(folder, dataset, task, message):
    (folder / "dev.csv").write_text("question\nWhy\n")
    write(folder, f"reader_type: CSV, {dataset}", f"{task}, evaluation: {{should_evaluate: yes}}")
    with pytest.raises(AafError, match=f"line 1: .*{message}"):
        run(folder)


@given(data=st.data())
def test_damaged_configuration_gives_an_experiment_or_our_error(folder, data):
    name = data.draw(st.sampled_from(["datasets.yaml", "pipeline.yaml"]))
    clean = (RESOURCES / "qa" / name).read_bytes()
    (folder / name).write_bytes(data.draw(damaged(clean)))
    with suppress(AafError):
        assert read_experiment(folder / "datasets.yaml", folder / "pipeline.yaml").tasks
    (folder / name).write_bytes(clean)


def test_filters_drop_on_any_key_and_each_set_is_reported_apart(tmp_path, caplog):
    rows = ["Quem?,PERSON,train", "Onde?,TIME,dev", "Que?,X,test", "Qual?,TIME,test", "Ai,OTHER,"]
    (tmp_path / "q.csv").write_text("\n".join(["question,label,split", *rows]))
    sets = "{{{0}_train: true, {0}_dev: true, {0}_test: true}}".format
    write(
        tmp_path,
        "reader_type: csv, path: 'datasets\\q.csv', dataset_setup: {type: fixed-split}, "
        "filter: {answer_type: [x, PERSN], question: 'Qual?'}",
        f"technique: RuleBased, predicts: {sets('predict')}, evaluation: "
        f"{{should_evaluate: true, set_usage: {sets('evaluate')}, metrics: {{accuracy: [null]}}}}",
    )
    found = figures(run(tmp_path, data=tmp_path))
    assert {split: value for (_, split, _), value in found.items()} == {
        "train": 1,
        "dev": 0,
        "test": 1,
    }
    assert 'Did you mean "PERSON"' in caplog.text


def test_the_definitions_of_recall_and_map_differ_as_documented(tmp_path):
    (tmp_path / "q.csv").write_text(
        "question,answer,context\n"
        "red fox,den,the fox has a den far away from here\n"  # found second, after a decoy
        "zebra,,red fox\n"  # unanswerable, and finds one article
        "nothing,Den,zebra den\n"  # finds none
    )
    task = "technique: BM25, evaluation: {should_evaluate: true}"
    write(tmp_path, "reader_type: CSV, path: q.csv", task)
    assert {key[2]: value for key, value in figures(run(tmp_path)).items()} == pytest.approx(
        {
            "recall": 2 / 3,
            "mean_average_precision": 1.5 / 3,
            "recall_answerable": 1 / 2,
            "map_answerable": 0.5 / 2,
            "recall_gold": 1 / 2,
            "map_gold": 0.5 / 2,
            "recall_containing": 0.5 / 2,
            "map_containing": 0.25 / 2,
        }
    )


def test_stop_words_are_portuguese_and_case_sensitive_or_come_from_a_file(tmp_path):
    make = TECHNIQUES["StopWords"].make
    assert make(TrainingMaterial())(["Quem é o guarda-costas de quem?"]) == ["Quem guarda-costas ?"]
    (listed := tmp_path / "mine.txt").write_text("Quem\n\n?\n")
    assert make(TrainingMaterial(), stopwords=listed)(["Quem é quem?"]) == ["é quem"]


@pytest.mark.parametrize("kind", ["k-fold", "shuffle-split"])
def test_folds_keep_train_and_test_apart(kind):
    folds = Splitter(kind, 4, 0.25).split([QaEntry("", "")] * 12)
    assert [sorted([*fold["train"], *fold["test"]]) for fold in folds] == [list(range(12))] * 4
    assert (folds[0]["test"] == [0, 1, 2]) == (kind == "k-fold")


def shout(material, *, times: int = 1):
    return lambda texts: [text.upper() * times for text in texts]


READER = DatasetReader(lambda path: [QaEntry("1", "a", "AA"), QaEntry("2", "b", "B")])
SHOUT = Technique("shouting", shout)
ERRORS = LabelMetric(lambda gold, given, average: sum(map(str.__ne__, gold, given)))


def test_a_reader_a_technique_and_a_metric_can_be_plugged_in(tmp_path):
    write(
        tmp_path,
        f"reader_type: '{__name__}:READER', path: .",
        f"technique: '{__name__}:SHOUT', parameters: {{times: 3}}, "
        f"evaluation: {{should_evaluate: true, metrics: {{'{__name__}:ERRORS': }}}}",
    )
    assert list(figures(run(tmp_path)).values()) == [2]


def test_an_appended_report_of_the_original_can_be_compared(tmp_path):
    header = "task_id,dataset_name,fold,result_type,value\n"
    runs = [
        "0,UIUC,0,recall,0.1\n0,UIUC,1,recall,0.1\n0,UIUC,2,recall,0.1\n",
        "0,UIUC,0,recall,0.5\n",
    ]
    (file := tmp_path / "old.csv").write_text(header + header.join(runs))
    now = means_of(
        [FoldResult(1, "UIUC", 0, "recall", 0.7), FoldResult(1, "other", 0, "recall", 0.7)]
    )
    same, other = compared(now, means_of(read_results(file)))
    assert same.earlier == 0.5
    assert math.isnan(other.earlier)


names = st.text("aé=-'\",; 1", min_size=1).map(str.strip).filter(bool)
counts = st.integers(0, 99)
splits = st.sampled_from(["train", "test"])


@given(
    st.lists(
        st.builds(FoldResult, counts, names, counts, names, st.floats(0, 1), splits, names),
        min_size=1,
        max_size=3,
    )
)
def test_a_report_is_read_back_as_it_was_written(tmp_path, results):
    write_table(tmp_path / "evaluation.csv", FoldResult._fields, results)
    assert read_results(tmp_path) == results


@given(damaged((FROZEN / "evaluation.csv").read_bytes()))
def test_a_damaged_report_gives_results_or_our_error(tmp_path, data):
    (tmp_path / "evaluation.csv").write_bytes(data)
    with suppress(AafError):
        assert means_of(read_results(tmp_path))


def test_the_frozen_files_still_give_the_frozen_report():
    means = run(FROZEN, data=RESOURCES, compare=FROZEN).data["means"]
    assert len(means) == 4
    assert [mean.mean for mean in means] == pytest.approx([m.earlier for m in means], abs=0.02)


@pytest.mark.parametrize("tool", [FROM_CHOICES, FROM_FILES], ids=lambda tool: tool.name)
def test_a_tool_runs_its_sample_and_its_outcome_can_leave_the_worker(tool):
    outcome = pickle.loads(pickle.dumps(tool.run(**tool.sample)))
    assert {"LinearSVC", "BM25"} <= {row[1] for row in outcome.tables[0].rows}
    assert b"BM25" in plot_files(outcome.plot, ["svg"])["svg"]


def test_chosen_tasks_must_fit_the_chosen_datasets():
    with pytest.raises(AafError, match="at least one dataset"):
        from_choices(tasks=["Retrieve with BM25"])
    with pytest.raises(AafError, match='fits "questions"'):
        from_choices(files=[RESOURCES / "qa/questions.csv"], tasks=["Retrieve with BM25"])
    tasks = ["Remove stop words first", "Classify with a linear-kernel SVM"]
    outcome = from_choices(samples=["Sample questions"], tasks=tasks, split="The dataset's own")
    assert figures(outcome)[3, "test", "accuracy"] > 0.5
