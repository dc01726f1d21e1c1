"""The most profitable cutoffs for groups that share a goal's limits, posed as a knapsack.

Profit and limits are written as sums over the cases, so that each cutoff can be chosen apart. A
*form* gives what one case adds to such a sum. Its axes are the zone (flagged, reviewed, passed),
the part (fixed, per amount) and the class (positive, negative).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice.policy.knapsack import Answer, ItemSet, Knapsack, Pick
from metrics_core.choice.policy.time_limit import TimeLimit
from metrics_core.choice.search import Goal, Limit
from metrics_core.money import NOTHING, SHARES, ZONES, Payoff, Review, Reviewed, added, measure
from metrics_core.numeric import Array, ratio
from metrics_core.sweep import CELLS, FLAGGED, METRICS, PASSED, Cells, Metric, Points, Ratio, ones

_NO_REVIEW = Review(0, 0, 0)
_ROUNDS = 8
_ROUNDING = 1e-13
_STRICT_MARGIN = 1e-5
"""How far past its bound a strict limit must be, in typical steps from one stop to the next."""


def pay_form(payoff: Payoff, review: Review | None) -> Array:
    """What a case pays. A reviewed one pays as the cells that it may end in, less the review."""
    review = review or _NO_REVIEW
    form = _of_cells(payoff.fixed, review, payoff.per_amount)
    form[1, 0] -= review.cost
    return form


def _of_cells(fixed: Cells[float], review: Review, per_amount: Cells[float] = NOTHING) -> Array:
    flagged, passed = (
        np.array([[*fixed], [*per_amount]], dtype=float).reshape(2, 2, 2).swapaxes(0, 1)
    )
    flags = np.array([review.catch, review.false_alarm])
    return np.array([flagged, flags * flagged + (1 - flags) * passed, passed])


@dataclass(frozen=True)
class Row:
    """The cases must add at least `need` to `form`, or if `strict` more than that."""

    form: Array
    need: float
    strict: bool


@dataclass(frozen=True)
class Linearizer:
    """Writes limits as rows of a knapsack."""

    payoff: Payoff
    review: Review | None
    positives: float
    negatives: float
    flagged_share: float
    """Where a metric's ratio is taken, if it is not exact."""
    tangents_at: Sequence[tuple[float, float]]
    """The TP and FP at which to take tangents to a metric that has no ratio."""

    def rows(self, limit: Limit) -> list[Row]:
        """`top / bottom >= bound` becomes `top − bound · bottom >= 0`, with `bottom > 0`."""
        sign, strict = 1 if limit.is_floor else -1, "=" not in limit.comparison
        if limit.key in SHARES:
            total = self.positives + self.negatives
            return [Row(sign * self._total(SHARES[limit.key]), sign * limit.bound * total, strict)]
        if limit.key not in METRICS:
            return [Row(sign * self._total(limit.key), sign * limit.bound, strict)]
        review, metric = self.review or _NO_REVIEW, METRICS[limit.key]
        forms = [[_of_cells(cells, review) for cells in one] for one in self._ratios(metric)]
        met = [Row(sign * (top - limit.bound * bottom), 0, strict) for top, bottom in forms]
        defined = [Row(_of_cells(ones(s), review), 0, strict=True) for s in _needed_sides(metric)]
        return met + defined

    def _total(self, key: str) -> Array:
        if key == "profit":
            return pay_form(self.payoff, self.review)
        if key == "budget":
            return -pay_form(self.payoff.of_outlay(), self.review)
        form = np.zeros((3, 2, 2))
        form[ZONES.index(key), 0] = 1
        return form

    def _ratios(self, metric: Metric) -> list[Ratio]:
        """A metric's own ratio, given that the classes' totals are fixed, or else its tangents."""
        if not metric.as_ratio:
            return [self._tangent(metric, *flagged) for flagged in self.tangents_at]
        total = self.positives + self.negatives
        return [metric.as_ratio(self.positives / total, self.negatives / total, self.flagged_share)]

    def _tangent(self, metric: Metric, tp: float, fp: float) -> Ratio:
        """The plane that touches a metric at one matrix, as a mean over the cases."""
        classes = np.array([self.positives, self.negatives])
        # At the very edge a metric may be undefined, or infinitely steep.
        at, step = np.clip([tp, fp], 1e-4 * classes, (1 - 1e-4) * classes), 1e-7 * classes
        flagged = at + np.vstack((np.zeros(2), np.diag(step)))
        values = metric.compute(Cells(*np.hstack((flagged, classes - flagged)).T))
        slopes = np.nan_to_num(ratio(values[1:] - values[0], step))
        base = np.nan_to_num(values[0]) - slopes @ at
        if_positive, if_negative = base + slopes * classes.sum()
        return Cells(if_positive, if_negative, base, base), ones(CELLS)


