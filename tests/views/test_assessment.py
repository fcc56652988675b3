from dataclasses import replace

import pytest

from aaf_desktop.files.places import SAMPLES
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.measuring.defaults import criterion_for
from aaf_desktop.measuring.diagnosis.assembling import diagnose_dataset
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.gold.judgments import subject
from aaf_desktop.trees.gold.references import References
from aaf_desktop.views.tree.assessment import assess_text, distances
from aaf_desktop.views.tree.branch_order import RatedTree
from aaf_desktop.views.tree.explain import what_happened
from aaf_desktop.views.tree.folding import Folding, Spacing, filling_paths
from aaf_desktop.views.tree.path_lists import confidence_text, rating_text
from aaf_desktop.views.tree.rated_run import rate_run

LISTS = """text_id,layer,id,parent,value,confidence
a,speech,1,,play jazz,-1
a,speech,2,,play chess,-1.5
a,intent,,1,music,-2
a,intent,,2,game,-0.25
"""
SEARCH = """text_id,id,parent,value,confidence,final,correct
a,1,,left,9,,
a,2,,right,1,,
a,3,1,stuck,9,no,
a,4,2,done,2,yes,yes
b,1,,low,1,no,
b,2,,high,5,no,
b,3,,middle,3,no,
"""


def opened(folder, lists, references=None):
    (folder / "lists.csv").write_text(lists)
    if references:
        (folder / "references.csv").write_text(references)
    return open_dataset(folder / "lists.csv", references=references and folder / "references.csv")


def tree_of(run):
    return RatedTree(rate_run(run, default_rating(block_of(run))))


def told(dataset, text, **criterion):
    tree = tree_of(dataset[text])
    assessed = assess_text(dataset, tree.rated, criterion_for(dataset, **criterion))
    return assessed.outcome.label, what_happened(tree, assessed)


TRADE = (
    "Greedy takes “play jazz”. The chosen path gives up 0.50 in speech and gains 1.75 in intent."
)


@pytest.mark.parametrize(
    ("intent", "outcome", "more"),
    [
        ("game", "repaired", ""),
        ("music", "broken", ""),
        ("x", "never offered", " No path does better. The reference is “x”."),
    ],
)
def test_the_sentence_names_greedys_choice_and_each_layers_share(tmp_path, intent, outcome, more):
    dataset = opened(tmp_path, LISTS, f"text_id,intent\na,{intent}\n")
    assert told(dataset, "a") == (outcome, TRADE + more)


def test_a_missed_text_names_the_first_right_path_in_the_ratings_order(tmp_path):
    lists = LISTS + "a,intent,,1,timer,-9\na,intent,,2,timer,-3\n"
    outcome, sentence = told(opened(tmp_path, lists, "text_id,intent\na,timer\n"), "a")
    assert outcome == "missed"
    assert sentence.endswith("The first right path has rank 3 and takes “timer”.")


def test_a_graded_metric_gives_its_figures(tmp_path):
    dataset = opened(tmp_path, LISTS, "text_id,speech\na,play chess\n")
    _, sentence = told(dataset, "a", metric="wer")
    assert sentence == f"{TRADE} WER is 0.00 % against greedy’s 50.00 %."


def test_word_errors_are_counted_for_sentences_but_not_for_labels(tmp_path):
    criterion = criterion_for(opened(tmp_path, LISTS))
    found = distances(["play jazz", "", "play chess"], ["play chess"], criterion)
    assert found == ("Word errors", ["1", "2", "0"])
    assert distances(["inform(a=b) & c()"], ["inform(a=b)"], criterion) is None


def test_a_pruned_greedy_path_is_said_to_be_so(tmp_path):
    outcome, sentence = told(opened(tmp_path, SEARCH), "a")
    assert outcome == "repaired"
    assert sentence.startswith("Greedy takes “left” and ends at a node that was pruned")


