"""What the outcomes should be, from the scores alone, if a score still means what it meant.

This sees a change in the mix of scores. It cannot see a model that has stopped working.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.analysis import band_of
from metrics_core.base import cached_property
from metrics_core.choice import PENDING, POSITIVE, zone_points
from metrics_core.decision import Promise, Record, Steps
from metrics_core.money import ZONES, Payoff, Review
from metrics_core.monitor.cases import Cases
from metrics_core.monitor.periods import Decided, Series, value_of
from metrics_core.monitor.shortfall import mix_effect
from metrics_core.numeric import Array, kish, ratio, wilson
from metrics_core.sweep import METRICS, Points


@dataclass(frozen=True, eq=False)
class ScoreEstimate:
    """Expected outcomes. Each array has the axes kind (cases, then amounts), period and zone."""

    mass: Array
    rate: Array
    """The share of the mass that should be positive."""
    size: Array
    """The effective number of cases behind it, given the noise of the fit and of the new cases."""
    review: Review | None
    tie: Array
    """In each period, the correlation between zones that comes of their sharing clusters."""

    def _points(self, rate: Array) -> Points:
        sums = np.stack([self.mass * rate, self.mass * (1 - rate)], axis=-1)
        return zone_points(lambda _weight, amount: sums[amount], self.review)

    @cached_property
    def points(self) -> Points:
        """The expected matrices. Their own intervals mean nothing: use `series`."""
        return self._points(self.rate)

    @cached_property
    def _extremes(self) -> list[list[Points]]:
        """For each zone, the matrices with its rate at either end of its interval."""
        # Events come whole, which matters where few are expected: hence the continuity correction.
        half_a_case = ratio(0.5, self.size)
        low = wilson(self.rate - half_a_case, self.size)[0]
        high = wilson(self.rate + half_a_case, self.size)[1]
        ends = [np.nan_to_num(low), np.nan_to_num(high)]
        return [
            [self._points(np.where(is_moved, end, self.rate)) for end in ends]
            for is_moved in np.eye(len(ZONES), dtype=bool)
        ]

    def series(self, key: str, payoff: Payoff | None = None) -> Series:
        """A figure by period, with the interval for these very cases."""
        value = value_of(self.points, key, payoff)
        down, up, total, squares = np.zeros((4, len(value)))
        for ends in self._extremes:
            moves = [value_of(points, key, payoff) - value for points in ends]
            down += np.fmin(np.fmin(*moves), 0) ** 2
            up += np.fmax(np.fmax(*moves), 0) ** 2
            swing = np.nan_to_num(moves[1] - moves[0])
            total, squares = total + swing, squares + swing**2
        tied = 1 + self.tie * np.nan_to_num(ratio(total**2, squares) - 1)
        down, up = down * tied, up * tied
        bounds = METRICS[key].bounds if key in METRICS else (-np.inf, np.inf)
        return Series(value, *np.clip([value - np.sqrt(down), value + np.sqrt(up)], *bounds))


def estimate_cases(
    cases: Cases, periods: Array, size: int, fitted_on: Array | None = None
) -> ScoreEstimate:
    """The outcomes to expect in each of `size` periods, given each row's place among them.

    It needs the decision file, which has a fit for each of the policy's rules, and no old row.
    Given a mask of rows to be `fitted_on`, the steps take their rates from those instead.
    """
    decision, decided = cases.decision, cases.decided
    direction = decided.data.models[decided.model].direction
    steps = decision.promise.steps or (_from_bins(decision, direction == "higher"),)
    places = _places(steps, decided)
    total = sum(len(one.rates) for one in steps)
    sums = decided.added_up(periods, size, (decided.actions, len(ZONES)), (places, total))
    has_amounts = decided.data.amount is not None
    if fitted_on is not None:
        seen = decided.added_up(fitted_on - 1, 1, (places, total), (decided.classes, 3))
        effect_on_fit = _cluster_effects(cases, fitted_on - 1, 1)[0].max()
    kinds, (effect, tie) = [], _cluster_effects(cases, periods, size)
    for amount in (0, 1):
        by_amount = amount and has_amounts
        rates = np.concatenate([(by_amount and x.amount_rates) or x.rates for x in steps])
        sizes = np.concatenate([(by_amount and x.amount_sizes) or x.sizes for x in steps])
        if fitted_on is not None:
            mass, squares = (seen(i, i * amount)[0, :, :PENDING] for i in (1, 2))
            own = kish(mass.sum(axis=1), squares.sum(axis=1))
            rates = np.where(own > 0, ratio(mass[:, POSITIVE], mass.sum(axis=1)), rates)
            sizes = np.where(own > 0, own / effect_on_fit, sizes)
        kinds.append(_zones(sums(1, amount), sums(2, 2 * amount) * effect[..., None], rates, sizes))
    mass, rate, effective = np.stack(kinds, axis=1)
    return ScoreEstimate(
        mass, rate, effective, decided.review if decided.policy.has_band else None, tie
    )


def _effect_by_zone(decided: Decided, values: Array, periods: Array, size: int) -> Array:
    """The design effect of a sum of values, by period and zone."""
    places = np.where(periods < 0, -1, periods.astype(np.intp) * len(ZONES) + decided.actions)
    return decided.design_effect(values, places, size * len(ZONES)).reshape(size, -1)


def _cluster_effects(cases: Cases, periods: Array, size: int) -> tuple[Array, Array]:
    """How many times clusters raise the noise of each zone's outcomes, and how they tie the zones.

    Where the decision's own cases did not repeat, a cluster counts as one case.
    """
    decided, likeness, ones = cases.decided, cases.decision.promise.likeness, np.ones(len(periods))
    if decided.data.cluster is None:
        return np.ones((size, len(ZONES))), np.zeros(size)
    apart, whole = (
        1 + (rows - 1) * (1 if likeness is None else likeness)
        for rows in (
            _effect_by_zone(decided, ones, periods, size),
            decided.design_effect(ones, periods, size),
        )
    )
    squares = decided.tally(periods, size).sums(2, 0).sum(axis=2)
    own = (apart * squares).sum(axis=1)
    between = np.sqrt(apart * squares).sum(axis=1) ** 2 - own
    return apart, np.nan_to_num(ratio(whole * squares.sum(axis=1) - own, between)).clip(0, 1)


def allowing_for_clusters(promise: Promise, decided: Decided) -> Promise:
    """A promise made on these rows, with the sizes that they are worth if their cases repeat."""
    if decided.data.cluster is None:
        return promise
    together = np.where(decided.classes == PENDING, -1, 0)
    tally, places = decided.tally(together, 1), _places(promise.steps, decided)
    rates = np.concatenate([one.rates for one in promise.steps])
    effects, rows = (
        _effect_by_zone(decided, values, together, 1)[0]
        for values in ((decided.classes == POSITIVE) - rates[places], np.ones(len(places)))
    )
    zones = decided.added_up(together, 1, (places, len(rates)), (decided.actions, len(ZONES)))(0, 0)
    starts = np.cumsum([len(one.rates) for one in promise.steps])[:-1]
    by_step = np.split(effects[zones[0].argmax(axis=1)], starts)
    steps = tuple(
        replace(
            one,
            sizes=tuple((one.sizes / effect).tolist()),
            amount_sizes=one.amount_sizes and tuple((one.amount_sizes / effect).tolist()),
        )
        for one, effect in zip(promise.steps, by_step, strict=True)
    )
    drift = replace(
        promise.drift, size=promise.drift.size / mix_effect(tally, promise.drift).item()
    )
    likeness = float(np.fmin(ratio(effects.sum() - len(ZONES), rows.sum() - len(ZONES)), 1))
    return replace(promise, drift=drift, steps=steps, likeness=likeness)


def _places(steps: Sequence[Steps], decided: Decided) -> Array:
    """Each row's step, counting on from one rule's steps to the next's."""
    if len(steps) == 1:
        return decided.bins(steps[0].edges)
    rules = np.asarray(decided.policy.places(decided.members))
    places, first = np.zeros(len(rules), dtype=np.intp), 0
    for rule, own in enumerate(steps):
        rows = rules == rule
        places[rows] = first + band_of(decided.scores[rows], own.edges)
        first += len(own.rates)
    return places


