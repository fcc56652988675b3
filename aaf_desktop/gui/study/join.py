"""The participant's window. It stands alone, and must import neither agents nor plots."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.places import is_shipped
from aaf_desktop.gui.parts.dialogs import choose_folder, choose_target
from aaf_desktop.gui.study import join_pages
from aaf_desktop.gui.study.wizard import Wizard
from aaf_desktop.study.asking import participation
from aaf_desktop.study.asking.interview import Interview
from aaf_desktop.study.asking.journal import CannotSave, Journal
from aaf_desktop.study.material import practice_for
from aaf_desktop.study.results import RESULTS_FILE, StudyResults
from aaf_desktop.study.study_file import RESULTS_SUFFIX, Study, load_study


def join_study(path: Path, parent: QWidget | None = None) -> QWidget:
    """Show the wizard for a study file; a bad file raises `AafError`."""
    window = StudyWizard(load_study(path), path, parent)
    window.show()
    return window


class StudyWizard(Wizard):
    """`results_path` is where Finish has saved the results."""

    def __init__(self, study: Study, path: Path, parent: QWidget | None = None) -> None:
        super().__init__(study.full_title, study.instructions, parent)
        self._study, self._path = study, path
        self._joined: Interview | None = None
        self._changed_since_finish = False
        self.results_path: Path | None = None
        self.details = join_pages.DetailsForm(
            study.questionnaire, back=self._welcome, submit=self._submit
        )
        self.add_tool("Save results…", "Ctrl+S", self._save_as)
        self.saved.connect(self._note_change)
        self.finished.connect(self._finish)
        self.closing.connect(self._leave)
        self._welcome()

    def _welcome(self) -> None:
        declined = partial(join_pages.declined_page, back=self._welcome, close=self.close)
        self.show_page(
            join_pages.welcome_page(
                self._study,
                agree=partial(self.show_page, self.details.page),
                decline=lambda: self.show_page(declined()),
            )
        )

    def _submit(self) -> None:
        self._identify(self.details.participant.text(), self.details.replies())

    def _identify(
        self, participant: str, replies: dict[str, str], home: Path | None = None
    ) -> None:
        join = partial(self._join, participant, replies, home)
        if not participation.has_begun(self._study, participant, home):
            join()
            return
        self.tell("")
        self.show_page(
            join_pages.asking_page(
                "Have you been here before?",
                f"Someone has already used the id “{participant.strip()}” for this study on this "
                "computer.",
                no=(
                    "That was &not me: choose another id",
                    partial(self.show_page, self.details.page),
                ),
                yes=("That was &me: continue", join),
            )
        )

    def _join(self, participant: str, replies: dict[str, str], home: Path | None) -> None:
        try:
            self._joined = participation.take_part(self._study, participant, replies, home)
        except CannotSave as error:
            elsewhere = partial(self._identify, participant, replies)
            choose = partial(choose_folder, self, "A folder for your answers", elsewhere)
            self.tell(str(error), ("Use another &folder…", choose))
            return
        except AafError as error:
            self.tell(str(error))
            return
        self.tell("")
        if self._joined.state.answers:
            self.begin(self._joined)
        else:
            practice = practice_for(self._study.texts, self._study.prompts)
            start = partial(self.begin, self._joined, practice)
            self.show_page(join_pages.instructions_page(self.instructions, start=start))

    def _results(self) -> StudyResults:
        assert self._joined
        return participation.results_of(self._study, self._joined.state)

    def _save_as(self) -> None:
        usual = participation.results_places(self._results(), self._path)[0]
        name = usual if usual.parent.is_dir() else Path.home() / usual.name
        kinds = f"Study results (*{RESULTS_SUFFIX})"
        title, save = "Save your results so far", self._save_to
        choose_target(self, title, name, save, kinds, kind=RESULTS_FILE, inputs=[self._path])

    def _save_to(self, path: Path) -> None:
        try:
            if is_shipped(path) or path.resolve() == self._path.resolve():
                raise AafError("results cannot go here", file=path, remedy="Choose another place.")
            assert self._joined
            participation.save_results_of(self._joined.journal, self._results(), path)
        except AafError as error:
            self.tell(str(error))
        else:
            self.tell(f"Your results are saved in {path}. Send that to {self._study.recipient}.")

    def _finish(self) -> None:
        if self._joined and self._joined.values():
            self._thank()
            return
        self.show_page(
            join_pages.asking_page(
                "Finish without any answer?",
                "You have not answered a question yet, so your results would be empty.",
                no=("Back to the &questions", self.show_questions),
                yes=("Finish &anyway", self._thank),
            )
        )

    def _thank(self) -> None:
        try:
            path = self._hand_in()
        except AafError as error:
            self.tell(str(error), ("&Save elsewhere…", self._save_as))
            return
        assert self._joined
        self.tell("")
        self.show_page(
            join_pages.finish_page(
                self._study,
                path,
                self._joined.left().questions,
                back=self.show_review,
                save_copy=self._save_as,
                remove=self._offer_removal,
                close=self.close,
            )
        )

    def _offer_removal(self) -> None:
        self.show_page(
            join_pages.asking_page(
                "Remove your answers from this computer?",
                f"You cannot continue afterwards. {self.results_path} will be the only copy. "
                "Delete it too once you have sent it.",
                no=("&Keep them", self._thank),
                yes=("Re&move them, and close", self._remove),
            )
        )

    def _remove(self) -> None:
        assert self._joined
        assert isinstance(self._joined.journal, Journal)
        try:
            self._joined.journal.remove()
        except AafError as error:
            self.interview = None  # its journal is closed
            self.pages.setEnabled(False)
            self.tell(str(error), ("&Close", self.close))
        else:
            self.close()

    def _hand_in(self) -> Path:
        assert self._joined
        self.results_path = participation.hand_in(self._results(), self._path, self._joined.journal)
        self._changed_since_finish = False
        return self.results_path

    def _note_change(self) -> None:
        self._changed_since_finish = self.results_path is not None

    def _leave(self) -> None:
        if self._changed_since_finish:
            with suppress(AafError):  # the journal has the changes
                self._hand_in()
        if self._joined:
            self._joined.journal.close()
