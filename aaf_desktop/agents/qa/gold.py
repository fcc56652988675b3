"""A dataset's answers as the gold standard for a run of the QA pipeline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from aaf_desktop.agents.qa.agents import ANSWER, PASSAGE, REPLY
from aaf_desktop.agents.qa.entries import QaEntry
from aaf_desktop.agents.qa.squad import holds_answer
from aaf_desktop.metrics.word_metrics import exact_match, token_f1
from aaf_desktop.trees.gold.judgments import Verdict, Verdicts, subject
from aaf_desktop.trees.hypothesis import Hypothesis
from aaf_desktop.trees.run import Run
from aaf_desktop.trees.text_ids import text_key


class DatasetGold:
    """Judges passages, answers and replies. The dataset says nothing about types."""

    def __init__(self, entries: Iterable[QaEntry], *, whole_sentences: bool) -> None:
        self._whole_sentences = whole_sentences
        self._entries: dict[str, list[QaEntry]] = {}
        for entry in entries:
            self._entries.setdefault(_key(entry.question), []).append(entry)

    def __call__(self, run: Run) -> Verdicts:
        """Empty for a question that is not in the dataset."""
        entries = self._entries.get(_key(run.text))
        if not entries:
            return {}
        answers = [answer.text for entry in entries for answer in entry.answers]
        verdicts = {}
        for passage in _offered(run, PASSAGE):
            holds = holds_answer(passage.description, answers)
            verdict = Verdict.RATHER_CORRECT if holds else Verdict.WRONG
            verdicts[subject(PASSAGE, None, passage.value)] = verdict
        for entry in entries:
            verdicts |= {subject(PASSAGE, None, name): Verdict.CORRECT for name in entry.relevant}
        for answer in _offered(run, ANSWER):
            verdicts[subject(ANSWER, None, answer.value)] = self._verdict(answer.value, answers)
        for reply in _offered(run, REPLY):
            verdicts[subject(REPLY, None, reply.value)] = self._verdict(reply.ref, answers)
        return verdicts

    def _verdict(self, given: str, answers: Sequence[str]) -> Verdict:
        if self._whole_sentences:
            return Verdict.CORRECT if holds_answer(given, answers) else Verdict.WRONG
        if exact_match(given, answers):
            return Verdict.CORRECT
        if (overlap := token_f1(given, answers)) >= 0.5:
            return Verdict.RATHER_CORRECT
        return Verdict.RATHER_WRONG if overlap else Verdict.WRONG


def _key(question: str) -> str:
    """People retype a question without its capitals or its question mark."""
    return text_key(question).casefold().rstrip("?. ")


def _offered(run: Run, depth: int) -> Iterator[Hypothesis]:
    layer = run.layers[depth]
    return (h for n in range(len(layer)) for s in layer.offered.of(n) for h in s.hypotheses)