def _zones(mass: Array, squares: Array, rates: Array, sizes: Array) -> Array:
    """From Σw and Σw² by period, zone and step: each zone's mass, rate and effective size."""
    total = mass.sum(axis=2)
    rate = np.nan_to_num(ratio(mass @ rates, total))
    noise = mass**2 / sizes + squares
    # A step that saw no event, or nothing else, is not thereby certain.
    doubted = np.clip(rates, 0.5 / (sizes + 1), 1 - 0.5 / (sizes + 1))
    overall = ratio(mass @ doubted, total)
    size = ratio(overall * (1 - overall) * total**2, noise @ (doubted * (1 - doubted)))
    return np.array([total, rate, size])


def _from_bins(decision: Record, flags_high: bool) -> Steps:
    """For a version-1 decision: its ten drift bins, with the one that holds the cutoff split.

    The promise says how many cases and positives lie on each side, which fixes the two parts.
    """
    bins, figures = decision.promise.drift, decision.promise.figures
    cutoff = decision.plan.threshold
    edges, shares = list(bins.edges), np.maximum(bins.shares, 1e-12)
    events = shares * bins.event_rates
    side, rate = "flagged_share", "precision"
    if flags_high:
        side, rate = "passed_share", "false_omission_rate"
    if side in figures and rate in figures and cutoff not in edges:
        at, under = bisect_right(edges, cutoff), figures[side].value
        share, own = under - shares[:at].sum(), under * figures[rate].value - events[:at].sum()
        if min(share, shares[at] - share) * bins.size >= 1:
            edges.insert(at, cutoff)
            shares = np.concatenate([shares[:at], [share, shares[at] - share], shares[at + 1 :]])
            events = np.concatenate([events[:at], [own, events[at] - own], events[at + 1 :]])
    rates = np.clip(events / shares, 0, 1)
    return Steps(tuple(edges), tuple(rates.tolist()), tuple((shares * bins.size).tolist()))
