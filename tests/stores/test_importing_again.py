"""The stores' contract, continued: what a second import keeps, replaces and refuses."""

import json
import shutil
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import AafError, add_score, diagnose, import_hypotheses, open_dataset
from aaf_desktop.stores.aafset.dataset_file import DatasetFile
from aaf_desktop.stores.folder import dataset_folder
from aaf_desktop.stores.store import store_at, store_judgments
from aaf_desktop.trees.dataset import dataset_of
from aaf_desktop.trees.gold.judgments import Verdict, subject
from aaf_desktop.trees.text_ids import TextId
from tests.given import imported, tree_rows
from tests.stores.test_stores import BY_A_PERSON, FROZEN, OTHER, everything
from tests.toy import content


@pytest.fixture
def faults(reference):
    return reference / "faults" / "imports"


def lists(ids, value="x", **columns):
    """A text for each letter, whose right value is `value`."""
    return imported(
        [
            {"text_id": text_id, "value": offered, "correct": offered == value, **columns}
            for text_id in ids
            for offered in (value, "other")
        ]
    )


def records(file, *prompts):
    """A source without ids."""
    lines = (
        json.dumps({"hyps": [f"{prompt}!", "other"], "reference": f"{prompt}!", "prompt": prompt})
        for prompt in prompts
    )
    file.write_text("\n".join(lines))
    return file


def greedy(done):
    return done.json["greedy"]


def test_one_text_imported_again_leaves_a_line_per_text_right(aaf, store, faults):
    for source in ("order.csv", "order-again.csv"):
        assert aaf("import", faults / source, "-o", store.path).code == 0
        options = "--references", faults / "order.ref", "--metric", "wer", "--json"
        assert greedy(aaf("diagnose", store.path, *options)) == 0


def test_a_batchs_output_is_paired_with_lines_only_in_its_inputs_order(aaf, store, faults):
    source, texts = faults / "batch_shuffled.jsonl", faults / "batch_shuffled_input.jsonl"
    options = "--references", faults / "batch_shuffled.ref", "--json"
    assert greedy(aaf("diagnose", source, "--texts", texts, *options)) == 1
    aaf("import", source, "-o", store.path)
    for data in (source, store.path):
        assert "order" in aaf("diagnose", data, *options).err
        assert aaf("diagnose", data, *options).code == 2
    for further in (["--texts", texts], []):
        aaf("import", source, *further, "-o", store.path)
        assert greedy(aaf("diagnose", store.path, *options)) == 1


@pytest.mark.parametrize("together", [True, False])
def test_two_shards_without_ids_give_four_texts(aaf, store, faults, together):
    parts = [faults / "part1.jsonl", faults / "part2.jsonl"]
    for sources in [parts] if together else [parts[:1], parts[1:]]:
        saved = aaf("import", *sources, "-o", store.path, "--json").json
    assert [run["id"] for run in saved][-2:] == ["3", "4"]
    for data in ([store.path], parts):
        figures = aaf("diagnose", *data, "--json").json
        assert (figures["texts"], figures["greedy"], figures["best"]) == (4, 0.5, 1)


def test_python_reads_shards_as_one_source(tmp_path):
    parts = [records(tmp_path / "a.jsonl", "one", "two"), records(tmp_path / "b.jsonl", "three")]
    first = import_hypotheses(parts[0])
    for data in (parts, [first, parts[1]]):
        assert (open_dataset(data).ids, diagnose(data).greedy) == (["1", "2", "3"], 1)


