"""How much is worth spending, as a sentence, a line for the pipeline file, a table and curves."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from aaf_desktop.basics.result_table import Cell, Table
from aaf_desktop.basics.words import counted, listed
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.replay.advice import DEFAULT, Advice, Spending, Spent
from aaf_desktop.measuring.replay.settings import Setting, narrowed_layers
from aaf_desktop.ratings.held_out import itself
from aaf_desktop.ratings.rating import TrainedRating
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.spending.adaptive import ADAPTIVE, LEAD, Stop

SPENDING_TITLE = "How much is worth spending?"


class Recommended(NamedTuple):
    """`line` goes into the pipeline file at the `place`. Both are empty if nothing is to be set."""

    sentence: str
    line: str = ""
    place: str = ""

    def __str__(self) -> str:
        return f"{self.sentence}\n{self.place}: {self.line}" if self.line else self.sentence


def recommended(diagnosis: Diagnosis, spending: Spending) -> Recommended:
    advice, widest = spending.advice, spending.settings[spending.widest]
    if advice is None:
        return Recommended(
            f"Adaptive made these trees with {_amount(spending, widest)} per text. To compare "
            "settings, explore some texts in full."
        )
    if diagnosis.dataset.is_biased:
        return Recommended("A selection by results or tags cannot tell what to set.")
    setting, sentence = advice.spent.setting, _sentence(spending, advice)
    if not (line := _line(setting)):
        return Recommended(sentence)
    return Recommended(sentence, line, _place(diagnosis, spending, setting))


def _amount(spending: Spending, spent: Spent) -> str:
    calls = f"{spent.calls:,.1f}".removesuffix(".0")
    said = f"{calls} {'call' if calls == '1' else 'calls'}"
    return f"{said} and {counted(round(spent.tokens), 'token')}" if spending.has_tokens else said


def _sentence(spending: Spending, advice: Advice) -> str:
    spent, widest, metric = advice.spent, spending.settings[spending.widest], spending.metric
    name, gain = _in_words(spent.setting), spending.gain
    points = metric.number(abs(gain.change)) + (" points" if metric.shown_times != 1 else "")
    if spent.setting == spending.widest and gain.is_gain(metric):
        return (
            f"Keep all that was recorded, at {_amount(spending, widest)} per text: nothing cheaper "
            f"clearly keeps its gain of {points}."
        )
    shares = [f"{100 * spent.calls / widest.calls:.0f} %"]
    shares += [f"{100 * spent.tokens / widest.tokens:.0f} %"] if spending.has_tokens else []
    takes = f"takes {_amount(spending, spent)} per text ({' and '.join(shares)} of all)"
    if math.isnan(widest.kept):
        return f"Spending more gains nothing here, so use {name}, which {takes}."
    keeps = f"keeps {100 * spent.kept:.0f} % of the gain of {points}"
    keeps += " over one sample" if spending.narrowest.samples else ""
    if not gain.is_gain(metric):
        reaches = "chooses the same" if advice.is_exact else f"reaches {metric.text(spent.chosen)}"
        return (
            f"The gain of {points} is too small to tell the settings apart; {name} {takes} and "
            f"{reaches}."
        )
    if advice.is_exact:
        return f"Use {name}: it {takes} and makes the same choices."
    return f"Use {name}: it {takes} and, on held-out texts, {keeps}."


def _in_words(setting: Setting) -> str:
    if setting.samples:
        return counted(setting.samples, "sample")
    if setting.width:
        return f"a width of {setting.width}"
    if setting.adaptive and setting.adaptive.budget:
        return f"{ADAPTIVE} with a budget of {setting.adaptive.budget}"
    if setting.adaptive and setting.adaptive.lead != LEAD:
        return f"{ADAPTIVE} with a lead of {setting.adaptive.lead}"
    if setting.adaptive:
        return ADAPTIVE
    return "greedy" if setting.is_greedy else "all that was recorded"


def _line(setting: Setting) -> str:
    if setting.samples:
        return f"samples: {setting.samples}"
    if setting.width:
        return f"strategy: {{name: best-first, count: {setting.width}}}"
    if not (adaptive := setting.adaptive):
        return "strategy: none" if setting.is_greedy else ""
    keys = [f"lead: {adaptive.lead}"] if adaptive.lead != LEAD else []
    keys += [f"budget: {adaptive.budget}"] if adaptive.budget else []
    return f"strategy: {{name: {ADAPTIVE}, {', '.join(keys)}}}" if keys else f"strategy: {ADAPTIVE}"


def _place(diagnosis: Diagnosis, spending: Spending, setting: Setting) -> str:
    stages, layers, rating = (
        spending.replays.stages,
        diagnosis.dataset.layers,
        diagnosis.chosen_rating,
    )
    place = "At the top of the pipeline file"
    if setting.samples or setting.width:
        sampled = [depth for depth, stage in enumerate(stages) if stage.is_sampled]
        depths = sampled if setting.samples else narrowed_layers(stages)
        steps = ["the search" if stages[n].repeats else layers[n] for n in depths]
        place = f"In the step of {listed(list(dict.fromkeys(steps)))}"
    if isinstance(itself(rating), TrainedRating):
        return f"{place}, with this rating's file as the rating"
    is_own = rating.name == default_rating(diagnosis.dataset.typical_block).name
    return place if is_own else f"{place}, with the rating {rating.name}"


def _notes(spending: Spending) -> Iterator[str]:
    replays = spending.replays
    if replays.orders > 1:
        yield f"Samples are averaged over at least {replays.orders} orders, which also break ties."
    if replays.stop is Stop.BUDGET and spending.advice:
        yield "Nothing bounds this rating of these layers, so adaptive stops by its budget."
    if any(spent.unrecorded for spent in spending.settings.values()):
        yield "A branch that was never recorded counts as paid for and lost."
    if replays.meets_unjudged:
        yield "An unjudged result counts as wrong."


def spending_table(diagnosis: Diagnosis, spending: Spending, *, in_full: bool) -> Table:
    """In short, it has the two ends, `adaptive` as it comes, and what is recommended."""
    advised = spending.advice and spending.advice.spent.setting
    foremost = spending.narrowest, spending.widest, DEFAULT, advised
    metric, times = spending.metric, spending.metric.shown_times
    columns = ["Setting", "Calls per text", "Tokens", metric.heading, "Gain kept, %", "Upper bound"]
    rows: list[list[Cell]] = [
        [
            setting.name,
            spent.calls,
            round(spent.tokens) if spending.has_tokens else None,
            spent.chosen * times,
            None if math.isnan(spent.kept) else round(100 * spent.kept),
            spent.best * times,
        ]
        for setting, spent in spending.settings.items()
        if in_full or setting in foremost
    ]
    if not spending.has_tokens:
        columns, rows = columns[:2] + columns[3:], [row[:2] + row[3:] for row in rows]
    note = "\n".join(
        filter(None, [str(recommended(diagnosis, spending)), " ".join(_notes(spending))])
    )
    return Table("spending", SPENDING_TITLE, columns, rows, note, metric.digits)


class SpendingCurves(NamedTuple):
    """The settings by rising `amounts`, which count the `unit`."""

    fixed: list[Spent]
    adaptive: list[Spent]
    amounts: dict[Setting, float]
    unit: str


def spending_curves(spending: Spending) -> SpendingCurves:
    unit = "tokens" if spending.has_tokens else "calls"
    amounts = {setting: max(getattr(x, unit), 1.0) for setting, x in spending.settings.items()}
    rising = sorted(spending.settings.values(), key=lambda spent: amounts[spent.setting])
    # What spends more than was recorded does so on branches of which nothing is known.
    rising = [x for x in rising if amounts[x.setting] <= amounts[spending.widest] * (1 + 1e-9)]
    adaptive = [spent for spent in rising if spent.setting.adaptive]
    return SpendingCurves([x for x in rising if not x.setting.adaptive], adaptive, amounts, unit)


def spending_data(diagnosis: Diagnosis) -> dict[str, Any]:
    """The keys of `--json`, which are None where there are no calls to save."""
    if not (spending := diagnosis.spending):
        return {"spending": None, "spending_advice": None}

    def figures(spent: Spent, *more: str) -> dict[str, Any]:
        numbers = {x: getattr(spent, x) for x in ("calls", "tokens", "chosen", "kept", *more)}
        known = {name: None if math.isnan(x) else x for name, x in numbers.items()}
        return {"policy": spent.setting.name, **known}

    advice = None if diagnosis.dataset.is_biased else spending.advice
    return {
        "spending": [figures(x, "best", "unrecorded") for x in spending.settings.values()],
        "spending_advice": advice
        and figures(advice.spent)
        | {"is_clear": spending.gain.is_gain(spending.metric)}
        | recommended(diagnosis, spending)._asdict(),
    }
