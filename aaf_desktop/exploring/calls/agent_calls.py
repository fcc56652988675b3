"""The one layer through which the entries of a text get their answers, and pay for them."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from aaf_desktop.basics.errors import AafError
from aaf_desktop.exploring.agent import Agent, is_live, repeats_of, samples_of
from aaf_desktop.exploring.calls.callers import REMEMBERED, Caller, DirectCaller, PooledCaller
from aaf_desktop.exploring.calls.pool import CallPool
from aaf_desktop.exploring.frontier import CallResult, PendingEntry
from aaf_desktop.trees.nodes import Ending
from aaf_desktop.trees.run import FAILED_CALLS, Spent

_REPORT_EVERY = 0.1  # seconds
_AHEAD = REMEMBERED // 2  # entries of a layer whose calls may be under way
_HOPELESS = 50  # failed calls of a layer that has had no answer


class Calls:
    """Answers the entries of one text. `report` is called now and then, and may cancel.

    `agents` and `draws` go by depth. Without a `pool`, the agents are simply called.
    It `is_itemised` where calls are paid for: each entry then keeps what it has spent.
    """

    def __init__(
        self,
        agents: Sequence[Agent],
        report: Callable[[], None],
        pool: CallPool | None = None,
        draws: Sequence[int | None] = (),
        seed: int = 0,
    ) -> None:
        self._callers: list[Caller] = []
        for depth, agent in enumerate(agents):
            self._callers.append(
                PooledCaller(agent, self._callers, pool, report, draws[depth], seed)
                if pool
                else DirectCaller(agent, self._callers)
            )
        self._pool, self._report, self._next_report = pool, report, 0.0
        self._pooled = [caller for caller in self._callers if isinstance(caller, PooledCaller)]
        self.is_itemised = any(map(is_live, agents))
        self._may_end = [False, *(bool(samples_of(x) or repeats_of(x)) for x in agents)]
        self._is_search = bool(repeats_of(agents[-1]))
        self._with_answers: set[int] = set()
        self._calls = self._tokens = self._expansions = 0
        self._end = CallResult(is_call=False)
        self._started = time.perf_counter()

    @property
    def failures(self) -> list[AafError]:
        return [failure for caller in self._callers for failure in caller.failures]

    def answered(
        self, frontier: Iterable[PendingEntry], depth: int | None = None, *, keep: bool = False
    ) -> Iterator[PendingEntry]:
        """The frontier in its order, with an answer for each entry, or for those at this depth.

        An entry of a sampled layer may be answered again with more `draws`, and pays for the rest.
        With `keep`, the answers are held until they are asked for again, as after an estimate.
        """
        if self._pool:
            frontier = self._started_ahead(frontier, depth, 0 if keep else _AHEAD)
        for entry in frontier:
            if entry.depth == depth or depth is None:
                if (now := time.monotonic()) > self._next_report:
                    self._next_report = now + _REPORT_EVERY
                    self._report()
                entry.answer = answer = self._answer(entry, keep)
                if answer.is_call:
                    self._count(entry, keep)
            yield entry

    def _started_ahead(
        self, frontier: Iterable[PendingEntry], depth: int | None, ahead: int
    ) -> Iterator[PendingEntry]:
        if not self._pool or self._pool.settings.concurrency == 1:
            ahead = 0
        started: deque[PendingEntry] = deque()
        for entry in frontier:
            if entry.depth == depth or depth is None:
                entry.find_branch()
                if ahead:
                    self._start(entry)
            started.append(entry)
            if len(started) > ahead:
                yield started.popleft()
        yield from started

    def _start(self, entry: PendingEntry) -> None:
        if not self.ending(entry):
            self._callers[entry.depth].start(entry)

    def _answer(self, entry: PendingEntry, keep: bool) -> CallResult:
        return self.ending(entry) or self._callers[entry.depth].answer(entry, keep)

    def ending(self, entry: PendingEntry) -> CallResult | None:
        """For an entry that calls no agent. A note keeps its path from being chosen."""
        is_last = entry.depth == len(self._callers)
        if not self._may_end[entry.depth]:
            return self._end if is_last else None
        taken = [hypothesis for chosen in entry.selection for hypothesis in chosen]
        above = self._callers[entry.depth - 1].agent
        if samples_of(above) and len(taken) == 1 and not taken[0].value and taken[0].description:
            note = taken[0].description
        elif repeats_of(above) and any(hypothesis.final for hypothesis in taken):
            note = ""
        elif is_last:
            note = Ending.NOT_EXPANDED.note if self._is_search else ""
        else:
            return None
        return CallResult((), note, is_call=False)

    def _count(self, entry: PendingEntry, keep: bool) -> None:
        answer = entry.answer
        if not answer.has_failed:
            self._with_answers.add(entry.depth)
        elif entry.depth not in self._with_answers:
            failures = self._callers[entry.depth].failures
            if len(failures) >= _HOPELESS:
                raise failures[0]
        if answer.tokens:
            self.is_itemised = True
        if keep:
            return
        if self.is_itemised:
            self._charge(entry)
        elif not answer.is_counted:
            answer.is_counted = True
            self._calls += 1

    def _charge(self, entry: PendingEntry) -> None:
        """The first entry that gets an answer pays for it."""
        answer = entry.answer
        unpaid = [part for part in answer.samples or [answer] if not part.is_counted]
        for part in unpaid:
            part.is_counted = True
        if not unpaid and not answer.samples:
            entry.answer = answer.without_tokens()
        calls, tokens = len(unpaid), sum(part.tokens for part in unpaid)
        self._calls, self._tokens = self._calls + calls, self._tokens + tokens
        if entry.spent is None:
            self._expansions += 1
            entry.spent = Spent(self._expansions, 0, 0)
        order, earlier_calls, earlier_tokens = entry.spent
        entry.spent = Spent(order, earlier_calls + calls, earlier_tokens + tokens)

    def settle(self) -> None:
        """Wait for the calls that are under way, so that their answers reach the cache."""
        if self._pool:
            under_way = [call for caller in self._pooled for call in caller.under_way]
            self._pool.wait_for(under_way, self._report)

    def spending(self) -> dict[str, float]:
        """The seconds are those of one call after the other, without any cache."""
        seconds = time.perf_counter() - self._started + sum(x.seconds for x in self._pooled)
        counts = {"tokens": self._tokens, FAILED_CALLS: len(self.failures)}
        known = {name: count for name, count in counts.items() if count}
        return {"seconds": round(seconds, 4), "calls": self._calls, **known}
