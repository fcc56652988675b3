"""Finding a transformers model: in a folder, in the hub's cache, or on the hub."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path

from aaf_desktop.agents import hub
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_VOCABULARIES = ({"tokenizer.json"}, {"vocab.txt"}, {"vocab.json", "merges.txt"})
_TOKENIZER_FILES = (
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
    *("vocab.txt", "vocab.json", "merges.txt"),
)

_log = logging.getLogger(__name__)


def missing_extra(what: str) -> AafError:
    remedy = 'Install it with: python -m pip install torch "transformers>=5"'
    return AafError(f"{what} needs the reader extra", remedy=remedy)


def find_model(name: str, role: str, progress: Progress) -> tuple[Path, str]:
    """The model's folder, and what to call it. `role` is for messages, as in "reader"."""
    local = Path(name).expanduser() if name.startswith("~/") else Path(name)
    if local.is_dir():
        return local, local.resolve().name
    return downloaded(name, role, progress), name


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
        if folders:
            return folders[-1]
    except Exception:  # the hub's client has no common base for its errors
        _log.debug("no model", exc_info=True)
    if cached:  # not every model has a tokenizer_config.json
        return cached
    raise AafError(
        f'the {role} "{name}" could not be downloaded',
        remedy="Go online once, or check the name.",
    )


def _cached_folder(name: str) -> Path | None:
    """Only if it holds the configuration, the weights and a vocabulary."""
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # a name that the hub would not accept
        if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            folder = Path(config).parent
            files = {file.name for file in folder.iterdir() if file.is_file()}
            if files.intersection(_WEIGHTS) and any(needed <= files for needed in _VOCABULARIES):
                return folder
    return None


def _fetch_files(name: str, role: str, progress: Progress) -> list[Path]:
    """The folder that each of the model's files is in; none if the hub has no such model."""
    from huggingface_hub.errors import HfHubHTTPError

    def fetch(file: str) -> Path | None:
        try:
            return hub.hub_file(name, file, progress, f"Downloading the {role}").parent
        except HfHubHTTPError as error:
            if error.response.status_code == HTTPStatus.NOT_FOUND:
                return None
            raise

    if not (config := fetch("config.json")):
        return []
    tokenizer = [folder for folder in map(fetch, _TOKENIZER_FILES) if folder]
    weights = next(filter(None, map(fetch, _WEIGHTS)), None)
    return [config, *tokenizer, weights] if weights else []
