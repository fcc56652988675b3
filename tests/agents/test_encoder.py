import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest

from aaf_desktop.agents.encoder import REPOSITORY, load_encoder
from aaf_desktop.agents.hub import hub_file
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import quiet


@pytest.fixture(autouse=True)
def no_model_named(monkeypatch):
    monkeypatch.delenv("AAF_MODEL", raising=False)


@pytest.fixture
def encoder():
    return load_encoder() or pytest.skip("the sentence model cannot be had")


def test_related_texts_get_closer_unit_vectors(encoder):
    dog, puppy, tax = map(encoder.embed, ("a dog", "a puppy", "income tax"))
    assert dog.dtype == np.float32
    assert np.linalg.norm(dog) == pytest.approx(1)
    assert dog @ puppy > dog @ tax + 0.3


def test_a_word_has_its_own_vector_in_each_context(encoder):
    river = encoder.tokens("the bank of the river").pooled((4, 8))
    money = encoder.tokens("the bank lent money").pooled((4, 8))
    shore = encoder.embed("shore")
    assert river @ shore > money @ shore


@pytest.mark.parametrize(
    "text", ["", "word " * 3000, "\ud800 日本語 🙂"], ids=["empty", "long", "odd"]
)
def test_any_text_gives_a_vector(encoder, text):
    assert np.isfinite(encoder.embed(text)).all()


def test_a_named_folder_gives_the_same_model(encoder, tmp_path, monkeypatch):
    folder = tmp_path / "my modèl"
    folder.mkdir()
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(hub_file(REPOSITORY, name, quiet, ""), folder)
    monkeypatch.setenv("AAF_MODEL", str(folder))
    named = load_encoder()
    assert (named.name, named.fingerprint) == (folder.name, encoder.fingerprint)


def test_a_folder_without_a_usable_model_is_an_error(tmp_path):
    with pytest.raises(AafError, match="holds no sentence model"):
        load_encoder(tmp_path)
    (tmp_path / "tokenizer.json").write_text("{")
    (tmp_path / "model.onnx").write_text("cut")
    with pytest.raises(AafError, match="cannot be used"):
        load_encoder(tmp_path)


def test_switching_the_model_off_is_said(monkeypatch, caplog):
    monkeypatch.setenv("AAF_MODEL", "None")
    assert load_encoder() is None
    assert len(caplog.records) == 1


def test_a_hub_that_never_answers_gives_a_notice_and_no_model(tmp_path):
    program = (
        "from aaf_desktop.agents import encoder, hub\n"
        "hub._ANSWER_SECONDS = 0.3\n"
        "assert encoder.load_encoder() is None"
    )
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_ETAG_TIMEOUT": "1000000",
            "no_proxy": "127.0.0.1",
        }
        ended = subprocess.run(
            [sys.executable, "-c", program],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=120,
        )
    assert ended.returncode == 0, ended.stderr
    assert ended.stderr.count("is not available") == 1
