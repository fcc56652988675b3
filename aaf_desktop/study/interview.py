"""One person at work on a list of questions: where they are, and what each action does."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

from aaf_desktop.model.words import counted, shorten
from aaf_desktop.study.journal import GivenAnswer, Journal, JournalEvent
from aaf_desktop.study.questions import (
    AnswerChoices,
    CandidateQuestion,
    QuestionGroup,
    StudySize,
    screens_of,
)

BREAK_AFTER = 20 * 60
_AWAY = 3 * 60  # seconds; so long a silence was a break, and says nothing about the pace
_PRIOR = 60  # seconds for which the assumed pace counts beside the person's own


class Interview:
    """Every action is in the journal before it shows here, and returns words for what it did.

    `given` holds answers from elsewhere, by question id; they stand until they are changed.
    `position` is the current question's place in `questions`.
    """

    def __init__(
        self,
        groups: Iterable[QuestionGroup],
        scale: AnswerChoices,
        journal: Journal,
        *,
        given: Mapping[str, int] | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.screens, self.scale, self.journal = screens_of(groups), scale, journal
        self.state = journal.state
        self.questions = [question for screen in self.screens for question in screen.questions]
        self.screen_of = [n for n, screen in enumerate(self.screens) for _ in screen.questions]
        self._places = {question.id: n for n, question in enumerate(self.questions)}
        self._given = {key: GivenAnswer(value) for key, value in (given or {}).items()}
        self._not_given = [
            {q.id for q in s.questions}.difference(self._given) for s in self.screens
        ]
        self._clock, self._since, self._worked = clock, clock(), 0.0
        self.position = self._places.get(self.state.last or "", 0)
        self.advance()

    @property
    def question(self) -> CandidateQuestion:
        return self.questions[self.position]

    @property
    def screen(self) -> QuestionGroup:
        return self.screens[self.screen_of[self.position]]

    def answer_to(self, question: CandidateQuestion) -> GivenAnswer | None:
        return self.state.answers.get(question.id) or self._given.get(question.id)

    def label(self, answer: GivenAnswer | None) -> str:
        if answer is None:
            return "not answered"
        return next((c.label for c in self.scale if c.value == answer.value), "skipped")

    def values(self) -> dict[str, int]:
        """The chosen value by question id, without skipped and open questions."""
        answers = ((question.id, self.answer_to(question)) for question in self.questions)
        return {key: a.value for key, a in answers if a and a.value is not None}

    def open_on(self, screen: QuestionGroup) -> list[CandidateQuestion]:
        return [question for question in screen.questions if not self.answer_to(question)]

    def left(self) -> StudySize:
        answers = self.state.answers
        return StudySize.of(len(names.difference(answers)) for names in self._not_given)

    def seconds_left(self) -> float:
        """The estimate for what is left, scaled by this person's pace so far."""
        answers = self.state.answers
        taken = sum(min(answer.seconds, _AWAY) for answer in answers.values())
        done = StudySize.of(
            sum(q.id in answers for q in screen.questions) for screen in self.screens
        )
        return self.left().seconds * (taken + _PRIOR) / (done.seconds + _PRIOR)

    def go_to(self, question: CandidateQuestion) -> None:
        self.position = self._places[question.id]

    def move(self, questions: int) -> None:
        self.position = min(max(self.position + questions, 0), len(self.questions) - 1)

    def turn(self, screens: int) -> None:
        number = self.screen_of[self.position] + screens
        if 0 <= number < len(self.screens):
            self.go_to((self.open_on(self.screens[number]) or self.screens[number].questions)[0])

    def advance(self) -> None:
        """Go to the next open question, on this screen if it has one."""
        if self.questions:
            later, earlier = self.questions[self.position :], self.questions[: self.position]
            here = self.open_on(self.screen)
            order = chain((q for q in here if self._places[q.id] >= self.position), here)
            found = (q for q in chain(order, later, earlier) if not self.answer_to(q))
            self.go_to(next(found, self.question))

    def answer(self, value: int | None) -> str:
        """Answer the current question; None skips it.

        Whoever corrects a finished screen goes down it line by line.
        """
        position, screen, correcting = self.position, self.screen, not self.open_on(self.screen)
        done = self._record([self.question], value, bulk=False)
        if correcting and (self.questions[position] != screen.questions[-1] or not self.left()):
            self.position = position
            self.move(1)
        return done

    def answer_rest(self) -> str:
        """Give the scale's last choice to all that is open on this screen."""
        rest = self.open_on(self.screen)
        return self._record(rest, self.scale[-1].value, bulk=True) if rest else ""

    def _record(
        self, questions: Sequence[CandidateQuestion], value: int | None, *, bulk: bool
    ) -> str:
        now = self._clock()
        seconds = now - self._since
        answer = GivenAnswer(value, round(seconds / len(questions), 3), bulk)
        event = JournalEvent("answer", tuple(q.id for q in questions), self.state.steps + 1, answer)
        self.journal.record(event)
        self._since, self._worked = now, self._worked + seconds if seconds < _AWAY else 0.0
        self.advance()
        return self._describe(event)

    def note(self, text: str) -> str:
        self.journal.record(JournalEvent("note", (self.question.id,), note=text.strip()))
        self.restart_clock()
        return f"note on “{shorten(self.question.title, 30)}”"

    def undo(self) -> str:
        if not self.state.done:
            return ""
        event = self.state.done[-1].event
        self.journal.record(JournalEvent("undo", step=event.step))
        self.position = self._places.get(event.questions[0], self.position)
        self.restart_clock()
        return f"undid {self._describe(event)}"

    def redo(self) -> str:
        if not self.state.undone:
            return ""
        event = self.state.undone[-1].event
        self.journal.record(JournalEvent("redo", step=event.step))
        self.position = self._places.get(event.questions[0], self.position)
        self.advance()
        self.restart_clock()
        return f"redid {self._describe(event)}"

    def _describe(self, event: JournalEvent) -> str:
        what = counted(len(event.questions), "answer")
        if len(event.questions) == 1 and event.questions[0] in self._places:
            what = f"“{shorten(self.questions[self._places[event.questions[0]]].title, 30)}”"
        return f"{what}: {self.label(event.answer)}"

    def restart_clock(self) -> None:
        """The time since the last answer was spent on something else."""
        self._since = self._clock()

    def take_break_reminder(self) -> bool:
        """True once after each twenty minutes of work without a break."""
        due = self._worked >= BREAK_AFTER
        if due:
            self._worked = 0.0
        return due
