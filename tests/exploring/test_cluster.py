import subprocess
import sys
from pathlib import Path

import pytest

from aaf_desktop.agents.catalog import PipelineChoice
from aaf_desktop.exploring.batches import cluster as module
from aaf_desktop.exploring.batches.batch import FailedText, explore_batch
from aaf_desktop.exploring.calls.call_settings import CallSettings
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.sources.texts_to_explore import Text

distributed = pytest.importorskip("distributed", reason='needs the "cluster" extra')
pytestmark = pytest.mark.filterwarnings("ignore:::distributed", "ignore:::dask", "ignore:::tornado")

AGENT = """
import logging, os, pathlib

def words(text):
    with open(pathlib.Path(__file__).with_name("calls.txt"), "a") as calls:
        print(text, file=calls)
    if text == "crash":
        os._exit(7)
    logging.getLogger("aaf_desktop").warning("Said by a worker.")
    return [(text, 1.0)]
"""


@pytest.fixture
def batch(tmp_path, monkeypatch):
    """Moves into the pipeline's folder only when it is called, after the workers have started."""
    (tmp_path / "counted.py").write_text(AGENT)
    (tmp_path / "p.yaml").write_text("agents: ['counted:words']")

    def run(address, *words, **calls):
        monkeypatch.chdir(tmp_path)
        texts = [Text(word, word) for word in words]
        choice = PipelineChoice("p.yaml")
        return explore_batch(
            texts, choice, Plan(), Path("runs"), scheduler=address, calls=CallSettings(**calls)
        )

    return run


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )


def test_paths_are_the_users_notices_arrive_and_a_crash_happens_once(batch, tmp_path, caplog):
    with local_cluster(1) as cluster:
        crashed, fine = batch(cluster.scheduler_address, "crash", "fine")
    assert "worker ended" in str(crashed.error)
    assert (tmp_path / fine.path).is_file()
    assert (tmp_path / "calls.txt").read_text().split() == ["crash", "fine"]
    assert "Said by a worker." in caplog.messages


def test_the_batch_ends_when_no_worker_is_left(batch, monkeypatch):
    monkeypatch.setattr(module, "_RESTART_SECONDS", 0.5)
    with local_cluster(0) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        start = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        alone = ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        with subprocess.Popen([*start, *alone], stderr=subprocess.DEVNULL) as worker:
            try:
                client.wait_for_workers(1, timeout=120)
                outcomes = batch(cluster.scheduler_address, "fine", "crash", "later")
            finally:
                worker.kill()
    assert [isinstance(outcome, FailedText) for outcome in outcomes] == [False, True, True]
    assert "all workers" in str(outcomes[2].error)


def test_the_workers_share_a_limit(batch, tmp_path):
    with local_cluster(2) as cluster:
        outcomes = batch(cluster.scheduler_address, *"abcdefgh", max_calls=5, concurrency=4)
    assert len((tmp_path / "calls.txt").read_text().split()) == 5
    assert sum(isinstance(outcome, FailedText) for outcome in outcomes) == 3
