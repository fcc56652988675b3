"""Our own file of judgments.

Version 2 adds `coverage`, a text's `id`, and a judgment's `after`, `made_by`, `model_labelled`
and `grade`. Version 3 adds `low_agreement`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.result_table import Table
from aaf_desktop.files.decoding import read_bytes, reading
from aaf_desktop.files.json_files import check_envelope, envelope, json_bytes, read_json, typed
from aaf_desktop.files.locks import locked
from aaf_desktop.files.outputs import json_kind
from aaf_desktop.files.tables.class_names import parse_verdict
from aaf_desktop.files.writing import write_bytes
from aaf_desktop.trees.gold.coverage import GoldCoverage
from aaf_desktop.trees.gold.judgments import (
    Judgment,
    Judgments,
    Maker,
    Subject,
    TextJudgments,
    Verdict,
    as_judgment,
    low_agreement_in,
    subject,
)
from aaf_desktop.trees.text_ids import TextId, TextKey, text_key

VERSION = 3
JUDGMENTS_FILE = json_kind("a file of judgments", "judgments")
FROM_COLUMN = 'Labels come from the "correct" column of the imported table.'
_BY_PEOPLE = ("in the window", "in the wizard")  # how version 1's origin says that people judged

JudgmentsUpdate = Callable[[Judgments], Judgments]


class _Row(msgspec.Struct, omit_defaults=True, gc=False):
    layer: int
    word: str | None
    value: str
    verdict: str = msgspec.field(name="class")
    after: tuple[str, ...] = ()
    made_by: Maker = "unknown"
    model_labelled: bool = False
    grade: float | None = None


class _StoredText(msgspec.Struct, omit_defaults=True, gc=False, kw_only=True):
    """Its judgments stay undecoded, so that changing one text costs little in a large file."""

    text: str
    id: str | None = None
    judgments: msgspec.Raw

    @property
    def key(self) -> TextKey:
        return TextId(self.id, self.text) if self.id else text_key(self.text)


_rows = msgspec.json.Decoder(list[_Row])


def encode_text(judgments: TextJudgments, model_labelled: bool) -> bytes:
    """One text's judgments as JSON. `model_labelled` holds for those without an origin."""
    rows = []
    for about, given in judgments.items():
        judgment = as_judgment(given, model_labelled)
        layer, word, value, after = about
        rows.append(_Row(layer, word, value, judgment.verdict.name, after, *judgment[1:]))
    return msgspec.json.encode(rows)


def decode_text(data: bytes | msgspec.Raw) -> dict[Subject, Judgment]:
    return _judgments_in(_rows.decode(data))


def _judgments_in(rows: list[_Row]) -> dict[Subject, Judgment]:
    return {
        subject(row.layer, row.word, row.value, row.after): Judgment(
            Verdict.__members__.get(row.verdict) or parse_verdict(row.verdict),
            row.made_by,
            row.model_labelled,
            row.grade,
        )
        for row in rows
    }


def _texts_of(judgments: Judgments) -> dict[TextKey, _StoredText]:
    return {
        key: _StoredText(
            text=key if isinstance(key, str) else key.words,
            id=None if isinstance(key, str) else key.id,
            judgments=msgspec.Raw(encode_text(given, judgments.model_labelled)),
        )
        for key, given in judgments.by_text.items()
    }


def description_of(judgments: Judgments) -> dict[str, Any]:
    """All that is known of the judgments as a whole, as JSON data."""
    return {name: value for name, value in vars(replace(judgments)).items() if name != "by_text"}


def described(description: Any) -> Judgments:
    """The reverse of `description_of`: judgments without any text."""
    return typed(description, _Description).judgments()


class _Description(msgspec.Struct):
    origin: str = ""
    model_labelled: bool = False
    agreement: tuple[Table, ...] = ()
    coverage: GoldCoverage | None = None
    low_agreement: str = ""

    def judgments(self) -> Judgments:
        """Before version 3, only the tables told of low agreement."""
        whole = Judgments({}, **msgspec.structs.asdict(self))
        return replace(whole, low_agreement=self.low_agreement or low_agreement_in(self.agreement))


def _write(path: Path, judgments: Judgments, texts: Collection[_StoredText]) -> None:
    """A line for each text."""
    head = json_bytes(envelope("judgments", VERSION) | description_of(judgments), indent=True)
    lines = b",\n    ".join(map(msgspec.json.encode, texts))
    write_bytes(path, head[:-2] + b',\n  "texts": [\n    ' + lines + b"\n  ]\n}\n")


def save_judgments(judgments: Judgments, path: Path) -> None:
    _write(path, judgments, _texts_of(judgments).values())


def judgments_from(document: Any) -> Judgments:
    """From the parsed file, of any version."""
    version = check_envelope(document, "judgments", VERSION)
    whole = described(document)
    texts: dict[TextKey, dict[Subject, Judgment]] = {}
    implied = {"word": None} | (_origin_in_version_1(whole) if version == 1 else {})
    for index, text in enumerate(typed(document.get("texts"), list[dict[str, Any]], at="$.texts")):
        place = f"$.texts[{index}]"
        words = typed(text.get("text"), str, at=f"{place}.text")
        text_id = None if text.get("id") is None else typed(text["id"], str, at=f"{place}.id")
        given = typed(text.get("judgments"), list[dict[str, Any]], at=f"{place}.judgments")
        completed = [implied | row | {"class": str(row.get("class"))} for row in given]
        rows = typed(completed, list[_Row], at=f"{place}.judgments")
        key = TextId(text_id, words) if text_id else text_key(words)
        texts.setdefault(key, {}).update(_judgments_in(rows))
    return replace(whole, by_text=texts)


def _origin_in_version_1(whole: Judgments) -> dict[str, Any]:
    """It says only of the whole file how it was made."""
    imported = whole.origin.startswith(FROM_COLUMN) and not any(
        w in whole.origin for w in _BY_PEOPLE
    )
    return {"made_by": "import" if imported else "unknown", "model_labelled": whole.model_labelled}


def update_judgments_file(path: Path, texts: Collection[TextKey], update: JudgmentsUpdate) -> None:
    """Hand `update` the judgments of these texts and store what it returns, while others wait."""
    with locked(path.parent):
        with reading(path):
            whole, stored = _read_undecoded(path) if path.is_file() else (Judgments(), {})
            before = {stored[key].key: _decoded(stored[key]) for key in texts if key in stored}
        after = update(replace(whole, by_text=before))
        changed = _texts_of(after)
        for key in before.keys() - changed.keys():
            del stored[key]
        _write(path, after, (stored | changed).values())


def _decoded(text: _StoredText) -> dict[Subject, Judgment]:
    try:
        return decode_text(text.judgments)
    except msgspec.MsgspecError as error:
        raise AafError(
            f"a judgment is damaged ({error})", place=f'text "{text.id or text.text}"'
        ) from None


def _read_undecoded(path: Path) -> tuple[Judgments, dict[TextKey, _StoredText]]:
    """A file of version 1, or one that was edited by hand, is decoded whole."""
    with suppress(msgspec.MsgspecError, UnicodeDecodeError):
        parts = msgspec.json.decode(read_bytes(path), type=dict[str, msgspec.Raw])
        texts = msgspec.json.decode(parts.pop("texts", b"null"), type=list[_StoredText])
        head = {name: msgspec.json.decode(part) for name, part in parts.items()}
        stored = {text.key: text for text in texts}
        if check_envelope(head, "judgments", VERSION) > 1 and len(stored) == len(texts):
            return described(head), stored
    judgments = judgments_from(read_json(path))
    return judgments, _texts_of(judgments)
