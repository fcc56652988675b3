"""`aaf lab game`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from aaf_desktop.cli.console import JsonFlag, print_outcome, progress_bar, say
from aaf_desktop.model.errors import AafError

app = typer.Typer()


@app.command()
def game(
    words: Annotated[Path, typer.Argument(help="A list with one word to a line.")],
    rounds: Annotated[
        int | None, typer.Option(help="How many secrets to draw.", show_default="1000")
    ] = None,
    all_words: Annotated[bool, typer.Option("--all", help="Play every word once.")] = False,
    secret: Annotated[
        str | None, typer.Option(help="Play only this word, and list the turns.")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same games.")] = 0,
    players: Annotated[
        str | None,
        typer.Option(
            help="Names with commas between: J, A, D, G, entropy, bayes or plug-ins.",
            show_default="J,A,D,G,entropy, and bayes with --lie",
        ),
    ] = None,
    lie: Annotated[float, typer.Option(help="The chance that a letter count is false.")] = 0.0,
    aggressiveness: Annotated[
        float, typer.Option(help="The share of a word's letters that G may leave unchecked.")
    ] = 0.0,
    lower: Annotated[bool, typer.Option("--lower", help="Turn the list into lower case.")] = False,
    save: Annotated[
        Path | None, typer.Option(help="Save the first player's first game as a run (.json, .aaf).")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Save the plot (.png, .svg, .pdf).")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare strategies that find a secret word by asking for letter counts."""
    from aaf_desktop.files.runs import check_run_name, save_run
    from aaf_desktop.lab.game.tool import USUAL_ROUNDS, run_game
    from aaf_desktop.plots.style import save_plot

    if rounds is not None and (all_words or secret):
        raise AafError("--rounds goes with neither --all nor --secret", remedy="Give one of them.")
    if save:
        check_run_name(save)
    with progress_bar() as progress:
        outcome = run_game(
            words=words,
            players=(players or "").replace(",", " ").split(),
            rounds=USUAL_ROUNDS if rounds is None else rounds,
            all_words=all_words,
            secret=secret,
            seed=seed,
            lie=lie,
            aggressiveness=aggressiveness,
            lower=lower,
            progress=progress,
        )
    print_outcome(outcome, as_json)
    if save and outcome.run:
        save_run(outcome.run, save)
        say(f"Saved the game as {save}")
    if plot and outcome.plot:
        save_plot(outcome.plot, plot)
        say(f"Saved the plot as {plot}")
