"""A short study gives the gains of a full one, and its gold withholds all else."""

import random
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from aaf_desktop.api.diagnosing import diagnose
from aaf_desktop.api.evaluating import evaluate_gains
from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.agent import NoHypotheses, agent
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.pipeline import Pipeline
from aaf_desktop.exploring.plan import Plan
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.importing.opening import open_dataset
from aaf_desktop.measuring.diagnosis.differences import deciding
from aaf_desktop.measuring.evaluation.method import EvaluationMethod
from aaf_desktop.measuring.gaps import limiting_coverage, require_coverage
from aaf_desktop.ratings.layer_ratings import STANDARD
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.stores.gold.judgment_forms import load_judgments, save_judgments_table
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.stores.runs.run_files import save_run
from aaf_desktop.study.making.design import StudyDesign, collect_material, draft_study
from aaf_desktop.study.material import question_id
from aaf_desktop.study.study_file import load_study
from aaf_desktop.trees.dataset import block_of
from aaf_desktop.trees.entries import Entries
from aaf_desktop.trees.gold.coverage import GoldCoverage, text_mark
from aaf_desktop.trees.gold.judgments import Judgments, Verdict, combined, subject
from aaf_desktop.trees.hypothesis import HypothesisSet
from aaf_desktop.trees.text_ids import TextId, words_of
from tests.given import imported
from tests.judged import scores_against
from tests.study.cases import gold_from, results_file, saved_study


def anyhow(key):
    return random.Random(question_id(key)).choice(list(Verdict))


def uneven_runs(seed, texts=8):
    """Ties give the results of one text different sizes, and one text has nothing to choose."""

    @agent(name="First")
    def first(text):
        chance = random.Random(f"{seed}{text}")
        return {name: chance.random() for name in ("a" if text == "text 0" else "abc")}

    @agent(name="Second")
    def second(text, first):
        chance = random.Random(f"{seed}{text}{first.value}")
        drawn = {name: chance.choice([0.1, 0.9]) * chance.choice([1, 1, 0.99]) for name in "wxyz"}
        return HypothesisSet({"shared": max(drawn.values()), **drawn}, only_one=False)

    pipeline = Pipeline([first, second])
    return [explore(f"text {n}", pipeline, Plan("full")) for n in range(texts)]


def study_gold(data, ask, ratings=("all",), truth=anyhow, **choices):
    draft = draft_study(collect_material(data, ratings), StudyDesign(ask=ask, **choices))
    return gold_from(draft, truth)


def measured(data, gold, ratings=()):
    return evaluate_gains(replace(open_dataset(data), judgments=gold), EvaluationMethod(), ratings)


def chosen_path(run, rating):
    return int(rating.rate(block_of(run)).round(12).argmax())


def full_gains(runs, gold):
    """By strategy, rating and layer, from the scores of whole runs against complete gold."""
    changes = {}
    for run in (run for run in runs if run.provenance.strategy != "none"):
        scores = scores_against(run, gold.of_run(run), "lenient")
        for rating in dict.fromkeys([default_rating(block_of(run)), *STANDARD]):
            chosen = chosen_path(run, rating)
            for layer, own in zip(run.layers, scores, strict=True):
                precision = np.nan_to_num(own.precision)
                key = run.provenance.strategy, rating.name, layer.title
                changes.setdefault(key, []).append(
                    precision[chosen] - precision[run.tree.greedy[0]]
                )
    return {key: float(np.mean(own)) for key, own in changes.items()}


def check_gains_are_those_of_a_full_study(runs, ask):
    whole, short = study_gold(runs, "all"), study_gold(runs, ask)
    assert len(short) < len(whole)
    ratings = list(dict.fromkeys([default_rating(block_of(runs[0])), *STANDARD]))
    gains = measured(runs, short, ratings).gains
    found = {(g.strategy, g.rating, g.layer): g.comparison.change for g in gains}
    assert found == pytest.approx(full_gains(runs, whole), abs=1e-12)
    assert any(found.values()) and not any(gain.unjudged for gain in gains)


