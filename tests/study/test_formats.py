import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import normal
from aaf_desktop.files.json_files import read_json
from aaf_desktop.files.own_files import own_kind
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.stores.gold.judgment_forms import load_judgments
from aaf_desktop.study.asking.journal import UnsavedJournal, read_journal
from aaf_desktop.study.asking.participation import hand_in, journal_path, results_of, take_part
from aaf_desktop.study.material import OfferedValue, RivalValues, StudyText, groups_of
from aaf_desktop.study.merging.gathering import gather, read_answers
from aaf_desktop.study.merging.merged_gold import Merger
from aaf_desktop.study.merging.quality import records_of
from aaf_desktop.study.results import results_from, save_results
from aaf_desktop.study.study_file import Study, load_study, save_study
from aaf_desktop.trees.gold.judgments import Judgment, Verdict
from aaf_desktop.trees.text_ids import TextId
from tests.mutations import SAVED_AS, damaged

FROZEN = Path(__file__).parents[1] / "frozen"
STUDY, RESULTS = FROZEN / "study-1.aafstudy", FROZEN / "results-1.aafresults"
KEY, JOURNAL = FROZEN / "key-1.aafkey", FROZEN / "journal-1.jsonl"


def test_files_of_version_1_still_open_and_fit_together():
    study = load_study(STUDY)
    assert results_of(study, read_journal(JOURNAL)) == results_from(read_json(RESULTS))
    gathered = read_answers([RESULTS, KEY])
    conduct = records_of(gathered)[0]
    assert (conduct.answered, conduct.skipped, conduct.bulk, conduct.median_seconds) == (4, 1, 2, 2)
    assert Judgment(Verdict.RATHER_CORRECT, "unknown", True) in gathered.key.preclassified.values()


def test_files_are_known_by_content_whatever_their_name(tmp_path):
    for source, kind in ((STUDY, "study"), (RESULTS, "results")):
        (tmp_path / "file.json").write_bytes(source.read_bytes())
        assert own_kind(tmp_path / "file.json") == kind


@pytest.mark.parametrize("way", SAVED_AS)
def test_files_open_however_they_were_saved_again(tmp_path, way):
    for source in (STUDY, RESULTS):
        (tmp_path / source.name).write_bytes(SAVED_AS[way](source.read_text("utf-8")))
    assert load_study(tmp_path / STUDY.name) == load_study(STUDY)
    again, clean = (read_answers([path]).participants[0] for path in (tmp_path, RESULTS))
    assert again.replies == clean.replies


words = st.text(min_size=1, max_size=12).map(normal)


@given(words, words.filter(str.split), st.lists(words, min_size=1, max_size=4, unique=True))
def test_any_text_survives_the_way_out_and_back(tmp_path, text, participant, values):
    rivals = RivalValues(0, tuple(OfferedValue(value, text) for value in values), word=text)
    study = Study(repr((text, values)), text, (StudyText(text, (text,), (rivals,)),), consent=text)
    save_study(study, tmp_path / "study")
    assert load_study(tmp_path / "study") == study
    interview = take_part(study, participant, {})
    interview.finish_screen()
    interview.journal.close()
    results = results_of(study, interview.state)
    save_results(results, tmp_path / "results")
    assert results_from(read_json(tmp_path / "results")) == results
    assert [reply.verdict for _, reply in results.replies()] == [Verdict.WRONG] * len(values)


@given(damaged(STUDY.read_bytes()))
def test_a_damaged_study_opens_or_gives_our_error(tmp_path, data):
    (tmp_path / "s").write_bytes(data)
    try:
        study = load_study(tmp_path / "s")
    except AafError as error:
        assert error.file == str(tmp_path / "s")
    else:
        assert groups_of(study.texts, study.prompts)


@given(damaged(RESULTS.read_bytes()) | damaged(KEY.read_bytes()))
def test_damaged_results_and_keys_merge_or_give_our_error(tmp_path, data):
    (tmp_path / "r").write_bytes(data)
    gathered, errors = gather([tmp_path / "r"])
    assert len(gathered.files) + len(errors) == 1
    assert len(records_of(gathered)) <= 1 and len(Merger.of(gathered).gold({})) < 20


@pytest.mark.parametrize("change", [{"layer": 7}, {"layer": -1}, {"span": [3, 900]}])
def test_a_set_outside_its_text_is_refused(tmp_path, change):
    document = read_json(STUDY)
    document["texts"][0]["sets"][0] |= change
    (tmp_path / "s").write_text(json.dumps(document))
    with pytest.raises(AafError, match="text 1"):
        load_study(tmp_path / "s")


def test_names_in_a_study_never_steer_where_files_go(tmp_path, home):
    study = replace(load_study(STUDY), id="../../x", title="../..\\y")
    results = replace(results_from(read_json(RESULTS)), study=study.id, title=study.title)
    assert journal_path(study, "../../z").resolve().parents[1] == home.resolve() / "journals"
    assert (
        hand_in(replace(results, participant="../z"), tmp_path / "s", UnsavedJournal()).parent
        == tmp_path
    )


def test_results_avoid_shipped_and_unwritable_folders(tmp_path, home):
    (tmp_path / "file").touch()
    for study_path in (SAMPLES / "sample.aafstudy", tmp_path / "file" / "s.aafstudy"):
        assert (
            hand_in(results_from(read_json(RESULTS)), study_path, UnsavedJournal()).parent
            == home / "results"
        )


def test_files_of_version_2_keep_ids_steps_media_shares_origins_and_coverage():
    study = load_study(FROZEN / "study-2.aafstudy")
    (text,) = study.texts
    assert (text.id, text.media[0].content(), study.ending) == ("a", b"RIFF", "-person2")
    gathered = read_answers([FROZEN / "results-2.aafresults", FROZEN / "key-2.aafkey"])
    assert list(gathered.participants[0].replies) == list(text.asked())
    gold = load_judgments(FROZEN / "judgments-2-coverage.json")
    assert gold.by_text == Merger.of(gathered).gold({}).by_text
    ends = {s.after: own for s, own in gold.with_origins(text.key).items() if s.value == "end"}
    assert ends == {("left",): (-2, "study", False, None), ("right",): (2, "import", True, 3.0)}
    assert gold.coverage == study.coverage and gold.coverage.has_text(TextId("b"))
    assert (gold.coverage.asked, gold.coverage.ratings) == ("decisive", ("JOINT",))