def _needed_sides(metric: Metric) -> list[tuple[str, ...]]:
    """The sides of the cutoff that must hold a case for a metric to be defined."""

    def without(side: tuple[str, ...]) -> Array:
        return metric.compute(Cells(*(np.array(1 - one) for one in ones(side))))

    return [side for side in (FLAGGED, PASSED) if np.isnan(without(side))]


@dataclass(frozen=True, eq=False)
class GroupCounts:
    """One group's matrix at each stop that may be chosen, from nobody flagged to everyone."""

    points: Points
    fixed: Pick | None = None
    """Stops that are given, and not chosen."""

    def item_set(self, forms: Array, *, band: bool, by_amount: bool) -> ItemSet:
        """What this group adds to each form at each stop."""
        parts = [self.points.sums(1, j) for j in range(1 + by_amount)]
        flagged = np.array([side for cells in parts for side in (cells.tp, cells.fp)])
        flag, review, leave = forms[:, :, : len(parts)].reshape(len(forms), 3, -1).swapaxes(0, 1)
        passing = leave @ flagged[:, -1:]
        if self.fixed:
            first, second = (flagged[:, [stop]] for stop in self.fixed)
            return ItemSet((flag - review) @ first + (review - leave) @ second + passing)
        if not band:
            return ItemSet((flag - leave) @ flagged + passing)
        return ItemSet((flag - review) @ flagged + passing, (review - leave) @ flagged)


@dataclass(eq=False)
class _Cache:
    """What one knapsack leaves to the next, which often differs only in its limits' bounds."""

    forms: Array = field(default_factory=lambda: np.empty(0))
    item_sets: list[ItemSet] = field(default_factory=list)
    warm_start: list[tuple[int, Pick]] = field(default_factory=list)


def is_nonlinear(goal: Goal) -> bool:
    """Whether a limit is not a sum over the cases: it has a margin, or is on MCC or the like."""
    return any(goal.margin(limit) or not _is_linear(limit) for limit in goal.limits)


def _is_linear(limit: Limit) -> bool:
    return limit.key not in METRICS or METRICS[limit.key].is_linear


