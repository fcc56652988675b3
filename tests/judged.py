"""Toy runs with judgments, for everything that compares runs with a gold standard."""

from functools import cache

from aaf_desktop.analysis.scores import unjudged
from aaf_desktop.files.judgments import save_judgments
from aaf_desktop.files.runs import run_file_name, save_run
from aaf_desktop.model.builder import RunBuilder
from aaf_desktop.model.hypothesis import Hypothesis, HypothesisSet
from aaf_desktop.model.judgments import Judgments, Verdict
from aaf_desktop.model.run import Provenance
from tests.toy import toy_run

TRUTH = {
    "bring the bass from the table": {"bass (fish)", "table (furniture)", "food", "kitchen"},
    "the bass costs $5 & <b>more</b> $x^": {"bass (guitar)", "music", "stage"},
    "hit the table with a bat": {"table (furniture)", "bat (club)", "sport", "field"},
    "a bat ate the bass": {"bat (animal)", "bass (fish)", "food", "science", "field"},
}


@cache
def toy_runs(*presets):
    return [toy_run(text, preset) for preset in presets for text in TRUTH]


def judged(runs, truth=TRUTH, **about):
    """Everything offered is wrong, except the truth."""
    texts = {}
    for run in runs:
        for key in unjudged(run, {}):
            verdict = Verdict.CORRECT if key.value in truth[run.text] else Verdict.WRONG
            texts.setdefault(run.text, {})[key] = verdict
    return Judgments(texts, **about)


def saved(folder, runs, judgments=None):
    for run in runs:
        save_run(run, folder / run_file_name(run))
    if judgments is not None:
        save_judgments(judgments, folder / "judgments.json")
    return folder


def forked(text, branches, layers=("First", "Second"), **provenance):
    """Each branch is a value with its confidence, and the confidence of the one that follows."""
    builder = RunBuilder(text)
    first, second = map(builder.add_layer, layers)
    offered = [HypothesisSet(tuple(Hypothesis(value, own) for value, own, _ in branches))]
    first.add(-1, offered)
    for hypothesis, (value, _, later) in zip(offered[0].hypotheses, branches, strict=True):
        sets = [HypothesisSet((Hypothesis(f"after {value}", later),))]
        second.add(0, sets, parent_sets=offered, selection=((hypothesis,),))
    return builder.finish(Provenance(**provenance))
