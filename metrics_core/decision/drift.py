"""Whether the mix of scores has moved: the population stability index."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from metrics_core.analysis import bands, round_edges
from metrics_core.base import InputError, msg
from metrics_core.numeric import Array
from metrics_core.sweep import PRIVATE_GAP, Sweep

PSI_FLOOR = 0.10


@dataclass(frozen=True)
class DriftBins:
    """Bins frozen with a decision, lowest scores first."""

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


def effective_size(sweep: Sweep) -> float:
    squares = sum(s**2 * one.total(2) for one, s in zip(sweep.classes, sweep.scale, strict=True))
    return sweep.total**2 / squares


def shares(sweep: Sweep, edges: Sequence[float]) -> tuple[float, ...]:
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
        cases = bands(sweep, edges).sums(0)
        if (sizes := cases.tp + cases.fp).min() >= PRIVATE_GAP:
            break
        del edges[min(int(sizes.argmin()), len(edges) - 1)]
    rates = tuple(bands(sweep, edges).value("precision").tolist())
    return DriftBins(tuple(edges), shares(sweep, edges), rates, effective_size(sweep))


@dataclass(frozen=True)
class Drift:
    psi: float
    noise: float
    """The PSI that sampling alone reaches one time in a hundred."""
    shares: tuple[float, ...]

    @property
    def limit(self) -> float:
        return max(self.noise, PSI_FLOOR)

    @property
    def alarm(self) -> bool:
        return self.psi > self.limit


def psi(now: Array, then: Array, alpha: float = 0.01) -> tuple[Array, Array]:
    """The PSI, and the level that sampling alone passes with chance `alpha`.

    Both arguments hold effective cases, with the bins on the last axis. An empty bin counts as half
    a case.
    """
    from scipy.special import chdtri  # slow to import

    sizes = [np.maximum(side.sum(axis=-1), 1) for side in (now, then)]
    actual, expected = (
        np.where(side == 0, 0.5, side) / size[..., None]
        for side, size in zip((now, then), sizes, strict=True)
    )
    noise = chdtri(max(len(then) - 1, 1), alpha) * (1 / sizes[0] + 1 / sizes[1])
    return np.sum((actual - expected) * np.log(actual / expected), axis=-1), noise


def drift(bins: DriftBins, later: Sweep, low: float = -np.inf, high: float = np.inf) -> Drift:
    """Over the bins that lie from `low` to `high`."""
    now, bounds = shares(later, bins.edges), np.array([-np.inf, *bins.edges, np.inf])
    inside = (low <= bounds[:-1]) & (bounds[1:] <= high)
    if not inside.any():
        return Drift(0.0, 0.0, now)
    index, noise = psi(
        np.array(now)[inside] * effective_size(later), np.array(bins.shares)[inside] * bins.size
    )
    return Drift(float(index), float(noise), now)
