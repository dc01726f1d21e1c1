"""The shape of the scores that a decision keeps: isotonic steps of the event rate, and drift bins.

Both are too wide to describe any one case.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from metrics_core.analysis import bands, round_edges
from metrics_core.base import InputError, msg
from metrics_core.numeric import Array, kish, ratio
from metrics_core.sweep import PRIVATE_GAP, Sweep


@dataclass(frozen=True)
class Steps:
    """Lowest scores first. A step is `low <= s < high`, and the outer two are open."""

    edges: tuple[float, ...]
    rates: tuple[float, ...]
    """The share of each step's cases that were positive."""
    sizes: tuple[float, ...]
    """The effective number of cases behind each rate."""
    amount_rates: tuple[float, ...] = ()
    """The same share of the amounts, since at one score large loans may fare unlike small ones."""
    amount_sizes: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        steps = len(self.edges) + 1
        fits = len(self.rates) == len(self.sizes) == steps
        fits &= len(self.amount_rates) == len(self.amount_sizes) in (0, steps)
        rising = all(low < high for low, high in pairwise((-np.inf, *self.edges, np.inf)))
        rates = all(0 <= rate <= 1 for rate in (*self.rates, *self.amount_rates))
        sizes = all(0 < size < np.inf for size in (*self.sizes, *self.amount_sizes))
        if not (fits and rising and rates and sizes):
            raise InputError(msg("its steps need rising edges, and a rate and a size for each"))


def fit_steps(sweep: Sweep, cutoffs: Sequence[float], stops: Array) -> Steps:
    """An isotonic fit between each pair of cutoffs, whose steps hold at least ten cases.

    Every other edge is one of `stops`.

    >>> sweep = Sweep.from_predictions([0, 1, 0, 1], [1, 1, 3, 3], sample_count=[90, 10, 40, 60])
    >>> fit_steps(sweep, [2.0], np.arange(5.0)).rates
    (0.1, 0.6)
    """
    from scipy.optimize import isotonic_regression  # slow to import

    breaks = _wide_enough(sweep, np.array([c for c in set(cutoffs) if np.isfinite(c)]))
    edges = list(breaks)
    for low, high in pairwise([-np.inf, *breaks, np.inf]):
        inside = _wide_enough(sweep, stops[(low < stops) & (stops < high)], low, high)
        if inside:
            cells = bands(sweep, [low, *inside, high]).take(slice(1, -1)).cells
            mass = cells.tp + cells.fp
            fit = isotonic_regression(
                cells.tp / mass, weights=mass, increasing=sweep.direction == "higher"
            )
            edges += [inside[start - 1] for start in fit.blocks[1:-1]]
    return _measured(sweep, sorted(edges))


def _wide_enough(
    sweep: Sweep, edges: Array, low: float = -np.inf, high: float = np.inf
) -> list[float]:
    """Those edges that leave at least ten cases between neighbours, and before either end."""
    bounds = [low, *np.sort(edges).tolist(), high]
    cases = sweep.by_person.at_each(bounds).sums(0)
    flagged = cases.tp + cases.fp
    under = np.abs(flagged - flagged[0]).tolist()
    kept, last = [], 0.0
    for edge, seen in zip(bounds[1:-1], under[1:-1], strict=True):
        if min(seen - last, under[-1] - seen) >= PRIVATE_GAP:
            kept.append(edge)
            last = seen
    return kept


def _measured(sweep: Sweep, edges: list[float]) -> Steps:
    points = bands(sweep, edges)

    def rates_and_sizes(amount: int) -> tuple[Array, Array]:
        sums, squares = points.sums(1, amount), points.sums(2, 2 * amount)
        mass = sums.tp + sums.fp
        return np.clip(ratio(sums.tp, mass), 0, 1), kish(mass, squares.tp + squares.fp)

    found = [*rates_and_sizes(0)]
    if sweep.scores.positives.amount is not None:
        rates, sizes = rates_and_sizes(1)
        has_amounts = np.isfinite(rates) & np.isfinite(sizes) & (sizes > 0)
        found += [np.where(has_amounts, rates, found[0]), np.where(has_amounts, sizes, found[1])]
    return Steps(tuple(edges), *(tuple(one.tolist()) for one in found))


@dataclass(frozen=True)
class DriftBins:
    """The decision's mix of scores, lowest first, for the population stability index."""

    edges: tuple[float, ...]
    shares: tuple[float, ...]
    event_rates: tuple[float, ...]
    size: float
    """The effective number of cases behind the shares."""

    def __post_init__(self) -> None:
        sizes = {len(self.edges) + 1, len(self.shares), len(self.event_rates)}
        rising = all(low < high for low, high in pairwise((-np.inf, *self.edges, np.inf)))
        rates = all(0 <= rate <= 1 + 1e-9 for rate in (*self.shares, *self.event_rates))
        if not (len(sizes) == 1 and rising and rates and 0 < self.size < np.inf):
            raise InputError(
                msg("drift bins need rising edges, and a share and a rate for each bin")
            )


def _effective_size(sweep: Sweep) -> float:
    """How many equally weighted cases would tell as much as the sweep's."""
    squares = sum(s**2 * one.total(2) for one, s in zip(sweep.classes, sweep.scale, strict=True))
    return sweep.total**2 / squares


def shares(sweep: Sweep, edges: Sequence[float]) -> tuple[float, ...]:
    """The share of the cases in each bin that the edges make, lowest scores first."""
    return tuple(bands(sweep, edges).value("flagged_share").tolist())


def freeze_bins(sweep: Sweep, stops: Array) -> DriftBins:
    """Up to ten bins of similar size, none so small that it would describe single cases.

    Their edges are among `stops`, which other tables share.
    """
    stops = stops[np.isfinite(stops)]
    under = sweep.at_each(stops).value("flagged_share")
    wanted = sweep.at_each(round_edges(sweep, 10) if len(stops) else ()).value("flagged_share")
    edges = sorted({float(stops[np.abs(under - share).argmin()]) for share in wanted})
    while edges:
        cases = bands(sweep.by_person, edges).sums(0)
        if (sizes := cases.tp + cases.fp).min() >= PRIVATE_GAP:
            break
        del edges[min(int(sizes.argmin()), len(edges) - 1)]
    rates = tuple(bands(sweep, edges).value("precision").tolist())
    return DriftBins(tuple(edges), shares(sweep, edges), rates, _effective_size(sweep))
