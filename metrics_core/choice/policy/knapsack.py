"""One pick from each group's menu, under shared limits: a multiple-choice knapsack.

Pricing the limits lets each group choose alone, and bounds the profit. Rounding that answer is
usually close enough to the bound. If not, only picks that lose less than the remaining gap can
belong to a better answer. Beam searches combine some of those and then, if a gap remains, an
integer program does. Whatever none of them has ruled out stays in the bound.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice.policy.budget import Budget, interruptibly
from metrics_core.choice.policy.menu import Menu, Pick, Shortlist
from metrics_core.numeric import Array

EXACT_STOPS = 51
"""With no more stops than this on any menu, the best answer is sought and not just a close one."""
TOLERANCE = 9e-4
_CLOSE = 1e-5
"""So near the bound, in proportion, that more rounds are not worth their time."""
_PENALTY = 1e5
"""For missing a limit by its whole range, in ranges of profit."""
_ROUNDS = 60
_BEAM, _STEERING = 4000, 0.3
_FEW_PICKS, _PICKS = 30, 1500
"""The fewest and the most that a group may list. The most is every pick of an exact menu."""
_FOR_BEAM, _FOR_PROGRAM, _AS_LAST_RESORT = 2000, 900, 6000
"""How many picks all the groups may list between them."""
_FEW_NODES, _NODES = 200, 5000
"""These end an integer program long before the budget does, and at the same place every time."""
_OPTIMAL, _INFEASIBLE = 0, 2


@dataclass(frozen=True)
class Answer:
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
    menus: Sequence[Menu]
    needs: Array
    """The least that each row after the first must add up to."""
    budget: Budget
    promising: list[tuple[int, Pick]] = field(default_factory=list)
    """Groups' picks to begin the relaxation with. It leaves its own here, for a like knapsack."""
    stands_in: bool = False
    """Whether the needs only stand in for the real limits, so that close is as good as exact."""

    def totals(self, picks: Sequence[Pick]) -> Array:
        pairs = zip(self.menus, picks, strict=True)
        return np.sum([menu.figures(*pick) for menu, pick in pairs], axis=0)

    def profit(self, picks: Sequence[Pick] | None) -> float:
        """−infinity if a limit is broken."""
        if picks is None:
            return -np.inf
        totals = self.totals(picks)
        return float(totals[0]) if (totals[1:] >= self.needs).all() else -np.inf

    @cached_property
    def _spans(self) -> Array:
        spans = np.sum([menu.spans for menu in self.menus], axis=0)
        return np.where(spans > 0, spans, 1)

    @cached_property
    def _free(self) -> list[Pick]:
        return [menu.best(np.eye(len(self.needs) + 1)[0]) for menu in self.menus]

    @cached_property
    def _at_once(self) -> Answer | None:
        """The best answer, where it takes no prices to find it."""
        if self.profit(self._free) > -np.inf:
            return self._proved(self._free)
        if len(self.menus) == 1:
            pick = self.menus[0].best_within(self.needs)
            if pick is None or self.profit([pick]) > -np.inf:
                return self._proved(pick and [pick])
        return None

    def bound(self) -> float:
        """As `Answer.bound`, without looking for an answer. With no time left, one round's."""
        return (self._at_once or self.relaxation).bound

    def rough(self) -> list[Pick] | None:
        """Picks that take no integer program to find, and may just miss a limit."""
        if self._at_once or self.relaxation.bound == -np.inf:
            return self._at_once.picks if self._at_once else None
        rounded = self._rounded()
        if self.profit(rounded) > -np.inf or self.budget.is_spent:
            return rounded
        return self._improved(Answer(None, np.inf), self._beam, _FEW_PICKS).picks or rounded

    def solve(
        self, start: list[Pick] | None = None, *, quick: bool = False, exact: bool = True
    ) -> Answer:
        """The best picks that can be found. `start` wins any tie.

        `quick` settles for the first answer. Unless `exact`, only a few picks of each group's are
        combined.
        """
        best = self._better(None, start)
        if self._at_once:
            return self._proved(self._better(best, self._at_once.picks))
        if self.budget.is_spent:
            return Answer(best, self.bound(), stopped_early=True)
        if self.relaxation.bound == -np.inf:
            return self._proved(best)
        answer = Answer(self._better(best, self._rounded()), self.relaxation.bound)
        for combine, most, is_last_resort in self._stages(exact=exact and not quick):
            if self._is_close(answer) or (answer.picks and (quick or is_last_resort)):
                break
            if self.budget.is_spent:
                return replace(answer, stopped_early=True)
            answer = self._improved(answer, combine, most)
        return replace(answer, stopped_early=False) if self._is_close(answer) else answer

    def _stages(self, *, exact: bool) -> Iterator[tuple[_Combine, int, bool]]:
        """Ever dearer ways to combine picks, how many a group may list, and if only at need."""

        def each(in_all: int) -> int:
            return min(max(in_all // len(self.menus), _FEW_PICKS), _PICKS)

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
        lists = [menu.shortlist(prices, gap, most) for menu in self.menus]
        found = combine(lists, gap)
        polished = found.picks and self._polished(found.picks, range(len(lists)))
        best = self._better(answer.picks, polished)
        unlisted = priced - min(one.least_loss for one in lists)
        bound = min(answer.bound, max(self.profit(best), found.bound, unlisted))
        return Answer(best, float(bound), found.stopped_early)

    @cached_property
    def _tolerance(self) -> float:
        is_small = max(menu.stops for menu in self.menus) <= EXACT_STOPS
        return 0 if is_small and not self.stands_in else TOLERANCE

    @property
    def _rounding(self) -> float:
        return float(1e-9 * self._spans[0])

    def _is_close(self, answer: Answer) -> bool:
        if answer.bound == -np.inf:
            return True
        gap = answer.bound - self.profit(answer.picks)
        return gap <= self._tolerance * abs(answer.bound) + self._rounding

    def _proved(self, best: list[Pick] | None) -> Answer:
        return Answer(best, self.profit(best))

    def _better(self, old: list[Pick] | None, new: list[Pick] | None) -> list[Pick] | None:
        return new if self.profit(new) > self.profit(old) + 1e-12 * self._spans[0] else old

    @cached_property
    def relaxation(self) -> Relaxation:
        """By column generation: each round adds every group's best pick at the latest prices."""
        from scipy.optimize import linprog  # slow to import, and needed only when limits bind

        groups, rows, spans = len(self.menus), len(self.needs), self._spans
        first = (*enumerate(self._free), *self.promising)
        columns = {(g, pick): self.menus[g].figures(*pick) for g, pick in first}
        prices, bound = np.eye(rows + 1)[0], float(self.totals(self._free)[0])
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
            picks = [menu.best(asked) for menu in self.menus]
            worth = float(asked @ self.totals(picks) - asked[1:] @ self.needs)
            if worth < bound:
                prices, bound = asked, worth
            columns |= {(g, pick): self.menus[g].figures(*pick) for g, pick in enumerate(picks)}
            is_close = bound + mix.fun * spans[0] <= _CLOSE * abs(bound)
            if len(columns) == len(offered) or is_close or self.budget.is_spent:
                break
        used = [offered[i] for i in np.argsort(-shares, kind="stable") if shares[i] > 1e-9]
        mixes = [[pick for owner, pick in used if owner == g] for g in range(groups)]
        self.promising[:] = list(columns)
        is_impossible = missed.any() and self._falls_short(np.append(0, asked[1:]))
        return Relaxation(prices, -np.inf if is_impossible else bound, mixes)

    def _falls_short(self, prices: Array) -> bool:
        """Whether the limits, added up at these prices, ask for more than any picks can give."""
        most = prices @ self.totals([menu.best(prices) for menu in self.menus])
        return bool(most < prices[1:] @ self.needs - 1e-11 * prices @ self._spans)

    def _rounded(self) -> list[Pick]:
        mixes = self.relaxation.mixes
        mixed_first = sorted(range(len(mixes)), key=lambda g: -len(mixes[g]))
        return self._polished([mix[0] for mix in mixes], mixed_first)

    def _polished(self, picks: list[Pick], order: Sequence[int]) -> list[Pick]:
        """Each group in turn takes the best of what the others leave."""
        bound = self.relaxation.bound
        for g in order:
            if bound - self.profit(picks) <= _CLOSE * abs(bound) or self.budget.is_spent:
                break
            menu = self.menus[g]
            others = self.totals(picks) - menu.figures(*picks[g])
            if pick := menu.best_near(picks[g], self.needs - others[1:]):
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
        for menu, picks in zip(self.menus, lists, strict=True):
            figures = menu.figures(picks.flagged, picks.reach)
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
        steps = self._spans / sum(menu.stops for menu in self.menus)
        each = [menu.figures(x.flagged, x.reach) for menu, x in zip(self.menus, lists, strict=True)]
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
                "time_limit": self.budget.left / 2,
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
