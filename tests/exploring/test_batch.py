import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from aaf_desktop import open_dataset
from aaf_desktop.agents.catalog import PipelineChoice
from aaf_desktop.basics.errors import AafError, Cancelled
from aaf_desktop.basics.progress import quiet
from aaf_desktop.exploring.batches import batch, tasks
from aaf_desktop.exploring.batches.batch import FailedText, explore_batch
from aaf_desktop.exploring.batches.executors import InProcess
from aaf_desktop.exploring.batches.worker import Worker
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.exploring.selector import Strategy
from aaf_desktop.sources.texts_to_explore import Text
from aaf_desktop.stores.folder import dataset_folder
from aaf_desktop.stores.gold.judgment_forms import judgments_beside
from aaf_desktop.stores.runs.compact import write_compact
from aaf_desktop.stores.runs.run_files import load_run
from aaf_desktop.trees.gold.judgments import Verdict, subject
from tests import toy
from tests.exploring import faulty

TEXTS = [Text("a", "bass table"), Text("b", "bat bass"), Text("c", "table bat bass")]


def stored(outcomes):
    """Each run's compact file, apart from timing."""
    files = []
    for outcome in outcomes:
        run, buffer = load_run(outcome.path), io.BytesIO()
        write_compact(replace(run, provenance=replace(run.provenance, timing={})), buffer, quiet)
        files.append((outcome.path.name, buffer.getvalue()))
    return files


@pytest.mark.parametrize("preset", ["random", "beam"])
def test_runs_do_not_depend_on_the_number_of_workers(tmp_path, preset):
    one = explore_batch(TEXTS, toy.PIPELINE, Plan(preset), tmp_path / "one")
    two = explore_batch(TEXTS, toy.PIPELINE, Plan(preset), tmp_path / "two", workers=2)
    assert stored(one) == stored(two)


@pytest.mark.parametrize("layers", [{}, {"Topics": Strategy("none", min_confidence=1.3)}])
def test_a_large_text_is_split_among_workers_and_comes_out_the_same(tmp_path, monkeypatch, layers):
    plan, parts = Plan("full", layers), []
    whole = explore_batch(TEXTS, toy.PIPELINE, plan, tmp_path / "whole")
    join = batch.join_parts
    monkeypatch.setattr(
        batch, "join_parts", lambda runs, fork: parts.append(runs) or join(runs, fork)
    )
    monkeypatch.setattr(tasks, "SPLIT_FROM", 2)
    two = InProcess(1)
    two.workers = 2
    monkeypatch.setattr("aaf_desktop.exploring.batches.batch.open_executor", lambda *_, **__: two)
    assert stored(explore_batch(TEXTS, toy.PIPELINE, plan, tmp_path / "split")) == stored(whole)
    assert list(map(len, parts)) == [2]  # the third text, which one worker would have alone


def test_a_failing_text_and_a_killed_worker_cost_only_their_texts(tmp_path):
    texts = [Text("x", "crash"), TEXTS[0], Text("y", "fail"), *TEXTS[1:]]
    outcomes = explore_batch(texts, faulty.PIPELINE, Plan(), tmp_path, workers=2)
    errors = [str(outcome.error) for outcome in outcomes if isinstance(outcome, FailedText)]
    assert errors[0].startswith('text "x": the worker process ended (code 7)')
    assert errors[1] == 'text "y": the agent "Senses" failed on "fail": ValueError: no such word.'
    assert sorted(path.name for path in tmp_path.glob("*.json")) == [
        f"{n}.beam.json" for n in "abcxy"
    ]
    data = open_dataset(tmp_path)
    assert (data.ids, list(data.failures)) == (list("xaybc"), [0, 2])


def test_an_interrupted_batch_resumes_and_other_settings_start_anew(tmp_path):
    def interrupt(*_):
        if any(tmp_path.glob("*.json")):
            raise Cancelled

    with pytest.raises(Cancelled):
        explore_batch(TEXTS, toy.PIPELINE, Plan(), tmp_path, progress=interrupt)
    assert [o.kept for o in explore_batch(TEXTS, toy.PIPELINE, Plan(), tmp_path)] == [
        True,
        False,
        False,
    ]
    assert not any(o.kept for o in explore_batch(TEXTS, toy.PIPELINE, Plan(budget=2), tmp_path))


