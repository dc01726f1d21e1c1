"""What a reader with no rows needs to try other prices, another volume and another cutoff.

Profit is a sum of prices times quantities. This gives the quantities at each stop of the slider,
from the bins of `disclosure`, so that whatever shows them only multiplies, adds and compares.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice import ROUNDING, Goal, Limit
from metrics_core.money import (
    MONEY,
    ZONES,
    Payoff,
    Product,
    is_cost,
    mean_amount,
    measure,
    profit,
)
from metrics_core.monitor import Decided, reached_along
from metrics_core.numeric import Array, ratio, round_step
from metrics_core.study.disclosure import (
    Disclosure,
    may_show_stress,
    of_the_answer,
    pooled_outcome,
)
from metrics_core.study.slider import Slider
from metrics_core.study.today import Versus
from metrics_core.sweep import CELLS, PRIVATE_GAP, Points

Quantities = dict[str, Array]
"""By the key of the `Product` of prices that multiplies each. The price of `FIXED` is always 1."""
FIXED, REVIEW = "fixed", "review"


@dataclass(frozen=True)
class Price:
    """One figure of the money, as it was typed."""

    lever: str
    """A lever of the plan's terms, or `REVIEW`."""
    value: float
    is_by_amount: bool = False
    """Whether it is a share of the amount, on top of the lever's fixed sum."""

    @property
    def key(self) -> str:
        return f"{self.lever}-share" if self.is_by_amount else self.lever

    @property
    def is_cost(self) -> bool:
        """Whether it is typed as negative. Its quantity then carries the sign."""
        return is_cost(self.lever, self.value)


@dataclass(frozen=True, eq=False)
class Tally:
    """What rules do to the cases that the answer is for, with an entry for each rule."""

    counts: dict[str, Array]
    """Of the cells and the zones."""
    profit: Quantities


@dataclass(frozen=True, eq=False)
class Bound:
    """A limit as a sum of prices times quantities, which may not be over `most`."""

    limit: Limit
    load: Quantities
    most: float
    grows: bool
    """Whether the load grows with the volume."""


@dataclass(frozen=True, eq=False)
class Along:
    """The whole policy at each stop of one group's cutoff, with the other cutoffs held."""

    tally: Tally
    choosing: Quantities
    """The profit on the rows that choose. Held-out rows must not pick the best cutoff."""
    bounds: list[Bound]
    has_margin: Array
    """Whether each stop meets the limits on outcomes with the usual margin."""


