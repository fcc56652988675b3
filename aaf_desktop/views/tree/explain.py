"""In plain sentences: what happened in one text, and why one path is rated above another."""

from __future__ import annotations

import math

from aaf_desktop.basics.words import isolated, shorten
from aaf_desktop.measuring.diagnosis.figures import TextOutcome
from aaf_desktop.trees.nodes import Ending
from aaf_desktop.views.tree.assessment import TextAssessment
from aaf_desktop.views.tree.branch_order import RatedTree
from aaf_desktop.views.tree.branches import Branch
from aaf_desktop.views.tree.marking import MarkedText, quotable
from aaf_desktop.views.tree.path_lists import is_greedy, rating_text
from aaf_desktop.views.tree.rated_run import RatedRun

_NEGLIGIBLE = 0.01  # a layer's gap, as a share of the largest
_NAMED = 2  # layers or values in one clause
_HELD_OUT = "This text is held out: the fold that did not learn from it rates it."
_WITHHELD = "The rating learnt from this text, so its figure is withheld."


def what_happened(tree: RatedTree, assessed: TextAssessment | None) -> str:
    """Why the chosen path won and, given gold, what that was worth and where a better one lies."""
    seen = _HELD_OUT if tree.rated.is_held_out else _WITHHELD if tree.rated.is_withheld else ""
    return f"{_choice_and_worth(tree, assessed)} {seen}".rstrip()


def _choice_and_worth(tree: RatedTree, assessed: TextAssessment | None) -> str:
    if assessed is None:
        return why_chosen(tree)
    if assessed.outcome is TextOutcome.UNJUDGED:
        is_open = " The chosen result is not wholly judged." if assessed.chosen_is_open else ""
        return why_chosen(tree) + is_open
    better = _better_path(tree, assessed)
    sentences = [
        why_chosen(tree, with_lead=not better),
        _figures(assessed),
        _judged_right(assessed),
    ]
    return " ".join(filter(None, [*sentences, better, _missing_answer(tree, assessed)]))


def _judged_right(assessed: TextAssessment) -> str:
    if not (assessed.is_judged_right and assessed.references):
        return ""
    reference = isolated(quotable(MarkedText(assessed.references[0])))
    return f"It is judged right, but {assessed.metric.title} compares it with “{reference}”."


def _missing_answer(tree: RatedTree, assessed: TextAssessment) -> str:
    """A tree opens at its first layer, where a later layer's reference is not in view."""
    is_lost = assessed.outcome is TextOutcome.NEVER_OFFERED
    if not (is_lost and assessed.references and len(tree.run.layers) > 1):
        return ""
    which = "The" if len(assessed.references) == 1 else "One"
    return f"{which} reference is “{isolated(quotable(MarkedText(assessed.references[0])))}”."


def _figures(assessed: TextAssessment) -> str:
    metric = assessed.metric
    if assessed.metric.is_all_or_nothing or assessed.outcome is TextOutcome.RIGHT:
        return ""
    chosen, greedy = metric.text(assessed.chosen), metric.text(assessed.greedy)
    against = "" if chosen == greedy else f" against greedy’s {greedy}"
    title = metric.title if metric.title != metric.title.lower() else metric.title.capitalize()
    return f"{title} is {chosen}{against}."


def _better_path(tree: RatedTree, assessed: TextAssessment) -> str:
    rated, path = tree.rated, assessed.best_path
    if not assessed.can_do_better:
        if assessed.outcome is TextOutcome.NOT_EXPLORED:
            return "A right hypothesis is offered, but was not explored."
        is_lost = assessed.outcome is TextOutcome.NEVER_OFFERED
        return "No path does better." if is_lost and tree.run.path_count > 1 else ""
    rank = f"rank {rated.rank_of(path):,}"
    if path in (rated.best, rated.greedy):
        return ""
    which = f"The best reachable, {assessed.metric.text(assessed.best)},"
    if assessed.metric.is_all_or_nothing or assessed.metric.rank:
        which = "The first right path"
    if not math.isfinite(rated.values[path]):
        return f"{which} {_unrated(rated, path)}."
    place = (
        "ties with the chosen one"
        if rated.values[path] == rated.values[rated.best]
        else f"has {rank}"
    )
    return f"{which} {place} and takes {_parting(tree, path, rated.best)}."


def why_chosen(tree: RatedTree, *, with_lead: bool = True) -> str:
    """Where greedy goes, and what makes the rating choose as it does."""
    rated = tree.rated
    if tree.run.tree.failed[0]:
        reason = tree.run.tree.reason_of_failure(0)
        return f"The system gave nothing here{f': {isolated(reason)}' if reason else ''}."
    if tree.run.path_count == 1:
        return "This text has a single path."
    if not math.isfinite(rated.values[rated.best]):
        return "Every path is pruned or ends early, so greedy’s stands."
    if tree.answer_counts(tree.run.root) and len(tree.run.layers) == 1:
        return _among_answers(tree)
    greedy = "Greedy" if is_greedy(tree.run, rated.greedy) else "The path nearest to greedy"
    if rated.best == rated.greedy:
        agree = f"{greedy} and {rated.rating.name} agree."
        return f"{agree} {_lead(rated)}" if with_lead else agree
    takes = f"{greedy} takes {_parting(tree, rated.greedy, rated.best)}"
    if not math.isfinite(rated.values[rated.greedy]):
        return f"{takes} and {_unrated(rated, rated.greedy)}, so it cannot be chosen."
    why = f"{takes}. The chosen path {_trade(rated, rated.best, rated.greedy)}."
    # A rating without shares per layer can only be explained by what it does.
    if rated.shares:
        return why
    return f"{why} {rated.rating.name}: {shorten(rated.rating.description, 140)}"


