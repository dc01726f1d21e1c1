"""Tiers: bands of score, how each turned out, and where to put the edges between them.

A tier is `low <= s < high`, and the outer two are open.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.base import InputError, msg
from metrics_core.money import measure
from metrics_core.numeric import (
    Array,
    Estimate,
    design_effect,
    in_precision,
    multiples,
    ratio,
    round_step,
    z_for,
)
from metrics_core.sweep import FLAGGED, Cells, ClassScores, ClusterSums, Points, Sweep, takes_sweep

MAX_TIERS, USUAL_TIERS = 10, 5
_FEWEST_EVENTS = 5
"""With fewer events than this, both seen and expected, a tier is not judged."""
_FEWEST_CLUSTERS = 10
"""Nor is one with fewer patients or customers, among whom no miss could be beyond chance."""
_EXACT_UNDER = 25
"""With fewer expected events, Jeffreys' test fails up to 8% of sound tiers, and not 5%."""
_SMALLEST_SHARE = 0.03
"""The least share of the cases that a suggested tier holds."""
TierVerdict = Literal["understated", "consistent", "overstated", "too few"]


@dataclass(frozen=True)
class Tier:
    """One band of score, with its observed and predicted event rates."""

    low: float
    high: float
    cases: float
    share: float
    events: float
    observed: Estimate
    predicted: float
    """The mean probability; NaN for scores that are not probabilities."""
    size: float
    """The effective sample size: how many unweighted cases would be as informative."""
    lift: float
    gain: float
    """The share of all events that lie in this tier or a riskier one."""
    amounts: tuple[float, float]
    """The total amount of the events, and of the other cases."""
    predicted_by_amount: float
    """The mean probability, with each case weighted by its amount."""
    raw_cases: float
    """The number of cases before any weight."""
    test_size: float
    """`size`, or less where outcome less probability is noisier. NaN for too few clusters."""

    def __repr__(self) -> str:
        return (
            f"Tier(low={self.low}, high={self.high}, cases={self.cases:.10g}, "
            f"events={self.events:.10g}, observed={self.observed.value:.4g}, "
            f"predicted={self.predicted:.4g})"
        )

    @property
    def expected(self) -> float:
        """The number of events that the probabilities predict."""
        return self.predicted * self.cases

    @property
    def jeffreys_p(self) -> float:
        """The p-value of Jeffreys' test. Near 0, risk is understated; near 1, overstated."""
        seen = self.observed.value * self.test_size
        return _jeffreys_p(self.predicted, seen, self.test_size - seen)

    def light(self, alpha: float = 0.05) -> TierVerdict:
        """Whether the predicted rate fits the observed one, by a two-sided test at `alpha`."""
        rates = np.array([self.predicted, self.observed.value])
        if not min(rates.max(), (1 - rates).max()) * self.test_size >= _FEWEST_EVENTS:
            return "too few"
        events, others = self.test_size * np.array([rates[1], 1 - rates[1]])
        # Half a case towards the prediction turns Jeffreys' tail into the exact binomial one.
        half = 0.5 * (min(self.predicted, 1 - self.predicted) * self.test_size < _EXACT_UNDER)
        if events and _jeffreys_p(self.predicted, events - half, others + half) < alpha / 2:
            return "understated"
        if others and _jeffreys_p(self.predicted, events + half, others - half) > 1 - alpha / 2:
            return "overstated"
        return "consistent"


def _jeffreys_p(predicted: float, events: float, others: float) -> float:
    """The posterior probability that the true event rate is below `predicted`.

    >>> round(_jeffreys_p(0.10, 36, 365), 6)
    0.748739
    """
    from scipy.special import betainc  # slow to import, and most commands never need it

    return float(betainc(events + 0.5, others + 0.5, min(max(predicted, 0), 1)))


