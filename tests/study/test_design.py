import json

import pytest

from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.agent import agent
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.stores.runs.run_files import load_run
from aaf_desktop.study.making import pool as pooling
from aaf_desktop.study.making.design import StudyDesign, collect_material, draft_study
from aaf_desktop.study.making.handout import Handout
from aaf_desktop.study.making.pool import pool_runs
from aaf_desktop.study.material import groups_of, size_of
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, subject
from aaf_desktop.trees.hypothesis import Hypothesis
from aaf_desktop.trees.text_ids import text_key
from tests.study.cases import KNOWN, OTHER_TEXT, toy_study
from tests.toy import TEXT, toy_run


def asked(texts):
    return [key for text in texts for key in text.asked()]


def walked(runs):
    """What is offered, and what is in a result, found path by path."""
    offered, results = set(), set()
    for run in runs:
        for path in map(run.path, range(run.path_count)):
            per_layer = [(offered, [e.sets for e in path.entries]), (results, path.result_sets)]
            for found, layers in per_layer:
                found |= {
                    (text_key(run.text), subject(depth, rivals.word, hypothesis.value))
                    for depth, sets in enumerate(layers)
                    for rivals in sets
                    for hypothesis in rivals.hypotheses
                }
    return offered | results, results


@pytest.mark.parametrize("block", [2, 2**18])
@pytest.mark.parametrize("presets", [["none"], ["none", "top-x", "full"]])
def test_pooling_finds_what_a_walk_finds_and_each_once(presets, block, monkeypatch):
    monkeypatch.setattr(pooling, "_BLOCK", block)
    runs = [toy_run(text, preset) for text in (TEXT, OTHER_TEXT, "no nouns") for preset in presets]
    pool, (offered, results) = pool_runs(runs), walked(runs)
    assert sorted(asked(pool.texts), key=str) == sorted(offered, key=str)
    only = draft_study(collect_material(runs), StudyDesign(ask="results"))
    assert set(asked(only.parts[0].texts)) == results


def test_pooling_agrees_with_a_walk_on_eagles_files(reference):
    folder = reference / "eagle"
    files = [folder / f"{name}.json" for name in ("test-explore", "test-explore-no-hyp", "edge")]
    for file in files + [f for f in (folder / "variants").iterdir() if f.stem != "truncated"]:
        material = collect_material([run := load_run(file)])
        found = tuple(set(asked(material.texts_for(scope))) for scope in ("all", "results"))
        assert found == walked([run]), file


def test_a_word_that_occurs_twice_is_asked_about_once_and_highlighted():
    groups = groups_of(pool_runs([toy_run("Bass and bass")]).texts, {})
    about_words = [(group.span, len(group.questions)) for group in groups if group.span]
    assert about_words == [((0, 4), 3)]
    assert groups[0].prompt == "Is this among the right senses for “Bass”?"


def test_the_file_tells_no_confidence_rank_or_known_answer(tmp_path):
    path = tmp_path / "s.aafstudy"
    toy_study(path, known=KNOWN)
    with_checks = json.loads(path.read_text("utf-8"))
    toy_study(path)
    assert with_checks | {"keyed": False} == json.loads(path.read_text("utf-8"))
    for rivals in with_checks["texts"][0]["sets"]:
        values = [candidate["value"] for candidate in rivals["candidates"]]
        assert values == sorted(values)
        assert all(c.keys() == {"value", "description", "label"} for c in rivals["candidates"])


def test_an_agents_evidence_is_kept_from_participants():
    @agent(name="Topics")
    def topics(text):
        return [
            Hypothesis("a", 1, "a letter\nEvidence: strong"),
            Hypothesis("b", 0, "Evidence: none"),
        ]

    (group,) = groups_of(pool_runs([explore("text", Pipeline([topics]))]).texts, {})
    assert [question.detail for question in group.questions] == ["a letter", ""]


def test_what_is_preclassified_is_asked_only_as_an_attention_check(tmp_path):
    whole = set(asked(toy_study(tmp_path / "a").parts[0].texts))
    known = {(TEXT, about) for about in KNOWN.of(TEXT)}
    assert (
        set(asked(toy_study(tmp_path / "b", preclassified=KNOWN).parts[0].texts)) == whole - known
    )
    draft = toy_study(tmp_path / "c", preclassified=KNOWN, known=KNOWN)
    assert sorted(draft.key.checks.values()) == [Verdict.WRONG, Verdict.CORRECT]
    assert set(asked(draft.parts[0].texts)) == whole - known | draft.key.checks.keys()
    assert (tmp_path / "c.aafkey").is_file() and not (tmp_path / "a.aafkey").exists()


def test_parts_keep_to_their_length_and_hold_every_text_once(tmp_path):
    texts = [f"{TEXT} {n}" for n in range(9)]
    draft = toy_study(tmp_path / "s.aafstudy", texts, part_minutes=2)
    assert [text.text for part in draft.parts for text in part.texts] == texts
    assert all(size_of(part.texts).seconds <= 120 for part in draft.parts)
    assert sorted(p.name for p in tmp_path.iterdir()) == [f"s-part{n}.aafstudy" for n in (1, 2, 3)]
    assert len({part.id for part in draft.parts}) == 1


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"prompts": {"Topic": "?"}}, 'Did you mean "Topics"'),
        ({"known": Judgments({TEXT: {subject(1, None, "food"): 1}})}, "plainly correct"),
    ],
)
def test_a_choice_that_cannot_be_met_is_explained(tmp_path, choices, message):
    with pytest.raises(AafError, match=message):
        toy_study(tmp_path / "s", **choices)
    assert not list(tmp_path.iterdir())


def test_the_invitation_names_file_contact_and_time(tmp_path):
    path = tmp_path / "s.aafstudy"
    invitation = Handout(
        toy_study(path, title="{odd}", contact="ada@example.org"), path
    ).invitation()
    assert all(part in invitation for part in ("{odd}", "s.aafstudy", "ada@example.org", "minute"))
