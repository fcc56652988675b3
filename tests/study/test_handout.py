"""Sharing a study out, its files on disk, and the wording that participants get."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.agents.catalog import load_pipeline
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.stores.runs.run_files import load_run, save_run
from aaf_desktop.study.asking.highlights import differing_words
from aaf_desktop.study.making.pool import pool_runs
from aaf_desktop.study.making.sharing import shares_of
from aaf_desktop.study.material import groups_of, practice_for
from aaf_desktop.study.merging.gathering import read_answers
from aaf_desktop.study.study_file import load_study
from aaf_desktop.trees.gold.judgments import Verdict
from tests.study.cases import KNOWN, results_file
from tests.toy import TEXT, toy_run


@pytest.fixture
def create(aaf, tmp_path):
    for number, text in enumerate([TEXT, *(f"{TEXT} {n}" for n in range(5))]):
        save_run(toy_run(text), tmp_path / "runs" / f"{number}.json")
    save_judgments(KNOWN, tmp_path / "known.json")

    def created(*options, name="s.aafstudy", data=tmp_path / "runs"):
        return aaf("study", "create", data, "-o", tmp_path / "out" / name, *options)

    return created


def written(tmp_path):
    return sorted(path.name for path in (tmp_path / "out").iterdir())


@given(st.lists(st.floats(3, 300), min_size=1, max_size=40), st.integers(1, 7), st.data())
def test_each_text_goes_to_so_many_people_who_work_about_as_long(seconds, people, data):
    votes = data.draw(st.integers(1, people))
    shares = shares_of(seconds, people, votes)
    assert Counter(n for share in shares for n in set(share)) == dict.fromkeys(
        range(len(seconds)), votes
    )
    loads = [sum(seconds[n] for n in share) for share in shares]
    assert max(loads) - min(loads) <= 2 * max(seconds)


def test_people_do_not_keep_to_fixed_pairs():
    shares = shares_of([30.0] * 40, people=4, votes=2)
    assert all(set(a) & set(b) for a, b in combinations(shares, 2))
    assert {len(share) for share in shares} <= {19, 20, 21}


def test_shares_come_back_as_one_study_with_so_many_votes(create, tmp_path):
    made = create("--people", 3, "--votes", 2, "--json").json
    assert [part["texts"] for part in made["parts"]] == [4, 4, 4]
    for number, part in enumerate(made["parts"]):
        study = load_study(tmp_path / part["file"])
        results_file(study, tmp_path / "back", f"p{number}", {})
    people = read_answers([tmp_path / "back"]).participants
    assert set(Counter(key for person in people for key in person.verdicts).values()) == {2}
    assert "cannot give 3 votes" in create("--people", 2, "--votes", 3).err
    assert "too few texts" in create("--people", 7).err


def test_a_smaller_study_under_an_old_name_removes_the_old_parts_and_says_so(create, tmp_path):
    create("--part-minutes", 1, "--page", "--checks-from", tmp_path / "known.json")
    old = load_study(tmp_path / "out" / "s-part1.aafstudy")
    results = results_file(old, tmp_path / "back", "late", {})
    create(name="s-part9.aafstudy")  # a study of its own, whatever its name suggests
    (tmp_path / "out" / "s-part8.html").write_text("mine")
    outcome = create("--part-minutes", 2, "--preclassify", tmp_path / "known.json")
    kept = ["s-part8.html", "s-part9.aafstudy", "s.aafkey"]
    assert written(tmp_path) == ["s-part1.aafstudy", "s-part2.aafstudy", *kept]
    assert "s-part6.aafstudy" in outcome.err and "s.aafkey, is replaced" in outcome.err
    assert read_answers([results]).key.checks
    assert "s.aafkey, is removed" in create().err
    assert written(tmp_path) == [*kept[:2], "s.aafstudy"] and create().err == ""


def test_someone_elses_page_is_replaced_only_by_force(create, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "s.html").write_text("mine")
    assert create("--page").code == 2 and written(tmp_path) == ["s.html"]
    assert "open the attached page, s.html" in create("--page", "--force").out
    assert create("--page").code == 0


LISTS = """text_id,text,layer,value,confidence,audio
u1,,words,yes,0.6,a.wav
u1,,words,,0.4,a.wav
u2,,words,yes,0.7,a.wav
"""


@pytest.mark.parametrize("store", [None, "set.aafset", "folder"])
def test_texts_without_words_stay_apart_from_source_to_gold(aaf, create, tmp_path, store):
    (source := tmp_path / "lists.csv").write_text(LISTS)
    data = tmp_path / store if store else source
    if store:
        assert aaf("import", source, "-o", data).code == 0
    assert "a.wav: a text names this file, but it is missing" in create(data=data).err
    assert "nothing to judge by in 2 texts" in create("--no-media", data=data).err
    (tmp_path / "a.wav").write_bytes(b"RIFF")
    assert create(data=data).code == 0
    study = load_study(tmp_path / "out" / "s.aafstudy")
    groups = groups_of(study.texts, study.prompts)
    assert [(g.text, g.prompt, g.media[0].content()) for g in groups] == [
        (f"Recording u{n}", "Is this among the right words for the recording?", b"RIFF")
        for n in (1, 2)
    ]
    results = results_file(study, tmp_path, "a", {"(nothing)": 2})
    aaf("study", "merge", results, "-o", tmp_path / "g.json")
    gold = load_judgments(tmp_path / "g.json")
    classes = [{s.value: v for s, v in gold.of_run(run).items()} for run in open_dataset(data)]
    assert classes == [{"": Verdict.CORRECT, "yes": Verdict.WRONG}, {"yes": Verdict.WRONG}]


def screens(run):
    pool = pool_runs([run])
    return groups_of(pool.texts, pool.prompts), practice_for(pool.texts, pool.prompts)


def test_the_samples_get_a_plain_question_and_a_practice_screen_per_kind_of_set():
    groups, practice = screens(load_run(SAMPLES / "language" / "10-toys.top-x.json"))
    actors, settings = groups[-2:]
    assert actors.prompt == "Who is being asked to do this?"
    assert "in a children's room" in [question.title for question in settings.questions]
    assert [screen.prompt for screen in practice[1:]] == [group.prompt for group in groups[-3:]]
    assert all(q.reason for screen in practice for q in screen.questions)


def test_eagles_runs_get_the_same_questions_and_readable_names(reference):
    groups, _ = screens(load_run(reference / "eagle" / "test-explore.json"))
    assert groups[0].prompt == "What does “beer” mean here?"
    own, _ = screens(load_run(SAMPLES / "language" / "10-toys.top-x.json"))
    for eagles, ours in zip(groups[-2:], own[-2:], strict=True):
        assert {q.title for q in eagles.questions} <= {q.title for q in ours.questions}


def test_a_layers_name_does_not_choose_its_question():
    run = toy_run()
    groups, practice = screens(replace(run, provenance=replace(run.provenance, pipeline="mine")))
    assert groups[2].prompt == practice[1].prompt == "Is this among the right topics for the text?"


@pytest.mark.parametrize("suffix", [".json", ".aaf"])
def test_a_pipelines_own_question_and_labels_are_stored_with_its_runs(tmp_path, suffix):
    (tmp_path / "own.py").write_text("def intent(text):\n    return ['alarm_set', 'play']\n")
    (tmp_path / "p.yaml").write_text(
        "agents:\n- agent: own:intent\n  study_question: {intent: 'Is this wanted?'}\n"
        "  study_labels: {alarm_set: set an alarm}\n"
    )
    run = explore("wake me", load_pipeline(str(tmp_path / "p.yaml")))
    save_run(run, tmp_path / f"run{suffix}")
    ((group,), _) = screens(load_run(tmp_path / f"run{suffix}"))
    assert group.prompt == "Is this wanted?"
    assert [question.title for question in group.questions] == ["set an alarm", "play"]


def test_only_near_twins_have_their_differing_words_marked():
    titles = ["turn on the light", "turn off the light now", "play some quiet jazz", "a b", "a c"]
    assert [pieces[1::2] for pieces in differing_words(titles)] == [
        ["on"],
        ["off", "now"],
        [],
        [],
        [],
    ]
    assert ["".join(pieces) for pieces in differing_words(titles)] == titles
    heard = differing_words(["Play BBC Ravel for please", "Play BBC Raven on for a please."])
    assert [pieces[1::2] for pieces in heard] == [["Ravel"], ["Raven", "on", "a", "."]]
    assert differing_words(["打开客厅的灯", "打开客厅的门"])[0] == ["打开客厅的", "灯", ""]
