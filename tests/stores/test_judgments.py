import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.ratings.saved_ratings import find_rating, read_rating, save_rating
from aaf_desktop.stores.gold.judgment_forms import (
    judgments_beside,
    judgments_path,
    load_judgments,
    save_eagle_judgments,
    save_judgments_table,
)
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.stores.store import store_judgments
from aaf_desktop.trees.dataset import Dataset, block_of
from aaf_desktop.trees.gold.judgments import Judgment, Judgments, Verdict, subject, verdict_of
from tests.mutations import damaged
from tests.toy import TEXT, toy_run

FROZEN = Path(__file__).parents[1] / "frozen"
VERDICTS = {
    subject(0, "bass", "bass (fish)"): Verdict.CORRECT,
    subject(1, None, "music"): Verdict.RATHER_WRONG,
}


def test_judgments_of_format_version_1_open_whole():
    by_model = {about: Judgment(verdict, "unknown", True) for about, verdict in VERDICTS.items()}
    assert load_judgments(FROZEN / "judgments-1.json") == Judgments(
        {TEXT: by_model}, "A test.", True
    )


def test_a_rating_of_format_version_1_opens_and_is_found_by_name_once_saved():
    rating = read_rating(FROZEN / "rating-1.json")
    assert [(term.weight, term.function) for term in rating.terms] == [
        (1, "AVERAGE"),
        (0.25, "MAX"),
    ]
    save_rating(rating)
    assert find_rating(rating.name.upper()) == rating


words = st.text('aé=,"字', min_size=1, max_size=4)
subjects = st.builds(subject, st.integers(0, 3), st.none() | words, words)


@given(
    texts=st.dictionaries(words, st.dictionaries(subjects, st.sampled_from(Verdict), min_size=1))
)
def test_judgments_survive_our_file_and_a_table(tmp_path, texts):
    save_judgments(Judgments(texts), tmp_path / "gold")
    save_judgments_table(Judgments(texts), tmp_path / "gold.csv")
    for name in ("gold", "gold.csv"):
        loaded = load_judgments(tmp_path / name)
        assert {text: loaded.of(text) for text in loaded.by_text} == texts


@given(data=damaged((FROZEN / "judgments-1.json").read_bytes()))
def test_damaged_judgments_give_a_result_or_our_error(tmp_path, data):
    (tmp_path / "gold.json").write_bytes(data)
    with suppress(AafError):
        assert isinstance(load_judgments(tmp_path / "gold.json"), Judgments)


def test_a_table_names_layers_and_may_hold_values_that_were_never_offered(tmp_path):
    (tmp_path / "gold.csv").write_text(
        f"Text;Layer;Value;Class\n{TEXT};topics;travel;Rather correct"
    )
    gold = load_judgments(tmp_path / "gold.csv", [toy_run()])
    assert gold.of(TEXT) == {subject(1, None, "travel"): Verdict.RATHER_CORRECT}
    (tmp_path / "gold.csv").write_text(f"text,layer,value,class\n{TEXT},topic,a,wrong")
    with pytest.raises(AafError, match=r'line 2: there is no layer "topic". Did you mean "Topics"'):
        load_judgments(tmp_path / "gold.csv", [toy_run()])


def test_an_imported_label_holds_for_every_word_and_is_refused_for_another_text(tmp_path):
    save_eagle_judgments(VERDICTS, tmp_path / "a.eval.json")
    gold = load_judgments(tmp_path / "a.eval.json", [toy_run("a bat"), toy_run()])
    assert verdict_of(gold.of(TEXT), subject(0, "other", "bass (fish)")) == Verdict.CORRECT
    with pytest.raises(AafError, match="for another text"):
        load_judgments(tmp_path / "a.eval.json", [toy_run("a bat")])


@pytest.mark.parametrize("name", ["run.json.eval.json", "folder.eval.json"])
def test_eagles_two_layouts_are_found_beside_a_run_and_ours_wins(tmp_path, name):
    run = tmp_path / "folder" / "run.json"
    save_eagle_judgments(VERDICTS, run.with_name(name))
    wrong = {subject(1, None, "music"): Judgment(Verdict.WRONG, "person")}
    store_judgments(Dataset([block_of(toy_run(), run)]), {0: wrong})
    assert sorted(judgments_beside([(run, TEXT)]).of(TEXT).values()) == [-2, 2]


def test_judgments_for_a_sample_go_to_the_users_folder(home):
    assert judgments_path(SAMPLES / "language" / "a.json").is_relative_to(home)


def test_a_table_may_capitalise_a_value_and_rows_about_other_texts_are_pointed_out(
    tmp_path, caplog
):
    (tmp_path / "g.csv").write_text(
        f"text,layer,value,class\n{TEXT},topics,Food,yes\noops,topics,a,no"
    )
    assert list(load_judgments(tmp_path / "g.csv", [toy_run()]).of(TEXT)) == [
        subject(1, None, "food")
    ]
    assert 'no given run has, such as "oops" in line 3' in caplog.text


@pytest.mark.parametrize(
    ("damage", "place"),
    [
        ({"text": None}, "$.texts[1].text"),
        ({"id": ["u2"]}, "$.texts[1].id"),
        ({"judgments": None}, "$.texts[1].judgments"),
        ({"judgments": [{"layer": "N/A", "value": "a"}]}, "$.texts[1].judgments[0].layer"),
    ],
)
def test_a_damaged_file_names_the_text_and_the_field(tmp_path, damage, place):
    path = tmp_path / "judgments.json"
    save_judgments(Judgments({"first": VERDICTS, "second": VERDICTS}), path)
    document = json.loads(path.read_text("utf-8"))
    document["texts"][1] |= damage
    path.write_text(json.dumps(document), "utf-8")
    with pytest.raises(AafError) as refused:
        load_judgments(path)
    assert refused.value.place == place