@dataclass(frozen=True, eq=False)
class Search:
    """The most profit within the goal's limits. With a `review`, each group may have a band."""

    groups: Sequence[GroupCounts]
    goal: Goal
    payoff: Payoff
    review: Review | None
    time_limit: TimeLimit
    is_proxy: bool = False
    """Whether some of the limits are totals that stand in for limits per period."""
    _cache: _Cache = field(default_factory=_Cache)

    def under(self, goal: Goal) -> "Search":
        """The same search under other limits, sharing what does not depend on their bounds."""
        return replace(self, goal=goal)

    def points(self, picks: Sequence[Pick]) -> Points:
        """The matrix of all the groups together, at a pick for each."""
        outright, reach = (
            added(*(one.points.take(at) for one, at in zip(self.groups, stops, strict=True)))
            for stops in zip(*picks, strict=True)
        )
        return Reviewed(outright, reach, self.review) if self.review else outright

    def profit(self, picks: Sequence[Pick] | None) -> float:
        """What the picks earn, or −infinity if they break a limit."""
        if picks is None or not self.goal.allows(points := self.points(picks), self.payoff).all():
            return -np.inf
        return measure(points, "profit", self.payoff).item()

    def best(self, start: list[Pick] | None = None, *, quick: bool = False) -> Answer:
        """A pick for each group, no worse than `start`.

        Non-linear limits are linearised around one answer to find the next, which is close to the
        best but not exact, and bounds nothing.
        """
        if not is_nonlinear(self.goal):
            answer = self._linear.solve(self._without_fixed(start), quick=quick)
            picks = self._with_fixed(answer.picks)
            if not quick and self.profit(picks) == -np.inf:  # the knapsack allows for rounding
                picks = start if self.profit(start) > -np.inf else None
            return replace(answer, picks=picks)
        best = start if self.profit(start) > -np.inf else None
        around, tried = start, []
        missed: list[list[Pick]] = []
        for turn in range(_ROUNDS):
            if self.time_limit.is_spent:
                return Answer(best, np.inf, stopped_early=True)
            # Once an answer that meets the limits is overdue, ever wider margins force one.
            caution = 1.0 if best and turn < _ROUNDS // 2 else 1 + 0.02 * turn**2
            answer = self._linearized(around, caution, missed).solve(
                self._without_fixed(best), quick=quick, exact=False
            )
            around = self._with_fixed(answer.picks)
            if self.profit(around) > self.profit(best):
                best = around
            if around is None or (around in tried and around == best):
                break
            tried.append(around)
            if self.profit(around) == -np.inf:
                missed.append(around)
        return Answer(best, np.inf, self.time_limit.is_spent)

    def rough(self) -> list[Pick] | None:
        """Picks that show about what the best would do, and may just miss a limit."""
        if is_nonlinear(self.goal):
            return self.best(quick=True).picks
        return self._with_fixed(self._linear.rough())

    def bound(self) -> float:
        """The most that can be earned, ignoring non-linear limits or intervals."""
        limits = tuple(filter(_is_linear, self.goal.limits))
        return self.under(Goal(limits=limits, exact=True))._linear.bound()

    def review_price(self, picks: list[Pick]) -> float:
        """What one more review would add: the slope of the best profit along the capacity."""
        linearizer = self._linearizer(picks)
        rows = [limit for limit in self.goal.limits for _ in linearizer.rows(limit)]
        capacity = [x.key.startswith("reviewed") and not x.is_floor for x in rows]
        if not any(capacity) or self.time_limit.is_spent:
            return 0.0
        knapsack = self._linearized(picks) if is_nonlinear(self.goal) else self._linear
        prices = knapsack.relaxation.prices
        return 0.0 if self.time_limit.is_spent else float(prices[1:][capacity].sum())

    def _without_fixed(self, picks: list[Pick] | None) -> list[Pick] | None:
        """As the knapsack numbers them: a group with fixed stops has just one item."""
        return picks and [(0, 0) if x.fixed else p for x, p in zip(self.groups, picks, strict=True)]

    def _with_fixed(self, picks: list[Pick] | None) -> list[Pick] | None:
        return picks and [x.fixed or pick for x, pick in zip(self.groups, picks, strict=True)]

    @cached_property
    def _classes(self) -> tuple[float, float]:
        each = [group.points.cells for group in self.groups]
        return float(sum(c.tp[-1] for c in each)), float(sum(c.fp[-1] for c in each))

    def _linearizer(
        self, around: list[Pick] | None, missed: Sequence[list[Pick]] = ()
    ) -> Linearizer:
        """A tangent is kept at each answer that missed, so that it is not found again."""
        positives, negatives = self._classes
        matrices = (self.points(picks).cells for picks in (*missed, around) if picks)
        at = [(cells.tp.item(), cells.fp.item()) for cells in matrices]
        share = (sum(at[-1]) if around else positives) / (positives + negatives)
        tangents_at = list(dict.fromkeys(at)) or [(0.75 * positives, 0.25 * negatives)]
        return Linearizer(self.payoff, self.review, positives, negatives, share, tangents_at)

    def _tightened(
        self, limit: Limit, around: list[Pick] | None, caution: float, missed: Sequence[list[Pick]]
    ) -> Limit:
        """A limit with the margins that make its linear form likely to meet the real one."""
        bound = limit.bound
        if self.goal.margin(limit) and around:  # as far as its interval reached
            points = self.points(around)
            edge = self.goal.reached(limit, points, self.payoff)
            bound += caution * np.nan_to_num(measure(points, limit.key, self.payoff) - edge).item()
        if missed and limit.key in METRICS and not METRICS[limit.key].as_ratio:
            # Tangents alone may close in on the bound from the wrong side, and never cross it.
            reached = self.goal.reached(limit, self.points(missed[-1]), self.payoff)
            if not limit.met(reached).all():
                bound += (caution - 1) * np.nan_to_num(limit.bound - reached).item()
        return replace(limit, bound=bound)

    @cached_property
    def _linear(self) -> Knapsack:
        return self._linearized(None)

    def _linearized(
        self, around: list[Pick] | None, caution: float = 1.0, missed: Sequence[list[Pick]] = ()
    ) -> Knapsack:
        """The knapsack near one answer. `missed` are earlier answers that broke a limit."""
        linearizer = self._linearizer(around, missed)
        limits = [self._tightened(limit, around, caution, missed) for limit in self.goal.limits]
        rows = [row for limit in limits for row in linearizer.rows(limit)]
        forms = np.array([pay_form(self.payoff, self.review), *(row.form for row in rows)])
        cached, band = self._cache, self.review is not None
        if not np.array_equal(forms, cached.forms):
            by_amount, cached.forms = self.payoff.uses_amount, forms
            cached.item_sets = [
                x.item_set(forms, band=band, by_amount=by_amount) for x in self.groups
            ]
        needs = _needs(rows, cached.item_sets)
        return Knapsack(cached.item_sets, needs, self.time_limit, cached.warm_start, self.is_proxy)


def _needs(rows: Sequence[Row], item_sets: Sequence[ItemSet]) -> Array:
    """Each row's need, eased for rounding or, if it is strict, raised a little."""
    spans = np.sum([items.spans[1:] for items in item_sets], axis=0)
    step = np.where(spans > 0, spans, 1) / sum(items.stops for items in item_sets)
    needs = np.array([row.need for row in rows], dtype=np.float64)
    ease = _ROUNDING * (np.abs(needs) + spans)
    return needs + np.where([row.strict for row in rows], _STRICT_MARGIN * step, -ease)
