"""Who speaks: Kaldi's `utt2spk`, and ESPnet's speakers who overlap."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from aaf_desktop.files.decoding import file_or_gzip
from aaf_desktop.sources.references.keyed_lines import read_keyed_lines
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.trees.gold.references import RightValues, normalised_value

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


def with_speakers_paired(
    right: Mapping[str, RightValues], dataset: Dataset
) -> dict[str, RightValues]:
    """A recogniser numbers overlapping speakers as it likes.

    So an utterance's references are shared out among its texts with the fewest errors of greedy.
    """
    paired, utterances = dict(right), defaultdict[str, list[str]](list)
    for text_id in filter(_OVERLAPPING.search, right):
        if text_id in dataset and right[text_id]:
            utterances[_OVERLAPPING.sub("", text_id)].append(text_id)
    for ids in (ids for ids in utterances.values() if len(ids) > 1):
        from rapidfuzz.distance import Levenshtein
        from scipy.optimize import linear_sum_assignment

        trees = (dataset[text_id].tree for text_id in ids)
        heard = [normalised_value(x.values[x.leaves[x.greedy[0]]]).split() for x in trees]
        said = [normalised_value(next(iter(right[text_id]))).split() for text_id in ids]
        errors = [[Levenshtein.distance(words, wanted) for wanted in said] for words in heard]
        for text_id, speaker in zip(ids, linear_sum_assignment(errors)[1], strict=True):
            paired[text_id] = right[ids[speaker]]
    return paired