@takes_sweep
def tier_table(sweep: Sweep, edges: Sequence[float]) -> tuple[Tier, ...]:
    """How each band of score turned out, lowest scores first. An empty tier has no rates.

    Args:
        sweep: The model to band.
        edges: Rising scores. A tier is `low <= s < high`, and the outer two are open.

    >>> sweep = Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    >>> [(tier.cases, tier.events) for tier in tier_table(sweep, [0.4])]
    [(1.0, 0.0), (3.0, 2.0)]
    """
    edges = np.atleast_1d(edges).tolist()
    _check_rising(edges)
    points = bands(sweep, edges)
    cells, amounts, raw = points.cells, points.sums(1, 1), points.sums(0)
    cases, size = cells.tp + cells.fp, _effective_size(sweep, points)
    predicted = by_amount = cases * np.nan
    test_size = _effective_size(sweep, points.clustered(None))
    if sweep.is_probability:
        predicted = _predicted(sweep, edges, cases)
        by_amount = _predicted(sweep, edges, amounts.tp + amounts.fp, amount=1)
        if sweep.is_weighted or sweep.restated:
            of_residuals = _effective_size_of_residuals(sweep, edges, points, predicted)
            test_size = np.fmin(test_size, of_residuals)
        if sweep.clusters:
            effects = [_design_effect_of_residuals(sweep, rows) for rows in _in_bands(sweep, edges)]
            test_size = np.minimum(size, test_size / effects)
    order = -1 if sweep.direction == "higher" else 1
    gain = ratio(np.cumsum(cells.tp[::order])[::order], sweep.positives)
    observed, lift = points.estimates("precision"), points.value("lift")
    return tuple(
        Tier(
            low=low,
            high=high,
            cases=float(cases[i]),
            share=float(cases[i] / sweep.total),
            events=float(cells.tp[i]),
            observed=observed[i],
            predicted=float(predicted[i]),
            size=float(size[i]),
            lift=float(lift[i]),
            gain=float(gain[i]),
            amounts=(float(amounts.tp[i]), float(amounts.fp[i])),
            predicted_by_amount=float(by_amount[i]),
            raw_cases=float(raw.tp[i] + raw.fp[i]),
            test_size=float(test_size[i]),
        )
        for i, (low, high) in enumerate(pairwise([-math.inf, *edges, math.inf]))
    )


def bands(sweep: Sweep, edges: Sequence[float]) -> Points:
    """The confusion matrix of flagging each band alone, lowest scores first."""
    bounds = [-np.inf, *edges, np.inf]

    def sums(weight: int, amount: int) -> Cells[Array]:
        tp, fp = (
            one.between(one.rows_under(bounds), weight, amount) * scale**weight
            for one, scale in zip(sweep.classes, sweep.scale, strict=True)
        )
        return Cells(tp, fp, tp.sum() - tp, fp.sum() - fp)

    points = Points(sums, restated=sweep.restated)
    return points.clustered(_cluster_sums(sweep, edges)) if sweep.clusters else points


def band_of(scores: Array, edges: Sequence[float]) -> Array:
    """The place of each score's band, `low <= s < high`, among those that rising edges make."""
    return np.searchsorted(in_precision(edges, scores.dtype), scores, side="right")


def _in_bands(sweep: Sweep, edges: Sequence[float]) -> list[list[ClassScores]]:
    """The rows that have the sweep's clusters: for each band, its positives and its negatives."""
    rows = sweep.clusters or sweep.scores
    return [
        [one.take(slice(*one.rows_under(ends))) for one in (rows.positives, rows.negatives)]
        for ends in pairwise([-np.inf, *edges, np.inf])
    ]


def _cluster_sums(sweep: Sweep, edges: Sequence[float]) -> ClusterSums:
    """For flagging each band alone. They serve rates, and not money."""
    (everyone,), scale = _in_bands(sweep, []), np.tile(sweep.scale, 2)
    size = max(np.max(np.asarray(one.cluster), initial=0) for one in everyone) + 1

    def sums(rows: list[ClassScores]) -> tuple[Array, Array]:
        by_cluster = [np.bincount(np.asarray(one.cluster), one.terms(), size) for one in rows]
        return np.array(by_cluster), np.array([one.total(2) for one in rows])

    whole, products, clusters = sums(everyone), [], []
    for band in map(sums, _in_bands(sweep, edges)):
        cells, squares = (np.concatenate([a, b - a]) for a, b in zip(band, whole, strict=True))
        products.append(np.array([cells @ cells.T, np.diag(squares)]) * np.outer(scale, scale))
        clusters.append(np.count_nonzero(band[0].any(axis=0)))
    return ClusterSums(lambda _: np.stack(products, axis=1), np.array(clusters))


def _design_effect_of_residuals(sweep: Sweep, band: list[ClassScores]) -> float:
    """Of outcome less probability, taken about zero, as a test of the model must."""
    cluster = np.concatenate([np.asarray(one.cluster) for one in band])
    if np.count_nonzero(np.bincount(cluster)) < _FEWEST_CLUSTERS:
        return math.nan
    each, counts = [], []
    for outcome, one, scale in zip((1, 0), band, sweep.scale, strict=True):
        p = sweep.as_probability(one.scores)
        each.append((outcome - p) * scale * (1 if one.weight is None else one.weight))
        counts.append(np.ones(len(p)) if one.count is None else one.count)
    return design_effect(np.concatenate(each), cluster, np.concatenate(counts)).item()


