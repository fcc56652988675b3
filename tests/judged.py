"""Toy runs with judgments, for everything that compares runs with a gold standard."""

from functools import cache

from aaf_desktop.api.evaluating import evaluate
from aaf_desktop.importing.attaching_gold import with_gold
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.measuring import picking
from aaf_desktop.measuring.evaluation.focus import EvaluationFocus
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.measuring.gaps import gaps_in
from aaf_desktop.measuring.grading import grade_paths
from aaf_desktop.measuring.layer_scores import score_layers
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.stores.runs.run_files import run_file_name, save_run
from aaf_desktop.trees.builder import RunBuilder
from aaf_desktop.trees.dataset import dataset_of
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, key_of
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet
from aaf_desktop.trees.run import Provenance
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


def unjudged(run, verdicts):
    dataset = dataset_of([run], Judgments({key_of(run): verdicts}))
    return gaps_in(dataset, dataset.blocks[0]).unjudged.get(0, set())


def offered_subjects(run):
    return unjudged(run, {})


def scores_against(run, verdicts, mapping="strict"):
    return score_layers(run, dataset_of([run], Judgments({key_of(run): verdicts})), mapping)


def graded_texts(monkeypatch):
    """The ids of the texts that are measured from now on."""
    graded = []

    def noting(dataset, block, criterion):
        graded.extend(block.ids)
        return grade_paths(dataset, block, criterion)

    monkeypatch.setattr(picking, "grade_paths", noting)
    return graded


def judged(runs, truth=TRUTH, **about):
    """Everything offered is wrong, except the truth."""
    texts = {}
    for run in runs:
        for key in offered_subjects(run):
            verdict = Verdict.CORRECT if key.value in truth[run.text] else Verdict.WRONG
            texts.setdefault(run.text, {})[key] = verdict
    return Judgments(texts, **about)


def evaluated(data, gold=None, ratings=(), references=None, **method):
    dataset = with_gold(open_dataset(data), references, gold)
    return evaluate(dataset, EvaluationMethod(**method), ratings)


def focus_on(evaluation):
    return EvaluationFocus(evaluation, *evaluation.main_runs())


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


def spoken_lists(folder):
    """Three texts, of which two have equal words, with transcripts, intents and references.

    Confidence puts the best transcript second, second and first; score_lm always first.
    """
    (folder / "lists.csv").write_text(
        "text_id,text,id,parent,layer,value,confidence,score_lm\n"
        "u1,clip,a,,speech,turn of the light,0.5,-5\n"
        "u1,clip,b,,speech,turn off the light,0.4,-1\n"
        "u1,clip,c,,speech,torn of a light,0.1,-9\n"
        "u1,clip,a1,a,intent,on,0.5,0\n"
        "u1,clip,b1,b,intent,off,0.9,0\n"
        "u1,clip,c1,c,intent,on,0.5,0\n"
        "u2,clip,a,,speech,pay some,0.6,-4\n"
        "u2,clip,b,,speech,play some,0.4,-2\n"
        "u2,clip,a1,a,intent,pay,0.9,0\n"
        "u2,clip,b1,b,intent,music,0.9,0\n"
        "u3,other,a,,speech,stop,0.9,-1\n"
        "u3,other,b,,speech,shop,0.1,-3\n"
        "u3,other,a1,a,intent,stop,0.9,0\n"
        "u3,other,b1,b,intent,buy,0.9,0\n"
    )
    (folder / "references.csv").write_text(
        "id,speech,intent\nu1,turn off the light,off\nu2,play some jazz,music\nu3,stop,stop\n"
    )
    return folder / "lists.csv", folder / "references.csv"