def test_shards_that_share_a_text_are_refused(aaf, tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("text_id,value,correct\nu1,x,yes")
    by_words = records(tmp_path / "a.jsonl", "hi", "ho"), records(tmp_path / "b.jsonl", "ho", "hu")
    for sources, text in (((tmp_path / "a.csv", tmp_path / "b.csv"), "u1"), (by_words, "ho")):
        for command in (["diagnose"], ["import", "-o", tmp_path / "c.aafset"]):
            assert f'text "{text}" is in two of these files' in aaf(*command, *sources).err


def test_records_without_ids_are_known_by_their_words(store, tmp_path):
    store.add(import_hypotheses(records(tmp_path / "a.jsonl", "yes", "no", "yes")))
    store_judgments(store.load(), {1: {OTHER: BY_A_PERSON}})
    saved = store.add(import_hypotheses(records(tmp_path / "b.jsonl", "maybe", "no", *["yes"] * 3)))
    data = store.load()
    assert list(saved.ids) == ["4", "2", "1", "3", "5"]
    assert (data.ids, data.words) == (list("12345"), ["yes", "no", "yes", "maybe", "yes"])
    assert [run.provenance.text_id for run in data] == data.ids
    assert data.judgments.of(TextId("2")) == {OTHER: Verdict.CORRECT}
    assert list(data.right_values("4", data.layers[0])) == ["maybe!"]


def test_records_without_ids_or_words_are_refused_until_either_is_named(aaf, store, tmp_path):
    for name in "ab":
        record = {"hyps": ["x", "y"], "tag": name}
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(record))
    aaf("import", tmp_path / "a.jsonl", "-o", store.path)
    again = "import", tmp_path / "b.jsonl", "-o", store.path
    assert "neither ids nor words" in aaf(*again).err
    for field in ("text", "text_id"):
        assert aaf(*again, "--column", f"{field}=tag").code == 0
    assert store.load().ids == ["1", "2", "b"]


@pytest.mark.parametrize(
    ("sources", "order"),
    [
        (["cab", "a"], "cab"),
        (["cab", "bac"], "cab"),
        (["cab", "zya"], "cabzy"),
        (["cab", "czab"], "czab"),
        (["cab", "bzac"], "cabz"),
    ],
)
def test_texts_keep_their_order(store, sources, order):
    for ids in sources:
        store.add(lists(ids))
    assert (store.load().ids, store.load().order_is_reliable) == (list(order), True)


def test_converting_keeps_the_order_and_whether_it_is_reliable(aaf, tmp_path):
    lists("cab").save(tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "x", ignore=shutil.ignore_patterns("*.aafindex"))
    for first, expected in (("a", (list("cab"), True)), ("x", (list("abc"), False))):
        aaf("convert", tmp_path / first, tmp_path / f"{first}.aafset")
        aaf("convert", tmp_path / f"{first}.aafset", tmp_path / f"{first}2")
        data = open_dataset(tmp_path / f"{first}2")
        assert (data.ids, data.order_is_reliable) == expected


def test_a_folder_without_an_index_gets_its_order_from_the_whole_source(tmp_path):
    lists("cab").save(tmp_path)
    (tmp_path / "order.aafindex").unlink()
    lists("ca").save(tmp_path)
    assert not open_dataset(tmp_path).order_is_reliable
    lists("cab").save(tmp_path)
    assert (open_dataset(tmp_path).ids, open_dataset(tmp_path).order_is_reliable) == (
        list("cab"),
        True,
    )


def test_files_that_a_shell_has_sorted_are_in_no_reliable_order(tmp_path):
    files = lists("cab").save(tmp_path)
    assert [open_dataset(x).order_is_reliable for x in (files, sorted(files))] == [True, False]


def test_a_batch_that_ends_in_any_order_is_stored_in_its_inputs(store):
    runs, files = {run.provenance.text_id: run for run in lists("cab")}, dict.fromkeys("cab")
    for finished, expected in (("ba", (list("ab"), False)), ("c", (list("cab"), True))):
        for text_id in finished:
            if isinstance(store, DatasetFile):
                store.put_run(runs[text_id])
                files[text_id] = store.path
            else:
                stem = store.path / f"{text_id}.beam"
                files[text_id] = dataset_folder.save_run_as(runs[text_id], stem, [])
        store.put_in_order({(TextId(text_id), "beam"): file for text_id, file in files.items()})
        assert (store.load().ids, store.load().order_is_reliable) == expected


def test_explored_texts_stand_as_in_the_input_also_when_one_is_put_between(aaf, store, tmp_path):
    for ids in ("cb", "cab"):
        (tmp_path / "in.csv").write_text("id,text\n" + "".join(f"{n},bass {n}\n" for n in ids))
        options = "--pipeline", FROZEN.with_name("toy.yaml"), "-o", store.path
        assert aaf("explore", "-i", tmp_path / "in.csv", *options).code == 0
        assert (store.load().ids, store.load().order_is_reliable) == (list(ids), True)


