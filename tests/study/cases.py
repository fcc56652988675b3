"""Small studies, and test participants who answer them without a window."""

import base64
import io
import wave

from aaf_desktop.exploring.agent import agent
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.study.asking.participation import results_of, take_part
from aaf_desktop.study.making.design import StudyDesign, collect_material, draft_study
from aaf_desktop.study.making.handout import Handout
from aaf_desktop.study.media import Medium
from aaf_desktop.study.merging.merged_gold import Merger
from aaf_desktop.study.merging.participants import GatheredAnswers, Participant
from aaf_desktop.study.results import Reply, save_results
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, subject
from tests.toy import TEXT, toy_run

OTHER_TEXT = "the bat hit the table"

KNOWN = Judgments(
    {
        TEXT: {
            subject(0, "bass", "bass (fish)"): Verdict.CORRECT,
            subject(0, "bass", "bass (singer)"): Verdict.WRONG,
            subject(1, None, "food"): Verdict.RATHER_CORRECT,
        }
    },
    "Model-labelled test data.",
    model_labelled=True,
)

LONG_ANSWERS = [
    "Here is a <b>sum</b>.\n\n```python\ndef total(items):\n    for item in items:\n"
    f"        count(item)\n{indentation}return counted\n```\n"
    + "\n".join(f"Remark {n} on what it does." for n in range(30))
    for indentation in (" " * 4, " " * 8)
]


def run_offering(values, text="a text"):
    @agent(name="Guess")
    def guess(text):
        return list(values)

    return explore(text, Pipeline([guess]))


def recording():
    """Four seconds of a buzz."""
    with wave.open(sound := io.BytesIO(), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(range(256)) * 125)
    return Medium("audio/wav", base64.b64encode(sound.getvalue()).decode())


def saved_study(data, path, **choices):
    draft = draft_study(collect_material(data), StudyDesign(**choices))
    Handout(draft, path).save()
    return draft


def toy_study(path, texts=(TEXT,), **choices):
    return saved_study([toy_run(text) for text in texts], path, **choices)


def results_file(study, folder, participant, values, usual=-2):
    """`values` goes by title; None skips, and "open" leaves a question unanswered."""
    interview = take_part(study, participant, {study.questionnaire[0].question: "testing"})
    for question in interview.questions:
        if (value := values.get(question.title, usual)) != "open":
            interview.go_to(question)
            interview.answer(value)
    interview.journal.close()
    path = folder / f"{participant}-{study.id}-{study.part}.aafresults"
    save_results(results_of(study, interview.state), path)
    return path


def gold_from(draft, truth):
    """What merging gives if one participant answers each part as `truth(key)` says."""
    people = [
        Participant(f"p{n}", [], {k: Reply(*k[1][:3], verdict=truth(k)) for k in asked})
        for n, part in enumerate(draft.parts)
        if (asked := [key for text in part.texts for key in text.asked()])
    ]
    first = draft.parts[0]
    return Merger.of(
        GatheredAnswers(people, first.id, key=draft.key, coverage=first.coverage)
    ).gold({})
