"""One contract for both stores, the folder and the SQLite file."""

import math
import multiprocessing
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given

from aaf_desktop import AafError, diagnose, open_dataset, rated_paths, score_run
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.stores.aafset.database import is_dataset_file, transaction
from aaf_desktop.stores.store import store_at, store_judgments
from aaf_desktop.trees.dataset import dataset_of
from aaf_desktop.trees.gold.judgments import Judgment, Verdict, key_of, subject
from benchmarks.dataset_kills import flipped, kill_writers
from tests.given import imported
from tests.mutations import damaged
from tests.toy import content, toy_run

LISTS = """
text_id,text,layer,id,parent,value,confidence,lm,final,correct,speaker,description,word
aB,yes,step,1,,four,0.4,-1,,2,ann,A number,
aB,yes,step,2,,five,0.6,-2,,no,ann,,
aB,yes,step,3,,six,0.1,-2,no,,ann,,
aB,yes,answer,,1,done,0.9,-3,,yes,ann,,
aB,yes,answer,,2,done,0.5,-4,,no,ann,,
Ab,yes,step,1,,,1,-1,,,bob,,
Ab,yes,answer,,1,done,1,,,no,bob,,
c,,step,,,x,1,-5,,,bob,,
c,,answer,,,y,1,-6,,yes,bob,,word
"""
ONE = "text_id,text,layer,value,confidence,correct\n1,{},asr,{},0.6,yes\n1,,asr,other,0.4,no"
OTHER = subject(0, None, "other")
FROZEN = Path(__file__).parents[1] / "frozen"
BY_A_PERSON = Judgment(Verdict.CORRECT, "person")


def sample():
    return open_dataset(imported(LISTS), references={"Ab": ["done", "over"]})


def everything(dataset):
    return {
        run.provenance.text_id: (
            content(run),
            run.columns,
            run.provenance,
            [list(rated_paths(run, name)) for name in (None, "ADD-MIN")],
            [label.extra for layer in run.layers for label in layer.offered.labels],
            dataset.judgments.with_origins(key_of(run)),
            dataset.verdicts(run),
        )
        for run in dataset
    }


def test_what_is_added_comes_back_whole(store):
    paths = store.add(sample()).files
    assert all(path.is_file() for path in paths)
    assert everything(store.load()) == everything(sample())
    stored, given = (diagnose(data, by="speaker").data() for data in (store.path, sample()))
    assert json_bytes(stored) == json_bytes(given)


def test_converting_there_and_back_loses_nothing(aaf, tmp_path):
    store_at(tmp_path / "a").add(sample())
    store_at(tmp_path / "a").add(dataset_of([toy_run()]))
    assert aaf("convert", tmp_path / "a", tmp_path / "b.aafset").code == 0
    assert aaf("convert", tmp_path / "b.aafset", tmp_path / "c").code == 0
    assert everything(open_dataset(tmp_path / "c")) == everything(open_dataset(tmp_path / "a"))


def test_runs_of_one_text_and_strategy_that_come_together_all_stay(store):
    store.add(dataset_of([toy_run(), toy_run()]))
    assert len(store.load()) == 2


def test_ids_that_differ_by_case_get_files_that_no_disk_confuses(tmp_path):
    store = store_at(tmp_path / "runs")
    names = [path.name for path in store.add(sample()).files]
    assert (names[0], len({name.casefold() for name in names})) == ("aB.imported.json", 3)
    assert [path.name for path in store.add(sample().take([1])).files] == names[1:2]


def test_a_corrected_table_replaces_its_labels_but_not_a_persons(store):
    store.add(imported(ONE.format("hi", "greeting")))
    store_judgments(store.load(), {0: {OTHER: BY_A_PERSON}})
    store.add(imported(ONE.format("hi", "greet")))
    data = store.load()
    assert {
        about.value: own.made_by
        for about, own in data.judgments.with_origins(key_of(data[0])).items()
    } == {
        "greet": "import",
        "other": "person",
    }
    assert data.verdicts(data[0])[OTHER] == Verdict.CORRECT


def test_labels_that_version_1_imported_are_replaced_too(tmp_path):
    (tmp_path / "judgments.json").write_text(
        '{"format": "aaf-judgments", "version": 1, "origin": "Labels come from the '
        '\\"correct\\" column of the imported table.", '
        '"texts": [{"text": "hi", "judgments": [{"layer": 0, "word": null, "value": '
        '"greeting", "class": "CORRECT"}]}]}'
    )
    data = imported(ONE.format("hi", "greet"))
    store_at(tmp_path).add(data)
    assert score_run(data[0], tmp_path / "judgments.json")[0].f1[0] == 1


