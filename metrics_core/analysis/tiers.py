"""Bands of score, and how each turned out. A tier is `low <= s < high`; the outer two are open."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from metrics_core.base import InputError, msg
from metrics_core.numeric import Array, Estimate, in_precision, ratio
from metrics_core.sweep import FLAGGED, Cells, ClassScores, Points, Sweep

MAX_TIERS = 10
FEWEST_EVENTS = 5
"""With fewer events than this, both seen and expected, a tier is not judged."""
_EXACT_UNDER = 25
"""With fewer expected events, Jeffreys' test fails up to 8% of sound tiers, and not 5%."""
Light = Literal["understated", "consistent", "overstated", "too few"]


@dataclass(frozen=True)
class Tier:
    low: float
    high: float
    cases: float
    share: float
    events: float
    observed: Estimate
    predicted: float
    """The mean probability; NaN for scores that are not probabilities."""
    size: float
    """The number of equally weighted cases that would tell as much."""
    lift: float
    gain: float
    """The share of all events that lie in this tier or a riskier one."""
    amounts: tuple[float, float]
    """The total amount of the events, and of the other cases."""
    predicted_by_amount: float
    """The mean probability, with each case weighted by its amount."""
    raw_cases: float
    """Before any weight."""
    test_size: float
    """`size`, or less where weights leave the mean probability noisier than the event rate."""

    @property
    def expected(self) -> float:
        return self.predicted * self.cases

    @property
    def jeffreys_p(self) -> float:
        """Near 0, risk is understated; near 1, it is overstated."""
        seen = self.observed.value * self.test_size
        return jeffreys_p(self.predicted, seen, self.test_size - seen)

    def light(self, alpha: float = 0.05) -> Light:
        rates = np.array([self.predicted, self.observed.value])
        if not min(rates.max(), (1 - rates).max()) * self.test_size >= FEWEST_EVENTS:
            return "too few"
        events, others = self.test_size * np.array([rates[1], 1 - rates[1]])
        # Half a case towards the prediction turns Jeffreys' tail into the exact binomial one.
        half = 0.5 * (min(self.predicted, 1 - self.predicted) * self.test_size < _EXACT_UNDER)
        if events and jeffreys_p(self.predicted, events - half, others + half) < alpha / 2:
            return "understated"
        if others and jeffreys_p(self.predicted, events + half, others - half) > 1 - alpha / 2:
            return "overstated"
        return "consistent"


def jeffreys_p(predicted: float, events: float, others: float) -> float:
    """
    >>> round(jeffreys_p(0.10, 36, 365), 6)
    0.748739
    """
    from scipy.special import betainc  # slow to import, and most commands never need it

    return float(betainc(events + 0.5, others + 0.5, min(max(predicted, 0), 1)))


def checked_edges(edges: Sequence[float]) -> tuple[float, ...]:
    """Edges as typed, with equal ones merged."""
    for edge in edges:
        if not math.isfinite(edge):
            raise InputError(msg("A tier edge must be a number, not {edge}.", edge=edge))
    for earlier, later in pairwise(edges):
        if later < earlier:
            raise InputError(
                msg(
                    "Tier edges must rise, but {later:g} comes after {earlier:g}. "
                    "List them lowest first.",
                    later=later,
                    earlier=earlier,
                )
            )
    merged = tuple(dict.fromkeys(edges))
    if not 0 < len(merged) < MAX_TIERS:
        raise InputError(
            msg(
                "Give 1 to {edges} edges, for 2 to {tiers} tiers, not {given}.",
                edges=MAX_TIERS - 1,
                tiers=MAX_TIERS,
                given=len(merged),
            )
        )
    return merged


def bands(sweep: Sweep, edges: Sequence[float]) -> Points:
    """For each band, lowest scores first, the matrix of flagging just that band."""
    bounds = in_precision([-np.inf, *edges, np.inf], sweep.dtype)

    def sums(weight: int, amount: int) -> Cells[Array]:
        tp, fp = (
            one.between(np.searchsorted(one.scores, bounds), weight, amount) * scale**weight
            for one, scale in zip(sweep.classes, sweep.scale, strict=True)
        )
        return Cells(tp, fp, tp.sum() - tp, fp.sum() - fp)

    return Points(sums, restated=sweep.restated)