@pytest.mark.parametrize("ask", ["decisive", "ranks"])
@pytest.mark.parametrize("seed", range(4))
def test_the_gain_equals_that_of_a_full_study_though_results_differ_in_size(seed, ask):
    check_gains_are_those_of_a_full_study(uneven_runs(seed), ask)


@pytest.mark.parametrize("ask", ["decisive", "ranks"])
def test_the_gain_equals_that_of_a_full_study_on_the_language_samples(ask):
    check_gains_are_those_of_a_full_study(list(open_dataset(SAMPLES / "language")), ask)


def test_what_results_share_is_asked_only_where_their_sizes_differ():
    assert deciding([frozenset("ab"), frozenset("ac")]) == set("bc")
    assert deciding([frozenset("ab"), frozenset("acd")]) == set("abcd")
    assert deciding([frozenset("ab"), frozenset("ac"), frozenset("bc")]) == set("abc")
    assert deciding([frozenset("ab")]) == set()


def test_a_run_without_exploration_counts_as_greedy_too():
    explored = next(
        run
        for run in uneven_runs(5)
        if chosen_path(run, default_rating(block_of(run))) != run.tree.greedy[0]
    )

    @agent(name="First")
    def other(text):
        return ["only here"]

    plain = explore(explored.text, Pipeline([other]), Plan("none"))
    gold = study_gold([plain, explored], "decisive", ratings=())
    greedy = explored.path(explored.tree.greedy[0]).result[0][0]
    assert {"only here", greedy} <= {about.value for about in gold.of_run(plain)}


def test_a_path_that_ends_early_makes_the_later_layers_decide_the_ranks():
    @agent(name="First")
    def first(text):
        return {"a": 0.6, "b": 0.4}

    @agent(name="Second")
    def second(first):
        return ["x"] if first.value == "a" else NoHypotheses("There is none.")

    @agent(name="Third")
    def third(second):
        return ["y"]

    run = explore("text", Pipeline([first, second, third]), Plan("full"))
    ended = run.with_entries(Entries([*run.layers[:2], only_first_entry(run.layers[2])]))
    assert {about.value for about in study_gold([ended], "ranks").of_run(run)} == set("abxy")


def only_first_entry(layer):
    first = np.array([0])
    sets = {name: getattr(layer, name).take(first) for name in ("offered", "chosen")}
    columns = {name: getattr(layer, name)[first] for name in ("parent", "recorded", "remark")}
    return replace(layer, **sets, **columns)


def test_two_studies_together_cover_only_what_the_narrower_does():
    runs = uneven_runs(1)
    both = combined([study_gold(runs[:4], "decisive"), study_gold(runs[4:], "ranks")])
    assert (both.coverage.asked, len(both.coverage.texts)) == ("decisive", 8)


def test_two_decisive_studies_together_measure_the_ratings_of_both():
    runs, names = uneven_runs(1), ["ADD-AVERAGE", "MUL-MIN"]
    both = combined([study_gold(runs, "decisive", [name]) for name in names])
    assert measured(runs, both).gains == measured(runs, study_gold(runs, "decisive", names)).gains


def test_choosing_one_of_the_collected_ratings_asks_only_what_that_one_needs():
    """The designer collects for all ratings once, and narrows as the researcher chooses."""
    runs, names = uneven_runs(1), ["ADD-AVERAGE"]
    every = collect_material(runs, ["all"])
    narrowed = replace(every, ratings=names).texts_for("decisive")
    assert narrowed == collect_material(runs, names).texts_for("decisive")
    assert narrowed != every.texts_for("decisive")


@pytest.mark.parametrize(
    ("ask", "allowed"), [("decisive", []), ("ranks", ["ranks"]), ("results", ["ranks", "all"])]
)
def test_a_job_is_refused_unless_the_gold_covers_what_it_needs(ask, allowed):
    runs = uneven_runs(1)
    data = replace(open_dataset(runs), judgments=study_gold(runs, ask))
    for needs in ("ranks", "all"):
        with nullcontext() if needs in allowed else pytest.raises(AafError, match="withheld"):
            require_coverage(data, needs)


