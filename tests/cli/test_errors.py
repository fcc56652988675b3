"""Confusions, groups and selections, against figures that were counted without this program."""

import csv
from collections import Counter, defaultdict

import jiwer
import pytest

from aaf_desktop import diagnose, open_dataset
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.measuring.errors.confusions import find_confusions
from aaf_desktop.measuring.errors.error_groups import group_errors, telling_column
from aaf_desktop.measuring.word_errors import align_words
from aaf_desktop.stores.store import store_annotations
from aaf_desktop.trees.annotations import AnnotationChange, Correction, Note, Tag
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, subject
from aaf_desktop.trees.text_ids import TextId
from tests.toy import TEXT, toy_run


@pytest.fixture(scope="module")
def dialogue(reference):
    folder = reference / "nbest/dialogue"
    return diagnose(folder / "turns.csv.gz", folder / "references.csv")


@pytest.fixture(scope="module")
def espnet(reference):
    folder = reference / "nbest/espnet"
    return diagnose(folder / "logdir", folder / "references.txt", metric="wer")


def test_the_dialogues_confusions_are_the_counted_ones(dialogue):
    confusions = dialogue.data()["confusions"]
    assert confusions[:3] == [
        {"reference": "inform(this=dontcare)", "chosen": "null()", "count": 63},
        {"reference": "null()", "chosen": "bye()", "count": 21},
        {"reference": "bye() & thankyou()", "chosen": "bye()", "count": 9},
    ]
    assert sum(confusion["count"] for confusion in confusions) == 583


def test_the_dialogues_errors_gather_after_two_prompts(dialogue):
    groups = group_errors(dialogue, find_confusions(dialogue), telling_column(dialogue))
    greeting, food = groups.groups[:2]
    assert (greeting.errors, len(greeting.rows), food.errors, len(food.rows)) == (104, 248, 66, 137)
    assert food.value == "What kind of food would you like?"
    assert food.estimate.low < food.estimate.figure == pytest.approx(71 / 137)
    assert (groups.whole.errors, groups.whole.estimate) == (583, dialogue.estimates["chosen"])


def test_espnets_word_errors_add_up_to_jiwers(espnet):
    rows, data = espnet.rows, espnet.data()
    theirs = jiwer.process_words([x["reference"] for x in rows], [x["chosen_value"] for x in rows])
    wanted = {
        "substituted": theirs.substitutions,
        "deleted": theirs.deletions,
        "inserted": theirs.insertions,
    }
    listed = Counter()
    for confusion in data["confusions"]:
        fate = "deleted" if not confusion["chosen"] else "substituted"
        listed[fate if confusion["reference"] else "inserted"] += confusion["count"]
    assert data["confusion_totals"] == listed == wanted and listed.total() == 8917
    counts = [confusion["count"] for confusion in data["confusions"]]
    assert counts == sorted(counts, reverse=True)


def test_each_confusion_lists_the_texts_whose_alignment_has_it(espnet):
    confusions, wanted = find_confusions(espnet), defaultdict(list)
    for number, row in enumerate(espnet.rows):
        for word in align_words(row["chosen_value"], [row["reference"]]):
            if word.fate != "right":
                wanted[word.reference, word.result].append(number)
    assert {pair[:2]: pair[2] for pair in confusions.pairs} == {x: len(wanted[x]) for x in wanted}
    for number in (0, 2, 500):
        runs = wanted[confusions.pairs[number][:2]]
        assert confusions.runs_with(number).tolist() == sorted(set(runs))


def test_a_group_has_the_figure_and_interval_of_its_texts_measured_alone(espnet):
    confusions = find_confusions(espnet)
    groups = group_errors(espnet, confusions, "speaker")
    alone = diagnose(espnet.dataset, metric="wer", where={"speaker": groups.groups[0].value})
    assert len(groups.groups) == 33 and alone.texts == len(groups.groups[0].rows)
    assert groups.groups[0].estimate == pytest.approx(alone.estimates["chosen"])
    assert sum(x.errors for x in group_errors(espnet, confusions, "length").groups) == 8917


def test_a_selection_of_few_speakers_still_goes_by_speakers(espnet):
    assert diagnose(espnet.dataset, where={"speaker": ["2414", "1998"]}).group == "speaker"


def test_gold_that_knows_no_right_value_is_not_taken_for_an_empty_reference():
    rows = [{"text_id": "a", "layer": "word", "value": "cat", "correct": "no"}]
    assert find_confusions(diagnose(rows)).pairs == [("(no right value known)", "cat", 1)]


def test_in_a_result_of_several_hypotheses_those_about_one_word_are_confused():
    run = toy_run(TEXT, "full")
    offered = run.tree.offered()
    judged = {
        subject(0, word, value): Verdict.WRONG
        for depth, word, value in zip(offered.depth, offered.words, offered.values, strict=True)
        if depth == 0
    }
    gold = Judgments({TEXT: judged | {subject(0, "bass", "bass (voice)"): Verdict.CORRECT}})
    confusions = find_confusions(diagnose(run, gold=gold, layer=0))
    ((reference, chosen, _),) = [pair for pair in confusions.pairs if pair[0]]
    assert reference == "bass (voice)" and chosen.startswith("bass (")