def test_a_text_that_takes_anothers_id_is_named_and_inherits_no_gold(store, caplog):
    store.add(open_dataset(imported(ONE.format("monday", "a")), references={"1": "a"}))
    store_judgments(store.load(), {0: {OTHER: BY_A_PERSON}})
    store.add(imported(ONE.format("tuesday", "b")))
    data = store.load()
    assert 'The words differ: 1 was "monday"' in caplog.text
    assert (data.words, data.verdicts(data[0])[OTHER]) == (["tuesday"], Verdict.WRONG)
    assert (data.judgments.of("monday"), data.right_values("1", "asr")) == (
        {OTHER: Verdict.CORRECT},
        None,
    )


def test_replacing_one_text_leaves_the_others(store):
    store.add(sample())
    store.add(
        imported("text_id,text,layer,id,parent,value\nAb,yes,step,1,,new\nAb,yes,answer,,1,end")
    )
    after, before = everything(store.load()), everything(sample())
    assert [after[name] == before[name] for name in ("aB", "Ab", "c")] == [True, False, True]
    assert len(store.load()) == 3


def test_undoing_a_judgment_restores_the_label_with_its_origin(store):
    store.add(imported(ONE.format("hi", "a")))
    data, new = store.load(), subject(0, None, "new")
    undoing = store_judgments(data, {0: {OTHER: BY_A_PERSON, new: BY_A_PERSON}})
    assert store.load().verdicts(data[0])[OTHER] == Verdict.CORRECT
    store_judgments(data, undoing)
    assert store.load().judgments.by_text == data.judgments.by_text


def test_undoing_a_texts_only_judgment_leaves_it_unjudged(store):
    store.add(imported("text_id,value\n1,other"))
    undoing = store_judgments(store.load(), {0: {OTHER: BY_A_PERSON}})
    store_judgments(store.load(), undoing)
    assert not store.load().judgments


def test_a_corrected_reference_replaces_the_earlier_one(store):
    for reference in ("a", "other"):
        store.add(open_dataset(imported("text_id,value\n1,other"), references={"1": reference}))
    assert store.load().right_values("1", "result") == {"other": 1}


def test_a_persons_judgment_holds_under_every_parent_that_an_import_labels(store):
    table = "text_id,id,parent,value,correct\n1,a,,a,\n1,b,,b,\n1,,a,end,{}\n1,,b,end,{}"
    end = subject(1, None, "end")
    store.add(imported(table.format("", "")))
    store_judgments(store.load(), {0: {end: BY_A_PERSON}})
    store.add(imported(table.format("no", "yes")))
    data = store.load()
    assert data.verdicts(data[0]) == {end: Verdict.CORRECT}


def judge_and_add(path, writer):
    store = store_at(path)
    for number in range(15):
        store_judgments(store.load(), {0: {subject(0, None, f"{writer}{number}"): BY_A_PERSON}})
        store.add(imported(f"text_id,layer,value,correct\nz{writer}{number},asr,v,yes"))


def test_processes_that_write_at_once_lose_nothing(store):
    store.add(imported(ONE.format("hi", "a")))
    context = multiprocessing.get_context("spawn")
    writers = [context.Process(target=judge_and_add, args=(store.path, name)) for name in "xyz"]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    data = store.load()
    assert ([writer.exitcode for writer in writers], len(data), len(data.judgments)) == (
        [0] * 3,
        46,
        2 + 90,
    )


def test_a_bad_source_leaves_the_data_set_as_it_was(aaf, store, tmp_path):
    store.add(sample())
    (tmp_path / "bad.csv").write_text("text_id,value,confidence\naB,x,1\naB,y,high\n")
    done = aaf("import", tmp_path / "bad.csv", "-o", store.path)
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert 'bad.csv, line 3, column "confidence": "high" is not a number' in done.err
    assert everything(store.load()) == everything(sample())


def test_a_draft_that_a_killed_writer_left_is_removed(tmp_path):
    draft = tmp_path / ".u1.imported.json.0123abcd.part"
    draft.write_text("{")
    os.utime(draft, (0, 0))
    store_at(tmp_path).add(sample())
    assert not draft.exists()


def test_a_later_version_and_another_database_are_refused(tmp_path):
    store_at(tmp_path / "a.aafset").add(sample())
    for name, statement, message in (
        ("a.aafset", "PRAGMA user_version = 99", "has format version 99"),
        ("b.aafset", "CREATE TABLE pets (name)", "a database, but not a data set"),
    ):
        with closing(sqlite3.connect(tmp_path / name)) as base:
            base.execute(statement)
        with pytest.raises(AafError, match=message):
            open_dataset(tmp_path / name)


def test_a_damaged_file_gives_figures_or_our_error(tmp_path):
    store_at(tmp_path / "a.aafset").add(sample())

    @given(data=damaged((tmp_path / "a.aafset").read_bytes()))
    def check(data):
        (tmp_path / "b.aafset").write_bytes(data)
        try:
            assert diagnose(tmp_path / "b.aafset").texts
        except AafError as error:
            assert error.cause

    check()


