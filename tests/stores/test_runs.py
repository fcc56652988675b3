import gzip
import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import open_dataset, rated_paths
from aaf_desktop.basics import limits
from aaf_desktop.basics.errors import AafError, Cancelled
from aaf_desktop.basics.words import normal
from aaf_desktop.ratings.layer_ratings import STANDARD
from aaf_desktop.stores.runs import eagle_reader, run_files
from aaf_desktop.stores.runs.run_files import find_runs, load_run, run_file_name, save_run
from aaf_desktop.stores.store import store_at
from aaf_desktop.trees.builder import RunBuilder
from aaf_desktop.trees.dataset import dataset_of
from aaf_desktop.trees.hypothesis import FrozenScores, Hypothesis, HypothesisSet
from aaf_desktop.views.tree.branch_order import prepared_tree
from aaf_desktop.views.tree.explain import what_happened
from aaf_desktop.views.tree.rated_run import rate_run
from tests.mutations import SAVED_AS, damaged
from tests.toy import content, toy_run

FROZEN = Path(__file__).parents[1] / "frozen"


def through_both_formats(source, folder):
    save_run(load_run(source), folder / "between.aaf")
    save_run(load_run(folder / "between.aaf"), folder / "back.json")
    return folder / "back.json"


def use(run):
    """Everything that the window does with a run it has opened."""
    for rating in STANDARD:
        list(rated_paths(run, rating, 2))
    tree = prepared_tree(rate_run(run, STANDARD[0]))
    return [what_happened(tree, None), *map(tree.labels, tree.branches(0))]


