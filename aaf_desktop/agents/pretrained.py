"""Finding and loading a transformers model: in a folder, in the hub's cache, or on the hub."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from aaf_desktop.agents import hub
from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import shorten

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_INDEX = ".index.json"  # ends the name of the file that lists the shards of such weights
_VOCABULARIES = (
    *({"tokenizer.json"}, {"vocab.txt"}, {"vocab.json", "merges.txt"}),
    *({"tokenizer.model"}, {"spiece.model"}, {"spm.model"}, {"sentencepiece.bpe.model"}),
)
_TOKENIZER_FILES = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")


def has_extra() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


def missing_extra(what: str) -> AafError:
    remedy = 'Install it with: python -m pip install torch "transformers>=5"'
    return AafError(f"{what} needs the reader extra", remedy=remedy)


def find_model(name: str, role: str, progress: Progress) -> tuple[Path, str]:
    """The model's folder, and what to call it. `role` is for messages, as in "reader"."""
    local = Path(name).expanduser() if name.startswith("~/") else Path(name)
    if local.is_dir():
        return local, local.resolve().name
    return downloaded(name, role, progress), name


def model_folder(name: str, role: str, progress: Progress) -> tuple[Path, str]:
    if not has_extra():
        raise missing_extra(f"a {role}")
    return find_model(name, role, progress)


def load_model(name: str, role: str, auto_class: str, progress: Progress) -> tuple[Any, Any]:
    """The tokenizer, and the model as that class of transformers makes it."""
    folder, _ = model_folder(name, role, progress)
    progress(f"Loading the {role}")
    import transformers

    try:
        with hushed():
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model, report = getattr(transformers, auto_class).from_pretrained(
                folder, trust_remote_code=False, output_loading_info=True, dtype="float32"
            )
    except Exception as error:  # transformers has no common base for its errors
        raise unusable(name, role, described(error)) from error
    if report["missing_keys"]:
        raise unusable(name, role, "it was trained for something else")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise unusable(name, role, "its tokenizer is missing")
    return tokenizer, model.eval()


def unusable(name: str, role: str, reason: str) -> AafError:
    cause = f'the {role} "{name}" cannot be used ({shorten(reason, 200)})'
    return AafError(cause, remedy=f"Name a {role} of the Hugging Face hub, or its folder.")


def files_of(folder: Path) -> hub.ModelFiles:
    """Those that decide what the model says, and not what other programs have fetched beside."""
    vocabulary = next((names for names in _VOCABULARIES if _has(folder, names)), set())
    names = ["config.json", *_TOKENIZER_FILES, *sorted(vocabulary), *_weights_in(folder)]
    return hub.ModelFiles([folder / name for name in names if _has(folder, [name])])


def _has(folder: Path, names: Iterable[str]) -> bool:
    return all((folder / name).is_file() for name in names)


def _weights_in(folder: Path) -> list[str]:
    """One file, or all its shards. Empty if any is missing."""
    for name in _WEIGHTS:
        index = folder / (name + _INDEX)
        files = _shards(index) if index.is_file() and not _has(folder, [name]) else [name]
        if _has(folder, files):
            return files
    return []


def _shards(index: Path) -> list[str]:
    try:
        return sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise AafError(f"this lists no shards ({described(error)})", file=index) from error


@contextmanager
def hushed() -> Iterator[None]:
    """Keep transformers' own bars and reports off the terminal."""
    from transformers.utils import logging as theirs

    verbosity, bars = theirs.get_verbosity(), theirs.is_progress_bar_enabled()
    theirs.set_verbosity_error()
    theirs.disable_progress_bar()
    try:
        yield
    finally:
        theirs.set_verbosity(verbosity)
        if bars:
            theirs.enable_progress_bar()


def downloaded(name: str, role: str, progress: Progress) -> Path:
    """The model's folder in the hub's cache, to which other programs may have fetched a part."""
    if not _HUB_NAME.fullmatch(name):
        raise AafError("there is no such folder", file=name, remedy=f"Check the {role}'s path.")
    cached = _cached_folder(name)
    if cached and (cached / "tokenizer_config.json").is_file():
        return cached
    try:
        folders = _fetch_files(name, role, progress)
        if len(set(folders)) > 1:  # the model has a newer revision than the part that was cached
            folders = _fetch_files(name, role, progress)
        return folders[-1]
    except Exception as error:  # the hub's client has no common base for its errors
        if cached:  # not every model has a tokenizer_config.json
            return cached
        cause = f'the {role} "{name}" could not be downloaded ({hub.reason_for(error)})'
        raise AafError(cause, remedy="Go online once, or check the name.") from error


def _cached_folder(name: str) -> Path | None:
    """Only if it holds the configuration, the weights and a vocabulary."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # a name that the hub would not accept
        if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            folder = Path(config).parent
            if _weights_in(folder) and any(_has(folder, names) for names in _VOCABULARIES):
                return folder
    return None


def _fetch_files(name: str, role: str, progress: Progress) -> list[Path]:
    """The folder that each of the model's files is in."""
    from huggingface_hub.errors import HfHubHTTPError

    def fetch(file: str) -> Path:
        return hub.hub_file(name, file, progress, f"Downloading the {role}")

    def those_there(files: Iterable[str]) -> Iterator[Path]:
        for file in files:
            try:
                yield fetch(file)
            except HfHubHTTPError as error:
                if error.response.status_code != HTTPStatus.NOT_FOUND:
                    raise

    vocabularies = sorted(set().union(*_VOCABULARIES))
    files = [fetch("config.json"), *those_there([*_TOKENIZER_FILES, *vocabularies])]
    weights = next(those_there(file + end for file in _WEIGHTS for end in ("", _INDEX)), None)
    if weights is None:
        raise AafError("it has no weights for PyTorch")
    shards = _shards(weights) if weights.name.endswith(_INDEX) else []
    return [file.parent for file in (*files, weights, *map(fetch, shards))]
