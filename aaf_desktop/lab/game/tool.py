"""The word game as a Lab tool."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet, step
from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import normal
from aaf_desktop.files.places import RESOURCES
from aaf_desktop.lab.game.catalog import find_player, player_names
from aaf_desktop.lab.game.coordinator import draw_secrets, play
from aaf_desktop.lab.game.replay import describe, game_run
from aaf_desktop.lab.game.rules import Rules
from aaf_desktop.lab.game.standings import standings, standings_plot, standings_tables
from aaf_desktop.lab.game.word_list import read_word_list
from aaf_desktop.lab.inputs import Described, inputs_of
from aaf_desktop.lab.tool import Tool, ToolResult

USUAL_ROUNDS = 1000
USUAL_PLAYERS = ("J", "A", "D", "G", "entropy")


_PLAYERS = Described(
    "Players",
    "J asks letters in a fixed order, D the most frequent one, and A like D but guesses sooner. "
    "G tests one word at a time, and entropy asks what tells most. Only bayes allows for lies.",
    choices=player_names(),
    hint=f"{', '.join(USUAL_PLAYERS)}, and bayes if there are lies",
)
_AGGRESSIVENESS = Described(
    "G's aggressiveness", "The share of a word's letters that G may leave unchecked (0 to 1)."
)


def run_game(
    *,
    words: Annotated[Path, Described("Word list", "One word to a line.")],
    players: Annotated[Sequence[str], _PLAYERS] = (),
    rounds: Annotated[
        int | None, Described("Rounds", "How many secrets to draw.", hint=str(USUAL_ROUNDS))
    ] = None,
    all_words: Annotated[
        bool, Described("All words", "Play every word once instead.", flags=["--all"])
    ] = False,
    secret: Annotated[
        str | None, Described("Secret", "Play only this word, and list the turns.")
    ] = None,
    seed: Annotated[int, Described("Seed", "The same seed gives the same games.")] = 0,
    lie: Annotated[
        float, Described("Chance of a lie", "How often a count is false (0 to 1).")
    ] = 0.0,
    aggressiveness: Annotated[float, _AGGRESSIVENESS] = 0.0,
    lower: Annotated[bool, Described("Lower case", "Turn the list into lower case first.")] = False,
    progress: Progress = quiet,
) -> ToolResult:
    """The result's run is the first game played."""
    if rounds is not None and (all_words or secret):
        cause = "a number of rounds goes with neither all words nor one secret"
        raise AafError(cause, remedy="Give one of them.")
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
    elif all_words:
        secrets = rules.word_list.words
    else:
        secrets = draw_secrets(rules.word_list, USUAL_ROUNDS if rounds is None else rounds, seed)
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


GAME = Tool(
    name="game",
    title="Word game",
    summary="Compare strategies that find a secret word by asking for letter counts.",
    inputs=inputs_of(run_game),
    run=run_game,
    sample={"words": RESOURCES / "game" / "words.txt", "players": USUAL_PLAYERS},
)
