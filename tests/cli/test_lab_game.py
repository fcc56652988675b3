import pickle
from pathlib import Path

import pytest

from aaf_desktop.basics import limits
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.lab.game.coordinator import PlayedGames
from aaf_desktop.lab.game.standings import standings
from aaf_desktop.lab.game.tool import GAME
from aaf_desktop.lab.tool import export_result
from aaf_desktop.stores.runs.run_files import load_run

WORDS = RESOURCES / "game" / "words.txt"
MANUAL = Path(__file__).parents[2] / "docs" / "word-game.md"


@pytest.fixture
def game(aaf):
    return lambda *options: aaf("lab", "game", WORDS, *options)


def test_a_players_result_does_not_depend_on_who_else_plays(game):
    together = game("--rounds", 30, "--json").json["players"]
    assert set(together) == {"J", "A", "D", "G", "entropy"}
    alone = game("--rounds", 30, "--players", "g", "--json").json["players"]["G"]
    assert alone["by_length"] == together["G"]["by_length"]
    assert alone["interval"][0] < alone["mean_turns"] < alone["interval"][1]
    assert game("--rounds", 30, "--seed", 1, "--json").json["players"] != together


def test_all_plays_each_word_once(game):
    result = game("--all", "--players", "D, entropy", "--json").json
    assert result["rounds"] == result["words"] == sum(result["rounds_by_length"].values())


@pytest.mark.parametrize("repeats", [500, 501])
def test_standings_compare_round_by_round_with_either_kind_of_interval(repeats):
    played = {
        "slow": PlayedGames([3, 9, 2, 6] * repeats, [True, False, True, True] * repeats, []),
        "quick": PlayedGames([3, 5, 4, 4] * repeats, [True] * 4 * repeats, []),
    }
    found = standings(["a", "b", "cd", "ef"] * repeats, played)
    slow = found["slow"]
    assert list(found) == ["quick", "slow"]
    assert (slow.mean_turns, slow.behind, slow.worst, slow.by_length) == (5, 1, 9, {1: 6, 2: 4})
    assert (slow.wins, slow.unsolved, found["quick"].wins) == (2 * repeats, repeats, 3 * repeats)
    assert slow.interval == pytest.approx((4.88, 5.12), abs=0.01)
    assert slow.behind_interval == pytest.approx((0.9, 1.1), abs=0.01)


def test_lies_bring_in_the_player_that_expects_them(game):
    assert "bayes" in game("--rounds", 5, "--lie", 0.1, "--json").json["players"]


@pytest.mark.parametrize("name", ["game.json", "game.aaf"])
def test_a_game_is_saved_with_a_layer_for_each_turn(game, tmp_path, name):
    result = game("--secret", "silent", "--players", "D,J", "--save", tmp_path / name, "--json")
    run = load_run(tmp_path / name)
    assert len(run.layers) == result.json["players"]["D"]["total_turns"]
    entries = run.path(0).entries
    assert entries[0].note.startswith('How many "e"? 1')
    assert len(entries[0].sets[0].hypotheses) == 10
    assert [(h.value, h.confidence) for h in entries[-1].sets[0].hypotheses] == [("silent", 1)]
    assert (run.path_count, run.path(0).result[-1]) == (1, ["silent"])


def test_a_game_too_long_for_a_run_keeps_its_start_and_its_end(game, tmp_path):
    options = ("--secret", "silent", "--players", "J", "--lie", 0.8)
    assert "An unsolved game counts" in game(*options, "--save", tmp_path / "long.json").out
    run = load_run(tmp_path / "long.json")
    assert len(run.layers) == limits.LAYERS
    assert (run.layers[0].name, run.layers[-1].name) == ("Turn 1", "Turn 526")
    assert "326 turns not shown" in run.path(0).entries[100].note


def test_the_manuals_player_plugs_in(game, tmp_path, monkeypatch):
    code = MANUAL.read_text(encoding="utf-8").split("```python\n")[1].split("```")[0]
    (tmp_path / "manual_player.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    players = game("--all", "--players", "manual_player:in_order", "--json").json["players"]
    assert players["manual_player:in_order"]["mean_turns"] == (528 + 1) / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--players", "entrpy"], 'Did you mean "entropy"'),
        (["--players", "math:sqrt"], 'player "math:sqrt" failed'),
        (["--rounds", 0], "from 1 to"),
        (["--rounds", 5, "--all"], "Give one of them"),
        (["--secret", "tea", "--all"], "Choose one"),
        (["--secret", "qqq"], "not in the list"),
        (["--seed", 2**64], "too large"),
        (["--lie", 1], "below 1"),
        (["--aggressiveness", 2], "from 0 to 1"),
        (["--save", "game.txt"], ".json or .aaf"),
    ],
)
def test_a_mistake_is_explained(game, options, message):
    result = game(*options)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_the_plot_is_saved_even_for_a_single_game(game, tmp_path):
    assert 'Is it "tea"?' in game("--secret", "tea", "--plot", tmp_path / "turns.svg").out
    assert "By word length" in (tmp_path / "turns.svg").read_text(encoding="utf-8")


def test_the_tool_runs_its_sample_as_the_lab_page_does(tmp_path):
    tool = GAME
    inputs = {each.name: each.default for each in tool.inputs} | {**tool.sample, "rounds": 20}
    outcome = pickle.loads(pickle.dumps(tool.run(**inputs)))
    export_result(outcome, tmp_path)
    assert {path.stem for path in tmp_path.glob("*.csv")} == {"players", "behind", "lengths"}
    assert outcome.run.path_count == 1