def _among_answers(tree: RatedTree) -> str:
    rated, counts = tree.rated, tree.answer_counts(tree.run.root)
    greedy, chosen = (
        next((offer.answer for offer in tree.branches(path)[0].taken), "")
        for path in (rated.greedy, rated.best)
    )

    def votes(answer: str) -> str:
        given = f"“{isolated(shorten(answer[:400], 56))}”" if answer else "no answer"
        return f"{given} ({counts[answer]:,} of {counts.total():,})"

    first = "The first sample" if tree.run.layers[0].scale == "sample" else "Greedy"
    if greedy == chosen:
        return f"{first} and {rated.rating.name} agree on {votes(greedy)}."
    return f"{first} gives {votes(greedy)}, and {rated.rating.name} chooses {votes(chosen)}."


def standing(rated: RatedRun, path: int) -> str:
    """How any path compares with the chosen one."""
    if path == rated.best and math.isfinite(rated.values[path]):
        return f"This is the chosen path, of {len(rated.order):,}."
    if not math.isfinite(rated.values[path]):
        return f"This path {_unrated(rated, path)}, so it cannot be chosen."
    rank = f"This path has rank {rated.rank_of(path):,} of {len(rated.order):,}."
    return f"{rank} Against the chosen one, it {_trade(rated, path, rated.best)}."


def _lead(rated: RatedRun) -> str:
    gap = float(rated.values[rated.best] - rated.values[rated.order[1]])
    if not math.isfinite(gap):
        return "No other path can be chosen."
    return f"The next path is {_amount(gap)} behind." if gap else "The next path ties with it."


def _unrated(rated: RatedRun, path: int) -> str:
    if rated.run.tree.failed[0]:
        return "stands for a failure"
    leaf = rated.run.path(path).leaf
    if leaf.note and not leaf.sets:
        is_ours = Ending.with_note(leaf.note).note == leaf.note
        return (
            f"ends at a node that was {leaf.note}"
            if is_ours
            else f"ends early ({shorten(leaf.note)})"
        )
    return "ends early" if leaf.depth < len(rated.run.layers) - 1 else "has no rating"


def _parting(tree: RatedTree, path: int, other: int) -> str:
    """What the path takes where it leaves the other."""
    pairs = zip(tree.branches(path), tree.branches(other), strict=False)
    mine, theirs = next(pair for pair in pairs if pair[0] != pair[1])
    return _quoted(mine, theirs) or f"another branch of {mine.source.layer.title}"


def _quoted(mine: Branch, theirs: Branch) -> str:
    shared = {offer.key for offer in theirs.taken}
    apart = [offer for offer in mine.taken if offer.key not in shared]
    labels = (
        MarkedText(x.extracted_answer) if x.extracted_answer else x.label(theirs.taken, brief=True)
        for x in apart[:_NAMED]
    )
    quotes = [f"“{isolated(quotable(label))}”" for label in labels]
    return _listed([*quotes, f"{len(apart) - _NAMED} more"] if len(apart) > _NAMED else quotes)


def _trade(rated: RatedRun, path: int, other: int) -> str:
    """A verb phrase that says in which layers the path wins and loses against the other."""
    mine, theirs = float(rated.values[path]), float(rated.values[other])
    gaps = [
        (layer.title, float(share[path]) - float(share[other]))
        for layer, share in zip(rated.run.layers, rated.shares, strict=False)
        if len(rated.run.layers) > 1
    ]
    # Where a rating multiplies, its layers' gaps are no amounts of the rating.
    adds_up = math.isclose(sum(gap for _, gap in gaps), mine - theirs, abs_tol=1e-9)
    least = max(1e-9, _NEGLIGIBLE * max((abs(gap) for _, gap in gaps), default=0))
    losses = _layers([(title, -gap) for title, gap in gaps if gap < -least], adds_up)
    gains = _layers([(title, gap) for title, gap in gaps if gap > least], adds_up)
    clauses = [f"{verb} {what}" for verb, what in (("gives up", losses), ("gains", gains)) if what]
    trade = (", and " if " and " in losses else " and ").join(clauses)
    if mine != theirs and adds_up and trade:
        return trade
    outcome = f"is rated {rating_text(mine)} against {rating_text(theirs)}"
    if mine == theirs:
        outcome = "is rated the same, and the earlier path wins a tie"
    return f"{trade}: it {outcome}" if trade else outcome


def _layers(gaps: list[tuple[str, float]], with_amounts: bool) -> str:
    if not gaps:
        return ""
    gaps = sorted(gaps, key=lambda gap: -gap[1])
    if len(gaps) > _NAMED + 1:
        rest = gaps[_NAMED:]
        gaps = [*gaps[:_NAMED], (f"{len(rest)} other layers", sum(gap for _, gap in rest))]
    if with_amounts:
        return _listed([f"{_amount(gap)} in {isolated(title)}" for title, gap in gaps])
    return f"ground in {_listed([isolated(title) for title, _ in gaps])}"


def _amount(gap: float) -> str:
    return f"{gap:,.2f}".removesuffix(".00") if gap >= 0.1 else f"{gap:.2g}"


def _listed(parts: list[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else "".join(parts)
