from importlib.util import find_spec
from unittest.mock import Mock

import numpy as np
import pytest
from huggingface_hub.errors import HfHubHTTPError

from aaf_desktop.agents import hub, pretrained
from aaf_desktop.agents.qa import pipeline
from aaf_desktop.agents.qa import reader as readers
from aaf_desktop.agents.qa.evaluation import best_answer
from aaf_desktop.agents.qa.reader import DEFAULT_READER, load_reader
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import quiet
from aaf_desktop.exploring.explorer import explore

needs_extra = pytest.mark.skipif(
    not (find_spec("torch") and find_spec("transformers")), reason="the reader extra is missing"
)


@pytest.fixture(scope="module")
def reader():
    return load_reader() or pytest.skip(f"the reader extra or {DEFAULT_READER} cannot be had")


def test_answers_are_spans_where_the_extra_is_installed(reader):
    qa = pipeline()
    run = explore("Who invented the paper coffee filter?", qa)
    assert best_answer(run, qa) == "Melitta Bentz"
    assert run.provenance.model == DEFAULT_READER


def test_an_answer_is_found_beyond_the_first_window(reader):
    passage = "The weather stayed mild. " * 90 + "The bridge was built by Élise Marchetti."
    start, end, _ = reader.spans("Who built the bridge?", passage)[0]
    assert passage[start:end] == "Élise Marchetti"


def test_a_very_long_question_and_an_empty_passage_are_no_fault(reader):
    assert reader.spans("Who " + "really " * 600 + "came?", "Ada came.")
    assert reader.spans("Who came?", "") == []


def test_spans_hold_whole_words_of_the_passage():
    words = np.array([-1, -1, 0, 0, 1, -1])
    pairs = readers._best_pairs(np.array([9, 9, 1, 8, 0, 9]), np.array([9, 9, 8, 2, 0, 9]), words)
    assert list(pairs) == [(2, 3, 3), (2, 4, 1), (4, 4, 0)]


def test_without_the_extra_only_a_named_reader_is_an_error(monkeypatch):
    monkeypatch.setattr(readers, "find_spec", lambda name: None)
    assert load_reader() is load_reader("None") is None
    with pytest.raises(AafError, match="reader extra"):
        load_reader(DEFAULT_READER)


def test_offline_the_default_gives_way_to_sentences(monkeypatch, caplog):
    def offline(*arguments):
        raise TimeoutError

    monkeypatch.setattr(readers, "find_spec", lambda name: True)
    monkeypatch.setattr(readers, "DEFAULT_READER", "nobody/uncached")
    monkeypatch.setattr(hub, "hub_file", offline)
    assert load_reader() is None
    assert "whole sentences" in caplog.text
    with pytest.raises(AafError, match=r"could not be downloaded \(TimeoutError\)"):
        load_reader("nobody/uncached")


def test_a_download_passes_over_the_files_that_a_model_lacks(monkeypatch, tmp_path):
    def fetch(repository, name, progress, title):
        if name not in ("config.json", "vocab.txt", "pytorch_model.bin"):
            raise HfHubHTTPError("absent", response=Mock(status_code=404, headers={}))
        fetched.append(name)
        return tmp_path / name

    fetched = []
    monkeypatch.setattr(hub, "hub_file", fetch)
    assert pretrained.downloaded("nobody/uncached", "reader", quiet) == tmp_path
    assert fetched == ["config.json", "vocab.txt", "pytorch_model.bin"]


@needs_extra
def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(AafError, match="cannot be used"):
        load_reader(str(tmp_path))
    with pytest.raises(AafError, match="no such folder"):
        load_reader(str(tmp_path / "absent"))
