"""Players by name: the built-in ones and plug-ins."""

from __future__ import annotations

from functools import partial
from typing import cast

from aaf_desktop.basics.errors import AafError, suggest
from aaf_desktop.basics.plugins import load_plugin, plugin_names
from aaf_desktop.lab.game.bayes import player_bayes
from aaf_desktop.lab.game.players import player_a, player_d, player_entropy, player_g, player_j
from aaf_desktop.lab.game.rules import NewPlayer

PLAYERS: dict[str, NewPlayer] = {
    "J": player_j,
    "A": player_a,
    "D": player_d,
    "G": player_g,
    "entropy": player_entropy,
    "bayes": player_bayes,
}


def player_names() -> list[str]:
    return [*PLAYERS, *plugin_names("players")]


def find_player(name: str, aggressiveness: float = 0.0) -> tuple[str, NewPlayer]:
    """The player's name as it is shown, and what makes it. `aggressiveness` is G's."""
    name = next((known for known in PLAYERS if known.casefold() == name.casefold()), name)
    if name == "G":
        return name, partial(player_g, aggressiveness=aggressiveness)
    found = PLAYERS.get(name) or load_plugin("players", name)
    if found is None:
        raise AafError(f'there is no player "{name}"', remedy=suggest(name, player_names()))
    return name, cast(NewPlayer, found)
