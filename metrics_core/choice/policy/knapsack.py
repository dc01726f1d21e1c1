"""One pick from each group's items, under shared limits: a multiple-choice knapsack.

Pricing the limits lets each group choose alone, and bounds the profit. Rounding that answer is
usually close enough to the bound. If not, only picks that lose less than the remaining gap can
belong to a better answer. Beam searches combine some of those and then, if a gap remains, an
integer program does. Whatever none of them has ruled out stays in the bound.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice.policy.time_limit import TimeLimit, interruptibly
from metrics_core.numeric import Array

Pick = tuple[int, int]
"""The stop up to which cases are flagged, and that, no earlier, up to which they are reviewed."""
_BLOCK = 16
_TIE = 1e-12
EXACT_STOPS = 51
"""With no more stops than this in any group, the best answer is sought and not just a close one."""
TOLERANCE = 9e-4
_CLOSE = 1e-5
"""So near the bound, in proportion, that more rounds are not worth their time."""
_PENALTY = 1e5
"""For missing a limit by its whole range, in ranges of profit."""
_ROUNDS = 60
_BEAM, _STEERING = 4000, 0.3
_FEW_PICKS, _PICKS = 30, 1500
"""The fewest and the most that a group may list. The most is every pick among `EXACT_STOPS`."""
_FOR_BEAM, _FOR_PROGRAM, _AS_LAST_RESORT = 2000, 900, 6000
"""How many picks all the groups may list between them."""
_FEW_NODES, _NODES = 200, 5000
"""These end an integer program long before the time limit, and at the same place every time."""
_OPTIMAL, _INFEASIBLE = 0, 2


@dataclass(frozen=True, eq=False)
class ItemSet:
    """What one group adds to each figure. Each column is a stop, from the one that flags nobody.

    Row 0 is profit. Each further row is a figure of which a limit needs at least so much.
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
        """The profit, and then each limit's figure, at one pick or many."""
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
    """Some of a group's picks, best first."""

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
    ties = values >= top - _TIE * abs(top)
    return len(ties) - 1 - int(ties[::-1].argmax()) if last else int(ties.argmax())


@dataclass(frozen=True)
class Answer:
    """A pick for each group, and a bound on what any picks could earn."""

    picks: list[Pick] | None
    """None if none that meet the limits were found."""
    bound: float
    """No picks that meet the limits earn more. −infinity if there are known to be none."""
    stopped_early: bool = False
    """Whether time or nodes ran out short of the bound."""


_Combine = Callable[[list[Shortlist], float], Answer]
"""From each group's shortlist, and the most that their picks may lose in all."""


@dataclass(frozen=True)
class Relaxation:
    """The answer if a group could mix several picks."""

    prices: Array
    """Of each row, in profit. The first is 1."""
    bound: float
    """No answer earns more. −infinity if not even a mix meets the limits."""
    mixes: list[list[Pick]]
    """Each group's picks, largest share first."""