def tier_table(sweep: Sweep, edges: Sequence[float]) -> tuple[Tier, ...]:
    """How each band of score turned out, lowest scores first. An empty tier has no rates.

    Args:
        sweep: The model to band.
        edges: Rising scores. A tier is `low <= s < high`, and the outer two are open.

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> [(tier.cases, tier.events) for tier in tier_table(sweep, [0.4])]
    [(1.0, 0.0), (3.0, 2.0)]
    """
    points = bands(sweep, edges)
    cells, amounts, raw = points.cells, points.sums(1, 1), points.sums(0)
    cases, size = cells.tp + cells.fp, _size(sweep, points)
    predicted = by_amount = cases * np.nan
    test_size = size
    if sweep.is_probability:
        predicted = _predicted(sweep, edges, cases)
        by_amount = _predicted(sweep, edges, amounts.tp + amounts.fp, amount=1)
        if sweep.is_weighted or sweep.restated:
            test_size = np.fmin(size, _size_for_scores(sweep, edges, points, predicted))
    order = -1 if sweep.direction == "higher" else 1
    gain = ratio(np.cumsum(cells.tp[::order])[::order], sweep.positives)
    observed, lift = points.estimates("precision"), points.value("lift")
    return tuple(
        Tier(
            low,
            high,
            float(cases[i]),
            float(cases[i] / sweep.total),
            float(cells.tp[i]),
            observed[i],
            float(predicted[i]),
            float(size[i]),
            float(lift[i]),
            float(gain[i]),
            (float(amounts.tp[i]), float(amounts.fp[i])),
            float(by_amount[i]),
            float(raw.tp[i] + raw.fp[i]),
            float(test_size[i]),
        )
        for i, (low, high) in enumerate(pairwise([-math.inf, *edges, math.inf]))
    )


def _size(sweep: Sweep, points: Points) -> Array:
    """The effective number of cases behind each band's event rate."""
    if not sweep.restated:
        return points.size(("tp",), FLAGGED)
    # A class that a band lacks would have come with that class's usual weight.
    cells, squares = points.cells, points.sums(2)
    positive, negative = (
        np.where(cells[cell] > 0, ratio(squares[cell], cells[cell]), scale * one.total() / one.size)
        for cell, one, scale in zip(FLAGGED, sweep.classes, sweep.scale, strict=True)
    )
    return ratio((cells.tp + cells.fp) ** 2, positive * cells.fp + negative * cells.tp)


def _size_for_scores(
    sweep: Sweep, edges: Sequence[float], points: Points, predicted: Array
) -> Array:
    """The same from the linearised variance of outcome less probability.

    Where one class is thinly sampled, the mean probability can be noisier than the event rate.
    """
    rate = points.value("precision")
    seen, implied = [], []
    for outcome, one, scale in zip((1, 0), sweep.classes, sweep.scale, strict=True):
        p = one.scores if sweep.direction == "higher" else 1 - one.scores
        tier = np.searchsorted(in_precision(edges, sweep.dtype), one.scores, "right")
        squares = (outcome - p - (rate - predicted)[tier]) ** 2
        seen.append(scale**2 * _band_sums(one, edges, squares, one.terms(2)))
        implied.append(math.prod(sweep.scale) * _band_sums(one, edges, p * (1 - p), one.terms(2)))
    # A thin class seldom shows its worst misses, but if calibrated the other class implies them.
    variance = np.sum(np.maximum(seen, implied[::-1]) if sweep.restated else seen, axis=0)
    cases = points.cells.tp + points.cells.fp
    return np.where(rate * (1 - rate) > 0, ratio(rate * (1 - rate) * cases**2, variance), np.nan)


def _band_sums(
    one: ClassScores, edges: Sequence[float], values: Array, terms: Array | None
) -> Array:
    starts = np.searchsorted(one.scores, in_precision(edges, one.scores.dtype))
    parts = np.split(values if terms is None else values * terms, starts)
    return np.array([part.sum(dtype=np.float64) for part in parts])


def _predicted(sweep: Sweep, edges: Sequence[float], cases: Array, amount: int = 0) -> Array:
    """The mean probability of a positive in each band. Under "lower" that is 1 − s."""
    total = np.zeros(len(edges) + 1)
    for one, scale in zip(sweep.classes, sweep.scale, strict=True):
        total += scale * _band_sums(one, edges, one.scores, one.terms(1, amount))
    mean = ratio(total, cases)
    return mean if sweep.direction == "higher" else 1 - mean


@dataclass(frozen=True)
class Neighbours:
    """Two tiers next to each other, by place, whose event rates do not clearly rise with risk."""

    safer: int
    riskier: int
    out_of_order: bool


def unclear_neighbours(sweep: Sweep, tiers: Sequence[Tier]) -> list[Neighbours]:
    filled = [i for i, tier in enumerate(tiers) if tier.cases]
    found = []
    for safer, riskier in pairwise(filled if sweep.direction == "higher" else filled[::-1]):
        step = tiers[riskier].observed.minus(tiers[safer].observed)
        if step.sign < 1:
            found.append(Neighbours(safer, riskier, out_of_order=step.value < 0))
    return found
