"""Telling a change from noise: in a figure, in the mix of scores, and when it began."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from metrics_core.decision import DriftBins
from metrics_core.monitor.periods import Series, Tally
from metrics_core.numeric import Z95, Array, Estimate, ratio, z_for
from metrics_core.sweep import FEW_EVENTS

ALPHA = 0.01
"""Several figures are tested at once, so each is held to 99%."""
BEYOND_NOISE = z_for(ALPHA)
_PSI_FLOOR = 0.10
"""A smaller PSI raises no alarm, however many cases show it."""
_CLEARLY_BETTER = 9
"""By how much a second date must raise z², to be preferred to a story without it."""

Figure = TypeVar("Figure", Estimate, Series)


@dataclass(frozen=True)
class Check(Generic[Figure]):
    """A figure as it was promised, and as it turned out: once, or in each period."""

    promised: Estimate
    actual: Figure
    promised_size: float = 0.0
    size: Array | float = np.inf
    """The effective cases behind each. Without them, the two intervals are all the noise."""
    bar: float = BEYOND_NOISE

    @property
    def unchanged(self) -> Array:
        """Half of the interval that so many cases would show, if nothing had changed."""
        one = self.promised
        nearer = min(one.value - one.low, one.high - one.value)
        return nearer * np.sqrt(ratio(self.promised_size, self.size))

    @property
    def z(self) -> Array:
        """The rise in standard errors, by the sides of the two intervals that face each other.

        Cases that saw fewer events than their due look too steady, so they are given no less noise
        than they would have if unchanged. A handful of cases can show no change at all.
        """
        then, now = self.promised, self.actual
        gap = now.value - then.value
        theirs = np.where(gap > 0, then.high - then.value, then.value - then.low)
        own = np.where(gap > 0, now.value - now.low, now.high - now.value)
        error = np.hypot(np.fmax(own, self.unchanged), theirs) / Z95
        counts = (np.abs(gap) > 1e-9 * abs(then.value)) & (self.size >= FEW_EVENTS)
        return np.where(counts, gap / np.maximum(error, 1e-100), 0)

    @property
    def moved(self) -> int:
        """1 or −1 if the one figure rose or fell beyond noise, else 0."""
        return int(np.sign(self.z)) if abs(self.z) > self.bar else 0

    @property
    def by_over_a_tenth(self) -> Array:
        return np.asarray(
            abs(self.actual.value - self.promised.value) > abs(self.promised.value) / 10
        )


@dataclass(frozen=True, eq=False)
class Course:
    """A figure along the periods, as plain means. It says where to look, and proves nothing."""

    gaps: Array
    """From the promise, in standard deviations of one case."""
    sizes: Array
    promised_size: float
    """How many cases the promise counts for, as a period before the first."""

    @classmethod
    def of(cls, check: Check[Series], periods: Array, *, promise_counts: bool = True) -> "Course":
        """In the masked `periods`."""
        then, now = check.promised, check.actual
        sizes = np.where(periods & ~np.isnan(now.high - now.low), check.size, 0)
        spread = np.sqrt(ratio(np.nansum(((now.high - now.low) * sizes) ** 2), sizes.sum()))
        gaps = np.nan_to_num(ratio(now.value - then.value, spread / 2 / Z95))
        worth = np.fmin(ratio(spread, then.high - then.low) ** 2, 1e12)
        return cls(gaps, sizes, float(worth) if promise_counts else 0.0)

    def apart(self, starts: Array | int, ends: Array | int) -> Array:
        """How far each stretch stands above all else, the promise included, in standard errors."""
        sums, sizes = (
            np.cumulative_sum(each, include_initial=True)
            for each in (self.gaps * self.sizes, self.sizes)
        )
        size, total = sizes[ends] - sizes[starts], sizes[-1] + self.promised_size
        excess = sums[ends] - sums[starts] - ratio(size, total) * sums[-1]
        return np.nan_to_num(ratio(excess, np.sqrt(size * ratio(total - size, total))))

    @property
    def runs(self) -> Array:
        """`apart`, from each period up to the latest."""
        return self.apart(np.arange(len(self.gaps)), len(self.gaps)) * (self.sizes > 0)

    @property
    def onwards(self) -> Array:
        """The mean gap from each period up to the latest."""
        sums, sizes = (x[::-1].cumsum()[::-1] for x in (self.gaps * self.sizes, self.sizes))
        return np.nan_to_num(ratio(sums, sizes))

    def start_before(self, end: int) -> int:
        """Where a change began, if it is one that ends at `end`. Otherwise `end`."""
        fits = self.apart(np.arange(end), end) ** 2 * (self.sizes[:end] > 0)
        is_better = fits.max(initial=0) > self.runs[end] ** 2 + _CLEARLY_BETTER
        return int(fits.argmax()) if is_better else end

    def end_after(self, start: int) -> int:
        """Where a change ended, if the figure came most of the way back. Else past the last."""
        ends = np.arange(start + 1, len(self.gaps))
        sums, sizes = (x[start:-1].cumsum() for x in (self.gaps * self.sizes, self.sizes))
        is_back = ratio(self.onwards[ends], ratio(sums, sizes)) < 1 / 3
        fits = self.apart(start, ends) ** 2 * (is_back & (self.sizes[ends] > 0))
        is_better = fits.max(initial=0) > self.runs[start] ** 2 + _CLEARLY_BETTER
        return int(ends[fits.argmax()]) if is_better else len(self.gaps)


@dataclass(frozen=True, eq=False)
class Drift:
    """How far the mix of scores has moved. Both hold effective cases, by bin on the last axis."""

    then: Array
    now: Array
    inside: Array | slice
    """The bins that can be compared."""

    @property
    def shares(self) -> list[list[float]]:
        """Of each bin, then and now."""
        return [(side / side.sum()).tolist() for side in (self.then, self.now)]

    def _sides(self) -> tuple[list[Array], list[Array]]:
        sides = [side[..., self.inside] for side in (self.now, self.then)]
        return sides, [np.maximum(side.sum(axis=-1), 1) for side in sides]

    @property
    def psi(self) -> Array:
        """The population stability index. An empty bin counts as half a case."""
        now, then = (
            np.where(side == 0, 0.5, side) / size[..., None]
            for side, size in zip(*self._sides(), strict=True)
        )
        return np.asarray(np.sum((now - then) * np.log(now / then), axis=-1))

    def limit(self, alpha: float = ALPHA) -> Array:
        """The PSI that raises an alarm, which sampling alone passes with at most this chance."""
        from scipy.special import chdtri  # slow to import

        (_, bins), (now, then) = self._sides()
        return np.maximum(chdtri(max(len(bins) - 1, 1), alpha) * (1 / now + 1 / then), _PSI_FLOOR)

    @property
    def alarm(self) -> bool:
        return bool(self.psi > self.limit())


def mix_effect(tally: Tally, bins: DriftBins) -> Array:
    """In each period, how many times clusters raise the noise in the mix of scores."""
    decided, size = tally.decided, len(tally.cases)
    if decided.data.cluster is None:
        return np.ones(size)
    codes, every = decided.bins(bins.edges), np.arange(len(bins.shares))
    mass = decided.added_up(tally.places, size, (codes, len(every)))(1, 0)
    return decided.design_effect(
        codes - (mass @ every / tally.cases)[tally.places], tally.places, size
    )


def effective_mix(tally: Tally, bins: DriftBins) -> Array:
    """The effective cases, by period and by drift bin."""
    by_bin = tally.decided.bins(bins.edges), len(bins.shares)
    mass = tally.decided.added_up(tally.places, len(tally.cases), by_bin)(1, 0)
    return np.asarray(mass * (tally.size() / tally.cases / mix_effect(tally, bins))[:, None])
