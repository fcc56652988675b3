"""The sense agent's weights were fitted on some sentences, which must not be scored with them."""

from __future__ import annotations

import hashlib

from aaf_desktop.agents.language.senses import SenseWeights
from aaf_desktop.agents.language.words import plain_words
from aaf_desktop.files.json_files import read_json
from aaf_desktop.files.places import RESOURCES

HELD_OUT = RESOURCES / "senses" / "held_out.json"
"""For each document of that data: its sentences' digests, and the weights fitted without it."""


def digest_of(text: str) -> str:
    """Of the letters alone, so that a sentence is known under any id and tokenisation."""
    return hashlib.sha256("".join(plain_words(text)).encode()).hexdigest()[:10]


def held_out_weights(evidence: str) -> dict[str, SenseWeights]:
    """By a sentence's digest. `evidence` is a key of the agent's `WEIGHTS`."""
    return {
        digest: SenseWeights(*document["weights"][evidence])
        for document in read_json(HELD_OUT).values()
        for digest in document["sentences"]
    }