def _predicted(sweep: Sweep, edges: Sequence[float], cases: Array, amount: int = 0) -> Array:
    """The mean probability of a positive in each band."""
    total = np.zeros(len(edges) + 1)
    for one, scale in zip(sweep.classes, sweep.scale, strict=True):
        total += scale * _band_sums(one, edges, one.scores, one.terms(1, amount))
    return sweep.as_probability(ratio(total, cases))


def _effective_size(sweep: Sweep, points: Points) -> Array:
    """The effective number of cases behind each band's event rate."""
    if not sweep.restated:
        return points.size(("tp",), FLAGGED)
    # A class that a band lacks would have come with that class's usual weight.
    cells, squares = points.cells, points.sums(2)
    positive, negative = (
        np.where(cells[cell] > 0, ratio(squares[cell], cells[cell]), scale * one.total() / one.size)
        for cell, one, scale in zip(FLAGGED, sweep.classes, sweep.scale, strict=True)
    )
    effect = points.design_effect(Cells(cells.fp, -cells.tp, 0, 0))
    return ratio((cells.tp + cells.fp) ** 2, (positive * cells.fp + negative * cells.tp) * effect)


def _effective_size_of_residuals(
    sweep: Sweep, edges: Sequence[float], points: Points, predicted: Array
) -> Array:
    """Each band's effective size, from the linearised variance of outcome less probability.

    Where one class is thinly sampled, the mean probability can be noisier than the event rate.
    """
    rate = points.value("precision")
    seen, implied = [], []
    for outcome, one, scale in zip((1, 0), sweep.classes, sweep.scale, strict=True):
        p, tier = sweep.as_probability(one.scores), band_of(one.scores, edges)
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
    parts = np.split(values if terms is None else values * terms, one.rows_under(edges))
    return np.array([part.sum(dtype=np.float64) for part in parts])


@dataclass(frozen=True)
class Neighbours:
    """Two tiers next to each other, by place, whose event rates do not clearly rise with risk."""

    safer: int
    riskier: int
    out_of_order: bool
    """Whether the rate falls beyond noise."""


def unclear_neighbours(sweep: Sweep, tiers: Sequence[Tier]) -> list[Neighbours]:
    """The adjacent tiers whose event rates do not rise beyond noise. Empty tiers are skipped."""
    filled = [i for i, tier in enumerate(tiers) if tier.cases]
    found = []
    for safer, riskier in pairwise(filled if sweep.direction == "higher" else filled[::-1]):
        step = tiers[riskier].observed.minus(tiers[safer].observed)
        if step.sign < 1:
            fall = step.widened(z_for(0.05 / (len(filled) - 1)))  # any of the steps could show one
            found.append(Neighbours(safer, riskier, out_of_order=fall.sign < 0))
    return found


@takes_sweep
def suggested_edges(sweep: Sweep, most: int = USUAL_TIERS) -> tuple[float, ...]:
    """Round edges, merged until the event rates rise with risk and can be told apart.

    Neighbours merge until each tier holds 3% of the cases and each step up in the event rate is
    beyond noise, or until two tiers are left.

    Args:
        sweep: The model to band.
        most: The most tiers to give, from 2 to 10.

    Returns:
        The edges, lowest first. A tier is `low <= s < high`.

    >>> sweep = Sweep.from_predictions([0, 1, 0, 1], [1, 1, 3, 3], sample_count=[90, 10, 40, 60])
    >>> suggested_edges(sweep)
    (2.0,)
    """
    _check_tier_count(most)
    edges = list(_candidate_edges(sweep))
    sign = 1 if sweep.direction == "higher" else -1
    while len(edges) > 1:
        # While there are too many tiers, some merge whatever the noise, and clusters cost time.
        points = bands(sweep if len(edges) < most else replace(sweep, clusters=None), edges)
        rates, shares = points.estimates("precision"), points.value("flagged_share")
        steps = [high.minus(low) for low, high in pairwise(rates)]
        # Above 1, the rise from one tier to the next is beyond noise.
        clarity = np.array([sign * 2 * s.value / max(s.high - s.low, 1e-12) for s in steps])
        if shares.min() < _SMALLEST_SHARE:
            small = int(shares.argmin())
            weakest = min({max(small - 1, 0), min(small, len(edges) - 1)}, key=lambda i: clarity[i])
        elif len(edges) >= most or any(step.sign != sign for step in steps):
            weakest = int(clarity.argmin())
        else:
            break
        del edges[weakest]
    return tuple(edges)