def test_coverage_travels_from_the_study_through_the_results_to_the_gold(aaf, tmp_path):
    draft = saved_study(uneven_runs(5), tmp_path / "s.aafstudy", ask="decisive")
    results = results_file(load_study(tmp_path / "s.aafstudy"), tmp_path, "a", {})
    assert "are withheld" in aaf("study", "merge", results, "-o", tmp_path / "g.json").err
    assert load_judgments(tmp_path / "g.json").coverage == draft.parts[0].coverage
    assert aaf("study", "merge", results, "-o", tmp_path / "g.csv").code == 0
    coverage = load_judgments(tmp_path / "g.csv", uneven_runs(5)).coverage
    assert replace(coverage, texts=()) == replace(draft.parts[0].coverage, texts=())
    assert set(coverage.texts) == set(draft.parts[0].coverage.texts)
    refused = aaf("study", "merge", results, "-o", tmp_path / "eagle", "--to", "eagle")
    assert refused.code and "cannot record" in refused.err and not (tmp_path / "eagle").exists()


def test_a_study_of_the_results_gives_no_recall(aaf, tmp_path):
    runs = uneven_runs(1)
    save_judgments(study_gold(runs, "results"), tmp_path / "g.json")
    assert diagnose(runs, gold=tmp_path / "g.json", metric="f1").metric == "precision"
    save_run(runs[1], tmp_path / "run.json")
    scored = aaf("score", tmp_path / "run.json", "--gold", tmp_path / "g.json", "--json")
    assert {layer["recall"] for path in scored.json for layer in path["layers"]} == {None}
    assert "recall and F1 are withheld" in scored.err


def test_a_ranking_gives_no_recall_after_a_study_of_its_head():
    data = imported("text_id,value,confidence\nq,a,0.6\nq,b,0.4")
    coverage = GoldCoverage("results", texts=(text_mark(TextId("q")),))
    gold = Judgments({TextId("q"): {subject(0, None, "a"): Verdict.CORRECT}}, coverage=coverage)
    assert diagnose(data, gold=gold, metric="mrr").greedy == 1
    with pytest.raises(AafError, match="withheld"):
        diagnose(data, gold=gold, metric="recall@10")


def test_a_short_studys_table_gives_the_gain_over_all_its_texts(tmp_path):
    runs = uneven_runs(5)
    gold = study_gold(runs, "decisive")
    save_judgments_table(gold, tmp_path / "g.csv")
    from_table = diagnose(runs, gold=tmp_path / "g.csv")
    assert from_table.gain == diagnose(runs, gold=gold).gain and from_table.texts == len(runs)
    assert np.isnan(from_table.greedy)


SEARCH = """text_id,text,id,parent,value,confidence,final
a,sum,1,,left,2,
a,sum,2,,right,1,
a,sum,3,1,end,1,no
a,sum,4,2,end,5,
a,sum,5,2,other,0,
b,sum,1,,left,2,
b,sum,3,1,end,3,
b,sum,4,1,other,2,
"""


def test_in_a_search_tree_a_step_is_judged_after_those_before_it(tmp_path):
    (tmp_path / "s.csv").write_text(SEARCH)
    data = open_dataset(tmp_path / "s.csv")

    def truth(key):
        return (
            Verdict.WRONG
            if key[0].id == "a" and "left" in (key[1].value, *key[1].after)
            else Verdict.CORRECT
        )

    whole, short = (study_gold(data, ask, (), truth) for ask in ("all", "decisive"))
    ends = {s.after: v for s, v in whole.of_run(data["a"]).items() if s.value == "end"}
    assert ends == {("left",): Verdict.WRONG, ("right",): Verdict.CORRECT}
    last = measured(data, short).gains[-1]
    assert (last.layer, last.texts, len(short)) == ("last node", 2, 4)
    assert last.comparison.change == diagnose(data, gold=whole).gain.change == 0.5