def without_ours(value):
    if isinstance(value, dict):
        return {key: without_ours(item) for key, item in value.items() if key != "aaf"}
    return [without_ours(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", ["test-explore", "test-explore-no-hyp", "edge"])
def test_an_eagle_file_comes_back_whole(reference, tmp_path, name):
    source = reference / "eagle" / f"{name}.json"
    back = json.loads(through_both_formats(source, tmp_path).read_bytes())
    assert without_ours(back) == json.loads(source.read_bytes())


def test_every_variant_opens_except_the_truncated_one(reference, tmp_path):
    clean = content(load_run(reference / "eagle" / "test-explore.json"))
    for path in sorted((reference / "eagle" / "variants").iterdir()):
        if path.stem == "truncated":
            with pytest.raises(AafError, match=r"truncated.json, line 1249, .*cut short"):
                load_run(path)
            continue
        run = load_run(path)
        assert use(run)
        assert run.layers[0].title == "WikiWSD"
        assert [own.word for own in run.root.sets] == ["beer", "table"]
        assert content(load_run(through_both_formats(path, tmp_path))) == content(run)
        if path.stem in ("dialect-2020", "dialect-fig610"):
            assert [r.result for r in rated_paths(run)] == [
                r.result for r in rated_paths(load_run(reference / "eagle" / "test-explore.json"))
            ]
            assert run.text == clean[0]


def test_a_baseline_is_recognised_by_its_content(reference):
    run = load_run(reference / "eagle" / "test-explore-no-hyp.json")
    assert run.is_baseline
    assert [len(values) for values in run.path(0).result] == [2, 3, 5]
    assert not toy_run(preset="none").is_baseline


@pytest.mark.parametrize("name", ["run-1.json", "run-1.aaf"])
def test_a_run_of_format_version_1_opens_whole(name):
    run = load_run(FROZEN / name)
    places = "name='Places', word=None, span=None, only_one="  # only one was right then
    assert repr(content(run)) == repr(content(toy_run())).replace(f"{places}False", f"{places}True")
    assert (run.provenance.text_id, run.provenance.strategy) == ("frozen", "full")


@pytest.mark.parametrize("suffix", [".json", ".aaf"])
def test_runs_of_format_version_3_open_whole(suffix):
    run = load_run(FROZEN / f"run-3{suffix}")
    assert [path.result for path in run.paths] == [[["short"], [], []], [["long"], ["a"], ["b"]]]
    assert run.tree.steps.tolist() == [-2, -1, -0.5, -3] and run.tree.greedy.tolist() == [0]
    assert (run.choosable.tolist(), run.columns) == ([False, True], {"speaker": "ann"})
    failed = load_run(FROZEN / f"run-3-failed{suffix}").tree
    assert failed.failed[0] and failed.reason_of_failure(0) == "the request failed"


texts = st.text(max_size=6).map(normal)
hypotheses = st.builds(
    Hypothesis,
    texts,
    st.floats(),
    texts,
    texts,
    st.none() | st.just(FrozenScores(reward=0.5)),
    st.none() | st.integers(0, 9),
    st.booleans(),
)
some_sets = st.lists(
    st.builds(
        HypothesisSet,
        st.lists(hypotheses, max_size=3).map(tuple),
        texts,
        st.none() | texts,
        st.none() | st.just((0, 1)),
        st.booleans(),
    ),
    max_size=2,
)


@st.composite
def any_run(draw):
    builder = RunBuilder(draw(texts))
    layers = [builder.add_layer(f"layer {depth}") for depth in range(3)]

    def grow(depth, parent, above):
        sets = draw(some_sets)
        selection = tuple(s.hypotheses[: draw(st.integers(0, 2))] for s in above)
        index = layers[depth].add(
            parent, sets, parent_sets=above, selection=selection, note=draw(texts)
        )
        for _ in range(draw(st.integers(0, 2)) if depth < 2 else 0):
            grow(depth + 1, index, sets)

    grow(0, -1, ())
    return builder.finish()


@given(run=any_run())
def test_any_run_survives_both_formats(tmp_path, run):
    save_run(run, tmp_path / "run.json")
    back = load_run(through_both_formats(tmp_path / "run.json", tmp_path))
    assert content(back) == content(run)
    assert use(back)


@pytest.fixture
def saved(tmp_path):
    run = toy_run("café bass", text_id="a")
    save_run(run, tmp_path / "clean.json")
    return run, (tmp_path / "clean.json").read_text("utf-8")


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_run_opens_however_it_was_saved(saved, tmp_path, way):
    run, text = saved
    if way == "decomposed":
        text = text.replace('"span":[5,9]', '"span":[6,10]')
    (tmp_path / "Ä b.JSON").write_bytes(SAVED_AS[way](text))
    back = load_run(tmp_path / "Ä b.JSON")
    assert (content(back), back.provenance) == (content(run), run.provenance)


def test_old_spellings_unknown_keys_and_numbers_as_text_are_read(saved, tmp_path):
    run, text = saved
    for new, old in {
        '"id": ': '"inputText": ',
        "onlyOneHypothesisValid": "only1HypothesisValid",
        "elementOfHypotheses": "wordOfHypotheses",
        '"ELEMENT"': '"node"',
        '"confidence":0.5': '"mine":[1],"Confidence":"0.5"',
    }.items():
        text = text.replace(new, old)
    (tmp_path / "old.json").write_text(text, "utf-8")
    assert content(load_run(tmp_path / "old.json")) == content(run)
    assert b'"mine":[1]' in through_both_formats(tmp_path / "old.json", tmp_path).read_bytes()


def test_a_large_subtree_is_read_in_pieces(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(eagle_reader, "_SUBTREE_BYTES", 100)
    assert content(load_run(tmp_path / "clean.json")) == content(saved[0])


@pytest.mark.parametrize("suffix", [".json", ".aaf"])
@given(data=st.data())
def test_a_damaged_run_gives_a_run_or_our_error(tmp_path, suffix, data):
    path = tmp_path / f"run{suffix}"
    path.write_bytes(data.draw(damaged((FROZEN / f"run-1{suffix}").read_bytes())))
    with suppress(AafError):
        assert use(load_run(path))


@given(data=st.data())
def test_a_sound_archive_with_a_damaged_member_gives_a_run_or_our_error(tmp_path, data):
    with zipfile.ZipFile(FROZEN / "run-1.aaf") as whole:
        members = {name: whole.read(name) for name in whole.namelist()}
    name = data.draw(st.sampled_from(sorted(members)))
    members[name] = data.draw(damaged(members[name]))
    with zipfile.ZipFile(tmp_path / "run.aaf", "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    with suppress(AafError):
        assert use(load_run(tmp_path / "run.aaf"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file is empty"),
        (b"hello", r"line 1, column 1: this is not valid JSON"),
        (b"[1]", "not a run"),
        (b'{"classificationPerLayer": []}', "holds EAGLE's judgments"),
        (
            b'{"explorationRoot": {"id": "e", "hypotheses": 3}}',
            r'entry "e", \$.hypotheses: Expected',
        ),
        (b'{"aaf": {"format": "aaf-run", "version": 9}, "explorationRoot": {}}', "Update AAF"),
        (b"%PDF-1.4", "a PDF document"),
        (b"PK\x03\x04", "damaged or cut short"),
        (gzip.compress(b"{}")[:-5], "gzip archive is damaged"),
        (b'{"explorationRoot":' + b'{"children":[' * 300 + b"]}" * 300 + b"}", "deeper than"),
        (b'{"explorationRoot":' + b'{"children":[' * 99999, "deeper than|too deeply"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, data, message):
    (tmp_path / "bad.json").write_bytes(data)
    with pytest.raises(AafError, match=rf"bad\.json.*({message})"):
        load_run(tmp_path / "bad.json")


def test_a_file_beyond_the_limit_is_refused_unread(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(AafError, match="larger than the limit"):
        load_run(FROZEN / "run-1.json")


def test_a_cancelled_save_leaves_the_old_file_and_nothing_else(tmp_path):
    def cancel(*_):
        raise Cancelled

    (tmp_path / "run.json").write_text("old")
    with pytest.raises(Cancelled):
        save_run(toy_run(), tmp_path / "run.json", progress=cancel)
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"run.json": "old"}


def test_the_name_holds_id_and_strategy_and_the_size_chooses_the_format(monkeypatch):
    run = toy_run(text_id="k-1")
    assert run_file_name(run) == "k-1.full.json"
    monkeypatch.setattr(run_files, "JSON_PATHS", run.path_count - 1)
    assert run_file_name(run) == "k-1.full.aaf"
    ids = ["../up", "up", "a/b", "a:b", "CON", "", "…"]
    names = {
        run_file_name(replace(run, provenance=replace(run.provenance, text_id=i))) for i in ids
    }
    assert len(names) == len(ids)
    assert not any("/" in name or name.startswith((".", "CON.")) for name in names)


def test_a_folder_gives_its_runs_in_natural_order_and_passes_over_other_files(tmp_path):
    for name in ("10.json", "9.aaf"):
        save_run(toy_run(), tmp_path / name)
    (tmp_path / "settings.json").write_text('{"a": 1}')
    assert [block.file.name for block in open_dataset(tmp_path).blocks] == ["9.aaf", "10.json"]


def test_foreign_keys_in_a_selection_or_under_a_name_of_ours_are_kept(saved, tmp_path):
    text = saved[1].replace('"allHypotheses"', '"why":1,"allHypotheses"').replace('"fish"', "5")
    (tmp_path / "other.json").write_text(text, "utf-8")
    assert json.loads(
        through_both_formats(tmp_path / "other.json", tmp_path).read_bytes()
    ) == json.loads(text)


def test_a_run_that_changes_its_format_replaces_the_earlier_one(tmp_path, monkeypatch):
    store_at(tmp_path).add(dataset_of([toy_run()]))
    monkeypatch.setattr(run_files, "JSON_PATHS", 1)
    assert store_at(tmp_path).add(dataset_of([toy_run()])).files == find_runs(tmp_path)