def test_an_unjudged_result_is_not_passed_off_as_a_wrong_one(tmp_path):
    lists = "text_id,layer,value,confidence,correct\na,l,x,0.6,\na,l,y,0.4,no\n"
    _, sentence = told(opened(tmp_path, lists), "a")
    assert sentence.endswith("The chosen result is not wholly judged.")


def test_the_folds_along_one_path_share_a_row(tmp_path):
    tree = tree_of(opened(tmp_path, SEARCH + "a,5,2,also done,1,yes,\n")["a"])
    spacing = Spacing(lambda branch: 10, gap=4, fold=6)
    folding = Folding(tree, spacing, [tree.rated.best])
    assert [placed.folded for placed in folding.place().walk()] == [1, 1, 0]
    assert folding.height == 20


def test_where_all_is_pruned_the_most_confident_paths_come_first(tmp_path):
    tree = tree_of(opened(tmp_path, SEARCH)["b"])
    assert [tree.run.path(n).result[0] for n in tree.rated.order] == [["high"], ["middle"], ["low"]]
    assert tree.rating_text(tree.branches(0)[0]) == "pruned"


def test_a_step_of_a_search_is_judged_after_its_steps_and_an_intent_anywhere(tmp_path):
    def judged(lists):
        return tree_of(opened(tmp_path, lists)["a"]).branches(1)[1].taken[0].subject_to_judge({})

    assert judged(SEARCH) == subject(1, None, "done", ["right"])
    assert judged(LISTS) == subject(1, None, "game")


def test_equal_values_in_one_list_each_lead_to_their_own_branch(tmp_path):
    lists = "text_id,layer,value,confidence\n" + "".join(f"a,l,x,{c}\n" for c in (-2, -1, -2, -3))
    tree = tree_of(opened(tmp_path, lists)["a"])
    rows = tree.offers_with_branches(tree.run.root)
    assert [row.branch.paths[0] for row in rows] == [0, 1, 2, 3]


def test_each_spoken_command_is_assessed_as_the_whole_sample_diagnoses_it():
    folder = SAMPLES / "spoken-commands"
    dataset = open_dataset(folder / "lists.csv", references=folder / "references.csv")
    criterion = criterion_for(dataset)
    outcomes = diagnose_dataset(dataset, criterion).text_outcomes.tolist()
    assert len(outcomes) == 200
    assert [
        assess_text(dataset, tree_of(run).rated, criterion).outcome for run in dataset
    ] == outcomes


def test_a_rating_of_one_step_is_rounded_as_its_confidence_is(tmp_path):
    confidences = [-(34000 + 10 * n + 5) / 10000 for n in range(40)]
    rows = "".join(f"a,v{n},{own},log-probability\n" for n, own in enumerate(confidences))
    tree = tree_of(opened(tmp_path, f"text_id,value,confidence,scale\n{rows}")["a"])
    assert list(map(rating_text, tree.rated.values)) == list(map(confidence_text, confidences))


@pytest.mark.parametrize(("room", "shown"), [(35, "abc"), (55, "abcaa")])
def test_paths_that_read_alike_are_drawn_only_where_room_is_left(tmp_path, room, shown):
    rows = "".join(f"t,{value},{-n}\n" for n, value in enumerate("aaaabc"))
    tree = tree_of(opened(tmp_path, f"text_id,value,confidence\n{rows}")["t"])
    paths = filling_paths(tree, Spacing(lambda branch: 10, gap=0, fold=5), [], room)
    assert "".join(tree.branches(n)[0].taken[0].hypothesis.value for n in paths) == shown


def test_a_result_that_is_judged_right_but_differs_from_the_reference_explains_its_wer(tmp_path):
    lists = "text_id,layer,value,confidence,correct\na,l,play jazz,0.6,yes\na,l,pay,0.4,no\n"
    dataset = replace(
        opened(tmp_path, lists), references=References({"l": {"a": {"play chess": 1}}})
    )
    tree = tree_of(dataset[0])
    sentence = what_happened(
        tree, assess_text(dataset, tree.rated, criterion_for(dataset, metric="wer"))
    )
    assert "WER is 50.00 %. It is judged right, but WER compares it with “play chess”." in sentence
