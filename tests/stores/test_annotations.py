import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from aaf_desktop import open_dataset
from aaf_desktop.api.converting import convert_data
from aaf_desktop.basics.errors import AafError
from aaf_desktop.stores.store import store_annotations, store_at
from aaf_desktop.trees.annotations import AnnotationChange, Correction, Note, Tag
from aaf_desktop.trees.gold.corrections import original_values
from aaf_desktop.trees.gold.judgments import subject
from aaf_desktop.trees.text_ids import TextId

FROZEN = Path(__file__).parents[1] / "frozen"
WRITTEN = [
    Tag("misheard"),
    Tag("odd", subject(0, None, "cat")),
    Note("wind\nand «rain»"),
    Note("too quiet", subject(0, None, "cat"), author="P1"),
    Correction("word", {"cap": 1.0}, {"cut": 1.0}, "the data set"),
]
CHANGE = AnnotationChange(
    added={TextId("a", "first"): WRITTEN}, names_after=("odd", "unused", "misheard")
)


def source(texts=None, right="cut"):
    texts = texts or {"a": "first", "b": "second"}
    rows = [
        {"text_id": text_id, "text": words, "layer": "word", "value": value}
        for text_id, words in texts.items()
        for value in ("cat", "cap")
    ]
    return open_dataset(rows, references=dict.fromkeys(texts, right))


def assert_whole(dataset, original="cut"):
    assert list(dataset.annotations.of("a")) == WRITTEN
    assert list(dataset.annotations.tagged) == ["odd", "unused", "misheard"]
    right = dataset.references.of("word", "a")
    assert (right, original_values(right)) == ({"cap": 1}, {original: 1})
    assert dataset.references.of("word", "b") == {original: 1}


@pytest.fixture
def annotated(store):
    store.add(source())
    store.annotate(CHANGE)
    return store


def test_annotations_come_back_and_undoing_leaves_the_original_reference(annotated):
    assert_whole(annotated.load())
    annotated.annotate(CHANGE.undoing)
    dataset = annotated.load()
    assert not dataset.annotations and dataset.references.of("word", "a") == {"cut": 1}


def test_a_correction_outlasts_an_import_of_other_references(annotated):
    annotated.add(source(right="cot"))
    assert_whole(annotated.load(), original="cot")


def test_a_dropped_text_gets_its_annotations_back(annotated):
    annotated.add(source({"b": "second"}), drop_missing=True)
    annotated.add(source())
    assert_whole(annotated.load())


def test_annotations_stay_with_their_words_when_the_id_passes_to_others(annotated):
    annotated.add(source({"a": "something else"}))
    dataset = annotated.load()
    assert not dataset.annotations.of("a") and dataset.references.of("word", "a") == {"cut": 1}
    annotated.add(source({"c": "first"}))
    assert list(annotated.load().annotations.of("c")) == WRITTEN


def test_annotations_that_follow_their_words_join_those_that_are_there(annotated):
    annotated.add(source({"c": "first"}))
    annotated.annotate(AnnotationChange(added={TextId("c", "first"): [Tag("own")]}))
    annotated.add(source({"a": "something else", "c": "first"}))
    assert list(annotated.load().annotations.of("c")) == [Tag("own"), *WRITTEN]


@pytest.mark.parametrize("name", ["copy", "copy.aafset"])
def test_converting_keeps_annotations_and_the_original_beneath_a_correction(
    annotated, tmp_path, name
):
    for _ in range(2):
        convert_data(annotated.path, tmp_path / name)
        assert_whole(open_dataset(tmp_path / name))


def test_two_windows_do_not_overwrite_each_others_tags(store):
    store.add(source())
    first, second = store.load(), store.load()
    for dataset, name in ((first, "x"), (second, "y")):
        change = AnnotationChange(added={TextId("a"): [Tag(name)]}, names_after=(name,))
        store_annotations(dataset, change)
    assert store.load().annotations.tagged == {"x": ["a"], "y": ["a"]}


def test_a_kill_loses_no_tag_that_was_saved(store):
    store.add(source())
    script = """if True:
        import itertools, pathlib, sys
        from aaf_desktop.stores.store import store_at
        from aaf_desktop.trees.annotations import AnnotationChange, Tag
        from aaf_desktop.trees.text_ids import TextId
        for number in itertools.count():
            change = AnnotationChange(added={TextId("a"): [Tag(str(number))]})
            store_at(pathlib.Path(sys.argv[1])).annotate(change)
            print(number, flush=True)
    """
    command = [sys.executable, "-c", script, store.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as tagging:
        saved = [tagging.stdout.readline() for _ in range(25)]
        tagging.kill()
        saved += tagging.stdout.readlines()
    assert set(map(str.strip, saved)) <= set(store.load().annotations.of("a").tag_names)


def test_a_damaged_file_of_annotations_is_named_and_not_written_over(tmp_path):
    store = store_at(tmp_path / "runs")
    store.add(source())
    (file := tmp_path / "runs" / "annotations.aafnotes").write_text('{"format": "aaf-annot')
    for attempt in (store.load, lambda: store.annotate(CHANGE), lambda: store.add(source())):
        with pytest.raises(AafError, match=r"annotations\.aafnotes"):
            attempt()
    assert file.read_text() == '{"format": "aaf-annot'


def test_the_frozen_annotations_open_whole(tmp_path):
    assert_whole(open_dataset(FROZEN / "dataset-2-annotated.aafset"))
    source().save(tmp_path / "runs")
    shutil.copy(FROZEN / "annotations-1.aafnotes", tmp_path / "runs" / "annotations.aafnotes")
    assert_whole(open_dataset(tmp_path / "runs"))
