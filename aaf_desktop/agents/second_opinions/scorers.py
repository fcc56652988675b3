"""The scorers that give a second opinion, and how one is found by its name."""

from __future__ import annotations

import inspect
import logging
import re
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from aaf_desktop.basics.errors import AafError, described, suggest
from aaf_desktop.basics.plugins import load_plugin
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import shorten

if TYPE_CHECKING:
    from aaf_desktop.agents.encoder import Encoder

LANGUAGE_MODEL = "distilbert/distilgpt2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"

DETAILS = ("description", "word", "span")
"""What a scorer may ask of a hypothesis besides its value."""

_log = logging.getLogger(__name__)


class ValueToScore(NamedTuple):
    """`value` is a document's words where the hypothesis is its id.

    `all_capitals` says that no value of this text's layer has a lower-case letter. Of the
    `DETAILS`, only those that the scorer asks for are filled in.
    """

    text: str
    value: str
    all_capitals: bool = False
    description: str = ""
    word: str | None = None
    span: tuple[int, int] | None = None


ScoreValues = Callable[[Sequence[ValueToScore]], Sequence[float]]


@dataclass(frozen=True)
class Scorer:
    """`load` is called only if there is something to score, and gets `at_once` values at a time.

    `work` gives what the scores depend on, for a fingerprint. `needs_text` says that a text must
    have words, and `reads_text` that a score may change with them. With `takes_ids`, a document's
    id is not replaced by its words. It gets the `details`, and is of no use without the `needed`.
    """

    name: str
    description: str
    load: Callable[[Progress], ScoreValues]
    work: Callable[[Progress], object]
    needs_text: bool = False
    reads_text: bool = True
    takes_ids: bool = False
    details: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    at_once: int = 64


def as_sentence(value: str) -> str:
    """Turns "I THINK I'LL GO" into "I think I'll go."."""
    sentence = re.sub(r"\bi\b", "I", value.strip().capitalize())
    return sentence if not sentence or sentence[-1] in ".?!" else f"{sentence}."


def _language_model(model: str, progress: Progress) -> ScoreValues:
    from aaf_desktop.agents.second_opinions.models import load_language_model

    log_probabilities, has_said = load_language_model(model, progress), False

    def score(asked: Sequence[ValueToScore]) -> Sequence[float]:
        nonlocal has_said
        if not has_said and any(own.all_capitals for own in asked):
            has_said = True
            _log.warning(
                "A language model gains nothing on text that is all capitals, so that is scored "
                "as an ordinary sentence with a full stop."
            )
        return log_probabilities(
            [as_sentence(x.value) if x.all_capitals else x.value for x in asked]
        )

    return score


def _cross_encoder(model: str, progress: Progress) -> ScoreValues:
    from aaf_desktop.agents.second_opinions.models import load_cross_encoder

    relevance = load_cross_encoder(model, progress)
    return lambda asked: relevance([own.text for own in asked], [own.value for own in asked])


def _model_files(model: str, role: str, progress: Progress) -> object:
    from aaf_desktop.agents.pretrained import files_of, model_folder

    return files_of(model_folder(model, role, progress)[0])


def _sentence_model(progress: Progress) -> Encoder:
    from aaf_desktop.agents.encoder import load_encoder

    encoder = load_encoder(progress=progress)
    if encoder is None:
        remedy = "Go online once, or name a folder that holds it in AAF_MODEL."
        raise AafError("similarity needs the sentence model", remedy=remedy)
    return encoder


def _similarity(progress: Progress) -> ScoreValues:
    embed = lru_cache(maxsize=10_000)(_sentence_model(progress).embed)
    return lambda asked: [float(embed(own.text) @ embed(own.value)) for own in asked]