@pytest.mark.parametrize("layer", ["Senses", "Topics", "Ontologies"])
def test_under_f1_the_errors_are_the_texts_with_a_wrong_or_missing_hypothesis(layer):
    diagnosis = diagnose(SAMPLES / "language", layer=layer)
    confusions, classes = find_confusions(diagnosis), diagnosis.outcomes.chosen.classes
    substituted, deleted, inserted = confusions.totals.values()
    assert confusions.errors.tolist() == confusions.per_run.nonzero()[0].tolist()
    assert substituted + inserted == classes.wrong.sum()
    assert substituted + deleted == (classes.to_find - classes.hits).sum()


@pytest.fixture
def data(tmp_path):
    """Of 40 texts, every fourth is wrong. Greedy's "x=1" is right in the others."""
    rows = [
        {"text_id": f"t{n}", "layer": "word", "value": value, "confidence": p, "room": "AB"[n % 2]}
        for n in range(40)
        for value, p in (("x=1", 0.6), ("y", 0.4))
    ]
    references = {f"t{n}": "x=1" if n % 4 else "y" for n in range(40)}
    open_dataset(rows, references=references).save(tmp_path / "data.aafset")
    added = {TextId(f"t{n}"): [Tag("noisy")] for n in range(8)}
    added[TextId("t0")] += [Tag("short"), Note("=wind")]
    store_annotations(open_dataset(tmp_path / "data.aafset"), AnnotationChange(added=added))
    return tmp_path / "data.aafset"


@pytest.mark.parametrize(
    ("where", "texts", "chosen", "is_biased"),
    [
        (["room=A"], 20, 0.5, False),
        (["Room=A", "room=B"], 40, 0.75, False),
        (["reference=x=1"], 30, 1, False),
        (["tag=noisy"], 8, 0.75, True),
        (["tag=noisy", "room=A"], 4, 0.5, True),
        (["outcome=missed"], 10, 0, True),
        (["outcome=error", "tag=noisy"], 2, 0, True),
    ],
)
def test_where_measures_a_selection_and_a_biased_one_gets_no_interval_or_test(
    aaf, data, where, texts, chosen, is_biased
):
    options = [part for condition in where for part in ("--where", condition)]
    said = aaf("diagnose", data, *options, "--json").json
    assert (said["texts"], said["chosen"]) == (texts, chosen)
    assert f"{texts} of 40 texts" in said["conclusion"]
    uncertainty = [*said["intervals"]["chosen"], *(said["gain"][x] for x in ("low", "high", "p"))]
    assert [x is None for x in uncertainty] == [is_biased] * 5


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("room", "must have the form COLUMN=VALUE"),
        ("rooms=A", 'no column "rooms"'),
        ("tag=noizy", '"noisy"'),
        ("outcome=broken", "No text has outcome = broken"),
    ],
)
def test_a_selection_of_nothing_is_refused_with_its_cause(aaf, data, where, cause):
    refused = aaf("diagnose", data, "--where", where)
    assert refused.code and cause in refused.err


def test_every_command_that_takes_texts_takes_a_selection(aaf, data, tmp_path):
    where = "--where", "tag=noisy"
    assert aaf("export", data, *where, "-o", tmp_path / "chosen.txt").code == 0
    assert len((tmp_path / "chosen.txt").read_text().splitlines()) == 8
    compared = aaf("compare", data, data, *where, "--json").json
    assert (compared["texts"], compared["gain"]["p"]) == (8, None)
    study = aaf("study", "create", data, *where, "-o", tmp_path / "s.aafstudy")
    assert study.code == 0 and "nothing to judge by in 8 texts" in study.err
    for command in ("score", "ranks"):
        measured = aaf(command, data, *where)
        assert measured.code == 0 and "8 of 40 texts" in measured.err and "nan" not in measured.out
    refused = aaf("learn", data, "--where", "outcome=right")
    assert refused.code and "nothing learnt on it can be tested" in refused.err


def test_tags_count_like_a_column_and_are_in_the_row_per_text(aaf, data, tmp_path):
    said = aaf("diagnose", data, "--by", "tag", "-o", tmp_path / "rows.csv", "--json").json
    assert {tag: part["texts"] for tag, part in said["by"].items()} == {"noisy": 8, "short": 1}
    assert said["by"]["noisy"]["intervals"]["chosen"] == [None, None]
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert (first["tags"], first["notes"]) == ("noisy, short", "'=wind")


def test_a_conclusion_counts_the_corrected_references_among_its_texts(aaf, data):
    correction = Correction("word", {"x=1": 1.0}, {"y": 1.0})
    store_annotations(open_dataset(data), AnnotationChange(added={TextId("t0"): [correction]}))
    said = aaf("diagnose", data, "--json").json
    assert (said["chosen"], said["corrected_references"]) == (31 / 40, 1)
    assert "1 reference was corrected." in said["conclusion"]
    assert "corrected" not in aaf("diagnose", data, "--where", "room=B").out
    first = diagnose(data).rows[0]
    assert (first["reference"], first["original_reference"]) == ("x=1", "y")
