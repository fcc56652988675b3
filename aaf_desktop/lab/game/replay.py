"""One game as a run, so that it can be followed in the tree."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from aaf_desktop.basics import limits
from aaf_desktop.basics.version import __version__
from aaf_desktop.basics.words import counted
from aaf_desktop.lab.game.bayes import Beliefs
from aaf_desktop.lab.game.coordinator import Turn
from aaf_desktop.lab.game.rules import Guess, Rules
from aaf_desktop.trees.builder import RunBuilder
from aaf_desktop.trees.hypothesis import Hypothesis, HypothesisSet
from aaf_desktop.trees.run import Provenance, Run

LEADING = 10


def describe(turn: Turn, secret: str) -> tuple[str, str]:
    """The question and the answer in words. A lie is marked."""
    question, answer = turn
    if isinstance(question, Guess):
        return f'Is it "{question.text}"?', "yes" if answer else "no"
    lied = answer != secret.count(question.text)
    return f'How many "{question.text}"?', f"{answer} (a lie)" if lied else str(answer)


def game_run(player: str, rules: Rules, secret: str, turns: Sequence[Turn], seed: int) -> Run:
    """A layer for each turn, with the likeliest words after its answer; the path takes the first.

    A game too long for a run loses its middle.
    """
    builder = RunBuilder(f'Player {player} looks for the word "{secret}"')
    left_out = range(limits.LAYERS // 2, len(turns) - limits.LAYERS // 2)
    beliefs = Beliefs.of(rules)
    above: list[HypothesisSet] = []
    for position, turn in enumerate(turns):
        beliefs = beliefs.told(*turn)
        if position in left_out:
            continue
        exchange = " ".join(describe(turn, secret))
        possible = counted(int(np.count_nonzero(beliefs.chances)), "candidate")
        note = exchange if rules.lie else f"{exchange}; {possible} left"
        if left_out and position == left_out.stop:
            note += f" (after {counted(len(left_out), 'turn')} not shown)"
        sets = [HypothesisSet(_leading(beliefs), exchange)]
        builder.add_layer(f"Turn {position + 1}", "probability").add(
            0 if above else -1,
            sets,
            parent_sets=above,
            selection=tuple(offered.hypotheses[:1] for offered in above),
            note=note,
        )
        above = sets
    return builder.finish(
        Provenance(
            text_id=f"game-{secret}",
            pipeline="word-game",
            options={"words": len(rules.word_list), "lie": rules.lie},
            strategy=player,
            seed=seed,
            product_version=__version__,
        )
    )


def _leading(beliefs: Beliefs) -> tuple[Hypothesis, ...]:
    rows = np.argsort(-beliefs.chances, kind="stable")[:LEADING].tolist()
    words, chances = beliefs.rules.word_list.words, beliefs.chances
    return tuple(Hypothesis(words[row], float(chances[row])) for row in rows if chances[row])