def _fields_by_parameter(parameters: Sequence[inspect.Parameter]) -> dict[str, str]:
    """The details go by their names. The others are `(value)` or `(text, value)`, or so named."""
    details = {p.name: p.name for p in parameters if p.name in DETAILS}
    wanted = (p.name for p in parameters if p.default is p.empty or p.name in ("text", "value"))
    names = [name for name in wanted if name not in details]
    fields = ["text", "value"]
    if len(names) < 2:
        fields = ["text"] if details and names == ["text"] else ["value"]
    elif names[0] in ("value", "hypothesis", "document_id") or names[1] == "text":
        fields.reverse()
    return dict(zip(names, fields, strict=False)) | details


def _own_scorer(name: str, function: Callable[..., Any]) -> Scorer:
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        signature = inspect.Signature()
    parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    fields = _fields_by_parameter(parameters)
    details = tuple(detail for detail in DETAILS if detail in fields)
    needed = tuple(p.name for p in parameters if p.name in details and p.default is p.empty)

    def call(asked: ValueToScore) -> Any:
        given = {parameter: getattr(asked, field) for parameter, field in fields.items()}
        if not details:
            return function(*given.values() or [asked.value])
        # A detail that the hypothesis lacks leaves the parameter's default in place.
        given = {key: x for key, x in given.items() if x or key in needed or key not in details}
        bound = inspect.BoundArguments(signature, OrderedDict(given))
        return function(*bound.args, **bound.kwargs)

    def score_one(asked: ValueToScore) -> float:
        try:
            return float(call(asked))
        except Exception as error:
            reason = described(error)
            cause = f'the scorer "{name}" failed on "{shorten(asked.value)}" ({reason})'
            raise AafError(cause) from error

    def score(asked: Sequence[ValueToScore]) -> Sequence[float]:
        return list(map(score_one, asked))

    return Scorer(
        name,
        "A function of your own.",
        load=lambda progress: score,
        work=lambda progress: function,
        reads_text="text" in fields.values(),
        takes_ids="document_id" in fields or (bool(details) and "value" not in fields.values()),
        details=details,
        needed=needed,
        at_once=1,
    )


def _language_model_scorer(name: str, model: str) -> Scorer:
    return Scorer(
        name,
        "How likely the value is as a piece of English, by distilgpt2.",
        load=partial(_language_model, model),
        work=partial(_model_files, model, "language model"),
        reads_text=False,
    )


def _cross_encoder_scorer(name: str, model: str) -> Scorer:
    return Scorer(
        name,
        "How well the value answers the text, by a reranking model.",
        load=partial(_cross_encoder, model),
        work=partial(_model_files, model, "cross-encoder"),
        needs_text=True,
    )


SCORERS = {
    scorer.name: scorer
    for scorer in (
        _language_model_scorer("language-model", LANGUAGE_MODEL),
        _cross_encoder_scorer("cross-encoder", CROSS_ENCODER),
        Scorer(
            "similarity",
            "How near the value's meaning is to the text's, by the sentence model.",
            load=_similarity,
            work=_sentence_model,
            needs_text=True,
        ),
    )
}
_WITH_A_MODEL = {"language-model": _language_model_scorer, "cross-encoder": _cross_encoder_scorer}


def find_scorer(wanted: str | Callable[..., Any]) -> Scorer:
    """One of `SCORERS`, perhaps with ":MODEL", or a function, also as "module:function"."""
    if not isinstance(wanted, str):
        return _own_scorer(getattr(wanted, "__name__", "own"), wanted)
    kind, _, model = wanted.strip().partition(":")
    kind = kind.lower().replace("_", "-")
    if kind in SCORERS and not model:
        return SCORERS[kind]
    if kind in _WITH_A_MODEL:
        return replace(
            _WITH_A_MODEL[kind](f"{kind}:{model}", model), description=f"The model {model}."
        )
    if not model:
        remedy = suggest(wanted, [*SCORERS, "module:function"])
        raise AafError(f'there is no scorer "{wanted}"', remedy=remedy)
    function = load_plugin("scorers", wanted)
    if not callable(function):
        raise AafError(f'"{wanted}" is not a function')
    return _own_scorer(wanted.rpartition(":")[2], function)
