"""The players' results side by side, as tables, JSON and a plot."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.ragged import Floats
from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted, shorten
from aaf_desktop.lab.game.coordinator import PlayedGames
from aaf_desktop.lab.game.rules import Rules
from aaf_desktop.measuring.statistics.significance import bootstrap_interval
from aaf_desktop.views.plots.style import MARKERS, Palette, Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RESAMPLED = 2000  # games; with more, resampling is slow and the mean is as good as normal


@dataclass(frozen=True)
class Standing:
    """`behind` is the mean difference from the best player, secret by secret."""

    mean_turns: float
    interval: tuple[float, float]
    behind: float
    behind_interval: tuple[float, float]
    total_turns: int
    worst: int
    wins: int
    unsolved: int
    by_length: Mapping[int, float]


def standings(
    secrets: Sequence[str], played: Mapping[str, PlayedGames], progress: Progress = quiet
) -> dict[str, Standing]:
    """Best first. A round is won by all who solve it in the fewest turns."""
    turns = {name: np.array(games.turns, np.float64) for name, games in played.items()}
    ranking = sorted(turns, key=lambda name: turns[name].sum())
    fewest = np.min(list(turns.values()), axis=0)
    lengths = np.array(list(map(len, secrets)))
    found = {}
    for done, name in enumerate(ranking):
        progress("Comparing the players", done, len(ranking))
        own, solved = turns[name], np.array(played[name].solved)
        behind = own - turns[ranking[0]]
        found[name] = Standing(
            mean_turns=float(own.mean()),
            interval=_interval(own),
            behind=float(behind.mean()),
            behind_interval=_interval(behind),
            total_turns=int(own.sum()),
            worst=int(own.max()),
            wins=int((solved & (own == fewest)).sum()),
            unsolved=int((~solved).sum()),
            by_length={n: float(own[lengths == n].mean()) for n in np.unique(lengths).tolist()},
        )
    return found


def _interval(values: Floats) -> tuple[float, float]:
    if len(values) <= _RESAMPLED:
        return bootstrap_interval(values)
    mean, margin = float(values.mean()), 1.96 * float(values.std(ddof=1)) / math.sqrt(len(values))
    return mean - margin, mean + margin


def standings_tables(
    found: Mapping[str, Standing], rules: Rules, games_by_length: Mapping[int, int]
) -> list[Table]:
    best, *others = found
    note = "From and To bound the mean's 95 % interval. A tie is a win for each."
    if any(standing.unsolved for standing in found.values()):
        note += f" An unsolved game counts {rules.turn_limit:,} turns, so those means are too low."
    lies = f", {rules.lie * 100:g} % lies" if rules.lie else ""
    rounds = sum(games_by_length.values())
    overall = Table(
        "players",
        f"Turns in {counted(rounds, 'round')} on {counted(len(rules.word_list), 'word')}{lies}",
        ("Player", "Mean turns", "From", "To", "Total", "Worst", "Wins", "Unsolved"),
        [
            (name, s.mean_turns, *s.interval, s.total_turns, s.worst, s.wins, s.unsolved)
            for name, s in found.items()
        ],
        note,
    )
    behind = Table(
        "behind",
        f"Turns more than {best}, on the same secrets",
        ("Player", "Mean difference", "From", "To"),
        [(name, found[name].behind, *found[name].behind_interval) for name in others],
        "A difference whose 95 % interval includes 0 may be chance.",
    )
    lengths = Table(
        "lengths",
        "Mean turns by word length",
        ("Length", "Rounds", *found),
        [
            (length, count, *(standing.by_length[length] for standing in found.values()))
            for length, count in games_by_length.items()
        ],
        digits=1,
    )
    if rounds == 1:
        return [overall]
    return [overall, behind, lengths] if others else [overall, lengths]


def standings_plot(found: Mapping[str, Standing]) -> Plot:
    return partial(_draw, found)


def _draw(found: Mapping[str, Standing], figure: Figure, palette: Palette) -> None:
    from matplotlib.ticker import MaxNLocator

    overall, by_length = figure.subplots(1, 2, width_ratios=(2, 3))
    names = [shorten(name, 20) for name in found]
    for index, (name, standing) in enumerate(zip(names, found.values(), strict=True)):
        colour, marker = palette.colour(index), MARKERS[index % len(MARKERS)]
        mean = standing.mean_turns
        overall.plot(standing.interval, (index, index), "|-", color=colour, markersize=11)
        overall.plot(mean, index, marker, color=colour, markersize=5)
        overall.annotate(
            f"{mean:.2f}", (mean, index), (0, 9), textcoords="offset points", ha="center"
        )
        lengths, means = list(standing.by_length), list(standing.by_length.values())
        by_length.plot(lengths, means, color=colour, marker=marker, markersize=4, label=name)
    overall.set_yticks(range(len(names)), names)
    overall.set(title="Overall, with 95 % interval", xlabel="Mean turns (fewer is better)")
    overall.set_ylim(len(names) - 0.5, -0.7)
    overall.margins(x=0.15)
    by_length.set(title="By word length", xlabel="Letters in the secret", ylabel="Mean turns")
    by_length.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    by_length.set_ylim(bottom=0)
    figure.legend(loc="outside lower center", ncols=min(len(names), 6))
