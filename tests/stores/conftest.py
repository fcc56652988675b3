import pytest

from aaf_desktop.stores.store import store_at


@pytest.fixture(params=["runs", "runs.aafset"])
def store(request, tmp_path):
    """Both stores keep one contract."""
    return store_at(tmp_path / request.param)
