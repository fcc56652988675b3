import subprocess
import sys
import threading

import numpy as np
import pytest

from aaf_desktop.agents.language.prepared import prepared
from aaf_desktop.basics.errors import Cancelled
from aaf_desktop.basics.progress import quiet


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AAF_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def numbers(value):
    return lambda: {"a": np.array([value])}


def test_arrays_are_computed_once():
    assert prepared("x", numbers(1), quiet)["a"] == 1
    assert prepared("x", numbers(2), quiet)["a"] == 1


@pytest.mark.parametrize("keep", [0, 10, -30])
def test_a_damaged_file_is_made_again(cache, keep):
    prepared("x", numbers(1), quiet)
    (file,) = cache.rglob("x.npz")
    file.write_bytes(file.read_bytes()[:keep])
    assert prepared("x", numbers(2), quiet)["a"] == 2


def test_no_damaged_byte_gives_an_error_or_other_arrays(cache):
    def compute():
        return {"a": np.array([1]), "b": np.array([2])}

    prepared("x", compute, quiet)
    (file,) = cache.rglob("x.npz")
    whole = file.read_bytes()
    for position in range(whole.index(b"PK\x01\x02"), len(whole)):  # the zip directory
        damaged = bytearray(whole)
        damaged[position] ^= 0x41
        file.write_bytes(damaged)
        assert prepared("x", compute, quiet) == compute()


def test_a_cancelled_preparation_leaves_nothing():
    def cancel():
        raise Cancelled

    with pytest.raises(Cancelled):
        prepared("x", cancel, quiet)
    assert prepared("x", numbers(2), quiet)["a"] == 2


def test_a_second_starter_waits_and_takes_the_firsts_result():
    computing, waiting = threading.Event(), threading.Event()

    def slow():
        computing.set()
        waiting.wait(60)
        return numbers(1)()

    first = threading.Thread(target=prepared, args=("x", slow, quiet))
    first.start()
    computing.wait(60)
    assert prepared("x", numbers(2), lambda *_: waiting.set())["a"] == 1
    first.join()


def test_a_killed_process_does_not_block_the_next():
    program = (
        "from aaf_desktop.agents.language.prepared import prepared\n"
        "prepared('x', lambda: input('computing\\n'), print)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as other:
        assert other.stdout.readline().strip() == b"computing"
        assert prepared("x", numbers(2), lambda *_: other.kill())["a"] == 2


def test_a_cache_that_cannot_be_written_only_costs_a_notice(cache, caplog):
    cache.write_text("in the way")
    assert prepared("x", numbers(1), quiet)["a"] == 1
    assert "AAF_CACHE" in caplog.text
