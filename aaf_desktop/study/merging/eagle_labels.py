"""EAGLE's label files as participants. They name neither a person, nor a text, nor a word."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.files.decoding import suffix_of
from aaf_desktop.files.json_files import read_json
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.stores.gold.judgment_forms import eagle_layers, is_eagle_judgments
from aaf_desktop.study.making.pool import pool_runs
from aaf_desktop.study.material import HypothesisKey
from aaf_desktop.study.merging.participants import UNNAMED, Participant
from aaf_desktop.study.results import Reply
from aaf_desktop.trees.gold.judgments import Subject, Verdicts, key_of, likest_text
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import TextKey, words_of

EAGLE_SUFFIX = ".eval.json"


@dataclass(frozen=True)
class EagleParticipants:
    participants: list[Participant]
    layers: Mapping[TextKey, Sequence[str]]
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
        words.setdefault((text, Subject(about.layer, None, about.value)), []).append(about)

    errors, notices = [], []
    unnamed: list[HypothesisKey] = []
    by_home: dict[Path, list[Participant]] = {}
    for path, verdicts in files:
        found = beside[path]
        named = _text_of(found[0], known) if found else _likest(verdicts, known)
        if asked and not any(text == named for text, _ in asked):
            cause = "these labels are for a text that is not in this study"
            errors.append(AafError(cause, file=path, remedy="Merge each study by itself."))
            continue
        if named is None:
            if unnamed and verdicts and _likest(verdicts, unnamed) is None:
                notices.append(
                    f"{path} has no hypothesis of its first layer in common with the files before "
                    "it, but is taken to be about the same text. If it is not, give the runs too."
                )
            unnamed += [(UNNAMED, about) for about in verdicts]
        text = named or UNNAMED
        replies = {
            (text, about): Reply(about.layer, about.word, about.value, verdict=verdict)
            for label, verdict in verdicts.items()
            for about in words.get((text, label), [label])
        }
        person = Participant(_name_of(path), [path], replies)
        by_home.setdefault(found[1] if found else path, []).append(person)
    people = [person for home, group in by_home.items() for person in _joined(home, group)]
    names = Counter(person.name for person in (*others, *people))
    people = [replace(p, name=str(p.files[0])) if names[p.name] > 1 else p for p in people]
    return EagleParticipants(people, {t.key: t.layers for t in pool.texts}, errors, notices)


def _text_of(run: Run, known: Sequence[HypothesisKey]) -> TextKey:
    """EAGLE's own copy of a run has the words, but may have lost the id."""
    texts = dict.fromkeys(text for text, _ in known)
    alike = (text for text in texts if words_of(text) == words_of(key_of(run)))
    return key_of(run) if key_of(run) in texts else next(alike, key_of(run))


def _likest(verdicts: Verdicts, known: Sequence[HypothesisKey]) -> TextKey | None:
    texts = {repr(text): text for text, _ in known}
    found = likest_text(verdicts, ((repr(text), about) for text, about in known))
    return None if found is None else texts[found]


def labelled_layers(people: Iterable[Participant], text: TextKey) -> int:
    """How many layers a text's label files have. The Evaluator needs the empty ones too."""
    files = (file for p in people if any(key[0] == text for key in p.replies) for file in p.files)
    in_json = (file for file in files if suffix_of(file) == ".json")
    documents = filter(is_eagle_judgments, map(read_json, in_json))
    return max((len(eagle_layers(document)) for document in documents), default=0)


def _run_beside(path: Path, progress: Progress) -> tuple[Run, Path] | None:
    """In the Evaluator's two layouts: the run that was labelled, and the folder worked in."""
    folder, name = path.resolve().parent, _name_of(path)
    source = folder / name if (folder / name).is_file() else folder if folder.name == name else None
    if source is None:
        return None
    try:
        return open_dataset(source, progress=progress)[0], source.parent
    except AafError:
        return None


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
