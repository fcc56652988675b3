from dataclasses import replace
from pathlib import Path

import pytest

from aaf_desktop.agents import pretrained
from aaf_desktop.agents.catalog import own_choice
from aaf_desktop.agents.hub import ModelFiles
from aaf_desktop.agents.language import pipeline, word_reader
from aaf_desktop.agents.language.senses import WEIGHTS
from aaf_desktop.agents.language.word_reader import DEFAULT_READER, load_word_reader
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import quiet
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.fingerprints.of_code import fingerprint_of
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.stores.runs.run_files import load_run


def test_the_reader_tells_two_uses_in_one_sentence_apart(with_reader):
    first, *_, last = with_reader.agents[0]("She wrote a letter that began with a capital letter")
    assert first.hypotheses[0].ref == "letter%1:10:00::"
    assert last.hypotheses[0].ref != first.hypotheses[0].ref


def test_the_readers_files_and_weights_are_in_the_agents_fingerprint(with_reader, monkeypatch):
    agent = with_reader.agents[0]
    before = fingerprint_of(agent)
    assert fingerprint_of(replace(agent, weights=WEIGHTS["model"])) != before
    assert fingerprint_of(replace(agent, readings=None)) != before
    monkeypatch.setitem(agent.readings.depends_on, "the model", ModelFiles([Path(__file__)]))
    assert fingerprint_of(agent) != before


def test_confidences_do_not_depend_on_threads_or_earlier_texts(with_reader):
    import torch

    text, threads = "The pitcher threw the ball at the plate", torch.get_num_threads()
    with_reader.agents[0]("A ball and a plate")
    torch.set_num_threads(3)
    try:
        fresh = pipeline().agents[0](text)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(threads)
    assert fresh == with_reader.agents[0](text)


def test_a_noun_beyond_the_readers_window_still_gets_its_senses(with_reader):
    (bank,) = with_reader.agents[0]("," * 580 + " the bank")
    assert 0.5 < sum(hypothesis.confidence for hypothesis in bank.hypotheses) <= 1


def test_a_run_is_explored_on_with_the_models_that_made_it(with_reader):
    run = explore("the cup", with_reader, Plan("none"))
    assert run.provenance.model == f"Xenova/all-MiniLM-L6-v2 and {DEFAULT_READER}"
    assert own_choice(run).load().model == run.provenance.model
    sample = load_run(SAMPLES / "language" / "01-court.none.json")
    assert own_choice(sample).load().model == sample.provenance.model


def test_without_the_extra_only_a_named_reader_is_missed(monkeypatch, caplog):
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    assert (load_word_reader(None, quiet), caplog.text) == (None, "")
    with pytest.raises(AafError, match="needs the reader extra"):
        load_word_reader(DEFAULT_READER, quiet)


def test_a_default_reader_that_cannot_be_had_gives_a_notice(monkeypatch, caplog, tmp_path):
    monkeypatch.setattr(word_reader, "has_extra", lambda: True)
    monkeypatch.setattr(word_reader, "DEFAULT_READER", str(tmp_path / "gone"))
    assert load_word_reader(None, quiet) is None
    assert "senses are less accurate" in caplog.text


def test_a_reader_without_the_sentence_model_is_refused(with_reader):
    with pytest.raises(AafError, match="only beside the sentence model"):
        pipeline(model=Path("none"), reader=DEFAULT_READER)