def test_gold_that_the_pipeline_knows_is_saved_beside_the_runs(tmp_path):
    verdicts = {subject(2, None, "kitchen"): Verdict.CORRECT}
    pipeline = Pipeline(toy.PIPELINE.agents, gold=lambda run: verdicts)
    (done,) = explore_batch(TEXTS[:1], pipeline, Plan(), tmp_path)
    assert judgments_beside([(done.path, done.text.text)]).of(done.text.text) == verdicts


def test_a_cancelled_worker_leaves_no_half_written_file(tmp_path):
    def cancel(message, *_):
        if message == "writing":
            assert list(tmp_path.iterdir())
            raise Cancelled

    with Worker() as worker, pytest.raises(Cancelled):
        worker.call(partial(faulty.write_forever, tmp_path / "run.json"), cancel)
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore:::distributed", "ignore:::dask", "ignore:::tornado")
def test_a_cluster_gives_the_same_runs(tmp_path):
    distributed = pytest.importorskip("distributed", reason='needs the "cluster" extra')
    texts = [*TEXTS, Text("y", "fail")]
    here = explore_batch(texts, faulty.PIPELINE, Plan("random"), tmp_path / "here")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        address = cluster.scheduler_address
        there = explore_batch(texts, faulty.PIPELINE, Plan("random"), tmp_path, scheduler=address)
    assert stored(there[:3]) == stored(here[:3])
    assert str(there[3].error) == str(here[3].error)


def test_several_texts_cannot_go_into_one_file(tmp_path):
    with pytest.raises(AafError, match="need a folder"):
        explore_batch(TEXTS, toy.PIPELINE, Plan(), tmp_path / "run.json")


def test_the_real_agents_give_the_same_runs_in_workers(tmp_path):
    texts = [Text("a", "put the bass on the table"), Text("b", "the bank of the river")]
    one = explore_batch(texts, PipelineChoice(), Plan(), tmp_path / "one")
    assert stored(explore_batch(texts, PipelineChoice(), Plan(), tmp_path, workers=2)) == stored(
        one
    )


def with_gold(run):
    return {subject(0, None, run.provenance.text_id): Verdict.CORRECT}


KNOWING = Pipeline(toy.PIPELINE.agents, gold=with_gold)
either_store = pytest.mark.parametrize("name", ["runs", "runs.aafset"])


def gold_of(path):
    data = open_dataset(path)
    return {run.provenance.text_id: [own.value for own in data.verdicts(run)] for run in data}


@either_store
def test_two_batches_into_one_data_set_keep_all_gold_of_texts_with_equal_words(tmp_path, name):
    def explore_own(prefix):
        texts = [Text(f"{prefix}{n}", "bass table") for n in range(15)]
        explore_batch(texts, KNOWING, Plan("none"), tmp_path / name)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(explore_own, "aA"))
    assert gold_of(tmp_path / name) == {f"{p}{n}": [f"{p}{n}"] for p in "aA" for n in range(15)}


@either_store
def test_resuming_keeps_the_runs_and_restores_gold_that_a_kill_cost(tmp_path, name):
    explore_batch(TEXTS[:2], Pipeline(toy.PIPELINE.agents), Plan("none"), tmp_path / name)
    outcomes = explore_batch(TEXTS, KNOWING, Plan("none"), tmp_path / name, workers=2)
    assert [outcome.kept for outcome in outcomes] == [True, True, False]
    assert gold_of(tmp_path / name) == {text.id: [text.id] for text in TEXTS}


@pytest.mark.parametrize(
    ("name", "large", "notices"),
    [("runs", 100, 1), ("runs", 10**7, 0), ("runs.aafset", 100, 0)],
)
def test_a_folder_that_grows_large_points_to_one_file_once(
    tmp_path, monkeypatch, caplog, name, large, notices
):
    monkeypatch.setattr(dataset_folder, "_LARGE_BYTES", large)
    explore_batch(TEXTS, toy.PIPELINE, Plan("full"), tmp_path / name)
    assert caplog.text.count("folder of this size: runs.aafset") == notices
    dataset_folder.DatasetFolder(tmp_path / "copy").add(open_dataset(tmp_path / name))
    assert caplog.text.count("folder of this size: copy.aafset") == (large == 100)


def test_a_worker_that_cannot_start_gives_the_systems_cause(monkeypatch):
    def refuse(process):
        raise OSError("too many processes")

    monkeypatch.setattr("multiprocessing.process.BaseProcess.start", refuse)
    with pytest.raises(OSError, match="too many processes"), Worker() as worker:
        worker.call(print)