def equal_edges(sweep: Sweep, tiers: int) -> tuple[float, ...]:
    """Edges for tiers of equal size. Ties may leave fewer tiers than were asked for."""
    _check_tier_count(tiers)
    splits = _quantile_splits(sweep, np.arange(1, tiers) / tiers)
    return _without_empty_tiers(sweep, [sweep.cutoff(split) for split in splits])


def round_edges(sweep: Sweep, bins: int) -> tuple[float, ...]:
    """Edges for bins of roughly equal size, each as round a number as that allows."""
    shares = np.arange(1, bins) / bins
    sides = _quantile_splits(sweep, np.array([shares - 0.25 / bins, shares + 0.25 / bins]))
    edges = []
    for first, last in sides.T.tolist():
        low, high = np.sort(sweep.boundaries(np.array([first, last]))).astype(sweep.dtype)
        apart = low < high and np.isfinite([low, high]).all()
        edges.append(sweep.cutoff_between(low, high) if apart else sweep.cutoff(first or last))
    return _without_empty_tiers(sweep, edges)


def through_cutoff(sweep: Sweep, edges: Sequence[float], threshold: float) -> tuple[float, ...]:
    """Move the nearest edge onto the cutoff, so that no tier lies on both sides of it."""
    share = sweep.at(threshold).flagged_share
    if not edges or not _SMALLEST_SHARE <= share <= 1 - _SMALLEST_SHARE:
        return tuple(edges)
    moved = np.argmin(np.abs(sweep.at_each(edges).value("flagged_share") - share))
    return _without_empty_tiers(
        sweep, [threshold if i == moved else edge for i, edge in enumerate(edges)]
    )


def checked_edges(edges: Sequence[float]) -> tuple[float, ...]:
    """The edges without repeats. Raises `InputError` unless they rise and make 2 to 10 tiers."""
    _check_rising(edges, finite=True)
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


def _check_rising(edges: Sequence[float], *, finite: bool = False) -> None:
    for edge in edges:
        if math.isnan(edge) or (finite and math.isinf(edge)):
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


def _check_tier_count(tiers: int) -> None:
    if not 2 <= tiers <= MAX_TIERS:
        raise InputError(
            msg("There can be 2 to {most} tiers, not {tiers}.", most=MAX_TIERS, tiers=tiers)
        )


def _candidate_edges(sweep: Sweep) -> tuple[float, ...]:
    """Many round edges, for `suggested_edges` to thin out."""
    if sweep.edges or sweep.last_split <= MAX_TIERS:
        return _without_empty_tiers(
            sweep, [sweep.cutoff(split) for split in range(sweep.last_split)]
        )
    low, high = sweep.distinct[[sweep.last_split // 100, -1 - sweep.last_split // 100]].tolist()
    candidates = multiples(round_step(high / 14 - low / 14), low, high).tolist()
    if sweep.is_probability:
        small = [float(f"{digit}e-{power}") for power in range(1, 7) for digit in (1, 2, 5)]
        candidates += small if sweep.direction == "higher" else [round(1 - x, 6) for x in small]
    edges = _without_empty_tiers(sweep, candidates)
    crowded = bands(replace(sweep, clusters=None), edges).value("flagged_share").max() > 0.6
    return _without_empty_tiers(sweep, [*edges, *round_edges(sweep, 10)]) if crowded else edges


def _quantile_splits(sweep: Sweep, shares: ArrayLike) -> Array:
    """The splits that come nearest to flagging each share."""
    flagged = sweep.scan(lambda points: measure(points, "flagged"))
    wanted = np.asarray(shares) * sweep.total
    above = np.clip(np.searchsorted(flagged, wanted), 1, len(flagged) - 1)
    return above - (wanted - flagged[above - 1] <= flagged[above] - wanted)


def _without_empty_tiers(sweep: Sweep, edges: ArrayLike) -> tuple[float, ...]:
    """The edges in order, less those that would leave a tier empty."""
    ordered = np.unique(edges)
    splits, first = np.unique(sweep.split_of(ordered), return_index=True)
    return tuple(sorted(ordered[first[(splits > 0) & (splits < sweep.last_split)]].tolist()))
