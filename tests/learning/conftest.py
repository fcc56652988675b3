import pytest

from aaf_desktop import learn
from tests.lists import noisy_lists, open_lists


@pytest.fixture(scope="session")
def by_word(tmp_path_factory):
    texts, right = noisy_lists(60)
    return learn(open_lists(tmp_path_factory.mktemp("word"), texts), right)


@pytest.fixture(scope="session")
def by_score(tmp_path_factory):
    texts, right = noisy_lists(60, sign="score")
    return learn(open_lists(tmp_path_factory.mktemp("score"), texts), right)
