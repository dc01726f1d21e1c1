"""Telling a change from noise: periods that fell short of a mark, and drift in the scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics_core.decision import DriftBins, effective_size, shares
from metrics_core.monitor.periods import Actual, Series, series_of
from metrics_core.numeric import Z95, Array, Estimate, ratio, z_for
from metrics_core.sweep import METRICS, Sweep

_ALPHA = 0.02
"""For single periods, and as much again for runs of them."""
FEWEST = 50
"""With fewer effective cases, the far tails of a figure are nothing like the normal's."""
PSI_FLOOR = 0.10
"""A smaller PSI raises no alarm, however many cases show it."""


@dataclass(frozen=True)
class Mark:
    """A figure as it was promised, or a limit on it with the promise's noise."""

    key: str
    promised: Estimate
    size: float
    """The effective number of cases behind the promise."""
    sign: int
    """1 where more is better, else −1."""
    volume: float | None
    """For a count or money, the cases that it refers to."""

    def errors(self, size: Array) -> tuple[Array, float]:
        """The standard error in so many unchanged cases, and the promise's own."""
        one = self.promised
        near, far = sorted((one.value - one.low, one.high - one.value))
        return near / Z95 * np.sqrt(ratio(self.size, size)), far / Z95


@dataclass(frozen=True, eq=False)
class Shortfalls:
    """Which periods fell short of each mark, and since when."""

    alone: Array
    """By mark and period: that period fell short beyond noise."""
    by_over_a_tenth: Array
    since: int | None
    """Where a shortfall began that has lasted to the latest period in which it can be seen."""


def noise_band(mark: Mark, size: Array) -> Series:
    """Where a figure would fall, 19 times in 20, in periods of `size` unchanged cases."""
    half = Z95 * np.hypot(*mark.errors(size))
    is_rate = mark.key in METRICS or mark.key == "event_rate"
    bounds = METRICS.get(mark.key, METRICS["precision"]).bounds if is_rate else (-np.inf, np.inf)
    value = np.full(len(size), mark.promised.value)
    return Series(value, *np.clip([value - half, value + half], *bounds))


def _gaps(mark: Mark, series: Series, cases: Array, size: Array) -> tuple[Array, Array, float]:
    """How far each figure is on the good side, its standard error, and the promise's.

    With few events, the error that a period shows is too small when it saw fewer than its due, and
    the promised one when it saw more. The larger of the two is safe either way.
    """
    series = series.times(ratio(mark.volume, cases)) if mark.volume else series
    own = np.maximum(series.value - series.low, series.high - series.value) / Z95
    unchanged, of_promise = mark.errors(size)
    gap = mark.sign * (series.value - mark.promised.value)
    is_rounding = np.abs(gap) <= 1e-9 * abs(mark.promised.value)
    error = np.where(size >= FEWEST, np.fmax(own, unchanged), np.inf)
    return np.where(is_rounding, 0, gap), error, of_promise


def _sizes(actual: Actual) -> Array:
    """The effective cases of each period, thinned as its outcomes are."""
    coverage = np.where(actual.fair, np.nan_to_num(actual.tally.coverage, nan=1), 1)
    # A period that drew none of the heavy cases would look larger than it is.
    size, rows = actual.tally.size(), actual.tally.sums(0, 0).sum(axis=(1, 2))
    first, second = (actual.tally.sums(power, 0).sum() for power in (1, 2))
    return np.minimum(size, rows / rows.sum() * first**2 / second) * coverage.min(axis=1)


def _alone(mark: Mark, actual: Actual) -> tuple[Array, Array]:
    """Each period's gap, and its standard error."""
    gap, own, of_promise = _gaps(mark, actual.series(mark.key), actual.tally.cases, _sizes(actual))
    return gap, np.hypot(own, of_promise)


def beyond(mark: Mark, actual: Actual, alpha: float) -> Array:
    """The periods that differ from the mark, either way, at that level."""
    gap, error = _alone(mark, actual)
    return np.abs(gap) > z_for(alpha) * error


def shortfalls(actual: Actual, marks: Sequence[tuple[Mark, Array]]) -> Shortfalls:
    """Test each mark in the periods that come with it, under Bonferroni's correction."""
    tests = sum(int(where.sum()) for _, where in marks)
    # Runs overlap, so the chances to find one grow only as the logarithm of the periods.
    runs = sum(1 + 2 * np.log(where.sum()) for _, where in marks if where.any())
    bar, run_bar = (z_for(min(2 * _ALPHA / max(n, 1), 0.01)) for n in (tests, min(runs, tests)))
    alone, large, starts = [], [], []
    for mark, where in marks:
        gap, error = _alone(mark, actual)
        alone.append(where & (gap < -bar * error))
        large.append(np.abs(gap) > abs(mark.promised.value) / 10)
        if where.any():
            starts += _lasting(mark, actual, where, run_bar)
    by_mark = np.array([alone, large], dtype=bool).reshape(2, len(marks), len(actual.fair))
    return Shortfalls(by_mark[0], by_mark[1], min(starts, default=None))


def _lasting(mark: Mark, actual: Actual, where: Array, bar: float) -> list[int]:
    """The start of the run up to the latest period that falls short most clearly, if one does.

    Days that are each within noise can be far outside it together.
    """

    def onwards(each: Array) -> Array:
        return each[where][::-1].cumsum(axis=0)[::-1]

    runs = actual.completed.changed(lambda sums, _power: onwards(sums))
    series = series_of(runs.points, mark.key, actual.payoff)
    size = onwards(_sizes(actual))
    gap, error, of_promise = _gaps(mark, series, runs.cases, size)
    # One bad month drags down every run that holds it, so the rest of a run must be short too.
    first = np.arange(len(gap))
    rest = (first + len(gap)) // 2
    recovered = gap[-1] - gap > 3 * error[-1]
    lasts = (gap[rest] <= gap / 2) & ~(recovered & (gap[-1] > gap / 4))
    found = lasts & (gap < -bar * np.hypot(error, of_promise))
    if not found.any():
        return []
    steps = np.where(found, _steps_down(gap, error, size, of_promise), np.inf)
    return [int(np.flatnonzero(where)[np.argmin(steps)])]


def _steps_down(gap: Array, error: Array, size: Array, of_promise: float) -> Array:
    """Each run against all that came before it, promise and periods together, in standard errors.

    A promise that was lucky makes every period look a little short, and would date a fall early.
    """
    earlier = 1 - size / size[0]
    before = np.nan_to_num(ratio(gap[0] - gap * (1 - earlier), earlier))
    trust = np.nan_to_num(ratio(earlier * of_promise**2, earlier * of_promise**2 + error[0] ** 2))
    spread = np.sqrt(error**2 + (1 - trust) * of_promise**2)
    return (gap - trust * before) / np.maximum(spread, 1e-100)


# Drift in the scores


@dataclass(frozen=True)
class Drift:
    """How far the mix of scores has moved from that of the decision."""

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
    """Later scores against a decision's bins, over those that lie from `low` to `high`."""
    now, bounds = shares(later, bins.edges), np.array([-np.inf, *bins.edges, np.inf])
    inside = (low <= bounds[:-1]) & (bounds[1:] <= high)
    if not inside.any():
        return Drift(0.0, 0.0, now)
    index, noise = psi(
        np.array(now)[inside] * effective_size(later), np.array(bins.shares)[inside] * bins.size
    )
    return Drift(float(index), float(noise), now)
