"""What makes a study another one, how a running one is corrected, and what is asked."""

from dataclasses import replace

import pytest

from aaf_desktop.importing.attaching_gold import with_gold
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.study.asking.highlights import stretches_of
from aaf_desktop.study.asking.interview import Interview
from aaf_desktop.study.asking.journal import UnsavedJournal
from aaf_desktop.study.asking.participation import study_screens
from aaf_desktop.study.making.wording import general_wording
from aaf_desktop.study.material import CLASSES, size_of
from aaf_desktop.study.merging.gathering import gather
from aaf_desktop.study.study_file import load_study
from tests.study.cases import LONG_ANSWERS, results_file, run_offering, saved_study

FILMS = ["A wonderfull film", "Dull and far too long", "I loved every minute"]
HOTELS = ["The room was filthy", "Friendly staff", "Never again"]


@pytest.fixture
def create(aaf, tmp_path):
    def created(texts, *options, name="s", sound=b"RIFF"):
        rows = [
            f"{number},{text},{layer},{value},0.5,a.wav"
            for number, text in enumerate(texts, 1)
            for layer, values in (("sentiment", ("good", "bad")), ("genre", ("drama",)))
            for value in values
        ]
        header = "text_id,text,layer,value,confidence,audio"
        (tmp_path / "data.csv").write_text("\n".join([header, *rows]))
        (tmp_path / "a.wav").write_bytes(sound)
        study = tmp_path / f"{name}.aafstudy"
        return aaf("study", "create", tmp_path / "data.csv", "-o", study, *options)

    return created


def test_words_media_and_questions_each_make_another_study(create, tmp_path):
    def id_of(*given, **more):
        assert create(*given, **more).code == 0
        return load_study(tmp_path / "s.aafstudy").id

    same = {id_of(FILMS), id_of(FILMS, "--contact", "me")}
    others = {id_of(HOTELS), id_of(FILMS, sound=b"RIFX"), id_of(FILMS, "--question", "genre=So?")}
    assert len(same) == 1 and len(same | others) == 4
    assert "--corrects" in create(FILMS).err


def test_stored_studies_that_share_an_id_merge_only_if_they_share_their_texts(create, tmp_path):
    files = []
    for name, texts in (("a", FILMS), ("b", ["A wonderful film", *FILMS[1:]]), ("c", HOTELS)):
        create(texts)
        study = replace(load_study(tmp_path / "s.aafstudy"), id="shared")
        files.append(results_file(study, tmp_path, name, {}))
    gathered, (error,) = gather(files)
    assert [person.name for person in gathered.participants] == ["a", "b"]
    assert "about other texts" in str(error)


def test_a_correction_keeps_id_shares_key_and_earlier_wording_and_merges(aaf, create, tmp_path):
    (tmp_path / "known.csv").write_text("text_id,layer,value,class\n1,genre,drama,correct\n")
    sharing = "--people", 3, "--votes", 2, "--checks-from", tmp_path / "known.csv"
    create(FILMS, *sharing, "--title", "Films", "--question", "genre=Which?")
    paths = sorted(tmp_path.glob("s-person*.aafstudy"))
    before = list(map(load_study, paths))
    files = [results_file(part, tmp_path, f"a{part.person}", {"good": 2}) for part in before]
    corrected = ["A wonderful film", *FILMS[1:]]
    outcome = create(corrected, "--corrects", paths[1], "--question", "sentiment=Felt so?")
    after = list(map(load_study, paths))
    assert (outcome.code, (tmp_path / "s.aafkey").is_file()) == (0, True)
    for old, new in zip(before, after, strict=True):
        assert replace(new, texts=old.texts, prompts=old.prompts) == old
        assert [t.id for t in new.texts] == [t.id for t in old.texts]
        assert new.prompts == {"sentiment": "Felt so?", "genre": "Which?"}
    assert {text.text for part in after for text in part.texts} == set(corrected)
    files += [results_file(part, tmp_path, f"b{part.person}", {"good": 2}) for part in after]
    assert aaf("study", "merge", *files, "-o", tmp_path / "gold.json").code == 0
    data = with_gold(open_dataset(tmp_path / "data.csv"), gold=tmp_path / "gold.json")
    assert [len(data.judgments.of_run(run)) for run in data] == [3, 3, 3]


@pytest.mark.parametrize("texts", [HOTELS, FILMS[:2]])
def test_other_texts_are_no_correction(create, tmp_path, texts):
    create(FILMS)
    outcome = create(texts, "--corrects", tmp_path / "s.aafstudy", name="t")
    assert outcome.code == 2 and "other texts or hypotheses" in outcome.err


def test_a_study_can_ask_about_one_layer_and_prints_its_questions(create):
    printed = create(FILMS, "--layer", "Sentiment").out
    assert "6 questions on 3 screens" in printed and "genre" not in printed
    assert "Is this the right sentiment for the text?" in printed
    assert 'Did you mean "genre"' in create(FILMS, "--layer", "genr").err


def test_a_searchs_questions_go_by_the_layers_that_its_import_names(aaf, tmp_path):
    table = "text_id,text,id,parent,value,confidence\np,4 6,1,,4*6,1\np,4 6,2,1,24,1\n"
    (tmp_path / "t.csv").write_text(table)
    create = "study", "create", tmp_path / "t.csv", "-o", tmp_path / "s.aafstudy", "--json"
    assert "does not tell participants the goal" in aaf(*create).err
    outcome = aaf(*create, "--question", "depth 2=Is it 24?", "--question", "all=Towards 24?")
    assert outcome.json["prompts"] == {"depth 1": "Towards 24?", "depth 2": "Is it 24?"}
    assert "goal" not in outcome.err


@pytest.mark.parametrize(
    ("layer", "question"),
    [
        *((key, "Is this a right answer for the text?") for key in ("choice", "n_best", "topK")),
        ("Intent", "Is this the right intent for the text?"),
        ("Topics", "Is this among the right topics for the text?"),
    ],
)
def test_a_default_question_is_a_plain_sentence(layer, question):
    assert general_wording(layer, about_word=False).question == question


def test_researcher_and_participant_get_one_estimate_which_grows_with_length(tmp_path):
    (short,) = saved_study([run_offering("ab")], tmp_path / "s").parts
    (long,) = saved_study([run_offering(LONG_ANSWERS, "word " * 100)], tmp_path / "l").parts
    assert size_of(short.texts).seconds == 6 and size_of(long.texts).seconds > 90
    interview = Interview(study_screens(long), CLASSES, UnsavedJournal())
    assert interview.seconds_left() == pytest.approx(size_of(long.texts).seconds)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Use `f`:\n```py\nf(1)\n```\nDone.", ["`f`", "```py\nf(1)\n```"]),
        ("def f():\n    return 1", ["def f():\n    return 1"]),
        ("Cut off:\n```\nf(", ["```\nf("]),
        ("Mind these:\n  - one\n  - two", []),
    ],
)
def test_code_is_told_from_prose(text, code):
    stretches = stretches_of([text])
    assert [stretch.text for stretch in stretches if stretch.is_code] == code
    assert "".join(stretch.text for stretch in stretches) == text
