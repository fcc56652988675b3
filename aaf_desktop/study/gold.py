"""Merging the participants' answers into a gold standard, and exporting it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Literal

from aaf_desktop.files.judgments import (
    load_judgments,
    save_eagle_judgments,
    save_judgments,
    save_judgments_table,
)
from aaf_desktop.files.places import data_folder
from aaf_desktop.files.text import suffix_of
from aaf_desktop.files.writing import file_stem, fingerprint
from aaf_desktop.model.judgments import Judgments, Subject, Verdict
from aaf_desktop.model.table import Table
from aaf_desktop.model.text_ids import text_id_for
from aaf_desktop.model.words import counted
from aaf_desktop.study.agreement import agreement_of, agreement_tables
from aaf_desktop.study.eagle_labels import labelled_layers
from aaf_desktop.study.material import HypothesisKey
from aaf_desktop.study.panel import UNNAMED, Panel

GoldFormat = Literal["aaf", "eagle", "csv"]


def merged_verdict(verdicts: Collection[Verdict]) -> Verdict | None:
    """The single most frequent class, or else the clipped sum. A sum of 0 decides nothing."""
    leaders = Counter(verdicts).most_common(2)
    if len(leaders) == 1 or (leaders and leaders[0][1] > leaders[1][1]):
        return leaders[0][0]
    total = max(-2, min(2, sum(verdicts)))
    return Verdict(total) if total else None


@dataclass(frozen=True)
class VotedHypothesis:
    """One hypothesis, with the verdicts and notes by participant."""

    key: HypothesisKey
    description: str
    votes: dict[str, Verdict]
    notes: dict[str, str]

    @cached_property
    def merged(self) -> Verdict | None:
        return merged_verdict(self.votes.values())

    @cached_property
    def spread(self) -> float:
        """The mean distance between two participants' values."""
        distances = [abs(a - b) for a, b in combinations(self.votes.values(), 2)]
        return sum(distances) / len(distances) if distances else 0.0


@dataclass(frozen=True)
class Merger:
    """All that does not depend on the overrides, so that changing one is quick."""

    panel: Panel
    cases: Sequence[VotedHypothesis]
    agreement: tuple[Table, Table]

    @classmethod
    def of(cls, panel: Panel) -> Merger:
        settled = panel.key.preclassified if panel.key else {}
        cases: dict[HypothesisKey, VotedHypothesis] = {}
        for person in panel.participants:
            for key, reply in person.replies.items():
                if key in settled or (key[0], key[1]._replace(word=None)) in settled:
                    continue
                case = cases.setdefault(key, VotedHypothesis(key, reply.description, {}, {}))
                if reply.verdict:
                    case.votes[person.name] = reply.verdict
                if reply.note:
                    case.notes[person.name] = reply.note
        # The sort is stable, and so the order of equally bad cases is that of the study.
        ordered = sorted(cases.values(), key=lambda c: (-c.spread, c.merged is not None))
        return cls(panel, ordered, agreement_tables(agreement_of(panel)))

    def disputes(self, overrides: Mapping[HypothesisKey, Verdict]) -> list[VotedHypothesis]:
        """The disagreements, worst first; then what has a note or an override."""
        return [case for case in self.cases if case.spread or case.notes or case.key in overrides]

    def undecided(self, overrides: Mapping[HypothesisKey, Verdict]) -> list[VotedHypothesis]:
        return [c for c in self.cases if c.votes and not c.merged and c.key not in overrides]

    def gold(self, overrides: Mapping[HypothesisKey, Verdict]) -> Judgments:
        panel = self.panel
        settled = panel.key.preclassified if panel.key else {}
        decided = {case.key: overrides.get(case.key, case.merged) for case in self.cases}
        verdicts = {key: verdict for key, verdict in decided.items() if verdict} | dict(settled)
        source = f'the study "{panel.title}"' if panel.study else "EAGLE's label files"
        origin = [
            f"Merged from the answers of {counted(len(panel.participants), 'participant')} in "
            f"{source}: the single most frequent class wins, or else the sum of the values."
        ]
        if overridden := sum(key in overrides for key in decided):
            origin.append(f"The researcher decided {_hypotheses(overridden)}.")
        if undecided := len(self.undecided(overrides)):
            origin.append(f"Left out as undecided: {_hypotheses(undecided)}.")
        if settled and panel.key:
            origin.append(f"Pre-classified: {_hypotheses(len(settled))}. {panel.key.origin}")
        by_model = bool(settled and panel.key and panel.key.model_labelled)
        tables = tuple(table for table in self.agreement if table.rows)
        return Judgments(
            dict(_by_text(verdicts).items()), " ".join(origin).strip(), by_model, tables
        )


def _hypotheses(number: int) -> str:
    return counted(number, "hypothesis", "hypotheses")


def _by_text(verdicts: Mapping[HypothesisKey, Verdict]) -> dict[str, dict[Subject, Verdict]]:
    texts: dict[str, dict[Subject, Verdict]] = {}
    for key in sorted(verdicts, key=lambda k: (k[0], k[1].layer, k[1].word or "", k[1].value)):
        texts.setdefault(key[0], {})[key[1]] = verdicts[key]
    return texts


def overrides_path(panel: Panel) -> Path:
    """Where the researcher's decisions are kept: by study, or by text for EAGLE's labels."""
    texts = {text for person in panel.participants for text, _ in person.replies}
    name = panel.study or "\n".join(sorted(texts))
    if not name and panel.participants:
        name = str(panel.participants[0].files[0].resolve().parent)
    return data_folder() / "studies" / f"{fingerprint(name, 12)}-overrides.json"


def load_overrides(path: Path) -> dict[HypothesisKey, Verdict]:
    texts = load_judgments(path).texts
    return {(text, about): v for text, verdicts in texts.items() for about, v in verdicts.items()}


def kept_overrides(panel: Panel) -> dict[HypothesisKey, Verdict]:
    path = overrides_path(panel)
    return load_overrides(path) if path.is_file() else {}


def keep_overrides(panel: Panel, overrides: Mapping[HypothesisKey, Verdict]) -> None:
    origin = "The researcher's decisions on disagreements."
    save_judgments(Judgments(dict(_by_text(overrides).items()), origin), overrides_path(panel))


def format_of(path: Path) -> GoldFormat:
    if path.name.lower().endswith(".eval.json"):
        return "eagle"
    return "csv" if suffix_of(path) == ".csv" else "aaf"


def export_gold(gold: Judgments, panel: Panel, path: Path, to: GoldFormat) -> list[Path]:
    """EAGLE's format holds one text a file, so for several texts `path` becomes a folder."""
    if to == "aaf":
        save_judgments(gold, path)
    elif to == "csv":
        save_judgments_table(gold, path, panel.layers)
    else:
        texts = gold.texts or {UNNAMED: {}}
        files = [path]
        if len(texts) > 1 or path.is_dir():
            files = [path / f"{file_stem(text_id_for(text))}.eval.json" for text in texts]
        for (text, verdicts), file in zip(texts.items(), files, strict=True):
            layers = len(panel.layers.get(text, ())) or labelled_layers(panel.participants, text)
            save_eagle_judgments(verdicts, file, layers=layers)
        return files
    return [path]