@pytest.mark.parametrize("name", ["dataset-1.aafset", "dataset-2.aafset", "folder-2", "folder-3"])
def test_the_frozen_data_sets_open_whole(name):
    """folder-2 has references of version 1. folder-3 has those of version 2, and an index."""
    data = open_dataset(FROZEN / name)
    run = data["aB"]
    assert [(p.result, round(p.rating, 3)) for p in rated_paths(run, "lm")] == [
        ([["four"], ["done"]], -4),
        ([["five"], ["done"]], -6),
        ([["six"], []], -math.inf),
    ]
    assert (run.columns, run.root.sets[0].hypotheses[0].description) == (
        {"speaker": "ann"},
        "A number",
    )
    judgments = data.judgments.with_origins(key_of(run))
    assert judgments[subject(0, None, "four")] == Judgment(Verdict.CORRECT, "import", False, 2)
    assert judgments[subject(1, None, "done", ["five"])].verdict == Verdict.WRONG
    assert judgments[OTHER] == BY_A_PERSON
    assert list(data.right_values("Ab", "answer")) == ["done", "over"]
    assert (data["c"].path(0).result, data["c"].path(0).entries[1].sets[0].word) == (
        [["x"], ["y"]],
        "word",
    )


@pytest.mark.parametrize("work", ["import", "import again", "judge"])
def test_a_killed_writer_loses_nothing_that_it_had_saved_and_leaves_no_draft(store, work):
    assert len(list(kill_writers(work, store.path, kills=2))) == 2


@pytest.mark.parametrize("name", ["dataset-2.aafset", "folder-3"])
def test_the_frozen_data_sets_know_their_order_and_their_scorers(name):
    data = open_dataset(FROZEN / name)
    assert (data.ids, data.order_is_reliable) == (["c", "aB", "Ab"], True)
    assert list(data.score_origins) == [("answer", "length", {"code": "1"}, False)]


def test_version_1_opens_read_only_and_is_upgraded_only_by_a_change(tmp_path):
    copy = Path(shutil.copy(FROZEN / "dataset-1.aafset", tmp_path))
    copy.chmod(0o444)
    before = everything(open_dataset(copy))
    with pytest.raises(AafError, match="read-only"):
        sample().save(copy)
    assert copy.read_bytes() == (FROZEN / "dataset-1.aafset").read_bytes()
    copy.chmod(0o644)
    imported("text_id,value\nnew,x").save(copy)
    assert everything(open_dataset(copy).take(range(3))) == before
    with closing(sqlite3.connect(copy)) as base:
        assert base.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_changed_bit_in_a_reference_is_noticed(store):
    store.add(open_dataset(imported("text_id,value\nu1,x"), references={"u1": "the right one"}))
    file = store.path if store.path.is_file() else store.path / "references.aafgold"
    whole = file.read_bytes()
    start = whole.index(b"the right one")
    for bit in range(start * 8, (start + len("the right one")) * 8):
        file.write_bytes(flipped(whole, bit))
        with pytest.raises(AafError):
            store.load()


def test_references_that_were_edited_open_once_their_checksum_is_removed(tmp_path):
    open_dataset(imported("text_id,value\nu1,x"), references={"u1": "old"}).save(tmp_path)
    file = tmp_path / "references.aafgold"
    lines = file.read_text().replace("old", "new").splitlines()
    file.write_text("\n".join(lines))
    with pytest.raises(AafError, match='remove its line "checksum"'):
        open_dataset(tmp_path)
    file.write_text("\n".join(line for line in lines if "checksum" not in line))
    assert open_dataset(tmp_path).right_values("u1", "result") == {"new": 1}


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM records WHERE kind = 'references'",
        "UPDATE records SET key = '#c' WHERE key = '#Ab'",
        "UPDATE records SET json = replace(json, 'WRONG', 'CORRECT')",
        "DELETE FROM blocks WHERE number = 1",
    ],
)
def test_gold_or_runs_that_have_changed_or_gone_are_noticed(tmp_path, damage):
    sample().save(tmp_path / "a.aafset")
    with closing(sqlite3.connect(tmp_path / "a.aafset")) as base, base:
        base.execute(damage)
    with pytest.raises(AafError, match="the data set is damaged"):
        open_dataset(tmp_path / "a.aafset")


def test_looking_at_a_file_leaves_this_process_its_lock(tmp_path):
    sample().save(path := tmp_path / "a.aafset")
    write = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"
    with transaction(path, writes=True):
        assert is_dataset_file(path)
        other = subprocess.run(
            [sys.executable, "-c", write, path], capture_output=True, check=False
        )
    assert b"database is locked" in other.stderr


@pytest.mark.parametrize("name", ["aB.imported.json", "judgments.json"])
def test_a_folder_with_a_read_only_file_stays_as_it_was(tmp_path, name):
    sample().save(tmp_path)
    (tmp_path / name).chmod(0o444)
    with pytest.raises(AafError, match=f"{name}: this file is read-only"):
        imported(LISTS.replace("four", "seven").replace("c,,step,,,x", "c,,step,,,z")).save(
            tmp_path
        )
    assert everything(open_dataset(tmp_path)) == everything(sample())
