"""One group's choice of a cutoff and a review cutoff, where every figure is a term in each."""

import math
from dataclasses import dataclass

import numpy as np

from metrics_core.base import cached_property
from metrics_core.numeric import Array

Pick = tuple[int, int]
"""The stop up to which cases are flagged, and that, no earlier, up to which they are reviewed."""
_BLOCK = 16
_ROUNDING = 1e-12


def window_max(values: Array, starts: Array, ends: Array) -> Array:
    """The greatest of `values[start:end]` for each window. None may be empty.

    The ends of each window are read from runs of up to 16 values, and its middle from the same
    problem on blocks of 16. Windows that slide share their middles, so the work is O(n).

    >>> window_max(np.array([3, 1, 4, 1, 5]), np.array([0, 1, 3]), np.array([2, 4, 4]))
    array([3, 4, 1])
    """
    lengths, best = ends - starts, values[starts]
    runs, span = values, 1
    while span < _BLOCK:
        runs, span = np.maximum(runs[:-span], runs[span:]), 2 * span
        at = np.flatnonzero((lengths >= span) & ((lengths < 2 * span) | (span == _BLOCK)))
        best[at] = np.maximum(runs[starts[at]], runs[ends[at] - span])
    if len(at := np.flatnonzero(lengths > 2 * _BLOCK)):
        first, last = -(-starts[at] // _BLOCK), ends[at] // _BLOCK
        new = np.append(True, (first[1:] != first[:-1]) | (last[1:] != last[:-1]))
        middles = window_max(runs[::_BLOCK], first[new], last[new])
        best[at] = np.maximum(best[at], middles[np.cumsum(new) - 1])
    return best


def _best(values: Array, *, last: bool = False) -> int:
    """The first or the last of the greatest, with rounding errors counted as ties."""
    top = values.max()
    ties = values >= top - _ROUNDING * abs(top)
    return len(ties) - 1 - int(ties[::-1].argmax()) if last else int(ties.argmax())


@dataclass(frozen=True, eq=False)
class Menu:
    """Each column is a stop, from the one that flags nobody. Row 0 is profit.

    Each further row is a figure of which a limit needs at least so much.
    """

    flagging: Array
    """The terms in the cutoff."""
    reviewing: Array | None = None
    """The terms in the review cutoff. None allows no band."""

    @property
    def stops(self) -> int:
        return self.flagging.shape[1]

    @cached_property
    def spans(self) -> Array:
        """How far each row can move."""
        sides = (self.flagging, self.reviewing)
        return np.sum([np.ptp(side, axis=1) for side in sides if side is not None], axis=0)

    def figures(self, flagged: int | Array, reach: int | Array) -> Array:
        own = self.flagging[:, flagged]
        return own if self.reviewing is None else own + self.reviewing[:, reach]

    def best(self, prices: Array) -> Pick:
        """The pick worth most at a price for each row. Of equals, the one that touches fewest."""
        worth = prices @ self.flagging
        if self.reviewing is None:
            return (stop := _best(worth)), stop
        reach = _best(np.maximum.accumulate(worth) + prices @ self.reviewing)
        return _best(worth[: reach + 1], last=True), reach

    @cached_property
    def _trends(self) -> list[int | None]:
        """For each limit, whether a wider band gives more (1), less (−1), neither (0) or both."""
        assert self.reviewing is not None
        moves = (((steps > 0).any(), (steps < 0).any()) for steps in np.diff(self.reviewing[1:]))
        return [None if up and down else int(up) - int(down) for up, down in moves]

    def best_within(self, needs: Array) -> Pick | None:
        """The most profitable pick that meets the limits, by a sliding window over the stops.

        A limit that rises and falls along the band is left out, so the caller must check the pick.
        """
        if self.reviewing is None:
            return self._best_of(np.arange(self.stops), np.arange(self.stops), needs)
        starts, ends = np.arange(self.stops), np.full(self.stops, self.stops)
        for row, (need, trend) in enumerate(zip(needs, self._trends, strict=True), start=1):
            short, along = need - self.flagging[row], self.reviewing[row]
            if trend == 1:
                starts = np.maximum(starts, np.searchsorted(along, short))
            elif trend == -1:
                ends = np.minimum(ends, np.searchsorted(-along, -short, side="right"))
            elif trend == 0:
                ends[short > along[0]] = 0
        if not len(at := np.flatnonzero(starts < ends)):
            return None
        profits = self.flagging[0, at] + window_max(self.reviewing[0], starts[at], ends[at])
        flagged = int(at[_best(profits, last=True)])
        start, end = starts[flagged], ends[flagged]
        return flagged, int(start + _best(self.reviewing[0, start:end]))

    def best_near(self, pick: Pick, needs: Array) -> Pick | None:
        """As `best_within`, or where that breaks a limit, by moving just one of a pick's stops."""
        found = self.best_within(needs)
        if found is None or (self.figures(*found)[1:] >= needs).all():
            return found
        every, (flagged, reach) = np.arange(self.stops), pick
        firsts = np.concatenate((every, np.minimum(every, flagged)))
        return self._best_of(firsts, np.concatenate((np.maximum(every, reach), every)), needs)

    def _best_of(self, flagged: Array, reach: Array, needs: Array) -> Pick | None:
        figures = self.figures(flagged, reach)
        if not len(at := np.flatnonzero((figures[1:] >= needs[:, None]).all(axis=0))):
            return None
        best = at[_best(figures[0, at])]
        return int(flagged[best]), int(reach[best])

    def shortlist(self, prices: Array, gap: float, most: int) -> "Shortlist":
        """At most so many of the picks worth no more than `gap` less than the best.

        Where too many stops qualify they are thinned evenly. The best picks alone would be all
        alike, and could not take up what other groups leave of a limit.
        """
        first = prices @ self.flagging
        if self.reviewing is None:
            flagged, unlisted = _thinned(first, gap, most)
            reach, worth, top = flagged, first[flagged], first.max()
        else:
            second, each = prices @ self.reviewing, math.ceil(math.sqrt(2 * most))
            by_cutoff = first + np.maximum.accumulate(second[::-1])[::-1]
            by_reach = np.maximum.accumulate(first) + second
            stops, rest = zip(*(_thinned(x, gap, each) for x in (by_cutoff, by_reach)), strict=True)
            flagged, reach = (side.ravel() for side in np.meshgrid(*stops))
            flagged, reach = flagged[flagged <= reach], reach[flagged <= reach]
            worth, top, unlisted = first[flagged] + second[reach], by_cutoff.max(), max(rest)
        listed = min(most, (worth >= worth.max() - gap).sum())
        order, others = np.split(np.argsort(-worth, kind="stable"), [listed])
        return Shortlist(flagged[order], reach[order], top - worth[others].max(initial=unlisted))


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Some of a menu's picks, best first."""

    flagged: Array
    reach: Array
    least_loss: float
    """Any pick that is not listed is worth at least this much less than the best."""

    def pick(self, at: int) -> Pick:
        return int(self.flagged[at]), int(self.reach[at])


def _thinned(worth: Array, gap: float, most: int) -> tuple[Array, float]:
    """Some stops, and the most that any other is worth."""
    stops = np.flatnonzero(worth >= worth.max() - gap)
    if len(stops) > most:
        stops = np.array([run[worth[run].argmax()] for run in np.array_split(stops, most)])
    return stops, np.delete(worth, stops).max(initial=-np.inf)
