"""The most profitable cutoffs for several sets of cases that share a goal's limits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice.policy.budget import Budget
from metrics_core.choice.policy.knapsack import Answer, Knapsack
from metrics_core.choice.policy.linear import Linearizer, Row, pay_form
from metrics_core.choice.policy.menu import Menu, Pick
from metrics_core.choice.search import Goal, Limit
from metrics_core.money import Payoff, Review, Reviewed, added, measure
from metrics_core.numeric import Array
from metrics_core.sweep import Points, add

_ROUNDS = 8
_ROUNDING = 1e-13
_STRICTLY = 1e-5
"""How far past its bound a strict limit must be, in typical steps from one stop to the next."""


@dataclass(frozen=True, eq=False)
class Ladder:
    """One set of cases at each stop that may be chosen, from nobody flagged to everyone."""

    points: Points
    held: Pick | None = None
    """Stops that are given, and not chosen."""

    def menu(self, forms: Array, *, band: bool, by_amount: bool) -> Menu:
        parts = [self.points.sums(1, j) for j in range(1 + by_amount)]
        flagged = np.array([side for cells in parts for side in (cells.tp, cells.fp)])
        flag, review, leave = forms[:, :, : len(parts)].reshape(len(forms), 3, -1).swapaxes(0, 1)
        passing = leave @ flagged[:, -1:]
        if self.held:
            first, second = (flagged[:, [stop]] for stop in self.held)
            return Menu((flag - review) @ first + (review - leave) @ second + passing)
        if not band:
            return Menu((flag - leave) @ flagged + passing)
        return Menu((flag - review) @ flagged + passing, (review - leave) @ flagged)


@dataclass(eq=False)
class _Earlier:
    """What one knapsack leaves to the next, which often differs only in its limits' bounds."""

    forms: Array = field(default_factory=lambda: np.empty(0))
    menus: list[Menu] = field(default_factory=list)
    promising: list[tuple[int, Pick]] = field(default_factory=list)


def is_curved(goal: Goal) -> bool:
    """Limits on MCC, and limits that must hold across an interval, are not sums."""
    return any(goal.safe or limit.key == "mcc" for limit in goal.limits)


