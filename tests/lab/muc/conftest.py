import itertools

import pytest

from aaf_desktop.lab.muc.schema import BUILT_IN, load_schema
from aaf_desktop.lab.muc.tool import run_muc


@pytest.fixture(scope="session")
def muc4():
    return load_schema(BUILT_IN["muc4"])


@pytest.fixture
def saved(tmp_path):
    names = itertools.count()

    def save(content):
        path = tmp_path / f"file {next(names)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def template(muc4):
    """The text of a MUC-4 template about an attack by "MEN"; "|" separates a slot's fills."""

    def write(number="1", message="M-1", **fills):
        usual = {} if number == "*" else {"inc_type": "ATTACK", "perp_ind_id": '"MEN"'}
        given = usual | fills
        values = [message, number, *(given.pop(s.name.replace("-", "_"), "-") for s in muc4.slots)]
        assert not given
        lines = (
            f"{n}.  {label}   {value}".replace("|", "\n      ")
            for n, (label, value) in enumerate(zip(muc4.labels, values, strict=True))
        )
        return "\n".join(lines) + "\n\n"

    return write


@pytest.fixture
def scored(saved):
    """Scores the text of a response against that of a key, and gives the JSON."""

    def score(key, response, history=None, **options):
        judgments = [saved(history)] if history else []
        files = {"key": saved(key), "responses": [saved(response)], "judgments": judgments}
        return run_muc(**files, details=True, **options).data[0]

    return score