@dataclass(frozen=True, eq=False)
class Knapsack:
    """Choose one pick from each item set, for the most profit that meets the `needs`."""

    item_sets: Sequence[ItemSet]
    needs: Array
    """The least that each row after the first must add up to."""
    time_limit: TimeLimit
    warm_start: list[tuple[int, Pick]] = field(default_factory=list)
    """Groups' picks to begin the relaxation with. It leaves its own here, for a like knapsack."""
    is_proxy: bool = False
    """Whether the needs only approximate the real limits, so that close is as good as exact."""

    def totals(self, picks: Sequence[Pick]) -> Array:
        """The profit, and then each limit's figure, summed over the groups."""
        pairs = zip(self.item_sets, picks, strict=True)
        return np.sum([items.figures(*pick) for items, pick in pairs], axis=0)

    def profit(self, picks: Sequence[Pick] | None) -> float:
        """What the picks earn, or −infinity if they break a limit."""
        if picks is None:
            return -np.inf
        totals = self.totals(picks)
        return float(totals[0]) if (totals[1:] >= self.needs).all() else -np.inf

    @cached_property
    def _spans(self) -> Array:
        spans = np.sum([items.spans for items in self.item_sets], axis=0)
        return np.where(spans > 0, spans, 1)

    @cached_property
    def _unconstrained(self) -> list[Pick]:
        return [items.best(np.eye(len(self.needs) + 1)[0]) for items in self.item_sets]

    @cached_property
    def _shortcut(self) -> Answer | None:
        """The best answer, where it takes no prices to find it."""
        if self.profit(self._unconstrained) > -np.inf:
            return self._as_optimal(self._unconstrained)
        if len(self.item_sets) == 1:
            pick = self.item_sets[0].best_within(self.needs)
            if pick is None or self.profit([pick]) > -np.inf:
                return self._as_optimal(pick and [pick])
        return None

    def bound(self) -> float:
        """As `Answer.bound`, without looking for an answer. With no time left, one round's."""
        return (self._shortcut or self.relaxation).bound

    def rough(self) -> list[Pick] | None:
        """Picks that take no integer program to find, and may just miss a limit."""
        if self._shortcut or self.relaxation.bound == -np.inf:
            return self._shortcut.picks if self._shortcut else None
        rounded = self._rounded()
        if self.profit(rounded) > -np.inf or self.time_limit.is_spent:
            return rounded
        return self._improved(Answer(None, np.inf), self._beam, _FEW_PICKS).picks or rounded

    def solve(
        self, start: list[Pick] | None = None, *, quick: bool = False, exact: bool = True
    ) -> Answer:
        """The best picks that can be found. `start` wins any tie.

        `quick` takes the first answer. Unless `exact`, only a few of a group's picks are combined.
        """
        best = self._better(None, start)
        if self._shortcut:
            return self._as_optimal(self._better(best, self._shortcut.picks))
        if self.time_limit.is_spent:
            return Answer(best, self.bound(), stopped_early=True)
        if self.relaxation.bound == -np.inf:
            return self._as_optimal(best)
        answer = Answer(self._better(best, self._rounded()), self.relaxation.bound)
        for combine, most, is_last_resort in self._stages(exact=exact and not quick):
            if self._is_close(answer) or (answer.picks and (quick or is_last_resort)):
                break
            if self.time_limit.is_spent:
                return replace(answer, stopped_early=True)
            answer = self._improved(answer, combine, most)
        return replace(answer, stopped_early=False) if self._is_close(answer) else answer

    def _stages(self, *, exact: bool) -> Iterator[tuple[_Combine, int, bool]]:
        """Ways to combine picks, cheapest first: the most to list, and whether a last resort."""

        def each(in_all: int) -> int:
            return min(max(in_all // len(self.item_sets), _FEW_PICKS), _PICKS)

        program = partial(self._integer_program, nodes=_FEW_NODES)
        yield self._beam, _FEW_PICKS, False
        if each(_FOR_BEAM) > 2 * _FEW_PICKS:
            yield self._beam, each(_FOR_BEAM), False
        yield program, each(_FOR_PROGRAM), not exact
        if exact and self._tolerance:
            yield program, each(_AS_LAST_RESORT), True
        elif exact:
            yield partial(self._integer_program, nodes=_NODES), _PICKS, False

    def _improved(self, answer: Answer, combine: _Combine, most: int) -> Answer:
        priced, prices = self.relaxation.bound, self.relaxation.prices
        gap = priced - self.profit(answer.picks) + self._rounding
        lists = [items.shortlist(prices, gap, most) for items in self.item_sets]
        found = combine(lists, gap)
        polished = found.picks and self._polished(found.picks, range(len(lists)))
        best = self._better(answer.picks, polished)
        unlisted = priced - min(one.least_loss for one in lists)
        bound = min(answer.bound, max(self.profit(best), found.bound, unlisted))
        return Answer(best, float(bound), found.stopped_early)

    @cached_property
    def _tolerance(self) -> float:
        is_small = max(items.stops for items in self.item_sets) <= EXACT_STOPS
        return 0 if is_small and not self.is_proxy else TOLERANCE

    @property
    def _rounding(self) -> float:
        return float(1e-9 * self._spans[0])

    def _is_close(self, answer: Answer) -> bool:
        if answer.bound == -np.inf:
            return True
        gap = answer.bound - self.profit(answer.picks)
        return gap <= self._tolerance * abs(answer.bound) + self._rounding

    def _as_optimal(self, best: list[Pick] | None) -> Answer:
        return Answer(best, self.profit(best))

    def _better(self, old: list[Pick] | None, new: list[Pick] | None) -> list[Pick] | None:
        return new if self.profit(new) > self.profit(old) + 1e-12 * self._spans[0] else old

    @cached_property
    def relaxation(self) -> Relaxation:
        """By column generation: each round adds every group's best pick at the latest prices."""
        from scipy.optimize import linprog  # slow to import, and needed only when limits bind

        groups, rows, spans = len(self.item_sets), len(self.needs), self._spans
        first = (*enumerate(self._unconstrained), *self.warm_start)
        columns = {(g, pick): self.item_sets[g].figures(*pick) for g, pick in first}
        prices, bound = np.eye(rows + 1)[0], float(self.totals(self._unconstrained)[0])
        for _ in range(_ROUNDS):
            offered, figures = list(columns), np.array(list(columns.values())).T / spans[:, None]
            owners = np.equal.outer(np.arange(groups), [g for g, _ in offered])
            mix = linprog(
                np.append(-figures[0], np.full(rows, _PENALTY)),
                -np.hstack((figures[1:], np.eye(rows))),
                -self.needs / spans[1:],
                np.hstack((owners, np.zeros((groups, rows)))),
                np.ones(groups),
            )
            assert mix.x is not None, "with the penalties, there is always an answer"
            shares, missed = np.split(mix.x, [len(offered)])
            asked = np.append(1, np.maximum(-mix.ineqlin.marginals, 0) * spans[0] / spans[1:])
            picks = [items.best(asked) for items in self.item_sets]
            worth = float(asked @ self.totals(picks) - asked[1:] @ self.needs)
            if worth < bound:
                prices, bound = asked, worth
            columns |= {(g, pick): self.item_sets[g].figures(*pick) for g, pick in enumerate(picks)}
            is_close = bound + mix.fun * spans[0] <= _CLOSE * abs(bound)
            if len(columns) == len(offered) or is_close or self.time_limit.is_spent:
                break
        used = [offered[i] for i in np.argsort(-shares, kind="stable") if shares[i] > 1e-9]
        mixes = [[pick for owner, pick in used if owner == g] for g in range(groups)]
        self.warm_start[:] = list(columns)
        is_impossible = missed.any() and self._falls_short(np.append(0, asked[1:]))
        return Relaxation(prices, -np.inf if is_impossible else bound, mixes)

    def _falls_short(self, prices: Array) -> bool:
        """Whether the limits, added up at these prices, ask for more than any picks can give."""
        most = prices @ self.totals([items.best(prices) for items in self.item_sets])
        return bool(most < prices[1:] @ self.needs - 1e-11 * prices @ self._spans)

    def _rounded(self) -> list[Pick]:
        mixes = self.relaxation.mixes
        mixed_first = sorted(range(len(mixes)), key=lambda g: -len(mixes[g]))
        return self._polished([mix[0] for mix in mixes], mixed_first)

    def _polished(self, picks: list[Pick], order: Sequence[int]) -> list[Pick]:
        """Each group in turn takes the best of what the others leave."""
        bound = self.relaxation.bound
        for g in order:
            if bound - self.profit(picks) <= _CLOSE * abs(bound) or self.time_limit.is_spent:
                break
            items = self.item_sets[g]
            others = self.totals(picks) - items.figures(*picks[g])
            if pick := items.best_near(picks[g], self.needs - others[1:]):
                picks = self._better(picks, [*picks[:g], pick, *picks[g + 1 :]]) or picks
        return picks

    def _beam(self, lists: list[Shortlist], gap: float) -> Answer:
        """The best of the combinations that lose least at the prices, built group by group.

        The bound is on those that it had no room for.
        """
        totals, losses = np.zeros((len(self.needs) + 1, 1)), np.zeros(1)
        trail: list[tuple[Array, Array]] = []
        prices, least_dropped = self.relaxation.prices, np.inf
        to_use = self.needs - self.totals([one.pick(0) for one in lists])[1:]
        for items, picks in zip(self.item_sets, lists, strict=True):
            figures = items.figures(picks.flagged, picks.reach)
            worth, to_use = prices @ figures, to_use + figures[1:, 0]
            both = np.add.outer(losses, worth[0] - worth).ravel()
            kept = np.flatnonzero(both <= gap)
            if len(kept) > _BEAM and len(trail) + 1 < len(lists):
                # What is left over, or short, of each limit must be made up later at some loss.
                earlier, own = np.divmod(kept, len(worth))
                spare = totals[1:, earlier] + figures[1:, own] - to_use[:, None]
                strain = prices[1:] @ np.abs(spare) * _STEERING / (len(lists) - len(trail) - 1)
                order = np.argpartition(both[kept] + strain, _BEAM)
                least_dropped = min(least_dropped, both[kept[order[_BEAM:]]].min())
                kept = kept[order[:_BEAM]]
            trail.append(np.divmod(kept, len(worth)))
            totals, losses = totals[:, trail[-1][0]] + figures[:, trail[-1][1]], both[kept]
        bound = self.relaxation.bound - least_dropped
        if not len(allowed := np.flatnonzero((totals[1:] >= self.needs[:, None]).all(axis=0))):
            return Answer(None, bound)
        at, found = allowed[totals[0, allowed].argmax()], []
        for picks, (earlier, own) in zip(lists[::-1], trail[::-1], strict=True):
            found.append(picks.pick(own[at]))
            at = earlier[at]
        return Answer(found[::-1], bound)

    def _integer_program(self, lists: list[Shortlist], _gap: float, *, nodes: int) -> Answer:
        """The bound is on the picks that are listed. Half of the time is left for later work."""
        from scipy.optimize import Bounds, LinearConstraint, milp
        from scipy.sparse import block_diag

        # In units of one step, since the solver's tolerances are absolute.
        steps = self._spans / sum(items.stops for items in self.item_sets)
        each = [
            items.figures(x.flagged, x.reach)
            for items, x in zip(self.item_sets, lists, strict=True)
        ]
        figures = np.hstack(each) / steps[:, None]
        ones: list[Array] = [np.ones((1, len(one.flagged))) for one in lists]
        program = partial(
            milp,
            -figures[0],
            integrality=np.ones(figures.shape[1]),
            bounds=Bounds(0, 1),
            constraints=[
                LinearConstraint(figures[1:], lb=self.needs / steps[1:]),
                LinearConstraint(block_diag(ones, format="csr"), 1, 1),
            ],
            options={
                "mip_rel_gap": self._tolerance,
                "node_limit": nodes,
                "time_limit": self.time_limit.left / 2,
                "presolve": False,
            },
        )
        result = interruptibly(program)
        if result.status == _INFEASIBLE:
            return Answer(None, -np.inf)
        if result.x is None:
            return Answer(None, np.inf, stopped_early=True)
        is_optimal = result.status == _OPTIMAL
        least = result.fun if is_optimal and not self._tolerance else result.mip_dual_bound
        listed = [one.pick(at) for one in lists for at in range(len(one.flagged))]
        picks = [listed[at] for at in np.flatnonzero(result.x > 0.5)]
        return Answer(picks, -least * steps[0], stopped_early=not is_optimal)
