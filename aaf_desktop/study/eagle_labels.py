"""EAGLE's label files as participants. They name neither a person, nor a text, nor a word."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aaf_desktop.engine.opening import open_runs
from aaf_desktop.files.json_files import read_json
from aaf_desktop.files.judgments import eagle_layers, is_eagle_judgments
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.judgments import Subject, Verdicts, likest_text, text_key
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.run import Run
from aaf_desktop.study.material import HypothesisKey
from aaf_desktop.study.panel import UNNAMED, Participant
from aaf_desktop.study.pool import pool_runs
from aaf_desktop.study.results import Reply

EAGLE_SUFFIX = ".eval.json"


@dataclass(frozen=True)
class EagleParticipants:
    participants: list[Participant]
    layers: Mapping[str, Sequence[str]]
    errors: list[AafError]
    notices: list[str]


def import_labels(
    files: Collection[tuple[Path, Verdicts]],
    others: Sequence[Participant],
    runs: Iterable[Run],
    progress: Progress,
) -> EagleParticipants:
    """A label holds for every word that the `others` were asked about."""
    beside = {path: _run_beside(path, progress) for path, _ in files}
    pool = pool_runs([*runs, *(found[0] for found in beside.values() if found)], progress=progress)
    asked = list({key: None for person in others for key in person.replies})
    known = asked or [key for text in pool.texts for key in text.asked()]
    words: dict[HypothesisKey, list[Subject]] = {}
    for text, about in asked:
        words.setdefault((text, about._replace(word=None)), []).append(about)

    errors, notices = [], []
    unnamed: list[HypothesisKey] = []
    by_home: dict[Path, list[Participant]] = {}
    for path, verdicts in files:
        found = beside[path]
        named = text_key(found[0].text) if found else likest_text(verdicts, known)
        if asked and not any(text == named for text, _ in asked):
            cause = "these labels are for a text that is not in this study"
            errors.append(AafError(cause, file=path, remedy="Merge each study by itself."))
            continue
        if named is None:
            if unnamed and verdicts and likest_text(verdicts, unnamed) is None:
                notices.append(
                    f"{path} has no hypothesis of its first layer in common with the files before "
                    "it, but is taken to be about the same text. If it is not, give the runs too."
                )
            unnamed += [(UNNAMED, about) for about in verdicts]
        text = named or UNNAMED
        replies = {
            (text, about): Reply(*about, verdict=verdict)
            for label, verdict in verdicts.items()
            for about in words.get((text, label), [label])
        }
        person = Participant(_name_of(path), [path], replies)
        by_home.setdefault(found[1] if found else path, []).append(person)
    people = [person for home, group in by_home.items() for person in _joined(home, group)]
    names = Counter(person.name for person in (*others, *people))
    people = [replace(p, name=str(p.files[0])) if names[p.name] > 1 else p for p in people]
    return EagleParticipants(
        people, {text_key(t.text): t.layers for t in pool.texts}, errors, notices
    )


def labelled_layers(people: Iterable[Participant], text: str) -> int:
    """How many layers a text's label files have. The Evaluator needs the empty ones too."""
    files = (file for p in people if any(key[0] == text for key in p.replies) for file in p.files)
    documents = filter(is_eagle_judgments, map(read_json, files))
    return max((len(eagle_layers(document)) for document in documents), default=0)


def _run_beside(path: Path, progress: Progress) -> tuple[Run, Path] | None:
    """In the Evaluator's two layouts: the run that was labelled, and the folder worked in."""
    folder, name = path.resolve().parent, _name_of(path)
    source = folder / name if (folder / name).is_file() else folder if folder.name == name else None
    runs = open_runs([source], progress=progress).runs if source else []
    return (runs[0].run, source.parent) if source and runs else None


def _joined(home: Path, group: list[Participant]) -> list[Participant]:
    """Labels for different texts in one folder are one person's work."""
    texts = [text for person in group for text in {text for text, _ in person.replies}]
    if len(group) == 1 or len(set(texts)) < len(texts):
        return group
    replies = {key: reply for person in group for key, reply in person.replies.items()}
    return [Participant(home.name, [person.files[0] for person in group], replies)]


def _name_of(path: Path) -> str:
    end = path.name.lower().find(EAGLE_SUFFIX)
    return path.name[:end] if end > 0 else path.stem