@dataclass(frozen=True, eq=False)
class Calculator:
    """The answer's figures, taken apart into prices and quantities."""

    versus: Versus
    disclosure: Disclosure
    """Of the rows that choose."""

    @cached_property
    def prices(self) -> list[Price]:
        """Those of the money, and the cost of a review if either rule has a band."""
        if not (self.versus.study.payoff and (terms := self.versus.study.plan.money)):
            return []
        found = [Price(one.key, terms.value_of(one.key)) for one in terms.asks]
        found += [Price(key, x, is_by_amount=True) for key, x in terms.shares().items() if x]
        return found + [Price(x.key, x.value) for x in self._products if x.key == REVIEW]

    @cached_property
    def _products(self) -> list[Product]:
        study, terms = self.versus.study, self.versus.study.plan.money
        if not (terms and study.payoff):
            return []
        found = terms.products()
        if not study.money_faces_event:
            found = [replace(one, unit=one.unit.swapped()) for one in found]
        if study.plan.review and any(one.policy.has_band for one in self.versus.outcomes):
            found.append(Product(REVIEW, study.plan.review.cost, Payoff()))
        return found

    @property
    def other(self) -> Tally:
        """Of Today's rule, or of acting on nobody."""
        exact = self.versus.outcomes[0]
        if pooled := pooled_outcome(self.versus, self.versus.other):
            return self._tally(pooled.points, self._profit(exact.points))
        return self._rounded(exact.points)

    def may_move(self, group: str | None) -> bool:
        """False for a group that would show a handful of the answer's own cases."""
        return group in self._judged.stops

    def along(self, group: str | None, stops: Array) -> Along:
        """The stops must be among the group's own in `disclosure`, and hold its cutoff."""
        versus, study = self.versus, self.versus.study
        slider, payoff = self._judged.slider(study, group), study.payoff or Payoff()
        earned = slider.profits(stops, payoff, versus.total)
        tally = self._tally(slider.at(stops, versus.total), earned)
        if versus.is_partial:
            tally = self._on_shared_rows(tally, group, stops)
        points = self.disclosure.slider(study, group).at(stops, study.volume)
        choosing = self._quantities(points, "profit") if self.versus.is_apart else tally.profit
        rates = tuple(x for x in study.goal.limits_with_margin if x.key not in MONEY)
        bounds = [self._bound(limit, points, group, stops) for limit in study.goal.limits]
        return Along(tally, choosing, bounds, Goal(limits=rates).allows(points, payoff))

    @property
    def choosing_volume(self) -> float:
        """How many cases `Along.choosing` is for."""
        return self.versus.study.volume if self.versus.is_apart else self.versus.total

    @cached_property
    def _judged(self) -> Disclosure:
        return of_the_answer(self.versus)

    def _profit(self, points: Points) -> Array:
        return profit(points, self.versus.study.payoff or Payoff())

    def _quantities(self, points: Points, key: str) -> Quantities:
        """Of "profit" or "budget"."""
        reviews = measure(points, "reviewed") * (-1 if key == "profit" else 1)
        unpriced = measure(points, key, Payoff())  # the reviews' cost, which every payoff bears
        return {
            x.key: reviews if x.key == REVIEW else measure(points, key, x.unit) - unpriced
            for x in self._products
        }

    def _sum(self, quantities: Quantities) -> Array | int:
        return sum(one.value * quantities[one.key] for one in self._products)

    def _tally(
        self,
        points: Points,
        exact: Array,
        blurred: Callable[[Product, Array], Array] = lambda _, x: x,
    ) -> Tally:
        """What pooling left out of the `exact` profit stays fixed, so no price can part it."""
        counts = dict(zip(CELLS, points.cells, strict=True))
        counts |= {name: measure(points, name) for name in ZONES}
        found = self._quantities(points, "profit")
        found = {one.key: blurred(one, found[one.key]) for one in self._products}
        return Tally(counts, found | {FIXED: exact - self._sum(found)} if found else {})

    def _rounded(self, points: Points) -> Tally:
        """Of a rule with no bins. Where a handful's could be had, amounts are rounded."""
        versus, sweep = self.versus, self.versus.study.sweep
        each = mean_amount(sweep) * versus.total / sum(one.total(0) for one in sweep.classes)
        step = float(round_step(abs(each) * PRIVATE_GAP or 1))
        is_safe = may_show_stress(versus) and not versus.is_partial

        def blurred(product: Product, quantity: Array) -> Array:
            is_kept = is_safe or not product.unit.uses_amount
            return quantity if is_kept else (quantity / step).round() * step

        return self._tally(points, self._profit(points), blurred)

    def _on_shared_rows(self, whole: Tally, group: str | None, stops: Array) -> Tally:
        """All the rows' figures, bent to be the shared rows' at the agreed cutoff and the ends.

        Bins of the shared rows themselves, taken from those of all, would give the rest away.
        """
        versus, agreed = self.versus, self.versus.study.plan.policy.of(group).threshold
        places = np.unique([0, np.searchsorted(stops, agreed), len(stops) - 1])
        shared = replace(Slider.of(versus.study, group), parts=versus.study.parts(data=versus.data))
        known = self._rounded(shared.at(stops[places], versus.total))

        def bent(values: Array, through: Array) -> Array:
            return np.add(values, np.interp(range(len(stops)), places, through - values[places]))

        return Tally(
            {key: bent(x, known.counts[key]).clip(0) for key, x in whole.counts.items()},
            {key: bent(x, known.profit[key]) for key, x in whole.profit.items()},
        )

    def _bound(self, limit: Limit, points: Points, group: str | None, stops: Array) -> Bound:
        study = self.versus.study
        if limit.per:
            plan = study.plan
            rows = study.data, plan.model, plan.policy, plan.review, study.members(plan.policy.by)
            reached = reached_along(limit, Decided(*rows), study.days(), study.payoff, group, stops)
        else:
            reached = study.goal.on_file.reached(limit, points, study.payoff)
        if limit.key not in MONEY and (limit.per or limit.key not in ZONES):
            return Bound(limit, {FIXED: 1.0 * ~limit.met(reached)}, 0, grows=False)
        load = self._quantities(points, limit.key) if limit.key in MONEY else {}
        if limit.per:
            share = np.nan_to_num(ratio(reached, measure(points, limit.key, study.payoff)))
            load = {key: one * share for key, one in load.items()}
        load[FIXED] = np.nan_to_num(reached) - (self._sum(load) if load else 0)
        sign = -1 if limit.is_floor else 1
        slack = ROUNDING * (abs(limit.bound) or 1) * (1 if "=" in limit.comparison else -1)
        load = {key: sign * one for key, one in load.items()}
        return Bound(limit, load, sign * limit.bound + slack, grows=not limit.per)
