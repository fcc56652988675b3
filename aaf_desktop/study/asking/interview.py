"""One person at work on a list of questions: where they are, and what each action does.

resources/study/page/interview.js does the same in the browser, and one test holds both to it.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.files.decoding import read_text
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.study.asking.journal import AnyJournal, GivenAnswer, JournalEvent
from aaf_desktop.study.questions import (
    AnswerChoices,
    CandidateQuestion,
    QuestionGroup,
    StudySize,
    contradicts,
    reading_by_question,
    screens_of,
)

BREAK_AFTER = 20 * 60
BREAK_REMINDER = f"You have worked for {BREAK_AFTER // 60} minutes. How about a short break?"
PRACTICE_OVER = "The practice is over. From here on, your answers count."
AWAY = 3 * 60  # seconds; so long a silence was a break, and says nothing about the pace
PRIOR = 60  # seconds for which the assumed pace counts beside the person's own


def table_of_keys() -> str:
    """In Markdown."""
    return read_text(RESOURCES / "study" / "keys.md")


@dataclass(frozen=True)
class EarlierAnswer:
    """A class from elsewhere. A person's stands until it is changed; a model's is only shown."""

    value: int
    by_model: bool = False
    is_reference: bool = False


class Interview:
    """Every action is in the journal before it shows here, and returns words for what it did.

    An answer never leaves its screen. Once every line has one, `line` lies past the last, where
    a further key answers nothing. `ended` says that the last open screen has just been finished.
    """

    def __init__(
        self,
        groups: Iterable[QuestionGroup],
        scale: AnswerChoices,
        journal: AnyJournal,
        *,
        earlier: Mapping[str, EarlierAnswer] | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.screens, self.scale, self.journal = screens_of(groups), scale, journal
        self.state = journal.state
        self.questions = [question for screen in self.screens for question in screen.questions]
        self._places = {
            question.id: (number, line)
            for number, screen in enumerate(self.screens)
            for line, question in enumerate(screen.questions)
        }
        self._earlier = earlier or {}
        self._standing = {
            name: GivenAnswer(answer.value)
            for name, answer in self._earlier.items()
            if not answer.by_model
        }
        self._to_answer = [
            {q.id for q in screen.questions}.difference(self._standing) for screen in self.screens
        ]
        self._reading = reading_by_question(self.screens)
        self._just_answered: CandidateQuestion | None = None
        self._clock, self._since, self._worked = clock, clock(), 0.0
        self.screen_number, self.line, self.ended = 0, 0, False
        if self.screens:
            last, _ = self._places.get(self.state.last or "", (0, 0))
            self._show(self._open_screen_from(last) or 0)

    @property
    def screen(self) -> QuestionGroup:
        return self.screens[self.screen_number]

    @property
    def question(self) -> CandidateQuestion | None:
        """The line that the next key answers."""
        lines = self.screen.questions
        return lines[self.line] if self.line < len(lines) else None

    def screen_of(self, question: CandidateQuestion) -> QuestionGroup:
        return self.screens[self._places[question.id][0]]

    def answer_to(self, question: CandidateQuestion) -> GivenAnswer | None:
        return self.state.answers.get(question.id) or self._standing.get(question.id)

    def has_class(self, question: CandidateQuestion) -> bool:
        answer = self.answer_to(question)
        return answer is not None and answer.value is not None

    def label(self, answer: GivenAnswer | None) -> str:
        if answer is None:
            return "not answered"
        return next((c.label for c in self.scale if c.value == answer.value), "skipped")

    def earlier_remark(self, question: CandidateQuestion) -> str:
        """Whose class this line shows, where it is not one given here."""
        earlier = self._earlier.get(question.id)
        if earlier is None or question.id in self.state.answers:
            return ""
        if earlier.by_model:
            return f"model label: {self.label(GivenAnswer(earlier.value))}"
        return "from the references" if earlier.is_reference else "judged earlier"

    def values(self) -> dict[str, int]:
        """The chosen value by question id, without skipped and open questions."""
        answers = ((question.id, self.answer_to(question)) for question in self.questions)
        return {key: a.value for key, a in answers if a and a.value is not None}

    def open_on(self, screen: QuestionGroup) -> list[CandidateQuestion]:
        return [question for question in screen.questions if not self.answer_to(question)]

    def left(self) -> StudySize:
        answers = self.state.answers
        reading = sum(
            seconds
            for name, seconds in self._reading.items()
            if name not in answers and name not in self._standing
        )
        return StudySize.of((len(names.difference(answers)) for names in self._to_answer), reading)

    def seconds_left(self) -> float:
        """The estimate for what is left, scaled by this person's pace so far."""
        answers = self.state.answers
        taken = sum(min(answer.seconds, AWAY) for answer in answers.values())
        done = StudySize.of(
            (sum(q.id in answers for q in screen.questions) for screen in self.screens),
            reading=sum(self._reading.get(name, 0) for name in answers),
        )
        return self.left().seconds * (taken + PRIOR) / (done.seconds + PRIOR)

    def go_to(self, question: CandidateQuestion) -> None:
        self.screen_number, self.line = self._places[question.id]
        self._just_answered = None

    def move(self, lines: int) -> None:
        self._just_answered = None
        self.line = min(max(self.line + lines, 0), len(self.screen.questions) - 1)

    def turn(self, screens: int) -> None:
        if 0 <= self.screen_number + screens < len(self.screens):
            self._show(self.screen_number + screens)

    def _show(self, number: int) -> None:
        screen = self.screens[number]
        self.go_to((self.open_on(screen) or screen.questions)[0])

    def _open_screen_from(self, first: int) -> int | None:
        numbers = (*range(first, len(self.screens)), *range(first))
        return next((number for number in numbers if self.open_on(self.screens[number])), None)

    def _to_open_line(self) -> None:
        lines = [self._places[question.id][1] for question in self.open_on(self.screen)]
        below = [line for line in lines if line >= self.line]
        self.line = (below or lines or [len(self.screen.questions)])[0]

    def answer(self, value: int | None) -> str:
        """Answer the current line; None skips it.

        Whoever corrects a finished screen goes down it line by line.
        """
        if self.question is None:
            return ""
        correcting = not self.open_on(self.screen)
        done = self._record([self.question], value, bulk=False)
        self._just_answered = self.question
        if correcting:
            self.line += 1
        else:
            self._to_open_line()
        return done

    def finish_screen(self) -> str:
        """Give the scale's last choice to all that is open here, and go to the next open screen.

        Call it only once the open lines have been in view. In practice, a screen stays to explain
        a line that should not have been left to this key.
        """
        rest, last = self.open_on(self.screen), self.scale[-1].value
        done = self._record(rest, last, bulk=True) if rest else ""
        following = self._open_screen_from(self.screen_number)
        if any(contradicts(question, last) for question in rest):
            self._to_open_line()
        elif following is None:
            self._to_open_line()
            self.ended = True
        else:
            self._show(following)
        return done

    def _record(
        self, questions: Sequence[CandidateQuestion], value: int | None, *, bulk: bool
    ) -> str:
        now = self._clock()
        seconds = now - self._since
        answer = GivenAnswer(value, round(seconds / len(questions), 3), bulk)
        event = JournalEvent("answer", tuple(q.id for q in questions), self.state.steps + 1, answer)
        self.journal.record(event)
        self._since, self._worked = now, self._worked + seconds if seconds < AWAY else 0.0
        return self._describe(event)

    @property
    def noted(self) -> CandidateQuestion:
        """The line that a note goes to: the one just answered, or else the current one."""
        return self._just_answered or self.question or self.screen.questions[-1]

    def note(self, text: str) -> str:
        self.journal.record(JournalEvent("note", (self.noted.id,), note=text.strip()))
        return f"note on “{shorten(self.noted.title, 30)}”"

    def undo(self) -> str:
        if not self.state.done:
            return ""
        event = self.state.done[-1].event
        self.journal.record(JournalEvent("undo", step=event.step))
        self._return_to(event)
        return f"undid {self._describe(event)}"

    def redo(self) -> str:
        if not self.state.undone:
            return ""
        event = self.state.undone[-1].event
        self.journal.record(JournalEvent("redo", step=event.step))
        self._return_to(event)
        self._to_open_line()
        return f"redid {self._describe(event)}"

    def _return_to(self, event: JournalEvent) -> None:
        here = self.screen_number, self.line
        self.screen_number, self.line = self._places.get(event.questions[0], here)
        self._just_answered = None
        self.restart_clock()

    def _describe(self, event: JournalEvent) -> str:
        what = counted(len(event.questions), "answer")
        if len(event.questions) == 1 and event.questions[0] in self._places:
            number, line = self._places[event.questions[0]]
            what = f"“{shorten(self.screens[number].questions[line].title, 30)}”"
        return f"{what}: {self.label(event.answer)}"

    def restart_clock(self) -> None:
        """The time since the last answer was spent on something else."""
        self._since = self._clock()

    def take_ending(self) -> bool:
        """True once after the last open screen was finished."""
        ended, self.ended = self.ended, False
        return ended

    def take_break_reminder(self) -> bool:
        """True once after each twenty minutes of work without a break."""
        due = self._worked >= BREAK_AFTER
        if due:
            self._worked = 0.0
        return due
