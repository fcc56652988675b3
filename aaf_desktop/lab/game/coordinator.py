"""Draws the secrets, carries questions and answers, and counts the turns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random

from aaf_desktop.basics.errors import AafError, described
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import shorten
from aaf_desktop.lab.game.rules import Answerer, Guess, Letter, NewPlayer, Player, Question, Rules
from aaf_desktop.lab.game.word_list import WordList

ROUNDS = 1_000_000

Turn = tuple[Question, int]


@dataclass(frozen=True)
class PlayedGames:
    """One player's games. A game that is not `solved` was stopped at the turn limit."""

    turns: Sequence[int]
    solved: Sequence[bool]
    first: Sequence[Turn]


def draw_secrets(word_list: WordList, rounds: int, seed: int) -> list[str]:
    if not 1 <= rounds <= ROUNDS:
        raise AafError(f"the number of rounds must be from 1 to {ROUNDS:,}, not {rounds:,}")
    random = Random(seed)
    return [word_list.words[random.randrange(len(word_list))] for _ in range(rounds)]


def play(
    name: str,
    new_player: NewPlayer,
    rules: Rules,
    secrets: Sequence[str],
    seed: int = 0,
    progress: Progress = quiet,
) -> PlayedGames:
    """Play a game for each secret.

    Games that have gone alike share a deterministic player, so its decision tree is walked once.
    """
    answerers = [Answerer(rules, secret, f"{seed} game {n}") for n, secret in enumerate(secrets)]
    turns, solved = [0] * len(secrets), [False] * len(secrets)
    first: list[Turn] = []
    limit, ended, questions = rules.turn_limit, 0, 0
    with _blaming(name):
        for start, together in _starts(new_player, rules, len(secrets), seed):
            pending = [(start, together, 1)]
            while pending:
                if questions % 100 == 0:
                    progress(f"{name} is playing", ended, len(secrets))
                questions += 1
                player, games, turn = pending.pop()
                question = _checked(name, player.ask(), rules.word_list)
                by_answer = defaultdict(list)
                for game in games:
                    by_answer[answerers[game].answer(question, turn)].append(game)
                for answer, alike in by_answer.items():
                    if alike[0] == 0:
                        first.append((question, answer))
                    won = isinstance(question, Guess) and answer == 1
                    if won or turn == limit:
                        ended += len(alike)
                        for game in alike:
                            turns[game], solved[game] = turn, won
                    else:
                        pending.append((player.told(question, answer), alike, turn + 1))
    return PlayedGames(turns, solved, first)


def _starts(
    new_player: NewPlayer, rules: Rules, count: int, seed: int
) -> Iterator[tuple[Player, Sequence[int]]]:
    """Fresh players, each with the games that it plays."""
    for game in range(count):
        player = new_player(rules, Random(f"{seed} player {game}"))
        if getattr(player, "deterministic", False):
            yield player, range(game, count)
            return
        yield player, [game]


def _checked(name: str, question: object, word_list: WordList) -> Question:
    if isinstance(question, Letter) and question.text in word_list.columns:
        return question
    if isinstance(question, Guess) and question.text in word_list.rows:
        return question
    raise AafError(
        f'the player "{name}" asked {shorten(repr(question))}',
        remedy="A question is a Letter or a Guess from the word list.",
    )


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """A plug-in's mistake is the user's to mend, and gets a message."""
    try:
        yield
    except AafError:
        raise
    except Exception as error:
        raise AafError(f'the player "{name}" failed ({described(error)})') from error
