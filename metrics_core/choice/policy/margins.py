"""The usual margin on limits, for a policy with several cutoffs.

Each limit's bound is moved by its margin, which leaves a search that has none. A margin depends a
little on the policy, so rough searches settle it first.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.choice.policy.knapsack import Answer, Pick
from metrics_core.choice.policy.search import Search
from metrics_core.numeric import Z_NINE_IN_TEN, Array
from metrics_core.sweep import METRICS

_ROUNDS = 8
_SPARE = 1.02
"""Margins are asked for with this much to spare, since the next answer's will differ a little."""
_LUCK = 0.7
"""What a second group's cutoff flatters a limit by, in standard errors. Found by simulation."""


def margin_for(rules: int) -> float:
    """The margin on a limit, in standard errors, where so many groups choose their own cutoffs.

    Each settles where the file is luckiest, by about the cube root of its cases, and that adds up.
    """
    return Z_NINE_IN_TEN + _LUCK * math.pow(rules - 1, 2 / 3)


def best_with_margins(
    search: Search, start: list[Pick] | None, *, quick: bool = False
) -> tuple[Search, Answer]:
    """The most profit with the margins, or else the safest found, and the search that gave it.

    `start` is one rule for everyone, so it needs only the margin of one. The bound is on the
    policies that meet the limits by as much as was asked of this one.
    """
    if not search.goal.limits_with_margin:
        return search, search.best(start, quick=quick)
    rules = sum(not x.fixed and len(x.points.cells.tp) > 1 for x in search.groups)
    margins = _Margins(search, margin_for(rules))
    moved, picks = margins.settled(start)
    was_cut, answer = search.time_limit.is_spent, Answer(picks, math.inf)
    if picks and margins.merit(picks)[0] < 0 and not was_cut:
        answer = Answer(picks, -math.inf)  # safety decides, so there is no more profit to seek
    elif not (quick and picks):
        answer = moved.best(picks or start, quick=quick)
        picks = max(answer.picks, picks, key=margins.merit)
    if start and _Margins(search, Z_NINE_IN_TEN).merit(start) >= margins.merit(picks):
        picks = start if margins.plain.profit(start) > -math.inf else None
    bound = max(answer.bound, margins.plain.profit(picks))
    return moved, Answer(picks, bound, answer.stopped_early or was_cut)


@dataclass(frozen=True)
class _Margins:
    """A search whose limits on outcomes are to be met by `z` standard errors."""

    search: Search
    z: float

    @property
    def plain(self) -> Search:
        return self.search.under(self.search.goal.on_file)

    def merit(self, picks: list[Pick] | None) -> tuple[float, float]:
        """Safety comes first, and then profit."""
        if not picks or (profit := self.plain.profit(picks)) == -math.inf:
            return -math.inf, -math.inf
        search = self.search
        return -search.goal.lack(search.points(picks), search.payoff, self.z).item(), profit

    def needed(self, picks: list[Pick] | None) -> Array:
        """Each limit's margin at one answer, in the limit's own units."""
        goal, payoff = self.search.goal, self.search.payoff
        if not picks:
            return np.zeros(len(goal.limits))
        points = self.search.points(picks)
        each = [
            x.noise(points, payoff, self.z).item() if goal.margin(x) else 0 for x in goal.limits
        ]
        return _SPARE * np.nan_to_num(each)

    def moved(self, by: Array) -> Search:
        """With no margins, and each bound moved the stricter way, as far as its measure can go."""
        limits = []
        for limit, margin in zip(self.search.goal.limits, by.tolist(), strict=True):
            low, high = METRICS[limit.key].bounds if limit.key in METRICS else (-np.inf, np.inf)
            bound = limit.bound + (margin if limit.is_floor else -margin)
            limits.append(replace(limit, bound=min(max(bound, low), high)))
        return self.search.under(replace(self.plain.goal, limits=tuple(limits)))

    def settled(self, start: list[Pick] | None) -> tuple[Search, list[Pick] | None]:
        """The best of some rough searches, and its picks.

        Each asks for the margins that the last answer needed. Once those prove too much, it goes
        at most halfway to them from the last that could be had.
        """
        best: tuple[Search, list[Pick] | None] = self.plain, None
        asked = self.needed(start)
        had, too_much, needed, seen = 0 * asked, asked + np.inf, asked, []
        for _ in range(_ROUNDS):
            if self.search.time_limit.is_spent:
                break
            moved = self.moved(asked)
            picks = moved.rough()
            if moved.profit(picks) > -math.inf:
                best = max(best, (moved, picks), key=lambda one: self.merit(one[1]))
                had, needed = asked, self.needed(picks)
                is_settled = picks in seen or (asked <= _SPARE**2 * needed).all()
                if is_settled and self.merit(picks)[0] == 0:
                    break
                seen.append(picks)
            elif asked.any():
                too_much, needed = asked, needed * bool(seen)
            else:
                break
            asked = np.minimum(needed, (had + too_much) / 2)
        return best
