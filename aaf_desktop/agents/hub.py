"""Files from the Hugging Face hub: cached, with progress, and never waited for in vain."""

from __future__ import annotations

import hashlib
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import cached_property, partial
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import shorten
from aaf_desktop.files.decoding import reading

T = TypeVar("T")

_ANSWER_SECONDS = 8.0
_STALL_SECONDS = 120.0  # the hub's client reports every 10 MB, which a slow line needs time for


@dataclass(frozen=True)
class ModelFiles:
    """Stands for a model in a fingerprint. Its files are read only if one is asked for."""

    files: Sequence[Path]

    @cached_property
    def depends_on(self) -> dict[str, list[str]]:
        return {"the model": list(map(_content_digest, self.files))}


def _content_digest(path: Path) -> str:
    stored = path.resolve()
    if stored.parent.name == "blobs" and len(stored.name) == 64:  # the hub names it by its SHA-256
        return stored.name
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hub_file(repository: str, name: str, progress: Progress, title: str) -> Path:
    """A cached file is used without touching the network. The client's errors pass through."""
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError

    if isinstance(cached := hub.try_to_load_from_cache(repository, name), str):
        return Path(cached)
    download = _Download(partial(progress, title))
    ask = partial(hub.get_hf_file_metadata, hub.hf_hub_url(repository, name))
    try:  # to find out quickly whether the hub is there
        download.total = download.watch(ask, _ANSWER_SECONDS).size or 0
    except HfHubHTTPError as error:
        status = HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.REQUEST_TIMEOUT
        is_busy = error.response.status_code in status or error.response.is_server_error
        if not is_busy:  # a busy hub is left to the download, which waits and tries again
            raise
    fetch = partial(hub.hf_hub_download, repository, name, tqdm_class=download.bar())
    return Path(download.watch(fetch, _STALL_SECONDS))


def reason_for(error: Exception) -> str:
    """Why a download failed, in a few words."""
    return error.cause if isinstance(error, AafError) else shorten(described(error), 160)


class _Download:
    """Keeps its own deadlines, since the hub client's can be set to years and skip name look-up."""

    def __init__(self, report: Callable[[int, int], None]) -> None:
        self._report = report
        self.done = self.total = 0

    def bar(self) -> Any:
        """A progress bar class for the hub's client that only counts."""
        from huggingface_hub.utils.tqdm import tqdm

        download = self

        class Counter(tqdm):
            def __init__(self, **options: Any) -> None:
                super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]
                self._count = int(options.get("initial") or 0)
                download.total = download.total or int(options.get("total") or 0)

            def update(self, n: float | None = 1) -> None:
                # Xet counts every byte on two bars: when it arrives, and when it is written.
                self._count += int(n or 0)
                download.done = max(download.done, self._count)

        return Counter

    def watch(self, call: Callable[[], T], patience: float) -> T:
        """The call's result, unless `patience` seconds pass without a byte arriving."""
        outcome: Future[T] = Future()

        def work() -> None:
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=work, daemon=True).start()  # an abandoned call must not delay exit
        seen, since = self.done, time.monotonic()
        while not wait([outcome], 0.1).done:
            self._report(min(self.done, self.total), self.total)
            if self.done != seen:
                seen, since = self.done, time.monotonic()
            elif time.monotonic() - since > patience:
                raise TimeoutError(f"the hub sent nothing for {patience:g} s")
        return outcome.result()
