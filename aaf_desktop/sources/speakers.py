"""Kaldi's `utt2spk`, which says who speaks in each utterance."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from aaf_desktop.files.decoding import file_or_gzip
from aaf_desktop.sources.references.keyed_lines import read_keyed_lines

SPEAKER = "speaker"
_OVERLAPPING = re.compile(r"_spk\d+$")  # ESPnet's texts u1_spk1 and u1_spk2 are one utterance


def speakers_in(folders: Iterable[Path], ids: Sequence[str]) -> dict[str, str]:
    """By id, from the first of the folders whose `utt2spk` is about these texts."""
    for file in filter(None, (file_or_gzip(folder / "utt2spk") for folder in folders)):
        lines = read_keyed_lines(file)
        keys = {x: x if x in lines else _OVERLAPPING.sub("", x) for x in ids}
        if speakers := {text_id: lines[key][1] for text_id, key in keys.items() if key in lines}:
            return speakers
    return {}