def test_any_imports_leave_each_texts_latest_tree_in_its_first_place(store, tmp_path):
    numbers = count()

    @given(sources=st.lists(tree_rows(named=True), min_size=2, max_size=3), data=st.data())
    def check(sources, data):
        path, latest, order = tmp_path / f"{next(numbers)}{store.path.name}", {}, []
        for rows in sources:
            ids = dict(
                zip(["t0", "t1", "t2", "t3"], data.draw(st.permutations("abcd")), strict=True)
            )
            source = imported([row | {"text_id": ids[row["text_id"]]} for row in rows])
            source.save(path)
            stored = {(run.provenance.text_id, run.provenance.strategy): run for run in source}
            latest |= {key: content(run) for key, run in stored.items()}
            now = {
                (run.provenance.text_id, run.provenance.strategy): content(run)
                for run in open_dataset(path)
            }
            assert now == latest
            before, order = order, list(open_dataset(path).positions)
            assert [text for text in order if text in before] == before

    check()


def test_importing_every_other_text_again_does_not_break_up_the_blocks(tmp_path):
    ids = [f"u{number}" for number in range(50)]
    lists(ids).save(tmp_path / "a.aafset")
    lists(ids[::-2], "new", speaker="ann").save(tmp_path / "a.aafset")
    data = open_dataset(tmp_path / "a.aafset")
    assert (len(data.blocks), data.ids, data.column("speaker")) == (1, ids, ["", "ann"] * 25)
    assert [run.path(0).result for run in data] == [[["x"]], [["new"]]] * 25


def test_texts_that_the_source_lacks_stay_until_they_are_dropped(aaf, store, tmp_path):
    store.add(open_dataset(lists("abc"), references=dict.fromkeys("abc", "x")))
    store_judgments(store.load(), {0: {OTHER: BY_A_PERSON}})
    (tmp_path / "b.csv").write_text("text_id,value\nb,x")
    done = aaf("import", tmp_path / "b.csv", "-o", store.path)
    assert f"Kept 2 texts of {store.path.name} that the source lacks; --drop-missing" in done.err
    assert store.load().ids == list("abc")
    done = aaf("import", tmp_path / "b.csv", "-o", store.path, "--drop-missing")
    data = store.load()
    assert ("Dropped 2 texts" in done.err, data.ids, data.order_is_reliable) == (True, ["b"], True)
    assert list(data.references.layers["result"]) == ["b"]
    assert [data.judgments.of(TextId(n)) for n in "ac"] == [{OTHER: Verdict.CORRECT}, {}]


def test_a_text_with_a_suffix_is_still_replaced_when_its_namesake_is_dropped(store):
    store.add(lists("aA"))
    for _ in range(2):
        store.add(lists("A"), drop_missing=True)
    assert store.load().ids == ["A"]


def scores(dataset, name="length"):
    return {
        (run.provenance.text_id, label.value): label.scores.get(name)
        for run in dataset
        for label in run.layers[-1].offered.labels
    }


def add_lengths(path, dataset, *, reads_text):
    """Scores are added in a file, which is then converted."""
    file = DatasetFile(path.parent / "scored.aafset")
    file.add(dataset)
    add_score(file.path, lambda value: len(value), name="length")
    file.begin_score("result", "length", {"code": "1"}, keep=True, reads_text=reads_text)
    store_at(path).add(file.load())


@pytest.mark.parametrize("reads_text", [True, False])
def test_added_scores_stay_where_their_scorer_would_be_given_the_same(store, reads_text):
    table = "text_id,text,value,description\n1,hi,a,{}\n1,hi,{},\n2,{},dddd,\n3,hu,eeeee,"
    add_lengths(store.path, imported(table.format("old", "bb", "ho")), reads_text=reads_text)
    store.add(imported(table.format("old", "ccc", "other words")))
    assert scores(store.load()) == {
        ("1", "a"): 1,
        ("1", "ccc"): None,
        ("2", "dddd"): None if reads_text else 4,
        ("3", "eeeee"): 5,
    }
    store.add(imported(table.format("new", "ccc", "other words")))
    assert scores(store.load())["1", "a"] is None
    assert list(store.load().score_origins) == [("result", "length", {"code": "1"}, reads_text)]


