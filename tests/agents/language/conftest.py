from pathlib import Path

import pytest

from aaf_desktop.agents.language import pipeline


@pytest.fixture(scope="session")
def wordnet_only():
    return pipeline(model=Path("none"))


@pytest.fixture(scope="session")
def with_model():
    loaded = pipeline(reader="none")
    if loaded.model is None:
        pytest.skip("the sentence model cannot be had")
    return loaded


@pytest.fixture(scope="session")
def with_reader():
    loaded = pipeline()
    if "reader" not in loaded.options:
        pytest.skip("the reader extra or its model cannot be had")
    return loaded


@pytest.fixture(params=["wordnet_only", "with_model", "with_reader"])
def language(request):
    return request.getfixturevalue(request.param)
