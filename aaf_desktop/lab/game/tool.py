"""The word game as a Lab tool."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from aaf_desktop.files.places import RESOURCES
from aaf_desktop.lab.game.catalog import find_player, player_names
from aaf_desktop.lab.game.coordinator import draw_secrets, play
from aaf_desktop.lab.game.replay import describe, game_run
from aaf_desktop.lab.game.rules import Rules
from aaf_desktop.lab.game.standings import standings, standings_plot, standings_tables
from aaf_desktop.lab.game.word_list import read_word_list
from aaf_desktop.lab.tool import Tool, ToolInput, ToolResult
from aaf_desktop.model.errors import AafError
from aaf_desktop.model.progress import Progress, quiet, step
from aaf_desktop.model.table import Table
from aaf_desktop.model.words import normal

USUAL_ROUNDS = 1000
USUAL_PLAYERS = ("J", "A", "D", "G", "entropy")


def run_game(
    *,
    words: Path,
    players: Sequence[str] = (),
    rounds: int = USUAL_ROUNDS,
    all_words: bool = False,
    secret: str | None = None,
    seed: int = 0,
    lie: float = 0.0,
    aggressiveness: float = 0.0,
    lower: bool = False,
    progress: Progress = quiet,
) -> ToolResult:
    """`secret` and `all_words` take the place of `rounds`. The run is the first game played."""
    if secret and all_words:
        raise AafError("one secret and all words cannot both be played", remedy="Choose one.")
    if not 0 <= aggressiveness <= 1:
        raise AafError(f"the aggressiveness must be from 0 to 1, not {aggressiveness:g}")
    if abs(seed) >= 2**63:
        raise AafError("the seed is too large to be saved", remedy="Use at most 18 digits.")
    names = players or (*USUAL_PLAYERS, *(["bayes"] if lie else []))
    chosen = dict(find_player(name, aggressiveness) for name in names)
    progress(f"Reading {words.name}")
    rules = Rules(read_word_list(words, lower=lower), lie)
    secrets: Sequence[str]
    if secret:
        secrets = [normal(secret.lower() if lower else secret).strip()]
        if secrets[0] not in rules.word_list.rows:
            raise AafError(f'the secret "{secret}" is not in the list', file=words)
    else:
        secrets = (
            rules.word_list.words if all_words else draw_secrets(rules.word_list, rounds, seed)
        )
    played = {}
    for position, (name, new_player) in enumerate(chosen.items()):
        report = step(progress, f"{name} is playing", position, len(chosen))
        played[name] = play(name, new_player, rules, secrets, seed, report)

    found = standings(secrets, played, progress)
    games_by_length = dict(sorted(Counter(map(len, secrets)).items()))
    tables = standings_tables(found, rules, games_by_length)
    data = {
        "words": len(rules.word_list),
        "rounds": len(secrets),
        "seed": seed,
        "lie": lie,
        "rounds_by_length": games_by_length,
        "players": found,
    }
    if len(secrets) == 1:
        rows = [
            (name, number, *describe(turn, secrets[0]))
            for name, games in played.items()
            for number, turn in enumerate(games.first, 1)
        ]
        title = f'The search for "{secrets[0]}"'
        tables.append(Table("turns", title, ("Player", "Turn", "Question", "Answer"), rows))
    first = next(iter(played))
    run = game_run(first, rules, secrets[0], played[first].first, seed)
    return ToolResult(tables, data, standings_plot(found), run)


TOOLS = (
    Tool(
        name="game",
        title="Word game",
        summary="Compare strategies that find a secret word by asking for letter counts.",
        inputs=(
            ToolInput("words", "Word list", "file", "One word to a line.", required=True),
            ToolInput(
                "players",
                "Players",
                "choices",
                "J asks letters in a fixed order, D the most frequent one, and A like D but "
                "guesses sooner. G tests one word at a time, and entropy asks what tells most. "
                "Only bayes allows for lies.",
                USUAL_PLAYERS,
                choices=player_names(),
            ),
            ToolInput("rounds", "Rounds", "integer", "How many secrets to draw.", USUAL_ROUNDS),
            ToolInput("all_words", "All words", "flag", "Play every word once instead.", False),
            ToolInput("secret", "Secret", "text", "Play only this word, and list the turns."),
            ToolInput("seed", "Seed", "integer", "The same seed gives the same games.", 0),
            ToolInput(
                "lie", "Chance of a lie", "number", "How often a count is false (0 to 1).", 0.0
            ),
            ToolInput(
                "aggressiveness",
                "G's aggressiveness",
                "number",
                "The share of a word's letters that G may leave unchecked (0 to 1).",
                0.0,
            ),
            ToolInput("lower", "Lower case", "flag", "Turn the list into lower case first.", False),
        ),
        run=run_game,
        sample={"words": RESOURCES / "game" / "words.txt"},
    ),
)