@dataclass(frozen=True, eq=False)
class Search:
    """With a `review`, each ladder may have a band. The aim is profit, within the limits."""

    ladders: Sequence[Ladder]
    goal: Goal
    payoff: Payoff
    review: Review | None
    budget: Budget
    stands_in: bool = False
    """Whether some of the limits are totals that stand in for limits per period."""
    _earlier: _Earlier = field(default_factory=_Earlier)

    def under(self, goal: Goal) -> "Search":
        """It shares with this search whatever does not depend on the limits' bounds."""
        return replace(self, goal=goal)

    def points(self, picks: Sequence[Pick]) -> Points:
        outright, reach = (
            added(*(one.points.take(at) for one, at in zip(self.ladders, stops, strict=True)))
            for stops in zip(*picks, strict=True)
        )
        return Reviewed(outright, reach, self.review) if self.review else outright

    def profit(self, picks: Sequence[Pick] | None) -> float:
        """−infinity if a limit is broken."""
        if picks is None or not self.goal.allows(points := self.points(picks), self.payoff).all():
            return -np.inf
        return measure(points, "profit", self.payoff).item()

    def best(self, start: list[Pick] | None = None, *, quick: bool = False) -> Answer:
        """A pick for each ladder, no worse than `start`.

        Curved limits are straightened around one answer to find the next, which is close to the
        best but not exact, and bounds nothing.
        """
        if not is_curved(self.goal):
            answer = self._straight.solve(self._unheld(start), quick=quick)
            picks = self._with_held(answer.picks)
            if not quick and self.profit(picks) == -np.inf:  # the knapsack allows for rounding
                picks = start if self.profit(start) > -np.inf else None
            return replace(answer, picks=picks)
        best = start if self.profit(start) > -np.inf else None
        around, tried = start, []
        for turn in range(_ROUNDS):
            if self.budget.is_spent:
                return Answer(best, np.inf, stopped_early=True)
            # Once a safe answer is overdue, ever wider margins force one.
            caution = 1.0 if best and turn < _ROUNDS // 2 else 1 + 0.02 * turn**2
            answer = self._knapsack(around, caution).solve(
                self._unheld(best), quick=quick, exact=False
            )
            around = self._with_held(answer.picks)
            if self.profit(around) > self.profit(best):
                best = around
            if around is None or (around in tried and around == best):
                break
            tried.append(around)
        return Answer(best, np.inf, self.budget.is_spent)

    def rough(self) -> list[Pick] | None:
        """Picks that show about what the best would do, and may just miss a limit."""
        if is_curved(self.goal):
            return self.best(quick=True).picks
        return self._with_held(self._straight.rough())

    def bound(self) -> float:
        """The most that can be earned, taking no account of MCC or of intervals."""
        limits = tuple(limit for limit in self.goal.limits if limit.key != "mcc")
        return self.under(Goal(limits=limits))._straight.bound()

    def review_price(self, picks: list[Pick]) -> float:
        """What one more review would add: the slope of the best profit along the capacity."""
        linearizer = self._linearizer(picks)
        rows = [limit for limit in self.goal.limits for _ in linearizer.rows(limit)]
        capacity = [x.key.startswith("reviewed") and not x.is_floor for x in rows]
        if not any(capacity) or self.budget.is_spent:
            return 0.0
        prices = self._knapsack(picks, 1.0).relaxation.prices
        return 0.0 if self.budget.is_spent else float(prices[1:][capacity].sum())

    def _unheld(self, picks: list[Pick] | None) -> list[Pick] | None:
        """A held ladder's menu has a single stop."""
        return picks and [(0, 0) if x.held else p for x, p in zip(self.ladders, picks, strict=True)]

    def _with_held(self, picks: list[Pick] | None) -> list[Pick] | None:
        return picks and [x.held or pick for x, pick in zip(self.ladders, picks, strict=True)]

    @cached_property
    def _classes(self) -> tuple[float, float]:
        each = [ladder.points.cells for ladder in self.ladders]
        return float(sum(c.tp[-1] for c in each)), float(sum(c.fp[-1] for c in each))

    def _linearizer(self, around: list[Pick] | None) -> Linearizer:
        share = self._classes[0]
        if around:
            share = add(self.points(around).cells, ("tp", "fp")).item()
        return Linearizer(self.payoff, self.review, *self._classes, share / sum(self._classes))

    def _limits(self, around: list[Pick] | None, caution: float) -> list[Limit]:
        """For a safe goal, each is tightened by its interval's reach at an earlier answer."""
        if not (self.goal.safe and around):
            return list(self.goal.limits)
        points = self.points(around)

        def margin(limit: Limit) -> float:
            edge = self.goal.reached(limit, points, self.payoff)
            return np.nan_to_num(measure(points, limit.key, self.payoff) - edge).item()

        return [replace(x, bound=x.bound + caution * margin(x)) for x in self.goal.limits]

    @cached_property
    def _straight(self) -> Knapsack:
        return self._straightened(None, 1.0)

    def _knapsack(self, around: list[Pick] | None, caution: float) -> Knapsack:
        return self._straightened(around, caution) if is_curved(self.goal) else self._straight

    def _straightened(self, around: list[Pick] | None, caution: float) -> Knapsack:
        linearizer = self._linearizer(around)
        rows = [row for limit in self._limits(around, caution) for row in linearizer.rows(limit)]
        forms = np.array([pay_form(self.payoff, self.review), *(row.form for row in rows)])
        earlier, band = self._earlier, self.review is not None
        if not np.array_equal(forms, earlier.forms):
            by_amount, earlier.forms = self.payoff.uses_amount, forms
            earlier.menus = [x.menu(forms, band=band, by_amount=by_amount) for x in self.ladders]
        needs = _needs(rows, earlier.menus)
        return Knapsack(earlier.menus, needs, self.budget, earlier.promising, self.stands_in)


def _needs(rows: Sequence[Row], menus: Sequence[Menu]) -> Array:
    """Each row's need, eased for rounding or, if it is strict, raised a little."""
    spans = np.sum([menu.spans[1:] for menu in menus], axis=0)
    step = np.where(spans > 0, spans, 1) / sum(menu.stops for menu in menus)
    needs = np.array([row.need for row in rows], dtype=np.float64)
    ease = _ROUNDING * (np.abs(needs) + spans)
    return needs + np.where([row.strict for row in rows], _STRICTLY * step, -ease)