def test_a_pruned_end_is_wrong_whatever_its_class(tmp_path):
    (tmp_path / "s.csv").write_text(SEARCH)
    gold = study_gold(tmp_path / "s.csv", "decisive", (), lambda key: Verdict.CORRECT)
    assert measured(tmp_path / "s.csv", gold).gains[-1].comparison.change == 0.5


def test_an_uncovered_rating_is_withheld_and_so_is_a_gain_with_missing_answers():
    runs = uneven_runs(1)
    gold = study_gold(runs, "decisive", [STANDARD[0].name])
    found = measured(runs, gold, STANDARD[:2])
    assert {gain.rating for gain in found.gains} == {STANDARD[0].name}
    assert f"did not compare {STANDARD[1].name}" in str(found)
    halved = replace(gold, by_text=dict(list(gold.by_text.items())[::2]))
    found = measured(runs, halved)
    assert [gain.comparison for gain in found.gains] == [None, None]
    assert "have no class" in found.withheld


def test_texts_outside_the_study_do_not_count_and_those_without_a_question_do():
    runs = uneven_runs(1)
    gold = study_gold(runs[:5], "decisive")
    assert not gold.of_run(runs[0])
    assert {gain.texts for gain in measured(runs, gold).gains} == {5}


def test_gold_whose_gaps_were_filled_later_is_no_longer_limited():
    runs = uneven_runs(1)
    short, whole = study_gold(runs, "decisive"), study_gold(runs, "all")
    few = replace(whole, by_text=dict(list(whole.by_text.items())[:1]))
    for more, is_limited in ((few, True), (whole, False)):
        data = replace(open_dataset(runs), judgments=combined([short, more]))
        assert bool(limiting_coverage(data)) == is_limited


def test_a_study_with_nothing_to_decide_says_so():
    with pytest.raises(AafError, match="gain is 0"):
        study_gold(uneven_runs(0, texts=1), "decisive")
    with pytest.raises(AafError, match='no rating "nope"'):
        study_gold(uneven_runs(0), "decisive", ["nope"])


@pytest.fixture
def short(tmp_path):
    """Arguments that name some runs and their decisive gold, and the gain of a full study."""

    def made(ask="decisive"):
        runs = uneven_runs(5)
        for number, run in enumerate(runs):
            save_run(run, tmp_path / "runs" / f"{number}.json")
        save_judgments(gold := study_gold(runs, ask, ()), tmp_path / "gold.json")
        assert load_judgments(tmp_path / "gold.json").coverage == gold.coverage
        gain = full_gains(runs, study_gold(runs, "all"))["full", "ADD-AVERAGE", "Second"]
        assert gain
        return (tmp_path / "runs", "--gold", tmp_path / "gold.json"), gain

    return made


def test_diagnose_gives_the_gain_and_withholds_the_rest(aaf, short):
    arguments, gain = short()
    found = aaf("diagnose", *arguments, "--json").json
    assert found["gain"]["change"] == pytest.approx(gain)
    assert [found[name] for name in ("greedy", "chosen", "best", "lost")] == [None] * 4
    printed = aaf("diagnose", *arguments).out
    assert f"{100 * gain:+.1f} points" in printed and "best reachable are withheld" in printed
    assert aaf("diagnose", *arguments, "--rating", "MUL-MIN", "--json").json["gain"] is None


def test_diagnose_prints_the_gain_of_the_named_layer_alone(aaf, short):
    arguments, _ = short()
    first, *others = {
        gain["layer"]: 0 for gain in aaf("diagnose", *arguments, "--json").json["gains"]
    }
    printed = aaf("diagnose", *arguments, "--layer", first).out
    assert others and f"In {first}," in printed and f"In {others[-1]}," not in printed