def test_add_score_has_only_new_values_to_score_after_another_import(tmp_path):
    def length(value):
        return len(value)

    lists("ab").save(path := tmp_path / "a.aafset")
    add_score(path, length)
    lists("b", "new").save(path)
    added = add_score(path, length)
    assert (added.kept, added.scored) == (3, 1)


def test_a_sources_own_scores_go_with_it_and_go_first(store):
    add_lengths(store.path, imported("text_id,value,lm\n1,a,7\n1,bb,8"), reads_text=False)
    store.add(imported("text_id,value,length\n1,a,9\n1,bb,\n1,c,8"))
    assert list(scores(store.load()).values()) == [9, 2, 8]
    assert list(scores(store.load(), "lm").values()) == [None] * 3


def test_any_score_of_version_1_may_have_been_added_and_stays(tmp_path):
    copy = Path(shutil.copy(FROZEN / "dataset-1.aafset", tmp_path))
    table = "text_id,text,layer,id,parent,value\nAb,yes,step,1,,\nAb,yes,answer,,1,done"
    imported(table).save(copy)
    (label,) = open_dataset(copy)["Ab"].layers[0].offered.labels
    assert label.scores == {"lm": -1}


@pytest.mark.parametrize("as_runs", [False, True])
def test_another_scorer_can_begin_without_the_old_numbers(tmp_path, as_runs):
    file = DatasetFile(tmp_path / "a.aafset")
    file.add(dataset_of(lists("ab")) if as_runs else lists("ab"))
    assert file.scorer_of("result", "length") is None
    add_score(file.path, lambda value: len(value), name="length")
    file.begin_score("result", "length", {"code": "2"}, keep=False, reads_text=True)
    assert file.scorer_of("result", "length") == {"code": "2"}
    assert set(scores(file.load()).values()) == {None}


class Killed(BaseException):
    pass


def test_an_import_that_ends_at_any_rename_leaves_the_old_folder_or_the_new(tmp_path, monkeypatch):
    old, new = (open_dataset(lists("ab", v), references=dict.fromkeys("ab", v)) for v in "xy")
    rename, outcomes = Path.replace, []
    for last in count():
        old.save(folder := tmp_path / str(last))
        renames = count()

        def dying(source, target, renames=renames, last=last):
            if next(renames) == last:
                raise Killed
            return rename(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            try:
                new.save(folder)
                break
            except Killed:
                pass
        # A judgment that comes before any reader must not be overwritten by the rest.
        mine = {subject(0, None, "mine"): BY_A_PERSON}
        store_at(folder).update_judgments([], lambda held, x=mine: held.changed({TextId("z"): x}))
        data = open_dataset(folder)
        outcomes.append([everything(old), everything(new)].index(everything(data)))
        assert data.judgments.with_origins(TextId("z")) == mine
    assert outcomes == [0] * 5 + [1] * 5


def test_a_reader_that_an_import_overtakes_starts_again(tmp_path):
    lists("ab", "old").save(tmp_path)
    waiting = [lists("ab", "new")]

    def progress(message, *_):
        if message.startswith("Reading b.") and waiting:
            waiting.pop().save(tmp_path)

    assert everything(open_dataset(tmp_path, progress=progress)) == everything(lists("ab", "new"))


def test_an_unfinished_change_reaches_nothing_outside_its_folder(tmp_path):
    lists("a").save(tmp_path / "runs")
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "letter").write_text("mine")
    (tmp_path / "runs" / ".change").mkdir()
    (tmp_path / "runs" / ".change" / "new").symlink_to(tmp_path / "private")
    assert open_dataset(tmp_path / "runs").ids == ["a"]
    assert (tmp_path / "private" / "letter").exists()


def test_a_damaged_index_is_named(tmp_path):
    lists("ab").save(tmp_path)
    (tmp_path / "order.aafindex").write_text('{"format": "aaf-index", "version": 1, "runs": 3}')
    with pytest.raises(AafError, match=r"order\.aafindex"):
        open_dataset(tmp_path)
