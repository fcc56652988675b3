"""The fields of our table of hypotheses, and how a file's columns are matched to them."""

from __future__ import annotations

import logging
import re
import shlex
from collections.abc import Collection, Iterable, Mapping

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.words import keyword, listed
from aaf_desktop.files.tables.table_files import Records
from aaf_desktop.trees.hypothesis import SCALES, Scale

_MAIN = ("text", "layer", "value", "confidence")
FIELDS = (
    *_MAIN,
    *("text_id", "id", "parent", "word", "start", "end"),
    *("description", "correct", "final", "scale", "rank", "reference"),
)
ON_REQUEST = ("answer", "tokens")
"""Fields that no column fills by its name: an "answer" is as often the right one."""
OTHER_NAMES = {
    "text": ("sentence", "utterance", "input", "question", "query"),
    "layer": ("stage", "step", "agent", "component"),
    "value": ("hypothesis", "hyp", "candidate", "prediction", "output", "docid", "doc_id"),
    "confidence": ("score", "total", "probability", "prob", "logprob", "conf", "cost"),
    "text_id": ("utterance_id", "utt_id", "sentence_id", "utt", "qid", "query_id", "question_id"),
    "parent": ("parent_id",),
    "word": ("token", "mention"),
    "correct": ("is_correct",),
}
"""What such columns are often called."""
REFERENCE_NAMES = (
    *("reference", "references", "ref", "refs", "gold", "gold_answer", "target"),
    *("truth", "ground_truth"),
)
"""What a source that has a record per text calls the right values."""
SAMPLE_NAMES = ("completion", "response", "generation", "sample", "rollout")
"""What the output of a language model is called, which is drawn and not ranked."""
_NAMES_BESIDE_SAMPLES = {
    "value": ("completion", "response", "generation"),  # a column "sample" often numbers them
    "text_id": ("task_id", "problem_id", "prompt_id", "example_id", "unique_id", "problem_idx"),
    "text": ("prompt", "problem"),
    "correct": ("passed",),
    "tokens": ("completion_tokens", "output_tokens", "num_tokens"),
    "reference": (*REFERENCE_NAMES, "gt", "expected_answer"),
}
KNOWN_COLUMNS = (*FIELDS, "gold", *(name for names in OTHER_NAMES.values() for name in names))

SUMS = ("total", "sum", "average", "mean")
"""What a spreadsheet's last row has in place of an id."""
OWN_REFERENCES = '"{}" holds the hypotheses, which cannot be their own references'

_TOO_VAGUE = ("token", "mention")  # as often the tokens as ours
_LOWER_IS_BETTER = re.compile(r"(^|_)(costs?|loss|distance|nll|perplexity|ppl|rank)(_|$)")
_NUMBER = re.compile(r"[\d_.,-]*\d")
_SCALE_NAMES: dict[str, Scale] = {
    **{keyword(scale): scale for scale in SCALES},
    **dict.fromkeys(["logprob", "log_prob", "logprobability"], "log-probability"),
    "prob": "probability",
}
_log = logging.getLogger(__name__)


def parse_scale(name: str) -> Scale:
    if keyword(name) not in _SCALE_NAMES:
        raise AafError(f'there is no scale "{name}"', remedy=suggest(name, SCALES))
    return _SCALE_NAMES[keyword(name)]


def is_cost(name: str) -> bool:
    """Whether a score's name says that lower is better."""
    return bool(_LOWER_IS_BETTER.search(keyword(name)))


def one_of(field: str, columns: Iterable[str]) -> str:
    """The options between which a refusal asks the user to choose, ready to be pasted."""
    options = [f"--column {shlex.quote(f'{field}={column}')}" for column in columns]
    return " or ".join(options[:6])


def proposed_columns(columns: Collection[str]) -> dict[str, str]:
    """For each field, the column that probably holds it, or ""."""
    proposed = {
        name: next((n for n in (name, *OTHER_NAMES.get(name, ())) if n in columns), "")
        for name in FIELDS
    }
    if not (proposed["text"] or proposed["text_id"] or proposed["parent"]):
        proposed["text_id"], proposed["id"] = proposed["id"], ""
    return proposed


def columns_of_samples(columns: Collection[str], given: Mapping[str, str]) -> dict[str, str]:
    """The user's columns and, in a table of completions, those that such tables usually have."""
    named = {keyword(name): keyword(column) for name, column in given.items()}
    proposed = proposed_columns(columns)
    if named.get("value", proposed["value"]) not in ("", *SAMPLE_NAMES):
        return named
    free = [column for column in columns if column not in named.values()]
    usual = {
        name: column
        for name, names in _NAMES_BESIDE_SAMPLES.items()
        if proposed.get(name, "") in ("", "id")
        and (column := next((n for n in names if n in free), ""))
    }
    return usual | named if "value" in usual | named else named


def matched_columns(columns: Collection[str], given: Mapping[str, str]) -> dict[str, str]:
    """The column of each field that has one.

    A table that has our four main columns is taken at its word. In any other, the usual names
    stand in for ours.
    """
    named = {keyword(name): keyword(column) for name, column in given.items()}
    for name in named:
        if name not in (*FIELDS, *ON_REQUEST):
            remedy = suggest(name, [*FIELDS, *ON_REQUEST])
            raise AafError(f'there is no field "{name}"', remedy=remedy)
    _require(columns, [*filter(None, named.values())])
    ours = {name: name for name in FIELDS if name in columns and name not in named.values()}
    matched = ours | named
    is_ours = all(name in matched for name in _MAIN)
    taken = []
    for name, column in proposed_columns(columns).items():
        if column == "id" and name == "text_id" and not {"id", "text", "text_id"} & named.keys():
            matched["text_id"] = matched.pop("id", column)
        elif not column or name in matched or column in matched.values():
            continue
        elif is_ours or column in _TOO_VAGUE:
            _log.warning(
                'The column "%s" was not used; --column %s=%s uses it.', column, name, column
            )
        else:
            matched[name] = column
            taken.append(f'"{column}" as {name}')
    if matched.get("reference") == matched.get("value", proposed_columns(columns)["value"]) != "":
        raise AafError(OWN_REFERENCES.format(matched["reference"]))
    for name, other in (("value", "value"), ("text_id", "text")):
        if not (matched.get(name) or matched.get(other)):
            _require([column for column in columns if column != name], [name])
    if taken:
        _log.warning("Read %s; --column FIELD=COLUMN changes that.", listed(taken))
    return {name: column for name, column in matched.items() if column}


def _require(columns: Collection[str], wanted: Collection[str]) -> None:
    try:
        Records(list(columns), ()).require(wanted)
    except AafError as error:
        error.remedy = "Rename the column, or say which one holds it (--column FIELD=COLUMN)."
        if set(columns).isdisjoint(KNOWN_COLUMNS) and any(map(_NUMBER.fullmatch, columns)):
            error.remedy = "Add a first row that names the columns, such as text_id and value."
        raise
