"""In plain sentences: what happened in one text, and why one path is rated above another."""

from __future__ import annotations

import math

from aaf_desktop.analysis.branches import Branch
from aaf_desktop.analysis.marking import condensed
from aaf_desktop.analysis.paths import is_greedy, isolated, rating_text
from aaf_desktop.analysis.rated import RatedRun
from aaf_desktop.analysis.rated_tree import RatedTree
from aaf_desktop.model.words import shorten

_QUOTED_CHARACTERS = 64
_NEGLIGIBLE = 0.01  # a layer's gap, as a share of the largest
_NAMED = 2  # layers or values in one clause


def why_chosen(tree: RatedTree) -> str:
    """Where greedy goes, and what makes the rating choose as it does."""
    rated = tree.rated
    if tree.run.path_count == 1:
        return "This text has a single path."
    if not math.isfinite(rated.values[rated.best]):
        return f"{rated.rating.name} can rate no path here: each is pruned or ends early."
    greedy = "Greedy" if is_greedy(tree.run, rated.greedy) else "The path nearest to greedy"
    if rated.best == rated.greedy:
        return f"{greedy} and {rated.rating.name} agree. {_lead(rated)}"
    takes = f"{greedy} takes {_parting(tree, rated.greedy, rated.best)}"
    if not math.isfinite(rated.values[rated.greedy]):
        return f"{takes} and {_unrated(rated, rated.greedy)}, so it cannot be chosen."
    return f"{takes}. The chosen path {_trade(rated, rated.best, rated.greedy)}."


def standing(rated: RatedRun, path: int) -> str:
    """How any path compares with the chosen one."""
    if path == rated.best:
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
    leaf = rated.run.path(path).leaf
    if leaf.note and not leaf.sets:
        return f"ends early ({shorten(leaf.note)})"
    return "ends early" if leaf.depth < len(rated.run.layers) - 1 else "has no rating"


def _parting(tree: RatedTree, path: int, other: int) -> str:
    """What the path takes where it leaves the other."""
    pairs = zip(tree.branches(path), tree.branches(other), strict=False)
    mine, theirs = next(pair for pair in pairs if pair[0] != pair[1])
    return _quoted(mine, theirs) or f"another branch of {mine.source.layer.title}"


def _quoted(mine: Branch, theirs: Branch) -> str:
    shared = {offer.key for offer in theirs.taken}
    own = [offer for offer in mine.taken if offer.key not in shared]
    labels = (offer.label(theirs.taken) for offer in own[:_NAMED])
    quotes = [
        f"“{isolated(condensed(label, _QUOTED_CHARACTERS).text.strip())}”" for label in labels
    ]
    return _listed([*quotes, f"{len(own) - _NAMED} more"] if len(own) > _NAMED else quotes)


def _trade(rated: RatedRun, path: int, other: int) -> str:
    """A verb phrase that says in which layers the path wins and loses against the other."""
    mine, theirs = float(rated.values[path]), float(rated.values[other])
    gaps = [
        (layer.title, float(share[path]) - float(share[other]))
        for layer, share in zip(rated.run.layers, rated.shares, strict=False)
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
