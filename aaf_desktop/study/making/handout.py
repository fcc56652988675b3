"""The files of a study on disk: what is sent out, what is kept, and what an earlier one left."""

from __future__ import annotations

import glob
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.result_table import Table
from aaf_desktop.files.json_files import read_json
from aaf_desktop.files.outputs import Output
from aaf_desktop.study.making.design import (
    ESTIMATE_NOTE,
    StudyDraft,
    default_text,
)
from aaf_desktop.study.making.page import PAGE, PAGE_SUFFIX, page_ending, save_page
from aaf_desktop.study.making.question_table import QUESTION_TABLE, save_question_table
from aaf_desktop.study.material import size_of
from aaf_desktop.study.questions import duration
from aaf_desktop.study.study_file import (
    KEY_FILE,
    KEY_SUFFIX,
    STUDY_FILE,
    kept_key_path,
    key_from,
    load_study,
    save_key,
    save_study,
)

_ENDING = re.compile(r"(-person\d+)?(-part\d+)?")
_LARGE_ATTACHMENT = 18 * 2**20  # bytes; encoded, that is the 25 MB at which many servers stop


@dataclass(frozen=True)
class Handout:
    """With `pages`, each part is also a page for a browser. `questions` is a table of them all."""

    draft: StudyDraft
    path: Path
    pages: bool = False
    questions: Path | None = None

    def __post_init__(self) -> None:
        taken = (KEY_SUFFIX, PAGE_SUFFIX)
        if not self.path.name or self.path.is_dir() or self.path.suffix.lower() in taken:
            remedy = "Try NAME.aafstudy."
            raise AafError("a study cannot have this name", file=self.path, remedy=remedy)

    @property
    def study_files(self) -> list[Path]:
        return [self.path.with_stem(self.path.stem + part.ending) for part in self.draft.parts]

    @property
    def page_files(self) -> list[Path]:
        names = (self.path.stem + part.ending + PAGE_SUFFIX for part in self.draft.parts)
        return [self.path.with_name(name) for name in names] if self.pages else []

    @property
    def sent_files(self) -> list[Path]:
        return self.page_files or self.study_files

    @property
    def key_file(self) -> Path | None:
        return self._key_place if self.draft.key else None

    @property
    def _key_place(self) -> Path:
        return self.path.with_name(self.path.stem + KEY_SUFFIX)

    def outputs(self) -> list[Output]:
        return [
            *((file, STUDY_FILE) for file in self.study_files),
            *((file, PAGE) for file in self.page_files),
            (self.key_file, KEY_FILE),
            (self.questions, QUESTION_TABLE),
        ]

    def save(self) -> list[str]:
        """Write everything, remove what an earlier study of this name left, and say so."""
        draft, stale = self.draft, self._stale_files()
        notices = [*self._rewording_notice(), *self._put_old_key_aside()]
        if draft.key and self.key_file:
            save_key(draft.key, self.key_file)
            save_key(draft.key, kept_key_path(draft.key.study))
        for part, file in zip(draft.parts, self.study_files, strict=True):
            save_study(part, file)
        for part, file in zip(draft.parts, self.page_files, strict=False):
            save_page(part, file)
        if self.questions:
            save_question_table(draft.parts, self.questions)
        if stale:
            notices.append(_remove(stale))
        if warning := draft.warning():
            notices.append(warning)
        if any(file.stat().st_size > _LARGE_ATTACHMENT for file in self.sent_files):
            notices.append("This is too large for most e-mail. Send a link, or split the study.")
        return notices

    def _rewording_notice(self) -> list[str]:
        with suppress(AafError):
            old, new = load_study(self.study_files[0]), self.draft.parts[0]
            asked = [{key for text in part.texts for key in text.asked()} for part in (old, new)]
            if old.id != new.id and asked[0] == asked[1]:
                return [
                    "This is a new study: results of the one that it replaces do not merge with "
                    "it. To reword a study that is running, give its file with --corrects."
                ]
        return []

    def _stale_files(self) -> list[Path]:
        """A file goes only if its own content says that it was written under this name."""
        stem, written = self.path.stem, {path for path, _ in self.outputs()}
        stale = []
        for file in sorted(self.path.parent.glob(f"{glob.escape(stem)}*")):
            ending = file.stem[len(stem) :]
            if file in written or not _ENDING.fullmatch(ending):
                continue
            with suppress(AafError, OSError):
                if file.suffix == PAGE_SUFFIX:
                    is_stale = page_ending(file) == ending
                else:
                    is_stale = file.suffix == self.path.suffix and load_study(file).ending == ending
                if is_stale:
                    stale.append(file)
        return stale

    def _put_old_key_aside(self) -> list[str]:
        """Results of the earlier study may still come back, and need its key."""
        try:
            old = key_from(read_json(self._key_place))
        except AafError:
            return []
        first = self.draft.parts[0]
        is_corrected = first.keyed and not self.draft.key and old.study == first.id
        if old == self.draft.key or is_corrected:
            return []
        kept = kept_key_path(old.study)
        if self.draft.key and self.draft.key.study == old.study:
            kept = kept.with_stem(f"{kept.stem}-before")
        save_key(old, kept)
        if not self.draft.key:
            _remove([self._key_place])
        fate = "replaced" if self.draft.key else "removed"
        return [f"The earlier study's key, {self._key_place.name}, is {fate}. A copy is {kept}"]

    def table(self) -> Table:
        sizes = [size_of(part.texts) for part in self.draft.parts]
        rows = [
            (str(file), len(part.texts), size.screens, size.questions, size.seconds / 60)
            for file, part, size in zip(self.study_files, self.draft.parts, sizes, strict=True)
        ]
        columns = ["File", "Texts", "Screens", "Questions", "Minutes"]
        return Table("study", self.draft.parts[0].title, columns, rows, ESTIMATE_NOTE, digits=1)

    def directions(self) -> str:
        """What the researcher does with the files."""
        files = self.sent_files
        among = f"the files from {files[0]} to {files[-1].name}"
        if len(files) == 1:
            lines = [f"Send each participant this file: {files[0]}"]
        elif self.draft.parts[0].people > 1:
            lines = [f"Give each person their own of {among}."]
        else:
            lines = [f"Send each participant one of {among}."]
        if self.questions:
            lines.append(f"The questions, for another labelling tool: {self.questions}")
        if self.key_file:
            lines.append(f"Keep {self.key_file.name} to yourself: it holds the known answers.")
        return "\n".join(lines)

    def invitation(self) -> str:
        """One e-mail serves all parts."""
        first, files = self.draft.parts[0], self.sent_files
        name = files[0].name if len(files) == 1 else f"whose name begins with {self.path.stem}"
        return default_text("invitation-page.txt" if self.pages else "invitation.txt").format(
            title=first.title,
            duration=duration(self.draft.longest_seconds),
            file=name,
            contact=first.contact or "me",
        )


def _remove(files: Sequence[Path]) -> str:
    for file in files:
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            cause = f"this file of an earlier study cannot be removed: {error.strerror}"
            raise AafError(cause, file=file, remedy="Remove it, and do not send it.") from None
    return f"Removed what an earlier study of this name left: {', '.join(f.name for f in files)}."
