"""Where to draw the lines between tiers."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.analysis.tiers import MAX_TIERS, bands
from metrics_core.base import InputError, msg
from metrics_core.money import measure
from metrics_core.numeric import Array, multiples, round_step, shortest_between
from metrics_core.sweep import Sweep

_SMALLEST_SHARE = 0.03


def _check_tiers(tiers: int) -> None:
    if not 2 <= tiers <= MAX_TIERS:
        raise InputError(
            msg("There can be 2 to {most} tiers, not {tiers}.", most=MAX_TIERS, tiers=tiers)
        )


def _quantile_splits(sweep: Sweep, shares: ArrayLike) -> Array:
    """The splits that come nearest to flagging each share."""
    flagged = sweep.scan(lambda points: measure(points, "flagged"))
    wanted = np.asarray(shares) * sweep.total
    above = np.clip(np.searchsorted(flagged, wanted), 1, len(flagged) - 1)
    return above - (wanted - flagged[above - 1] <= flagged[above] - wanted)


def _inner(sweep: Sweep, edges: ArrayLike) -> tuple[float, ...]:
    """The edges in order, less those that would leave a tier empty."""
    ordered = np.unique(edges)
    splits, first = np.unique(sweep.split_of(ordered), return_index=True)
    return tuple(sorted(ordered[first[(splits > 0) & (splits < sweep.last_split)]].tolist()))


def equal_edges(sweep: Sweep, tiers: int) -> tuple[float, ...]:
    """Tiers of equal size, as far as ties allow. Ties may leave fewer than were asked for."""
    _check_tiers(tiers)
    splits = _quantile_splits(sweep, np.arange(1, tiers) / tiers)
    return _inner(sweep, [sweep.cutoff(split) for split in splits])


def round_edges(sweep: Sweep, bins: int) -> tuple[float, ...]:
    """Bins of roughly equal size, with the roundest edges that allows."""
    shares = np.arange(1, bins) / bins
    sides = _quantile_splits(sweep, np.array([shares - 0.25 / bins, shares + 0.25 / bins]))
    edges = []
    for first, last in sides.T.tolist():
        low, high = np.sort(sweep.boundaries(np.array([first, last]))).astype(sweep.dtype)
        apart = low < high and np.isfinite([low, high]).all()
        edges.append(shortest_between(low, high) if apart else sweep.cutoff(first or last))
    return _inner(sweep, edges)


def suggested_edges(sweep: Sweep, most: int = 5) -> tuple[float, ...]:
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
    _check_tiers(most)
    edges = list(_round_numbers(sweep))
    sign = 1 if sweep.direction == "higher" else -1
    while len(edges) > 1:
        points = bands(sweep, edges)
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


def _round_numbers(sweep: Sweep) -> tuple[float, ...]:
    if sweep.last_split <= MAX_TIERS:
        return _inner(sweep, [sweep.cutoff(split) for split in range(sweep.last_split)])
    low, high = sweep.distinct[[sweep.last_split // 100, -1 - sweep.last_split // 100]].tolist()
    candidates = multiples(round_step(high / 14 - low / 14), low, high).tolist()
    if sweep.is_probability:
        ladder = [float(f"{digit}e-{power}") for power in range(1, 7) for digit in (1, 2, 5)]
        candidates += ladder if sweep.direction == "higher" else [round(1 - x, 6) for x in ladder]
    edges = _inner(sweep, candidates)
    crowded = bands(sweep, edges).value("flagged_share").max() > 0.6
    return _inner(sweep, [*edges, *round_edges(sweep, 10)]) if crowded else edges


def through_cutoff(sweep: Sweep, edges: Sequence[float], threshold: float) -> tuple[float, ...]:
    """Move the nearest edge onto the cutoff, so that no tier lies on both sides of it."""
    share = sweep.at(threshold).flagged_share
    if not edges or not _SMALLEST_SHARE <= share <= 1 - _SMALLEST_SHARE:
        return tuple(edges)
    moved = np.argmin(np.abs(sweep.at_each(edges).value("flagged_share") - share))
    return _inner(sweep, [threshold if i == moved else edge for i, edge in enumerate(edges)])
