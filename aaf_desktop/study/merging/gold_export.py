"""Writing merged answers: as judgments, as a table, or as EAGLE's labels."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.decoding import suffix_of
from aaf_desktop.files.outputs import FOLDER, Output, OutputKind, marked_kind, table_kind
from aaf_desktop.files.tables.table_files import WRITTEN_SUFFIXES, write_table
from aaf_desktop.files.writing import file_stem
from aaf_desktop.stores.gold.judgment_forms import (
    keep_cautions_beside,
    save_eagle_judgments,
    save_judgments_table,
)
from aaf_desktop.stores.gold.judgments_file import JUDGMENTS_FILE, save_judgments
from aaf_desktop.study.material import id_of
from aaf_desktop.study.merging.eagle_labels import labelled_layers
from aaf_desktop.study.merging.participants import UNNAMED, GatheredAnswers, VotedLabel, vote_text
from aaf_desktop.trees.gold.coverage import ASKS
from aaf_desktop.trees.gold.judgments import Judgments, Verdict
from aaf_desktop.trees.text_ids import TextKey, text_id_for, words_of

GoldFormat = Literal["aaf", "eagle", "csv"]

_START = rb"\A(\xef\xbb\xbf)?"
_KINDS: dict[GoldFormat, OutputKind] = {
    "aaf": JUDGMENTS_FILE,
    "csv": table_kind("a table of judgments", ["text", "layer", "word", "value", "class"]),
    "eagle": marked_kind("EAGLE's labels", _START + rb'\s*\{\s*"classificationPerLayer"'),
}
_LABELS = table_kind("a table of merged labels", ["item", "label"], and_no_others=True)


def format_of(path: Path) -> GoldFormat:
    if path.name.lower().endswith(".eval.json"):
        return "eagle"
    return "csv" if suffix_of(path) in WRITTEN_SUFFIXES else "aaf"


def _eagle_files(gold: Judgments, path: Path) -> dict[TextKey, Path]:
    """EAGLE's format holds one text a file, so for several texts `path` becomes a folder."""
    texts: list[TextKey] = list(gold.by_text) or [UNNAMED]
    if len(texts) == 1 and not path.is_dir():
        return {texts[0]: path}
    names = {text: id_of(text) or text_id_for(words_of(text)) for text in texts}
    return {text: path / f"{file_stem(name)}.eval.json" for text, name in names.items()}


def gold_outputs(
    gold: Judgments, gathered: GatheredAnswers, path: Path, to: GoldFormat
) -> list[Output]:
    """What `export_gold` or `export_labels` would write."""
    if not gathered.gives_judgments:
        if to != "csv":
            reason = "its labels are not our four classes"
            classes = ", ".join(verdict.label.lower() for verdict in sorted(Verdict, reverse=True))
            remedy = f"Write them as {classes}; or merge it into a *.csv file."
            if gathered.bare_items:
                reason = "its items are not those of a known study"
                remedy = "Merge it into a *.csv file, or give the study's *.aafstudy too."
            raise AafError(f"this table cannot become judgments, since {reason}", remedy=remedy)
        return [(path, _LABELS)]
    if to == "eagle" and gold.coverage:
        raise AafError(
            f"EAGLE's format cannot record that this gold judges only {ASKS[gold.coverage.asked]}, "
            "so its figures would be wrong",
            remedy="Merge it into a *.json or *.csv file, or make a study that asks about all.",
        )
    files = list(_eagle_files(gold, path).values()) if to == "eagle" else [path]
    folder: list[Output] = [] if files == [path] else [(path, FOLDER)]
    return [*folder, *((file, _KINDS[to]) for file in files)]


def export_labels(labels: Mapping[str, VotedLabel], path: Path, gold: Judgments) -> None:
    write_table(path, ["item", "label"], ((item, vote_text(vote)) for item, vote in labels.items()))
    keep_cautions_beside(path, gold)


def export_gold(
    gold: Judgments, gathered: GatheredAnswers, path: Path, to: GoldFormat
) -> list[Path]:
    if to == "aaf":
        save_judgments(gold, path)
    elif to == "csv":
        layers = {words_of(text): names for text, names in gathered.layers.items()}
        save_judgments_table(gold, path, layers)
    else:
        files = _eagle_files(gold, path)
        for text, file in files.items():
            count = len(gathered.layers.get(text, ())) or labelled_layers(
                gathered.participants, text
            )
            save_eagle_judgments(gold.of(text), file, layers=count)
            keep_cautions_beside(file, gold)
        return list(files.values())
    return [path]


def export_notice(gold: Judgments) -> str:
    return gold.coverage.sentence if gold.coverage else ""
