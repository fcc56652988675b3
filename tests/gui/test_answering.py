import pytest

from aaf_desktop import diagnose, learn, open_dataset
from aaf_desktop.gui.next_steps.learning import LearnDialog
from aaf_desktop.ratings.saved_ratings import find_rating
from aaf_desktop.stores.aafset.dataset_file import DatasetFile
from tests.gui.commands_data import listed
from tests.gui.driving import click, front, press, settle
from tests.lists import sure_lists, write_lists, write_references


@pytest.fixture
def files(tmp_path):
    texts, right = sure_lists(200)
    speakers = {key: key for key in texts}
    references = write_references(tmp_path / "references.csv", "speech", right, speakers)
    return write_lists(tmp_path / "lists.csv", texts), references


def show(window, data, tmp_path, rating=None):
    DatasetFile(tmp_path / "data.aafset").add(data)
    window.commands.open_paths([tmp_path / "data.aafset"])
    settle(window)
    if rating:
        window.workspace.set_rating(rating)
        settle(window)


def test_a_rating_learnt_for_an_accuracy_gets_its_card_and_its_errors(window, files, tmp_path):
    show(window, open_dataset(files[0], references=files[1]), tmp_path)
    card = window.run_page.overview.answers
    assert not card.isVisible()
    click(window.run_page.overview.learn)
    settle(window)
    form = front(window.findChild(LearnDialog))
    form.abstains.setFocus()
    press(form, "Space")
    form.accuracy.setValue(75)
    click(form.go)
    settle(window)
    click(form.use)
    settle(window)
    diagnosis = diagnose(tmp_path / "data.aafset", rating="learned")
    assert diagnosis.data()["answered"]["target"] == 0.75
    assert card.isVisible() and f"{100 * diagnosis.answered.share:.1f}" in card.note.text()
    assert [line.name for line in card.chart.lines] == ["chosen", "greedy"]
    click(card.chart.buttons[4])
    surest = sorted(diagnosis.rows, key=lambda row: -row["probability"])[:100]
    assert set(listed(window)) == {
        x["text_id"] for x in surest if x["chosen_value"] != x["reference"]
    }


def test_texts_without_gold_are_listed_with_the_least_sure_first(window, files, tmp_path):
    texts = {key: [("yes", p), ("no", 1 - p)] for key, p in {"a": 0.9, "b": 0.6, "c": 0.75}.items()}
    new = open_dataset(write_lists(tmp_path / "new.csv", texts))
    show(window, new, tmp_path, learn(*files).rating)
    click(window.run_page.overview.least_sure)
    settle(window)
    assert listed(window) == ["b", "c", "a"] and window.workspace.row == 1
    window.workspace.set_rating(find_rating("JOINT"))
    settle(window)
    assert listed(window) == ["a", "b", "c"]