def test_score_gives_the_gain_that_it_gives_on_a_full_study(aaf, tmp_path):
    runs = SAMPLES / "language"
    for ask in ("all", "decisive"):
        save_judgments(study_gold(runs, ask), tmp_path / f"{ask}.json")

    def tables(ask):
        options = "--gold", tmp_path / f"{ask}.json", "--mapping", "lenient", "--rating", "all"
        found = aaf("score", runs, *options, "--json").json
        return [[dict(zip(t["columns"], row, strict=True)) for row in t["rows"]] for t in found]

    def by_choice(rows, figure):
        return {(row["Strategy"], row["Rating"], row["Layer"]): figure(row) for row in rows}

    (gains,), (baseline, _, chosen, _) = tables("decisive"), tables("all")
    baseline, chosen = (
        [row for row in rows if row["Measure"].lower() == "precision"]
        for rows in (baseline, chosen)
    )
    before = {row["Layer"]: row["Mean"] for row in baseline}
    short = by_choice(gains, lambda row: row["Change"])
    assert short == pytest.approx(by_choice(chosen, lambda r: r["Mean"] - before[r["Layer"]]))
    assert len(short) == 2 * 11 * 3 and any(short.values())


def test_score_and_report_show_only_the_gain_and_say_why(aaf, short, tmp_path):
    arguments, gain = short()
    assert aaf("report", *arguments, "-o", tmp_path / "report").code == 0
    page = (tmp_path / "report" / "report.html").read_text("utf-8")
    judged = words_of(next(iter(load_judgments(arguments[2]).by_text))).removeprefix("text ")
    one_run = aaf("score", arguments[0] / f"{judged}.json", *arguments[1:]).out
    for shown in (page, aaf("score", *arguments).out):
        assert f"{100 * gain:+.1f} points" in shown
    for shown in (page, one_run):
        assert "are withheld" in shown and shown.count("F1") == 1
    assert not (tmp_path / "report" / "plots").exists()


@pytest.mark.parametrize(
    ("ask", "command"),
    [("decisive", ["ranks"]), ("ranks", ["ranks", "--metric", "accuracy"])]
    + [(ask, [command]) for ask in ("decisive", "ranks") for command in ("fit", "learn")],
)
def test_what_the_gold_cannot_measure_is_refused_with_the_reason(
    aaf, short, tmp_path, ask, command
):
    arguments, _ = short(ask)
    output = ["-o", tmp_path / "rating.json"] if command != ["ranks"] and len(command) == 1 else []
    outcome = aaf(*command, *arguments, *output)
    assert (outcome.code, outcome.out) == (2, "") and "This gold judges only" in outcome.err
    assert f"--ask {'ranks' if command == ['ranks'] else 'all'}" in outcome.err


def test_a_study_of_ranks_gives_the_ranks_of_a_full_one(aaf, tmp_path):
    """Except in a layer where only shared hypotheses are right, so such texts are left aside."""
    runs, option, gold = tmp_path / "runs", "--gold", tmp_path / "gold.json"
    asked = study_gold(every := uneven_runs(5, texts=12), "ranks")
    for number, run in enumerate(every):
        if {about.layer for about, verdict in asked.of_run(run).items() if verdict > 0} == {0, 1}:
            save_run(run, runs / f"{number}.json")

    def mean_ranks(ask, *options):
        save_judgments(study_gold(runs, ask), gold)
        found = aaf("ranks", runs, option, gold, "--json", *options).json
        return {(r["function"], r["layer"]): (r["texts"], r["mean_rank"]) for r in found}

    whole = mean_ranks("all", "--mapping", "lenient")
    assert len(set(whole.values())) > 2 and mean_ranks("ranks") == whole
    assert aaf("report", runs, option, gold, "-o", tmp_path / "report").code == 0
    plots = {path.name.split(".")[0] for path in (tmp_path / "report" / "plots").iterdir()}
    assert plots == {"ranks-box", "ranks-places", "ranks-histogram", "ranks-cumulative"}
