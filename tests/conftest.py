import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference"


@pytest.fixture(scope="session")
def reference():
    """The reference data, read in place."""
    if not REFERENCE.is_dir():
        pytest.skip("the reference data (../shared/reference) is not here")
    return REFERENCE


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's data. The cache is shared, so that WordNet is prepared once."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("AAF_HOME", str(folder))
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def chat_server(monkeypatch):
    """A stand-in on loopback."""
    from tests.chat_server import StandIn

    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    server = StandIn()
    yield server
    server.stop()


@pytest.fixture
def real_chat_address():
    if not (address := os.environ.get("AAF_TEST_CHAT_ADDRESS")):
        pytest.skip("no real chat server: .ci/run starts one, and sets AAF_TEST_CHAT_ADDRESS")
    return address


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def aaf(capfd):
    """Runs the command line in this process."""
    from aaf_desktop.cli.app import run

    def call(*arguments):
        capfd.readouterr()
        code = run([str(argument) for argument in arguments])
        return Outcome(code, *capfd.readouterr())

    return call
